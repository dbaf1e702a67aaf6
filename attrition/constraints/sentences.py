"""The fewest and the most sentences that a reader could find."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from attrition.constraints.counting import (
    ABBREVIATIONS,
    ABBREVIATIONS_BEFORE_A_NUMBER,
    count_sentences,
    count_words,
    has_text,
)
from attrition.constraints.deferred import deferred
from attrition.constraints.markdown import Block

LABEL = r"(?:\d{1,3}(?:\.\d{1,3}){0,5}|\p{L}|[IVX]{2,6}|[ivx]{2,6})"
_LOOK_AROUND = 40
_LONGEST_TITLE = 10
_LONGEST_RUN_IN_TITLE = 3
_LONGEST_ABBREVIATION = 6
_NEVER_LAST = frozenset(("mr", "mrs", "dr", "prof", "mt", "vs", "e.g", "i.e", "cf"))
_BEFORE_A_FIGURE = frozenset(("max", "min", "tel", "ext", "ref", "est", "avg", "apt", "art", "sec", "ver", "rev", "ch"))
_NO_WORDS = frozenset(("incl", "excl", "esp", "misc", "govt", "attn", "appt", "acct", "addr", "orig", "resp", "viz"))
# With a capital, these can only open a sentence. "I" is not among them, since it always has one.
_OPENERS = """
    We You They He She It The This That These Those There Here Our Your My Their His Her Its
    Please Then If But And So Also However Otherwise After Before When What How Why Do Does Is Are Can Let
""".split()  # noqa: SIM905
# sentencex lists these as abbreviations.
_ORDINARY_WORDS = frozenset(("arc", "ark", "art", "con", "fed", "id", "may", "me", "miss", "no", "ok"))
_OTHER_LANGUAGES = ("es", "fr", "de", "it", "pt", "nl", "pl", "da", "fi", "ru")

_AFTER_THE_MARK = (
    r"""(?:["'“‘«‹\p{Pe}\p{Pf}>*_`~\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u200d"""
    r"""⁰¹²³⁴-⁹]|\[\^?\d[\d, –-]{0,12}\]|【[^【】]{1,30}】)*+"""
)
_STOP = regex.compile(rf"(?P<marks>[\p{{Sentence_Terminal}}…]++|(?<=\p{{Greek}});){_AFTER_THE_MARK}")
_WORD_BEFORE = regex.compile(r"(?r)[\p{L}\p{M}\p{N}.'’]*\Z")
_WORD_AFTER = regex.compile(r"[^\p{L}\p{N}]*+([\p{L}\p{N}]*)")
_LABEL_BEFORE = regex.compile(
    rf"(?r)(?:(?:^|[.!?:;] )[^\p{{L}}\p{{N}}\n]{{0,8}}(?:(?i:step|part|chapter|day|tip|section) )?{LABEL})\Z", regex.M
)
_LETTERS_WITH_DOTS = regex.compile(r"\p{L}(?:\p{L}?\.\p{L}{1,2})*")
_NO_VOWEL = regex.compile(r"(?i)[b-df-hj-np-tv-xz]{2,5}")
_AMOUNT_BEFORE = regex.compile(r"(?r)\p{N} ?\p{L}{1,3}\Z")
_AFTER_A_FULL_STOP = regex.compile(r"\.\s++(?:(\p{Lu})|\p{Ll})")
_ENGLISH = regex.compile(r"(?i)\b(?:the|and|you|your|that|with|this|are|it|of)\b")
_FOREIGN = regex.compile(
    r"[^\P{L}a-zA-Z]|\b(?i:el|la|le|les|los|il|de|del|di|du|der|das|und|ist|wir|en|een|het|que|por|para|um|une?)\b"
)
_EMOJI_AS_STOP = regex.compile(
    r"(?<=[\p{L}\p{N}] ?)[\p{Extended_Pictographic}\p{Emoji_Modifier}\ufe0f\u200d]{1,20}+ (?=\p{Lu})"
)
# A capital after one of these may open a sentence, or begin a name. A day, a month or a time zone opens none.
_OPEN_QUESTION = deferred(
    regex.compile,
    rf"\b(?i:[ap]\.m|etc|inc|ltd|corp)\.[*_]*+ ++(?!(?:{'|'.join(_OPENERS)})\b|\w+day\b|\w+ (?:[Tt]ime\b|\d)"
    r"|(?:East|West)ern|Central|Mountain|Pacific)\p{Lu}\p{Ll}",
)
# A stop after an abbreviation, in another script, or with more than a quotation mark before the space.
_MAY_BE_UNCOUNTED = deferred(
    regex.compile,
    rf"\b(?i:{'|'.join(map(regex.escape, ABBREVIATIONS))})\.|[.!?][^\s\w.!?]"
    r"|[^\P{Sentence_Terminal}.!?]|\p{Greek};",
)
_COURTESY = regex.compile(
    r"(?im)^(?:(?:hi|hello|hey|dear|greetings|good (?:morning|afternoon|evening)),?(?: [^\s.!?]++\.?){0,3}"
    r"|thanks|thank you|cheers|sincerely|best|(?:(?:best|kind|warm) )?(?:regards|wishes))[.!,]?$"
)


class _Habits(NamedTuple):
    """How the whole text is written, which says what a capital or a short word means in it."""

    capitalises: bool
    all_capitals: bool
    foreign: bool

    @classmethod
    def of(cls, text: str) -> "_Habits":
        starts = _AFTER_A_FULL_STOP.findall(text)
        capitals = sum(map(bool, starts))
        capitalises = text != text.lower() and len(starts) - capitals <= capitals + 2
        return cls(capitalises, text.isupper(), not _ENGLISH.search(text) and bool(_FOREIGN.search(text)))


class _Stop(NamedTuple):
    start: int
    end: int
    sure: bool
    """Whether every reader ends a sentence here. If not, some do."""


def sentence_range(blocks: Sequence[Block]) -> tuple[int, int]:
    prose = "\n".join(block.text for block in blocks if block.kind != "code")
    habits = _Habits.of(prose)
    stops = [[] if block.kind == "code" else list(_stops(block.text, habits)) for block in blocks]
    punctuated = any(
        stop.sure for block, some in zip(blocks, stops, strict=True) if block.kind == "text" for stop in some
    )
    fewest = sum(_fewest(block, some, punctuated) for block, some in zip(blocks, stops, strict=True))
    most = sum(_most(block, some, habits) for block, some in zip(blocks, stops, strict=True))
    return max(fewest, min(1, most)), most


def may_have_uncounted_stops(text: str) -> bool:
    """A quick test of whether `sentence_range` can lie above the plain count."""
    return bool(_MAY_BE_UNCOUNTED.search(text))


def stops_in_question(text: str) -> int:
    """Those that a reader could decide and code cannot: "at 9 a.m. Doors close", but "at 9 a.m. Ana comes"."""
    return len(_OPEN_QUESTION.findall(text))


def _fewest(block: Block, stops: Sequence[_Stop], punctuated: bool) -> int:
    """Leaves out headings, code, greetings, sign-offs, and scraps such as a caption that no mark ends."""
    text = block.text
    if block.kind in ("heading", "code"):
        return 0
    courtesies = {courtesy.end() for courtesy in _COURTESY.finditer(text)}
    count = start = 0
    for stop in stops:
        run_in_title = (
            stop.end == block.emphasised < len(text) and count_words(text[: stop.end]) <= _LONGEST_RUN_IN_TITLE
        )
        if stop.sure:
            count += has_text(text[start : stop.start]) and stop.end not in courtesies and not run_in_title
            start = stop.end
    rest = text[start:].strip()
    if block.kind == "cell" or not (block.ends_paragraph and has_text(rest)) or rest.endswith((",", ":", "：")):
        return count
    if punctuated or block.emphasised == len(text) or _COURTESY.match(rest):
        return count + (max(map(count_words, rest.split("\n"))) > _LONGEST_TITLE)
    return count + 1


def _most(block: Block, stops: Sequence[_Stop], habits: _Habits) -> int:
    """Lets a line or an emoji end a sentence too, unless the sentence plainly goes on."""
    text = block.text
    if block.kind == "code":
        return count_sentences(text)
    ends = {len(text), *(stop.end for stop in stops), *(emoji.end() for emoji in _EMOJI_AS_STOP.finditer(text))}
    ends.update(courtesy.end() for courtesy in _COURTESY.finditer(text))
    for line_end in regex.finditer(r"(?<!,)\n", text):
        if not (habits.capitalises and text[line_end.end() : line_end.end() + 1].islower()):
            ends.add(line_end.start())
    cuts = [0, *sorted(ends)]
    return sum(has_text(text[start:end]) for start, end in pairwise(cuts))


def count_sure_full_stops(text: str) -> int:
    """The dots that every reader calls a full stop."""
    # A small letter after it may leave the sentence open, but the mark is a full stop all the same.
    stops = _stops(text, _Habits.of(text)._replace(capitalises=False))
    return sum(stop.sure and text[stop.start] == "." and not text.startswith("...", stop.start) for stop in stops)


def _stops(text: str, habits: _Habits) -> Iterator[_Stop]:
    for match in _STOP.finditer(text):
        if (sure := _ends_a_sentence(match, habits)) is not False:
            yield _Stop(match.start(), match.end(), bool(sure))


def _ends_a_sentence(match: regex.Match[str], habits: _Habits) -> bool | None:
    """None where readers differ."""
    text, marks, (start, end) = match.string, match["marks"], match.span()
    after = text[end : end + _LOOK_AROUND]
    # The marker keeps the cut from looking like the start of a line.
    before = text[:start] if start <= _LOOK_AROUND else "ab" + text[start - _LOOK_AROUND : start]
    if not (marks.isascii() or "…" in marks):
        return None if after and not after[0].isspace() and match[0] != marks else True
    if after and not after[0].isspace():
        # A forgotten space, or a name such as System.Text.
        glued = before[-1:].islower() and after[0].isupper() and after[1:2].islower()
        return None if glued or after[0] in "—–" or "…" in marks else False
    if not after:
        return True
    following = _first(_WORD_AFTER.match(after), 1)
    goes_on = habits.capitalises and following[:1].islower() and after[0] != "\n"
    if ".." in marks or "…" in marks or (before.endswith(" ") and (after.startswith(" .") or before.endswith(". "))):
        return True if after[0] == "\n" else None
    if marks != ".":
        quoted = after[0] != "\n" and not set(match[0]).isdisjoint("\"'”’“»«)")
        return None if marks == ";" or quoted or goes_on else True
    return _full_stop(before, following, habits, goes_on=goes_on, ends_line=after[0] == "\n")


def _full_stop(before: str, following: str, habits: _Habits, *, goes_on: bool, ends_line: bool) -> bool | None:
    word = _first(_WORD_BEFORE.search(before), 0).lstrip(".'’")
    if ends_line:
        return True
    if label := _LABEL_BEFORE.search(before):
        return None if label[0][0] in ".!?:;" else False
    if word.lower() in ABBREVIATIONS:
        if goes_on or word.lower() in _NEVER_LAST:
            return False
        return True if following in _OPENERS else None
    if word.lower() in ABBREVIATIONS_BEFORE_A_NUMBER and following[:1].isdigit():
        return False
    shortened = (
        _LETTERS_WITH_DOTS.fullmatch(word)
        or (_NO_VOWEL.fullmatch(word) and (habits.all_capitals or not word.isupper()))
        or (following[:1].isdigit() and word.lower() in _BEFORE_A_FIGURE)
        or word.lower() in _NO_WORDS
        or (following.islower() and _AMOUNT_BEFORE.search(before))
        or (goes_on and 0 < len(word) <= _LONGEST_ABBREVIATION)
        or _known_abbreviation(word, following, habits)
    )
    return None if shortened else True


def _known_abbreviation(word: str, following: str, habits: _Habits) -> bool:
    """Whether sentencex reads on past the stop, in a language that the text may be in."""
    from sentencex import segment  # type: ignore[import-untyped]

    if not (word and following) or len(word) > _LONGEST_ABBREVIATION:
        return False
    if word.lower() in _ORDINARY_WORDS and not following.isdigit():
        return False
    # English may name "Sra. García", but its own short words are often abbreviations elsewhere.
    foreign = habits.foreign or (word.istitle() and following.istitle())
    sample = f"Xx {word}. {following.capitalize()} xx"
    return any(len(segment(language, sample)) == 1 for language in ("en", *_OTHER_LANGUAGES * foreign))


def _first(match: regex.Match[str] | None, group: int) -> str:
    return match[group] if match else ""
