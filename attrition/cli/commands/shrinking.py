"""shrink and verify."""

import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    Json,
    RunFolder,
    Trust,
    connection_flags,
    live_tools_flags,
    model_flags,
    options_from,
    tools_flags,
    with_flags,
)
from attrition.cli.terminal import keeping_output_clean, print_json, tell
from attrition.core.errors import IncompleteError
from attrition.core.text import count, safe

Needed = Annotated[
    int | None,
    typer.Option(
        "--needed", "-k", help="Failures that confirm a case. [default: most tries; 1 for a code-checked push]"
    ),
]
Tries = Annotated[int | None, typer.Option("--tries", "-n", help="The most tries of a case. [default: 3]")]


@contextmanager
def _calling_models(as_json: bool, saved: Path | None = None) -> Iterator[None]:
    notices = logging.getLogger("attrition")
    level = notices.level
    notices.setLevel(logging.INFO)
    try:
        with keeping_output_clean():
            yield
    except (KeyboardInterrupt, IncompleteError) as stop:
        kept = f" The smallest case so far is in {saved}; its note says if it is confirmed."
        kept = kept if saved and saved.exists() else ""
        cause = str(stop) if isinstance(stop, IncompleteError) else f"interrupted.{kept}"
        if as_json:
            from attrition.core.secrets import redact

            print_json({"error": redact(cause)})
        raise IncompleteError(cause) from None
    finally:
        notices.setLevel(level)


@with_flags(connection_flags, model_flags, live_tools_flags)
def shrink(
    folder: RunFolder,
    session: Annotated[int, typer.Option(help="The session that failed.")],
    turn: Annotated[int, typer.Option(help="The turn that failed.")],
    out: Annotated[Path, typer.Option(metavar="CASE", help="A new file for the case.")],
    rule: Annotated[str | None, typer.Option(help="Which failed rule. [default: the one that broke last]")] = None,
    needed: Needed = None,
    tries: Tries = None,
    max_calls: Annotated[int, typer.Option(help="The most calls, to all models together.")] = 400,
    trust: Trust = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Cut a failure down to a small case that still fails for the same cause."""
    search: dict[str, Any] = {"rule": rule, "needed": needed, "tries": tries, "max_calls": max_calls, "trust": trust}
    with _calling_models(as_json, out):
        result = attrition.shrink(folder, session=session, turn=turn, out=out, **search, **options_from(flags))
    what, calls = f"{result.rule}, {result.cause.label}", count(result.calls, "call")
    if as_json:
        print_json(result)
    elif result.turns_after:
        print(safe(f"From {count(result.turns_before, 'turn')} to {result.turns_after}, in {calls}: {what}."))
        print(safe(f"Play it again: attrition verify {shlex.quote(str(out))} --model MODEL"))
    if result.turns_after is None:
        tell(f"The failure ({what}) did not come again often enough in {calls}, so no case was written.")
        tell("For a rare failure, try --needed 1 --tries 5.")
        raise typer.Exit(1)
    if not result.minimal:
        tell("The calls ran out, so a smaller case may exist. To look for it, raise --max-calls.")


@with_flags(connection_flags, model_flags, tools_flags, live_tools_flags)
def verify(
    cases: Annotated[list[Path], typer.Argument(metavar="CASE...", help="Case files, or folders of them.")],
    scenario: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the models, and any prompt and tools, from this scenario.")
    ] = None,
    needed: Needed = None,
    tries: Tries = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Play saved cases against a model. Exits with 1 if one still fails."""
    with _calling_models(as_json):
        result = attrition.verify(*cases, scenario=scenario, needed=needed, tries=tries, **options_from(flags))
    if as_json:
        print_json(result)
    else:
        for each in result.cases:
            tally = f"{each.rule} failed {each.failed} of {count(each.tries, 'time')}"
            if each.unclear:
                tally += f", and was unclear {count(each.unclear, 'time')}"
            causes = ", or ".join(cause.label for cause in (each.cause, *each.also) if cause)
            why = f" ({causes}: {' '.join(each.evidence.split())})" if causes else ""
            print(safe(f"{'FAILS' if each.still_fails else 'ok   '} {each.case}: {tally}{why}"))
        print(f"Still failing: {result.still_failing} of {len(result.cases)}, in {count(result.calls, 'call')}.")
    raise typer.Exit(1 if result.still_failing else 0)


def register(app: typer.Typer) -> None:
    for command in (shrink, verify):
        app.command()(command)
