"""What a behaviour may propose, and whether the trackers accept it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from operator import not_

from pydantic import ConfigDict, Field, JsonValue

from attrition.core.errors import InputError
from attrition.core.records import Change, ChangeKind, Move, Record, Rule
from attrition.trackers.instruction import require_witness
from attrition.trackers.stack import Refused, Stack, StackTracker, apply_changes, changes_between
from attrition.trackers.topics import Topics


class Proposal(Record):
    """A behaviour's wish for the next turn. Whatever is left out is drawn as usual."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    move: Move | None = None
    topic: str | int | None = None
    """The key of the topic to go to."""
    group: str | None = None
    """Draw the change from this group, if that is possible."""
    kind: ChangeKind | None = None
    """Draw a change of this kind, if that is possible."""
    changes: tuple[Change, ...] | None = None
    """Make exactly these changes, or none. The message states them."""
    revert: str | None = None
    """Undo the last modification of this group, without repeating the earlier values."""
    borrow: str | int | None = None
    """Replace the stack with that of this earlier topic, without repeating its rules."""
    say: str = ""
    """Speak the turn in these words. No change is drawn."""
    scored: bool = True
    """False makes the turn an aside, on which only `expect` is checked. It needs `say`."""
    expect: tuple[Rule, ...] = Field(default=(), exclude_if=not_)
    """Rules for this turn's reply alone. They are never spoken, and never stacked."""
    before: str = ""
    after: str = ""
    signal: dict[str, JsonValue] = Field(default_factory=dict)
    """For scenarios with proposals of their own, such as service procedures."""

    @property
    def fixes_changes(self) -> bool:
        return self.changes is not None or self.revert is not None or self.borrow is not None or bool(self.say)

    @property
    def leads(self) -> bool:
        """Whether it decides anything, and does not just add words."""
        steers = any(wish is not None for wish in (self.move, self.topic, self.group, self.kind))
        return steers or self.fixes_changes or bool(self.signal) or not self.scored


@dataclass(frozen=True)
class Arbiter:
    """Holds a proposal against the session's state."""

    tracker: StackTracker
    topics: Topics
    stacks: Mapping[str, Stack]
    pool: Collection[str]

    def topic_for(self, proposal: Proposal) -> str | None:
        """The topic that the proposal fixes, or None if it leaves that to the draw."""
        if proposal.topic is not None:
            if str(proposal.topic) not in self.pool and str(proposal.topic) not in self.stacks:
                raise Refused(f"there is no topic {proposal.topic!r}")
            return str(proposal.topic)
        return self.topics.active if proposal.fixes_changes and proposal.move is None else None

    def changes_for(self, proposal: Proposal, topic: str) -> tuple[Change, ...] | None:
        """The changes that the proposal fixes on `topic`, or None if it leaves them to the draw."""
        if proposal.signal:
            raise Refused("this scenario takes no signals")
        if sum(wish is not None for wish in (proposal.changes, proposal.revert, proposal.borrow)) > 1:
            raise Refused("give only one of changes, revert and borrow")
        stack = self.stacks.get(topic, ())
        try:
            changes = self.tracker.accept(stack, self._wanted(proposal, stack))
        except InputError as error:
            raise Refused(str(error)) from None
        if not proposal.scored and (changes or not proposal.say or topic != self.topics.active):
            raise Refused("an unscored turn needs `say`, and can change neither rules nor topic")
        in_force = (*self.tracker.standing, *apply_changes(stack, changes, 0)) if proposal.scored else ()
        require_witness(in_force, proposal.expect)
        return changes if proposal.fixes_changes else None

    def _wanted(self, proposal: Proposal, stack: Stack) -> tuple[Change, ...]:
        if proposal.revert is not None:
            rule = next((rule for rule in stack if rule.id == proposal.revert and rule.replaced), None)
            if rule is None:
                raise Refused(f"{proposal.revert} has no earlier value on this topic")
            return (Change(kind="modify", id=rule.id, args=rule.replaced[-1]),)
        if proposal.borrow is not None:
            lender = self.stacks.get(str(proposal.borrow))
            if not lender or not (changes := changes_between(stack, lender)):
                raise Refused(f"topic {proposal.borrow!r} has no other rules to borrow")
            return changes
        return proposal.changes or ()
