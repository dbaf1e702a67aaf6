"""`diagnose --confirm`: asking a failed turn's rules again in a fresh turn, to tell forgetting from inability."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any

from attrition.constraints.catalogue import quotes_reply
from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import Turn
from attrition.lab.cases import Case
from attrition.lab.diagnosis.causes import Cause, Failure, reconsidered
from attrition.lab.diagnosis.replies import survives_a_cut
from attrition.lab.diagnosis.topics import Triggers
from attrition.lab.diagnosis.weaknesses import weakness_of
from attrition.lab.shrinking.source import Source, read_source
from attrition.lab.shrinking.wording import fresh_case
from attrition.lab.trials import scratch_lab
from attrition.runner.lanes import in_lanes
from attrition.runner.stored_plans import live_plan
from attrition.scenarios.kinds import kind_named
from attrition.scoring.results import Results

Place = tuple[int, int, str]
"""A session and a turn. A turn's rules are asked together, and each expectation by itself, under its key."""


async def confirmed(
    results: Results, failures: Sequence[Failure], max_calls: int, trust: bool, options: Mapping[str, Any]
) -> tuple[list[Failure], int, str]:
    """The failures with their confirmations, the calls made, and any error that ended the work."""
    if max_calls < 1:
        raise InputError("--max-calls must be at least 1")
    run = results.run
    if run is None or not kind_named(results.kind).shrinkable:
        raise InputError(f"--confirm needs a run whose conversations change rules, and {results.path} is not one")
    plan = live_plan(run, options, trust=trust)

    @cache
    def source(session: int) -> Source:
        return read_source(run, run.session(session), plan.settings, dict(plan.inputs))

    cases: dict[Place, Case] = {}
    cost = 0
    for failure in _in_order(failures):
        place = _place(failure)
        rules = source(failure.session).turn(failure.began).instruction.rules
        if not failure.expected_by and any(quotes_reply(rule.id) for rule in rules):
            continue
        case = fresh_case(source(failure.session), failure.began, failure.key)
        # One reply serves all of a turn's failures, and is judged if any of them needs that.
        extra = case.calls_from() - (cases[place].calls_from() if place in cases else 0)
        if extra > 0 and cost + extra <= max_calls:
            cases[place], cost = case, cost + extra
        if cost == max_calls:
            break
    fresh: dict[Place, Turn] = {}
    calls, stopped = 0, ""
    if cases:
        async with scratch_lab(plan, max_calls, judge=any(case.needs_judge for case in cases.values())) as lab:

            async def ask_afresh(place: Place) -> None:
                if turns := (await lab.play(cases[place], 1)).turns:
                    fresh[place] = turns[0]

            try:
                await in_lanes(list(cases), plan.settings.concurrency, ask_afresh)
            except IncompleteError as error:
                stopped = str(error)
            calls = lab.calls
    triggers = Triggers()
    for session in results.sessions():
        triggers.count(session)
    marked = (_with(failure, fresh.get(_place(failure))) for failure in failures)
    return [reconsidered(failure, triggers) for failure in marked], calls, stopped


def _place(failure: Failure) -> Place:
    return failure.session, failure.began, failure.key if failure.expected_by else ""


def _in_order(failures: Sequence[Failure]) -> list[Failure]:
    """One from each weakness in turn, so that a small budget reaches them all."""
    queues = defaultdict(list)
    for failure in failures:
        if failure.began == failure.turn and failure.rule and failure.cause != Cause.NO_WITNESS:
            queues[weakness_of(failure)].append(failure)
    return [failure for row in zip_longest(*queues.values()) for failure in row if failure]


def _with(failure: Failure, fresh: Turn | None) -> Failure:
    passed = next((verdict.passed for verdict in fresh.verdicts if verdict.key == failure.key), None) if fresh else None
    # A reply that was cut off shows nothing about ability.
    if fresh is None or passed is None or (not passed and _was_cut(failure, fresh)):
        return failure
    # With nothing to remember, it was chance or wording.
    if passed and (not failure.distance if failure.expected_by else failure.began == 1):
        return failure
    return failure.model_copy(update={"confirmed": "memory" if passed else "ability"})


def _was_cut(failure: Failure, fresh: Turn) -> bool:
    rules = fresh.instruction.rules
    rule = next(rule for rule in rules if rule.key == failure.key)
    return "truncated" in fresh.flags and not survives_a_cut(rule, rules)
