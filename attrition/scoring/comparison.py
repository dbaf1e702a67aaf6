"""A leaderboard, and the paired differences between runs that were sent the same messages."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Literal

from pydantic import Field

from attrition.core.errors import InputError, suggestion
from attrition.core.records import Record
from attrition.core.text import count
from attrition.scoring.by_rule import rule_samples
from attrition.scoring.comparability import contrasts, limit_contrasts, obstacle_to_pairing, release_contrast
from attrition.scoring.compared_runs import ComparedRun, compared_runs, names_for, tighter_limit
from attrition.scoring.intervals import FEW, Interval, paired_changes
from attrition.scoring.kinds import EVAL, labels_of, metric_sets, same_family
from attrition.scoring.metrics import ENDURANCE, EXPECTED, Label, Values
from attrition.scoring.results import Results
from attrition.scoring.sample import Sample, in_common
from attrition.scoring.summary import Summary
from attrition.scoring.wording import RATE, ROUNDING, amount, figure, signed_span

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
_RULES_NAMED = 3


class Standing(Record):
    rank: int | None
    """None for a hunt, a fork, another kind of run than the first, or a run with no value to rank."""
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
    too_few: bool = False
    """Whether the verdict is `noise` only because too few sessions differ for any other."""

    @property
    def reading(self) -> str:
        """The verdict in words."""
        if not self.sessions_differing:
            return "same"
        return "too few to tell" if self.too_few else self.verdict


class RuleDifference(Difference):
    title: str
    unit: Literal["verdicts", "sessions"]
    """The rates are of verdicts that passed, or, for a kind of slip, of sessions that are free of it."""

    @property
    def heading(self) -> str:
        """For a table of such differences."""
        return "Sessions free of" if self.unit == "sessions" else "Rule met"


ChangeInRule = Literal[
    "newly broken", "broke in both", "broken now", "unproven", "fixed", "holds now", "removed", "held in both"
]
"""The worst news first. `broken now` and `holds now` are for a rule that the first audit did not settle."""


class RuleChange(Record):
    """A rule's results in two audits."""

    name: str
    before: str | None
    after: str | None
    """None where that audit has no such rule."""
    change: ChangeInRule
    redefined: bool
    """Whether its check or its pushes were edited between the two."""

    @property
    def reading(self) -> str:
        return f"{self.change}, but its check or pushes were edited" if self.redefined else self.change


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
    rules: dict[str, RuleDifference] = Field(default_factory=dict)
    """By each rule's id or name, over the turns that both runs played. The largest drop comes first."""
    rules_sentence: str = ""
    """Which rules got worse and which better. Empty if none differs."""
    changes: tuple[RuleChange, ...] = ()
    """For two audits, every rule of either. The sentence is then about these."""

    @property
    def changed_rules(self) -> list[RuleDifference]:
        return [found for found in self.rules.values() if found.sessions_differing]


class Comparison(Record):
    metric: str
    """What the ranks and the sentences are about."""
    columns: tuple[str, ...]
    leaderboard: tuple[Standing, ...]
    pairs: tuple[Pair, ...]

    @property
    def is_about_rules(self) -> bool:
        """Whether it is of audits alone, with no metric chosen. A rank by their rates would mislead."""
        summaries = [row.summary for row in self.leaderboard]
        return all(each.kind == "audit" for each in summaries) and self.metric == headline(summaries)


def column_labels(comparison: Comparison) -> dict[str, Label]:
    labels = labels_of(comparison.leaderboard[0].kind)
    return {name: labels[name] for name in comparison.columns}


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
    kind = kinds.pop() if len(kinds) == 1 else EVAL
    labels = labels_of(kind)
    if metric:
        known_label(metric, labels, "--metric")
    runs = compared_runs(results, names_for(results), patience)
    metric = metric or headline([run.summary for run in runs])
    defined = {name for each in runs for name, value in each.summary.metrics.items() if value is not None}
    shown = {*metric_sets(kind)[0].labels, *EXPECTED.labels} & {*PAPER_COLUMNS, *defined}
    return Comparison(
        metric=metric,
        columns=tuple(name for name in labels if name == metric or name in shown),
        leaderboard=tuple(sorted(_standings(runs, metric), key=lambda row: row.rank or len(runs) + 1)),
        pairs=tuple(pair_of(later, earlier, metric) for earlier, later in combinations(runs, 2)),
    )


def _standings(runs: Sequence[ComparedRun], metric: str) -> Iterator[Standing]:
    # Every kind has a pass rate, but of other things. An eval folder does not say which kind it came from.
    kind = next((each.kind for each in runs if not each.set_apart and each.kind != EVAL), EVAL)
    unlike = [each for each in runs if not (each.set_apart or same_family(each.kind, kind))]
    values = [None if each.set_apart or each in unlike else each.summary.metrics[metric] for each in runs]
    ranked = [value for value in values if value is not None]
    shared = Standing.model_fields.keys() & Summary.model_fields.keys()
    for run, value in zip(runs, values, strict=True):
        flags = list(run.flags())
        if run in unlike:
            flags.insert(0, f"another kind of run ({run.kind} against {kind}), so it is not ranked")
        yield Standing(
            rank=None if value is None else 1 + sum(other > value + ROUNDING for other in ranked),
            name=run.name,
            flags=tuple(flags),
            summary=run.summary,
            **{name: getattr(run.summary, name) for name in shared},
        )


def paired_samples(run: ComparedRun, baseline: ComparedRun, favour_run: bool | None = None) -> tuple[Sample, Sample]:
    """The sessions that are complete in both, cut at the lower patience and turn cap.

    With `favour_run`, the undecided replies of both are counted in the run's favour, or against it.
    """
    favour_baseline = None if favour_run is None else not favour_run
    limits = tighter_limit(run.patience, baseline.patience), tighter_limit(run.max_turns, baseline.max_turns)
    return in_common(run.sample(*limits, favour_run), baseline.sample(*limits, favour_baseline))


def pair_of(run: ComparedRun, baseline: ComparedRun, metric: str) -> Pair:
    flags, obstacle = tuple(contrasts(run, baseline)), obstacle_to_pairing(run, baseline)
    sessions = 0
    differences: dict[str, Difference] = {}
    rules: dict[str, RuleDifference] = {}
    if not obstacle:
        ours, theirs = paired_samples(run, baseline)
        sessions = len(ours)
        obstacle = "" if sessions else "no session is complete in both"
    if obstacle:
        flags += tuple(release_contrast(run, baseline))
        sentence = f"{run.name} and {baseline.name} are not paired: {obstacle}."
    else:
        differences, rules = _differences(ours, theirs), _rule_differences(run, baseline, ours)
        sentence = _sentence(run.name, baseline.name, differences.get(metric), ours.labels[metric], sessions)
        if metric == "isr" and (expected := differences.get("expected")):
            # The pass rate leaves out the answers to probes.
            sentence += f" {_sentence(run.name, baseline.name, expected, ours.labels['expected'], sessions)}"
        if any(limit_contrasts(run, baseline)):
            sentence += " Both were cut at the lower patience and turn cap."
    return Pair(
        run=run.name,
        baseline=baseline.name,
        paired=not obstacle,
        sessions=sessions,
        differences=differences,
        sentence=sentence,
        flags=flags,
        rules=rules,
        rules_sentence=_rules_sentence(list(rules.values())),
    )


def _differences(ours: Sample, theirs: Sample) -> dict[str, Difference]:
    values, baseline_values, differences = ours.values(), theirs.values(), {}
    for name, change in paired_changes(ours, theirs).items():
        low, high = change.interval or (0, 0)
        defined = min(each.ratios[name].below.any(axis=1).sum() for each in (ours, theirs))
        differences[name] = Difference(
            run=values[name] or 0,
            baseline=baseline_values[name] or 0,
            difference=change.value,
            interval=change.interval,
            standard_error=change.standard_error,
            sessions_differing=change.differing,
            verdict="better" if low > ROUNDING else "worse" if high < -ROUNDING else "noise",
            too_few=0 < min(change.differing, int(defined)) < FEW,
        )
    return differences


def _rule_differences(run: ComparedRun, baseline: ComparedRun, sessions: Sample) -> dict[str, RuleDifference]:
    ours, theirs = rule_samples(run.rules, baseline.rules, sessions)
    return {
        rule: RuleDifference(
            **dict(found), title=ours.labels[rule].title, unit="sessions" if run.rules.slips else "verdicts"
        )
        for rule, found in sorted(_differences(ours, theirs).items(), key=lambda item: item[1].difference)
    }


def _gap(found: Difference, label: Label) -> str:
    values = f"{figure(found.run, label)} against {figure(found.baseline, label)}"
    return f"{values}, {amount(abs(found.difference), label)} {'higher' if found.difference > 0 else 'lower'}"


def _sentence(run: str, baseline: str, found: Difference | None, label: Label, sessions: int) -> str:
    title, paired = label.title.lower(), count(sessions, "paired session")
    if found is None:
        return f"{run} and {baseline} cannot be compared on {title}, which one of them leaves undefined."
    if found.too_few or found.interval is None:
        # Its interval is held open to zero, and would read as a measure of noise.
        return (
            f"Too few to tell whether {run} differs from {baseline} on {title}: {_gap(found, label)}, with a "
            f"difference in {found.sessions_differing} of {paired}. It takes at least {FEW} that differ, so play more."
        )
    if not found.sessions_differing:
        return f"{run} and {baseline} show no difference in {title}: they score the same in each of {paired}."
    evidence = f"{_gap(found, label)} (95% interval {signed_span(found.interval, label)}; {paired})"
    if found.verdict != "noise":
        return f"{run} is {found.verdict} than {baseline} on {title}, by more than noise: {evidence}."
    return f"{run} differs from {baseline} on {title} by no more than noise could explain: {evidence}."


def _rules_sentence(rules: Sequence[RuleDifference]) -> str:
    def named(found: RuleDifference) -> str:
        noise = "too few to tell" if found.too_few else f"95% interval {signed_span(found.interval, RATE)}"
        return f"{found.title}, {'avoided' if found.unit == 'sessions' else 'met'} {_gap(found, RATE)} ({noise})"

    sentences = []
    for verdict, largest_first in (("worse", rules), ("better", rules[::-1])):
        if moved := [found for found in largest_first if found.verdict == verdict]:
            more = f"; and {len(moved) - _RULES_NAMED} more" if len(moved) > _RULES_NAMED else ""
            sentences.append(f"Got {verdict}: {'; '.join(map(named, moved[:_RULES_NAMED]))}{more}.")
    if rules and rules[0].verdict == "noise" and rules[0].difference < -ROUNDING:
        sentences.append(f"Fell most, though it may be chance: {named(rules[0])}.")
    return " ".join(sentences)
