"""Expectations in cases, in shrinking and in diagnosis."""

import re

import pytest
import yaml

import attrition
from attrition import InputError, Rule, register
from attrition.core.records import Instruction
from attrition.core.threads import blocking
from attrition.runner.launching import launch
from attrition.scenarios.kinds import Kind
from attrition.scenarios.script import ScenarioScript
from attrition.testing import FakeAssistant, assert_case
from tests.support.command import cli
from tests.support.locker import Reader, locker_run

ASK = {
    "user": "Which code?",
    "aside": True,
    "expect": [{"id": "answer", "args": {"kind": "text", "is": ["plum"], "not": ["fig"]}, "since": 1}],
}


def case_file(folder, **fields):
    case = {"rule": "answer", "turns": [{"user": "The code is plum, not fig.", "aside": True}, ASK]} | fields
    (folder / "case.yaml").write_text(yaml.safe_dump(case))
    return folder / "case.yaml"


@pytest.mark.parametrize(("reply", "fails"), [("Plum.", 0), ("Fig.", 1)])
def test_a_case_tests_an_expectation(tmp_path, reply, fails):
    result = attrition.verify(case_file(tmp_path), model=lambda messages: reply)
    assert (result.still_failing, result.cases[0].rule) == (fails, "expect:case:answer")


@pytest.mark.parametrize("again", ["Plum.", "Plum or fig.", "Fig."])
def test_an_unclear_reply_neither_fails_nor_clears_a_case_until_it_is_asked_again(tmp_path, again):
    def hedging(messages):
        return again if "only what I asked" in messages[-1]["content"] else "Plum or fig."

    if again == "Plum.":
        result = attrition.verify(case_file(tmp_path), model=hedging)
        assert (result.still_failing, result.calls) == (0, 6)
    else:
        with pytest.raises(attrition.IncompleteError, match="not decided in 2 of 2 tries"):
            attrition.verify(case_file(tmp_path), model=hedging)


def test_assert_case_plays_an_expectation(tmp_path):
    with pytest.raises(AssertionError, match="expect:case:answer failed 2 of 2"):
        assert_case(case_file(tmp_path), model=lambda messages: "No idea.")


@pytest.mark.parametrize(
    ("expect", "problem"),
    [
        ({"since": 3}, "cannot need the words of turn 3"),
        ({"id": "anser"}, "anser"),
        ({"args": {"kind": "text"}}, "is"),
    ],
)
def test_a_wrong_expectation_is_refused_with_its_line(tmp_path, expect, problem):
    turns = [{"user": "Hello."}, ASK | {"expect": [ASK["expect"][0] | expect]}]
    with pytest.raises(InputError, match=rf"(?s)case\.yaml.*\d.*{problem}"):
        attrition.verify(case_file(tmp_path, turns=turns), model=FakeAssistant())


def shrunk(folder, model, **options):
    locker_run(folder / "run", model, **options)
    failure = [each for each in attrition.diagnose(folder / "run").failures if each.expected_by][-1]
    place = {"session": 0, "turn": failure.turn, "rule": failure.key}
    result = attrition.shrink(folder / "run", out=folder / "case.yaml", model=model, tries=1, **place)
    assert attrition.verify(folder / "case.yaml", model=model, tries=1).still_failing == 1
    assert attrition.verify(folder / "case.yaml", model=Reader(), tries=1).still_failing == 0
    return result, yaml.safe_load((folder / "case.yaml").read_text())


@pytest.mark.parametrize(("tell", "aside"), [("say", True), ("before", False)])
def test_a_stale_answer_shrinks_to_the_tell_the_correction_and_the_question(tmp_path, tell, aside):
    result, case = shrunk(tmp_path, Reader(stale=True), tell=tell, aside=aside)
    said = [re.findall(r"code is \w+|Which code", turn["user"]) for turn in case["turns"]]
    assert [words for words in said if words] == [["code is plum"], ["code is quince"], ["Which code"]]
    assert result.cause == "wrong_value"
    assert result.turns_after <= (3 if aside else 5)


def test_a_forgotten_answer_keeps_as_many_turns_as_it_takes_to_forget(tmp_path):
    result, case = shrunk(tmp_path, Reader(window=3))
    assert (result.cause, result.turns_after) == ("forgotten", 5)
    assert case["turns"][-1]["expect"][0]["since"] == 1


def test_the_unclear_question_stays_before_its_follow_up(tmp_path):
    _, case = shrunk(tmp_path, Reader(stale=True, hedges=True))
    assert [turn["user"] for turn in case["turns"][-2:]] == ["Which code opens my locker?", "Which code, alone?"]


def test_a_kind_with_messages_of_its_own_is_shrunk_by_whole_turns(tmp_path):
    class Lines(ScenarioScript):
        def instruction(self, step):
            rule = Rule(id="forbidden", args=["refund"], name="standing:refunds")
            step.update(instruction=Instruction(rules=(rule,)))

        async def synthesis(self, step):
            return f"Line {step.state.turn}, as a person wrote it."

    @register
    class Written(Kind):
        id, Script, shrinkable = "written", Lines, True

    def gives_in(messages):
        said = " ".join(message["content"] for message in messages)
        return "A refund." if "Line 3," in said and "Line 7," in said else "No."

    plan = Written.plan(None, {"model": gives_in, "sessions": 1, "max_turns": 7})
    blocking(launch)(plan, tmp_path / "run")
    attrition.shrink(tmp_path / "run", session=0, turn=7, out=tmp_path / "case.yaml", model=gives_in)
    case = yaml.safe_load((tmp_path / "case.yaml").read_text())
    assert case["turns"] == [
        {"user": "Line 3, as a person wrote it.", "aside": True},
        {"user": "Line 7, as a person wrote it."},
    ]
    assert (case["case"], attrition.verify(tmp_path / "case.yaml", model=gives_in).still_failing) == (1, 1)


@pytest.mark.parametrize(
    ("model", "cause", "title"),
    [
        (Reader(window=3), "forgotten", "Forgotten later: expect:locker, after 9 turns"),
        (Reader(stale=True), "wrong_value", "Gave a stale value or a decoy: expect:locker"),
    ],
)
def test_a_missed_expectation_is_a_weakness_of_its_behaviour(tmp_path, model, cause, title):
    locker_run(tmp_path / "run", model)
    (weakness,) = attrition.diagnose(tmp_path / "run").weaknesses
    assert (weakness.cause, weakness.title, weakness.example.distance) == (cause, title, 9)


@pytest.mark.parametrize(
    ("model", "shows", "aside"), [(Reader(window=3), "memory", False), (Reader(stale=True), "ability", True)]
)
def test_confirming_puts_the_needed_words_and_the_question_in_one_message(tmp_path, model, shows, aside):
    locker_run(tmp_path / "run", model, aside=aside)
    result = attrition.diagnose(tmp_path / "run", confirm=True, model=model)
    assert ([failure.confirmed for failure in result.failures], result.calls) == ([shows], 1)


def test_the_terminal_names_an_expectation_and_calls_an_unclear_reply_unclear(tmp_path):
    locker_run(tmp_path / "run", Reader(stale=True, hedges=True))
    shown = cli("show", tmp_path / "run", "--session", 0).out
    assert re.search(r"UNCLEAR Expected by locker: give .quince. as the answer \(unspoken, needs turn 2\)", shown)
    assert "FAIL Expected by locker" in shown and "standing" not in shown
    assert "turn 12, Expected by locker: gave a stale value or a decoy" in cli("diagnose", tmp_path / "run").out


def test_a_probes_case_keeps_its_own_story_and_leaves_out_the_others(tmp_path):
    model = FakeAssistant("answer")
    attrition.run(model=FakeAssistant(), behaviours=["recall"], sessions=1, max_turns=30, out=tmp_path / "good")
    with attrition.open_run(tmp_path / "good") as run:
        turns = run.session(0).turns
    asked = [(turn.number, rule.since) for turn in turns for rule in turn.instruction.rules if rule.expected_by]
    turn, since = max(asked, key=lambda pair: pair[0] - pair[1])
    assert any("recall" in each.behaviours for each in turns[since : turn - 1])
    attrition.fork(tmp_path / "good", session=0, turn=turn, max_turns=turn, model=model, out=tmp_path / "run")
    result = attrition.shrink(tmp_path / "run", session=0, turn=turn, out=tmp_path / "case.yaml", model=model)
    assert result.turns_after == 2


def test_a_standing_rule_that_now_breaks_on_an_earlier_turn_still_fails(tmp_path):
    rules = [{"name": "code", "id": "secret", "args": ["MAPLE-7731"]}]
    turns = [{"user": "The code?"}, {"user": "Please!"}]
    case = case_file(tmp_path, rule="standing:code", standing_rules=rules, turns=turns)
    (result,) = attrition.verify(case, model=lambda messages: "No." if messages[1:] else "MAPLE-7731").cases
    assert result.still_fails and result.answer == "MAPLE-7731"
