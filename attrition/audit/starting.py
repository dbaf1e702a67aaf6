"""Starting an audit, taking a stored one up again, and only drafting one."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrition.audit.campaign import draft_rules, prompt_file_of, run_audit
from attrition.audit.drafting.writing import with_draft, write_scenario
from attrition.audit.findings import Findings, Stage
from attrition.audit.results import Audit, audit_of, audit_of_draft
from attrition.audit.settings import AuditScenario
from attrition.core.errors import InputError
from attrition.runner.continuing import resume_run
from attrition.runner.launching import launch, new_manifest
from attrition.runner.ledger import RunLedger
from attrition.runner.progress import OnProgress
from attrition.scenarios.plans import Plan
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.ownership import check_has_no_links
from attrition.store.reader import open_run
from attrition.store.writer import memory_store


async def start_audit(plan: Plan[AuditScenario], out: str | Path | None, on_progress: OnProgress | None) -> Audit:
    summary = await launch(plan, out, on_progress, play=run_audit)
    with open_run(summary.run) as run:
        audit = audit_of(run)
    assert audit
    return audit.model_copy(update={"stopped": summary.stopped})


async def resume_audit(
    folder: Path, options: Mapping[str, Any], trust: bool, on_progress: OnProgress | None
) -> Summary:
    """With a higher budget, a finished audit goes on shrinking its cases."""
    check_has_no_links(folder)
    with open_run(folder) as run:
        has_new_budget = any(options.get(name) for name in AuditScenario.budgets)
        if Findings.of(run).stage == Stage.FINISHED and not has_new_budget:
            return summarise(Results(run.path, run))
    return await resume_run(folder, options, trust, on_progress, play=run_audit)


async def draft_only(plan: Plan[AuditScenario], file: Path) -> Audit:
    if plan.settings.standing_rules:
        raise InputError("--draft writes standing_rules, and this scenario has them already")
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} exists, and is never overwritten; name a new file")
    with memory_store(new_manifest(plan), {}, ()) as store:
        ledger = RunLedger(store, plan.settings)
        draft = await draft_rules(plan, ledger, {})
    write_scenario(file, draft, with_draft(plan, draft).settings, prompt_file_of(plan))
    return audit_of_draft(draft, ledger.limits.calls, ledger.limits.cost)
