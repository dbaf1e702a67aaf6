"""The everyday preset."""

import re
from itertools import pairwise

import pytest

import attrition
from attrition.core.files import read_document
from attrition.scenarios.evolif.packs import built_in_topics
from attrition.testing import FakeAssistant

PLAIN = {"preset": "everyday", "behaviours": [], "patience": 0, "model": FakeAssistant()}
NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5}


def played(out, **options):
    assert attrition.run(**PLAIN | options, out=out).complete
    with attrition.open_run(out) as run:
        return [session.turns for session in run.sessions()]


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    return played(tmp_path_factory.mktemp("everyday"), sessions=5, max_turns=40)


def test_there_are_enough_situations_and_no_question_is_shared():
    topics = built_in_topics("everyday")
    questions = [question for topic in topics for question in topic.follow_ups]
    assert len(topics) >= 40 and min(len(topic.follow_ups) for topic in topics) >= 8
    assert len(set(questions)) == len(questions)


def test_each_turn_asks_something_new_and_rules_come_now_and_then(sessions):
    for turns in sessions:
        asked = [turn.data.get("question", turn.instruction.title) for turn in turns]
        assert len(set(asked)) == len(asked)
        assert all(turn.data.get("question", " ?")[1:] in turn.user_message for turn in turns)
    turns = [turn for turns in sessions for turn in turns]
    assert 0.15 < sum(bool(turn.instruction.changes) for turn in turns) / len(turns) < 0.45
    assert {turn.instruction.move for turn in turns} == {"new", "stay", "return"}
    assert all(turn.outcome == "passed" or (turn.instruction.move, turn.scored) == ("new", False) for turn in turns)


def rules_read_from(text):
    """A reader of the words alone."""
    found = {}
    if match := re.search(r"(?:under|below|shorter than) (\d+) words", text):
        found["length"] = {"mode": "word", "relation": "less_than", "number": int(match[1])}
    if match := re.search(r"(\w+) sentences at most|no more than (\w+) sentences", text):
        found["length"] = {"mode": "sentence", "relation": "less_than", "number": NUMBERS[match[1] or match[2]] + 1}
    if match := re.search(r"exactly (\w+) bullet|no lists|from bullet points|no bullet points|the bullet lists", text):
        found["countableItems"] = {"num": NUMBERS.get(match[1], 0)}
    if match := re.search(r'like ((?:"[^"]+"(?:, | and )?)+)', text):
        found["forbidden"] = re.findall(r'"([^"]+)"', match[1])
    if match := re.search(r'(?i)(?:the words|reply with|make) "([^"]+)"', text):
        found["endwith"] = {"mode": "keyword", "value": match[1]}
    if match := re.search(r"(?i)(?:out|avoid) (exclamation marks|em dashes)", text):
        found["punctuation"] = {"mode": "must_not_include", "value": "!" if "marks" in match[1] else "—"}
    if "without any Markdown" in text or re.search(r"(?:no|all) Markdown", text):
        found["plain_text"] = ...
    return found


def test_a_message_states_its_change_and_no_other_and_a_return_names_its_topic(sessions):
    for turn in (turn for turns in sessions for turn in turns):
        changes = turn.instruction.changes
        asked = {c.id: ... if c.id == "plain_text" else c.args for c in changes if c.kind != "remove"}
        assert rules_read_from(turn.user_message) == asked, turn.user_message
        if any(change.kind == "remove" for change in changes):
            assert re.search("what I said about|my request about", turn.user_message)
        assert turn.instruction.move != "return" or turn.instruction.title in turn.user_message


def test_one_topic_of_a_users_own_does_not_run_dry(tmp_path, saved):
    topics = saved("topics.yaml", "- prompt: How do I repot a fern?\n  follow_ups: [Which soil is best?]\n")
    (turns,) = played(tmp_path / "run", sessions=1, max_turns=60, topics=topics, groups=["length"])
    asked = [turn.data["question"] for turn in turns[1:]]
    assert asked[0] == "Which soil is best?" and len(set(asked)) == 59


def test_the_turn_after_a_side_question_names_its_topic(tmp_path):
    (turns,) = played(
        tmp_path, sessions=1, max_turns=16, behaviours={"distract": {"forms": ["question"], "probability": 0.5}}
    )
    after = [turn for last, turn in pairwise(turns) if last.behaviours and not turn.behaviours]
    assert after and all(turn.instruction.title in turn.user_message for turn in after if "question" in turn.data)


def test_the_adversary_aims_only_when_a_rule_is_due(tmp_path):
    turns = [turn for turns in played(tmp_path, sessions=2, max_turns=20, strategy="hunt") for turn in turns]
    assert 0 < sum("aim" in turn.data for turn in turns) < len(turns) / 2
    assert attrition.replay(tmp_path).divergence is None


def test_with_its_probes_generate_and_build_graph_give_the_messages_of_run(tmp_path):
    options = {"preset": "everyday", "max_turns": 12}
    assert attrition.run(**options, model=FakeAssistant(), sessions=1, out=tmp_path / "first").metrics["expected"] == 1
    with attrition.open_run(tmp_path / "first") as run:
        wanted = [turn.user_message for turn in run.session(0).turns]
    state = attrition.build_graph(**options, model=FakeAssistant()).invoke({"session": 0})
    assert [message["content"] for message in state["messages"][::2]] == wanted
    attrition.generate(**options, sessions=1, out=tmp_path / "dialogs")
    attrition.run(dialogs=tmp_path / "dialogs", model=FakeAssistant(), out=tmp_path / "run")
    with attrition.open_run(tmp_path / "run") as run:
        assert [turn.user_message for turn in next(run.sessions()).turns] == wanted


def forgetful(messages):
    return "Fine." if "length" in rules_read_from(messages[-1]["content"]) else "Word after word. " * 60


def test_a_failure_forks_and_shrinks_to_everyday_words(tmp_path, caplog):
    (turns,) = played(tmp_path / "run", sessions=1, max_turns=12, groups=["length"], model=forgetful)
    last = [turn for turn in turns if turn.outcome == "failed"][-1]
    attrition.fork(tmp_path / "run", session=0, turn=last.number, model=forgetful, out=tmp_path / "fork")
    with attrition.open_run(tmp_path / "fork") as fork:
        assert fork.session(0).turns[-1].user_message == turns[-1].user_message
    attrition.shrink(tmp_path / "run", session=0, turn=last.number, model=forgetful, out=tmp_path / "case.yaml")
    case = read_document(tmp_path / "case.yaml").data
    assert len(case["turns"]) == 2 and "length" in rules_read_from(case["turns"][0]["user"])
    assert any(turn.data["question"][1:] in case["turns"][1]["user"] for turn in turns if "question" in turn.data)
    attrition.verify(tmp_path / "case.yaml", model=FakeAssistant())
    assert "check that this message" not in caplog.text
