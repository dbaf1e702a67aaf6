"""The kinds of run whose turns change stacks of rules."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from attrition.core.registry import register
from attrition.scenarios.evolif.evolve import EvolveScript, UncheckedScript
from attrition.scenarios.evolif.hunting import HuntScript
from attrition.scenarios.evolif.planning import plan_run
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan, Rehearsal
from attrition.scenarios.scripted import ScriptedUser
from attrition.scenarios.settings import Scenario


class _RuleStacks(Kind):
    Settings = Scenario
    family = "rule stacks"
    shrinkable = True


@register
class Evolve(_RuleStacks):
    id = "evolve"
    Script = EvolveScript
    shaped_by = ("seed", "scope", "evolution")

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any], judged_later: bool = False) -> Plan[Scenario]:
        """The settings may make it a hunt, or one of dialogs."""
        return plan_run(super().plan(scenario, options), judged_later)


@register
class Hunt(_RuleStacks):
    id = "hunt"
    Script = HuntScript
    aimed = True


@register
class Dialogs(_RuleStacks):
    id = "dialogs"
    Script = ScriptedUser

    @classmethod
    def rehearsal(cls, plan: Plan[Any]) -> Rehearsal:
        return replace(super().rehearsal(plan), open_ended=False)


@register
class Unchecked(_RuleStacks):
    id = "unchecked"
    Script = UncheckedScript
