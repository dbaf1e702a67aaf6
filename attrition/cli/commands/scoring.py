"""score and export."""

from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import By, Json, RunFolder, tables_named, with_flags
from attrition.cli.gating import gate_flags, split_gates
from attrition.cli.playing import resume_command
from attrition.cli.terminal import print_json, tell
from attrition.core.errors import IncompleteError
from attrition.core.words import count


@with_flags(gate_flags)
def score(
    source: Annotated[Path, typer.Argument(metavar="RUN_OR_EVAL_DIR", help="A run, or a folder of eval_N.jsonl.")],
    patience: Annotated[int | None, typer.Option(help="Cut each session where this patience would end it.")] = None,
    by: By = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Print the metrics of a run or an EvolIF eval folder."""
    from attrition.cli.closing import conclude
    from attrition.report.gating import check_gates
    from attrition.store.reader import is_run

    tables = tables_named(by)
    gates, _ = split_gates(flags)
    summary = attrition.score(source, patience=patience)
    check_gates(gates, summary.kind)
    code = conclude(summary, gates, as_json, tables, patience)
    if not summary.complete:
        finish = f" To finish: {resume_command(source)}" if summary.resumable and is_run(source) else ""
        tell(f"{summary.completed} of {summary.sessions} completed.{finish}")
    if code:
        raise typer.Exit(code)


def export(
    folder: RunFolder,
    out: Annotated[Path, typer.Option(metavar="DIR_OR_FILE", help="A folder for evolif, and otherwise a new file.")],
    form: Annotated[
        str,
        typer.Option(
            "--format",
            metavar="evolif|table|chat",
            help="eval_N.jsonl; a row for each verdict, as .csv or .jsonl; or a line of messages for each session.",
        ),
    ] = "evolif",
    as_json: Json = False,
) -> None:
    """Write a run as EvolIF eval files, a table or chat messages."""
    chosen: Any = form.strip().lower()
    try:
        written = attrition.export(folder, out=out, format=chosen)
    except KeyboardInterrupt:
        raise IncompleteError("interrupted, and nothing was written") from None
    if as_json:
        print_json({"files": list(map(str, written))})
    else:
        tell(f"Wrote {count(len(written), 'session')} to {out}." if chosen == "evolif" else f"Wrote {out}.")


def register(app: typer.Typer) -> None:
    app.command()(score)
    app.command()(export)
