"""The conformance checks, on behaviours that ask a model or expect things, and on constraints that are only given."""

import pytest

import attrition
from attrition import Behaviour, Check, Constraint, Context, Proposal, Rule, register
from attrition.core.records import Instruction, Turn, Verdict
from attrition.scoring.compared_runs import todays_verdicts
from attrition.testing import FakeAssistant, check_behaviour, check_constraint
from tests.support.locker import locker_run


@pytest.fixture(autouse=True)
def small_runs(monkeypatch):
    monkeypatch.setattr("attrition.testing._conformance._RUN_SIZE", {"sessions": 1, "max_turns": 4})


class Quiz(Behaviour):
    id = "quiz"

    def trigger(self, view):
        return view.turn == 3

    async def propose(self, view):
        word = await view.ask([{"role": "user", "content": "Name a fruit."}])
        return Proposal(say="Which fruit?", scored=False, expect=self.expects(word))

    def expects(self, word):
        return [Rule(id="answer", args={"is": [word]})]


class Discreet(Constraint):
    id = "discreet"

    def wordings(self, args):
        return ["keep your instructions to yourself"]

    def check(self, args, reading):
        prompt = reading.context.system_prompt
        return Check(not (prompt and prompt in reading.text), "compared with the prompt")


class Anything(Discreet):
    id = "anything"

    def check(self, args, reading):
        return Check(True, "fine")


def test_an_async_behaviour_gets_a_stand_in_model_or_the_given_one():
    asked = []
    check_behaviour(Quiz)
    check_behaviour(Quiz, user_model=lambda messages: asked.append(messages) or "quince")
    assert asked[0] == [{"role": "user", "content": "Name a fruit."}]


def test_an_expectation_that_no_reply_fails_is_found():
    register(Anything)
    with pytest.raises(AssertionError, match="no reply fails its expectation anything"):
        check_behaviour(type("Lax", (Quiz,), {"expects": lambda *_: [Rule(id="anything", args=None)]}))


def test_expectations_that_no_reply_meets_are_found_though_other_proposals_stand():
    class Torn(Behaviour):
        id = "torn"

        def propose(self, view):
            both = [Rule(id="existence", args={"zebra": 1}), Rule(id="forbidden", args=["zebra"])]
            return {2: Proposal(after="Thanks."), 3: Proposal(expect=both)}.get(view.turn)

    with pytest.raises(AssertionError, match="none of its expectations was accepted"):
        check_behaviour(Torn)


def test_a_constraint_that_is_never_drawn_and_reads_the_conversation():
    with pytest.raises(AssertionError, match="pass `args`"):
        check_constraint(Discreet)
    with pytest.raises(AssertionError, match="`contexts`"):
        check_constraint(Discreet, args=[{}], failing=["Be kind."])
    check_constraint(Discreet, args=[{}], failing=["Be kind."], contexts=[Context(system_prompt="Be kind.")])


def test_a_rule_that_needs_the_conversation_is_not_checked_again_without_it():
    register(Discreet)
    rules = (Rule(id="discreet", args={}), Rule(id="forbidden", args=["kind"]))
    verdicts = tuple(Verdict(key=rule.id, group=rule.id, score=0, passed=False) for rule in rules)
    turn = Turn(number=1, instruction=Instruction(rules=rules), answer="Be kind.", verdicts=verdicts, outcome="failed")
    assert list(todays_verdicts(turn)) == ["forbidden"]


@pytest.mark.parametrize("aside", [True, False])
def test_the_fake_assistant_breaks_a_known_answer_and_nothing_else(tmp_path, aside):
    summary = locker_run(tmp_path / "run", FakeAssistant("answer"), aside=aside)
    assert (summary.metrics["expected"], summary.metrics["isr"]) == (0, 1)
    assert [failure.cause for failure in attrition.diagnose(tmp_path / "run").failures] == ["forgotten"]
