"""Service procedures, and TOD-ProcBench's three tasks, as kinds of run."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan, Rehearsal
from attrition.scenarios.procedures.glossary import PolicyGlossary, ProcedureGlossary
from attrition.scenarios.procedures.loading import files_of, holds_policies, load_policies
from attrition.scenarios.procedures.metrics import METRICS, SLIPS, TASK_METRICS
from attrition.scenarios.procedures.own_tools import check_mappings, load_hook
from attrition.scenarios.procedures.policy import PolicySet
from attrition.scenarios.procedures.rendering import branch_conditions
from attrition.scenarios.procedures.script import ProcedureScript
from attrition.scenarios.procedures.settings import ProcedureScenario, TaskScenario
from attrition.scenarios.procedures.task_script import TaskScript
from attrition.scenarios.procedures.tasks.items import released_items

_TASK_2_CASES = 300


class _OnPolicies(Kind):
    misplaced = "does not apply to service procedures"

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[Any]:
        """A file of policies may stand in the scenario's place."""
        if isinstance(scenario, str | Path) and holds_policies(Path(scenario)):
            if options.get("policies") is not None:
                raise InputError(f"{scenario} holds policies, and so does --policies. Give one file, or their folder.")
            scenario, options = None, {**options, "policies": scenario}
        return super().plan(scenario, options)


@register
class Procedures(_OnPolicies):
    id = "procedures"
    Settings = ProcedureScenario
    Script = ProcedureScript
    Words = ProcedureGlossary
    metrics = METRICS
    slips = SLIPS
    turns_line_up = False
    plots = ("survival", "turn")

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[ProcedureScenario]:
        plan = super().plan(scenario, options)
        settings = plan.settings
        if settings.tool_map and settings.tools != "own":
            raise InputError(f"{plan.where('tool_map')}tool_map is for an assistant's own tools; add `tools: own`")
        policy_set = load_policies(settings.policies)
        check_mappings(policy_set, settings.tool_map, lambda tool: plan.where("tool_map", tool))
        if settings.seed_hook:
            load_hook(settings.seed_hook)
        branches = [
            {"policy": policy.id, "branch": branch.number, "when": branch_conditions(policy_set, policy, branch)}
            for policy in policy_set.select(settings.only)
            for branch in policy.drawable
        ]
        inputs = {"branches": branches}
        plan = _with_policies(plan, policy_set, len(branches) * len(settings.languages), inputs)
        if plan.settings.sessions < len(branches):
            plan = plan.noting(f"Covering every branch takes {len(branches)} sessions, and this run has fewer.")
        if settings.tools == "own" and not settings.seed_hook:
            plan = plan.noting("There is no seed_hook, so the assistant's backend does not hold the customers' facts.")
        if not settings.has_judge:
            plan = plan.noting("The scores are of the assistant's actions. To check its words too, give --judge-model.")
        return plan

    @classmethod
    def rehearsal(cls, plan: Plan[Any]) -> Rehearsal:
        unseeded = super().rehearsal(plan.changing(seed_hook=None))
        return unseeded.assuming(
            f"Requests are assumed to stay open for all {plan.settings.max_turns} turns, with one reply a turn. "
            "An assistant that settles them sooner costs less, though each round of tool calls is one more call."
        )


@register
class Tasks(_OnPolicies):
    id = "procedure_tasks"
    Settings = TaskScenario
    Script = TaskScript
    Words = PolicyGlossary
    metrics = TASK_METRICS
    plots = ("group",)

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any], judged: bool = True) -> Plan[TaskScenario]:
        plan = super().plan(scenario, options)
        settings = plan.settings
        _check_task(plan, judged)
        policy_set = load_policies(settings.policies)
        branches = sum(len(policy.drawable) for policy in policy_set.select(settings.only))
        cases = _TASK_2_CASES if settings.task == 2 else branches * len(settings.languages)
        released = released_items(settings.released) if settings.released else []
        # Every case is played in each format, and task 2 plays whole pairs so that its labels stay balanced.
        unit = len(settings.format) * (2 if settings.task == 2 else 1)
        most = (len(released) or cases) * len(settings.format)
        wanted = -(-settings.sessions // unit) * unit if "sessions" in settings.model_fields_set else most
        sessions = min(wanted, most) if released else wanted
        inputs = {"released": [item.model_dump(mode="json") for item in released[:sessions]]}
        plan = _with_policies(plan, policy_set, sessions, inputs).reading([settings.released])
        plan = plan.changing(sessions=sessions)
        if released:
            return plan.noting("Reading TOD-ProcBench's files is tested only against their reported schema.")
        return plan.noting("These cases are generated, so the scores are not comparable with TOD-ProcBench's.")


def _check_task(plan: Plan[TaskScenario], judged: bool) -> None:
    settings = plan.settings
    if settings.task is None:
        raise InputError("name the task: --task 1 (next action), 2 (violation detection) or 3 (generation)")
    unfit = {
        "top_k": settings.task != 1 and "belongs to task 1",
        "method": settings.task != 2 and "belongs to task 2",
        "released": settings.task != 2 and "belongs to task 2",
        **dict.fromkeys(("behaviours", "user", "paraphrase", "max_turns", "patience"), "does not apply to the tasks"),
        **dict.fromkeys(("policies", "only", "languages", "format"), settings.released and "is fixed by the file"),
    }
    for name, why in unfit.items():
        if why and name in settings.model_fields_set:
            raise InputError(f"{plan.where(name)}{name} {why}")
    if settings.task == 3 and judged and not settings.judge.given:
        raise InputError("task 3 is judged by a model; name one with --judge-model")


def _with_policies(plan: Plan[Any], policy_set: PolicySet, sessions: int, inputs: Mapping[str, Json]) -> Plan[Any]:
    if "sessions" not in plan.settings.model_fields_set:
        plan = plan.changing(sessions=sessions)
    source, path = policy_set.source.model_dump(mode="json", exclude_defaults=True), plan.settings.policies
    return replace(plan, inputs={"desk": source, **inputs}).reading(files_of(path) if path else ())
