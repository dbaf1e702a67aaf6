"""import."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import By, Json, Out, Plugins, option, tables_named, with_flags
from attrition.cli.gating import gate_flags
from attrition.cli.playing import play


def _checking_flags(
    system_prompt_file: Annotated[
        Path | None, option("For conversations that hold none of their own.", "FILE", ("--system-prompt",))
    ] = None,
    judge_model: Annotated[str | None, option("A model that grades what code cannot check.")] = None,
    judge_base_url: Annotated[str | None, option("[default: $OPENAI_BASE_URL]", "URL")] = None,
    judge_api_key_env: Annotated[str | None, option("The variable with its key.", "NAME")] = None,
    skip_judged: Annotated[bool, typer.Option("--skip-judged", help="Leave out rules that need a judge.")] = False,
    concurrency: Annotated[int | None, option("Conversations that are judged at once. [default: 16]")] = None,
    max_tokens_total: Annotated[int | None, option("Stop, resumably, after this many of the judge's tokens.")] = None,
    max_cost: Annotated[float | None, option("Stop, resumably, after this cost.")] = None,
    plugins: Plugins = None,
    plugin_timeout: Annotated[float | None, option("For one call of a plugin's code. [default: 60]", "SECONDS")] = None,
) -> None: ...


@with_flags(_checking_flags, gate_flags)
def import_logs(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Logs, as JSON, JSON Lines or CSV.")],
    scenario: Annotated[Path, typer.Option(metavar="SCENARIO.yaml", help="Holds the standing rules.")],
    out: Out = None,
    by: By = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Check chat logs against standing rules, with no assistant."""
    start = partial(attrition.import_logs, *files, scenario=scenario)
    play(start, out, flags, as_json, "logs", scenario, tables_named(by))


def register(app: typer.Typer) -> None:
    app.command("import")(import_logs)
