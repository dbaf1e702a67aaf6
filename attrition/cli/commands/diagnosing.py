"""diagnose."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    Json,
    OneSession,
    Trust,
    connection_flags,
    live_tools_flags,
    model_flags,
    options_from,
    with_flags,
)
from attrition.cli.terminal import keeping_output_clean, print_json, print_table, tell
from attrition.core.text import count, safe

if TYPE_CHECKING:
    from attrition.lab.diagnosis.causes import Failure

_CONFIRMED = {"memory": "Met when asked in a fresh turn.", "ability": "Failed in a fresh turn too.", None: ""}


@with_flags(connection_flags, model_flags, live_tools_flags)
def diagnose(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, or a folder of eval files.")],
    session: OneSession = None,
    every: Annotated[bool, typer.Option("--all", help="List every failure, not one for each weakness.")] = False,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Ask each failure again in one fresh turn: memory or ability?")
    ] = False,
    max_calls: Annotated[int, typer.Option(help="The most model calls for --confirm.")] = 50,
    trust: Trust = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Say why each failure happened, and list the distinct weaknesses."""
    try:
        with keeping_output_clean():
            result = attrition.diagnose(
                folder, session=session, confirm=confirm, max_calls=max_calls, trust=trust, **options_from(flags)
            )
    except KeyboardInterrupt:
        raise attrition.IncompleteError("interrupted") from None
    if as_json:
        print_json(result)
    elif result.failures:
        _print(result, folder, every or session is not None, confirm)
    else:
        print("No rule failed.")
    if result.stopped:
        tell(f"Confirming stopped early: {result.stopped}")
        raise typer.Exit(3)


def _print(result: "attrition.Diagnosis", folder: Path, every: bool, confirm: bool) -> None:
    from attrition.lab.diagnosis.weaknesses import weakness_table
    from attrition.runner.opening import open_results
    from attrition.scenarios.kinds import kind_of
    from attrition.scoring.kinds import group_title

    with open_results(folder) as results:
        name_of = partial(group_title, kind=results.kind)
        can_shrink = results.run is not None and kind_of(results).shrinkable
    weaknesses = [weakness.titled(name_of) for weakness in result.weaknesses]
    table = weakness_table(weaknesses)
    noun = "weaknesses" if len(weaknesses) > 1 else "weakness"
    print(f"{count(len(result.failures), 'failure')}, {len(weaknesses)} distinct {noun}.")
    extra = ("memory", "ability") if confirm else ()
    rows = [
        (*row, *(w.confirmed.get(name, 0) for name in extra)) for row, w in zip(table.rows, weaknesses, strict=True)
    ]
    print_table((*table.columns, *map(str.capitalize, extra)), rows, right=(1, 2, 3, 5, 6))
    if confirm:
        print(f"Asked again in a fresh turn, with {count(result.calls, 'call')}. Memory: met there. Ability: not.\n")
    for failure in result.failures if every else (weakness.example for weakness in weaknesses):
        print(safe(_described(failure, name_of)))
    example = next((w.example for w in weaknesses if w.example.rule and w.cause != "no_witness"), None)
    if example and can_shrink:
        place = ("--session", str(example.session), "--turn", str(example.turn), "--rule", example.key)
        print(safe(f"\nKeep one as a test: {shlex.join(('attrition', 'shrink', str(folder), *place))} --out case.yaml"))


def _described(failure: "Failure", name_of: Callable[[str], str]) -> str:
    also = f"It also fits: {'; '.join(cause.label for cause in failure.also)}." if failure.also else ""
    lines = (
        f"Session {failure.session}, turn {failure.turn}, {name_of(failure.key)}: {failure.cause.label}",
        " - ".join(filter(None, (failure.rule, failure.evidence))),
        " ".join(filter(None, (failure.explanation, also, _CONFIRMED[failure.confirmed]))),
    )
    return "\n  ".join(" ".join(line.split()) for line in lines if line)


def register(app: typer.Typer) -> None:
    app.command()(diagnose)
