"""Playing many sessions at once on one event loop."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from attrition.core.records import Role
from attrition.graph.journal import Ledger
from attrition.graph.player import STOPS_THE_RUN, play
from attrition.models.calling import Caller
from attrition.models.failures import BudgetSpent
from attrition.runner.coordinator import Coordinator
from attrition.store.rows import Rows

# Between a reply and the next request lie three of LangGraph's steps, a task of ours and one of aiohttp's.
_LOOP_PASSES_TO_SEND = 14
T = TypeVar("T")


async def _let_a_request_out() -> None:
    for _ in range(_LOOP_PASSES_TO_SEND):
        await asyncio.sleep(0)


class _InSingleFile:
    """A ledger that lets sessions go on from a saved reply one at a time.

    Otherwise those whose replies come together all send their next requests when the last of them is ready. They then
    stay in step, and each waits for the others' CPU on every turn.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._line = ledger, asyncio.Lock()

    async def admit(self, role: Role, session: int) -> None:
        await self._ledger.admit(role, session)

    async def write(self, rows: Rows) -> None:
        await self._ledger.write(rows)
        if rows.calls:
            async with self._line:
                await _let_a_request_out()


async def in_lanes(jobs: Sequence[T], concurrency: int, play_one: Callable[[T], Awaitable[None]]) -> None:
    """A spent budget lets the calls in flight land, since they are paid for. Other stops cancel them."""
    waiting = deque(jobs)
    spent: list[BudgetSpent] = []

    async def lane() -> None:
        try:
            while waiting:
                await play_one(waiting.popleft())
        except BudgetSpent as error:
            spent.append(error)

    try:
        async with asyncio.TaskGroup() as group:
            for _ in range(concurrency):
                if spent or not waiting:
                    break
                group.create_task(lane())
                await _let_a_request_out()
    except ExceptionGroup as errors:
        raise next((e for e in errors.exceptions if isinstance(e, STOPS_THE_RUN)), errors.exceptions[0]) from None
    if spent:
        raise spent[-1]


async def play_batch(
    coordinator: Coordinator, callers: Mapping[Role, Caller], batch: Sequence[int], concurrency: int
) -> None:
    ledger = _InSingleFile(coordinator)

    async def play_one(session: int) -> None:
        if rows := await coordinator.take(session):
            await play(coordinator.script, coordinator.store.manifest.run_id, rows, callers, ledger)

    await in_lanes(batch, concurrency, play_one)
