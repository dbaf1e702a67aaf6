"""Comparing runs."""

from contextlib import ExitStack
from pathlib import Path

from attrition.core.errors import InputError
from attrition.report.audit_changes import audits_in, compare_runs
from attrition.runner.opening import open_results
from attrition.scoring.comparison import Comparison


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
