"""The LangGraph state machine.

It has no LangGraph checkpointer. Each node commits its own transition before it returns, which is as durable as
`durability="sync"`, stores differences instead of whole states, and keeps the stored format ours.
"""

from collections.abc import Awaitable, Callable, Hashable
from functools import cache, partial
from typing import Any, TypedDict

from langgraph.graph import END as GRAPH_END
from langgraph.graph import START as GRAPH_START
from langgraph.graph import StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command
from langsmith import tracing_context

from attrition.graph import nodes
from attrition.graph.rows import END
from attrition.graph.state import State
from attrition.graph.step import Step, Table

Node = Callable[[Step], Awaitable[str | None]]


class Channels(TypedDict):
    state: State
    arrow: str


def _saved(name: str, node: Node, arrows: dict[str, str]) -> Any:
    async def run(channels: Channels, runtime: Runtime[Table]) -> Channels:
        before, journal = channels["state"], runtime.context.journal
        step = Step(runtime.context, before, name)
        arrow = await node(step) or ""
        after, rows = journal.transition(before, step.updates, before.turn, name, arrows[arrow])
        await journal.write(rows)
        return {"state": after, "arrow": arrow}

    return run


async def _arrow(channels: Channels) -> str:
    return channels["arrow"]


async def _entry(channels: Channels) -> list[str]:
    """No arrow means that a resumed session enters in the middle of a turn."""
    return [channels["arrow"]] if channels["arrow"] else []


@cache
def compiled_graph(behaviours: tuple[str, ...] = ()) -> CompiledStateGraph[Channels, Table, Channels, Channels]:
    entries = [*map(nodes.behaviour_node, behaviours), "topic"]

    def to(*targets: str) -> dict[str, str]:
        return {target: target for target in targets}

    layout: dict[str, tuple[Node, dict[str, str]]] = {
        **{entries[at]: (partial(nodes.behaviour, name), to(*entries[at + 1 :])) for at, name in enumerate(behaviours)},
        "topic": (nodes.topic, {"": "constraint_stack"}),
        "constraint_stack": (nodes.constraint_stack, {"": "instruction"}),
        "instruction": (nodes.instruction, {"": "synthesis"}),
        "synthesis": (nodes.synthesis, {"": "assistant"}),
        "assistant": (nodes.assistant, to("tools", "checker")),
        "tools": (nodes.tools, to("assistant", "checker")),
        "checker": (nodes.checker, dict.fromkeys(("passed", "failed", "unscored", "unplayed"), "patience")),
        "patience": (nodes.patience, to(*entries, END)),
    }
    graph = StateGraph(Channels, context_schema=Table)
    graph.add_conditional_edges(GRAPH_START, _entry, entries)
    for name, (node, arrows) in layout.items():
        graph.add_node(name, _saved(name, node, arrows))
        if "" in arrows:
            graph.add_edge(name, arrows[""])
        else:
            paths: dict[Hashable, str] = {arrow: GRAPH_END if to == END else to for arrow, to in arrows.items()}
            graph.add_conditional_edges(name, _arrow, paths)
    return graph.compile()


async def run_graph(table: Table, node: str) -> None:
    """Play from `node`, with the state that the journal has stored, to the end of the session."""
    game = table.game
    graph = compiled_graph(tuple(behaviour.id for behaviour in game.behaviours))
    steps_a_turn = len(game.behaviours) + 6 + 2 * game.script.max_replies_a_turn
    entry: Any = Channels(state=table.journal.stored_state(), arrow=node)
    if node != "topic" and not node.startswith(nodes.behaviour_node("")):
        entry = Command(update=entry | {"arrow": ""}, goto=node)
    # LangSmith would get every transition from anyone who has tracing on for their own application.
    with tracing_context(enabled=False):
        await graph.ainvoke(entry, {"recursion_limit": steps_a_turn * (game.max_turns + 1)}, context=table)
