"""A leaderboard, and the paired differences between runs that were sent the same messages."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal

from pydantic import Field

from attrition._errors import InputError, suggestion
from attrition._records import Record
from attrition._words import count
from attrition.analysis.comparability import contrasts, obstacle_to_pairing, release_contrast, same_family
from attrition.analysis.entrants import Entrant, names_for, tighter
from attrition.analysis.intervals import FEW, Interval, paired_changes
from attrition.analysis.metrics import ENDURANCE, Label, Values, labels_of, metric_sets
from attrition.analysis.results import Results
from attrition.analysis.sample import Sample, in_common
from attrition.analysis.summary import Summary
from attrition.analysis.wording import amount, figure, signed_span

PAPER_COLUMNS = {
    "edr_len": "EDR_len",
    "edr_acc": "EDR_acc",
    "edr_succ": "EDR_succ",
    "edr_lss": "EDR_lss",
    "csr": "CSR",
    "isr": "ISR",
    "rec": "REC",
    "rob": "ROB",
}
_ROUNDING = 1e-12


class Standing(Record):
    rank: int | None
    """None for an adaptive run, a fork, another kind of run than the first, or a run with no value to rank."""
    name: str
    run: str
    model: str | None
    kind: str
    sessions: int
    completed: int
    censored: int
    metrics: Values
    intervals: dict[str, Interval | None]
    flags: tuple[str, ...]
    summary: Summary = Field(exclude=True, repr=False)


class Difference(Record):
    run: float
    baseline: float
    """Both over the paired sessions, so they may not be the leaderboard's."""
    difference: float
    interval: Interval | None
    standard_error: float
    sessions_differing: int
    verdict: Literal["better", "worse", "noise"]


class Pair(Record):
    run: str
    baseline: str
    """The names of the two. The baseline was given first."""
    paired: bool
    sessions: int
    """How many were paired."""
    differences: dict[str, Difference]
    """The run less the baseline. Empty unless paired."""
    sentence: str
    flags: tuple[str, ...]
    """What differs other than the assistant: the run's value, against the baseline's."""


class Comparison(Record):
    metric: str
    """What the ranks and the sentences are about."""
    columns: tuple[str, ...]
    leaderboard: tuple[Standing, ...]
    pairs: tuple[Pair, ...]

    def _labels(self) -> dict[str, Label]:
        labels = labels_of(self.leaderboard[0].kind)
        return {name: labels[name] for name in self.columns}


def known_label(name: str, labels: Mapping[str, Label], where: str) -> Label:
    if name not in labels:
        raise InputError(f"{where}: this kind of run has no metric {name!r}. {suggestion(name, labels)}")
    return labels[name]


def headline(summaries: Sequence[Summary]) -> str:
    """One metric is fixed in advance, since one of eight would often differ by chance."""
    kinds = {summary.kind for summary in summaries}
    own = [name for name in metric_sets(min(kinds))[0].labels if name not in ENDURANCE.labels and len(kinds) == 1]
    return next((name for name in own if any(each.metrics[name] is not None for each in summaries)), "isr")


def compare_results(
    results: Sequence[Results], *, metric: str | None = None, patience: int | None = None
) -> Comparison:
    kinds = {each.kind for each in results}
    labels = labels_of(min(kinds)) if len(kinds) == 1 else ENDURANCE.labels
    if metric:
        known_label(metric, labels, "--metric")
    entrants = [Entrant(each, name, patience) for each, name in zip(results, names_for(results), strict=True)]
    metric = metric or headline([entrant.summary for entrant in entrants])
    defined = {name for each in entrants for name, value in each.summary.metrics.items() if value is not None}
    leading = metric_sets(min(kinds))[0].labels if len(kinds) == 1 else labels
    return Comparison(
        metric=metric,
        columns=tuple(
            name for name in labels if name == metric or (name in leading and name in {*PAPER_COLUMNS, *defined})
        ),
        leaderboard=tuple(sorted(_standings(entrants, metric), key=lambda row: row.rank or len(entrants) + 1)),
        pairs=tuple(pair_of(later, earlier, metric) for earlier, later in combinations(entrants, 2)),
    )


def _standings(entrants: Sequence[Entrant], metric: str) -> Iterator[Standing]:
    # Every kind has a pass rate, but of other things. An eval folder does not say which kind it came from.
    kind = next((each.kind for each in entrants if not each.set_apart and each.kind != "eval"), "eval")
    unlike = [each for each in entrants if not (each.set_apart or same_family(each.kind, kind))]
    values = [None if each.set_apart or each in unlike else each.summary.metrics[metric] for each in entrants]
    ranked = [value for value in values if value is not None]
    shared = Standing.model_fields.keys() & Summary.model_fields.keys()
    for entrant, value in zip(entrants, values, strict=True):
        other_kind = f"another kind of run ({entrant.kind} against {kind}), so it is not ranked"
        yield Standing(
            rank=None if value is None else 1 + sum(other > value + _ROUNDING for other in ranked),
            name=entrant.name,
            flags=(*[other_kind] * (entrant in unlike), *entrant.flags()),
            summary=entrant.summary,
            **{name: getattr(entrant.summary, name) for name in shared},
        )


def paired_samples(run: Entrant, baseline: Entrant) -> tuple[Sample, Sample]:
    """The sessions that are complete in both, cut at the lower patience and turn cap."""
    limits = tighter(run.patience, baseline.patience), tighter(run.max_turns, baseline.max_turns)
    return in_common(run.sample(*limits), baseline.sample(*limits))


def pair_of(run: Entrant, baseline: Entrant, metric: str) -> Pair:
    flags, obstacle = tuple(contrasts(run, baseline)), obstacle_to_pairing(run, baseline)
    sessions = 0
    differences: dict[str, Difference] = {}
    if not obstacle:
        ours, theirs = paired_samples(run, baseline)
        sessions = len(ours)
        obstacle = "" if sessions else "no session is complete in both"
    if obstacle:
        flags += tuple(release_contrast(run, baseline))
        sentence = f"{run.name} and {baseline.name} are not paired: {obstacle}."
    else:
        values, baseline_values = ours.values(), theirs.values()
        for name, change in paired_changes(ours, theirs).items():
            low, high = change.interval or (0, 0)
            differences[name] = Difference(
                run=values[name] or 0,
                baseline=baseline_values[name] or 0,
                difference=change.value,
                interval=change.interval,
                standard_error=change.standard_error,
                sessions_differing=change.differing,
                verdict="better" if low > _ROUNDING else "worse" if high < -_ROUNDING else "noise",
            )
        sentence = _sentence(run.name, baseline.name, differences.get(metric), ours.labels[metric], sessions)
        if any(flag.startswith(("patience", "turn cap")) for flag in flags):
            sentence += " Both were cut at the lower patience and turn cap."
    return Pair(
        run=run.name,
        baseline=baseline.name,
        paired=not obstacle,
        sessions=sessions,
        differences=differences,
        sentence=sentence,
        flags=flags,
    )


def _sentence(run: str, baseline: str, found: Difference | None, label: Label, sessions: int) -> str:
    title, paired = label.title.lower(), count(sessions, "paired session")
    if found is None:
        return f"{run} and {baseline} cannot be compared on {title}, which one of them leaves undefined."
    values = f"{figure(found.run, label)} against {figure(found.baseline, label)}"
    if found.interval is None:
        return f"{run} has {title} {values} for {baseline}, but one session cannot tell a difference from noise."
    if not found.sessions_differing:
        return f"{run} and {baseline} show no difference in {title}: they score the same in each of {paired}."
    direction = "higher" if found.difference > 0 else "lower"
    evidence = f"{values}, {amount(abs(found.difference), label)} {direction}"
    evidence += f" (95% interval {signed_span(found.interval, label)}; {paired})"
    if found.verdict != "noise":
        return f"{run} is {found.verdict} than {baseline} on {title}, by more than noise: {evidence}."
    too_few = f" Fewer than {FEW} sessions differ, which is too few to tell." * (found.sessions_differing < FEW)
    return f"{run} differs from {baseline} on {title} by no more than noise could explain: {evidence}.{too_few}"
