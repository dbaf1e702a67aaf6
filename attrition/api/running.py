"""Playing new sessions."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from attrition.api.options import RunOptions
from attrition.constraints.catalogue import quotes_reply
from attrition.constraints.witness import find_witness
from attrition.core.errors import IncompleteError, InputError
from attrition.core.threads import blocking
from attrition.lab.diagnosis.weaknesses import with_weaknesses
from attrition.models.connecting import connect
from attrition.models.endpoints import Endpoint
from attrition.models.targets.base import Request, Target
from attrition.runner.baseline import with_baseline
from attrition.runner.estimating import Estimate, estimate_of
from attrition.runner.launching import launch, play_in_memory
from attrition.runner.progress import OnProgress
from attrition.scenarios.evolif.formats import check_has_none, dialog_files, write_numbered
from attrition.scenarios.evolif.kind import Evolve, Unchecked
from attrition.scenarios.settings import Scenario, endpoints_of
from attrition.scoring.summary import Summary

_log = logging.getLogger("attrition")


async def arun(
    scenario: str | Path | Scenario | None = None,
    *,
    out: str | Path | None = None,
    baseline: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[RunOptions],
) -> Summary:
    """Play sessions against an assistant, save them in `out`, and score them. Options override the scenario.

    A run that an endpoint or a budget stops returns too, with `complete` false. A wrong setting raises `InputError`.
    `baseline` is the run that `gate` will be given. If another version played it, its stored messages are sent.
    """
    plan = with_baseline(Evolve.plan(scenario, options), baseline, options)
    return with_weaknesses(await launch(plan, out, on_progress))


run = blocking(arun)


async def aestimate(scenario: str | Path | Scenario | None = None, **options: Unpack[RunOptions]) -> Estimate:
    """What `run` would use if every session played to its end. No model is called, and nothing is saved."""
    return await estimate_of(Evolve.plan(scenario, options))


estimate = blocking(aestimate)


class _Witness(Target):
    async def reply(self, request: Request) -> str:
        return find_witness(request.rules) or ""


async def agenerate(
    scenario: str | Path | Scenario | None = None,
    *,
    out: str | Path,
    on_progress: OnProgress | None = None,
    **options: Unpack[RunOptions],
) -> list[Path]:
    """Write the messages that `run` would send as `dialog_N.jsonl`, calling no assistant and no judge."""
    check_has_none(Path(out), "dialog")
    plan = Evolve.plan(scenario, options, judged_later=True)
    if plan.kind != Evolve.id:
        raise InputError("generate draws dialogs with no assistant, so it takes neither --dialogs nor --strategy")
    if plan.settings.behaviours or any(map(quotes_reply, plan.settings.groups or ())):
        plan = plan.noting("Messages that depend on replies are written for an assistant that always passes.")
    for note in plan.notes:
        _log.warning(note)
    settings = plan.settings.model_copy(
        update={"assistant": Endpoint(model="object:witness"), "judge": Endpoint(), "patience": 0}
    )
    async with connect(endpoints_of(settings), {**plan.objects, "assistant": _Witness()}) as targets:
        played = await play_in_memory(replace(plan, kind=Unchecked.id, settings=settings), targets, on_progress)
    with played:
        if unfinished := [number for number, end in played.ends().items() if not end.complete]:
            raise IncompleteError(
                f"no dialog was written: session {unfinished[0]}: {played.session(unfinished[0]).detail}"
            )
        if fallbacks := sum("fallback" in turn.flags for session in played.sessions() for turn in session.turns):
            _log.warning(f"{fallbacks} of the messages are templates, because no paraphrase of them was faithful.")
        return write_numbered(Path(out), "dialog", dialog_files(played.sessions))


generate = blocking(agenerate)
