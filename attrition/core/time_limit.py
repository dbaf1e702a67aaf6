"""The time limit on one call of a plugin's code."""

import asyncio
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any, Generic, TypeVar

from attrition.core.errors import PluginError, is_users_file, own_place
from attrition.core.threads import start_thread

T = TypeVar("T")


class _StoppableCall(Generic[T]):
    """Python cannot stop a thread from outside, but a trace function can raise an error inside it."""

    def __init__(self, function: Callable[[], T]) -> None:
        self._function = function
        self._must_stop = False
        self.last_frame: FrameType | None = None
        """The latest that ran the user's own code."""

    def __call__(self) -> T:
        if sys.gettrace() is None:  # A debugger or a coverage tool keeps its own.
            sys.settrace(self._trace)
        return self._function()

    def stop(self) -> None:
        self._must_stop = True
        if self.last_frame:
            self.last_frame.f_trace_opcodes = True  # A loop that jumps to itself never starts a new line.

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        """It is called at every function call, and at every line of the user's own code."""
        if self._must_stop:
            raise SystemExit
        if not is_users_file(frame.f_code.co_filename):
            return None
        self.last_frame = frame.f_back if event == "return" else frame
        return self._trace


class TimeLimit:
    def __init__(self, seconds: float, who: str = "a plugin") -> None:
        self._seconds, self._who = seconds, who
        self._timeout: asyncio.Timeout | None = None
        self._pauses, self._left = 0, seconds

    async def in_thread(self, function: Callable[[], T]) -> T:
        """Blocking code gets a thread, so that it holds up no other session."""
        call = _StoppableCall(function)
        result = start_thread(call)
        try:
            if (await asyncio.wait([result], timeout=self._seconds))[0]:
                return result.result()
        finally:
            result.cancel()
        frames = traceback.extract_stack(call.last_frame) if call.last_frame else traceback.StackSummary()
        # Left alone, an endless loop would slow every other session for the rest of the run.
        call.stop()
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
