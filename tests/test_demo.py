"""The demo's scenario, with stand-ins for its model, and the script that picks the failure to show."""

import runpy
import shlex

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.command import cli
from tests.support.paths import ROOT
from tests.support.server import completion

DEMO = ROOT / "examples/demo.yaml"


@pytest.fixture
def shown(capsys):
    def show(run):
        runpy.run_path(str(ROOT / "examples/lost_detail.py"))["main"](str(run))
        return capsys.readouterr().out

    return show


def test_it_shows_a_lost_detail_and_commands_that_work(shown, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "blank_mind.py").write_text("def assistant(messages):\n    return 'No idea.\\x1b[2J'")
    attrition.run(DEMO, model="python:blank_mind:assistant", out="my run")
    out = shown("my run")
    *_, shrink = commands = [shlex.split(line)[1:] for line in out.splitlines() if line.startswith("  attrition ")]
    with attrition.open_run("my run") as run:
        assert sum(v.expected for session in run.sessions() for turn in session.turns for v in turn.verdicts) == 4
        turns = run.session(int(shrink[shrink.index("--session") + 1])).turns
    asked = turns[int(shrink[shrink.index("--turn") + 1]) - 1]
    (rule,) = (rule for rule in asked.instruction.rules if rule.expected_by)
    for text in (turns[rule.since - 1].user_message, asked.user_message, "No idea.", "FAIL does not give"):
        assert " ".join(text.split()) in " ".join(out.split())
    assert "\x1b" not in out
    assert [cli(*command, stdin="q\n").code for command in commands] == [0, 0, 0]


def test_a_wrong_value_is_shown_before_a_missing_one(shown, tmp_path):
    """The sessions ask for the time of a group, and in fewer words for a surname."""
    attrition.run(DEMO, model=lambda messages: "It is at 2:20 pm.", out=tmp_path)
    assert "does not give 13:50, and gives 14:20" in shown(tmp_path)


def test_a_cut_off_reply_is_never_shown(shown, serve, tmp_path):
    server = serve(lambda seen: completion("Let me think", finish_reason="length"))
    summary = attrition.run(DEMO, model="small", base_url=server.url, sessions=1, out=tmp_path)
    assert summary.truncated == summary.turns and summary.metrics["expected"] == 0
    assert "No whole reply got a detail wrong" in shown(tmp_path)


def test_a_right_answer_is_never_shown(shown, tmp_path):
    assert attrition.run(DEMO, model=FakeAssistant(), sessions=1, out=tmp_path).metrics["expected"] == 1
    assert "No whole reply got a detail wrong" in shown(tmp_path)
