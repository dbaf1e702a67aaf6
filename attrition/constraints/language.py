"""The language of a reply, as Compact Language Detector 2 tells it."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from attrition.constraints.base import Check, Draft, Given, bare
from attrition.constraints.context import Context
from attrition.constraints.deferred import deferred
from attrition.constraints.keywords import contains
from attrition.constraints.reading import Reading
from attrition.constraints.values.spelling import plainly
from attrition.core.records import Json
from attrition.core.registry import register

USER = "user"
MAX_READ = 20_000
_MOSTLY = 80
"""Percent of the prose."""
# Bytes of prose, so that a script which says more with a character needs fewer of them.
_ENOUGH_TO_PASS, _ENOUGH_TO_FAIL = 16, 30
_FEWEST_WORDS_TO_FAIL = 5

# The detector's codes where they are not today's, and other names that people use.
_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr"}
_ALIASES = {"nb": "no", "fil": "tl", "filipino": "tl", "mandarin": "zh", "farsi": "fa"}
# The detector confuses these with each other.
_CLOSE = (
    *("bs hr sr", "id ms", "da nn no", "es gl", "gl pt", "cs sk", "en sco", "bh hi mr ne sa"),
    *("af nl", "bg mk", "ca oc", "co it", "rw rn", "xh zu"),
)
_NOT_PROSE = deferred(
    regex.compile,
    r"(?s:```.*?(?:```|\Z))|`[^`\n]*`|<[^<>\n]{1,200}>|\]\([^()\s]*\)"
    r"|(?<![!-~])[!-~]*?(?:://|[@_\\=\d]|\w\.\w)[!-~]*+|https?://[!-~]++|[\p{C}--\n]",
    regex.V1,
)
_FENCE_OF_CODE = deferred(regex.compile, r"[`~]{3,}(?!text|txt|plain|markdown|md)\w")
_QUOTED = deferred(regex.compile, r'"[^"\n]*"|“[^“”\n]*”|«[^«»\n]*»|„[^„“\n]*“|^>.*', regex.MULTILINE)
_CAPITALISED = deferred(regex.compile, r"\p{Lu}[\p{L}\p{M}]*+")
_STARTS_SENTENCE = deferred(regex.compile, r"(?<=(?:^|[.!?¿¡\n])\W{0,4})\p{Lu}[\p{L}\p{M}']*+,? \p{Ll}")
_WORD = deferred(
    regex.compile, r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Khmer}\p{Lao}\p{Myanmar}]\p{M}*|[\p{L}\p{M}]+"
)


@cache
def _detector_codes() -> dict[str, str]:
    import pycld2

    known = [code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES and name[:2] != "X_"]
    return {_CODES.get(code, code): code for code in sorted(known, key=len, reverse=True)}


def _name(code: str, locale: str = "en") -> str:
    from babel import Locale, localedata

    return str(Locale.parse(locale).languages.get(code, code)) if localedata.exists(locale) else code


def _code(written: str) -> str:
    """Of a name in English or in the language itself, or of a code such as pt-BR."""
    wanted, codes = plainly(written.replace("_", "-")).text.strip().lower(), _detector_codes()
    if regex.fullmatch(r"(the )?(user('?s)?|same)( language)?", wanted):
        return USER
    code = regex.sub(r"^(\w{2,3})-.*", r"\1", wanted)
    if (code := (_CODES | _ALIASES).get(code, code)) in codes:
        return code
    names = {plainly(_name(code)).text.lower(): code for code in codes} | {"tagalog": "tl", "bengali": "bn"}
    # "Brazilian Portuguese" is Portuguese.
    named = {names[word] for word in ([wanted] if wanted in names else _WORD.findall(wanted)) if word in names}
    if len(named) == 1:
        return named.pop()
    for code in codes:
        if plainly(_name(code, code)).text.lower() == wanted:
            return code
    raise ValueError(f'{written!r} is not one language that can be told; give a name, a code such as "es", or "user"')


class _Args(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    # YAML reads Norwegian's code as false.
    language: Annotated[str, BeforeValidator(lambda code: "no" if code is False else code), AfterValidator(_code)] = (
        USER
    )


def _prose(text: str) -> str:
    """Without code, addresses, quotations and names."""
    text = _NOT_PROSE.sub(" ", text[:MAX_READ])
    text = text.lower() if text.isupper() else text
    unquoted = _QUOTED.sub(" ", text)
    text = unquoted if _WORD.search(unquoted) else text
    return _CAPITALISED.sub(lambda word: word[0] if _STARTS_SENTENCE.match(text, word.start()) else " ", text)


def _shares(prose: str, hint: str | None = None) -> dict[str, int]:
    """The percent of each language, largest first. Empty where the detector is unsure."""
    import pycld2

    if len("".join(_WORD.findall(prose)).encode()) < _ENOUGH_TO_PASS:
        return {}
    hints = {"hintLanguage": _detector_codes()[hint]} if hint else {}
    reliable, _, found = pycld2.detect(prose, isPlainText=True, **hints)
    shares: dict[str, int] = {}
    for _, written, percent, _ in found:
        if reliable and (code := _CODES.get(written, written)) in _detector_codes():
            shares[code] = shares.get(code, 0) + percent
    return shares


def _main(shares: dict[str, int]) -> str | None:
    return next((code for code, percent in shares.items() if percent >= _MOSTLY), None)


def _is_long_enough(prose: str) -> bool:
    words = _WORD.findall(prose)
    return len(set(words)) >= _FEWEST_WORDS_TO_FAIL and len("".join(words).encode()) >= _ENOUGH_TO_FAIL


def clear_language(text: str) -> str | None:
    """The code of the text's language, if it has one and is long enough to show it."""
    return _main(_shares(prose)) if _is_long_enough(prose := _prose(text)) else None


def _could_be(code: str, prose: str) -> bool:
    """Whether the detector, told what to expect, finds it. A few loan words can sway it, so it sees each half too."""
    words = prose.split()
    halves = (" ".join(words[: len(words) // 2]), " ".join(words[len(words) // 2 :]))
    return any(code in _shares(part, code) for part in (prose, *halves))


def _finding(wanted: str, text: str) -> Check:
    prose = _prose(text)
    found = _main(shares := _shares(prose))
    if found == wanted:
        return Check(True, f"is in {_name(wanted)}")
    if not found or not _is_long_enough(prose):
        why = "mixes languages" if len(shares) > 1 else "has too little prose to tell its language"
        return Check(None, f"unclear: the reply {why}")
    close = any({found, wanted} <= set(group.split()) for group in _CLOSE)
    if close or _could_be(wanted, prose) or _main(_shares(_NOT_PROSE.sub(" ", text[:MAX_READ]))) == wanted:
        return Check(None, f"unclear: the reply may be in {_name(found)} or {_name(wanted)}")
    return Check(False, f"is in {_name(found)}, not {_name(wanted)}", [(0, len(text))])


def _following_the_user(text: str, context: Context) -> Check:
    said = (message.content for message in reversed(context.messages) if message.role == "user")
    latest = list(islice(said, 5))
    # "Thanks!" tells nothing, so the messages before it speak for it.
    wanted = next(filter(None, (_main(_shares(_prose(message))) for message in latest)), None)
    if not wanted:
        return Check(None, "unclear: the user's language cannot be told")
    check = _finding(wanted, text)
    if check.passed is not False:
        return check
    found, prose = _main(_shares(_prose(text))) or wanted, _prose(latest[0])
    if _main(_shares(prose)) != wanted or found in _shares(prose, found) or _has_line_in(found, prose):
        return Check(None, f"unclear: the reply is in {_name(found)}, and the user's last message may be too")
    if any(message.role == "user" and contains(message.content, _name(found)) for message in context.messages):
        return Check(None, f"unclear: the reply is in {_name(found)}, which the user may have asked for")
    return Check(False, f"is in {_name(found)}, but the user wrote in {_name(wanted)}", check.spans)


def _has_line_in(code: str, prose: str) -> bool:
    """A long paste drowns the question that comes with it."""
    return any(_main(_shares(line)) == code for line in prose.split("\n"))


@cache
def _sample(code: str) -> str:
    """A few words that pass for the language, from Unicode's locale data."""
    from babel import Locale, localedata

    locale = Locale.parse(name) if localedata.exists(name := {"tl": "fil"}.get(code, code)) else Locale("en")
    tables = (locale.days["format"]["wide"], locale.currencies, locale.territories, locale.languages)
    for size in (4, 8, 16):
        for table in tables:
            words = list(dict.fromkeys(regex.findall(r"[\p{L}\p{M}]+", " ".join(table.values()).lower())))
            for start in range(0, min(len(words), 40 * size), size):
                if _finding(code, phrase := " ".join(words[start : start + size])).passed:
                    return phrase
    return ""


@register
class Language(Given):
    id = "language"
    noun = "the language"
    Args = Annotated[_Args, bare("language")]
    _reads_body = True

    def wordings(self, args: Json) -> Sequence[str]:
        name = "the language that I write in" if args["language"] == USER else _name(args["language"])
        return [f"{verb} in {name}" for verb in ("answer", "write", "reply only")]

    def is_ban(self, args: Json) -> bool:
        return True

    def check(self, args: Json, reading: Reading) -> Check:
        # A reply that is one block of code has no prose, though its fence is gone from the text.
        if reading.answer != reading.body == reading.text and _FENCE_OF_CODE.match(reading.answer):
            return Check(None, "unclear: the reply is code")
        if args["language"] == USER:
            return _following_the_user(reading.text, reading.context)
        if reading._plain_only and not _sample(args["language"]):
            # The rule can be met all the same, so a scenario that has it is not refused.
            return Check(True, "no words of this language are at hand")
        return _finding(args["language"], reading.text)

    def shape(self, args: Json, draft: Draft) -> None:
        draft._neutral_filler = True
        # With no user in sight, the witness takes the language of the built-in topics.
        draft.include.append(_sample("en" if args["language"] == USER else args["language"]))
