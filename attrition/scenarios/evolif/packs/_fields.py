"""A row's fields in one spelling, whichever format they came in."""

import ast
import json
import math
import re
import unicodedata
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any, get_origin

import regex
from pydantic import BaseModel

from attrition.core.errors import InputError
from attrition.core.files import Row
from attrition.core.text import well_formed

_STRONG_SEPARATOR = re.compile(r"[\n;|；]")
_COMMA = re.compile(r"[，、]|(?<!\d),|,(?!\d{3}\b)")  # Not the one in 1,000.
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_QUOTED_ITEMS = re.compile(rf"{_QUOTED}(?:\s*,\s*{_QUOTED})++")
# No assistant can be asked to repeat a colour code or a character that cannot be seen.
_INVISIBLE = re.compile(r"\x1b\[[0-9;]*m|[\0-\x08\x0e-\x1f\x7f\xad\u200b\u2060\ufeff]")
_CURLY_QUOTED = re.compile(r"“[^“”]*”|‘[^‘’]*’")
_PROSE = ("prompt", "source", "persona")


def record_fields(row: Row, model: type[BaseModel], names: tuple[str, ...], required: str) -> dict[str, Any]:
    """Those of the model's `names` that the row fills, as trimmed text or tuples of it. Other fields are ignored."""
    fields: dict[str, Any] = {}
    for name, value in row.data.items():
        if name in names:
            where = f"{row.where}: {name}"
            is_list = get_origin(model.model_fields[name].annotation) is tuple
            clean = _items if is_list else _text if name in _PROSE else _one_line
            if cleaned := clean(value, where):
                fields[name] = cleaned
        elif meant := _misspelt(name, names):
            raise InputError(f"{row.where}: unknown field {name!r}. Did you mean {meant!r}?")
    if required not in fields:
        # YAML reads `- Explain this: why?` as a field named "Explain this".
        is_sentence = len(row.data) == 1 and not row.data.keys() & names
        hint = " In YAML, put a text that holds ': ' in quotes." if is_sentence else ""
        raise InputError(f"{row.where}: {required} is missing or empty.{hint}")
    return fields


def folded(text: str) -> str:
    """Equal for texts that differ only in case, spacing or the shape of their apostrophes."""
    return " ".join(text.casefold().replace("’", "'").split())


def distinct(items: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for item in filter(None, items):
        first.setdefault(folded(item), item)
    return tuple(first.values())


@lru_cache(maxsize=256)
def _misspelt(name: str, known: tuple[str, ...]) -> str | None:
    """The known name that is one slip of the hand away (two, for a long name)."""
    written = name.strip().lower()
    for right in known:
        swaps = (right[:i] + right[i + 1] + right[i] + right[i + 2 :] for i in range(len(right) - 1))
        slips = 2 if len(right) >= 8 else 1
        if written in swaps or regex.fullmatch(f"(?:{right}){{e<={slips}}}", written[:40]):
            return right
    return None


def _text(value: Any, where: str) -> str:
    if isinstance(value, list | dict):
        found = "a list" if isinstance(value, list) else "a mapping"
        raise InputError(f"{where} should be text, not {found}. If it is meant as text, put it in quotes.")
    # Data frames write NaN for an empty cell.
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    text = value if isinstance(value, str) else json.dumps(value)
    text = well_formed(text).replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text).strip().strip("\ufeff\u200b").strip()


def _one_line(value: Any, where: str) -> str:
    text = " ".join(_INVISIBLE.sub("", _text(value, where)).split())
    # An editor that curls quotes leaves them in a YAML or CSV value.
    quoted = _CURLY_QUOTED.fullmatch(text)
    return quoted[0][1:-1].strip() if quoted else text


def _items(value: Any, where: str) -> tuple[str, ...]:
    if isinstance(value, dict):
        raise InputError(f"{where} should be a list, not a mapping.")
    items = value if isinstance(value, list) else _split(_text(value, where), where)
    return distinct(_one_line(item, f"{where}[{index}]") for index, item in enumerate(items))


def _split(cell: str, where: str) -> list[Any]:
    if _QUOTED_ITEMS.fullmatch(cell):
        cell = f"[{cell}]"
    if not cell.startswith("["):
        return (_STRONG_SEPARATOR if _STRONG_SEPARATOR.search(cell) else _COMMA).split(cell)
    with suppress(ValueError, RecursionError):
        return list(json.loads(cell))
    inside = cell[1:-1].strip()
    if cell.endswith("]") and not re.search(r"""[\[\]"“”]|(?<!\w)['‘]""", inside):
        return _split(inside, where)
    # Data frames write a list as Python does. Only quoted items with commas between them get this far.
    if cell.endswith("]") and (re.fullmatch(_QUOTED, inside) or _QUOTED_ITEMS.fullmatch(inside)):
        with suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            return list(ast.literal_eval(cell))
    raise InputError(f'{where} starts with \'[\' but is not a JSON array. Write ["one", "two"] or one; two.')
