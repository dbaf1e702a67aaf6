"""How questions are laid out in conversations, and the loop that measures one ability."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, count
from random import Random

from attrition.agents.behaviours.probes.stories import Question
from attrition.core.records import CHARACTERS_A_TOKEN, EndReason, Rule, Session
from attrition.core.seeding import derived_rng
from attrition.lab.cases import Case, CaseExpectation, CaseTurn
from attrition.lab.trials import verdict_at
from attrition.memory.abilities import MOST_CALLS, Ability
from attrition.memory.materials import FEWEST_ITEMS, Material, largest_size, long_material, short_material
from attrition.memory.search import Answer, Outcome, next_size

Play = Callable[[Case, Session | None], Awaitable[Session]]
"""Plays a case that adds turns to a session, or begins a conversation."""
_SPARE_CALLS = 4
"""For testing the context window."""
_CONTROL = 0


@dataclass(frozen=True)
class Asked:
    answer: Answer
    case: Case
    session: Session


class _OutOfCalls(Exception):
    pass


class _Conversation:
    """The turns that have been played of a material."""

    def __init__(self, material: Material) -> None:
        self.material = material
        self.session: Session | None = None
        self.turns: list[CaseTurn] = []
        self.places: list[int] = []
        """The turn at which each message of the material was sent, from 1."""

    def up_to(self, sent: int) -> "_Conversation":
        """A branch of it. Messages that have not been played are added, and later turns are left out."""
        branch = _Conversation(self.material)
        added = self.material.messages[len(self.places) : sent]
        branch.session, branch.turns = self.session, [*self.turns, *(CaseTurn(user=text) for text in added)]
        branch.places = [*self.places, *range(len(self.turns) + 1, len(branch.turns) + 1)][:sent]
        return branch

    def without_questions(self) -> "_Conversation":
        branch = self.up_to(len(self.places))
        branch.turns = branch.turns[: branch.places[-1]]
        return branch

    def sizes(self, since: int) -> dict[int, int]:
        """By the number of messages sent, for a question that needs message `since`. Replies to come are estimated."""
        played = self.session.turns[: len(self.turns)] if self.session else ()
        whole = self.up_to(len(self.material.messages))
        lengths = [sum(len(message.content) for message in turn.messages) for turn in played]
        usual_reply = sum(len(turn.answer) for turn in played) // max(1, len(played))
        lengths += [len(turn.user) + usual_reply for turn in whole.turns[len(played) :]]
        before = [0, *accumulate(lengths)]
        # A question that follows the latest message also follows the questions that were asked there.
        ends = [len(self.turns) if sent == len(self.places) else at for sent, at in enumerate(whole.places, 1)]
        start = before[whole.places[since - 1] - 1]
        return {
            sent: self.material.size(sent, (before[ends[sent - 1]] - start) // CHARACTERS_A_TOKEN)
            for sent in range(self.material.opening, len(ends) + 1)
        }


class _Layout:
    """A new conversation for each question, with its own values."""

    can_return = True

    def __init__(self, ability: Ability, up_to: int, seed: int, play: Play) -> None:
        self.ability, self.largest, self._seed, self._play = ability, largest_size(ability, up_to), seed, play
        self._calls, self._numbers = 0, count(1)

    def sizes(self) -> Sequence[int]:
        return range(FEWEST_ITEMS, self.largest + 1)

    async def ask(self, size: int) -> Asked:
        material = short_material(self.ability, size, rng := self._rng())
        conversation = _Conversation(material).up_to(len(material.messages))
        question = next(iter(material.questions(len(material.messages), rng).values()))
        return await self._put(question, conversation, len(material.messages))

    def _rng(self) -> Random:
        return derived_rng(self._seed, self.ability, next(self._numbers))

    async def _put(self, question: Question, conversation: _Conversation, unplayed: int) -> Asked:
        """Add the question to the conversation. After an unclear reply, the user asks for the answer alone."""
        if self._calls + unplayed + 2 > MOST_CALLS - _SPARE_CALLS:
            raise _OutOfCalls
        self._calls += unplayed + 1
        sent, before = len(conversation.places), len(conversation.turns)
        case, session = await self._turn(question.text, question.expect, conversation)
        if _outcome(case, session) == Outcome.UNDECIDED and len(session.turns) == len(case.turns):
            self._calls += 1
            case, session = await self._turn(question.again, question.expect_again, conversation)
        until_question = conversation.up_to(sent)
        until_question.turns = until_question.turns[:before]
        sizes = until_question.sizes(question.expect.since)
        outcome = _outcome(case, session)
        if outcome == Outcome.TOO_LONG:
            fitted = sum(turn.outcome != "unplayed" for turn in session.turns)
            sent = min(sent, max(conversation.material.opening, 1 + sum(at <= fitted for at in conversation.places)))
        return Asked(Answer(sizes[sent], outcome), case, session)

    async def _turn(self, text: str, expect: Rule, conversation: _Conversation) -> tuple[Case, Session]:
        since = conversation.places[expect.since - 1]
        expectation = CaseExpectation(id=expect.id, args=expect.args, since=since, by=self.ability.value)
        conversation.turns.append(turn := CaseTurn(user=text, expect=(expectation,)))
        (rule,) = turn.expected(len(conversation.turns))
        # The note makes it a new case, and so gets a fresh reply, even if the words have been sent before.
        case = Case(rule=rule.key, note=f"{self.ability} {next(self._numbers)}", turns=tuple(conversation.turns))
        conversation.session = await self._play(case, conversation.session)
        return case, conversation.session


def _outcome(case: Case, session: Session) -> Outcome:
    if session.end == EndReason.CONTEXT_WINDOW:
        return Outcome.TOO_LONG
    verdict = verdict_at(session, len(case.turns), case.rule)
    if verdict and verdict.passed:
        return Outcome.PASSED
    # A reply that was cut off might have gone on to give the answer.
    if verdict and verdict.passed is False and "truncated" not in session.turns[-1].flags:
        return Outcome.FAILED
    return Outcome.UNDECIDED


class _Branching(_Layout):
    """One long conversation. Each question branches off it, so no answer is there to remind the next."""

    def __init__(self, ability: Ability, up_to: int, seed: int, play: Play) -> None:
        super().__init__(ability, up_to, seed, play)
        self._trunk = _Conversation(long_material(ability, up_to, seed, can_rewind=True))
        self._used: dict[int, set[object]] = defaultdict(set)

    def _messages_by_size(self) -> dict[int, int]:
        return {size: sent for sent, size in self._trunk.sizes(since=1).items()}

    def sizes(self) -> Sequence[int]:
        return sorted(self._messages_by_size())

    async def ask(self, size: int) -> Asked:
        sent, trunk = self._messages_by_size()[size], self._trunk
        questions = trunk.material.questions(sent, self._rng())
        key = next((key for key in questions if key not in self._used[sent]), next(iter(questions)))
        self._used[sent].add(key)
        branch = trunk.up_to(sent).without_questions()
        asked = await self._put(questions[key], branch, max(0, sent - len(trunk.places)))
        if sent > len(trunk.places):
            self._trunk = branch.without_questions()
        return asked


class _Onward(_Layout):
    """One long conversation that cannot be taken back, with each detail asked about once. Controls are new ones."""

    can_return = False

    def __init__(self, ability: Ability, up_to: int, seed: int, play: Play) -> None:
        super().__init__(ability, up_to, seed, play)
        self._conversation = _Conversation(long_material(ability, up_to, seed, can_rewind=False))
        self._used: set[object] = set()
        self._has_ended = False

    def _unused(self, sent: int, rng: Random) -> dict[object, Question]:
        questions = self._conversation.material.questions(sent, rng)
        return {key: question for key, question in questions.items() if key not in self._used}

    def _messages_by_size(self) -> dict[int, int]:
        conversation, rng = self._conversation, derived_rng("only looking")
        last = len(conversation.material.messages)
        if self._has_ended or not (left := self._unused(last, rng)):
            return {}
        now = max(conversation.material.opening, len(conversation.places))
        first = next(sent for sent in range(now, last + 1) if self._unused(sent, rng))
        sizes = conversation.sizes(next(iter(left.values())).expect.since)
        return {size: sent for sent, size in sizes.items() if sent >= first}

    def sizes(self) -> Sequence[int]:
        return [_CONTROL, *sorted(self._messages_by_size())]

    async def ask(self, size: int) -> Asked:
        if size == _CONTROL:
            return await super().ask(FEWEST_ITEMS)
        sent, before = self._messages_by_size()[size], len(self._conversation.places)
        key, question = next(iter(self._unused(sent, self._rng()).items()))
        self._used.add(key)
        self._conversation = self._conversation.up_to(sent)
        asked = await self._put(question, self._conversation, sent - before)
        self._has_ended = asked.session.end != EndReason.END_OF_DIALOG
        return asked


async def measure(ability: Ability, up_to: int, seed: int, play: Play, can_rewind: bool) -> list[Asked]:
    """Ask until the search is content, or the ability's calls are spent. The same replies give the same questions."""
    if ability in (Ability.AMONG, Ability.TALLY):
        layout = _Layout(ability, up_to, seed, play)
    else:
        layout = (_Branching if can_rewind else _Onward)(ability, up_to, seed, play)
    asked: list[Asked] = []
    while True:
        size = next_size([each.answer for each in asked], layout.sizes(), layout.largest, layout.can_return)
        if size is None:
            return asked
        try:
            asked.append(await layout.ask(size))
        except _OutOfCalls:
            return asked
