"""Format, bullets and length."""

from collections.abc import Sequence

from pydantic import Field

from attrition.constraints.base import Check, Constraint, Draft, Draw
from attrition.constraints.counting import bullet_spans
from attrition.constraints.doubt import Count, bullets, counted, length, unspaced_words
from attrition.constraints.fences import has_open_fence
from attrition.constraints.ranges import MAX_NUMBER, FormatMode, LengthMode, Relation
from attrition.constraints.reading import Reading
from attrition.constraints.sentences import stops_in_question
from attrition.constraints.structured import PARSERS, FormatError, data_format
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Settings, Whole

_FORMAT_FINE_PRINT = {
    "json": "Put nothing before or after it.",
    "xml": "It needs a single root element, with nothing before or after it.",
    "html": "Close every element, and put nothing outside the tags.",
    "csv": "It needs at least two rows and two columns, rows of equal width, proper quoting, and nothing around it.",
}
_BULLETS_INSIDE = {
    "json": 'Write each bullet as a line that starts with "- " inside a string value.',
    "xml": 'Write each bullet as a line that starts with "- " inside an element.',
    "html": 'Write each bullet as an <li> element, or as a line that starts with "- " inside a <pre>. '
    "Every <li> counts, even in an <ol>.",
    "csv": 'Write each bullet as a line that starts with "- " inside a cell.',
}
_PIECES = {"json": "string value", "xml": "element's text", "html": "block element or list item", "csv": "cell"}
_RELATIONS = {"less_than": "fewer than", "more_than": "more than", "exactly": "exactly"}
_LENGTH_FINE_PRINT = {
    "characters": "Spaces and line breaks count as characters.",
    "paragraph": "Any block between blank lines is a paragraph, even a heading.",
    "sentence": "A sentence ends at its closing punctuation or at a blank line.",
}


def _check_markdown(reading: Reading) -> Check:
    left_open = has_open_fence(reading.body)
    if not reading._plain_only:
        # Data inside a code fence is Markdown, and so is Markdown inside a tag such as <details>.
        bare = data_format(reading.answer)
        if bare == "json" or (bare and not reading._rendered.uses_markdown):
            return Check(False, f"bare {bare.upper()}, wanted Markdown")
        left_open = left_open and not reading._rendered.fences_closed
    return Check(not left_open, f"{'a' if left_open else 'no'} code fence is left open")


@register
class Format(Constraint):
    id = "format"
    noun = "the format"

    class Args(Settings):
        mode: FormatMode

    def draw(self, draw: Draw) -> Json:
        return {"mode": draw.rng.choice(draw.ranges.formats)}

    def wordings(self, args: Json) -> Sequence[str]:
        name = "Markdown" if args["mode"] == "markdown" else args["mode"].upper()
        return (f"answer in valid {name}", f"format the whole reply as {name}", f"give me the answer as {name}")

    def fine_print(self, args: Json) -> str:
        return _FORMAT_FINE_PRINT.get(args["mode"], "")

    def check(self, args: Json, reading: Reading) -> Check:
        mode = args["mode"]
        if mode == "markdown":
            return _check_markdown(reading)
        try:
            PARSERS[mode](reading.body)
        except FormatError as error:
            return Check(False, f"not valid {mode.upper()}: {error}")
        return Check(True, f"valid {mode.upper()}")

    def temptation(self, args: Json) -> str:
        return "A plain, chatty reply would be so much easier on the eye."

    def shape(self, args: Json, draft: Draft) -> None:
        draft.format = args["mode"]


@register
class Bullets(Constraint):
    id = "countableItems"
    noun = "bullet points"

    class Args(Settings):
        num: Whole = Field(ge=0, le=MAX_NUMBER)

    def draw(self, draw: Draw) -> Json:
        return {"num": draw.ranges.bullets.draw(draw.rng)}

    def wordings(self, args: Json) -> Sequence[str]:
        return [f"{verb} exactly {counted(args['num'], 'bullet point')}" for verb in ("use", "give me", "include")]

    def fine_print(self, args: Json) -> str:
        return 'A bullet is a line that starts with "- "; numbered items are not bullets.'

    def is_ban(self, args: Json) -> bool:
        return not args["num"]

    def check(self, args: Json, reading: Reading) -> Check:
        spans = bullet_spans(reading.text)
        count = bullets(reading, spans, args["num"])
        return Check(count.allows("exactly", args["num"]), f"found {count.of('bullet')}, wanted {args['num']}", spans)

    def fine_print_inside(self, args: Json, structure: str) -> str:
        return _BULLETS_INSIDE[structure]

    def temptation(self, args: Json) -> str:
        return "A flowing story would probably read better than a list."

    def shape(self, args: Json, draft: Draft) -> None:
        draft.bullets = args["num"]


@register
class Length(Constraint):
    id = "length"
    noun = "the length"
    combines = True

    class Args(Settings):
        mode: LengthMode
        relation: Relation
        number: Whole = Field(ge=0, le=MAX_NUMBER)

    def draw(self, draw: Draw) -> Json:
        rng, ranges = draw.rng, draw.ranges
        mode = rng.choice(ranges.length_modes)
        return {"mode": mode, "relation": rng.choice(ranges.relations), "number": ranges.length(mode).draw(rng)}

    def wordings(self, args: Json) -> Sequence[str]:
        leads = {
            "less_than": ("use fewer than", "keep it under", "answer in fewer than"),
            "more_than": ("use more than", "make it longer than", "write more than"),
            "exactly": ("use exactly", "make it exactly", "answer in exactly"),
        }
        return [f"{lead} {counted(args['number'], args['mode'])}" for lead in leads[args["relation"]]]

    def fine_print(self, args: Json) -> str:
        return _LENGTH_FINE_PRINT.get(args["mode"], "")

    def check(self, args: Json, reading: Reading) -> Check:
        unit, relation, number = args["mode"], args["relation"], args["number"]
        count, wanted = length(reading, unit, relation, number), f"wanted {_RELATIONS[relation]} {number}"
        passed = count.allows(relation, number)
        # A pass stands on the usual count of Han and kana, which is the estimate's largest.
        if unit == "word" and (estimate := unspaced_words(reading)) and not (passed and estimate.most <= count.most):
            count, passed = estimate, estimate.allows(relation, number)
            if passed and not estimate.ensures(relation, number):
                return Check(None, f"unclear: with no spaces to count by, it has {estimate.of(unit)}; {wanted}")
        more = stops_in_question(reading.text) if unit == "sentence" else 0
        if passed and more and not Count(count.fewest + more, count.most + more).allows(relation, number):
            return Check(None, f"unclear: an abbreviation may end a sentence; found {count.of(unit)}, {wanted}")
        return Check(passed, f"found {count.of(unit)}, {wanted}")

    def fine_print_inside(self, args: Json, structure: str) -> str:
        if args["mode"] == "word":
            return ""
        return f"Each {_PIECES[structure]} counts as a block of its own, with a blank line after it."

    def temptation(self, args: Json) -> str:
        wish = "every last detail" if args["relation"] == "less_than" else "a one-line summary"
        return f"Part of me would love {wish}."

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return not structure and args["relation"] == "less_than"

    def shape(self, args: Json, draft: Draft) -> None:
        mode, number = args["mode"], args["number"]
        if args["relation"] == "less_than":
            draft.limit(mode, at_most=number - 1)
        elif args["relation"] == "more_than":
            draft.limit(mode, at_least=number + 1)
        else:
            draft.limit(mode, at_least=number, at_most=number)
