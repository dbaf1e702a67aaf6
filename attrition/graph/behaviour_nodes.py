"""The nodes that behaviours add before a turn."""

import asyncio
import inspect
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrition.agents.behaviours.base import Behaviour, View
from attrition.agents.behaviours.nodes import NodeBehaviour
from attrition.constraints.reading import answer_of
from attrition.core.records import Json, Message, Reply, Usage
from attrition.core.registry import blaming, is_builtin
from attrition.core.text import well_formed
from attrition.core.time_limit import TimeLimit
from attrition.graph.journal import OnWaste, digest
from attrition.graph.script import Script
from attrition.graph.step import NotRecorded, Step
from attrition.models.failures import Rejected
from attrition.store.rows import NODE_OUTPUT
from attrition.trackers.instruction import named_expectations
from attrition.trackers.proposals import Proposal

MOST_ASKS = 50
"""Calls to the user model by one behaviour before one turn."""


def behaviour_node(name: str) -> str:
    return f"behaviour_{name}"


async def into_turn(script: Script, step: Step, after: Behaviour | None = None) -> str:
    """The next behaviour whose trigger fires, or else `topic`. A typed message leaves no room for behaviours."""
    behaviours = script.behaviours if step.state.typed is None else ()
    for candidate in behaviours[behaviours.index(after) + 1 if after else 0 :]:
        if type(candidate).trigger is Behaviour.trigger:
            return behaviour_node(candidate.id)
        with blaming(candidate):
            if await _call(candidate, candidate.trigger, _view(step, candidate, "trigger"), _limit(step, candidate)):
                return behaviour_node(candidate.id)
    return "topic"


async def behaviour(name: str, script: Script, step: Step) -> str:
    acting = next(candidate for candidate in script.behaviours if candidate.id == name)
    asker = _Asker(step, _limit(step, acting))
    view = _view(step, acting, "propose", asker)
    if isinstance(acting, NodeBehaviour):
        proposal = await _node_proposal(acting, view, step)
    else:
        proposal = await _own_proposal(acting, view, asker)
    with blaming(acting):
        saved = json.loads(well_formed(json.dumps(view.state, allow_nan=False, ensure_ascii=False)))
        if proposal:
            step.update(proposals=step.state.proposals | {name: _as_stored(name, proposal, step.state.turn)})
    step.update(behaviours=step.state.behaviours | {name: saved})
    return await into_turn(script, step, after=acting)


async def _own_proposal(acting: Behaviour, view: View, asker: "_Asker") -> Proposal | None:
    try:
        with blaming(acting):
            try:
                proposal = await _call(acting, acting.propose, view, asker.limit)
            except Rejected:  # The user model will never take that request, so the turn is drawn as usual.
                return None
            if not isinstance(proposal, Proposal | None):
                raise TypeError(f"propose() must return a Proposal or None, not a {type(proposal).__name__}")
            return proposal
    finally:
        # A spent budget or a dead endpoint is not the plugin's fault, and it must not play on as if it had an answer.
        if asker.failure:
            raise asker.failure


async def _node_proposal(acting: NodeBehaviour, view: View, step: Step) -> Proposal | None:
    def proposal_in(output: Mapping[str, Json]) -> Proposal | None:
        fields = {name: value for name, value in output.items() if name != "state"}
        if not isinstance(output.get("state", {}), dict):
            raise TypeError("its `state` must be a dict")
        return Proposal.model_validate(fields) if fields else None

    async def live(_: OnWaste) -> Reply:
        if not step.session.callers:
            raise NotRecorded(f"a run of the node {acting.id}")
        with blaming(acting):
            output = await acting.output(view, _limit(step, acting))
            # Nonsense is refused before it is recorded, so that a mended node is run again on resume.
            _as_stored(acting.id, proposal_in(output) or Proposal(), view.turn)
            text = well_formed(json.dumps(output, allow_nan=False, ensure_ascii=False))
        return Reply(text=text, usage=Usage(input_tokens=0, output_tokens=0))

    key = (view.turn, step.node, 0)
    output = json.loads((await step.journal.reply(key, NODE_OUTPUT, step.journal.history_hash, live, dict, 0)).text)
    if "state" in output:
        view.state.clear()
        view.state.update(output["state"])
    with blaming(acting):
        return proposal_in(output)


def _as_stored(name: str, proposal: Proposal, turn: int) -> Proposal:
    stored = Proposal.model_validate_json(proposal.model_dump_json())
    return stored.model_copy(update={"expect": named_expectations(name, stored.expect, turn)})


async def _call(acting: Behaviour, method: Callable[[View], Any], view: View, limit: TimeLimit) -> Any:
    if is_builtin(type(acting)) or inspect.iscoroutinefunction(method):
        result = method(view)
    else:
        result = await limit.in_thread(lambda: method(view))
    return await limit.awaiting(result) if inspect.isawaitable(result) else result


def _limit(step: Step, acting: Behaviour) -> TimeLimit:
    return TimeLimit(step.session.settings.plugin_timeout, f"the behaviour {acting.id!r}")


def _view(step: Step, acting: Behaviour, purpose: str, asker: "_Asker | None" = None) -> View:
    state = step.state
    return View(
        session=state.session,
        turn=state.turn,
        rng=step.fresh_rng("behaviour", acting.id, purpose),
        state=json.loads(json.dumps(state.behaviours.get(acting.id, {}))),
        turns=tuple(step.turns),
        topic=state.topics.active,
        stacks=dict(state.stacks),
        patience=state.patience,
        data=state.data,
        memory=state.memory,
        proposals=dict(state.proposals),
        _ask=asker,
    )


class _Asker:
    """What `view.ask` calls."""

    def __init__(self, step: Step, limit: TimeLimit) -> None:
        self._step, self.limit, self._loop = step, limit, asyncio.get_running_loop()
        self._asked: Counter[str] = Counter()
        self.failure: Exception | None = None

    async def __call__(self, messages: Sequence[Mapping[str, str]]) -> str:
        if asyncio.get_running_loop() is not self._loop:
            raise RuntimeError("view.ask must be awaited in `async def propose`, not in a loop of its own")
        if isinstance(messages, str | Mapping) or not messages:
            raise TypeError('view.ask takes a list of {"role", "content"}')
        if self._asked.total() >= MOST_ASKS:
            raise RuntimeError(f"view.ask was called more than {MOST_ASKS} times before one turn")
        parsed = [Message.model_validate(message) for message in messages]
        parsed = [Message(role=message.role, content=well_formed(message.content)) for message in parsed]
        # Calls made side by side can start in another order on replay, so each is filed under what it asks.
        request = digest(parsed)
        attempt = int(request[:8], 16) * MOST_ASKS + self._asked[request]
        self._asked[request] += 1
        try:
            with self.limit.paused():
                return answer_of((await self._step.ask_as(attempt, "user", parsed)).text)
        except Rejected:
            raise
        except Exception as error:
            self.failure = self.failure or error
            raise
