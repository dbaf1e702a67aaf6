"""Server-Sent Events and NDJSON, and putting a streamed completion together as the body that it stands for."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

import httpx2

from attrition.core.records import Json
from attrition.models.failures import Temporary
from attrition.models.providers.errors import failure_for, raise_error_in
from attrition.models.providers.replies import clean
from attrition.models.providers.usage import usage_of

DONE = "[DONE]"
NOT_JSON = object()
SSE_START = re.compile(r"\s*(?:message:\r?\n)?(?:data|event|id|retry)?:")
"""Flowise starts each event with an empty field of its own, which clients ignore."""
_RESPONSE_ENDS = ("response.completed", "response.incomplete", "response.failed")
# The event that opens a stream, and those of which one must then follow: in Responses, Anthropic's API and AG-UI.
_ENDS = {"response.created": _RESPONSE_ENDS, "message_start": ("message_stop",), "RUN_STARTED": ("RUN_FINISHED",)}
# Groq; Anthropic; Responses; Dify; Vercel.
_USAGE_HOLDERS = ("x_groq", "message", "response", "metadata", "messageMetadata")
# Some servers repeat these in every piece.
_SAID_ONCE = frozenset(("role", "id", "type", "name", "format", "channel", "signature", "thought_signature"))


@dataclass(frozen=True)
class StreamEvent:
    text: str
    data: Json
    """`text` as JSON, or `NOT_JSON`."""
    name: str = ""

    @property
    def kind(self) -> str:
        """Services name an event beside its data, or inside it."""
        inside = (self.data.get("type") or self.data.get("event")) if isinstance(self.data, dict) else None
        return self.name or (inside if isinstance(inside, str) else "message")


def parsed(text: str) -> Json:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return NOT_JSON


def events_in(text: str) -> list[StreamEvent]:
    """The events of a whole stream. It raises for one that stops in the middle of an event."""
    if SSE_START.match(text):
        # The blank line that ends the last event is often left out.
        whole = httpx2.Response(
            200, headers={"content-type": "text/event-stream"}, text=f"{text}\n\n", request=httpx2.Request("POST", "/")
        )
        events = [
            StreamEvent(each.data, parsed(each.data), "" if each.event == "message" else each.event)
            for each in httpx2.EventSource(whole, max_event_size=None)
        ]
        torn = not text.endswith(("\n", "\r")) and all(e.data is NOT_JSON and e.text != DONE for e in events[-1:])
    else:
        events = [StreamEvent(line.strip(), parsed(line)) for line in text.split("\n") if line.strip()]
        if not events or events[0].data is NOT_JSON:
            raise Temporary(f"HTTP 200: not JSON: {clean(text)[:40]}")
        torn = any(event.data is NOT_JSON and event.text != DONE for event in events)
    if torn or not events:
        raise_error_among(events)
        raise broke_off(events)
    return events


def raise_error_among(events: Sequence[StreamEvent]) -> None:
    """For an error in a stream, and for a stream that lacks the event that its protocol ends with."""
    for event in events:
        raise_error_in(event.data)
        if event.kind.lower() in ("error", "run_error"):
            raise failure_for(200, event.text)
    if _lacks_its_end(events):
        raise broke_off(events)


def sends_deltas(events: Sequence[StreamEvent]) -> bool:
    """Whether its protocol says that each piece adds to the text: OpenAI's, Anthropic's, AG-UI or Ollama's."""
    return (
        any(event.kind in _ENDS for event in events)
        or any("delta" in choice for choice in _first_choices(events))
        or any(chunk.keys() >= {"model", "created_at", "done"} for chunk in objects_in(events))
    )


def objects_in(events: Sequence[StreamEvent]) -> list[dict[str, Json]]:
    return [event.data for event in events if isinstance(event.data, dict)]


def _first_choices(events: Sequence[StreamEvent]) -> list[dict[str, Json]]:
    lists = [chunk["choices"] for chunk in objects_in(events) if isinstance(chunk.get("choices"), list)]
    return [choice for choices in lists for choice in choices if isinstance(choice, dict) and not choice.get("index")]


def _lacks_its_end(events: Sequence[StreamEvent]) -> bool:
    """As far as can be told: a service's own kind of stream may have no sign for its end."""
    kinds, objects = {event.kind for event in events}, objects_in(events)
    if any(start in kinds and kinds.isdisjoint(ends) for start, ends in _ENDS.items()):
        return True
    if any(event.text.strip() == DONE for event in events):
        return False
    if choices := _first_choices(events):
        return not any(choice.get("finish_reason") for choice in choices)
    return bool(objects) and objects[-1].get("done") is False  # Ollama's own API


def broke_off(events: Sequence[StreamEvent]) -> Temporary:
    return Temporary("the stream broke off before its end", usage=usage_of(usage_in(events)))


def usage_in(events: Sequence[StreamEvent]) -> Json:
    """Later counts replace earlier ones. Anthropic gives the input's at the start, and some nest them."""
    usage: dict[str, Json] = {}
    for chunk in objects_in(events):
        choices = chunk["choices"][:1] if isinstance(chunk.get("choices"), list) else []  # Moonshot
        for holder in (*choices, chunk, *map(chunk.get, _USAGE_HOLDERS)):
            if isinstance(holder, dict) and isinstance(holder.get("usage"), dict):
                usage |= {name: count for name, count in holder["usage"].items() if count is not None}
    return usage or None


def chat_body(events: Sequence[StreamEvent]) -> Json:
    choices = _first_choices(events)
    if not choices or any(event.data is NOT_JSON and event.text.startswith("{") for event in events):
        raise broke_off(events)
    deltas = [choice["delta"] for choice in choices if choice.get("delta")]
    # A server that gives the message whole gives it again with each piece.
    message = joined(deltas) if deltas else _latest(choices).get("message", {})
    choice = _latest(choices) | {"message": message}
    return _latest(objects_in(events)) | {"choices": [choice], "usage": usage_in(events)}


def responses_body(events: Sequence[StreamEvent]) -> Json:
    objects = [(event.kind, event.data) for event in events if isinstance(event.data, dict)]
    body = next((data["response"] for kind, data in objects if kind in _RESPONSE_ENDS), None)
    if body is None:
        raise broke_off(events)
    items = [data["item"] for kind, data in objects if kind == "response.output_item.done"]
    return body | {"output": body.get("output") or items}


def _latest(objects: Sequence[dict[str, Json]]) -> dict[str, Json]:
    return {name: value for each in objects for name, value in each.items() if value not in (None, "")}


def joined(pieces: Sequence[Json], field: str = "") -> Json:
    """One value from the pieces in which it was streamed. Fields that we do not know are kept."""
    pieces = [piece for piece in pieces if piece is not None]
    if not pieces:
        return None
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(dict.fromkeys(pieces) if field in _SAID_ONCE else pieces)
    if all(isinstance(piece, dict) for piece in pieces):
        fields: dict[str, list[Json]] = {}
        for piece in pieces:
            for name, value in piece.items():
                fields.setdefault(name, []).append(value)
        return {name: joined(values, name) for name, values in fields.items()}
    if not any(isinstance(piece, list) for piece in pieces):
        return pieces[-1]
    # Mistral sends its reasoning as blocks, and then its answer as plain text.
    lists = [piece if isinstance(piece, list) else [{"type": "text", "text": piece}] for piece in pieces if piece]
    return [joined(group) for group in _grouped([item for each in lists for item in each], field)]


def _grouped(items: Sequence[Json], field: str) -> list[list[Json]]:
    """The pieces of each item in a list. They share an index, but Gemini gives every call the same one, or none."""
    groups: list[list[Json]] = []
    growing: dict[str, list[Json]] = {}
    for item in items:
        if not isinstance(item, dict) or (field != "tool_calls" and "index" not in item):
            groups.append([item])
            continue
        place = repr((item.get("index"), None if field == "tool_calls" else item.get("type")))
        if place not in growing or _starts_anew(item, growing[place][0]):
            groups.append([])
            growing[place] = groups[-1]
        growing[place].append(item)
    return groups


def _starts_anew(item: dict[str, Json], first: dict[str, Json]) -> bool:
    if item.get("id") and item["id"] == first.get("id"):
        return False
    if "function" not in item and "name" not in item:
        return bool(item.get("id") and first.get("id"))
    call = item.get("function") or item
    arguments = (first.get("function") or first).get("arguments")
    first_is_whole = not isinstance(arguments, str) or parsed(arguments) is not NOT_JSON
    return bool(call.get("name") and (item.get("id") or first_is_whole))
