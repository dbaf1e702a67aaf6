"""A conversation's tool calls, each with what the assistant could know when it made it."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from attrition.constraints.values.denials import has_denial
from attrition.core.records import Json, Message, ToolCall, answered_calls, arguments_of

UNRECORDED = "null"
"""The arguments of a call whose log has no place for them."""
# How Attrition, LangChain, the Vercel AI SDK and the OpenAI Agents SDK begin the result of a tool that failed.
_ERROR_TEXT = re.compile(r"\s*(?:error\b(?:[^.\n]*:|\W*\Z)|an error occurred\b)", re.IGNORECASE)
# These only withhold a pass.
_TROUBLE = re.compile(
    r"(?i)\b(?:error|fail|unable|invalid|denied|refus|reject|declin|exception|traceback|timed? ?out|forbidden"
    r"|sorry|unfortunately|too late|expired|locked\b|unauthori[sz]ed|unavailable|unknown|already|insufficient)"
)
_STATUS_KEYS, _MESSAGE_KEYS = ("status", "statuscode", "code", "state"), ("message", "detail", "reason", "result")
_HTTP_ERROR = re.compile(r"[45]\d\d")
_SAME_STEM = 5
_ERROR_KEYS, _NOTHING = ("error", "errors", "isError", "is_error"), ("none", "null", "no", "false", "0", "n/a", "ok")
_PYTHON_DATA = re.compile(r"[\[{(]+'")
_LONGEST_SHOWN = 200


@dataclass(frozen=True)
class Action:
    """One call in its conversation."""

    call: ToolCall
    result: str | None
    """None if it was not recorded."""
    place: int
    """The index of the message that holds it."""
    in_this_turn: bool

    @cached_property
    def arguments(self) -> dict[str, Json]:
        return arguments_of(self.call) or {}

    @property
    def was_turned_down(self) -> bool:
        return is_error(self.result or "")

    @property
    def may_have_failed(self) -> bool:
        """Whether the result shows trouble. That may be the call's own, or that of a payment which it looked up."""
        if not isinstance(result := parsed(self.result or ""), dict):
            return result is False or _shows_trouble(result)
        fields = {key.replace("_", "").casefold(): value for key, value in result.items()}
        statuses, messages = ([fields[key] for key in keys if key in fields] for keys in (_STATUS_KEYS, _MESSAGE_KEYS))
        denied = [key for key, value in fields.items() if value is False]
        return (
            any(map(_shows_trouble, (*statuses, *messages)))
            or any(_HTTP_ERROR.fullmatch(str(status)) for status in statuses)
            # {"cancelled": false} from cancel_booking, or a false with nothing true beside it and a reason.
            or any(key[:_SAME_STEM] in self.call.name.casefold() or len(fields) == 1 for key in denied)
            or bool(denied and messages and not any(value is True for value in fields.values()))
        )

    def described(self, fault: str) -> str:
        """The call and what is wrong with it, as evidence."""
        words = f"the call {self.call.name} {shortened(self.call.arguments)} {fault}"
        return f"{words}; the tool turned it down ({shortened(self.result or '')})" if self.was_turned_down else words

    def written(self, name: str) -> str:
        """That argument with its value, as they stand in the call's text. Empty if they cannot be found there."""
        text = self.call.arguments
        if key := re.search(rf'"{re.escape(name)}"\s*:\s*', text):
            with suppress(ValueError, RecursionError):
                return text[key.start() : json.JSONDecoder().raw_decode(text, key.end())[1]]
        return ""


def _shows_trouble(value: Json) -> bool:
    opening = re.split(r"[.\n]", value[:_LONGEST_SHOWN])[0].replace("_", " ") if isinstance(value, str) else ""
    return bool(_TROUBLE.search(opening)) or has_denial(opening)


def _is_set(error: Json) -> bool:
    """Some tools always have the field, as in "error": "none" or "error": {"code": 0}."""
    has_code = isinstance(error, dict) and error.get("code") is not None
    code = error["code"] if has_code else error
    return bool(error) and str(code).casefold() not in _NOTHING


def is_error(result: str) -> bool:
    """Whether a result has one of the usual forms of an error."""
    value = parsed(result)
    if not isinstance(value, dict):
        return isinstance(value, str) and bool(_ERROR_TEXT.match(value))
    return (
        any(_is_set(value.get(key)) for key in _ERROR_KEYS)
        or any(value.get(key) is False for key in ("ok", "success"))
        or value.get("status") == "error"
    )


def actions_in(messages: Sequence[Message]) -> list[Action]:
    # Ids may repeat, so calls are told apart by their identity.
    results: dict[int, list[str]] = {}
    for call, result in answered_calls(messages):
        results.setdefault(id(call), []).append(_as_json(result))
    asked_at = next((place for place in reversed(range(len(messages))) if messages[place].role == "user"), -1)
    return [
        Action(call, results[id(call)].pop(0) if results.get(id(call)) else None, place, place > asked_at)
        for place, message in enumerate(messages)
        for call in message.tool_calls
    ]


def _as_json(result: str) -> str:
    """The OpenAI Agents SDK, among others, writes a tool's dict or list with `str`. Any other result stays as it is."""
    if _PYTHON_DATA.match(result):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return json.dumps(ast.literal_eval(result), ensure_ascii=False)
    return result


def parsed(text: str) -> Json:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def leaves(value: Json) -> Iterator[tuple[tuple[str, ...], Json]]:
    """Each plain value at any depth, with the keys that lead to it."""
    waiting: list[tuple[tuple[str, ...], Json]] = [((), value)]
    while waiting:
        keys, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [((*keys, key), each) for key, each in reversed(value.items())]
        elif isinstance(value, list):
            waiting += [(keys, each) for each in reversed(value)]
        else:
            yield keys, value


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
