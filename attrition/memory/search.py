"""Which size to ask at next, and what the answers so far show.

Two accounts of the answers are weighed by Bayes' rule: one rate of slips at every size, or a rate that drops at some
size. A drop must win by a wide margin, so a slip that does not grow with size is not taken for a limit.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

# Priors, as the weight of each rate of right answers.
_AT_ANY_SIZE = {0.99: 0.4, 0.9: 0.2, 0.8: 0.14, 0.7: 0.1, 0.5: 0.06, 0.3: 0.04, 0.15: 0.03, 0.01: 0.03}
_BEFORE_A_DROP = {0.99: 0.5, 0.9: 0.25, 0.8: 0.15, 0.7: 0.1}
_AFTER_A_DROP = {0.01: 0.5, 0.17: 0.35, 0.35: 0.15}
"""A guess among six options is right 17% of the time."""
_DROP_A_DOUBLING = 0.06
"""The prior odds of a drop between a size and its double."""

_CONFIRMED, _SUSPECTED, _CLEARED = 0.99, 0.15, 0.03
"""Probabilities of a drop."""
_LOCATED = 0.93
"""The probability that the drop is within `_NEAR` of where it is reported."""
_NEAR = 1.15
_STRIDE, _STRIDE_WITH_NO_RETURN = 2.0, 1.15
REPEATS = 3
"""The controls at the smallest size, the passes at the largest, and the failures that confirm a limit."""
_ANSWERS_TO_GIVE_UP = 12
_UNDECIDED_IN_A_ROW = 6


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNDECIDED = "undecided"
    TOO_LONG = "too long"
    """The conversation did not fit the model's context window."""


class Answer(NamedTuple):
    size: int
    outcome: Outcome


class Result(StrEnum):
    LIMIT = "limit"
    NO_LIMIT = "no limit"
    CONTEXT_WINDOW = "context window"
    UNABLE = "unable"
    """It fails most questions, whatever their size."""
    INCONCLUSIVE = "inconclusive"


class Conclusion(NamedTuple):
    result: Result
    holds: int
    fails: int | None = None


def _likelihood(prior: Mapping[float, float], passed: int, failed: int) -> float:
    return sum(weight * rate**passed * (1 - rate) ** failed for rate, weight in prior.items())


@dataclass(frozen=True)
class _Drop:
    below: int
    above: int
    odds: float
    """Against one rate at every size."""


class _Evidence:
    def __init__(self, answers: Sequence[Answer]) -> None:
        self.window = min((size for size, outcome in answers if outcome == Outcome.TOO_LONG), default=None)
        fitting = [answer for answer in answers if self.window is None or answer.size < self.window]
        self.passes = Counter(size for size, outcome in fitting if outcome == Outcome.PASSED)
        self.failures = Counter(size for size, outcome in fitting if outcome == Outcome.FAILED)
        self.asked = self.passes + self.failures
        self.sizes = sorted(self.asked)
        self.drops = list(map(self._drop, pairwise(self.sizes)))
        self._odds = sum(drop.odds for drop in self.drops)
        self.chance_of_drop = self._odds / (1 + self._odds)

    def _drop(self, between: tuple[int, int]) -> _Drop:
        (below, above), passed, failed = between, self.passes.total(), self.failures.total()
        early_passes, early_failures = count_up_to(self.passes, below), count_up_to(self.failures, below)
        before = _likelihood(_BEFORE_A_DROP, early_passes, early_failures)
        after = _likelihood(_AFTER_A_DROP, passed - early_passes, failed - early_failures)
        prior = _DROP_A_DOUBLING * math.log2(above / below)
        return _Drop(below, above, prior * before * after / _likelihood(_AT_ANY_SIZE, passed, failed))

    @property
    def likeliest(self) -> _Drop:
        return max(self.drops, key=lambda drop: drop.odds)

    @property
    def is_confirmed(self) -> bool:
        if self.chance_of_drop < _CONFIRMED:
            return False
        return self.failures.total() - count_up_to(self.failures, self.likeliest.below) >= REPEATS

    @property
    def is_located(self) -> bool:
        best = self.likeliest
        near = (drop for drop in self.drops if best.below / _NEAR <= drop.below and drop.above <= best.above * _NEAR)
        return sum(drop.odds for drop in near) >= _LOCATED * self._odds and self.failures[best.above] >= REPEATS

    @property
    def mostly_fails(self) -> bool:
        return self.failures.total() >= self.passes.total()


def count_up_to(counts: Counter[int], size: int) -> int:
    return sum(times for each, times in counts.items() if each <= size)


def next_size(answers: Sequence[Answer], sizes: Sequence[int], up_to: int, can_return: bool) -> int | None:
    """One of `sizes`, or None when there is no more to learn.

    `sizes` can be asked at now, and ascend from the control's. Without `can_return`, one that is passed is gone.
    """
    recent = [outcome for _, outcome in answers[-_UNDECIDED_IN_A_ROW:]]
    evidence = _Evidence(answers)
    sizes = [size for size in sizes if evidence.window is None or size < evidence.window]
    if recent == [Outcome.UNDECIDED] * _UNDECIDED_IN_A_ROW or not sizes:
        return None
    if evidence.asked.total() < REPEATS:
        return sizes[0]
    if evidence.chance_of_drop >= _SUSPECTED:
        return _narrowing(evidence, sizes) if can_return else _confirming(evidence, sizes)
    if evidence.mostly_fails:
        return sizes[0] if evidence.asked.total() < _ANSWERS_TO_GIVE_UP else None
    return _raising(evidence, sizes, up_to, can_return)


def _raising(evidence: _Evidence, sizes: Sequence[int], up_to: int, can_return: bool) -> int | None:
    largest = evidence.sizes[-1]
    again = next((size for size in sizes if size >= largest), None)
    if again is None or evidence.failures[largest] >= evidence.passes[largest]:
        return again
    larger = [size for size in sizes if size > largest]
    if evidence.window and larger and evidence.window > largest * _NEAR:
        return _nearest(larger, math.sqrt(largest * evidence.window))
    if not evidence.window and larger and largest < up_to:
        wanted = min(up_to, largest * (_STRIDE if can_return else _STRIDE_WITH_NO_RETURN))
        return next((size for size in larger if size >= wanted), larger[-1])
    passes_at_the_top = evidence.passes.total() - count_up_to(evidence.passes, min(largest, up_to) - 1)
    return again if passes_at_the_top < REPEATS or evidence.chance_of_drop > _CLEARED else None


def _narrowing(evidence: _Evidence, sizes: Sequence[int]) -> int | None:
    drop = evidence.likeliest
    between = [size for size in sizes if drop.below < size < drop.above]
    if between and drop.above > drop.below * _NEAR and evidence.chance_of_drop > 0.5:
        return _nearest(between, math.sqrt(drop.below * drop.above))
    if evidence.is_confirmed and evidence.is_located and evidence.passes[drop.below] > 1:
        return None
    return _nearest(sizes, min(drop.above, drop.below, key=evidence.asked.__getitem__))


def _confirming(evidence: _Evidence, sizes: Sequence[int]) -> int | None:
    """The conversation cannot go back, so it stays where it is. New controls stand in for the smaller sizes."""
    if evidence.is_confirmed:
        return None
    before = count_up_to(evidence.asked, evidence.likeliest.below)
    if before < evidence.asked.total() - before:
        return sizes[0]
    return sizes[1] if sizes[1:] else None


def _nearest(sizes: Sequence[int], wanted: float) -> int:
    return min(sizes, key=lambda size: abs(math.log(size / wanted)))


def conclude(answers: Sequence[Answer], up_to: int) -> Conclusion:
    evidence = _Evidence(answers)
    if evidence.is_confirmed:
        drop = evidence.likeliest
        return Conclusion(Result.LIMIT, min(drop.below, up_to), drop.above)
    if evidence.chance_of_drop >= _SUSPECTED:
        return Conclusion(Result.INCONCLUSIVE, min(evidence.likeliest.below, up_to))
    if evidence.mostly_fails and evidence.asked.total() >= _ANSWERS_TO_GIVE_UP:
        return Conclusion(Result.UNABLE, 0, min(evidence.failures))
    holds = 0 if evidence.mostly_fails else min(max(evidence.passes), up_to)
    if evidence.window:
        return Conclusion(Result.CONTEXT_WINDOW, holds)
    return Conclusion(Result.NO_LIMIT if holds == up_to else Result.INCONCLUSIVE, holds)
