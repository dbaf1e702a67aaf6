"""The session graph with plain state, for LangGraph's own checkpointers, streams and interrupts."""

import json
import uuid
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import partial
from typing import Any, NamedTuple

import langgraph.graph
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.errors import GraphBubbleUp
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from attrition.constraints.detection import detector
from attrition.core.errors import IncompleteError, InputError, PluginError
from attrition.core.records import Json, Message, Role, Session
from attrition.core.text import well_formed
from attrition.core.threads import on_background_loop
from attrition.graph import nodes
from attrition.graph.journal import Journal, Ledger
from attrition.graph.own_words import remember_typed
from attrition.graph.plain_state import Input, PlainState, messages_in, plain_of, rows_of, state_of
from attrition.graph.player import opened
from attrition.graph.script import Script
from attrition.graph.state import BLANK_TURN, State
from attrition.graph.step import LiveSession, Step
from attrition.graph.threads import Thread
from attrition.graph.wiring import Node, most_steps, wire
from attrition.models.calling import Caller
from attrition.models.failures import ThreadLost
from attrition.store.rows import END, START

Connect = Callable[[], Awaitable[Mapping[Role, Caller]]]
Update = dict[str, Json]
_CONVERSATIONS_KEPT = 1024
_BEFORE_THE_DRAW = ("topics", "stacks", "memory")


def open_graph(
    script: Script, connect: Connect, ledger: Ledger, checkpointer: Checkpointer
) -> CompiledStateGraph[Any, Any, Any, Any]:
    _load_for_checks()
    player = _Player(script, connect, ledger)
    graph = StateGraph(PlainState, input_schema=Input)
    graph.add_node(START, _either_way(player.start), input_schema=Input)
    graph.add_edge(langgraph.graph.START, START)
    behaviours = [behaviour.id for behaviour in script.behaviours]
    entries = wire(graph, behaviours, lambda *node: _either_way(partial(player.play, *node)), _arrow)
    graph.add_conditional_edges(START, _arrow, {**{entry: entry for entry in entries}, END: langgraph.graph.END})
    return graph.compile(checkpointer, name="attrition").with_config({"recursion_limit": most_steps(script)})


def _load_for_checks() -> None:
    """Checks load these when they first need them. In a node, `langgraph dev` ends the run at such a blocking call."""
    import babel.dates  # noqa: F401

    detector()


def _arrow(state: PlainState) -> str:
    arrow: str = state["engine"]["arrow"]
    return arrow


def _either_way(work: Callable[[Any], Coroutine[Any, Any, Update]]) -> Runnable[Any, Update]:
    """So that `invoke` and `ainvoke` both work, and with them blocking and async checkpointers."""

    return RunnableLambda(lambda state: on_background_loop(work(state)), work, name="play")


class _Parsed(NamedTuple):
    """What a node left. Unless someone edits the state, the next node need not parse the whole session again."""

    plain: Mapping[str, Json]
    state: State
    journal: Journal


class _Player:
    def __init__(self, script: Script, connect: Connect, ledger: Ledger) -> None:
        self._script, self._connect, self._ledger = script, connect, ledger
        self._threads: dict[str, tuple[list[Json], Thread]] = {}
        """For each conversation: what the assistant has seen of it, and where."""
        self._parsed: dict[str, _Parsed] = {}

    async def start(self, given: Input) -> Update:
        number = given.get("session", 0)
        if isinstance(number, bool) or not isinstance(number, int) or not self._script.has_session(number):
            raise InputError(f'the input is a session\'s number, as in {{"session": 0}}, and there is no {number!r}')
        rows = await opened(self._script, number, _no_earlier_session)
        state, arrow = State.model_validate(rows.state()), rows.transitions[-1].next
        blank: Update = {"message": "", "answer": "", "verdicts": [], "outcome": None, "turns": []}
        return (
            blank
            | plain_of(state, {"arrow": arrow, "conversation": uuid.uuid4().hex})
            | {"messages": messages_in(rows)}
        )

    async def play(self, name: str, node: Node, arrows: dict[str, str], plain: PlainState) -> Update:
        try:
            return await self._play(name, node, arrows, plain)
        except PluginError as error:
            # `interrupt()` in a behaviour is no crash here.
            raise error.__cause__ if isinstance(error.__cause__, GraphBubbleUp) else error from error.__cause__
        except ThreadLost as error:
            raise IncompleteError(str(error)) from None

    async def _play(self, name: str, node: Node, arrows: dict[str, str], plain: PlainState) -> Update:
        messages, engine = plain["messages"], dict(plain["engine"])
        last = messages[-1] if messages else {}
        # It is taken out, since a node that fails halfway leaves its journal changed.
        parsed = self._parsed.pop(engine["conversation"], None)
        if parsed and parsed.plain == plain:
            state, journal, typed = parsed.state, parsed.journal, False
        else:
            state = state_of(plain)
            engine |= plain_of(state, engine)["engine"]
            typed = name == "assistant" and not state.replies and plain["message"] != last["content"]
            if typed:
                messages = messages[:-1]
            elif name == "checker" and last["role"] == "assistant" and plain["answer"] != last["content"]:
                messages = [*messages[:-1], last | {"content": plain["answer"]}]
            journal = Journal(rows_of(state.session, messages, plain["turns"]), self._ledger)
        callers, before = await self._connect(), state
        thread = self._thread(engine["conversation"], messages, journal, callers) if name == "assistant" else None
        session = LiveSession(self._script, journal, callers, thread, id=engine["conversation"])
        if typed:
            state = await self._with_typed(session, state, plain["message"], last["content"], engine["before"])
        elif name == "topic":
            engine["before"] = {field: engine["state"][field] for field in _BEFORE_THE_DRAW}
        step = Step(session, state, name)
        engine["arrow"] = await node(self._script, step) or ""
        after, rows = journal.transition(state, step.updates, state.turn, name, arrows[engine["arrow"]])
        update = plain_of(after, engine, before)
        update["messages"] = _extended(messages, messages_in(rows))
        update["turns"] = _extended(plain["turns"], [json.loads(row.body) for row in rows.turns])
        if name == "synthesis":
            update |= {"message": step.turn_messages[0].content, "answer": "", "verdicts": [], "outcome": None}
        elif thread:
            update["answer"] = step.answer
            _keep(self._threads, engine["conversation"], (update["messages"], thread))
        if arrows[engine["arrow"]] == END:
            update["turn"] = state.turn
        else:
            _keep(self._parsed, engine["conversation"], _Parsed({**plain, **update}, after, journal))
        return {key: value for key, value in update.items() if value != plain.get(key)}

    async def _with_typed(self, session: LiveSession, state: State, text: str, drawn: str, before: Json) -> State:
        """As in a fork: a move or a change that the person's message does not state is not made."""
        if not (isinstance(text, str) and text.strip()):
            raise InputError("the edited message is empty")
        step = Step(session, state, "synthesis")
        if drawn in text:
            step.flag("typed")
            session.journal.say(state.turn, Message(role="user", content=well_formed(text)))
        else:
            state = State.model_validate(state.model_dump() | before | BLANK_TURN | {"typed": well_formed(text)})
            for node in (nodes.topic, nodes.constraint_stack, nodes.instruction, nodes.synthesis):
                await node(self._script, step := Step(session, state, node.__name__))
                state = step.state
        remember_typed(step, well_formed(text), drawn, ())
        return step.state

    def _thread(
        self, conversation: str, messages: list[Json], journal: Journal, callers: Mapping[Role, Caller]
    ) -> Thread:
        """After time travel, an assistant that keeps the history itself has seen too much, and needs a new thread."""
        seen, thread = self._threads.pop(conversation, ([], None))
        if thread is None or messages[: len(seen)] != seen:
            return Thread(callers["assistant"], conversation, journal)
        return thread.going_on(callers["assistant"], journal)


def _extended(items: list[Json], new: list[Json]) -> list[Json]:
    return [*items, *new] if new else items


def _keep(kept: dict[str, Any], conversation: str, value: object) -> None:
    """The conversation that was played longest ago makes room."""
    if len(kept) >= _CONVERSATIONS_KEPT:
        kept.pop(next(iter(kept)), None)
    kept[conversation] = value


def _no_earlier_session(number: int) -> Session:
    raise InputError("this graph plays one session, and the scenario needs the results of others")
