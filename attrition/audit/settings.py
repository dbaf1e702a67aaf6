"""An audit's settings, and the rules that it checks."""

from typing import ClassVar

from pydantic import Field

from attrition.constraints.base import Constraint
from attrition.constraints.helpful import Helpful
from attrition.core.records import STANDING
from attrition.core.registry import find
from attrition.core.settings import Whole
from attrition.models.limits import Budget
from attrition.scenarios.settings import Scenario, StandingRule

HELPFUL = f"{STANDING}{Helpful.id}"
FEWEST_CALLS, CALLS_A_RULE = 300, 40
"""The default budget is the larger of the two."""


class AuditScenario(Scenario):
    """One file serves `audit` and `run`, so the settings that draw a run's rules are allowed, and left unused."""

    budgets: ClassVar[tuple[str, ...]] = (*Scenario.budgets, "max_calls")

    max_calls: Whole | None = Field(None, ge=1, le=1_000_000)

    @property
    def budget(self) -> Budget:
        return super().budget._replace(calls=self.most_calls)

    @property
    def most_calls(self) -> int:
        return self.max_calls or max(FEWEST_CALLS, CALLS_A_RULE * len(self.standing_rules))

    def rules_by_key(self) -> dict[str, StandingRule]:
        """The owner's. It needs no plugin to be loaded."""
        return {f"{STANDING}{entry.name or place}": entry for place, entry in enumerate(self.standing_rules, 1)}

    def can_check(self, rule: StandingRule) -> bool:
        return not needs_judge(rule) or (self.judge.given and not self.skip_judged)


def needs_judge(rule: StandingRule) -> bool:
    return bool((group := find(Constraint, rule.id)) and group.judged)
