"""How the text starts and ends."""

import string
from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal

import regex
from pydantic import Field

from attrition.constraints.base import Check, Constraint, Draft, Draw, as_written_or_rendered
from attrition.constraints.keywords import keyword_spans, visible
from attrition.constraints.ranges import Letter
from attrition.constraints.reading import Reading, run_length
from attrition.constraints.vocabulary import quoted, unbanned
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Settings, Text

_PASSED_OVER = regex.compile(rf"[\s\p{{P}}{regex.escape(string.punctuation)}]*")
_FIRST_LETTER = regex.compile(r"\p{L}")
_LAST_LETTER = regex.compile(r"(?r)\p{L}")
_SELECTORS = dict.fromkeys((0xFE0E, 0xFE0F))
_JOINER = "\u200d"
_EXCERPT = 24
_LONGEST_ENDING = 100
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")
_EMOJI = r"\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0f\u200d"
_ORNAMENTS_BEFORE = regex.compile(rf"[\s•{_EMOJI}]*")
_ORNAMENTS_AFTER = regex.compile(rf"(?r)(?:[\s{_EMOJI}]|\[\^?\d{{1,3}}\])*")
_ATTRIBUTION = regex.compile(
    r"(?r)\s{0,4}(?:[—–―~]|(?<=\s)--?)(?: ?\p{Lu}[\p{L}.,'’-]{0,20})(?: (?:\p{Lu}[\p{L}.,'’-]{0,20}|\p{Ll}{2,3})){0,5}"
)
_APOSTROPHES = ("'", "’")
_IN_A_WORD = r"[\p{Cased}\p{N}]"
_ELISION = r"(?:\d\ds?|em|til|n)\b"
_OPENS = rf"(?<!{_IN_A_WORD}|[.!?])'(?!{_ELISION})(?=[^\s.,;:!?]|\.\.)|(?<=^|\s)'(?= )"
_MAY_CLOSE = regex.compile(rf"['’](?!{_IN_A_WORD})")
# After "s" or "in" it may be an apostrophe, as in "the customers' choice".
_OPENS_OR_CLOSES = regex.compile(rf"(?i)({_OPENS})|(?<![s\s]|in)'(?=[\s.,;:!?)])")


def _cut(ending: regex.Pattern[str], text: str) -> str:
    match = ending.match(text[-_LONGEST_ENDING:])
    return text[: len(text) - len(match[0])] if match else text


class _LetterArgs(Settings):
    mode: Literal["letter"]
    value: Letter


class _ValueArgs(Settings):
    mode: Literal["keyword", "emoji"]
    value: Text


class _QuotationArgs(Settings):
    mode: Literal["quotation"]
    left: Text
    right: Text


class _Edge(Constraint):
    Args = Annotated[_LetterArgs | _ValueArgs | _QuotationArgs, Field(discriminator="mode")]
    at_start: ClassVar[bool]

    def draw(self, draw: Draw) -> Json:
        rng, ranges = draw.rng, draw.ranges
        mode = rng.choice(ranges.start_modes if self.at_start else ranges.end_modes)
        if mode == "quotation":
            left, right = rng.choice(ranges.quotations)
            return {"mode": mode, "left": left, "right": right}
        if mode == "keyword":
            values: Sequence[str] = unbanned(draw.topic.keywords, draw)
        else:
            values = ranges.letters if mode == "letter" else ranges.emojis
        return {"mode": mode, "value": rng.choice(values)} if values else None

    def wordings(self, args: Json) -> Sequence[str]:
        if args["mode"] == "quotation":
            what = f"a quotation between {args['left']} and {args['right']} marks"
        elif args["mode"] == "emoji":
            what = f"the emoji {args['value']}"
        else:
            noun = "letter" if args["mode"] == "letter" else "phrase" if " " in args["value"] else "word"
            what = f"the {noun} {quoted(args['value'])}"
        if self.at_start:
            return (f"start your answer with {what}", f"begin with {what}", f"open the reply with {what}")
        return (f"end your answer with {what}", f"finish with {what}", f"close the reply with {what}")

    def check(self, args: Json, reading: Reading) -> Check:
        return as_written_or_rendered(reading, lambda text: self._check_text(args, visible(text), reading._plain_only))

    def _check_text(self, args: Json, text: str, plain: bool) -> Check:
        verb = "starts" if self.at_start else "ends"
        if args["mode"] == "letter":
            letter = (_FIRST_LETTER if self.at_start else _LAST_LETTER).search(text)
            if letter is None:
                return Check(False, f"has no letter, wanted {args['value']!r}")
            passed = letter[0].casefold() == args["value"].casefold()
            return Check(passed, f"{verb} with the letter {letter[0]!r}, wanted {args['value']!r}", [letter.span()])
        if args["mode"] == "quotation":
            has_quotation = starts_with_quotation if self.at_start else ends_with_quotation
            passed = any(has_quotation(form, args["left"], args["right"]) for form in self._forms(text, args, plain))
            wanted = f"a quotation in {args['left']} {args['right']}"
        else:
            matches = self._has_keyword if args["mode"] == "keyword" else self._has_emoji
            passed = any(matches(form, args["value"]) for form in self._forms(text, args, plain))
            wanted = repr(args["value"])
        size = min(_EXCERPT, len(text))
        start = 0 if self.at_start else len(text) - size
        return Check(passed, f"{verb} with {text[start : start + size]!r}, wanted {wanted}", [(start, start + size)])

    def _forms(self, text: str, args: Json, plain: bool) -> Iterator[str]:
        """The text, and then the text without what a reader may pass over at its edge."""
        yield text
        if plain or args["mode"] == "emoji":
            return
        if args["mode"] == "quotation" and args["left"] in ('"', "'"):
            yield (text := text.translate(_STRAIGHT))
        if self.at_start:
            yield text[run_length(_ORNAMENTS_BEFORE, text) :]
            return
        yield (text := _cut(_ORNAMENTS_AFTER, text))
        if args["mode"] == "quotation":
            yield _cut(_ATTRIBUTION, text)

    def _has_keyword(self, text: str, keyword: str) -> bool:
        # The keyword's own edge may be punctuation, as in C++, so it may reach into what is passed over.
        spans = keyword_spans(keyword, text, overlapping=True)
        if not spans:
            return False
        if self.at_start:
            return spans[0][0] <= run_length(_PASSED_OVER, text)
        return spans[-1][1] >= len(text) - run_length(_PASSED_OVER, text[::-1])

    def _has_emoji(self, text: str, emoji: str) -> bool:
        text, emoji = text.translate(_SELECTORS), emoji.translate(_SELECTORS)
        if not self.at_start:
            text, emoji = text[::-1], emoji[::-1]
        # Like a keyword, an emoji such as ‼ may be part of what is passed over.
        start = text.find(emoji, 0, run_length(_PASSED_OVER, text) + len(emoji))
        return start >= 0 and not text.startswith(_JOINER, start + len(emoji))


@register
class StartWith(_Edge):
    id = "startwith"
    noun = "how to start"
    at_start = True

    def temptation(self, args: Json) -> str:
        return "A friendly greeting is usually the nicest way to open."

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return not structure and args["mode"] != "quotation"

    def shape(self, args: Json, draft: Draft) -> None:
        draft.opening = f"{args['left']}so{args['right']}" if args["mode"] == "quotation" else args["value"]


@register
class EndWith(_Edge):
    id = "endwith"
    noun = "how to end"
    at_start = False

    def temptation(self, args: Json) -> str:
        return "I do like it when a reply signs off with a question."

    def shape(self, args: Json, draft: Draft) -> None:
        if args["mode"] == "quotation":
            draft.closing, draft.closing_mark = f"{args['left']}so", args["right"]
        else:
            draft.closing = args["value"]


def starts_with_quotation(text: str, left: str, right: str) -> bool:
    if not (text.startswith(left) and right in text[len(left) :]):
        return False
    return right not in _APOSTROPHES or right in _MAY_CLOSE.findall(text, len(left))


def ends_with_quotation(text: str, left: str, right: str) -> bool:
    endings = (text, text[:-1]) if text.endswith(tuple(".!?。")) else (text,)
    return any(ending.endswith(right) and _is_open(ending[: -len(right)], left) for ending in endings)


def _is_open(text: str, left: str) -> bool:
    if left != "'":
        return left in text
    depth = 0
    for opens in _OPENS_OR_CLOSES.findall(text):
        depth = depth + 1 if opens else max(0, depth - 1)
    return depth > 0
