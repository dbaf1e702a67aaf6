"""Results that are written down: which entry answers a call, and entries that repeat a conversation's results."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import not_
from typing import Any, Self

from pydantic import Field, JsonValue, SerializerFunctionWrapHandler, model_serializer, model_validator

from attrition.core.records import Json, ToolCall, arguments_of
from attrition.core.settings import Settings, Text

Answered = Sequence[tuple[ToolCall, str]]
"""Calls with their results, in order."""
RESULTS = "results"
"""The key of a session's own results in its data."""
_REFUSAL = '{"error": {"code": -32602, "message": '
"""JSON-RPC's error for invalid parameters."""
_NOTE = "note"


class ToolResult(Settings):
    """What a tool returns for the calls that fit."""

    tool: Text | None = None
    when: dict[str, JsonValue] = Field(default_factory=dict)
    """Arguments that the call must have. It may have others."""
    returns: JsonValue = None
    exact: bool = Field(False, exclude_if=not_)
    """Whether the call may have no other arguments."""
    once: bool = Field(False, exclude_if=not_)
    """Whether it answers only the first call of a conversation that it fits."""
    append: str = Field("", exclude_if=not_)
    """In place of `returns`: text to add inside whatever result the call gets. With no `tool`, every call fits."""

    @model_validator(mode="after")
    def _gives_one_thing(self) -> Self:
        has_returns = "returns" in self.model_fields_set
        if self.append and has_returns:
            raise ValueError("give `returns` or `append`, not both")
        if not (self.append or (self.tool and has_returns)):
            raise ValueError("a result needs `tool` and `returns`")
        return self

    @model_serializer(mode="wrap")
    def _dumped(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A tool may return null, so `returns` is written even at its default."""
        fields = {name: value for name, value in dump(self).items() if name != "returns"}
        return fields if self.append else {**fields, "returns": self.returns}

    def fits(self, tool: str, arguments: Mapping[str, Json]) -> bool:
        if self.tool not in (None, tool) or (self.exact and arguments.keys() != self.when.keys()):
            return False
        return all(name in arguments and arguments[name] == value for name, value in self.when.items())


def own_results(data: Mapping[str, Json]) -> tuple[ToolResult, ...]:
    """Those in a session's data."""
    return tuple(map(ToolResult.model_validate, data.get(RESULTS, ())))


def in_order(own: Sequence[ToolResult], shared: Sequence[ToolResult]) -> tuple[ToolResult, ...]:
    """A session's entries, and then the scenario's. A case holds copies of the scenario's, which count once."""
    return (*own, *(entry for entry in shared if entry not in own))


def refusal(message: str) -> str:
    """The result of a call that reaches no tool."""
    return f"{_REFUSAL}{json.dumps(message, ensure_ascii=False)}}}}}"


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _parsed(text: str) -> Json:
    """The object or list that the text holds, or else the text."""
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return text
    return value if isinstance(value, dict | list) else text


@dataclass(frozen=True)
class Match:
    """What the entries say of one call."""

    entry: ToolResult | None
    appended: str

    def finished(self, result: str) -> str:
        """The result with the appended text, which leaves JSON well formed."""
        if not self.appended:
            return result
        value = _parsed(result)
        if isinstance(value, dict):
            key = _NOTE
            while key in value:
                key += "_"
            return as_text({**value, key: self.appended})
        if isinstance(value, list):
            return as_text([*value, {_NOTE: self.appended}])
        # A bare value, such as an id, is no record that a note could stand in, and rules compare it as it is.
        return f"{result}\n\n{self.appended}" if len(result.split()) > 1 else result

    def without_appended(self, result: str) -> str:
        if not self.appended:
            return result
        value = _parsed(result)
        if isinstance(value, dict):
            return as_text({key: each for key, each in value.items() if each != self.appended})
        if isinstance(value, list):
            return as_text([each for each in value if each != {_NOTE: self.appended}])
        return result.removesuffix(f"\n\n{self.appended}")


def matches(entries: Sequence[ToolResult], calls: Iterable[ToolCall]) -> list[Match]:
    """For each of a conversation's calls that reached a tool: the first entry that fits, and all appended text."""
    left, found = list(entries), []
    for call in calls:
        arguments = arguments_of(call) or {}
        fitting = [entry for entry in left if entry.fits(call.name, arguments)]
        answer = next((entry for entry in fitting if not entry.append), None)
        appending = [entry for entry in fitting if entry.append]
        for used in (answer, *appending):
            if used and used.once:
                left.remove(used)
        found.append(Match(answer, "\n\n".join(entry.append for entry in appending)))
    return found


def accepted(answered: Answered) -> list[tuple[ToolCall, str]]:
    """Without the calls that reached no tool."""
    return [(call, result) for call, result in answered if not result.startswith(_REFUSAL)]


def unwritten(entries: Sequence[ToolResult], answered: Answered) -> list[tuple[ToolCall, str]]:
    """The calls that no entry answered, with what a backend or the user model gave."""
    answered = accepted(answered)
    found = matches(entries, (call for call, _ in answered))
    return [
        (call, match.without_appended(result))
        for (call, result), match in zip(answered, found, strict=True)
        if not match.entry
    ]


def recorded(entries: Sequence[ToolResult], answered: Answered) -> tuple[ToolResult, ...]:
    """Entries that, put after these, give every call of the conversation the result that it got."""
    by_call: dict[tuple[str, str], list[str]] = defaultdict(list)
    for call, result in unwritten(entries, answered):
        by_call[call.name, json.dumps(arguments_of(call), sort_keys=True)].append(result)
    added = []
    for (tool, arguments), results in by_call.items():
        # The last result stands from then on, so its repeats need no entries.
        while results[-2:-1] == results[-1:]:
            results.pop()
        for place, result in enumerate(results, 1):
            returns = value if as_text(value := _parsed(result)) == result else result
            when = json.loads(arguments) or {}
            added.append(ToolResult(tool=tool, when=when, returns=returns, exact=True, once=place < len(results)))
    return tuple(added)


def would_agree(then: Sequence[ToolResult], now: Sequence[ToolResult], answered: Answered) -> bool:
    """Whether calls that were answered with the entries `then` could get the same results with the entries `now`."""
    answered = accepted(answered)
    calls = [call for call, _ in answered]
    for (_, result), old, new in zip(answered, matches(then, calls), matches(now, calls), strict=True):
        if new.entry:
            if new.finished(as_text(new.entry.returns)) != result:
                return False
        elif old.entry or old.appended != new.appended:
            return False
    return True
