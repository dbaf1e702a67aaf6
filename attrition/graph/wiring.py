"""The LangGraph state machine: its wiring, and the form in which runs play it.

That form has no LangGraph checkpointer. Each node commits its own transition before it returns, which is as durable as
`durability="sync"`, stores differences instead of whole states, and keeps the stored format ours.
"""

from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypedDict

from langchain_core.runnables import Runnable, RunnableConfig
from langgraph.graph import END as GRAPH_END
from langgraph.graph import START as GRAPH_START
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command
from langsmith import tracing_context

from attrition.graph import baseline, nodes
from attrition.graph.behaviour_nodes import behaviour, behaviour_node
from attrition.graph.script import Script
from attrition.graph.state import State
from attrition.graph.step import LiveSession, Step
from attrition.store.rows import END

Node = Callable[[Script, Step], Awaitable[str | None]]


class Cursor(NamedTuple):
    script: Script
    session: LiveSession
    state: State
    arrow: str
    """The way out of the last node. Empty where there is no choice."""


class Channels(TypedDict):
    # One channel, because LangGraph pays for each of them at every step.
    cursor: Cursor


class _Direct(Runnable[Channels, Any]):
    """An async function as LangGraph wants it, without the argument inspection and tracing that it would add."""

    def __init__(self, name: str, function: Callable[[Cursor], Awaitable[Any]]) -> None:
        self.name, self._function = name, function

    async def ainvoke(self, input: Channels, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        return await self._function(input["cursor"])

    def invoke(self, input: Channels, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        raise TypeError("this graph is asynchronous")


class _Untraced(Runnable[Channels, Any]):
    """A node and then its writers. LangGraph's own sequence adds a task and callback runs, a sixth of a turn's CPU."""

    def __init__(self, steps: Sequence[Runnable[Any, Any]]) -> None:
        self._steps = steps

    async def ainvoke(self, input: Any, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        for step in self._steps:
            input = await step.ainvoke(input, config)
        return input

    def invoke(self, input: Channels, config: RunnableConfig | None = None, **kwargs: Any) -> Any:
        raise TypeError("this graph is asynchronous")


async def _saved(name: str, node: Node, arrows: dict[str, str], cursor: Cursor) -> Channels:
    script, session, before, _ = cursor
    step = Step(session, before, name)
    arrow = await node(script, step) or ""
    after, rows = session.journal.transition(before, step.updates, before.turn, name, arrows[arrow])
    await session.journal.write(rows)
    return {"cursor": Cursor(script, session, after, arrow)}


async def _arrow(cursor: Cursor) -> list[str]:
    """From the start there is none when a resumed session enters in the middle of a turn."""
    return [cursor.arrow] if cursor.arrow else []


async def _users_step(node: Node, script: Script, step: Step) -> None:
    """One of the nodes that make the user's message, unless the turn is taken from a baseline."""
    stored = script.baseline.get(str(step.state.session))
    if stored and step.node == "topic":
        baseline.take_turn(stored, script.behaviours, step)
    if not (stored and baseline.BASELINE in step.state.turn_data):
        await node(script, step)
    elif step.node == "synthesis":
        baseline.say_message(stored, step)


def _layout(behaviours: Sequence[str]) -> tuple[list[str], dict[str, tuple[Node, dict[str, str]]]]:
    """The nodes that a turn can begin with; and every node, with where each of its arrows leads."""
    entries = [*map(behaviour_node, behaviours), "topic"]

    def to(*targets: str) -> dict[str, str]:
        return {target: target for target in targets}

    return entries, {
        **{entries[at]: (partial(behaviour, name), to(*entries[at + 1 :])) for at, name in enumerate(behaviours)},
        "topic": (partial(_users_step, nodes.topic), {"": "constraint_stack"}),
        "constraint_stack": (partial(_users_step, nodes.constraint_stack), {"": "instruction"}),
        "instruction": (partial(_users_step, nodes.instruction), {"": "synthesis"}),
        "synthesis": (partial(_users_step, nodes.synthesis), {"": "assistant"}),
        "assistant": (nodes.assistant, to("tools", "checker")),
        "tools": (nodes.tools, to("assistant", "checker")),
        "checker": (nodes.checker, dict.fromkeys(("passed", "failed", "unscored", "unplayed"), "patience")),
        "patience": (nodes.patience, to(*entries, END)),
    }


def wire(
    graph: StateGraph[Any, Any, Any, Any],
    behaviours: Sequence[str],
    runnable_for: Callable[[str, Node, dict[str, str]], Runnable[Any, Any]],
    route: Any,
) -> list[str]:
    """Add a session's nodes and edges, and give those that a turn can begin with. `route` reads the arrow to take."""
    entries, layout = _layout(behaviours)
    for name, (node, arrows) in layout.items():
        graph.add_node(name, runnable_for(name, node, arrows))
        if "" in arrows:
            graph.add_edge(name, arrows[""])
        else:
            paths: dict[Hashable, str] = {arrow: GRAPH_END if to == END else to for arrow, to in arrows.items()}
            graph.add_conditional_edges(name, route, paths)
    return entries


@cache
def compiled_graph(behaviours: tuple[str, ...] = ()) -> CompiledStateGraph[Channels, None, Channels, Channels]:
    graph, route = StateGraph(Channels), _Direct("arrow", _arrow)
    entries = wire(graph, behaviours, lambda name, *rest: _Direct(name, partial(_saved, name, *rest)), route)
    graph.add_conditional_edges(GRAPH_START, route, entries)
    compiled = graph.compile()
    for node in compiled.nodes.values():
        node.node = _Untraced([node.bound, *node.flat_writers])
    return compiled


def most_steps(script: Script) -> int:
    return (len(script.behaviours) + 6 + 2 * script.max_replies_a_turn) * (script.settings.max_turns + 1)


async def run_graph(script: Script, session: LiveSession, node: str) -> None:
    """Play from `node`, with the state that the journal has stored, to the end of the session."""
    graph = compiled_graph(tuple(behaviour.id for behaviour in script.behaviours))
    starts_a_turn = node == "topic" or node.startswith(behaviour_node(""))
    channels = Channels(cursor=Cursor(script, session, session.journal.stored_state(), node if starts_a_turn else ""))
    entry: Any = channels if starts_a_turn else Command(update=channels, goto=node)
    # LangSmith would get every transition from anyone who has tracing on for their own application.
    with tracing_context(enabled=False):
        async for _ in graph.astream(entry, {"recursion_limit": most_steps(script)}, stream_mode=[]):
            pass


async def step_through(script: Script, session: LiveSession, node: str) -> None:
    """As `run_graph`, without LangGraph, whose overhead is most of a turn that waits for no model."""
    _, layout = _layout([behaviour.id for behaviour in script.behaviours])
    cursor = Cursor(script, session, session.journal.stored_state(), "")
    while node != END:
        function, arrows = layout[node]
        cursor = (await _saved(node, function, arrows, cursor))["cursor"]
        node = arrows[cursor.arrow]
