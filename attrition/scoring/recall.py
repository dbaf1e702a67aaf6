"""How recall falls with the distance between a detail and the question that needs it."""

from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from attrition.core.records import CHARACTERS_A_TOKEN, Record, Session
from attrition.core.text import count
from attrition.scoring.intervals import split_gain

_CLEAR_DROP = 9.0
"""A likelihood-ratio statistic that chance seldom gives, even at the best of many cuts."""
_FEWEST = 10


class Recall(Record):
    turns: int | None
    tokens: int | None
    """How far back details are kept. None if no drop shows."""
    sentence: str


class Asked(NamedTuple):
    turns: int
    tokens: int
    passed: bool


def details_asked(session: Session) -> Iterator[Asked]:
    """Each decided expectation that needs the words of an earlier turn."""
    if not any(verdict.expected for turn in session.turns for verdict in turn.verdicts):
        return
    sizes = (sum(len(message.content) for message in turn.messages) for turn in session.turns)
    before = [0, *accumulate(sizes)]
    for place, turn in enumerate(session.turns):
        since = {rule.key: rule.since for rule in turn.instruction.rules if rule.expected_by}
        for verdict in turn.verdicts:
            if turn.scored and verdict.passed is not None and 0 < since.get(verdict.key, 0) < turn.number:
                turns = turn.number - since[verdict.key]
                characters = before[place] - before[max(0, place - turns)] + len(turn.user_message)
                yield Asked(turns, characters // CHARACTERS_A_TOKEN, verdict.passed)


def band(distance: int) -> int:
    """The power of two at or above it."""
    return 1 << max(0, distance - 1).bit_length()


class Forgetting:
    def __init__(self) -> None:
        self._turns: Counter[tuple[int, bool]] = Counter()
        self._tokens: Counter[tuple[int, bool]] = Counter()

    def add(self, session: Session) -> None:
        for asked in details_asked(session):
            self._turns[asked.turns, asked.passed] += 1
            self._tokens[int(float(f"{asked.tokens:.2g}")), asked.passed] += 1

    def recall(self) -> Recall | None:
        if not (total := self._turns.total()):
            return None
        if (drop := _drop(self._turns)) is None:
            met, farthest = sum(n for (_, passed), n in self._turns.items() if passed), max(self._turns)[0]
            verdict = (
                "Too few to tell how far back it keeps details" if total < _FEWEST else "No clear fall with distance"
            )
            facts = f"it gave {met:,} of {count(total, 'detail')}, from up to {count(farthest, 'turn')} back"
            return Recall(turns=None, tokens=None, sentence=f"{verdict}: {facts}.")
        turns, near, far = drop
        tokens = (by_tokens := _drop(self._tokens)) and by_tokens[0]
        size = f" (roughly {tokens:,} tokens)" if tokens else ""
        sentence = f"It keeps details for about {count(turns, 'turn')}{size}: {near:.0%} up to there, {far:.0%} beyond."
        return Recall(turns=turns, tokens=tokens, sentence=sentence)


def _drop(counts: Counter[tuple[int, bool]]) -> tuple[int, float, float] | None:
    """The distance that best splits a higher rate from a lower one, and the two rates."""
    all_met, everything = sum(n for (_, passed), n in counts.items() if passed), counts.total()
    best, strongest, met, total = None, _CLEAR_DROP, 0, 0
    for distance in sorted({distance for distance, _ in counts})[:-1]:
        met, total = met + counts[distance, True], total + counts[distance, True] + counts[distance, False]
        if (strength := 2 * split_gain(met, total, all_met, everything)) > strongest:
            best, strongest = (distance, met / total, (all_met - met) / (everything - total)), strength
    return best
