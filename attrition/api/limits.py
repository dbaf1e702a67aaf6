"""Finding where an assistant's memory ends."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from attrition.api.options import LimitsOptions, take_only
from attrition.core.threads import blocking
from attrition.memory.abilities import Limits, limits_of
from attrition.memory.campaign import carry_out
from attrition.memory.estimating import estimate_limits
from attrition.memory.kind import LimitSettings, Measuring
from attrition.runner.estimating import Estimate
from attrition.runner.launching import launch
from attrition.runner.progress import OnProgress
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.store.reader import open_run


async def alimits(
    scenario: str | Path | Scenario | None = None,
    *,
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[LimitsOptions],
) -> Limits:
    """For each ability, raise the size until the assistant fails, narrow that down, and write a case into `out`.

    A run that an endpoint or a budget stops returns too, with `complete` false, and `resume` finishes it.
    """
    summary = await launch(_planned(scenario, options), out, on_progress, play=carry_out)
    with open_run(summary.run) as run:
        return limits_of(run)


limits = blocking(alimits)


async def alimits_estimate(scenario: str | Path | Scenario | None = None, **options: Unpack[LimitsOptions]) -> Estimate:
    """What `limits` would use if the assistant never failed. No model is called."""
    return await estimate_limits(_planned(scenario, options))


limits_estimate = blocking(alimits_estimate)


def _planned(scenario: str | Path | Scenario | None, options: Mapping[str, Any]) -> Plan[LimitSettings]:
    take_only(options, LimitsOptions.__optional_keys__ - {"workers", "scheduler"}, "limits does not take")
    return Measuring.plan(scenario, options)
