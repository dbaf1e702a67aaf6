"""Gates for CI."""

from collections.abc import Mapping
from pathlib import Path

from attrition.api.scoring import score
from attrition.report.gating import apply_gates, check_gates
from attrition.scoring.gates import GateResult, Gates
from attrition.scoring.summary import Summary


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
