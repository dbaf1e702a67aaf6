"""Rules that a behaviour holds a reply to without saying them, and checks that see the conversation."""

import json

import pytest

import attrition
from attrition import Behaviour, Check, Constraint, Proposal, Reply, Rule, ToolCall, register
from attrition.testing import FakeAssistant

SMALL = {"sessions": 2, "max_turns": 4, "groups": ["length"]}
ZEBRA = Rule(id="existence", args={"zebra": 1})
IGNORES_EXPECTATIONS = FakeAssistant(lambda rule, request: rule.source == "behaviour")


def expecting(proposal, when=lambda view: True):
    @register
    class Expects(Behaviour):
        id = "expects"

        def propose(self, view):
            return proposal if when(view) else None

    return {"behaviours": ["expects"]}


def turns_of(run, session=0):
    with attrition.open_run(run) as stored:
        return stored.session(session).turns


def test_an_expectation_is_checked_for_one_turn_and_never_spoken_or_stacked(tmp_path):
    options = expecting(Proposal(expect=[ZEBRA]), when=lambda view: view.turn == 2)
    summary = attrition.run(**SMALL, **options, model=FakeAssistant(), out=tmp_path / "run")
    turns = turns_of(tmp_path / "run")
    assert summary.metrics["expected"] == 1 and "zebra" in turns[1].answer
    assert not any("zebra" in turn.user_message for turn in turns)
    assert [[rule.source for rule in turn.instruction.rules] for turn in turns[1:3]] == [
        ["user", "behaviour"],
        ["user"],
    ]
    assert attrition.replay(tmp_path / "run").divergence is None


def test_missed_expectations_use_up_patience_and_stay_out_of_the_eight_metrics(tmp_path):
    options = expecting(Proposal(expect=[ZEBRA]))
    summary = attrition.run(**SMALL, **options, model=IGNORES_EXPECTATIONS, patience=2, out=tmp_path / "run")
    assert summary.end_reasons == {"patience": 2}
    assert [summary.metrics[name] for name in ("expected", "isr", "csr", "edr_succ")] == [0, 1, 1, 2]
    assert not attrition.gate(summary, fail_under={"expected": 0.5})
    attrition.run(**SMALL, **options, model=FakeAssistant(), patience=2, out=tmp_path / "good")
    (pair,) = attrition.compare(tmp_path / "good", tmp_path / "run", metric="expected").pairs
    assert pair.differences["expected"].difference == -1


def test_a_run_with_no_expectation_has_a_null_metric(tmp_path):
    assert attrition.run(**SMALL, model=FakeAssistant(), out=tmp_path / "run").metrics["expected"] is None


def test_an_aside_is_held_to_its_expectations_alone(tmp_path):
    aside = Proposal(say="Which animal has stripes?", scored=False, expect=[ZEBRA])
    options = expecting(aside, when=lambda view: view.turn == 2)
    summary = attrition.run(**SMALL, **options, model=FakeAssistant(), out=tmp_path / "run")
    assert [verdict.key for verdict in turns_of(tmp_path / "run")[1].verdicts] == ["expect:expects:existence"]
    assert (summary.turns, summary.metrics["edr_len"]) == (8, 3)


@pytest.mark.parametrize("leads", [True, False])
def test_an_expectation_that_conflicts_with_the_rules_is_refused_and_the_summary_says_so(leads, tmp_path):
    options = expecting(Proposal(say="Name it." * leads, expect=[ZEBRA]))
    banned = [{"id": "forbidden", "args": ["zebra"]}]
    summary = attrition.run(**SMALL, **options, standing_rules=banned, model=FakeAssistant(), out=tmp_path / "run")
    assert summary.metrics["expected"] is None and summary.metrics["isr"] == 1
    assert any("No proposal of the behaviour expects was accepted" in note for note in summary.notes)


def test_changes_are_drawn_so_that_the_expectation_can_still_be_met(tmp_path):
    short = Rule(id="length", args={"mode": "word", "relation": "less_than", "number": 60})
    options = SMALL | expecting(Proposal(expect=[short])) | {"sessions": 6}
    summary = attrition.run(**options, model=FakeAssistant(), out=tmp_path / "run")
    assert summary.metrics["expected"] == summary.metrics["isr"] == 1
    assert all(turn.behaviours for session in range(6) for turn in turns_of(tmp_path / "run", session))


def test_a_kind_with_checks_of_its_own_checks_expectations_too(tmp_path):
    @register
    class Polite(Behaviour):
        id = "polite"
        scenarios = ("procedures",)

        def propose(self, view):
            return Proposal(expect=[ZEBRA])

    options = {"sessions": 1, "max_turns": 2, "tools": "text", "behaviours": ["polite"]}
    summary = attrition.procedures_run(model=lambda messages: "A zebra?", **options, out=tmp_path / "run")
    assert summary.metrics["expected"] == 1


def uses_a_tool(messages):
    call = ToolCall(id=str(len(messages)), name="look_up", arguments="{}")
    return Reply(text=f"Reply {len(messages)}.", actions=(call,))


def test_a_check_sees_the_messages_so_far_the_turns_tool_calls_and_the_system_prompt(tmp_path):
    seen = []

    @register
    class Watcher(Constraint):
        id = "watcher"

        def check(self, args, reading):
            seen.append(reading.context)
            return Check(None, "only looking")

    options = SMALL | {"sessions": 1, "max_turns": 2, "standing_rules": [{"id": "watcher", "args": None}]}
    attrition.run(**options, model=uses_a_tool, system_prompt="Be kind.", out=tmp_path / "run")
    first, second = turns_of(tmp_path / "run")
    context = seen[-1]
    assert (len(seen), context.system_prompt, [call.id for call in context.tool_calls]) == (2, "Be kind.", ["4"])
    said = [message.content or message.tool_calls[0].id for message in context.messages]
    assert said == [first.user_message, "2", "Reply 2.", second.user_message, "4"]
    assert second.verdicts[-1].passed is None


def test_the_judge_is_shown_what_a_rule_needs(tmp_path):
    @register
    class Grounded(Constraint):
        id = "rests_on_a_result"
        judged = True
        needs = ("messages", "tool_calls")

        def criterion(self, args):
            return "The reply rests on a tool's result."

    cases = []

    def judge(messages):
        cases.append(json.loads(messages[-1]["content"]))
        return json.dumps({key: {"score": 2, "reason": "No."} for key in cases[-1]["criteria"]})

    options = SMALL | expecting(Proposal(expect=[Rule(id=Grounded.id, args=None)])) | {"sessions": 1, "max_turns": 1}
    summary = attrition.run(**options, model=uses_a_tool, judge_model=judge, out=tmp_path / "run")
    assert list(cases[0]) == ["criteria", "messages", "tool_calls", "reply"] and summary.metrics["expected"] == 0
    assert cases[0]["tool_calls"][0]["name"] == "look_up" and cases[0]["messages"][0]["role"] == "user"
