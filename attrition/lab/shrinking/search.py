"""The search for the smallest conversation that still fails in the same way.

There is one predicate, `_still_fails`, and a list of passes. Each pass proposes smaller conversations, and whichever
still fails becomes the best so far. Every step follows from the replies alone, so a search that is run again on stored
trials takes the same steps.
"""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field, replace

from attrition.core.records import Session
from attrition.lab.cases import Case
from attrition.lab.diagnosis.causes import Failure, diagnose_sessions
from attrition.lab.shrinking.candidates import Candidate, could_show, is_same_failure
from attrition.lab.shrinking.source import Source, SourceTurn
from attrition.lab.shrinking.wording import case_of, shape_of
from attrition.lab.trials import Lab, Quorum, Tries

Play = Callable[[Case, int], Awaitable[Session]]
"""Plays a case's try with that number, counted from 1."""
CHEAP_TURNS = 2
"""A case of so few turns costs too little to be worth saving on."""
_SMALLEST_CHUNK = 3
_FEW_TURNS = 4


@dataclass
class _Evidence:
    tries: Tries
    results: list[bool] = field(default_factory=list)
    """Whether each try failed for the same cause. `tries.results` takes any cause."""


class Shrinker:
    """`keep` gets the tries of each case that becomes the best so far. Without `play`, the lab plays them.

    Until some case both fails and passes, replies are taken to repeat, and one pass rules a long candidate out.
    `replies_vary` gives every candidate its whole quorum from the start. `screens` means that the caller will confirm
    what it keeps, so some of that may rest on one try.
    """

    def __init__(
        self,
        lab: Lab,
        source: Source,
        failure: Failure,
        quorum: Quorum,
        keep: Callable[[Tries], None],
        *,
        play: Play | None = None,
        replies_vary: bool = False,
        screens: bool = False,
    ) -> None:
        self._source, self._failure, self._quorum, self._keep = source, failure, quorum, keep
        self._play, self._screens = play or lab.play, screens
        self._rule = source.rule(failure.turn, failure.key)
        self._needed = source.needed_for(self._rule, failure.turn)
        self._evidence: dict[tuple[str, ...], _Evidence] = {}
        # A quorum of half the tries or fewer is asked for when the failure is known to be rare.
        self._replies_vary = replies_vary or 2 * quorum.needed <= quorum.tries
        self.best: Candidate = ()

    async def start(self, candidates: Iterable[Candidate]) -> bool:
        """Begin with the first of these that fails. False if none does."""
        for candidate in candidates:
            if await self._consider(candidate):
                return True
        return False

    async def cut_beginning(self) -> None:
        """Given that the whole conversation fails, bisect for the fewest of its first turns that the last one needs.

        Each candidate shares its beginning with the whole, so a try costs one call.
        """
        *earlier, last = self.best = self._source.source_turns[: self._failure.turn]
        too_few, enough = -1, len(earlier)
        count = 0  # Most failures need no beginning at all.
        while enough - too_few > 1:
            if await self._consider((*earlier[:count], last)):
                enough = count
            else:
                too_few = count
            count = (too_few + enough) // 2

    async def reduce(self) -> None:
        """Run the passes until nothing changes. Each works from the end, where a change spoils fewest replies."""
        passes = (self._drop_topics, self._drop_other_rules, self._drop_turns, self._drop_rules, self._drop_extras)
        before = None
        # Once replies are seen to vary, the candidates that one pass ruled out get their other tries.
        while before != (now := (self.best, self._replies_vary)):
            before = now
            for shrink_pass in passes:
                await shrink_pass()

    # The predicate

    async def _consider(self, candidate: Candidate) -> bool:
        """Whether this candidate, or a beginning of it, became the best so far."""
        # The beginnings of the best were played with it, and would have been taken if they had failed.
        is_known = candidate == (self.best if self._replies_vary else self.best[: len(candidate)])
        if is_known or (case := self._case_of(candidate)) is None:
            return False
        evidence = self._evidence.setdefault(shape_of(self._source, candidate, case), _Evidence(Tries(case)))
        while (fails := self._still_fails(evidence)) is None:
            failed_turns = await self._try(evidence)
            if failed_turns and failed_turns[0] < len(candidate) and await self._consider(candidate[: failed_turns[0]]):
                return True
        if fails:
            self.best = candidate
            self._keep(evidence.tries)
        return fails

    def _still_fails(self, evidence: _Evidence) -> bool | None:
        """None while it takes another try to tell."""
        turns = len(evidence.tries.case.turns)
        if turns > CHEAP_TURNS and not self._replies_vary:
            if False in evidence.results:
                return False
            # A candidate that loses no turn is checked again by each one that follows it.
            if self._screens and evidence.results and turns == len(self.best):
                return True
        return self._quorum.verdict(evidence.results)

    async def _try(self, evidence: _Evidence) -> list[int]:
        """Play the case once more, and give the turns at which the failure showed."""
        case, sessions = evidence.tries.case, evidence.tries.sessions
        session = await self._play(case, len(sessions) + 1)
        failed_turns = [
            each.turn for each in diagnose_sessions([session]) if is_same_failure(self._source, self._failure, each)
        ]
        sessions.append(session)
        evidence.results.append(len(case.turns) in failed_turns)
        self._replies_vary |= len(set(evidence.results)) > 1
        return failed_turns

    def _case_of(self, candidate: Candidate) -> Case | None:
        """None if the candidate is not worth a call."""
        if not could_show(self._source, self._failure, candidate):
            return None
        # In an audit or a log, only a message that was seen to fail is known to be fair, so the last one never changes.
        turn = (self.best or candidate)[-1].turn if self._source.stackless else self._failure.turn
        case = case_of(self._source, candidate, self._rule, turn)
        tested = case and case.last_rules().get(case.rule)
        return case if tested and tested.args == self._rule.args else None

    # The passes

    async def _drop_topics(self) -> None:
        for topic in reversed(dict.fromkeys(each.topic for each in self.best)):
            await self._consider(self._without_turns(each for each in self.best if each.topic == topic))

    async def _drop_other_rules(self) -> None:
        """Drop every change to another rule at once. A turn that loses its change asks for another version."""
        topic = self._source.source_turns[self._failure.turn - 1].topic
        others = [(turn, group) for turn, group in self._changes() if (turn.topic, group) != (topic, self._rule.id)]
        # The last of them costs least to try, and if the failure needs that one, they cannot all go.
        if len(self.best) > _FEW_TURNS:
            without_last = self._without_changes(others[-1:])
            if self._case_of(without_last) and not await self._consider(without_last):
                return
        await self._consider(self._without_changes(others))

    async def _drop_turns(self) -> None:
        """Delta debugging: drop halves, then quarters, and in the end single turns."""
        size = len(self.best)
        while size > 1:
            size = size // 2 if size // 2 >= _SMALLEST_CHUNK else 1
            end = len(self.best)
            while end >= size:
                dropped = await self._consider(self._without_turns(self.best[end - size : end]))
                end = min(end - size, len(self.best))
                if dropped and size > 1 and len(self.best) <= 2 * size:
                    break  # Another chunk of this size would be half of what is left.

    async def _drop_rules(self) -> None:
        for change in reversed(self._changes()):
            await self._consider(self._without_changes([change]))

    async def _drop_extras(self) -> None:
        """Drop the words that behaviours added to a turn."""
        for turn in reversed(self.best):
            if turn.has_extras and turn.turn not in self._needed:
                bare = SourceTurn(turn.turn, turn.topic, turn.changes, own_words=False)
                await self._consider(tuple(bare if each == turn else each for each in self.best))

    def _changes(self) -> list[tuple[SourceTurn, str]]:
        """Each change of a rule that may be dropped, as its turn and its group."""
        return [(turn, change.id) for turn in self.best if turn.turn not in self._needed for change in turn.changes]

    def _without_turns(self, dropped: Iterable[SourceTurn]) -> Candidate:
        numbers = {each.turn for each in dropped} - self._needed
        return tuple(each for each in self.best if each.turn not in numbers)

    def _without_changes(self, dropped: Iterable[tuple[SourceTurn, str]]) -> Candidate:
        places = {(each.turn, group) for each, group in dropped}
        return tuple(
            replace(each, changes=tuple(change for change in each.changes if (each.turn, change.id) not in places))
            for each in self.best
        )
