"""The reply of an app that runs its own tools: what it did, in order, and then its last words."""

from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage, messages_to_dict
from pydantic_core import to_jsonable_python

from attrition.core.records import EndReason, Json, Message, Reply, SendBack, Usage, answered_calls
from attrition.models.failures import Rejected, Temporary
from attrition.models.providers.dialects.fields import Broken, joined
from attrition.models.providers.dialects.messages import Said, Unchecked, read_message, read_messages
from attrition.models.providers.finishing import CUT
from attrition.models.providers.langchain_forms import calls_in_message, langchain_reply
from attrition.models.providers.replies import tool_calls_of, with_steps
from attrition.models.providers.requests import chat_message
from attrition.models.providers.usage import total_of, usage_of


def messages_of(items: Sequence[object]) -> list[Message]:
    """From any form that a log may have, or from the frameworks' own objects. It raises ValueError for another."""
    return _as_messages(_read(items))


def _read(items: Sequence[object]) -> list[Said]:
    try:
        return read_messages(map(_as_json, items))
    except Broken as error:
        raise ValueError(str(error)) from None


def _as_json(item: object) -> Json:
    if isinstance(item, str):
        return {"role": "assistant", "content": item}
    if isinstance(item, BaseMessage):
        calls = calls_in_message(item) if isinstance(item, AIMessage) else []
        role = getattr(item, "role", item.type)
        call_id, status = (item.tool_call_id, item.status) if isinstance(item, ToolMessage) else (None, None)
        item = {"role": role, "content": item.content, "tool_calls": calls, "tool_call_id": call_id, "status": status}
    return to_jsonable_python(item, bytes_mode="base64", fallback=str)


def _as_messages(saids: Sequence[Said]) -> list[Message]:
    joined_up: list[Said] = []
    for said in saids:
        # The Responses API gives each call an item of its own, after the words and calls that were sent with it.
        if said.is_item and said.role == "assistant" and joined_up and joined_up[-1].role == "assistant":
            last = joined_up.pop()
            said = Said("assistant", joined(last.text, said.text), [*last.calls, *said.calls])
        joined_up.append(said)
    return list(map(_message_of, joined_up))


def _message_of(said: Said) -> Message:
    calls = tool_calls_of([call.model_dump() for call in said.calls])
    return Message(role=said.role, content=said.text, tool_calls=calls, tool_call_id=said.answers or None)


def listed_reply(items: Sequence[object]) -> Reply:
    """From the messages of this turn, or of the whole conversation."""
    saids = _read(items)
    reply = turn_reply(latest_turn(_as_messages(saids)))
    if not saids or (last := saids[-1]).role != "assistant":
        return reply
    if last.unchecked == Unchecked.FILTERED:
        raise Rejected(EndReason.CONTENT_FILTER, "the provider's content filter stopped the reply")
    if last.unchecked == Unchecked.BROKEN_OFF:
        raise Temporary("the reply was broken off before its end")
    return reply.model_copy(update={"finish_reason": CUT if last.cut else None, "refused": last.refused})


def listed_to_send_back(items: Sequence[object]) -> SendBack | None:
    """This turn's messages, for a function that needs its own calls and results again on later turns."""
    if not _has_all_results(turn := latest_turn(messages_of(items))):
        return None
    if not all(isinstance(item, dict) for item in items):
        return SendBack(form="function", parts=list(map(chat_message, turn)))
    own = takewhile(lambda item: all(said.role != "user" for said in read_message(item)), map(_as_json, items[::-1]))
    return SendBack(form="function", parts=[item for item in own if item.get("role") != "system"][::-1])


def state_to_send_back(messages: Sequence[BaseMessage]) -> SendBack | None:
    """This turn's messages, for a LangGraph app that has no checkpointer to keep them."""
    if not _has_all_results(messages_of(turn := langchain_turn(messages))):
        return None
    return SendBack(form="langgraph", parts=_as_json(messages_to_dict(turn)))


def _has_all_results(turn: Sequence[Message]) -> bool:
    """Whether there are calls, and each was answered. Providers refuse a history with one that was not."""
    return 0 < sum(len(message.tool_calls) for message in turn) == len(answered_calls(turn))


def latest_turn(messages: Sequence[Message]) -> list[Message]:
    """What follows the user's last message."""
    turn = takewhile(lambda message: message.role != "user", reversed(messages))
    return [message for message in turn if message.role != "system"][::-1]


def turn_reply(turn: Sequence[Message]) -> Reply:
    """The words after the last result are the answer, and calls that end the turn wait for theirs."""
    last_result = max((index for index, message in enumerate(turn) if message.role == "tool"), default=-1)
    last_call = max((index for index, message in enumerate(turn[:-1]) if message.tool_calls), default=-1)
    answer_start = max(last_result, last_call) + 1
    steps, answer = turn[:answer_start], turn[answer_start:]
    text = "\n\n".join(message.content for message in answer if message.content)
    waiting = answer[-1].tool_calls if answer else ()
    if not text and not waiting:
        # The turn ended on a result, so the user was left with the words beside the calls.
        text = next((step.content for step in reversed(steps) if step.role == "assistant" and step.content), "")
    return with_steps(Reply(text=text, tool_calls=waiting), steps)


def state_reply(messages: Sequence[BaseMessage], usage: Usage | None = None) -> Reply:
    """From a LangGraph state, whose last AI message is the answer. `usage` takes the place of the messages' own."""
    turn = langchain_turn(messages)
    said = [message for message in turn if isinstance(message, AIMessage)]
    usage = usage or total_of([each for message in said if (each := usage_of(message.usage_metadata))])
    if turn and isinstance(turn[-1], AIMessage):
        reply = langchain_reply(turn[-1], usage)
        return with_steps(reply.model_copy(update={"send_back": None}), [*messages_of(turn[:-1]), *reply.steps])
    # A tool with `return_direct` ends the turn, and its result is the answer.
    steps = messages_of(turn)
    results = [step.content for step in takewhile(lambda step: step.role == "tool", reversed(steps))]
    return with_steps(Reply(text="\n\n".join(reversed(results)), usage=usage), steps)


def langchain_turn(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """The AI and tool messages that follow the user's last one."""
    turn = takewhile(lambda message: message.type != "human", reversed(messages))
    return [message for message in turn if isinstance(message, AIMessage) or message.type == "tool"][::-1]


def as_its_own_calls(reply: Reply) -> Reply:
    """For an app that was offered no tools: the calls in its last message are not ours to answer."""
    if not reply.tool_calls:
        return reply
    steps = [*reply.steps, Message(role="assistant", tool_calls=reply.tool_calls)]
    return with_steps(reply.model_copy(update={"tool_calls": ()}), steps)


def after_our_result(reply: Reply, last_sent: Message) -> Reply:
    """An app that returns the whole conversation repeats the calls that we have answered in this turn."""
    if last_sent.role != "tool":
        return reply
    repeated = [index for index, step in enumerate(reply.steps) if step == last_sent]
    return with_steps(reply, reply.steps[repeated[-1] + 1 :]) if repeated else reply
