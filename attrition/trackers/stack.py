"""The constraint-stack tracker: one change a turn, kept only if the stack can still be met."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from attrition.constraints.base import Draw
from attrition.constraints.catalogue import checked_args, constraint
from attrition.constraints.ranges import Ranges
from attrition.constraints.witness import draft_for, is_fair
from attrition.core.records import Change, ChangeKind, Json, Rule, Topic
from attrition.core.registry import blaming
from attrition.trackers.evolution import Evolution

Stack = tuple[Rule, ...]
REMEMBERED_REPLACEMENTS = 4
_TRIES_FOR_A_KIND = 20
_TRIES_FOR_A_WITNESS = 60


class Refused(Exception):
    """The trackers do not accept a proposal. The message says why."""


def apply_change(stack: Stack, change: Change, turn: int) -> Stack:
    if change.kind == "add":
        return (*stack, Rule(id=change.id, args=change.args, since=turn))
    if change.kind == "remove":
        return tuple(rule for rule in stack if rule.id != change.id)
    return tuple(
        Rule(id=rule.id, args=change.args, since=turn, replaced=(*rule.replaced, rule.args)[-REMEMBERED_REPLACEMENTS:])
        if rule.id == change.id
        else rule
        for rule in stack
    )


def apply_changes(stack: Stack, changes: Sequence[Change], turn: int) -> Stack:
    for change in changes:
        stack = apply_change(stack, change, turn)
    return stack


def changes_between(before: Sequence[Rule], after: Sequence[Rule]) -> tuple[Change, ...]:
    old, new = ({rule.id: rule.args for rule in stack} for stack in (before, after))
    removed = [Change(kind="remove", id=group, previous=args) for group, args in old.items() if group not in new]
    return tuple(removed) + tuple(
        Change(kind="modify" if group in old else "add", id=group, args=args, previous=old.get(group))
        for group, args in new.items()
        if group not in old or old[group] != args
    )


@dataclass(frozen=True)
class StackTracker:
    weights: Mapping[str, float]
    """The groups that may be drawn."""
    ranges: Ranges
    evolution: Evolution
    standing: Stack = ()

    def __hash__(self) -> int:
        return hash(tuple(self.weights))

    def draw(
        self,
        stack: Stack,
        topic: Topic,
        rng: Random,
        *,
        group: str | None = None,
        kind: ChangeKind | None = None,
        last_answer: str = "",
    ) -> Change | None:
        """A change with a witness, of the `group` and `kind` asked for if there is one. None if nothing can change."""
        for wanted in dict.fromkeys(((group, kind), (group, None), (None, kind), (None, None))):
            for change in islice(self.candidates(stack, topic, rng, *wanted, last_answer), _TRIES_FOR_A_WITNESS):
                if self.can_be_met(apply_change(stack, change, 0)):
                    return change
        return None

    def can_be_met(self, stack: Stack) -> bool:
        return is_fair((*self.standing, *stack))

    def candidates(
        self,
        stack: Stack,
        topic: Topic,
        rng: Random,
        group: str | None = None,
        kind: ChangeKind | None = None,
        last_answer: str = "",
    ) -> Iterator[Change]:
        """Changes as the protocol draws them, before the witness has its say."""
        kinds = {kind: 1.0} if kind else self._kind_weights(stack)
        while kinds:
            (drawn,) = rng.choices(list(kinds), list(kinds.values()))
            groups = [name for name in self._groups_for(drawn, stack) if group in (None, name)]
            tries = (self._try(drawn, groups, stack, topic, rng, last_answer) for _ in range(_TRIES_FOR_A_KIND))
            if change := next(filter(None, tries), None) if groups else None:
                yield change
            else:
                del kinds[drawn]

    def _kind_weights(self, stack: Stack) -> dict[ChangeKind, float]:
        evolution = self.evolution
        weights: dict[ChangeKind, float] = {
            "add": evolution.add_weight,
            "modify": evolution.modify_weight,
            "remove": evolution.remove_weight,
        }
        if not stack:
            return {"add": 1}
        if len(stack) == 1:
            return {kind: 1 for kind in weights if kind != "remove" and weights[kind]}
        if not self._groups_for("add", stack):
            return {kind: 1 for kind in weights if kind != "add" and weights[kind]}
        return {kind: weight for kind, weight in weights.items() if weight}

    def _groups_for(self, kind: ChangeKind, stack: Stack) -> list[str]:
        in_use = {rule.id for rule in stack}
        return [group for group in self.weights if (group in in_use) != (kind == "add")]

    def _try(
        self, kind: ChangeKind, groups: list[str], stack: Stack, topic: Topic, rng: Random, last_answer: str
    ) -> Change | None:
        (name,) = rng.choices(groups, [self.weights[group] for group in groups])
        current = next((rule.args for rule in stack if rule.id == name), None)
        if kind == "remove":
            return Change(kind=kind, id=name, previous=current)
        others = tuple(rule for rule in stack if rule.id != name)
        draw = Draw(rng, topic, self.ranges, current, draft_for((*self.standing, *others)), last_answer)
        with blaming(constraint(name)):
            args = self.arguments(name, draw, others)
            # A live session must hold exactly what a stored one gives back.
            args = json.loads(json.dumps(args, allow_nan=False))
        return None if args is None or args == current else Change(kind=kind, id=name, args=args, previous=current)

    def arguments(self, group: str, draw: Draw, others: Stack) -> Json:
        """For a new or modified rule beside `others`, or None."""
        return constraint(group).draw(draw)

    def accept(self, stack: Stack, proposed: Sequence[Change]) -> tuple[Change, ...]:
        """The proposed changes with their previous values filled in, or `Refused`."""
        after = stack
        for change in proposed:
            if change.id not in self.weights:
                raise Refused(f"{change.id} is not among this run's groups")
            if any(rule.id == change.id for rule in after) == (change.kind == "add"):
                raise Refused(f"cannot {change.kind} {change.id}: it is {'' if change.kind == 'add' else 'not '}in use")
            args = None if change.kind == "remove" else checked_args(change.id, change.args)
            after = apply_change(after, Change(kind=change.kind, id=change.id, args=args), 0)
        changes = changes_between(stack, after)
        if proposed and not changes:
            raise Refused("it changes nothing")
        if changes and not self.can_be_met(after):
            raise Refused("the stack would have no witness")
        return changes
