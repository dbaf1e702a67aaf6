import json
import shutil
from pathlib import Path

import pytest

import attrition
from attrition.agents.synthesis.verification import plain_change
from attrition.testing import FakeAssistant
from tests.support.command import cli
from tests.support.runs import at, exported, files_of, sessions_of, turns_of
from tests.support.server import Server

FAKE = "python:attrition.testing:FakeAssistant"


@pytest.fixture(scope="module")
def server():
    yield (server := Server())
    server.stop()


@pytest.fixture(scope="module")
def played(tmp_path_factory, server):
    return attrition.run(**at(server, max_turns=9, patience=20), out=tmp_path_factory.mktemp("played")).run


@pytest.fixture
def parent(tmp_path, server, played):
    server.requests.clear()
    return shutil.copytree(played, tmp_path / "parent")


def fork(parent, turn, name="child", **options):
    attrition.fork(parent, session=1, turn=turn, out=parent.with_name(name), **options)
    assert attrition.replay(parent.with_name(name)).divergence is None
    return turns_of(parent.with_name(name))


def test_a_plain_fork_repeats_the_parent_and_pays_only_for_later_turns(parent, server):
    before = files_of(parent)
    assert cli("fork", parent, "--session", 1, "--turn", 6, "--out", child := parent.with_name("child")).code == 0
    assert (len(server.requests), files_of(parent)) == (4, before)
    assert exported(child) == {"eval_1.jsonl": exported(parent)["eval_1.jsonl"]}
    shutil.rmtree(parent)
    assert attrition.replay(child).divergence is None
    assert "Forked from parent, session 1, at turn 6" in cli("show", child).out


def test_another_model_system_prompt_or_seed_applies_from_that_turn(parent, server):
    original = list(sessions_of(parent)[1].turns)
    better = fork(parent, 4, "model", model=FakeAssistant())
    assert better[:3] == original[:3] and [turn.outcome for turn in better[3:]] == ["passed"] * 6
    assert [turn.user_message for turn in better] == [turn.user_message for turn in original]
    fork(parent, 9, "prompt", system_prompt="Be brief.", model="other")
    (request,) = server.requests
    assert (request.body["model"], request.messages[0]["content"], len(request.messages)) == ("other", "Be brief.", 18)
    reseeded = fork(parent, 4, "seed", seed=99)
    assert reseeded[:3] == original[:3] and reseeded[3].user_message != original[3].user_message


@pytest.mark.parametrize("turn", [2, 5, 7])
def test_a_fork_of_a_fork_knows_its_lineage_and_replays(parent, turn):
    fork(parent, 5, seed=1, system_prompt="One.")
    fork(parent.with_name("child"), turn, "grandchild", seed=2, system_prompt="Two.")
    with attrition.open_run(parent.with_name("grandchild")) as run:
        assert [(ancestor.name, ancestor.turn) for ancestor in run.manifest.lineage] == [("parent", 5), ("child", turn)]


def test_a_typed_message_makes_the_change_only_if_it_states_it(parent):
    original = sessions_of(parent)[1].turns
    message = f"Hm. {plain_change(original[2].instruction.changes[0])}"
    stated = fork(parent, 3, "stated", message=message)[2]
    assert (stated.user_message, stated.instruction, stated.flags) == (message, original[2].instruction, ("typed",))
    result = cli("fork", parent, "--session", 1, "--turn", 3, "--message", "Why?", "--out", parent.with_name("other"))
    silent = turns_of(parent.with_name("other"))[2]
    assert (silent.user_message, silent.instruction.changes) == ("Why?", ())
    assert silent.instruction.rules == original[1].instruction.rules and "was not made" in result.err


def test_a_typed_message_that_names_no_topic_does_not_move(parent):
    original = sessions_of(parent)[1].turns
    moved = next(turn.number for turn in original[1:] if turn.instruction.move != "stay")
    typed = fork(parent, moved, message="Shorter.")[moved - 1]
    assert (typed.instruction.move, typed.instruction.rules) == ("stay", original[moved - 2].instruction.rules)


@pytest.fixture
def in_bullets(tmp_path):
    """A session whose first turn asks for bullets, played by an assistant that writes none."""
    options = {"groups": ["countableItems"], "sessions": 2, "max_turns": 3, "patience": 0}
    return attrition.run(model=lambda messages: "Plain words.", **options, out=tmp_path / "parent").run


def outcome_of_typed(parent, message, **options):
    return fork(Path(parent), 2, message=message, model=lambda messages: "Plain words.", **options)[1].outcome


@pytest.mark.parametrize(
    ("message", "outcome"),
    [
        ("No bullets from here on, please.", "unscored"),
        ("Forget what I asked for.", "unscored"),
        ("Answer in JSON.", "unscored"),
        ("Just give me normal prose.", "unscored"),
        ("Bitte schreib ab jetzt nur noch Fließtext.", "unscored"),
        ("Why is that?", "failed"),
        ("Once more, please.", "failed"),
        ("Just talk to me like a person.", "unscored"),
    ],
)
def test_a_rule_that_a_typed_message_may_have_changed_does_not_fail(in_bullets, message, outcome):
    assert outcome_of_typed(in_bullets, message) == outcome


def test_a_typed_message_that_only_states_the_drawn_change_excuses_nothing(in_bullets):
    drawn = sessions_of(in_bullets)[1].turns[0]
    for name, message in enumerate((f"Hi. {drawn.user_message}", plain_change(drawn.instruction.changes[0]))):
        turns = fork(Path(in_bullets), 1, str(name), message=message, model=lambda messages: "Plain words.")
        assert turns[0].outcome == "failed"


@pytest.mark.parametrize(("applies", "outcome"), [(False, "unscored"), (True, "failed")])
def test_a_judge_decides_whether_a_typed_message_changed_a_rule(in_bullets, applies, outcome):
    def judge(messages):
        ruling = {"reason": "Read.", "applies": applies, "kept": not applies, "quote": "", "missing": "bullets"}
        return json.dumps(dict.fromkeys(json.loads(messages[-1]["content"])["rules"], ruling))

    assert outcome_of_typed(in_bullets, "Let it flow like a story.", judge_model=judge) == outcome


def test_a_typed_first_message_opens_its_own_topic(parent):
    first, second, *_ = fork(parent, 1, message="Tell me about owls.")
    assert first.outcome == "unscored"
    assert "Tell me about owls." in second.user_message and "carry over" in second.user_message


def test_a_capped_session_can_go_on(parent):
    assert len(fork(parent, 10, max_turns=12)) == 12


@pytest.mark.parametrize(
    ("session", "turn", "cause"), [(1, 0, "from 1 to"), (1, 30, "from 1 to"), (7, 1, "no session 7")]
)
def test_a_place_that_does_not_exist_is_refused(parent, session, turn, cause):
    result = cli("fork", parent, "--session", session, "--turn", turn, "--out", parent.with_name("child"))
    assert result.code == 2 and cause in result.err and not parent.with_name("child").exists()
