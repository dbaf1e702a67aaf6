"""run, generate, resume and fork."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    DryRun,
    Json,
    Out,
    RunFolder,
    ScenarioFile,
    Trust,
    batch_flags,
    budget_flags,
    call_budget_flags,
    connection_flags,
    live_tools_flags,
    model_flags,
    options_from,
    protocol_flags,
    scale_flags,
    session_flags,
    tools_flags,
    with_flags,
)
from attrition.cli.gating import gate_flags
from attrition.cli.playing import kind_of, play, show_estimate
from attrition.cli.progress import showing_progress
from attrition.cli.terminal import tell
from attrition.core.errors import InputError
from attrition.core.text import count

_WHAT_TO_PLAY = (session_flags, batch_flags, protocol_flags)


@with_flags(
    connection_flags,
    model_flags,
    tools_flags,
    live_tools_flags,
    *_WHAT_TO_PLAY,
    scale_flags,
    budget_flags,
    gate_flags,
)
def run(
    scenario: ScenarioFile = None, out: Out = None, dry_run: DryRun = False, as_json: Json = False, **flags: Any
) -> None:
    """Play sessions against an assistant and score them."""
    if dry_run:
        show_estimate(partial(attrition.estimate, scenario), flags, as_json)
    else:
        play(partial(attrition.run, scenario), out, flags, as_json, "evolve", scenario)


@with_flags(*_WHAT_TO_PLAY, connection_flags)
def generate(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write dialog_N.jsonl.")],
    scenario: ScenarioFile = None,
    **flags: Any,
) -> None:
    """Write the messages that run would send, with no assistant."""
    with showing_progress() as on_progress:
        files = attrition.generate(scenario, out=out, on_progress=on_progress, **options_from(flags))
    tell(f"Wrote {count(len(files), 'dialog')} to {out}.")


@with_flags(
    connection_flags,
    live_tools_flags,
    scale_flags,
    budget_flags,
    call_budget_flags,
    gate_flags,
)
def resume(folder: RunFolder, trust: Trust = False, as_json: Json = False, **flags: Any) -> None:
    """Finish an incomplete run with its stored settings."""
    play(lambda out, **options: attrition.resume(out, trust=trust, **options), folder, flags, as_json, kind_of(folder))


@with_flags(
    connection_flags,
    model_flags,
    live_tools_flags,
    session_flags,
    scale_flags,
    budget_flags,
    gate_flags,
)
def fork(
    folder: RunFolder,
    session: Annotated[int, typer.Option(help="The session to fork.")],
    turn: Annotated[int, typer.Option(help="The first turn to play again.")],
    out: Out = None,
    message: Annotated[str | None, typer.Option(help="Send this in place of that turn's wording.")] = None,
    trust: Trust = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Keep a session's earlier turns, and play on in a new run."""
    if flags["baseline"]:
        raise InputError("--baseline: a fork is one session, so it cannot be paired; use --fail-under")
    start = partial(attrition.fork, folder, session=session, turn=turn, message=message, trust=trust)
    play(start, out, flags, as_json, kind_of(folder))


def register(app: typer.Typer) -> None:
    for command in (run, resume, fork, generate):
        app.command()(command)
