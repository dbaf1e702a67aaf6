"""Python objects as targets: functions, LangChain models and runnables, and compiled LangGraph apps."""

import contextlib
import inspect
from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.pregel import Pregel
from langgraph.pregel.remote import RemoteException, RemoteGraph
from langgraph.types import StreamMode

from attrition.core.errors import InputError
from attrition.core.records import Json, Message, Reply
from attrition.core.text import well_formed
from attrition.core.threads import in_thread
from attrition.models.failures import Misconfigured
from attrition.models.providers.errors import failure_for
from attrition.models.providers.finishing import finish_of
from attrition.models.providers.langchain_forms import ModelCalls, langchain_messages, langchain_reply
from attrition.models.providers.protocols.langgraph_server import INTERRUPT, interrupted, revived
from attrition.models.providers.replies import clean, reply_of, with_steps, without_secrets
from attrition.models.providers.requests import chat_message, parts_to_send_back
from attrition.models.providers.steps import (
    as_its_own_calls,
    langchain_turn,
    listed_reply,
    listed_to_send_back,
    state_reply,
    state_to_send_back,
)
from attrition.models.providers.usage import total_of, usage_of
from attrition.models.targets.base import Request, Target


def as_target(thing: object) -> Target:
    if isinstance(thing, type) and issubclass(thing, Target):
        return thing()
    if isinstance(thing, Target):
        return thing
    if isinstance(thing, Pregel | RemoteGraph):
        return _LangGraphApp(thing)
    if isinstance(thing, Runnable):
        return _LangChainRunnable(thing)
    if callable(thing):
        return _Function(thing)
    raise InputError(f"a {type(thing).__name__} is no target: give a function, a runnable, a LangGraph app or a Target")


def as_reply(result: object) -> Reply:
    if isinstance(result, Reply):
        reasons = [clean(result.finish_reason)] if result.finish_reason else []
        finish = finish_of(reasons, result.usage, declined=result.refused)
        steps = result.steps or [Message(role="assistant", tool_calls=(call,)) for call in result.actions]
        is_flat = len(result.actions) > 1 and not result.steps
        reply = result.model_copy(update={"finish_reason": finish, "hides_grouping": result.hides_grouping or is_flat})
        return without_secrets(with_steps(reply, steps) if steps else reply)
    if result is None or isinstance(result, str):
        return without_secrets(Reply(text=well_formed(result or ""), hides_calls=True))
    if isinstance(result, AIMessage):
        return langchain_reply(result).model_copy(update={"hides_calls": True})
    if isinstance(result, Mapping) and result.keys() & {"content", "tool_calls", "actions"}:
        reply = reply_of(result, result.get("finish_reason"), result.get("usage"))
        return reply.model_copy(update={"hides_calls": result.keys().isdisjoint({"tool_calls", "actions"})})
    if isinstance(result, list):
        return without_secrets(_listed_reply(result))
    raise Misconfigured(
        f"it returned a {type(result).__name__}, not a string, a message, a list of messages or a dict with 'content'"
    )


def _listed_reply(messages: list[object]) -> Reply:
    """From the messages of this turn, or of the whole conversation."""
    try:
        reply = listed_reply(messages)
    except (ValueError, AttributeError, TypeError) as error:
        cause = clean(str(error)).partition("\n")[0][:200]
        raise Misconfigured(f"it returned a list, and not all of it is messages ({cause})") from None
    turn = langchain_turn([message for message in messages if isinstance(message, BaseMessage)])
    said = [message for message in turn if isinstance(message, AIMessage)]
    if not said:
        return reply
    usage = total_of([each for message in said if (each := usage_of(message.usage_metadata))])
    last = langchain_reply(said[-1], usage)  # It says why the turn ended.
    return reply.model_copy(update={"usage": usage, "finish_reason": last.finish_reason, "refused": last.refused})


class _Function(Target):
    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function
        self._extras: list[str] = []
        with contextlib.suppress(ValueError):  # Built-in functions have no signature.
            self._extras = [name for name in ("thread_id", "tools") if name in inspect.signature(function).parameters]
        self.keeps_history = getattr(function, "keeps_history", False)
        self.can_rewind = getattr(function, "can_rewind", False)
        if "tools" not in self._extras:
            self.takes_no_tools = "the function has no `tools` parameter"

    async def reply(self, request: Request) -> Reply:
        self.check_takes(request.tools)
        messages = [each for message in request.messages for each in _as_returned(message)]
        extras = {name: getattr(request, name) for name in self._extras}
        result: object
        if inspect.iscoroutinefunction(self._function):
            result = self._function(messages, **extras)
        else:
            result = await in_thread(lambda: self._function(messages, **extras))
        result = await result if inspect.isawaitable(result) else result
        reply = as_reply(result)
        if not isinstance(result, list) or request.tools:
            return reply
        send_back = None if self.keeps_history else listed_to_send_back(result)
        return as_its_own_calls(reply).model_copy(update={"send_back": send_back})


def _as_returned(message: Message) -> list[Json]:
    """A copy, since the function may change what it is given."""
    return deepcopy(parts_to_send_back(message, "function")) or [chat_message(message)]


def _new_messages(request: Request, target: Target) -> list[BaseMessage]:
    return langchain_messages(request.messages[request.seen if target.keeps_history else 0 :])


def _config(request: Request, calls: ModelCalls) -> RunnableConfig:
    return {"configurable": {"thread_id": request.thread_id, "session_id": request.thread_id}, "callbacks": [calls]}


class _LangChainRunnable(Target):
    def __init__(self, runnable: Runnable[Any, Any]) -> None:
        self._runnable = runnable
        # RunnableWithMessageHistory and its like ask for the id that they keep the history under.
        self.keeps_history = any(spec.id in ("session_id", "thread_id") for spec in runnable.config_specs)
        self.can_rewind = True
        if not hasattr(runnable, "bind_tools"):
            self.takes_no_tools = "the runnable has no bind_tools"

    async def reply(self, request: Request) -> Reply:
        self.check_takes(request.tools)
        runnable: Any = self._runnable
        calls = ModelCalls()
        if request.tools:
            runnable = runnable.bind_tools(list(request.tools))
        result = await runnable.ainvoke(_new_messages(request, self), _config(request, calls))
        if isinstance(result, str) and calls.messages and result == calls.messages[-1].text:
            result = calls.messages[-1]  # An output parser kept the text, and dropped why it ended.
        if isinstance(result, AIMessage):
            reply = langchain_reply(result, calls.usage([result]))
            reply = reply.model_copy(update={"sent": calls.sent, "hides_calls": True})
        else:
            reply = as_reply(result)
            reply = reply.model_copy(update={"usage": reply.usage or calls.usage()})
        return calls.added_to(reply)


class _LangGraphApp(Target):
    """An app whose state has `messages`. With a checkpointer, or on a server, it keeps the history itself."""

    takes_no_tools = "a LangGraph app can only use its own"

    def __init__(self, app: Pregel[Any, Any, Any, Any] | RemoteGraph) -> None:
        self._app = app
        self.keeps_history = isinstance(app, RemoteGraph) or bool(app.checkpointer)
        # Its state may hold more than messages, so only its owner can say that a new thread can take over.
        self.can_rewind = False

    async def reply(self, request: Request) -> Reply:
        self.check_takes(request.tools)
        calls = ModelCalls()
        state = await self._final_state({"messages": _new_messages(request, self)}, _config(request, calls))
        messages = state.get("messages") if isinstance(state, Mapping) else None
        if not messages:
            raise Misconfigured("the LangGraph app's state has no `messages`; wrap the app in a function")
        messages = revived(messages)
        said = [message for message in langchain_turn(messages) if isinstance(message, AIMessage)]
        reply = as_its_own_calls(state_reply(messages, calls.usage(said)))
        send_back = None if self.keeps_history else state_to_send_back(messages)
        return calls.added_to(reply.model_copy(update={"sent": calls.sent, "send_back": send_back}))

    async def _final_state(self, given: dict[str, Any], config: RunnableConfig) -> object:
        """Streamed, because `invoke` does not tell a stop at a breakpoint from the end."""
        modes: list[StreamMode] = ["updates", "values"]
        events: Any
        try:
            events = [event async for event in self._app.astream(given, config, stream_mode=modes)]
        except NotImplementedError:  # Its checkpointer only blocks, and says so before anything runs.
            events = await in_thread(lambda: list(self._app.stream(given, config, stream_mode=modes)))
        except RemoteException as error:
            raise failure_for(200, error.args[0]) from None
        # A server's events have an id after their mode and data.
        for mode, update, *_ in events:
            if mode == "updates" and INTERRUPT in update:
                raise interrupted(update[INTERRUPT])
        return next((state for mode, state, *_ in reversed(events) if mode == "values"), None)
