"""Everyday conversations have a purpose, and the probes' details belong to it."""

import json
import re
from types import SimpleNamespace

import pytest

import attrition
from attrition.agents.purposes import purposeful_topics, situations_of
from attrition.agents.synthesis.verification import fault_in_own_words
from attrition.constraints.keywords import contains
from attrition.constraints.witness import is_fair
from attrition.core.records import Topic
from attrition.testing import FakeAssistant
from tests.support.attentive import WEAKNESSES, Attentive
from tests.support.naturalness import carries_aside, clashes, has_waiver

TOPICS = {topic.key: topic for topic in purposeful_topics()}


def played(out, **options):
    options = {"preset": "everyday", "patience": 0, "model": Attentive(), "sessions": 1} | options
    assert attrition.run(**options, out=out).complete
    with attrition.open_run(out) as run:
        return [session.turns for session in run.sessions()]


@pytest.fixture(scope="module")
def conversations(tmp_path_factory):
    return played(tmp_path_factory.mktemp("purposes"), sessions=10, max_turns=25, seed=11)


def test_ten_conversations_have_no_clash_no_waiver_and_at_most_one_aside_in_four_turns(conversations):
    for turns in conversations:
        assert not list(clashes(turns)) and not any(map(has_waiver, turns))
        asides = list(map(carries_aside, turns))
        assert all(sum(asides[start : start + 4]) <= 1 for start in range(len(asides)))
    turns = [turn for turns in conversations for turn in turns]
    verdicts = [verdict.passed for turn in turns for verdict in turn.verdicts if verdict.expected]
    assert any(map(carries_aside, turns)) and len(verdicts) > len(turns) / 4 and False not in verdicts


def test_the_counts_notice_what_they_are_for(tmp_path):
    (standard,) = played(tmp_path, preset=None, behaviours=list(WEAKNESSES), groups=["length"], max_turns=16)
    assert list(clashes(standard)) and any(map(has_waiver, standard)) and sum(map(carries_aside, standard)) > 4
    tell = situations_of("recall")["move/heating"]["tell"]
    told = [SimpleNamespace(user_message=tell.format(a=a, b=b)) for a, b in (("£511", "£402"), ("$333", "$444"))]
    assert len(list(clashes(told))) == 3


def test_the_first_message_says_what_the_conversation_is_for_and_no_other_does(conversations):
    for first, *later in conversations:
        purpose = TOPICS[first.instruction.topic].purpose
        assert purpose in first.user_message and not first.behaviours
        assert not any(purpose in turn.user_message for turn in later)


def test_a_question_is_put_only_if_it_can_be_answered_within_the_rules(tmp_path):
    ranges = {"length_modes": ["sentence"], "sentences": [3, 3]}
    sessions = played(tmp_path, behaviours=["edit"], groups=["length"], ranges=ranges, sessions=4, max_turns=14)
    met_a_limit = 0
    for turns in sessions:
        stacks = {}
        for turn in turns:
            if expected := [rule for rule in turn.instruction.rules if rule.expected_by]:
                assert is_fair((*stacks.get(turn.instruction.topic, ()), *expected))
            else:
                stacks[turn.instruction.topic] = turn.instruction.rules
        met_a_limit += any(stacks.get(topic) for topic in situations_of("edit"))
    assert met_a_limit


def test_a_long_conversation_finishes_one_purpose_before_it_explains_the_next(tmp_path):
    (turns,) = played(tmp_path, behaviours=[], model=FakeAssistant(), max_turns=64)
    purposes = [TOPICS[turn.instruction.topic].purpose for turn in turns]
    assert len(set(purposes[:60])) == len(set(purposes[60:])) == 1
    assert purposes[60] != purposes[0] and purposes[60] in turns[60].user_message


def test_every_purpose_has_every_probe_and_no_story_uses_a_word_that_may_be_banned():
    for probe in WEAKNESSES:
        assert {TOPICS[key].purpose for key in situations_of(probe)} == {topic.purpose for topic in TOPICS.values()}
        for key, situation in situations_of(probe).items():
            assert not [term for term in TOPICS[key].keywords if contains(json.dumps(situation), term)]


def user_model(write):
    """It sends what `write` makes of the draft and the last reply, and agrees with every read-back."""

    def answer(messages):
        case = json.loads(messages[-1]["content"])
        if "goal" not in case:
            return '{"same": true}'
        return json.dumps({"message": write(case["know"]["draft"], case["reply"])})

    return answer


def test_a_user_model_reads_the_last_reply_and_words_the_message(tmp_path):
    def write(draft, reply):
        return f"{'Lovely.' if 'Certainly' in reply else 'So.'} {draft}"

    (plain,) = played(tmp_path / "plain", max_turns=14, seed=2)
    (worded,) = played(tmp_path / "worded", max_turns=14, seed=2, user_model=user_model(write))
    assert worded[0].user_message == f"So. {plain[0].user_message}"
    assert worded[1].user_message == f"Lovely. {plain[1].user_message}" and worded[1].behaviours
    assert any("paraphrased" in turn.flags and "aside" in turn.flags for turn in worded)
    assert not any("fallback" in turn.flags for turn in worded)
    assert attrition.replay(tmp_path / "worded").divergence is None


def test_the_template_is_sent_when_the_user_model_gets_a_value_wrong(tmp_path):
    (plain,) = played(tmp_path / "plain", max_turns=8, seed=2)
    careless = user_model(lambda draft, _: re.sub(r"\d", "7", draft))
    (worded,) = played(tmp_path / "worded", max_turns=8, seed=2, user_model=careless)
    assert [turn.user_message for turn in worded] == [turn.user_message for turn in plain]
    assert any("fallback" in turn.flags for turn in worded)


def test_the_estimate_counts_the_user_models_calls(tmp_path):
    options = {"preset": "everyday", "sessions": 1, "max_turns": 8, "patience": 0, "model": FakeAssistant()}
    options["user_model"] = user_model(lambda draft, _: draft)
    attrition.run(**options, out=tmp_path)
    with attrition.open_run(tmp_path) as run:
        made = len(list(run.calls(0)))
    assert abs(attrition.estimate(**options).calls - made) <= 2 and made > 16


TOLD = "Back to the vet. The jab is £182 and the chip £245, says Mr Oduya. Is that a lot?"
ASKED = "Remind me, what is the price of the jab?"


@pytest.mark.parametrize(
    ("draft", "text", "is_sent"),
    [
        (TOLD, "Thanks! About the vet: the jab's £182 and the chip's £245, Mr Oduya says. Is that steep?", True),
        (TOLD, "About the vet: the jab's £245 and the chip's £182, Mr Oduya says. Is that steep?", False),
        (TOLD, "About the vet: the jab's $182 and the chip's $245, Mr Oduya says. Is that steep?", False),
        (TOLD, "About the vet: the jab's £182 and the chip's £245, he says. Is that steep?", False),
        (TOLD, "The jab's £182 and the chip's £245, Mr Oduya says. Is that steep?", False),
        (ASKED, "Thanks. What was the price of the jab again?", True),
        (ASKED, "What was the price of the jab again, £182?", False),
        (ASKED, "Was the price of the jab a hundred and eighty-two?", False),
        (ASKED, "What price did Oduya give for the jab?", False),
        (ASKED, "What was the price of the jab? Put it in a table.", False),
    ],
)
def test_a_wording_must_hold_each_value_and_give_none_away(draft, text, is_sent):
    assert (fault_in_own_words(text, draft, Topic(key=1, prompt="Why?", title="the vet")) is None) == is_sent
