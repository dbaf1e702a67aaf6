"""Counts of words, sentences, paragraphs and bullets. Each runs in linear time."""

import re
from collections.abc import Callable

import regex

ABBREVIATIONS = (
    *("mr", "mrs", "ms", "dr", "prof", "sr", "jr", "st", "mt", "vs", "etc", "approx", "inc", "ltd", "corp", "dept"),
    *("e.g", "i.e", "a.m", "p.m", "u.s", "u.s.a", "u.k", "ph.d", "cf"),
)
ABBREVIATIONS_BEFORE_A_NUMBER = (
    *("no", "fig", "vol"),
    *("jan", "feb", "mar", "apr", "jun", "jul", "aug", "sep", "sept", "oct", "nov", "dec"),
)

# Both go inside a character class of the `regex` package.
CHARACTER_WORDS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
"""The scripts in which each character counts as a word."""
UNSPACED = CHARACTER_WORDS + r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
"""The scripts with no spaces between words, so that a word may begin or end at any character."""

_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_WORD = re.compile(r"[^\W_]\S*")
_ONE_WORD_CHARACTER = regex.compile(f"[{CHARACTER_WORDS}]")
BLANK_LINE = re.compile(r"\n\s*\n")
_CLOSERS = r"""["'”’“‘»›«‹」』）］｝】》〉〕)\]}>*_`~]*+"""
_STOP = re.compile(rf"(?<![.!?…])[.!?…]++{_CLOSERS}(?=\s|\Z)|[。！？]++{_CLOSERS}")
_LOOK_BACK = 24
_ABBREVIATION = re.compile(rf"(?<![^\W_]|[.'’])(?:{'|'.join(map(re.escape, ABBREVIATIONS))})\Z", re.IGNORECASE)
_NUMBER_LABEL = re.compile(rf"(?<![^\W_]|\.)(?:{'|'.join(ABBREVIATIONS_BEFORE_A_NUMBER)})\Z", re.IGNORECASE)
_MILLISECONDS = re.compile(r"\d\s(?:ms|MS)\Z")
_NUMBER_FOLLOWS = re.compile(r" \d")
_LIST_NUMBER = re.compile(
    r"(?:(?P<own_line>^[^\S\n]*+(?:[#>*_+•-]++ ?){0,2}(?:\d{1,3}\.(?=\d)){0,5})"
    r"|(?<=[.!?:;] )[*_]{0,2})(?P<number>\d{1,3})\.",
    re.MULTILINE,
)
_BULLET = re.compile(r"^[^\S\n]*+([-*+•][ \t]++\S.*)", re.MULTILINE)
_RULE_LINE = re.compile(r"([-*])(?:[ \t]*+\1){2,}+\s*+")


def has_text(piece: str) -> bool:
    return _LETTER_OR_DIGIT.search(piece) is not None


def count_words(text: str) -> int:
    characters = 0
    if not text.isascii():
        text, characters = _ONE_WORD_CHARACTER.subn(" ", text)
    return characters + len(_WORD.findall(text))


def paragraphs(text: str) -> list[str]:
    return [block for block in BLANK_LINE.split(text) if has_text(block)]


def count_paragraphs(text: str) -> int:
    return len(paragraphs(text))


def count_sentences(text: str) -> int:
    return sum(map(_sentences_in_paragraph, paragraphs(text)))


def _sentences_in_paragraph(block: str) -> int:
    list_stops = _list_stops(block)
    count = start = 0
    for stop in _STOP.finditer(block):
        if stop.start() in list_stops or _ends_abbreviation(block, stop):
            continue
        count += _LETTER_OR_DIGIT.search(block, start, stop.start()) is not None
        start = stop.end()
    return count + (_LETTER_OR_DIGIT.search(block, start) is not None)


def _list_stops(block: str) -> set[int]:
    """Where the stops of list numbers are. Within a line a number may be a sentence, unless it is one of a series."""
    stops = set()
    first_stop = following = None
    for match in _LIST_NUMBER.finditer(block):
        number, stop = int(match["number"]), match.end() - 1
        listed = match["own_line"] is not None or number == following
        if listed:
            stops.add(stop)
        if number == 2 and first_stop is not None:
            stops.add(first_stop)
        first_stop = stop if number == 1 else None
        if listed or number == 1:
            following = number + 1
    return stops


def _ends_abbreviation(block: str, stop: re.Match[str]) -> bool:
    if stop[0][0] != "." or stop[0][1:2] in (".", "!", "?", "…"):
        return False
    window = (block, max(0, stop.start() - _LOOK_BACK), stop.start())
    if _ABBREVIATION.search(*window):
        return not _MILLISECONDS.search(*window)
    return bool(_NUMBER_FOLLOWS.match(block, stop.end()) and _NUMBER_LABEL.search(*window))


def bullet_spans(text: str) -> list[tuple[int, int]]:
    return [match.span(1) for match in _BULLET.finditer(text) if not _RULE_LINE.fullmatch(match[1])]


COUNTERS: dict[str, Callable[[str], int]] = {
    "word": count_words,
    "characters": len,
    "paragraph": count_paragraphs,
    "sentence": count_sentences,
}
