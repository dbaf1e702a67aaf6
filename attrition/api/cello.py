"""CELLO: graded scores for complex instructions."""

from pathlib import Path

from attrition._errors import InputError
from attrition.analysis.cello import CelloScores
from attrition.analysis.cello_answers import score_answers
from attrition.scenarios.cello.answers import load_answers
from attrition.scenarios.cello.loading import load_samples


def cello_score(answers: str | Path, *, data: str | Path | None = None, as_published: bool = False) -> CelloScores:
    """Score a folder or file of stored answers against the samples in `data`, or else the English pack.

    `as_published` keeps the defects of CELLO's own scorer, and so gives the numbers of its paper.
    """
    samples = load_samples(None if data is None else Path(data))
    scores = score_answers(samples, load_answers(Path(answers)), as_published=as_published)
    if scores.unmatched and not scores.answered:
        hint = " Name their samples with --data." if data is None else ""
        raise InputError(
            f"{answers}: no answer belongs to a sample of {data or 'the English pack'}; "
            f"the first has the id {scores.unmatched[0].id!r}.{hint}"
        )
    return scores
