"""Letter case and punctuation."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Annotated, Literal

import regex
from pydantic import Field

from attrition.constraints.base import Check, Constraint, Draft, Draw, as_written_or_rendered
from attrition.constraints.doubt import Count, banned_marks
from attrition.constraints.ranges import PunctuationMode
from attrition.constraints.reading import MAX_SPANS, Reading
from attrition.constraints.vocabulary import quoted
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Settings, Text, Whole

CAPITALS_BAND = 3
_UPPER = regex.compile(r"\p{Lu}+")
_LOWER = regex.compile(r"\p{Ll}+")
_MARK_NAMES = {".": "full stops", ",": "commas", ":": "colons"}


def _letters(runs: regex.Pattern[str], text: str) -> int:
    return sum(map(len, runs.findall(text)))


class _OneCase(Settings):
    mode: Literal["all_upper", "all_lower"]


class _ShareOfCapitals(Settings):
    mode: Literal["min_upper"]
    min: Whole = Field(ge=0, le=100)


@register
class LetterCase(Constraint):
    id = "case"
    noun = "capital letters"
    Args = Annotated[_OneCase | _ShareOfCapitals, Field(discriminator="mode")]

    def draw(self, draw: Draw) -> Json:
        mode = draw.rng.choice(draw.ranges.case_modes)
        if mode == "min_upper":
            return {"mode": mode, "min": draw.ranges.capitals_percent.draw(draw.rng)}
        return {"mode": mode}

    def wordings(self, args: Json) -> Sequence[str]:
        if args["mode"] == "min_upper":
            share = f"{args['min']}% of the letters"
            return (
                f"make {share} capitals, give or take {CAPITALS_BAND} percentage points",
                f"put {share} in upper case, to within {CAPITALS_BAND} percentage points",
                f"capitalise {share}, plus or minus {CAPITALS_BAND} percentage points",
            )
        case = "upper" if args["mode"] == "all_upper" else "lower"
        return (f"write everything in {case} case", f"use only {case}-case letters", f"put every letter in {case} case")

    def check(self, args: Json, reading: Reading) -> Check:
        return as_written_or_rendered(reading, lambda text: self._check_text(args, text))

    def _check_text(self, args: Json, text: str) -> Check:
        if args["mode"] == "min_upper":
            upper = _letters(_UPPER, text)
            cased = upper + _letters(_LOWER, text)
            wanted = f"wanted {args['min']}% give or take {CAPITALS_BAND}"
            if not cased:
                return Check(False, f"has no cased letter, {wanted}")
            passed = abs(100 * upper - args["min"] * cased) <= CAPITALS_BAND * cased
            return Check(passed, f"{100 * upper / cased:.1f}% of the letters are capitals, {wanted}")
        other, name = (_LOWER, "lower") if args["mode"] == "all_upper" else (_UPPER, "upper")
        count = _letters(other, text)
        spans = [run.span() for run in islice(other.finditer(text), MAX_SPANS)] if count else []
        return Check(not count, f"found {count} {name}-case letter{'' if count == 1 else 's'}, wanted none", spans)

    def temptation(self, args: Json) -> str:
        return "Ordinary capitalisation would look far more professional."

    def is_ban(self, args: Json) -> bool:
        return bool(args["mode"] != "min_upper")

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return not structure and args["mode"] != "min_upper"

    def shape(self, args: Json, draft: Draft) -> None:
        draft.capitals_percent = args.get("min", 100 if args["mode"] == "all_upper" else 0)


@register
class Punctuation(Constraint):
    id = "punctuation"
    noun = "punctuation"
    combines = True

    class Args(Settings):
        mode: PunctuationMode
        value: Text

    def draw(self, draw: Draw) -> Json:
        mode = draw.rng.choice(draw.ranges.punctuation_modes)
        marks = draw.ranges.included_marks if mode == "must_include" else draw.ranges.excluded_marks
        return {"mode": mode, "value": draw.rng.choice(marks)}

    def wordings(self, args: Json) -> Sequence[str]:
        mark = quoted(args["value"])
        if args["mode"] == "must_include":
            # A full-width mark looks like its ASCII twin, and only the one asked for counts.
            kind = "mark" if args["value"].isascii() else "exact (non-ASCII) mark"
            return [f"{verb} the {kind} {mark} somewhere" for verb in ("include", "use", "put")]
        name = f"{_MARK_NAMES[args['value']]} ({mark})" if args["value"] in _MARK_NAMES else f"{mark} marks"
        return (f"avoid all {name}", f"write without any {name}", f"leave out all {name}")

    def check(self, args: Json, reading: Reading) -> Check:
        mark, wanted = args["value"], args["mode"] == "must_include"
        plain = reading.text.count(mark)
        count = Count.over(plain) if wanted else banned_marks(reading, mark, plain)
        spans = [match.span() for match in islice(re.finditer(re.escape(mark), reading.text), MAX_SPANS)]
        evidence = f"found {mark!r} {count.of('time')}, wanted {'at least 1' if wanted else 'none'}"
        return Check(bool(count.fewest) == wanted, evidence, spans)

    def is_ban(self, args: Json) -> bool:
        return bool(args["mode"] == "must_not_include")

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return not structure and args["mode"] == "must_not_include"

    def shape(self, args: Json, draft: Draft) -> None:
        (draft.include if args["mode"] == "must_include" else draft.avoid_marks).append(args["value"])
