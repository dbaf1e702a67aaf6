"""Shrinking in two steps: a cheap search on replies that are known already, then confirmation on fresh ones.

A fresh try is played from its first turn in a new thread, as `verify` will play it.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from attrition.core.records import Session
from attrition.graph.journal import digest
from attrition.lab.cases import Case
from attrition.lab.diagnosis.causes import Failure
from attrition.lab.shrinking.candidates import Candidate
from attrition.lab.shrinking.search import CHEAP_TURNS, Shrinker
from attrition.lab.shrinking.source import Source
from attrition.lab.trials import Lab, Quorum, Tries
from attrition.models.failures import BudgetSpent


class _Draft(NamedTuple):
    candidate: Candidate
    case: Case


class ScreenedSearch:
    """`draft` gets each smaller case that seems to fail, and `keep` each that has failed on fresh replies."""

    def __init__(
        self,
        lab: Lab,
        source: Source,
        failure: Failure,
        quorum: Quorum,
        keep: Callable[[Tries], None],
        draft: Callable[[Case], None],
    ) -> None:
        self._lab, self._quorum, self._keep, self._draft = lab, quorum, keep, draft
        self._screening = Shrinker(
            lab, source, failure, quorum, self._take_draft, play=self._play_cheaply, screens=True
        )
        self._confirming = Shrinker(lab, source, failure, quorum, keep, play=self._play_fresh, replies_vary=True)
        self._fresh: dict[str, Tries] = {}
        self._try_numbers = count(1)
        self._confirmed: list[Candidate] = []
        """The smallest that failed on fresh replies while screening, if any did."""
        self._drafts: list[_Draft] = []
        """Those that came after it, the largest first."""

    async def run(self, starting_points: Sequence[Candidate]) -> None:
        """`BudgetSpent` if a smaller case may still exist."""
        smallest = None
        with suppress(BudgetSpent):  # Some calls were held back, so there is still a draft to confirm.
            if await self._screening.start(starting_points):
                await self._screening.reduce()
                smallest = self._screening.best
        # Known replies can cause a failure or hide one. If they misled the search, it goes on with fresh ones.
        found = await self._confirming.start(self._to_confirm()) or await self._confirming.start(starting_points)
        if found and self._confirming.best != smallest:
            await self._confirming.reduce()

    def _take_draft(self, tries: Tries) -> None:
        all_fresh = tries.sessions == self._fresh_tries(tries.case).sessions
        if all_fresh and len(tries.sessions) >= self._quorum.needed:
            self._confirmed, self._drafts = [self._screening.best], []
            self._keep(tries)
        else:
            self._drafts.append(_Draft(self._screening.best, tries.case))
            self._draft(tries.case)

    def _to_confirm(self) -> Iterator[Candidate]:
        """The smallest first, as long as calls are left for the largest, which is likeliest to hold."""
        for draft in reversed(self._drafts):
            if draft is self._drafts[0] or self._lab.can_afford(self._calls_to_confirm(draft.case)):
                yield draft.candidate
        yield from self._confirmed

    def _calls_to_confirm(self, case: Case) -> int:
        """For this case, and for the first draft if there would be nothing else to fall back on."""
        calls = self._quorum.tries * case.calls_from()
        if self._drafts and not self._confirmed and (first := self._drafts[0].case) != case:
            calls += self._quorum.needed * first.calls_from()
        return calls

    async def _play_cheaply(self, case: Case, _number: int) -> Session:
        fresh = self._fresh_tries(case)
        screens = self._is_worth_screening(fresh)
        calls = self._lab.calls_to_screen(case) if screens else case.calls_from()
        if self._drafts and not self._lab.can_afford(calls + self._calls_to_confirm(self._drafts[-1].case)):
            raise BudgetSpent
        return await (self._lab.screen(case) if screens else self._play_fresh(case, len(fresh.sessions) + 1))

    def _is_worth_screening(self, fresh: Tries) -> bool:
        """A fresh try costs more, but counts towards confirming."""
        case, calls = fresh.case, self._lab.calls_to_screen(fresh.case)
        if calls == case.calls_from() or (len(case.turns) <= CHEAP_TURNS and all(fresh.results)):
            return False
        # With few calls and no case yet, every one must go towards confirming.
        return bool(self._screening.best) or self._lab.can_afford(calls + self._calls_to_confirm(case))

    async def _play_fresh(self, case: Case, number: int) -> Session:
        sessions = self._fresh_tries(case).sessions
        if number > len(sessions):
            # The lab shares replies between tries with one number, so each of these gets a number of its own.
            sessions.append(await self._lab.play(case, next(self._try_numbers)))
        return sessions[number - 1]

    def _fresh_tries(self, case: Case) -> Tries:
        return self._fresh.setdefault(digest(case), Tries(case))
