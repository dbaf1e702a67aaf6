"""Whether a return is what loses rules, or only happens to be there when something else does."""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from attrition.scoring.intervals import split_gain

_LONGEST = 60
"""Longer ages and absences count as this, which bounds the work on very long sessions."""
_MARGIN = 1.0
"""In log-likelihood. On anything less, the plain reading stands."""


class Circumstances(NamedTuple):
    """Of checking a rule that was met the last time."""

    age: int
    away: int
    depth: int
    newer: int
    """The rules of its stack that were asked for after it."""
    change: str

    def capped(self) -> "Circumstances":
        return self._replace(age=min(self.age, _LONGEST), away=min(self.away, _LONGEST))


Split = set[Circumstances]
"""Those of the counted ones in which rules may be lost more often."""


class Lapses:
    """Count every such check first, and ask afterwards."""

    def __init__(self) -> None:
        self._checked: Counter[Circumstances] = Counter()
        self._failed: Counter[Circumstances] = Counter()

    def count(self, circumstances: Circumstances, failed: bool) -> None:
        self._checked[circumstances.capped()] += 1
        self._failed[circumstances.capped()] += failed

    def blames_the_return(self, circumstances: Circumstances) -> bool:
        return not any(circumstances.capped() in split for split in self._better_than_returns)

    @cached_property
    def _better_than_returns(self) -> list[Split]:
        """The best test of each other circumstance, where it sorts lapses better than time away."""
        by_return = max(map(self._fit, self._thresholds("away")), default=0)
        changes = sorted({each.change for each in self._checked})
        kinds = [{each for each in self._checked if each.change == change} for change in changes]
        families = (*map(self._thresholds, ("age", "depth", "newer")), kinds)
        best = (max(family, key=self._fit) for family in families if family)
        return [split for split in best if self._fit(split) > by_return + _MARGIN]

    def _thresholds(self, name: str) -> list[Split]:
        at_lapses = sorted({getattr(each, name) for each in +self._failed} - {0})
        return [{each for each in self._checked if getattr(each, name) >= least} for least in at_lapses]

    def _fit(self, split: Split) -> float:
        failed, checked = (sum(counts[each] for each in split) for counts in (self._failed, self._checked))
        return split_gain(failed, checked, self._failed.total(), self._checked.total())
