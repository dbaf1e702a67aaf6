"""From bytes on disk to text with LF line ends."""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

from attrition.core.files._limits import MAX_FILE_BYTES
from attrition.core.files._places import problem

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

STANDARD_INPUT = "standard input"

_START = 2**20
_WIDE = ["utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be"]
_NOT_TEXT = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"\x89PNG", b"%PDF-", b"{\\rtf")
# Rare in Windows-1252, and common letters in the Mac, DOS and Central European code pages.
_OTHER_CODE_PAGE = re.compile("[‚ƒ†‡ˆ‰Š‹Ž˜š›žŸ³¹]".encode("cp1252"))
_FENCED = re.compile(r"(\s*+)```++[\w ]*+(\n.*\n|\n)```++\s*+", re.DOTALL)


def read_text(path: Path) -> str:
    """The file's text, without a byte-order mark and with LF line ends."""
    with _opened(path) as stream:
        return _read(stream, str(path), os.fstat(stream.fileno()).st_size)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """For a file of any size. Its start decides the encoding, and a later stray byte reads as a lone surrogate."""
    with _opened(path) as stream:
        start = stream.peek()
        if len(start) == _START:  # It must not end inside a character.
            if 0 not in start:
                start = start.rstrip(bytes(range(0x80, 0x100)))
            elif any(0xD8 <= byte <= 0xDB for byte in start[-2:]):  # UTF-16, cut inside a pair of surrogates
                start = start[:-2]
        yield io.TextIOWrapper(stream, _detected(start, str(path)).encoding, errors="surrogateescape")


@contextmanager
def _opened(path: Path) -> Iterator["io.BufferedReader[io.FileIO]"]:
    source = str(path)
    if os.path.isdir(path):
        raise problem(source, None, "this is a folder, not a file.")
    try:
        with io.BufferedReader(io.FileIO(path), _START) as stream:
            yield stream
    except FileNotFoundError:
        raise problem(source, None, "no such file.") from None
    except OSError as error:
        raise problem(source, None, f"cannot read the file: {error.strerror}.") from None
    except ValueError:
        raise problem(repr(source), None, "this is not a possible file name.") from None


def read_standard_input() -> str:
    return _read(sys.stdin.buffer, STANDARD_INPUT, 0)


def without_fence(text: str) -> str:
    """The text without a code fence around all of it, as copied from a chat. Lines keep their numbers."""
    return fenced[1] + fenced[2] if (fenced := _FENCED.fullmatch(text)) else text


def _read(stream: BinaryIO, source: str, known_size: int) -> str:
    content = bytearray()
    while max(known_size, len(content)) <= MAX_FILE_BYTES and (chunk := stream.read(2**20)):
        content += chunk
    if max(known_size, len(content)) > MAX_FILE_BYTES:
        raise problem(source, None, f"larger than the limit of {MAX_FILE_BYTES // 2**20} MiB. Split it.")
    # CR CR LF is one line end, translated twice on Windows.
    text = str(_detected(content, source)).replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise problem(source, line, "found a NUL byte, so this is a binary or damaged file, not text.")
    # DOS tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def _detected(content: bytes | bytearray, source: str) -> "CharsetMatch":
    from charset_normalizer import from_bytes  # Commands that read no file need not load it.

    if content.startswith(_NOT_TEXT):
        raise problem(source, None, "this is a workbook, document or other binary file. Save it as UTF-8 text or CSV.")
    # Offered every encoding, the library takes UTF-8 with a zero-width space for cp1252, and "café" for UTF-16.
    western = content.decode(errors="ignore").isascii() and not _OTHER_CODE_PAGE.search(content)
    others = _WIDE if 0 in content else ["cp1252"] if western else []
    # The usual threshold of 0.2 refuses a short French sentence. Cyrillic and Greek in a code page score over 0.7.
    if (match := from_bytes(content, cp_isolation=["utf_8", "utf_16", *others], threshold=0.5).best()) is not None:
        return match
    if 0 not in content and (stray := re.search("[\udc80-\udcff]", content.decode(errors="surrogateescape"))):
        cause = f"byte 0x{ord(stray[0]) % 256:02X} is not UTF-8, and the encoding cannot be told. Save it as UTF-8."
        raise problem(source, stray.string.count("\n", 0, stray.start()) + 1, cause)
    raise problem(source, None, "this is a binary or damaged file, not text.")
