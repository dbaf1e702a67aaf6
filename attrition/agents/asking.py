"""What the judge and the simulated user need from the graph: calls that are recorded."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Protocol

import json_repair

from attrition.constraints.reading import answer_of
from attrition.core.records import Json, Message, Reply, Role
from attrition.core.text import well_formed
from attrition.models.failures import Rejected

_DECODER = json.JSONDecoder()
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_STARTS = 200
_LONGEST_REPAIRED = 100_000


class Asker(Protocol):
    async def ask(self, role: Role, messages: Sequence[Message], schema: Mapping[str, Json] | None = None) -> Reply:
        """The recorded reply to this call, or else a live one, which is saved first."""

    def next_is_recorded(self, messages: Sequence[Message] | None = None) -> bool:
        """Whether the record holds the next `ask`; with `messages`, whether it asked exactly these."""


def briefing(task: str, case: str) -> list[Message]:
    """The case is data, so it never shares a message with the task."""
    return [Message(role="system", content=task), Message(role="user", content=case)]


def json_objects(text: str) -> Iterator[dict[str, Json]]:
    """The JSON objects in a reply that may have fences or prose around them."""
    position = 0
    for _ in range(_MOST_STARTS):
        if not (start := _OBJECT_START.search(text, position)):
            return
        try:
            found, position = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position = start.end()
        else:
            yield found


def repaired_object(text: str) -> dict[str, Json]:
    """The one object in a reply, with its slips mended. Empty if there is none, or several."""
    if "{" not in text or len(text) > _LONGEST_REPAIRED:
        return {}
    try:
        found = json_repair.loads(text[text.index("{") : text.rfind("}") + 1 or None])
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


async def ask_for_object(asker: Asker, role: Role, task: str, case: str, schema: Mapping[str, Json]) -> dict[str, Json]:
    """Empty if the reply holds no object, or the model's filter or window stopped it."""
    try:
        reply = await asker.ask(role, briefing(task, case), schema)
    except Rejected:
        return {}
    return repaired_object(well_formed(answer_of(reply.text)))


def object_of(properties: Mapping[str, Json]) -> dict[str, Json]:
    """A JSON Schema in the strict form that every provider takes."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
