"""Tool schemas: reading them as providers list them, and refusing a call that does not fit."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from jsonschema import Draft7Validator, Draft202012Validator
from jsonschema.exceptions import SchemaError, ValidationError, best_match
from jsonschema.protocols import Validator
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from attrition.core.errors import InputError, suggestion
from attrition.core.files import read_document
from attrition.core.records import Json, ToolCall, arguments_of
from attrition.worlds.base import NoResult, Schema
from attrition.worlds.results import ToolResult, refusal

_ARGUMENTS_ARE_UNDER = ("parameters", "input_schema", "inputSchema")
"""OpenAI's name, Anthropic's and MCP's."""


def read_schemas(path: Path) -> list[Schema]:
    """The file holds a list of tools, or a request or an MCP response that has one under `tools`."""
    document = read_document(path)
    listed, place = document.data, list[str | int]()
    for wrapper in ("result", "tools"):
        if isinstance(listed, dict) and wrapper in listed:
            listed, place = listed[wrapper], [*place, wrapper]
    if not isinstance(listed, list):
        raise InputError(f"{document.where(place)}: expected a list of tools, as OpenAI, Anthropic or MCP list them")
    return checked_schemas(listed, str(path), [document.where([*place, index]) for index in range(len(listed))])


def checked_schemas(listed: Sequence[Json], source: str, places: Sequence[str] = ()) -> list[Schema]:
    """The tools in the form of OpenAI's chat API. `places` say where each was written."""
    if not listed:
        raise InputError(f"{source} has no tools")
    schemas: dict[str, Schema] = {}
    for tool, place in zip(listed, places or [source] * len(listed), strict=True):
        function = _function(tool, place)
        if function["name"] in schemas:
            raise InputError(f"{place}: two tools are named {function['name']!r}")
        schemas[function["name"]] = {"type": "function", "function": function}
    return list(schemas.values())


def _function(tool: Json, place: str) -> dict[str, Json]:
    written = tool.get("function", tool) if isinstance(tool, Mapping) else None
    if not (isinstance(written, Mapping) and isinstance(name := written.get("name"), str) and name):
        raise InputError(f"{place}: a tool needs a `name`. Leave out a provider's built-in tools, such as web search.")
    parameters = next((written[key] for key in _ARGUMENTS_ARE_UNDER if written.get(key)), None)
    parameters = parameters or {"type": "object", "properties": {}}
    if not isinstance(parameters, Mapping) or parameters.get("type", "object") != "object":
        raise InputError(f"{place}: the parameters of {name} must be a JSON Schema of the type `object`")
    try:
        _validator(parameters)
    except SchemaError as error:
        raise InputError(f"{place}: the schema of {name} is wrong at {error.json_path}: {error.message}") from None
    optional = {key: written[key] for key in ("description", "strict") if written.get(key)}
    return {"name": name, **optional, "parameters": dict(parameters)}


def _validator(parameters: Mapping[str, Json]) -> Validator:
    cls = validator_for(parameters, default=Draft202012Validator)
    try:
        cls.check_schema(dict(parameters))
    except SchemaError:
        # Many generators write draft 7 and do not say so.
        (cls := Draft7Validator).check_schema(dict(parameters))
    # With a registry of its own, it fetches no reference.
    return cls(parameters, registry=Registry())


class CallValidator:
    """It is made for every trial, so each tool's validator waits until it is needed."""

    def __init__(self, schemas: Sequence[Schema]) -> None:
        self._parameters = {each["function"]["name"]: each["function"]["parameters"] for each in schemas}
        self._validators: dict[str, Validator] = {}

    def _errors(self, tool: str, arguments: Json) -> list[ValidationError]:
        if tool not in self._validators:
            self._validators[tool] = _validator(self._parameters[tool])
        return list(self._validators[tool].iter_errors(arguments))

    def refusal_of(self, call: ToolCall) -> str | None:
        """The error that a server gives for this call, or None if it would take it."""
        if call.name not in self._parameters:
            return refusal(f"Unknown tool: {call.name}")
        if (arguments := arguments_of(call)) is None:
            return refusal(f"Invalid arguments for {call.name}: they are not a JSON object")
        try:
            error = best_match(self._errors(call.name, arguments))
        except Unresolvable as missing:
            raise NoResult(call, f"its schema refers to {missing.ref}, which is not part of it") from None
        return error and refusal(f"Invalid arguments for {call.name}: {_described(error)}")

    def problem_with(self, entry: ToolResult) -> str:
        """Why no call could ever fit this entry. Empty if one could."""
        if entry.tool is None:
            return ""
        if entry.tool not in self._parameters:
            return f"there is no tool {entry.tool!r}. {suggestion(entry.tool, self._parameters)}"
        parameters = self._parameters[entry.tool]
        known = parameters.get("properties", {})
        if known and not parameters.get("additionalProperties") and (unknown := sorted(entry.when.keys() - known)):
            return f"{entry.tool} has no argument {unknown[0]!r}. {suggestion(unknown[0], known)}"
        try:
            # `when` names only some arguments, so what is wrong with them as a whole does not count.
            error = best_match(each for each in self._errors(entry.tool, entry.when) if each.path)
        except Unresolvable:
            return ""
        if error is None:
            return ""
        needs_quotes = error.validator_value == "string" and isinstance(error.instance, int | float)
        hint = f" Write it in quotes: {json.dumps(str(error.instance))}." if needs_quotes else ""
        return f"no call to {entry.tool} can have this `when`. {_described(error)}.{hint}"


def _described(error: ValidationError) -> str:
    return f"{error.json_path.removeprefix('$.')}: {error.message}" if error.path else error.message
