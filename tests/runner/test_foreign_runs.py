"""A run from elsewhere gets nothing of this machine's that the caller did not name."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import attrition
from attrition.store.ownership import signature
from tests.scenarios.procedures.assistants import Follower
from tests.support.command import cli
from tests.support.runs import at

KEY = "sk-ours-0123456789"
MORE = ("--max-tokens-total", 9999)
COMMANDS = {
    "resume": ("resume", "run", *MORE),
    "workers": ("resume", "run", "--workers", 2, *MORE),
    "fork": ("fork", "run", "--session", 0, "--turn", 1, "--out", "fork"),
    "shrink": ("shrink", "run", "--session", 0, "--turn", 1, "--out", "case.yaml"),
    "confirm": ("diagnose", "run", "--confirm"),
}


def rewrite(run, change, *, ours=False):
    with closing(sqlite3.connect(Path(run, "run.sqlite"), isolation_level=None)) as database:
        manifest = json.loads(database.execute("SELECT value FROM meta WHERE key = 'manifest'").fetchone()[0])
        change(manifest)
        manifest["owner"] = signature(manifest["settings"]) if ours else "someone else"
        database.execute("UPDATE meta SET value = ? WHERE key = 'manifest'", (json.dumps(manifest),))


def storing(role="assistant", **fields):
    rewrite("run", lambda manifest: manifest["settings"][role].update(fields))


def sent(server):
    return json.dumps([(seen.path, seen.headers, seen.body) for seen in server.requests])


@pytest.fixture
def theirs(tmp_path, serve, monkeypatch):
    """Their server. Their unfinished run is in `run`."""
    monkeypatch.chdir(tmp_path)
    server = serve(lambda request: "no")
    attrition.run(**at(server, groups=["countableItems"], max_tokens_total=30, concurrency=1), out="run")
    storing()
    server.requests.clear()
    return server


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("missing", [False, True])
def test_the_default_key_is_not_filled_in(theirs, monkeypatch, command, missing):
    storing(api_key_env=None)
    if missing:
        rewrite("run", lambda manifest: manifest["settings"]["assistant"].pop("api_key_env"))
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    result = cli(*COMMANDS[command])
    assert (result.code, theirs.requests) == (2, []) and "send OPENAI_API_KEY to 127.0.0.1" in result.err


@pytest.mark.parametrize(
    ("stored", "named"),
    [
        (lambda url: {"api_key_env": "OURS"}, "send OURS"),
        (lambda url: {"headers": {"X-A": "${OURS}"}}, "environment variables"),
        (lambda url: {"extra_body": {"a": [{"b": "${ÖURS}"}]}}, "environment variables"),
        (lambda url: {"base_url": f"{url}?a=%24%7BOURS%7D"}, "environment variables"),
        (lambda url: {"base_url": None}, "OPENAI_BASE_URL"),
        (lambda url: {"model": "local:./private"}, "load local:./private"),
        (lambda url: {"model": "python:os:getcwd"}, "import python:os:getcwd"),
    ],
)
def test_nothing_else_of_this_machine_is_used(theirs, monkeypatch, stored, named):
    storing(**stored(theirs.url))
    monkeypatch.setenv("OURS", KEY)
    result = cli(*COMMANDS["resume"])
    assert (result.code, theirs.requests) == (2, []) and named in result.err and "--trust" in result.err


def test_our_own_address_and_key_are_not_lent_to_it(theirs, serve, monkeypatch):
    ours = serve()
    monkeypatch.setenv("OPENAI_BASE_URL", ours.url)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    storing(base_url=ours.url)
    assert (cli(*COMMANDS["resume"]).code, ours.requests) == (2, [])
    assert cli(*COMMANDS["resume"], "--model", "m").code == 0 and KEY in sent(ours)


def test_a_header_that_we_name_does_not_excuse_a_stored_one(theirs, monkeypatch):
    storing(headers={"X-A": "${OURS}"})
    monkeypatch.setenv("OURS", KEY)
    with pytest.raises(attrition.InputError, match="environment variables"):
        attrition.fork("run", session=0, turn=1, out="fork", assistant={"headers": {"X-B": "b"}})


def test_a_key_goes_only_to_the_address_that_it_was_named_for(theirs, serve, monkeypatch):
    ours = serve()
    monkeypatch.setenv("OURS", KEY)
    storing("user", model="u", base_url=f"{theirs.origin}/user", api_key_env="OURS")
    named = (*COMMANDS["resume"], "--base-url", ours.url, "--api-key-env", "OURS")
    assert (cli(*named).code, theirs.requests) == (2, [])
    storing("user", api_key_env=None)
    assert cli(*named).code == 0
    assert KEY in sent(ours) and theirs.requests and KEY not in sent(theirs)


@pytest.mark.parametrize("whose", ["theirs", "trusted", "ours"])
def test_stored_settings_never_name_a_file_to_read(theirs, whose):
    Path("private.txt").write_text("our private words")
    rewrite("run", lambda manifest: manifest["settings"].update(system_prompt_file="private.txt"), ours=whose == "ours")
    assert cli(*COMMANDS["resume"], *["--trust"] * (whose == "trusted")).code == 0
    assert theirs.requests and "private words" not in sent(theirs)
    assert cli(*COMMANDS["fork"], "--system-prompt", "private.txt").code == 0 and "private words" in sent(theirs)


def test_the_files_that_it_lists_are_not_opened(theirs, tmp_path):
    Path("private.txt").write_text("our private words")
    rewrite("run", lambda manifest: manifest.update(sources={str(tmp_path / "private.txt"): "0" * 64}))
    for command in (("replay", "run"), COMMANDS["fork"], COMMANDS["resume"]):
        result = cli(*command)
        assert result.code == 0 and "private.txt" not in result.err


@pytest.mark.parametrize("trust", [(), ("--trust",)])
def test_playing_it_does_not_make_it_ours(theirs, monkeypatch, trust):
    storing(api_key_env=None)
    assert cli("resume", "run", "--max-tokens-total", 60, *trust).code == 3
    assert cli(*COMMANDS["fork"], "--max-tokens-total", 1, *trust).code == 3
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert [cli("resume", run, *MORE).code for run in ("run", "fork")] == [2, 2]
    assert KEY not in sent(theirs)


def test_it_is_ours_once_we_have_named_every_address(theirs, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert cli("resume", "run", "--max-tokens-total", 60, "--base-url", theirs.url).code == 3
    assert cli(*COMMANDS["resume"]).code == 0


def test_a_seed_hook_is_imported_neither_by_a_fork_nor_by_a_replay_of_its_ancestor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    attrition.procedures_run(model=Follower(), sessions=1, out="parent")
    attrition.fork("parent", session=0, turn=2, model=Follower(), out="run")
    Path("their_hook.py").write_text("open('imported', 'w').close()\ndef seed(*_): pass\n")

    def hooked(manifest):
        for settings in (manifest["settings"], manifest["lineage"][0]["settings"]):
            settings["seed_hook"] = "their_hook:seed"

    rewrite("run", hooked)
    assert attrition.replay("run").divergence is None
    with pytest.raises(attrition.InputError, match="import their_hook:seed"):
        attrition.fork("run", session=0, turn=1, model=Follower(), out="fork")
    assert not Path("imported").exists()
