"""Playing one session, from wherever its record stops."""

import logging
from collections.abc import Callable, Mapping

from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt

from attrition.core.errors import PluginError
from attrition.core.records import EndReason, Role, Session
from attrition.graph.baseline import BaselineSession
from attrition.graph.behaviour_nodes import into_turn
from attrition.graph.journal import Journal, Ledger
from attrition.graph.script import Opening, Script
from attrition.graph.state import State
from attrition.graph.step import LiveSession, Step
from attrition.graph.threads import MAX_NEW_THREADS, Thread
from attrition.graph.wiring import run_graph
from attrition.models.calling import Caller, wait_to_retry
from attrition.models.failures import BudgetSpent, EndpointDown, Misconfigured, Paused, ThreadLost
from attrition.models.providers.replies import clean
from attrition.store.rows import END, FORK, START, Rows
from attrition.store.writer import CannotSave

STOPS_THE_RUN = (BudgetSpent, EndpointDown, Misconfigured, CannotSave)
_log = logging.getLogger("attrition")


async def opened(script: Script, session: int, read: Callable[[int], Session]) -> Rows:
    """A new session's first transition. It is not saved here."""
    if stored := script.baseline.get(str(session)):
        then = BaselineSession.model_validate(stored)
        return await first_rows(script, session, Opening(then.history, then.data, then.memory))
    return await first_rows(script, session, script.open(session, read))


async def first_rows(script: Script, session: int, opening: Opening) -> Rows:
    journal = Journal(Rows(session))
    for message in opening.history:
        journal.say(0, message)
    for turn in opening.turns:
        for message in turn.messages:
            journal.say(turn.number, message)
        journal.close_turn(turn.model_copy(update={"messages": (), "answer": ""}))
    state = State(session=session, turn=len(opening.turns) + 1, patience=script.settings.patience or None)
    step = Step(LiveSession(script, journal), state, START)
    step.update(data=dict(opening.data), memory=dict(opening.memory), **opening.state)
    if opening.end:
        step.update(end=opening.end[0], detail=opening.end[1])
    _, rows = journal.transition(
        step.state, step.updates, state.turn, START, END if opening.end else await into_turn(script, step)
    )
    return rows


def status_for(error: Exception) -> tuple[EndReason, str]:
    """Why a session stopped, when it was not the assistant's doing."""
    if isinstance(error, Paused):
        return error.reason, clean(str(error))
    if isinstance(error, Misconfigured):
        return EndReason.ENDPOINT_ERROR, clean(str(error))
    if isinstance(error, PluginError):
        return EndReason.PLUGIN_ERROR, clean(str(error))
    _log.debug("the simulator crashed", exc_info=error)
    return EndReason.SIMULATOR_ERROR, clean(f"{type(error).__name__}: {error}")


async def play(
    script: Script,
    run_id: str,
    rows: Rows,
    callers: Mapping[Role, Caller],
    ledger: Ledger,
    thread: Thread | None = None,
) -> Thread | None:
    """Play to the end, saving the reason. Only what `STOPS_THE_RUN` is raised.

    `thread` is one that holds the turns on record. The one in which the session ended is returned.
    """
    try:
        return await _play_in_threads(script, run_id, rows, callers, ledger, thread)
    except CannotSave:
        raise
    except Exception as error:
        await ledger.write(Rows(rows.session, status=status_for(error)))
        if isinstance(error, STOPS_THE_RUN):
            raise
        return None


async def _play_in_threads(
    script: Script, run_id: str, rows: Rows, callers: Mapping[Role, Caller], ledger: Ledger, given: Thread | None
) -> Thread | None:
    if (assistant := callers.get("assistant")) is None:  # All its replies are on record.
        session = LiveSession(script, Journal(rows, ledger), callers)
        await run_graph(script, session, rows.transitions[-1].next)
        return None
    anchor = max(row.position for row in rows.transitions if row.node in (START, FORK))
    was_asked = not assistant.can_rewind and any(row.next == "assistant" for row in rows.transitions[anchor:])

    async def play_in_new_thread(restart: bool) -> Thread:
        kept = rows.through(anchor) if restart else rows
        if restart:
            turn = kept.transitions[-1].turn
            _log.warning(
                f"Session {rows.session} starts again at turn {turn} in a new thread: the target cannot rewind."
            )
            await ledger.write(Rows(rows.session, rewind_to=(anchor, turn)))
        journal = Journal(kept, ledger)
        thread = given.going_on(assistant, journal) if given and not restart else Thread(assistant, run_id, journal)
        await run_graph(script, LiveSession(script, journal, callers, thread), kept.transitions[-1].next)
        return thread

    try:
        if assistant.can_rewind:  # Its thread makes the new ones itself.
            return await play_in_new_thread(restart=False)
        async for attempt in AsyncRetrying(
            retry=retry_if_exception_type(ThreadLost),
            stop=stop_after_attempt(MAX_NEW_THREADS),
            wait=wait_to_retry,
            reraise=True,
        ):
            with attempt:
                thread = await play_in_new_thread(restart=was_asked or attempt.retry_state.attempt_number > 1)
        return thread
    except ThreadLost as lost:
        give_up = Paused if assistant.answers_now else EndpointDown
        raise give_up(f"{lost}, in {MAX_NEW_THREADS} threads") from None
