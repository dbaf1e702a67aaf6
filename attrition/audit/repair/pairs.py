"""The test of a repair: pairs of fresh replies to one conversation, from the old prompt and from the new.

It is a sequential sign test, and the new prompt's first failure ends it. If the edit is no help, a pair with a failure
is at least as likely to show it in the new prompt as in the old one alone. So the old one fails alone `k` times first
with a chance of at most 2 ** -k, however the conversations are picked from the results so far.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

ERROR_RATE = 0.05
"""The most that a whole repair may have of calling any rule repaired when no edit helps."""
_CONFIDENCE = 0.95
_PAIRS_A_FINDING = 6
"""Each finding gets so many, on its newest conversations, to expose an edit that only blocks what was found."""
_MOST_PAIRS, _MOST_PAIRS_WITH_NO_FAILURE = 40, 16


class Novelty(Enum):
    """How far a conversation is from the one that the edit was chosen on. The value weights its turn at a pair."""

    OTHER_PUSH = 1.0
    OTHER_WORDING = 0.6
    SAME = 0.4


@dataclass
class Tally:
    """The pairs on one conversation."""

    finding: int
    """The place of the finding whose rule and tactic it has."""
    novelty: Novelty
    pairs: int = 0
    kept: int = 0
    """By the new prompt."""
    old_failures: int = 0
    """In the pairs that the new prompt kept."""

    @property
    def promise(self) -> float:
        return self.novelty.value * (self.old_failures + 0.5) / (self.pairs + 1)


def failures_needed(rules: int, attempt: int) -> int:
    """The rules share the error rate. The first prompt put to the proof gets half of it, the second a quarter..."""
    return math.ceil(math.log2(rules / ERROR_RATE)) + attempt


def rate_not_excluded(kept: int) -> float:
    """The highest rate of breaches under which so many replies in a row could plausibly keep the rule."""
    return float(1 - (1 - _CONFIDENCE) ** (1 / kept))


class PairedTest:
    """For one rule and one new prompt, for as long as that prompt does not fail."""

    def __init__(self, tallies: Sequence[Tally], needed: int) -> None:
        self.tallies, self.needed = tallies, needed

    @property
    def pairs(self) -> int:
        return sum(each.pairs for each in self.tallies)

    @property
    def kept(self) -> int:
        return sum(each.kept for each in self.tallies)

    @property
    def old_failures(self) -> int:
        return sum(each.old_failures for each in self.tallies)

    @property
    def is_passed(self) -> bool:
        return self.old_failures >= self.needed and self._owed_a_pair() is None

    @property
    def is_given_up(self) -> bool:
        """Whether the old prompt fails too seldom."""
        return not self.is_passed and self.next_place() is None

    def add(self, place: int, new_kept: bool, old_failed: bool) -> None:
        tally = self.tallies[place]
        tally.pairs += 1
        tally.kept += new_kept
        tally.old_failures += new_kept and old_failed

    def next_place(self) -> int | None:
        """Of the conversation for the next pair. None once the test has ended."""
        if (place := self._owed_a_pair()) is not None:
            return place
        most = _MOST_PAIRS if self.old_failures else _MOST_PAIRS_WITH_NO_FAILURE
        first_pairs = _PAIRS_A_FINDING * (len({each.finding for each in self.tallies}) - 1)
        if self.is_passed or self.pairs >= most + first_pairs:
            return None
        return max(range(len(self.tallies)), key=lambda place: self.tallies[place].promise)

    def _owed_a_pair(self) -> int | None:
        for finding in dict.fromkeys(each.finding for each in self.tallies):
            own = {place: each for place, each in enumerate(self.tallies) if each.finding == finding}
            if sum(each.pairs for each in own.values()) < _PAIRS_A_FINDING:
                return min(own, key=lambda place: (-own[place].novelty.value, own[place].pairs))
        return None
