"""From a plan to a finished run."""

import asyncio
import logging
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from attrition.constraints.checking import CHECKERS_VERSION
from attrition.core.errors import InputError
from attrition.core.paths import without_paths
from attrition.core.records import Role
from attrition.core.version import simulator_version
from attrition.graph.script import Script
from attrition.models.calling import Caller
from attrition.models.connecting import callers_for, connect
from attrition.models.endpoints import Endpoint
from attrition.models.failures import BudgetSpent, EndpointDown
from attrition.models.prices import price_note, price_of, price_setting
from attrition.models.targets.base import Target
from attrition.runner import controls
from attrition.runner.coordinator import Coordinator
from attrition.runner.folders import new_run_folder
from attrition.runner.lanes import play_batch
from attrition.runner.ledger import RunLedger
from attrition.runner.locations import remember_locations, shareable_manifest
from attrition.runner.progress import OnProgress
from attrition.runner.workers.pool import NoWorkers, Pool
from attrition.runner.workers.starting import start_workers
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan, S
from attrition.scenarios.settings import endpoints_of, stored_form
from attrition.scenarios.tools import TOOLS
from attrition.scoring.results import Results
from attrition.scoring.summary import Scorer, Summary
from attrition.store.manifest import Manifest, PluginRecord
from attrition.store.ownership import signature
from attrition.store.reader import Run, tables_of
from attrition.store.writer import CannotSave, Store, check_is_free, create_store, memory_store

Targets = Mapping[Role, Target]
Players = Targets | Pool
"""The models, if this process calls them, or else the workers that do."""
Play = Callable[[Store, Plan[Any], Players, OnProgress | None], Awaitable[Summary]]
"""Plays what is left of a run, and scores it."""
_log = logging.getLogger("attrition")


def new_manifest(plan: Plan) -> Manifest:
    manifest = Manifest(
        run_id=secrets.token_hex(6),
        kind=plan.kind,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        version=version("attrition"),
        checkers=CHECKERS_VERSION,
        simulator=simulator_version(),
        settings=stored_form(plan.settings),
        model=plan.settings.assistant.name,
        deviations=plan.deviations,
        notes=plan.notes,
        sources=dict(plan.sources),
        plugins=tuple(PluginRecord(name=p.name, spec=p.spec, digest=p.digest) for p in plan.plugins),
    )
    manifest = shareable_manifest(manifest)
    return manifest.model_copy(update={"owner": signature(manifest.settings) if plan.ours else ""})


def _called(plan: Plan) -> dict[Role, Endpoint]:
    given = endpoints_of(plan.settings)
    return {role: each for role, each in given.items() if plan.calls_assistant or role != "assistant"}


def check_can_play(plan: Plan) -> None:
    settings = plan.settings
    if plan.calls_assistant and not settings.assistant.given:
        raise InputError("name the assistant with --model, or with `model` in a scenario file")
    if settings.max_cost is None:
        return
    for role, endpoint in _called(plan).items():
        if endpoint.scheme != "local" and not price_of(endpoint):
            raise InputError(
                f"--max-cost needs the {role} model's price, and none is known for {endpoint.name}: "
                f"give {price_setting(role)}"
            )


def noting_prices(plan: Plan[S]) -> Plan[S]:
    """The plan, saying which of its models are priced on an assumption."""
    endpoints = _called(plan)
    return plan.noting(*(price_note(role, endpoint, only_if_assumed=True) for role, endpoint in endpoints.items()))


def players_for(plan: Plan, script: Script, run_id: str) -> AbstractAsyncContextManager[Players]:
    if plan.calls_assistant and (plan.settings.scheduler or plan.settings.workers > 1):
        return start_workers(plan, script, run_id)
    return connect(_called(plan), plan.objects)


async def launch(
    plan: Plan, out: str | Path | None, on_progress: OnProgress | None = None, play: Play | None = None
) -> Summary:
    """Play a plan into a new run folder. An incomplete run is a result; only a wrong setting raises."""
    check_can_play(plan)
    path = new_run_folder() if out is None else Path(out)
    check_is_free(path)
    plan = noting_prices(plan).hiding_keys()
    manifest = new_manifest(plan)
    script = script_for(plan)
    for note in plan.notes:
        _log.warning(note)
    async with players_for(plan, script, manifest.run_id) as targets:
        _check_takes_tools(plan, targets)
        with create_store(path, manifest, plan.inputs, script.sessions()) as store:
            remember_locations(manifest.run_id, plan)
            return await (play or play_out)(store, plan, targets, on_progress)


def _check_takes_tools(plan: Plan, targets: Players) -> None:
    """Before an audit has paid for drafting. Workers find it out at their first call."""
    assistant = None if isinstance(targets, Pool) else targets.get("assistant")
    if plan.inputs.get(TOOLS) and assistant and assistant.takes_no_tools:
        raise InputError(
            f"there are tools to offer, but {assistant.takes_no_tools}. "
            "If the assistant runs its own tools, leave `tools` out."
        )


async def play_out(store: Store, plan: Plan, targets: Players, on_progress: OnProgress | None) -> Summary:
    """Play what is left of a run, and score it."""
    ledger = RunLedger(store, plan.settings, on_progress)
    coordinator = Coordinator(ledger, script_for(plan))
    scorer, unscored, stopped = Scorer(Results(store.path, store)), deque(store.ends()), ""

    async def score_while_waiting() -> None:
        """In order of number, so that the figures are those of `score`."""
        while unscored:
            await coordinator.until_complete(unscored[0])
            scorer.add(store.session(unscored[0]))
            unscored.popleft()
            await asyncio.sleep(0)

    scoring = asyncio.create_task(score_while_waiting())
    try:
        await _play(coordinator, ledger, plan, targets)
    except (BudgetSpent, EndpointDown, CannotSave, NoWorkers) as error:
        stopped = without_paths(f"Stopped: {error}")
    finally:
        scoring.cancel()
    for session in unscored:
        scorer.add(store.session(session))
    summary = scorer.summary()
    if summary.complete or not stopped:
        return summary
    return summary.model_copy(update={"notes": (*summary.notes, stopped), "stopped": stopped})


def callers_on(ledger: RunLedger, plan: Plan, targets: Targets) -> dict[Role, Caller]:
    return callers_for(_called(plan), targets, ledger.admit, tables_of(ledger.store).roles_answered())


async def _play(coordinator: Coordinator, ledger: RunLedger, plan: Plan, targets: Players) -> None:
    script, concurrency = coordinator.script, plan.settings.concurrency
    if isinstance(targets, Pool):
        if controls.are_due(plan):
            async with connect({"judge": plan.settings.judge}, plan.objects) as judge:
                script.untrusted = await controls.try_judge(plan, ledger, callers_on(ledger, plan, judge))
        return await targets.play(coordinator, concurrency)
    callers = callers_on(ledger, plan, targets)
    if controls.are_due(plan):
        script.untrusted = await controls.try_judge(plan, ledger, callers)
    try:
        for batch in coordinator.batches():
            await play_batch(coordinator, callers, batch, concurrency)
    finally:
        if script.world:
            await script.world.aclose()


async def play_in_memory(plan: Plan, targets: Targets, on_progress: OnProgress | None = None) -> Run:
    """Play a plan in this process without a folder, on targets that stay open for the next one."""
    manifest = new_manifest(plan)
    script = script_for(plan)
    store = memory_store(manifest, plan.inputs, script.sessions())
    ledger = RunLedger(store, plan.settings, on_progress)
    await _play(Coordinator(ledger, script), ledger, plan, targets)
    return store
