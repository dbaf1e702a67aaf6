"""Between async and blocking code: a blocking call beside an event loop, and a coroutine from blocking code."""

import asyncio
import atexit
import contextvars
import os
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Event loops are kept for the next call, since a model that is passed again holds connections tied to its loop.
_idle: list[asyncio.Runner] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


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


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """The blocking form of an async function. It takes the function's name without the leading "a"."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        run = _beside_a_running_loop if _loop_is_running() else _to_the_end
        with _lasting_runner() as runner:
            return run(runner, function(*args, **kwargs))

    call.__name__ = call.__qualname__ = function.__name__.removeprefix("a")
    return call


def _loop_is_running() -> bool:
    try:
        return bool(asyncio.get_running_loop())
    except RuntimeError:
        return False


@contextmanager
def _lasting_runner() -> Iterator[asyncio.Runner]:
    try:
        runner = _idle.pop()
    except IndexError:
        runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        atexit.register(runner.get_loop().close)
    try:
        yield runner
    finally:
        if not runner.get_loop().is_running():  # After a second interrupt, another thread may still be in it.
            _idle.append(runner)


def _to_the_end(runner: asyncio.Runner, work: Coroutine[Any, Any, T]) -> T:
    loop = runner.get_loop()
    try:
        return runner.run(work, context=contextvars.copy_context())
    finally:
        if left := [task for task in asyncio.all_tasks(loop) if task.cancel()]:
            loop.run_until_complete(asyncio.gather(*left, return_exceptions=True))


def _beside_a_running_loop(runner: asyncio.Runner, work: Coroutine[Any, Any, T]) -> T:
    """In a notebook the thread's loop is taken, so the work gets another thread, and an interrupt is passed on."""
    loop = runner.get_loop()
    task = loop.create_task(work)

    async def result() -> T:
        return await task

    with ThreadPoolExecutor(1) as pool:
        try:
            return pool.submit(_to_the_end, runner, result()).result()
        except KeyboardInterrupt:
            loop.call_soon_threadsafe(task.cancel)
            raise
