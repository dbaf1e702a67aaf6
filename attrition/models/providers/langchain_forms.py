"""Messages, replies and model calls as LangChain has them."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import groupby
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, convert_to_messages, messages_from_dict
from langchain_core.outputs import LLMResult
from pydantic_core import to_jsonable_python

from attrition.core.records import Json, Message, Reply, SendBack, Usage
from attrition.models.providers.dialects.parts import marked_if_failed
from attrition.models.providers.finishing import cap_in, reasons_in
from attrition.models.providers.replies import read_reply, result_text, tool_calls_of, with_steps
from attrition.models.providers.requests import chat_message, parts_to_send_back
from attrition.models.providers.usage import total_of, usage_of

# The history's own tool calls stand for the first two, and the others are no input.
_NOT_SENT_BACK = ("tool_calls", "function_call", "refusal", "parsed")
_TELLS_HOW_TO_READ = ("model_provider", "output_version")


def langchain_messages(messages: Sequence[Message]) -> list[BaseMessage]:
    return [converted for message in messages for converted in _converted(message)]


def _converted(message: Message) -> list[BaseMessage]:
    if whole_turn := parts_to_send_back(message, "langgraph"):
        return messages_from_dict(deepcopy(whole_turn))
    plain = chat_message(message)
    (converted,) = convert_to_messages([plain | {"content": plain["content"] or ""}])
    parts = parts_to_send_back(message, "langchain")
    return [converted.model_copy(update=parts, deep=True) if parts else converted]


def calls_in_message(message: AIMessage) -> list[Json]:
    return [*message.tool_calls, *message.invalid_tool_calls]


def langchain_reply(message: AIMessage, usage: Usage | None = None) -> Reply:
    """`usage` takes the place of the message's own."""
    fields = {**message.additional_kwargs, "content": message.content, "tool_calls": calls_in_message(message)}
    metadata = message.response_metadata
    usage = usage or usage_of(message.usage_metadata)
    return read_reply(fields, reasons_in(metadata), usage, _send_back(message), from_model=bool(metadata))


def _send_back(message: AIMessage) -> SendBack | None:
    """Each integration has its own place for signed reasoning, so the message is kept as it came."""
    extras = {name: value for name, value in message.additional_kwargs.items() if name not in _NOT_SENT_BACK}
    if isinstance(message.content, str) and not extras:
        return None
    metadata = {name: value for name, value in message.response_metadata.items() if name in _TELLS_HOW_TO_READ}
    parts = {"content": message.content, "additional_kwargs": extras, "response_metadata": metadata}
    return SendBack(form="langchain", parts=to_jsonable_python(parts, bytes_mode="base64", fallback=str))


class ModelCalls(BaseCallbackHandler):
    """Hears every call to a model or a tool inside a runnable, also those that leave no message behind."""

    run_inline = True

    def __init__(self) -> None:
        self.messages: list[AIMessage] = []
        self.sent: dict[str, Json] = {}
        """The cap of the latest call, once there has been one."""
        self._tool_runs: dict[UUID, dict[str, Json]] = {}

    def on_chat_model_start(self, serialized: dict[str, Any], messages: list[list[BaseMessage]], **kwargs: Any) -> None:
        settings = {"model": serialized, "call": kwargs.get("invocation_params"), "trace": kwargs.get("metadata")}
        self.sent = {"max_tokens": cap_in(settings["call"]) or cap_in(settings)}

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        found = (getattr(choices[0], "message", None) for choices in response.generations if choices)
        self.messages += [message for message in found if isinstance(message, AIMessage)]

    def on_tool_start(self, serialized: dict[str, Any], input_str: str, *, run_id: UUID, **kwargs: Any) -> None:
        inputs = kwargs.get("inputs")
        self._tool_runs[run_id] = {
            "id": kwargs.get("tool_call_id") or str(run_id),
            "name": serialized.get("name"),
            "arguments": {"input": input_str} if inputs is None else inputs,
        }

    def on_tool_end(self, output: Any, *, run_id: UUID, **kwargs: Any) -> None:
        if isinstance(output, ToolMessage):
            output = marked_if_failed(result_text(output.content), {"status": output.status})
        self._tool_runs[run_id]["result"] = output

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **kwargs: Any) -> None:
        self._tool_runs[run_id]["result"] = f"Error: {error}"

    def added_to(self, reply: Reply) -> Reply:
        """With the tools that ran, for an app that keeps them out of what it returns."""
        if reply.actions or not (self._tool_runs or self.messages):
            return reply
        # A call that a model asked for, and that no tool was heard to answer, may have been run by hand.
        may_hide = reply.hides_calls and not self._tool_runs and any(each.tool_calls for each in self.messages)
        return with_steps(reply, [*self._steps(), *reply.steps]).model_copy(update={"hides_calls": may_hide})

    def _steps(self) -> list[Message]:
        """The tools that ran. Calls count as made together only where one message of a model's asked for them."""
        asked_in = {call["id"]: index for index, each in enumerate(self.messages) for call in each.tool_calls}
        steps = []
        for _, group in groupby(self._tool_runs.values(), lambda run: asked_in.get(run["id"], run["id"])):
            runs = list(group)
            steps.append(Message(role="assistant", tool_calls=tool_calls_of(runs)))
            steps += [
                Message(role="tool", content=result_text(run["result"]), tool_call_id=run["id"])
                for run in runs
                if "result" in run
            ]
        return steps

    def usage(self, returned: Sequence[AIMessage] = ()) -> Usage | None:
        """`returned` are the messages in the result, which may come from calls made without LangChain."""
        heard = {message.id for message in self.messages}
        counts = [message.usage_metadata for message in self.messages]
        # A message that was built anew from a model's has another id, and the same counts.
        unheard = [
            each.usage_metadata for each in returned if each.id not in heard and each.usage_metadata not in counts
        ]
        return total_of([usage for each in (*counts, *unheard) if (usage := usage_of(each))])
