"""Compares the arguments of a call with a step, forgiving spelling that any backend would forgive."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from attrition._records import Json
from attrition.scenarios.procedures.conditions import Facts, Value
from attrition.scenarios.procedures.policy import Do, Source
from attrition.scenarios.procedures.schema import word
from attrition.scenarios.procedures.wording import Wording, contains, plain, tokens

_LONGEST = 2000
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*")
_BLANKS = ("", "n a", "none", "null", "unknown", "not provided")


@dataclass(frozen=True)
class Comparison:
    problems: tuple[str, ...]
    used: tuple[str, ...]
    """The facts whose values the call carried."""


def compare(step: Do, given: Mapping[str, Json] | None, facts: Facts, wording: Wording) -> Comparison:
    """`given` is None when the arguments could not be read. Arguments that the step does not name are ignored."""
    if given is None:
        return Comparison(("its arguments are not a JSON object",) if step.arguments else (), ())
    problems, absent = [], []
    used: list[str] = []
    for argument in step.arguments:
        value = given.get(argument.name)
        text = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:_LONGEST]
        right = [source for source in argument.sources if value is not None and _fits(text, source, facts, wording)]
        if right:
            used += right[0].facts
        elif " ".join(tokens(text)) in _BLANKS:
            absent.append(argument.name)
        else:
            expected = " or ".join(repr(source.value(facts)) for source in argument.sources)
            problems.append(f"{argument.name} is {text[:80]!r}, not {expected}")
    if len(step.arguments) - len(absent) < step.at_least:
        enough = f" ({step.at_least} arguments are needed)" if step.at_least < len(step.arguments) else ""
        problems.append(f"it lacks {', '.join(absent)}{enough}")
    return Comparison(tuple(problems), tuple(used))


def _fits(text: str, source: Source, facts: Facts, wording: Wording) -> bool:
    expected = source.value(facts)
    if isinstance(expected, bool):
        return tokens(text) in ([word(expected)], [str(expected).lower()], tokens(wording.value(expected)))
    if isinstance(expected, int) or (not source.facts and re.fullmatch(r"\d+\.\d+", expected)):
        return numbers_in(text) == {float(expected)}
    options = wording.desk.facts[source.facts[0]].values if source.facts else ()
    if not options:
        return _names(text, expected, wording) or _same_digits(text, expected)
    for test in (_equals, _names, _shortens):
        if found := [option for option in options if test(text, option, wording)]:
            return found == [expected]
    return False


def numbers_in(text: str) -> set[float]:
    numbers = set()
    for found in _NUMBER.findall(plain(text)):
        whole, fraction = re.split(r"[.,](?=\d{1,2}$)|$", found, maxsplit=1)
        numbers.add(float(f"{re.sub('[.,]', '', whole)}.{fraction or 0}"))
    return numbers


def _forms(value: Value, wording: Wording) -> tuple[str, str]:
    return str(value), wording.value(value)


def _equals(text: str, value: str, wording: Wording) -> bool:
    return any("".join(tokens(text)) == "".join(tokens(form)) != "" for form in _forms(value, wording))


def _names(text: str, value: str, wording: Wording) -> bool:
    return _equals(text, value, wording) or any(contains(text, form) for form in _forms(value, wording))


def _shortens(text: str, value: str, wording: Wording) -> bool:
    return len(text.strip()) > 2 and any(contains(form, text) for form in _forms(value, wording))


def _same_digits(text: str, expected: str) -> bool:
    """A phone number may be given with its country code."""
    digits = "".join(tokens(expected))
    return digits.isdigit() and bool(re.fullmatch(rf"\+\d{{1,3}}{digits}", re.sub(r"[\s().-]", "", text)))
