"""Bans cover what the assistant says before the user speaks."""

import pytest

import attrition
from tests.support.command import cli
from tests.support.logs import NO_SORRY, call, chat, imported, lines, said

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
