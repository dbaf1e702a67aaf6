"""Running blocking code beside an event loop, and a coroutine from blocking code."""

import asyncio
import atexit
import contextvars
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")


def start_thread(function: Callable[[], T]) -> asyncio.Future[T]:
    """A daemon thread: a pool would cap concurrency, and a stuck call would block the exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result(function())
        except (StopIteration, SystemExit) as error:  # asyncio cannot pass these on as ordinary errors.
            future.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True).start()
    return asyncio.wrap_future(future)


async def in_thread(function: Callable[[], T]) -> T:
    return await start_thread(function)


def on_background_loop(work: Coroutine[Any, Any, T]) -> T:
    """For work that leaves tasks and connections open for the next call."""
    future = asyncio.run_coroutine_threadsafe(work, _background_loop())
    try:
        return future.result()
    finally:
        future.cancel()


@cache
def _background_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    atexit.register(lambda: asyncio.run_coroutine_threadsafe(_end_other_tasks(), loop).result())
    return loop


async def _end_other_tasks() -> None:
    if others := [task for task in asyncio.all_tasks() if task is not asyncio.current_task() and task.cancel()]:
        await asyncio.wait(others, timeout=5)
