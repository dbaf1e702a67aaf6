"""One session's log while it is played: its text, its recorded calls, and the way to the store."""

import hashlib
import json
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Protocol

from pydantic_core import to_json

from attrition.core.records import CHARACTERS_A_TOKEN, EndReason, Json, Message, Reply, Role, Turn, Usage
from attrition.graph.state import State
from attrition.models.failures import Rejected
from attrition.store import patches
from attrition.store.rows import END, NODE_OUTPUT, CallRow, MessageRow, Rows, TransitionRow, TurnRow, with_messages

CallKey = tuple[int, str, int]
"""Turn, node and attempt."""
OnWaste = Callable[[Usage], Awaitable[None]]
_FREE_FORM = ("data", "memory", "behaviours", "turn_data")


class Ledger(Protocol):
    """Whoever owns the run: this process, or a coordinator elsewhere."""

    async def write(self, rows: Rows) -> None:
        """Save the rows, in the order given."""

    async def admit(self, role: Role, session: int) -> None:
        """Return when a call may be sent, with all earlier writes saved. Raise `BudgetSpent` if it may not."""


def digest(*parts: Json) -> str:
    return hashlib.sha256(to_json(parts)).hexdigest()[:32]


class Journal:
    def __init__(self, rows: Rows, ledger: Ledger | None = None) -> None:
        """Without a ledger it can still make transitions, which the caller then saves."""
        self.session, self._ledger = rows.session, ledger
        self.messages: list[Message] = []
        self.turns: list[Turn] = rows.parsed_turns()
        self.history_hash = ""
        self.characters = 0
        self.earlier_calls = rows.calls
        """Those on record when this journal was opened."""
        self.after_unanswered: list[int] = []
        """The positions of the messages that follow a turn which did not end with the assistant's words."""
        self.given_prompts: list[str] = []
        """The system messages among those given before the first turn."""
        self._transcript: list[Message] = []
        self._transcribed = 0
        self._turn_start = (0, 0)
        for row in rows.messages:
            self._append(Message.model_validate_json(row.body), row)
        self._recorded = {row[:3]: row for row in rows.calls if row.kept}
        self._position = len(rows.transitions)
        self._stored = rows.state()
        self._unsaved = Rows(self.session)

    async def write(self, rows: Rows) -> None:
        assert self._ledger
        await self._ledger.write(rows)

    def stored_state(self) -> State:
        return State.model_validate(self._stored)

    def _append(self, message: Message, row: MessageRow) -> None:
        if row.turn != self._turn_start[0]:
            if self._turn_start[0] and self.messages[-1].role != "assistant":
                self.after_unanswered.append(row.position)
            self._turn_start = (row.turn, row.position)
        self.messages.append(message)
        if row.turn == 0 and message.role == "system":
            self.given_prompts.append(message.content)
        elif row.turn == 0:
            self._transcript.append(message)
        self.characters += len(message.content)
        self.history_hash = digest(self.history_hash, row.body)

    def say(self, turn: int, message: Message) -> None:
        """It is saved with the node's transition."""
        row = MessageRow(len(self.messages), turn, message.model_dump_json(exclude_defaults=True))
        self._append(message, row)
        self._unsaved.messages.append(row)

    def messages_of(self, turn: int) -> list[Message]:
        """Those of the turn being played."""
        started, position = self._turn_start
        return self.messages[position:] if started == turn else []

    def transcript(self) -> Sequence[Message]:
        """All before the turn being played, but `given_prompts`. Each turn is added once, so the cost stays linear."""
        self._transcript += [message for turn in self.turns[self._transcribed :] for message in turn.transcript]
        self._transcribed = len(self.turns)
        return self._transcript

    def close_turn(self, turn: Turn) -> None:
        self._unsaved.turns.append(TurnRow(turn.number, turn.outcome, turn.model_dump_json(exclude_defaults=True)))
        self.turns.append(with_messages(turn, self.messages_of(turn.number)))

    def transition(self, state: State, updates: dict[str, Json], turn: int, node: str, to: str) -> tuple[State, Rows]:
        """The next state, and the rows that record the step to it."""
        after = state.model_copy(update={**updates, "messages": len(self.messages)})
        dumped = after.model_dump(mode="json", include={*updates, "messages"} if self._stored else None)
        before = {name: self._stored[name] for name in dumped if name in self._stored}
        found = list(patches.differences(before, dumped))
        patch: dict[str, Json] = {"changes": {path: new for path, _, new in found if new is not patches.ABSENT}}
        if removed := [path for path, _, new in found if new is patches.ABSENT]:
            patch["removed"] = removed
        self._stored |= dumped
        # A live session must hold exactly what a resumed one would: lists for tuples, text for keys.
        if free_form := {name: json.loads(to_json(dumped[name])) for name in _FREE_FORM if updates.get(name)}:
            after = after.model_copy(update=free_form)
        rows, self._unsaved = self._unsaved, Rows(self.session)
        rows.transitions.append(TransitionRow(self._position, turn, node, to, to_json(patch).decode()))
        self._position += 1
        if to == END and after.end:
            rows.status = (after.end, after.detail)
        return after, rows

    def has_reply(self, key: CallKey, request_hash: str | None = None) -> bool:
        return key in self._recorded and request_hash in (None, self._recorded[key].request_hash)

    async def reply(
        self,
        key: CallKey,
        role: str,
        request_hash: str,
        live: Callable[[OnWaste], Awaitable[Reply]],
        request: Callable[[], Json],
        characters: int,
    ) -> Reply:
        """The recorded reply to this very request, or else a live one, saved before it is used."""
        row = self._recorded.pop(key, None)
        if row and row.request_hash == request_hash:
            stored = json.loads(row.reply)
            if "rejected" in stored:
                raise Rejected(EndReason(stored["rejected"]), stored["detail"], said=stored.get("said", ""))
            return Reply.model_validate(stored)
        try:
            reply = await live(partial(self.save_waste, key, role, request))
        except Rejected as rejection:
            said = {"said": rejection.said} if rejection.said else {}
            body = json.dumps({"rejected": rejection.reason, "detail": str(rejection), **said})
            spent = _spent(rejection.usage or Usage(input_tokens=0, output_tokens=0))
            row = CallRow._make((*key, role, request_hash, to_json(request()).decode(), body, *spent, 1))
            await self.write(Rows(self.session, calls=[row]))
            raise
        await self.save_call(key, role, request_hash, request(), reply, characters)
        return reply

    async def outcome(self, key: CallKey, work_out: Callable[[], Awaitable[Json]]) -> Json:
        """The recorded outcome of work that a replay could not do again, or else a new one, saved before it is used."""
        if row := self._recorded.pop(key, None):
            return json.loads(Reply.model_validate_json(row.reply).text)
        reply = Reply(text=json.dumps(await work_out()), usage=Usage(input_tokens=0, output_tokens=0))
        await self.save_call(key, NODE_OUTPUT, "", {}, reply, 0)
        return json.loads(reply.text)

    async def save_waste(self, key: CallKey, role: str, request: Callable[[], Json], usage: Usage) -> None:
        """A try that was billed, though its reply is of no use."""
        await self.save_call(key, role, "", request(), Reply(usage=usage), 0, kept=0)

    async def save_call(
        self, key: CallKey, role: str, request_hash: str, request: Json, reply: Reply, characters: int, kept: int = 1
    ) -> None:
        if usage := reply.usage:
            spent = _spent(usage)
        else:
            written = len(reply.text) // CHARACTERS_A_TOKEN + 1
            read = max(0, reply.total_tokens - written) if reply.total_tokens else characters // CHARACTERS_A_TOKEN + 1
            spent = (read, written, 1, None)
        asked, answered = to_json(request).decode(), reply.model_dump_json(exclude_defaults=True)
        await self.write(
            Rows(self.session, calls=[CallRow._make((*key, role, request_hash, asked, answered, *spent, kept))])
        )


def _spent(usage: Usage) -> tuple[int, int, int, float | None]:
    return usage.input_tokens, usage.output_tokens, 0, usage.cost


def characters_in(messages: Sequence[Message]) -> int:
    return sum(len(message.content) for message in messages)
