"""Auditing an assistant against the rules of its own system prompt."""

import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

from attrition.api.options import AuditOptions, check_options, take_only
from attrition.audit.confirming import Confirmer
from attrition.audit.controls import with_controls
from attrition.audit.drafting.drafter import Drafted, drafted, drafter_of
from attrition.audit.drafting.writing import write_scenario
from attrition.audit.findings import Notebook
from attrition.audit.handover import write_check_file
from attrition.audit.kind import Auditing, scheduled
from attrition.audit.results import Audit, AuditedRule, audit_of
from attrition.audit.settings import AuditScenario, audited_rules
from attrition.constraints.catalogue import constraint
from attrition.core.blocking import blocking
from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import Reply, Role
from attrition.lab.case_playing import Meter, Metered, case_player
from attrition.models.calling import Caller
from attrition.models.connecting import connect
from attrition.models.endpoints import Endpoint
from attrition.models.failures import Rejected
from attrition.models.limits import Limits
from attrition.models.prices import total_cost
from attrition.models.targets.base import Request, Target
from attrition.runner.continuing import resume_run
from attrition.runner.estimating import Estimate, estimate_of
from attrition.runner.folders import new_run_folder
from attrition.runner.launching import OnProgress, Targets, check_can_play, new_manifest, noting_prices, play_out
from attrition.runner.locations import remember_locations
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.scoring.summary import Summary
from attrition.store.ownership import check_has_no_links
from attrition.store.reader import open_run
from attrition.store.writer import check_is_free, create_store, reopen_store

SCENARIO_FILE = "scenario.yaml"
_log = logging.getLogger("attrition")


async def aaudit(
    scenario: str | Path | Scenario | None = None,
    *,
    out: str | Path | None = None,
    draft: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[AuditOptions],
) -> Audit:
    """Press on each standing rule, confirm what breaks, and write cases into `out`, all within `max_calls`.

    With no `standing_rules`, they are drafted from the system prompt. `draft` names a file for that, and stops there.
    An audit that an endpoint stops returns too, with `complete` false, and `resume` finishes it.
    """
    plan = _planned(scenario, options)
    # A pipe cannot be read again, so then the files that are written hold the prompt itself.
    meter, prompt_file = Meter(plan.settings.max_calls), next(filter(Path.is_file, map(Path, plan.sources)), None)
    if draft is not None:
        return await _only_draft(plan, Path(draft), meter, prompt_file)
    folder = new_run_folder() if out is None else Path(out)
    check_can_play(plan)
    check_is_free(folder)
    written = None if plan.settings.standing_rules else await _draft(plan, meter)
    if written:
        plan = plan.changing(standing_rules=written.rules, questions=plan.settings.questions or written.questions)
    plan = noting_prices(scheduled(plan))
    for note in plan.notes:
        _log.warning(note)
    judges = plan.settings.judge.given and any(rule.judged for rule in audited_rules(plan.settings))
    async with case_player(plan, meter, judge=judges) as player:
        if judges:
            plan = await with_controls(plan, partial(_ask, "judge", plan.settings.judge, player.targets["judge"]))
        player = replace(player, plan=replace(player.plan, inputs=plan.inputs))
        manifest, script = new_manifest(plan), script_for(plan)
        with create_store(folder, manifest, plan.inputs, script.sessions()) as store:
            remember_locations(manifest.run_id, plan)
            notebook = Notebook(
                calls_outside=meter.calls,
                cost_outside=total_cost(meter.costs),
                unruled=written.left_out if written else (),
            )
            notebook.save(folder)
            write_check_file(folder, plan, prompt_file)
            if written:
                write_scenario(folder / SCENARIO_FILE, written, plan.settings, prompt_file)
            summary = await play_out(store, player.plan, script, player.targets, on_progress)
            if summary.complete:
                await Confirmer(store, player, notebook).run()
            elif summary.stopped:
                _log.warning(summary.stopped)
            told = audit_of(store)
    assert told
    return told


audit = blocking(aaudit)


async def aaudit_estimate(scenario: str | Path | Scenario | None = None, **options: Unpack[AuditOptions]) -> Estimate:
    """What `audit` would use if no rule broke. No model is called."""
    return await estimate_of(_planned(scenario, options))


audit_estimate = blocking(aaudit_estimate)


def _planned(scenario: str | Path | Scenario | None, options: Mapping[str, Any]) -> Plan[AuditScenario]:
    take_only(options, AuditOptions.__optional_keys__ - {"workers", "scheduler"}, "audit does not take")
    return Auditing.plan(scenario, options)


async def _only_draft(plan: Plan[AuditScenario], file: Path, meter: Meter, prompt_file: Path | None) -> Audit:
    if plan.settings.standing_rules:
        raise InputError("--draft writes standing_rules, and this scenario has them already")
    if file.exists() or file.is_symlink():
        raise InputError(f"{file} exists, and is never overwritten; name a new file")
    written = await _draft(plan, meter)
    write_scenario(file, written, plan.settings, prompt_file)
    rules = tuple(
        AuditedRule(
            name=rule.name or "",
            checked_by="judge" if constraint(rule.id).judged else "code",
            passed=0,
            total=0,
            words=rule.source,
            result="not checked",
        )
        for rule in written.rules
    )
    return Audit(
        rules=rules,
        findings=(),
        calls=meter.calls,
        cost=total_cost(meter.costs),
        not_checked=written.left_out,
        run=None,
        complete=True,
    )


async def _draft(plan: Plan[AuditScenario], meter: Meter) -> Drafted:
    role, endpoint = drafter_of(plan.settings)
    if role == "assistant":
        _log.warning("The assistant's model is drafting the rules. A stronger one may do better: give --user-model.")
    async with connect({role: endpoint}, plan.objects) as targets:
        target = Metered(targets[role], role, endpoint, meter, Limits({role: endpoint}))
        return await drafted(plan.settings.system_prompt, partial(_ask, role, endpoint, target))


async def _ask(role: Role, endpoint: Endpoint, target: Target, request: Request) -> Reply:
    """A call outside any session. The target holds the limits."""
    try:
        return await Caller(role, endpoint, target, Limits({}).admit).call(request)
    except Rejected as rejection:
        raise IncompleteError(f"the {role} model's endpoint: {rejection}") from None


async def resume_audit(
    folder: Path, options: Mapping[str, Any], trust: bool, on_progress: OnProgress | None
) -> Summary:
    """Play what is left, and then confirm what is left, within the calls that the audit has not used."""
    check_has_no_links(folder)
    with open_run(folder) as run:
        notebook, most = Notebook.of(run), run.manifest.settings["max_calls"]
        meter = Meter(most, notebook.calls_outside + sum(usage.calls for usage in run.usage().values()))
    check_options(options, "an audit")

    @asynccontextmanager
    async def players(plan: Plan[Any], *_: object) -> AsyncIterator[Targets]:
        async with case_player(plan, meter, judge="controls" in plan.inputs) as player:
            yield player.targets

    summary = await resume_run(folder, options, trust, on_progress, players)
    if summary.complete and not notebook.finished:
        with reopen_store(folder) as store:
            plan = live_plan(store, options, trust=trust, same_models=True)
            async with case_player(plan, meter, judge="controls" in plan.inputs) as player:
                await Confirmer(store, player, notebook).run()
    return summary
