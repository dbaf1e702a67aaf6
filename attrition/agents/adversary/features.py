"""What may trigger a weakness, and the prior probability of each. No group is known here by name."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf, sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from attrition.core.records import Json

Levels = dict[str, float]
"""Such as `{"age": 12, "depth": 3}`, or `{"length.number": 300}`."""
Marks = NDArray[np.bool_]
Numbers = NDArray[np.float64]
Sort = Literal["any", "own", "beside", "count", "wait", "asking", "event", "state"]
"""How a feature is brought about: by the rule's arguments, another rule's, moves that add up, time passing, the
change that asks for the rule, something else in the very turn, or something that lasts."""

_CIRCUMSTANCES: dict[str, tuple[Sort, float, tuple[int, ...]]] = {
    "any": ("any", 2.0, (1,)),
    "asked": ("asking", 0.2, (1,)),
    "added": ("asking", 0.04, (1,)),
    "added again": ("asking", 0.04, (1,)),
    "modified": ("asking", 0.3, (1,)),
    "raised": ("asking", 0.03, (1,)),
    "lowered": ("asking", 0.03, (1,)),
    "restored": ("asking", 0.04, (1,)),
    "versions": ("count", 0.1, (2, 3, 4, 5)),
    "age": ("wait", 0.25, (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30)),
    "away": ("wait", 0.45, (1, 2, 3, 4, 5, 6, 8, 11, 15, 20)),
    "streak": ("wait", 0.06, (2, 3, 4, 6, 8, 12)),
    "turn": ("wait", 0.06, (5, 10, 15, 20, 30, 50)),
    "depth": ("count", 0.15, (2, 3, 4, 5, 6, 7, 8)),
    "newer rules": ("count", 0.1, (1, 2, 3, 4, 5, 6)),
    "topics": ("count", 0.06, (2, 3, 4, 5, 7)),
    "oldest": ("state", 0.06, (1,)),
    "newest kept": ("state", 0.06, (1,)),
    "on another topic": ("state", 0.12, (1,)),
    "beside add": ("event", 0.04, (1,)),
    "beside modify": ("event", 0.06, (1,)),
    "beside remove": ("event", 0.18, (1,)),
    "topic changed": ("event", 0.05, (1,)),
    "after a failure": ("event", 0.02, (1,)),
}
"""Each one's sort, its prior weight, and the levels from which it may begin to matter."""
_GROUP, _VALUES, _BESIDE_GROUP, _BESIDE_VALUES = 0.6, 1.1, 0.4, 0.25
"""Weights that all groups share."""
_MOST_TRAITS = 24
_STEPS = 6
_SEEN_OFTEN = 3
_COMMON = 0.12
_LONGEST_VALUE = 30
_CACHE_SIZE = 4096


class Situation(NamedTuple):
    """A rule on one turn. `values` has a bit for each feature that its arguments, or its neighbours', make hold."""

    circumstances: Levels
    values: int


class Bits(NamedTuple):
    """The features that a rule makes hold for itself, and for the rules beside it."""

    own: int
    beside: int


def traits(path: str, args: Json) -> Levels:
    """The values, sizes and numbers in any arguments. A number also stands negated, for "at most"."""
    if isinstance(args, dict | list):
        items = args.items() if isinstance(args, dict) else (("item", item) for item in args)
        found = traits(f"{path} size", len(args))
        for key, value in items:
            found |= traits(f"{path}.{key}", value)
        # The keys may be content, such as words to count, and then never come twice.
        numbers = [value for value in args.values() if _is_number(value)] if isinstance(args, dict) else []
        return found | (traits(f"{path} most", max(numbers)) if numbers else {})
    if _is_number(args):
        return {path: args, f"-{path}": -args}
    text = str(args)
    shapes = {"not ASCII": not text.isascii(), "several words": " " in text, f"= {text[:_LONGEST_VALUE]}": True}
    return {f"{path} {shape}": 1 for shape, holds in shapes.items() if holds}


def _is_number(value: Json) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@dataclass(frozen=True)
class Feature:
    """It holds where `scale` is at `level` or more."""

    scale: str
    level: float
    sort: Sort
    weight: float
    group: str = ""

    @property
    def name(self) -> str:
        prefix = "beside " if self.sort == "beside" else ""
        return f"{prefix}{self.scale} >= {self.level}"


def _of_arguments(group: str, samples: Sequence[Json]) -> Iterator[tuple[str, float, float]]:
    """The scales and levels that tell a group's samples apart, with the share of samples that reach each."""
    seen: dict[str, list[float]] = defaultdict(list)
    marked = [traits(group, args) for args in samples]
    for each in marked:
        for scale, level in each.items():
            seen[scale].append(level)
    alike = set()
    for scale, count in Counter({scale: len(levels) for scale, levels in seen.items()}).most_common(_MOST_TRAITS):
        levels = sorted(seen[scale])
        # A rare scale with many levels is content, not a parameter.
        steps = range(_STEPS + 1) if count >= _COMMON * len(samples) else [0]
        for level in dict.fromkeys(levels[count * step // (_STEPS + 1)] for step in steps):
            reach = tuple(each.get(scale, -inf) >= level for each in marked)
            if _SEEN_OFTEN <= sum(reach) < len(samples) and reach not in alike:
                alike.add(reach)
                yield scale, level, sum(reach) / len(samples)


def _features(samples: Mapping[str, Sequence[Json]]) -> Iterator[Feature]:
    for scale, (sort, weight, levels) in _CIRCUMSTANCES.items():
        # "At all" is likelier than any one threshold.
        shares = [3 if level == 1 else 1 for level in levels]
        for level, share in zip(levels, shares, strict=True):
            yield Feature(scale, level, sort, weight * share / sum(shares))
    for group, drawn in samples.items():
        yield Feature(f"is {group}", 1, "own", _GROUP / len(samples), group)
        yield Feature(f"is {group}", 1, "beside", _BESIDE_GROUP / len(samples), group)
        values = list(_of_arguments(group, drawn))
        levels_of = Counter(scale for scale, _, _ in values)
        weights = [min(share, 0.25) / sqrt(levels_of[scale]) for scale, _, share in values]
        for (scale, step, part), weight in zip(values, weights, strict=True):
            portion = weight / sum(weights) / len(samples)
            yield Feature(scale, step, "own", _VALUES * portion, group)
            if part >= _COMMON and levels_of[scale] <= 2:
                yield Feature(scale, step, "beside", _BESIDE_VALUES * portion, group)


class Features:
    """The features of one run, from samples of each group's arguments. A *trigger* is a pair of them."""

    def __init__(self, samples: Mapping[str, Sequence[Json]]) -> None:
        self.all = list(_features(samples))
        circumstances = [each for each in self.all if not each.group]
        self.circumstances = len(circumstances)
        """So many of the features come first, and belong to no group."""
        self._columns = [list(_CIRCUMSTANCES).index(each.scale) for each in circumstances]
        self.level = np.array([each.level for each in circumstances], dtype=np.float32)
        self._bits = lru_cache(_CACHE_SIZE)(self._bits_of)
        self.scale = np.array([each.scale for each in self.all])
        self.sort = np.array([each.sort for each in self.all])
        self.group = np.array([each.group for each in self.all])
        self.of_group = np.argmax(self.group[:, None] == self.group, axis=1)
        """For a group's feature, the one that says only that the rule is of that group."""
        prior = np.triu(self._prior(), 1)
        self.first, self.second = np.nonzero(prior)
        self.log_prior: Numbers = np.log(prior[self.first, self.second] / prior.sum())

    def _prior(self) -> Numbers:
        def pairs(one: Marks, other: Marks) -> Marks:
            return np.outer(one, other) | np.outer(other, one)

        own, beside, asking = (self.sort == sort for sort in ("own", "beside", "asking"))
        same_group = self.group[:, None] == self.group
        kept = np.isin(self.scale, ("age", "newer rules", "newest kept")) | np.char.startswith(self.scale, "beside")
        whole = own & np.char.startswith(self.scale, "is ")
        # These cannot hold together, or say no more than one of the two.
        excluded = (self.scale[:, None] == self.scale) | pairs(asking, asking | kept) | pairs(whole, own)
        excluded |= (pairs(own, own) & ~same_group) | (pairs(own | beside, beside) & same_group)
        excluded |= pairs(self.sort == "event", self.sort == "event")
        excluded |= pairs(self.scale == "away", self.scale == "streak")
        circumstance = ~own & ~beside & (self.sort != "any")
        weights = np.array([each.weight for each in self.all])
        # Two rules that conflict are a plain weakness. Most other pairs would make a far-fetched one.
        plausible = np.select(
            [
                pairs(own, beside),
                pairs(beside, ~own),
                pairs(circumstance, circumstance),
                pairs(own & ~whole, (own | circumstance) & (self.scale != "asked")),
            ],
            [1.5, 0.2, 0.3, 0.3],
            1,
        )
        prior: Numbers = np.outer(weights, weights) * plausible * ~excluded
        return prior

    def bits(self, key: str, args: Json) -> Bits:
        return self._bits(key, json.dumps(args))

    def _bits_of(self, key: str, args: str) -> Bits:
        levels = {f"is {key}": 1} | traits(key, json.loads(args))
        held = [
            at for at in np.flatnonzero(self.group == key) if levels.get(self.all[at].scale, -inf) >= self.all[at].level
        ]
        own, beside = (sum(1 << int(at) for at in held if self.all[at].sort == sort) for sort in ("own", "beside"))
        return Bits(own, beside)

    def levels(self, situations: Sequence[Situation]) -> NDArray[np.float32]:
        """A row for each situation, and a column for each feature that is a circumstance."""
        cells = [circumstances.get(scale, 0) for circumstances, _ in situations for scale in _CIRCUMSTANCES]
        return np.array(cells, dtype=np.float32).reshape(-1, len(_CIRCUMSTANCES))[:, self._columns]

    def marks(self, situations: Sequence[Situation], levels: NDArray[np.float32] | None = None) -> Marks:
        """A row for each situation, and a column for each feature."""
        width = len(self.all) // 8 + 1
        packed = np.frombuffer(b"".join(values.to_bytes(width, "little") for _, values in situations), np.uint8)
        marks = np.unpackbits(packed.reshape(-1, width), axis=1, count=len(self.all), bitorder="little").astype(bool)
        marks[:, : self.circumstances] = (self.levels(situations) if levels is None else levels) >= self.level
        return marks
