"""Picks the parser for a file, which holds one value or a list of records."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.files.documents import Document, ModelT
from attrition.core.files.json_files import json_values
from attrition.core.files.tables import column_name, table_rows
from attrition.core.files.text import STANDARD_INPUT, place, problem, read_standard_input, read_text, without_fence
from attrition.core.files.yaml_files import yaml_values
from attrition.core.spelling import Steps

_FORMATS = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "json"),
    **dict.fromkeys((".yaml", ".yml"), "yaml"),
    **dict.fromkeys((".csv", ".tsv", ".tab"), "table"),
}
_JSON_START = re.compile(r"(?:\s|(?:#|//).*|/\*(?s:.*?)\*/)*+[\[{]")
_YAML_START = re.compile(r"(?:\s|#.*)*+(?:---|%YAML|-\s|\w+: *\n)")


@dataclass(frozen=True)
class Row:
    data: dict[str, Any]
    line: int
    source: str

    @property
    def where(self) -> str:
        return place(self.source, self.line)


def read_document(path: Path) -> Document:
    text, source = without_fence(read_text(path)), str(path)
    if Path(path).suffix.lower() == ".json":
        return _only(list(json_values(text, source)), source)
    if text.lstrip().startswith(("{", "[")):
        # YAML parsers refuse some JSON, such as that with long keys. What is not JSON may still be YAML.
        with suppress(InputError):
            return _only(list(json_values(text, source)), source)
    return _only(yaml_values(text, source), source)


def load_model(path: Path, model: type[ModelT]) -> ModelT:
    return read_document(path).validate(model)


def _only(documents: list[Document], source: str) -> Document:
    if not documents:
        raise problem(source, None, "the file is empty.")
    if len(documents) > 1:
        raise problem(source, documents[1].line, "a second document starts here, and the file may hold only one.")
    return documents[0]


def read_rows(path: Path, *, columns: Sequence[str] = (), main: str | None = None) -> list[Row]:
    """The records of a JSON Lines, JSON, YAML or CSV file. A table's empty cells are left out of their row.

    `columns` are the known names: they identify a table's header, and match in any case and spacing.
    A record that is only a string becomes the field `main`. YAML's numbers and booleans stay text.
    """
    text, source = without_fence(read_text(path)), str(path)
    kind = _FORMATS.get(Path(path).suffix.lower()) or _guess_format(text)
    if kind == "table":
        return [Row(dict(cells), line, source) for line, cells in table_rows(text, source, columns)]
    values = list(json_values(text, source)) if kind == "json" else yaml_values(text, source, verbatim=True)
    if kind == "yaml" and (loose := next((value for value in values if isinstance(value.data, str)), None)):
        # YAML would join all the lines into one text.
        raise problem(source, loose.line, "expected a list. Start each item with '- '.")
    return [_row(data, line, source, columns, main) for line, data in _records(values, columns)]


def read_json_rows(path: Path | str, *, columns: Sequence[str] = ()) -> list[Row]:
    """The objects of a JSON Lines file or JSON array, whatever its suffix. "-" is standard input."""
    text, source = (read_standard_input(), STANDARD_INPUT) if str(path) == "-" else (read_text(Path(path)), str(path))
    values = list(json_values(without_fence(text), source))
    return [_row(data, line, source, columns, None) for line, data in _records(values, columns)]


def _guess_format(text: str) -> str:
    if _JSON_START.match(text):
        return "json"
    return "yaml" if _YAML_START.match(text) else "table"


def _records(values: Sequence[Document], columns: Sequence[str]) -> Iterator[tuple[int, Any]]:
    only_lists = all(isinstance(value.data, list) for value in values)
    for value in values:
        data = value.data
        path: Steps = ()
        if len(values) == 1 and (name := _wrapper(data, columns)) is not None:
            data, path = data[name], (name,)
        if only_lists or path:
            yield from ((value.lines.get((*path, index), value.line), item) for index, item in enumerate(data))
        else:
            yield value.line, data


def _wrapper(data: Any, columns: Sequence[str]) -> str | None:
    """The name in a file that is only `name: [records]`."""
    if columns and isinstance(data, dict) and len(data) == 1:
        [(name, items)] = data.items()
        if isinstance(items, list) and column_name(name, columns) not in columns:
            return str(name)
    return None


def _row(data: Any, line: int, source: str, columns: Sequence[str], main: str | None) -> Row:
    if main and isinstance(data, str):
        if (glued := re.match(r"(\w+):\S", data)) and glued[1] in columns:
            raise problem(source, line, f"put a space after '{glued[1]}:', or YAML reads it as part of the text.")
        return Row({main: data}, line, source)
    if not isinstance(data, dict):
        found = {type(None): "nothing", list: "a list", str: "text", bool: "true or false"}.get(type(data), "a number")
        raise problem(source, line, f"expected an object with named fields, and found {found}.")
    fields = {}
    for written, value in data.items():
        name = column_name(written, columns) if columns and written not in columns else written
        name = name if name in columns else written
        if name in fields:
            raise problem(source, line, f"{name!r} is given twice, in different spellings.")
        fields[name] = value
    return Row(fields, line, source)
