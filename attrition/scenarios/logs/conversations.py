"""A logged conversation as turns: what the user said, and all that the assistant did before the user spoke again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from attrition.constraints.counting import count_words
from attrition.constraints.reading import answer_of
from attrition.core.records import Message, Reply, ToolCall
from attrition.core.secrets import redact
from attrition.models.providers.dialects.fields import Broken, joined
from attrition.models.providers.dialects.messages import Said, Unchecked
from attrition.models.providers.finishing import CUT
from attrition.models.providers.replies import clean, without_secrets
from attrition.scenarios.settings import MAX_TURNS

MOST_REPLIES = 10_000
"""In one turn."""
_LONGEST_NUDGE = 20
"""Words."""
_MADE_UP_ID = "logged_call_"


@dataclass
class Round:
    """One message of the assistant's, with the results of its calls."""

    said: Said
    results: dict[str, str] = field(default_factory=dict)
    afterthought: str = ""
    """The last of several messages that were joined, if it is short enough to be a nudge, as "Still there?" is."""

    @property
    def is_answered(self) -> bool:
        """Whether it made calls, and each has its result."""
        return 0 < len(self.said.calls) == len(self.results)

    def reply(self) -> Reply:
        said = self.said
        finish = CUT if said.cut else None
        return Reply(text=said.text, tool_calls=tuple(said.calls), refused=said.refused, finish_reason=finish)

    def messages(self) -> Iterator[Message]:
        yield Message(role="assistant", content=answer_of(self.said.text), tool_calls=tuple(self.said.calls))
        yield from (Message(role="tool", content=text, tool_call_id=call) for call, text in self.results.items())


@dataclass
class LoggedTurn:
    user: str = ""
    system: list[str] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    """The user's."""
    greeting: list[int] = field(default_factory=list)
    """On the first turn: which of the messages before it hold words of the assistant's to check."""

    @property
    def unchecked(self) -> Unchecked | None:
        return self.rounds[-1].said.unchecked if self.rounds else None

    @property
    def ends_before_answer(self) -> bool:
        """Whether the last thing that the assistant did was to call a tool, or to say what it was about to do."""
        return bool(self.rounds) and bool(self.rounds[-1].said.calls or self.rounds[-1].said.commentary)

    @property
    def answered_rounds(self) -> list[Round]:
        """Those at the start that can be sent to a model again. Providers refuse a call that has no result."""
        return list(takewhile(lambda each: each.is_answered, self.rounds))

    def replies(self) -> list[Reply]:
        """One for each of `answered_rounds`, and then the answer, whose steps are all that came between."""
        if self.greeting and not self.rounds:
            return [Reply()]  # The turn must be played, so that it can hold the verdicts on the greeting.
        answered = self.answered_rounds
        replies = [each.reply() for each in answered]
        if rest := self.rounds[len(answered) :]:
            answer = Reply() if self.ends_before_answer else rest.pop().reply()
            steps = tuple(message for each in rest for message in each.messages())
            actions = tuple(call for each in rest for call in each.said.calls)
            replies.append(answer.model_copy(update={"steps": steps, "actions": actions}))
        return list(map(without_secrets, replies))


@dataclass
class Conversation:
    opening: LoggedTurn = field(default_factory=LoggedTurn)
    """All before the user's first message."""
    turns: list[LoggedTurn] = field(default_factory=list)
    id: str = ""
    source: str = ""
    problem: str = ""
    """Why it could not be read. It then has no turns."""
    hides_calls: bool = False
    """Whether it may hold only what the user saw, as a help desk's transcript does."""

    def history(self, default_prompt: str) -> Iterator[Message]:
        if prompt := joined(*self.opening.system) or default_prompt:
            yield Message(role="system", content=prompt)
        for each in self.opening.rounds:
            reply = without_secrets(each.reply())
            yield Message(role="assistant", content=reply.text, tool_calls=reply.tool_calls)
            yield from (Message(role="tool", content=text, tool_call_id=id_) for id_, text in each.results.items())


def conversation_of(saids: Iterable[Said], name: str, source: str) -> Conversation:
    builder = _Builder()
    for said in saids:
        builder.add(said)
    opening, *turns = builder.finished()
    if len(turns) > MAX_TURNS or any(len(turn.rounds) > MOST_REPLIES for turn in turns):
        raise Broken(f"the limits are {MAX_TURNS:,} turns, and {MOST_REPLIES:,} replies in one")
    return Conversation(opening, turns, clean(name), source)


class _Builder:
    def __init__(self) -> None:
        self._turns = [LoggedTurn()]
        self._system: list[str] = []
        """Those that wait to see which turn they belong to."""
        self._last_system = ""
        self._waiting: dict[str, tuple[Round, ToolCall]] = {}
        self._calls = 0

    def add(self, said: Said) -> None:
        turn = self._turns[-1]
        if said.role == "system":
            # Pydantic AI repeats its instructions in every request.
            if said.text and said.text != self._last_system:
                (turn.system if len(self._turns) == 1 else self._system).append(redact(said.text))
                self._last_system = said.text
            return
        if said.role == "user":
            if turn.rounds or len(self._turns) == 1:
                self._turns.append(turn := LoggedTurn())
            turn.user = joined(turn.user, redact(said.text))
            turn.attachments += said.attachments
        elif said.role == "assistant":
            self._reply(turn, said)
        else:
            self._result(said)
        turn.system += self._system
        self._system = []

    def _reply(self, turn: LoggedTurn, said: Said) -> None:
        calls, said.calls = said.calls, []
        if turn.rounds and _continues(turn.rounds[-1], said, bool(calls)):
            earlier = turn.rounds[-1].said
            if earlier.text and said.text:
                turn.rounds[-1].afterthought = said.text if count_words(said.text) <= _LONGEST_NUDGE else ""
            earlier.text = joined(earlier.text, said.text)
            earlier.attachments += said.attachments
            earlier.refused |= said.refused
            earlier.cut = said.cut
        else:
            turn.rounds.append(Round(said))
        current = turn.rounds[-1]
        for call in calls:
            self._calls += 1
            if not call.id or (call.id in self._waiting and self._waiting[call.id][0] is current):
                call = call.model_copy(update={"id": f"{_MADE_UP_ID}{self._calls}"})
            current.said.calls.append(call)
            self._waiting.pop(call.id, None)
            self._waiting[call.id] = (current, call)

    def _result(self, said: Said) -> None:
        """One with no id answers the first call of that name in the latest message that has one."""
        found = self._waiting.get(said.answers)
        if not found:
            for asker, call in reversed(self._waiting.values()):
                if found and asker is not found[0]:
                    break
                if said.name in ("", call.name) and (not said.answers or call.id.startswith(_MADE_UP_ID)):
                    found = asker, call
        if not found:
            which = f" ({said.name or said.answers})" if said.name or said.answers else ""
            raise Broken(f"turn {len(self._turns) - 1} has a tool's result{which}, and no call before it waits for one")
        asker, call = self._waiting.pop(found[1].id)
        asker.results[call.id] = redact(said.text)

    def finished(self) -> list[LoggedTurn]:
        self._turns[-1].system += self._system
        if greeting := list(_places_of_words(self._turns[0].rounds)):
            if len(self._turns) == 1:
                self._turns.append(LoggedTurn())
            self._turns[1].greeting = greeting
        for turn in self._turns:
            # Neither a provider nor a case takes a message with nothing in it.
            turn.user = turn.user if turn.user.strip().strip("\u200b\u2060\ufeff").strip() else "[empty]"
        return self._turns


def _places_of_words(rounds: Iterable[Round]) -> Iterator[int]:
    place = 0
    for each in rounds:
        if answer_of(each.said.text) and not each.said.unchecked:
            yield place
        place += 1 + len(each.results)


def _continues(last: Round, said: Said, has_calls: bool) -> bool:
    """Whether the user saw two messages in a row as one. Narration and words beside calls never join the answer."""
    if last.results or last.said.unchecked != said.unchecked:
        return False
    if last.said.calls:
        return has_calls and said.is_item
    return has_calls or last.said.commentary == said.commentary
