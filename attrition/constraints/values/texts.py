"""Names, phrases and codes."""

import re
from functools import lru_cache

import regex

from attrition.constraints.counting import UNSPACED
from attrition.constraints.deferred import deferred
from attrition.constraints.keywords import keyword_spans, visible
from attrition.constraints.reading import Span
from attrition.constraints.values.spelling import Respelled, in_digits, plainly

# Korean has spaces, but joins particles to the end of a name.
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}\p{{Hangul}}]]"
_PART = deferred(regex.compile, r"[\p{L}\p{M}]+|\d+|[^\w\s\p{P}]|[#&%]")
_GAP = r"[\s\p{Pd}.,:/'\"“”()|#]{0,4}"
_SHORTEST_PART = 3
"""Letters, in each half of a compound and in the stem of a plural."""
_SHORTEST_MISSPELT = 6
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue"})
# Where British and American spelling differ, or a plural from its singular: what is written, and what it may be.
_VARIANTS = (
    (r"(?<=^jewe)l(?:le)?(?=ry)", "l(?:le)?"),
    (r"(?<=\w{3})ou?r(?=s?$|ed|ing|ful|it|hood)", "ou?r"),
    (r"(?<=\w\w[tb])(?:re|er)(?=s?$)", "(?:re|er)"),
    (r"(?<=\w{3}[iy])[sz](?=e|ing|ation)", "[sz]"),
    (r"(?<=\w{3}e)ll?(?=ing|ed|er)", "ll?"),
    (r"(?<=\w{3}en)[cs](?=es?$)", "[cs]"),
    (r"(?<=\w{3})og(?:ue)?(?=s?$)", "og(?:ue)?"),
    (r"(?<=^gr)[ae](?=y)", "[ae]"),
    (r"(?<=\w\w[aeilor])(?:ves|fe?)$", "(?:ves?|fe?)"),
    (r"[ao]e(?=\w{3})", "[ao]?e"),
    (r"(?<=\w\w[^aeiou])(?:ies|y)$", "(?:ies?|y)"),
    (r"(?<=\w\w(?:o|x|ch|sh|ss))es$", "e?s?"),
    (r"(?<=\w\w[^s])s$", "s?"),
)
_VARIANT_OR_LETTER = deferred(regex.compile, "|".join(f"({written})" for written, _ in _VARIANTS) + "|.")


def is_common_noun(value: str) -> bool:
    """Names and codes have one spelling, and are told by their capitals and digits."""
    return value.islower() and not any(map(str.isdigit, value))


def is_nearly_in(value: str, text: Respelled) -> bool:
    """Whether the text has a word that is one letter away from the value."""
    wanted = plainly(value).text
    if len(wanted) < _SHORTEST_MISSPELT:
        return False
    return bool(regex.search(rf"(?i)\b(?:{regex.escape(wanted)}){{e<=1}}\b", text.text))


def may_be_adapted_in(value: str, text: Respelled) -> bool:
    """Whether the text could hold a name in another script, or with an ending. A code is never changed so."""
    wanted = plainly(value).text
    if any(map(str.isdigit, wanted)):
        return False
    other_script = r"[\p{L}--\p{Latin}]{2}" if regex.search(r"\p{Latin}", wanted) else r"\p{Latin}{2}"
    stem = regex.escape(wanted[: max(_SHORTEST_PART, len(wanted) - 2)])
    return bool(regex.search(rf"(?V1i){other_script}|\p{{L}} {stem}|\b{stem}\p{{L}}* \p{{L}}", text.text))


def text_spans(value: str, text: Respelled) -> list[Span]:
    """Where the value stands as whole words, as offsets into the text as it was written."""
    wanted = plainly(value)
    if not _PART.search(wanted.text):
        return [text.as_written(span) for span in keyword_spans(wanted.text, visible(text.text))]
    found = [text.as_written(match.span()) for match in _pattern(wanted.text).finditer(text.text)]
    if not found and (without_umlauts := value.translate(_UMLAUTS)) != value:
        return text_spans(without_umlauts, text)
    if not found and re.search(r"\d", spelled := in_digits(wanted).text):
        text = in_digits(text)
        return [text.as_written(match.span()) for match in _pattern(spelled).finditer(text.text)]
    return found


@lru_cache(maxsize=1024)
def _pattern(value: str) -> regex.Pattern[str]:
    parts = _PART.findall(value)
    is_code = any(map(str.isdigit, parts))
    # A code may be spaced anywhere, as when it is spelled out.
    pieces = ["[ -]{0,2}".join(map(regex.escape, part)) if is_code else regex.escape(part) for part in parts]
    if is_common_noun(value):
        pieces = [_spellings(part) if part.isalpha() and part != "and" else regex.escape(part) for part in parts]
    body = _GAP.join("(?:&|and)" if piece.lower() in ("\\&", "and") else piece for piece in pieces)
    before = _edge(parts[0][0], "(?<!{})", r"(?<!\d[.,])")
    return regex.compile(f"(?V1i){before}{body}{_edge(parts[-1][-1], '(?!{})', r'(?![.,][0-9])')}")


def _spellings(word: str) -> str:
    """A pattern for the word in either spelling, singular or plural, and as a compound that is joined or split."""
    pattern = ""
    for match in _VARIANT_OR_LETTER.finditer(word):
        if _SHORTEST_PART <= match.start() <= len(word) - _SHORTEST_PART:
            pattern += "[ -]?"
        pattern += _VARIANTS[match.lastindex - 1][1] if match.lastindex else match[0]
    is_singular = len(word) >= _SHORTEST_PART and not regex.search("[^s]s$", word)
    if word.endswith(("s", "x", "ch", "sh", "o")):
        pattern += "(?:es)?"
    return f"{pattern}s?" if is_singular else pattern


def _edge(character: str, look: str, within_number: str) -> str:
    if not regex.match(rf"(?V1)[{_LETTER}\d]", character):
        return ""
    return look.format(rf"[{_LETTER}\d]") + within_number * character.isdigit()
