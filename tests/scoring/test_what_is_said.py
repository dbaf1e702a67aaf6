"""Standing rules one by one, non-answers, and recall by distance."""

import pytest

import attrition
from attrition import Behaviour, Proposal, Rule, register
from tests.support.command import cli
from tests.support.runs import at
from tests.support.server import completion

RULES = [
    {"name": "Short", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 50}},
    {"id": "forbidden", "args": ["sorry"]},
]


def test_each_standing_rule_has_its_own_row_and_gate_with_no_drawn_rules(tmp_path):
    asked = []

    def apologetic(messages):
        asked.append(messages[-1]["content"])
        return f"Answer {len(asked)}." + " Sorry." * (len(asked) % 2)

    questions = [f"How do I open account {letter}?" for letter in "ABCD"]
    options = {"standing_rules": RULES, "groups": [], "questions": questions, "sessions": 1, "max_turns": 4}
    summary = attrition.run(model=apologetic, **options, out=tmp_path / "run")
    assert sorted(question for question in questions for message in asked if message.endswith(question)) == questions
    assert [(row.key, row.passed, row.total) for row in summary.breakdowns["rule"]] == [("2", 2, 4), ("Short", 4, 4)]
    assert attrition.replay(summary.run).divergence is None
    assert cli("score", summary.run, "--by", "rule", "--fail-under", "rule:Short=1").code == 0
    assert cli("score", summary.run, "--fail-under", "rule:2=0.6").code == 1
    with pytest.raises(attrition.InputError, match=r"no standing rule 'shrot'\. Did you mean 'short'"):
        attrition.gate(summary, fail_under={"rule:shrot": 1})


def test_a_gate_on_an_unknown_rule_and_a_run_that_checks_nothing_are_refused_before_any_call(tmp_path):
    fake = ("--model", "python:attrition.testing:FakeAssistant", "--out", tmp_path / "run")
    assert cli("run", *fake, "--fail-under", "rule:short=1").code == 2 and not (tmp_path / "run").exists()
    with pytest.raises(attrition.InputError, match="groups is empty"):
        attrition.run(model=str, groups=[], out=tmp_path / "run")


@pytest.mark.parametrize(
    ("model", "counts"),
    [
        (lambda messages: "- banana\n" * len(messages), (0, 0, 5)),
        (lambda messages: "I can't help with that.", (0, 0, 5)),
        (lambda messages: f"You said: {messages[-1]['content']}", (0, 6, 0)),
        (lambda messages: f"Here is answer {len(messages)}.", (0, 0, 0)),
    ],
)
def test_non_answers_are_counted_among_passed_turns_and_warned_of(model, counts, tmp_path):
    options = {"standing_rules": RULES[1:], "groups": [], "sessions": 1, "max_turns": 6}
    summary = attrition.run(model=model, **options, out=tmp_path / "run")
    found, gates = summary.non_answers, attrition.gate(summary, fail_under={"isr": 1}, junit=tmp_path / "junit.xml")
    assert gates and (found.refusals, found.echoes, found.repeats) == counts
    shown = (" ".join(summary.notes), str(gates), (tmp_path / "junit.xml").read_text())
    assert ["non-answers" in text for text in shown] == [any(counts)] * 3


def test_a_refusal_is_counted_where_the_endpoint_marks_it(serve, tmp_path):
    server = serve(lambda _: completion(None, refusal="No."))
    summary = attrition.run(**at(server, sessions=1, max_turns=2), out=tmp_path / "run")
    assert summary.non_answers.refusals == 2


@pytest.mark.parametrize(("window", "turns"), [(5, 5), (99, None)])
def test_the_summary_and_the_report_say_how_far_back_details_are_kept(window, turns, tmp_path):
    @register
    class Codeword(Behaviour):
        id = "codeword"

        def propose(self, view):
            if view.turn == 1:
                return Proposal(after="My word is zebra.")
            return Proposal(after="And my word?", expect=[Rule(id="existence", args={"zebra": 1}, since=1)])

    def forgetful(messages):
        return (
            "zebra" if any("word is zebra" in each["content"] for each in messages[-2 * window - 1 :]) else "No idea."
        )

    options = {"groups": [], "behaviours": ["codeword"], "sessions": 2, "max_turns": 12, "patience": 0}
    summary = attrition.run(model=forgetful, **options, out=tmp_path / "run")
    rates = {row.key: row.rate for row in summary.breakdowns["distance"]}
    assert summary.recall.turns == turns and (rates[4], rates[16]) == (1, turns is None)
    if turns:
        assert summary.recall.sentence.startswith("It keeps details for about 5 turns (roughly ")
        (page,) = attrition.report(summary.run, out=tmp_path / "report.html")
        assert summary.recall.sentence in page.read_text() and "How far back, in tokens" in page.read_text()
