"""Gates: whether a run is good enough to ship."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from attrition.core.errors import InputError, suggestion
from attrition.core.records import STANDING, Record
from attrition.core.text import count
from attrition.scoring.comparability import scoring_contrasts
from attrition.scoring.compared_runs import ComparedRun
from attrition.scoring.comparison import Difference, headline, pair_of, paired_samples
from attrition.scoring.intervals import FEW, Interval, Z, paired_changes
from attrition.scoring.kinds import labels_of
from attrition.scoring.metrics import Label, Values
from attrition.scoring.summary import Summary
from attrition.scoring.wording import ROUNDING, amount, figure, signed_span, undecided_in_words

RULE = "rule:"
"""Goes before a standing rule's name where a gate takes a metric."""
_COMPLETE = "complete"
_INCOMPLETE_NAMED = 5
_RATE_MARGIN, _SHARE_OF_TURNS = 0.05, 0.1
_Z_FOR_POWER = 0.8416
"""With it, the sessions needed decide the gate four times in five."""
_MOST_SESSIONS = 1_000_000

GateOutcome = Literal[
    "complete",
    "incomplete",
    "met",
    "below",
    "undefined",
    "not worse",
    "worse",
    "inconclusive",
    "not comparable",
    "held",
    "broke",
    "skipped",
]


class GateCheck(Record):
    name: str
    passed: bool
    outcome: GateOutcome
    message: str
    sessions_needed: int | None = None
    """For an inconclusive baseline gate: about how many sessions each run needs."""


class GateResult(Record):
    """True if every check passed, so it can be asserted."""

    passed: bool
    checks: tuple[GateCheck, ...]
    warnings: tuple[str, ...] = ()
    """Reasons to doubt a pass. They fail nothing."""

    def __bool__(self) -> bool:
        return self.passed

    @property
    def incomplete(self) -> bool:
        """Whether it did not pass only for lack of evidence: the run is unfinished, or replies got no verdict."""
        unmet = [check for check in self.checks if not check.passed]
        unfinished = any(check.name == _COMPLETE for check in unmet)
        return unfinished or {check.outcome for check in unmet} == {"incomplete"}

    def __str__(self) -> str:
        lines = (f"{'PASS' if check.passed else 'FAIL'} {check.name}: {check.message}" for check in self.checks)
        return "\n".join((*lines, *self.warnings))


@dataclass(frozen=True)
class Gates:
    fail_under: Mapping[str, float] = field(default_factory=dict)
    baseline: Path | None = None
    metric: str | None = None
    margin: float | None = None
    junit: Path | None = None

    @property
    def asked(self) -> bool:
        return bool(self.fail_under or self.baseline or self.junit)


def check_amount(value: float, label: Label, where: str) -> None:
    if not math.isfinite(value) or value < 0:
        raise InputError(f"{where}: {value:g} should be a number, 0 or more")
    if label.is_rate and value > 1:
        raise InputError(f"{where}: a rate is from 0 to 1, so write 80% as 0.8; got {value:g}")


def check_rule_names(gates: Gates, known: Iterable[str]) -> None:
    names = {name.lower() for name in known}
    for rule in (name.removeprefix(RULE) for name in gates.fail_under if name.startswith(RULE)):
        if rule.lower() not in names:
            hint = suggestion(rule, names) if names else "This run has none."
            raise InputError(f"--fail-under: there is no standing rule {rule!r}. {hint}")


def completeness(summary: Summary) -> GateCheck:
    message = f"{summary.completed} of {summary.sessions} completed."
    if summary.complete:
        return GateCheck(name=_COMPLETE, passed=True, outcome="complete", message=message)
    named = ", ".join(f"session {each.session} ({each.reason})" for each in summary.incomplete[:_INCOMPLETE_NAMED])
    more = " and others" if len(summary.incomplete) > _INCOMPLETE_NAMED else ""
    message += f" An incomplete run never passes. Left out: {named}{more}."
    return GateCheck(name=_COMPLETE, passed=False, outcome="incomplete", message=message)


def unless_incomplete(check: GateCheck, summary: Summary) -> GateCheck:
    """The sessions that were left out could hold any number of failures, so no gate passes without them."""
    if summary.complete or not check.passed:
        return check
    message = f"{check.message} That is of only {summary.completed} of {count(summary.sessions, 'session')}."
    return check.model_copy(update={"passed": False, "outcome": "incomplete", "message": message})


def floor_check(summary: Summary, metric: str, floor: float, bounds: Sequence[Values] = ()) -> GateCheck:
    """`bounds` are the metrics with every undecided verdict failed, and with every one passed."""
    title = labels_of(summary.kind)[metric].title
    possible = [values[metric] for values in bounds]
    return _floor_check(metric, floor, title, summary.metrics[metric], possible, undecided_in_words(summary))


def rule_floor_check(summary: Summary, rule: str, floor: float) -> GateCheck:
    rows = [row for row in summary.breakdowns["rule"] if str(row.key).lower() == rule.lower()]
    passed, decided = sum(row.passed for row in rows), sum(row.total for row in rows)
    undecided = sum(n for key, n in summary.undecided.items() if key.lower() == f"{STANDING}{rule}".lower())
    total = decided + undecided
    possible = [passed / total, (passed + undecided) / total] if undecided else []
    title, why = f"The pass rate of the rule {rule}", f"Replies with no verdict: {undecided:,} of {total:,}."
    return _floor_check(f"{RULE}{rule}", floor, title, passed / decided if decided else None, possible, why)


def _floor_check(
    metric: str, floor: float, title: str, value: float | None, possible: Sequence[float | None], why: str
) -> GateCheck:
    """`possible` are the values that deciding the undecided replies could give, and `why` says which those are."""

    def check(outcome: GateOutcome, message: str) -> GateCheck:
        return GateCheck(name=f"{metric} >= {floor:g}", passed=outcome == "met", outcome=outcome, message=message)

    def meets(figure: float | None) -> bool:
        return figure is not None and figure >= floor - ROUNDING

    if any(meets(other) != meets(value) for other in possible):
        known = [each for each in (value, *possible) if each is not None]
        return check("incomplete", f"{title} could be anything from {min(known):.6g} to {max(known):.6g}. {why}")
    if value is None:
        return check("undefined", f"{title} is undefined in this run.")
    if meets(value):
        return check("met", f"{title} is {value:.6g}.")
    return check("below", f"{title} is {value:.6g}, below {floor:g}.")


def baseline_check(run: ComparedRun, baseline: ComparedRun, metric: str | None, margin: float | None) -> GateCheck:
    """Passes only if the whole paired interval shows a drop no larger than the margin."""
    metric = metric or headline([run.summary, baseline.summary])
    pair, label = pair_of(run, baseline, metric), labels_of(run.kind)[metric]

    def check(outcome: GateOutcome, message: str, needed: int | None = None) -> GateCheck:
        differs = f" What differs from the baseline: {'; '.join(pair.flags)}." if pair.flags else ""
        return GateCheck(
            name=f"{metric} against the baseline",
            passed=outcome == "not worse",
            outcome=outcome,
            message=f"{outcome.capitalize()}. {message}{differs}",
            sessions_needed=needed,
        )

    if not pair.paired:
        return check("not comparable", pair.sentence)
    if any(scoring_contrasts(run, baseline)):
        return check("not comparable", "The two were not scored in the same way.")
    found = pair.differences.get(metric)
    if margin is None:
        margin = _RATE_MARGIN if label.is_rate else _SHARE_OF_TURNS * (found.baseline if found else 0)
    not_worse = _is_not_worse(found.interval if found else None, margin, pair.sessions)
    if any(_is_not_worse(each, margin, pair.sessions) != not_worse for each in _bounds(run, baseline, metric)):
        sides = (("this run", run), ("the baseline", baseline))
        counts = " and ".join(f"{n:,} in {name}" for name, each in sides if (n := sum(each.summary.undecided.values())))
        return check("incomplete", f"Verdicts are missing that could decide it either way: {counts}.")
    if found is None:
        return check("undefined", pair.sentence)
    figures = f"{label.title} is {figure(found.run, label)} against {figure(found.baseline, label)}"
    paired = count(pair.sessions, "paired session")
    message = (
        f"{figures} (95% interval of the difference {signed_span(found.interval, label)}; {paired}). "
        f"The margin is {amount(margin, label)}."
    )
    if found.interval and pair.sessions >= FEW:
        if not_worse:
            ruled_out = -paired_changes(*paired_samples(run, baseline))[metric].lowest
            if ruled_out > margin + ROUNDING:  # The interval of the sessions played would claim too much.
                message = (
                    f"{figures}, within the margin of {amount(margin, label)} on these {paired}. Allowing for rare "
                    f"sessions that go wholly wrong, so few rule out only a drop of over {amount(ruled_out, label)}."
                )
            return check("not worse", message)
        if found.interval[1] < -margin - ROUNDING:
            return check("worse", f"{message} {pair.rules_sentence}".rstrip())
    else:
        message = f"Too few to tell: it takes at least {FEW} paired sessions. {message}"
    if (needed := _sessions_needed(found, margin, pair.sessions)) is None:
        return check("inconclusive", f"{message} The drop is too near the margin for more sessions to decide.")
    return check("inconclusive", f"{message} About {needed:,} sessions in each run should decide it.", needed)


def _is_not_worse(interval: Interval | None, margin: float, sessions: int) -> bool:
    return interval is not None and sessions >= FEW and interval[0] >= -margin - ROUNDING


def _bounds(run: ComparedRun, baseline: ComparedRun, metric: str) -> Iterator[Interval | None]:
    """The difference's interval with the undecided replies counted against the run, and then in its favour."""
    if run.summary.undecided or baseline.summary.undecided:
        for favour_run in (False, True):
            change = paired_changes(*paired_samples(run, baseline, favour_run)).get(metric)
            yield change.interval if change else None


def _sessions_needed(found: Difference, margin: float, sessions: int) -> int | None:
    """If the true difference is the one that was seen."""
    noise = ((Z + _Z_FOR_POWER) * found.standard_error) ** 2 * sessions**2 / max(1, sessions - 1)
    signal = (found.difference + margin) ** 2
    if noise > signal * _MOST_SESSIONS:
        return None
    return max(math.ceil(noise / signal) if noise else 0, sessions + FEW)
