"""A value that was read from a file, and its validation: one message that names place, setting and cause."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, is_dataclass
from functools import cached_property
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from attrition.core.errors import InputError, suggestion
from attrition.core.files.text import place
from attrition.core.spelling import UNKNOWN_NAME, Finding, Steps, choices, corrections, path_of, respelled
from attrition.core.text import well_formed

ModelT = TypeVar("ModelT", bound=BaseModel)
Loc = Sequence[str | int]
"""The keys and indexes that lead to a value."""
MAX_DEPTH = 100
TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep."

_NAME = re.compile(r"[\w .-]{0,40}")
_URL = re.compile(r"\b[a-zA-Z][\w+.-]{0,20}://[^\s'\"]+")
_HARMLESS = re.compile(r"[\w .,%+-]{0,20}")
_SECRET_SETTING = re.compile(r"key|secret|password|url|header|auth|token$", re.IGNORECASE)
_KINDS = {
    "string": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "path": "a path",
    **dict.fromkeys(("list", "tuple", "set", "frozen_set"), "a list"),
    **dict.fromkeys(("dict", "model", "model_attributes", "dataclass"), "a mapping of names to values"),
}


@dataclass(frozen=True)
class Document:
    source: str
    data: Any
    line: int
    find_lines: Callable[[], Iterable[tuple[Steps, int]]] = field(repr=False)
    typed: Mapping[Steps, str] = field(default_factory=dict, repr=False)
    """How each of YAML's numbers and booleans was spelled."""

    @cached_property
    def lines(self) -> dict[Steps, int]:
        return dict(self.find_lines())

    def line_of(self, loc: Loc) -> int | None:
        """The line of that key or item, else of the nearest one around it; None if there is none."""
        prefixes = (tuple(loc[:length]) for length in range(len(loc), 0, -1))
        return next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), None)

    def where(self, loc: Loc = ()) -> str:
        return place(self.source, self.line_of(loc))

    def validate(self, model: type[ModelT]) -> ModelT:
        return validate(model, self.data, self.where, typed=self.typed)


def sound_copy(value: Any, room: int) -> Any:
    """With well-formed text. It raises RecursionError past `room` levels."""
    if not isinstance(value, list | dict):
        return well_formed(value) if isinstance(value, str) else value
    if room == 0:
        raise RecursionError
    if isinstance(value, list):
        return [sound_copy(item, room - 1) for item in value]
    return {well_formed(key): sound_copy(item, room - 1) for key, item in value.items()}


def quoted_name(name: str) -> str:
    """A setting's name, cut where it stops looking like one: `api_key:secret` is a single name in YAML."""
    match = _NAME.match(name)
    start = match[0] if match else ""
    return repr(name if start == name else f"{start}...")


def validate(
    model: type[ModelT], data: Any, where: str | Callable[[Loc], str], *, typed: Mapping[Steps, str] | None = None
) -> ModelT:
    """The data as a model. `where` names its place, or finds the place of a path into it.

    `typed` has the spelling of unquoted YAML values, which is used where the model wants text.
    """
    locate = where if callable(where) else lambda _: where
    try:
        return model.model_validate(data)
    except ValidationError as error:
        findings = [(path_of(finding, data), finding) for finding in error.errors(include_url=False)]
    except InputError as error:
        raise InputError(f"{locate(())}: {error}") from None
    spelled: dict[Steps, str | int | None] = dict(corrections((finding for _, finding in findings), data))
    for path, finding in findings:
        if typed and path in typed and _wants_text(finding):
            spelled[path] = typed[path]
        elif _is_left_empty(model, path, finding):
            spelled[path] = None
    # Compared as text, since 4.0 equals 4.
    if spelled and repr(corrected := respelled(data, spelled)) != repr(data):
        rest = {path: text for path, text in (typed or {}).items() if path not in spelled}
        return validate(model, corrected, where, typed=rest)
    path, cause = _first_problem(model, findings)
    raise InputError(f"{locate(path)}: {_URL.sub('<URL>', cause)}")


def _wants_text(finding: Finding) -> bool:
    return finding["type"] in ("string_type", "path_type")


def _is_left_empty(model: type[BaseModel], path: Steps, finding: Finding) -> bool:
    """Whether this is an optional text with nothing after its name, which is as good as leaving it out."""
    is_empty_text = finding["input"] is None and _wants_text(finding)
    return bool(path) and is_empty_text and path[-1] in set(_names_at(model, path[:-1], optional=True))


def _first_problem(model: type[BaseModel], findings: Sequence[tuple[Steps, Finding]]) -> tuple[Steps, str]:
    # A misspelt name also makes the right one missing, so it goes first.
    for path, finding in findings:
        if finding["type"] in UNKNOWN_NAME:
            name, known = str(path[-1]), set(_names_at(model, path[:-1]))
            if name not in known:
                inside = f" in {_dotted(path[:-1])}" if path[:-1] else ""
                return path, f"unknown setting {quoted_name(name)}{inside}. {suggestion(name, known) if known else ''}"
    # Of the members of a union, the one that got furthest is the one that was meant.
    first = findings[0][0]
    path = max((path for path, _ in findings if path[: len(first)] == first), key=len)
    return path, _cause(path, [finding for at, finding in findings if at == path])


def _cause(path: Steps, findings: list[Finding]) -> str:
    finding = next((finding for finding in findings if _wanted_kind(finding) is None), findings[0])
    setting, value = _dotted(path) or "the content", finding["input"]
    if finding["type"] == "missing":
        return f"{setting} is missing."
    if finding["type"] == "string_pattern_mismatch" and not value.strip():
        return f"{setting} is empty."
    if _wanted_kind(finding):
        kinds = " or ".join(dict.fromkeys(filter(None, map(_wanted_kind, findings))))
        hint = " Put it in quotes." if _wants_text(finding) and isinstance(value, int | float) else ""
        return f"{setting} should be {kinds}, not {_described(value, setting)}.{hint}"
    message = re.sub(r"^(Value error|Assertion failed), ", "", finding["msg"]).rstrip(".")
    if message.startswith("Input should"):
        known = choices(finding)
        hint = suggestion(value, known) if known and isinstance(value, str) else ""
        hint = f" {hint}" if hint.endswith("?") else ""
        return f"{setting}{message.removeprefix('Input')}, not {_described(value, setting)}.{hint}"
    message += "" if message.endswith("?") else "."
    return f"{setting}: {message}" if path else message


def _wanted_kind(finding: Finding) -> str | None:
    return _KINDS.get(re.sub(r"_(type|parsing|from_float)$", "", finding["type"]))


def _described(value: Any, setting: str) -> str:
    if value is None:
        return "empty"
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float):
        return "a mapping" if isinstance(value, Mapping) else "a list"
    if _HARMLESS.fullmatch(str(value)) and not _SECRET_SETTING.search(setting):
        return repr(value)
    return "this text" if isinstance(value, str) else "this number"


def _dotted(path: Steps) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{quoted_name(step)[1:-1]}" for step in path)
    return "".join(steps).removeprefix(".")


def _names_at(annotation: Any, path: Steps, optional: bool = False) -> Iterator[str]:
    """The names of the settings that a value of this type may have at the path, or only of those with a default."""
    if fields := _fields(annotation):
        if not path:
            yield from (name for name, info in fields.items() if not (optional and info.is_required()))
        elif isinstance(path[0], str) and path[0] in fields:
            yield from _names_at(fields[path[0]].annotation, path[1:], optional)
    # A collection takes one step of the path. A union or `Annotated` takes none.
    elif (steps := hasattr(get_origin(annotation), "__len__")) <= len(path):
        for argument in get_args(annotation):
            yield from _names_at(argument, path[steps:], optional)


def _fields(annotation: Any) -> dict[str, FieldInfo]:
    if not isinstance(annotation, type):
        return {}
    if issubclass(annotation, BaseModel):
        return {info.alias or name: info for name, info in annotation.model_fields.items()}
    if is_dataclass(annotation) or issubclass(annotation, dict):
        with suppress(NameError):
            return {name: FieldInfo.from_annotation(hint) for name, hint in get_type_hints(annotation).items()}
    return {}
