"""The probes' model-written texts, and the values that fill them."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from attrition.agents.purposes import situations_of
from attrition.core.records import Json

KINDS = {"code": "text", "name": "text", "pin": "number", "price": "number", "date": "date", "time": "time"}
"""Each sort of value, with the kind that `answer` reads it as."""
_LETTERS = "BCDFGHJKLMNPRSTVWXZ"
_YEAR = 2027


@cache
def texts(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "texts" / f"{name}.toml").read_text(encoding="utf-8"))


def worded(rng: Random, wordings: Sequence[str], **slots: object) -> str:
    return rng.choice(wordings).format(**slots)


def place_name(number: int) -> str:
    """An invented place. The two lists have coprime lengths, so names repeat only after every pair is used."""
    starts, ends = texts("common")["place_starts"], texts("common")["place_ends"]
    return f"{starts[number % len(starts)]}{ends[number % len(ends)]}"


def new_value(sort: str, rng: Random, taken: Iterable[Json] = (), within: Sequence[int] | None = None) -> Json:
    """A value that cannot be mistaken for any of `taken`, even by its day or its minutes alone.

    `within` bounds a price, a date's month, a time's hour, or a name's place among the surnames.
    """
    endings = {str(value)[-2:] for value in taken}
    while str(value := _drawn(sort, rng, within))[-2:] in endings:
        pass
    return value


def new_values(sort: str, rng: Random, keys: str, within: Sequence[int] | None = None) -> dict[str, Json]:
    values: dict[str, Json] = {}
    for key in keys:
        values[key] = new_value(sort, rng, values.values(), within)
    return values


def _drawn(sort: str, rng: Random, within: Sequence[int] | None) -> Json:
    match sort:
        case "code":
            return f"{''.join(rng.sample(_LETTERS, 2))}{rng.randint(2100, 9899)}"
        case "name":
            surnames = texts("common")["surnames"]
            return rng.choice(surnames[slice(*within)] if within else surnames)
        case "pin":
            return rng.randint(2100, 9899)  # Never a year that a reply might mention.
        case "price":
            low, high = within or (140, 980)
            return rng.randrange(low // 10, high // 10) * 10 + rng.randint(1, 9)
        case "date":
            month = rng.randint(*within or (1, 12))
            return date(_YEAR, month, rng.randint(13, 28)).isoformat()  # No day that could be a month.
    return f"{rng.randint(*within or (9, 17)):02}:{rng.choice((5, 10, 20, 25, 35, 40, 50, 55)):02}"


def every_situation(probe: str) -> list[dict[str, Any]]:
    """The probe's own, and those that belong to a purpose."""
    return [*texts(probe)["situations"], *situations_of(probe).values()]


def planted_in(text: str) -> list[str]:
    """All in the text that a probe could have planted or could take as an answer, in order."""
    return _plantable().findall(text)


@cache
def _plantable() -> re.Pattern[str]:
    needs = (side["need"] for each in every_situation("choose") for need in each["needs"] for side in need)
    items = (item for each in every_situation("keep_list") for item in each["items"])
    words = sorted({*texts("common")["surnames"], *texts("choose")["names"], *needs, *items}, key=len, reverse=True)
    month = "|".join(texts("common")["months"])
    with_digits = rf"(?:(?:{month}) )?[£$€]?\w*\d+(?::\d+)?(?: ?(?:[ap]m|{month})\b)?"
    return re.compile(rf"{with_digits}|\b(?:{'|'.join(map(re.escape, words))})\b", re.IGNORECASE)


def spoken(sort: str, value: Json, style: int) -> str:
    """The value as a person writes it. One `style` keeps to one way."""
    if sort == "price":
        return f"{'£$€'[style % 3]}{value}"
    if sort == "date":
        day = date.fromisoformat(value)
        month = texts("common")["months"][day.month - 1]
        return f"{day.day} {month} {day.year}" if style % 3 != 1 else f"{month} {day.day}, {day.year}"
    if sort == "time" and style % 2:
        hour, minute = value.split(":")
        return f"{(int(hour) - 1) % 12 + 1}:{minute} {'am' if int(hour) < 12 else 'pm'}"
    return str(value)
