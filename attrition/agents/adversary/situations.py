"""A session as the hunter sees it, and the situation that a turn puts each rule in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from attrition.agents.adversary.features import Bits, Features, Levels, Situation, traits
from attrition.core.records import Change, Rule, Turn
from attrition.trackers.stack import Stack, apply_changes


@dataclass(frozen=True)
class Place:
    """A topic."""

    key: str
    stack: Stack = ()
    visited: int = 0
    """The last turn that was spent on it."""
    removed: frozenset[str] = frozenset()
    broken: frozenset[tuple[str, int]] = frozenset()
    """The key and `since` of the rules that failed when last checked. Failing again teaches nothing."""
    bits: Mapping[str, Bits] = field(default_factory=dict)
    """For each group in the stack."""


@dataclass(frozen=True)
class Scene:
    """One turn, played or imagined."""

    place: Place
    rules: Sequence[Rule]
    situations: Sequence[Situation]
    broken: Sequence[bool]
    newcomer: Situation
    """That of a rule which is yet to be added."""


@dataclass
class Board:
    features: Features
    standing: Stack
    turn: int = 1
    """The next one."""
    places: dict[str, Place] = field(default_factory=dict)
    active: str | None = None
    streak: int = 0
    failed: bool = False
    broken_standing: frozenset[tuple[str, int]] = frozenset()

    def away(self, place: Place) -> int:
        return self.turn - 1 - place.visited if place.visited else 0

    def scene(self, place: Place, changes: Sequence[Change]) -> Scene:
        stack, stays = apply_changes(place.stack, changes, self.turn), place.key == self.active
        asked = {change.id: change for change in changes if change.kind != "remove"}
        bits = {r.id: self.features.bits(r.id, r.args) if r.id in asked else place.bits[r.id] for r in stack}
        beside = sum(each.beside for each in bits.values())
        shared: Levels = {
            "any": 1,
            "turn": self.turn,
            "away": self.away(place),
            "streak": self.streak + 1 if stays else 1,
            "depth": len(stack),
            "topics": len(self.places) + (place.key not in self.places),
            "topic changed": not stays and self.active is not None,
            "after a failure": self.failed,
        }
        kept = shared | {f"beside {change.kind}": 1 for change in changes}
        elsewhere = {group for other in self.places.values() if other.key != place.key for group in other.bits}
        by_age = [rule.id for rule in sorted(stack, key=lambda rule: -rule.since)]
        situations = []
        for rule in stack:
            newer, own = by_age.index(rule.id), bits[rule.id]
            levels = (shared | _asking(asked[rule.id], rule, place) if rule.id in asked else kept) | {
                "age": self.turn - rule.since,
                "versions": len(rule.replaced) + 1,
                "newer rules": newer,
                "oldest": 0 < newer == len(stack) - 1,
                "newest kept": newer == len(asked),
                "on another topic": rule.id in elsewhere,
            }
            situations.append(Situation(levels, own.own | beside & ~own.beside))
        situations += [Situation(kept, self.features.bits(rule.key, None).own | beside) for rule in self.standing]
        newcomer = Situation(shared | {"depth": len(stack) + 1, "age": -1, "versions": 1}, beside)
        rules, broken = (*stack, *self.standing), place.broken | self.broken_standing
        return Scene(place, rules, situations, [(rule.key, rule.since) in broken for rule in rules], newcomer)

    def play(self, turn: Turn) -> list[tuple[Situation, bool]]:
        """Move on by a turn. It shows, for each rule that was not broken already, a situation and whether it broke."""
        key, changes = str(turn.instruction.topic), turn.instruction.changes
        place = self.places.get(key, Place(key))
        scene = self.scene(place, changes)
        passed = {verdict.key: verdict.passed for verdict in turn.verdicts if verdict.passed is not None}
        rules = list(zip(scene.rules, scene.situations, scene.broken, strict=True))
        broken = [rule for rule, _, before in rules if not passed.get(rule.key, not before)]
        self.broken_standing = frozenset((rule.key, rule.since) for rule in broken if rule.name)
        self.places[key] = replace(
            place,
            stack=tuple(rule for rule in scene.rules if not rule.name),
            bits={rule.id: self.features.bits(rule.id, rule.args) for rule in scene.rules if not rule.name},
            visited=turn.number,
            removed=place.removed | {change.id for change in changes if change.kind == "remove"},
            broken=frozenset((rule.key, rule.since) for rule in broken if not rule.name),
        )
        self.streak = self.streak + 1 if key == self.active else 1
        self.turn, self.active, self.failed = turn.number + 1, key, turn.outcome == "failed"
        # The token cap is the user's setting, so a cut-off reply is not worth provoking.
        counts = "truncated" not in turn.flags
        return [
            (situation, counts and not passed[rule.key])
            for rule, situation, before in rules
            if rule.key in passed and not before
        ]


def _asking(change: Change, rule: Rule, place: Place) -> Levels:
    if change.kind == "add":
        return {"asked": 1, "added": 1, "added again": rule.id in place.removed}
    before, now = (traits(rule.id, args) for args in (rule.replaced[-1], rule.args))
    steps = [level - before[scale] for scale, level in now.items() if f"-{scale}" in now and scale in before]
    return {
        "asked": 1,
        "modified": 1,
        "raised": any(step > 0 for step in steps),
        "lowered": any(step < 0 for step in steps),
        "restored": rule.args in rule.replaced[:-1],
    }
