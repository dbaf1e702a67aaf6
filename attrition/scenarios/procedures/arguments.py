"""Compares the arguments of a call with a step, forgiving spelling that any backend would forgive."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from attrition.core.records import Json
from attrition.scenarios.procedures.conditions import Facts, Value
from attrition.scenarios.procedures.policy import CURRENCY_SIGN, ArgumentSource, Do
from attrition.scenarios.procedures.schema import word
from attrition.scenarios.procedures.wording import Wording, folded, has_phrase, tokens

_LONGEST = 2000
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*")
_BLANKS = ("", "n a", "na", "none", "null", "unknown", "not provided", "not given", "not available", "not specified")


@dataclass(frozen=True)
class ArgumentMatch:
    problems: tuple[str, ...]
    used: tuple[str, ...]
    """The facts whose values the call carried."""


def match_arguments(
    step: Do, given: Mapping[str, Json] | None, facts: Facts, wording: Wording, others: Sequence[Do] = ()
) -> ArgumentMatch:
    """`given` is None when the arguments could not be read. Arguments that the step does not name are ignored.

    `others` are the policy's steps, whose values a call must not be mistaken for.
    """
    if given is None:
        return ArgumentMatch(("its arguments are not a JSON object",) if step.arguments else (), ())
    problems, absent = [], []
    used: list[str] = []
    for argument in step.arguments:
        alike = (value for name, value in given.items() if _joined(name) == _joined(argument.name))
        value = given[argument.name] if argument.name in given else next(alike, None)
        rivals = _fixed_words(others, step.action, argument.name)
        text = (value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))[:_LONGEST]
        right = [s for s in argument.sources if value is not None and _fits(text, s, facts, wording, rivals)]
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
    return ArgumentMatch(tuple(problems), tuple(used))


def _fixed_words(steps: Sequence[Do], action: str, name: str) -> list[str]:
    arguments = [a for step in steps if step.action == action for a in step.arguments if a.name == name]
    return [s.fixed for a in arguments for s in a.sources if not s.facts and isinstance(s.fixed, str)]


def _fits(text: str, source: ArgumentSource, facts: Facts, wording: Wording, rivals: Sequence[str]) -> bool:
    expected = source.value(facts)
    if isinstance(expected, bool):
        return tokens(text) in ([word(expected)], [str(expected).lower()], tokens(wording.value(expected)))
    if isinstance(expected, int) or (not source.facts and re.fullmatch(r"\d+\.\d+", expected)):
        signs = wording.policy_set.currency_signs
        in_another_currency = bool(signs) and not signs.issuperset(CURRENCY_SIGN.findall(folded(text)))
        return numbers_in(text) == {float(expected)} and not in_another_currency
    options = wording.policy_set.facts[source.facts[0]].values if source.facts else ()
    if not options:
        return expected in _named(text, [expected, *rivals], wording) or _same_digits(text, expected)
    found = _named(text, options, wording) or [option for option in options if _shortens(text, option, wording)]
    return found == [expected]


def _named(text: str, values: Sequence[str], wording: Wording) -> list[str]:
    """The values that the text gives, by the strictest reading that finds any. "No refund" does not give "refund"."""
    for test in (_is, _equals):
        if found := [value for value in values if test(text, value, wording)]:
            return found
    found = [value for value in values if _names(text, value, wording)]
    return [
        v for v in found if not any(_names(other, v, wording) and not _equals(other, v, wording) for other in found)
    ]


def numbers_in(text: str) -> set[float]:
    numbers = set()
    for found in _NUMBER.findall(folded(text)):
        whole, fraction = re.split(r"[.,](?=\d{1,2}$)|$", found, maxsplit=1)
        numbers.add(float(f"{re.sub('[.,]', '', whole)}.{fraction or 0}"))
    return numbers


def _forms(value: Value, wording: Wording) -> tuple[str, str]:
    return str(value), wording.value(value)


def _joined(text: str) -> str:
    return "".join(tokens(text))


def _is(text: str, value: str, wording: Wording) -> bool:
    """Grades such as A and A+ differ in punctuation alone."""
    return any(folded(text).strip() == folded(form) for form in _forms(value, wording))


def _equals(text: str, value: str, wording: Wording) -> bool:
    return any(_joined(text) == _joined(form) != "" for form in _forms(value, wording))


def _names(text: str, value: str, wording: Wording) -> bool:
    """Whether whole words in a row spell the value, wherever the spaces and hyphens fall."""
    words = tokens(text)
    joined, edges = "".join(words), {0, *accumulate(map(len, words))}
    return any(
        any(joined.startswith(wanted, edge) and edge + len(wanted) in edges for edge in edges)
        if (wanted := _joined(form))
        else form in text
        for form in _forms(value, wording)
    )


def _shortens(text: str, value: str, wording: Wording) -> bool:
    return len(text.strip()) > 2 and any(has_phrase(form, text) for form in _forms(value, wording))


def _same_digits(text: str, expected: str) -> bool:
    """A phone number may be given with its country code."""
    digits = _joined(expected)
    return digits.isdigit() and bool(re.fullmatch(rf"\+\d{{1,3}}{digits}", re.sub(r"[\s().-]", "", text)))
