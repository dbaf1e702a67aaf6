"""Running the graph again on recorded replies, and comparing each transition with the record."""

import json
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Literal, cast

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import constraint
from attrition.constraints.reasoning import without_reasoning
from attrition.core.records import Json, Message, Record, Reply, Role, Verdict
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
    """`checkers` if older checkers scored the turn, and a correction to them changes its verdict or its answer."""


class _Diverged(Exception):
    """Its arguments are the field, the recorded value and the new one."""


class _EndOfRecord(Exception):
    pass


class _Comparer:
    """A ledger that saves nothing."""

    def __init__(self, record: Rows, first: int, last: int) -> None:
        self._record, self._last = record, last
        self.position = first

    async def admit(self, role: Role) -> None:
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


def decision(verdict: Verdict | None) -> tuple[bool | None, float] | None:
    """What counts of a verdict. The rest is wording."""
    return (verdict.passed, verdict.score) if verdict else None


class _InRecordedWords:
    """A script whose verdicts keep their recorded evidence while they decide as before.

    Ignoring evidence when comparing would not do: a complaint quotes it to the assistant.
    """

    def __init__(self, script: Script, record: Rows) -> None:
        self._script = script
        self._recorded = {turn.number: {v.key: v for v in turn.verdicts} for turn in record.parsed_turns()}
        # A session can stop between a check and the end of its turn.
        if open_turn := State.model_validate(record.state()).verdicts:
            self._recorded[record.transitions[-1].turn] = {v.key: v for v in open_turn}
        self.corrected = False

    def __getattr__(self, name: str) -> Any:
        return getattr(self._script, name)

    async def check(self, step: Step) -> list[Verdict]:
        old, new = self._recorded.get(step.state.turn, {}), await self._script.check(step)
        changed = [verdict for verdict in new if decision(old.get(verdict.key)) != decision(verdict)]
        self.corrected = bool(changed) and not any(_is_from_a_plugin(verdict) for verdict in changed)
        return [verdict if verdict in changed else old[verdict.key] for verdict in new]


def _is_from_a_plugin(verdict: Verdict) -> bool:
    return verdict.group in registered(Constraint) and not is_builtin(type(constraint(verdict.group)))


def _holds_reasoning(record: Rows, turn: int) -> bool:
    """Whether today's or older checkers take part of the turn's reply for reasoning, which they drop differently."""
    calls = (call for call in record.calls if (call.turn, call.role) == (turn, "assistant"))
    texts = (Reply.model_validate_json(call.reply).text for call in calls)
    return any("</think>" in text or without_reasoning(text) != text for text in texts)


def _in_json(name: str, old: str, new: str) -> Iterator[tuple[str, Json, Json]]:
    return iter(()) if old == new else patches.differences(json.loads(old), json.loads(new), name)


def _with_verdicts_by_key(state: dict[str, Json]) -> dict[str, Json]:
    by_key = {verdict["key"]: verdict for verdict in state["verdicts"]}
    return state | {"verdicts": by_key} if len(by_key) == len(state["verdicts"]) else state


async def replay_session(
    record: Rows, script_at: Callable[[int], Script], has_older_checkers: Callable[[int], bool]
) -> Divergence | None:
    """Both functions take a turn, since the settings and the checkers may differ before and after a fork."""
    anchors = [row.position for row in record.transitions if row.node in (START, FORK)]
    for anchor, following in zip(anchors, [*anchors[1:], len(record.transitions)], strict=False):
        if anchor + 1 == following:
            continue
        comparer = _Comparer(record, anchor + 1, following - 1)
        journal = Journal(replace(record.through(anchor), calls=record.calls), comparer)
        entry = record.transitions[anchor]
        script = script_at(entry.turn)
        older = _InRecordedWords(script, record) if has_older_checkers(entry.turn) else None
        if older:
            script = cast(Script, older)
        if found := await _first_difference(script, LiveSession(script.settings, journal), entry.next):
            at = record.transitions[comparer.position]
            field, old, new = (None if value is patches.ABSENT else value for value in found)
            reread = (at.node, field) == ("assistant", "message/content") and _holds_reasoning(record, at.turn)
            cause: Literal["checkers"] | None = "checkers" if older and (older.corrected or reread) else None
            return Divergence(
                session=record.session, turn=at.turn, node=at.node, field=str(field), old=old, new=new, cause=cause
            )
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
    record: Rows, script_at: Callable[[int], Script]
) -> AsyncIterator[tuple[int, Sequence[Verdict], Sequence[Verdict] | None]]:
    """Each checked turn with its recorded verdicts and today's, from the state that the checker saw then."""
    state: dict[str, Json] = {}
    journal = Journal(Rows(record.session, calls=record.calls))
    turns = {turn.number: turn for turn in record.parsed_turns()}
    for row in record.transitions:
        if row.node == "checker" and row.turn in turns and turns[row.turn].outcome != "unplayed":
            for message in record.messages[len(journal.messages) : state["messages"]]:
                journal.say(message.turn, Message.model_validate_json(message.body))
            journal.turns = [turn for number, turn in turns.items() if number < row.turn]
            script = script_at(row.turn)
            try:
                verdicts = await checked(
                    script, Step(LiveSession(script.settings, journal), State.model_validate(state), row.node)
                )
            except NotRecorded:
                verdicts = None
            yield row.turn, turns[row.turn].verdicts, verdicts
        patches.apply(state, row.parsed())
