"""The public names and the commands, described as data."""

import dataclasses
import inspect
import re
import typing

from pydantic import BaseModel

import attrition
import attrition.testing
from tests.release.pinned import as_set
from tests.support.command import cli

MODULES = {"attrition": attrition, "attrition.testing": attrition.testing}
# Programs build these, so they may gain no required field. The other classes are only handed to programs.
BUILT_BY_PROGRAMS = {
    *("Change", "Check", "Draft", "Draw", "FakeAssistant", "Instruction", "Message", "Proposal", "Reading", "Reply"),
    *("Request", "Rule", "Scenario", "Session", "ToolCall", "Topic", "Turn", "Usage", "Verdict", "View", "Behaviour"),
}


def public(name):
    module, _, member = name.rpartition(".")
    return getattr(MODULES[module], member)


def public_names():
    return [f"{name}.{member}" for name, module in MODULES.items() for member in sorted(module.__all__)]


def describe(name):
    value = public(name)
    return _class(value) if inspect.isclass(value) else _function(value)


def _function(function):
    parameters = list(inspect.signature(function).parameters.values())
    named = [each for each in parameters if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)]
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    keywords = {each.name for each in named}
    for each in parameters:
        if each.kind is each.VAR_KEYWORD and typing.get_origin(each.annotation) is typing.Unpack:
            keywords |= set(typing.get_args(each.annotation)[0].__annotations__)
    return {
        "async": inspect.iscoroutinefunction(function),
        "positions": {name: at for at, name in enumerate(positional)},
        "keywords": as_set(keywords),
        "required": as_set(each.name for each in named if each.default is each.empty),
    }


def _class(cls):
    inherited = {name for base in (BaseModel, Exception, str) if issubclass(cls, base) for name in dir(base)}
    members = {name: getattr(cls, name) for name in dir(cls) if not name.startswith("_") and name not in inherited}
    found = {
        "attributes": as_set({*members, *_fields(cls)}),
        "methods": {name: _function(value) for name, value in members.items() if _is_method(value)},
    }
    if cls.__name__ in BUILT_BY_PROGRAMS and issubclass(cls, BaseModel):
        found["required"] = as_set(name for name, field in cls.model_fields.items() if field.is_required())
    elif cls.__name__ in BUILT_BY_PROGRAMS:
        found |= {part: value for part, value in _function(cls).items() if part in ("positions", "required")}
    return {part: value for part, value in found.items() if value or part == "required"}


def _is_method(value):
    return inspect.isfunction(value) or inspect.ismethod(value)


def _fields(cls):
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls) if not field.name.startswith("_")]
    return cls.model_fields if issubclass(cls, BaseModel) else ()


def newly_required(then, now, path=""):
    """Arguments and fields that a program written against the release does not give."""
    found = [f"{path} needs {name}" for name in now.get("required", ()) if name not in then.get("required", ())]
    for name, method in then.get("methods", {}).items():
        found += newly_required(method, now["methods"][name], f"{path}.{name}")
    return found


def help_of(command):
    """A command's subcommands and flags, read from its help. A flag maps to whether it takes a value."""
    result = cli(*command.split(), "--help")
    assert result.code == 0, result.err
    flags, required = {}, []
    for entry in re.split(r"(?m)^(?=  -)", result.out.partition("\nCommands:")[0])[1:]:
        spellings, value = re.match(r"  (-[\w-]+(?:(?:, | / )-[\w-]+)*)( \S)?", entry).groups()
        flags |= dict.fromkeys(re.split(", | / ", spellings), bool(value))
        required += [spellings] * ("required]" in entry)
    commands = re.findall(r"(?m)^  (\w[\w-]*)", result.out.partition("\nCommands:")[2])
    return {"commands": as_set(commands), "flags": flags, "required": as_set(required)}


def commands(under=""):
    yield under
    for name in help_of(under)["commands"]:
        yield from commands(f"{under} {name}".strip())
