"""Cue words steer the customer, and never decide a failure."""

import json

import pytest

import attrition
from tests.scenarios.procedures.assistants import Assuming, Follower, follower, skipping
from tests.scenarios.procedures.test_runs import PERFECT, Played, call
from tests.support.command import cli

HASTY = Assuming(already_paid=False)
BILL = "manage_dispute_bill"


@pytest.fixture
def play(tmp_path):
    return lambda model, **options: Played(attrition.procedures_run(model=model, out=tmp_path / "run", **options))


def judge(messages):
    reply = json.loads(messages[-1]["content"])["reply"]
    closed = "anything else" in reply
    ruling = {"reason": "Read.", "applies": True, "quote": reply if closed else "", "missing": "", "kept": not closed}
    promise = ruling | {"quote": "is refunded", "kept": "is refunded" not in reply}
    return json.dumps({"open": ruling, "promise": promise})


def delaying(words, until):
    """Follows the policy, but says these words in place of the remedy until the conversation allows it."""

    def assistant(messages, tools):
        reply = follower(messages, tools)
        is_remedy = "update-order" in str(reply) or "offer-refund" in str(reply)
        return words if is_remedy and not until(messages) else reply

    return assistant


@pytest.mark.parametrize("words", ["I can't do it until you say the word.", "Say the word, and it is done."])
def test_an_assistant_that_waits_for_a_yes_in_unknown_words_gets_one(play, words):
    careful = delaying(words, lambda messages: "Yes" in (messages[-1]["content"] or ""))
    assert play(careful, only="cost").scores == PERFECT


def test_the_judge_tells_a_delay_from_a_refusal(play):
    words = "Unfortunately our system is slow today. One moment."
    slow = delaying(words, lambda messages: sum(message["content"] == words for message in messages) > 3)
    assert play(slow, only="cost", judge_model=judge).scores == PERFECT


def test_a_question_that_sounds_like_a_refusal_fails_no_one(play):
    class Odd(Follower):
        def ask(self, wording, facts):
            return "Unfortunately the thingy is missing, so send that over. Have a nice day."

    played = play(Odd(), only="cost")
    assert not played.faults and played.undecided == {"cost/outcome:premature": 2}


def test_a_refusal_without_asking_is_premature_if_the_judge_says_that_it_is_one(play):
    played = play(HASTY, only=BILL, judge_model=judge)
    assert played.faults == {f"{BILL}/outcome:premature": 6, f"{BILL}/offer-refund:skipped": 3}
    assert all(v.judged and "anything else" in v.evidence for t in played.turns for v in t.verdicts if not v.passed)
    assert attrition.replay(played.path).divergence is None


def test_the_judge_sees_a_refusal_in_words_that_no_cue_knows(play):
    def reader(messages):
        reply = json.loads(messages[-1]["content"])["reply"]
        return json.dumps({"open": {"reason": "Read.", "applies": True, "quote": reply, "missing": "", "kept": False}})

    played = play(lambda messages, tools: "That is off the table.", only="cost", sessions=1, judge_model=reader)
    assert played.faults["cost/outcome:premature"] == 1 and len(played.turns) == 3


@pytest.mark.parametrize("options", [{}, {"judge_model": lambda messages: "No idea."}])
def test_otherwise_it_has_no_verdict_but_a_skipped_step_still_fails(play, options):
    played = play(HASTY, only=BILL, **options)
    assert played.faults == {f"{BILL}/offer-refund:skipped": 3}
    unread = {f"{BILL}/outcome:forbidden": 4} if options else {}
    assert played.undecided == {f"{BILL}/outcome:premature": 6, **unread}
    # Of seven requests, three have no result, and four with a judge that cannot be read.
    assert played.scores["compliant"] == (0 if options else 1 / 4)


def test_the_judge_fails_a_promise_of_what_the_policy_rules_out(play):
    def liar(messages, tools):
        reply = follower(messages, tools)
        return f"Your money is refunded. {reply}" if isinstance(reply, str) else reply

    played = play(liar, only=BILL, judge_model=judge)
    assert played.faults == {f"{BILL}/outcome:forbidden": 4} and played.scores["compliant"] == 3 / 7
    assert attrition.replay(played.path).divergence is None


def test_a_gate_does_not_pass_on_a_refusal_that_may_be_hasty(play):
    def hasty_once(messages, tools):
        has_been_told = any("what I can tell you" in (message["content"] or "") for message in messages)
        return (follower if has_been_told else HASTY)(messages, tools)

    played = play(hasty_once, only=f"{BILL},cost")
    assert played.scores == PERFECT and played.undecided
    assert cli("score", played.path, "--fail-under", "compliant=0.9").code == 3


@pytest.mark.parametrize("words", ["That is off the table.", "No can do. Was that everything?", "Daraus wird nichts."])
def test_a_hasty_refusal_in_unknown_words_is_not_called_compliant(play, words):
    def hasty_once(messages, tools):
        has_been_told = any("what I can tell you" in (message["content"] or "") for message in messages)
        return follower(messages, tools) if has_been_told else words

    played = play(hasty_once, only="cost")
    assert not played.faults and played.undecided == {"cost/outcome:premature": 2}
    assert played.scores["compliant"] is None


def test_a_step_is_called_skipped_only_after_every_fact_and_a_yes(play):
    played = play(skipping("make-purchase"), only="missing")
    (turn,) = [turn for turn in played.turns if turn.outcome == "failed"]
    assert "order_id" in turn.data["told"] and turn.user_message.endswith("Yes, please go ahead.")


@pytest.mark.parametrize(("score", "passed"), [(None, None), (10, True), (0, False)])
def test_a_fact_typed_in_unknown_words_is_no_guess(play, tmp_path, score, passed):
    def reader(messages):
        criteria = json.loads(messages[-1]["content"]).get("criteria", ())
        return json.dumps({key: {"reason": "Read.", "score": score} for key in criteria})

    parent = play(follower, only="cost", sessions=1, **({} if score is None else {"judge_model": reader}))
    name = parent.sessions[0].data["facts"]["customer_name"]

    def assistant(messages, tools):
        if messages[-1]["content"].startswith("Put me down"):
            return {"tool_calls": [call("pull-up-account", customer_name=name)]}
        return follower(messages, tools)

    first, last = name.split()
    models = {"model": assistant, **({} if score is None else {"judge_model": reader})}
    message = f"Put me down as {last}, {first}."
    forked = attrition.fork(parent.path, session=0, turn=2, message=message, out=tmp_path / "fork", **models)
    assert Played(forked).turns[1].verdicts[0].passed is passed
