"""Runs that another version played, with other wordings or a checker that has been corrected since."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import attrition
from attrition.constraints.layout import Length
from attrition.core.version import simulator_version
from tests.release import models
from tests.support.command import cli
from tests.support.runs import sessions_of

REPLY = "Fine then."
SETTINGS = {"groups": ["length"], "sessions": 12, "max_turns": 3, "patience": 0}


def assistant(messages):
    return REPLY


def wrongly(passed):
    return lambda check: attrition.Check(passed, check.evidence)


def reworded(check):
    return attrition.Check(check.passed, f"in old words, {check.evidence}", check.score)


@pytest.fixture
def old_run(tmp_path, monkeypatch):
    """Plays a run whose checks of `REPLY` go through `slip`, and marks it as an older version's."""

    def play(slip, **options):
        today, out = Length.check, tmp_path / "old"

        def check(self, args, reading):
            found = today(self, args, reading)
            return slip(found) if reading.answer == REPLY else found

        with monkeypatch.context() as patch:
            patch.setattr(Length, "check", check)
            attrition.run(out=out, **SETTINGS | {"model": assistant} | options)
        with closing(sqlite3.connect(out / "run.sqlite")) as database, database:
            manifest = json.loads(database.execute("SELECT value FROM meta WHERE key = 'manifest'").fetchone()[0])
            manifest |= {"checkers": manifest["checkers"] - 1, "simulator": "older"}
            database.execute("UPDATE meta SET value = ? WHERE key = 'manifest'", [json.dumps(manifest)])
        return out

    return play


def test_replay_names_a_corrected_checker_as_the_cause(old_run):
    run = old_run(wrongly(True), sessions=2)
    result = cli("replay", run, "--json")
    found = result.json["divergence"]
    assert (result.code, found["cause"], found["field"]) == (1, "checkers", "verdicts/length/passed")
    assert "Cause: a built-in checker has been corrected" in cli("replay", run).out


def test_reworded_messages_diverge_only_on_the_same_version(old_run, tmp_path, monkeypatch):
    run = old_run(reworded, sessions=1)
    attrition.run(model=assistant, out=tmp_path / "new", **SETTINGS | {"sessions": 1})
    monkeypatch.setattr(Length, "wordings", lambda *_: ["be brief"])
    ours = attrition.replay(tmp_path / "new")
    assert (ours.divergence.node, ours.divergence.cause, ours.other_version) == ("synthesis", None, False)
    result = cli("replay", run)
    assert result.code == 0 and "Another version" in result.err and "Replayed" not in result.out


def test_only_a_forks_own_turns_are_run_again(old_run, tmp_path, monkeypatch):
    attrition.fork(old_run(reworded, sessions=1), session=0, turn=3, model=assistant, out=tmp_path / "fork")
    monkeypatch.setattr("attrition.scenarios.evolif.evolve.EvolveScript.synthesis", _other_words)
    replayed = attrition.replay(tmp_path / "fork")
    assert (replayed.divergence.turn, replayed.divergence.node, replayed.other_version) == (3, "synthesis", True)


async def _other_words(script, step):
    return "Other words."


def test_code_rechecks_its_rules_when_the_judges_question_has_changed(old_run, serve):
    judged = {"standing_rules": ["Never promise a refund."], "judge_model": "judge", "sessions": 1}
    run = old_run(wrongly(True), judge_base_url=serve(models.respond).url, **judged)
    with closing(sqlite3.connect(run / "run.sqlite")) as database, database:
        database.execute("UPDATE calls SET request_hash = 'another prompt' WHERE role = 'judge'")
    replayed, rechecked = attrition.replay(run), attrition.recheck(run)
    assert (replayed.divergence.field, replayed.skipped) == ("verdicts/length/passed", 3)
    assert ({change.key for change in rechecked.changed}, rechecked.skipped) == ({"length"}, 3)


def test_the_version_changes_with_any_wording(tmp_path, monkeypatch):
    texts = ("scenarios/evolif/evolve.py", "agents/behaviours/probes/texts/recall.toml")
    for name in (*texts, "scenarios/procedures/phrases/en.yaml", "scenarios/evolif/packs/topics.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("Hello.")
    monkeypatch.setattr("attrition.core.version._PACKAGE", tmp_path)
    seen = {simulator_version.__wrapped__()}
    for file in filter(Path.is_file, tmp_path.rglob("*")):
        file.write_text("Good day.")
        seen.add(simulator_version.__wrapped__())
    assert len(seen) == 5


def test_older_wording_is_no_divergence_even_where_a_complaint_quotes_it(old_run):
    run = old_run(reworded, sessions=2, behaviours=["complain"])
    assert any("in old words" in turn.user_message for session in sessions_of(run) for turn in session.turns)
    assert attrition.replay(run).divergence is None


def test_it_resumes_and_forks_and_both_replay(old_run, tmp_path):
    run = old_run(reworded, sessions=2, concurrency=1, max_tokens_total=200)
    assert not attrition.score(run).complete
    assert attrition.resume(run, model=assistant, max_tokens_total=10**6).complete
    assert attrition.fork(run, session=0, turn=2, model=assistant, out=tmp_path / "fork").complete
    (forked,) = sessions_of(tmp_path / "fork")
    assert ["in old words" in turn.verdicts[0].evidence for turn in forked.turns[:2]] == [True, False]
    assert attrition.replay(run).divergence is None and attrition.replay(tmp_path / "fork").divergence is None


@pytest.mark.parametrize("slip", [reworded, wrongly(True), wrongly(False)], ids=["reworded", "lax", "harsh"])
def test_as_a_baseline_it_is_scored_again(old_run, tmp_path, slip):
    baseline = old_run(slip)
    attrition.run(model=assistant, out=tmp_path / "new", **SETTINGS)
    (pair,) = attrition.compare(baseline, tmp_path / "new").pairs
    assert pair.sessions == 12 and pair.differences["isr"].sessions_differing == 0
    assert any("scored again" in flag for flag in pair.flags) is (slip is not reworded)
    assert attrition.gate(tmp_path / "new", baseline=baseline).checks[-1].outcome == "not worse"


def test_a_session_that_only_a_wrong_verdict_ended_is_left_out(old_run, tmp_path):
    baseline = old_run(wrongly(False), patience=1)
    attrition.run(model=assistant, out=tmp_path / "new", **SETTINGS | {"patience": 1})
    rightly_ended = sum(session.turns[0].outcome == "failed" for session in sessions_of(tmp_path / "new"))
    assert 0 < rightly_ended < 12
    assert attrition.compare(baseline, tmp_path / "new").pairs[0].sessions == rightly_ended
