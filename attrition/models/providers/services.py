"""The reply of an HTTP service, found by the paths that the user gives, in one JSON value or in a stream."""

import re
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from attrition.core.records import Json, Reply
from attrition.models.endpoints import Http
from attrition.models.failures import BadRequest
from attrition.models.providers import streams
from attrition.models.providers.errors import raise_error_in
from attrition.models.providers.replies import clean, reply_of

_MISSING = object()
_ONE_TOKEN = re.compile(r"\s*+\S{0,12}")
_FINISH_FIELDS = ("finish_reason", "stop_reason", "done_reason", "finishReason")
_TEXT_FIELDS = ("text", "content", "message", "refusal")
_THOUGHTS = ("thinking", "reasoning")
_USERS = ("user", "human")
_OTHERS = ("system", "developer", "tool", "function")


def service_reply(http: Http, text: str, headers: Mapping[str, str]) -> Reply:
    body = streams.parsed(text)
    if body is streams.NOT_JSON:
        events = streams.events_in(text)
        values, usage = [event.data for event in events], streams.usage_in(events)
        content = _streamed_text(http, events)
    else:
        values, usage, content = [body], _at(body, "usage"), _at(body, http.reply_path)
        # A service may send an `error` of its own beside a whole answer. One inside a choice means a broken answer.
        answered = content is not _MISSING and content
        raise_error_in({"choices": _at(body, "choices"), "usage": usage} if answered else body, headers)
    paths = {"tool_calls": http.tool_calls_path, "actions": http.actions_path}
    calls = {name: _calls_at(values, path, name) for name, path in paths.items() if path}
    if isinstance(content, list) and content:
        content = _as_paragraphs(content) or _MISSING
    finish = _finish_reason(values, http.reply_path)
    if not isinstance(usage, dict) and values and isinstance(values[-1], dict):
        usage = values[-1].get("usageMetadata", values[-1])
    readable = isinstance(content, str | list | None)
    try:  # This comes first, since a reply that was filtered may have nothing at the path.
        reply = reply_of({"content": content if readable else None, **calls}, finish, usage)
    except (AttributeError, TypeError):
        raise BadRequest('tool calls must be a list of {"name", "arguments"}') from None
    if not readable and not (content is _MISSING and reply.tool_calls):
        named = f", in events named {http.reply_event!r}," if http.reply_event else ""
        raise BadRequest(f"reply_path {http.reply_path!r}{named} leads to no text in {clean(text)[:200]}")
    return reply


def _steps(path: str) -> list[str]:
    return re.findall(r"[^.\[\]$]+", path)


def _step(value: Json, step: str) -> Json:
    try:
        return value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        return _MISSING


def _at(value: Json, path: str) -> Json:
    for step in _steps(path):
        value = _step(value, step)
    return value


def _calls_at(values: Sequence[Json], path: str, name: str) -> Json:
    found = [calls for value in values if (calls := _at(value, path)) is not _MISSING and calls]
    if len(values) == 1:
        return found[0] if found else None
    return streams.joined([[each] if isinstance(each, dict) else each for each in found], name)


def _finish_reason(values: Sequence[Json], path: str) -> Json:
    """Providers put it on the way to the text, or in the `delta` of a last event."""
    for value in reversed(values):
        for holder in (*accumulate(_steps(path), _step, initial=value), _at(value, "delta")):
            for name in _FINISH_FIELDS:
                if isinstance(reason := _step(holder, name), str) and reason:
                    return reason
    return None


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


def _streamed_text(http: Http, events: Sequence[streams.StreamEvent]) -> Json:
    events = [e for e in events if e.text.strip() != streams.DONE and http.reply_event in (None, e.kind)]
    if not _steps(http.reply_path) and any(event.data is streams.NOT_JSON for event in events):
        # The events are plain text. A piece such as 42 only looks like JSON.
        return "".join(event.text for event in events if http.reply_event or not event.name)
    found = [_at(event.data, http.reply_path) for event in events]
    conversations = [each for each in found if isinstance(each, list) and any(_kind_of(m) in _USERS for m in each)]
    if conversations:  # Each is the whole state so far.
        return conversations[-1]
    pieces = [text for each in found if isinstance(each, str | list) and (text := _text_in(each)) is not None]
    if not pieces:
        return _MISSING
    # Single tokens under this name are additions, however alike they are.
    if "delta" in _steps(http.reply_path) and all(map(_ONE_TOKEN.fullmatch, pieces)):
        return "".join(pieces)
    return _whole_of([piece for piece in pieces if piece])


def _kind_of(item: Json) -> Json:
    return (item.get("role") or item.get("type")) if isinstance(item, dict) else None


def _whole_of(pieces: Sequence[str]) -> str:
    """Some services send all the text so far with each event, or all of it again with the last."""
    # Two single words may be alike by chance.
    if len(pieces) > 2 or (len(pieces) == 2 and len(pieces[0].split()) > 1):
        grows = all(later.startswith(earlier) for earlier, later in pairwise(pieces)) and pieces[0] != pieces[-1]
        if grows or pieces[-1].strip() == "".join(pieces[:-1]).strip() != "":
            return pieces[-1]
    return "".join(pieces)
