"""Pydantic's findings as one message that names place, setting and cause, and no secret."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from pydantic import BaseModel, ValidationError

from attrition._errors import InputError, suggestion
from attrition.scenarios.files._places import Loc, Steps, quoted_name

ModelT = TypeVar("ModelT", bound=BaseModel)
Finding = Mapping[str, Any]

_UNKNOWN = ("extra_forbidden", "unexpected_keyword_argument")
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
        findings = [(_path(finding, data), finding) for finding in error.errors(include_url=False)]
    except InputError as error:
        raise InputError(f"{locate(())}: {error}") from None
    spelled = {path: typed[path] for path, finding in findings if typed and path in typed and _wants_text(finding)}
    spelled |= {path: choice for path, finding in findings if (choice := _choice_meant(finding))}
    if spelled and (respelled := _respelled(data, (), spelled)) != data:
        rest = {path: text for path, text in (typed or {}).items() if path not in spelled}
        return validate(model, respelled, where, typed=rest)
    path, cause = _first_problem(model, findings)
    raise InputError(f"{locate(path)}: {_URL.sub('<URL>', cause)}")


def _wants_text(finding: Finding) -> bool:
    return finding["type"] in ("string_type", "path_type")


def _choices(finding: Finding) -> list[str]:
    return re.findall(r"'([^']*)'", finding["msg"]) if finding["type"] in ("literal_error", "enum") else []


def _choice_meant(finding: Finding) -> str | None:
    """The choice that differs from the value only in case, width or a final stop."""
    if not isinstance(value := finding["input"], str) or finding["loc"][-1:] == ("[key]",):
        return None
    plain = unicodedata.normalize("NFKC", value).strip().rstrip(".").lower()
    return plain if plain != value and plain in _choices(finding) else None


def _respelled(value: Any, path: Steps, spelled: Mapping[Steps, str]) -> Any:
    if isinstance(value, dict):
        return {key: _respelled(item, (*path, key), spelled) for key, item in value.items()}
    if isinstance(value, list):
        return [_respelled(item, (*path, index), spelled) for index, item in enumerate(value)]
    return spelled.get(path, value)


def _path(finding: Finding, data: Any) -> Steps:
    """The finding's path into the data, without the labels that pydantic adds for members of a union."""
    path, loc = [], finding["loc"]
    named = finding["type"] in ("missing", *_UNKNOWN)
    for step in loc[:-1] if named else loc:
        is_item = isinstance(data, list | tuple) and isinstance(step, int) and step < len(data)
        if is_item or (isinstance(data, Mapping) and step in data):
            path.append(step)
            data = data[step]
    return (*path, *loc[-1:]) if named else tuple(path)


def _first_problem(model: type[BaseModel], findings: Sequence[tuple[Steps, Finding]]) -> tuple[Steps, str]:
    # A misspelt name also makes the right one missing, so it goes first.
    for path, finding in findings:
        if finding["type"] in _UNKNOWN:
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
    if _wanted_kind(finding):
        kinds = " or ".join(dict.fromkeys(filter(None, map(_wanted_kind, findings))))
        hint = " Put it in quotes." if _wants_text(finding) and isinstance(value, int | float) else ""
        return f"{setting} should be {kinds}, not {_described(value, setting)}.{hint}"
    message = re.sub(r"^(Value error|Assertion failed), ", "", finding["msg"]).rstrip(".")
    if message.startswith("Input should"):
        choices = _choices(finding)
        hint = suggestion(value, choices) if choices and isinstance(value, str) else ""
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


def _names_at(annotation: Any, path: Steps) -> Iterator[str]:
    """The names of the settings that a value of this type may have at the path."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if fields := _fields(annotation):
        if not path:
            yield from fields
        elif isinstance(path[0], str) and path[0] in fields:
            yield from _names_at(fields[path[0]], path[1:])
    elif origin is Annotated:
        yield from _names_at(arguments[0], path)
    elif hasattr(origin, "__len__"):
        for argument in arguments if path else ():
            yield from _names_at(argument, path[1:])
    else:
        for argument in arguments:
            yield from _names_at(argument, path)


def _fields(annotation: Any) -> dict[str, Any]:
    if not isinstance(annotation, type):
        return {}
    if issubclass(annotation, BaseModel):
        return {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
    if is_dataclass(annotation) or issubclass(annotation, dict):
        with suppress(NameError):
            return get_type_hints(annotation)
    return {}
