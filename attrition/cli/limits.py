"""What `limits` found, in the terminal."""

import math
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from attrition.cli.terminal import say

if TYPE_CHECKING:
    from attrition.memory.abilities import Limit, Limits

_COLUMNS = 30


def limits_at(run: str | Path, kind: str) -> "Limits | None":
    """Other kinds of run do not wait for these imports."""
    if kind != "limits":
        return None
    from attrition.memory.abilities import limits_of
    from attrition.store.reader import open_run

    with open_run(run) as stored:
        return limits_of(stored)


def print_limits(found: "Limits") -> None:
    for limit in found.limits:
        say(f"{limit.ability}: {limit.sentence}", "bold")
        if limit.tried:
            say(f"  {limit.tried[0].size:>5,} {_plot(limit)} {limit.tried[-1].size:,} {limit.unit}")
    if any(limit.tried for limit in found.limits):
        say("At each size, + is mostly right, x is not, and ? got no verdict. The scale is logarithmic.")
    if any(limit.case for limit in found.limits):
        say(f"Play the failures again: attrition verify {shlex.quote(str(Path(found.run, 'cases')))} --model MODEL")


def _plot(limit: "Limit") -> str:
    smallest = limit.tried[0].size
    span = math.log(limit.tried[-1].size / smallest) or 1
    passed, failed, marks = [0] * _COLUMNS, [0] * _COLUMNS, ["."] * _COLUMNS
    for each in limit.tried:
        column = round((_COLUMNS - 1) * math.log(each.size / smallest) / span)
        passed[column] += each.passed
        failed[column] += each.failed
        marks[column] = "+" if passed[column] > failed[column] else "x" if failed[column] else "?"
    return "".join(marks)
