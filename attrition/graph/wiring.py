"""The LangGraph state machine: its wiring, and the form in which runs play it.

That form has no LangGraph checkpointer. Each node commits its own transition before it returns, which is as durable as
`durability="sync"`, stores differences instead of whole states, and keeps the stored format ours.
"""

from collections.abc import Awaitable, Callable, Hashable, Mapping, Sequence
from functools import cache, partial
from typing import Any, NamedTuple, TypedDict

import langgraph.graph
from langchain_core.runnables import Runnable, RunnablePassthrough
from langchain_core.runnables.graph import Graph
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
Layout = Mapping[str, tuple[Node, dict[str, str]]]
"""Every node, with where each of its arrows leads."""
# LangGraph's own work for a step costs more CPU than most nodes do. So in a run, nodes that always follow one another
# share a step, which is called a stage here. Any other node is a stage by itself.
_STAGES = {
    **dict.fromkeys(("topic", "constraint_stack", "instruction", "synthesis"), "user"),
    **dict.fromkeys(("checker", "patience"), "scoring"),
    END: langgraph.graph.END,
}


class Cursor(NamedTuple):
    script: Script
    session: LiveSession
    state: State
    node: str
    """The one to play next."""

    @property
    def stage(self) -> str:
        return _STAGES.get(self.node, self.node)


class Channels(TypedDict):
    # One channel, because LangGraph pays for each of them at every step.
    cursor: Cursor


async def _play_node(layout: Layout, cursor: Cursor) -> Cursor:
    """Play the next node, and save its transition."""
    script, session, before, name = cursor
    node, arrows = layout[name]
    step = Step(session, before, name)
    following = arrows[await node(script, step) or ""]
    after, rows = session.journal.transition(before, step.updates, before.turn, name, following)
    await session.journal.write(rows)
    return Cursor(script, session, after, following)


async def _play_stage(layout: Layout, channels: Channels) -> Command[str]:
    """From the cursor's node on, since a resumed session may enter in the middle of a stage."""
    cursor = channels["cursor"]
    while cursor.stage == channels["cursor"].stage:
        cursor = await _play_node(layout, cursor)
    return Command(update=Channels(cursor=cursor), goto=cursor.stage)


async def _first_stage(channels: Channels) -> str:
    return channels["cursor"].stage


async def _users_step(node: Node, script: Script, step: Step) -> None:
    """One of the nodes that make the user's message, unless the turn is taken from a baseline."""
    stored = script.baseline.get(str(step.state.session))
    if stored and step.node == "topic":
        baseline.take_turn(stored, script.behaviours, step)
    if not (stored and baseline.BASELINE in step.state.turn_data):
        await node(script, step)
    elif step.node == "synthesis":
        baseline.say_message(stored, step)


def _layout(behaviours: Sequence[str]) -> tuple[list[str], Layout]:
    """The nodes that a turn can begin with, and the whole layout."""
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
            paths: dict[Hashable, str] = {
                arrow: langgraph.graph.END if to == END else to for arrow, to in arrows.items()
            }
            graph.add_conditional_edges(name, route, paths)
    return entries


def drawing(behaviours: Sequence[str]) -> Graph:
    """Every node and arrow, as LangGraph draws them."""
    graph = StateGraph(Channels)
    entries = wire(graph, behaviours, lambda *_: RunnablePassthrough(), _first_stage)
    graph.add_conditional_edges(langgraph.graph.START, _first_stage, entries)
    return graph.compile().get_graph()


@cache
def _graph_of_stages(behaviours: tuple[str, ...]) -> CompiledStateGraph[Channels, None, Channels, Channels]:
    graph, (_, layout) = StateGraph(Channels), _layout(behaviours)
    for stage in dict.fromkeys(_STAGES.get(name, name) for name in layout):
        graph.add_node(stage, partial(_play_stage, layout))
    graph.add_conditional_edges(langgraph.graph.START, _first_stage)
    return graph.compile()


def most_steps(script: Script) -> int:
    return (len(script.behaviours) + 6 + 2 * script.max_replies_a_turn) * (script.settings.max_turns + 1)


async def run_graph(script: Script, session: LiveSession, node: str) -> None:
    """Play from `node`, with the state that the journal has stored, to the end of the session."""
    graph = _graph_of_stages(tuple(behaviour.id for behaviour in script.behaviours))
    entry = Channels(cursor=Cursor(script, session, session.journal.stored_state(), node))
    # LangSmith would get every transition from anyone who has tracing on for their own application.
    with tracing_context(enabled=False):
        async for _ in graph.astream(entry, {"recursion_limit": most_steps(script)}, stream_mode=[]):
            pass


async def step_through(script: Script, session: LiveSession, node: str) -> None:
    """As `run_graph`, without LangGraph, whose overhead is most of a turn that waits for no model."""
    _, layout = _layout([behaviour.id for behaviour in script.behaviours])
    cursor = Cursor(script, session, session.journal.stored_state(), node)
    while cursor.node != END:
        cursor = await _play_node(layout, cursor)
