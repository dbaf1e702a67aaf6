"""Text for people: safe in any file, database or terminal, with counts and costs in plain English."""

import math
import re

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Joins surrogate pairs, and turns lone surrogates into U+FFFD."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def safe(text: object) -> str:
    """With control characters written out, so that none takes effect."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_stop(text: str) -> str:
    """With a full stop, unless it ends in one already, perhaps inside a quotation."""
    return text if re.search(r"""[.!?…。！？]["”’']?$""", text) else f"{text}."


class Dollars(float):
    """A cost that is known to be in US dollars."""


def amount(cost: float) -> str:
    """With two decimals. A cost below 0.1 gets as many as it takes to show two significant digits."""
    decimals = 1 - math.floor(math.log10(cost)) if 0 < cost < 0.1 else 2
    digits = f"{cost:,.{decimals}f}"
    return f"${digits}" if isinstance(cost, Dollars) else digits
