"""Finding the records in a log file, one at a time."""

from collections.abc import Generator, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from attrition.core.files import BrokenJson, JsonStream, open_text, read_rows
from attrition.core.records import Json
from attrition.models.providers.dialects.fields import CONVERSATION_IDS, PROMPT_KEYS, Broken, fields_of
from attrition.models.providers.dialects.messages import (
    ANSWER_KEYS,
    ASKER_KEYS,
    QUESTION_KEYS,
    ROLE_KEYS,
    TEXT_KEYS,
    is_message,
)
from attrition.scenarios.logs.records import MESSAGE_KEYS, holds_a_conversation
from attrition.scenarios.logs.rows import POSITION_KEYS, TIME_KEYS

_LIST_KEYS = {*MESSAGE_KEYS, "data", "logs", "chats", "sessions", "threads"}
_COLUMNS = (
    *dict.fromkeys((*ROLE_KEYS, *TEXT_KEYS, *QUESTION_KEYS, *ANSWER_KEYS, *ASKER_KEYS, *MESSAGE_KEYS, *PROMPT_KEYS)),
    *(*CONVERSATION_IDS, *POSITION_KEYS, *TIME_KEYS),
    *("id", "trace_id", "parent_observation_id", "tool_calls", "tool_call_id", "tool_name", "type_name"),
)


class Entry(NamedTuple):
    line: int
    value: Json
    """A record as it is written, or `Broken`."""


def entries(path: Path) -> Iterator[Entry]:
    suffix = path.suffix.lower()
    with open_text(path) as text:
        stream = JsonStream(text)
        may_be_a_table = suffix not in (".json", ".jsonl", ".ndjson") and path.is_file()
        if not may_be_a_table or (suffix not in (".csv", ".tsv") and stream.peek() in ("", "[", "{")):
            yield from _Finder(stream).entries()
            return
    yield from _table_entries(path)


def _table_entries(path: Path) -> Iterator[Entry]:
    rows = read_rows(path, columns=_COLUMNS)
    blank = {column: "" for row in rows for column in row.data}
    above: dict[str, Json] = {}
    for row in rows:
        # In a spreadsheet, a conversation's id often stands only on its first row.
        ids = {column: row.data[column] for column in CONVERSATION_IDS if column in row.data}
        above = ids or (above if is_message(row.data) else {})
        yield Entry(row.line, blank | above | row.data)


class _Finder:
    """A list is one conversation or many records, and only its first item can tell. Many are never held together."""

    def __init__(self, stream: JsonStream) -> None:
        self._stream = stream
        self._line = stream.line
        """Where the record that is being read starts."""

    def entries(self) -> Iterator[Entry]:
        stream, has_lines = self._stream, False
        while stream.peek():
            # In JSON Lines each line is read on its own, so that a broken one costs no other.
            own = stream.next_line() if stream.is_at_a_json_line(has_lines) else stream
            has_lines |= own is not stream
            finder = _Finder(own)
            try:
                yield from finder._value()
                while own is not stream and own.peek():
                    yield from finder._value()
            except BrokenJson as error:
                cause = str(error) if error.line == finder._line else f"on line {error.line}, {error}"
                if not has_lines:
                    yield Entry(finder._line, Broken(f"{cause} The rest of the file was not read"))
                    return
                yield Entry(finder._line, Broken(cause))
                if own is stream:
                    stream.next_line()

    def _value(self) -> Iterator[Entry]:
        value: Json
        opening = self._stream.peek()
        self._line = line = self._stream.line
        if opening == "[":
            value = yield from self._list(top=True)
        elif opening == "{":
            value = yield from self._object()
        else:
            self._stream.value()  # It names the cause, unless this is a lone text or number.
            raise BrokenJson(line, "expected JSON or JSON Lines, in which a record starts with { or [.")
        if value is not None:
            yield Entry(line, value)

    def _object(self) -> Generator[Entry, None, dict[str, Json] | None]:
        """Its fields; None if it only held conversations, which have been given."""
        stream, fields, wraps = self._stream, dict[str, Json](), False
        for _ in stream.items():
            key = stream.key()
            if key.lower() in _LIST_KEYS and stream.peek() == "[":
                value = yield from self._list(top=False)
                wraps |= value is None
            else:
                value = stream.value()
            if key in fields:
                raise BrokenJson(stream.line, f"{key[:40]!r} is given twice in one object.")
            fields[key] = value
        return None if wraps and not any(fields_of(fields).get(key) for key in MESSAGE_KEYS) else fields

    def _list(self, *, top: bool) -> Generator[Entry, None, list[Json] | None]:
        """Its items; None if they were records, which have been given."""
        stream, lines = self._stream, self._stream.items()
        if (line := next(lines, None)) is None:
            return None if top and self._line == 1 and not stream.peek() else []
        first = stream.value()
        if not holds_a_conversation(first) and (is_message(first) or "parts" in fields_of(first) or not top):
            return list(chain([first], (stream.value() for _ in lines)))
        yield Entry(line, first)
        for self._line in lines:  # An error names the record that it is in.
            yield Entry(self._line, stream.value())
        return None
