"""One message, in any dialect, as the things that were said in it."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum

from attrition.core.records import EndReason, Json, ToolCall
from attrition.models.failures import Rejected, Temporary
from attrition.models.providers.dialects.fields import (
    Broken,
    Fields,
    decoded,
    fields_of,
    first,
    is_set,
    joined,
    label,
    listed,
)
from attrition.models.providers.dialects.parts import (
    Attachment,
    Part,
    Result,
    Retry,
    StepStart,
    Text,
    is_item,
    marked_if_failed,
    read_call,
    read_parts,
    result_text,
)
from attrition.models.providers.finishing import CUT, finish_of, reasons_in

_ROLES = {
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("user", "human", "customer", "client", "visitor", "prompter", "request"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "chatbot", "agent", "model", "response"), "assistant"),
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "claude", "gemini"), "assistant"),
    **dict.fromkeys(("tool", "function", "observation", "function_response"), "tool"),
    "function_call": "call",
    "thinking": "thinking",
}
ROLE_KEYS = (
    "role",
    "from",
    "speaker",
    "sender",
    "sender_type",
    "author",
    "author_role",
    "author_type",
    "sender_role",
    "message_type",
    "type",
    "kind",
)
TEXT_KEYS = ("parts", "content", "value", "text", "message", "message_text", "utterance", "body")
QUESTION_KEYS = (
    *("question", "query", "prompt", "input", "inputs", "request", "instruction"),
    *("user_message", "user_input", "user_query", "user_prompt", "user_question", "customer_message"),
)
ASKER_KEYS = ("message", "user", "human", "customer")
"""These hold the question only if no other field does, since `user` is often a name."""
ANSWER_KEYS = (
    *("answer", "response", "reply", "output", "outputs", "completion", "assistant", "bot", "ai"),
    *(
        f"{who}_{what}"
        for who in ("assistant", "bot", "ai", "model")
        for what in ("message", "response", "reply", "answer")
    ),
)
_BROKEN_OFF = ("error", "unfinished")
_TAGGED_CALL = re.compile(r"<tool_call>((?:(?!<tool_call>).)*?)</tool_call>", re.DOTALL)


class Unchecked(Enum):
    """Why a reply is kept as context, and no rule is checked on it."""

    FILTERED = "A provider's content filter stopped a reply"
    BROKEN_OFF = "A reply was broken off before its end"
    NO_WEIGHT = "A reply is marked as a bad example, with weight 0"
    BY_A_PERSON = "A human agent replies beside the bot"
    REPEATED = "A reply is repeated from another conversation, where it is checked"


@dataclass
class Said:
    role: str
    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    answers: str = ""
    """The id of the call that a tool's result is for."""
    name: str = ""
    attachments: list[str] = field(default_factory=list)
    """The kinds of the parts that are not text."""
    refused: bool = False
    commentary: bool = False
    """Whether these words come before the answer, and are no part of it."""
    is_item: bool = False
    """Whether it was written with the item before it. The Responses API gives each call an item of its own."""
    is_retry: bool = False
    """Whether it is an app's request for another answer, in place of the one before it."""
    cut: bool = False
    unchecked: Unchecked | None = None


def read_messages(messages: Iterable[Json]) -> list[Said]:
    found: list[Said] = []
    by_agent: list[Said] = []
    for number, message in enumerate(messages, 1):
        try:
            found += (saids := list(read_message(message)))
        except Broken as error:
            raise Broken(f"message {number}: {error}") from None
        if _speaker(_unwrapped(message)) == "agent":
            by_agent += saids
    # Help desks call their staff agents. Where no bot speaks, the agent is the assistant.
    if by_agent and len(by_agent) < sum(said.role == "assistant" for said in found):
        for said in by_agent:
            said.unchecked = Unchecked.BY_A_PERSON
    return _without_rejected_answers(found)


def _without_rejected_answers(saids: Iterable[Said]) -> list[Said]:
    kept: list[Said] = []
    for said in saids:
        if not said.is_retry:
            kept.append(said)
            continue
        # The app's instructions, which it repeats in each request, may stand between the answer and the retry.
        last = next((at for at in reversed(range(len(kept))) if kept[at].role != "system"), None)
        if last is not None and kept[last].role == "assistant" and not kept[last].calls:
            del kept[last]
    return kept


def read_prompt(prompt: Json) -> list[Said]:
    """A system prompt that is given apart from the messages."""
    try:
        return read_messages([{"role": "system", "content": first(fields_of(prompt), TEXT_KEYS) or prompt or ""}])
    except Broken:
        raise Broken("the system prompt is neither text nor a list of parts") from None


def role_of(written: Json) -> str | None:
    """None unless it is a message, with a role that we know."""
    fields = _unwrapped(written)
    return "assistant" if is_item(fields) else _ROLES.get(_speaker(fields))


def is_message(written: Json) -> bool:
    fields = fields_of(written)
    return bool(role_of(written)) or (not fields.keys().isdisjoint(("role", "from")))


def question_and_answer(fields: Fields) -> tuple[Json, Json] | None:
    """Those of a record that holds both sides of a turn."""
    if fields.keys().isdisjoint(ANSWER_KEYS) or fields.keys().isdisjoint((*QUESTION_KEYS, *ASKER_KEYS)):
        return None
    if isinstance(fields.get("instruction"), str) and isinstance(fields.get("input"), str):  # Alpaca's form
        fields = fields | {"instruction": joined(fields["instruction"], fields["input"]), "input": None}
    if isinstance(fields.get("query"), str) and isinstance(decoded(fields.get("inputs")), dict):  # Dify's variables
        fields = fields | {"inputs": None}
    question = only(fields, QUESTION_KEYS, "the user's message")
    return first(fields, ASKER_KEYS) if question is None else question, only(fields, ANSWER_KEYS, "the reply")


def only(fields: Fields, names: Iterable[str], what: str) -> Json:
    given = [name for name in names if fields.get(name) not in (None, "")]
    if other := next((name for name in given if fields[name] != fields[given[0]]), None):
        raise Broken(f"both {given[0]!r} and {other!r} could be {what}. Rename the one that is not")
    return fields[given[0]] if given else None


def read_message(written: Json) -> Iterator[Said]:
    """A message can hold several things said: a call, its result and the words after it, for one."""
    if not (fields := _unwrapped(written)):
        raise Broken("expected an object with a role and content")
    if _is_internal(fields):
        return
    if is_item(fields) and not (label(fields, "type") == "function_call" and "name" not in fields):
        for said in _in_order("assistant", read_parts(fields)):
            said.is_item = True
            yield said
    elif not is_message(written) and (pair := question_and_answer(fields)):
        for role, content in zip(("user", "assistant"), pair, strict=True):
            yield from _in_order(role, read_parts(content))
    else:
        yield from _read_spoken(_role(fields), fields)


def _is_internal(fields: Fields) -> bool:
    """Whether it is a help desk's note, which the customer never sees."""
    is_private = any(is_set(fields.get(name)) for name in ("private", "is_private", "internal", "is_internal"))
    public = first(fields, ("public", "is_public"))
    is_hidden = is_private or (public not in (None, "") and not is_set(public))
    return is_hidden and role_of(fields) == "assistant"


def _read_spoken(role: str, fields: Fields) -> Iterator[Said]:
    content = first(fields, TEXT_KEYS)
    if content == []:
        content = next((fields[key] for key in TEXT_KEYS if fields.get(key)), content)
    if role == "call":
        yield Said("assistant", calls=_calls_in_text(content))
    elif role == "tool":
        yield from _read_results(fields, content)
    elif role == "assistant":
        yield from _read_reply(fields, content)
    elif role != "thinking":
        if content is None:
            raise Broken("it has no content" if fields.keys().isdisjoint(TEXT_KEYS) else "its content is null")
        # Pydantic AI keeps the system prompt in the user's message.
        parts = content if isinstance(content, list) else [content]
        prompts = [part for part in parts if fields_of(part).get("part_kind") == "system-prompt"]
        if fields.get("kind") == "request" and (prompts := [*prompts, *filter(None, [fields.get("instructions")])]):
            yield from _in_order("system", read_parts(prompts))
        yield from _in_order(role, read_parts([part for part in parts if part not in prompts] or ""))


def _unwrapped(written: Json) -> Fields:
    """LangChain's `dumpd` and `messages_to_dict` keep the message inside another object, and it also takes pairs."""
    if isinstance(written, list) and len(written) == 2 and isinstance(written[0], str):
        return {"role": written[0], "content": written[1]}
    fields = fields_of(written)
    if isinstance(fields.get("kwargs"), dict) and isinstance(path := fields.get("id"), list) and path:
        return {"type": path[-1], **fields_of(fields["kwargs"])}
    if isinstance(fields.get("data"), dict) and "type" in fields and "content" not in fields:
        return {**fields_of(fields["data"]), "type": fields["type"]}
    if isinstance(fields.get("message"), dict) and "role" not in fields and role_of(fields["message"]):
        return fields | {"message": None} | _unwrapped(fields["message"])
    # Google's ADK keeps the message in an event's content.
    if "role" not in fields and (inside := fields_of(fields.get("content"))).keys() >= {"role", "parts"}:
        return fields | {"content": None} | inside
    return fields


def _speaker(fields: Fields) -> str:
    """The word for who spoke. Of several fields, the one that holds a role counts, since `sender` may be a name."""
    words = []
    for key in ("role",) if fields.get("role") else ROLE_KEYS:
        if value := fields.get(key):
            word = label(fields_of(value), "role", "type") if isinstance(value, dict) else str(value)
            # LangChain's classes are named like AIMessageChunk.
            word = unicodedata.normalize("NFKC", word).strip().rstrip(".:").lower()
            words.append(word.removesuffix("chunk").removesuffix("message") or word)
    return next((word for word in words if word in _ROLES), words[0] if words else "")


def _role(fields: Fields) -> str:
    if role := _ROLES.get(speaker := _speaker(fields)):
        return role
    if speaker:
        raise Broken(f"the role {speaker[:40]!r} is none of system, user, assistant and tool")
    if "parts" in fields:  # Gemini's default
        return "user"
    raise Broken("it has no role")


def _in_order(role: str, parts: Iterable[Part]) -> Iterator[Said]:
    """Something new is said after a tool's result, at a new step, and where narration gives way to the answer."""
    said, results = Said(role), list[Said]()
    last: Part | None = None
    gave_any = False
    for part in parts:
        if isinstance(part, Result):
            results.append(Said("tool", part.text, answers=part.call_id, name=part.name))
        elif _starts_anew(said, last, part):
            said.commentary |= isinstance(part, StepStart)
            for each in (*filter(_has_content, [said]), *results):
                gave_any = True
                yield each
            said, results = Said(role), []
        _add(said, part)
        last = part
    # A user's words come after the results that were sent with them.
    spoken = [said] if _has_content(said) or (last is not None and not (gave_any or results)) else []
    yield from (*spoken, *results) if role == "assistant" else (*results, *spoken)


def _starts_anew(said: Said, last: Part | None, part: Part) -> bool:
    if said.role != "assistant":
        return False
    if isinstance(last, Result):
        return not (last.inline and isinstance(part, ToolCall))
    if isinstance(part, Text) and part.text.strip():
        return bool(said.calls) or (bool(said.text) and said.commentary != part.commentary)
    return isinstance(part, StepStart)


def _add(said: Said, part: Part) -> None:
    if isinstance(part, ToolCall):
        said.calls.append(part)
    elif isinstance(part, Retry):
        said.is_retry = True
    elif isinstance(part, Attachment):
        said.attachments.append(part.kind)
        # A reply is checked, so it gets no words that the assistant did not write.
        if said.role != "assistant":
            said.text += f"\n[{part.kind}]" if said.text else f"[{part.kind}]"
    elif isinstance(part, Text):
        # A reply is cut into parts in mid-sentence at each citation, and providers' clients join them with nothing.
        between = "" if not said.text or (said.role == "assistant" and not part.commentary) else "\n"
        said.text += between + part.text
        said.commentary |= part.commentary
        said.refused |= part.refusal


def _has_content(said: Said) -> bool:
    return bool(said.text or said.calls or said.attachments)


def _read_results(fields: Fields, content: Json) -> Iterator[Said]:
    parts = [fields_of(part) for part in content] if isinstance(content, list) else []
    if parts and all(_is_result(part) for part in parts):
        yield from _in_order("tool", read_parts(content))
    # Langfuse lists the tools on offer among the messages.
    elif not ("function" in fields_of(content) and "tool_call_id" not in fields):
        answers, name = label(fields, "tool_call_id", "call_id"), label(fields, "name", "tool_name")
        yield Said("tool", marked_if_failed(result_text(content), fields), answers=answers, name=name)


def _is_result(part: Fields) -> bool:
    kinds = ("tool-result", "tool_result", "tool_call_response", "tool-approval-response")
    return part.get("type") in kinds or bool(part.get("function_response") or part.get("tool_result"))


def _read_reply(fields: Fields, content: Json) -> list[Said]:
    extras = fields_of(fields.get("additional_kwargs"))
    parts = list(read_parts(content))
    if "parts" not in fields:  # Vercel's AI SDK 4 ran these before it wrote the text.
        parts[:0] = read_parts(
            [{"type": "tool-invocation", **fields_of(c)} for c in listed(fields, "tool_invocations")]
        )
    saids = list(_in_order("assistant", parts))
    if not any(said.role == "assistant" for said in saids):
        saids.insert(0, Said("assistant"))
    replies = [said for said in saids if said.role == "assistant"]
    last = replies[-1]
    _add_listed_calls(fields, extras, replies)
    if "from" in fields and (tagged := _TAGGED_CALL.findall(last.text)):
        last.calls += [call for text in tagged for call in _calls_in_text(text)]
        last.text = _TAGGED_CALL.sub("", last.text).strip()
    if refusal := label(fields, "refusal") or label(extras, "refusal"):
        last.text, last.refused = last.text or refusal, True
    if audio := fields_of(fields.get("audio")):
        last.text = last.text or label(audio, "transcript")
        last.attachments.append("audio")
    note_ending(last, fields)
    if not (_has_content(last) or last.unchecked) and fields.keys().isdisjoint(TEXT_KEYS):
        raise Broken("it has no content")
    for said in replies:
        said.commentary |= "commentary" in (fields.get("phase"), fields.get("channel"))
        if fields.get("weight") in (0, "0"):
            said.unchecked = Unchecked.NO_WEIGHT
    return saids


def _add_listed_calls(fields: Fields, extras: Fields, replies: list[Said]) -> None:
    written = [*listed(fields, "tool_calls"), *listed(fields, "invalid_tool_calls")] or listed(extras, "tool_calls")
    if not written and (legacy := fields.get("function_call") or extras.get("function_call")):
        written = [decoded(legacy)]
    calls = list(map(read_call, written))
    # LangChain lists a call again that is also a block of the content, where its arguments may be incomplete.
    for said in replies:
        for at, block in enumerate(said.calls):
            if same := next((call for call in calls if (call.id, call.name) == (block.id, block.name)), None):
                said.calls[at] = calls.pop(calls.index(same))
    replies[-1].calls += calls


def note_ending(said: Said, fields: Fields) -> None:
    """Take over why a reply ended, from its message or from the response around it."""
    reasons = [*reasons_in(fields), *reasons_in(fields_of(fields.get("response_metadata")))]
    # Pydantic AI; LibreChat and Open WebUI.
    if fields.get("state") in ("incomplete", "interrupted") or any(is_set(fields.get(each)) for each in _BROKEN_OFF):
        reasons.append("incomplete")
    try:
        said.cut |= finish_of([each.replace("-", "_") for each in reasons], None, declined=said.refused) == CUT
    except Rejected as rejection:
        is_filtered = rejection.reason == EndReason.CONTENT_FILTER
        said.unchecked = Unchecked.FILTERED if is_filtered else Unchecked.BROKEN_OFF
    except Temporary:
        said.unchecked = Unchecked.BROKEN_OFF


def _calls_in_text(text: Json) -> list[ToolCall]:
    try:
        calls = json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        raise Broken('a tool call is not JSON with a "name" and "arguments"') from None
    return list(map(read_call, calls if isinstance(calls, list) else [calls]))
