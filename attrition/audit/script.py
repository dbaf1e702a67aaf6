"""Playing an audit's conversations."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from attrition.audit.schedule import schedule_in, upgraded_dialog
from attrition.audit.settings import AuditScenario
from attrition.core.records import EndReason, Session
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.plans import Plan
from attrition.scenarios.scripted import Dialog, ScriptedUser


class AuditScript(ScriptedUser):
    def __init__(self, plan: Plan[AuditScenario]) -> None:
        self.schedule = schedule_in(plan.inputs)
        super().__init__(plan)
        entries = plan.settings.rules_by_key()
        self.standing = tuple(rule for rule in self.standing if plan.settings.can_check(entries[rule.key]))

    def dialogs_in(self, plan: Plan[Any]) -> dict[int, Dialog]:
        return dict(enumerate(self.schedule.dialogs))

    def generations(self) -> Sequence[Sequence[int]]:
        return self.schedule.generations

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        opening = super().open(session, read)
        # A shared turn's verdicts count in the session that played it.
        unscored = {"verdicts": (), "outcome": "unscored"}
        return replace(opening, turns=[turn.model_copy(update=unscored) for turn in opening.turns])

    def dialog_of(self, step: Step) -> Dialog:
        moves = step.state.memory.get("moves")
        return upgraded_dialog(moves) if moves else super().dialog_of(step)

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        return (EndReason.FINISHED, "") if super().ending(step) else None
