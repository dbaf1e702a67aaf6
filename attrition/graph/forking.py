"""The record that a fork starts from."""

from attrition.core.errors import InputError
from attrition.core.records import EndReason
from attrition.graph.behaviour_nodes import into_turn
from attrition.graph.journal import Journal
from attrition.graph.own_words import remember_typed
from attrition.graph.script import Script
from attrition.graph.step import LiveSession, Step
from attrition.store.rows import FORK, START, Rows


async def forked(parent: Rows, turn: int, script: Script, typed: str | None, patience_changed: bool) -> Rows:
    """The parent's turns before `turn`, and a transition that leads into it."""
    # A session that stopped at its cap, or is unfinished, can also go on from its next turn.
    can_go_on = parent.status is not None and (
        parent.status[0] == EndReason.TURN_CAP or not EndReason(parent.status[0]).complete
    )
    last = len(parent.turns) + can_go_on if parent.transitions else 0
    if not 1 <= turn <= last:
        choice = f"choose a turn from 1 to {last}" if last else "it has not been played"
        raise InputError(f"session {parent.session} cannot be forked at turn {turn}: {choice}")
    if turn > script.settings.max_turns:
        raise InputError(f"turn {turn} is past the cap of {script.settings.max_turns} turns; raise --max-turns")
    if turn < (first := parent.transitions[0].turn):
        raise InputError(
            f"session {parent.session} took its first {first - 1} turns from another session: fork that one, "
            f"or choose a turn from {first} to {last}"
        )
    leads_in = (START, first) if turn == first else ("patience", turn - 1)
    rows = parent.through(next(row.position for row in parent.transitions if (row.node, row.turn) == leads_in))
    journal = Journal(rows)
    step = Step(LiveSession(script, journal), journal.stored_state(), FORK)
    step.update(typed=typed, end=None, detail="")
    script.fork(step)
    if typed:
        drawn = next((each for each in parent.parsed_turns() if each.number == turn), None)
        remember_typed(step, typed, *((drawn.user_message, drawn.instruction.changes) if drawn else ("", ())))
    if patience_changed:
        step.update(patience=script.settings.patience or None)
    _, added = journal.transition(step.state, step.updates, turn, FORK, await into_turn(script, step))
    rows.transitions += added.transitions
    rows.status = (EndReason.INTERRUPTED, "")
    return rows
