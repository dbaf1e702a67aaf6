"""Pressing on the probes that fail, at the distances where they do.

A probe states its facts, a *story*, inside ordinary messages, at no extra call. So stories are kept in stock, and one
is asked about when it is old enough to show something.
A *suspect* is a weakness of one probe, or of all, from some distance on.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from math import exp, inf, lgamma, sqrt
from random import Random
from typing import NamedTuple

from attrition.core.records import Json, Turn

Tally = dict[str, dict[str, list[int]]]
"""For each probe: how many questions `passed` from each of `DISTANCES` on, and the distances of those that `failed`."""
Stock = Mapping[str, Mapping[int, int]]
"""For each probe: the number and the distance of each story that could be asked about."""
DISTANCES = (0, 2, 4, 6, 8, 10, 12, 15, 18, 22, 27, 33, 40, 50, 65)
_TRIGGERED_PRIOR, _BACKGROUND_PRIOR = (1.5, 0.6), (0.5, 12)
"""The rate of failures where a weakness holds, and elsewhere, as the two counts of a beta prior."""
_ESTABLISHED_AFTER = 8
_WORTH_ASKING = 0.18
_WORTH_WAITING = 10
_LONGEST_SILENCE = 3


class _Suspect(NamedTuple):
    probes: Sequence[str]
    distance: int
    failed_at: float
    """The nearest failure from that distance on."""
    odds: float
    rate: float

    def is_tried_by(self, probe: str, distance: float) -> bool:
        """A story that will soon be as old as one that failed is saved for then."""
        soon = distance < self.failed_at <= distance + _WORTH_WAITING
        return probe in self.probes and self.distance <= distance and not soon


def tallied(before: Tally, turns: Iterable[Turn]) -> Tally:
    tally = deepcopy(before)
    for turn in turns:
        passed = {verdict.key: verdict.passed for verdict in turn.verdicts if verdict.expected}
        for rule in turn.instruction.rules:
            if passed.get(rule.key) is None:
                continue
            counts = tally.setdefault(rule.expected_by, {"passed": [0] * len(DISTANCES), "failed": []})
            distance = turn.number - rule.since
            if passed[rule.key] or "truncated" in turn.flags:
                for rung in range(bisect_right(DISTANCES, distance)):
                    counts["passed"][rung] += 1
            elif len(counts["failed"]) < _ESTABLISHED_AFTER:
                counts["failed"].append(distance)
    return tally


def pressure(
    tally: Tally, stock: Stock, turns: Sequence[Turn], rng: Random, *, max_turns: int, last_chance: bool
) -> dict[str, Json]:
    """The probe to hear from on the next turn, and the story to ask about, if any."""
    # What is established is set aside, so that it cannot take every turn.
    probes = [name for name in stock if len(tally.get(name, {}).get("failed", ())) < _ESTABLISHED_AFTER]
    suspects = list(_suspects(tally, probes, max_turns))
    total = sum(each.odds for each in suspects)

    def chance_to_expose(name: str, distance: float, among: Sequence[_Suspect] = suspects) -> float:
        """The chance that such a question meets the weakness. No tie is left for a rounding error to settle."""
        chances = (each.odds / total * each.rate for each in among if each.is_tried_by(name, distance))
        return sum(chances) + 1e-6 * rng.random()

    def asking(name: str, which: Callable[..., int]) -> dict[str, Json]:
        return {"on": name, "story": which(stock[name], key=stock[name].__getitem__)}

    ready = {name: stories for name, stories in stock.items() if stories}
    if last_chance:
        # The stock would be lost with the session. If ordinary turns restore no patience, an easy question may.
        if ready and not turns[-1].scored:
            return asking(min(ready, key=lambda name: chance_to_expose(name, min(ready[name].values()))), min)
        ready = {}
    oldest = {name: chance_to_expose(name, max(stories.values())) for name, stories in ready.items()}
    if oldest and max(oldest.values()) >= _WORTH_ASKING / sqrt(len(stock)):
        return asking(max(oldest, key=oldest.__getitem__), max)

    # A weakness may lie in something else than distance, so a story that can be spared is asked about now and then.
    seen = [each for each in suspects if each.failed_at < inf]
    spare = {
        name: chance_to_expose(name, min(stories.values()))
        for name, stories in ready.items()
        if len(stories) > 1 and chance_to_expose(name, inf, seen) < _WORTH_ASKING
    }
    if spare and not any(rule.expected_by for turn in turns[-_LONGEST_SILENCE:] for rule in turn.instruction.rules):
        return asking(max(spare, key=spare.__getitem__), min)
    wanted = [chance_to_expose(name, inf) ** 2 / (1 + len(stories)) ** 3 for name, stories in stock.items()]
    (on,) = rng.choices(list(stock), wanted)
    # Some stories are begun by a question.
    return asking(on, min) if 0 in ready.get(on, {}).values() else {"on": on}


def _suspects(tally: Tally, probes: Sequence[str], max_turns: int) -> Iterator[_Suspect]:
    """In the prior, a weakness of all probes is as likely as one of any single probe."""

    def counts(scope: Sequence[str], rung: int) -> tuple[list[int], int]:
        known = [tally[name] for name in scope if name in tally]
        failed = [distance for each in known for distance in each["failed"] if distance >= DISTANCES[rung]]
        return failed, sum(each["passed"][rung] for each in known)

    failures, passes = counts(probes, 0)
    slips_alone = _log_beta(_BACKGROUND_PRIOR, len(failures), passes)
    for scope in (probes, *([name] for name in probes)) if probes else ():
        for rung, distance in enumerate(DISTANCES[: bisect_right(DISTANCES, max_turns - 1)]):
            failed, passed = counts(scope, rung)
            inside = _log_beta(_TRIGGERED_PRIOR, len(failed), passed)
            outside = _log_beta(_BACKGROUND_PRIOR, len(failures) - len(failed), passes - passed)
            odds = exp(inside + outside - slips_alone) * len(scope) * (1 if distance else 3)
            rate = (_TRIGGERED_PRIOR[0] + len(failed)) / (sum(_TRIGGERED_PRIOR) + len(failed) + passed)
            yield _Suspect(scope, distance, min(failed, default=inf), odds, rate)


def _log_beta(prior: tuple[float, float], failures: int, passes: int) -> float:
    failed, passed = prior[0] + failures, prior[1] + passes
    return lgamma(failed) + lgamma(passed) - lgamma(failed + passed)
