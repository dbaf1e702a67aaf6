"""The logs of bot platforms and help desks, in which only some events are messages."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import groupby, takewhile

from attrition.constraints.actions import UNRECORDED, leaves
from attrition.constraints.structured import FormatError, html_pieces
from attrition.core.records import Json
from attrition.models.providers.dialects.fields import Fields, decoded, fields_of, first, is_set, joined, label
from attrition.models.providers.dialects.messages import role_of

_LISTS = ("events", "activities", "transcript", "payload")
_SPEAKERS = ("user", "bot", "agent")
# Rasa logs as actions its own bookkeeping, and the responses whose words follow as events of their own.
_NO_TOOL = re.compile(
    r"(?:utter|respond|action_default|action_trigger)_.*|action_(?:listen|restart|session_start|back|extract_slots"
    r"|deactivate_(?:loop|form)|revert_fallback_events|two_stage_fallback|unlikely_intent|run_slot_rejections"
    r"|send_text|clean_stack|cancel_flow|correct_flow_slot|clarify_flows)"
)
_SHOWN_KEYS = ("title", "subtitle", "text", "label", "caption")
_BESIDE = "shown_beside"
"""The key of a message's words on buttons and cards."""


def _as_event(record: Json) -> Fields:
    """The record's fields if it is an event, and else none. Rasa's SQL table keeps each as JSON in `data`."""
    fields = fields_of(record)
    if "type_name" in fields and "event" in (inside := fields_of(decoded(fields.get("data")))):
        fields = {"sender_id": fields.get("sender_id")} | inside
    return fields if _reader_of(fields) else {}


def all_as_events(records: list[Json]) -> list[Fields]:
    """Empty unless each of them is an event."""
    events = list(takewhile(bool, map(_as_event, records)))
    return events if len(events) == len(records) else []


def events_in(fields: Fields) -> list[Fields]:
    """Those of a record that holds one conversation. Empty for any other."""
    if isinstance(parts := fields_of(fields.get("conversation_parts")).get("conversation_parts"), list):
        opening = fields_of(first(fields, ("source", "conversation_message")))
        return [{"part_type": "comment"} | part for part in (opening, *map(fields_of, parts))]
    for key in _LISTS:
        if isinstance(listed := decoded(fields.get(key)), list) and (events := all_as_events(listed)):
            return events if len(set(map(conversation_of_event, events))) == 1 else []
    return []


def conversation_of_event(event: Fields) -> str:
    # Only in Rasa is the sender the conversation.
    name = label(event, "conversation_id", "contact_id") or label(fields_of(event.get("conversation")), "id")
    return label(event, "sender_id") if _reader_of(event) is _from_rasa else name


def messages_of(events: Iterable[Fields]) -> Iterator[Fields]:
    for event in events:
        if (read := _reader_of(event)) and (message := read(event)):
            yield message | {"timestamp": first(event, ("timestamp", "created_at", "absolute_time"))}


def with_words_beside(messages: Iterable[Json]) -> Iterator[Json]:
    """Words on buttons and cards become narration before their reply: bans cover them, and rules of form do not."""
    for is_reply, group in groupby(messages, key=_is_an_events_reply):
        together = list(group)
        if is_reply and (shown := [each for each in together if each[_BESIDE]]):
            yield {"role": shown[0]["role"], "content": [each[_BESIDE] for each in shown], "phase": "commentary"}
        yield from together


def _is_an_events_reply(message: Json) -> bool:
    return isinstance(message, dict) and _BESIDE in message and role_of(message) != "user"


def _reader_of(fields: Fields) -> Callable[[Fields], Fields] | None:
    if isinstance(fields.get("event"), str) and "timestamp" in fields and "role" not in fields:
        # Other logs have an `event` too. Taking theirs for Rasa's bookkeeping would lose their messages.
        has_words = not fields.keys().isdisjoint(("text", "content", "message", "messages", "response", "body"))
        is_rasa = "text" in fields if fields["event"] in _SPEAKERS else not (has_words or "attributes" in fields)
        return _from_rasa if is_rasa else None
    if fields.keys() >= {"channel_id", "type"} and isinstance(fields.get("conversation"), dict):
        return _from_bot_framework
    if fields.keys() >= {"message_type", "private", "content", "content_type"}:
        return _from_chatwoot
    if fields.keys() >= {"absolute_time", "content_type", "type"}:
        return _from_amazon_connect
    return _from_intercom if fields.keys() >= {"part_type", "author"} else None


def _from_rasa(event: Fields) -> Fields:
    if event["event"] in _SPEAKERS:
        data = fields_of(event.get("data"))
        # A button's payload is not shown, but all of a custom message may be.
        beside = [*_words_in(data | {"custom": None}), *(value for _, value in leaves(data.get("custom")))]
        return _message(event["event"], event["text"], beside, has_more=any(data.values()))
    name = label(event, "name")
    if event["event"] == "action" and name and not _NO_TOOL.fullmatch(name):
        return {"role": "assistant", "tool_calls": [{"name": name, "arguments": UNRECORDED}]}
    return {}


def _from_bot_framework(event: Fields) -> Fields:
    if event["type"] not in ("message", "messageUpdate"):
        return {}
    to = label(fields_of(event.get("recipient")), "role")
    role = label(fields_of(event.get("from")), "role") or {"bot": "user", "user": "bot"}.get(to, "")
    extras = [event.get("attachments"), event.get("suggested_actions")]
    return _message("bot" if role == "skill" else role, event.get("text"), _words_in(extras), has_more=any(extras))


def _from_chatwoot(event: Fields) -> Fields:
    kind = label(event, "message_type")
    if kind in ("2", "activity") or is_set(event["private"]):
        return {}
    sender = (label(fields_of(event.get("sender")), "type") or label(event, "sender_type")).lower()
    # Its "user" is one of the staff.
    role = "user" if kind in ("0", "incoming") else "agent" if sender == "user" else "bot"
    beside = _words_in(event.get("content_attributes"))
    return _message(role, event["content"], beside, has_more=bool(event.get("attachments")))


def _from_amazon_connect(event: Fields) -> Fields:
    if event["type"] not in ("MESSAGE", "ATTACHMENT"):
        return {}
    sides = {"CUSTOMER": "user", "SYSTEM": "bot", "CUSTOM_BOT": "bot"}
    role = sides.get(label(event, "participant_role"), "agent")
    if isinstance(form := decoded(event.get("content")), dict) and "interactive" in str(event["content_type"]):
        return _message(role, "", _words_in(form), has_more=True)
    return _message(role, event.get("content"), [], has_more=event["type"] == "ATTACHMENT")


def _from_intercom(event: Fields) -> Fields:
    text, has_files = label(event, "body"), bool(event.get("attachments"))
    if label(event, "part_type").startswith("note") or not (text or has_files):
        return {}
    with suppress(FormatError):  # Its editor's markup is not the assistant's.
        text = joined(*html_pieces(text))
    sides = {"user": "user", "lead": "user", "contact": "user", "bot": "bot"}
    return _message(sides.get(label(fields_of(event["author"]), "type"), "agent"), text, [], has_more=has_files)


def _words_in(value: Json) -> list[Json]:
    return [each for keys, each in leaves(value) if keys and keys[-1] in _SHOWN_KEYS]


def _message(role: str, text: Json, beside: list[Json], *, has_more: bool) -> Fields:
    content = [text or "", *([{"type": "file"}] if has_more else [])]
    return {"role": role, "content": content, _BESIDE: "\n".join(each for each in beside if isinstance(each, str))}
