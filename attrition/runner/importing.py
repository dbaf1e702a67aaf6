"""From logs to a run. The graph's nodes make the rows, stepped by a plain loop since no node has to wait."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryFile

from attrition.core import secrets
from attrition.core.errors import PluginError
from attrition.core.records import EndReason, Json, Reply, Role
from attrition.graph.journal import CallKey, Journal, OnWaste
from attrition.graph.player import first_rows
from attrition.graph.script import Script
from attrition.graph.step import LiveSession, NotRecorded
from attrition.graph.wiring import step_through
from attrition.models.endpoints import OPENAI_KEY_VARIABLE
from attrition.models.failures import Rejected
from attrition.runner.folders import new_run_folder
from attrition.runner.launching import check_can_play, new_manifest, play_out, players_for
from attrition.runner.locations import remember_locations
from attrition.runner.progress import OnProgress, Progress
from attrition.scenarios.kinds import script_for
from attrition.scenarios.logs.conversations import Conversation
from attrition.scenarios.logs.reading import Logbook
from attrition.scenarios.logs.script import LogSettings, opening_of
from attrition.scenarios.logs.spool import Spool
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import endpoints_of
from attrition.scoring.results import Results
from attrition.scoring.summary import Scorer, Summary
from attrition.store.manifest import Manifest
from attrition.store.reader import open_run
from attrition.store.rows import END, LOGGED, Rows
from attrition.store.writer import check_is_free, filling_store, reopen_store


async def import_run(
    plan: Plan[LogSettings], files: Sequence[Path], out: str | Path | None, on_progress: OnProgress | None
) -> Summary:
    path = new_run_folder() if out is None else Path(out)
    check_is_free(path)
    plan = replace(plan, calls_assistant=False, deviations=("imported logs",))
    check_can_play(plan)
    # A log may quote a key, and only those that have been read are hidden.
    for variable in (OPENAI_KEY_VARIABLE, *(each.api_key_env for each in endpoints_of(plan.settings).values())):
        secrets.from_environment(variable or "")
    with TemporaryFile() as spool:
        logs = Logbook(Spool(spool))
        await logs.read(files)
        # Each session holds the prompt that it had, so that a fork can give another in its place.
        prompt, sizes = plan.settings.system_prompt, {"sessions": len(logs), "max_turns": logs.longest or 1}
        plan = plan.changing(system_prompt="", **sizes).noting(*logs.notes())
        manifest = new_manifest(plan).model_copy(update={"model": "logs"})
        if not plan.settings.judge.given:
            await _fill(path, manifest, script_for(plan), logs, prompt, on_progress)
            remember_locations(manifest.run_id, plan)
            return await _scored(path)
        # A judge's replies are paid for, so the log is stored first and then checked as any run is, resumably.
        script, unchecked = script_for(plan), script_for(plan.changing(standing_rules=()))
        async with players_for(plan, script, manifest.run_id) as targets:
            await _fill(path, manifest, unchecked, logs, prompt, None, rewound=True)
            remember_locations(manifest.run_id, plan)
            with reopen_store(path) as store:
                return await play_out(store, plan, targets, on_progress)


async def _fill(
    path: Path,
    manifest: Manifest,
    script: Script,
    logs: Logbook,
    prompt: str,
    on_progress: OnProgress | None,
    rewound: bool = False,
) -> None:
    """A `rewound` session is stored as it opened, with the replies that it will find on record."""
    turns = passed = 0
    with filling_store(path, manifest, range(len(logs))) as write:
        for number, conversation in enumerate(logs):
            rows = await first_rows(script, number, opening_of(conversation, prompt))
            if (entry := rows.transitions[0].next) != END:
                try:
                    await step_through(script, LiveSession(script, _LogJournal(rows, conversation)), entry)
                except PluginError as error:
                    raise PluginError(f"{conversation.source}: {error}") from None
            write(replace(rows.through(0), calls=rows.calls) if rewound and rows.turns else rows)
            turns, passed = turns + len(rows.turns), passed + sum(row.outcome == "passed" for row in rows.turns)
            if on_progress:
                on_progress(Progress(len(logs), number + 1, turns, passed))
            await asyncio.sleep(0)  # Lets an interrupt in.


async def _scored(path: Path) -> Summary:
    with open_run(path) as run:
        scorer = Scorer(Results(path, run))
        for session in run.sessions():
            scorer.add(session)
            await asyncio.sleep(0)
        return scorer.summary()


class _Gatherer:
    """A ledger that adds to one session's rows, which are then saved together."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    async def admit(self, role: Role, session: int) -> None:
        raise NotRecorded(f"a call to the {role} model")

    async def write(self, rows: Rows) -> None:
        whole = self._rows
        whole.messages += rows.messages
        whole.calls += rows.calls
        whole.transitions += rows.transitions
        whole.turns += rows.turns
        whole.status = rows.status or whole.status


class _LogJournal(Journal):
    """Takes each reply from the log, and records it as if it had just arrived."""

    def __init__(self, rows: Rows, conversation: Conversation) -> None:
        super().__init__(rows, _Gatherer(rows))
        self._replies = [turn.replies() for turn in conversation.turns]
        self._hides_calls = conversation.hides_calls

    async def reply(
        self,
        key: CallKey,
        role: str,
        request_hash: str,
        live: Callable[[OnWaste], Awaitable[Reply]],
        request: Callable[[], Json],
        characters: int,
    ) -> Reply:
        turn, _, attempt = key

        async def logged(_: OnWaste) -> Reply:
            if not (replies := self._replies[turn - 1]):
                raise Rejected(EndReason.END_OF_DIALOG, "the last message has no reply")
            return replies[attempt].model_copy(update={"hides_calls": self._hides_calls})

        return await super().reply(key, LOGGED, request_hash, logged, dict, 0)
