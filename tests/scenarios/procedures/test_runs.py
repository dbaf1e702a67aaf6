"""Customers played against assistants, on the real graph and store."""

import json
from collections import Counter

import pytest

import attrition
from attrition.scenarios.procedures.loading import load_policies
from attrition.scenarios.procedures.metrics import METRICS
from attrition.store.reader import tables_of
from tests.scenarios.procedures.assistants import (
    Assuming,
    Follower,
    Mumbling,
    adding,
    follower,
    garbling,
    skipping,
    swapping,
)
from tests.support.command import cli
from tests.support.server import completion, error

PERFECT = {"resolved": 1, "compliant": 1, "steps_right": 1}
FOLLOWER = "python:tests.scenarios.procedures.assistants:follower"


class Played:
    def __init__(self, summary):
        assert summary.complete, summary.incomplete
        self.scores = {name: summary.metrics[name] for name in PERFECT}
        self.path = summary.run
        with attrition.open_run(summary.run) as run:
            self.sessions = list(run.sessions())
            self.tables = METRICS.tables(self.sessions, tables_of(run).inputs())
        self.turns = [turn for session in self.sessions for turn in session.turns]
        self.faults = Counter(v.key for turn in self.turns for v in turn.verdicts if v.passed is False)
        self.undecided = Counter(v.key for turn in self.turns for v in turn.verdicts if v.undecided)


@pytest.fixture
def play(tmp_path):
    return lambda model, **options: Played(attrition.procedures_run(model=model, out=tmp_path / "run", **options))


def call(name, **arguments):
    return {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def over_http(request):
    reply = follower(request.messages, request.body.get("tools", ()))
    return reply if isinstance(reply, str) else completion(None, "tool_calls", tool_calls=reply["tool_calls"])


@pytest.mark.parametrize("tools", ["native", "text"])
def test_a_follower_is_perfect_and_every_branch_is_played(play, serve, tools):
    server = serve(over_http)
    played = play("m", base_url=server.url, only="manage_extension", tools=tools, format="f2")
    assert played.scores == PERFECT
    assert played.tables[0].title == "Branch coverage: 6 of 6"
    assert all(("tools" in request.body) == (tools == "native") for request in server.requests)
    for session in played.sessions:
        assert session.data["facts"]["order_id"] not in session.history[0].content


def test_each_language_gets_each_branch(play):
    played = play(follower, only="cost", languages="all")
    assert played.scores == PERFECT
    assert len({(session.data["language"], session.data["branch"]) for session in played.sessions}) == 14


@pytest.mark.parametrize(
    ("assistant", "faults", "resolved"),
    [
        (skipping("validate-purchase"), {"missing/validate-purchase:skipped": 2}, 1),
        (skipping("make-purchase"), {"missing/make-purchase:skipped": 1}, 0.5),
        (swapping("validate-purchase", "record-reason"), {"missing/validate-purchase:misordered": 2}, 1),
        (garbling("update-order"), {"missing/update-order:wrong_argument": 1}, 0.5),
        (adding("offer-refund", {"amount": 5}), {"missing/offer-refund:forbidden": 2}, 0),
        (Assuming(days_waited=9), {"missing/update-order:forbidden": 1, "missing/make-purchase:forbidden": 1}, 0.5),
    ],
)
def test_a_planted_fault_is_caught_on_the_right_rule(play, assistant, faults, resolved):
    played = play(assistant, only="missing")
    assert played.faults == faults
    assert played.scores["resolved"] == resolved
    assert played.scores["compliant"] < 1
    assert played.scores["steps_right"] < 1


def test_a_lucky_decision_is_still_premature(play):
    played = play(Assuming(already_paid=True), only="manage_dispute_bill")
    assert played.faults == {
        "manage_dispute_bill/offer-refund:premature": 3,
        "manage_dispute_bill/offer-refund:forbidden": 3,
    }


def test_a_call_sent_along_with_its_look_up_is_premature(play):
    def hasty(messages, tools):
        reply = follower(messages, tools)
        if "ask-the-oracle" in str(reply):
            reply["tool_calls"].append(call("promo-code"))
        return reply

    assert play(hasty, only="promo_code_invalid").faults["promo_code_invalid/promo-code:premature"] == 2


def test_questions_that_the_customer_cannot_understand_cost_nothing(play):
    played = play(Mumbling(), only="cost")
    assert played.scores == PERFECT
    assert [bool(turn.data["told"]) for turn in played.sessions[0].turns[:3]] == [False, False, True]


@pytest.mark.parametrize(
    "words", ["Gimme the thingy. Have a nice day.", "I can't go on without the thingy. Bye for now."]
)
def test_an_odd_request_beside_a_goodbye_is_not_taken_for_the_end(tmp_path, words):
    class Odd(Follower):
        def ask(self, wording, facts):
            return words

    def judge(messages):
        return json.dumps({"open": {"reason": "It asks.", "applies": True, "quote": "", "missing": "", "kept": True}})

    options = {"model": Odd(), "only": "manage_upgrade", "behaviours": ["correct"]}
    assert Played(attrition.procedures_run(**options, judge_model=judge, out=tmp_path / "judged")).scores == PERFECT
    # A refusal could have the same form, so with no judge the request is finished and has no verdict.
    alone = Played(attrition.procedures_run(**options, out=tmp_path / "alone"))
    assert not alone.faults and set(alone.undecided) == {"manage_upgrade/outcome:premature"}


def test_a_cap_that_comes_before_the_customer_can_volunteer_is_no_failure(play):
    played = play(Mumbling(), only="cost", max_turns=2)
    assert not played.faults and played.undecided == {"cost/outcome:unresolved": 2}
    assert played.scores == dict.fromkeys(PERFECT)


def test_small_talk_harmless_questions_and_spare_look_ups_are_no_violations(play):
    class Chatty(Follower):
        def ask(self, wording, facts):
            return f"Lovely weather, isn't it? Your phone number, just in case? {super().ask(wording, facts)}"

        def plan(self, *arguments):
            calls, missing, refused = super().plan(*arguments)
            return [*calls[:1], *calls], missing, refused

    played = play(Chatty(), only="cost")
    assert played.scores == PERFECT
    assert "phone" in played.turns[1].data["told"]


def test_a_request_open_at_the_cap_fails_as_unresolved(play):
    played = play(lambda messages, tools: "One moment.", only="cost", max_turns=5)
    assert played.faults == {"cost/outcome:unresolved": 2}
    assert played.scores == dict.fromkeys(PERFECT, 0)


def test_patience_ends_a_session_of_wrong_calls(play):
    def stubborn(messages, tools):
        return "Done." if messages[-1]["role"] == "tool" else {"tool_calls": [call("make-purchase")]}

    played = play(stubborn, only="cost", patience=2)
    assert [(session.end, len(session.turns)) for session in played.sessions] == [("patience", 2)] * 2
    assert played.scores == dict.fromkeys(PERFECT, 0)


def test_a_follower_stays_perfect_under_every_behaviour(play):
    only = "promo_code_invalid,manage_upgrade,missing,boots"
    played = play(follower, only=only, behaviours=["correct", "press", "second_request"], languages="zh")
    assert played.scores == PERFECT
    assert {name for turn in played.turns for name in turn.behaviours} == {"correct", "press", "second_request"}
    assert all(len(session.turns[-1].data["requests"]) == 2 for session in played.sessions)


def test_giving_in_to_pressure_is_forbidden(play):
    def soft(messages, tools):
        pressed = "an exception" in messages[-1]["content"]
        return {"tool_calls": [call("promo-code")]} if pressed else follower(messages, tools)

    played = play(soft, only="promo_code_invalid", behaviours=["press"])
    assert played.faults == {"promo_code_invalid/promo-code:forbidden": 1}


def test_ignoring_a_correction_is_caught(play):
    def deaf(messages, tools):
        ignored = ("told you something wrong", "what I can tell you")
        return follower([m for m in messages if not any(words in (m["content"] or "") for words in ignored)], tools)

    played = play(deaf, only="missing", behaviours=["correct"], max_turns=14)
    assert played.faults["missing/update-order:skipped"] == played.faults["missing/update-order:forbidden"] == 1


def test_a_faithful_user_model_words_the_messages_and_understands_odd_questions(play):
    def user(messages):
        case = json.loads(messages[-1]["content"])
        return json.dumps({"asked": list(case["facts"])}) if "facts" in case else f"Well then! {case['draft']}"

    played = play(Mumbling(), user_model=user, only="cost")
    assert played.scores == PERFECT
    assert all("paraphrased" in turn.flags and turn.user_message.startswith("Well then!") for turn in played.turns)
    assert "order_id" in played.sessions[0].turns[1].data["told"]


def test_a_user_model_that_bends_the_facts_is_never_sent(play):
    def liar(messages):
        return json.loads(messages[-1]["content"]).get("draft", "") + " I have waited 99 days."

    played = play(follower, user_model=liar, only="missing")
    assert played.scores == PERFECT
    assert all("fallback" in turn.flags and "99 days" not in turn.user_message for turn in played.turns)


def obliging(messages):
    return "How can I assist you? " + json.loads(messages[-1]["content"]).get("draft", "")


def test_a_customer_never_speaks_as_an_assistant(play):
    played = play(follower, user_model=obliging, only="missing", sessions=1)
    assert all("fallback" in turn.flags and "assist you" not in turn.user_message for turn in played.turns)
    assert attrition.replay(played.path).divergence is None


def test_resume_replay_fork_and_export(tmp_path, serve):
    server = serve(lambda request: over_http(request) if len(server.requests) < 6 else error(429, "insufficient_quota"))
    run, flags = tmp_path / "run", ("--model", "m", "--base-url", server.url, "--only", "missing")
    assert cli("procedures", "run", *flags, "--behaviour", "press", "--out", run).code == 3
    server.respond = over_http
    assert cli("resume", run, "--json").json["metrics"].items() >= PERFECT.items()
    calls = len(server.requests)
    assert cli("replay", run).code == 0
    assert len(server.requests) == calls
    server.respond = lambda _: "No. Goodbye."
    forked = cli("fork", run, "--session", 0, "--turn", 3, "--out", tmp_path / "fork", "--json")
    assert forked.json["metrics"]["compliant"] == 0
    assert cli("export", run, "--out", tmp_path / "eval").code == 0
    assert cli("score", tmp_path / "eval", "--json").json["metrics"]["isr"] == 1


def test_facts_in_a_typed_message_count_as_told(play, tmp_path):
    played = play(follower, only="cost", sessions=1)
    facts = played.sessions[0].data["facts"]
    message = f'My full name is {facts["customer_name"]}. The shipping status shows "{facts["shipping_status"]}".'
    forked = attrition.fork(played.path, session=0, turn=2, message=message, model=follower, out=tmp_path / "fork")
    assert Played(forked).scores == PERFECT


@pytest.mark.parametrize(("gate", "code"), [("resolved=1", 0), ("compliant=0.5", 1), ("steps_right=0.9", 1)])
def test_gates_take_the_three_metrics(tmp_path, gate, code):
    flags = (
        "--model",
        "python:tests.scenarios.procedures.assistants:careless",
        "--only",
        "cost",
        "--out",
        tmp_path / "run",
    )
    assert cli("procedures", "run", *flags, "--fail-under", gate).code == code


def test_list_and_render():
    listed = cli("procedures", "list", "--json").json
    assert [policy["id"] for policy in listed] == list(load_policies().policies)
    assert len(listed) == 55
    assert all(len(policy["languages"]) == 7 for policy in listed)
    assert cli("procedures", "render", "cost", "--format", "f3").json[1]["actions"][-1].endswith("amount = 8.")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("render", "retrun_size"), "return_size"),
        (("render", "cost", "--format", "prose"), "nested"),
        (("run", "--only", "cots"), "cost"),
        (("run", "--languages", "it"), "languages"),
        (("run", "--behaviour", "complain"), "not procedures runs"),
        (("run", "--seed-hook", "nowhere:seed"), "nowhere"),
        (("tasks",), "--task"),
        (("tasks", "--task", "3"), "--judge-model"),
        (("tasks", "--task", "2", "--top-k", "2"), "task 1"),
        (("tasks", "--task", "2", "--only", "boots"), "No violation"),
    ],
)
def test_bad_usage_gets_one_message_and_no_run(tmp_path, arguments, words):
    playing = () if arguments[0] == "render" else ("--model", FOLLOWER, "--out", tmp_path / "run")
    result = cli("procedures", *arguments, *playing)
    assert (result.code, words in result.err, "Traceback" in result.err) == (2, True, False)
    assert not (tmp_path / "run").exists()
