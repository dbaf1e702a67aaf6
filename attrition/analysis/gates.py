"""Gates: whether a run is good enough to ship."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from attrition._errors import InputError, suggestion
from attrition._records import Record
from attrition.analysis.metrics import Label, labels_of
from attrition.analysis.summary import Summary

_ROUNDING = 1e-12
_INCOMPLETE_NAMED = 5

GateOutcome = Literal[
    "complete", "incomplete", "met", "below", "undefined", "not worse", "worse", "inconclusive", "not comparable"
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

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return "\n".join(f"{'PASS' if check.passed else 'FAIL'} {check.name}: {check.message}" for check in self.checks)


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


def known_label(name: str, labels: Mapping[str, Label], where: str) -> Label:
    if name not in labels:
        raise InputError(f"{where}: this kind of run has no metric {name!r}. {suggestion(name, labels)}")
    return labels[name]


def check_amount(value: float, label: Label, where: str) -> None:
    if not math.isfinite(value) or value < 0:
        raise InputError(f"{where}: {value:g} should be a number, 0 or more")
    if label.is_rate and value > 1:
        raise InputError(f"{where}: a rate is from 0 to 1, so write 80% as 0.8; got {value:g}")


def completeness(summary: Summary) -> GateCheck:
    message = f"{summary.completed} of {summary.sessions} completed."
    if summary.complete:
        return GateCheck(name="complete", passed=True, outcome="complete", message=message)
    named = ", ".join(f"session {each.session} ({each.reason})" for each in summary.incomplete[:_INCOMPLETE_NAMED])
    more = " and others" * (len(summary.incomplete) > _INCOMPLETE_NAMED)
    message += f" An incomplete run never passes. Left out: {named}{more}."
    return GateCheck(name="complete", passed=False, outcome="incomplete", message=message)


def floor_check(summary: Summary, metric: str, floor: float) -> GateCheck:
    name, value, title = f"{metric} >= {floor:g}", summary.metrics[metric], labels_of(summary.kind)[metric].title
    if value is None:
        return GateCheck(name=name, passed=False, outcome="undefined", message=f"{title} is undefined in this run.")
    if value >= floor - _ROUNDING:
        return GateCheck(name=name, passed=True, outcome="met", message=f"{title} is {value:.6g}.")
    return GateCheck(name=name, passed=False, outcome="below", message=f"{title} is {value:.6g}, below {floor:g}.")
