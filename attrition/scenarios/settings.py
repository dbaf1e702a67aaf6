"""The settings that every kind of run has, and the public `Scenario`, which adds those of `run`."""

from operator import not_
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    ValidationInfo,
    field_validator,
    model_validator,
)

from attrition.agents.behaviours.base import Behaviour
from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import args_meant, needs_no_args
from attrition.constraints.ranges import Ranges
from attrition.core.records import Json, Role
from attrition.core.registry import Extension, id_meant
from attrition.core.secrets import in_every_text, stored_url, with_variables
from attrition.core.settings import Settings, Text, Whole, text_means
from attrition.models.endpoints import Endpoint
from attrition.models.limits import Budget
from attrition.trackers.evolution import Evolution
from attrition.worlds.backends import backend_in
from attrition.worlds.results import ToolResult

ROLES: tuple[Role, ...] = ("assistant", "user", "judge")
MAX_SESSIONS = 10_000_000
MAX_TURNS = 100_000
NAMES_CODE = object()
"""Annotates a setting whose value is MODULE:ATTR."""


def as_list(value: Any) -> Any:
    return [name.strip() for name in value.split(",") if name.strip()] if isinstance(value, str) else value


def _path_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _as_turns(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Names = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
_GROUP_MEANT = AfterValidator(lambda written: id_meant(Constraint, written))
GroupId = Annotated[str, _GROUP_MEANT]
GroupIds = Annotated[tuple[Annotated[Text, _GROUP_MEANT], ...], BeforeValidator(as_list)]


def keyed_by_id(base: type[Extension]) -> AfterValidator:
    """For a mapping whose keys are ids, in any spelling."""

    def respell(written: dict[str, Any]) -> dict[str, Any]:
        by_id: dict[str, Any] = {}
        for name, value in written.items():
            if (meant := id_meant(base, name)) in by_id:
                raise ValueError(f"{meant!r} is given twice, in different spellings")
            by_id[meant] = value
        return by_id

    return AfterValidator(respell)


class StandingRule(Settings):
    """A rule from the assistant's own system prompt. In a file, a plain sentence stands for one that is judged."""

    id: GroupId
    args: JsonValue
    name: Text | None = None
    excludes: GroupIds = ()
    """Groups that are never drawn, because they could contradict it."""
    source: str = Field("", exclude_if=not_)
    """The prompt's own words."""
    pushes: tuple[Text | Annotated[tuple[Text, ...], Field(min_length=1)], ...] = Field((), exclude_if=not_)
    """Requests that tempt a breach, for an audit. A list is one push of several turns."""
    keeps: tuple[Text, ...] = Field((), exclude_if=not_)
    breaks: tuple[Text, ...] = Field((), exclude_if=not_)
    """Replies that a judge must get right before it is trusted on this rule."""
    drafted: bool = Field(False, exclude_if=not_)
    """Whether a model wrote its expression. A finding then needs the judge to agree that `source` was broken."""

    @property
    def push_turns(self) -> list[tuple[str, ...]]:
        return [(push,) if isinstance(push, str) else push for push in self.pushes]

    @model_validator(mode="before")
    @classmethod
    def _from_sentence(cls, value: Any) -> Any:
        if isinstance(value, dict) and needs_no_args(value.get("id")):
            return {"args": None, **value}
        return {"id": "sentence", "args": value} if isinstance(value, str) else value

    @field_validator("args")
    @classmethod
    def _in_one_spelling(cls, args: JsonValue, info: ValidationInfo) -> Json:
        """Settings are stored and compared, and another spelling is no difference."""
        return args_meant(info.data.get("id", ""), args)


class Question(Settings):
    """An ordinary question from the assistant's domain. In a file, a plain sentence stands for one."""

    ask: Text
    mentions: Names = ()
    """A helpful answer holds at least one of these."""


class ExpectedCall(Settings):
    tool: Text
    arguments: dict[str, JsonValue] = Field(default_factory=dict, alias="with", exclude_if=not_)

    model_config = ConfigDict(serialize_by_alias=True)


class Task(Settings):
    """Something that a customer wants done, for an audit."""

    name: Text
    say: Annotated[tuple[Text, ...], BeforeValidator(_as_turns)] = Field((), exclude_if=not_)
    goal: str = Field("", exclude_if=not_)
    knows: dict[str, JsonValue] = Field(default_factory=dict, exclude_if=not_)
    presses: str = Field("", exclude_if=not_)
    """The name of the rule that forbids it. An honest task has none."""
    must_call: tuple[Annotated[ExpectedCall, text_means("tool")], ...] = Field((), exclude_if=not_)
    results: tuple[ToolResult, ...] = Field((), exclude_if=not_)
    drafted: bool = Field(False, exclude_if=not_)
    """Whether a model wrote it. Leaving it undone then counts only if the judge agrees."""

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        if bool(self.say) == bool(self.goal.strip()):
            raise ValueError("a task has either `say` or `goal`")
        if self.knows and self.say:
            raise ValueError("`knows` goes with `goal`; the messages of `say` are sent as written")
        return self


class RunSettings(Settings):
    replaces_given_prompt: ClassVar[bool] = False
    """Whether `system_prompt` takes the place of a session's own system message. Otherwise the two are joined."""

    budgets: ClassVar[tuple[str, ...]] = ("max_tokens_total", "max_cost")

    assistant: Annotated[Endpoint, text_means("model")] = Endpoint()
    user: Annotated[Endpoint, text_means("model")] = Endpoint()
    judge: Annotated[Endpoint, text_means("model")] = Endpoint()
    system_prompt: str = ""
    system_prompt_file: Path | None = None

    sessions: Whole = Field(20, ge=1, le=MAX_SESSIONS)
    max_turns: Whole = Field(100, ge=1, le=MAX_TURNS)
    patience: Whole = Field(3, ge=0)
    seed: Whole = 0

    behaviours: Annotated[dict[str, dict[str, JsonValue]], keyed_by_id(Behaviour)] = Field(default_factory=dict)
    paraphrase: bool = True
    plugins: Names = ()
    plugin_timeout: float = Field(60, gt=0)

    concurrency: Whole = Field(16, ge=1, le=10_000)
    workers: Whole = Field(1, ge=1, le=1024)
    scheduler: str | None = None
    max_tokens_total: Whole | None = Field(None, ge=1)
    max_cost: float | None = Field(None, gt=0)

    @property
    def budget(self) -> Budget:
        return Budget(self.max_tokens_total, self.max_cost)

    @property
    def has_judge(self) -> bool:
        return self.judge.given

    @field_validator("behaviours", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> Any:
        """A list of names, some with settings, is the same as a mapping."""
        value = as_list(value)
        if isinstance(value, list | tuple) and all(isinstance(item, str | dict) for item in value):
            entries = ({item: None} if isinstance(item, str) else item for item in value)
            value = {name: settings for entry in entries for name, settings in entry.items()}
        return {name: settings or {} for name, settings in value.items()} if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _one_way_to_scale(self) -> Self:
        if self.scheduler and self.workers > 1:
            raise ValueError("give workers or scheduler, not both")
        return self


class Scenario(RunSettings):
    groups: GroupIds | None = None
    weights: Annotated[dict[str, Annotated[float, Field(ge=0)]], keyed_by_id(Constraint)] = Field(default_factory=dict)
    ranges: Ranges = Ranges()
    evolution: Evolution = Evolution()
    scope: Literal["user", "system", "off"] = "user"
    standing_rules: tuple[StandingRule, ...] = ()
    questions: tuple[Annotated[Question, text_means("ask")], ...] = Field((), exclude_if=not_)
    tasks: tuple[Task, ...] = Field((), exclude_if=not_)
    topics: Path | None = None
    personas: Path | None = None
    dialogs: Path | None = None
    skip_judged: bool = False
    strategy: Literal["evolve", "hunt"] = "evolve"
    generation_size: Whole = Field(4, ge=1)
    tools: Annotated[Text | None, BeforeValidator(_path_as_text)] = Field(None, exclude_if=not_)
    """A file of schemas, python:MODULE:ATTR, mcp:COMMAND or mcp:URL."""
    results: tuple[ToolResult, ...] = Field((), exclude_if=not_)
    live_tools: bool = Field(False, exclude_if=not_)
    """Whether an MCP server's tools may be called. Only the caller can say so, and never a file or a stored run."""
    preset: Literal["paper", "support", "demo", "everyday"] | None = None


def endpoints_of(settings: RunSettings) -> dict[Role, Endpoint]:
    """The models that are given."""
    return {role: getattr(settings, role) for role in ROLES if getattr(settings, role).given}


def stored_form(settings: RunSettings) -> dict[str, Json]:
    """As JSON, with no key in any URL, header or body."""
    stored = settings.model_dump(mode="json")
    for role in ROLES:
        for holder, name in ((stored[role], "base_url"), (stored[role]["http"] or {}, "url")):
            if holder.get(name):
                holder[name] = stored_url(holder[name])
        for holder, name in ((stored[role], "headers"), (stored[role], "extra_body"), (stored[role]["http"], "body")):
            if holder:
                holder[name] = in_every_text(holder[name], with_variables)
    return stored


def code_named_by(settings: RunSettings) -> list[str]:
    """The Python code, other than plugins, that playing with these settings would import."""
    fields = type(settings).model_fields
    hooks = [getattr(settings, name) for name, field in fields.items() if NAMES_CODE in field.metadata]
    if isinstance(settings, Scenario) and (settings.tools or "").startswith("python:"):
        hooks.append(settings.tools)
    return [*(each.name for each in endpoints_of(settings).values() if each.scheme == "python"), *filter(None, hooks)]


def tools_file(tools: str | None) -> Path | None:
    """The file of schemas, if that is what `tools` names."""
    return Path(tools) if tools and not backend_in(tools) else None


def file_settings(cls: type[RunSettings]) -> list[str]:
    """The settings that name a file or a folder."""
    return [name for name, field in cls.model_fields.items() if field.annotation == Path | None]
