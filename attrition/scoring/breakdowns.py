"""Pass rates by what was asked, and when."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from attrition.core.records import STANDING, Record, Session, Turn
from attrition.scoring.intervals import Interval, rate_interval
from attrition.scoring.recall import band, details_asked

Key = str | int


@dataclass(frozen=True)
class Dimension:
    title: str
    counts: str
    """What passes or fails: a rule's verdict, or a whole turn."""


DIMENSIONS = {
    "group": Dimension("Constraint group", "verdicts"),
    "depth": Dimension("Rules in force", "turns"),
    "turn": Dimension("Turn", "turns"),
    "age": Dimension("Turns since the rule was asked for", "verdicts"),
    "change": Dimension("Kind of change", "turns"),
    "move": Dimension("Topic move", "turns"),
    "rule": Dimension("Standing rule", "verdicts"),
    "behaviour": Dimension("Expected by", "verdicts"),
    "distance": Dimension("Turns since the detail was given, at most", "verdicts"),
    "tokens": Dimension("Tokens since the detail was given, at most", "verdicts"),
}
WEAKEST_FIRST = ("group", "rule", "behaviour")
"""The rows of the other dimensions come in the order of their keys."""


class PassRate(Record):
    key: Key
    passed: int
    total: int
    rate: float
    interval: Interval | None
    """Allows for the outcomes of one session going together. None when only one session has any."""


def _outcomes(turn: Turn) -> Iterator[tuple[str, Key, bool]]:
    instruction, passed = turn.instruction, turn.outcome == "passed"
    decided = [verdict for verdict in turn.verdicts if verdict.passed is not None]
    yield "turn", turn.number, passed
    yield "depth", len(decided), passed
    yield "move", instruction.move, passed
    kinds: set[str] = {change.kind for change in instruction.changes}
    for kind in kinds or {"none"}:
        yield "change", kind, passed
    # Only what the user asked for has an age.
    since = {rule.key: rule.since for rule in instruction.rules if rule.since and rule.source == "user"}
    expecting = {rule.key: rule.expected_by for rule in instruction.rules if rule.expected_by}
    for verdict in decided:
        yield "group", verdict.group, bool(verdict.passed)
        if verdict.key.startswith(STANDING):
            yield "rule", verdict.key.removeprefix(STANDING), bool(verdict.passed)
        if verdict.key in expecting:
            yield "behaviour", expecting[verdict.key], bool(verdict.passed)
        if verdict.key in since:
            yield "age", turn.number - since[verdict.key], bool(verdict.passed)


@dataclass(slots=True)
class _Cell:
    """Sums over sessions, enough for the variance of a pooled rate."""

    sessions: int = 0
    passed: int = 0
    total: int = 0
    passed_squared: int = 0
    total_squared: int = 0
    product: int = 0

    def add(self, passed: int, total: int) -> None:
        self.sessions += 1
        self.passed += passed
        self.total += total
        self.passed_squared += passed * passed
        self.total_squared += total * total
        self.product += passed * total

    def pass_rate(self, key: Key) -> PassRate:
        rate, interval = self.passed / self.total, None
        if self.sessions > 1:
            squares = self.passed_squared - 2 * rate * self.product + rate**2 * self.total_squared
            variance = squares / self.total**2 * self.sessions / (self.sessions - 1)
            interval = rate_interval(rate, variance, self.sessions, self.total)
        return PassRate(key=key, passed=self.passed, total=self.total, rate=rate, interval=interval)


class Tally:
    def __init__(self) -> None:
        self._cells: dict[tuple[str, Key], _Cell] = defaultdict(_Cell)

    def add(self, session: Session) -> None:
        counts = Counter(outcome for turn in session.turns if turn.scored for outcome in _outcomes(turn))
        for asked in details_asked(session):
            counts.update([("distance", band(asked.turns), asked.passed), ("tokens", band(asked.tokens), asked.passed)])
        for dimension, key in {outcome[:2] for outcome in counts}:
            passed = counts[dimension, key, True]
            self._cells[dimension, key].add(passed, passed + counts[dimension, key, False])

    def breakdowns(self) -> dict[str, tuple[PassRate, ...]]:
        found: dict[str, list[PassRate]] = {name: [] for name in DIMENSIONS}
        for dimension, key in sorted(self._cells):
            found[dimension].append(self._cells[dimension, key].pass_rate(key))
        for name in WEAKEST_FIRST:
            found[name].sort(key=lambda row: row.rate)
        return {name: tuple(rows) for name, rows in found.items()}
