"""Which triggers explain the breaks so far better than random slips do.

The model: where the trigger holds a rule breaks at one rate, and elsewhere at a background rate. Both are unknown.
Rules that break in one reply may well do so for one reason, so together they count as one break.
"""

from base64 import b64decode, b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.typing import NDArray

from attrition.agents.adversary.features import Features, Marks, Numbers, Situation

Indices = NDArray[np.intp]

_TRIGGERED_RATES = {0.25: 0.05, 0.5: 0.15, 0.75: 0.3, 0.97: 0.5}
_BACKGROUND_RATES = {0.002: 0.3, 0.015: 0.25, 0.04: 0.25, 0.1: 0.15, 0.25: 0.05}
"""Each rate, with its prior probability."""
_ESTABLISHED_AFTER = 8
"""Turns with a break."""
_MIN_BAYES_FACTOR = 1000
"""How much likelier than slips alone a trigger must make the breaks, to be established."""
_MOST_KNOWN = 12
_CONFOUNDED_AFTER = 3
_CONFOUNDED_PENALTY = 50
"""Taken off the log odds of a feature that was seen on so many turns, and always beside a known weakness."""
_SUSPECTS_SAMPLED = 250
_KEPT_BREAKS, _KEPT_PASSES = 112, 400
_WINDOW = 2048
"""The latest checks that are weighed, so that a turn costs no more however long the session is."""
_BROKE, _OPENS, _ROW = "broke", "opens a turn", "checked"
_SHARES = 60
"""A break is shared out in whole numbers, which add up alike in any order."""


@dataclass(frozen=True)
class Triggers:
    first: Indices
    second: Indices

    def hold(self, marks: Marks) -> Marks:
        """For each situation and each trigger."""
        return marks[:, self.first] & marks[:, self.second]


@dataclass(frozen=True)
class Belief:
    suspects: Triggers
    """A sample of the triggers, each drawn as often as it is likely to be the next weakness."""
    worth: Numbers
    """For each suspect, the chance that it is the weakness and would break a rule."""
    known: Triggers


@dataclass(frozen=True)
class Evidence:
    """A row for each check of a rule: the features that held, whether it broke, and in which turn."""

    features: Features
    marks: Marks
    broke: Marks
    turns: Indices

    @classmethod
    def load(cls, features: Features, stored: Mapping[str, str]) -> "Evidence":
        def bits(name: str, count: int | None = None) -> Marks:
            packed = np.frombuffer(b64decode(stored.get(name, "")), np.uint8)
            return np.unpackbits(packed, count=count).astype(bool) if packed.size else np.zeros(count or 0, bool)

        rows = int(bits(_ROW).sum())
        marks = np.column_stack([bits(each.name, rows) for each in features.all])
        return cls(features, marks, bits(_BROKE, rows), np.cumsum(bits(_OPENS, rows)))

    def stored(self) -> dict[str, str]:
        """The latest breaks and an even sample of the passes, as a string of bits for each feature."""
        breaks, passes = np.flatnonzero(self.broke)[-_KEPT_BREAKS:], np.flatnonzero(~self.broke)
        count = min(len(passes), _KEPT_PASSES)
        rows = np.sort(np.concatenate([breaks, passes[np.arange(count) * len(passes) // max(count, 1)]]))
        columns = {each.name: self.marks[rows, at] for at, each in enumerate(self.features.all)}
        columns |= {_BROKE: self.broke[rows], _OPENS: np.diff(self.turns[rows], prepend=0) > 0, _ROW: rows >= 0}
        return {name: b64encode(np.packbits(bits).tobytes()).decode() for name, bits in columns.items() if bits.any()}

    def including(self, turns: Sequence[Sequence[tuple[Situation, bool]]]) -> "Evidence":
        seen = [check for turn in turns for check in turn]
        numbers = np.repeat(np.arange(len(turns)), np.array([len(turn) for turn in turns], np.intp))
        return Evidence(
            self.features,
            np.vstack([self.marks, self.features.marks([situation for situation, _ in seen])]),
            np.append(self.broke, np.array([broke for _, broke in seen], bool)),
            np.append(self.turns, numbers + self.turns.max(initial=0) + 1),
        )

    def recent(self) -> "Evidence":
        return self._only(slice(-_WINDOW, None))

    def _only(self, rows: Marks | slice) -> "Evidence":
        return Evidence(self.features, self.marks[rows], self.broke[rows], self.turns[rows])

    def _turns_held(self) -> Indices:
        """For each feature."""
        opens = np.flatnonzero(np.diff(self.turns, prepend=0))
        return np.asarray(np.logical_or.reduceat(self.marks, opens).sum(axis=0))

    def belief(self, rng: Random) -> Belief:
        """What an established weakness explains is set aside, and the search goes on in the rest."""
        features = self.features
        rest = recent = self.recent()
        known: list[int] = []
        while True:
            log_odds, rate = _posterior(rest)
            if known:
                # What has only ever come with a known weakness cannot be cleared, and would stay a suspect for good.
                confounded = (recent._turns_held() >= _CONFOUNDED_AFTER) & ~rest.marks.any(axis=0)
                log_odds = log_odds - _CONFOUNDED_PENALTY * (confounded[features.first] | confounded[features.second])
            best = int(np.argmax(log_odds.round(6)))
            holds = rest.marks[:, features.first[best]] & rest.marks[:, features.second[best]]
            triggered_breaks = len(np.unique(rest.turns[holds & rest.broke]))
            if (
                triggered_breaks < _ESTABLISHED_AFTER
                or log_odds[best] < np.log(_MIN_BAYES_FACTOR)
                or len(known) == _MOST_KNOWN
            ):
                break
            known.append(best)
            rest = rest._only(~holds)
        shares = np.cumsum(np.exp(log_odds - log_odds.max()))
        points = (np.arange(_SUSPECTS_SAMPLED) + rng.random()) / _SUSPECTS_SAMPLED * shares[-1]
        drawn, times = np.unique(np.searchsorted(shares, points), return_counts=True)
        return Belief(
            Triggers(features.first[drawn], features.second[drawn]),
            times / _SUSPECTS_SAMPLED * rate[drawn],
            Triggers(features.first[known], features.second[known]),
        )


def _posterior(evidence: Evidence) -> tuple[Numbers, Numbers]:
    """For each trigger: the log of its odds against slips alone, and its expected rate."""
    features, passed, broken = evidence.features, evidence.marks[~evidence.broke], evidence.marks[evidence.broke]
    turns = evidence.turns[evidence.broke]
    shares = _SHARES // np.bincount(turns)[turns]
    breaks = np.zeros(len(features.first), np.intp)
    for share in np.unique(shares):
        breaks += share * _count_triggers(features, broken[shares == share])
    # Most triggers have the same counts as some other.
    counts, of_trigger = np.unique(breaks * (len(passed) + 1) + _count_triggers(features, passed), return_inverse=True)
    triggered_breaks, passes = np.divmod(counts, len(passed) + 1)
    inside, rate = _likelihood(passes, triggered_breaks, _TRIGGERED_RATES)
    outside, _ = _likelihood(len(passed) - passes, shares.sum() - triggered_breaks, _BACKGROUND_RATES)
    alone, _ = _likelihood(np.array([len(passed)]), shares.sum(keepdims=True), _BACKGROUND_RATES)
    return (inside + outside - alone)[of_trigger] + features.log_prior, rate[of_trigger]


def _count_triggers(features: Features, marks: Marks) -> Indices:
    """In how many rows each trigger holds. A matrix product would keep every core spinning."""
    padded = np.vstack([marks, np.zeros((-len(marks) % 64, marks.shape[1]), bool)])
    counts = np.zeros(len(features.first), np.uint16)
    for word in np.ascontiguousarray(np.packbits(padded.T, axis=1)).view(np.uint64).T:
        counts += np.bitwise_count(word[features.first] & word[features.second])
    return counts.astype(np.intp)


def _likelihood(passes: Indices, shares: Indices, rates: Mapping[float, float]) -> tuple[Numbers, Numbers]:
    """The log of the chance of these counts, and the rate to expect after them."""
    rate, prior = np.array(list(rates))[:, None], np.array(list(rates.values()))[:, None]
    each = np.log(prior) + shares / _SHARES * np.log(rate) + passes * np.log1p(-rate)
    whole = np.logaddexp.reduce(each)
    return whole, (np.exp(each - whole) * rate).sum(axis=0)
