"""The settings of a run of service procedures, and of the three tasks."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from attrition.core.settings import Whole
from attrition.scenarios.procedures.own_tools import ToolMapping
from attrition.scenarios.procedures.rendering import FORMATS, Format, format_named
from attrition.scenarios.procedures.schema import LANGUAGES, Language
from attrition.scenarios.settings import MAX_TURNS, NAMES_CODE, Names, RunSettings


def _names(value: Any, everything: tuple[str, ...]) -> Any:
    """A list, or names between commas, or `all`. A name given twice counts once."""
    if isinstance(value, str):
        value = [value]
    if not isinstance(value, list | tuple) or not all(isinstance(entry, str) for entry in value):
        return value
    names = [name.strip().lower() for entry in value for name in entry.split(",") if name.strip()]
    return everything if names == ["all"] else list(dict.fromkeys(names))


OneFormat = Annotated[Format, BeforeValidator(lambda name: format_named(name) if isinstance(name, str) else name)]
Formats = Annotated[tuple[OneFormat, ...], BeforeValidator(lambda value: _names(value, FORMATS))]
Languages = Annotated[tuple[Language, ...], BeforeValidator(lambda value: _names(value, LANGUAGES))]


class PolicyScenario(RunSettings):
    policies: Path | None = None
    """A policy file or a folder of them. Without one, the built-in ABCD policies."""
    only: Names = ()
    languages: Languages = Field(("en",), min_length=1)


class ProcedureScenario(PolicyScenario):
    max_turns: Whole = Field(30, ge=1, le=MAX_TURNS)
    format: OneFormat = "nested"
    tools: Literal["native", "text", "own"] = "native"
    tool_map: dict[str, ToolMapping] = Field(default_factory=dict)
    seed_hook: Annotated[str | None, NAMES_CODE] = Field(None, pattern=r"^[^:]+:[^:]+$")


class TaskScenario(PolicyScenario):
    task: int | None = Field(None, ge=1, le=3)
    format: Formats = Field(("nested",), min_length=1)
    top_k: Whole = Field(1, ge=1)
    method: Literal["direct", "entailment"] = "direct"
    released: Path | None = None

    @model_validator(mode="after")
    def _formats_differ(self) -> Self:
        if len(set(self.format)) < len(self.format):
            raise ValueError("a format is named twice")
        return self
