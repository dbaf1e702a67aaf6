"""Holding a session's record against today's code.

Turns that this version played are run again on their recorded replies, and each transition is compared. Another version
may word and draw differently, so of its turns only the verdicts are checked again.
"""

import json
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal, NamedTuple

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import constraint
from attrition.core.records import Json, Message, Record, Role, Verdict
from attrition.core.registry import is_builtin, registered
from attrition.graph.answering import checked
from attrition.graph.behaviour_nodes import into_turn
from attrition.graph.journal import Journal
from attrition.graph.player import status_for
from attrition.graph.script import Script
from attrition.graph.state import State
from attrition.graph.step import LiveSession, NotRecorded, Step
from attrition.graph.wiring import run_graph
from attrition.store import patches
from attrition.store.rows import END, FORK, START, Rows, TransitionRow


class Divergence(Record):
    session: int
    turn: int
    node: str
    field: str
    old: Json
    new: Json
    cause: Literal["checkers"] | None = None
    """`checkers` if another version played the turn, and today's built-in checkers give it another verdict."""


class _Diverged(Exception):
    """Its arguments are the field, the recorded value and the new one."""


class _EndOfRecord(Exception):
    pass


class _Comparer:
    """A ledger that saves nothing."""

    def __init__(self, record: Rows, first: int, last: int) -> None:
        self._record, self._last = record, last
        self.position = first

    async def admit(self, role: Role, session: int) -> None:
        raise NotRecorded(f"a call to the {role} model")

    async def write(self, rows: Rows) -> None:
        (made,) = rows.transitions
        for difference in self._differences(rows, made, self._record.transitions[self.position]):
            raise _Diverged(*difference)
        if self.position == self._last:
            raise _EndOfRecord
        self.position += 1

    def _differences(
        self, rows: Rows, made: TransitionRow, recorded: TransitionRow
    ) -> Iterator[tuple[str, Json, Json]]:
        record = self._record
        for message in rows.messages:
            old = record.messages[message.position].body if message.position < len(record.messages) else "{}"
            yield from _in_json("message", old, message.body)
        if made.patch != recorded.patch:
            replayed = replace(record, transitions=[*record.transitions[: self.position], made])
            # Through the model, so that a field which a later release added reads as its default on both sides.
            old_state, new_state = [
                State.model_validate(s).model_dump(mode="json") for s in (record.state(self.position), replayed.state())
            ]
            found = list(patches.differences(_with_verdicts_by_key(old_state), _with_verdicts_by_key(new_state)))
            yield from sorted(found, key=lambda difference: not difference[0].endswith("/passed"))
        for turn in rows.turns:
            yield from _in_json(
                "turn", next((row.body for row in record.turns if row.turn == turn.turn), "{}"), turn.body
            )
        if made.next != recorded.next:
            yield "next", recorded.next, made.next


class RecheckedTurn(NamedTuple):
    number: int
    old: Mapping[str, Verdict]
    new: Mapping[str, Verdict]
    skipped: bool
    """Whether a verdict was left as it is, because today's question to the judge has no recorded answer."""

    def changed_keys(self) -> list[str]:
        return [key for key in {**self.old, **self.new} if _decision(self.old.get(key)) != _decision(self.new.get(key))]


def _decision(verdict: Verdict | None) -> tuple[bool | None, float] | None:
    """What counts of a verdict. The rest is wording."""
    return (verdict.passed, verdict.score) if verdict else None


def divergence_in(session: int, turn: RecheckedTurn) -> Divergence | None:
    for key in turn.changed_keys():
        old, new = turn.old.get(key), turn.new.get(key)
        part = "score" if old and new and old.passed == new.passed else "passed"
        return Divergence(
            session=session,
            turn=turn.number,
            node="checker",
            field=f"verdicts/{key}/{part}",
            old=getattr(old, part, None),
            new=getattr(new, part, None),
            cause=None if _is_from_a_plugin(old or turn.new[key]) else "checkers",
        )
    return None


def _is_from_a_plugin(verdict: Verdict) -> bool:
    return verdict.group in registered(Constraint) and not is_builtin(type(constraint(verdict.group)))


def _in_json(name: str, old: str, new: str) -> Iterator[tuple[str, Json, Json]]:
    return iter(()) if old == new else patches.differences(json.loads(old), json.loads(new), name)


def _with_verdicts_by_key(state: dict[str, Json]) -> dict[str, Json]:
    by_key = {verdict["key"]: verdict for verdict in state["verdicts"]}
    return state | {"verdicts": by_key} if len(by_key) == len(state["verdicts"]) else state


async def replay_session(
    record: Rows, script_at: Callable[[int], Script], is_this_version: Callable[[int], bool]
) -> Divergence | None:
    """Run this version's turns again. Both functions take a turn, since a fork may change settings and version."""
    anchors = [row.position for row in record.transitions if row.node in (START, FORK)]
    for anchor, following in zip(anchors, [*anchors[1:], len(record.transitions)], strict=False):
        entry = record.transitions[anchor]
        if anchor + 1 == following or not is_this_version(entry.turn):
            continue
        comparer = _Comparer(record, anchor + 1, following - 1)
        journal = Journal(replace(record.through(anchor), calls=record.calls), comparer)
        script = script_at(entry.turn)
        if found := await _first_difference(script, LiveSession(script, journal), entry.next):
            at = record.transitions[comparer.position]
            field, old, new = (None if value is patches.ABSENT else value for value in found)
            return Divergence(session=record.session, turn=at.turn, node=at.node, field=str(field), old=old, new=new)
    return None


async def _first_difference(script: Script, session: LiveSession, entry: str) -> tuple[Json, ...] | None:
    try:
        if (now := await into_turn(script, Step(session, session.journal.stored_state(), START))) != entry:
            return "node", entry, now
        await run_graph(script, session, entry)
    except _EndOfRecord:
        return None
    except _Diverged as diverged:
        return diverged.args
    except NotRecorded as missing:
        return "call", "no reply to this request is recorded", str(missing)
    except Exception as error:
        return "error", None, status_for(error)[1]
    return "next", "more transitions", END


async def recheck_session(
    record: Rows, script_at: Callable[[int], Script], wanted: Callable[[int], bool] = lambda turn: True
) -> AsyncIterator[RecheckedTurn]:
    """Walk the stored transitions, and check each wanted turn again, from the state that the checker saw then."""
    state: dict[str, Json] = {}
    journal = Journal(Rows(record.session, calls=record.calls))
    turns = {turn.number: turn for turn in record.parsed_turns()}
    for row in record.transitions:
        if row.node == "checker" and row.turn in turns and turns[row.turn].outcome != "unplayed" and wanted(row.turn):
            for message in record.messages[len(journal.messages) : state["messages"]]:
                journal.say(message.turn, Message.model_validate_json(message.body))
            journal.turns = [turn for number, turn in turns.items() if number < row.turn]
            script = script_at(row.turn)
            step = Step(LiveSession(script, journal), State.model_validate(state), row.node)
            yield await _rechecked(script, step, {verdict.key: verdict for verdict in turns[row.turn].verdicts})
        patches.apply(state, row.parsed())


async def _rechecked(script: Script, step: Step, old: Mapping[str, Verdict]) -> RecheckedTurn:
    state = step.state
    with suppress(NotRecorded):
        return RecheckedTurn(state.turn, old, {each.key: each for each in await checked(script, step)}, skipped=False)
    # The judge is now asked something else. Its verdicts stand, and code can still check the other rules.
    step = Step(step.session, state, step.node)
    step.instruct(rules=tuple(rule for rule in state.instruction.rules if not constraint(rule.id).judged))
    by_code: Sequence[Verdict] = ()
    with suppress(NotRecorded):
        by_code = await checked(script, step)
    return RecheckedTurn(state.turn, old, {**old, **{each.key: each for each in by_code}}, skipped=True)
