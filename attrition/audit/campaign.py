"""An audit from start to end: draft the rules, try the judge, play, confirm and shrink.

Every call is stored as it arrives, and each step takes what the store already holds. So resuming is running it again.
"""

import logging
from collections.abc import Mapping
from pathlib import Path

from attrition.audit.casting import cast_user
from attrition.audit.check_file import write_check_file
from attrition.audit.confirmation import Confirmer
from attrition.audit.drafting.drafter import Drafted, drafted, drafter_of
from attrition.audit.drafting.materials import Materials
from attrition.audit.drafting.writing import with_draft, write_scenario
from attrition.audit.findings import Findings, Stage
from attrition.audit.kind import with_schedule
from attrition.audit.rereading import read_unread
from attrition.audit.review import review_attempts
from attrition.audit.script import AuditScript
from attrition.audit.settings import AuditScenario
from attrition.core.errors import IncompleteError, InputError
from attrition.core.paths import without_paths
from attrition.core.records import Reply, Role
from attrition.core.text import count
from attrition.lab.trials import Lab
from attrition.models.calling import Caller
from attrition.models.connecting import callers_for, connect
from attrition.models.failures import BudgetSpent, Rejected
from attrition.models.limits import Spending
from attrition.models.targets.base import Request
from attrition.runner import controls
from attrition.runner.coordinator import Coordinator
from attrition.runner.lanes import play_batch
from attrition.runner.launching import Players, callers_on, new_manifest
from attrition.runner.ledger import RunLedger
from attrition.runner.progress import OnProgress
from attrition.runner.workers.pool import Pool
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import tools_file
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.writer import Store

SCENARIO_FILE = "scenario.yaml"
_log = logging.getLogger("attrition")


async def run_audit(
    store: Store, plan: Plan[AuditScenario], targets: Players, on_progress: OnProgress | None
) -> Summary:
    """Do what is left of the audit. If an endpoint or the budget stops it, the summary says why."""
    assert not isinstance(targets, Pool), "an audit runs without workers"
    ledger = RunLedger(store, plan.settings, on_progress)
    # Run format 1 counted some calls without storing them. They too are spent.
    ledger.limits.spend([Spending("", Findings.of(store).calls_outside, 0, 0, 0)])
    callers = callers_on(ledger, plan, targets)
    stopped = ""
    try:
        has_sessions = bool(store.ends())
        if not has_sessions:
            plan = await _draft_and_schedule(plan, ledger, callers)
        await _play_and_confirm(plan, ledger, callers)
    except IncompleteError as error:
        stopped = without_paths(f"Stopped: {error}")
    summary = summarise(Results(store.path, store))
    return summary.model_copy(update={"notes": (*summary.notes, stopped), "stopped": stopped}) if stopped else summary


async def _draft_and_schedule(
    plan: Plan[AuditScenario], ledger: RunLedger, callers: Mapping[Role, Caller]
) -> Plan[AuditScenario]:
    """Complete the plan with its rules and conversations, and store it."""
    store, notes_shown = ledger.store, len(plan.notes)
    if plan.settings.needs_draft:
        draft = await draft_rules(plan, ledger, callers)
        plan = with_draft(plan, draft)
        write_scenario(store.path / SCENARIO_FILE, draft, plan.settings, prompt_file_of(plan))
        Findings(unruled=draft.left_out).save(store)
    ledger.limits.budget = plan.settings.budget
    user_model = await cast_user(plan.settings, ledger, callers)
    plan = with_schedule(plan, callers["assistant"].can_rewind, user_model)
    for note in plan.notes[notes_shown:]:
        _log.warning(note)
    _log.warning(f"The audit may make up to {count(plan.settings.most_calls, 'call')} (--max-calls).")
    write_check_file(store.path, plan, prompt_file_of(plan))
    manifest = new_manifest(plan).model_copy(
        update={"run_id": store.manifest.run_id, "created": store.manifest.created}
    )
    store.set_plan(manifest, plan.inputs, range(plan.settings.sessions))
    return plan


async def _play_and_confirm(plan: Plan[AuditScenario], ledger: RunLedger, callers: Mapping[Role, Caller]) -> None:
    store, script = ledger.store, script_for(plan)
    assert isinstance(script, AuditScript)
    coordinator = Coordinator(ledger, script)
    attempts = [session for session, errand in script.schedule.errands.items() if errand.presses]
    confirmer = None
    stage = Stage.STOPPED
    try:
        if controls.are_due(plan):
            script.untrusted = await controls.try_judge(plan, ledger, callers)
        confirmer = Confirmer(Lab(plan, ledger, callers), script.untrusted)
        for generation, batch in zip(script.generations(), coordinator.batches(), strict=False):
            try:
                await play_batch(coordinator, callers, batch, plan.settings.concurrency)
            finally:
                # A breach is kept even if the budget ends its generation early.
                confirmer.add_breaches(map(store.session, generation))
            await confirmer.confirm()
            confirmer.save(stage)
            script.opener.only_suspected = confirmer.only_suspected
            ends_attempts = attempts and max(attempts) in generation and all(map(coordinator.is_complete, attempts))
            if ends_attempts and script.has_trusted_judge:
                await review_attempts(attempts, plan.settings, ledger, callers)
        await confirmer.shrink()
        if all(end.complete for end in store.ends().values()):
            if script.has_trusted_judge and not script.schedule.judges_all:
                await read_unread(plan.settings, {*confirmer.breached, *script.untrusted}, ledger, callers)
            stage = Stage.OUT_OF_BUDGET if confirmer.has_untried else Stage.FINISHED
    except BudgetSpent:
        stage = Stage.OUT_OF_BUDGET
        raise
    finally:
        if confirmer:
            confirmer.save(stage)
        else:
            Findings.of(store).model_copy(update={"stage": stage}).save(store)
        if script.world:
            await script.world.aclose()


async def draft_rules(plan: Plan[AuditScenario], ledger: RunLedger, callers: Mapping[Role, Caller]) -> Drafted:
    """Have a model draft rules from the system prompt. It is connected here if `callers` lack it."""
    role, endpoint = drafter_of(plan.settings)
    is_connected = role in callers and (callers[role].endpoint == endpoint or endpoint.scheme in ("python", "object"))
    if not is_connected:
        async with connect({role: endpoint}, plan.objects) as targets:
            return await draft_rules(plan, ledger, callers_for({role: endpoint}, targets, ledger.admit))
    if role == "assistant":
        _log.warning("The assistant's model is drafting the rules. A stronger one may do better: give --user-model.")
    asker = ledger.asker(f"draft by {endpoint.name}", callers)

    async def ask(request: Request) -> Reply:
        try:
            return await asker.ask(role, request.messages, request.schema)
        except Rejected as rejection:
            raise InputError(f"the {role} model's endpoint will not draft the rules: {rejection}") from None

    return await drafted(Materials.of(plan), ask)


def prompt_file_of(plan: Plan[AuditScenario]) -> Path | None:
    """The file that the system prompt was read from. None for inline text or a pipe, which cannot be read again."""
    schemas = tools_file(plan.settings.tools)
    files = (Path(source) for source in plan.sources if not (schemas and source == str(schemas.resolve())))
    return next(filter(Path.is_file, files), None)
