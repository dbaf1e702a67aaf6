"""Planning a repair from a stored audit, starting it, and taking it up again."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.audit.repair.campaign import carry_out
from attrition.audit.repair.conversations import saved_finding
from attrition.audit.repair.kind import TASK, Repairing, RepairTask
from attrition.audit.repair.results import Conclusion, Repair, repair_of
from attrition.audit.results import audit_of
from attrition.audit.settings import CALLS_A_RULE, FEWEST_CALLS, AuditScenario
from attrition.core.errors import InputError
from attrition.core.files import read_text
from attrition.core.secrets import redact
from attrition.core.seeding import derived_rng
from attrition.runner.continuing import resume_run
from attrition.runner.launching import launch
from attrition.runner.progress import OnProgress
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.plans import Plan
from attrition.scenarios.tools import TOOLS, check_goes_on_alike
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.ownership import check_has_no_links
from attrition.store.reader import open_run

_AUDITS_WORTH_OF_CALLS = 2
"""The default budget, since a proof plays two prompts."""
_SEEDS = 2**31


def plan_repair(audit: Path, edited: Path | None, options: Mapping[str, Any], trust: bool) -> Plan[AuditScenario]:
    """`edited` is the owner's own edited prompt."""
    with open_run(audit) as run:
        found = None if run.manifest.lineage else audit_of(run)
        if found is None:
            raise InputError(f"{audit} is not an audit, and a repair starts from one")
        if not found.complete:
            more_calls = f" --max-calls {found.calls_needed}" if found.calls_needed else ""
            raise InputError(f"the audit is not finished. To finish it: attrition resume {audit}{more_calls}")
        if not found.confirmed:
            raise InputError("the audit confirmed no finding, so there is nothing to repair")
        plan: Plan[AuditScenario] = live_plan(run, options, trust=trust)
        saved = tuple(saved_finding(run, finding, plan.settings) for finding in found.confirmed)
        audited_prompt = run.manifest.settings.get("system_prompt", "")
    settings = plan.settings
    _check_prompt(settings, audited_prompt)
    check_goes_on_alike(plan)
    if edited is None and settings.role_of_user is None:
        raise InputError("give --user-model, to have a model write edits, or --try FILE, to test your own")
    task = RepairTask(saved=saved, owners_prompt=_owners_prompt(edited) if edited else None)
    inputs = {name: plan.inputs[name] for name in (TOOLS, "controls") if name in plan.inputs}
    inputs[TASK] = task.model_dump(mode="json", exclude_defaults=True)
    calls = _AUDITS_WORTH_OF_CALLS * max(FEWEST_CALLS, CALLS_A_RULE * len(settings.standing_rules))
    budgets = {name: options.get(name) for name in settings.budgets} | {"max_calls": options.get("max_calls") or calls}
    plan = replace(plan, kind=Repairing.id, inputs=inputs, sources={}, notes=()).departing(Repairing.id)
    return plan.changing(seed=derived_rng(settings.seed, TASK).randrange(_SEEDS), behaviours={}, **budgets)


def _check_prompt(settings: AuditScenario, audited_prompt: str) -> None:
    http = settings.assistant.http
    if http and not (http.uses("system") or http.sends_history or settings.assistant.fold_system_prompt):
        raise InputError("this assistant cannot be given a prompt: its http.body has no {{system}} or {{messages}}")
    if not audited_prompt:
        raise InputError(
            "the audit sent this assistant no system prompt, so it cannot be given a new one. If it holds its own, "
            "edit that, and check the edit with: attrition audit --baseline RUN"
        )
    if settings.system_prompt != audited_prompt:
        raise InputError("--system-prompt is not the prompt that was audited. To test an edited one, give --try FILE")


def _owners_prompt(file: Path) -> str:
    prompt = redact(read_text(file).strip())
    if not prompt:
        raise InputError(f"--try: {file} is empty")
    return prompt


async def start_repair(plan: Plan[AuditScenario], out: str | Path | None, on_progress: OnProgress | None) -> Repair:
    summary = await launch(plan, out, on_progress, play=carry_out)
    with open_run(summary.run) as run:
        repair = repair_of(run)
    assert repair
    return repair.model_copy(update={"stopped": summary.stopped})


async def resume_repair(
    folder: Path, options: Mapping[str, Any], trust: bool, on_progress: OnProgress | None
) -> Summary:
    check_has_no_links(folder)
    with open_run(folder) as run:
        if Conclusion.of(run).complete:
            return summarise(Results(run.path, run))
    return await resume_run(folder, options, trust, on_progress, play=carry_out)
