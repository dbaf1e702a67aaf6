"""A worker process. It plays the sessions that it is lent, and ends when its channel closes."""

import asyncio
import logging
import os
import socket
import tempfile
import threading
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from itertools import count
from pathlib import Path

from attrition.core.errors import AttritionError, InputError
from attrition.core.garbage import collect_less_often, freeze_loaded_objects
from attrition.core.records import Json, Role
from attrition.core.secrets import redact
from attrition.graph.player import play
from attrition.graph.script import Script
from attrition.models.calling import Caller
from attrition.models.connecting import callers_for, connect
from attrition.models.targets.local import LocalModel, model_id
from attrition.runner.workers.channel import Channel, Closed
from attrition.runner.workers.job import Job, plan_of, release
from attrition.runner.workers.protocol import STOPS, pack_stop, unpack_rows, unpack_stop
from attrition.scenarios.kinds import script_for
from attrition.scenarios.settings import endpoints_of
from attrition.store.rows import Rows

_SECONDS_TO_END = 5
_SECONDS_BETWEEN_HEARTBEATS = 1


class RemoteLedger:
    """The steps between two calls travel together. They need no model, so losing them repeats nothing that costs."""

    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.callers: Mapping[Role, Caller] = {}
        self._unsent: dict[int, Rows] = {}
        self._tickets = count()
        self._waiting: dict[int, asyncio.Future[tuple[Json, Json]]] = {}

    async def write(self, rows: Rows) -> None:
        if rows.rewind_to:
            self.flush()
        unsent = self._unsent.setdefault(rows.session, Rows(rows.session))
        for table in ("messages", "calls", "transitions", "turns"):
            getattr(unsent, table).extend(getattr(rows, table))
        unsent.status, unsent.rewind_to = rows.status, rows.rewind_to
        if rows.calls or rows.status or rows.rewind_to:
            self.channel.send("write", vars(self._unsent.pop(rows.session)))

    def flush(self) -> None:
        for rows in self._unsent.values():
            self.channel.send("write", vars(rows))
        self._unsent.clear()

    async def admit(self, role: Role, session: int) -> None:
        # The coordinator takes messages in order, so its answer also says that all before this one are saved.
        self.flush()
        _, (answers, answered_before) = await self.ask("admit", role, session)
        # Whether an endpoint is wrong, down or only failing one request is judged by what the whole run has seen.
        caller = self.callers[role]
        caller.successes, caller.answered_before = max(caller.successes, answers), answered_before

    async def ask(self, kind: str, *values: Json) -> tuple[int, Json]:
        ticket = next(self._tickets)
        self._waiting[ticket] = asyncio.get_running_loop().create_future()
        self.channel.send(kind, ticket, *values)
        value, stop = await self._waiting[ticket]
        if stop:
            raise unpack_stop(stop)
        return ticket, value

    def answered(self, ticket: int, value: Json, stop: Json) -> None:
        self._waiting.pop(ticket).set_result((value, stop))


class _TurnAtTheLocalServer:
    """It answers one request at a time, so all workers queue for it at the coordinator."""

    def __init__(self, ledger: RemoteLedger) -> None:
        self._ledger = ledger

    async def __aenter__(self) -> None:
        self._ticket, _ = await self._ledger.ask("hold")

    async def __aexit__(self, *_: object) -> None:
        self._ledger.channel.send("release", self._ticket)


class _RelayedNotices(logging.Handler):
    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel, self._loop = channel, asyncio.get_running_loop()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(RuntimeError):  # A target's thread may outlive the loop.
            self._loop.call_soon_threadsafe(self._channel.send, "notice", record.levelno, redact(record.getMessage()))


async def _prepare(ledger: RemoteLedger, stack: AsyncExitStack) -> tuple[Script, str]:
    _, wanted, sent = await ledger.channel.receive()
    if wanted != release():
        raise InputError(f"it has Attrition {release()}, and the run is played with {wanted}")
    job = Job.model_validate(sent)
    plan = plan_of(job, Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="attrition-"))))
    script, endpoints = script_for(plan), endpoints_of(plan.settings)
    local = {role: endpoint for role, endpoint in endpoints.items() if endpoint.scheme == "local"}
    others = {role: endpoint for role, endpoint in endpoints.items() if role not in local}
    targets = await stack.enter_async_context(connect(others, {}))
    for role, endpoint in local.items():
        targets[role] = LocalModel(endpoint, job.local_servers[model_id(endpoint)])
        stack.push_async_callback(targets[role].aclose)
    ledger.callers = callers_for(endpoints, targets, ledger.admit)
    for role in local:
        ledger.callers[role].slots = _TurnAtTheLocalServer(ledger)
    return script, job.run_id


async def _play(script: Script, run_id: str, rows: Rows, ledger: RemoteLedger) -> None:
    stop = None
    try:
        await play(script, run_id, rows, ledger.callers, ledger)
    except STOPS as error:
        stop = pack_stop(error)
    ledger.flush()
    await asyncio.sleep(0)  # The session's last notices go first.
    ledger.channel.send("done", rows.session, stop)


async def _send_heartbeats(channel: Channel) -> None:
    """They come from the event loop, so they stop when it hangs, and go on while it waits for a slow model."""
    while True:
        await asyncio.sleep(_SECONDS_BETWEEN_HEARTBEATS)
        channel.send("heartbeat")


async def _work(channel: Channel) -> None:
    notices = logging.getLogger("attrition")
    notices.handlers, notices.propagate = [_RelayedNotices(channel)], False
    ledger = RemoteLedger(channel)
    async with AsyncExitStack() as stack:
        try:
            script, run_id = await _prepare(ledger, stack)
        except AttritionError as error:
            channel.send("refused", redact(str(error)))
            return
        if script.world:
            stack.push_async_callback(script.world.aclose)
        channel.send("ready")
        async with asyncio.TaskGroup() as sessions:
            sessions.create_task(_send_heartbeats(channel))
            while True:
                match await channel.receive():
                    case ["play", rows, untrusted]:
                        script.untrusted = untrusted
                        sessions.create_task(_play(script, run_id, unpack_rows(rows), ledger))
                    case ["answer", ticket, value, stop]:
                        ledger.answered(ticket, value, stop)


async def _serve(connection: socket.socket) -> None:
    reader, writer = await asyncio.open_connection(sock=connection)
    try:
        await _work(Channel.over(reader, writer))
    except* Closed:
        pass
    finally:
        writer.close()
        # Python waits for a target's threads, and a coordinator that was killed cannot end this process.
        deadline = threading.Timer(_SECONDS_TO_END, os._exit, [1])
        deadline.daemon = True
        deadline.start()


def main(descriptor: int) -> None:
    collect_less_often()
    freeze_loaded_objects()
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)  # A target's own child process must not hide this one's death.
    asyncio.run(_serve(connection))
