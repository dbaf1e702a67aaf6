"""Scoring and exporting what was played."""

from pathlib import Path
from typing import Literal, get_args

from attrition.core.errors import InputError, suggestion
from attrition.lab.diagnosis.weaknesses import with_weaknesses
from attrition.report.exports import write_chat, write_table
from attrition.runner.opening import open_results
from attrition.scenarios.evolif.formats import eval_file, write_numbered
from attrition.scenarios.kinds import kind_of, load_kinds
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.reader import open_run

ExportFormat = Literal["evolif", "table", "chat"]


def score(source: str | Path, *, patience: int | None = None) -> Summary:
    """The metrics of a run or an EvolIF eval folder. A smaller `patience` cuts each session where it would end."""
    with open_results(source) as results:
        return with_weaknesses(summarise(results, patience), patience)


def export(run: str | Path, *, out: str | Path, format: ExportFormat = "evolif") -> list[Path]:
    """Write a run for other tools, and give the files. Nothing is overwritten.

    `evolif` is a folder of `eval_N.jsonl`. `table` is one file with a row for each verdict, CSV or JSON Lines by its
    suffix. `chat` is one file with a line of OpenAI messages for each session.
    """
    if format not in get_args(ExportFormat):
        raise InputError(f"unknown format {format!r}. {suggestion(format, get_args(ExportFormat))}")
    path = Path(out)
    with open_run(run) as stored:
        if format == "evolif":
            return write_numbered(path, "eval", map(eval_file, stored.sessions()))
        if format == "table":
            write_table(stored.sessions(), path)
        else:
            load_kinds(stored.manifest.kind)
            replaces = kind_of(Results(stored.path, stored)).Settings.replaces_given_prompt
            write_chat(stored.sessions(), stored.manifest.settings.get("system_prompt", ""), replaces, path)
    return [path]
