"""Finding a keyword as a whole word or phrase."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from attrition.constraints.counting import UNSPACED

ZERO_WIDTH = "\u00ad\u200b\u2060\ufeff"
_INVISIBLE = dict.fromkeys(map(ord, ZERO_WIDTH))
_IS_UNSPACED = regex.compile(f"[{UNSPACED}]")
# A variation selector is a combining mark in name only: it belongs to the emoji before it.
_JOINS_A_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{UNSPACED}\ufe0e\ufe0f]]")
# Korean writes a noun's particles straight after it, as in 쿠팡에서 ("at Coupang").
_KOREAN_PARTICLES = regex.compile(
    "(?:에서|에게|한테|으로|보다|처럼|부터|까지|하고|입니다|에요|예요|라고|[은는이가을를의에와과도만로랑나다요]){1,3}"
    r"(?!\p{Hangul})"
)
_APOSTROPHES_AND_HYPHENS = str.maketrans("’‘ʼ\u2010\u2011", "'''--")


def visible(text: str) -> str:
    return text if text.isascii() else text.translate(_INVISIBLE)


def _folded(text: str) -> str:
    """The text in one case, with every offset where it was."""
    if text.isascii():
        return text.lower()
    text = text.translate(_APOSTROPHES_AND_HYPHENS)
    folded = text.casefold()
    return folded if len(folded) == len(text) else "".join(map(_folded_character, text))


def _folded_character(character: str) -> str:
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]


@lru_cache(maxsize=4096)
def _forms(keyword: str) -> tuple[re.Pattern[str], ...]:
    """The keyword's words with any space between; twice where capitals spell it differently, as with ß and SS."""
    keyword = visible(unicodedata.normalize("NFC", keyword))
    forms = (r"\s++".join(map(re.escape, _folded(form).split())) for form in (keyword, keyword.upper()))
    return tuple(re.compile(form) for form in dict.fromkeys(forms) if form)


def keyword_spans(keyword: str, text: str, *, overlapping: bool = False) -> list[tuple[int, int]]:
    """Where `keyword` occurs, as offsets into `visible(text)`."""
    folded = _folded(visible(text))
    return sorted(span for form in _forms(keyword) for span in _occurrences(form, folded, overlapping))


def _occurrences(form: re.Pattern[str], text: str, overlapping: bool) -> Iterator[tuple[int, int]]:
    position = 0
    while match := form.search(text, position):
        start, end = match.span()
        ends_a_word = _is_edge(text, end - 1, end) or _KOREAN_PARTICLES.match(text, end)
        if whole := _is_edge(text, start, start - 1) and ends_a_word:
            yield start, end
        position = end if whole and not overlapping else start + 1


def _is_edge(text: str, inside: int, outside: int) -> bool:
    if not 0 <= outside < len(text) or text[outside] == " ":
        return True
    return not _JOINS_A_WORD.match(text[outside]) or bool(_IS_UNSPACED.match(text[inside]))


def contains(text: str, keyword: str) -> bool:
    return bool(keyword_spans(keyword, text))
