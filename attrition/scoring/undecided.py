"""Replies that got no verdict, and how far a score could move if they had one."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from attrition.core.records import Session, Turn, Verdict, outcome_of
from attrition.scoring.kinds import metric_sets
from attrition.scoring.metrics import MetricSet, Terms, Values, with_patience
from attrition.scoring.results import Results
from attrition.scoring.sample import Sample, patience_of


def undecided_verdicts(session: Session) -> Iterator[tuple[Turn, Verdict]]:
    """A probe asks again after an unclear reply, and then the second reply decides for both."""
    for place, turn in enumerate(session.turns):
        for verdict in turn.verdicts:
            if verdict.undecided and not _is_asked_again(verdict, turn, session.turns[place + 1 : place + 2]):
                yield turn, verdict


def _is_asked_again(verdict: Verdict, turn: Turn, following: tuple[Turn, ...]) -> bool:
    behaviour = next((rule.expected_by for rule in turn.instruction.rules if rule.key == verdict.key), "")
    return bool(behaviour) and any(
        rule.expected_by == behaviour for later in following for rule in later.instruction.rules
    )


def bounding_sets(kind: str, passed: bool) -> list[MetricSet]:
    """The kind's metrics as they would be if every undecided verdict had passed, or if every one had failed."""
    return [replace(each, terms=partial(_bounding_terms, each, passed)) for each in metric_sets(kind)]


def bounding_values(results: Results, patience: int | None, passed: bool) -> Values:
    cut = (with_patience(session, patience) for session in results.sessions())
    return Sample.of(bounding_sets(results.kind, passed), (each for each in cut if each.end.complete)).values()


def _bounding_terms(metrics: MetricSet, passed: bool, session: Session) -> Terms:
    undecided = {(turn.number, verdict.key) for turn, verdict in undecided_verdicts(session)}
    if not undecided:
        return metrics.terms(session)
    turns = tuple(_decided(turn, undecided, passed) for turn in session.turns)
    decided = session.model_copy(update={"turns": turns})
    terms = metrics.terms(decided)
    # Further failures would have spent the user's patience sooner, which shortens every count of turns.
    shortened = metrics.terms(with_patience(decided, patience_of(session)))
    terms |= {name: shortened[name] for name, label in metrics.labels.items() if not label.is_rate}
    if "rec" in terms:
        # One more failure can raise recovery or lower it, so the session takes the end of the scale.
        terms["rec"] = (passed, 1)
    return terms


def _decided(turn: Turn, undecided: set[tuple[int, str]], passed: bool) -> Turn:
    update = {"passed": passed, "score": float(passed)}
    verdicts = tuple(
        verdict.model_copy(update=update) if (turn.number, verdict.key) in undecided else verdict
        for verdict in turn.verdicts
    )
    if verdicts == turn.verdicts:
        return turn
    return turn.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts)})
