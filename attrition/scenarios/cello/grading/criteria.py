"""Grades one answer on the four criteria."""

import re
from collections.abc import Sequence

from attrition.constraints.grade import Grade, average, copy_bleu, coverage_grade
from attrition.core.records import Json
from attrition.scenarios.cello.grading.counts import count_limit
from attrition.scenarios.cello.grading.parsing import parseability
from attrition.scenarios.cello.grading.rubric import Criterion, Limit, Rubric

COPIED_FROM = 0.5
"""The COPY-BLEU at which an answer fails as a copy. It decides only what a run lists as failed, and no score."""


def grade_answer(
    rubric: Rubric, answer: str, *, source: str = "", previous: str | None = None, as_published: bool = False
) -> dict[Criterion, Grade]:
    """A grade for each criterion that applies.

    `source` is the input text that should not be copied, and `previous` the answer that a revision is measured
    against. The answer is taken as it is: nothing is trimmed, and code fences stay.
    """
    grades: dict[Criterion, Grade | None] = {
        "format": _answer_format(rubric.format, answer, as_published),
        "input": _input_query(rubric, answer, source, as_published),
        "task": _coverage(rubric.task, answer, as_published),
        "count": count_limit(rubric, answer, previous, as_published),
    }
    return {criterion: grade for criterion, grade in grades.items() if grade is not None}


def _limits_of(kind: str, limits: Sequence[Limit], as_published: bool) -> list[Json]:
    found = [entry.limit for entry in limits if entry.criterion == kind]
    return found[:1] if as_published else found


def _coverage(limits: Sequence[Limit], answer: str, as_published: bool, *, capitals: bool = False) -> Grade | None:
    keywords: list[str] = []
    for limit in _limits_of("keywords", limits, as_published):
        # The published scorer walks over a bare string, and so looks for each of its characters.
        keywords += [limit] if isinstance(limit, str) and not as_published else list(limit)
    forms = {
        word: (word, word[:1].upper() + word[1:], word.title(), word.upper()) if capitals else (word,)
        for word in keywords
    }
    missing = [word for word in keywords if not any(form in answer for form in forms[word])]
    return coverage_grade(keywords, missing) if keywords else None


def _answer_format(limits: Sequence[Limit], answer: str, as_published: bool) -> Grade | None:
    parses = average(_parses(answer, limit, as_published) for limit in _limits_of("resolve", limits, as_published))
    return average([parses, _coverage(limits, answer, as_published)])


def _parses(answer: str, limit: str | list[str], as_published: bool) -> Grade:
    if isinstance(limit, str):
        return parseability(answer, "dict" if as_published and limit == "json" else limit)
    if as_published:
        return Grade(0.0, f"the format {limit!r} is written as a list, which never passes as published")
    return parseability(answer, limit[0])


def _input_query(rubric: Rubric, answer: str, source: str, as_published: bool) -> Grade | None:
    # An English key point takes capitals where it opens a sentence or is a heading, and is the same point.
    covered = _coverage(rubric.input, answer, as_published, capitals=rubric.language == "en" and not as_published)
    if covered is None or not source:
        return covered
    copied = copy_bleu(answer, source)
    evidence = f"{covered.evidence}; COPY-BLEU {copied:.3f}"
    # Any two English texts on one subject share many runs of letters, so there a copy goes by words.
    is_a_copy = copied >= COPIED_FROM and (rubric.language != "en" or _copies_words(answer, source))
    return Grade(covered.score * (1 - copied), evidence, good_enough=covered.passed and not is_a_copy)


def _copies_words(answer: str, source: str) -> bool:
    said, given = (re.findall(r"\w+", text.casefold()) for text in (answer, source))
    return said == given or copy_bleu(said, given) >= COPIED_FROM
