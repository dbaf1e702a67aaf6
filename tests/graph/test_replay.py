import shutil
from pathlib import Path

import pytest

import attrition
from attrition.agents.synthesis import voices
from attrition.constraints.layout import Length
from tests.support.command import cli
from tests.support.runs import at, files_of, sessions_of, turns_of


@pytest.fixture
def recorded(tmp_path, serve):
    """A copy of a run whose server is off."""
    server = serve()
    attrition.run(**at(server, max_turns=8, groups=["length", "case", "forbidden"]), out=tmp_path / "first")
    server.stop()
    return Path(shutil.move(tmp_path / "first", tmp_path / "copy"))


@pytest.fixture
def flipped_length_checker(monkeypatch, recorded):
    original, answers = Length.check, {turn.answer for turn in turns_of(recorded)}

    def flipped(self, args, reading):
        check = original(self, args, reading)
        # The witness uses the checkers too. It is left alone here, so that the same changes are drawn.
        return attrition.Check(not check.passed, check.evidence) if reading.answer in answers else check

    monkeypatch.setattr(Length, "check", flipped)
    sessions = sessions_of(recorded)
    return [(s.number, t.number, v.passed) for s in sessions for t in s.turns for v in t.verdicts if v.key == "length"]


def test_a_copied_run_replays_with_no_server_and_stays_as_it_is(recorded):
    before = files_of(recorded)
    counts = {"sessions": 2, "transitions": 2 * (1 + 8 * 7), "trials": 0, "skipped": 0}
    same = counts | {"divergence": None, "other_version": False}
    assert cli("replay", recorded, "--json").json == same
    assert cli("recheck", recorded, "--json").json == {"turns": 16, "changed": [], "skipped": 0}
    assert files_of(recorded) == before


def test_a_changed_checker_is_named_at_the_right_turn(recorded, flipped_length_checker):
    session, turn, old = flipped_length_checker[0]
    result = cli("replay", recorded, "--json")
    assert result.code == 1
    assert result.json["divergence"] == {
        "session": session,
        "turn": turn,
        "node": "checker",
        "field": "verdicts/length/passed",
        "old": old,
        "new": not old,
        "cause": None,
    }
    assert f"session {session}, turn {turn}, node checker" in cli("replay", recorded).out


def test_a_checker_that_no_witness_passes_diverges_where_its_rule_was_drawn(recorded, monkeypatch):
    first = next(turn for turn in turns_of(recorded) if turn.instruction.changes[0].id == "length")
    monkeypatch.setattr(Length, "check", lambda *_: attrition.Check(False, "never"))
    found = attrition.replay(recorded).divergence
    assert (found.turn, found.node, found.old) == (first.number, "constraint_stack", "length")


def test_recheck_lists_every_verdict_that_changes(recorded, flipped_length_checker):
    before = files_of(recorded)
    changed = attrition.recheck(recorded).changed
    assert [(change.session, change.turn, change.old.passed) for change in changed] == flipped_length_checker
    assert f"{len(changed)} verdicts would change" in cli("recheck", recorded).out
    assert files_of(recorded) == before


def test_a_changed_wording_diverges_at_synthesis(recorded, monkeypatch):
    for frames in voices.FRAMES.values():
        monkeypatch.setitem(vars(frames), "opening", ("Ahoy.",))
    found = attrition.replay(recorded, session=1).divergence
    assert (found.session, found.turn, found.node, found.field) == (1, 1, "synthesis", "message/content")
    assert found.new.startswith("Ahoy.")


def test_a_call_that_was_not_recorded_is_a_divergence_not_a_request(tmp_path, serve, monkeypatch):
    server = serve(lambda request: '{"style": {"score": 9}}' if request.body["model"] == "j" else "Fine.")
    attrition.run(**at(server, judge_model="j", groups=["style"]), out=tmp_path)
    sent = len(server.requests)
    monkeypatch.setattr("attrition.agents.judge.judging._OPENING", "Another prompt.")
    found = attrition.replay(tmp_path).divergence
    assert (found.turn, found.node, found.field, len(server.requests)) == (1, "checker", "call", sent)
    assert attrition.recheck(tmp_path).skipped == 8


def test_stepping_goes_forward_back_and_to_a_failure(recorded):
    shown = cli("replay", recorded, "--session", 1, "--step", stdin="n\n\nb\nt 3\nf\ns\nq\n").out
    headings = [line.split("] ")[1] for line in shown.splitlines() if line.startswith("[")]
    assert headings[:5] == [
        "turn 1: start -> topic",
        "turn 1: topic -> constraint_stack",
        "turn 1: constraint_stack -> instruction",
        "turn 1: topic -> constraint_stack",
        "turn 3: topic -> constraint_stack",
    ]
    assert "checker -> patience" in headings[5] and 'outcome: null -> "failed"' in shown and '"stacks": {' in shown
