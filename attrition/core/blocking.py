"""The blocking form of an async function."""

import asyncio
import atexit
import contextvars
import os
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# Loops outlive the call: a model that the caller gives again still holds connections that belong to the last loop.
_idle: list[asyncio.Runner] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def blocking(function: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    """`function` is named like the result, with an "a" in front."""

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
