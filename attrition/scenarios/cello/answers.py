"""Reading a model's stored answers."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field

from attrition.core.files import read_rows, validate
from attrition.scenarios.cello.loading import files_in
from attrition.scenarios.cello.released import Id, InputText, is_absent, turns_or_none, with_id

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
