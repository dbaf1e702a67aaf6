"""Service procedures: playing customers against policies, and the three tasks."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Unpack

from attrition.api.options import ScenarioOptions, SessionOptions
from attrition.core.records import Json
from attrition.core.threads import blocking
from attrition.runner.baseline import with_baseline
from attrition.runner.estimating import Estimate, estimate_of
from attrition.runner.launching import launch
from attrition.runner.progress import OnProgress
from attrition.scenarios.procedures.kind import Procedures, Tasks
from attrition.scenarios.procedures.task_script import TaskScript
from attrition.scoring.summary import Summary


class PolicyOptions(ScenarioOptions, total=False):
    policies: str | Path
    only: str | Sequence[str]
    languages: str | Sequence[str]
    sessions: int


class ProcedureOptions(PolicyOptions, SessionOptions, total=False):
    format: str
    tools: Literal["native", "text", "own"]
    tool_map: Mapping[str, Mapping[str, Any]]
    seed_hook: str
    behaviours: Sequence[str] | Mapping[str, Mapping[str, Any]]


class TaskOptions(PolicyOptions, total=False):
    task: Literal[1, 2, 3]
    format: str | Sequence[str]
    top_k: int
    method: Literal["direct", "entailment"]
    released: str | Path
    seed: int


async def aprocedures_run(
    scenario: str | Path | None = None,
    *,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[ProcedureOptions],
) -> Summary:
    """Play a simulated customer against an assistant, by default once for each branch and language."""
    return await launch(with_baseline(Procedures.plan(scenario, options), baseline, options), out, on_progress)


procedures_run = blocking(aprocedures_run)


async def aprocedures_estimate(scenario: str | Path | None = None, **options: Unpack[ProcedureOptions]) -> Estimate:
    """What `procedures_run` would use if every session played to its end. No model is called."""
    return await estimate_of(Procedures.plan(scenario, options))


procedures_estimate = blocking(aprocedures_estimate)


async def aprocedures_tasks(
    scenario: str | Path | None = None,
    *,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[TaskOptions],
) -> Summary:
    """Generate the cases of one of TOD-ProcBench's three tasks, ask a model, and score it."""
    return await launch(with_baseline(Tasks.plan(scenario, options), baseline, options), out, on_progress)


procedures_tasks = blocking(aprocedures_tasks)


def procedures_cases(scenario: str | Path | None = None, **options: Unpack[TaskOptions]) -> Iterator[dict[str, Json]]:
    """The cases that `procedures_tasks` would play, with their labels and prompts. No model is called."""
    plan = Tasks.plan(scenario, options, judged=False)
    script = TaskScript(plan)
    items = map(script.item, script.sessions())
    return (
        item.model_dump(mode="json", exclude_defaults=True)
        | {"system": script.system_prompt(item), "questions": script.questions(item)}
        for item in items
    )
