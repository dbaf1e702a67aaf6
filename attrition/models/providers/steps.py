"""The reply of an app that runs its own tools: what it did, in order, and then its last words."""

from collections.abc import Sequence
from itertools import takewhile

from langchain_core.messages import AIMessage, BaseMessage, convert_to_openai_messages

from attrition.core.records import Json, Message, Reply, Usage
from attrition.models.providers.langchain_forms import calls_in_message, langchain_reply
from attrition.models.providers.replies import result_text, tool_calls_of, with_steps, words_of
from attrition.models.providers.usage import total_of, usage_of

_ROLES = {"human": "user", "ai": "assistant", "AIMessageChunk": "assistant", "developer": "system", "function": "tool"}


def messages_of(items: Sequence[object]) -> list[Message]:
    """From any form that LangChain converts. It raises ValueError for another."""
    return [_message_of(fields) for item in items for fields in _chat_form(item)]


def _chat_form(item: object) -> list[dict[str, Json]]:
    if isinstance(item, BaseMessage):
        calls = calls_in_message(item) if isinstance(item, AIMessage) else []
        call_id = getattr(item, "tool_call_id", None)
        return [{"role": item.type, "content": item.content, "tool_calls": calls, "tool_call_id": call_id}]
    if isinstance(item, dict) and (item.get("tool_calls") or item.get("role", item.get("type")) == "tool"):
        return [item]  # LangChain would refuse broken arguments, and a result that has no id.
    if isinstance(item, str):
        return [{"role": "assistant", "content": item}]
    try:
        converted: list[dict[str, Json]] = convert_to_openai_messages([item])
    except (NotImplementedError, LookupError, TypeError) as error:
        raise ValueError(str(error)) from None
    return converted


def _message_of(fields: dict[str, Json]) -> Message:
    role = fields.get("role") or fields.get("type") or "assistant"
    role, content = _ROLES.get(role, role), fields.get("content")
    if role == "tool":
        return Message(role=role, content=result_text(content), tool_call_id=fields.get("tool_call_id"))
    return Message(role=role, content=words_of(content), tool_calls=tool_calls_of(fields.get("tool_calls")))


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
