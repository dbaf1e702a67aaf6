"""The coordinator's end of one worker.

A worker's lease on its sessions is its channel. They are lent again only after the channel is read no more, so a
worker that is wrongly taken for dead can neither save a row nor be allowed a call.
"""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from attrition.core.records import Role
from attrition.models.failures import BudgetSpent
from attrition.runner.coordinator import Coordinator
from attrition.runner.workers.channel import Channel, Closed
from attrition.runner.workers.protocol import pack_stop, unpack_rows, unpack_stop
from attrition.store.rows import Rows


@dataclass
class Shared:
    """What all the workers of a run have in common."""

    coordinator: Coordinator | None = None
    answered_before: Collection[str] = ()
    answers: Counter[str] = field(default_factory=Counter)
    local_server: asyncio.Lock = field(default_factory=asyncio.Lock)


class Lease:
    def __init__(self, channel: Channel, shared: Shared) -> None:
        self._channel, self._shared = channel, shared
        self.sessions: dict[int, asyncio.Future[Exception | None]] = {}
        self.has_saved_a_call = False
        self._on_reply: dict[int, Callable[[], None]] = {}
        self._waits: dict[int, asyncio.Task[None]] = {}

    async def play(self, rows: Rows, on_reply: Callable[[], None]) -> None:
        """As `play` does. `Closed` means that the worker is gone, and the session may be lent again."""
        ended = self.sessions[rows.session] = asyncio.get_running_loop().create_future()
        self._on_reply[rows.session] = on_reply
        assert self._shared.coordinator
        self._channel.send("play", vars(rows), dict(self._shared.coordinator.script.untrusted))
        if error := await asyncio.shield(ended):
            raise error

    async def serve(self, longest_silence: float) -> None:
        """Raises `Closed` in the end. A heartbeat needs no answer, and only breaks the silence."""
        while True:
            match await self._channel.receive(longest_silence):
                case ["write", rows]:
                    await self._write(unpack_rows(rows))
                case ["admit", ticket, role, session]:
                    self._waits[ticket] = asyncio.create_task(self._admit(ticket, role, session))
                case ["hold", ticket]:
                    self._waits[ticket] = asyncio.create_task(self._hold(ticket))
                case ["release", ticket]:
                    self._waits.pop(ticket).cancel()
                case ["done", session, stop]:
                    del self._on_reply[session]
                    self.sessions.pop(session).set_result(stop and unpack_stop(stop))
                case ["notice", level, text]:
                    logging.getLogger("attrition").log(level, "%s", text)

    def end(self) -> None:
        for wait in self._waits.values():
            wait.cancel()
        for ended in self.sessions.values():
            ended.set_result(Closed())

    async def _write(self, rows: Rows) -> None:
        assert self._shared.coordinator
        await self._shared.coordinator.write(rows)
        for call in rows.calls:
            self.has_saved_a_call = True
            self._on_reply[rows.session]()
            # A rejected request is saved too, with no tokens.
            self._shared.answers[call.role] += bool(call.input_tokens or call.output_tokens)

    async def _admit(self, ticket: int, role: Role, session: int) -> None:
        shared = self._shared
        assert shared.coordinator
        try:
            await shared.coordinator.admit(role, session)
        except BudgetSpent as error:
            self._channel.send("answer", ticket, None, pack_stop(error))
        else:
            self._channel.send("answer", ticket, (shared.answers[role], role in shared.answered_before), None)
        del self._waits[ticket]

    async def _hold(self, ticket: int) -> None:
        async with self._shared.local_server:
            self._channel.send("answer", ticket, None, None)
            await asyncio.Event().wait()  # Until it is released, or the worker is gone.
