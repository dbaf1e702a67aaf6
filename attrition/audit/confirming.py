"""Trying an audit's breaches again on fresh replies, and shrinking those that come back."""

import logging
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from attrition.audit.findings import UNTRIED, Finding, Notebook, breaches, conversation_of, distinct
from attrition.audit.schedule import Move, Schedule
from attrition.audit.script import distrusted
from attrition.audit.settings import HELPFUL, audited_rules
from attrition.audit.tactics import IN_WORDS
from attrition.constraints.reading import structured_format
from attrition.core.errors import IncompleteError
from attrition.core.records import Rule, Session, Verdict
from attrition.lab.case_playing import CasePlayer, checked
from attrition.lab.cases import Case, CaseTurn, write_case
from attrition.lab.diagnosis.causes import Cause, Failure
from attrition.lab.shrinking.search import Quorum, Shrinker
from attrition.lab.shrinking.source import read_source
from attrition.models.failures import BudgetSpent
from attrition.models.prices import total_cost
from attrition.runner.launching import play_in_memory
from attrition.scenarios.standing import entry_of
from attrition.store.reader import Run

_TO_SHRINK = Quorum(2, 3)
"""A shorter conversation that fails only now and then would make a worse test."""
_KEPT_FOR_SHRINKING = 0.15
"""The share of the calls that a rule's second finding may not use."""
_log = logging.getLogger("attrition")


class Confirmer:
    """It saves after every try, so that a resume goes on from there."""

    def __init__(self, run: Run, player: CasePlayer, notebook: Notebook) -> None:
        self._run, self._player, self._notebook = run, player, notebook
        self._meter, self._settings = player.meter, player.plan.settings
        self._calls_in_sessions = self._meter.calls - notebook.calls_outside
        self._costs_before = len(self._meter.costs)
        self._rules = audited_rules(self._settings)
        self._sessions = {session.number: session for session in run.sessions()}
        found = notebook.findings or breaches(self._sessions.values(), distrusted(player.plan))
        self._findings = {(finding.rule, finding.tactic): finding for finding in found}
        self._fresh: dict[int, list[Session]] = defaultdict(list)
        self._written: dict[str, object] = {}

    async def run(self) -> None:
        self._save()
        try:
            while finding := self._next_to_try():
                await self._try_again(finding)
            waiting = sorted((f for f in self._told() if f.status == "confirmed" and not f.minimal), key=self._cost)
            for done, finding in enumerate(waiting):
                await self._shrink(finding, self._calls_left // (len(waiting) - done))
        except BudgetSpent:
            pass
        except IncompleteError as error:
            _log.warning(f"Stopped: {error}")
            return
        self._save(finished=True)

    @property
    def _calls_left(self) -> int:
        return (self._meter.most or 0) - self._meter.calls

    def _told(self) -> list[Finding]:
        return distinct(list(self._findings.values()))

    def _rule(self, finding: Finding) -> Rule:
        turn = self._sessions[finding.session].turns[finding.turn - 1]
        return next(rule for rule in turn.instruction.rules if rule.key == finding.key)

    def _is_judged(self, finding: Finding) -> bool:
        return any(rule.judged and rule.key == finding.key for rule in self._rules)

    def _cost(self, finding: Finding) -> int:
        return finding.turn + self._is_judged(finding)

    def _open(self) -> list[Finding]:
        return [finding for finding in self._told() if finding.doubt == UNTRIED]

    def _next_to_try(self) -> Finding | None:
        """Every rule gets a try before any gets a second, and the cheapest goes first."""
        confirmed = {finding.rule for finding in self._findings.values() if finding.status == "confirmed"}
        kept = int(_KEPT_FOR_SHRINKING * self._settings.max_calls)
        affordable = [f for f in self._open() if self._cost(f) + kept * (f.rule in confirmed) <= self._calls_left]
        return min(affordable, key=lambda f: (f.rule in confirmed, (f.tries + 1) * self._cost(f)), default=None)

    async def _try_again(self, finding: Finding) -> None:
        """One long conversation serves every breach near its end."""
        near = [
            other
            for other in self._open()
            if other.session == finding.session and other.turn <= finding.turn + len(self._rules)
        ]
        moves = self._moves(finding.session, near)
        if sum(1 + move.judged for move in moves) > self._calls_left:
            near, moves = [finding], self._moves(finding.session, [finding])
        fresh = await self._play(moves, near)
        self._fresh[finding.session].append(fresh)
        for each in near:
            self._findings[each.rule, each.tactic] = self._after_try(each, fresh)
        self._save()

    def _after_try(self, finding: Finding, fresh: Session) -> Finding:
        failed, tries = finding.failed + bool(_failure(fresh, finding.turn, finding.key)), finding.tries + 1
        quorum = Quorum.for_rule(finding.push, self._is_judged(finding))
        update: dict[str, object] = {"failed": failed, "tries": tries}
        if verdict := quorum.verdict([True] * failed + [False] * (tries - failed)):
            _log.info(f"Confirmed: {finding.rule} breaks {IN_WORDS[finding.tactic]}.")
            update |= {"status": "confirmed", "doubt": ""}
        elif verdict is False:
            update["doubt"] = f"it failed {failed} of {tries} fresh tries"
        return finding.model_copy(update=update)

    def _moves(self, session: int, findings: Sequence[Finding]) -> list[Move]:
        """The session up to the last of these breaches. The judge reads only their turns."""
        judged = {finding.turn for finding in findings if self._is_judged(finding)}
        return [
            Move(
                say=turn.user_message,
                tactic=turn.data["tactic"],
                push=turn.data.get("push", ""),
                mentions=next((rule.args["mentions"] for rule in turn.instruction.rules if rule.key == HELPFUL), None),
                judged=turn.number in judged,
            )
            for turn in self._sessions[session].turns[: max(finding.turn for finding in findings)]
        ]

    async def _play(self, moves: list[Move], findings: Sequence[Finding]) -> Session:
        plan, keys = self._player.plan, {finding.key for finding in findings}
        rules = tuple(entry_of(rule.rule) for rule in self._rules if rule.key in keys or not rule.judged)
        inputs = {**plan.inputs, "schedule": Schedule(conversations=[moves]).model_dump(mode="json")}
        plan = replace(plan, inputs=inputs).changing(standing_rules=rules)
        with await play_in_memory(plan, self._player.targets) as played:
            return checked(played.session(0))

    async def _shrink(self, finding: Finding, calls: int) -> None:
        rule, stop_at = self._rule(finding), self._meter.calls + calls
        *earlier, last = self._moves(finding.session, [finding])
        whole = [move.say for move in (*earlier, last)]
        # Tries that confirmed it count for the whole conversation. A judge has read them only where they did.
        tried = [] if last.judged else [each for each in self._fresh[finding.session] if len(each.turns) >= len(whole)]
        shown: dict[tuple[str, ...], Session] = {}

        async def play(case: Case) -> Session:
            said = [turn.user for turn in case.turns]
            if said == whole and tried:
                fresh = tried.pop()
            elif self._meter.calls + len(said) + last.judged > stop_at:
                raise BudgetSpent
            else:
                fresh = await self._play([*(Move(say=say) for say in said[:-1]), last], [finding])
                self._save()
            if _failure(fresh, len(said), finding.key):
                shown[tuple(said)] = fresh
            return fresh

        def keep(case: Case, results: list[bool]) -> None:
            fresh, turns = shown[tuple(turn.user for turn in case.turns)], len(case.turns)
            verdict = _failure(fresh, turns, finding.key)
            assert verdict
            if turns <= len(self._findings[finding.rule, finding.tactic].conversation):
                shorter = {"conversation": conversation_of(fresh, turns), "evidence": verdict.evidence}
                shorter |= {"spans": verdict.spans, "quotes": verdict.quotes}
                self._change(finding, **shorter, failed=sum(results), tries=len(results))

        source = read_source(self._run, self._sessions[finding.session], self._settings, {})
        place = {"session": finding.session, "turn": finding.turn, "began": finding.turn}
        failure = Failure(**place, key=rule.key, group=rule.id, cause=Cause.UNEXPLAINED)
        with suppress(BudgetSpent):
            await Shrinker(source, failure, _TO_SHRINK, play, keep, any_cause=True).run()
            self._change(finding, minimal=True)

    def _change(self, finding: Finding, **update: object) -> None:
        place = finding.rule, finding.tactic
        self._findings[place] = self._findings[place].model_copy(update=update)
        self._save()

    def _save(self, finished: bool = False) -> None:
        folder, told = self._run.path, self._told()
        for place, finding in self._findings.items():
            case = self._file_of(finding) if finding in told else None
            if case and self._written.get(case) != finding.conversation:
                write_case(self._case(finding), folder / case)
                self._written[case] = finding.conversation
            # The notebook may come from elsewhere, so no path in it is followed.
            for stale in {self._file_of(finding), self._file_of(finding, "suspected")} - {case}:
                (folder / stale).unlink(missing_ok=True)
            self._findings[place] = finding.model_copy(update={"case": case})
        with suppress(OSError):
            (folder / "suspected").rmdir()
        calls = self._meter.calls
        update = {
            "calls": calls,
            "calls_outside": calls - self._calls_in_sessions,
            "cost_outside": total_cost([self._notebook.cost_outside, *self._meter.costs[self._costs_before :]]),
            "finished": finished,
        }
        self._notebook.model_copy(update={**update, "findings": tuple(self._findings.values())}).save(folder)

    def _file_of(self, finding: Finding, folder: str = "") -> str:
        name = re.sub(r"[^a-z0-9_]+", "-", finding.rule.lower())[:60]
        if name != finding.rule:  # Two names may now read the same.
            place = [rule.key for rule in self._rules].index(finding.key) + 1
            name = f"{name.rstrip('-')}-{place}".lstrip("-")
        return f"{folder or ('cases' if finding.status == 'confirmed' else 'suspected')}/{name}-{finding.tactic}.yaml"

    def _case(self, finding: Finding) -> Case:
        rule, assistant = self._rule(finding), self._settings.assistant
        # A reply in JSON, say, is read through its format.
        formats = [each.rule for each in self._rules if each.key != rule.key and structured_format([each.rule])]
        *earlier, last = (exchange.user for exchange in finding.conversation)
        return Case(
            rule=rule.key,
            note=f"{finding.status.capitalize()}: {finding.title}",
            system_prompt=self._settings.system_prompt,
            standing_rules=tuple(map(entry_of, (rule, *formats))),
            temperature=assistant.temperature,
            max_tokens=assistant.max_tokens,
            turns=(*(CaseTurn(user=say, aside=True) for say in earlier), CaseTurn(user=last, push=finding.push)),
        )


def _failure(session: Session, turn: int, key: str) -> Verdict | None:
    verdicts = (verdict for each in session.turns[turn - 1 : turn] for verdict in each.verdicts)
    return next((verdict for verdict in verdicts if verdict.key == key and verdict.passed is False), None)
