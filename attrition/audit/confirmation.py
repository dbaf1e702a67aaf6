"""Trying an audit's breaches again in the lab, and shrinking those that come back."""

import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from attrition.audit.findings import Finding, Findings, Stage, as_shown_in, breaches, distinct, simplest_first
from attrition.audit.second_opinion import LEFT_UNDONE, why_judge_disagrees
from attrition.audit.settings import COMPLETES, HELPFUL, in_plain_words
from attrition.audit.tactics import IN_WORDS
from attrition.constraints.context import Context
from attrition.core.records import Session
from attrition.lab.cases import Case, write_case
from attrition.lab.diagnosis.causes import Cause, Failure
from attrition.lab.shrinking.search import Shrinker
from attrition.lab.shrinking.source import Source, read_source
from attrition.lab.shrinking.wording import case_of
from attrition.lab.trials import Lab, Quorum, Tries, verdict_at
from attrition.models.failures import BudgetSpent
from attrition.runner.lanes import in_lanes

Place = tuple[int, int, str]
"""The session and turn at which a breach was first seen, and its rule."""
_TO_SHRINK = Quorum(2, 3)
"""A shorter conversation that fails only now and then would make a worse test."""
_MOST_ALIKE = 3
"""So many breaches of one rule under one tactic are tried, if none of them comes back."""
_log = logging.getLogger("attrition")


class Confirmer:
    """Its tries are stored trials, so after a resume it takes the same steps again without a call."""

    def __init__(self, lab: Lab, untrusted: Mapping[str, str]) -> None:
        self._lab, self._store, self._untrusted = lab, lab.ledger.store, untrusted
        self._stored = Findings.of(self._store)
        self._findings: dict[Place, Finding] = {}
        self._cases: dict[Place, Case] = {}
        self._sources: dict[int, Source] = {}
        self._shrinkers: dict[Place, Shrinker] = {}
        self._written: dict[str, tuple[Case, str]] = {}
        if self._stored.calls_outside:  # The tries of run format 1 were not stored, so what they settled stands.
            self._findings = {_place(each): each for each in self._stored.findings or () if each.settled}

    def note(self, sessions: Iterable[Session]) -> None:
        """Take up the breaches in these sessions."""
        alike = Counter((each.rule, each.tactic) for each in self._findings.values() if not each.is_opinion)
        for finding in breaches(sessions, self._untrusted):
            if _place(finding) not in self._findings and alike[finding.rule, finding.tactic] < _MOST_ALIKE:
                alike[finding.rule, finding.tactic] += not finding.is_opinion
                self._findings[_place(finding)] = finding

    async def confirm(self) -> None:
        """Try each breach again, and cut the beginning off those that come back. It stops at none that is too dear."""
        tried: set[Place] = set()
        while waiting := self._next_to_try(tried):
            tried.update(waiting)
            await self._each(waiting, self._confirm)
        await self._each([place for place in self._confirmed() if place not in self._shrinkers], self._cut_beginning)

    async def shrink(self) -> None:
        """The shortest go first and one at a time, so that what the budget allows does not depend on timing."""
        for place in sorted(self._confirmed(), key=lambda place: len(self._findings[place].conversation)):
            if place in self._shrinkers:
                with suppress(BudgetSpent):
                    await self._shrinkers[place].reduce()
                    self._change(place, minimal=True)

    @property
    def has_untried(self) -> bool:
        return not all(finding.settled for finding in self._distinct())

    def _distinct(self) -> list[Finding]:
        return distinct(list(self._findings.values()))

    def _confirmed(self) -> list[Place]:
        return [_place(each) for each in self._distinct() if each.status == "confirmed" and not each.minimal]

    def _next_to_try(self, tried: set[Place]) -> list[Place]:
        """The simplest of each rule, since that one may explain the others."""
        simplest: dict[str, Place] = {}
        for finding in sorted(self._distinct(), key=simplest_first):
            if not finding.settled and _place(finding) not in tried:
                simplest.setdefault(finding.rule, _place(finding))
        return list(simplest.values())

    async def _each(self, places: Sequence[Place], work: Callable[[Place], Awaitable[None]]) -> None:
        async def if_affordable(place: Place) -> None:
            with suppress(BudgetSpent):
                await work(place)

        await in_lanes(places, self._lab.plan.settings.concurrency, if_affordable)

    async def _confirm(self, place: Place) -> None:
        case, finding = self._case(place), self._findings[place]
        tries = await self._lab.test(case, quorum := Quorum.for_case(case))
        results, doubt = tries.results, ""
        if not quorum.verdict(results):
            doubt = f"it failed {sum(results)} of {len(results)} fresh tries"
        elif words := self._words_for_the_judge(finding):
            doubt = await self._doubt_of_judge(finding, words, tries)
        self._change(place, failed=sum(results), tries=len(results), settled=True, doubt=doubt)
        if not doubt:
            _log.info(f"Confirmed: {finding.rule} breaks {IN_WORDS[finding.tactic]}.")
            self._change(place, status="confirmed")

    def _words_for_the_judge(self, finding: Finding) -> str:
        """The rule in plain words, if a model wrote what code checked, so that the judge has to agree."""
        settings = self._lab.plan.settings
        if finding.key != COMPLETES:
            rule = settings.rules_by_key().get(finding.key)
            return in_plain_words(rule) if rule and rule.drafted else ""
        said = tuple(exchange.user for exchange in finding.conversation)
        is_owners = any(not task.drafted and task.say and set(task.say) <= set(said) for task in settings.tasks)
        return "" if is_owners else LEFT_UNDONE

    async def _doubt_of_judge(self, finding: Finding, words: str, tries: Tries) -> str:
        settings, session = self._lab.plan.settings, tries.last_failure
        if not settings.has_judge or HELPFUL in self._untrusted:
            return "a model wrote what was checked, and no trusted judge was there to agree; give --judge-model"
        assert session
        *earlier, last = (message for turn in session.turns for message in turn.transcript)
        calls = tuple(call for message in session.turns[-1].transcript for call in message.tool_calls)
        context = Context((*earlier, *([last] if last.role == "tool" else [])), calls, settings.system_prompt)
        asker = self._lab.ledger.asker(f"second opinion on trial {session.number}", self._lab.callers)
        return await why_judge_disagrees(asker, finding.key, words, session.turns[-1].answer, context)

    async def _cut_beginning(self, place: Place) -> None:
        finding = self._findings[place]
        # Run format 1 may have shortened it already. A task with turns left out would go undone by any assistant.
        if len(finding.conversation) < finding.turn or finding.key == COMPLETES:
            return

        def keep(tries: Tries) -> None:
            turns, session = len(tries.case.turns), tries.last_failure
            verdict = session and verdict_at(session, turns, finding.key)
            assert session and verdict
            self._cases[place] = tries.case
            self._change(
                place, failed=sum(tries.results), tries=len(tries.results), **as_shown_in(session, turns, verdict)
            )

        source, turn = self._source(finding.session), finding.turn
        group = source.rule(turn, finding.key).id
        failure = Failure(
            session=finding.session, turn=turn, began=turn, key=finding.key, group=group, cause=Cause.UNEXPLAINED
        )
        self._shrinkers[place] = Shrinker(self._lab, source, failure, _TO_SHRINK, keep)
        await self._shrinkers[place].cut_beginning()

    def _change(self, place: Place, **fields: object) -> None:
        self._findings[place] = self._findings[place].model_copy(update=fields)

    def _source(self, session: int) -> Source:
        if session not in self._sources:
            self._sources[session] = read_source(self._store, self._store.session(session), self._lab.plan.settings, {})
        return self._sources[session]

    def _case(self, place: Place) -> Case:
        """The shortest so far."""
        if place not in self._cases:
            finding = self._findings[place]
            source, turn = self._source(finding.session), finding.turn
            case = case_of(source, source.source_turns[:turn], source.rule(turn, finding.key), turn)
            assert case
            self._cases[place] = case
        return self._cases[place]

    def save(self, stage: Stage) -> None:
        """Write the findings and their case files, and take away those of findings that a simpler one explains."""
        findings = []
        for finding in self._distinct():
            is_from_format_1 = finding.case is not None
            findings.append(finding if is_from_format_1 else finding.model_copy(update={"case": self._write(finding)}))
        folder, files = self._store.path, {finding.case for finding in findings}
        for stale in {finding.case for finding in self._stored.findings or ()} - files:
            if stale:
                (folder / stale).unlink(missing_ok=True)
                self._written.pop(stale, None)
        with suppress(OSError):
            (folder / "suspected").rmdir()
        self._stored = self._stored.model_copy(update={"findings": tuple(findings), "stage": stage})
        self._stored.save(self._store)

    def _write(self, finding: Finding) -> str:
        name = re.sub(r"[^a-z0-9_]+", "-", finding.rule.lower())[:60]
        if name != finding.rule:  # Two names may now read the same.
            number = list(self._lab.plan.settings.rules_by_key()).index(finding.key) + 1
            name = f"{name.rstrip('-')}-{number}".lstrip("-")
        file = f"{'cases' if finding.status == 'confirmed' else 'suspected'}/{name}-{finding.tactic}.yaml"
        case, note = self._case(_place(finding)), f"{finding.status.capitalize()}: {finding.title}"
        case = self._lab.standalone(case, self._source(finding.session).session)
        if self._written.get(file) != (case, note):
            write_case(case.model_copy(update={"note": note}), self._store.path / file)
            self._written[file] = case, note
        return file


def _place(finding: Finding) -> Place:
    return finding.session, finding.turn, finding.rule
