"""JSON of any size, read a value at a time, with the line that each starts on.

Streaming parsers report no lines, so the standard decoder is given one part of the text after another.
"""

import io
import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import Any, TextIO

from attrition.core.files.documents import MAX_DEPTH, TOO_DEEP, Document, quoted_name, sound_copy
from attrition.core.files.text import MAX_FILE_BYTES, STRAY_BYTE, not_utf8, problem
from attrition.core.spelling import Steps
from attrition.core.text import well_formed

_CHUNK = 2**18
_LONGEST_LITERAL = 16
_LONGEST_LOOKAHEAD = 2**23
# Files that were joined end to end have byte-order marks between their values, and lines from an array keep commas.
_CONTENT = re.compile(r"[^\s,\ufeff\u200b\x1a]")
_COMMENT_OR_FENCE = re.compile(r"(?:#|//).*|```+\w* *$", re.MULTILINE)
_NEXT_RECORD = re.compile(r"\n[\n\ufeff]*[\[{]")
_NEVER_CLOSED = "not valid JSON: the value that starts here is never closed. Is it cut short?"
_CAUSES = (
    (r"[“”‘’']", 'JSON needs straight double quotes (")'),
    (r"#|/[/*]", 'JSON has no comments, and a quote inside a string is written \\"'),
    (r",?\s*[\]}]", "a value is missing, or a comma follows the last item"),
    (r",", "a comma has no item before it"),
    (r"\n", "a string is not closed on its line (write a line break as \\n)"),
    (r"\t", "write a tab inside a string as \\t"),
    (r"\\", "invalid escape (write a backslash as \\\\)"),
    (r"(True|False|None)\b", "JSON spells these true, false and null"),
)


class BrokenJson(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


def _mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The decoder itself would keep the last of two values without a word."""
    if len(mapping := dict(pairs)) < len(pairs):
        raise KeyError(Counter(name for name, _ in pairs).most_common(1)[0][0])
    return mapping


_decode = json.JSONDecoder(object_pairs_hook=_mapping).raw_decode


def json_values(text: str, source: str) -> Iterator[Document]:
    stream = JsonStream(io.StringIO(text))
    try:
        while stream.peek():
            line, start = stream.line, stream.offset
            data = sound_copy(stream.value(), MAX_DEPTH)
            yield Document(source, data, line, partial(_lines, text[start : stream.offset], line))
    except BrokenJson as error:
        raise problem(source, error.line, str(error)) from None
    except RecursionError:
        raise problem(source, line, TOO_DEEP) from None


def _lines(text: str, first_line: int) -> Iterator[tuple[Steps, int]]:
    """The path and line of each key and list item of a valid value."""
    stream = JsonStream(io.StringIO(text), first_line)

    def walk(path: Steps, line: int) -> Iterator[tuple[Steps, int]]:
        yield path, line
        if (opening := stream.peek()) not in ("[", "{"):
            stream.value()
            return
        for index, inner_line in enumerate(stream.items()):
            yield from walk((*path, index if opening == "[" else well_formed(stream.key())), inner_line)

    return walk((), first_line)


class JsonStream:
    def __init__(self, text: TextIO, line: int = 1) -> None:
        self._text, self._buffer, self._at = text, "", 0
        self.line, self.offset = line, 0
        self._line_start = 0

    def peek(self) -> str:
        """The first character of what comes next; empty at the end."""
        while True:
            content = _CONTENT.search(self._buffer, self._at)
            self._move_to(content.start() if content else len(self._buffer))
            if content and content[0] not in "#/`":
                return content[0]
            if self._buffer.find("\n", self._at) < 0 and self._read_more():
                continue
            if not (remark := _COMMENT_OR_FENCE.match(self._buffer, self._at)):
                return content[0] if content else ""
            self._move_to(remark.end())

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_LITERAL
                if is_cut and self._read_more():
                    continue
                raise self._syntax_error(error) from None
            except KeyError as error:
                raise BrokenJson(self.line, f"{quoted_name(error.args[0])} is given twice in one object.") from None
            except RecursionError:
                raise BrokenJson(self.line, TOO_DEEP) from None
            except ValueError:
                raise BrokenJson(self.line, "a number has too many digits.") from None
            # A number may go on in the next part.
            if len(self._buffer) - end >= _LONGEST_LITERAL or not self._read_more():
                break
        self._refuse_stray_bytes(end)
        self._move_to(end)
        return value

    def items(self) -> Iterator[int]:
        """Enter a list or an object, and give the line of each item. The caller reads the item."""
        closing, line = {"[": "]", "{": "}"}[self.peek()], self.line
        self._move_to(self._at + 1)
        while (coming := self.peek()) != closing:
            if not coming:
                raise BrokenJson(line, _NEVER_CLOSED)
            yield self.line
        self._move_to(self._at + 1)

    def key(self) -> str:
        if self.peek() != '"' or not isinstance(name := self.value(), str) or self.peek() != ":":
            self._refuse_stray_bytes(self._at + 1)
            raise BrokenJson(
                self.line, 'not valid JSON: expected a "name": in straight double quotes. Is it cut short?'
            )
        self._move_to(self._at + 1)
        return name

    def is_at_a_json_line(self, follows_one: bool) -> bool:
        """Whether the rest of this line is meant as a whole value, as the start of the next one shows."""
        while (end := self._buffer.find("\n", self._at)) < 0 or len(self._buffer) - end < _LONGEST_LITERAL:
            if len(self._buffer) - self._at > _LONGEST_LOOKAHEAD or not self._read_more():
                break
        if end < 0 or not _NEXT_RECORD.match(self._buffer, end):
            return False
        line = self._buffer[self._at : end].rstrip()
        return len(line) > 1 if follows_one else not line.endswith(("[", "{", ","))

    def next_line(self) -> "JsonStream":
        """The rest of this line, to be read on its own."""
        while (end := self._buffer.find("\n", self._at)) < 0 and self._read_more():
            pass
        end = len(self._buffer) if end < 0 else end
        line = JsonStream(io.StringIO(self._buffer[self._at : end]), self.line)
        self._move_to(end)
        return line

    def _syntax_error(self, error: json.JSONDecodeError) -> BrokenJson:
        self._refuse_stray_bytes(error.pos + 1)
        rest = self._buffer[error.pos :]
        is_next_record = error.pos > self._at and self._buffer.startswith("\n{", error.pos - 1)
        if not rest.strip() or (is_next_record and self._buffer[self._at] == "{"):
            return BrokenJson(self.line, _NEVER_CLOSED)
        cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
        cause = next((hint for pattern, hint in _CAUSES if re.match(pattern, rest)), cause)
        self._move_to(error.pos)
        return BrokenJson(self.line, f"not valid JSON at column {self.offset - self._line_start + 1}: {cause}.")

    def _refuse_stray_bytes(self, end: int) -> None:
        if stray := STRAY_BYTE.search(self._buffer, self._at, end):
            self._move_to(stray.start())
            raise BrokenJson(self.line, not_utf8(stray[0]))

    def _move_to(self, position: int) -> None:
        if breaks := self._buffer.count("\n", self._at, position):
            self.line += breaks
            self._line_start = self.offset + self._buffer.rindex("\n", self._at, position) + 1 - self._at
        self.offset += position - self._at
        self._at = position

    def _read_more(self) -> bool:
        if (held := len(self._buffer) - self._at) > MAX_FILE_BYTES:
            raise BrokenJson(self.line, f"one value is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        if more := self._text.read(max(_CHUNK, held)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
