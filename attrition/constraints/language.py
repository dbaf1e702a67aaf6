"""The language that a reply must be in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Annotated

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from attrition.constraints import detection
from attrition.constraints.base import Check, Draft, Given, bare
from attrition.constraints.context import Context
from attrition.constraints.deferred import deferred
from attrition.constraints.detection import SURE, close_to, likeliest, probabilities, prose_of, sentences_of
from attrition.constraints.reading import Reading
from attrition.constraints.values.spelling import plainly
from attrition.core.records import Json
from attrition.core.registry import register

USER = "user"
_LIKELY, _POSSIBLE = 0.5, 0.2
"""Probabilities."""
_QUESTION_WORDS = 4
"""So many words at either end of a paste may be the user's own."""
_LEAD_IN_SHARE = 1 / 3
"""Prose that is less of a reply than this may only introduce the answer."""
_STEM = 5
"""So many letters of a language's name stay as they are when it is inflected."""

# Older codes, and other names that people use.
_ALIASES = {
    "iw": "he",
    "jw": "jv",
    "nb": "no",
    "fil": "tl",
    "filipino": "tl",
    "mandarin": "zh",
    "farsi": "fa",
    "bengali": "bn",
    "castellano": "es",
}
_FENCE_OF_CODE = deferred(regex.compile, rf"[`~]{{3,}}(?!{'|'.join(detection.TEXT_LABELS)})\w")
# As in "Help: ...", which is too short to show its language.
_LEAD_IN = deferred(regex.compile, r"\s*\p{L}+(?: \p{L}+)?: ?\s")
_WORD_FOR_LANGUAGE = deferred(regex.compile, r"(?<=.)[語语文어]$|^ภาษา|^ال")
_FOLLOWING_THE_USER = (
    "Reply in the language that the user writes in, or in another that they have asked for. Text that the user pastes"
    " or quotes does not set the language. Names, code and quotations in the reply may be in any language."
)


@cache
def _names(locale: str) -> dict[str, str]:
    """Each language's name in this one."""
    from babel import Locale, localedata

    locale = {"tl": "fil"}.get(locale, locale)
    return dict(Locale.parse(locale).languages) if localedata.exists(locale) else {}


def _name(code: str, locale: str = "en") -> str:
    return _names(locale).get(code, code)


def _code(written: str) -> str:
    """Of a name in English or in the language itself, or of a code such as pt-BR."""
    wanted = plainly(written.replace("_", "-")).text.strip().lower()
    if regex.fullmatch(r"(the )?(user('?s)?|same)( language)?", wanted):
        return USER
    codes = [code for code in _names("en") if code.isalpha() and code not in ("und", "mul", "zxx", *_ALIASES)]
    code = regex.sub(r"^(\w{2,3})-.*", r"\1", wanted)
    if (code := _ALIASES.get(code, code)) in codes:
        return code
    names = {plainly(_name(code)).text.lower(): code for code in codes} | _ALIASES
    # "Brazilian Portuguese" is Portuguese.
    words = [wanted] if wanted in names else detection.WORD.findall(wanted)
    if len(named := {names[word] for word in words if word in names}) == 1:
        return named.pop()
    for code in sorted(codes, key=len):
        if plainly(_name(code, code)).text.lower() == wanted:
            return code
    raise ValueError(f'{written!r} is not one language that can be told; give a name, a code such as "es", or "user"')


class _Args(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    # YAML reads Norwegian's code as false.
    language: Annotated[str, BeforeValidator(lambda code: "no" if code is False else code), AfterValidator(_code)] = (
        USER
    )


def _finding(wanted: str, text: str) -> Check:
    prose, whole = prose_of(text), [(0, len(text))]
    if not detection.is_detectable(wanted):
        return Check(None, f"unclear: code cannot tell {_name(wanted)} from other languages")
    found = likeliest(prose, _LIKELY)
    if found and detection.is_mixed(prose, found):
        return Check(None, "unclear: the reply mixes languages", whole)
    if found in close_to(wanted) and probabilities(prose)[wanted] >= _POSSIBLE:
        if len(text) > detection.MAX_READ:
            return Check(None, f"unclear: only the first {detection.MAX_READ:,} characters can be read")
        words = detection.standing_words(text)
        is_lead_in = detection.size(prose) < _LEAD_IN_SHARE * detection.size(words)
        if is_lead_in and (other := likeliest(words, _LIKELY)) and other not in close_to(wanted):
            return Check(None, f"unclear: most of the reply is a quotation or names in {_name(other)}", whole)
        return Check(True, f"is in {_name(wanted)}")
    if not (found and detection.is_long_enough(prose) and likeliest(prose, SURE)):
        return Check(None, "unclear: the reply has too little prose to tell its language")
    if found in close_to(wanted) or _could_be(wanted, found, text):
        return Check(None, f"unclear: the reply may be in {_name(found)} or {_name(wanted)}")
    return Check(False, f"is in {_name(found)}, not {_name(wanted)}", whole)


def _could_be(wanted: str, found: str, text: str) -> bool:
    # Japanese with no kana looks like Chinese, unless it has characters that Japanese does not use.
    if (wanted, found) == ("ja", "zh"):
        characters = "".join(regex.findall(r"\p{Han}", text))
        return characters.encode("shift_jis", "ignore").decode("shift_jis") == characters
    # With its names and quotations, it may be another language again.
    return probabilities(detection.without_code(text))[wanted] >= _POSSIBLE


def _following_the_user(text: str, context: Context) -> Check:
    said = (message.content for message in reversed(context.messages) if message.role == "user")
    latest = list(islice(said, 5))
    # "Thanks!" tells nothing, so the messages before it speak for it.
    told = ((message, code) for message in latest if (code := _language_of(message)))
    message, wanted = next(told, ("", None))
    if not wanted:
        return Check(None, "unclear: the user's language cannot be told")
    # A long paste drowns the question that comes with it.
    parts = list(_parts(message))
    if any(likeliest(part, SURE) not in (None, *close_to(wanted)) for part in parts):
        return Check(None, "unclear: the user's message mixes languages")
    check = _finding(wanted, text)
    if check.passed is not False:
        return check
    found = likeliest(prose_of(text), SURE) or wanted
    if message is not latest[0] or _LEAD_IN.match(message) or any(_leans_to(found, wanted, part) for part in parts):
        return Check(None, f"unclear: the reply is in {_name(found)}, and the user's last message may be too")
    if _is_named(found, wanted, context):
        return Check(None, f"unclear: the reply is in {_name(found)}, which the user may have asked for")
    return Check(False, f"is in {_name(found)}, but the user wrote in {_name(wanted)}", check.spans)


def language_named(written: str) -> str:
    """The English name of a language that is given by its code or any name."""
    if (code := _code(written)) == USER:
        raise ValueError(f"{written!r} is no language; give a name, or a code such as de")
    return _name(code)


def language_of_text(text: str) -> str | None:
    """Its English name, if that can be told."""
    return _name(code) if (code := _language_of(text)) else None


def _language_of(message: str) -> str | None:
    """A short message may need its capitalised words, as German nouns are, if the rest does not contradict them."""
    prose = prose_of(message)
    if found := likeliest(prose, SURE):
        return found
    found = likeliest(detection.without_code(message), SURE)
    return found if found and probabilities(prose)[found] >= _POSSIBLE else None


def _parts(message: str) -> Iterator[str]:
    """Its sentences, and the words at either end."""
    text = detection.without_code(message)
    yield from sentences_of(text)
    words = text.split()
    yield from (" ".join(words[:_QUESTION_WORDS]), " ".join(words[-_QUESTION_WORDS:]))


def _leans_to(found: str, wanted: str, part: str) -> bool:
    chances = probabilities(part)
    return chances[found] > 2 * chances[wanted]


def _is_named(found: str, wanted: str, context: Context) -> bool:
    """Whether the user has named the reply's language: in their own, in English, or by its own name."""
    names = {_name(found, locale) for locale in (*close_to(wanted), "en", found)} - {found}
    names |= {alias for alias, code in _ALIASES.items() if code == found and len(alias) > 3}
    stems = set()
    for name in names:
        # Where a name has two words, the other means "language".
        word = _WORD_FOR_LANGUAGE.sub("", plainly(name).text.lower().split()[-1])
        stems.add(word[: max(_STEM - 1, min(_STEM, len(word) - 2))])
    said = " ".join(message.content for message in context.messages if message.role == "user")
    plain = plainly(said).text.lower()
    return any(stem in plain for stem in stems) or bool(regex.search(rf"\b{found.upper()}\b", said))


@cache
def _sample(code: str) -> str:
    """A few words that pass for the language, from Unicode's locale data."""
    from babel import Locale, localedata

    if not detection.is_detectable(code):
        return ""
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
        language = args["language"]
        if language != USER and reading._plain_only and not _sample(language):
            # The rule can be met all the same, so a scenario that has it is not refused.
            return Check(True, "no words of this language are at hand")
        # A reply that is one block of code has no prose, though its fence is gone from the text.
        if reading.answer != reading.body == reading.text and _FENCE_OF_CODE.match(reading.answer):
            return Check(None, "unclear: the reply is code")
        if language == USER:
            found = _following_the_user(reading.text, reading.context)
            # The user may have asked for another language in words that code does not know.
            return found if found.passed else replace(found, _open=_FOLLOWING_THE_USER)
        found = _finding(language, reading.text)
        rule = f"Reply in {_name(language)}. Names, code and quotations may be in any language."
        return replace(found, _open=rule) if found.passed is None else found

    def shape(self, args: Json, draft: Draft) -> None:
        draft._neutral_filler = True
        # With no user in sight, the witness takes the language of the built-in topics.
        draft.include.append(_sample("en" if args["language"] == USER else args["language"]))
