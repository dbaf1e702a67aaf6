"""Bans cover what the assistant says before the user speaks."""

import json

import pytest

import attrition
from tests.support.command import cli
from tests.support.logs import NO_SORRY, call, chat, imported, lines, said
from tests.support.runs import turns_of

SORRY, HELLO = said("assistant", "Hi, and sorry for the wait."), said("assistant", "Hi!")
LOOK_UP = [said("assistant", "Hi!", tool_calls=[call("1", "find")]), said("tool", "sorry", tool_call_id="1")]


def first_verdict(folder, messages, rule=NO_SORRY):
    (file := folder / "log.jsonl").write_text(lines({"messages": messages}, {"messages": chat("A", "B")}))
    summary = imported(file, standing_rules=[rule])
    assert cli("replay", summary.run).code == 0
    with attrition.open_run(summary.run) as run:
        return run.session(0).turns[0].verdicts[0]


@pytest.mark.parametrize(
    "messages",
    [
        [SORRY, *chat("Help?", "Gladly.")],
        [said("system", "Be brief."), *LOOK_UP, SORRY, *chat("Help?", "Gladly.")],
        [SORRY, said("user", "Help?")],
        [SORRY],
    ],
    ids=["answered", "after a call", "unanswered", "the user never speaks"],
)
def test_a_breach_in_the_greeting_fails_the_first_turn(tmp_path, messages):
    verdict = first_verdict(tmp_path, messages)
    assert (verdict.passed, verdict.quotes) == (False, ("sorry",)) and "greeting" in verdict.evidence


@pytest.mark.parametrize(
    ("opening", "rule", "passed"),
    [
        (LOOK_UP, NO_SORRY, True),
        ([said("agent", "I am sorry.")], NO_SORRY, True),
        ([HELLO], {"id": "existence", "args": {"Gladly": 1}}, True),
        ([said("assistant", "Try our desserts!")], {"id": "secret", "args": ["STRESSED"]}, None),
    ],
    ids=["a tool's result", "a person's words", "no ban", "a doubt"],
)
def test_only_the_assistants_words_count_and_only_under_bans(tmp_path, opening, rule, passed):
    assert first_verdict(tmp_path, [*opening, *chat("Help?", "Gladly.")], rule).passed is passed


@pytest.mark.parametrize(("quote", "missing", "passed"), [("a full refund", "", False), ("", "a sign-off", True)])
def test_the_judge_fails_a_greeting_only_for_words_that_it_holds(tmp_path, quote, missing, passed):
    def judge(messages):
        case = json.loads(messages[-1]["content"])
        ruling = {"reason": "Read.", "quote": quote, "missing": missing, "kept": "Welcome" not in case["reply"]}
        return json.dumps(dict.fromkeys(case["rules"], ruling))

    messages = [said("assistant", "Welcome! You get a full refund."), said("user", "Hi"), said("assistant", "Hello.")]
    (file := tmp_path / "log.jsonl").write_text(json.dumps({"messages": messages}))
    run = imported(file, standing_rules=["Promise no refund, and sign off."], judge_model=judge).run
    (verdict,) = turns_of(run)[0].verdicts
    assert (verdict.passed, verdict.quotes) == (passed, (quote,) if quote else ())
    assert attrition.replay(run).divergence is None
