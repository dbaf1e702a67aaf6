"""Repairing a system prompt after an audit, and proving the repair."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from attrition.api.options import RepairOptions, take_only
from attrition.audit.repair.results import Repair
from attrition.audit.repair.starting import plan_repair, start_repair
from attrition.audit.settings import AuditScenario
from attrition.core.threads import blocking
from attrition.runner.estimating import Estimate, estimate_of
from attrition.runner.progress import OnProgress
from attrition.scenarios.plans import Plan


async def arepair(
    run: str | Path,
    *,
    out: str | Path | None = None,
    try_file: str | Path | None = None,
    trust: bool = False,
    on_progress: OnProgress | None = None,
    **options: Unpack[RepairOptions],
) -> Repair:
    """Find a small edit of a finished audit's prompt, and prove it on conversations that it was not chosen on.

    The user model writes the edits, unless `try_file` names an edited prompt of your own. Your files are never changed.
    A repair that an endpoint or a budget stops returns too, with `complete` false, and `resume` finishes it.
    """
    return await start_repair(_planned(run, try_file, trust, options), out, on_progress)


repair = blocking(arepair)


async def arepair_estimate(
    run: str | Path, *, try_file: str | Path | None = None, trust: bool = False, **options: Unpack[RepairOptions]
) -> Estimate:
    """What `repair` would use if its first edit held. No model is called."""
    return await estimate_of(_planned(run, try_file, trust, options))


repair_estimate = blocking(arepair_estimate)


def _planned(
    run: str | Path, try_file: str | Path | None, trust: bool, options: Mapping[str, Any]
) -> Plan[AuditScenario]:
    take_only(options, RepairOptions.__optional_keys__ - {"workers", "scheduler"}, "repair does not take")
    return plan_repair(Path(run), Path(try_file) if try_file else None, options, trust)
