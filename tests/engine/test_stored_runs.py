import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import attrition
from attrition.graph import schema
from tests.support.command import cli, cli_process
from tests.support.runs import at, exported, files_of

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
OTHER_KINDS = sorted(kind for fixture in FIXTURES for kind in fixture.glob("kinds/*"))
COMMANDS = [("score",), ("show", "--session", 0), ("replay",), ("resume",), ("recheck",)]


@pytest.fixture
def run(tmp_path):
    return Path(shutil.copytree(FIXTURES[0] / "run", tmp_path / "run"))


def execute(run, statement):
    with closing(sqlite3.connect(run / "run.sqlite", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_every_format_has_a_fixture():
    assert [folder.name for folder in FIXTURES] == [f"format-{n}" for n in range(1, schema.current_format() + 1)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda folder: folder.name)
def test_a_released_run_opens_scores_and_shows(fixture, tmp_path):
    run, expected = (
        shutil.copytree(fixture / "run", tmp_path / "run"),
        json.loads((fixture / "expected.json").read_text()),
    )
    scored = cli("score", run, "--json").json
    assert scored["metrics"] == pytest.approx(expected["metrics"]) and scored["turns"] == expected["turns"]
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


def test_an_older_format_is_migrated_in_memory_for_reading_and_in_place_for_writing(tmp_path, serve, monkeypatch):
    attrition.run(**at(serve(), max_tokens_total=50), out=tmp_path)
    before, files = exported(tmp_path), files_of(tmp_path)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "UPDATE sessions SET detail = 'migrated';"))
    assert attrition.score(tmp_path).incomplete[0].detail == "migrated"
    assert (exported(tmp_path), files_of(tmp_path)) == (before, files)
    assert attrition.resume(tmp_path, max_tokens_total=9999).complete
    assert execute(tmp_path, "PRAGMA user_version") == [(schema.current_format(),)]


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


PLUGIN = """
import pathlib, attrition
pathlib.Path("executed").touch()

@attrition.register
class Hum(attrition.Behaviour):
    id = "hum"
    def propose(self, view):
        return attrition.Proposal(after="Hm.")

def reply(messages):
    return "hi"
"""


def test_someone_elses_run_executes_none_of_their_code_unless_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("theirs.py").write_text(PLUGIN)
    options = ("--model", "python:theirs:reply", "--sessions", 1, "--max-turns", 3, "--max-tokens-total", 1)
    assert cli_process("run", *options, "--plugin", "theirs.py", "--behaviour", "hum", "--out", "a").code == 3
    assert cli_process("run", *options, "--out", "b").code == 3
    Path("executed").unlink()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another installation"))
    for command in (("score", "a"), ("show", "a", "--session", 0), ("export", "a", "--out", "e"), ("replay", "b")):
        assert cli(*command).code == 0
    for command in (("replay", "a"), ("resume", "a"), ("resume", "b"), ("fork", "b", "--session", 0, "--turn", 1)):
        result = cli(*command)
        assert result.code == 2 and ("--plugin theirs.py" if "a" in command else "--trust") in result.err
    assert not Path("executed").exists()
    assert cli("replay", "a", "--plugin", "theirs.py").code == 0
    assert cli_process("resume", "b", "--trust", "--max-tokens-total", 9999).code == 0


def test_someone_elses_run_is_not_sent_our_key(tmp_path, serve, monkeypatch):
    server = serve()
    attrition.run(**at(server, max_tokens_total=30), out=tmp_path / "run")
    server.requests.clear()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another installation"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours-0123456789")
    result = cli("resume", tmp_path / "run", "--max-tokens-total", 9999)
    assert (result.code, server.requests) == (2, []) and "send OPENAI_API_KEY to 127.0.0.1" in result.err
