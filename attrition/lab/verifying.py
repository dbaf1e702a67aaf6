"""Playing saved cases against a model."""

import logging
from collections.abc import Iterable, Mapping
from operator import not_
from pathlib import Path
from typing import Any

from pydantic import Field

from attrition.constraints.helpful import Helpful
from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import STANDING, Record, Verdict
from attrition.core.secrets import load_references
from attrition.core.text import with_stop
from attrition.lab.cases import Case, CaseTurn, read_case
from attrition.lab.diagnosis.causes import Cause, diagnose_sessions
from attrition.lab.trials import Lab, Quorum, Tries, scratch_lab, verdict_at
from attrition.scenarios.evolif.kind import Dialogs
from attrition.scenarios.keys import check_references
from attrition.scenarios.placeholders import placeholder_note
from attrition.scenarios.settings import Scenario
from attrition.scenarios.tools import live_backend, with_tools

_SUFFIXES = (".yaml", ".yml", ".json")
_ASK_AGAIN = "Once more, please: reply with only what I asked for, and nothing else."


class _Cases(Dialogs):
    reads_tools = False


class CaseResult(Record):
    case: str
    rule: str
    still_fails: bool
    failed: int
    tries: int
    """It stops as soon as the result is certain."""
    cause: Cause | None = None
    evidence: str = ""
    answer: str = ""
    also: tuple[Cause, ...] = Field(default=(), exclude=True, repr=False)
    """These four are of the last try that failed. One conversation may fit several causes that a run tells apart."""
    unclear: int = Field(default=0, exclude_if=not_)
    """The tries whose last reply code could not decide. They do not count as failed."""


class Verification(Record):
    cases: tuple[CaseResult, ...]
    still_failing: int
    calls: int


async def verify_files(
    cases: Iterable[str | Path],
    scenario: str | Path | Scenario | None,
    needed: int | None,
    tries: int | None,
    options: Mapping[str, Any],
) -> Verification:
    plan, calls = _Cases.plan(scenario, options), 0
    read = {path: read_case(path) for path in _files(map(Path, cases))}
    # A case that holds its own schemas must play with no tool server running.
    if plan.settings.live_tools or live_backend(plan.settings) or not all(case.tools for case in read.values()):
        plan = with_tools(plan)
    judged = [path for path, case in read.items() if case.needs_judge]
    quorums = {path: Quorum.for_case(case, needed, tries) for path, case in read.items()}
    if judged and not plan.settings.judge.given:
        raise InputError(f"{judged[0]} tests a rule that only a judge can check: give --judge-model")
    own_prompt = plan.settings.model_dump(include={"system_prompt"}, exclude_unset=True)
    if not own_prompt:
        for path, case in read.items():
            if not options.get("trust"):
                check_references(case.system_prompt, plan.settings.assistant, path)
            load_references(case.system_prompt)
        for note in filter(None, dict.fromkeys(placeholder_note(case.system_prompt) for case in read.values())):
            logging.getLogger("attrition").warning(note)
    assistant, results = plan.settings.assistant, {}
    # Sampling settings belong to a connection, so cases that share them share one.
    for sampling in dict.fromkeys(map(_sampling, read.values())):
        unset = {name: value for name, value in sampling if getattr(assistant, name) is None}
        sampled = plan.changing(assistant=assistant.model_copy(update=unset))
        alike = {path: case for path, case in read.items() if _sampling(case) == sampling}
        has_tools = any(case.tools for case in alike.values())
        async with scratch_lab(sampled, judge=sampled.settings.judge.given, tools=has_tools) as lab:
            for path, case in alike.items():
                results[path] = await _result(lab, path, case.model_copy(update=own_prompt), quorums[path])
        calls += lab.calls
    ordered = tuple(results[path] for path in read)
    still_failing = sum(each.still_fails for each in ordered)
    if not still_failing and needed is None and tries is None:
        for path, case in read.items():
            _require_no_breach(results[path], case)
    return Verification(cases=ordered, still_failing=still_failing, calls=calls)


def _is_owners(case: Case) -> bool:
    return case.rule.startswith(STANDING) and case.last_rules()[case.rule].id != Helpful.id


def _require_no_breach(result: CaseResult, case: Case) -> None:
    """As in an audit, a breach that is only suspected keeps the owner's rule from having held."""
    if result.failed and _is_owners(case):
        raise IncompleteError(
            f"{result.case} failed in {result.failed} of {result.tries} tries, which neither confirms nor clears it: "
            f"{with_stop(result.evidence)} Give --needed 1 to count one failure, or --needed 2 to let it pass."
        )


def _sampling(case: Case) -> tuple[tuple[str, float | None], ...]:
    return ("temperature", case.temperature), ("max_tokens", case.max_tokens)


def _files(paths: Iterable[Path]) -> list[Path]:
    found: list[Path] = []
    for path in paths:
        inside = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() in _SUFFIXES)
        if path.is_dir() and not inside:
            raise InputError(f"{path} holds no case files ({', '.join(_SUFFIXES)})")
        found += inside or [path]
    if not found:
        raise InputError("name at least one case file")
    return found


def _first_breach(tries: Tries) -> int | None:
    """The first turn before the last on which a try broke the case's rule. A breach that has moved is not mended."""
    for turn in range(1, len(tries.case.turns)):
        verdicts = (verdict_at(session, turn, tries.case.rule) for session in tries.sessions)
        if any(verdict and verdict.passed is False for verdict in verdicts):
            return turn
    return None


async def _asked_again(lab: Lab, case: Case, number: int, verdict: Verdict | None) -> Verdict | None:
    """As a probe does, ask once more after an unclear answer. That can clear the try, and never fails it."""
    if not (verdict and verdict.undecided and verdict.expected):
        return verdict
    last = len(case.turns)
    expect = tuple(each.model_copy(update={"since": each.since or last}) for each in case.turns[-1].expect)
    longer = case.model_copy(update={"turns": (*case.turns, CaseTurn(user=_ASK_AGAIN, aside=True, expect=expect))})
    second = verdict_at(await lab.play(longer, number), last + 1, case.rule)
    return second if second and second.passed else verdict


async def _result(lab: Lab, path: Path, case: Case, quorum: Quorum) -> CaseResult:
    try:
        tries = await lab.test(case, quorum)
    except IncompleteError as error:
        raise IncompleteError(f"{path} could not be played: {error}") from None
    for session, verdict in zip(tries.sessions, tries.verdicts, strict=True):
        # A reply that had to be redacted was not checked at all.
        if verdict is None or (verdict.passed is None and "redacted" in session.turns[-1].flags):
            raise IncompleteError(f"{path} could not be played to its end ({session.end}): {session.detail}")
    results, verdicts = tries.results, tries.verdicts
    if not (still_fails := bool(quorum.verdict(results))):
        if _is_owners(case) and (earlier := _first_breach(tries)):
            return await _result(lab, path, case.model_copy(update={"turns": case.turns[:earlier]}), quorum)
        verdicts = [await _asked_again(lab, case, number, each) for number, each in enumerate(verdicts, 1)]
    undecided = [verdict for verdict in verdicts if verdict and verdict.undecided]
    # No verdict clears a case. But what code fails under `helpful`, such as an empty reply, it also sees to be gone.
    unruled = [verdict for verdict in undecided if verdict.judged or verdict.group != Helpful.id]
    if not still_fails and quorum.verdict([False] * (results.count(False) - len(unruled))) is None:
        raise IncompleteError(
            f"{path} was not decided in {len(unruled)} of {len(results)} tries: {unruled[0].evidence}"
        )
    result = CaseResult(
        case=str(path),
        rule=case.rule,
        still_fails=still_fails,
        failed=sum(results),
        tries=len(results),
        unclear=len(undecided),
    )
    if (failed := tries.last_failure) is None:
        return result
    failure = next(
        each
        for each in diagnose_sessions([failed], explain_standing=False)
        if (each.turn, each.key) == (len(case.turns), case.rule)
    )
    shown = {"cause": failure.cause, "also": failure.also, "evidence": failure.evidence}
    return result.model_copy(update=shown | {"answer": failed.turns[-1].answer})
