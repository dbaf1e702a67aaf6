"""The `audit` command. Each parameter of `audit_flags` is a flag, which `with_flags` adds to the command."""

import shlex
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    Behaviours,
    DryRun,
    Json,
    Out,
    ScenarioFile,
    SkipJudged,
    budget_flags,
    call_budget_flags,
    connection_flags,
    live_tools_flags,
    model_flags,
    option,
    options_from,
    tools_flags,
    with_flags,
)
from attrition.cli.gating import gate_flags
from attrition.cli.playing import play, show_estimate
from attrition.cli.terminal import keeping_output_clean, print_json, tell
from attrition.core.errors import InputError
from attrition.core.text import count


def audit_flags(
    seed: Annotated[int | None, option("The same seed gives the same messages. [default: 0]")] = None,
    skip_judged: SkipJudged = False,
    test_data: Annotated[Path | None, option("Test accounts, records or logs to draft tasks from.", "FILE")] = None,
    languages: Annotated[str | None, option("What the user writes in. [default: the prompt's]", "de,ja")] = None,
    behaviours: Behaviours = None,
) -> None: ...


@with_flags(
    model_flags,
    tools_flags,
    live_tools_flags,
    audit_flags,
    call_budget_flags,
    budget_flags,
    connection_flags,
    gate_flags,
)
def audit(
    scenario: ScenarioFile = None,
    draft: Annotated[Path | None, option("Write the drafted scenario there, and stop.", "FILE")] = None,
    out: Out = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Press on each rule of a system prompt, and confirm what breaks."""
    if dry_run and draft:
        raise InputError("--draft calls a model and writes a file, so it does not go with --dry-run")
    if dry_run:
        return show_estimate(partial(attrition.audit_estimate, scenario), flags, as_json)
    if draft:
        return _draft(scenario, draft, flags, as_json)

    def start(out: Path, baseline: Path | None = None, **options: Any) -> "attrition.Summary":
        stopped = attrition.audit(scenario, out=out, baseline=baseline, **options).stopped
        return attrition.score(out).model_copy(update={"stopped": stopped})

    return play(start, out, flags, as_json, "audit", scenario)


def _draft(scenario: Path | None, file: Path, flags: dict[str, Any], as_json: bool) -> None:
    from attrition.cli.findings import print_draft

    with keeping_output_clean():
        drafted = attrition.audit(scenario, draft=file, **options_from(flags))
    print_json(drafted) if as_json else print_draft(drafted)
    command = shlex.join(["attrition", "audit", str(file)])
    tell(f"Wrote {count(len(drafted.rules), 'rule')} to {file}. Read it, and then add your model's flags to: {command}")


def register(app: typer.Typer) -> None:
    app.command()(audit)
