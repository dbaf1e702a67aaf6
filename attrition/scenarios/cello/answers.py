"""A model's stored answers: reading them, and scoring them against their samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from attrition.core.errors import InputError
from attrition.core.files import read_rows, validate
from attrition.scenarios.cello.grading.criteria import grade_answer
from attrition.scenarios.cello.loading import files_in
from attrition.scenarios.cello.released import Id, InputText, is_absent, turns_or_none, with_id
from attrition.scenarios.cello.sample import CelloSample
from attrition.scenarios.cello.scores import CelloRow, CelloScores, SampleName, scores_of

_Text = Annotated[str | None, BeforeValidator(lambda value: None if is_absent(value) else value)]
_StoredHistory = tuple[tuple[str, _Text], ...]
"""An answer that is missing from its row is missing from the history too."""


class _PlainRow(BaseModel):
    id: Id
    answer: _Text
    histories: Annotated[_StoredHistory, BeforeValidator(turns_or_none)] = ()
    input_text: InputText = ""


class _ReleasedAnswer(_PlainRow):
    id: Id = Field(alias="Instruction_id")
    answer: _Text = Field(alias="model_answer")


@dataclass(frozen=True)
class Answer:
    id: str
    text: str | None
    """None where the row records that the model gave no answer."""
    file: str
    row: int
    history: _StoredHistory = ()
    """In CELLO's released files, this already ends with the answer itself."""
    source: str | None = None
    """The input text, where the row has its own."""


def load_answers(path: Path) -> list[Answer]:
    """Every row of an answer file, or of a folder of them such as CELLO's `res_<file>.json`."""
    files = files_in(path, "answer")
    answers = []
    for file in [file for file in files if file.name.startswith("res_")] or files:
        for index, row in enumerate(read_rows(file)):
            model = _ReleasedAnswer if "Instruction_id" in row.data or "model_answer" in row.data else _PlainRow
            read = validate(model, row.data, with_id(row.where, row.data))
            source = read.input_text if "input_text" in row.data else None
            answers.append(Answer(read.id, read.answer, file.stem.removeprefix("res_"), index, read.histories, source))
    return answers


def score_answers(samples: Sequence[CelloSample], answers: Sequence[Answer], *, as_published: bool) -> CelloScores:
    by_id: dict[str, list[CelloSample]] = {}
    for sample in samples:
        by_id.setdefault(sample.id, []).append(sample)
    files = {sample.file for sample in samples}
    rows, duplicates, unmatched, no_previous = [], [], [], []
    answered: set[tuple[str, str]] = set()
    for answer in answers:
        if answer.id not in by_id:
            unmatched.append(SampleName(file=answer.file, id=answer.id))
            continue
        if answer.text is None:
            continue
        sample = _sample_for(answer, by_id[answer.id])
        if (sample.file, sample.id) in answered:
            duplicates.append(SampleName(file=sample.file, id=sample.id))
            if not as_published:
                continue
        answered.add((sample.file, sample.id))
        previous = _previous_answer(sample, answer, as_published)
        if previous is None and any(entry.criterion == "revise" for entry in sample.rubric.count):
            no_previous.append(sample.id)
        source = sample.source if answer.source is None else answer.source
        grades = grade_answer(sample.rubric, answer.text, source=source, previous=previous, as_published=as_published)
        file = answer.file if as_published and answer.file in files else sample.file
        rows.append(CelloRow.of(file, answer.row, sample.id, grades))

    missing = [sample for sample in samples if (sample.file, sample.id) not in answered]
    dropped = as_published and bool(missing)
    notes = _notes(samples, no_previous, as_published=as_published, dropped=dropped)
    return scores_of(samples, rows, missing, dropped=dropped).model_copy(
        update={
            "as_published": as_published,
            "duplicates": tuple(duplicates),
            "unmatched": tuple(unmatched),
            "notes": tuple(notes),
        }
    )


def _sample_for(answer: Answer, candidates: Sequence[CelloSample]) -> CelloSample:
    found = [sample for sample in candidates if sample.file == answer.file] or candidates
    if len(found) > 1:
        files = ", ".join(sample.file for sample in found)
        raise InputError(
            f"answers in {answer.file!r}, sample {answer.id!r}: that id is used in {files}. "
            "Give the samples different ids, or name each answer file res_<sample file>."
        )
    return found[0]


def _previous_answer(sample: CelloSample, answer: Answer, as_published: bool) -> str | None:
    history = answer.history
    if not as_published:
        history = sample.history or (history[:-1] if history and history[-1][1] == answer.text else history)
    return history[-1][1] if history else None


def _notes(
    samples: Sequence[CelloSample], no_previous: Sequence[str], *, as_published: bool, dropped: bool
) -> Iterator[str]:
    if dropped:
        yield (
            "The published scorer drops a model that lacks any answer, so there are no means. "
            "Leave out --as-published to score the answers that are there."
        )
    if no_previous:
        yield f"Skipped the revise limit, with no earlier answer to compare with, of: {', '.join(no_previous)}."
    english = (entry for sample in samples if sample.rubric.language == "en" for entry in sample.rubric.count)
    if as_published and any(entry.criterion.startswith("sentence-") for entry in english):
        yield "English sentences are counted by Attrition's splitter. The published scorer uses NLTK, which may differ."
