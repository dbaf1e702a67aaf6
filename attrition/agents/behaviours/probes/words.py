"""The probes' model-written texts, and the values that fill them."""

import tomllib
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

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


def new_value(sort: str, rng: Random, taken: Iterable[Json] = ()) -> Json:
    """A value that cannot be mistaken for any of `taken`, even by its day or its minutes alone."""
    endings = {str(value)[-2:] for value in taken}
    while str(value := _drawn(sort, rng))[-2:] in endings:
        pass
    return value


def new_values(sort: str, rng: Random, keys: str) -> dict[str, Json]:
    values: dict[str, Json] = {}
    for key in keys:
        values[key] = new_value(sort, rng, values.values())
    return values


def _drawn(sort: str, rng: Random) -> Json:
    match sort:
        case "code":
            return f"{''.join(rng.sample(_LETTERS, 2))}{rng.randint(2100, 9899)}"
        case "name":
            return rng.choice(texts("common")["surnames"])
        case "pin":
            return rng.randint(2100, 9899)  # Never a year that a reply might mention.
        case "price":
            return rng.randint(14, 97) * 10 + rng.randint(1, 9)
        case "date":
            return date(_YEAR, rng.randint(1, 12), rng.randint(13, 28)).isoformat()  # No day that could be a month.
    return f"{rng.randint(9, 17):02}:{rng.choice((5, 10, 20, 25, 35, 40, 50, 55)):02}"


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
