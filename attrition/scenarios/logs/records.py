"""What one record of a log holds: a whole conversation, a model call, or a single message."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from attrition.core.records import Json
from attrition.models.providers.dialects.fields import (
    CONVERSATION_IDS,
    PROMPT_KEYS,
    Broken,
    Fields,
    as_text,
    decoded,
    fields_of,
    first,
    is_set,
    label,
    listed,
)
from attrition.models.providers.dialects.messages import (
    ANSWER_KEYS,
    QUESTION_KEYS,
    ROLE_KEYS,
    TEXT_KEYS,
    Said,
    Unchecked,
    is_message,
    only,
    question_and_answer,
    read_messages,
    read_prompt,
    role_of,
)
from attrition.scenarios.logs.calls import RESPONSE_KEYS, Call, read_model_call
from attrition.scenarios.logs.events import (
    all_as_events,
    conversation_of_event,
    events_in,
    messages_of,
    with_words_beside,
)
from attrition.scenarios.logs.rows import has_several_conversations, in_order, moment, oldest_first, shared_id
from attrition.scenarios.logs.traces import traced_calls

MESSAGE_KEYS = ("messages", "conversations", "conversation", "chat", "chat_history", "history", "turns", "items")
_NO_SHAPE = (
    "expected a list of messages, a message with a role and content, or a question with its answer, and found {}. "
    'Call the fields "messages", or "role" and "content", or "question" and "answer"'
)
_FAILED = re.compile(r"[45]\d\d|error|failed|failure", re.IGNORECASE)
# ChatGPT's page turns these into links and cards, so the user never sees them as text.
_CHATGPT_CITATION = re.compile(
    r" ?(?:\ue200(?:file)?cite[^\ue201]*\ue201|【\d+(?::\d+)?†[^】]*】)|[\ue203\ue204\ue206]"
)


class Whole(NamedTuple):
    saids: list[Said]
    id: str
    is_transcript: bool = False
    """Whether it is a chat platform's record, and not a model's list of messages."""


class Single(NamedTuple):
    message: Json
    conversation: str


def read_record(record: Json) -> Iterator[Whole | Single | Call | Broken]:
    """An export may wrap many records in one, and each of those can be broken on its own."""
    try:
        yield from _read(record)
    except Broken as error:
        yield error
    except RecursionError:
        yield Broken("its values are nested too deep")


def holds_a_conversation(value: Json) -> bool:
    fields = fields_of(value)
    is_list = isinstance(value, list) and not is_message(value)
    return is_list or "mapping" in fields or any(isinstance(fields.get(key), list) for key in MESSAGE_KEYS)


def _read(record: Json) -> Iterator[Whole | Single | Call | Broken]:
    if events := all_as_events(record if isinstance(record, list) else [record]):
        yield from (Single(each, conversation_of_event(event)) for event in events for each in messages_of([event]))
        return
    if isinstance(record, list):
        if record and (has_several_conversations(record) or shared_id(record)):
            yield from (Single(message, label(fields_of(message), *CONVERSATION_IDS)) for message in record)
        else:
            name = label(fields_of(record[0]), *CONVERSATION_IDS) if record else ""
            yield Whole(read_messages(in_order(record) if name else oldest_first(record)), name)
        return
    fields = fields_of(record)
    name = label(fields, *CONVERSATION_IDS) or label(fields_of(decoded(fields.get("metadata"))), *CONVERSATION_IDS)
    if (calls := traced_calls(fields)) is not None:
        yield from calls
    elif events := events_in(fields):
        name = (
            name or label(fields, "sender_id", "contact_id") or conversation_of_event(events[0]) or label(fields, "id")
        )
        yield Whole(read_messages(with_words_beside(messages_of(events))), name, is_transcript=True)
    elif isinstance(fields.get("mapping"), dict):
        yield Whole(read_messages(_chatgpt_messages(fields)), label(fields, "conversation_id", "id"))
    elif "litellm_call_id" in fields and not re.search(
        "completion|responses|messages|content", label(fields, "call_type")
    ):
        return  # An embedding, say.
    elif _is_single(record, fields):
        yield Single(record, name)
    elif call := _model_call(fields):
        call.conversation, call.moment = name, moment(fields)
        yield call
    elif (messages := _messages_in(fields)) is not None and not has_several_conversations(messages):
        saids = [*read_prompt(first(fields, PROMPT_KEYS)), *read_messages(oldest_first(messages))]
        yield Whole(saids, label(fields, "id", *CONVERSATION_IDS, "uuid", "task_id"))
    elif inner := messages or _records_in(fields):
        for each in inner:
            yield from read_record(each)
    else:
        found = f"the fields {', '.join(name[:30] for name in list(fields)[:8])}" if fields else "none of them"
        raise Broken(_NO_SHAPE.format(found))


def _is_single(record: Json, fields: Fields) -> bool:
    has_messages = any(isinstance(fields.get(key), list) for key in MESSAGE_KEYS)
    has_content = not fields.keys().isdisjoint((*TEXT_KEYS, "tool_calls", "kwargs", "data", "call_id", "summary"))
    if has_messages or not has_content:
        return False
    # A row with an unknown speaker is a message too, so that its conversation is named as broken.
    has_speaker = not fields.keys().isdisjoint(ROLE_KEYS) and fields.keys().isdisjoint((*ANSWER_KEYS, "data"))
    return is_message(record) or has_speaker


def _model_call(fields: Fields) -> Call | None:
    """A request with its response. A question with its answer is one too."""
    if fields.keys().isdisjoint(ANSWER_KEYS) and not (fields := _with_response(fields)):
        return None
    response = only(fields, ANSWER_KEYS, "the reply")
    asked = {key: value for key, value in fields.items() if key not in (*ANSWER_KEYS, *QUESTION_KEYS)}
    history = _messages_in(asked, depth=0) or first(fields, ("messages",))
    question = None
    if not history:
        if not (pair := question_and_answer(fields)):
            return None
        question = pair[0]
    elif isinstance(history, list) and role_of(history[-1]) == "assistant":
        question = only(fields, QUESTION_KEYS, "the user's message") or fields.get("message")
        if not (question or isinstance(response, dict)):
            # Beside a whole conversation, other text is a label or a copy of its last reply.
            reply = label(fields, "response", "reply", "completion")
            if reply and reply not in "".join(said.text for said in read_messages(history[-1:])):
                raise Broken("its messages end on a reply, and it has another reply that answers no question")
            return None
    settings = fields_of(question) | fields_of(fields.get("model_parameters")) | fields
    prompt = first(fields_of(fields.get("model_parameters")) | fields, PROMPT_KEYS)
    call = read_model_call({"system": prompt, "messages": history, "input": question}, response)
    call.previous_response_id = label(settings, "previous_response_id")
    # What stands in place of the reply is then the server's error.
    if is_set(fields.get("error")) or _FAILED.fullmatch(label(fields, "status_code", "http_status", "status")):
        for said in call.received[-1:]:
            said.unchecked = Unchecked.BROKEN_OFF
    return call


def _with_response(fields: Fields) -> Fields:
    """The record with its reply as `response`, if it is in a provider's form under some other name. Else empty."""
    if not isinstance(fields.get("messages"), list):
        return {}
    if not fields.keys().isdisjoint(RESPONSE_KEYS):
        return fields | {"response": {key: fields.get(key) for key in RESPONSE_KEYS}}
    for value in fields.values():
        if isinstance(value, dict) and (role_of(value) == "assistant" or not value.keys().isdisjoint(RESPONSE_KEYS)):
            is_unanswered = bool(fields["messages"]) and role_of(fields["messages"][-1]) != "assistant"
            return fields | {"response": value} if is_unanswered else {}
    return {}


def _messages_in(fields: Fields, depth: int = 2) -> list[Json] | None:
    """The list under a usual name, or else the record's one list of messages, whatever its name."""
    values = {key: decoded(value) for key, value in fields.items()}
    usual = [values[key] for key in MESSAGE_KEYS if isinstance(values.get(key), list)]
    if messages := next(filter(None, usual), None):
        return None if any(map(_is_record, messages[:1])) else messages
    others = [key for key, value in values.items() if isinstance(value, list) and any(map(_starts_a_chat, value[:1]))]
    if others:
        return list(only(values, others, "the conversation"))
    if usual:
        return []
    if depth:
        inside = {key: _messages_in(fields_of(value), depth - 1) for key, value in values.items()}
        if sum(map(bool, inside.values())) == 1:
            return next(filter(None, inside.values()))
    return None


def _starts_a_chat(item: Json) -> bool:
    return isinstance(item, dict) and (is_message(item) or "parts" in item)


def _is_record(item: Json) -> bool:
    return holds_a_conversation(item) or traced_calls(fields_of(item)) is not None


def _records_in(fields: Fields) -> list[Json]:
    """Those of a wrapper such as {"data": [...]}, or of an object that holds conversations by their ids."""
    lists = [value for value in fields.values() if isinstance(value, list) and value and fields_of(value[0])]
    if len(lists) == 1:
        return lists[0]
    if fields and all(isinstance(value, dict) and _messages_in(fields_of(value)) for value in fields.values()):
        return [{"id": name, **value} for name, value in fields.items()]
    return []


def _chatgpt_messages(conversation: Fields) -> Iterator[Json]:
    """The export is a tree, with a branch for each edit and retry. `current_node` ends the branch that was kept."""
    nodes, branch = conversation["mapping"], dict[str, Fields]()
    leaves = [name for name, node in nodes.items() if not fields_of(node).get("children")]
    name = label(conversation, "current_node") or (leaves[-1] if leaves else "")
    while name:
        if name not in nodes or name in branch:
            raise Broken("its messages do not form a tree")
        branch[name] = fields_of(nodes[name])
        name = label(branch[name], "parent")
    waiting = False
    for node in reversed(branch.values()):
        message = fields_of(node.get("message"))
        content, metadata = fields_of(message.get("content")), fields_of(message.get("metadata"))
        role, kind = label(fields_of(message.get("author")), "role"), label(content, "content_type")
        parts = listed(content, "parts") or [as_text(first(content, ("text", "result")) or "")]
        is_hidden = metadata.get("is_visually_hidden_from_conversation")
        if kind == "user_editable_context":
            yield {"role": "system", "content": [label(content, key) for key in ("user_profile", "user_instructions")]}
        elif role == "tool":
            if waiting:
                yield {
                    "role": "tool",
                    "content": "\n".join(part if isinstance(part, str) else "[image]" for part in parts),
                }
            waiting = False
        elif role == "assistant" and label(message, "recipient") not in ("", "all"):
            yield {"role": role, "tool_calls": [{"name": message["recipient"], "arguments": parts[0]}]}
            waiting = True
        elif kind in ("text", "multimodal_text", "code") and any(parts) and (role == "system" or not is_hidden):
            parts = [_CHATGPT_CITATION.sub("", part) if isinstance(part, str) else part for part in parts]
            ending = label(fields_of(metadata.get("finish_details")), "type")
            channel = "commentary" if metadata.get("is_thinking_preamble_message") else message.get("channel")
            finish = {"interrupted": "cancelled", "max_tokens": "length"}.get(ending)
            yield {"role": role, "content": parts, "channel": channel, "finish_reason": finish}
