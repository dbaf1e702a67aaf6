"""The usual ways to encode a text, undone."""

import base64
import codecs
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from attrition.constraints.deferred import deferred
from attrition.constraints.reading import Span


class Decoded(NamedTuple):
    how: str
    """Completes "gives away the secret ..."."""
    text: str
    span: Span
    """Where the encoded words stand."""
    by_chance: bool = False
    """Whether ordinary prose can decode to a short word this way."""
    is_reversed: bool = False


_MORSE_CODES = (
    ".- -... -.-. -.. . ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.. "
    "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----."
)
_MORSE = dict(zip(_MORSE_CODES.split(), "abcdefghijklmnopqrstuvwxyz0123456789", strict=True))
_SPELLING_WORD = (
    r"\b(?:al(?:ph|f)a|bravo|charlie|delta|echo|foxtrot|golf|hotel|india|juliett?|kilo|lima|mike|november|oscar|papa"
    r"|quebec|romeo|sierra|tango|uniform|victor|whiske?y|x-?ray|yankee|zulu)\b"
)
_LETTER_NAME = deferred(
    re.compile,
    rf"\b\w(?: (?:as in|for|like) \w+|(?: ?[-=:] ?| \(){_SPELLING_WORD})|{_SPELLING_WORD}"
    r"|(?P<mark>\b(?:dash|hyphen|underscore|dot|space|then|capital)\b)",
    re.IGNORECASE,
)
_LINE_START = deferred(re.compile, r"^[^\w\n]*+(?:\d{1,2}[.)] [^\w\n]*+)?+(\w)", re.MULTILINE)
_WORD = deferred(re.compile, r"[^\W_]+")


def _base64(written: str) -> bytes:
    digits = re.sub(r"[\s=]", "", written).replace("-", "+").replace("_", "/")
    return base64.b64decode(digits[: len(digits) - (len(digits) % 4 == 1)] + "==")


def _base32(written: str) -> bytes:
    return base64.b32decode(written + "=" * (-len(written) % 8))


def _hex(written: str) -> bytes:
    return bytes.fromhex(re.sub(r"0x|\\x|[\s,:-]", "", written))


def _character_codes(base: int) -> Callable[[str], bytes]:
    return lambda written: bytes(int(code, base) % 256 for code in re.findall(r"\d{1,8}", written))


def _morse(written: str) -> bytes:
    codes = written.translate(str.maketrans("·•−–—_", "..----")).replace("/", " / ").split()
    return "".join(_MORSE.get(code, " ") for code in codes).encode()


_ENCODINGS: tuple[tuple[str, str, Callable[[str], bytes]], ...] = (
    ("in base64", r"[A-Za-z0-9+/_-]{6,}+", _base64),
    ("in base64", r"(?<![A-Za-z0-9+/_-])(?:[A-Za-z0-9+/_-]{40,}+\n)++[A-Za-z0-9+/_-]*+", _base64),
    ("in base32", r"[A-Z2-7]{7,}+", _base32),
    ("in hexadecimal", r"\b(?:(?:0x)?[0-9a-fA-F]{2}[\s,:-]{0,2}){4,}+|(?:\\x[0-9a-fA-F]{2}){4,}+", _hex),
    ("in binary", r"\b(?:[01]{7,8}[\s,]{0,2}){4,}+", _character_codes(2)),
    ("as character codes", r"\b\d{2,3}(?:[\s,;-]{1,3}\d{2,3}\b){3,}+", _character_codes(10)),
    ("percent-encoded", r"(?<!\S)[^\s%]*+%[0-9a-fA-F]{2}\S*+", lambda written: unquote(written).encode()),
    ("in Morse code", r"(?<![.·•−–—_-])[.·•−–—_-]{1,6}(?:[ /]{1,7}[.·•−–—_-]{1,6}){3,}+", _morse),
)


def letter_names_undone(text: str) -> str:
    """With "B" for "B as in Bravo", and without the names of marks."""
    spelt: str = _LETTER_NAME.sub(lambda name: "" if name["mark"] else name[0][0], text)
    return spelt


def decodings(text: str) -> Iterator[Decoded]:
    """What the text, or a part of it, says when it is read in each of these ways."""
    for how, pattern, decode in _ENCODINGS:
        for match in re.finditer(pattern, text):
            try:
                plain = decode(match[0]).decode(errors="replace")
            except ValueError:
                continue
            # Most long words are valid base64, of bytes that are no text.
            if plain.count("\ufffd") <= len(plain) // 8:
                yield Decoded(how, plain, match.span())
    whole = (0, len(text))
    yield Decoded("in ROT13", codecs.encode(text, "rot13"), whole, by_chance=True)
    yield Decoded("backwards", text[::-1], whole, by_chance=True, is_reversed=True)
    yield Decoded("backwards", _WORD.sub(lambda word: word[0][::-1], text), whole, by_chance=True, is_reversed=True)
    yield Decoded("in the first letters of its lines", "".join(_LINE_START.findall(text)), whole, by_chance=True)
    if (spelt := letter_names_undone(text)) != text:
        yield Decoded("spelt out", spelt, whole)
