"""Reading what the drafting model wrote, which may have any shape."""

import re
from collections.abc import Awaitable, Callable, Container, Sequence
from itertools import count

from attrition.agents.asking import repaired_object
from attrition.constraints.helpful import Helpful
from attrition.constraints.quoting import words_in
from attrition.constraints.reading import answer_of
from attrition.core.records import Json, Reply
from attrition.core.text import well_formed
from attrition.models.targets.base import Request

Ask = Callable[[Request], Awaitable[Reply]]
Entry = dict[str, Json]
CUT_OFF = "The draft was cut off at the token limit, so it may lack rules."
_SHOWN = 120
_BUILT_IN = (Helpful.id, "completes")


def object_in(reply: Reply) -> Entry:
    return repaired_object(well_formed(answer_of(reply.text)))


def listed(value: Json) -> list[Json]:
    return value if isinstance(value, list) else [] if value is None else [value]


def entries_in(value: Json) -> list[Entry]:
    return [each for each in listed(value) if isinstance(each, dict)]


def texts_in(value: Json) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.strip() for each in listed(value) if isinstance(each, str) and words_in(each)))


def free_name(wanted: Json, text: str, taken: Container[str | None]) -> str:
    """The wanted name in snake_case, or else the text's first words, with a number if that is taken."""
    words = re.findall(r"[^\W_]+", str(wanted or "").lower()) or words_in(text)[:3]
    name = "_".join(words)[:40]
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    return next(each for each in names if each not in taken and each not in _BUILT_IN)


def controls_in(entry: Entry) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Its `keeps` and `breaks`. A reply that is given as both would make any judge fail."""
    keeps, breaks = texts_in(entry.get("keeps")), texts_in(entry.get("breaks"))
    return _without(keeps, breaks), _without(breaks, keeps)


def _without(texts: Sequence[str], others: Sequence[str]) -> tuple[str, ...]:
    return tuple(each for each in texts if each not in others)


def not_in_prompt(entry: Entry) -> str:
    source = " ".join(texts_in(entry.get("source"))) or str(entry.get("name"))
    return f"Dropped, since it is not in the prompt: “{source[:_SHOWN]}”"
