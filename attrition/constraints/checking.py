"""Verdicts for a whole stack."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import islice

from attrition.constraints.base import Check
from attrition.constraints.catalogue import constraint
from attrition.constraints.context import Context, NoConversation
from attrition.constraints.counting import count_words
from attrition.constraints.reading import MAX_SPANS, Reading, Span, answer_of, structured_format
from attrition.core.records import Rule, Verdict
from attrition.core.registry import blaming
from attrition.core.text import well_formed

CHECKERS_VERSION = 3
"""Raise it when a built-in checker's verdicts change, so that runs scored before and after are not compared."""
EMPTY_EVIDENCE = "the answer is empty"
"""Where an eval file holds verdicts without replies, this evidence is all that shows an empty one."""
UNSEEN_EVIDENCE = "it depends on the conversation"
_LONGEST_QUOTE = 300
_LONGEST_NARRATION = 50
"""Words."""


def check_rules(
    rules: Sequence[Rule],
    answer: str,
    read_as: type[Reading] = Reading,
    context: Callable[[], Context] = Context,
    beside_calls: Sequence[str] = (),
) -> list[Verdict]:
    """A verdict for each rule that needs no judge. An empty answer fails the judged ones too.

    `beside_calls` is the context's `words_beside_calls`, which bans cover as well. It is given apart because most
    turns have none, and a context takes as long to build as the conversation is.
    """
    structure = structured_format(rules)
    earlier = _read_beside_calls(beside_calls, read_as, structure, cache(context)) if beside_calls else []
    reading = read_as.of(answer, structure, lambda: replace(context(), _rules=tuple(rules)))
    return [_verdict(rule, reading, earlier) for rule in rules if not (answer and constraint(rule.id).judged)]


def _read_beside_calls(
    texts: Sequence[str], read_as: type[Reading], structure: str | None, context: Callable[[], Context]
) -> list[Reading]:
    def before(number: int) -> Context:
        return context()._before_words(number)

    readings = (read_as.of(answer_of(text), structure, partial(before, number)) for number, text in enumerate(texts))
    return [reading for reading in readings if reading.text]


def _verdict(rule: Rule, reading: Reading, earlier: Sequence[Reading]) -> Verdict:
    group = constraint(rule.id)
    with blaming(group):
        found = [(_check(rule, reading), reading)]
        if earlier and group.is_ban(rule.args):
            found = _with_earlier_words(found if reading.answer else [], rule, earlier)
        elif found[0][0].passed and (long_one := _over_the_limit(rule, earlier)):
            found = [(Check(None, "unclear: the limit is broken"), long_one)]
        check, source = found[0]
        evidence = check.evidence
        if source is not reading and evidence != UNSEEN_EVIDENCE:
            evidence += ", in words sent beside a tool call"
        breaches = [(each, its) for each, its in found if its is not reading and each.passed is False]
        return Verdict(
            key=rule.key,
            group=rule.id,
            score=float(check.passed or 0) if check.score is None else check.score,
            passed=None if check.passed is None else bool(check.passed),
            expected=bool(rule.expected_by),
            evidence=well_formed(evidence),
            spans=_in_answer(check.spans, reading) if check.spans and source is reading else (),
            quotes=_quotes(breaches) if breaches else _short(check.quotes),
            applies=check.applies,
            open=check._open,
        )


def _check(rule: Rule, reading: Reading) -> Check:
    group = constraint(rule.id)
    if not (group.on_calls or (reading.body if rule.id == "format" or group._reads_body else reading.text)):
        return Check(False, "the answer has no text inside" if reading.answer else EMPTY_EVIDENCE)
    try:
        return group.check(rule.args, reading)
    except NoConversation:
        return Check(True, UNSEEN_EVIDENCE)


def _over_the_limit(rule: Rule, earlier: Sequence[Reading]) -> Reading | None:
    """Narration is not held to a length. But words beside a call that are too long for that may be the answer."""
    if rule.id != "length" or rule.args["relation"] != "less_than":
        return None
    long_ones = (each for each in earlier if count_words(each.text) > _LONGEST_NARRATION)
    return next((each for each in long_ones if _check(rule, each).passed is False), None)


def _with_earlier_words(
    on_answer: list[tuple[Check, Reading]], rule: Rule, earlier: Sequence[Reading]
) -> list[tuple[Check, Reading]]:
    """The findings on all that was said in the turn, with the one that decides first."""

    def rank(finding: tuple[Check, Reading]) -> int:
        check = finding[0]
        if check.passed is False:
            return 1 if check._open else 0
        if check.passed is None:
            # "One moment" is too short to show its language. A doubt that points at nothing outweighs no pass.
            return 2 if check.spans or finding in on_answer else 5
        return 3 if check.evidence == UNSEEN_EVIDENCE else 4

    return sorted([*on_answer, *((_check(rule, reading), reading) for reading in earlier)], key=rank)


def _quotes(breaches: Iterable[tuple[Check, Reading]]) -> tuple[str, ...]:
    return _short(
        reading.text[start:end] for check, reading in breaches for start, end in check.spans or [(0, len(reading.text))]
    )


def _short(quotes: Iterable[str]) -> tuple[str, ...]:
    return tuple(islice(dict.fromkeys(well_formed(quote[:_LONGEST_QUOTE]) for quote in quotes if quote), MAX_SPANS))


def _in_answer(spans: Iterable[Span], reading: Reading) -> tuple[Span, ...]:
    """Offsets into the reading's text as offsets into its answer; those that markup splits are dropped."""
    offset = reading.answer.find(reading.text)
    found = []
    for start, end in islice(spans, MAX_SPANS):
        at = start + offset if offset >= 0 else _same_occurrence(reading, start, end)
        if at >= 0 and end > start:
            found.append((at, at + end - start))
    return tuple(found)


def _same_occurrence(reading: Reading, start: int, end: int) -> int:
    """Where the piece at `start` stands in the answer, found with as much of its line as is there too."""
    line_start = reading.text.rfind("\n", 0, start) + 1
    line = reading.text[line_start:end]
    if (at := reading.answer.find(line)) >= 0 and len(line) > 2:
        return at + start - line_start
    piece = reading.text[start:end]
    return reading.answer.find(piece) if reading.answer.count(piece) == 1 else -1
