"""Finding a quotation in a text, word for word, whatever the letter case, spacing and marks."""

import regex

from attrition.constraints.counting import UNSPACED
from attrition.constraints.reading import Span

_WORD = regex.compile(rf"[{UNSPACED}]|[^\W{UNSPACED}]+")
_ELLIPSIS = regex.compile(r"\.(?: ?\.){2,}|…")
_LINK_ADDRESS = regex.compile(r"(?<=\])\([^()\s]*(?:\([^()\s]*\)[^()\s]*)?(?: [^()]*)?\)|https?://[^\s<>]+")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def is_quoted_from(text: str, quote: str) -> bool:
    words = words_in(quote)
    return bool(words) and f" {' '.join(words)} " in f" {' '.join(words_in(text))} "


def find_quote(text: str, quote: str) -> list[Span]:
    """Where each part of the quote stands, or nothing. It may skip words with an ellipsis, and leave out addresses."""
    parts = [words for part in _ELLIPSIS.split(quote) if (words := words_in(part))]
    if not parts:  # An emoji or a mark.
        start = text.find(quote) if quote else -1
        return [(start, start + len(quote))] if start >= 0 else []
    without_addresses = _LINK_ADDRESS.sub(lambda address: " " * len(address[0]), text)
    return _find_in_order(text, parts) or _find_in_order(without_addresses, parts)


def _find_in_order(text: str, parts: list[list[str]]) -> list[Span]:
    matches = list(_WORD.finditer(text))
    words = [match[0].casefold() for match in matches]
    spans, start = [], 0
    for part in parts:
        places = (at for at in range(start, len(words)) if words[at] == part[0] and words[at : at + len(part)] == part)
        if (first := next(places, None)) is None:
            return []
        start = first + len(part)
        spans.append((matches[first].start(), matches[start - 1].end()))
    return spans
