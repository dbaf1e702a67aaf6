"""A session's state as plain JSON, for the graph that LangGraph users hold."""

import json
from typing import TypedDict

from attrition.core.records import Json, Message, Verdict, outcome_of
from attrition.graph.state import State
from attrition.store.rows import MessageRow, Rows, TurnRow


class Input(TypedDict):
    session: int


class PlainState(TypedDict, total=False):
    session: int
    turn: int
    topic: str | None
    """The active topic's key."""
    stack: list[Json]
    """The rules that the user has given on it."""
    message: str
    answer: str
    verdicts: list[Json]
    outcome: str | None
    """These four are the last turn's until the next one replaces them."""
    patience: int | None
    end: str | None
    detail: str
    messages: list[Json]
    """The conversation, each message with its `turn`."""
    turns: list[Json]
    """The records of the finished turns, without their text."""
    engine: dict[str, Json]
    """The rest: the trackers, the scenario's and the behaviours' memory, and the arrow to take next."""


_SHOWN = ("session", "turn", "verdicts", "outcome", "patience", "end", "detail")
_OF_THE_LAST_TURN = ("verdicts", "outcome")


def state_of(plain: PlainState) -> State:
    """With what a person has edited."""
    engine = plain["engine"]
    shown = {name: plain.get(name) for name in _SHOWN if engine["checked"] or name not in _OF_THE_LAST_TURN}
    if engine["checked"] and plain["outcome"] != "unplayed":
        shown["outcome"] = outcome_of(map(Verdict.model_validate, plain["verdicts"]))
    fields = engine["state"] | shown
    if (arrivals := fields["topics"]["arrivals"]) and arrivals[-1][1] in fields["stacks"]:
        fields["stacks"] = fields["stacks"] | {arrivals[-1][1]: plain["stack"]}
    return State.model_validate(fields)


def plain_of(state: State, engine: dict[str, Json], before: State | None = None) -> dict[str, Json]:
    """`before` is the state that `engine` holds. Only the fields that have changed since are dumped again."""
    changed = {name for name, value in state if before is None or value is not getattr(before, name)}
    fields = engine.get("state", {}) | state.model_dump(mode="json", include={*changed, *_SHOWN})
    checked = state.outcome is not None
    shown = {name: fields.pop(name) for name in _SHOWN}
    if not checked:
        for name in _OF_THE_LAST_TURN:
            del shown[name]
    return shown | {
        "topic": state.topics.active,
        "stack": fields["stacks"].get(state.topics.active, []),
        "engine": engine | {"state": fields, "checked": checked},
    }


def rows_of(session: int, messages: list[Json], turns: list[Json]) -> Rows:
    return Rows(
        session,
        messages=[
            MessageRow(position, each["turn"], Message.model_validate(each).model_dump_json(exclude_defaults=True))
            for position, each in enumerate(messages)
        ],
        turns=[TurnRow(each["number"], each["outcome"], json.dumps(each)) for each in turns],
    )


def messages_in(rows: Rows) -> list[Json]:
    return [{"content": ""} | json.loads(row.body) | {"turn": row.turn} for row in rows.messages]
