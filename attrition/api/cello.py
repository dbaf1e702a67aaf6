"""CELLO: graded scores for complex instructions."""

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from attrition.api.options import ScenarioOptions
from attrition.core.errors import InputError
from attrition.core.threads import blocking
from attrition.scenarios.cello.answers import Answer, load_answers, score_answers
from attrition.scenarios.cello.kind import Cello
from attrition.scenarios.cello.loading import load_samples
from attrition.scenarios.cello.metrics import answered_turn, run_scores
from attrition.scenarios.cello.sample import CelloSample, stored_samples
from attrition.scenarios.cello.scores import CelloScores, Headline, SampleName
from attrition.scoring.summary import Summary
from attrition.store.reader import is_run, open_run, tables_of

if TYPE_CHECKING:
    from attrition.runner.estimating import Estimate
    from attrition.runner.progress import OnProgress
    from attrition.scenarios.settings import Scenario


class CelloSummary(Headline, Summary):
    """A run's summary, with the headline fields of `CelloScores`."""

    missing: tuple[SampleName, ...]


def cello_score(answers: str | Path, *, data: str | Path | None = None, as_published: bool = False) -> CelloScores:
    """Score stored answers: a folder or file of them, or a CELLO run.

    The samples are those in `data`; without it, the run's own, or else the English pack. `as_published` keeps the
    defects of CELLO's own scorer, and so gives the numbers of its paper.
    """
    given = None if data is None else load_samples(Path(data))
    asked, found = _from_run(Path(answers)) if is_run(Path(answers)) else ([], load_answers(Path(answers)))
    scores = score_answers(given or asked or load_samples(), found, as_published=as_published)
    if scores.unmatched and not scores.answered:
        hint = " Name their samples with --data." if data is None else ""
        raise InputError(
            f"{answers}: no answer belongs to a sample of {data or 'the English pack'}; "
            f"the first has the id {scores.unmatched[0].id!r}.{hint}"
        )
    return scores


def _from_run(path: Path) -> tuple[list[CelloSample], list[Answer]]:
    with open_run(path) as run:
        if run.manifest.kind != Cello.id:
            raise InputError(f"{path} was not made by `cello run`. Score it with `attrition score`.")
        samples, asked, answers = stored_samples(tables_of(run).inputs()), [], []
        for session in run.sessions():
            asked.append(sample := samples[session.number])
            if turn := answered_turn(session):
                # As in CELLO's own result files, so that `as_published` treats both alike.
                history = (*sample.history, (turn.user_message, turn.answer))
                answers.append(Answer(sample.id, turn.answer, sample.file, session.number, history))
    return asked, answers


async def acello_run(
    scenario: "str | Path | Scenario | None" = None,
    *,
    data: str | Path | None = None,
    sessions: int | None = None,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    on_progress: "OnProgress | None" = None,
    **options: Unpack[ScenarioOptions],
) -> CelloSummary:
    """Ask an assistant the samples in `data`, or else the English pack, save the run in `out`, and score it.

    Each sample is one session. `sessions` asks only so many, spread over the tasks.
    """
    # They import the whole engine, which scoring does not need.
    from attrition.runner.baseline import with_baseline
    from attrition.runner.launching import launch

    plan = Cello.plan(scenario, {**options, "sessions": sessions}, None if data is None else Path(data))
    plan = with_baseline(plan, baseline, options)
    summary = await launch(plan, out, on_progress)
    with open_run(summary.run) as run:
        scores = run_scores(run.sessions(), plan.inputs)
    return CelloSummary.model_validate(dict(scores) | dict(summary))


cello_run = blocking(acello_run)


async def acello_estimate(
    scenario: "str | Path | Scenario | None" = None,
    *,
    data: str | Path | None = None,
    sessions: int | None = None,
    **options: Unpack[ScenarioOptions],
) -> "Estimate":
    """What `cello_run` would use. No model is called."""
    from attrition.runner.estimating import estimate_of

    return await estimate_of(
        Cello.plan(scenario, {**options, "sessions": sessions}, None if data is None else Path(data))
    )


cello_estimate = blocking(acello_estimate)
