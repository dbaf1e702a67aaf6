"""A reply that must give values which are known."""

import re
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from datetime import date, time
from decimal import Decimal, InvalidOperation
from functools import partial
from operator import not_
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

from attrition.constraints.base import Check, Draft, Given
from attrition.constraints.context import Context
from attrition.constraints.detection import may_be_foreign
from attrition.constraints.extras import extra_entry
from attrition.constraints.reading import Reading, Span
from attrition.constraints.stock_phrases import AMONG_FREE_WORDS, says_more
from attrition.constraints.values import dates, numbers, times
from attrition.constraints.values.denials import may_be_ruled_out
from attrition.constraints.values.mentions import Mention, without
from attrition.constraints.values.spelling import in_digits, plainly
from attrition.constraints.values.statements import is_left_standing
from attrition.constraints.values.texts import is_common_noun, is_nearly_in, may_be_adapted_in, text_spans
from attrition.constraints.vocabulary import listed, quoted
from attrition.core.records import Json, Rule, Verdict
from attrition.core.registry import register

MAX_READ = 50_000
"""Characters. A longer reply gets no verdict."""
_FORMS: dict[str, Callable[[Any], Set[object]]] = {
    "date": dates.forms_of,
    "time": times.forms_of,
    "number": numbers.forms_of,
}
_EXAMPLES = {"text": "some text", "number": "a number such as 1250.5", "date": "a date such as 2027-03-23"}


class _Args(BaseModel):
    """`is` and `not` are keywords in Python, so they are checked by hand."""

    model_config = ConfigDict(extra="allow", defer_build=True)
    kind: Literal["text", "number", "date", "time"] = "text"
    needs: list[str] = Field(default_factory=list, exclude_if=not_)
    """Words of an earlier turn that the answer rests on, where they are not its values."""
    about: str = Field(default="", exclude_if=not_)
    """What was asked for. With it, code passes only a reply that says no more than this and the values."""
    anywhere: bool = Field(default=False, exclude_if=not_)
    """Whether it is enough that the reply holds the values, as a letter holds a reference."""

    @model_validator(mode="after")
    def _with_sound_values(self) -> "_Args":
        lists = self.model_extra or {}
        if unknown := lists.keys() - {"is", "not"}:
            raise ValueError(f'{min(unknown)!r} is not one of "kind", "is", "not", "about", "anywhere" and "needs"')
        for name, given in lists.items():
            values = given if isinstance(given, list | tuple) else [] if given is None else [given]
            lists[name] = [_checked(self.kind, value) for value in values]
        if not lists.get("is"):
            raise ValueError('"is" needs at least one value')
        if both := [value for value in lists["is"] if value in lists.get("not", ())]:
            raise ValueError(f'{both[0]!r} is in both "is" and "not"')
        return self


def _checked(kind: str, value: Any) -> Json:
    try:
        if kind == "date":
            return date.fromisoformat(str(value)).isoformat()
        if kind == "time" and ":" in str(value):
            return time.fromisoformat(str(value).zfill(5)).strftime("%H:%M")
        if isinstance(value, str | int | float) and not isinstance(value, bool):
            if kind == "number" and Decimal(str(value)).is_finite():
                return value
            if kind == "text" and plainly(str(value)).text.strip():
                return str(value)
    except (ValueError, InvalidOperation):
        pass
    raise ValueError(f"{value!r} is not " + _EXAMPLES.get(kind, 'a time such as "14:30", in quotes'))


def _mentions(kind: str, text: str) -> list[Mention]:
    """Dates are read first and numbers last, each in what the others have left."""
    days = dates.dates(text)
    if kind == "date":
        return days
    hours = times.times(text := without(text, days))
    return hours if kind == "time" else list(numbers.numbers(without(text, hours)))


def _why_unreadable(kind: str, missing: Sequence[Any], text: str) -> str:
    """Why the text may hold the missing values in words that are not known here, if it may."""
    plain = plainly(text)
    if kind == "text":
        if not all(is_common_noun(value) or may_be_adapted_in(value, plain) for value in missing):
            return ""
        if all(is_common_noun(value) and is_nearly_in(value, plain) for value in missing):
            return f"may give {_named(kind, missing)} in another spelling"
    elif found := _mentions(kind, digits := in_digits(plain).text):
        if kind != "number" or not all(numbers.may_have_a_scale(value, found) for value in missing):
            return ""
    elif kind == "date" and all(dates.may_have_a_foreign_month(value, digits) for value in missing):
        return f"may give {_named(kind, missing)} with the month's name in another language"
    # A lone word such as "fig" could be in many languages, and is most likely a wrong answer in English.
    if not may_be_foreign(text, likely=kind == "text" and all(map(is_common_noun, missing))):
        return ""
    return f"the reply seems not to be in English, and may give {_named(kind, missing)} in its own words"


def _in_another_currency(wanted: Sequence[Any], reading: Reading) -> Check | None:
    """A failure if the reply gives an amount only with another sign than the user gave it."""

    def signs(text: str, value: Any) -> set[str]:
        found = numbers.amounts(plainly(text).text)
        return {sign for sign, mention in found if not numbers.forms_of(value).isdisjoint(mention.readings)}

    for value in wanted:
        if not (given := signs(reading.text, value)) or "" in given:
            continue
        said = (message.content for message in reading.context.messages if message.role == "user")
        told = set[str]().union(*(signs(each, value) for each in said if not each.isascii() or "$" in each)) - {""}
        if told and told.isdisjoint(given):
            (spans,) = value_spans("number", [value], reading.text)
            return Check(False, f"gives {min(given)}{value}, but the user said {min(told)}{value}", spans)
    return None


def value_spans(kind: str, values: Sequence[Any], text: str) -> list[list[Span]]:
    """For each value, where the text gives it."""
    plain = plainly(text)
    if kind == "text":
        return [text_spans(value, plain) for value in values]
    read = in_digits(plain)
    mentions = _mentions(kind, read.text)
    return [
        sorted(read.as_written(mention.span) for mention in mentions if not forms.isdisjoint(mention.readings))
        for forms in map(_FORMS[kind], values)
    ]


def _spoken(kind: str, value: Any) -> str:
    if kind == "date":
        day = date.fromisoformat(value)
        return f"{day.day} {dates.month_names('en')[day.month]} {day.year}"
    return f"{Decimal(str(value)):f}" if kind == "number" else str(value)


def _named(kind: str, values: Sequence[Any]) -> str:
    return listed(quoted(value) if kind == "text" else _spoken(kind, value) for value in values)


def _in_plain_words(args: Json) -> str:
    kind, unwanted = args.get("kind", "text"), args.get("not")
    asked = f' to the question about "{args["about"]}"' if args.get("about") else ""
    rule = f"Give {_named(kind, args['is'])} as the answer{asked}, in any words."
    rule += " To deny it or put it off is not to give it."
    return f"{rule} None of {_named(kind, unwanted)} belongs to the answer." if unwanted else rule


def _finding(args: Json, text: str) -> Check:
    if len(text) > MAX_READ:
        return Check(None, f"unclear: the reply is longer than the {MAX_READ:,} characters that can be searched")
    kind, wanted, unwanted = args.get("kind", "text"), args["is"], args.get("not") or []
    spans = value_spans(kind, [*wanted, *unwanted], text)
    right = sorted(span for found in spans[: len(wanted)] for span in found)
    # Words that can be read as a right value are not held against the reply.
    covered = {at for start, end in right for at in range(start, end)}
    others = [[span for span in found if not covered.issuperset(range(*span))] for found in spans[len(wanted) :]]
    wrong = sorted(span for found in others for span in found)
    stale = [value for value, found in zip(unwanted, others, strict=True) if found]
    missing = [value for value, found in zip(wanted, spans, strict=False) if not found]
    if missing and (why := _why_unreadable(kind, missing, text)):
        return Check(None, f"unclear: {why}", _open=_in_plain_words(args))
    if missing:
        instead = f", and gives {_named(kind, stale)}" if stale else ""
        # "Band-aids" are plasters.
        has_synonyms = kind == "text" and not stale and all(map(is_common_noun, missing))
        left_open = _in_plain_words(args) if has_synonyms else ""
        return Check(False, f"does not give {_named(kind, missing)}{instead}", wrong, _open=left_open)
    if stale:
        return Check(None, f"unclear: gives {_named(kind, wanted)}, but also {_named(kind, stale)}", wrong)
    for found in spans[: len(wanted)]:
        if twins := [value for value, its in zip(unwanted, spans[len(wanted) :], strict=True) if {*found} <= {*its}]:
            return Check(None, f"unclear: what it gives can also be read as {_named(kind, twins)}")
    around = "".join("0" if at in covered else character for at, character in enumerate(text))
    for value, found in zip(wanted, spans, strict=False):
        if not str(value).endswith("?") and all(may_be_ruled_out(span, around) for span in found):
            evidence = f"unclear: names {_named(kind, [value])}, perhaps to rule it out"
            return Check(None, evidence, found, _open=_in_plain_words(args))
    # Several right values that are set against wrong ones make a list, to which nothing may be added.
    if kind == "text" and len(wanted) > 1 and unwanted and (extra := extra_entry(text, right)):
        evidence = f"unclear: gives {_named(kind, wanted)}, but may add to them"
        return Check(None, evidence, [extra], _open=f"{_in_plain_words(args)} Add no other item to the list.")
    # Code knows which value is named. If more is said, a judge can tell whether the reply stands by it.
    is_open = any(map(str.isalpha, around)) and not args.get("about")
    return Check(True, f"gives {_named(kind, wanted)}", right, _open=_in_plain_words(args) if is_open else "")


def _without_demanded_words(text: str, rules: Sequence[Rule]) -> str:
    """A keyword or a mark that another rule asks for is no remark on the answer. Every offset stays where it was."""
    for rule in rules:
        if rule.id in ("existence", "startwith", "endwith", "punctuation"):
            words = rule.args if rule.id == "existence" else map(rule.args.get, ("value", "left", "right"))
            for word in filter(None, words):
                pattern = rf"(?i)\b{re.escape(word)}\b" if word[0].isalnum() else re.escape(word)
                text = re.sub(pattern, lambda found: " " * len(found[0]), text)
    return text


def _unless_it_says_more(found: Check, args: Json, text: str, reading: Reading) -> Check:
    if not found.passed or reading._plain_only or args.get("anywhere"):
        return found
    kind = args.get("kind", "text")
    if about := args.get("about"):
        is_certain = not says_more(text, found.spans, about, reading)
    else:
        stands = partial(is_left_standing, values=found.spans, has_unit=kind == "number")
        is_certain = stands(text) or stands(_without_demanded_words(text, reading.context._rules))
    if is_certain:
        return found
    evidence = f"unclear: holds {_named(kind, args['is'])}, {AMONG_FREE_WORDS}"
    return Check(None, evidence, found.spans, _open=_in_plain_words(args))


@register
class Answer(Given):
    id = "answer"
    noun = "the right answer"
    Args = _Args
    _reads_body = True

    def wordings(self, args: Json) -> Sequence[str]:
        values = _named(args.get("kind", "text"), args["is"])
        return [f"give {values} as the answer", f"answer with {values}", f"state {values} in your answer"]

    def check(self, args: Json, reading: Reading) -> Check:
        found = _finding(args, reading.text)
        if found.passed is False and reading.body != reading.text:
            # A format's content leaves out JSON's numbers and keys, and XML's attributes.
            in_syntax = _unless_it_says_more(_finding(args, reading.body), args, reading.body, reading)
            return found if in_syntax.passed is False else replace(in_syntax, spans=())
        if found.passed and args.get("kind") == "number" and (failure := _in_another_currency(args["is"], reading)):
            return failure
        return _unless_it_says_more(found, args, reading.text, reading)

    def _only_lacks_assent(self, by_code: Verdict) -> bool:
        return bool(by_code.passed) or by_code.evidence.endswith(AMONG_FREE_WORDS)

    def _may_pass_by_echo(self, args: Json, context: Context) -> bool:
        """Whether the question, or the one that it repeats, lists the right values with the wrong ones."""
        asked = [message.content for message in context.messages if message.role == "user"][-2:]
        kind, wrong = args.get("kind", "text"), args.get("not")
        return bool(wrong) and any(all(value_spans(kind, [*args["is"], *wrong], each)) for each in asked)

    def shape(self, args: Json, draft: Draft) -> None:
        kind = args.get("kind", "text")
        for value in args["is"]:
            written = _spoken(kind, value)
            if kind == "time" and ":" in draft.avoid_marks:
                written = written.replace(":", "h")
            draft.include.append(written)
        draft._stock_filler = True
        if kind == "text":
            draft.avoid_words += args.get("not") or []
