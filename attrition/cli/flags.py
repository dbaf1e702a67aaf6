"""Flags that several commands share. Each group is a signature, and `with_flags` adds it to a command."""

import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from attrition.core.errors import InputError, suggestion

Command = TypeVar("Command", bound=Callable[..., None])

RunFolder = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
ScenarioFile = Annotated[Path | None, typer.Argument(metavar="[SCENARIO.yaml]", help="Settings. Flags override them.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document and nothing else.")]
Out = Annotated[Path | None, typer.Option(metavar="RUN", help="A new folder for the run. [default: under runs/]")]
OneSession = Annotated[int | None, typer.Option("--session", help="Only this session.")]
Trust = Annotated[
    bool,
    typer.Option("--trust", help="Let a scenario or someone else's run use the files, code and keys that it names."),
]
Plugins = Annotated[
    list[str] | None,
    typer.Option("--plugin", metavar="FILE_OR_MODULE", help="Load behaviours or constraints. Repeats."),
]
Behaviours = Annotated[
    list[str] | None, typer.Option("--behaviour", "--behavior", metavar="NAME", help="Add a user behaviour. Repeats.")
]
By = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME",
        help="Add a table by group, depth, turn, age, change, move, rule, behaviour, distance, tokens or survival. "
        "Repeats.",
    ),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only estimate the calls, tokens and cost. No model is called.")
]
SkipJudged = Annotated[bool, typer.Option("--skip-judged", help="Leave out constraints that need a judge.")]
NoParaphrase = Annotated[
    bool, typer.Option("--no-paraphrase", help="Send template messages as they are, even with a user model.")
]


def option(help_text: str, metavar: str | None = None, names: tuple[str, ...] = ()) -> Any:
    return typer.Option(*names, help=help_text, metavar=metavar, show_default=False)


def connection_flags(
    model: Annotated[str | None, option("A model's name, local:HUB_ID_OR_FOLDER or python:MODULE:ATTR.")] = None,
    base_url: Annotated[str | None, option("An OpenAI-compatible endpoint. [default: $OPENAI_BASE_URL]", "URL")] = None,
    api_key_env: Annotated[str | None, option("The variable with its key. [default: OPENAI_API_KEY]", "NAME")] = None,
    api: Annotated[str | None, option("Which of OpenAI's APIs it has. [default: chat]", "chat|responses")] = None,
    timeout: Annotated[
        float | None, option("For one try of a call to the assistant. [default: 180]", "SECONDS")
    ] = None,
    retries: Annotated[int | None, option("After a temporary failure of the assistant. [default: 12]")] = None,
    requests_per_minute: Annotated[
        float | None, typer.Option("--requests-per-minute", "--rpm", help="At the assistant's endpoint.")
    ] = None,
    price: Annotated[
        str | None, option("The assistant's, for a million tokens. [default: its list price]", "INPUT,OUTPUT")
    ] = None,
    user_model: Annotated[
        str | None, option("A model that rewords the user's messages, and serves behaviours.")
    ] = None,
    user_base_url: Annotated[str | None, option("[default: the assistant's]", "URL")] = None,
    user_api_key_env: Annotated[str | None, option("The variable with its key.", "NAME")] = None,
    judge_model: Annotated[str | None, option("A model that grades what code cannot check.")] = None,
    judge_base_url: Annotated[str | None, option("[default: the assistant's]", "URL")] = None,
    judge_api_key_env: Annotated[str | None, option("The variable with its key.", "NAME")] = None,
    plugins: Plugins = None,
    plugin_timeout: Annotated[float | None, option("For one call of a plugin's code. [default: 60]", "SECONDS")] = None,
    concurrency: Annotated[int | None, option("Sessions at once. [default: 16]")] = None,
) -> None: ...


def scale_flags(
    workers: Annotated[int | None, option("Processes on this machine. [default: 1]")] = None,
    scheduler: Annotated[str | None, option("A Dask cluster to play on.", "ADDRESS")] = None,
) -> None: ...


def call_budget_flags(
    max_calls: Annotated[
        int | None, option("The most calls of an audit, to all models together. [default: 300, or 40 a rule]")
    ] = None,
) -> None: ...


def budget_flags(
    max_tokens_total: Annotated[int | None, option("Stop, resumably, after this many tokens.")] = None,
    max_cost: Annotated[float | None, option("Stop, resumably, after this cost.")] = None,
) -> None: ...


def model_flags(
    system_prompt_file: Annotated[
        Path | None, typer.Option("--system-prompt", metavar="FILE", help="The assistant's own system prompt.")
    ] = None,
    temperature: Annotated[float | None, option("[default: not sent]")] = None,
    max_tokens: Annotated[int | None, option("For one reply. [default: not sent]")] = None,
) -> None: ...


def live_tools_flags(
    live_tools: Annotated[
        bool, typer.Option("--live-tools", help="Really call the MCP server's tools, which the assistant may misuse.")
    ] = False,
) -> None: ...


def tools_flags(
    tools: Annotated[
        str | None, option("Tools to offer: a file of schemas, python:MODULE:ATTR, mcp:COMMAND or mcp:URL.", "SOURCE")
    ] = None,
) -> None: ...


def session_flags(
    max_turns: Annotated[int | None, option("The most turns in a session. [default: 100]")] = None,
    patience: Annotated[int | None, option("Failures in a row that end a session; 0 is never. [default: 3]")] = None,
    seed: Annotated[int | None, option("The same seed gives the same messages. [default: 0]")] = None,
) -> None: ...


def batch_flags(
    sessions: Annotated[int | None, option("How many sessions. [default: 20]")] = None,
    behaviours: Behaviours = None,
    no_paraphrase: NoParaphrase = False,
) -> None: ...


def protocol_flags(
    preset: Annotated[str | None, option("A built-in scenario to start from.", "everyday|paper|support|demo")] = None,
    groups: Annotated[
        str | None, option("Constraint ids to draw from. [default: all that can be checked]", "A,B")
    ] = None,
    topics: Annotated[Path | None, option("Your own topics: JSON Lines, CSV or YAML.", "FILE")] = None,
    personas: Annotated[Path | None, option("Your own personas: JSON Lines, CSV or YAML.", "FILE")] = None,
    dialogs: Annotated[Path | None, option("Play every dialog_N.jsonl there as written.", "DIR")] = None,
    skip_judged: SkipJudged = False,
    strategy: Annotated[str | None, option("hunt looks for weaknesses. [default: evolve]", "evolve|hunt")] = None,
) -> None: ...


def _scenario_flags(trust: Trust = False) -> None: ...


def with_flags(*groups: Callable[..., None]) -> Callable[[Command], Command]:
    """The command gets these groups' flags in its `**flags`, and `--trust` if it reads a scenario."""

    def extend(command: Command) -> Command:
        sources: list[Callable[..., None]] = [command, *groups]
        if "scenario" in inspect.signature(command).parameters:
            sources.append(_scenario_flags)
        every = [each for source in sources for each in inspect.signature(source).parameters.values()]
        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in every if each.kind is not each.VAR_KEYWORD]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in parameters}
        return command

    return extend


def tables_named(by: list[str] | None) -> list[str]:
    from attrition.scoring.breakdowns import DIMENSIONS

    tables, known = [name.strip().lower() for names in by or () for name in names.split(",")], [*DIMENSIONS, "survival"]
    if unknown := [name for name in tables if name not in known]:
        raise InputError(f"--by: there is no table {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return tables


def options_from(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that were given, as the library's keyword arguments."""
    options = {name: value for name, value in flags.items() if value is not None and value is not False and value != []}
    if options.pop("no_paraphrase", False):
        options["paraphrase"] = False
    if "price" in options:
        prices = options["price"].split(",")
        if len(prices) != 2:
            raise InputError("--price takes two numbers for a million tokens, such as 2.5,10")
        options["price"] = dict(zip(("input", "output"), prices, strict=True))
    return options
