"""Which language a text is in, as py3langid tells it."""

import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex

from attrition.constraints.counting import UNSPACED
from attrition.constraints.deferred import deferred

MAX_READ = 20_000
SURE = 0.9
"""A probability."""
MOSTLY = 0.8
"""A share of the prose."""
# Bytes of prose, so that a script which says more with a character needs fewer of them.
_ENOUGH_TO_TELL, _ENOUGH_TO_BE_SURE = 12, 24
_FEWEST_WORDS_TO_BE_SURE = 5
_HARDLY_ENGLISH = 0.02
"""A probability that even the shortest English replies, such as "Okay", stay above."""

# The detector gives part of a language's probability to its dialects and small neighbours.
_VARIETIES = {
    "pcm": "en",
    "an": "es",
    "ext": "es",
    "yue": "zh",
    "wuu": "zh",
    "ary": "ar",
    "arz": "ar",
    "hbo": "he",
    "grc": "el",
    "lij": "it",
    "vec": "it",
    "ltg": "lv",
    "uzs": "uz",
    "sdh": "ku",
    "gug": "gn",
    "kik": "ki",
}
# It confuses these with each other.
_CLOSE = (
    *("bs hr sr", "id ms", "da nn no", "es gl", "gl pt", "cs sk", "gom hi mr ne sa"),
    *("af nl", "bg mk", "ca oc", "xh zu", "bcl tl", "crh tr"),
)
_NOT_PROSE = deferred(
    regex.compile,
    r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|<[^<>\n]{1,200}>|\]\([^()\s]*\)"
    r"|(?<![!-~])[!-~]*?(?:://|[@_\\=\d]|\w\.\w)[!-~]*+|https?://[!-~]++|[\p{C}--\n]|[*#|]+",
    regex.V1,
)
_QUOTED = deferred(regex.compile, r'"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|„[^„“\n]*“|^>.*', regex.MULTILINE)
_GOES_ON = deferred(regex.compile, r"[,;]? \p{Ll}")
_FENCE = deferred(regex.compile, r"(?s)```(\w*)(.*?)(?:```|\Z)")
TEXT_LABELS = ("text", "txt", "plain", "plaintext", "markdown", "md")
"""A fenced block with one of these holds no code."""
_CAPITALISED = deferred(regex.compile, r"\p{Lu}[\p{L}\p{M}]*+")
_STARTS_SENTENCE = deferred(regex.compile, r"(?<=(?:^|[.!?¿¡\n])\W{0,4})\p{Lu}[\p{L}\p{M}']*+,? \p{Ll}")
_SENTENCE = deferred(regex.compile, r"[^.!?:\n。！？：।؟]+[.!?:\n。！？：।؟]*")
WORD = deferred(regex.compile, rf"[{UNSPACED}]\p{{M}}*|[\p{{L}}\p{{M}}]+")
_loading = threading.Lock()


@cache
def _load() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def detector() -> Any:
    # The model takes most of a second and 100 MB, so it is loaded once, and only by a run that needs it.
    with _loading:
        return _load()


def is_detectable(code: str) -> bool:
    return any(_VARIETIES.get(label, label) == code for label in detector().labels)


def close_to(code: str) -> set[str]:
    """The language, and those that it can be mistaken for."""
    return {code}.union(*(group.split() for group in _CLOSE if code in group.split()))


def without_code(text: str) -> str:
    text = _NOT_PROSE.sub(" ", text[:MAX_READ])
    return text.lower() if text.isupper() else text


def prose_of(text: str) -> str:
    """Without code, addresses, quotations and names."""
    text = without_code(text)
    unquoted = _QUOTED.sub(" ", text)
    text = unquoted if WORD.search(unquoted) else text
    text = _CAPITALISED.sub(lambda word: word[0] if _STARTS_SENTENCE.match(text, word.start()) else " ", text)
    return regex.sub(" +", " ", text)


def standing_words(text: str) -> str:
    """The prose, and all else that could be an answer: names, blocks of text, and quotations outside a sentence."""
    text = _FENCE.sub(lambda block: block[2] if block[1] in ("", *TEXT_LABELS) else " ", text[:MAX_READ])
    text = without_code(text)
    return _QUOTED.sub(lambda quoted: " " if _GOES_ON.match(text, quoted.end()) else quoted[0], text).lower()


def size(prose: str) -> int:
    return len("".join(WORD.findall(prose)).encode())


def probabilities(prose: str) -> dict[str, float]:
    """Of each language, the likeliest first."""
    merged: dict[str, float] = {}
    for label, probability in detector().rank(f" {prose.strip()} "):
        code = _VARIETIES.get(label, label)
        merged[code] = merged.get(code, 0) + probability
    return dict(sorted(merged.items(), key=lambda item: -item[1]))


def likeliest(prose: str, at_least: float) -> str | None:
    """The likeliest language, if it and those close to it reach this probability."""
    if size(prose) < _ENOUGH_TO_TELL:
        return None
    found = probabilities(prose)
    best = next(iter(found))
    return best if best != "zxx" and sum(found.get(code, 0) for code in close_to(best)) >= at_least else None


def sentences_of(prose: str) -> Iterator[str]:
    return (sentence for sentence in _SENTENCE.findall(prose) if WORD.search(sentence))


def is_mixed(prose: str, main: str) -> bool:
    """Whether sentences that are surely in other languages make up much of it."""
    sizes = Counter[bool]()
    for sentence in sentences_of(prose):
        sizes[likeliest(sentence, SURE) in (None, *close_to(main))] += size(sentence)
    return sizes[True] < MOSTLY * sizes.total()


def is_long_enough(prose: str) -> bool:
    return len(set(WORD.findall(prose))) >= _FEWEST_WORDS_TO_BE_SURE and size(prose) >= _ENOUGH_TO_BE_SURE


def foreign_language(words: str) -> tuple[str | None, bool]:
    """The likeliest language of words that are hardly English, however few, and whether it is likelier than not."""
    if not size(words := without_code(words).lower()):
        return None, False
    found = probabilities(words)
    best = next(iter(found))
    if best in ("zxx", "en") or found["en"] >= _HARDLY_ENGLISH:
        return None, False
    return best, sum(found.get(code, 0) for code in close_to(best)) > 0.5


def may_be_foreign(text: str, *, likely: bool) -> bool:
    """Whether the text may be, or is `likely` to be, in another language. Names count only among few other words."""
    prose = prose_of(text)
    language, is_likely = foreign_language(prose if size(prose) >= _ENOUGH_TO_TELL else text)
    return is_likely if likely else language is not None
