"""`python:MODULE:ATTR`: a function that returns plain functions or LangChain tools."""

import asyncio
import inspect
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any

from langchain_core.tools import BaseTool, StructuredTool, ToolException
from langchain_core.utils.function_calling import convert_to_openai_tool
from langsmith import tracing_context

from attrition.core.errors import InputError
from attrition.core.plugins import load_object
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.threads import start_thread
from attrition.worlds.backends import Backend


class _OneThread:
    """Runs blocking calls in turn. State such as an SQLite connection works only in the thread that made it."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[tuple[Callable[[], object], Future[Any]] | None] = SimpleQueue()
        self._serving = start_thread(self._serve)

    def _serve(self) -> None:
        for function, future in iter(self._waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(function())
                except (StopIteration, SystemExit) as error:  # asyncio cannot pass these on as ordinary errors.
                    future.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
                except Exception as error:
                    future.set_exception(error)

    async def run(self, function: Callable[[], object]) -> Any:
        future: Future[Any] = Future()
        self._waiting.put((function, future))
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        self._waiting.put(None)
        self._serving.cancel()


@register
class PythonFunctions(Backend):
    id = "python"

    def __init__(self, argument: str) -> None:
        super().__init__(argument)
        self._make = load_object(argument)
        self._made: Sequence[Any] | None = None
        with tracing_context(enabled=False):
            self._thread = _OneThread()

    async def _tools(self) -> Sequence[Any]:
        if self._made is None:
            advice = f"python:{self.argument} must be a function that returns a list of functions or LangChain tools"
            if not callable(self._make):
                raise InputError(f"{advice}. It is called for each conversation, so that none sees another's changes.")
            made = await self._thread.run(self._make)
            made = await made if inspect.isawaitable(made) else made
            if not (isinstance(made, list | tuple) and all(map(_name_of, made))):
                raise InputError(advice)
            self._made = made
        return self._made

    async def schemas(self) -> Sequence[Mapping[str, Json]]:
        return [convert_to_openai_tool(_as_tool(each)) for each in await self._tools()]

    async def call(self, name: str, arguments: dict[str, Json]) -> object:
        found = next((each for each in await self._tools() if _name_of(each) == name), None)
        if found is None:
            raise LookupError(f"it has no tool {name!r}")
        tool = _as_tool(found)
        try:
            if not getattr(tool, "coroutine", None):
                with suppress(NotImplementedError):  # A subclass of BaseTool says so if it is only async.
                    return await self._thread.run(partial(tool.invoke, arguments))
            return await tool.ainvoke(arguments)
        except (ToolException, ValueError) as error:  # These are how a tool turns a call down.
            return {"error": str(error)}

    async def aclose(self) -> None:
        self._made = None
        self._thread.close()


def _name_of(tool: object) -> str:
    return tool.name if isinstance(tool, BaseTool) else getattr(tool, "__name__", "") if callable(tool) else ""


def _as_tool(tool: Any) -> BaseTool:
    if isinstance(tool, BaseTool):
        return tool
    description = inspect.getdoc(tool) or tool.__name__
    if inspect.iscoroutinefunction(tool):
        return StructuredTool.from_function(coroutine=tool, description=description)
    return StructuredTool.from_function(tool, description=description)
