"""A comparison as rows of text, as Markdown and as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from attrition.core.text import safe
from attrition.scoring.comparison import PAPER_COLUMNS, Comparison, Difference, Pair, Standing, column_labels
from attrition.scoring.metrics import Label
from attrition.scoring.wording import RATE, figure, signed, signed_span, span

_DIFFERENCE_COLUMNS = ("Run", "Baseline", "Difference", "95% interval", "Verdict")
_MARKDOWN_MARKS = re.compile(r"[\\`*\[\]<>|&~$!#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def _columns(comparison: Comparison) -> list[str]:
    return ["#", "Run", "Sessions", *(PAPER_COLUMNS.get(name, name) for name in comparison.columns)]


def identity_of(row: Standing) -> list[str]:
    sessions = str(row.sessions) if row.completed == row.sessions else f"{row.completed} of {row.sessions}"
    return [str(row.rank or "-"), f"{row.name} *" if row.flags else row.name, sessions]


def has_leaderboard(comparison: Comparison) -> bool:
    return not (comparison.pairs and comparison.is_about_rules)


def legend_of(comparison: Comparison) -> Iterator[str]:
    if has_leaderboard(comparison):
        yield f"Ranked by {column_labels(comparison)[comparison.metric].title.lower()} ({comparison.metric})."
    if any(pair.flags or not pair.paired for pair in comparison.pairs if not pair.changes):
        yield "Not all of these runs are like for like; see below."
    if censored := [f"{row.name}: {row.censored}" for row in comparison.leaderboard if row.summary.patience_left]:
        yield f"Some sessions ended with patience left, so turn counts are lower bounds ({'; '.join(censored)})."
    yield from (f"* {row.name}: {flag}." for row in comparison.leaderboard for flag in row.flags)


def _cells(found: Difference, label: Label) -> list[str]:
    values = figure(found.run, label), figure(found.baseline, label), signed(found.difference, label)
    return [*values, signed_span(found.interval, label), found.reading]


def differences_of(comparison: Comparison, pair: Pair) -> Iterator[tuple[list[str], list[list[str]]]]:
    """Columns and rows. Only for the first pair of each run, so that they do not grow with the square of the runs."""
    if not pair.paired or pair is not next(each for each in comparison.pairs if each.run == pair.run and each.paired):
        return
    metrics = [
        [label.title, *_cells(found, label), name]
        for name, label in column_labels(comparison).items()
        if (found := pair.differences.get(name))
    ]
    if metrics:
        yield ["", *_DIFFERENCE_COLUMNS, "Metric"], metrics
    if rules := pair.changed_rules:
        rows = [[found.title, *_cells(found, RATE)] for found in rules]
        yield [rules[0].heading, *_DIFFERENCE_COLUMNS], rows


def changes_of(pair: Pair) -> tuple[list[str], list[list[str]]]:
    """Columns and rows, for a pair of audits."""
    rows = [[each.name, each.before or "-", each.after or "-", each.reading] for each in pair.changes]
    return ["Rule", f"Before: {pair.baseline}", f"After: {pair.run}", "Change"], rows


def unlike(pair: Pair) -> str:
    return f"Not like for like: {'; '.join(pair.flags)}."


def _escaped(text: str) -> str:
    return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(safe(text).split()))


def _markdown_table(columns: Sequence[str], rows: Iterable[Sequence[str]], right: range) -> str:
    rule = ["---:" if index in right else "---" for index in range(len(columns))]
    lines = [map(_escaped, columns), rule, *(map(_escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _paragraph(text: str) -> str:
    """A name at the start of a line must not open a list."""
    return re.sub(r"^(\d*)([-+.)])", r"\1\\\2", _escaped(text))


def _conclusion(pair: Pair) -> Iterator[str]:
    yield f"**{_escaped(pair.sentence)}**"
    if pair.rules_sentence:
        yield _paragraph(pair.rules_sentence)
    if pair.flags:
        yield _paragraph(unlike(pair))


def as_markdown(comparison: Comparison) -> str:
    labels, columns = column_labels(comparison), _columns(comparison)

    def cell(row: Standing, name: str) -> str:
        interval = row.intervals[name]
        return figure(row.metrics[name], labels[name]) + (f" ({span(interval, labels[name])})" if interval else "")

    rows = ([*identity_of(row), *(cell(row, name) for name in labels)] for row in comparison.leaderboard)
    blocks = []
    for pair in comparison.pairs:
        if pair.changes:
            blocks += [_markdown_table(*changes_of(pair), range(0)), *_conclusion(pair)]
    if has_leaderboard(comparison):
        blocks += [_markdown_table(columns, rows, range(2, len(columns))), "95% intervals are in brackets."]
    blocks += map(_paragraph, legend_of(comparison))
    for pair in comparison.pairs:
        if not pair.changes:
            blocks += _conclusion(pair)
            blocks += (_markdown_table(*table, range(1, 5)) for table in differences_of(comparison, pair))
    return "\n\n".join(blocks) + "\n"


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts with one of these, and some split a cell at a semicolon or a tab."""
    return re.sub(r"(^|[;\t\n])(?=[\s\"]*[=+\-@＝＋－＠])", r"\1'", safe(text))


def as_csv(comparison: Comparison) -> str:
    """One row a run, with unrounded figures. The difference is from the first run that it is paired with."""
    names, metric, text = comparison.columns, comparison.metric, io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    ends = [f"{name}_{end}" for name in names for end in ("low", "high")]
    paired = ["baseline", *(f"{metric}_difference{end}" for end in ("", "_low", "_high")), "verdict"]
    writer.writerow(["rank", "name", "run", "sessions", "completed", *names, *ends, *paired, "flags"])
    for row in comparison.leaderboard:
        pairs = [pair for pair in comparison.pairs if pair.run == row.name]
        cells: list[object] = [row.rank, row.name, row.run, row.sessions, row.completed]
        cells += [row.metrics[name] for name in names]
        cells += [end for name in names for end in row.intervals[name] or (None, None)]
        if pair := next((pair for pair in pairs if metric in pair.differences), None):
            found = pair.differences[metric]
            cells += [pair.baseline, found.difference, *(found.interval or (None, None)), found.verdict]
        else:
            cells += [None] * len(paired)
        flags = [*row.flags, *(pair.sentence for pair in pairs if pair.changes or not pair.paired)]
        flags += [f"unlike {pair.baseline} in {flag}" for pair in pairs for flag in pair.flags]
        writer.writerow(inert(cell) if isinstance(cell, str) else cell for cell in (*cells, " | ".join(flags)))
    return text.getvalue()
