"""Printing. Text from users and models stays text: no escape sequence or markup in it takes effect.

If standard output or error is closed or full, a command still does its work and writes its files.
"""

import errno
import io
import json
import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from attrition.core.text import safe

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_WIDTH_IN_A_PIPE = 120
_STANDARD_OUTPUT, _STANDARD_ERROR = 1, 2
notices_shown: set[str] = set()
"""So that the closing text need not repeat them."""


def plain(text: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(safe(text), style=style)


def console() -> "Console":
    """For results. It reads no markup."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else _WIDTH_IN_A_PIPE
    return Console(markup=False, emoji=False, highlight=False, width=width)


def say(text: str, style: str = "") -> None:
    """A line of a result. The terminal does the wrapping."""
    console().print(plain(text, style), soft_wrap=True)


def tell(message: str) -> None:
    """Progress and messages go to standard error."""
    print(safe(message), file=sys.stderr, flush=True)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (notice := record.getMessage()) not in notices_shown:
            notices_shown.add(notice)
            tell(notice)


def show_notices() -> None:
    """Print what the library logs during this command."""
    notices_shown.clear()
    logger = logging.getLogger("attrition")
    logger.handlers, logger.propagate = [_Notices()], False


@contextmanager
def keeping_output_clean() -> Iterator[None]:
    """What a target or a plugin prints goes to standard error, also from its child processes and C libraries."""
    sys.stdout.flush()
    output = os.dup(_STANDARD_OUTPUT)
    os.dup2(_STANDARD_ERROR, _STANDARD_OUTPUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(output, _STANDARD_OUTPUT)
        os.close(output)


def print_json(document: Any) -> None:
    print(json.dumps(document.model_dump(mode="json") if hasattr(document, "model_dump") else document, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], *, right: Sequence[int] = ()) -> None:
    from rich import box
    from rich.table import Table

    table, output = Table(box=box.SIMPLE_HEAD, pad_edge=False), console()
    cells = [[plain(value) for value in row] for row in rows]
    for index, column in enumerate(columns):
        table.add_column(plain(column), justify="right" if index in right else "left", overflow="fold")
    # The first column names the row. A name stays whole, to be copied or searched for, unless it crowds out the rest.
    table.columns[0].no_wrap = all(row[0].cell_len <= output.width // 4 for row in cells if row)
    for row in cells:
        table.add_row(*row)
    output.print(table)


class _TolerantFile(io.FileIO):
    """It remembers a failed write, and drops the rest."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


def guard_streams() -> None:
    for number, name in enumerate(("stdout", "stderr"), 1):
        if (stream := getattr(sys, name)) is None:
            # Left closed, its descriptor would go to the next file that is opened.
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
            os.set_inheritable(number, True)
            setattr(sys, name, _guarded(number, "utf-8", by_line=False))
        elif stream is getattr(sys, f"__{name}__") and not stream.isatty():
            setattr(sys, name, _guarded(number, stream.encoding, stream.line_buffering or stream.write_through))
        elif hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")


def _guarded(number: int, encoding: str, by_line: bool) -> io.TextIOWrapper:
    buffer = io.BufferedWriter(_TolerantFile(number, "w", closefd=False))
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=by_line)


def output_failure() -> str | None:
    """Why output was lost. A reader that has had enough, such as `head`, is no failure."""
    sys.stdout.flush()
    file = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    failure = file.failure if isinstance(file, _TolerantFile) else None
    return failure.strerror if failure and failure.errno != errno.EPIPE else None
