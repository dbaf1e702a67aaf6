"""A reply in one spelling, with the way back to where each part was written."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from attrition.constraints.deferred import deferred
from attrition.constraints.reading import Span
from attrition.constraints.values.number_words import NUMBER_WORDS, as_digits

_LATEX_MARK = deferred(re.compile, r"\{[,.:-]\}|\\[,;:! ]|\\(?:pounds|euro|q?quad)\b")
_LATEX_SIGNS = {r"\!": "", r"\pounds": "£", r"\euro": "€"}
_LATEX_GROUP = deferred(
    re.compile,
    r"\\(?:text[a-z]{0,6}|math[a-z]{2,4}|boxed|underline|mbox) ?\{([^{}]{0,200})\}|\^\{?(st|nd|rd|th)\b\}?"
    # A dollar that opens a formula has no space after it, and one that closes it none before. "$5-$9" is no formula.
    r"|(?<![\\\w])\$(?=\S)((?:\\\$|[^$\n]){1,100}?)(?<=[^\s\\])\$(?!\d)",
)
_MOST_NESTED = 4
_ESCAPE = deferred(
    re.compile, r"\\u[0-9a-fA-F]{4}|\\[nrt](?!ext|imes\b|ight\b|m\b)|&#?\w{2,8};|</?[a-zA-Z][a-zA-Z0-9]{0,9}/?>"
)
_EMPHASIS = deferred(re.compile, r"[*_`~\\]+")
_NOT_ASCII = deferred(re.compile, r"[^\x00-\x7f]")
_UNSEEN = deferred(regex.compile, r"[\p{Cf}\u0300-\u036f\ufe0e\ufe0f]")
# Unicode gives these no decomposition.
_LOOK_ALIKES = str.maketrans(
    dict(zip("’‘ʼ‐‑‒–−øØłŁđĐı", "'''-----oOlLdDi", strict=True)) | {"ß": "ss", "æ": "ae", "Æ": "Ae", "œ": "oe"}
)


@dataclass(frozen=True)
class Respelled:
    """A text after substitutions, which knows where each of its parts came from."""

    text: str
    source: "Respelled | None" = None
    changes: Sequence[tuple[int, int, int, int]] = ()

    def sub(self, pattern: re.Pattern[str], change: Callable[[re.Match[str]], str]) -> "Respelled":
        changes, shift = [], 0

        def noting(match: re.Match[str]) -> str:
            nonlocal shift
            new, (start, end) = change(match), match.span()
            if len(new) != end - start:
                changes.append((start + shift, start + shift + len(new), start, end))
                shift += len(new) - (end - start)
            return new

        return Respelled(pattern.sub(noting, self.text), self, changes)

    def as_written(self, span: Span) -> Span:
        if self.source is None:
            return span
        return self.source.as_written((self._origin(span[0])[0], self._origin(span[1] - 1)[1]))

    def _origin(self, at: int) -> Span:
        if not (index := bisect_right(self.changes, at, key=lambda change: change[0])):
            return at, at + 1
        _, new_end, start, end = self.changes[index - 1]
        return (start, end) if at < new_end else (at - new_end + end, at - new_end + end + 1)


def plainly(text: str) -> Respelled:
    """Without LaTeX, escapes, tags, emphasis, accents and typographic marks."""
    unescaped = _without_latex(Respelled(text)).sub(_ESCAPE, _unescaped)
    return unescaped.sub(_EMPHASIS, _emphasis).sub(_NOT_ASCII, lambda match: _plain_character(match[0]))


def in_digits(text: Respelled) -> Respelled:
    """With English number words as digits: "twenty-third" becomes "23rd"."""
    return text.sub(NUMBER_WORDS, lambda match: as_digits(match[0]))


def _without_latex(text: Respelled) -> Respelled:
    text = text.sub(_LATEX_MARK, _latex_mark)
    for _ in range(_MOST_NESTED):
        if not _LATEX_GROUP.search(text.text):
            break
        text = text.sub(_LATEX_GROUP, lambda group: group[1] or group[2] or group[3] or "")
    return text


def _latex_mark(match: re.Match[str]) -> str:
    return match[0][1] if match[0][0] == "{" else _LATEX_SIGNS.get(match[0], " ")


def _unescaped(match: re.Match[str]) -> str:
    written = match[0]
    if written.startswith("\\u"):
        return chr(int(written[2:], 16))
    if written[0] == "<":
        name = written.strip("</>").lower()
        return "" if name in ("b", "i", "u", "em", "strong", "sup", "span") else written.replace("<", " <")
    return html.unescape(written) if written[0] == "&" else "\n"


def _emphasis(match: re.Match[str]) -> str:
    # Between digits, as in 2*3 or 9~11, and inside snake_case, the mark keeps two things apart.
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    return "|" if before.isdigit() and after.isdigit() else " " if before.isalpha() and match[0] == "_" else ""


@lru_cache(maxsize=4096)
def _plain_character(character: str) -> str:
    if character.isdecimal():
        return str(int(character))
    if unicodedata.category(character) == "No":
        # A footnote mark or fraction is no further digit of the number before it.
        return character
    plain = _UNSEEN.sub("", unicodedata.normalize("NFKD", character.translate(_LOOK_ALIKES)))
    return unicodedata.normalize("NFC", plain)
