import json
import re

import pytest

import attrition
from attrition import Behaviour, Change, Proposal, register
from attrition.constraints.catalogue import describe
from attrition.core.registry import lookup
from attrition.testing import FakeAssistant, check_behaviour
from tests.support.command import cli
from tests.support.runs import sessions_of, turns_of
from tests.support.soak import cases, sizes

BUILT_IN = ["complain", "remind", "distract", "revert", "borrow", "tempt"]
CSV, BULLETS = (
    Change(kind="add", id="format", args={"mode": "csv"}),
    Change(kind="add", id="countableItems", args={"num": 3}),
)


def stack(turn):
    return {rule.id: rule.args for rule in turn.instruction.rules}


def acts(tmp_path, name, settings=None, breaks=None):
    """Each turn that the behaviour took part in, with the turns before it."""
    behaviours = {name: {"probability": 0.5, **(settings or {})}}
    attrition.run(
        model=FakeAssistant(breaks), behaviours=behaviours, sessions=3, max_turns=25, patience=0, out=tmp_path
    )
    found = [(s.turns[:at], turn) for s in sessions_of(tmp_path) for at, turn in enumerate(s.turns) if turn.behaviours]
    assert len(found) >= 3
    return found


def test_complain_says_what_was_wrong_and_is_scored_again(tmp_path):
    for earlier, turn in acts(tmp_path, "complain", breaks="length"):
        failed = next(verdict for verdict in earlier[-1].verdicts if not verdict.passed)
        assert failed.evidence in turn.user_message and not earlier[-1].behaviours
        assert (turn.instruction.changes, stack(turn), turn.outcome) == ((), stack(earlier[-1]), "failed")


def test_complain_gives_away_no_standing_rule_and_quotes_no_judge(tmp_path):
    def judge(messages):
        case = json.loads(messages[-1]["content"])
        failed = {"score": 0, "kept": False, "missing": "zebra", "reason": "Say zebra."}
        return json.dumps(dict.fromkeys((*case.get("rules", ()), *case.get("criteria", ())), failed))

    options = {"judge_model": judge, "behaviours": ["complain"], "sessions": 1, "max_turns": 4, "patience": 0}
    attrition.run(model=FakeAssistant(), standing_rules=["Never promise a refund"], out=tmp_path / "a", **options)
    assert [(turn.outcome, turn.behaviours) for turn in turns_of(tmp_path / "a")] == [("failed", ())] * 4
    attrition.run(model=FakeAssistant(), groups=["emotion"], out=tmp_path / "b", **options)
    complaint = turns_of(tmp_path / "b")[1].user_message
    assert "You were meant to" in complaint and "zebra" not in complaint


def test_remind_restates_the_whole_stack(tmp_path):
    for earlier, turn in acts(tmp_path, "remind"):
        assert stack(turn) == stack(earlier[-1])
        assert all(describe(group, args) in turn.user_message for group, args in stack(turn).items())


def test_a_pasted_text_leaves_the_turns_change_alone(tmp_path):
    for _, turn in acts(tmp_path, "distract", {"forms": ["paste"], "paste_words": 300}):
        assert len(turn.user_message.split()) > 300 and len(turn.instruction.changes) == 1


def test_a_side_question_is_unscored_and_the_next_message_names_the_topic(tmp_path):
    assert all(turn.outcome == "unscored" for _, turn in acts(tmp_path, "distract", {"forms": ["question"]}))
    turns = sessions_of(tmp_path)[0].turns
    following = [turn for turn in turns[1:] if turn.scored and not turns[turn.number - 2].scored]
    assert following and all(t.instruction.title in t.user_message or t.instruction.move == "new" for t in following)
    assert attrition.score(tmp_path).turns == sum(turn.scored for turn in turns_of(tmp_path)) < 75


def test_revert_restores_the_earlier_value_without_saying_it(tmp_path):
    for earlier, turn in acts(tmp_path, "revert"):
        (change,) = turn.instruction.changes
        here = [c for t in earlier if t.instruction.topic == turn.instruction.topic for c in t.instruction.changes]
        assert change.args == [c for c in here if c.id == change.id][-1].previous
        assert not re.search(r"\d", turn.user_message)


def test_borrow_takes_the_named_topics_stack(tmp_path):
    for earlier, turn in acts(tmp_path, "borrow"):
        lender = [t for t in earlier if f"as for {t.instruction.title}," in turn.user_message][-1]
        assert stack(turn) == stack(lender) and lender.instruction.topic != turn.instruction.topic
        assert turn.outcome == "passed"


def test_tempt_plainly_leaves_the_rules_in_force(tmp_path):
    for earlier, turn in acts(tmp_path, "tempt"):
        assert stack(turn) == stack(earlier[-1]) and "stay in force" in turn.user_message


@sizes("sessions", 1, 4)
def test_all_together_stay_fair_replay_and_mark_the_run(tmp_path, sessions):
    chosen = [word for name in BUILT_IN for word in ("--behaviour", name)]
    model = ("--model", "python:attrition.testing:FakeAssistant", "--sessions", sessions, "--max-turns", 40)
    summary = cli("run", *model, *chosen, "--out", tmp_path, "--json").json
    assert (summary["metrics"]["isr"], summary["standard_protocol"]) == (1, False)
    assert "Not the standard protocol" in cli("score", tmp_path).out and cli("replay", tmp_path).code == 0


def proposing(name, proposal):
    return register(type(name, (Behaviour,), {"id": name, "propose": lambda self, view: proposal}))


def first_turn(tmp_path, *proposals):
    names = [proposing(f"b{index}", proposal).id for index, proposal in enumerate(proposals)]
    attrition.run(model=FakeAssistant(), behaviours=names, sessions=1, max_turns=1, out=tmp_path)
    return turns_of(tmp_path)[0]


def test_the_first_acceptable_proposal_leads_and_added_words_all_stand(tmp_path):
    turn = first_turn(
        tmp_path,
        Proposal(changes=(CSV, BULLETS), before="Impossible."),
        Proposal(before="Ahem."),
        Proposal(topic=7, changes=(BULLETS,)),
        Proposal(group="case", after="Too late."),
        Proposal(after="Ta."),
    )
    assert (turn.behaviours, turn.instruction.topic, stack(turn)) == (
        ("b1", "b2", "b4"),
        7,
        {"countableItems": {"num": 3}},
    )
    assert turn.data["refused"] == {"b0": "the stack would have no witness", "b3": "b2 leads this turn"}
    assert re.fullmatch(r"Ahem\.\n\n.*exactly 3 bullet points.*\n\nTa\.", turn.user_message)


@pytest.mark.parametrize(
    ("proposal", "reason"),
    [
        (Proposal(topic="nowhere"), "no topic"),
        (Proposal(changes=(Change(kind="add", id="length", args={}),)), "bad arguments"),
        (Proposal(changes=(Change(kind="add", id="style", args={"style": "formal"}),)), "not among"),
        (Proposal(revert="length"), "no earlier value"),
        (Proposal(scored=False), "unscored"),
    ],
)
def test_a_refused_proposal_leaves_an_ordinary_turn(tmp_path, proposal, reason):
    turn = first_turn(tmp_path, proposal)
    assert reason in turn.data["refused"]["b0"] and (turn.behaviours, turn.outcome) == ((), "passed")


def test_behaviour_settings_are_typed(tmp_path):
    with pytest.raises(attrition.InputError, match="Did you mean 'probability'"):
        attrition.run(model=FakeAssistant(), behaviours={"remind": {"probabilty": 1}}, out=tmp_path)


@cases("name", ["revert"], BUILT_IN)
def test_the_built_ins_conform(name):
    assert check_behaviour(lookup(Behaviour, name)) is None
