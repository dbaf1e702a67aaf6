"""The live progress display."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrition
from attrition.cli.terminal import keeping_output_clean, tell
from attrition.core.text import amount, count

Show = Callable[["attrition.Progress"], None]
_SECONDS_BETWEEN_LINES = 15


def _status(progress: "attrition.Progress") -> str:
    sessions, turns = count(progress.sessions, "session"), count(progress.turns, "turn")
    parts = []
    if progress.sessions:  # A draft has none, and nor has most of a repair.
        parts += [f"{progress.completed} of {sessions} done", f"{turns} played, {progress.passed:,} passed"]
    if progress.calls:
        parts.append(count(progress.calls, "call"))
    if progress.tokens:
        cost = "" if progress.cost is None else f", cost {amount(progress.cost)}"
        parts.append(count(progress.tokens, "token") + cost)
    if progress.seconds_left:
        parts.append(f"about {_duration(progress.seconds_left)} left")
    return "; ".join(parts)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:,.1f} h"


@contextmanager
def showing_progress() -> Iterator[Show]:
    """A bar on a terminal, and a line now and then in a log. What a target prints goes to standard error."""
    with _bar() if sys.stderr.isatty() else _lines() as show, keeping_output_clean():
        yield show


@contextmanager
def _lines() -> Iterator[Show]:
    last = time.monotonic()

    def show(progress: "attrition.Progress") -> None:
        nonlocal last
        if time.monotonic() - last >= _SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            tell(_status(progress))

    yield show


@contextmanager
def _bar() -> Iterator[Show]:
    import rich.progress
    from rich.console import Console
    from rich.table import Column

    columns = (
        rich.progress.SpinnerColumn(),
        rich.progress.BarColumn(12),
        # The line is wider than a narrow terminal, where its end would be cut off.
        rich.progress.TextColumn("{task.description}", table_column=Column(no_wrap=False)),
        rich.progress.TimeElapsedColumn(),
    )
    with rich.progress.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Starting (a local model is downloaded on first use)", total=None)
        yield lambda now: bar.update(
            task, description=_status(now), completed=now.completed, total=now.sessions or None
        )
