"""`build_graph`, held as a LangGraph user would hold it."""

import asyncio
import json

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command, interrupt

import attrition
from attrition.testing import FakeAssistant

SETTINGS = {
    "model": FakeAssistant(lambda rule, request: request.turn % 3 == 0),
    "seed": 5,
    "max_turns": 7,
    "behaviours": ["complain", "distract"],
}
THREAD = {"configurable": {"thread_id": "one"}}


def transcript(state):
    verdicts = [[(each["key"], each["passed"]) for each in turn.get("verdicts", ())] for turn in state["turns"]]
    return [message["content"] for message in state["messages"]], verdicts, state["end"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    summary = attrition.run(**SETTINGS, sessions=2, out=tmp_path_factory.mktemp("runs") / "run")
    with attrition.open_run(summary.run) as run:
        session = run.session(1)
    messages = [message.content for turn in session.turns for message in turn.messages]
    return messages, [[(each.key, each.passed) for each in turn.verdicts] for turn in session.turns], session.end


def test_it_gives_runs_messages_and_verdicts_in_plain_json(played):
    state = attrition.build_graph(**SETTINGS).invoke({"session": 1})
    assert transcript(state) == played and json.loads(json.dumps(state)) == state
    assert (state["turn"], [state["message"], state["answer"]]) == (7, played[0][-2:])
    assert [(each["key"], each["passed"]) for each in state["verdicts"]] == played[1][-1]


def test_it_goes_on_from_a_sqlite_checkpoint_in_a_new_graph(played, tmp_path):
    for given, stop in (({"session": 1}, ["checker"]), (None, None)):
        with SqliteSaver.from_conn_string(str(tmp_path / "saved.db")) as saver:
            state = attrition.build_graph(checkpointer=saver, **SETTINGS).invoke(given, THREAD, interrupt_before=stop)
    assert transcript(state) == played


def test_it_runs_async_with_an_async_checkpointer(played, tmp_path):
    async def play():
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "saved.db")) as saver:
            return await attrition.build_graph(checkpointer=saver, **SETTINGS).ainvoke({"session": 1}, THREAD)

    assert transcript(asyncio.run(play())) == played


def test_it_has_the_nodes_and_edges_that_run_plays():
    drawn = attrition.build_graph(**SETTINGS).get_graph()
    edges = {(edge.source, edge.target) for edge in drawn.edges if edge.target != "start"}
    lines = attrition.mermaid(behaviours=SETTINGS["behaviours"]).splitlines()
    words = [line.replace("__start__", "start").strip(" \t;").split() for line in lines if "->" in line]
    assert edges - {("start", "__end__")} == {(each[0], each[-1]) for each in words}


def test_updates_stream_node_by_node_and_replies_stream_as_messages():
    graph = attrition.build_graph(model=lambda messages: "Hello.", max_turns=1)
    events = list(graph.stream({"session": 0}, stream_mode=["updates", "messages"]))
    updates = {node: update for mode, event in events if mode == "updates" for node, update in event.items()}
    assert list(updates) == [
        "start",
        "topic",
        "constraint_stack",
        "instruction",
        "synthesis",
        "assistant",
        "checker",
        "patience",
    ]
    assert (updates["assistant"]["answer"], updates["patience"]["end"]) == ("Hello.", "turn_cap")
    assert [event[0].content for mode, event in events if mode == "messages"] == ["Hello."]


class Remembering(attrition.Target):
    keeps_history = can_rewind = True

    def __init__(self):
        self.calls = []

    async def reply(self, request):
        self.calls.append((request.thread_id, request.seen, request.messages[-1].content))
        return f"Reply {len(self.calls)}."


def test_time_travel_plays_on_from_an_earlier_checkpoint_in_a_new_thread():
    target = Remembering()
    graph = attrition.build_graph(model=target, checkpointer=InMemorySaver(), max_turns=3, patience=0)
    graph.invoke({"session": 0}, THREAD)
    history = graph.get_state_history(THREAD)
    past = next(each for each in history if each.next == ("assistant",) and each.values["turn"] == 2)
    state = graph.invoke(None, past.config)
    assert [each["content"] for each in state["messages"][1::2]] == ["Reply 1.", "Reply 4.", "Reply 5."]
    assert [seen for _, seen, _ in target.calls] == [0, 2, 4, 0, 4]
    assert len({thread for thread, _, _ in target.calls}) == 2


def paused_at_turn_two(target, before="assistant"):
    graph = attrition.build_graph(model=target, checkpointer=InMemorySaver(), max_turns=2, groups=["length", "case"])
    graph.invoke({"session": 0}, THREAD, interrupt_before=[before])
    return graph, graph.invoke(None, THREAD, interrupt_before=[before])


@pytest.mark.parametrize("keeps_the_words", [True, False])
def test_an_edited_message_is_sent_and_only_what_it_says_is_checked(keeps_the_words):
    target = Remembering()
    graph, paused = paused_at_turn_two(target)
    text = paused["message"] * keeps_the_words + " Why is that?"
    graph.update_state(THREAD, {"message": text})
    state = graph.invoke(None, THREAD)
    assert target.calls[-1][1:] == (2, text) and state["messages"][2]["content"] == state["message"] == text
    first, second = ([(rule["id"], rule["args"]) for rule in turn["instruction"]["rules"]] for turn in state["turns"])
    assert (first != second) is keeps_the_words and "typed" in state["turns"][1]["flags"]


def test_an_edited_answer_is_the_one_checked_and_edited_patience_holds():
    graph, _ = paused_at_turn_two(FakeAssistant(), before="checker")
    graph.update_state(THREAD, {"answer": "", "patience": 1})
    state = graph.invoke(None, THREAD)
    assert (state["outcome"], state["end"], state["messages"][-1]["content"]) == ("failed", "patience", "")


def test_a_node_behaviour_can_interrupt():
    attrition.node_behaviour("person", lambda view: {"after": interrupt("Anything to add?")})
    graph = attrition.build_graph(
        model=FakeAssistant(), checkpointer=InMemorySaver(), behaviours=["person"], max_turns=1
    )
    assert graph.invoke({"session": 0}, THREAD)["__interrupt__"][0].value == "Anything to add?"
    assert graph.invoke(Command(resume="Thanks."), THREAD)["message"].endswith("Thanks.")


def test_callbacks_see_each_node_and_the_whole_request_of_each_call(serve):
    class Watcher(BaseCallbackHandler):
        def __init__(self):
            self.nodes, self.requests = set(), []

        def on_chain_start(self, serialized, inputs, **details):
            self.nodes.add(details["name"])

        def on_chat_model_start(self, serialized, messages, **details):
            self.requests.append(([each.content for each in messages[0]], details["invocation_params"]))

    server, watcher = serve(lambda body: "Fine."), Watcher()
    settings = {"model": "m", "base_url": server.url, "system_prompt": "Be brief.", "temperature": 0.5, "max_turns": 2}
    state = attrition.build_graph(**settings).invoke({"session": 0}, {"callbacks": [watcher]})
    assert watcher.nodes >= {
        "topic",
        "constraint_stack",
        "instruction",
        "synthesis",
        "assistant",
        "checker",
        "patience",
    }
    sent = ["Be brief.", *(each["content"] for each in state["messages"][:3])]
    assert watcher.requests[1:] == [(sent, {"model": "m", "temperature": 0.5})]


def test_a_failed_call_raises_and_the_graph_goes_on_from_there():
    replies = iter([None, "Fine."])
    graph = attrition.build_graph(
        model=lambda messages: next(replies).strip(), checkpointer=InMemorySaver(), max_turns=1
    )
    with pytest.raises(attrition.IncompleteError):
        graph.invoke({"session": 0}, THREAD)
    assert graph.invoke(None, THREAD)["answer"] == "Fine."


@pytest.mark.parametrize("session", [-1, "first", True])
def test_a_wrong_input_is_named(session):
    with pytest.raises(attrition.InputError, match="the input is a session's number"):
        attrition.build_graph(**SETTINGS).invoke({"session": session})


def test_settings_that_cannot_be_played_are_refused_when_it_is_built():
    with pytest.raises(attrition.InputError, match="hunt"):
        attrition.build_graph(**SETTINGS, strategy="hunt")
    with pytest.raises(attrition.InputError, match="name the assistant"):
        attrition.build_graph()
