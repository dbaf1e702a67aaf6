"""CSV and its relatives, as spreadsheets save them and people type them."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import islice, pairwise

from attrition.core.errors import InputError
from attrition.core.files.documents import quoted_name
from attrition.core.files.text import MAX_FILE_BYTES, place, problem

MAX_TITLE_ROWS = 50

_log = logging.getLogger(__name__)

_SEPARATORS = ",;\t|"
_ONE_COLUMN = "\x1f"
_RULE = re.compile(r"(?::?-{3,}:?)?")
_ENDS_ON_A_NUMBER = re.compile(r"[^\d.-]\d{1,3}$")
_THOUSANDS = re.compile(r"\d{3}\b")
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class _Header:
    separator: str
    line: int
    names: list[str]
    known: int


def column_name(text: str, columns: Sequence[str]) -> str:
    """The known column that the text names in any case and spacing, or else the text in snake case."""
    words = re.findall(r"[^\W_]+", text.casefold())
    squashed = "".join(words)
    return next((name for name in columns if name.casefold().replace("_", "") == squashed), "_".join(words))


def table_rows(text: str, source: str, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Each row's first line, and its cells that are not empty by the names of their columns."""
    separators = _SEPARATORS
    if declared := _DECLARATION.match(text):
        separators, text = declared[1], text[declared.end() - 1 :]
    if not text.strip():
        return []
    with _large_cells():
        header = _find_header(text, source, separators, columns)
        rows = []
        for line, cells in _records(text, source, header.separator, strict=True):
            if line < header.line:
                _skip_title(cells, header, source, line)
            elif line == header.line:
                if twice := [name for name, times in Counter(header.names).items() if name and times > 1]:
                    raise problem(source, line, f"two columns are named {quoted_name(twice[0])}.")
            elif _repeats(header, cells, columns):
                _log.warning("%s: skipped a repeat of the header.", place(source, line))
            elif not all(_RULE.fullmatch(cell) for cell in cells):
                rows.append((line, cells))
    _check_widths(rows, header, source)
    _check_short_rows(rows, header, text, source)
    return [(line, _named_cells(cells, header, source, line)) for line, cells in rows]


@contextmanager
def _large_cells() -> Iterator[None]:
    before = csv.field_size_limit(MAX_FILE_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _records(text: str, source: str, separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not blank, each with its first line."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ", strict=strict)
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip().lstrip("\ufeff") for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        cause = 'a quoted cell is never closed, or text or a space follows its end. Write a quote inside one as "".'
        raise problem(source, line, cause) from None


def _candidates(text: str, source: str, separators: str, columns: Sequence[str], rows: int) -> Iterator[_Header]:
    for separator in separators:
        with suppress(InputError, ValueError):
            for line, cells in islice(_records(text, source, separator, strict=False), rows):
                # A long cell is no name, and may be megabytes.
                names = [column_name(cell[:200], columns) for cell in cells]
                yield _Header(separator, line, names, len(set(names) & set(columns)))


def _find_header(text: str, source: str, separators: str, columns: Sequence[str]) -> _Header:
    if not (candidates := list(_candidates(text, source, separators, columns, MAX_TITLE_ROWS + 1))):
        raise problem(source, None, "found no header row.")
    if columns:
        # Two known names make a header: a later row with more of them is data.
        best = max(candidates, key=lambda header: (min(header.known, 2), -header.line, header.known, len(header.names)))
        if not best.known:
            if late := next((row for row in _candidates(text, source, separators, columns, 10_000) if row.known), None):
                cause = f"found no header row before this one, and the limit is {MAX_TITLE_ROWS} title rows."
                raise problem(source, late.line, f"{cause} Delete the rows above it.")
            raise _no_header(candidates, source, columns)
    else:
        best = max(candidates, key=lambda header: (sum(map(bool, header.names)) > 1, -header.line, len(header.names)))
    # With one column, a comma can only be part of the text.
    return replace(best, separator=_ONE_COLUMN) if len(best.names) == 1 else best


def _no_header(candidates: list[_Header], source: str, columns: Sequence[str]) -> InputError:
    for header in candidates:
        for name in header.names[:100]:
            if nearest := get_close_matches(name, columns, n=1, cutoff=0.8):
                return problem(source, header.line, f"unknown column {quoted_name(name)}. Did you mean {nearest[0]!r}?")
    cause = f"found no header row. Start with one that names the columns, from: {', '.join(columns)}."
    return problem(source, candidates[0].line, cause)


def _skip_title(cells: list[str], header: _Header, source: str, line: int) -> None:
    if sum(map(bool, cells)) >= max(2, sum(map(bool, header.names))):
        raise problem(source, line, f"this row looks like data, but the header is below it, on line {header.line}.")
    _log.warning("%s: skipped a title above the header.", place(source, line))


def _repeats(header: _Header, cells: list[str], columns: Sequence[str]) -> bool:
    pairs = zip(cells, header.names, strict=False)
    return len(cells) == len(header.names) and all(column_name(cell[:200], columns) == name for cell, name in pairs)


def _check_widths(rows: list[tuple[int, list[str]]], header: _Header, source: str) -> None:
    """A separator after every row is a habit. One row too wide has a separator in its text, and its cells shifted."""
    width = len(header.names)
    if all(len(cells) > width for _, cells in rows):
        return
    for line, cells in rows:
        if len(cells) > width:
            hint = f"Put text that holds {header.separator!r} in double quotes."
            raise problem(source, line, f"this row has {len(cells)} cells, and the header has {width}. {hint}")


def _check_short_rows(rows: list[tuple[int, list[str]]], header: _Header, text: str, source: str) -> None:
    """Where rows leave out their last cells, a separator in the text shifts cells without making its row too wide."""
    width, separator = len(header.names), header.separator
    if separator not in ",;" or all(len(cells) >= width for _, cells in rows):
        return
    lines = text.split("\n")
    header_has_spaces = f"{separator} " in lines[header.line - 1]
    ends = [*(line for line, _ in rows[1:]), len(lines) + 1]
    for (line, cells), end in zip(rows, ends, strict=True):
        if header_has_spaces and len(cells) >= width:
            continue
        written = "\n".join(lines[line - 1 : end - 1])
        for left, right in pairwise(cells):
            if _reads_as_one_text(left, right, separator, written):
                cause = f"the {separator!r} before {quoted_name(right)} could be part of the text, or start a new cell."
                hint = f"Put text that holds {separator!r} in double quotes, or give every row all {width} cells."
                raise problem(source, line, f"{cause} {hint}")


def _reads_as_one_text(left: str, right: str, separator: str, written: str) -> bool:
    """Whether two cells stand unquoted in the `written` row as prose would: "Hello, you" or "over $1,000"."""
    if not (left and right):
        return False
    is_one_number = separator == "," and _ENDS_ON_A_NUMBER.search(left) and _THOUSANDS.match(right)
    return f"{left}{separator} {right}" in written or bool(is_one_number and f"{left},{right}" in written)


def _named_cells(cells: list[str], header: _Header, source: str, line: int) -> dict[str, str]:
    data = {}
    for index, cell in enumerate(cells):
        name = header.names[index] if index < len(header.names) else ""
        # Data frames write their row numbers in a first column without a name.
        if not cell or (index == 0 and not name and cell.isdecimal()):
            continue
        if not name:
            hint = f"Name the column, or put text that holds {header.separator!r} in double quotes."
            raise problem(source, line, f"cell {index + 1} has no name in the header on line {header.line}. {hint}")
        data[name] = cell
    return data
