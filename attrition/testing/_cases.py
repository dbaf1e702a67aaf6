"""Saved cases as tests."""

from pathlib import Path
from typing import Unpack

from attrition.api.options import ToolOptions
from attrition.core.text import safe

_EXCERPT = 500


def assert_case(
    case: str | Path,
    *,
    scenario: str | Path | None = None,
    needed: int | None = None,
    tries: int | None = None,
    **options: Unpack[ToolOptions],
) -> None:
    """Raise `AssertionError` if the case still fails. An endpoint's error raises as itself, and is never a pass."""
    __tracebackhide__ = True  # pytest then points at the caller's line.
    from attrition.api.verifying import verify

    failing = [
        f"{result.case}: {result.rule} failed {result.failed} of {result.tries} times: {result.evidence}\n"
        f"The last reply that failed: {result.answer[:_EXCERPT]!r}"
        for result in verify(case, scenario=scenario, needed=needed, tries=tries, **options).cases
        if result.still_fails
    ]
    if failing:
        raise AssertionError(safe("\n".join(failing)))
