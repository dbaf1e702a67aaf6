"""Parsers for the structured formats. Each returns the pieces of text inside, or raises `FormatError`."""

import json
import re
from collections.abc import Callable
from html import unescape
from typing import NoReturn

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, XMLParser

MAX_JSON_DEPTH = 500


class FormatError(ValueError):
    pass


# The closing quote is optional, so that an unclosed string is passed once, not once for each quote in it.
_JSON_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[\]{}])', re.DOTALL)


def refuse_constant(name: str) -> NoReturn:
    raise FormatError(f"{name} is not JSON")


def json_pieces(text: str) -> list[str]:
    depth = 0
    for bracket in filter(None, _JSON_STRING_OR_BRACKET.findall(text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_JSON_DEPTH:
            raise FormatError(f"nested more than {MAX_JSON_DEPTH} deep")
    try:
        document = json.loads(
            text,
            object_pairs_hook=lambda pairs: [value for _, value in pairs],
            parse_constant=refuse_constant,
            parse_int=len,  # Numbers are no part of the content, and int() refuses very long ones.
        )
    except json.JSONDecodeError as error:
        raise FormatError(f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}") from None
    pieces, pending = [], [document]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            pieces.append(value)
        elif isinstance(value, list):
            pending.extend(reversed(value))
    return pieces


class _Pieces:
    """Collects text, and is also the target that the XML parser feeds."""

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._open: list[str] = []
        self.prefix = ""

    def data(self, text: str) -> None:
        self._open.append(text)

    def split(self, *_: object) -> None:
        if piece := "".join(self._open).strip():
            self._pieces.append(self.prefix + piece)
            self.prefix = ""
        self._open.clear()

    start = end = split

    def close(self) -> list[str]:
        self.split()
        return self._pieces


def xml_pieces(text: str) -> list[str]:
    pieces = _Pieces()
    parser = XMLParser(target=pieces)
    try:
        parser.feed(text)
        parser.close()
    except DefusedXmlException:
        raise FormatError("it declares entities, which are never expanded") from None
    except (ParseError, ValueError, LookupError) as error:
        error.__traceback__ = None  # ElementTree leaves it in a cycle, which would keep the whole session in memory.
        raise FormatError(str(error)) from None
    return pieces.close()


_VOID = frozenset(
    ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "track", "wbr")
)
_INLINE = frozenset(
    (
        *("a", "abbr", "b", "bdi", "bdo", "big", "br", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img"),
        *("ins", "kbd", "label", "mark", "q", "s", "samp", "small", "span", "strike", "strong", "sub", "sup", "time"),
        *("tt", "u", "var", "wbr"),
    )
)
_UNREAD_END = {name: re.compile(rf"</{name}\s*+>", re.IGNORECASE) for name in ("script", "style")}
# The standard library's parser takes quadratic time on unclosed markup, and repairs what must fail here.
_MARKUP_START = re.compile(r"<[a-zA-Z/!?]")
_MARKUP = re.compile(
    r"""<!--.*?-->|<(?!!--)[!?][^>]*+>|<(/?)([a-zA-Z][^\s/>]*+)((?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^<>])*+)>""",
    re.DOTALL,
)
_HUGE_REFERENCE = re.compile(r"&#\d{10,}+;?")


def html_pieces(text: str) -> list[str]:
    if not _MARKUP_START.match(text):
        raise FormatError("it does not start with a tag")
    pieces = _Pieces()
    open_tags: list[str] = []
    position = elements = 0
    after_break = False
    while start := _MARKUP_START.search(text, position):
        markup = _MARKUP.match(text, start.start())
        if markup is None:
            raise FormatError(f"a tag is not finished: {text[start.start() :][:30]!r}")
        name = (markup[2] or "").lower()
        between = text[position : start.start()]
        # The source usually breaks its line beside a <br> too, and the two must not add up to a blank line.
        between = between.lstrip() if after_break else between
        between = between.rstrip() if name == "br" else between
        pieces.data(unescape(_HUGE_REFERENCE.sub("\ufffd", between)))
        position, after_break = markup.end(), name == "br"
        if not name:
            continue
        elements += 1
        if name in _UNREAD_END and not markup[1]:
            if not (end := _UNREAD_END[name].search(text, position)):
                raise FormatError(f"<{name}> is never closed")
            position = end.end()
            continue
        _nest(open_tags, name, closes=bool(markup[1]), self_closing=_closes_itself(markup[3]))
        if name == "br":
            pieces.data("\n")
        elif name not in _INLINE:
            pieces.split()
        if name == "li":
            pieces.prefix = "" if markup[1] else "- "
    if open_tags:
        raise FormatError(f"<{open_tags[-1][:30]}> is never closed")
    if position < len(text) or not elements:
        raise FormatError("it does not end with a tag" if elements else "it has no element")
    return pieces.close()


def _closes_itself(attributes: str) -> bool:
    """A slash at the end of an unquoted value, as in href=/docs/, belongs to the value."""
    return attributes.endswith("/") and (attributes[-2:-1] in "\"'" or "=" not in attributes.split()[-1])


def _nest(open_tags: list[str], name: str, *, closes: bool, self_closing: bool) -> None:
    if name in _VOID or (self_closing and not closes):
        return
    if not closes:
        open_tags.append(name)
    elif not open_tags or open_tags.pop() != name:
        raise FormatError(f"</{name[:30]}> closes no matching tag")


# The csv module lets stray quotes through and has a process-wide limit on the size of a cell.
_CSV_CELL = re.compile(r'(?:"((?:[^"]++|"")*+)"|([^",\n]*+))(,|\n|\Z)')


def csv_pieces(text: str) -> list[str]:
    rows: list[list[str]] = []
    row: list[str] = []
    position, separator = 0, ","
    while separator:
        cell = _CSV_CELL.match(text, position)
        if cell is None:
            raise FormatError(f"row {len(rows) + 1} has a stray or unclosed quote")
        quoted, bare, separator = cell.groups()
        row.append(bare if quoted is None else quoted.replace('""', '"'))
        position = cell.end()
        if separator != ",":
            if len(row) > 1 or quoted is not None or bare.strip():
                rows.append(row)
            row = []
    for number, cells in enumerate(rows, 1):
        if len(cells) != len(rows[0]):
            raise FormatError(f"row {number} has {len(cells)} cells and row 1 has {len(rows[0])}")
    if len(rows) < 2 or len(rows[0]) < 2:
        raise FormatError("it needs at least two rows and two columns")
    return [value for cells in rows for value in cells]


PARSERS: dict[str, Callable[[str], list[str]]] = {
    "json": json_pieces,
    "xml": xml_pieces,
    "html": html_pieces,
    "csv": csv_pieces,
}

_TIGHT_COMMA = re.compile(r"\D,\S")
_NUMBER = re.compile(r" ?\d++(?:\.\d++)?")
_LONGEST_HEADER = 4


def data_format(text: str) -> str | None:
    """The format that the whole text is data in, unless it could as well be prose."""
    for name in {"{": ("json",), "[": ("json",), "<": ("xml", "html")}.get(text[:1], ("csv",)):
        try:
            pieces = PARSERS[name](text)
        except FormatError:
            continue
        return name if name != "csv" or _reads_as_a_table(text, pieces) else None
    return None


def _reads_as_a_table(text: str, cells: list[str]) -> bool:
    """Any two lines with a comma each are CSV. A table has a header, and commas with no space or cells of numbers."""
    header = text.partition("\n")[0].strip()
    if header.endswith(tuple(",.!?:")) or any(len(name.split()) > _LONGEST_HEADER for name in header.split(",")):
        return False
    return bool(_TIGHT_COMMA.search(header) or (", " in header and any(map(_NUMBER.fullmatch, cells))))
