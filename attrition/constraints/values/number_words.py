"""English number words as digits."""

import re
from functools import lru_cache

from attrition.constraints.deferred import deferred

_UNITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_TEENS = ("ten", "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen")
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_CARDINALS = {
    **{word: value for value, word in enumerate((*_UNITS, *_TEENS))},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
}
_ORDINALS = {re.sub("y$", "ie", word) + "th": value for word, value in _CARDINALS.items()}
_ORDINALS |= {"first": 1, "second": 2, "third": 3, "fifth": 5, "eighth": 8, "ninth": 9, "twelfth": 12}
_VALUES = _CARDINALS | _ORDINALS

_WORD = rf"(?a:{'|'.join(_VALUES)})\b"
NUMBER_WORDS = deferred(
    re.compile,
    # After digits, "million" is left as a scale, and "second" as a unit.
    rf"\b(?=[zotfsenhmb])(?!(?<=\d[ -])(?:hundred|thousand|[mb]illion|second)){_WORD}"
    rf"(?:(?:[ -]|(?<=hundred) and |(?:(?<=thousand)|(?<=illion))(?:,? and |, )| point ){_WORD}){{0,20}}",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def as_digits(phrase: str) -> str:
    """Of a match of `NUMBER_WORDS`. Numbers are two spaces apart, so that they are not read as groups of one."""
    words = [word for word in re.findall("[a-z]+", phrase.lower()) if word in _VALUES or word == "point"]
    numbers = []
    while words:
        numbers.append(words.pop(0) if words[0] == "point" else _take_number(words))
    return "  ".join(numbers)


def _take_number(words: list[str]) -> str:
    """Removes the words of the first number."""
    if words[0] == "zero" and words[1:2] and words[1] in _UNITS:
        return "".join(str(_VALUES[words.pop(0)]) for _ in range(2))
    total = group = 0
    last = None
    while words and words[0] in _VALUES and (last is None or _continues(_VALUES[words[0]], last, group, total)):
        word = words.pop(0)
        last = _VALUES[word]
        if last < 100:
            group += last
        elif last == 100:
            group = (group or 1) * 100
        else:
            total, group = total + (group or 1) * last, 0
        if word in _ORDINALS:
            return f"{total + group}{word[-2:]}"
    return f"{total + group}{_take_decimals(words)}"


def _continues(value: int, last: int, group: int, total: int) -> bool:
    """Whether a word belongs to the number before it: "twenty three" is one, and "twelve fifty" two."""
    if value == 100:
        return 0 < group < 100
    if value > 100:
        return group > 0 and total % (1000 * value) == 0
    return value > 0 and (last >= 100 or (last >= 20 and value < 10))


def _take_decimals(words: list[str]) -> str:
    if words[:1] != ["point"] or not words[1:] or words[1] not in _UNITS:
        return ""
    words.pop(0)
    decimals = "."
    while words and words[0] in _UNITS:
        decimals += str(_VALUES[words.pop(0)])
    return f"{decimals} {words.pop(0)}" if words and _CARDINALS.get(words[0], 0) >= 100 else decimals
