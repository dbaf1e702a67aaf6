"""The models and limits behind a graph that someone else runs."""

import asyncio
import contextvars
import weakref
from collections.abc import Mapping
from contextlib import suppress

from attrition.core.records import Role
from attrition.models.callbacks import ObservedCaller
from attrition.models.calling import Caller
from attrition.models.connecting import callers_for, connect
from attrition.models.endpoints import Endpoint
from attrition.models.limits import Limits
from attrition.runner.ledger import spendings_in
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import endpoints_of
from attrition.store.rows import Rows

Callers = Mapping[Role, Caller]


class GraphHost:
    """It is the graph's `Ledger`, and saves nothing: that is the checkpointer's job."""

    def __init__(self, plan: Plan) -> None:
        self._endpoints, self._objects = endpoints_of(plan.settings), plan.objects
        self._limits = Limits(self._endpoints, plan.settings.budget)
        self._ready: dict[asyncio.AbstractEventLoop, asyncio.Future[Callers]] = {}
        if any(role != "assistant" and endpoint.scheme == "openai" for role, endpoint in self._endpoints.items()):
            # This import reads files. In a node, `langgraph dev` would take that for a blocking call and end the run.
            import langchain_openai  # noqa: F401

    async def admit(self, role: Role, session: int) -> None:
        await self._limits.admit(role)  # No call is reserved, since threads may share a session's number.

    async def write(self, rows: Rows) -> None:
        self._limits.spend(spendings_in(rows.calls))

    async def callers(self) -> Callers:
        """Connections belong to an event loop, so a task there holds them, until the loop or the graph ends."""
        loop, every = asyncio.get_running_loop(), self._ready
        if loop not in every:
            every[loop] = loop.create_future()
            # The node's context would keep the graph alive.
            holder = loop.create_task(
                _hold(self._endpoints, self._objects, self._limits, every[loop]), context=contextvars.Context()
            )
            holder.add_done_callback(lambda _: every.pop(loop))
            weakref.finalize(self, _cancel, holder).atexit = False
        return await asyncio.shield(every[loop])


async def _hold(
    endpoints: Mapping[Role, Endpoint], objects: Mapping[Role, object], limits: Limits, ready: asyncio.Future[Callers]
) -> None:
    try:
        async with connect(endpoints, objects) as targets:
            callers = callers_for(endpoints, targets, lambda role, _: limits.admit(role))
            ready.set_result({role: ObservedCaller(**vars(caller)) for role, caller in callers.items()})
            await asyncio.Event().wait()
    except Exception as error:
        if ready.done():
            raise
        ready.set_exception(error)


def _cancel(task: asyncio.Task[None]) -> None:
    with suppress(RuntimeError):  # Its loop may have closed first.
        task.get_loop().call_soon_threadsafe(task.cancel)
