"""A baseline that another version played still gates: its stored messages are sent."""

import json
import sqlite3
from contextlib import closing
from random import Random

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.command import cli
from tests.support.runs import flags, sessions_of

SETTINGS = {"groups": ["length", "case", "forbidden"], "sessions": 2, "max_turns": 6}
FAKE = "python:attrition.testing:FakeAssistant"


@pytest.fixture
def old_baseline(tmp_path, monkeypatch):
    """Plays a run with other draws, and marks it as another version's."""

    def play(model, **settings):
        with monkeypatch.context() as patch:
            patch.setattr("attrition.graph.step.derived_rng", lambda *parts: Random(f"older {parts}"))
            attrition.run(model=model, out=tmp_path / "old", **SETTINGS | settings)
        with closing(sqlite3.connect(tmp_path / "old" / "run.sqlite")) as database, database:
            (stored,) = database.execute("SELECT value FROM meta WHERE key = 'manifest'").fetchone()
            manifest = json.dumps(json.loads(stored) | {"simulator": "older"})
            database.execute("UPDATE meta SET value = ? WHERE key = 'manifest'", [manifest])
        return tmp_path / "old"

    return play


def messages(run):
    return [[turn.user_message for turn in session.turns] for session in sessions_of(run)]


def test_it_passes_the_same_assistant_and_fails_a_worse_one(old_baseline, tmp_path, saved):
    old, size = old_baseline(FakeAssistant(), sessions=12, max_turns=2), {"sessions": 12, "max_turns": 2}
    attrition.run(model=FakeAssistant(), out=tmp_path / "unaware", **SETTINGS | size)
    assert messages(tmp_path / "unaware") != messages(old)

    given = flags({"model": FAKE, "groups": ",".join(SETTINGS["groups"]), **size})
    edited = ("--system-prompt", saved("prompt.txt", "Be kind.\n"), "--margin", 0.5)
    result = cli("run", *given, *edited, "--baseline", old, "--out", tmp_path / "same")
    assert result.code == 0 and "its stored messages are sent" in result.err
    assert messages(tmp_path / "same") == messages(old)

    worse = attrition.run(model=lambda _: "", baseline=old, out=tmp_path / "worse", **SETTINGS | size)
    assert attrition.gate(worse, baseline=old).checks[-1].outcome == "worse"


def test_runs_with_probes_pair_though_only_one_was_asked_again(tmp_path):
    class Wordy(FakeAssistant):
        async def reply(self, request):
            reply = await super().reply(request)
            return f"{reply}. Enjoy it!" if any(rule.id == "answer" for rule in request.rules) else reply

    settings = SETTINGS | {"behaviours": ["recall"], "sessions": 5, "max_turns": 12}
    attrition.run(model=Wordy(), out=(old := tmp_path / "old"), **settings)
    attrition.run(model=FakeAssistant(), out=tmp_path / "unaware", **settings)
    new = attrition.run(model=FakeAssistant(), baseline=old, out=tmp_path / "new", **settings)
    assert messages(tmp_path / "unaware") != messages(old) == messages(tmp_path / "new")
    assert attrition.gate(new, baseline=old).checks[-1].outcome == "not worse"
    assert attrition.replay(tmp_path / "new").divergence is None


def test_a_session_goes_on_fairly_where_the_baseline_ran_out_of_patience(old_baseline, tmp_path):
    old = old_baseline(lambda _: "", patience=2)
    stopped = attrition.run(
        model=FakeAssistant(), baseline=old, out=tmp_path / "new", max_tokens_total=1, concurrency=1, **SETTINGS
    )
    assert not stopped.complete
    summary = attrition.resume(tmp_path / "new", model=FakeAssistant(), max_tokens_total=10**6)
    assert (summary.turns, summary.metrics["isr"]) == (12, 1)
    assert [sent[:2] for sent in messages(tmp_path / "new")] == messages(old)
    for session in sessions_of(tmp_path / "new"):
        inherited, (change,) = session.turns[1].instruction.rules, session.turns[2].instruction.changes
        assert {rule for rule in map(repr, inherited) if change.id not in rule} <= set(
            map(repr, session.turns[2].instruction.rules)
        )
    assert attrition.replay(tmp_path / "new").divergence is None


@pytest.mark.parametrize("settings", [{"behaviours": ["complain"]}, {"groups": ["revision", "forbidden"]}])
def test_no_message_about_a_reply_is_sent_after_another_reply(old_baseline, tmp_path, settings):
    wrong = "This is an answer that the new assistant never gives, though it is long enough to be revised. " * 4
    old = old_baseline(lambda _: wrong, patience=0, **settings)
    attrition.run(model=FakeAssistant(), baseline=old, out=tmp_path / "new", patience=0, **SETTINGS | settings)
    assert [sent[0] for sent in messages(tmp_path / "new")] == [sent[0] for sent in messages(old)]
    assert messages(tmp_path / "new") != messages(old)
    turns = [turn for session in sessions_of(tmp_path / "new") for turn in session.turns]
    assert not any(turn.behaviours or "never gives" in repr(turn.instruction.rules) for turn in turns)


@pytest.mark.parametrize("change", ["groups", "standing_rules", "topics"])
def test_what_the_caller_changes_is_not_overruled(old_baseline, tmp_path, saved, change):
    topics = saved("topics.yaml", "- prompt: How do I repot a fern?\n")
    old = old_baseline(FakeAssistant(), topics=topics)
    changed = {"groups": {"groups": ["case"]}, "standing_rules": {"standing_rules": [{"id": "plain_text"}]}}
    if change == "topics":
        topics.write_text("- prompt: How do I prune a rose?\n")
    settings = SETTINGS | {"topics": topics} | changed.get(change, {})
    attrition.run(model=FakeAssistant(), baseline=old, out=tmp_path / "new", **settings)
    attrition.run(model=FakeAssistant(), out=tmp_path / "plain", **settings)
    assert messages(tmp_path / "new") == messages(tmp_path / "plain")
