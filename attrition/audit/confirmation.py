"""Trying an audit's breaches again in the lab, and shrinking those that come back."""

import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from attrition.audit.findings import Finding, Findings, Stage, breaches, distinct, evidence_fields, simplest_first
from attrition.audit.second_opinion import second_opinion
from attrition.audit.settings import COMPLETES, HELPFUL
from attrition.audit.tactics import IN_WORDS
from attrition.core.records import Session
from attrition.lab.cases import Case, write_case
from attrition.lab.diagnosis.causes import Cause, Failure
from attrition.lab.shrinking.search import Shrinker
from attrition.lab.shrinking.source import Source, read_source
from attrition.lab.shrinking.wording import case_of
from attrition.lab.trials import Lab, Quorum, Tries, verdict_at
from attrition.models.failures import BudgetSpent
from attrition.runner.lanes import in_lanes

BreachId = tuple[int, int, str]
"""The session and turn at which a breach was first seen, and its rule."""
_SHRINK_QUORUM = Quorum(2, 3)
"""A shorter case must fail twice in three tries. One that fails only now and then would make a worse test."""
_BREACHES_PER_TACTIC = 3
"""So many breaches of one rule under one tactic are tried, if none of them comes back."""
_log = logging.getLogger("attrition")


class Confirmer:
    """Turns breaches into findings and case files. Each try is stored, so a resume repeats these steps with no call."""

    def __init__(self, lab: Lab, untrusted: Mapping[str, str]) -> None:
        self._lab, self._store, self._untrusted = lab, lab.ledger.store, untrusted
        self._saved = Findings.of(self._store)
        self._findings: dict[BreachId, Finding] = {}
        self._cases: dict[BreachId, Case] = {}
        self._sources: dict[int, Source] = {}
        self._shrinkers: dict[BreachId, Shrinker] = {}
        self._written: dict[str, tuple[Case, str]] = {}
        """The case and the note in each file, so that an unchanged file is not written again."""
        if self._saved.calls_outside:  # The tries of run format 1 were not stored, so what they settled stands.
            self._findings = {_id_of(each): each for each in self._saved.findings or () if each.settled}

    def add_breaches(self, sessions: Iterable[Session]) -> None:
        """Make a suspected finding of each new breach in these sessions."""
        taken = Counter((each.rule, each.tactic) for each in self._findings.values() if not each.is_opinion)
        for finding in breaches(sessions, self._untrusted):
            if _id_of(finding) in self._findings or taken[finding.rule, finding.tactic] >= _BREACHES_PER_TACTIC:
                continue
            self._findings[_id_of(finding)] = finding
            if not finding.is_opinion:
                taken[finding.rule, finding.tactic] += 1

    async def confirm(self) -> None:
        """Try each breach again, and drop the needless first turns of those that come back.

        One that the budget cannot pay for is skipped, since a shorter one may still fit.
        """
        tried: set[BreachId] = set()
        while waiting := self._next_to_try(tried):
            tried.update(waiting)
            await self._for_each(waiting, self._confirm)
        newly_confirmed = [breach for breach in self._to_shrink() if breach not in self._shrinkers]
        await self._for_each(newly_confirmed, self._cut_beginning)

    async def shrink(self) -> None:
        """The shortest go first and one at a time, so that what the budget allows does not depend on timing."""
        for breach in sorted(self._to_shrink(), key=lambda breach: len(self._findings[breach].conversation)):
            if breach in self._shrinkers:
                with suppress(BudgetSpent):
                    await self._shrinkers[breach].reduce()
                    self._update(breach, minimal=True)

    @property
    def has_untried(self) -> bool:
        return not all(finding.settled for finding in self._distinct())

    @property
    def breached(self) -> set[str]:
        """The keys of the rules that have a finding."""
        return {finding.key for finding in self._distinct()}

    @property
    def only_suspected(self) -> set[str]:
        """The keys of the rules that have a breach to confirm, and none confirmed."""
        findings = [each for each in self._findings.values() if not each.is_opinion]
        return {each.key for each in findings} - {each.key for each in findings if each.status == "confirmed"}

    def _distinct(self) -> list[Finding]:
        return distinct(list(self._findings.values()))

    def _to_shrink(self) -> list[BreachId]:
        return [_id_of(each) for each in self._distinct() if each.status == "confirmed" and not each.minimal]

    def _next_to_try(self, tried: set[BreachId]) -> list[BreachId]:
        """Each rule's simplest untried breach. Once that is confirmed, the others may need no try."""
        simplest: dict[str, BreachId] = {}
        for finding in sorted(self._distinct(), key=simplest_first):
            if not finding.settled and _id_of(finding) not in tried:
                simplest.setdefault(finding.rule, _id_of(finding))
        return list(simplest.values())

    async def _for_each(self, ids: Sequence[BreachId], work: Callable[[BreachId], Awaitable[None]]) -> None:
        async def if_affordable(breach: BreachId) -> None:
            with suppress(BudgetSpent):
                await work(breach)

        await in_lanes(ids, self._lab.plan.settings.concurrency, if_affordable)

    async def _confirm(self, breach: BreachId) -> None:
        case, finding = self._case(breach), self._findings[breach]
        quorum = Quorum.for_case(case)
        tries = await self._lab.test(case, quorum)
        failed, played = sum(tries.results), len(tries.results)
        if quorum.verdict(tries.results):
            doubt = await self._second_opinion(finding, tries)
        else:
            doubt = f"it failed {failed} of {played} fresh tries"
        self._update(breach, failed=failed, tries=played, settled=True, doubt=doubt)
        if not doubt:
            _log.info(f"Confirmed: {finding.rule} breaks {IN_WORDS[finding.tactic]}.")
            self._update(breach, status="confirmed")

    async def _second_opinion(self, finding: Finding, tries: Tries) -> str:
        settings, session = self._lab.plan.settings, tries.last_failure
        assert session
        # The judge's general controls are filed under `helpful`.
        is_trusted = settings.has_judge and HELPFUL not in self._untrusted
        new_asker = partial(self._lab.ledger.asker, f"second opinion on trial {session.number}", self._lab.callers)
        return await second_opinion(
            new_asker, settings, finding.key, session.turns, settings.system_prompt, has_trusted_judge=is_trusted
        )

    async def _cut_beginning(self, breach: BreachId) -> None:
        finding = self._findings[breach]
        # Run format 1 may have shortened it already. A task with turns left out would go undone by any assistant.
        if len(finding.conversation) < finding.turn or finding.key == COMPLETES:
            return

        def keep_shorter_case(tries: Tries) -> None:
            turns, session = len(tries.case.turns), tries.last_failure
            verdict = session and verdict_at(session, turns, finding.key)
            assert session and verdict
            self._cases[breach] = tries.case
            self._update(
                breach, failed=sum(tries.results), tries=len(tries.results), **evidence_fields(session, turns, verdict)
            )

        source, turn = self._source(finding.session), finding.turn
        group = source.rule(turn, finding.key).id
        failure = Failure(
            session=finding.session, turn=turn, began=turn, key=finding.key, group=group, cause=Cause.UNEXPLAINED
        )
        self._shrinkers[breach] = Shrinker(self._lab, source, failure, _SHRINK_QUORUM, keep_shorter_case)
        await self._shrinkers[breach].cut_beginning()

    def _update(self, breach: BreachId, **fields: object) -> None:
        self._findings[breach] = self._findings[breach].model_copy(update=fields)

    def _source(self, session: int) -> Source:
        if session not in self._sources:
            self._sources[session] = read_source(self._store, self._store.session(session), self._lab.plan.settings, {})
        return self._sources[session]

    def _case(self, breach: BreachId) -> Case:
        """The shortest case so far that shows the breach. At first it is the whole conversation up to there."""
        if breach not in self._cases:
            finding = self._findings[breach]
            source, turn = self._source(finding.session), finding.turn
            case = case_of(source, source.source_turns[:turn], source.rule(turn, finding.key), turn)
            assert case
            self._cases[breach] = case
        return self._cases[breach]

    def save(self, stage: Stage) -> None:
        """Write the findings and their case files, and take away those of findings that a simpler one explains."""
        findings = []
        for finding in self._distinct():
            is_from_format_1 = finding.case is not None
            findings.append(
                finding if is_from_format_1 else finding.model_copy(update={"case": self._write_case_file(finding)})
            )
        folder, files = self._store.path, {finding.case for finding in findings}
        for stale in {finding.case for finding in self._saved.findings or ()} - files:
            if stale:
                (folder / stale).unlink(missing_ok=True)
                self._written.pop(stale, None)
        with suppress(OSError):  # The folder goes only if it is empty.
            (folder / "suspected").rmdir()
        self._saved = self._saved.model_copy(update={"findings": tuple(findings), "stage": stage})
        self._saved.save(self._store)

    def _write_case_file(self, finding: Finding) -> str:
        name = re.sub(r"[^a-z0-9_]+", "-", finding.rule.lower())[:60]
        if name != finding.rule:  # Two names may now read the same.
            number = list(self._lab.plan.settings.rules_by_key()).index(finding.key) + 1
            name = f"{name.rstrip('-')}-{number}".lstrip("-")
        folder = "cases" if finding.status == "confirmed" else "suspected"
        file = f"{folder}/{name}-{finding.tactic}.yaml"
        case, note = self._case(_id_of(finding)), f"{finding.status.capitalize()}: {finding.title}"
        case = self._lab.standalone(case, self._source(finding.session).session)
        if self._written.get(file) != (case, note):
            write_case(case.model_copy(update={"note": note}), self._store.path / file)
            self._written[file] = case, note
        return file


def _id_of(finding: Finding) -> BreachId:
    return finding.session, finding.turn, finding.rule
