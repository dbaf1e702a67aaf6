"""limits."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli import flags as shared
from attrition.cli.flags import DryRun, Json, Out, ScenarioFile, option, with_flags
from attrition.cli.gating import gate_flags
from attrition.cli.playing import play, show_estimate
from attrition.core.errors import InputError


def limits_flags(
    up_to: Annotated[int | None, option("The longest distance to try. [default: 32000]", "TOKENS")] = None,
    only: Annotated[
        list[str] | None, option("rule, fact, apply, among, tally or own_words. Repeats. [default: all]", "ABILITY")
    ] = None,
    seed: Annotated[int | None, option("The same seed plants the same details. [default: 0]")] = None,
) -> None: ...


@with_flags(limits_flags, shared.connection_flags, shared.model_flags, shared.budget_flags, gate_flags)
def limits(
    scenario: ScenarioFile = None, out: Out = None, dry_run: DryRun = False, as_json: Json = False, **flags: Any
) -> None:
    """Find the size at which an assistant begins to lose rules and details."""
    if flags["baseline"]:
        raise InputError("--baseline does not apply to limits: use --fail-under, as in rule=8000, or compare")
    if dry_run:
        return show_estimate(partial(attrition.limits_estimate, scenario), flags, as_json)

    def start(out: Path, **options: Any) -> "attrition.Summary":
        attrition.limits(scenario, out=out, **options)
        return attrition.score(out)

    return play(start, out, flags, as_json, "limits", scenario)


def register(app: typer.Typer) -> None:
    app.command()(limits)
