"""What every kind of value is found as."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from attrition.constraints.deferred import deferred
from attrition.constraints.reading import Span

NO_DIGIT_BEFORE = r"(?<!\d)(?<!\d[.,:/])"
NO_DIGIT_AFTER = r"(?!\d|[.,:/]\d)"


class Mention(NamedTuple):
    span: Span
    readings: Collection[object]
    """Every value that a reader could take it for."""
    certain: bool = True
    """Whether it can be nothing else, so that its digits are not read again as another value."""


def pattern(source: str) -> re.Pattern[str]:
    """`<|` and `|>` stand for the edges of a number, and `~` for a gap within a line."""
    source = source.replace("<|", NO_DIGIT_BEFORE).replace("|>", NO_DIGIT_AFTER).replace("~", r"[^\S\n]{0,3}")
    return deferred(re.compile, source, re.IGNORECASE)


def without(text: str, mentions: Iterable[Mention]) -> str:
    """The text with what is certain blanked out, and every offset where it was."""
    characters = list(text)
    for start, end in (mention.span for mention in mentions if mention.certain):
        characters[start:end] = "#" * (end - start)
    return "".join(characters)
