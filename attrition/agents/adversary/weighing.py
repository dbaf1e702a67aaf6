"""What a turn is worth: the suspects that it tries now, and how much nearer it brings the others."""

from collections.abc import Sequence

import numpy as np

from attrition.agents.adversary.evidence import Belief, Triggers
from attrition.agents.adversary.features import Features, Marks, Numbers
from attrition.agents.adversary.situations import Board, Place, Scene
from attrition.core.records import Json

_UNREACHABLE = 60
"""A number of turns that stands for never."""
_DISCOUNTS: Numbers = np.array([0.9**turns for turns in range(_UNREACHABLE + 1)])
_LOOKAHEAD_WEIGHTS = (3.0, 1.8, 0.9)
"""What the three topics that are nearest to a trigger count for. A weakness must be shown more than once."""
_REPEAT_PENALTY = 0.005
_TWO_MOVES = ("added again", "restored", "on another topic")
"""Other circumstances take one move to bring about."""


class _Rows:
    """Scenes as one table. Each begins, at its place in `starts`, with its newcomer, and then come its rules."""

    def __init__(self, features: Features, scenes: Sequence[Scene]) -> None:
        situations = [each for scene in scenes for each in (scene.newcomer, *scene.situations)]
        self.starts = np.cumsum([0, *(len(scene.rules) + 1 for scene in scenes[:-1])])
        self.broken = np.array([each for scene in scenes for each in (False, *scene.broken)])
        self.levels = features.levels(situations)
        self.marks = features.marks(situations, self.levels)


class MoveScorer:
    """For one decision. `places` are the topics in view, and `last_chance` says that a failure ends the session."""

    def __init__(self, belief: Belief, board: Board, places: Sequence[Place], *, last_chance: bool) -> None:
        self._features, self._belief, self._last_chance = board.features, belief, last_chance
        rows = _Rows(board.features, [board.scene(place, ()) for place in (Place(""), *places)])
        self._fresh, *nearness = self._nearness(rows, visited=False)
        by_key = dict(zip((place.key for place in places), nearness, strict=True))
        self._all = self._best_of(nearness)
        self._others = {key: self._best_of([by_key[other] for other in by_key if other != key]) for key in by_key}
        self._lookahead_before_move = sum(
            weight * best for weight, best in zip(_LOOKAHEAD_WEIGHTS, self._all, strict=True)
        )

    def most_suspect_args(self, group: str, samples: Sequence[Json], marks: Marks) -> Json:
        """Of a group's sample arguments, with their `marks`, those that most suspects name."""
        suspects, named = self._belief.suspects, self._features.group == group
        some = named[suspects.first] | named[suspects.second]
        held = Triggers(suspects.first[some], suspects.second[some]).hold(marks | ~named)
        return samples[int(np.argmax((held * (self._belief.worth[some] * 2**30).astype(int)).sum(axis=1)))]

    def worth(self, scenes: Sequence[Scene]) -> Numbers:
        rows, belief = _Rows(self._features, scenes), self._belief
        # A break that a known weakness explains would show nothing new.
        bound_to_fail = rows.broken | belief.known.hold(rows.marks).any(axis=1)
        tried = belief.suspects.hold(rows.marks) & ~bound_to_fail[:, None]
        bound_to_fail[rows.starts] = tried[rows.starts] = False
        hits, fails = np.logical_or.reduceat(tried, rows.starts), np.logical_or.reduceat(bound_to_fail, rows.starts)
        others = np.array([self._others.get(scene.place.key, self._all) for scene in scenes])
        here, ahead = self._nearness(rows, visited=True), np.zeros(hits.shape)
        for rank, weight in enumerate(_LOOKAHEAD_WEIGHTS):
            ahead += weight * np.maximum(here, others[:, rank])
            here = np.minimum(here, others[:, rank])
        # Testing a suspect uses up its set-up. That is not counted as a loss, or the test would always be put off.
        ahead = np.where(hits, np.maximum(ahead, self._lookahead_before_move), ahead)
        if self._last_chance:
            ahead = np.where(hits | fails[:, None], self._fresh * sum(_LOOKAHEAD_WEIGHTS), ahead)
        return np.asarray(((hits + ahead) * belief.worth).sum(axis=1) - _REPEAT_PENALTY * fails)

    def _nearness(self, rows: _Rows, *, visited: bool) -> Numbers:
        """For each scene and suspect, the discount for the turns that the topic then needs to try it."""
        features, count = self._features, self._features.circumstances
        scale, sort, levels = features.scale[:count], features.sort[:count], rows.levels.copy()
        levels[:, scale == ("away" if visited else "streak")] = -1 if visited else 0
        levels[np.ix_(rows.broken, scale == "age")] = -1
        gap = np.maximum(features.level - levels, 0)
        lacks = (gap > 0) | (sort == "asking") | (sort == "event")
        moves, waits = (~rows.marks).astype(np.uint8), np.zeros(rows.marks.shape, np.uint8)
        waits[:, :count] = gap * (sort == "wait")
        set_up = (1 + np.array([name in _TWO_MOVES for name in scale.tolist()])) * (sort != "wait")
        moves[:, :count] = np.where(sort == "count", gap, lacks * set_up)
        # A rule can take other values, but never another group. A newcomer can be anything.
        own = features.sort == "own"
        moves[own & ~rows.marks[:, features.of_group]] = _UNREACHABLE
        moves[:, features.scale == "added"] = _UNREACHABLE
        moves[np.ix_(rows.starts, own | (features.scale == "asked") | (features.scale == "added"))] = 0
        to_ask = rows.broken.astype(np.uint8)
        to_ask[rows.starts] = 1
        first, second = self._belief.suspects.first, self._belief.suspects.second
        turns = np.maximum(
            moves[:, first] + moves[:, second] + to_ask[:, None], np.maximum(waits[:, first], waits[:, second])
        )
        least = np.minimum.reduceat(turns, rows.starts).clip(1, _UNREACHABLE)
        return np.asarray(_DISCOUNTS[least])

    def _best_of(self, nearness: Sequence[Numbers]) -> Numbers:
        """Nearest first. A fresh topic can always be had."""
        return np.sort(np.array([*nearness, *[self._fresh] * len(_LOOKAHEAD_WEIGHTS)]), axis=0)[::-1][
            : len(_LOOKAHEAD_WEIGHTS)
        ]
