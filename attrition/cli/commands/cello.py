"""cello score and cello run."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import attrition
from attrition.cli.flags import (
    DryRun,
    Json,
    Out,
    ScenarioFile,
    budget_flags,
    connection_flags,
    model_flags,
    scale_flags,
    with_flags,
)
from attrition.cli.gating import gate_flags
from attrition.cli.playing import play, show_estimate
from attrition.cli.terminal import console, plain, print_json, print_table, say, tell
from attrition.core.text import count

if TYPE_CHECKING:
    from attrition.scenarios.cello.scores import CelloScores, SampleName

Data = Annotated[
    Path | None, typer.Option(metavar="PATH", help="A file or folder of samples. [default: the English pack]")
]
_MOST_NAMED = 20


def score(
    answers: Annotated[Path, typer.Option(metavar="PATH", help="One model's answers: a folder, a file or a run.")],
    data: Data = None,
    as_published: Annotated[
        bool, typer.Option("--as-published", help="Keep the defects of CELLO's scorer, for the paper's numbers.")
    ] = False,
    worst: Annotated[int, typer.Option(min=0, metavar="N", help="Show the N lowest answers with evidence.")] = 0,
    as_json: Json = False,
) -> None:
    """Score stored answers by task, criterion, group and overall."""
    scores = attrition.cello_score(answers, data=data, as_published=as_published)
    if as_json:
        print_json(scores)
    else:
        _print_scores(scores)
        _print_worst(scores, worst)
    for remark in _remarks(scores):
        tell(remark)


def _print_scores(scores: "CelloScores") -> None:
    from attrition.scenarios.cello.metrics import shown, task_table

    mode = "as published" if scores.as_published else "with the scorer's defects corrected"
    console().print(plain(f"{scores.answered} of {count(scores.samples, 'sample')} answered, scored {mode}", "bold"))
    table = task_table(scores)
    groups = dict.fromkeys(task.group for task in scores.tasks.values())
    rows = [
        *table.rows,
        (),
        *(("All tasks", group, "", shown(getattr(scores, group))) for group in groups),
        ("Overall", "", scores.samples, *map(shown, (scores.overall, *scores.criteria.values()))),
    ]
    print_table(table.columns, rows, right=range(2, len(table.columns)))


def _print_worst(scores: "CelloScores", how_many: int) -> None:
    from attrition.constraints.grade import mean
    from attrition.scenarios.cello.grading.rubric import TITLES

    graded = [row for row in scores.rows if row.scores]
    for row in sorted(graded, key=lambda row: mean(row.scores.values()) or 0)[:how_many]:
        say(f"{row.file}, row {row.row}: {row.id}", "bold")
        for criterion, value in row.scores.items():
            say(f"  {value:.3f} {TITLES[criterion]}: {row.evidence[criterion]}")


def _remarks(scores: "CelloScores") -> Iterator[str]:
    if scores.missing:
        yield f"{count(len(scores.missing), 'missing answer')}:{_named(scores.missing)}"
    if scores.unmatched:
        yield f"{count(len(scores.unmatched), 'answer')} to no sample, left out:{_named(scores.unmatched)}"
    if scores.duplicates:
        fate = "counted as published" if scores.as_published else "left out"
        yield f"{count(len(scores.duplicates), 'repeated answer')}, {fate}:{_named(scores.duplicates)}"
    yield from scores.notes


def _named(names: Sequence["SampleName"]) -> str:
    lines = [f"{name.file}: {name.id}" for name in names[:_MOST_NAMED]]
    if len(names) > _MOST_NAMED:
        lines.append(f"and {len(names) - _MOST_NAMED} more, which --json names")
    return "".join(f"\n  {line}" for line in lines)


@with_flags(connection_flags, model_flags, scale_flags, budget_flags, gate_flags)
def run(
    scenario: ScenarioFile = None,
    data: Data = None,
    sessions: Annotated[int | None, typer.Option(help="Ask only so many samples, spread over the tasks.")] = None,
    out: Out = None,
    dry_run: DryRun = False,
    as_json: Json = False,
    **flags: Any,
) -> None:
    """Ask a model each sample, then score its answers."""
    if dry_run:
        show_estimate(partial(attrition.cello_estimate, scenario, data=data, sessions=sessions), flags, as_json)
    else:
        play(partial(attrition.cello_run, scenario, data=data, sessions=sessions), out, flags, as_json, "cello")


def register(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Graded scores for complex instructions (CELLO).")
    for command in (run, score):
        group.command()(command)
    app.add_typer(group, name="cello")
