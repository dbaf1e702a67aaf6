"""A repair as a kind of run. Most of its calls are trials, and its sessions are those of the goal-led user."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import Field

from attrition.audit.findings import Finding
from attrition.audit.kind import Auditing
from attrition.audit.repair.pairs import failures_needed
from attrition.audit.script import AuditScript
from attrition.audit.settings import AuditScenario
from attrition.core.records import Json, Record
from attrition.core.registry import register
from attrition.scenarios.plans import Plan, Rehearsal
from attrition.scenarios.scripted import Dialog

TASK = "repair"
PRESSED_PROMPT = "pressed_prompt"
"""The input that holds the prompt which the goal-led user met."""
_USUAL_BREACH_RATE = 0.6
_CALLS_TO_CHOOSE = 15
"""For each finding, to screen the edits and to drop parts of the best."""


class SavedFinding(Record):
    finding: Finding
    dialog: Dialog


class RepairTask(Record):
    """All that a repair needs of its audit, beside the settings."""

    saved: tuple[SavedFinding, ...] = Field(min_length=1)
    owners_prompt: str | None = None
    """The edited prompt of --try."""

    @classmethod
    def of(cls, inputs: Mapping[str, Json]) -> "RepairTask":
        return cls.model_validate(inputs[TASK])

    @property
    def broken(self) -> list[str]:
        """The keys of the rules to repair."""
        return list(dict.fromkeys(each.finding.key for each in self.saved))


class RepairScript(AuditScript):
    def __init__(self, plan: Plan[AuditScenario]) -> None:
        super().__init__(plan.changing(system_prompt=plan.inputs.get(PRESSED_PROMPT, plan.settings.system_prompt)))


@register
class Repairing(Auditing):
    id = "repair"
    Script = RepairScript
    shrinkable = False

    @classmethod
    def rehearsal(cls, plan: Plan[Any]) -> Rehearsal:
        """The look for harm costs about what an audit's first round does."""
        task = RepairTask.of(plan.inputs)
        first_round = Auditing.rehearsal(replace(plan, kind=Auditing.id).changing(max_calls=1))
        pairs = len(task.saved) * failures_needed(len(task.broken), 1) / _USUAL_BREACH_RATE
        to_choose = _CALLS_TO_CHOOSE * len(task.saved) if task.owners_prompt is None else 0
        assumption = (
            f"The old prompt is assumed to fail {_USUAL_BREACH_RATE:.0%} of the time where it was found to, and the "
            f"first edit to hold. Otherwise it takes more calls, up to {plan.settings.most_calls:,} (--max-calls)."
        )
        other_calls = first_round.other_calls + round(2 * pairs) + to_choose
        most_calls = plan.settings.most_calls
        return replace(first_round, assumptions=(assumption,), other_calls=other_calls, most_calls=most_calls)
