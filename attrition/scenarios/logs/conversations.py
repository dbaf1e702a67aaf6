"""A logged conversation as turns: what the user said, and all that the assistant did before the user spoke again."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from attrition.core.records import Json, Message, Reply, ToolCall
from attrition.core.secrets import redact
from attrition.models.providers.replies import clean, without_secrets
from attrition.scenarios.logs.files import messages_in
from attrition.scenarios.logs.messages import Broken, Said, is_message, lowered, read_message
from attrition.scenarios.settings import MAX_TURNS

MOST_REPLIES = 10_000
"""In one turn."""
_ID_KEYS = ("id", "conversation_id", "session_id", "thread_id")


@dataclass
class Round:
    """One message of the assistant's, with the results of its calls."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    refused: bool = False

    def reply(self) -> Reply:
        """Providers refuse a history in which a call has no result, so such a call is only reported."""
        answered = tuple(call for call in self.calls if call.id in self.results)
        others = tuple(call for call in self.calls if call.id not in self.results)
        return without_secrets(Reply(text=self.text, tool_calls=answered, actions=others, refused=self.refused))


@dataclass
class LoggedTurn:
    user: str = ""
    system: list[str] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    attachments: list[str] = field(default_factory=list)
    """The user's."""
    wordless: bool = False
    """Whether the assistant sent something that is not text."""


@dataclass
class Conversation:
    opening: LoggedTurn
    """All before the user's first message."""
    turns: list[LoggedTurn]
    id: str = ""
    source: str = ""

    def history(self, default_prompt: str) -> Iterator[Message]:
        if prompt := _joined(*self.opening.system) or default_prompt:
            yield Message(role="system", content=prompt)
        for each in self.opening.rounds:
            reply = each.reply()
            yield Message(role="assistant", content=reply.text, tool_calls=(*reply.tool_calls, *reply.actions))
            yield from (Message(role="tool", content=text, tool_call_id=id_) for id_, text in each.results.items())


def read_conversation(written: Json) -> Conversation:
    if isinstance(written, Broken):
        raise written
    fields = lowered(written) if isinstance(written, dict) else {"messages": written}
    if (messages := messages_in(fields)) is None:
        if is_message(written):
            raise Broken('this is one message. A conversation is a list of them, bare or under "messages".')
        raise Broken('expected a list of messages, bare or under "messages" or "conversations".')
    builder = _Builder()
    prompt = fields.get("system") or fields.get("system_prompt")
    for number, message in enumerate([{"role": "system", "content": prompt or ""}, *messages]):
        try:
            for said in read_message(message):
                builder.add(said)
        except Broken as error:
            raise Broken(f"{f'message {number}' if number else 'the system prompt'}: {error}.") from None
    name = next((clean(str(fields[key])) for key in _ID_KEYS if isinstance(fields.get(key), str | int)), "")
    opening, *turns = builder.finished()
    if len(turns) > MAX_TURNS or any(len(turn.rounds) > MOST_REPLIES for turn in turns):
        raise Broken(f"the limits are {MAX_TURNS:,} turns, and {MOST_REPLIES:,} replies in one.")
    return Conversation(opening, turns, name)


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


class _Builder:
    def __init__(self) -> None:
        self._turns = [LoggedTurn()]
        self._system: list[str] = []
        """Those that wait to see which turn they belong to."""
        self._waiting: dict[str, tuple[Round, ToolCall]] = {}
        self._calls = 0

    def add(self, said: Said) -> None:
        turn = self._turns[-1]
        if said.role == "system":
            (turn.system if len(self._turns) == 1 else self._system).extend(filter(None, [redact(said.text)]))
            return
        if said.role == "user":
            if turn.rounds or len(self._turns) == 1:
                self._turns.append(turn := LoggedTurn())
            turn.user = _joined(turn.user, redact(said.text))
            turn.attachments += said.attachments
        elif said.role == "assistant":
            self._reply(turn, said)
        else:
            self._result(said)
        turn.system += self._system
        self._system = []

    def _reply(self, turn: LoggedTurn, said: Said) -> None:
        turn.rounds.append(new := Round(said.text, refused=said.refused))
        turn.wordless |= bool(said.attachments)
        for call in said.calls:
            self._calls += 1
            if not call.id or any(call.id == other.id for other in new.calls):
                call = call.model_copy(update={"id": f"logged_call_{self._calls}"})
            new.calls.append(call)
            self._waiting.pop(call.id, None)
            self._waiting[call.id] = (new, call)

    def _result(self, said: Said) -> None:
        """One with no id answers the first call of that name in the latest message that has one."""
        found = self._waiting.get(said.answers)
        if not found:
            unnumbered = (each for each in self._waiting.values() if not said.answers or "logged_" in each[1].id)
            fitting = [each for each in unnumbered if said.name in ("", each[1].name)]
            found = next((each for each in fitting if each[0] is fitting[-1][0]), None)
        if not found:
            raise Broken("it is a tool's result, and no call before it waits for one with that id or name")
        asker, call = self._waiting.pop(found[1].id)
        asker.results[call.id] = redact(said.text)

    def finished(self) -> list[LoggedTurn]:
        self._turns[-1].system += self._system
        for turn in self._turns:
            turn.rounds = _merged(turn.rounds)
            # Neither a provider nor a case takes a message with nothing in it.
            turn.user = turn.user if turn.user.strip().strip("\u200b\u2060\ufeff").strip() else "[empty]"
        return self._turns


def _merged(rounds: list[Round]) -> list[Round]:
    """Messages in a row, with no tool's result between them, are one reply."""
    merged: list[Round] = []
    for each in rounds:
        if merged and not merged[-1].results:
            last = merged.pop()
            each = Round(
                _joined(last.text, each.text), last.calls + each.calls, each.results, last.refused or each.refused
            )
        merged.append(each)
    return merged
