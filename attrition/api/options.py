"""The keyword arguments that the public functions share. They are the command line's flags."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, TypedDict

from attrition.core.errors import InputError


class ConnectionOptions(TypedDict, total=False):
    """How to reach the models, and how fast. These do not change what is played."""

    model: object
    """A name, or for the assistant itself a function, runnable, LangGraph app or `Target`."""
    base_url: str
    api_key_env: str
    api: Literal["chat", "responses"]
    timeout: float
    retries: int
    requests_per_minute: float
    user_model: object
    user_base_url: str
    user_api_key_env: str
    judge_model: object
    judge_base_url: str
    judge_api_key_env: str
    plugins: Sequence[str | Path]
    plugin_timeout: float
    concurrency: int
    workers: int
    scheduler: str
    max_tokens_total: int
    max_cost: float
    price: Mapping[str, float]
    live_tools: bool
    """Really call an MCP server's tools. It holds for this call only."""


class ResumeOptions(ConnectionOptions, total=False):
    max_calls: int
    """For an audit or a repair: the most calls in all, those that it has made included."""


class ModelOptions(ConnectionOptions, total=False):
    assistant: Mapping[str, Any]
    user: Mapping[str, Any]
    judge: Mapping[str, Any]
    system_prompt: str
    system_prompt_file: str | Path
    temperature: float
    max_tokens: int


class SessionOptions(ModelOptions, total=False):
    max_turns: int
    patience: int
    paraphrase: bool
    seed: int


class ScenarioOptions(ModelOptions, total=False):
    trust: bool
    """Let the scenario file read any file that it names, even as part of someone else's run."""


class ToolOptions(ScenarioOptions, total=False):
    tools: str | Path
    """A file of schemas, python:MODULE:ATTR, mcp:COMMAND or mcp:URL."""
    results: Sequence[Mapping[str, Any]]


class RunOptions(SessionOptions, ToolOptions, total=False):
    preset: Literal["paper", "support", "demo", "everyday"]
    sessions: int
    groups: Sequence[str]
    weights: Mapping[str, float]
    ranges: Mapping[str, Any]
    evolution: Mapping[str, float]
    scope: Literal["user", "system", "off"]
    standing_rules: Sequence[str | Mapping[str, Any]]
    questions: Sequence[str | Mapping[str, Any]]
    topics: str | Path
    personas: str | Path
    dialogs: str | Path
    skip_judged: bool
    strategy: Literal["evolve", "hunt"]
    generation_size: int
    behaviours: Sequence[str] | Mapping[str, Mapping[str, Any]]


class AuditOptions(ToolOptions, total=False):
    max_calls: int
    skip_judged: bool
    tasks: Sequence[Mapping[str, Any]]
    test_data: str | Path
    languages: Sequence[str]
    behaviours: Sequence[str] | Mapping[str, Mapping[str, Any]]
    seed: int
    standing_rules: Sequence[str | Mapping[str, Any]]
    questions: Sequence[str | Mapping[str, Any]]


class RepairOptions(ModelOptions, total=False):
    max_calls: int


class LimitsOptions(ScenarioOptions, total=False):
    up_to: int
    """The longest distance to try, in tokens."""
    only: str | Sequence[str]
    """The abilities to measure."""
    seed: int


def check_options(
    options: Mapping[str, object], command: str, keys: frozenset[str] = ModelOptions.__optional_keys__
) -> None:
    """For the commands that play single cases, and so have no workers and no budget."""
    allowed = keys - {"workers", "scheduler", "max_tokens_total", "max_cost"}
    take_only(options, allowed, f"{command} does not take")


def take_only(options: Mapping[str, object], allowed: frozenset[str], refusal: str) -> None:
    if extra := [name for name, value in options.items() if name not in allowed and value is not None]:
        raise InputError(f"{refusal} {extra[0]}; it takes {', '.join(sorted(allowed))}")
