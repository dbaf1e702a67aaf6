"""Scores between 0 and 1, with their evidence: for keywords that were found, and for text that was copied."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import exp, fsum, log

_MOST_QUOTED = 8
_ORDERS = (1, 2, 3, 4)


@dataclass(frozen=True)
class Grade:
    score: float
    evidence: str
    good_enough: bool = False
    """Whether it passes without full marks."""

    @property
    def passed(self) -> bool:
        return self.good_enough or self.score == 1


def mean(values: Iterable[float | None]) -> float | None:
    """The mean of the values that apply; None when none does."""
    known = [value for value in values if value is not None]
    return fsum(known) / len(known) if known else None


def average(parts: Iterable[Grade | None]) -> Grade | None:
    grades = [part for part in parts if part is not None]
    score = mean(grade.score for grade in grades)
    return None if score is None else Grade(score, joined_evidence(grades))


def joined_evidence(grades: Iterable[Grade]) -> str:
    return "; ".join(grade.evidence for grade in grades)


def coverage_grade(wanted: Sequence[str], missing: Sequence[str], noun: str = "keywords") -> Grade:
    found = len(wanted) - len(missing)
    evidence = f"found {found} of {len(wanted)} {noun}"
    if missing:
        evidence += f", missing {', '.join(map(repr, missing[:_MOST_QUOTED]))}"
    if len(missing) > _MOST_QUOTED:
        evidence += f" and {len(missing) - _MOST_QUOTED} more"
    return Grade(found / len(wanted), evidence)


def ngrams(tokens: Sequence[str], size: int) -> Iterator[tuple[str, ...]]:
    return zip(*(islice(tokens, start, None) for start in range(size)), strict=False)


def copy_bleu(answer: Sequence[str], source: Sequence[str]) -> float:
    """Unsmoothed BLEU-4 of `answer` against `source`. Strings are compared by character, lists by token."""
    log_precisions = []
    for size in _ORDERS:
        available = Counter(ngrams(source, size))
        used = Counter(filter(available.__contains__, ngrams(answer, size)))
        matches = sum(min(count, available[gram]) for gram, count in used.items())
        if not matches:
            return 0.0
        log_precisions.append(log(matches / (len(answer) - size + 1)))
    brevity = 1.0 if len(answer) > len(source) else exp(1 - len(source) / len(answer))
    return brevity * exp(fsum(log_precisions) / len(_ORDERS))
