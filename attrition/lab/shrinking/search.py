"""The search for the smallest conversation that still fails in the same way."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from attrition.core.records import Session
from attrition.lab.cases import Case
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.shrinking.source import Source, SourceTurn
from attrition.lab.shrinking.wording import case_of, shape_of
from attrition.lab.trials import Lab, Quorum, Tries
from attrition.models.failures import BudgetSpent

Candidate = tuple[SourceTurn, ...]
_SMALLEST_CHUNK = 3
_CHEAP_TURNS = 2
_SHORT_TURNS = 4


class Shrinker:
    """`keep` gets each smaller case that is confirmed on fresh replies.

    With `draft`, the search first screens candidates on replies that are known already. `draft` gets each that seems
    to fail, and they are confirmed when the search ends, the smallest first.
    """

    def __init__(
        self,
        lab: Lab,
        source: Source,
        failure: Failure,
        quorum: Quorum,
        keep: Callable[[Tries], None],
        draft: Callable[[Case], None] | None = None,
    ) -> None:
        self._lab, self._draft = lab, draft
        self._drafts: list[tuple[Candidate, Case]] = []
        self._screens = self._drafting = draft is not None and lab.shares_beginnings
        self._any_cause = source.stackless or failure.cause == Cause.UNEXPLAINED
        self._source, self._failure, self._quorum, self._keep = source, failure, quorum, keep
        self._rule = source.rule(failure.turn, failure.key)
        self._needed = source.needed_for(self._rule, failure.turn)
        self._topic = source.source_turns[failure.turn - 1].topic
        self._results: dict[str, list[bool]] = {}
        self._fresh_results: dict[str, list[bool]] = {}
        self._fresh: dict[str, Tries] = {}
        self._ruled_out: set[tuple[object, bool]] = set()
        self._best: Candidate = ()
        self._confirmed: Candidate = ()
        # Until a case is seen to go both ways, one try that does not fail is enough to give a long candidate up.
        self._replies_vary = 2 * quorum.needed <= quorum.tries

    async def run(self) -> None:
        if self._drafting:
            # Running short of calls only ends the drafts: some were held back to confirm them.
            with suppress(BudgetSpent):
                if await self._start():
                    await self.reduce()
            self._drafting = False
            await self._confirm_a_draft()
        if not (self._best or await self._start()):
            # The stored session failed, so these replies do vary, or the recorded ones hide the failure.
            self._replies_vary, self._screens = True, False
            self._results = {name: [*results] for name, results in self._fresh_results.items()}
            self._ruled_out.clear()
            if not await self._start():
                return
        await self.reduce()

    async def cut_beginning(self) -> None:
        """Given that the whole conversation fails, find the fewest of its first turns that the last one needs.

        Each try shares its beginning with the whole, so this takes few calls.
        """
        *earlier, last = self._best = self._confirmed = self._source.source_turns[: self._failure.turn]
        too_few, enough = -1, len(earlier)
        while enough - too_few > 1:
            # Most failures need no beginning at all.
            count = (too_few + enough) // 2 if too_few >= 0 else 0
            too_few, enough = (too_few, count) if await self._adopt((*earlier[:count], last)) else (count, enough)

    async def reduce(self) -> None:
        """Each pass works from the end, so that the beginning of a candidate is one that has been played."""
        before = None
        while before != (self._best, self._replies_vary):
            before = (self._best, self._replies_vary)
            await self._drop_topics()
            await self._drop_other_rules()
            await self._drop_turns()
            await self._drop_rules()
            await self._drop_extras()

    async def _confirm_a_draft(self) -> None:
        self._best = self._confirmed
        for index, (source_turns, case) in reversed(list(enumerate(self._drafts))):
            between = 0 < index < len(self._drafts) - 1
            if (not between or self._can_confirm(case)) and await self._confirm(source_turns, case):
                return

    def _can_confirm(self, case: Case, after: int = 0) -> bool:
        """Whether `after` more calls leave enough for this case, and for the first draft if this one does not hold."""
        first = [] if self._confirmed else [each for _, each in self._drafts[:1] if each != case]
        calls = self._quorum.tries * case.calls_from() + self._quorum.needed * sum(each.calls_from() for each in first)
        return not self._screens or self._lab.can_afford(after + calls)

    async def _start(self) -> bool:
        for source_turns in sorted(self._around_needed() if self._needed else self._guesses(), key=len):
            if await self._adopt(source_turns):
                return True
        return False

    def _guesses(self) -> Iterator[Candidate]:
        """The turns that the diagnosis points at, and ever more of what was around them. Short ones cost least."""
        failure, rule = self._failure, self._rule
        if self._source.stackless:  # Its cases end on the message that was asked about.
            failure = failure.model_copy(update={"began": failure.turn})
        whole = self._source.source_turns[: failure.turn]
        head = whole[: failure.began]
        ends = {rule.since, failure.began}
        on_topic = {each.turn for each in head if each.topic == self._topic}
        same_group = {each.turn for each in head if each.touches(rule.id)}
        # What the turn of the failure changed can only be said if it was asked for before.
        changed = [change.id for change in head[-1].changes if change.kind != "add"]
        needed = [each.turn for each in head[:-1] if each.turn in on_topic and each.touches(*changed)][-1:]
        away = [each.turn for each in head if each.turn > rule.since and each.turn not in on_topic][-1:]
        for turns in (
            {rule.since or failure.began},
            ends,
            ends.union(away),
            ends.union(needed),
            ends | same_group,
            {turn for turn in on_topic if turn >= rule.since},
            on_topic,
            set(range(rule.since, failure.began + 1)),
        ):
            topics = {each.topic for each in head if each.turn in turns}
            openers = {turn.number for topic, turn in self._source.openers.items() if topic in topics}
            yield tuple(each for each in head if each.turn in turns | openers)
        yield from (head, whole)

    def _around_needed(self) -> Iterator[Candidate]:
        """The turns that an expectation rests on, with ever more of their topics and of the time between them."""
        whole = self._source.source_turns[: self._failure.turn]
        # A stale value was told before the turns that the right one needs.
        story = self._needed | self._source.spoken_for(self._rule, self._failure.turn)
        for turns in (self._needed, story, story.union(range(self._rule.since, self._failure.turn))):
            kept = [each for each in whole if each.turn in turns]
            topics = {each.topic for each in kept if not each.aside}
            openers = {each.topic: each.turn for each in reversed(whole) if each.topic in topics}.values()
            yield tuple(kept)
            yield tuple(each for each in whole if each.turn in turns or each.turn in openers)
            yield tuple(each for each in whole if each.turn in turns or (each.topic in topics and not each.aside))
        yield whole

    def _without(self, dropped: Iterable[SourceTurn]) -> Candidate:
        numbers = {each.turn for each in dropped} - self._needed
        return tuple(each for each in self._best if each.turn not in numbers)

    async def _drop_topics(self) -> None:
        for topic in reversed(dict.fromkeys(each.topic for each in self._best)):
            await self._adopt(self._without(each for each in self._best if each.topic == topic))

    async def _drop_turns(self) -> None:
        size = len(self._best)
        while size > 1:
            size = size // 2 if size // 2 >= _SMALLEST_CHUNK else 1
            end = len(self._best)
            while end >= size:
                dropped = await self._adopt(self._without(self._best[end - size : end]))
                end = min(end - size, len(self._best))
                if dropped and len(self._best) <= 2 * size and size > 1:
                    break

    def _changes(self) -> list[tuple[SourceTurn, str]]:
        free = [each for each in self._best if each.turn not in self._needed]
        return [(each, change.id) for each in free for change in each.changes]

    async def _drop_other_rules(self) -> None:
        """A turn that loses its change stays, as a request for another version."""
        own = (self._topic, self._rule.id)
        others = [(each.turn, group) for each, group in self._changes() if (each.topic, group) != own]
        # The last of them costs least to try, and if the failure needs that one, they cannot all go.
        if self._screens and len(self._best) > _SHORT_TURNS:
            fewer = _without_changes(self._best, set(others[-1:]))
            if self._case_of(fewer) and not await self._adopt(fewer):
                return
        await self._adopt(_without_changes(self._best, set(others)))

    async def _drop_rules(self) -> None:
        for source_turn, group in reversed(self._changes()):
            await self._adopt(_without_changes(self._best, {(source_turn.turn, group)}))

    async def _drop_extras(self) -> None:
        for source_turn in reversed(self._best):
            if source_turn.has_extras and source_turn.turn not in self._needed:
                bare = SourceTurn(source_turn.turn, source_turn.topic, source_turn.changes, own_words=False)
                await self._adopt(tuple(bare if each == source_turn else each for each in self._best))

    async def _adopt(self, source_turns: Candidate) -> bool:
        """Make these turns, or a beginning of them, the best so far, if they fail in the same way."""
        if source_turns == self._best or (case := self._case_of(source_turns)) is None:
            return False
        shape, name = shape_of(self._source, source_turns, case), case.model_dump_json()
        if (shape, self._replies_vary) in self._ruled_out:
            return False
        results, same_length = self._results.setdefault(name, []), len(source_turns) == len(self._best)
        while (verdict := self._quorum.verdict(results)) is None:
            if False in results and not self._replies_vary and len(source_turns) > _CHEAP_TURNS:
                break
            # A draft that loses no turn is checked again by each one that follows it.
            if verdict := results == [True] and self._drafting and not self._replies_vary and same_length:
                break
            # Fresh tries count towards confirming, which for the shortest cases saves more than reuse does.
            failed = await self._try(case, reuse=len(source_turns) > _CHEAP_TURNS or False in results)
            if failed and failed[0] < len(source_turns) and await self._adopt(source_turns[: failed[0]]):
                return True
        if not verdict:
            self._ruled_out.add((shape, self._replies_vary))
            return False
        if not self._drafting or self._quorum.verdict(self._fresh_results.get(name, [])):
            return await self._confirm(source_turns, case)
        self._best = source_turns
        self._drafts.append((source_turns, case))
        if self._draft:
            self._draft(case)
        return True

    async def _confirm(self, source_turns: Candidate, case: Case) -> bool:
        results = self._fresh_results.setdefault(case.model_dump_json(), [])
        while (verdict := self._quorum.verdict(results)) is None:
            await self._try(case, reuse=False)
        if verdict:
            self._best = self._confirmed = source_turns
            self._drafts = []
            self._keep(self._fresh[case.model_dump_json()])
        return verdict

    async def _try(self, case: Case, *, reuse: bool) -> list[int]:
        """Play it once, note the result, and give the turns at which the failure showed."""
        lab, name = self._lab, case.model_dump_json()
        calls = lab.calls_to_screen(case)
        if self._screens and self._drafting and self._drafts:
            spent = calls if reuse else case.calls_from()
            if not self._can_confirm(self._drafts[-1][1], after=spent):
                raise BudgetSpent
        if self._screens and not self._best:
            reuse &= self._can_confirm(case, after=calls)
        if reusing := self._screens and reuse and calls < case.calls_from():
            session = await lab.screen(case)
        else:
            sessions = self._fresh.setdefault(name, Tries(case)).sessions
            sessions.append(session := await lab.play(case, len(sessions) + 1))
        failed = self._failed_turns(session)
        results = self._results.setdefault(name, [])
        results.append(len(case.turns) in failed)
        if not reusing:
            self._fresh_results.setdefault(name, []).append(results[-1])
        self._replies_vary |= len(set(results)) > 1
        return failed

    def _case_of(self, source_turns: Candidate) -> Case | None:
        """None if these turns are not worth a call."""
        if not self._could_show_it(source_turns):
            return None
        case = case_of(self._source, source_turns, self._rule, self._failure.turn)
        last = case and case.last_rules().get(case.rule)
        return case if last and last.args == self._rule.args else None

    def _could_show_it(self, source_turns: Candidate) -> bool:
        """Whether the cause is possible at all in these turns. What is ruled out here costs no call."""
        rule, cause = self._rule, self._failure.cause
        if self._source.stackless:
            return bool(source_turns)
        if rule.name:
            return len(source_turns) > (cause == Cause.FORGOTTEN)
        if not source_turns or source_turns[-1].topic != self._topic:
            return False
        if not (
            here := [at for at, each in enumerate(source_turns) if each.topic == self._topic and each.touches(rule.id)]
        ):
            return False
        since_asked = source_turns[here[-1] + 1 :]
        return {
            Cause.FORGOTTEN: bool(since_asked),
            Cause.LOST_ON_RETURN: any(each.topic != self._topic for each in since_asked),
            Cause.REPLACED_RULE: len(source_turns) > 1,
            Cause.OTHER_TOPIC: any(each.topic != self._topic and each.changes for each in source_turns),
        }.get(cause, True)

    def _failed_turns(self, session: Session) -> list[int]:
        return [
            failure.turn
            for failure in diagnose_sessions([session])
            if failure.key == self._failure.key and (self._any_cause or self._failure.cause in failure.causes)
        ]


def _without_changes(source_turns: Candidate, places: set[tuple[int, str]]) -> Candidate:
    return tuple(
        replace(each, changes=tuple(change for change in each.changes if (each.turn, change.id) not in places))
        for each in source_turns
    )
