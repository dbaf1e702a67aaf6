"""Failures gathered into distinct weaknesses."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

from pydantic import Field

from attrition.core.records import Record
from attrition.core.text import count
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.scoring.kinds import scoring_of
from attrition.scoring.metrics import Table, with_patience
from attrition.scoring.summary import Summary
from attrition.store.reader import open_run

_GROUPS_NAMED = 3


class Weakness(Record):
    cause: Cause
    title: str
    groups: dict[str, int]
    """The rules that failed, by key, with their numbers of failures, most first."""
    failures: int
    occasions: int
    """Turns on which it struck anew. A rule that stays broken for five turns is one occasion."""
    sessions: int
    confirmed: dict[str, int] = Field(default_factory=dict)
    """Of the failures that were asked again in a fresh turn, how many showed `memory` and how many `ability`."""
    example: Failure
    """The clear-cut one that took the fewest turns."""

    @property
    def where(self) -> str:
        """The topic or the distance that it takes, if it takes one."""
        if self.example.trigger:
            return f", on the topic “{self.example.trigger}”"
        if self.example.expected_by and self.cause == Cause.FORGOTTEN:
            after = f", after {count(self.example.distance, 'turn')}"
            return f"{after} or more" if self.failures > 1 else after
        return ""

    def titled(self, name_of: Callable[[str], str] = str) -> "Weakness":
        names = [name_of(group) for group in self.groups]
        more = f" and {len(names) - _GROUPS_NAMED} more" if len(names) > _GROUPS_NAMED else ""
        title = f"{self.cause.label.capitalize()}: {', '.join(names[:_GROUPS_NAMED])}{more}{self.where}"
        return self.model_copy(update={"title": title})


def find_weaknesses(failures: Iterable[Failure]) -> list[Weakness]:
    """Commonest first. What the assistant cannot do is one weakness a group; a way of losing rules is one in all."""
    gathered: dict[tuple[Cause, str, str], list[Failure]] = defaultdict(list)
    for failure in failures:
        gathered[weakness_of(failure)].append(failure)
    found = [_weakness(cause, subject, members).titled() for (cause, subject, _), members in gathered.items()]
    return sorted(found, key=lambda weakness: (-weakness.occasions, -weakness.failures, weakness.title))


def weakness_of(failure: Failure) -> tuple[Cause, str, str]:
    """The cause; and the rule or the topic, where that tells weaknesses apart."""
    if failure.expected_by:
        return failure.cause, failure.subject, ""
    if failure.trigger:
        return failure.cause, "", failure.trigger
    if failure.cause == Cause.UNEXPLAINED:
        return failure.cause, failure.subject, ""
    standing = failure.key != failure.group and failure.cause == Cause.FORGOTTEN
    return failure.cause, failure.key if standing or failure.cause == Cause.MISSED else "", ""


def _weakness(cause: Cause, subject: str, members: Sequence[Failure]) -> Weakness:
    groups = Counter(subject or failure.key for failure in members)
    return Weakness(
        cause=cause,
        title="",
        groups=dict(groups.most_common()),
        failures=len(members),
        occasions=len({(failure.session, failure.began) for failure in members}),
        sessions=len({failure.session for failure in members}),
        confirmed=dict(Counter(f.confirmed for f in members if f.confirmed and f.began == f.turn)),
        example=min(members, key=lambda each: (bool(each.also), each.distance, each.turn, each.session)),
    )


def weakness_table(weaknesses: Sequence[Weakness]) -> Table:
    rows = [
        (w.title, w.occasions, w.failures, w.sessions, f"session {w.example.session}, turn {w.example.turn}")
        for w in weaknesses
    ]
    return Table("Distinct weaknesses", ("Weakness", "Occasions", "Failures", "Sessions", "Example"), rows)


def with_weaknesses(summary: Summary, patience: int | None = None) -> Summary:
    """A run that hunts for weaknesses lists those that it found."""
    if not scoring_of(summary.kind).aimed:
        return summary
    with open_run(summary.run) as run:
        cut = (with_patience(session, patience) for session in run.sessions())
        found = find_weaknesses(diagnose_sessions(session for session in cut if session.end.complete))
    return summary.model_copy(update={"tables": (*summary.tables, weakness_table(found))}) if found else summary
