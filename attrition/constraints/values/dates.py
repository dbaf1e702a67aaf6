"""Dates. A reading is a year, month and day, of which the first two may be unsaid."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache

from attrition.constraints.values.mentions import Mention, pattern, without
from attrition.constraints.values.spelling import plainly

Day = tuple[int | None, int | None, int]

_OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pt")
_UNREAD_LANGUAGES = ("cs", "da", "el", "fi", "hr", "hu", "id", "pl", "ro", "ru", "sk", "sv", "tr", "uk")
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_TH = r"(?:st|nd|rd|th|er|o)"
_YEAR = r"(?:19|2[01])\d\d"
_THROUGH = r"~(?:->?|→|to|and|or|&|through|until)~(?:the~)?"
_NO_TIME = r"(?!\d|[.:]\d|,\d{3}\b|~[ap]\.?m\b)"
_THEN_YEAR = (
    rf"(?:(?:,?~(?:(?:of|in|de)~)?|[-/(]| \()(?P<year>{_YEAR})|"
    rf"(?:[-/]|,?~')(?P<short>\d\d)(?!{_TH}|~(?:of~)?(?:MONTHS)\b))" + _NO_TIME + "|"
)

_IN_FULL = pattern(r"(?<!\d)(?<!\d[./])(\d{4}|\d\d?)(?:([-/.])|(\. | / | - ))(\d\d?)(?:\2|\3)(\d{4}|\d\d?)(?!\d|\2\d)")
_SPACED = pattern(rf"<|(\d\d?) (\d\d?) ({_YEAR})|>")
_COMPACT = pattern(rf"<|({_YEAR})(\d\d)(\d\d)|>")
_WITH_UNITS = pattern(r"(?:(\d{4})~[年년]~)?(\d\d?)~[月월]~(\d\d?)~[日일]")
_NO_YEAR = pattern(r"<|(\d\d?)([-/.])(\d\d?)|>")
_ORDINAL = pattern(rf"<|({_DAY})(?:st|nd|rd|th)\b(?P<noun> (?!(?:of|at|in|on|is|was|and|or|to|not|as)\b)[a-z])?")
_DAY_ALONE = pattern(
    rf"(?:\A\W{{0,3}}|\b(?:the|(?:mon|tues|wednes|thurs|fri|satur|sun)?day)\W{{1,4}})({_DAY})(?=\W{{0,3}}\Z|[,.\"}}](?!\d))"
)


def forms_of(value: str) -> set[Day]:
    day = date.fromisoformat(value)
    return {(day.year, day.month, day.day), (None, day.month, day.day), (None, None, day.day)}


def dates(text: str) -> list[Mention]:
    found: list[Mention] = []
    for read in (_in_digits, _with_month_name, _without_year, _without_month):
        found += read(without(text, found))
    return found


def may_have_a_foreign_month(value: str, text: str) -> bool:
    """Whether the text has the day's number, and the month's name in a language whose dates are not read."""
    day = date.fromisoformat(value)
    names = (plainly(month_names(language)[day.month]).text.lower() for language in _UNREAD_LANGUAGES)
    return bool(re.search(rf"(?<!\d)0?{day.day}(?!\d)", text)) and any(name in text.lower() for name in names)


@cache
def month_names(locale: str, width: str = "wide") -> dict[int, str]:
    from babel import Locale

    return dict(Locale(locale).months["format"][width])


@cache
def _months() -> dict[str, int]:
    tables = [month_names("en", "abbreviated"), {9: "sept"}, *map(month_names, ("en", *_OTHER_LANGUAGES))]
    return {plainly(name).text.lower(): number for table in tables for number, name in table.items()}


@cache
def _named_patterns() -> tuple[re.Pattern[str], ...]:
    month = rf"(?<![a-z])(?a:(?P<month>{'|'.join(_months())}))(?![a-z])"
    then_year = _THEN_YEAR.replace("MONTHS", "|".join(_months()))
    day, other = rf"(?P<day>{_DAY}){_TH}?", rf"(?P<other>{_DAY}){_TH}?"
    return (
        pattern(rf"(?=\d)<|(?:{other}{_THROUGH})?{day}(?:\.?~|[-/]|~(?:day~)?(?:of|in|de)~){month}(?:\.?{then_year})"),
        pattern(
            rf"\b(?:(?P<before>{_YEAR})(?:,?~|[-/]))?(?=[adefgjlmnos]){month}(?:\.?~|[-/]|,?~(?:on~)?the~){day}{_NO_TIME}"
            rf"(?:{_THROUGH}{other}{_NO_TIME}(?!~(?:of~)?(?:{'|'.join(_months())})\b))?(?:{then_year})"
        ),
    )


def _with_month_name(text: str) -> Iterator[Mention]:
    if _months().keys().isdisjoint(re.findall("[a-z]+", text.lower())):
        return
    for named in _named_patterns():
        for match in named.finditer(text):
            parts = match.groupdict()
            written_year = parts["year"] or parts["short"] or parts.get("before")
            year, month = _year(written_year) if written_year else None, _months()[parts["month"].lower()]
            start, end = match.span()
            # "23 may be enough" and "in March 23 people came" hold numbers.
            a_count = parts["month"] == "may" or text[max(0, start - 3) : start].lower() == "in "
            a_count = a_count and not year and bool(re.match(r" [a-z]", text[end : end + 2]))
            if parts["other"]:
                # In "March 21 to 23" the second may be a date, and in "March 21 and 23 guests" a number.
                ordinal = text[match.end("other") : match.end("other") + 1].isalpha()
                yield Mention(match.span("other"), {(year, month, int(parts["other"]))}, certain=ordinal)
                start, end = (match.start("day"), end) if match.start("other") == start else (start, match.end("day"))
            yield Mention((start, end), {(year, month, int(parts["day"]))}, certain=not a_count)


def _year(digits: str) -> int:
    return int(digits) if len(digits) > 2 else 2000 + int(digits)


def _possible(*readings: tuple[str | None, str, str]) -> set[Day]:
    days: set[Day] = set()
    for year, month, day in readings:
        if 1 <= int(month) <= 12 and 1 <= int(day) <= 31 and (year is None or len(year) > 1):
            days.add((_year(year) if year else None, int(month), int(day)))
            if year and len(year) == 2:
                days.add((1900 + int(year), int(month), int(day)))
    return days


def _in_digits(text: str) -> Iterator[Mention]:
    for match in _IN_FULL.finditer(text):
        first, second, third = match[1], match[4], match[5]
        if days := _possible((third, second, first), (third, first, second), (first, second, third)):
            yield Mention(match.span(), days, certain=bool(match[2]) or 4 in (len(first), len(third)))
    for match in _SPACED.finditer(text):
        yield Mention(match.span(), _possible((match[3], match[2], match[1]), (match[3], match[1], match[2])), False)
    for whole in (_COMPACT, _WITH_UNITS):
        for match in whole.finditer(text):
            yield Mention(match.span(), _possible((match[1], match[2], match[3])), certain=whole is _WITH_UNITS)


def _without_year(text: str) -> Iterator[Mention]:
    for match in _NO_YEAR.finditer(text):
        if days := _possible((None, match[1], match[3]), (None, match[3], match[1])):
            yield Mention(match.span(), days, certain=match[2] == "/")


def _without_month(text: str) -> Iterator[Mention]:
    for match in _ORDINAL.finditer(text):
        # "The first thing" and "a second look" are no dates.
        if (
            not (match["noun"] and int(match[1]) <= 3)
            or text[max(0, match.start() - 7) : match.start()].lower() == "on the "
        ):
            yield Mention((match.start(), match.end(1) + 2), {(None, None, int(match[1]))}, certain=False)
    for match in _DAY_ALONE.finditer(text):
        yield Mention(match.span(1), {(None, None, int(match[1]))}, certain=False)
