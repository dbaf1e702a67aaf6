"""Behaviours that call a model, and LangGraph nodes as behaviours."""

import asyncio
import threading
import time
from typing import TypedDict

import pytest
from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, StateGraph

import attrition
from attrition import Behaviour, Check, Constraint, Proposal, Rule, register
from attrition.testing import FakeAssistant

SMALL = {"model": FakeAssistant(), "sessions": 2, "max_turns": 3, "groups": ["length"], "paraphrase": False}


def turns_of(run):
    with attrition.open_run(run) as stored:
        return [turn for session in stored.sessions() for turn in session.turns]


class Counting:
    """A user model that numbers its answers."""

    def __init__(self):
        self.asked = []

    def __call__(self, messages):
        self.asked.append(messages)
        return f"<think>hm</think>Remark on {messages[-1]['content']}"


def remarker():
    @register
    class Remark(Behaviour):
        id = "remark"

        async def propose(self, view):
            questions = ([{"role": "user", "content": f"{word} {view.turn}"}] for word in ("a", "b", "a"))
            return Proposal(after=" / ".join(await asyncio.gather(*map(view.ask, questions))))


def test_what_a_behaviour_asks_is_recorded_counted_and_replayed_with_no_call(tmp_path):
    remarker()
    user = Counting()
    summary = attrition.run(**SMALL, user_model=user, behaviours=["remark"], out=tmp_path / "run")
    assert summary.complete and summary.usage["user"].calls == len(user.asked) == 18
    assert turns_of(tmp_path / "run")[1].user_message.endswith("Remark on a 2 / Remark on b 2 / Remark on a 2")
    assert attrition.replay(tmp_path / "run").divergence is None and len(user.asked) == 18


def test_a_spent_budget_stops_the_run_even_if_the_behaviour_swallows_it_and_resume_pays_for_nothing_twice(tmp_path):
    @register
    class Careless(Behaviour):
        id = "careless"

        async def propose(self, view):
            try:
                return Proposal(after=await view.ask([{"role": "user", "content": f"turn {view.turn} " * 300}]))
            except Exception:
                return Proposal(after="never sent")

    user, run = Counting(), tmp_path / "run"
    options = SMALL | {"sessions": 1, "user_model": user}
    stopped = attrition.run(**options, behaviours=["careless"], max_tokens_total=1200, out=run)
    assert list(stopped.end_reasons) == ["budget"]
    assert attrition.resume(run, model=FakeAssistant(), user_model=user, max_tokens_total=10**6).complete
    assert len(user.asked) == 3 and not any("never sent" in turn.user_message for turn in turns_of(run))


def test_a_fork_keeps_earlier_answers_and_asks_for_later_ones(tmp_path):
    remarker()
    attrition.run(**SMALL, user_model=Counting(), behaviours=["remark"], out=tmp_path / "run")
    user = Counting()
    attrition.fork(tmp_path / "run", session=0, turn=3, model=FakeAssistant(), user_model=user, out=tmp_path / "fork")
    assert len(user.asked) == 3 and attrition.replay(tmp_path / "fork").divergence is None


def test_a_behaviour_that_asks_with_no_user_model_says_what_to_give(tmp_path):
    remarker()
    summary = attrition.run(**SMALL, behaviours=["remark"], out=tmp_path / "run")
    assert summary.incomplete[0].reason == "plugin_error" and "--user-model" in summary.incomplete[0].detail


def test_a_user_model_still_rewords_unless_told_not_to(tmp_path):
    for paraphrase in (True, False):
        user = Counting()
        attrition.run(**SMALL | {"paraphrase": paraphrase}, user_model=user, out=tmp_path / str(paraphrase))
        assert bool(user.asked) is paraphrase


@pytest.mark.parametrize("form", ["async", "plain", "node", "graph"])
def test_no_form_of_behaviour_holds_up_other_sessions(form, tmp_path):
    """Each waits until all the others are waiting too."""
    sessions = 40
    everyone, all_tasks = threading.Barrier(sessions, timeout=30), asyncio.Barrier(sessions)

    def wait(_):
        everyone.wait()
        return {}

    class Waits(Behaviour):
        id = "waits"

        def propose(self, view):
            wait(view)

    class Awaits(Behaviour):
        id = "waits"

        async def propose(self, view):
            await all_tasks.wait()

    if form in ("async", "plain"):
        register(Awaits if form == "async" else Waits)
    else:
        graph = StateGraph(dict).add_node("wait", wait).add_edge(START, "wait").compile()
        attrition.node_behaviour("waits", wait if form == "node" else graph)
    options = SMALL | {"sessions": sessions, "concurrency": sessions, "max_turns": 1}
    assert attrition.run(**options, behaviours=["waits"], out=tmp_path / "run").complete


class Notes(TypedDict, total=False):
    turn: int
    topic: str | None
    state: dict
    scratch: str
    after: str


def node_forms(ran):
    def node(view):
        ran.append(view["turn"])
        seen = view["state"].get("seen", 0) + 1
        return {"after": f"Turn {view['turn']}, visit {seen}.", "state": {"seen": seen}}

    async def anode(view):
        return node(view)

    def graph_of(last):
        graph = StateGraph(Notes).add_sequence([("draft", lambda _: {"scratch": "x"}), ("say", last)])
        return graph.add_edge(START, "draft").compile()

    forms = [node, anode, graph_of(node), graph_of(anode), RunnableLambda(dict) | RunnableLambda(anode)]
    return dict(zip(("function", "async", "graph", "async graph", "runnable"), forms, strict=True))


@pytest.mark.parametrize("form", node_forms([]))
def test_a_langgraph_node_is_a_behaviour_whose_output_is_recorded(form, tmp_path):
    ran = []
    attrition.node_behaviour("noter", node_forms(ran)[form])
    summary = attrition.run(**SMALL, behaviours=["noter"], out=tmp_path / "run")
    assert summary.complete and list(summary.usage) == ["assistant"]
    attrition.run(**SMALL, out=tmp_path / "plain")
    wanted = [f"{t.user_message}\n\nTurn {t.number}, visit {t.number}." for t in turns_of(tmp_path / "plain")]
    assert [turn.user_message for turn in turns_of(tmp_path / "run")] == wanted
    assert attrition.replay(tmp_path / "run").divergence is None and len(ran) == 6


def spin():
    while True:
        pass


def sleep():
    time.sleep(3)


def crash():
    raise KeyError("oops")


@pytest.mark.parametrize("fault", [spin, sleep, crash])
@pytest.mark.parametrize("place", ["trigger", "propose", "node", "check"])
def test_a_plugin_that_hangs_or_raises_ends_only_its_own_session_and_names_its_line(place, fault, tmp_path):
    def misbehave(here, session):
        if here == place and session == 1:
            fault()

    @register
    class Faulty(Behaviour):
        id = "faulty"

        def trigger(self, view):
            return misbehave("trigger", view.session) or True

        def propose(self, view):
            misbehave("propose", view.session)
            return Proposal(after=str(view.session), expect=[Rule(id="picky", args=None)])

    @register
    class Picky(Constraint):
        id = "picky"

        def check(self, args, reading):
            misbehave("check", int(reading.context.user_message[-1]))
            return Check(True, "fine")

    attrition.node_behaviour("faulty_node", lambda view: misbehave("node", view["session"]))
    options = SMALL | {"max_turns": 1, "concurrency": 1, "plugin_timeout": 60 if fault is crash else 0.5}
    summary = attrition.run(**options, behaviours=["faulty", "faulty_node"], out=tmp_path / "run")
    (stopped,) = summary.incomplete
    first = fault.__code__.co_firstlineno
    assert (stopped.session, stopped.reason) == (1, "plugin_error")
    assert any(f"(test_agent_behaviours.py, line {line})" in stopped.detail for line in (first + 1, first + 2))


def test_an_async_behaviour_that_hangs_is_stopped_but_waiting_for_the_model_is_not_hanging(tmp_path):
    @register
    class Slow(Behaviour):
        id = "slow"

        async def propose(self, view):
            await view.ask([{"role": "user", "content": "?"}])
            await asyncio.sleep(60 * view.session)

    async def user(messages):
        await asyncio.sleep(0.8)
        return "!"

    options = SMALL | {"max_turns": 1, "plugin_timeout": 0.5, "user_model": user}
    (stopped,) = attrition.run(**options, behaviours=["slow"], out=tmp_path / "run").incomplete
    assert stopped.session == 1 and "no result in 0.5 s (test_agent_behaviours.py, line" in stopped.detail


@pytest.mark.parametrize(
    "output",
    [
        "text",
        {"sya": "Hello"},
        {"state": 3},
        {"expect": [{"id": "no_such_rule", "args": 1}]},
        {"expect": [{"id": "length", "args": "short"}]},
        {"expect": [{"id": "forbidden", "args": ["x"], "since": 9}]},
    ],
)
def test_nonsense_from_a_node_is_the_plugins_error(output, tmp_path):
    attrition.node_behaviour("odd", lambda view: output)
    assert list(attrition.run(**SMALL, behaviours=["odd"], out=tmp_path / "run").end_reasons) == ["plugin_error"]


def test_a_plugins_rule_that_no_witness_meets_is_reported_before_any_call(tmp_path):
    @register
    class Impossible(Constraint):
        id = "impossible"

        def draw(self, draw):
            return 1

        def wordings(self, args):
            return ["do the impossible"]

        def check(self, args, reading):
            return Check(False, "never")

    with pytest.raises(attrition.InputError, match="no witness meets any rule that impossible draws"):
        attrition.run(**SMALL | {"groups": ["impossible"]}, out=tmp_path / "alone")
    assert not (tmp_path / "alone").exists()
    beside = attrition.run(**SMALL | {"groups": ["impossible", "length"]}, out=tmp_path / "beside")
    assert any("impossible draws, so it will not be asked for" in note for note in beside.notes)
