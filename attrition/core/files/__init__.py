"""Reads the files that people type or save. Whatever is broken raises InputError with file, line and cause."""

from attrition.core.files._documents import Document
from attrition.core.files._places import Loc
from attrition.core.files._reading import Row, load_model, read_document, read_json_rows, read_rows
from attrition.core.files._stream import BrokenJson, JsonStream
from attrition.core.files._text import open_text, read_text
from attrition.core.files._validation import validate

__all__ = [
    "BrokenJson",
    "Document",
    "JsonStream",
    "Loc",
    "Row",
    "load_model",
    "open_text",
    "read_document",
    "read_json_rows",
    "read_rows",
    "read_text",
    "validate",
]
