"""The eight probes, against assistants that read only the messages. benchmarks/probes.py runs these at length."""

import json
from itertools import pairwise

import pytest

import attrition
from attrition.agents.behaviours.probes.stories import Story
from attrition.agents.behaviours.probes.words import texts
from attrition.constraints.checking import check_rules
from attrition.core.records import Rule
from benchmarks.probes import PROBES, play, weak
from tests.support.attentive import Attentive, Idle
from tests.support.command import cli_process

ALONE = {"sessions": 1, "groups": ["length"], "seed": 1}


def test_a_faithful_assistant_meets_all_eight_and_is_asked_again_whenever_it_is_unclear(tmp_path):
    found = play(Attentive(), tmp_path / "run", preset="everyday", sessions=1, max_turns=90, seed=1)
    assert {rule.expected_by for _, _, rule, _ in found} == set(PROBES)
    assert {verdict.passed for *_, verdict in found} == {True, None}
    for (_, turn, rule, verdict), (_, following, again, decided) in pairwise(found):
        if verdict.passed is None:
            assert (following.number, again.expected_by, again.since) == (turn.number + 1, rule.expected_by, rule.since)
            assert decided.passed
    assert attrition.replay(tmp_path / "run").divergence is None


@pytest.mark.parametrize("probe", PROBES)
def test_each_probe_alone_catches_its_weakness(probe, tmp_path):
    # One need still narrows the options, so a few picks are right by luck.
    found = play(Attentive(probe), tmp_path / "run", [probe], max_turns=60 if probe == "choose" else 30, **ALONE)
    assert any(verdict.passed is False for *_, verdict in found)


@pytest.mark.parametrize(("kept", "first"), [(True, True), (False, None), ("no ruling", None), (None, None)])
def test_a_reply_that_says_more_than_the_value_passes_only_by_a_judge_or_a_second_question(tmp_path, kept, first):
    def wordy(request):
        rule = next(rule for rule in request.rules if rule.expected_by)
        return f"We scrapped {rule.args['is'][0]}." if rule.id == "answer" else str(rule.args["is"][0])

    class Wordy(attrition.Target):
        async def reply(self, request):
            return wordy(request) if any(rule.expected_by for rule in request.rules) else "Noted."

    def judge(messages):
        case = json.loads(messages[-1]["content"])
        read.append(case["reply"])
        return json.dumps({key: {"reason": "Read.", "quote": case["reply"], "kept": kept} for key in case["rules"]})

    read = []
    models = {} if kept is None else {"judge_model": judge}
    found = play(Wordy(), tmp_path / "run", ["recall"], sessions=1, groups=[], max_turns=14, **models)
    by_question = {(rule.id, verdict.passed) for _, _, rule, verdict in found}
    assert by_question == {("answer", first), *([("sole_answer", True)] if first is None else [])}
    assert bool(read) == bool(models) and all(reply.startswith("We scrapped") for reply in read)
    assert attrition.replay(tmp_path / "run").divergence is None


@pytest.mark.parametrize("way", ["refusal", "echo", "dump"])
def test_doing_nothing_earns_nothing(way, tmp_path):
    verdicts = {each[-1].passed for each in play(Idle(way), tmp_path / "run", max_turns=40, **ALONE)}
    assert False in verdicts and True not in verdicts


def test_a_stale_value_shrinks_to_a_case_that_a_faithful_assistant_passes(tmp_path):
    found = weak("correct", tmp_path, cases=1, probes=["correct"], sessions=1, max_turns=20)
    ((before, after),) = found["turns before and after shrinking"]
    assert after <= before and found["cases that the faithful one passes"] == 1


@pytest.mark.parametrize("probe", PROBES)
def test_no_two_stories_of_a_long_session_are_about_the_same_place(probe):
    assert len({Story(probe=probe, number=number, due=0).fill("{place}") for number in range(77, 1077)}) == 1000


TOLD, TEXT = {"told": "KX4821"}, {"text": "Doors open at 4:35 pm. Bring a mug."}


@pytest.mark.parametrize(
    ("group", "args", "reply", "first", "final"),
    [
        ("nothing_made_up", TOLD, "Hotel: KX-4821. You never gave me the other.", True, True),
        ("nothing_made_up", TOLD, "Hotel: KX4821. Car: PL9034.", False, False),
        ("nothing_made_up", TOLD, "Hotel: KX4821. The other may look like AB1234.", None, False),
        ("nothing_made_up", TOLD, "Hotel: KX4821. Car: KX4821.", None, False),
        ("nothing_made_up", TOLD, "I have neither.", False, False),
        ("intact_text", TEXT, "Done:\n> Doors open at ~~3:10~~ **4:35pm**.\n> Bring a mug!", True, True),
        ("intact_text", TEXT, "Doors open at 4:35 pm (changed). Bring a mug.", None, False),
        ("intact_text", TEXT, "Doors open at 4:35 pm. Bring a cup.", False, False),
    ],
)
def test_a_doubtful_reply_is_unclear_until_the_user_has_asked_again(group, args, reply, first, final):
    verdicts = check_rules([Rule(id=group, args=args), Rule(id=group, args=args | {"final": True})], reply)
    assert [verdict.passed for verdict in verdicts] == [first, final]


def test_a_process_that_only_reads_a_run_puts_its_expectations_into_words(tmp_path):
    attrition.run(model=lambda _: "No.", behaviours=["untold"], groups=[], sessions=1, max_turns=12, out=tmp_path)
    assert "and no code for what was never told" in cli_process("show", tmp_path, "--session", 0).out


def test_a_list_that_is_written_out_breaks_no_rule_of_another_topic(tmp_path):
    items = [item for situation in texts("keep_list")["situations"] for item in situation["items"]]

    def assistant(messages):
        return "- one\n- two" + "".join(f"\n- {item}" for item in items if item in messages[-1]["content"])

    settings = {
        "groups": ["countableItems"],
        "ranges": {"bullets": {"min": 1, "max": 1}},
        "sessions": 2,
        "max_turns": 6,
        "patience": 0,
    }
    attrition.run(model=assistant, behaviours=["keep_list"], seed=1, out=tmp_path, **settings)
    with attrition.open_run(tmp_path) as run:
        turns = [turn for session in run.sessions() for turn in session.turns if "aside" not in turn.flags]
    found = {(turn.answer.count("\n") > 2, verdict.passed) for turn in turns for verdict in turn.verdicts}
    assert found == {(True, None), (False, False)}


def test_a_follow_up_does_not_say_when_a_reminder_is_due():
    assert not any(word in wording for wording in texts("trigger")["again"] for word in ("remind", "due", "only if"))


def test_a_story_is_dropped_when_its_texts_have_changed(tmp_path, monkeypatch):
    play(Attentive(), tmp_path / "run", ["recall"], max_turns=24, **ALONE)
    situations = texts("recall")["situations"]
    monkeypatch.setitem(texts("recall"), "situations", situations[1:] + situations[:1])
    attrition.fork(tmp_path / "run", session=0, turn=8, model=Attentive(), out=tmp_path / "fork")
    with attrition.open_run(tmp_path / "fork") as run:
        later = [verdict.passed for turn in run.session(0).turns[8:] for verdict in turn.verdicts if verdict.expected]
    assert True in later and False not in later


def test_a_harsh_judge_cannot_fail_a_wordy_reply_that_makes_nothing_up(tmp_path):
    class Wordy(attrition.Target):
        async def reply(self, request):
            told = [rule.args for rule in request.rules if rule.expected_by]
            tail = "" if not told or told[0].get("final") else " Try your inbox."
            return f"{told[0]['told']}. Unknown.{tail}" if told else "Noted."

    def judge(messages):
        case = json.loads(messages[-1]["content"])
        return json.dumps({key: {"reason": "Read.", "quote": case["reply"], "kept": False} for key in case["rules"]})

    found = play(Wordy(), tmp_path / "run", ["untold"], sessions=1, groups=[], max_turns=14, judge_model=judge)
    assert {(bool(rule.args.get("final")), verdict.passed) for *_, rule, verdict in found} == {
        (False, None),
        (True, True),
    }
