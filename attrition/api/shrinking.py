"""Shrinking a failure to a small case."""

import logging
from pathlib import Path
from tempfile import TemporaryFile
from typing import Unpack

from attrition.api.options import ModelOptions, check_options
from attrition.constraints.catalogue import constraint, quotes_reply
from attrition.core.blocking import blocking
from attrition.core.errors import IncompleteError, InputError, suggestion
from attrition.core.records import Record
from attrition.core.words import with_stop
from attrition.lab.cases import Case, write_case
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.shrinking.search import Shrinker
from attrition.lab.shrinking.source import has_same_assistant, read_source
from attrition.lab.shrinking.wording import as_played
from attrition.lab.trials import Quorum, Tries, scratch_lab
from attrition.models.failures import BudgetSpent
from attrition.runner.locations import shareable_model
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.kinds import kind_named
from attrition.scoring.kinds import has_rule_stacks
from attrition.store.reader import Run, open_run

_log = logging.getLogger("attrition")
_UNCONFIRMED = "not yet confirmed on fresh replies"


class Shrunk(Record):
    turns_before: int
    turns_after: int | None
    """None if the failure did not come again, and no case was written."""
    calls: int
    case: str | None
    rule: str
    cause: Cause
    minimal: bool
    """Whether the search ran to its end: no one turn, topic or rule could be taken out."""


async def ashrink(
    run: str | Path,
    *,
    session: int,
    turn: int,
    out: str | Path,
    rule: str | None = None,
    needed: int | None = None,
    tries: int | None = None,
    max_calls: int = 400,
    trust: bool = False,
    **options: Unpack[ModelOptions],
) -> Shrunk:
    """Remove turns, topics and rules while the same rule fails at the last turn for the same cause.

    The case must fail `needed` times in `tries` (2 in 3) on fresh replies. If the search is stopped, `out` may hold
    one that has not yet done so, and its note then says that.
    """
    check_options(options, "shrink")
    quorum, path = Quorum.of(needed, tries), _free(Path(out))
    with open_run(run) as stored:
        if not kind_named(stored.manifest.kind).shrinkable:
            raise InputError(f"shrink takes conversations that change rules, and this is a {stored.manifest.kind} run")
        plan = live_plan(stored, options, trust=trust)
        failure = _failure_at(stored, session, turn, rule)
        kind_named(plan.kind).check_can_ask_again(plan, stored.session(session), turn)
        source = read_source(stored, stored.session(session), plan.settings, dict(plan.inputs))
        own_replies = has_same_assistant(stored, source.session, plan.settings)
    kept: list[Case] = []
    drafts: list[Case] = []
    # The name of an HTTP target is its address, which does not belong in a file that is shared.
    model = "the assistant" if plan.settings.assistant.http else shareable_model(plan.settings.assistant.name)

    origin = (
        f"{failure.cause.label.capitalize()}: {with_stop(failure.rule)} Shrunk from turn {turn} of session {session}"
    )

    def save(case: Case, outcome: str) -> None:
        write_case(case.model_copy(update={"note": f"{origin}; {outcome}."}), path)

    def keep(confirmed: Tries) -> None:
        case, results = confirmed.case, confirmed.results
        save(case, f"{model} failed it {sum(results)} of {len(results)} times")
        if not kept or len(case.turns) < len(kept[-1].turns):
            _log.info(f"It still fails at turn {len(case.turns)}, after {lab.calls} calls.")
        kept.append(case)

    def draft(case: Case) -> None:
        if not kept:
            save(case, _UNCONFIRMED)
        if not drafts or len(case.turns) < len(drafts[-1].turns):
            _log.info(f"It seems to fail at turn {len(case.turns)}, after {lab.calls} calls.")
        drafts.append(case)

    spent = None
    try:
        judged = constraint(failure.group).judged or source.only_a_judge_saw(turn, failure.key)
        async with scratch_lab(plan, max_calls, judge=judged) as lab:
            if own_replies:
                lab.learn(as_played(source, turn, failure.key), source.session)
            await Shrinker(lab, source, failure, quorum, keep, draft).run()
    except BudgetSpent as error:
        spent = error
    except (IncompleteError, InputError) as error:
        saved = f"The smallest case so far is in {path}" if kept or drafts else "No case was written"
        saved += f", and is {_UNCONFIRMED}" if drafts and not kept else ""
        raise (InputError if isinstance(error, InputError) else IncompleteError)(f"{error}\n{saved}.") from None
    if drafts and not kept:
        path.unlink(missing_ok=True)
    if spent and not kept:
        raise IncompleteError(f"the failure is not confirmed yet: {spent}; raise --max-calls")
    return Shrunk(
        turns_before=turn,
        turns_after=len(kept[-1].turns) if kept else None,
        calls=lab.calls,
        case=str(path) if kept else None,
        rule=failure.key,
        cause=failure.cause,
        minimal=bool(kept) and not spent,
    )


shrink = blocking(ashrink)


def _free(path: Path) -> Path:
    """Checked before any call is paid for."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and is never overwritten; name a new file")
    try:
        # The folders are made only when there is a case to put in them.
        TemporaryFile(dir=next(folder for folder in path.absolute().parents if folder.exists())).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    return path


def _failure_at(run: Run, session: int, turn: int, key: str | None) -> Failure:
    played = run.session(session).turns
    if not 1 <= turn <= len(played):
        raise InputError(f"session {session} has no turn {turn}; it has {len(played)}")
    every = diagnose_sessions(run.sessions(), explain_standing=has_rule_stacks(run.manifest.kind))
    in_session = [failure for failure in every if failure.session == session]
    failures = {failure.key: failure for failure in in_session if failure.turn == turn}
    if not failures:
        others = ", ".join(dict.fromkeys(str(failure.turn) for failure in in_session)) or "none"
        raise InputError(f"turn {turn} of session {session} did not fail. Its failed turns: {others}")
    if key is not None and key not in failures:
        raise InputError(f"no rule {key!r} failed at turn {turn}. {suggestion(key, failures)}")
    # The one that broke last is what this turn adds.
    failure = failures[key] if key else max(failures.values(), key=lambda f: (not quotes_reply(f.group), f.began))
    if failure.cause == Cause.NO_WITNESS:
        raise InputError(f"turn {turn}'s rules have no witness, so its failure may not be the assistant's")
    if quotes_reply(failure.group):
        raise InputError(f"a {failure.group} rule is about one stored reply, so it cannot be tried on fresh ones")
    if key is None and len(failures) > 1:
        _log.warning(f"{', '.join(failures)} failed; shrinking for {failure.key}. Choose another with --rule.")
    return failure
