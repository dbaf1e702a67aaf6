"""YAML as plain JSON values, built from the parser's events so that nothing is constructed or guessed."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from attrition.core.errors import InputError
from attrition.core.files.documents import MAX_DEPTH, TOO_DEEP, Document, quoted_name, sound_copy
from attrition.core.files.text import problem
from attrition.core.spelling import Steps
from attrition.core.text import well_formed

MAX_ALIAS_GROWTH = 10_000_000
"""Characters that aliases may add to a file. Each value counts ten more than its text."""

_NULLS = ("", "~", "null", "Null", "NULL")
_BOOLEANS = {"true": True, "True": True, "TRUE": True, "false": False, "False": False, "FALSE": False}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_DECIMAL = re.compile(r"-?(?:(?:0|[1-9][0-9]{0,99})(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_TEXT_TAGS = ("!", "tag:yaml.org,2002:str")
_PLAIN_TAGS = tuple(f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null", "seq", "map"))
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")
_SURROGATE_ESCAPE = re.compile(r"\\(?:u|U0000)[dD][89a-fA-F]")
# Text copied from a web page has no-break spaces, which YAML would take for part of a name or value.
_LINE_START = re.compile(r"^\ufeff?((?:[ \xa0]|-[ \xa0])*+(?:\w++[ \xa0]*+:[ \xa0]*+)?)", re.MULTILINE)
_TAB_MARGIN = re.compile(r"[ -]*\t")
_VALUE_WEIGHT = 10
_QUOTE_IT = "Put the text in quotes."
_HINTS = (
    ("mapping values are not allowed", "Check the indentation, and put text that holds ': ' in quotes."),
    ("escape|hexdecimal|hexadecimal", "Put text that holds a backslash in single quotes."),
    ("cannot start any token|alphabetic or numeric", _QUOTE_IT),
    ("expected key|block end|'-' indicator", "Check the indentation and the quotes."),
    ("expected ':'", "Write each setting as 'name: value', with a space after the colon."),
)


def yaml_values(text: str, source: str, *, verbatim: bool = False) -> list[Document]:
    """One value for each document that is not empty. With `verbatim`, numbers and booleans stay text."""
    if "\xa0" in text or "\ufeff" in text:
        text = _LINE_START.sub(lambda start: start[1].replace("\xa0", " "), text)
    return _Builder(text, source, verbatim).documents()


class _Builder:
    def __init__(self, text: str, source: str, verbatim: bool) -> None:
        # The C parser is far quicker, but refuses the surrogate escapes that JSON writers produce.
        loader = yaml.SafeLoader if _SURROGATE_ESCAPE.search(text) else getattr(yaml, "CSafeLoader", yaml.SafeLoader)
        self.events: Iterator[Any] = yaml.parse(text, loader)
        self.lines, self.source, self.verbatim = _LINE_BREAK.split(text), source, verbatim
        self.anchors: dict[str, tuple[Any, int]] = {}
        self.weight = self.growth = 0

    def documents(self) -> list[Document]:
        try:
            found = [self.root(event) for event in self.events if isinstance(event, yaml.NodeEvent)]
        except yaml.MarkedYAMLError as error:
            raise _syntax_problem(error, self.lines, self.source) from None
        except yaml.reader.ReaderError as error:
            line = next((n for n, text in enumerate(self.lines, 1) if chr(error.character) in text), None)
            raise problem(self.source, line, f"YAML does not allow the character U+{error.character:04X}.") from None
        except (ValueError, OverflowError):
            raise problem(self.source, None, "not valid YAML: an escape names no character.") from None
        return [document for document in found if document.data is not None]

    def root(self, event: Any) -> Document:
        self.places: dict[Steps, int] = {(): _line(event)}
        self.typed: dict[Steps, str] = {}
        return Document(self.source, self.value(event, ()), _line(event), self.places.items, self.typed)

    def refuse(self, event: Any, cause: str) -> InputError:
        return problem(self.source, _line(event), cause)

    def value(self, event: Any, path: Steps) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, path)
        if event.tag not in (None, *_TEXT_TAGS, *_PLAIN_TAGS):
            raise self.refuse(event, f"YAML tags ('!') are not supported. {_QUOTE_IT}")
        weight = self.weight
        self.weight += _VALUE_WEIGHT
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event, path)
        elif len(path) == MAX_DEPTH:
            raise self.refuse(event, TOO_DEEP)
        else:
            value = self.sequence(path) if isinstance(event, yaml.SequenceStartEvent) else self.mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = (value, self.weight - weight)
        return value

    def alias(self, event: Any, path: Steps) -> Any:
        if event.anchor not in self.anchors:
            raise self.refuse(event, f"'*' starts an alias, but no finished value above has that anchor. {_QUOTE_IT}")
        value, weight = self.anchors[event.anchor]
        self.weight += weight
        self.growth += weight
        if self.growth > MAX_ALIAS_GROWTH:
            raise self.refuse(event, f"aliases add more than the limit of {MAX_ALIAS_GROWTH:,} characters.")
        try:
            return sound_copy(value, MAX_DEPTH - len(path))
        except RecursionError:
            raise self.refuse(event, TOO_DEEP) from None

    def scalar(self, event: Any, path: Steps) -> Any:
        text = well_formed(event.value)
        self.weight += len(text)
        if event.tag in _TEXT_TAGS or (event.style and event.tag is None):
            return text
        if not event.style:
            text = text.replace("\xa0", " ").strip(" \u200b")
            self.check_unquoted(event, text)
        # In a list of words, "null" is one of the words.
        if text in _NULLS and not (self.verbatim and text and path and isinstance(path[-1], int)):
            return None
        if self.verbatim or not (text in _BOOLEANS or _DECIMAL.fullmatch(text)) or text == "-0":
            return text
        self.typed[path] = text
        if text in _BOOLEANS:
            return _BOOLEANS[text]
        return int(text) if _INTEGER.fullmatch(text) else float(text)

    def check_unquoted(self, event: Any, text: str) -> None:
        """Refuses what is valid YAML but hardly meant: `Name the #1 hit`, or an item swallowed by the one above."""
        if " " not in text:
            return
        end = event.end_mark
        if re.match(r" #\w", self.lines[end.line][end.column : end.column + 3]):
            raise self.refuse(event, f"' #' would cut this text short. {_QUOTE_IT} For a comment, write '# '.")
        for index in range(event.start_mark.line + 1, end.line + 1):
            if self.lines[index].lstrip().startswith("- "):
                cause = "this item would join the text above it. Line it up with its list, or put the text in quotes."
                raise problem(self.source, index + 1, cause)

    def sequence(self, path: Steps) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := next(self.events), yaml.SequenceEndEvent):
            self.places[*path, len(items)] = _line(event)
            items.append(self.value(event, (*path, len(items))))
        return items

    def mapping(self, path: Steps) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        while not isinstance(event := next(self.events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refuse(event, f"a name must be plain text, not a list, mapping or alias. {_QUOTE_IT}")
            key = well_formed(event.value)
            self.weight += len(key)
            if key in own:
                raise self.refuse(
                    event, f"{quoted_name(key)} is given twice (first on line {self.places[*path, key]})."
                )
            self.places[*path, key] = _line(event)
            value = self.value(next(self.events), (*path, key))
            if key != "<<" or event.style:
                own[key] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise self.refuse(event, "'<<' takes a mapping, or a list of them.")
                merged |= {name: item for name, item in base.items() if name not in merged}
        return merged | own


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _syntax_problem(error: yaml.MarkedYAMLError, lines: list[str], source: str) -> InputError:
    """The parser's own message quotes the line, which may hold a key, so this one is built from its parts."""
    cause, context = error.problem or "", error.context or ""
    # An unclosed quote or bracket is noticed far from where it opens.
    opened = re.search("quoted scalar|flow|simple key", context) and "escape" not in cause
    mark = (error.context_mark if opened else None) or error.problem_mark
    line = min(mark.line + 1, len(lines)) if mark else None
    if "nesting depth" in cause:
        return problem(source, line, TOO_DEEP)
    hint = next((hint for pattern, hint in _HINTS if re.search(pattern, cause)), "")
    hint = hint or ("Check that each quote and bracket is closed." if opened else "")
    if line and _TAB_MARGIN.match(lines[line - 1]) and not opened:
        hint = "This line has a tab: indent with spaces."
    return problem(source, line, f"not valid YAML: {f'{cause} {context}'.strip()}. {hint}".strip())
