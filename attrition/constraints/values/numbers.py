"""Numbers. A reading is a `Decimal`."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal

from attrition.constraints.values.mentions import Mention, pattern

_LONGEST = 40
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6, "billion": 10**9}
_SHORT_SCALES = {"k": 10**3, "grand": 10**3, "m": 10**6, "mn": 10**6, "b": 10**9, "bn": 10**9}
_NUMBER = pattern(
    r"(?P<sign>(?<![\w)%#-])-[$€£¥]?|\b(?:minus|negative) [$€£¥]?)?"
    r"(?P<digits>(?<!\d)\d{1,3}(?: \d{3}(?!\d))++(?:[.,]\d++)?|\d++(?:[.,']\d++)*+|(?<![\w.])\.\d++|\ba(?= dozen))"
    rf"(?P<half>~(?:and~a~half|½))?(?:[ -]{{0,2}}(?P<scale>{'|'.join((*_SCALES, *_SHORT_SCALES))})\b)?"
)
# Each way to write a number, as its decimal mark and the pattern of the whole.
_STYLES = (
    (".", re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d+)?")),
    (",", re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?")),
)
_SERIAL = re.compile(r"(?<!\d)\d++(?:-\d++){2,}+")
_LIST_LABEL = re.compile(r"^[ #]{0,8}(\d\d?)[.)] +\S", re.MULTILINE)
# Number words that made no one number, as in "twelve fifty" and "four eight two".
_SPOKEN = re.compile(r"(?<![\d.,])\d\d?(?:  \d\d?(?!\d)){1,12}")
# A code that is read out, as in "2-8-3-8" and "28 38".
_READ_OUT = re.compile(r"(?<![\d.,-])(?:\d(?:(?:, |[-. ·•]| - )\d){2,12}|\d\d(?:[- ]\d\d){1,3})(?!\d|[-.,]\d)")
_ARRAY = re.compile(r"\[[\d., ]++\]")


def forms_of(value: str | float) -> set[Decimal]:
    return {Decimal(str(value))}


def numbers(text: str) -> Iterator[Mention]:
    """The text has its dates and times blanked out."""
    for code in _READ_OUT.finditer(text):
        yield Mention(code.span(), {Decimal(re.sub(r"\D", "", code[0]))})
    text = _SERIAL.sub(lambda serial: "#" * len(serial[0]), text)
    labels = {label.start(1) for label in _LIST_LABEL.finditer(text)}
    for match in _NUMBER.finditer(text):
        if len(match["digits"]) > _LONGEST or (len(labels) > 1 and match.start() in labels):
            continue
        if readings := _readings(match):
            yield Mention(match.span(), readings)
        else:
            yield from _items(match[0], match.start())
    for spoken in _SPOKEN.finditer(text):
        yield Mention(spoken.span(), {Decimal(spoken[0].replace(" ", ""))})
    for array in _ARRAY.finditer(text):
        yield from _items(array[0], array.start())


def amounts(text: str) -> Iterator[tuple[str, Mention]]:
    """Each number with the currency sign that stands beside it, if one does."""
    for mention in numbers(text):
        start, end = mention.span
        before, after = text[max(0, start - 2) : start].rstrip()[-1:], text[end : end + 2].lstrip()[:1]
        yield next((sign for sign in (before, after) if sign and unicodedata.category(sign) == "Sc"), ""), mention


def may_have_a_scale(value: str | float, found: Iterable[Mention]) -> bool:
    """Whether one of these numbers starts the value, as in "35 mil" and "3万5千" for 35,000."""

    def digits(number: Decimal) -> str:
        return "".join(map(str, number.as_tuple().digits)).rstrip("0")

    (wanted,) = forms_of(value)
    smaller = (each for mention in found for each in mention.readings if isinstance(each, Decimal) and each)
    return any(abs(each) * 100 <= abs(wanted) and digits(wanted).startswith(digits(each)) for each in smaller)


def _readings(match: re.Match[str]) -> set[Decimal]:
    digits, scale = match["digits"].lower().replace("a", "1"), (match["scale"] or "").lower()
    values = {
        Decimal(re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")) + Decimal("0.5" if match["half"] else 0)
        for mark, style in _STYLES
        if style.fullmatch(digits)
    }
    # "5 m" may be metres.
    factors = (_SCALES[scale],) if scale in _SCALES else (1, _SHORT_SCALES.get(scale, 1))
    # A dash that starts a line may be a bullet, and "minus" may subtract.
    either = match.string[match.start() - 1 : match.start()] in ("", "\n") or not match[0].startswith("-")
    signs = (1,) if not match["sign"] else (1, -1) if either else (-1,)
    return {value * factor * sign for value in values for factor in factors for sign in signs}


def _items(text: str, offset: int) -> Iterator[Mention]:
    """Numbers with only commas between them, as in 12,15,18."""
    for item in re.finditer(r"(?<![\d.])\d++(?:\.\d++)?+(?!\.\d)", text):
        yield Mention((offset + item.start(), offset + item.end()), {Decimal(item[0])})
