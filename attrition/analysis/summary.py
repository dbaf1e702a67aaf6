"""A run's scores, and all that a reader needs to trust them."""

from collections import Counter

from pydantic import Field

from attrition._errors import InputError
from attrition._records import EndReason, Record
from attrition.analysis.metrics import ENDURANCE, Terms, Values, metric_sets, with_patience
from attrition.analysis.results import Results
from attrition.graph.reader import RoleUsage

_INCOMPLETE_NAMED = 1000


class Incomplete(Record):
    session: int
    reason: EndReason
    detail: str


class Summary(Record):
    sessions: int
    completed: int
    turns: int
    """The scored turns of the completed sessions. So are the other counts of turns."""
    metrics: Values
    run: str
    kind: str
    model: str | None
    end_reasons: dict[EndReason, int]
    censored: int
    incomplete: tuple[Incomplete, ...]
    """The first thousand."""
    failed_turns: int
    refusals: int
    """Failed turns on which the assistant declined."""
    truncated: int
    fallbacks: int
    """Turns on which no paraphrase was faithful, and the template was sent."""
    turns_without_witness: int
    metrics_with_witness: Values | None
    """The metrics without those turns, if there are any."""
    usage: dict[str, RoleUsage] = Field(default_factory=dict)
    standard_protocol: bool
    deviations: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.completed == self.sessions


def summarise(results: Results, patience: int | None = None) -> Summary:
    if patience is not None and patience < 0:
        raise InputError("patience cannot be negative")
    sets = metric_sets(results.kind)
    terms: list[list[Terms]] = [[] for _ in sets]
    witnessed: list[Terms] = []
    ends: Counter[EndReason] = Counter()
    counts: Counter[str] = Counter()
    incomplete: list[Incomplete] = []
    for played in results.sessions():
        session = with_patience(played, patience or 0)
        ends[session.end] += 1
        if not session.end.complete:
            if len(incomplete) < _INCOMPLETE_NAMED:
                incomplete.append(Incomplete(session=session.number, reason=session.end, detail=session.detail))
            continue
        counts["left_earlier"] += patience is not None and session is played and session.end == EndReason.PATIENCE
        for metric_set, collected in zip(sets, terms, strict=True):
            collected.append(metric_set.terms(session))
        fair = tuple(turn for turn in session.turns if "no_witness" not in turn.flags)
        all_fair = len(fair) == len(session.turns)
        witnessed.append(terms[-1][-1] if all_fair else ENDURANCE.terms(session.model_copy(update={"turns": fair})))
        for turn in session.turns:
            if turn.scored:
                counts.update((turn.outcome, *(f for f in turn.flags if f != "refusal" or turn.outcome == "failed")))
    manifest = results.run.manifest if results.run else None
    notes = list(manifest.notes if manifest else ())
    if counts["left_earlier"]:
        notes.append(
            f"{counts['left_earlier']} sessions were played with less patience, so endurance is a lower bound."
        )
    values = [metric_set.values(collected) for metric_set, collected in zip(sets, terms, strict=True)]
    return Summary(
        sessions=ends.total(),
        completed=len(witnessed),
        turns=counts["passed"] + counts["failed"],
        metrics={name: value for group in values for name, value in group.items()},
        run=str(results.path),
        kind=results.kind,
        model=manifest.model if manifest else None,
        end_reasons={reason: ends[reason] for reason in EndReason if ends[reason]},
        censored=sum(count for reason, count in ends.items() if reason.censored),
        incomplete=tuple(incomplete),
        failed_turns=counts["failed"],
        refusals=counts["refusal"],
        truncated=counts["truncated"],
        fallbacks=counts["fallback"],
        turns_without_witness=counts["no_witness"],
        metrics_with_witness=ENDURANCE.values(witnessed) if counts["no_witness"] else None,
        usage=results.run.usage() if results.run else {},
        standard_protocol=not (manifest and manifest.deviations),
        deviations=manifest.deviations if manifest else (),
        notes=tuple(notes),
    )
