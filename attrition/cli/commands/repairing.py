"""repair."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    DryRun,
    Json,
    Out,
    Trust,
    budget_flags,
    connection_flags,
    live_tools_flags,
    model_flags,
    option,
    with_flags,
)
from attrition.cli.playing import play, show_estimate


def repair_flags(
    try_file: Annotated[Path | None, option("Test your own edited prompt.", "FILE", ("--try",))] = None,
    max_calls: Annotated[
        int | None, option("The most calls, to all models together. [default: 600, or 80 a rule]")
    ] = None,
    trust: Trust = False,
) -> None: ...


@with_flags(repair_flags, model_flags, live_tools_flags, budget_flags, connection_flags)
def repair(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A finished audit's folder.")],
    out: Out = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Edit the prompt to mend an audit's findings, and prove the edit."""
    if dry_run:
        return show_estimate(partial(attrition.repair_estimate, folder), flags, as_json)

    def start(out: Path, **options: Any) -> "attrition.Summary":
        stopped = attrition.repair(folder, out=out, **options).stopped
        return attrition.score(out).model_copy(update={"stopped": stopped})

    return play(start, out, flags, as_json, "repair")


def register(app: typer.Typer) -> None:
    app.command()(repair)
