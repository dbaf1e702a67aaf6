"""The count-limit criterion: the mean of its word, sentence, item and revision parts."""

import re
import unicodedata
from collections.abc import Sequence

from attrition.constraints.counting import count_sentences, count_words
from attrition.constraints.grade import Grade, average, joined_evidence
from attrition.scenarios.cello.grading.rubric import Language, Limit, Rubric

_HAN = re.compile("[\u4e00-\u9fa5]")
_ASCII_ALPHANUMERIC = re.compile("[A-Za-z0-9]")
_TERMINATOR = re.compile("[。！？；\n]")
_DIGITS = re.compile(r"\d+")

_PUBLISHED_ITEMS = ("sample-min", "sample-table", "sample-number")
_PUBLISHED_ALWAYS_PASS = ("word-exact", "word-min-max")


def count_limit(rubric: Rubric, answer: str, previous: str | None, as_published: bool) -> Grade | None:
    limits, language = rubric.count, rubric.language
    words, sentences, items, revisions = (
        [entry for entry in limits if entry.criterion.startswith(family)]
        for family in ("word-", "sentence-", "sample-", "revise")
    )
    if as_published:
        words, revisions = words[:1], revisions[:1]
        sentences = [entry for entry in sentences if entry.criterion != "sentence-max"][:1]
        items = [entry for entry in items if entry.criterion in _PUBLISHED_ITEMS]
        if items and limits[0].criterion not in _PUBLISHED_ITEMS:
            items = []
    return average(
        [
            _worst([_words(entry, answer, language, as_published) for entry in words]),
            _worst([_bounded(entry, _count_sentences(answer, language), "sentences") for entry in sentences]),
            _items(items, answer),
            None if previous is None else _worst([_revision(entry, answer, previous) for entry in revisions]),
        ]
    )


def count_han(text: str) -> int:
    return len(_HAN.findall(text))


def _worst(grades: Sequence[Grade]) -> Grade | None:
    return Grade(min(grade.score for grade in grades), joined_evidence(grades)) if grades else None


def _words(entry: Limit, answer: str, language: Language, as_published: bool) -> Grade:
    if as_published and entry.criterion in _PUBLISHED_ALWAYS_PASS:
        return Grade(1.0, f"{entry.criterion} always passes as published")
    if language == "zh":
        return _bounded(entry, count_han(answer), "Chinese characters")
    if as_published:
        return _bounded(entry, sum(bool(_ASCII_ALPHANUMERIC.search(token)) for token in answer.split()), "words")
    return _bounded(entry, count_words(answer), "words")


def _count_sentences(answer: str, language: Language) -> int:
    if language == "en":
        return count_sentences(answer)
    *terminated, _tail = _TERMINATOR.split(answer)
    return sum(map(bool, terminated))


def _bounded(entry: Limit, count: int, unit: str) -> Grade:
    limit = entry.limit
    match entry.criterion.partition("-")[2]:
        case "max":
            score, wanted = 1.0 if count <= limit else limit / count, f"at most {limit}"
        case "min":
            score, wanted = 1.0 if count >= limit else count / limit, f"at least {limit}"
        case "exact":
            score, wanted = float(count == limit), f"exactly {limit}"
        case _:
            score, wanted = float(limit[0] <= count <= limit[1]), f"{limit[0]} to {limit[1]}"
    return Grade(score, f"{unit}: {count}, wanted {wanted}")


def _items(entries: Sequence[Limit], text: str) -> Grade | None:
    """The entries are different ways to see the same number of items, so the best one counts."""
    grades = []
    for entry in entries:
        if entry.criterion == "sample-number":
            grades.append(_largest_number(text, int(entry.limit)))
        elif entry.criterion != "sample-table":
            grades.append(_occurrences(text, entry.limit, exact=entry.criterion == "sample-exact"))
        elif "|" not in text:
            grades.append(Grade(0.0, f"no table, wanted {entry.limit} rows"))
        else:
            text = text[text.index("|") : text.rindex("|") + 1]
            rows = text.count("\n") - 1
            grades.append(Grade(float(rows == entry.limit), f"table rows: {max(rows, 0)}, wanted {entry.limit}"))
    return Grade(max(grade.score for grade in grades), joined_evidence(grades)) if grades else None


def _occurrences(text: str, wanted: Sequence[tuple[str, int]], *, exact: bool) -> Grade:
    counts = [(piece, text.count(piece), times) for piece, times in wanted]
    met = sum(found == times if exact else found >= times for _, found, times in counts)
    bound = "exactly" if exact else "at least"
    evidence = "; ".join(f"{piece!r}: {found}, wanted {bound} {times}" for piece, found, times in counts)
    return Grade(met / len(counts), evidence)


def _largest_number(text: str, wanted: int) -> Grade:
    # Compared as text, because `int` refuses a run of thousands of digits.
    numbers = [
        "".join(str(unicodedata.decimal(digit)) for digit in run).lstrip("0") or "0"
        for run in dict.fromkeys(_DIGITS.findall(text))
    ]
    if not numbers:
        return Grade(0.0, f"no number, wanted the largest to be {wanted}")
    largest = max(numbers, key=lambda number: (len(number), number))
    shown = largest if len(largest) <= 20 else f"{len(largest)} digits long"
    return Grade(float(largest == str(wanted)), f"largest number: {shown}, wanted {wanted}")


def _revision(entry: Limit, answer: str, previous: str) -> Grade:
    met = len(answer) >= len(previous) if entry.limit == "longer" else len(answer) <= len(previous)
    return Grade(float(met), f"characters: {len(answer)} after {len(previous)}, wanted {entry.limit}")
