"""The time limit on one call of a plugin's code."""

import asyncio
import ctypes
import signal
import sqlite3
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from attrition.core.errors import PluginError, own_place
from attrition.core.threads import start_thread

T = TypeVar("T")


def is_tied_to_its_thread(plugin: type) -> bool:
    """Whether its module uses SQLite or signals, which fail in another thread. Such code is called directly."""
    names = list(getattr(sys.modules.get(plugin.__module__), "__dict__", {}).values())
    tied = (sqlite3, sqlite3.connect, signal, signal.signal)
    return any(isinstance(each, sqlite3.Connection) or any(each is one for one in tied) for each in names)


class TimeLimit:
    def __init__(self, seconds: float, who: str = "a plugin") -> None:
        self._seconds, self._who = seconds, who
        self._timeout: asyncio.Timeout | None = None
        self._pauses, self._left = 0, seconds

    async def in_thread(self, function: Callable[[], T]) -> T:
        """Blocking code gets a thread, so that it holds up no other session."""
        thread, result = start_thread(function)
        try:
            if (await asyncio.wait([result], timeout=self._seconds))[0]:
                return result.result()
        finally:
            result.cancel()
        frames: list[traceback.FrameSummary] = []
        if thread.ident and thread.is_alive() and (frame := sys._current_frames().get(thread.ident)):
            frames = traceback.extract_stack(frame)
            # Left alone, an endless loop would slow every other session for the rest of the run.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread.ident), ctypes.py_object(SystemExit))
        raise self._hung(frames)

    async def awaiting(self, work: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(self._seconds) as timeout:
                self._timeout = timeout
                return await work
        except TimeoutError as error:
            if not (timeout.expired() and error.__cause__):
                raise
            raise self._hung(traceback.extract_tb(error.__cause__.__traceback__)) from None
        finally:
            self._timeout = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        """While the plugin waits for a model, which has a time-out and retries of its own."""
        now = asyncio.get_running_loop().time
        if not self._pauses and self._timeout and (deadline := self._timeout.when()) and not self._timeout.expired():
            self._left = deadline - now()
            self._timeout.reschedule(None)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses and self._timeout and not self._timeout.expired():
                self._timeout.reschedule(now() + self._left)

    def _hung(self, frames: list[traceback.FrameSummary]) -> PluginError:
        return PluginError(
            f"{self._who} gave no result in {self._seconds:g} s{own_place(frames)}; --plugin-timeout allows longer"
        )
