"""One session's thread at the assistant, which may keep the history itself."""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import replace

from attrition._records import Reply
from attrition.agents.calling import Caller, backoff
from attrition.agents.failures import ThreadLost
from attrition.agents.targets.base import Request
from attrition.graph.journal import Journal, characters_in

MAX_NEW_THREADS = 4
Prepare = Callable[[Request], Awaitable[None]]


class Thread:
    def __init__(self, caller: Caller, run_id: str, journal: Journal) -> None:
        self._caller, self._journal = caller, journal
        self._session_id = f"{run_id}-{journal.session}"
        self._open()

    def _open(self) -> None:
        # What an earlier process left in a thread is unknown, so a target with memory always gets a new one.
        self.id = f"{self._session_id}-{secrets.token_hex(4)}" if self._caller.keeps_history else self._session_id
        self._seen = 0

    async def send(self, request: Request, prepare: Prepare) -> Reply:
        if not self._caller.can_rewind:
            await self._catch_up(request, prepare)
            return await self._call(request, prepare)
        for tries in range(1, MAX_NEW_THREADS):
            try:
                return await self._call(request, prepare)
            except ThreadLost:
                self._open()
                await asyncio.sleep(backoff(tries))
        return await self._call(request, prepare)

    async def _call(self, request: Request, prepare: Prepare) -> Reply:
        request = replace(request, thread_id=self.id, seen=self._seen)
        await prepare(request)
        reply = await self._caller.call(request)
        self._seen = len(request.messages) + 1
        return reply

    async def _catch_up(self, request: Request, prepare: Prepare) -> None:
        """A new thread can be given a past only by sending the user's earlier messages again."""
        if not self._seen and any(message.role == "assistant" for message in request.messages):
            logging.getLogger("attrition").warning(
                f"Session {request.session}: the target cannot rewind, so the earlier user messages are sent again in "
                "a new thread. Its new replies to them may differ from those on record, and are not scored."
            )
        for position in range(self._seen, len(request.messages) - 1):
            if request.messages[position].role == "user" and request.messages[position + 1].role == "assistant":
                earlier = request.messages[: position + 1]
                reply = await self._call(replace(request, messages=earlier, rules=()), prepare)
                key, sent = (request.turn, "catch_up", position), {"messages": len(earlier), "thread": self.id}
                await self._journal.save_call(key, "assistant", "", sent, reply, characters_in(earlier), kept=0)
