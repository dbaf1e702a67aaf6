"""Reads the files that people type or save. Whatever is broken raises InputError with file, line and cause."""

from attrition.core.files.documents import Document, Loc, validate
from attrition.core.files.json_files import BrokenJson, JsonStream
from attrition.core.files.reading import Row, load_model, read_document, read_json_rows, read_rows
from attrition.core.files.text import open_text, read_text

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
