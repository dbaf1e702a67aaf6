"""Running a batch of sessions against one store."""

import asyncio
import time
from collections.abc import Iterator
from dataclasses import replace

from attrition.core.records import EndReason, Role
from attrition.graph.player import opened, status_for
from attrition.graph.script import Script
from attrition.runner.ledger import RunLedger
from attrition.runner.progress import Progress
from attrition.store.reader import tables_of
from attrition.store.rows import END, Rows


class Coordinator:
    """It hands out a run's sessions, and follows their progress on the way to the run's ledger."""

    def __init__(self, ledger: RunLedger, script: Script) -> None:
        self.store, self.script = ledger.store, script
        self._ledger, self._limits = ledger, ledger.limits
        self._ends = self.store.ends()
        self._progress = Progress(len(self._ends), sum(end.complete for end in self._ends.values()), 0, 0)
        self._began, self._completed_before, self._turns_before = time.monotonic(), self._progress.completed, 0
        self._a_session_ended = asyncio.Event()
        self._report()

    async def admit(self, role: Role, session: int) -> None:
        await self._ledger.admit(role, session)

    async def write(self, rows: Rows) -> None:
        await self._ledger.write(rows)
        if rows.status:
            self._ends[rows.session] = EndReason(rows.status[0])
            self._a_session_ended.set()
        if rows.turns or rows.status:
            before = self._progress
            # Turns that come with a session's first transition were played in another.
            played = [] if rows.transitions and rows.transitions[0].position == 0 else rows.turns
            self._progress = replace(
                before,
                completed=before.completed + self._ends[rows.session].complete,
                turns=before.turns + len(played),
                passed=before.passed + sum(turn.outcome == "passed" for turn in played),
            )
            self._report()

    def _report(self) -> None:
        self._ledger.report(replace(self._progress, seconds_left=self._seconds_left()))

    def _seconds_left(self) -> float | None:
        now = self._progress
        if not now.turns:
            return None
        played, ended = now.turns + self._turns_before, now.completed - self._completed_before
        # The turns of open sessions count too, because the first sessions to end are the shortest.
        length = min(self.script.settings.max_turns, played / ended) if ended else self.script.settings.max_turns
        turns_left = max(0, length * (now.sessions - self._completed_before) - played)
        return (time.monotonic() - self._began) * turns_left / now.turns if now.completed < now.sessions else 0

    def end_of(self, session: int) -> EndReason:
        return self._ends[session]

    def is_complete(self, session: int) -> bool:
        return self._ends[session].complete

    async def until_complete(self, session: int) -> None:
        while not self.is_complete(session):
            self._a_session_ended.clear()
            await self._a_session_ended.wait()

    def batches(self) -> Iterator[list[int]]:
        """The sessions still to play, a generation at a time. It stops at a generation that is left incomplete."""
        for generation in self.script.generations():
            planned = [session for session in generation if session in self._ends]
            # Sessions that failed before go last, so that a request which always fails cannot block the others.
            fresh = (EndReason.NOT_STARTED, EndReason.INTERRUPTED, EndReason.BUDGET)
            waiting = [session for session in planned if not self.is_complete(session)]
            waiting = [session for session in waiting if self._ends[session] != EndReason.UNREADABLE]
            yield sorted(waiting, key=lambda session: self._ends[session] not in fresh)
            if not all(map(self.is_complete, planned)):
                return

    async def take(self, session: int) -> Rows | None:
        """The session's record so far, opened if it is new. None if there is nothing to play."""
        self._limits.check_budget()
        rows = tables_of(self.store).rows(session)
        if rows.transitions:
            if rows.transitions[-1].next == END:
                return None
            self._turns_before += len(rows.turns)
            await self.write(Rows(session, status=(EndReason.INTERRUPTED, "")))
            return rows
        try:
            rows = await opened(self.script, session, self.store.session)
        except Exception as error:
            await self.write(Rows(session, status=status_for(error)))
            return None
        await self.write(replace(rows, status=rows.status or (EndReason.INTERRUPTED, "")))
        return None if rows.status else rows
