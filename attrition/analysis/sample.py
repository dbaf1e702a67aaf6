"""What each complete session adds to each metric, held as arrays of numbers."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from attrition._records import EndReason, Session
from attrition.analysis.metrics import MetricSet, Values

Floats = NDArray[np.float64]
_NUDGE = 1e-4


@dataclass(frozen=True)
class Ratios:
    """A metric as a pooled ratio, or a difference of two. A row is a session, and a column is a ratio."""

    value: float
    above: Floats
    below: Floats
    signs: Floats

    @cached_property
    def pooled(self) -> Floats:
        return np.asarray(self.above.sum(axis=0) / self.below.sum(axis=0))

    @cached_property
    def standard_error(self) -> float:
        influence = (self.above - self.pooled * self.below) @ (self.signs / self.below.sum(axis=0))
        return float(np.sqrt(influence @ influence))

    def by_session(self) -> Floats:
        """Each session's own value; NaN where it has none."""
        above, below = self.above @ self.signs, self.below @ self.signs
        return np.asarray(np.divide(above, below, out=np.full_like(above, np.nan), where=below > 0))

    def less(self, other: "Ratios") -> "Ratios":
        above, below = np.hstack([self.above, other.above]), np.hstack([self.below, other.below])
        return Ratios(self.value - other.value, above, below, np.concatenate([self.signs, -other.signs]))


class Sample:
    def __init__(self, sets: Sequence[MetricSet], sessions: Iterable[Session] = ()) -> None:
        self._sets = sets
        self.labels = {name: label for each in sets for name, label in each.labels.items()}
        self.numbers: list[int] = []
        # For each set and ratio: row, numerator and denominator, again and again.
        self._terms: list[dict[str, array[float]]] = [{} for _ in sets]
        self._lengths: list[int] = []
        self._patience = 0
        self._ends: list[EndReason] = []
        for session in sessions:
            self.add(session)

    def __len__(self) -> int:
        return len(self.numbers)

    def add(self, session: Session) -> None:
        for metric_set, terms in zip(self._sets, self._terms, strict=True):
            for name, (above, below) in metric_set.terms(session).items():
                terms.setdefault(name, array("d")).extend((len(self), above, below))
        self.numbers.append(session.number)
        self._lengths.append(sum(turn.scored for turn in session.turns))
        self._patience = max(self._patience, patience_of(session))
        self._ends.append(session.end)

    def only(self, numbers: Sequence[int]) -> "Sample":
        """These sessions, in this order."""
        part, row_of = Sample(self._sets), {number: row for row, number in enumerate(self.numbers)}
        rows = [row_of[number] for number in numbers]
        moved = np.full(len(self), -1)
        moved[rows] = range(len(rows))
        for terms, kept in zip(self._terms, part._terms, strict=True):
            for name, flat in terms.items():
                entries = np.array(flat).reshape(-1, 3)
                entries[:, 0] = moved[entries[:, 0].astype(int)]
                kept[name] = array("d", entries[entries[:, 0] >= 0].tobytes())
        part.numbers, part._lengths = list(numbers), [self._lengths[row] for row in rows]
        part._patience, part._ends = self._patience, [self._ends[row] for row in rows]
        return part

    def values(self) -> Values:
        values: Values = dict.fromkeys(self.labels)
        return values | {name: ratios.value for name, ratios in self.ratios().items()}

    def ratios(self) -> dict[str, Ratios]:
        """For each metric that is defined."""
        found = {}
        for metric_set, terms in zip(self._sets, self._terms, strict=True):
            columns = {name: self._columns(flat) for name, flat in terms.items()}
            pooled = {name: float(a.sum() / b.sum()) for name, (a, b) in columns.items() if b.any()}
            ratios: Values = {**dict.fromkeys(columns), **pooled}
            values = metric_set.combine(ratios)
            # A set combines its ratios by taking means, so nudging one reveals its weight.
            nudged = {name: metric_set.combine(ratios | {name: ratio + _NUDGE}) for name, ratio in pooled.items()}
            for metric in metric_set.labels:
                if (value := values.get(metric)) is not None:
                    slopes = {name: round(((moved[metric] or 0) - value) / _NUDGE, 7) for name, moved in nudged.items()}
                    above, below = _as_one([(slope, columns[name]) for name, slope in slopes.items() if slope])
                    found[metric] = Ratios(value, above[:, None], below[:, None], np.ones(1))
        return found

    def _columns(self, flat: "array[float]") -> Floats:
        entries, columns = np.array(flat).reshape(-1, 3), np.zeros((2, len(self)))
        columns[:, entries[:, 0].astype(int)] = entries[:, 1:].T
        return columns

    @property
    def often_censored(self) -> bool:
        """Whether patience could run out, and yet a quarter of the sessions or more outlasted a limit."""
        return self._patience > 0 and 4 * sum(end.censored for end in self._ends) >= len(self)

    def bounds(self, metric: str) -> tuple[float, float]:
        """The least and the most that one more session could be expected to score."""
        if self.labels[metric].is_rate:
            return 0, 1
        shortest, longest = min(self._lengths), max(self._lengths)
        least = min(shortest, self._patience or shortest) if metric == "edr_len" else 0
        return least, longest + (set(self._ends) == {EndReason.PATIENCE})

    def trials(self, metric: str, ratios: Ratios) -> float:
        """How many outcomes a rate rests on. `rob` weighs sessions, but it counts turns."""
        return sum(self._lengths) if metric == "rob" else float(ratios.below.sum())


def _as_one(parts: Sequence[tuple[float, Floats]]) -> Floats:
    """A mean of ratios, as one weighted mean of sessions. Resampled so, a task with one sample still has a variance."""
    if len(parts) == 1:
        return parts[0][1]
    terms = np.asarray(sum(weight / part[1].sum() * part for weight, part in parts))
    # Scaled so that the denominators add up to the effective number of sessions.
    return np.asarray(terms / (terms[1] @ terms[1]))


def patience_of(session: Session) -> int:
    """The patience that the session began with; 0 if it could not run out."""
    first = next((turn for turn in session.turns if turn.scored), None)
    return 0 if first is None or first.patience is None else first.patience + (first.outcome == "failed")
