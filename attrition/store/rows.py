"""A session's record as plain rows. They hold only text and numbers, so they can move between stores and machines."""

import json
from dataclasses import dataclass, field
from typing import Final, NamedTuple

from attrition.core.records import EndReason, Json, Message, Session, Transition, Turn
from attrition.store import patches

START, FORK, END = "start", "fork", "end"
"""`start` and `fork` are the transitions that no node makes."""
TRIMMED_SINCE = "trimmed_since"
"""In the data of a session's last turn: the first turn for which the server may have dropped messages."""
REACHED_MODEL, UNCOUNTED_BEYOND = "reached_model", "uncounted_beyond"
HIDES_CALLS, HIDES_GROUPING = "hides_calls", "hides_grouping"
"""In a turn's data: its reply's fields of those names."""
WITH_REASONING = "with_reasoning"
"""In a turn's data: by key, whether a rule would be met if the reply's reasoning counted."""
NODE_OUTPUT: Final = "behaviour"
"""The role under which a node behaviour's output is kept among the calls."""
LOGGED: Final = "log"
"""The role under which an imported reply is kept there."""
TOOL_RESULT: Final = "tool"
"""The role under which a world's answer to a call is kept there."""
NOT_MODELS: Final = (NODE_OUTPUT, LOGGED, TOOL_RESULT)


class MessageRow(NamedTuple):
    position: int
    turn: int
    body: str


class CallRow(NamedTuple):
    turn: int
    node: str
    attempt: int
    role: str
    request_hash: str
    request: str
    reply: str
    input_tokens: int
    output_tokens: int
    estimated: int
    """1 when the endpoint reported no usage, and the counts are guesses that only budgets use."""
    cost: float | None
    kept: int = 1
    """0 for a reply that is no part of the session's path: abandoned, retried, or only to bring a thread up to date."""


class TransitionRow(NamedTuple):
    position: int
    turn: int
    node: str
    next: str
    patch: str

    def parsed(self) -> Transition:
        return Transition(index=self.position, turn=self.turn, node=self.node, next=self.next, **json.loads(self.patch))


class TurnRow(NamedTuple):
    turn: int
    outcome: str
    body: str


@dataclass
class Rows:
    """A whole session, or the part that one step adds. It is written all or nothing."""

    session: int
    messages: list[MessageRow] = field(default_factory=list)
    calls: list[CallRow] = field(default_factory=list)
    transitions: list[TransitionRow] = field(default_factory=list)
    turns: list[TurnRow] = field(default_factory=list)
    status: tuple[str, str] | None = None
    """The end reason and its detail."""
    rewind_to: tuple[int, int] | None = None
    """First undo all after this transition, and all from this turn on. The replies stay, as not kept."""

    def through(self, position: int) -> "Rows":
        """The session up to a transition that leads into a turn."""
        last = self.transitions[position]
        turn = last.turn + (last.node not in (START, FORK))
        return Rows(
            self.session,
            [row for row in self.messages if row.turn < turn],
            [row for row in self.calls if row.turn < turn and row.kept],
            self.transitions[: position + 1],
            [row for row in self.turns if row.turn < turn],
        )

    def state(self, position: int | None = None) -> dict[str, Json]:
        """The state after a transition; by default the last."""
        state: dict[str, Json] = {}
        for row in self.transitions[: None if position is None else position + 1]:
            patches.apply(state, row.parsed())
        return state

    def parsed_turns(self) -> list[Turn]:
        spoken: dict[int, list[Message]] = {}
        for row in self.messages:
            spoken.setdefault(row.turn, []).append(Message.model_validate_json(row.body))
        return [with_messages(Turn.model_validate_json(row.body), spoken.get(row.turn, [])) for row in self.turns]

    def parsed(self) -> Session:
        end, detail = self.status or (EndReason.INTERRUPTED, "")
        return Session(
            number=self.session,
            end=EndReason(end),
            detail=detail,
            history=tuple(Message.model_validate_json(row.body) for row in self.messages if row.turn == 0),
            turns=_without_trimmed(self.parsed_turns()),
            data=self.transitions[0].parsed().changes["data"] if self.transitions else {},
        )


def _without_trimmed(turns: list[Turn]) -> tuple[Turn, ...]:
    """That a server drops messages may show only some turns late. Those turns then lose their verdicts."""
    since = turns[-1].data.get(TRIMMED_SINCE) if turns else None
    if since is None:
        return tuple(turns)
    unplayed = {"outcome": "unplayed", "verdicts": (), "data": {}, "flags": ("trimmed",)}
    return tuple(
        turn.model_copy(update=unplayed) if since <= turn.number < turns[-1].number else turn for turn in turns
    )


def with_messages(turn: Turn, messages: list[Message]) -> Turn:
    """A turn is stored without its text, which the messages hold."""
    answer = next((message.content for message in reversed(messages) if message.role == "assistant"), "")
    return turn.model_copy(update={"messages": tuple(messages), "answer": answer})
