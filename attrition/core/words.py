"""Plain English that every layer may use."""

import math
import re


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def with_stop(text: str) -> str:
    """With a full stop, unless it ends in one already, perhaps inside a quotation."""
    return text if re.search(r"""[.!?…。！？]["”’']?$""", text) else f"{text}."


class Dollars(float):
    """A cost that is known to be in US dollars."""


def amount(cost: float) -> str:
    """With cents, or with two digits of what is less than that."""
    digits = f"{cost:,.2f}" if cost >= 0.1 or not cost else f"{cost:.{1 - math.floor(math.log10(cost))}f}"
    return f"${digits}" if isinstance(cost, Dollars) else digits
