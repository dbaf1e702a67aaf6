"""One session's thread at the assistant, which may keep the history itself."""

import json
import logging
import uuid
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Self

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from attrition.core.records import MOST_TOOL_CALLS, Json, Message, Reply, Usage
from attrition.graph.journal import Journal, OnWaste, characters_in, digest
from attrition.models.calling import Caller, backoff
from attrition.models.failures import Paused, Rejected, ThreadLost
from attrition.models.providers.sending_back import blank_reply, without_reasoning
from attrition.models.providers.steps import after_our_result
from attrition.models.targets.base import Request
from attrition.models.window import TrimWatch, cut_by_window, model_got_all, uncached_prompt

MAX_NEW_THREADS = 4
CATCH_UP = "catch_up"
"""The node under which the calls are stored that bring a new thread up to date."""
Prepare = Callable[[Request], Awaitable[None]]


class Thread:
    def __init__(self, caller: Caller, run_id: str, journal: Journal) -> None:
        self._caller, self._journal, self._model = caller, journal, caller.endpoint.name
        self._earlier = [(row, json.loads(row.request)) for row in journal.earlier_calls if row.role == "assistant"]
        name = f"{run_id}-{journal.session}"
        # Runs were once stored with this name as the id, and a service may have data under it.
        named = any(request["thread"] == name for _, request in self._earlier)
        self._lasting_id = name if named else str(uuid.uuid5(uuid.NAMESPACE_OID, name))
        self._setup = ""
        """Stands for all but the messages that decides how many tokens a prompt has."""
        self._watch: TrimWatch | None = None
        self._open()

    def _open(self) -> None:
        # What an earlier process left in a thread is unknown, so a target with memory always gets a new one.
        self.id = str(uuid.uuid4()) if self._caller.keeps_history else self._lasting_id
        self._seen = 0

    def going_on(self, caller: Caller, journal: Journal) -> Self:
        """The same thread, for a session that was rebuilt from its state."""
        self._caller, self._journal = caller, journal
        return self

    def call_record(self) -> dict[str, Json]:
        """What is stored of a request."""
        return {"messages": len(self._journal.messages), "thread": self.id, "setup": self._setup}

    def history(self, system: str, replaces_given: bool = False) -> list[Message]:
        """The conversation as this model is sent it."""
        messages = [
            each.model_copy(update={"send_back": None})
            if each.send_back and each.send_back.model != self._model
            else each
            for each in self._journal.messages
        ]
        # Mistral and many chat templates refuse a user's message straight after a tool's result.
        for position in reversed(self._journal.after_unanswered):
            messages.insert(position, blank_reply(messages[:position]))
        if system:
            # One system message, because many chat templates take no second one.
            given = [messages.pop(0).content] if messages[0].role == "system" else []
            messages.insert(
                0, Message(role="system", content="\n\n".join((system, *([] if replaces_given else given))))
            )
        return messages

    async def send(self, request: Request, prepare: Prepare, on_waste: OnWaste) -> Reply:
        if not self._caller.can_rewind:
            await self._catch_up(request, prepare)
        elif self._caller.keeps_history:  # No other target has a thread to lose.
            in_new_threads = AsyncRetrying(
                retry=retry_if_exception_type(ThreadLost),
                stop=stop_after_attempt(MAX_NEW_THREADS),
                wait=lambda state: backoff(state.attempt_number),
                before_sleep=lambda _: self._open(),
                reraise=True,
            )
            return await in_new_threads(self._call, request, prepare, on_waste)
        return await self._call(request, prepare, on_waste)

    async def _call(self, request: Request, prepare: Prepare, on_waste: OnWaste) -> Reply:
        request = replace(request, thread_id=self.id, seen=self._seen)
        await prepare(request)
        reply = after_our_result(await self._caller.call(request, on_waste), request.messages[-1])
        if (calls := len(reply.tool_calls) + len(reply.actions)) > MOST_TOOL_CALLS:
            if reply.usage:
                await on_waste(reply.usage)
            raise Paused(f"one reply has {calls:,} tool calls, and the limit is {MOST_TOOL_CALLS}")
        self._seen = len(request.messages) + 1
        if reply.send_back is None:
            return reply
        kept = reply.send_back if request.tools else without_reasoning(reply.send_back)
        return reply.model_copy(update={"send_back": kept and kept.model_copy(update={"model": self._model})})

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
                key, sent = (request.turn, CATCH_UP, position), {"messages": len(earlier), "thread": self.id}
                on_waste = partial(self._journal.save_waste, key, "assistant", sent.copy)
                reply = await self._call(replace(request, messages=earlier, rules=()), prepare, on_waste)
                await self._journal.save_call(key, "assistant", "", sent, reply, characters_in(earlier), kept=0)
                self._earlier = []  # This thread has other replies in it than those that were counted.

    async def checked_for_overflow(self, request: Request, reply: Reply, prompt: str, on_waste: OnWaste) -> Reply:
        """The reply, marked if it shows that the window is full. `prompt` stands for the system prompt and tools."""
        endpoint, turn = self._caller.endpoint, request.turn
        overflow, uncounted = None, 0
        if not endpoint.trims_history:
            watch = self._watch_for(digest(self._model, prompt))
            overflow = watch.overflow(turn, self._journal.messages, reply)
            if not model_got_all(endpoint, reply):
                overflow = None
            elif not self._caller.keeps_history:
                if overflow and watch.fits(turn, await self._uncached_usage(request, reply, on_waste)):
                    overflow = None
                uncounted = watch.uncounted_beyond(request.messages, reply.usage)
                # A conversation that goes on from another's turns has too few counts of its own to show it.
                known, size = self._caller.window, characters_in(request.messages)
                if overflow:
                    known.too_long = min(known.too_long, size)
                elif size >= known.too_long:
                    uncounted = 1
        if overflow := overflow or cut_by_window(reply, endpoint, turn):
            return reply.model_copy(update={"overflow": overflow})
        return reply.model_copy(update={"uncounted_beyond": uncounted}) if uncounted else reply

    async def _uncached_usage(self, request: Request, reply: Reply, on_waste: OnWaste) -> Usage | None:
        """How the server counts a prompt of this length that it has not cached. None if it refuses one."""
        test = Request(uncached_prompt(request.messages, request.tools), thread_id=self.id, session=request.session)
        try:
            usage = (await self._caller.call(test, on_waste)).usage
        except Rejected:
            return None
        except Paused:
            if reply.usage:  # The reply was paid for, and will be asked for again.
                await on_waste(reply.usage)
            raise
        if usage:
            await on_waste(usage)
        return usage

    def _watch_for(self, setup: str) -> TrimWatch:
        """After a resume or a fork it is first shown the calls on record, so that it decides as it would have."""
        if self._watch is None or setup != self._setup:
            self._setup = setup
            direct = self._caller.endpoint.scheme in ("openai", "local")
            self._watch = TrimWatch(direct=direct, testable=not self._caller.keeps_history)
            for row, request in self._earlier:
                if row.kept and request.get("setup") == setup:
                    sent = self._journal.messages[: request["messages"]]
                    self._watch.overflow(row.turn, sent, Reply.model_validate_json(row.reply))
        return self._watch
