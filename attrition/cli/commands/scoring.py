"""score, compare, report and export."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import attrition
from attrition.cli.flags import By, Json, RunFolder, tables_named, with_flags
from attrition.cli.gating import gate_flags, split_gates
from attrition.cli.playing import resume_command
from attrition.cli.terminal import print_json, tell
from attrition.core.errors import IncompleteError, InputError, suggestion
from attrition.core.text import count

_FORMATS = ("terminal", "markdown", "csv", "json")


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


def compare(
    sources: Annotated[
        list[Path], typer.Argument(metavar="RUN RUN...", help="Runs or EvolIF eval folders, the baseline first.")
    ],
    metric: Annotated[
        str | None, typer.Option("--metric", metavar="METRIC", help="What to rank by. [default: the pass rate]")
    ] = None,
    patience: Annotated[int | None, typer.Option(help="Cut each session where this patience would end it.")] = None,
    format: Annotated[str | None, typer.Option(metavar="|".join(_FORMATS), help="[default: terminal]")] = None,
    as_json: Json = False,
) -> None:
    """Rank runs, and say whether they differ by more than noise."""
    from attrition.cli.leaderboard import print_comparison
    from attrition.report.leaderboard import as_csv, as_markdown

    chosen = (format or ("json" if as_json else "terminal")).lower()
    chosen = "markdown" if chosen == "md" else chosen
    if chosen not in _FORMATS:
        raise InputError(f"--format: unknown format {format!r}. {suggestion(chosen, _FORMATS)}")
    if as_json and chosen != "json":
        raise InputError(f"give --json or --format {chosen}, not both")
    comparison = attrition.compare(*sources, metric=metric, patience=patience)
    if chosen == "json":
        print_json(comparison)
    elif chosen == "terminal":
        print_comparison(comparison)
    else:
        print((as_csv if chosen == "csv" else as_markdown)(comparison), end="")


def report(
    sources: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Runs or eval folders. The first is the baseline.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")] = Path("report.html"),
    metric: Annotated[str | None, typer.Option(help="What to rank by. [default: as in compare]")] = None,
    plots: Annotated[Path | None, typer.Option(metavar="DIR", help="Also save each plot here.")] = None,
    plot_format: Annotated[Literal["svg", "png"] | None, typer.Option(help="For --plots. [default: svg]")] = None,
    as_json: Json = False,
) -> None:
    """Write one HTML page with scores, plots and every transcript. It works offline."""
    if plot_format and plots is None:
        raise InputError("--plot-format needs --plots DIR")
    page, *saved = attrition.report(*sources, out=out, metric=metric, plots=plots, plot_format=plot_format or "svg")
    if as_json:
        print_json({"report": str(page), "plots": list(map(str, saved))})
    tell(f"Wrote {page}" + ("." if plots is None else f", and {count(len(saved), 'plot')} in {plots}."))


def register(app: typer.Typer) -> None:
    for command in (score, compare, report, export):
        app.command()(command)
