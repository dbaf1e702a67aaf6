"""A scenario's `tools`: reading their schemas into the plan, and the world that answers their calls."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.core.threads import blocking
from attrition.scenarios.plans import Plan, S
from attrition.scenarios.settings import RunSettings, Scenario, tools_file
from attrition.worlds.backends import backend_in
from attrition.worlds.base import Schema, World
from attrition.worlds.results import ToolResult

TOOLS = "tools"
"""The key of the schemas in a plan's inputs."""
_LIVE_TOOLS = "live tools"

# JSON Schema is slow to load, and most runs have no tools. So the functions here import it when they need it.


def with_tools(plan: Plan[S]) -> Plan[S]:
    """The plan with the schemas among its inputs. A server is asked to list its tools, and none is called."""
    settings = plan.settings
    if not isinstance(settings, Scenario):
        return plan
    if not settings.tools:
        if settings.results or settings.live_tools:
            name = "results" if settings.results else "live_tools"
            raise InputError(f"{plan.where(name)}{name} needs `tools`, or --tools")
        return plan
    from attrition.worlds.schemas import read_schemas
    from attrition.worlds.tool_world import schemas_of

    hidden = secrets.hidden_in_command(settings.tools)
    if secrets.HIDDEN in hidden and live_backend(settings):
        raise InputError(f"{plan.where(TOOLS)}`tools` holds a key, which is never stored. Write it as ${{VARIABLE}}.")
    if file := tools_file(settings.tools):
        schemas, plan = read_schemas(file), plan.reading([file])
    else:
        schemas = blocking(schemas_of)(settings.tools, settings.plugin_timeout)
    if problem := problem_with_results(schemas, settings.results):
        raise InputError(f"{plan.where('results', problem[0])}results: {problem[1]}")
    plan = replace(plan, inputs={**plan.inputs, TOOLS: schemas}).changing(tools=hidden)
    return plan.departing(_LIVE_TOOLS if live_backend(settings) and not results_repeat(settings) else "tools")


def check_goes_on_alike(plan: Plan[Any]) -> None:
    """Without its server, the rest of a run would get other results than its first part, or none."""
    if _LIVE_TOOLS in plan.deviations and not live_backend(plan.settings):
        raise InputError("this run calls real tools. Give --live-tools again to go on with it.")


def problem_with_results(schemas: Sequence[Schema], results: Sequence[ToolResult]) -> tuple[int, str] | None:
    """The place of the first entry that no call could fit, and why."""
    from attrition.worlds.schemas import CallValidator

    problems = enumerate(map(CallValidator(schemas).problem_with, results))
    return next(((index, problem) for index, problem in problems if problem), None)


def _has_outside_effects(name: str) -> bool:
    from attrition.worlds.tool_world import backend_class

    return backend_class(name).has_outside_effects


def live_backend(settings: RunSettings) -> str:
    """The backend that may be called, as ID:ARGUMENT. Empty if there is none."""
    if not (isinstance(settings, Scenario) and settings.tools and (named := backend_in(settings.tools))):
        return ""
    return settings.tools if settings.live_tools or not _has_outside_effects(named[0]) else ""


def results_repeat(settings: RunSettings) -> bool:
    """Whether a backend answers that starts afresh for each try, and so gives the same calls the same results."""
    named = backend_in(live_backend(settings))
    return named is not None and not _has_outside_effects(named[0])


def world_of(plan: Plan[Any]) -> World | None:
    settings = plan.settings
    if not (isinstance(settings, Scenario) and plan.inputs.get(TOOLS)):
        return None
    from attrition.worlds.tool_world import ToolWorld

    return ToolWorld(plan.inputs[TOOLS], settings.results, live_backend(settings), settings.plugin_timeout)
