"""Sending the messages of a baseline that another version played, so that a new run can be paired with it.

A turn comes with the user's state as it was then. So where the baseline ends, today's user goes on from there.
"""

from collections.abc import Mapping, Sequence

from attrition.agents.behaviours.base import Behaviour
from attrition.agents.behaviours.builtin import Borrow, Distract, Remind, Revert, Tempt
from attrition.agents.behaviours.probes.base import Probe
from attrition.constraints.catalogue import quotes_reply
from attrition.core.records import Json, Message, Record
from attrition.graph.journal import digest
from attrition.graph.state import State
from attrition.graph.step import Step
from attrition.store import patches
from attrition.store.rows import Rows

BASELINE = "baseline"
"""The input that holds the sessions, and the mark in the data of a turn that was taken from one."""
_USERS_STATE = ("memory", "behaviours", "topics", "proposals", "refused", "instruction", "flags", "turn_data")
_IGNORE_THE_REPLY = (Probe, Remind, Distract, Revert, Borrow, Tempt)
"""The behaviours whose words hold true whatever the assistant has just said."""


class BaselineTurn(Record):
    message: str
    state: dict[str, Json]
    """Once the message was worded. Of the stacks, it has only those that changed."""
    last_answer: str
    """A digest of the answer that the message followed."""


class BaselineSession(Record):
    seed: int
    history: tuple[Message, ...]
    data: dict[str, Json]
    memory: dict[str, Json]
    turns: tuple[BaselineTurn, ...]


def baseline_session(record: Rows, seed: int, most_turns: int) -> BaselineSession:
    session, opening = record.parsed(), record.state(0)
    state: dict[str, Json] = {}
    stacks: Mapping[str, Json] = {}
    turns = []
    for row in record.transitions:
        patches.apply(state, row.parsed())
        if row.node != "synthesis" or row.turn > min(most_turns, len(session.turns)):
            continue
        now = State.model_validate(state).model_dump(mode="json", include={*_USERS_STATE, "stacks"})
        changed = {topic: stack for topic, stack in now["stacks"].items() if stack != stacks.get(topic)}
        stacks = now["stacks"]
        last_answer = session.turns[row.turn - 2].answer if row.turn > 1 else ""
        message = session.turns[row.turn - 1].user_message
        turns.append(BaselineTurn(message=message, state=now | {"stacks": changed}, last_answer=digest(last_answer)))
    return BaselineSession(
        seed=seed, history=session.history, data=opening["data"], memory=opening["memory"], turns=tuple(turns)
    )


def take_turn(stored: Mapping[str, Json], behaviours: Sequence[Behaviour], step: Step) -> None:
    """Set this turn up as it was in the baseline's session, and mark it. Once one is not, no later one is."""
    state = step.state
    has_left = bool(step.turns) and BASELINE not in step.turns[-1].data
    is_forked_away = state.typed is not None or stored["seed"] != step.session.settings.seed
    if has_left or is_forked_away or state.turn > len(stored["turns"]):
        return
    turn = BaselineTurn.model_validate(stored["turns"][state.turn - 1])
    then = State.model_validate({"session": state.session, **turn.state})
    is_same_answer = turn.last_answer == digest(step.turns[-1].answer if step.turns else "")
    if not is_same_answer and _speaks_of_the_reply(then, state, behaviours):
        return
    step.update(**{name: getattr(then, name) for name in _USERS_STATE}, stacks=state.stacks | then.stacks)
    step.note(**{BASELINE: True})


def _speaks_of_the_reply(then: State, now: State, behaviours: Sequence[Behaviour]) -> bool:
    """A complaint about another reply, or a request to revise it, would blame the assistant for what it never said."""
    harmless = {each.id for each in behaviours if isinstance(each, _IGNORE_THE_REPLY)}
    harmless |= {name for name, proposal in now.proposals.items() if proposal == then.proposals.get(name)}
    spoke = then.proposals.keys() - then.refused.keys()
    return not spoke <= harmless or any(quotes_reply(change.id) for change in then.instruction.changes)


def say_message(stored: Mapping[str, Json], step: Step) -> None:
    message = stored["turns"][step.state.turn - 1]["message"]
    step.journal.say(step.state.turn, Message(role="user", content=message))
