"""Keeping one worker alive at each place, and lending them the run's sessions."""

import asyncio
import logging
import time
from collections import Counter
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from typing import Protocol

from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import EndReason
from attrition.runner.coordinator import Coordinator
from attrition.runner.lanes import in_lanes
from attrition.runner.workers.channel import Channel, Closed
from attrition.runner.workers.job import Job, release
from attrition.runner.workers.leases import Lease, Shared
from attrition.store.reader import tables_of
from attrition.store.rows import Rows

SECONDS_WITHOUT_WORKERS = 60.0
SECONDS_OF_GRACE = 60.0
_SECONDS_TO_START = 600.0
_SECONDS_FOR_STRAGGLERS = 15.0
_SECONDS_BETWEEN_LOOKS = 0.5
_DEATHS_A_SESSION = 3
_DEATHS_A_PLACE = 4
_log = logging.getLogger("attrition")


class NoWorkers(IncompleteError):
    """Nothing is left to play the run."""


class Site(Protocol):
    async def places(self) -> list[str]:
        """Where a worker could run just now."""

    def open(self, place: str) -> AbstractAsyncContextManager[Channel]:
        """Start a worker there, and end it afterwards."""


class Pool:
    def __init__(self, site: Site, job: Job, most_workers: int, longest_call: float) -> None:
        """`longest_call` is how many seconds a target or a plugin may take, and so may keep a worker silent."""
        self._longest_silence = longest_call + SECONDS_OF_GRACE
        self._site, self._job, self._most_workers = site, job.model_dump(mode="json"), most_workers
        self._shared = Shared()
        self._keepers: dict[str, asyncio.Task[None]] = {}
        self._ready: dict[str, Lease] = {}
        self._unusable: dict[str, str] = {}
        self._deaths: Counter[str] = Counter()
        self._last_chance = asyncio.Lock()
        self._failure: Exception | None = None
        self._changed = asyncio.Event()
        self._closing = False
        self._watcher = asyncio.create_task(self._watch())

    async def wait_until_ready(self) -> None:
        """For all of them, or else the quickest would be lent every session."""
        try:
            await self._least_busy()
        except NoWorkers as error:
            raise InputError(str(error)) from None
        with suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_FOR_STRAGGLERS):
                while len(self._ready) < len(self._keepers) and not self._unusable:
                    await self._change()
        if self._unusable:
            raise InputError(next(iter(self._unusable.values())))

    async def play(self, coordinator: Coordinator, concurrency: int) -> None:
        self._shared.coordinator, self._shared.answered_before = (
            coordinator,
            tables_of(coordinator.store).roles_answered(),
        )
        try:
            for batch in coordinator.batches():
                await in_lanes(batch, concurrency, lambda session: self._play_one(coordinator, session))
        finally:
            await self.close()

    async def close(self) -> None:
        tasks = [self._watcher, *self._keepers.values()]
        if not self._closing:
            self._closing = True
            for task in tasks:
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _play_one(self, coordinator: Coordinator, session: int) -> None:
        deaths: Counter[int] = Counter()
        while rows := await coordinator.take(session):
            if deaths[len(rows.calls)] >= _DEATHS_A_SESSION:
                detail = f"{_DEATHS_A_SESSION} workers died at the same point of this session"
                return await coordinator.write(Rows(session, status=(EndReason.SIMULATOR_ERROR, detail)))
            try:
                with ExitStack() as alone:
                    # One at a time until it has a reply, or a culprit would take along all that shared its worker.
                    if deaths[len(rows.calls)] == _DEATHS_A_SESSION - 1:
                        await self._last_chance.acquire()
                        alone.callback(self._last_chance.release)
                    return await (await self._least_busy()).play(rows, on_reply=alone.close)
            except Closed:
                deaths[len(rows.calls)] += 1
        return None

    async def _least_busy(self) -> Lease:
        while not (self._ready or self._failure):
            await self._change()
        if self._failure:
            raise self._failure
        return min(self._ready.values(), key=lambda lease: len(lease.sessions))

    async def _change(self) -> None:
        self._changed.clear()
        await self._changed.wait()

    def _fail(self, error: Exception) -> None:
        """Every lane raises it, as soon as its worker has been cut off."""
        self._failure = self._failure or error
        for place in self._ready:
            self._keepers[place].cancel()
        self._changed.set()

    async def _watch(self) -> None:
        last_seen, has_told = time.monotonic(), False
        try:
            while not self._failure:
                places = await self._site.places()
                usable = [place for place in places if place not in self._unusable]
                for place in usable:
                    if place not in self._keepers and len(self._keepers) < self._most_workers:
                        self._keepers[place] = asyncio.create_task(self._keep(place))
                if places and not usable:
                    raise NoWorkers(self._unusable[places[0]])
                if places:
                    last_seen, has_told = time.monotonic(), False
                elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
                    raise NoWorkers(f"the cluster has had no worker for {SECONDS_WITHOUT_WORKERS:g} s")
                elif not has_told:
                    has_told = True
                    _log.warning(f"The cluster has no workers. Waiting up to {SECONDS_WITHOUT_WORKERS:g} s for one.")
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
        except Exception as error:
            self._fail(error)

    async def _keep(self, place: str) -> None:
        """One worker's life. The watcher starts the next."""
        try:
            async with self._site.open(place) as channel:
                try:
                    await self._serve(place, channel)
                except Closed:
                    self._count_death(place)
        except InputError as error:
            self._give_up_on(place, f"worker {place} cannot play this run: {error}")
        except Exception as error:
            self._fail(error)
        finally:
            del self._keepers[place]
            self._changed.set()

    async def _serve(self, place: str, channel: Channel) -> None:
        channel.send("job", release(), self._job)
        while (message := await channel.receive(_SECONDS_TO_START + self._longest_silence))[0] != "ready":
            if message[0] == "refused":
                raise InputError(message[1])
        lease = self._ready[place] = Lease(channel, self._shared)
        self._changed.set()
        try:
            await lease.serve(self._longest_silence)
        except Closed as closed:
            why = f" ({closed})" if str(closed) else ""
            _log.warning(f"Worker {place} is gone{why}. Its sessions go on from what was saved.")
            raise
        except Exception as error:  # Saving failed, which is no fault of the worker's.
            del self._ready[place]
            self._fail(error)
        finally:
            self._ready.pop(place, None)
            lease.end()
            if lease.has_saved_a_call:
                self._deaths[place] = 0

    def _count_death(self, place: str) -> None:
        self._deaths[place] += 1
        if self._deaths[place] >= _DEATHS_A_PLACE:
            self._give_up_on(place, f"worker {place} died {_DEATHS_A_PLACE} times in a row; see its own output")

    def _give_up_on(self, place: str, reason: str) -> None:
        self._unusable[place] = reason
        if self._shared.coordinator:
            _log.warning(f"Left out: {reason}")
