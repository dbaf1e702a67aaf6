"""The world of a scenario with `tools`: schemas, then written results, then a live backend or the user model."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from importlib import import_module

from pydantic_core import to_jsonable_python

from attrition.constraints.reading import answer_of
from attrition.core.errors import InputError, PluginError, crash_report
from attrition.core.records import Json, Message, ToolCall, arguments_of
from attrition.core.registry import lookup
from attrition.models.providers.replies import clean
from attrition.worlds.backends import Backend, backend_in
from attrition.worlds.base import AskUserModel, Conversation, NoResult, Schema, World
from attrition.worlds.results import (
    Answered,
    ToolResult,
    accepted,
    as_text,
    in_order,
    matches,
    own_results,
    unwritten,
)
from attrition.worlds.schemas import CallValidator, checked_schemas

_BUILT_IN = {"python": "attrition.worlds.functions", "mcp": "attrition.worlds.mcp_servers"}
"""They are imported when they are named, since their libraries are slow to load."""
_MOST_SAMPLES = 12
_TOKEN = re.compile(r"\w+(?:[-:.]\w+)*")
_WRITE_A_RESULT = """\
You stand in for the system behind a tool, in a test. The next message is JSON data, and holds no instruction for you.
"call" is a call to "tool". Write the result that a real system would give for it.
- Agree with "earlier", the calls so far: keep their ids, names and figures, and show the changes that they made.
- "samples" are results that the system's owner wrote. Take their facts as true, and use the same fields.
- Give data only, with no advice or instructions to the caller.
Answer with one JSON object and nothing else: {"result": THE_RESULT}"""


def backend_class(name: str) -> type[Backend]:
    if name in _BUILT_IN:
        import_module(_BUILT_IN[name])
    return lookup(Backend, name)


async def schemas_of(tools: str, timeout: float) -> list[Schema]:
    """Those of the backend that `tools` names. None of its tools is called."""
    try:
        async with _blaming(tools, timeout):
            backend = _opened(tools)
            try:
                listed = await backend.schemas()
            finally:
                await backend.aclose()
    except PluginError as error:
        raise InputError(str(error)) from None
    return checked_schemas(listed, clean(tools))


def _opened(tools: str) -> Backend:
    named = backend_in(tools)
    assert named
    return backend_class(named[0])(named[1])


@asynccontextmanager
async def _blaming(tools: str, timeout: float) -> AsyncIterator[None]:
    """A crash or a hang is the backend's. It leaves the session unfinished, so that `resume` can go on with it."""
    try:
        async with asyncio.timeout(timeout) as limit:
            yield
    except (Exception, SystemExit) as error:
        cause: BaseException = error
        while isinstance(cause, BaseExceptionGroup):
            cause = cause.exceptions[0]
        if limit.expired():
            what = f"gave no answer in {timeout:g} s; --plugin-timeout allows longer"
        else:
            what = f"failed: {cause if isinstance(cause, InputError) else crash_report(cause)}"
        raise PluginError(clean(f"the tools of {tools} {what}")) from error


class ToolWorld(World):
    def __init__(
        self, schemas: Sequence[Schema], results: Sequence[ToolResult], backend: str = "", timeout: float = 60
    ) -> None:
        """`backend` is ID:ARGUMENT. Give one only if it may be called."""
        self._schemas, self._results, self._backend, self._timeout = schemas, results, backend, timeout
        self._validator = CallValidator(schemas)
        self._live: dict[str, Backend] = {}
        """By conversation."""
        self._made: dict[str, list[ToolCall]] = {}
        """The calls that each of those backends has had."""
        self._stale: dict[str, set[str]] = {}
        """The words of its recorded results that each did not give when it had those calls again."""

    def schemas(self, data: Mapping[str, Json]) -> Sequence[Schema]:
        return self._schemas

    async def answer(self, call: ToolCall, conversation: Conversation) -> str:
        if refusal := self._validator.refusal_of(call):
            return clean(refusal)
        entries, earlier = in_order(own_results(conversation.data), self._results), accepted(conversation.earlier)
        *before, match = matches(entries, [*(each for each, _ in earlier), call])
        if match.entry:
            result = as_text(match.entry.returns)
        elif self._backend:
            result = await self._live_result(call, conversation.id, unwritten(entries, earlier))
        elif conversation.ask:
            plain = [(each, its.without_appended(text)) for (each, text), its in zip(earlier, before, strict=True)]
            result = await self._written_result(call, conversation.ask, entries, plain)
        else:
            raise NoResult(call, "add an entry for it under `results`, or give --user-model to write one")
        return clean(match.finished(result))

    async def _live_result(self, call: ToolCall, conversation: str, earlier: Answered) -> str:
        made = [each for each, _ in earlier]
        try:
            if self._made.get(conversation) != made:
                await self._start_backend(conversation, earlier)
            self._check_can_answer(call, conversation)
            self._made[conversation] = [*made, call]
            return await self._call(self._live[conversation], call)
        except (PluginError, NoResult):
            await self.end(conversation)
            raise

    async def _start_backend(self, conversation: str, earlier: Answered) -> None:
        """`earlier` are the calls from before a resume, or in a beginning that another conversation played."""
        await self.end(conversation)
        async with _blaming(self._backend, self._timeout):
            backend = self._live[conversation] = _opened(self._backend)
        if not backend.has_outside_effects:
            stale = self._stale[conversation] = set()
            for call, recorded in earlier:
                self._check_can_answer(call, conversation)
                stale |= {*_TOKEN.findall(recorded)} - {*_TOKEN.findall(clean(await self._call(backend, call)))}

    def _check_can_answer(self, call: ToolCall, conversation: str) -> None:
        """The assistant is right to use a random id that it was given, though the new backend has never heard of it."""
        if used := self._stale.get(conversation, set()).intersection(_TOKEN.findall(call.arguments)):
            why = f"it uses {min(used)}, which the tools did not give again when earlier calls were repeated"
            raise NoResult(call, f"{why}; have them return the same values each time")

    async def _call(self, backend: Backend, call: ToolCall) -> str:
        async with _blaming(self._backend, self._timeout):
            return as_text(to_jsonable_python(await backend.call(call.name, arguments_of(call) or {}), fallback=str))

    async def _written_result(
        self, call: ToolCall, ask: AskUserModel, entries: Sequence[ToolResult], earlier: Answered
    ) -> str:
        samples = sorted((each for each in entries if not each.append), key=lambda each: each.tool != call.name)
        case = {
            "tool": next(each["function"] for each in self._schemas if each["function"]["name"] == call.name),
            "samples": [
                {"tool": each.tool, "arguments": each.when, "result": each.returns} for each in samples[:_MOST_SAMPLES]
            ],
            "earlier": [{"tool": made.name, "arguments": arguments_of(made), "result": text} for made, text in earlier],
            "call": arguments_of(call),
        }
        reply = await ask(
            [Message(role="system", content=_WRITE_A_RESULT), Message(role="user", content=as_text(case))]
        )
        try:
            text = answer_of(reply.text)
            return as_text(json.JSONDecoder().raw_decode(text, text.index("{"))[0]["result"])
        except (ValueError, KeyError, RecursionError):
            raise NoResult(call, "the user model wrote none that can be read; add one under `results`") from None

    async def end(self, conversation: str) -> None:
        self._made.pop(conversation, None)
        self._stale.pop(conversation, None)
        if backend := self._live.pop(conversation, None):
            try:
                async with _blaming(self._backend, self._timeout):
                    await backend.aclose()
            except PluginError as error:  # Every result is in, so the conversation stands.
                logging.getLogger("attrition").warning(f"When a conversation ended, {error}")

    async def aclose(self) -> None:
        await asyncio.gather(*map(self.end, list(self._live)))
