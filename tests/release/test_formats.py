"""The runs in `tests/fixtures` open whole, and a file that cannot is refused clearly."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.command import cli

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
OTHER_KINDS = sorted(kind for fixture in FIXTURES for kind in fixture.glob("kinds/*"))
COMMANDS = [("score",), ("show", "--session", 0), ("replay",), ("resume",), ("recheck",)]


@pytest.fixture
def run(tmp_path):
    return Path(shutil.copytree(FIXTURES[0] / "run", tmp_path / "run"))


def execute(run, statement):
    with closing(sqlite3.connect(run / "run.sqlite", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_every_format_has_a_fixture(tmp_path):
    attrition.run(model=FakeAssistant(), sessions=1, max_turns=1, out=tmp_path)
    ((current,),) = execute(tmp_path, "PRAGMA user_version")
    assert [folder.name for folder in FIXTURES] == [f"format-{n}" for n in range(1, current + 1)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda folder: folder.name)
def test_a_released_run_opens_scores_and_shows(fixture, tmp_path):
    run, expected = (
        shutil.copytree(fixture / "run", tmp_path / "run"),
        json.loads((fixture / "expected.json").read_text()),
    )
    scored = cli("score", run, "--json").json
    assert (
        scored["metrics"] == pytest.approx(expected["metrics"] | {"expected": None})
        and scored["turns"] == expected["turns"]
    )
    shown = cli("show", run, "--session", 0).out
    assert expected["first_message"] in shown and "PASS" in shown
    with attrition.open_run(run) as stored:
        assert sum(len(stored.transitions(n)) for n in stored.ends()) == expected["transitions"]
        assert stored.state_at(0, -1)["end"] == stored.session(0).end and stored.calls(0)[0].reply.text


@pytest.mark.parametrize("fixture", OTHER_KINDS, ids=lambda folder: f"{folder.parents[1].name}-{folder.name}")
def test_released_runs_of_every_other_kind_open_whole(fixture, tmp_path):
    run = shutil.copytree(fixture / "run", tmp_path / "run")
    expected, summary = json.loads((fixture / "expected.json").read_text()), attrition.score(run)
    assert summary.turns == expected["turns"]
    assert {name: summary.metrics[name] for name in expected["metrics"]} == pytest.approx(expected["metrics"])
    with attrition.open_run(run) as stored:
        sessions = list(stored.sessions())
        assert sum(len(stored.transitions(n)) for n in stored.ends()) == expected["transitions"]
    assert [session.end for session in sessions] == expected["ends"]
    assert sum(len(turn.messages) for session in sessions for turn in session.turns) == expected["messages"]
    assert expected["first_message"] in cli("show", run, "--session", sessions[0].number).out


@pytest.mark.parametrize("fixture", [*FIXTURES, *OTHER_KINDS], ids=lambda folder: folder.name)
def test_a_released_run_replays_unless_a_correction_is_named_as_the_cause(fixture, tmp_path):
    divergence = cli("replay", shutil.copytree(fixture / "run", tmp_path / "run"), "--json").json["divergence"]
    assert divergence is None or divergence["cause"]


def test_a_run_whose_model_was_an_object_resumes_and_forks_when_it_is_given_again(tmp_path):
    run = shutil.copytree(FIXTURES[0] / "kinds" / "incomplete" / "run", tmp_path / "run")
    assert attrition.resume(run, model=FakeAssistant(), max_tokens_total=10**6).completed == 3
    assert attrition.fork(run, session=0, turn=2, model=FakeAssistant(), out=tmp_path / "fork").turns == 4


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
def test_a_newer_format_is_refused_clearly(run, command):
    execute(run, "PRAGMA user_version = 99")
    result = cli(command[0], run, *command[1:])
    assert result.code == 2 and "version 99" in result.err and "Upgrade" in result.err


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command[0])
@pytest.mark.parametrize("damage", ["cut", "empty", "text", "row", "gap", "table"])
def test_a_damaged_file_is_refused_clearly(run, command, damage):
    file = run / "run.sqlite"
    statements = {
        "row": "UPDATE turns SET body = '{\"number\": ' WHERE turn = 2",
        "gap": "DELETE FROM turns WHERE turn = 2",
        "table": "DROP TABLE messages",
    }
    if damage in statements:
        execute(run, statements[damage])
    else:
        file.write_bytes({"cut": file.read_bytes()[:30_000], "empty": b"", "text": b"hello" * 999}[damage])
    result = cli(command[0], run, *command[1:])
    assert result.code == 2 and "damaged" in result.err
