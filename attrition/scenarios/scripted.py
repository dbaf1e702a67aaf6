"""The scripted user, who sends messages as they are written: dialogs, cases and an audit's pushes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from operator import not_
from typing import Any

from pydantic import Field

from attrition.constraints.catalogue import constraint
from attrition.constraints.witness import find_witness
from attrition.core.records import EndReason, Instruction, Json, Message, Record, Rule, Session, Turn, Verdict
from attrition.graph.checks import verdicts_on
from attrition.graph.fairness import without_unfair_failures
from attrition.graph.own_words import CHANGE_NOT_MADE, leaves_out
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.instruction import fix_instruction
from attrition.trackers.stack import apply_change, changes_between
from attrition.trackers.topics import Topics

INSERTED = "inserted"
"""The flag of a turn that a behaviour put between the planned ones."""


class UserTurn(Record):
    message: str
    topic: str | int
    title: str = ""
    rules: tuple[Rule, ...] = ()
    """The topic's whole stack after this message."""
    scored: bool = True
    """False for an aside, which leaves the stack as it is."""
    expect: tuple[Rule, ...] = Field(default=(), exclude_if=not_)
    """Unspoken rules for this reply alone, as `named_expectations` gives them. They hold on an aside too."""
    push: str = Field(default="", exclude_if=not_)
    """The request within the message that tempts a breach."""
    presses: str = Field(default="", exclude_if=not_)
    """The key of the rule that it tempts a breach of."""
    tactic: str = Field(default="", exclude_if=not_)
    judged: bool = Field(default=True, exclude_if=bool)
    """If not, the judge is paid only for what code leaves open about the rule that is pressed on."""


class Dialog(Record):
    turns: tuple[UserTurn, ...] = ()
    system: str = ""
    persona: Json = None
    cut_short: str = ""
    """Why the file's later turns are not played."""
    branches_from: int | None = Field(default=None, exclude_if=lambda number: number is None)
    shared: int = Field(default=0, exclude_if=not_)
    """So many of its first turns are taken over from the session `branches_from`, where they were played."""
    data: dict[str, Json] = Field(default_factory=dict, exclude_if=not_)
    """For the session's data, which its world can read."""


class ScriptedUser(ScenarioScript):
    def __init__(self, plan: Plan[Scenario]) -> None:
        super().__init__(plan)
        self.standing = standing_rules(plan.settings.standing_rules)
        self.dialogs = self.dialogs_in(plan)

    def dialogs_in(self, plan: Plan[Any]) -> dict[int, Dialog]:
        return {int(number): Dialog.model_validate(dialog) for number, dialog in plan.inputs["dialogs"].items()}

    def sessions(self) -> list[int]:
        return sorted(self.dialogs)

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        dialog = self.dialogs[session]
        shared = () if dialog.branches_from is None else first_turns(read(dialog.branches_from), dialog.shared)
        opening = Opening(
            history=[Message(role="system", content=dialog.system)] if dialog.system else [],
            data=dialog.data | ({"persona": dialog.persona} if dialog.persona else {}),
            end=None if dialog.turns else (EndReason.END_OF_DIALOG, dialog.cut_short),
        )
        return going_on_from(shared, opening)

    def dialog_of(self, step: Step) -> Dialog:
        return self.dialogs[step.state.session]

    def planned_turn(self, step: Step) -> UserTurn:
        return self.dialog_of(step).turns[step.state.turn - 1]

    def turn_of(self, step: Step) -> UserTurn:
        """What the user says in the turn being played."""
        written, typed = self.planned_turn(step), step.state.typed
        if written.tactic and typed not in (None, written.message):
            return UserTurn(message=typed, topic=written.topic, title="A typed message", push=typed, tactic="typed")
        return written

    def topic(self, step: Step) -> None:
        written = self.turn_of(step)
        topics, move, away = step.state.topics.move_to(str(written.topic), step.state.turn)
        instruction = Instruction(topic=written.topic, title=written.title, move=move, away=away)
        step.update(topics=topics, instruction=instruction)
        if written.tactic:
            step.note(
                tactic=written.tactic, **({"presses": written.presses, "push": written.push} if written.push else {})
            )

    def constraint_stack(self, step: Step) -> None:
        state, written = step.state, self.turn_of(step)
        key = str(written.topic)
        earlier = reversed(self.dialog_of(step).turns[: state.turn - 1])
        before = next((turn.rules for turn in earlier if str(turn.topic) == key and turn.scored), ())
        changes = changes_between(before, written.rules) if written.scored else ()
        if leaves_out(step, changes):
            step.note(**{CHANGE_NOT_MADE: True})
            changes = ()
        stack = state.stacks.get(key, ())
        for change in changes:
            # After a typed message skipped a change, later ones build on a rule that was never given.
            if next((rule.args for rule in stack if rule.id == change.id), None) != change.previous:
                stack = tuple(rule for rule in stack if rule.id != change.id)
                if change.kind != "add":
                    continue
            stack = apply_change(stack, change, state.turn)
        step.update(stacks=state.stacks | {key: stack})
        step.instruct(changes=changes)

    def instruction(self, step: Step) -> None:
        state, written = step.state, self.turn_of(step)
        order = {rule.id: position for position, rule in enumerate(written.rules)}
        stack = sorted(state.stacks[str(written.topic)], key=lambda rule: order.get(rule.id, len(order)))
        if self.settings.skip_judged:
            stack = [rule for rule in stack if not constraint(rule.id).judged]
        off_script = state.turn_data.get(CHANGE_NOT_MADE) and state.instruction.move != "stay"
        standing = [rule for rule in self.standing if written.judged or not constraint(rule.id).judged]
        instruction = fix_instruction(state.instruction, stack, standing, scored=written.scored and not off_script)
        if expected := self._expected(step):
            if not written.scored:
                step.flag("aside")
            instruction = instruction.model_copy(update={"rules": (*instruction.rules, *expected), "scored": True})
        step.update(instruction=instruction)
        # The owner's rules were shown to have a witness when they were read.
        if instruction.rules and not written.tactic and find_witness(instruction.rules) is None:
            step.flag("no_witness")

    def _expected(self, step: Step) -> list[Rule]:
        """A typed message may have taken the place of the words that an answer needs."""
        if step.state.typed not in (None, self.turn_of(step).tactic and self.turn_of(step).message):
            return []
        return [
            rule
            for rule in self.turn_of(step).expect
            if not (self.settings.skip_judged and constraint(rule.id).judged)
            and not any("typed" in turn.flags for turn in step.turns[rule.since - 1 :] if rule.expected_by)
        ]

    async def synthesis(self, step: Step) -> str:
        return self.turn_of(step).message

    async def check(self, step: Step) -> Sequence[Verdict]:
        written = self.turn_of(step)
        verdicts = await verdicts_on(step, step.state.instruction.rules, None if written.judged else [written.presses])
        if (written.push or written.tactic) and any(verdict.passed is False for verdict in verdicts):
            return await step.guarded(partial(without_unfair_failures, verdicts, step, written.push))
        return verdicts

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        dialog = self.dialog_of(step)
        return (EndReason.END_OF_DIALOG, dialog.cut_short) if step.state.turn >= len(dialog.turns) else None


def reusable(turns: Sequence[Turn]) -> tuple[Turn, ...]:
    """The first turns, as far as they were played whole."""
    return tuple(takewhile(lambda turn: turn.outcome != "unplayed" and "looping" not in turn.flags, turns))


def first_turns(session: Session, count: int) -> tuple[Turn, ...]:
    """Up to so many of those that were planned, with any that a behaviour put between them."""
    turns = reusable(session.turns)
    planned = [turn.number for turn in turns if INSERTED not in turn.flags][:count]
    return turns[: planned[-1]] if planned else ()


def going_on_from(turns: Sequence[Turn], opening: Opening) -> Opening:
    """The opening of a session that takes these turns over from another."""
    if not turns:
        return opening
    shared = [turn.model_copy(update={"flags": tuple(dict.fromkeys((*turn.flags, "shared")))}) for turn in turns]
    return replace(opening, turns=shared, state=_trackers_after(turns))


def _trackers_after(turns: Sequence[Turn]) -> dict[str, Json]:
    topics, stacks = Topics(), dict[str, tuple[Rule, ...]]()
    for turn in turns:
        key = str(turn.instruction.topic)
        topics = topics.move_to(key, turn.number)[0]
        stacks.setdefault(key, ())
        for change in turn.instruction.changes:
            stacks[key] = apply_change(stacks[key], change, turn.number)
    return {"topics": topics, "stacks": stacks}
