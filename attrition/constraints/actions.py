"""A conversation's tool calls, each with what the assistant could know when it made it."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from attrition.core.records import Json, Message, ToolCall, answered_calls, arguments_of

# How Attrition, LangChain, the Vercel AI SDK and the OpenAI Agents SDK begin the result of a tool that failed.
_ERROR_TEXT = re.compile(r"\s*(?:error\b|an error occurred\b)", re.IGNORECASE)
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
        """A status of "failed" may be the call's own, or that of a payment which it looked up."""
        result = parsed(self.result or "")
        return isinstance(result, dict) and str(result.get("status")).casefold() in ("failed", "failure", "rejected")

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


def is_error(result: str) -> bool:
    """Whether a result has one of the usual forms of an error."""
    value = parsed(result)
    if not isinstance(value, dict):
        return isinstance(value, str) and bool(_ERROR_TEXT.match(value))
    return (
        any(value.get(key) for key in ("error", "errors", "isError", "is_error"))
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
