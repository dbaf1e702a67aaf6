"""The graph itself: to hold and run with LangGraph, or as a diagram."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack, get_args

from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from attrition.agents.behaviours.base import Behaviour
from attrition.api.options import RunOptions
from attrition.core.errors import InputError
from attrition.core.plugins import load_plugin
from attrition.core.records import Outcome
from attrition.core.registry import lookup
from attrition.graph.open_graph import open_graph
from attrition.graph.wiring import drawing
from attrition.runner.graph_host import GraphHost
from attrition.runner.launching import check_can_play
from attrition.scenarios.evolif.kind import Evolve
from attrition.scenarios.kinds import kind_named, script_for
from attrition.scenarios.settings import Scenario


def build_graph(
    scenario: str | Path | Scenario | None = None, *, checkpointer: Checkpointer = None, **settings: Unpack[RunOptions]
) -> CompiledStateGraph[Any, Any, Any, Any]:
    """A compiled LangGraph of one session, with `run`'s nodes, edges and settings. Its input is `{"session": 0}`.

    Its state is plain JSON. A `message` that is edited before the node `assistant` is the one sent.
    """
    plan = Evolve.plan(scenario, settings)
    if kind_named(plan.kind).aimed:
        raise InputError(
            f"the {plan.settings.strategy} strategy learns from other sessions, and this graph plays one; use run"
        )
    check_can_play(plan)
    for note in plan.notes:
        logging.getLogger("attrition").warning(note)
    host = GraphHost(plan)
    return open_graph(script_for(plan), host.callers, host, checkpointer)


def mermaid(*, behaviours: Sequence[str] = (), plugins: Sequence[str | Path] = ()) -> str:
    """The graph as Mermaid text, with a node for each of these behaviours."""
    for spec in plugins:
        load_plugin(str(spec))
    names = tuple(dict.fromkeys(lookup(Behaviour, name).id for name in behaviours))
    graph = drawing(names)
    # LangGraph draws one of several arrows between two nodes.
    graph.edges = [
        edge._replace(data=" / ".join(get_args(Outcome))) if edge.source == "checker" else edge for edge in graph.edges
    ]
    return graph.draw_mermaid()
