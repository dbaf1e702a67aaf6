"""Playing on from a record: resume and fork."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.constraints.checking import CHECKERS_VERSION
from attrition.core.records import EndReason
from attrition.core.secrets import redact
from attrition.core.text import well_formed
from attrition.graph.forking import forked
from attrition.graph.own_words import CHANGE_NOT_MADE
from attrition.runner.folders import new_run_folder
from attrition.runner.launching import (
    Play,
    check_can_play,
    new_manifest,
    noting_prices,
    play_out,
    players_for,
)
from attrition.runner.locations import remember_locations, shareable_manifest
from attrition.runner.progress import OnProgress
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.kinds import kind_named, load_kinds, script_for
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.manifest import CHECKERS, Ancestor, resumed_after
from attrition.store.reader import open_run, reporting_damage, tables_of
from attrition.store.writer import check_is_free, create_store, reopen_store

_log = logging.getLogger("attrition")


async def resume_run(
    run: Path, options: Mapping[str, Any], trust: bool, on_progress: OnProgress | None, play: Play = play_out
) -> Summary:
    with open_run(run) as stored:
        if play is play_out and all(end.complete or end == EndReason.UNREADABLE for end in stored.ends().values()):
            load_kinds(stored.manifest.kind)
            return summarise(Results(stored.path, stored))
    with reopen_store(run) as store:
        before = store.manifest
        # A misspelt model can be put right as long as nothing has answered.
        plan = live_plan(
            store, options, trust=trust, same_models=bool(tables_of(store).roles_answered()) or not options.get("model")
        )
        if kind_named(plan.kind).replies_are_given and not before.lineage:
            plan = replace(plan, calls_assistant=False)
        check_can_play(plan)
        script = script_for(plan)
        now = new_manifest(plan)
        changed = [p.name for p in before.plugins for q in now.plugins if p.name == q.name and p.digest != q.digest]
        if before.checkers != CHECKERS_VERSION:
            changed.append(CHECKERS)
        notes = (*before.notes, *map(resumed_after, changed), *noting_prices(replace(plan, notes=())).notes)
        async with players_for(plan, script, before.run_id) as targets:
            update = {
                "settings": now.settings,
                "model": now.model if plan.calls_assistant else before.model,
                "owner": now.owner,
                "simulator": now.simulator if now.simulator == before.simulator else "",
                "notes": tuple(dict.fromkeys(notes)),
            }
            store.set_manifest(shareable_manifest(before.model_copy(update=update)))
            remember_locations(before.run_id, plan)
            return await play(store, plan, targets, on_progress)


async def fork_run(
    run: Path,
    session: int,
    turn: int,
    message: str | None,
    out: str | Path | None,
    options: Mapping[str, Any],
    trust: bool,
    on_progress: OnProgress | None,
) -> Summary:
    path = new_run_folder() if out is None else Path(out)
    check_is_free(path)
    with open_run(run) as parent:
        record, source = tables_of(parent).rows(session), parent.manifest
        plan = live_plan(parent, options, trust=trust)
    # A budget is the parent's own, and one session needs no workers.
    alone = {"workers": 1, "scheduler": None, **dict.fromkeys(plan.settings.budgets)}
    plan = plan.changing(**{name: value for name, value in alone.items() if options.get(name) is None})
    origin = f"Forked from {parent.path.resolve().name}, session {session}, at turn {turn}."
    plan, settings = plan.departing("fork").noting(origin), plan.settings
    check_can_play(plan)
    ancestor = Ancestor(
        run_id=source.run_id,
        name=parent.path.resolve().name,
        session=session,
        turn=turn,
        settings=source.settings,
        checkers=source.checkers,
        simulator=source.simulator,
    )
    manifest = shareable_manifest(new_manifest(plan).model_copy(update={"lineage": (*source.lineage, ancestor)}))
    script = script_for(plan)
    new_patience = settings.patience != source.settings.get("patience", settings.patience)
    async with players_for(plan, script, manifest.run_id) as targets:
        # The keys are known only once the models are connected.
        with reporting_damage(parent.path):
            rows = await forked(record, turn, script, message and redact(well_formed(message)), new_patience)
        with create_store(path, manifest, plan.inputs, [session], rows) as store:
            remember_locations(manifest.run_id, plan)
            summary = await play_out(store, plan, targets, on_progress)
            typed = next((played for played in store.session(session).turns if played.number == turn), None)
    for key, what in (("move_not_made", "topic move"), (CHANGE_NOT_MADE, "change")):
        if message and typed and typed.data.get(key):
            _log.warning(f"Your message does not state turn {turn}'s {what}, so that {what} was not made.")
    return summary
