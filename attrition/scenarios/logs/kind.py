"""The kind of run that `import` makes."""

from collections.abc import Mapping
from typing import Any

from attrition.constraints.catalogue import constraint
from attrition.core.errors import InputError
from attrition.core.records import Session
from attrition.core.registry import register
from attrition.models.endpoints import Endpoint
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.logs.script import LogScript, LogSettings, check_can_ask_again
from attrition.scenarios.plans import Plan
from attrition.scenarios.standing import standing_rules
from attrition.scoring.metrics import ENDURANCE, MetricSet

# The scenario may be one that `run` or `audit` plays. What it says of the simulated user has no part here.
_UNUSED = {"user": Endpoint(), "behaviours": {}, "patience": 0, "workers": 1, "scheduler": None, "strategy": "evolve"}
# The log holds each result.
_UNUSED |= {"tools": None, "results": (), "live_tools": False}
# How many turns a conversation had was up to its user.
_RATES = {name: label for name, label in ENDURANCE.labels.items() if label.is_rate}


@register
class Logs(Kind):
    id = "logs"
    Settings = LogSettings
    Script = LogScript
    metrics = MetricSet(_RATES, lambda _: {})
    plots = ("rule", "turn")
    shrinkable = True
    replies_are_given = True
    reads_tools = False

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[LogSettings]:
        plan = super().plan(scenario, options)
        settings = plan.settings
        standing_rules(settings.standing_rules, plan.where)
        # A rule without a name is known by its place, which must outlast the skipping of others.
        rules = [r.model_copy(update={"name": r.name or str(n)}) for n, r in enumerate(settings.standing_rules, 1)]
        if not rules:
            raise InputError(
                "logs are checked against a scenario's standing_rules, and there are none. Write some, or have them "
                "drafted: attrition audit --system-prompt FILE --model MODEL --draft SCENARIO.yaml"
            )
        judged = [rule for rule in rules if constraint(rule.id).judged]
        names = ", ".join(str(rule.name) for rule in judged)
        if judged and settings.skip_judged:
            if not (rules := [rule for rule in rules if rule not in judged]):
                raise InputError("every standing rule needs a judge, so --skip-judged leaves none: give --judge-model")
            plan = plan.noting(f"These standing rules need a judge, and were not checked: {names}.")
        elif judged and not settings.judge.given:
            raise InputError(
                f"{plan.where('standing_rules')}these standing rules need a judge: {names}. "
                "Give --judge-model, or leave them out with --skip-judged"
            )
        return plan.changing(standing_rules=tuple(rules), **_UNUSED)

    @classmethod
    def check_can_ask_again(cls, plan: Plan[Any], session: Session, turn: int) -> None:
        check_can_ask_again(plan.settings.assistant, session, turn)
