"""A run's scores, and all that a reader needs to trust them."""

from collections import Counter
from collections.abc import Iterator

from pydantic import Field

from attrition.core.errors import InputError
from attrition.core.records import CURES, EndReason, Record, Session, Turn
from attrition.core.text import count
from attrition.models.endpoints import Endpoint
from attrition.models.prices import currency_of
from attrition.scoring.breakdowns import PassRate, Tally
from attrition.scoring.intervals import Interval, intervals
from attrition.scoring.kinds import metric_sets, scoring_of
from attrition.scoring.metrics import ENDURANCE, Table, Values, with_patience
from attrition.scoring.non_answers import NonAnswerCount, NonAnswers
from attrition.scoring.recall import Forgetting, Recall
from attrition.scoring.results import Results
from attrition.scoring.sample import Collector
from attrition.scoring.survival import Survival, survival_of
from attrition.scoring.undecided import undecided_verdicts
from attrition.store.reader import RoleUsage, Run, tables_of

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
    intervals: dict[str, Interval | None]
    """95%, over sessions. None for a metric that fewer than two sessions define."""
    run: str
    kind: str
    model: str | None
    end_reasons: dict[EndReason, int]
    censored: int
    patience_left: int = Field(0, exclude=True, repr=False)
    """The censored sessions, if the user had any patience to lose."""
    incomplete: tuple[Incomplete, ...]
    """The first thousand."""
    failed_turns: int
    refusals: int
    """Failed turns on which the assistant declined."""
    empty_replies: int
    """Failed turns on which it gave no text and called no tool."""
    undecided: dict[str, int] = Field(default_factory=dict)
    """By a rule's key, the replies that got no verdict on it. No score counts them."""
    non_answers: NonAnswers = NonAnswers()
    """Over all turns, passed ones too."""
    recall: Recall | None = None
    """None unless a behaviour asked for a detail from an earlier turn."""
    warnings: tuple[str, ...] = Field((), exclude=True, repr=False)
    """The notes that gates repeat."""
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
    survival: Survival = Field(repr=False)
    breakdowns: dict[str, tuple[PassRate, ...]] = Field(repr=False)
    """Pass rates by group, depth, turn, age and so on."""
    tables: tuple[Table, ...] = Field(repr=False)
    """What only this kind of run has to show."""
    stopped: str = Field("", exclude=True, repr=False)
    """Why the whole run stopped early, if it has just done so. It is among the notes too."""

    @property
    def complete(self) -> bool:
        return self.completed == self.sessions

    @property
    def resumable(self) -> bool:
        """Whether `resume` has a session to finish. It cannot mend a log that is unreadable."""
        return self.sessions - self.completed > self.end_reasons.get(EndReason.UNREADABLE, 0)

    def __eq__(self, other: object) -> bool:
        """The fields that JSON leaves out only repeat others, and a summary equals the one read from its JSON."""
        return isinstance(other, Summary) and self.model_dump() == other.model_dump()


def _was_silent(turn: Turn) -> bool:
    replies = [message for message in turn.messages if message.role == "assistant"]
    spoke = any(reply.content.strip() or reply.tool_calls for reply in replies)
    return bool(replies) and not (spoke or turn.data.get("actions"))


def _notes_on_unscored(flags: Counter[str]) -> Iterator[str]:
    if sessions := flags["trimmed"]:
        yield (
            f"In {count(sessions, 'session')} the server dropped earlier messages to fit its context window. "
            f"The turns from there on are not scored. {CURES['trimmed']}"
        )
    if sessions := flags["cut_by_window"]:
        yield (
            f"In {count(sessions, 'session')} a reply was cut off by no cap of ours, so the context window was taken "
            f"to be full. That turn counts only if it broke a ban. {CURES['cut_by_window']}"
        )
    if turns := flags["redacted"]:
        yield f"Not scored, because the reply held a secret and was changed to hide it: {count(turns, 'turn')}."


def usage_of(run: Run) -> dict[str, RoleUsage]:
    usage = run.usage()
    for role, used in usage.items():
        if used.cost is not None:
            # Not validated, since a run is scored even if its settings could not be played.
            endpoint = Endpoint.model_construct(**run.manifest.settings.get(role, {}))
            usage[role] = used.model_copy(update={"cost": currency_of(endpoint)(used.cost)})
    return usage


class Scorer:
    """Takes a run's sessions one at a time, and keeps only numbers."""

    def __init__(self, results: Results, patience: int | None = None) -> None:
        if patience is not None and patience < 0:
            raise InputError("patience cannot be negative")
        self._results, self._patience = results, patience
        self.collector = Collector(metric_sets(results.kind))
        self._witnessed = Collector([ENDURANCE])
        self._tally, self._non_answers, self._forgetting = Tally(), NonAnswerCount(), Forgetting()
        self._stops: Counter[tuple[int, bool]] = Counter()
        self._ends: Counter[EndReason] = Counter()
        self._counts: Counter[str] = Counter()
        self._unscored: Counter[str] = Counter()
        self._undecided: Counter[str] = Counter()
        self._refused: dict[str, str] = {}
        self._accepted: set[str] = set()
        self._incomplete: list[Incomplete] = []

    def add(self, played: Session) -> None:
        session = with_patience(played, self._patience)
        self._ends[session.end] += 1
        if not session.end.complete:
            if len(self._incomplete) < _INCOMPLETE_NAMED:
                self._incomplete.append(Incomplete(session=session.number, reason=session.end, detail=session.detail))
            return
        gave_up = session.end == EndReason.PATIENCE
        # With the patience that was asked for, the user would have gone on, so the session is censored.
        left_earlier = gave_up and self._patience is not None and session is played
        self._counts["left_earlier"] += left_earlier
        self._stops[sum(turn.scored for turn in session.turns), gave_up and not left_earlier] += 1
        self.collector.add(session)
        if scoring_of(self._results.kind).keeps_examples:
            return
        for counter in (self._tally, self._non_answers, self._forgetting):
            counter.add(session)
        self._undecided.update(verdict.key for _, verdict in undecided_verdicts(session))
        # If what dropped the messages is the owner's app, these replies would have counted.
        trimmed = (turn for turn in session.turns if "trimmed" in turn.flags)
        self._undecided.update(
            rule.key for turn in trimmed for rule in turn.instruction.rules if rule.source == "system"
        )
        fair = tuple(turn for turn in session.turns if "no_witness" not in turn.flags)
        self._witnessed.add(session if len(fair) == len(session.turns) else session.model_copy(update={"turns": fair}))
        for turn in session.turns:
            self._refused |= turn.data.get("refused", {})
            self._accepted.update(turn.behaviours)
            if turn.scored:
                flags = (flag for flag in turn.flags if flag != "refusal" or turn.outcome == "failed")
                self._counts.update((turn.outcome, *flags))
                # An eval file need not hold the replies.
                self._counts["empty"] += bool(self._results.run) and turn.outcome == "failed" and _was_silent(turn)
            elif turn.outcome == "unscored" or turn is session.turns[-1]:
                self._unscored.update(turn.flags)

    def _tables(self) -> Iterator[Table]:
        run, own = self._results.run, scoring_of(self._results.kind).metrics
        if run and own and own.tables:
            cut = (with_patience(session, self._patience) for session in run.sessions())
            yield from own.tables((session for session in cut if session.end.complete), tables_of(run).inputs())

    def summary(self) -> Summary:
        results, counts, ends = self._results, self._counts, self._ends
        sample = self.collector.sample()
        manifest = results.run.manifest if results.run else None
        notes = [*(manifest.notes if manifest else ()), *_notes_on_unscored(self._unscored)]
        notes += [
            f"No proposal of the behaviour {name} was accepted. The last was refused because {why}."
            for name, why in self._refused.items()
            if name not in self._accepted
        ]
        # A kind with metrics of its own checks what is said, and there a refusal may be right.
        has_its_own = metric_sets(results.kind)[0].labels.keys() - ENDURANCE.labels.keys()
        warnings = () if has_its_own else tuple(filter(None, [self._non_answers.warning()]))
        if counts["left_earlier"]:
            notes.append(
                f"{counts['left_earlier']} sessions were played with less patience, so endurance is a lower bound."
            )
        notes += warnings
        censored = sum(ends[reason] for reason in ends if reason.censored)
        return Summary(
            sessions=ends.total(),
            completed=len(sample),
            turns=counts["passed"] + counts["failed"],
            metrics=sample.values(),
            intervals=intervals(sample),
            run=str(results.path),
            kind=results.kind,
            model=manifest.model if manifest else None,
            end_reasons={reason: ends[reason] for reason in EndReason if ends[reason]},
            censored=censored,
            patience_left=censored if sample.patience else 0,
            incomplete=tuple(self._incomplete),
            failed_turns=counts["failed"],
            refusals=counts["refusal"],
            empty_replies=counts["empty"],
            undecided=dict(self._undecided.most_common()),
            non_answers=self._non_answers.counts(),
            recall=self._forgetting.recall(),
            warnings=warnings,
            truncated=counts["truncated"],
            fallbacks=counts["fallback"],
            turns_without_witness=counts["no_witness"],
            metrics_with_witness=self._witnessed.sample().values() if counts["no_witness"] else None,
            usage=usage_of(results.run) if results.run else {},
            standard_protocol=not (manifest and manifest.deviations),
            deviations=manifest.deviations if manifest else (),
            notes=tuple(notes),
            survival=survival_of(self._stops),
            breakdowns=self._tally.breakdowns(),
            tables=tuple(self._tables()),
        )


def summarise(results: Results, patience: int | None = None) -> Summary:
    scorer = Scorer(results, patience)
    for session in results.sessions():
        scorer.add(session)
    return scorer.summary()
