"""score and export."""

from pathlib import Path
from typing import Annotated

import typer

import attrition
from attrition.cli.flags import Json, RunFolder
from attrition.cli.terminal import count, tell


def score(
    source: Annotated[Path, typer.Argument(metavar="RUN_OR_EVAL_DIR", help="A run, or a folder of eval_N.jsonl.")],
    patience: Annotated[int | None, typer.Option(help="Cut each session where this patience would end it.")] = None,
    as_json: Json = False,
) -> None:
    """Print the metrics of a run or an EvolIF eval folder."""
    from attrition.cli.closing import print_summary

    print_summary(attrition.score(source, patience=patience), as_json)


def export(
    folder: RunFolder, out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write eval_N.jsonl.")]
) -> None:
    """Write a run as EvolIF eval files."""
    tell(f"Wrote {count(len(attrition.export(folder, out=out)), 'session')} to {out}.")


def register(app: typer.Typer) -> None:
    app.command()(score)
    app.command()(export)
