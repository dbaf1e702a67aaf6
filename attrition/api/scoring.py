"""Scoring what was played: one run, a comparison of several, gates for CI, and exports."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, get_args

from attrition.core.errors import InputError, suggestion
from attrition.lab.diagnosis.weaknesses import with_weaknesses
from attrition.report.audit_changes import audits_in, compare_runs
from attrition.report.exports import write_chat, write_table
from attrition.report.gating import apply_gates, check_gates
from attrition.runner.opening import open_results
from attrition.scenarios.evolif.formats import eval_file, write_numbered
from attrition.scenarios.kinds import kind_of, load_kinds
from attrition.scoring.comparison import Comparison
from attrition.scoring.gates import GateResult, Gates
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


def compare(*sources: str | Path, metric: str | None = None, patience: int | None = None) -> Comparison:
    """Rank runs and EvolIF eval folders by `metric`, and pair those that were sent the same messages.

    In each pair, the one given first is the baseline. `patience` cuts every session where it would have ended.
    A pair of audits also has `changes`, each rule's result before and after.
    """
    if not sources:
        raise InputError("name the runs to compare")
    with ExitStack() as stack:
        results = [stack.enter_context(open_results(source)) for source in sources]
        return compare_runs(results, audits_in(results), metric and metric.lower(), patience)


def gate(
    source: str | Path | Summary,
    *,
    fail_under: Mapping[str, float] | None = None,
    baseline: str | Path | None = None,
    metric: str | None = None,
    margin: float | None = None,
    junit: str | Path | None = None,
    patience: int | None = None,
) -> GateResult:
    """Check that a run is complete, reaches each floor, and is no worse than the baseline by more than the margin.

    `metric` is the one held against the baseline, by default the pass rate. The result is true if all passed.
    An audit with no floor and no baseline passes only if its rules held.
    """
    run = source.run if isinstance(source, Summary) else source
    summary = source if isinstance(source, Summary) and patience is None else score(run, patience=patience)
    baseline_path, junit_path = (None if path is None else Path(path) for path in (baseline, junit))
    gates = Gates(fail_under or {}, baseline_path, metric, margin, junit_path)
    check_gates(gates, summary.kind)
    return apply_gates(summary, gates, patience)
