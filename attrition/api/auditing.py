"""Auditing an assistant against the rules of its own system prompt."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from attrition.api.options import AuditOptions, take_only
from attrition.audit.baseline import with_baseline
from attrition.audit.kind import Auditing
from attrition.audit.results import Audit
from attrition.audit.settings import AuditScenario
from attrition.audit.starting import draft_only, start_audit
from attrition.core.threads import blocking
from attrition.runner.estimating import Estimate, estimate_of
from attrition.runner.progress import OnProgress
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario


async def aaudit(
    scenario: str | Path | Scenario | None = None,
    *,
    out: str | Path | None = None,
    draft: str | Path | None = None,
    baseline: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Press on each standing rule, confirm what breaks, and write cases into `out`, all within the budget.

    With no `standing_rules`, they are drafted from the system prompt. `draft` names a file for that, and stops there.
    The cases of a `baseline` audit are played first, and findings on the rules that it found broken are `known`.
    An audit that an endpoint or a budget stops returns too, with `complete` false, and `resume` finishes it.
    """
    plan = _plan_audit(scenario, options, baseline)
    if draft is not None:
        return await draft_only(plan, Path(draft))
    return await start_audit(plan, out, on_progress)


audit = blocking(aaudit)


async def aaudit_estimate(scenario: str | Path | Scenario | None = None, **options: Unpack[AuditOptions]) -> Estimate:
    """What `audit` would use if no rule broke. No model is called."""
    return await estimate_of(_plan_audit(scenario, options))


audit_estimate = blocking(aaudit_estimate)


def _plan_audit(
    scenario: str | Path | Scenario | None, options: Mapping[str, Any], baseline: str | Path | None = None
) -> Plan[AuditScenario]:
    take_only(options, AuditOptions.__optional_keys__ - {"workers", "scheduler"}, "audit does not take")
    plan = Auditing.plan(scenario, {**options, "baseline": baseline})
    return with_baseline(plan, Path(baseline)) if baseline else plan
