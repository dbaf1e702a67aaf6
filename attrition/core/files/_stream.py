"""JSON of any size, read a value at a time, with the line that each starts on.

Streaming parsers report no lines, so the standard decoder is given one part of the text after another.
"""

import io
import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from attrition.core.files._limits import MAX_FILE_BYTES, TOO_DEEP

_CHUNK = 2**18
_LONGEST_LITERAL = 16
# Files that were joined end to end have byte-order marks between their values, and lines from an array keep commas.
_CONTENT = re.compile(r"[^\s,\ufeff\u200b\x1a]")
_COMMENT_OR_FENCE = re.compile(r"(?:#|//).*|```+\w* *$", re.MULTILINE)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_LOOKAHEAD = 2**23
_NEXT_RECORD = re.compile(r"\n[\n\ufeff]*[\[{]")
_decode = json.JSONDecoder().raw_decode


class BrokenJson(Exception):
    """Nothing after it can be read."""


class JsonStream:
    def __init__(self, text: TextIO, line: int = 1) -> None:
        self._text, self._buffer, self._at = text, "", 0
        self.line = line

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
                cut = error.msg.startswith("Unterminated") or len(self._buffer) - error.pos < _LONGEST_LITERAL
                if cut and self._read_more():
                    continue
                line = self.line + self._buffer.count("\n", self._at, error.pos)
                cause = error.msg.lower().removesuffix(" at").removesuffix(" starting")
                raise BrokenJson(f"not valid JSON: {cause} on line {line}.{' Is it cut short?' * cut}") from None
            except RecursionError:
                raise BrokenJson(TOO_DEEP) from None
            except ValueError:
                raise BrokenJson("a number has too many digits.") from None
            # A number may go on in the next part.
            if len(self._buffer) - end >= _LONGEST_LITERAL or not self._read_more():
                break
        if stray := _STRAY_BYTE.search(self._buffer, self._at, end):
            self._move_to(stray.start())
            raise BrokenJson(f"byte 0x{ord(stray[0]) % 256:02X} on line {self.line} is not UTF-8. Save it as UTF-8.")
        self._move_to(end)
        return value

    def items(self) -> Iterator[int]:
        """Enter a list or an object, and give the line of each item. The caller reads the item."""
        closing = {"[": "]", "{": "}"}[self.peek()]
        self._at += 1
        while (coming := self.peek()) != closing:
            if not coming:
                raise BrokenJson("not valid JSON: the value that starts here is never closed. Is it cut short?")
            yield self.line
        self._at += 1

    def key(self) -> str:
        if self.peek() != '"' or not isinstance(name := self.value(), str) or self.peek() != ":":
            raise BrokenJson(f'not valid JSON: expected a "name": on line {self.line}. Is it cut short?')
        self._at += 1
        return name

    def is_at_a_json_line(self, follows_one: bool) -> bool:
        """Whether the rest of this line is meant as a whole value, as the start of the next one shows."""
        while (end := self._buffer.find("\n", self._at)) < 0 or len(self._buffer) - end < _LONGEST_LITERAL:
            if len(self._buffer) - self._at > _LOOKAHEAD or not self._read_more():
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

    def _move_to(self, position: int) -> None:
        self.line += self._buffer.count("\n", self._at, position)
        self._at = position

    def _read_more(self) -> bool:
        if (held := len(self._buffer) - self._at) > MAX_FILE_BYTES:
            raise BrokenJson(f"one value is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
        try:
            more = self._text.read(max(_CHUNK, held))
        except UnicodeError:
            raise BrokenJson("the text after this line is damaged. Save the file as UTF-8.") from None
        if more:
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)
