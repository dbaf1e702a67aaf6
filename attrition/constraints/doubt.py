"""Counts on which reasonable readers differ. Each range holds the plain count, unless no reader would find it.

A reply fails only if it fails under every reading. Here and in the checkers, these may be read either way:

- Words: list labels (`1.`, `a)`), footnote marks, lone signs (`&`, `+`, `/`) and markup; words joined by a dash,
  slash or hyphen (`now—seats`, `high-speed`). In a script with no spaces they can only be estimated, and a limit
  that falls within the estimate gives no verdict.
- Sentences: the stop after an initial, a label or an abbreviation (`P.S.`, `tbsp.`, `Sra.`, `U.S. Army`); `"Why?"
  she asked`; an ellipsis; a heading, greeting, sign-off, list item, table cell or piece of code. Marks of any
  script (`।`, `؟`) may end one, with or without an emoji or `[1]` after them.
- Characters: Markdown marks that do not show; an emoji made of several code points.
- Paragraphs: dividers (`---`); blank lines inside code.
- Bullets: nested ones; `*`, `+` and `•` lines beside `- ` lines; those in code or in a block quote. Each kind
  counts whole or not at all: "found 2 or 5 bullets".
- Keywords: a phrase written with a hyphen (`response-time`); a fence's label or a link's address.
- A ban on `.` `,` or `:`: the mark in a number, time, address or markup (`2.0`, `1,000`, `10:30`); the dot of a
  list label, an abbreviation or an ellipsis.
- Start and end: Markdown around the text (`*"…"*`, `> "…"`, `1.`); an emoji or footnote mark beside a keyword or
  quotation; the author's name after a quotation; curly quotes where straight ones were asked for.
- Case: letters that do not show, such as a fence's label.
- Code fences: one that CommonMark closes: it is indented as code, or its list item or quote ends before the answer
  does.
"""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import regex

from attrition.constraints.counting import BLANK_LINE, COUNTERS, count_paragraphs, count_words
from attrition.constraints.keywords import keyword_spans, visible
from attrition.constraints.markdown import Rendered
from attrition.constraints.reading import Reading, Span
from attrition.constraints.sentences import LABEL, count_sure_full_stops, may_have_uncounted_stops, sentence_range

_NOT_A_WORD = regex.compile(rf"(?m)^[^\S\n]*+{LABEL}[.)](?=\s)|\[\^?\d{{1,3}}\]")
_PREFIX = r"(?i:\b(?:\p{L}|re|co|ex|un|de|pre|non|anti|semi|multi))"
_JOINT = regex.compile(rf"[—―…]|--|\.\.\.|(?<!\d)–|–(?!\d)|[-/\u2010\u2011](?<=\p{{L}}.)(?<!{_PREFIX}.)(?=\p{{L}})")
_SIGN_FOR_A_WORD = re.compile(r"(?<=\S )[&/+=×÷%@<>→€$£](?= )")
_ADDRESS = re.compile(r"(?:://|www\.|@)\S++")
_GRAPHEME = regex.compile(r"\X")
# \X takes quadratic time on a row of flags.
_FLAG = regex.compile(r"\p{Regional_Indicator}{2}")
_HYPHEN = regex.compile(r"(?<=\w)[-\u2010\u2011–](?=\w)")
# With the most and the fewest characters that a word has on average. Each Han or kana character may count as a word.
_UNSPACED = (
    (regex.compile(r"\p{Han}+"), 2, 1),
    (regex.compile(r"[\p{Hiragana}\p{Katakana}ー]+"), 4, 1),
    (regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+"), 8, 3),
)
_FEWEST_FOR_AN_AVERAGE = 20
_OTHER_USES = {",": re.compile(r"(?<=\d),(?=\d)"), ":": re.compile(r"(?<=\d):(?=\d)|:(?=//|\\)|(?<=mailto):")}


class Count(NamedTuple):
    fewest: int
    most: int
    only: tuple[int, ...] = ()
    """The counts to be had, where those between them are not: five bullets or none are never three."""

    @classmethod
    def over(cls, *counts: int) -> "Count":
        return cls(min(counts), max(counts))

    @classmethod
    def one_of(cls, *counts: int) -> "Count":
        only = tuple(sorted(set(counts)))
        return cls(only[0], only[-1], only if only[-1] - only[0] >= len(only) else ())

    def allows(self, relation: str, number: int) -> bool:
        if relation == "exactly":
            return number in self.only if self.only else self.fewest <= number <= self.most
        return self.fewest < number if relation == "less_than" else self.most > number

    def ensures(self, relation: str, number: int) -> bool:
        return all(Count.over(end).allows(relation, number) for end in (self.fewest, self.most))

    def __str__(self) -> str:
        if self.only:
            return " or ".join(map(str, self.only))
        return str(self.most) if self.fewest == self.most else f"{self.fewest} to {self.most}"

    def of(self, unit: str) -> str:
        """Such as "1 word" or "118 to 121 words"."""
        return f"{self} {unit.removesuffix('s')}{'' if self.fewest == self.most == 1 else 's'}"


def counted(number: int, unit: str) -> str:
    return Count.over(number).of(unit)


def _words(text: str, rendered: Rendered, plain: int) -> Count:
    def split(text: str) -> int:
        return count_words(_JOINT.sub(" ", _ADDRESS.sub("a", text))) + len(_SIGN_FOR_A_WORD.findall(text))

    return Count.over(plain, count_words(_NOT_A_WORD.sub("", rendered.text)), split(text), split(rendered.text))


def _characters(text: str, rendered: Rendered, plain: int) -> Count:
    """Markup may be left out, and what shows as one sign may be one. Spaces and line breaks count, as the user said."""
    signs = plain if text.isascii() else len(_GRAPHEME.findall(_FLAG.sub("f", visible(text))))
    return Count.over(plain, max(1, signs - rendered.markup))


def _paragraphs(text: str, rendered: Rendered, plain: int) -> Count:
    """A divider may be a block, and a piece of code may be one block whatever blank lines it holds."""
    code = (block.text for block in rendered.blocks if block.kind == "code")
    within_code = sum(max(0, count_paragraphs(piece) - 1) for piece in code)
    return Count.one_of(plain, plain - within_code, len(BLANK_LINE.split(text)))


def _sentences(text: str, rendered: Rendered, plain: int) -> Count:
    fewest, most = sentence_range(rendered.blocks)
    return Count(fewest if may_have_uncounted_stops(text) else min(plain, fewest), max(plain, most))


_RANGES = {"word": _words, "characters": _characters, "paragraph": _paragraphs, "sentence": _sentences}


def length(reading: Reading, unit: str, relation: str, number: int) -> Count:
    """The plain count if it meets the limit, and else the whole range."""
    plain = Count.over(COUNTERS[unit](reading.text))
    may_be_low = unit == "sentence" and may_have_uncounted_stops(reading.text)
    if reading._plain_only or (plain.allows(relation, number) and not may_be_low):
        return plain
    whole = _RANGES[unit](reading.text, reading._rendered, plain.most)
    return plain if plain.allows(relation, number) and plain.most >= whole.fewest else whole


def unspaced_words(reading: Reading) -> Count | None:
    """An estimate of the words in a text that is written without spaces. None for any other."""
    if reading._plain_only or reading.text.isascii():
        return None
    rest, characters, fewest, most = reading.text, 0, 0.0, 0.0
    for script, longest, shortest in _UNSPACED:
        found = sum(map(len, script.findall(rest)))
        rest, characters = script.sub(" ", rest), characters + found
        fewest, most = fewest + found / longest, most + found / shortest
    if characters < _FEWEST_FOR_AN_AVERAGE:
        return None
    spaced = count_words(rest)
    return Count(spaced + math.ceil(fewest), spaced + math.ceil(most))


def bullets(reading: Reading, spans: Sequence[Span], wanted: int) -> Count:
    """The plain count if it is wanted; else also without nested bullets or other marks than "- ", and as rendered."""
    if reading._plain_only or len(spans) == wanted:
        return Count.over(len(spans))
    text, rendered = reading.text, reading._rendered
    every = [(start - text.rfind("\n", 0, start), text[start]) for start, _ in spans]
    margin = min((indent for indent, _ in every), default=0)
    outer = [(indent, mark) for indent, mark in every if indent == margin]
    dashes = (sum(mark == "-" for _, mark in some) for some in (every, outer))
    counts = [len(every), *filter(None, (len(outer), *dashes))]
    if rendered.bullets or any(block.kind == "code" for block in rendered.blocks):
        counts.append(rendered.bullets + sum(mark == "•" for _, mark in every))
    return Count.one_of(*counts)


def uses(reading: Reading, keyword: str, plain: int) -> Count:
    """How often a keyword is used, given its `plain` count. Emphasis hides no use; a link's address may hold one."""
    if reading._plain_only:
        return Count.over(plain)
    sure, text = plain, reading.text
    if reading._roughly_rendered != text and _differs(keyword, reading._roughly_rendered, plain):
        # No phrase runs from one list item or cell into the next.
        text = " | ".join(block.text for block in reading._rendered.blocks)
        sure = len(keyword_spans(keyword, text))
    spaced = _HYPHEN.sub(" ", keyword)
    hyphenated = len(keyword_spans(spaced, _HYPHEN.sub(" ", text))) if " " in spaced else sure
    return Count(sure, max(sure, hyphenated) + max(0, plain - sure))


def _differs(keyword: str, rough: str, plain: int) -> bool:
    if len(keyword_spans(keyword, rough)) != plain:
        return True
    spaced = _HYPHEN.sub(" ", keyword)
    return " " in spaced and len(keyword_spans(spaced, _HYPHEN.sub(" ", rough))) != plain


def banned_marks(reading: Reading, mark: str, plain: int) -> Count:
    """How often a mark is punctuation, and not part of a number, an address, an abbreviation or markup."""
    if reading._plain_only or not plain or mark not in (".", *_OTHER_USES):
        return Count.over(plain)
    shown = reading._rendered.text
    sure = count_sure_full_stops(shown) if mark == "." else _OTHER_USES[mark].sub("", shown).count(mark)
    return Count(min(sure, plain), plain)
