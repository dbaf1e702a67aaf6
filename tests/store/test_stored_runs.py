"""Migrating a stored run, and playing someone else's. Runs of past releases are tested in `tests/release`."""

import sqlite3
from contextlib import closing
from pathlib import Path

import attrition
from attrition.store import schema
from attrition.store.ownership import is_foreign
from tests.support.command import cli, cli_forked
from tests.support.runs import at, exported, files_of


def execute(run, statement):
    with closing(sqlite3.connect(run / "run.sqlite", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_an_older_format_is_migrated_in_memory_for_reading_and_in_place_for_writing(tmp_path, serve, monkeypatch):
    attrition.run(**at(serve(), max_tokens_total=50), out=tmp_path)
    before, files = exported(tmp_path), files_of(tmp_path)
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "UPDATE sessions SET detail = 'migrated';"))
    assert attrition.score(tmp_path).incomplete[0].detail == "migrated"
    assert (exported(tmp_path), files_of(tmp_path)) == (before, files)
    assert attrition.resume(tmp_path, max_tokens_total=9999).complete
    assert execute(tmp_path, "PRAGMA user_version") == [(schema.current_format(),)]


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
    assert cli_forked("run", *options, "--plugin", "theirs.py", "--behaviour", "hum", "--out", "a").code == 3
    assert cli_forked("run", *options, "--out", "b").code == 3
    Path("executed").unlink()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another installation"))
    for command in (("score", "a"), ("show", "a", "--session", 0), ("export", "a", "--out", "e"), ("replay", "b")):
        assert cli(*command).code == 0
    for command in (("replay", "a"), ("resume", "a"), ("resume", "b"), ("fork", "b", "--session", 0, "--turn", 1)):
        result = cli(*command)
        assert result.code == 2 and ("--plugin theirs.py" if "a" in command else "--trust") in result.err
    assert not Path("executed").exists()
    assert cli("replay", "a", "--plugin", "theirs.py").code == 0
    assert cli_forked("resume", "b", "--trust", "--max-tokens-total", 9999).code == 0


def test_someone_elses_run_is_not_sent_our_key(tmp_path, serve, monkeypatch):
    server = serve()
    attrition.run(**at(server, max_tokens_total=30), out=tmp_path / "run")
    server.requests.clear()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another installation"))
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours-0123456789")
    result = cli("resume", tmp_path / "run", "--max-tokens-total", 9999)
    assert (result.code, server.requests) == (2, []) and "send OPENAI_API_KEY to 127.0.0.1" in result.err


def test_our_own_run_stays_ours_when_its_manifest_is_upgraded(tmp_path, serve, monkeypatch):
    attrition.run(**at(serve(), max_tokens_total=30), out=tmp_path)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-ours-0123456789")
    monkeypatch.setattr("attrition.store.upgrade._settings", lambda kind, stored: stored | {"generation_size": 2})
    assert not is_foreign(tmp_path)
    assert attrition.resume(tmp_path, max_tokens_total=9999).complete
