"""The conditions of a policy, such as `level = gold or (days <= 30 and not final_sale)`."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

Value = bool | int | str
Facts = Mapping[str, Value]

MAX_DEPTH = 32

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TOKEN = re.compile(r"""\s*(<=|>=|!=|==|[<>=()\[\],]|"[^"]*"|'[^']*'|[^\s<>=!()\[\],"']+)""")
_RESERVED = frozenset({"and", "or", "not", "in", "is", "(", ")", "[", "]", ",", "=", "==", "!=", *_ORDERINGS})


class ConditionError(ValueError):
    pass


@dataclass(frozen=True)
class Test:
    """One question about one fact. The operator is `in` or an ordering."""

    fact: str
    operator: str
    operands: tuple[Value | float, ...]

    def holds(self, value: Value) -> bool:
        if self.operator == "in":
            return value in self.operands
        return _ORDERINGS[self.operator](value, self.operands[0])


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class Junction:
    word: str
    """`and` or `or`."""
    parts: tuple["Condition", ...]


Condition = Test | Not | Junction
TestBuilder = Callable[[str, str, list[str]], Test]
"""Makes a test from a fact's name, an operator and the operands as written, or raises ConditionError."""


def holds(condition: Condition, facts: Facts) -> bool:
    if isinstance(condition, Test):
        return condition.holds(facts[condition.fact])
    if isinstance(condition, Not):
        return not holds(condition.part, facts)
    return (all if condition.word == "and" else any)(holds(part, facts) for part in condition.parts)


def tests_in(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        for part in (condition.part,) if isinstance(condition, Not) else condition.parts:
            yield from tests_in(part)


def parse_condition(written: object, build: TestBuilder, depth: int = 0) -> Condition:
    """Read a line of text, or a mapping with one key of `all`, `any` and `not`."""
    _limit(depth)
    if isinstance(written, str):
        return _Parser(written, build).whole(depth)
    if isinstance(written, dict) and len(written) == 1:
        ((word, inner),) = written.items()
        if word == "not":
            return Not(parse_condition(inner, build, depth + 1))
        if word in ("all", "and", "any", "or") and isinstance(inner, list) and inner:
            parts = tuple(parse_condition(part, build, depth + 1) for part in inner)
            return Junction("and" if word in ("all", "and") else "or", parts)
    raise ConditionError("a condition is a line such as `level = gold`, or one of `all: [...]`, `any: [...]`, `not:`")


def _limit(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise ConditionError(f"the condition is nested more than {MAX_DEPTH} deep")


class _Parser:
    def __init__(self, text: str, build: TestBuilder) -> None:
        self._text, self._build = text.strip(), build
        self._tokens: list[str] = _TOKEN.findall(text)[::-1]
        if _TOKEN.sub("", text).strip():
            raise ConditionError(f"cannot read the condition {self._text!r}: it has a stray quote or `!`")

    def whole(self, depth: int) -> Condition:
        condition = self._junction("or", depth)
        if self._tokens:
            raise self._expected("`and` or `or` (put quotes around a value that has spaces)")
        return condition

    def _junction(self, word: str, depth: int) -> Condition:
        parts: list[Condition] = []
        while not parts or self._take(word):
            parts.append(self._junction("and", depth) if word == "or" else self._single(depth))
        return parts[0] if len(parts) == 1 else Junction(word, tuple(parts))

    def _single(self, depth: int) -> Condition:
        _limit(depth)
        if self._take("not"):
            return Not(self._single(depth + 1))
        if self._take("("):
            inner = self._junction("or", depth + 1)
            self._require(")")
            return inner
        fact = self._word("the name of a fact")
        if ordering := self._take(*_ORDERINGS):
            return self._build(fact, ordering, [self._word("a number")])
        equality = self._take("=", "==", "is", "!=")
        negated = equality == "!=" or bool(self._take("not"))
        if self._take("in"):
            test = self._build(fact, "in", self._list())
        else:
            test = self._build(fact, "in", [self._word("a value")] if equality or negated else [])
        return Not(test) if negated else test

    def _list(self) -> list[str]:
        self._require("[")
        values: list[str] = []
        while not values or self._take(","):
            values.append(self._word("a value"))
        self._require("]")
        return values

    def _take(self, *choices: str) -> str:
        return self._tokens.pop().lower() if self._tokens and self._tokens[-1].lower() in choices else ""

    def _require(self, token: str) -> None:
        if not self._take(token):
            raise self._expected(f"`{token}`")

    def _word(self, what: str) -> str:
        if not self._tokens or self._tokens[-1].lower() in _RESERVED:
            raise self._expected(what)
        return self._tokens.pop().strip("\"'")

    def _expected(self, what: str) -> ConditionError:
        place = f"at {self._tokens[-1]!r}" if self._tokens else "at its end"
        return ConditionError(f"cannot read the condition {self._text!r}: expected {what} {place}")
