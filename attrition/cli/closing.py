"""The closing table."""

import shlex
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from attrition.cli.findings import audit_at, print_audit
from attrition.cli.gating import GATE_FAILED, INCOMPLETE
from attrition.cli.limits import limits_at, print_limits
from attrition.cli.repairs import print_repair, repair_at
from attrition.cli.terminal import console, notices_shown, print_json, print_table, say, tell
from attrition.core.text import count
from attrition.report.gating import apply_gates
from attrition.scoring.breakdowns import DIMENSIONS
from attrition.scoring.gates import GateResult, Gates
from attrition.scoring.kinds import EVAL, metric_sets, scoring_of
from attrition.scoring.metrics import EXPECTED, Table
from attrition.scoring.summary import Summary
from attrition.scoring.wording import (
    EXPECTATIONS_APART,
    RATE,
    figure,
    left_out,
    number_columns,
    remarks,
    span,
    survival_table,
    usage_in_words,
)

_ROWS_SHOWN, _GROUPS_NAMED = 20, 3
_WIDTH_FOR_MEANINGS = 100


def conclude(summary: Summary, gates: Gates, as_json: bool, by: Iterable[str], patience: int | None = None) -> int:
    """Print the result, its gates and the tables named in `by`, and give the exit code that the gates call for."""
    if not as_json:
        _print_summary(summary, gates.baseline)
    result = apply_gates(summary, gates, patience) if gates.asked else None
    if as_json:
        _print_as_json(summary, result, gates.baseline)
    if result is not None:
        tell(str(result))
    for name in () if as_json else by:
        _print_breakdown(summary, name)
    if result is None or result.passed:
        return 0
    return INCOMPLETE if result.incomplete else GATE_FAILED


def _print_as_json(summary: Summary, gates: GateResult | None, baseline: Path | None) -> None:
    extra = {} if gates is None else {"gates": gates.model_dump(mode="json")}
    if audit := audit_at(summary.run, summary.kind, baseline):
        extra |= audit.model_dump(mode="json")
    if repair := repair_at(summary.run, summary.kind):
        extra |= repair.model_dump(mode="json")
    if limits := limits_at(summary.run, summary.kind):
        extra |= limits.model_dump(mode="json")
    print_json(summary.model_dump(mode="json") | extra)


def _print_summary(summary: Summary, baseline: Path | None) -> None:
    if repair := repair_at(summary.run, summary.kind):
        print_repair(repair)
        return
    if limits := limits_at(summary.run, summary.kind):
        print_limits(limits)
        for line in (*left_out(summary), *usage_in_words(summary), *summary.notes):
            if line not in notices_shown:
                say(line)
        say(f"Read it: attrition show {shlex.quote(summary.run)}")
        return
    if audit := audit_at(summary.run, summary.kind, baseline):
        print_audit(audit)
    heading = f"{summary.completed} of {summary.sessions} completed, {count(summary.turns, 'scored turn')}"
    say(f"{summary.model or summary.run}: {heading}", "bold")
    if summary.completed and not audit:
        if summary.recall:
            say(summary.recall.sentence, "bold")
        _print_metrics(summary, narrow=console().width < _WIDTH_FOR_MEANINGS)
        if summary.metrics["expected"] is not None:
            say(EXPECTATIONS_APART)
        if summary.recall:
            _print_breakdown(summary, "distance")
        for table in summary.tables:
            _print_titled(table, _ROWS_SHOWN)
    for line in (*(() if audit else _findings(summary)), *remarks(summary)):
        if line not in notices_shown:
            say(line)
    if summary.kind != EVAL:
        say(f"Read it: attrition show {shlex.quote(summary.run)}")


def _print_metrics(summary: Summary, narrow: bool) -> None:
    """On a narrow screen each meaning stands under its title."""
    leading = metric_sets(summary.kind)[0]
    labels, fair = leading.labels, summary.metrics_with_witness
    if leading.optional:
        labels = {name: label for name, label in labels.items() if summary.metrics[name] is not None} or labels
    if summary.metrics["expected"] is not None:
        labels = {**EXPECTED.labels, **labels}
    columns = {
        "": [f"{label.title}\n  {label.meaning}" if narrow else label.title for label in labels.values()],
        "Result": [figure(summary.metrics[name], label) for name, label in labels.items()],
        "95% interval": [span(summary.intervals[name], label) for name, label in labels.items()],
        "Solvable only": [figure(fair.get(name), label) for name, label in labels.items()] if fair else [],
        "Meaning": [] if narrow else [label.meaning for label in labels.values()],
        "Metric": list(labels),
    }
    shown = {title: cells for title, cells in columns.items() if cells}
    print_table(list(shown), zip(*shown.values(), strict=True), right=range(1, 3 + bool(fair)))


def _print_titled(table: Table, most: int | None = None) -> None:
    rows = [["n/a" if cell is None else cell for cell in row] for row in table.rows[:most]]
    say(table.title, "bold")
    print_table(table.columns, rows, right=number_columns(replace(table, rows=rows)))
    if more := len(table.rows) - len(rows):
        say(f"And {count(more, 'more row')}, which --json and the report have.\n")


def _findings(summary: Summary) -> Iterator[str]:
    for name, lead in (("behaviour", "Expectations met"), ("rule", "Standing rules met")):
        if rows := summary.breakdowns[name]:
            yield f"{lead}: " + ", ".join(f"{row.key} ({row.passed:,} of {row.total:,})" for row in rows) + "."
    if scoring_of(summary.kind).metrics:
        return
    if summary.survival.median is not None and summary.completed > 1:
        yield f"Half of the users have given up by turn {summary.survival.median}."
    if failing := [row for row in summary.breakdowns["group"] if row.rate < 1][:_GROUPS_NAMED]:
        yield "Met least often: " + ", ".join(f"{row.key} ({row.passed:,} of {row.total:,})" for row in failing) + "."


def _print_breakdown(summary: Summary, name: str) -> None:
    """`name` is a dimension, or "survival"."""
    console().print()
    if name == "survival":
        _print_titled(survival_table(summary))
        return
    dimension = DIMENSIONS[name]
    rows: list[list[str | int]] = [
        [r.key, r.passed, r.total, f"{r.rate:.1%}", span(r.interval, RATE)] for r in summary.breakdowns[name]
    ]
    columns = [dimension.title, "Passed", dimension.counts.capitalize(), "Rate", "95% interval"]
    _print_titled(Table(f"By {name}", columns, rows))
