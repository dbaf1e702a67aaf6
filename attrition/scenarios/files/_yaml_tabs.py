"""Spaces for the tabs that indent YAML. Tabs that are part of a text stay."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

_EDITOR_WIDTHS = (2, 4, 8)
_MARGIN = re.compile(r"(?:[ \t]|-(?=[ \t]))*+")


def has_tab_margin(line: str) -> bool:
    return "\t" in _margin(line)


def tab_widths(lines: Sequence[str]) -> list[int]:
    """How wide a tab may have looked to the writer: as in an editor, or as the file's own indentation."""
    own = min((spaces for line in lines if line.strip() and (spaces := _spaces(line))), default=0)
    return sorted({*_EDITOR_WIDTHS, *([own] if 0 < own < max(_EDITOR_WIDTHS) else [])})


def spaced(line: str, width: int) -> str:
    margin = _margin(line)
    if "\t" not in margin:
        return line
    return margin.expandtabs(width) + line[len(margin) :] if line.strip(" \t") else ""


def with_text_tabs(lines: Sequence[str], spaced_lines: Sequence[str], scalars: Iterable[Any], width: int) -> list[str]:
    """The spaced lines, with the tabs put back that these scalars of theirs hold as text."""
    restored = list(spaced_lines)
    for scalar in scalars:
        end = scalar.end_mark
        inside = range(scalar.start_mark.line + 1, end.line + bool(end.column))
        indent = _block_indent(scalar.value, (spaced_lines[i] for i in inside)) if scalar.style in ("|", ">") else None
        for index in inside:
            # Other scalars fold their lines, and drop all the space that starts one.
            column = _spaces(spaced_lines[index]) if indent is None else indent
            restored[index] = _spaced_up_to(column, lines[index], width)
    return restored


def _margin(line: str) -> str:
    match = _MARGIN.match(line)
    return match[0] if match else ""


def _spaces(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _block_indent(value: str, lines: Iterable[str]) -> int | None:
    written, read = (next((line for line in text if line.strip(" ")), "") for text in (lines, value.split("\n")))
    return _spaces(written) - _spaces(read) if written else None


def _spaced_up_to(indent: int, line: str, width: int) -> str:
    column = used = 0
    while column < indent and line[used : used + 1] in (" ", "\t"):
        column += width - column % width if line[used] == "\t" else 1
        used += 1
    return " " * column + line[used:] if line[used:] else ""
