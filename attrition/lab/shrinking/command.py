"""The work of `attrition shrink`: from a failed turn of a stored run to a case file."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from attrition.constraints.catalogue import constraint, quotes_reply
from attrition.core.errors import IncompleteError, InputError, suggestion
from attrition.core.records import Record
from attrition.core.text import with_stop
from attrition.lab.cases import Case, write_case
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.shrinking.candidates import is_earlier_showing, starting_points
from attrition.lab.shrinking.screening import ScreenedSearch
from attrition.lab.shrinking.source import Source, has_same_assistant, read_source
from attrition.lab.shrinking.wording import as_played
from attrition.lab.trials import Lab, Quorum, Tries, scratch_lab
from attrition.models.failures import BudgetSpent
from attrition.runner.locations import shareable_model
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.plans import Plan
from attrition.scoring.kinds import has_rule_stacks
from attrition.store.reader import Run, open_run

_log = logging.getLogger("attrition")
_UNCONFIRMED = "not yet confirmed on fresh replies"
_NO_CASE = "No case was written."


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


async def shrink_to_file(
    run: str | Path,
    session: int,
    turn: int,
    key: str | None,
    out: Path,
    *,
    quorum: Quorum,
    max_calls: int,
    trust: bool,
    options: Mapping[str, Any],
) -> Shrunk:
    _check_can_write(out)
    with open_run(run) as stored:
        if not kind_named(stored.manifest.kind).shrinkable:
            raise InputError(f"shrink takes conversations that change rules, and this is a {stored.manifest.kind} run")
        plan = live_plan(stored, options, trust=trust)
        failures = _failures_of(stored, session, turn)
        failure = _failure_at(failures, session, turn, key)
        kind_named(plan.kind).check_can_ask_again(plan, stored.session(session), turn)
        source = read_source(stored, stored.session(session), plan.settings, dict(plan.inputs))
        own_replies = has_same_assistant(stored, source.session, plan.settings)
    starts = starting_points(source, failure, *_earliest_showing(plan, source, failure, failures))
    judged = constraint(failure.group).judged or source.only_a_judge_saw(turn, failure.key)
    file, minimal = None, True
    try:
        async with scratch_lab(plan, max_calls, judge=judged) as lab:
            file = _CaseFile(out, failure, lab)
            if own_replies:
                lab.learn(as_played(source, turn, failure.key), source.session)
            await ScreenedSearch(lab, source, failure, quorum, file.keep, file.draft).run(starts)
    except BudgetSpent as error:
        if not (file and file.confirmed):
            out.unlink(missing_ok=True)
            raise IncompleteError(f"the failure is not confirmed yet: {error}; raise --max-calls") from None
        minimal = False
    except (IncompleteError, InputError) as error:
        saved = file.summary() if file else _NO_CASE
        raise (InputError if isinstance(error, InputError) else IncompleteError)(f"{error}\n{saved}") from None
    if (case := file.confirmed) is None:
        out.unlink(missing_ok=True)
    return Shrunk(
        turns_before=turn,
        turns_after=len(case.turns) if case else None,
        calls=lab.calls,
        case=str(out) if case else None,
        rule=failure.key,
        cause=failure.cause,
        minimal=bool(case) and minimal,
    )


@dataclass
class _CaseFile:
    """It is written as the search goes, so that an interrupt loses nothing. A draft never replaces a confirmed case."""

    path: Path
    failure: Failure
    lab: Lab
    confirmed: Case | None = None
    drafted: Case | None = None

    def keep(self, tries: Tries) -> None:
        assistant = self.lab.plan.settings.assistant
        # The name of an HTTP target is its address, which does not belong in a file that is shared.
        model = "the assistant" if assistant.http else shareable_model(assistant.name)
        self._write(tries.case, f"{model} failed it {sum(tries.results)} of {len(tries.results)} times")
        self._log_if_shorter(tries.case, self.confirmed, "It still fails")
        self.confirmed = tries.case

    def draft(self, case: Case) -> None:
        if self.confirmed is None:
            self._write(case, _UNCONFIRMED)
        self._log_if_shorter(case, self.drafted, "It seems to fail")
        self.drafted = case

    def summary(self) -> str:
        if self.confirmed:
            return f"The smallest case so far is in {self.path}."
        return f"The smallest case so far is in {self.path}, and is {_UNCONFIRMED}." if self.drafted else _NO_CASE

    def _write(self, case: Case, outcome: str) -> None:
        failure = self.failure
        what = f"{failure.cause.label.capitalize()}: {with_stop(failure.rule)}"
        note = f"{what} Shrunk from turn {failure.turn} of session {failure.session}; {outcome}."
        write_case(self.lab.standalone(case).model_copy(update={"note": note}), self.path)

    def _log_if_shorter(self, case: Case, before: Case | None, news: str) -> None:
        if before is None or len(case.turns) < len(before.turns):
            _log.info(f"{news} at turn {len(case.turns)}, after {self.lab.calls} calls.")


def _check_can_write(path: Path) -> None:
    """Checked before any call is paid for."""
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists, and is never overwritten; name a new file")
    try:
        # The folders are made only when there is a case to put in them.
        TemporaryFile(dir=next(folder for folder in path.absolute().parents if folder.exists())).close()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def _failures_of(run: Run, session: int, turn: int) -> list[Failure]:
    played = run.session(session).turns
    if not 1 <= turn <= len(played):
        raise InputError(f"session {session} has no turn {turn}; it has {len(played)}")
    # The whole run is read, because it settles the doubtful causes.
    every = diagnose_sessions(run.sessions(), explain_standing=has_rule_stacks(run.manifest.kind))
    return [failure for failure in every if failure.session == session]


def _failure_at(in_session: list[Failure], session: int, turn: int, key: str | None) -> Failure:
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


def _earliest_showing(plan: Plan[Any], source: Source, failure: Failure, in_session: list[Failure]) -> list[Failure]:
    """The first earlier turn that shows the same failure and can be asked again, if there is one."""
    for other in in_session:
        if is_earlier_showing(source, failure, other):
            with suppress(InputError):
                kind_named(plan.kind).check_can_ask_again(plan, source.session, other.turn)
                return [other]
    return []
