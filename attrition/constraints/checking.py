"""Verdicts for a whole stack."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from attrition.constraints.base import Check
from attrition.constraints.catalogue import constraint
from attrition.constraints.context import Context, NoConversation
from attrition.constraints.reading import MAX_SPANS, Reading, Span, structured_format
from attrition.core.records import Rule, Verdict
from attrition.core.registry import blaming
from attrition.core.text import well_formed

CHECKERS_VERSION = 2
"""Raise it when a built-in checker's verdicts change, so that runs scored before and after are not compared."""
EMPTY_EVIDENCE = "the answer is empty"
"""Where an eval file holds verdicts without replies, this evidence is all that shows an empty one."""
UNSEEN_EVIDENCE = "it depends on the conversation"


def check_rules(
    rules: Sequence[Rule], answer: str, read_as: type[Reading] = Reading, context: Callable[[], Context] = Context
) -> list[Verdict]:
    """A verdict for each rule that needs no judge. An empty answer fails the judged ones too."""
    reading = read_as.of(answer, structured_format(rules), context)
    return [_verdict(rule, reading) for rule in rules if not (answer and constraint(rule.id).judged)]


def _verdict(rule: Rule, reading: Reading) -> Verdict:
    group = constraint(rule.id)
    with blaming(group):
        if reading.body if rule.id == "format" or group._reads_body else reading.text:
            try:
                check = group.check(rule.args, reading)
            except NoConversation:
                check = Check(True, UNSEEN_EVIDENCE)
        else:
            check = Check(False, "the answer has no text inside" if reading.answer else EMPTY_EVIDENCE)
        return Verdict(
            key=rule.key,
            group=rule.id,
            score=float(check.passed or 0) if check.score is None else check.score,
            passed=None if check.passed is None else bool(check.passed),
            expected=bool(rule.expected_by),
            evidence=well_formed(check.evidence),
            spans=_in_answer(check.spans, reading) if check.spans else (),
        )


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
