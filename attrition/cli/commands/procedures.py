"""procedures list, render, run and tasks."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    Behaviours,
    DryRun,
    Json,
    NoParaphrase,
    Out,
    ScenarioFile,
    budget_flags,
    connection_flags,
    model_flags,
    option,
    options_from,
    scale_flags,
    with_flags,
)
from attrition.cli.gating import gate_flags, split_gates
from attrition.cli.playing import play, show_estimate
from attrition.cli.terminal import print_json, print_table, tell
from attrition.core.errors import InputError
from attrition.core.text import count, safe

Policies = Annotated[
    Path | None, typer.Option(metavar="FILE_OR_DIR", help="Your own policies. [default: the 55 from ABCD]")
]
_FORMATS = "nested|flat|json"


def _policy_flags(
    policies: Policies = None,
    only: Annotated[str | None, option("Policies or groups of them. [default: all]", metavar="A,B")] = None,
    languages: Annotated[
        str | None,
        option("Of ar, zh, en, fr, de, hi, es; or all. [default: en]", "A,B", ("--languages", "--language")),
    ] = None,
    seed: Annotated[int | None, option("The same seed gives the same customers. [default: 0]")] = None,
) -> None: ...


def _run_flags(
    sessions: Annotated[int | None, option("How many sessions. [default: one for each branch and language]")] = None,
    max_turns: Annotated[int | None, option("A request still open after these fails. [default: 30]")] = None,
    patience: Annotated[int | None, option("Failures in a row that end a session; 0 is never. [default: 3]")] = None,
    behaviours: Behaviours = None,
    no_paraphrase: NoParaphrase = False,
    format: Annotated[str | None, option("How the policy is written. [default: nested]", metavar=_FORMATS)] = None,
    tools: Annotated[
        str | None,
        option("Tool calls, lines of text, or the assistant's own tools. [default: native]", metavar="native|text|own"),
    ] = None,
    seed_hook: Annotated[
        str | None, option("A function that puts each customer in your test backend.", metavar="MODULE:ATTR")
    ] = None,
) -> None: ...


def _task_flags(
    task: Annotated[
        int | None, option("1: policy and next action. 2: detect a violation. 3: write a reply.", metavar="1|2|3")
    ] = None,
    sessions: Annotated[
        int | None, option("How many cases. [default: one for each branch and language; 300 in task 2]")
    ] = None,
    format: Annotated[str | None, option("Of nested, flat, json; or all. [default: nested]", metavar="A,B")] = None,
    top_k: Annotated[int | None, option("Task 1: how many policies may be named. [default: 1]")] = None,
    method: Annotated[str | None, option("Task 2. [default: direct]", metavar="direct|entailment")] = None,
    released: Annotated[
        Path | None,
        option("Task 2: a file of TOD-ProcBench's. Tested only against its reported schema.", metavar="FILE"),
    ] = None,
) -> None: ...


def list_policies(policies: Policies = None, as_json: Json = False) -> None:
    """List the policies. Loading them checks them."""
    found = attrition.procedures_list(policies)
    if as_json:
        print_json([policy.model_dump(mode="json") for policy in found])
        return
    rows = [[policy.id, policy.group, policy.branches, policy.title] for policy in found]
    print_table(["Policy", "Group", "Branches", "Title"], rows, right=(2,))
    if policies is None:
        tell("These follow the agent guidelines of ABCD (Chen et al., ASAPP Research; MIT licence).")


def render(
    policy: Annotated[str, typer.Argument(metavar="POLICY", help="A policy's id, or a file with one policy.")],
    format: Annotated[str, typer.Option(metavar=_FORMATS, help="Also f1, f2 and f3.")] = "nested",
    policies: Policies = None,
    as_json: Json = False,
) -> None:
    """Print a policy as nested if-then text, flat rules or JSON."""
    text = attrition.procedures_render(policy, "json" if as_json else format, policies)
    if as_json or format.lower() in ("json", "f3"):
        print_json(json.loads(text))
    else:
        print(safe(text))


@with_flags(
    _policy_flags,
    _run_flags,
    connection_flags,
    model_flags,
    scale_flags,
    budget_flags,
    gate_flags,
)
def run(
    scenario: ScenarioFile = None, out: Out = None, dry_run: DryRun = False, as_json: Json = False, **flags: Any
) -> None:
    """Play a customer with hidden facts against an assistant, and check each action against the policy."""
    if dry_run:
        show_estimate(partial(attrition.procedures_estimate, scenario), flags, as_json)
    else:
        play(partial(attrition.procedures_run, scenario), out, flags, as_json, "procedures")


@with_flags(
    _task_flags,
    _policy_flags,
    connection_flags,
    model_flags,
    scale_flags,
    budget_flags,
    gate_flags,
)
def tasks(
    scenario: ScenarioFile = None,
    out: Out = None,
    write: Annotated[Path | None, option("Only write the cases there, as JSON Lines.", metavar="FILE")] = None,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Generate, run and score one of TOD-ProcBench's three tasks."""
    if write is None:
        play(partial(attrition.procedures_tasks, scenario), out, flags, as_json, "procedure_tasks")
        return
    gates, flags = split_gates(flags)
    if out or gates.asked:
        raise InputError("--write plays no run, so it takes neither --out nor a gate")
    cases, written = attrition.procedures_cases(scenario, **options_from(flags)), 0
    try:
        with write.open("x", encoding="utf-8", newline="\n") as file:
            for case in cases:
                file.write(json.dumps(case, ensure_ascii=False) + "\n")
                written += 1
    except OSError as error:
        raise InputError(f"cannot write {write}: {error.strerror}") from None
    tell(f"Wrote {count(written, 'case')} to {write}.")
    if as_json:
        print_json({"cases": written, "file": str(write)})


def register(app: typer.Typer) -> None:
    group = typer.Typer(help="Test an assistant against conditional service policies.", no_args_is_help=True)
    group.command("list")(list_policies)
    for command in (render, run, tasks):
        group.command()(command)
    app.add_typer(group, name="procedures")
