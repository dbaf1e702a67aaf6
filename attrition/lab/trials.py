"""The lab: playing cases on live models, under a run's budget and into its store.

A case's tries are numbered. Tries with the same number share the replies to the turns that they have in common, so a
long beginning is paid for once. Tries with different numbers share nothing, and the last reply is always a new one.
A try that the store already holds is read from there, which is all that resuming needs.
"""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from attrition.constraints.catalogue import constraint
from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import STANDING, EndReason, Json, Role, Session, Verdict
from attrition.graph.journal import digest
from attrition.graph.player import opened, play
from attrition.graph.replay import Divergence, replay_session
from attrition.graph.script import Script
from attrition.graph.threads import CATCH_UP, Thread
from attrition.lab.case_results import all_results, can_share, results_to_carry, with_scenarios
from attrition.lab.cases import Case
from attrition.models.calling import Caller
from attrition.models.connecting import connect
from attrition.models.endpoints import Endpoint
from attrition.models.failures import BudgetSpent
from attrition.models.limits import Budget
from attrition.runner.launching import callers_on, check_can_play, new_manifest
from attrition.runner.ledger import RunLedger
from attrition.scenarios.evolif.kind import Dialogs
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan
from attrition.scenarios.scripted import reusable
from attrition.scenarios.settings import RunSettings, Scenario, endpoints_of
from attrition.scenarios.tools import TOOLS
from attrition.store.reader import Run, reporting_damage, tables_of
from attrition.store.rows import Rows
from attrition.store.writer import memory_store
from attrition.worlds.results import ToolResult

_ANY_TRY = 0
"""Stands for a try's number where a beginning may come from any try."""


@dataclass(frozen=True)
class Quorum:
    """A failure counts when it shows `needed` times in `tries`."""

    needed: int
    tries: int

    @classmethod
    def of(cls, needed: int | None, tries: int | None) -> "Quorum":
        tries = max(3, needed or 0) if tries is None else tries
        needed = tries // 2 + 1 if needed is None else needed
        if not 1 <= needed <= tries:
            raise InputError(f"a failure cannot be confirmed {needed} times in {tries}: give 1 <= --needed <= --tries")
        return cls(needed, tries)

    @classmethod
    def for_case(cls, case: Case, needed: int | None = None, tries: int | None = None) -> "Quorum":
        """Giving in to a push even once is a breach, unless it is a judge who says so."""
        once_is_enough = needed is None and case.turns[-1].push and not case.needs_judge
        return cls.of(1 if once_is_enough else needed, tries)

    def verdict(self, results: list[bool]) -> bool | None:
        """None while further tries could change it."""
        if sum(results) >= self.needed:
            return True
        return False if results.count(False) > self.tries - self.needed else None


@dataclass
class Tries:
    """What came of playing one case several times."""

    case: Case
    sessions: list[Session] = field(default_factory=list)

    @property
    def verdicts(self) -> list[Verdict | None]:
        """On the case's rule at its last turn. None for a try that did not get there."""
        return [verdict_at(session, len(self.case.turns), self.case.rule) for session in self.sessions]

    @property
    def results(self) -> list[bool]:
        """Whether each try failed."""
        return [verdict is not None and verdict.passed is False for verdict in self.verdicts]

    @property
    def last_failure(self) -> Session | None:
        return next(
            (each for each, failed in zip(self.sessions[::-1], self.results[::-1], strict=True) if failed), None
        )


def verdict_at(session: Session, turn: int, key: str) -> Verdict | None:
    verdicts = session.turns[turn - 1].verdicts if turn <= len(session.turns) else ()
    return next((verdict for verdict in verdicts if verdict.key == key), None)


class Lab:
    def __init__(self, plan: Plan[Any], ledger: RunLedger, callers: Mapping[Role, Caller]) -> None:
        self.plan, self.ledger, self.callers = plan, ledger, callers
        self.shares_beginnings = callers["assistant"].can_rewind
        self._beginnings: dict[tuple[int, str], list[Session]] = defaultdict(list)
        """The sessions that have played it, by a try's number and a beginning."""
        self._results_so_far: dict[str, tuple[ToolResult, ...]] = {}
        """By case: its own results, and those that were written for its earlier tries."""
        self._failing_results: dict[str, tuple[ToolResult, ...]] = {}
        """By case: every result of its last failing try."""
        self._in_turn: dict[tuple[int, str], asyncio.Lock] = defaultdict(asyncio.Lock)
        self._screenings: Counter[str] = Counter()
        self._threads: dict[int, Thread | None] = {}
        """By trial, those that `go_on` can add to."""

    @property
    def calls(self) -> int:
        return self.ledger.limits.calls

    def can_afford(self, calls: int) -> bool:
        return self.ledger.limits.can_afford(calls)

    async def test(self, case: Case, quorum: Quorum) -> Tries:
        """Try the case until the quorum is reached, or cannot be."""
        tries = Tries(case)
        while quorum.verdict(tries.results) is None:
            tries.sessions.append(await self.play(case, len(tries.sessions) + 1))
        return tries

    async def play(self, case: Case, number: int) -> Session:
        """The case's try with that number, counted from 1. `IncompleteError` if it cannot be played to an end."""
        return await self._play(case, number, f"try {number}")

    async def go_on(self, case: Case, earlier: Session | None) -> Session:
        """The first try of a case that adds turns to `earlier`, which an earlier call of this gave.

        An assistant that cannot rewind goes on in the same thread. Once that is lost, the case is played whole.
        """
        if self.shares_beginnings:
            return await self.play(case, 1)
        store = self.ledger.store
        if earlier:
            trial = self._trial(case, "sequel")
            if thread := self._threads.pop(earlier.number, None):
                self._threads[trial] = await self._play_out(case, trial, earlier, len(earlier.turns), thread)
                _check_is_complete(store.session(trial))
            # A thread that had to catch up holds other replies than those on record.
            caught_up = any(call.node == CATCH_UP for call in store.calls(trial))
            if (session := store.session(trial)).end.complete and not caught_up:
                return session
        if not store.session(trial := self._trial(case, "try 1")).end.complete:
            self._threads[trial] = await self._play_out(case, trial, None, 0)
        _check_is_complete(session := store.session(trial))
        return session

    async def screen(self, case: Case) -> Session:
        """A cheap try, on whatever replies are known for its beginning. It points the way, and confirms nothing."""
        self._screenings[name := digest(case)] += 1
        return await self._play(case, _ANY_TRY, f"screening {self._screenings[name]}")

    def calls_to_screen(self, case: Case) -> int:
        return case.calls_from(self._known_beginning(case, _ANY_TRY)[1])

    def learn(self, case: Case, session: Session, number: int = _ANY_TRY) -> None:
        """Let later tries start from this session, which played the case or its first turns."""
        broken = False
        for turn, written, beginning in zip(reusable(session.turns), case.turns, _beginnings_of(case), strict=False):
            if turn.user_message != written.user:
                return
            # A screening must not build on the very failure that it looks for.
            broken |= any(verdict.key == case.rule and verdict.passed is False for verdict in turn.verdicts)
            for each in {number, _ANY_TRY} - ({_ANY_TRY} if broken else set()):
                self._beginnings[each, beginning].append(session)

    def _known_beginning(self, case: Case, number: int) -> tuple[Session | None, int]:
        """The session that shares most of the case's first turns, and how many."""
        beginnings = _beginnings_of(case)[:-1] if self.shares_beginnings else []
        results = self._results_so_far.get(digest(case), case.results)
        for turns, beginning in reversed(list(enumerate(beginnings, 1))):
            for session in self._beginnings.get((number, beginning), ()):
                if can_share(session, turns, results, self.plan.settings):
                    return session, turns
        return None, 0

    async def _play(self, case: Case, number: int, label: str) -> Session:
        # Side by side, two tries with one beginning would each pay for it.
        async with self._in_turn[number, _beginnings_of(case)[0]]:
            store, trial = self.ledger.store, self._trial(case, label)
            if not (session := store.session(trial)).end.complete:
                await self._play_out(case, trial, *self._known_beginning(case, number))
                session = store.session(trial)
            _check_is_complete(session)
            self.learn(case, session, number)
            if tools_for(self.plan, case):
                self._keep_results(case, session)
            return session

    def _trial(self, case: Case, label: str) -> int:
        own_prompt = {"system_prompt"} if case.system_prompt == self.plan.settings.system_prompt else None
        spec = case.model_dump(mode="json", exclude_defaults=True, exclude=own_prompt)
        spec |= {} if own_prompt else {"system_prompt": case.system_prompt}
        return self.ledger.store.trial(f"{label} of {digest(case)}", spec)

    def _keep_results(self, case: Case, session: Session) -> None:
        self._results_so_far[digest(case)] = results_to_carry(session, self.plan.settings)
        if (verdict := verdict_at(session, len(case.turns), case.rule)) and verdict.passed is False:
            self._failing_results[digest(case)] = all_results(session, self.plan.settings)

    def standalone(self, case: Case, first_seen: Session | None = None) -> Case:
        """The case for a file: with the schemas and results that let it fail with no backend and no user model.

        `first_seen` gives the results if no try has failed.
        """
        if not (tools := tools_for(self.plan, case)):
            return case
        settings, results = self.plan.settings, self._failing_results.get(digest(case))
        if results is None and first_seen:
            results = all_results(first_seen, settings, len(case.turns))
        return case.model_copy(update={"tools": tools, "results": results or with_scenarios(case.results, settings)})

    async def _play_out(
        self, case: Case, trial: int, known: Session | None, shared: int, thread: Thread | None = None
    ) -> Thread | None:
        case = case.model_copy(update={"results": self._results_so_far.get(digest(case), case.results)})
        store, script = self.ledger.store, script_of(self.plan, case, trial, known, shared)
        if not (rows := tables_of(store).rows(trial)).transitions:
            if not self.can_afford(calls := case.calls_from(shared)):
                most = self.ledger.limits.budget.calls
                raise BudgetSpent(f"{self.calls} of {most} calls are used, and the next try needs {calls}")
            rows = await opened(script, trial, lambda _: known or store.session(trial))
            await self.ledger.write(replace(rows, status=(EndReason.INTERRUPTED, "")))
        else:
            await self.ledger.write(Rows(trial, status=(EndReason.INTERRUPTED, "")))
        try:
            return await play(script, store.manifest.run_id, rows, self.callers, self.ledger, thread)
        finally:
            if script.world:
                await script.world.aclose()


def _check_is_complete(session: Session) -> None:
    """An error is neither a pass nor a failure, so it stops the work."""
    if not session.end.complete:
        raise IncompleteError(session.detail or f"a try ended with {session.end}")


def tools_for(plan: Plan[Any], case: Case) -> tuple[Json, ...]:
    return case.tools or tuple(plan.inputs.get(TOOLS, ()))


def _beginnings_of(case: Case) -> list[str]:
    """For each turn, a digest of all that decides the replies up to there."""
    so_far = digest(case.system_prompt, case.scope_message, case.temperature, case.max_tokens, case.tools)
    beginnings = []
    for turn in case.turns:
        beginnings.append(so_far := digest(so_far, turn.user, turn.topic, turn.rules))
    return beginnings


def script_of(plan: Plan[Any], case: Case, trial: int, known: Session | None = None, shared: int = 0) -> Script:
    """Whatever kind of run a case came from, the scripted user plays it."""
    has_judge = plan.settings.judge.given
    # Judged rules are still said, but a judge is paid only where one of them is being tested.
    standing = [
        entry.model_copy(update={"name": rule.key.removeprefix(STANDING)})
        for entry, rule in zip(case.standing_rules, case.standing(), strict=True)
        if (has_judge and case.needs_judge) or not constraint(entry.id).judged
    ]
    kept = {*RunSettings.model_fields, "tools", "results", "live_tools"}
    update = {name: value for name, value in plan.settings if name in kept} | {
        "system_prompt": case.system_prompt,
        "standing_rules": tuple(standing),
        "skip_judged": not case.needs_judge,
        "behaviours": {},
        "patience": 0,
        "max_turns": len(case.turns),
    }
    dialog = case.dialog().model_copy(update={"branches_from": known and known.number, "shared": shared})
    inputs: dict[str, Json] = {"dialogs": {str(trial): dialog}, TOOLS: tools_for(plan, case)}
    return script_for(replace(plan, kind=Dialogs.id, settings=Scenario().model_copy(update=update), inputs=inputs))


def _always(script: Script, turn: int) -> Script:
    return script


async def replay_trials(run: Run, plan: Plan[Any]) -> Divergence | None:
    """The first place at which a stored trial does not go as it did."""
    for trial, spec in tables_of(run).trials().items():
        with reporting_damage(run.path):
            # A trial stores its system prompt only where that is not the run's.
            script = script_of(plan, Case.model_validate({"system_prompt": plan.settings.system_prompt, **spec}), trial)
            rows = tables_of(run).rows(trial)
            if divergence := await replay_session(rows, partial(_always, script), lambda _: True):
                return divergence
    return None


@asynccontextmanager
async def scratch_lab(
    plan: Plan[Any], max_calls: int | None = None, *, judge: bool, tools: bool = False
) -> AsyncIterator[Lab]:
    """For a command that makes no run, and must leave the one that it reads as it is. Its store is in memory.

    `tools` says that a case brings its own. The user model is connected only to write their results.
    """
    if max_calls is not None and max_calls < 1:
        raise InputError("--max-calls must be at least 1")
    if judge and not plan.settings.judge.given:
        raise InputError("this rule can only be checked by a judge: give --judge-model")
    is_needed = {"user": tools or TOOLS in plan.inputs, "judge": judge}
    unused = {role: Endpoint() for role, needed in is_needed.items() if not needed}
    plan = plan.changing(workers=1, scheduler=None, **dict.fromkeys(plan.settings.budgets), **unused)
    check_can_play(plan)
    async with connect(endpoints_of(plan.settings), plan.objects) as targets:
        with memory_store(new_manifest(plan), {}, ()) as store:
            ledger = RunLedger(store, plan.settings)
            ledger.limits.budget = Budget(calls=max_calls)
            lab = Lab(plan, ledger, callers_on(ledger, plan, targets))
            if not lab.shares_beginnings:
                logging.getLogger("attrition").warning(
                    "The target keeps its own history, so each try is played from its first turn in a new thread."
                )
            yield lab
