"""The reply of a service with a protocol of its own, found by the paths that the user gives."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise

from attrition.core.records import Json, Message, Reply
from attrition.models.endpoints import Http
from attrition.models.failures import BadRequest
from attrition.models.providers import streams
from attrition.models.providers.finishing import FINISH_FIELDS
from attrition.models.providers.replies import clean, is_thought, reply_of, with_reported, with_steps
from attrition.models.providers.steps import latest_turn, messages_of, turn_reply
from attrition.models.providers.streams import StreamEvent

MISSING = object()
_ONE_TOKEN = re.compile(r"\s*+\S{0,12}")
_TEXT_FIELDS = ("text", "content", "message", "refusal")
_THOUGHTS = ("thinking", "reasoning")
_USERS = ("user", "human")
_OTHERS = ("system", "developer", "tool", "function")
_PARTS = ("", "content", "parts", "output", "messages", "responses", "replies")
_ALTERNATIVES = ("choices", "candidates", "generations", "completions", "predictions", "results", "answers")
"""Of these, an app shows the first."""
_CALLS_FORM = 'tool calls must be a list of {"name", "arguments"}'


def names_in(path: str | None) -> list[str]:
    return re.findall(r"[^.\[\]$]+", path or "")


def _child(value: Json, name: str) -> Json:
    try:
        return value[int(name)] if isinstance(value, list) else value[name]
    except (LookupError, TypeError, ValueError):
        return MISSING


def _along(value: Json, path: str | None) -> list[Json]:
    """The value, and each one that the path passes through."""
    return list(accumulate(names_in(path), _child, initial=value))


def at(value: Json, path: str | None) -> Json:
    return _along(value, path)[-1]


def reply_at_paths(http: Http, events: Sequence[StreamEvent], *, streamed: bool) -> Reply:
    values = [event.data for event in events]
    content = _streamed_text(http, events) if streamed else _content_at(values[0], http.reply_path)
    steps: Sequence[Message] = ()
    if isinstance(content, list) and (listed := _reply_among_calls(content)):
        content, steps = listed.text, listed.steps
    elif isinstance(content, list) and content:
        content = _as_paragraphs(content) or MISSING
    usage = streams.usage_in(events)
    if usage is None and isinstance(values[-1], dict):
        usage = values[-1].get("usageMetadata", values[-1])
    readable = isinstance(content, str | list | None)
    message = {
        "content": content if readable else None,
        "tool_calls": _calls_at(values, http.tool_calls_path, "tool_calls"),
        "actions": _calls_at(values, http.actions_path, "actions"),
    }
    try:  # This comes first, since a reply that was filtered may have nothing at the path.
        reply = reply_of(message, _finish_reason(values, http.reply_path), usage)
    except (AttributeError, TypeError):
        raise BadRequest(_CALLS_FORM) from None
    if not readable and not (content is MISSING and reply.tool_calls):
        named = f", in events named {http.reply_event!r}," if http.reply_event else ""
        shown = clean(" ".join(event.text for event in events))[:200]
        raise BadRequest(f"reply_path {http.reply_path!r}{named} leads to no text in {shown}")
    return with_steps(reply, steps).model_copy(update={"hides_grouping": False}) if steps else reply


def with_actions_at_path(reply: Reply, http: Http, events: Sequence[StreamEvent]) -> Reply:
    try:
        return with_reported(reply, _calls_at([event.data for event in events], http.actions_path, "actions"))
    except (AttributeError, TypeError):
        raise BadRequest(_CALLS_FORM) from None


def _content_at(value: Json, path: str | None) -> Json:
    """A path to the first of a reply's parts would lose the others, or find Gemini's reasoning. So all are taken."""
    names, along = names_in(path), _along(value, path)
    if len(along) > 2 and is_thought(along[-2]) and isinstance(along[-3], list):
        return along[-3]
    place = next((step for step in reversed(range(len(names))) if names[step] == "0"), None)
    if place is None or not isinstance(items := along[place], list):
        return along[-1]
    name, rest = names[place - 1] if place else "", ".".join(names[place + 1 :])
    others = [text for item in items[1:] if isinstance(text := at(item, rest), str) and text]
    if not others or name in _ALTERNATIVES or _kind_of(items[0]) in (*_USERS, *_OTHERS):
        return along[-1]
    if name not in _PARTS:
        raise BadRequest(
            f"reply_path {path!r} takes the first of several texts in {name!r}, and the user may see them all. "
            f"To check them all, set it to {'.'.join(names[:place])!r}"
        )
    return items if _text_in(items) is not None else [along[-1], *others]


def _calls_at(values: Sequence[Json], path: str | None, name: str) -> Json:
    found = [calls for value in values if path and (calls := at(value, path)) is not MISSING and calls]
    if len(values) == 1:
        return found[0] if found else None
    return streams.joined([[each] if isinstance(each, dict) else each for each in found], name)


def _finish_reason(values: Sequence[Json], path: str | None) -> Json:
    """Providers put it on the way to the text, or in an object of a last event."""
    for value in reversed(values):
        for holder in (*_along(value, path), *(at(value, name) for name in ("delta", "details", "messageStop"))):
            for name in FINISH_FIELDS:
                if isinstance(reason := _child(holder, name), str) and reason:
                    return reason
    return None


def _kind_of(item: Json) -> Json:
    if is_thought(item):
        return "thinking"
    return (item.get("role") or item.get("type")) if isinstance(item, dict) else None


def _reply_among_calls(items: list[Json]) -> Reply | None:
    """For a list of messages in which the assistant used tools of its own. None for any other list."""
    try:
        turn = latest_turn(messages_of(items))
    except (ValueError, AttributeError, TypeError):
        return None
    return turn_reply(turn) if any(message.tool_calls for message in turn) else None


def _as_paragraphs(items: list[Json]) -> list[Json]:
    """Blocks for a list of texts, blocks or messages. Of a whole conversation, only the new answer is taken."""
    kinds = list(map(_kind_of, items))
    start = max((index + 1 for index, kind in enumerate(kinds) if kind in _USERS), default=0)
    thoughts, texts = [], []
    for item, kind in zip(items[start:], kinds[start:], strict=True):
        if kind in _THOUGHTS:
            thoughts.append(item)
        elif kind not in _OTHERS and (text := _text_in(item)) is not None:
            texts.append(text)
    # Anthropic cuts a sentence into blocks wherever a citation starts or ends.
    gap = "" if any(isinstance(item, dict) and item.get("citations") for item in items) else "\n\n"
    return [*thoughts, {"type": "text", "text": gap.join(filter(None, texts))}] if texts else thoughts


def _text_in(item: Json) -> str | None:
    if isinstance(item, list):
        blocks = _as_paragraphs(item)
        return str(blocks[-1]["text"]) if blocks and blocks[-1].get("type") == "text" else None
    if isinstance(item, dict):
        texts = [text for name in _TEXT_FIELDS if (text := _text_in(item.get(name))) is not None]
        return next(filter(None, texts), "") if texts else None
    return item if isinstance(item, str) else None


def _streamed_text(http: Http, stream: Sequence[StreamEvent]) -> Json:
    events = [e for e in stream if e.text.strip() != streams.DONE and http.reply_event in (None, e.kind)]
    if not names_in(http.reply_path) and not all(isinstance(event.data, str | list | dict) for event in events):
        # The events are plain text. A piece such as 42 only looks like JSON.
        unnamed = [event for event in events if not event.name]
        pieces = [(event.name, event.text) for event in unnamed or events]
    else:
        found = [(event, _content_at(event.data, http.reply_path)) for event in events]
        lists = [each for _, each in found if isinstance(each, list)]
        if conversations := [each for each in lists if any(_kind_of(item) in _USERS for item in each)]:
            return conversations[-1]  # Each is the whole state so far.
        pieces = [
            (event.kind, text)
            for event, each in found
            if isinstance(each, str | list) and (text := _text_in(each)) is not None and not _by_another(http, event)
        ]
    if not pieces:
        return MISSING
    if len(kinds := list(dict.fromkeys(kind for kind, text in pieces if text))) > 1:
        raise BadRequest(
            f"several kinds of event have text at reply_path ({clean(', '.join(kinds))[:100]}). "
            "Name the kind that holds the reply in http.reply_event"
        )
    return _whole_of([text for _, text in pieces if text], http, stream)


def _by_another(http: Http, event: StreamEvent) -> bool:
    """Whether the text at the path is the user's, a tool's, or a control token of the model's, as TGI marks them."""
    holders = _along(event.data, http.reply_path)[:-1]
    return any(_child(each, "role") in (*_USERS, *_OTHERS) or _child(each, "special") is True for each in holders)


def _whole_of(pieces: Sequence[str], http: Http, stream: Sequence[StreamEvent]) -> str:
    """Most services send what each event adds. Some send all the text so far, with each event or with the last."""
    if http.reply_pieces == "cumulative":
        return pieces[-1] if pieces else ""
    named_deltas = "delta" in names_in(http.reply_path) and all(map(_ONE_TOKEN.fullmatch, pieces))
    if http.reply_pieces == "deltas" or named_deltas or streams.sends_deltas(stream) or not _may_be_cumulative(pieces):
        return "".join(pieces)
    joined, last = clean("".join(pieces))[:60], clean(pieces[-1])[:60]
    raise BadRequest(
        f"the stream can be read as {joined!r} or as {last!r}. Set http.reply_pieces to deltas if each event adds to "
        "the text, or to cumulative if the last one holds all of it"
    )


def _may_be_cumulative(pieces: Sequence[str]) -> bool:
    """Not every piece need grow from the one before: some services start with a status, or mend their last words."""
    if len(pieces) < 2:
        return False
    growing = sum(later.startswith(earlier.rstrip() or earlier) for earlier, later in pairwise(pieces))
    return 2 * growing >= len(pieces) - 1 or pieces[-1].strip() == "".join(pieces[:-1]).strip() != ""
