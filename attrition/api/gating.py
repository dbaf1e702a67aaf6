"""Gates for CI."""

import os
from pathlib import Path

from attrition._errors import InputError
from attrition.analysis.gates import GateResult, Gates, check_amount, completeness, floor_check, known_label
from attrition.analysis.junit import junit_xml
from attrition.analysis.metrics import labels_of
from attrition.analysis.summary import Summary


def check_gates(gates: Gates, kind: str | None) -> None:
    """Refuse what is wrong whatever the result, so that a slip costs no calls."""
    labels = labels_of(kind)
    for name, floor in gates.fail_under.items():
        check_amount(floor, known_label(name, labels, "--fail-under"), f"--fail-under {name}")
    if gates.junit:
        _check_writable(gates.junit)


def _check_writable(file: Path) -> None:
    try:
        nearest = next(path for path in (file, *file.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"--junit: cannot write {file}: {error.strerror}") from None
    if nearest.is_dir() == (nearest == file):
        raise InputError(f"--junit: cannot write {file}: {nearest} is {'' if nearest == file else 'not '}a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"--junit: cannot write {file}: permission denied")


def apply_gates(summary: Summary, gates: Gates, patience: int | None = None) -> GateResult:
    check_gates(gates, summary.kind)
    checks = [completeness(summary), *(floor_check(summary, name, floor) for name, floor in gates.fail_under.items())]
    result = GateResult(passed=all(check.passed for check in checks), checks=tuple(checks))
    if gates.junit:
        try:
            gates.junit.parent.mkdir(parents=True, exist_ok=True)
            gates.junit.write_bytes(junit_xml(summary, result))
        except OSError as error:
            raise InputError(f"--junit: cannot write {gates.junit}: {error.strerror}") from None
    return result
