"""The flags that turn a result into a pass or a failure for CI."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from attrition.core.errors import InputError

if TYPE_CHECKING:
    from attrition.scoring.gates import Gates

GATE_FAILED, INCOMPLETE = 1, 3


def gate_flags(
    fail_under: Annotated[
        list[str] | None,
        typer.Option(metavar="METRIC=VALUE", help="Exit with 1 if the metric, or rule:NAME, is lower. Repeats."),
    ] = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Exit with 1 unless shown to be no worse than this run.")
    ] = None,
    baseline_metric: Annotated[
        str | None,
        typer.Option("--metric", metavar="METRIC", help="What to hold against the baseline. [default: the pass rate]"),
    ] = None,
    margin: Annotated[
        str | None,
        typer.Option(metavar="VALUE", help="The drop to tolerate. [default: 0.05; a tenth for a count of turns]"),
    ] = None,
    junit: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the gates, and an audit's rules, as JUnit XML.")
    ] = None,
) -> None: ...


def split_gates(flags: Mapping[str, Any]) -> tuple["Gates", dict[str, Any]]:
    """The gates that were asked for, and the other flags."""
    from attrition.scoring.gates import Gates

    others = dict(flags)
    floors: dict[str, float] = {}
    for text in others.pop("fail_under", None) or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--fail-under takes METRIC=VALUE, such as isr=0.8, not {text!r}")
        name, floor = name.strip().lower(), _number(value, f"--fail-under {name}")
        floors[name] = max(floor, floors.get(name, floor))
    metric, margin = others.pop("baseline_metric", None), others.pop("margin", None)
    gates = Gates(
        fail_under=floors,
        baseline=others.pop("baseline", None),
        metric=metric and metric.lower(),
        margin=None if margin is None else _number(margin, "--margin"),
        junit=others.pop("junit", None),
    )
    return gates, others


def _number(text: str, where: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{where}: {text!r} is not a number; write a rate as 0.8") from None
