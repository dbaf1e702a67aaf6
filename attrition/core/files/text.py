"""From bytes on disk to text with LF line ends, and errors that name a file and line."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO

from attrition.core.errors import InputError

STANDARD_INPUT = "standard input"
MAX_FILE_BYTES = 512 * 2**20
STRAY_BYTE = re.compile("[\udc80-\udcff\0]")
"""What is left in decoded text of a byte that does not belong in UTF-8 text."""

# Only a byte-order mark changes the encoding. Nothing in a file tells one code page from another, so none is guessed.
_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"\x89PNG", b"%PDF-", b"{\\rtf")
_FENCED = re.compile(r"(\s*+)```++[\w ]*+(\n.*\n|\n)```++\s*+", re.DOTALL)


def place(source: str, line: int | None) -> str:
    return source if line is None else f"{source}, line {line}"


def problem(source: str, line: int | None, cause: str) -> InputError:
    return InputError(f"{place(source, line)}: {cause}")


def not_utf8(stray: str) -> str:
    if stray == "\0":
        return "found a NUL byte, so this is a binary file, or UTF-16 with no byte-order mark. Save it as UTF-8."
    return f'byte 0x{ord(stray) % 256:02X} is not UTF-8. Save it as UTF-8 (in Excel, as "CSV UTF-8").'


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark and with LF line ends."""
    with _opened(path) as stream:
        return _read(stream, str(path), os.fstat(stream.fileno()).st_size)


def read_standard_input() -> str:
    return _read(sys.stdin.buffer, STANDARD_INPUT, 0)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """For a file of any size. The reader must look out for `STRAY_BYTE`."""
    with _opened(path) as stream:
        yield io.TextIOWrapper(stream, _encoding(stream.peek(8), str(path)), errors="surrogateescape")


def without_fence(text: str) -> str:
    """The text without a code fence around all of it, as copied from a chat. Lines keep their numbers."""
    return fenced[1] + fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


@contextmanager
def _opened(path: Path) -> Iterator["io.BufferedReader[io.FileIO]"]:
    source = str(path)
    if os.path.isdir(path):
        raise problem(source, None, "this is a folder, not a file.")
    try:
        with io.BufferedReader(io.FileIO(path)) as stream:
            yield stream
    except FileNotFoundError:
        raise problem(source, None, "no such file.") from None
    except OSError as error:
        raise problem(source, None, f"cannot read the file: {error.strerror}.") from None
    except UnicodeError:
        raise problem(source, None, "this is a binary or damaged file, not text.") from None
    except ValueError:
        raise problem(repr(source), None, "this is not a possible file name.") from None


def _encoding(start: bytes, source: str) -> str:
    if start.startswith(_NOT_TEXT):
        raise problem(source, None, "this is a workbook, archive or other binary file. Save it as UTF-8 text or CSV.")
    return next((name for mark, name in _ENCODINGS.items() if start.startswith(mark)), "utf-8")


def _read(stream: IO[bytes], source: str, known_size: int) -> str:
    content = bytearray()
    while max(known_size, len(content)) <= MAX_FILE_BYTES and (chunk := stream.read(2**20)):
        content += chunk
    if max(known_size, len(content)) > MAX_FILE_BYTES:
        raise problem(source, None, f"larger than the limit of {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    try:
        text = content.decode(_encoding(bytes(content[:8]), source), errors="surrogateescape")
    except UnicodeError:
        raise problem(source, None, "this is a binary or damaged file, not text.") from None
    # CR CR LF is one line end, translated twice on Windows.
    text = re.sub(r"\r\r?\n|\r", "\n", text)
    if stray := STRAY_BYTE.search(text):
        raise problem(source, text.count("\n", 0, stray.start()) + 1, not_utf8(stray[0]))
    # DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")
