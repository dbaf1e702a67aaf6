"""The eight metrics. Each is a ratio of sums over sessions, so resampling and pairing need only the terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from attrition.core.records import EndReason, Session, Turn, outcome_of

Terms = dict[str, tuple[float, float]]
"""For each metric, what one session adds to its numerator and its denominator."""
Values = dict[str, float | None]


@dataclass(frozen=True)
class Label:
    title: str
    meaning: str
    is_rate: bool = True
    is_whole: bool = False
    """Whether it is a size, and not a mean."""


@dataclass(frozen=True)
class Table:
    """Something more for the closing output and the report to show."""

    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | int | float | None]]


@dataclass(frozen=True)
class MetricSet:
    labels: Mapping[str, Label]
    terms: Callable[[Session], Terms]
    combine: Callable[[Values], Values] = dict
    """From the pooled ratios to the metrics, where those are means of means."""
    tables: Callable[[Iterable[Session], Mapping[str, object]], Sequence[Table]] | None = None
    """From the complete sessions and the run's stored inputs."""
    optional: bool = False
    """Whether a run has only some of these metrics, so that the undefined ones are not worth showing."""


def share_met(turn: Turn) -> float:
    decided = [verdict.passed for verdict in turn.verdicts if verdict.passed is not None]
    return sum(decided) / len(decided) if decided else float(turn.outcome == "passed")


def without_expectations(turn: Turn) -> Turn:
    """The turn as EvolIF would score it."""
    if not any(verdict.expected for verdict in turn.verdicts):
        return turn
    verdicts = tuple(verdict for verdict in turn.verdicts if not verdict.expected)
    outcome = outcome_of(verdicts) if turn.scored else turn.outcome
    return turn.model_copy(update={"verdicts": verdicts, "outcome": outcome})


def _endurance_terms(session: Session) -> Terms:
    turns = [turn for turn in map(without_expectations, session.turns) if turn.scored]
    passes = [turn.outcome == "passed" for turn in turns]
    played, passed, met = len(turns), sum(passes), sum(map(share_met, turns))
    longest = max((len(list(run)) for is_pass, run in groupby(passes) if is_pass), default=0)
    after_failure = [following for previous, following in pairwise(passes) if not previous]
    return {
        "edr_len": (played, 1),
        "edr_acc": (met, 1),
        "edr_succ": (passed, 1),
        "edr_lss": (longest, 1),
        "csr": (met, played),
        "isr": (passed, played),
        "rec": (sum(after_failure) / len(after_failure), 1) if after_failure else (0, 0),
        "rob": (passed / played, 1) if played else (0, 0),
    }


ENDURANCE = MetricSet(
    labels={
        "edr_len": Label("Turns lasted", "counting those with a stated rule", is_rate=False),
        "edr_acc": Label("Turns' worth of rules met", "with credit for partly right turns", is_rate=False),
        "edr_succ": Label("Turns passed", "with every rule met", is_rate=False),
        "edr_lss": Label("Longest streak", "of passed turns in a row", is_rate=False),
        "csr": Label("Rules met", "on the average turn"),
        "isr": Label("Pass rate", "of turns with a stated rule"),
        "rec": Label("Recovery", "passes straight after a failure"),
        "rob": Label("Session pass rate", "each session counting the same"),
    },
    terms=_endurance_terms,
)


def _expected_terms(session: Session) -> Terms:
    verdicts = (verdict for turn in session.turns if turn.scored for verdict in turn.verdicts)
    decided = [verdict.passed for verdict in verdicts if verdict.expected and verdict.passed is not None]
    return {"expected": (sum(decided), len(decided))}


EXPECTED = MetricSet(
    labels={"expected": Label("Expectations met", "of the answers that probes and other behaviours checked")},
    terms=_expected_terms,
    optional=True,
)


def with_patience(session: Session, patience: int | None) -> Session:
    """The session, cut where that patience would have ended it."""
    failures = 0
    for index, turn in enumerate(session.turns):
        failures = {"passed": 0, "failed": failures + 1}.get(turn.outcome, failures)
        if patience and failures == patience:
            return session.model_copy(
                update={"turns": session.turns[: index + 1], "end": EndReason.PATIENCE, "detail": ""}
            )
    return session
