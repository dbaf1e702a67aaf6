"""The hunt strategy, and how it presses on probes."""

import json
from collections import Counter
from random import Random

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.attentive import Attentive
from tests.support.runs import sessions_of

SMALL = {"strategy": "hunt", "groups": ["format", "forbidden", "punctuation"], "sessions": 3, "max_turns": 10}


def play(out, model, **options):
    summary = attrition.run(model=model, out=out, **SMALL | options)
    assert summary.complete, summary.incomplete
    return sessions_of(out)


def changes(sessions):
    return [change for session in sessions for turn in session.turns for change in turn.instruction.changes]


def no_xml():
    return FakeAssistant(lambda rule, _: rule.args == {"mode": "xml"})


def new_breaks(sessions, key):
    return sum(
        any(change.id == key for change in turn.instruction.changes)
        and any(verdict.key == key and not verdict.passed for verdict in turn.verdicts)
        for session in sessions
        for turn in session.turns
    )


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    out = tmp_path_factory.mktemp("hunt") / "run"
    play(out, no_xml(), concurrency=1, patience=0)
    return out


def test_it_presses_on_a_value_and_then_moves_on(hunted):
    sessions = sessions_of(hunted)
    # The last two sessions are one generation, so each must establish it for itself.
    assert new_breaks([sessions[0], sessions[2]], "format") == 8
    assert changes(sessions)[-1].args != {"mode": "xml"}
    assert attrition.score(hunted).deviations[0] == "hunt strategy"


def test_it_finds_a_pair_of_rules_among_slips(tmp_path):
    def fails(rule, request):
        slip = (request.turn + len(rule.id)) % 13 == 0
        return slip or (rule.id == "forbidden" and any(other.id == "punctuation" for other in request.rules))

    groups = ["format", "forbidden", "punctuation", "startwith", "endwith"]
    sessions = play(tmp_path / "run", FakeAssistant(fails), groups=groups, sessions=1, max_turns=22, patience=0)
    assert new_breaks(sessions, "forbidden") >= 6


def test_concurrency_a_pause_a_replay_and_a_fork_change_nothing(hunted, tmp_path):
    assert not attrition.run(model=no_xml(), out=tmp_path / "run", max_tokens_total=2000, patience=0, **SMALL).complete
    assert attrition.resume(tmp_path / "run", model=no_xml(), max_tokens_total=10**9).complete
    assert sessions_of(tmp_path / "run") == sessions_of(hunted)
    assert attrition.replay(hunted).divergence is None
    attrition.fork(hunted, session=2, turn=5, out=tmp_path / "fork", model=no_xml())
    assert sessions_of(tmp_path / "fork")[0].turns == sessions_of(hunted)[2].turns


def test_a_typed_message_takes_the_place_of_any_aimed_turn(hunted, tmp_path):
    turn = next(turn for turn in sessions_of(hunted)[0].turns[1:] if turn.instruction.move != "stay")
    attrition.fork(hunted, session=0, turn=turn.number, message="Go on.", out=tmp_path / "fork", model=FakeAssistant())
    played = sessions_of(tmp_path / "fork")[0].turns[turn.number - 1 :]
    assert not played[0].instruction.changes
    assert {each.outcome for each in played} == {"passed"}


def test_it_is_fair_and_keeps_to_the_scenario(tmp_path):
    (session,) = play(
        tmp_path / "run",
        FakeAssistant(),
        groups=["format", "countableItems", "length", "case"],
        standing_rules=[{"id": "forbidden", "args": ["refund"]}],
        evolution={"leave_probability": 0, "remove_weight": 0},
        sessions=1,
        max_turns=12,
    )
    assert {turn.outcome for turn in session.turns} == {"passed"}
    assert len({turn.instruction.topic for turn in session.turns}) == 1
    assert {change.kind for change in changes([session])} == {"add", "modify"}


def test_it_aims_at_a_plugins_own_arguments(tmp_path):
    (tmp_path / "plugin.py").write_text(
        "from attrition import Check, Constraint, register\n"
        "@register\n"
        "class Order(Constraint):\n"
        "    id = 'hunted_order'\n"
        "    def draw(self, draw): return {'pot': {'cups': draw.rng.randint(1, 20)}}\n"
        "    def wordings(self, args): return [f\"say cups{args['pot']['cups']}\"]\n"
        "    def shape(self, args, draft): draft.include.append(f\"cups{args['pot']['cups']}\")\n"
        "    def check(self, args, reading): return Check(f\"cups{args['pot']['cups']}\" in reading.text, 'cups')\n"
    )
    model = FakeAssistant(lambda rule, _: rule.args["pot"]["cups"] >= 18)
    options = {"plugins": [tmp_path / "plugin.py"], "groups": ["hunted_order"], "patience": 0}
    sessions = play(tmp_path / "run", model, sessions=1, max_turns=14, **options)
    assert new_breaks(sessions, "hunted_order") >= 6


def test_what_is_handed_on_stays_small():
    from attrition.agents.adversary.evidence import Evidence
    from attrition.agents.adversary.features import Features, Situation

    features = Features({"tea": []})
    evidence = Evidence.load(features, {}).including([[(Situation({"any": 1}, 0), at % 7 == 0)] for at in range(5000)])
    kept = Evidence.load(features, json.loads(json.dumps(evidence.stored())))
    assert (len(kept.broke), kept.broke.sum(), kept.marks.sum()) == (512, 112, 512)


@pytest.mark.parametrize(("turns", "established"), [(2, 0), (7, 0), (8, 1)])
def test_a_stack_that_breaks_at_once_is_one_break_even_when_handed_on(turns, established):
    from attrition.agents.adversary.evidence import Evidence
    from attrition.agents.adversary.features import Features, Situation

    features = Features({"tea": []})
    at_home, back = [(Situation({"any": 1}, 0), False)] * 5, [(Situation({"any": 1, "away": 5}, 0), True)] * 5
    evidence = Evidence.load(features, {}).including([at_home, at_home, [], back] * turns)
    for each in (evidence, Evidence.load(features, evidence.stored())):
        assert len(each.belief(Random(0)).known.first) == established


def questions(session):
    """Each one's turn, probe and distance."""
    asked = ((turn.number, rule) for turn in session.turns for rule in turn.instruction.rules if rule.expected_by)
    return [(turn, rule.expected_by, turn - rule.since) for turn, rule in asked]


def test_the_probe_that_fails_is_pressed_until_that_is_established(tmp_path):
    options = {"groups": [], "behaviours": ["keep_list", "choose", "recall"], "patience": 0, "max_turns": 36}
    model = FakeAssistant(lambda rule, _: rule.expected_by == "recall")
    first, second = play(tmp_path / "run", model, sessions=2, **options)
    before, after = (Counter(probe for _, probe, _ in questions(session)) for session in (first, second))
    assert before["recall"] > before["keep_list"] + before["choose"]
    assert after["recall"] < after["keep_list"] + after["choose"]
    assert len(second.data["probed"]["recall"]["failed"]) == 8


@pytest.mark.parametrize("groups", [["format"], []])
def test_a_distance_that_fails_is_tried_again_soon_and_the_session_is_kept_alive(tmp_path, groups):
    model = FakeAssistant(lambda rule, request: bool(rule.expected_by) and request.turn - rule.since >= 15)
    (session,) = play(tmp_path / "run", model, behaviours=["recall"], groups=groups, sessions=1, max_turns=34)
    far = [turn for turn, _, distance in questions(session) if distance >= 15]
    assert far[4] - far[0] < 15
    assert len(session.turns) == 34


def test_probes_under_pressure_are_fair_to_an_assistant_that_only_reads_the_messages(tmp_path):
    probes = ["recall", "correct", "untold", "keep_list", "edit", "trigger", "doubt", "choose"]
    (session,) = play(tmp_path / "run", Attentive(), groups=[], behaviours=probes, sessions=1, max_turns=80)
    assert {probe for _, probe, _ in questions(session)} == set(probes)
    assert "failed" not in {turn.outcome for turn in session.turns}


def test_a_behaviour_that_leads_a_turn_wins(tmp_path):
    sessions = play(tmp_path / "run", FakeAssistant("forbidden"), sessions=1, behaviours=["complain"])
    complaints = [turn for session in sessions for turn in session.turns if turn.behaviours]
    assert complaints
    assert all(not turn.instruction.changes and "aim" not in turn.data for turn in complaints)
