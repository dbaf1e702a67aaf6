"""A LangGraph server: the state from `runs/wait`, and the modes of `runs/stream` that carry messages."""

from collections.abc import Iterator, Mapping, Sequence

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, convert_to_messages, messages_from_dict

from attrition.core.records import Json, Reply
from attrition.models.failures import Misconfigured, TargetCrashed
from attrition.models.providers.errors import failure_for
from attrition.models.providers.protocols.base import Events, Protocol
from attrition.models.providers.replies import clean
from attrition.models.providers.steps import langchain_turn, state_reply
from attrition.models.providers.streams import StreamEvent

INTERRUPT = "__interrupt__"
_ERROR = "__error__"
_MODES = ("values", "updates", "messages", "messages/partial", "messages/complete")
_MESSAGE_TYPES = ("human", "ai", "tool", "system")


def interrupted(interrupts: Sequence[Json]) -> TargetCrashed:
    """A breakpoint has no interrupts. A server gives each as a dict, and an app in this process as an object."""
    asked = "; ".join(str(each.get("value") if isinstance(each, dict) else each.value) for each in interrupts)
    where = f"interrupt(), asking: {clean(asked)[:200]}" if asked else "a breakpoint"
    return TargetCrashed(
        f"the LangGraph app stopped at {where}. Nothing resumes it: give a function that does, "
        "as docs/guides/connect.md shows"
    )


def revived(items: Sequence[Json]) -> list[BaseMessage]:
    """Messages from a state. `convert_to_messages` alone would lose the usage of those that a server dumped."""
    return [
        messages_from_dict([{"type": item["type"], "data": item}])[0]
        if _is_dump(item)
        else convert_to_messages([item])[0]
        for item in items
    ]


def _is_dump(item: Json) -> bool:
    return isinstance(item, dict) and item.get("type") in _MESSAGE_TYPES and "content" in item


def _mode(event: StreamEvent) -> str:
    """The events of a subgraph have its path after the mode."""
    return event.name.partition("|")[0]


def _recognises(events: Events, headers: Mapping[str, str]) -> bool:
    first = events[0].data if isinstance(events[0].data, dict) else {}
    if events[0].name:
        opens_a_run = events[0].name == "metadata" and "run_id" in first
        return opens_a_run and (len(events) == 1 or any(_mode(event) in (*_MODES, "error") for event in events))
    messages = first.get("messages")
    is_a_state = isinstance(messages, list) and any(_is_dump(each) and each["type"] == "human" for each in messages)
    return len(events) == 1 and (is_a_state or INTERRUPT in first or _ERROR in first)


def _read(events: Events) -> Reply | None:
    for event in events:
        _raise_if_stopped(event)
    has_updates = any(event.name == "updates" for event in events)
    if states := [event.data for event in events if event.name in ("values", "")]:
        listed = states[-1].get("messages") if isinstance(states[-1], dict) else None
        messages = revived(listed) if isinstance(listed, list) else []
    elif has_updates:
        messages = _latest_of_each(revived(list(_updated_messages(events))))
    else:
        messages = _streamed_messages(events)
        _require_one_answer(messages)
    if messages and messages[-1].type == "tool" and not has_updates:
        raise _ambiguous("ends on a tool's result, and does not say whether the app was interrupted")
    return state_reply(messages) if messages else None


def _raise_if_stopped(event: StreamEvent) -> None:
    if _mode(event) == "error":
        raise failure_for(200, event.text)
    if isinstance(event.data, dict) and _ERROR in event.data:
        raise failure_for(200, event.data[_ERROR])
    if isinstance(event.data, dict) and INTERRUPT in event.data:
        raise interrupted(event.data[INTERRUPT])


def _updated_messages(events: Events) -> Iterator[Json]:
    """A node gives one update or a list of them, and an update one message or a list."""
    for event in events:
        for updates in event.data.values() if event.name == "updates" else ():
            for update in updates if isinstance(updates, list) else [updates]:
                if isinstance(update, dict) and (messages := update.get("messages")):
                    yield from messages if isinstance(messages, list) else [messages]


def _latest_of_each(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """As in a state, a message takes the place of an earlier one with its id."""
    return list({message.id or position: message for position, message in enumerate(messages)}.values())


def _streamed_messages(events: Events) -> list[BaseMessage]:
    """The mode `messages-tuple` sends what each token adds, and the mode `messages` all of a message so far."""
    pieces: dict[str | int, list[Json]] = {}
    for position, event in enumerate(events):
        if _mode(event) == "messages":
            pieces.setdefault(event.data[0].get("id") or position, []).append(event.data[0])
        elif _mode(event) in ("messages/partial", "messages/complete"):
            pieces |= {message.get("id") or position: [message] for message in event.data}
    return list(map(_whole_message, pieces.values()))


def _whole_message(pieces: Sequence[Json]) -> BaseMessage:
    # LangGraph for JavaScript calls a chunk "ai".
    if pieces[0].get("type") != "AIMessageChunk" and (len(pieces) == 1 or pieces[0].get("type") != "ai"):
        return revived(pieces[-1:])[0]
    first, *rest = (AIMessageChunk(**piece | {"type": "AIMessageChunk"}) for piece in pieces)
    return first + rest


def _require_one_answer(messages: Sequence[BaseMessage]) -> None:
    """These modes also stream the model calls that never reach the state, and they do not show an interrupt."""
    if not (turn := langchain_turn(messages)):
        raise _ambiguous("has no messages, and does not say whether the app was interrupted")
    if any(isinstance(message, AIMessage) and message.text and not message.tool_calls for message in turn[:-1]):
        raise _ambiguous("has the words of several model calls, and does not say which of them the user sees")


def _ambiguous(doubt: str) -> Misconfigured:
    return Misconfigured(
        f'the LangGraph response {doubt}. Post to runs/stream, with stream_mode: ["values", "updates"] in http.body'
    )


def without_earlier_states(events: Events) -> Events:
    """Each `values` event is the whole state, so only the last one counts."""
    states = [event for event in events if event.name == "values"]
    return [*(event for event in events if _mode(event) != "values"), *states[-1:]]


LANGGRAPH = Protocol(_recognises, _read, ("messages", "content"), _MODES)
