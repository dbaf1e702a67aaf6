"""Playing on from a record: resume and fork."""

from pathlib import Path
from typing import Unpack

from attrition.api.options import ResumeOptions, SessionOptions, take_only
from attrition.audit.kind import Auditing
from attrition.audit.repair.kind import Repairing
from attrition.audit.repair.starting import resume_repair
from attrition.audit.starting import resume_audit
from attrition.core.errors import InputError
from attrition.core.threads import blocking
from attrition.lab.diagnosis.weaknesses import with_weaknesses
from attrition.memory.campaign import resume_limits
from attrition.memory.kind import Measuring
from attrition.runner.continuing import fork_run, resume_run
from attrition.runner.progress import OnProgress
from attrition.scoring.summary import Summary
from attrition.store.reader import open_run


async def aresume(
    run: str | Path, *, trust: bool = False, on_progress: OnProgress | None = None, **options: Unpack[ResumeOptions]
) -> Summary:
    """Finish an incomplete run with its stored settings. Only calls that were in flight are made again.

    `trust` lets a run from another installation use this machine's keys, variables and code, for this call only.
    """
    take_only(options, ResumeOptions.__optional_keys__, "resume cannot change")
    with open_run(run) as stored:
        kind = "" if stored.manifest.lineage else stored.manifest.kind
    if go_on := {Auditing.id: resume_audit, Repairing.id: resume_repair}.get(kind):
        refusal = f"{'an audit' if kind == Auditing.id else 'a repair'} does not take"
        take_only(options, ResumeOptions.__optional_keys__ - {"workers", "scheduler"}, refusal)
        return await go_on(Path(run), options, trust, on_progress)
    if options.get("max_calls") is not None:
        raise InputError("--max-calls is for audits and repairs; this run takes --max-tokens-total and --max-cost")
    if kind == Measuring.id:
        take_only(options, ResumeOptions.__optional_keys__ - {"workers", "scheduler"}, "limits does not take")
        return await resume_limits(Path(run), options, trust, on_progress)
    return with_weaknesses(await resume_run(Path(run), options, trust, on_progress))


resume = blocking(aresume)


async def afork(
    run: str | Path,
    *,
    session: int,
    turn: int,
    out: str | Path | None = None,
    message: str | None = None,
    trust: bool = False,
    on_progress: OnProgress | None = None,
    **options: Unpack[SessionOptions],
) -> Summary:
    """Keep a session's turns before `turn` in a new run, and play on from there.

    `message` replaces that turn's wording. If it does not state the turn's change, the change is not made.
    """
    take_only(options, SessionOptions.__optional_keys__, "fork cannot change")
    if message is not None and not message.strip():
        raise InputError("the message is empty")
    return with_weaknesses(await fork_run(Path(run), session, turn, message, out, options, trust, on_progress))


fork = blocking(afork)
