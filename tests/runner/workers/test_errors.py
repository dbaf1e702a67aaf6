import os
import socket
import sys

import pytest

import attrition
from tests.runner.workers.support import players_of, until
from tests.support.command import cli
from tests.support.server import Raw, deterministic, error

SECRET = "a-secret-in-the-url"


def test_a_wrong_key_is_bad_input_and_is_not_shown(serve, usual, tmp_path):
    server = serve(lambda request: error(401, f"Incorrect API key: {SECRET}"))

    result = cli(*usual(server, tmp_path / "run"), "--base-url", f"{server.url}?key={SECRET}", "--workers", 2)

    assert result.code == 2 and "key was refused" in result.err
    assert SECRET in server.requests[0].path and len(server.requests) <= 4
    assert SECRET not in result.err and SECRET.encode() not in (tmp_path / "run" / "run.sqlite").read_bytes()
    assert not players_of(os.getpid())


def test_an_endpoint_that_dies_leaves_the_run_resumable(serve, usual, undisturbed, tmp_path):
    server = serve(lambda request: deterministic(request) if len(server.requests) < 12 else Raw(None))

    result = cli(*usual(server, tmp_path / "run"), "--workers", 2, "--retries", 0)

    assert result.code == 3 and "connection was dropped" in result.err
    with attrition.open_run(tmp_path / "run") as run:
        assert {turn.outcome for session in run.sessions() for turn in session.turns} <= {"passed", "failed"}
        assert 0 < sum(len(session.turns) for session in run.sessions()) < 12
        # The tries that failed are counted too.
        assert 12 <= run.usage()["assistant"].calls <= len(server.requests)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--api-key-env", "ONLY_HERE"), "ONLY_HERE is not set"),
        (("--base-url", "{url}?key=" + SECRET), "ONLY_HERE is not set"),
        (("--base-url", "{url}?key=sk-in-no-variable-0a1b2c"), "secrets are not sent to a cluster"),
    ],
)
def test_a_key_that_only_the_coordinator_has_is_not_sent(flags, cause, cluster, serve, usual, tmp_path, monkeypatch):
    monkeypatch.setenv("ONLY_HERE", SECRET)
    server = serve()
    flags = [flag.format(url=server.url) for flag in flags]

    result = cli(*usual(server, tmp_path / "run"), *flags, "--scheduler", cluster.address, "--concurrency", 1)

    assert result.code == 2 and cause in result.err
    assert not server.requests and not (tmp_path / "run").exists()
    until(lambda: not cluster.players())


def test_an_unreachable_scheduler(serve, usual, tmp_path, monkeypatch):
    monkeypatch.setattr("attrition.runner.workers.cluster.SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli(*usual(serve(), tmp_path / "run"), "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")

    assert result.code == 2 and "cannot reach a Dask scheduler" in result.err
    assert not (tmp_path / "run").exists()


def test_a_missing_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(attrition.InputError, match="`cluster` extra"):
        attrition.run(model="m", scheduler="unused", out=tmp_path / "run")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"model": lambda messages: "", "workers": 2}, "python:MODULE:ATTR"),
        ({"model": "local:tiny", "scheduler": "unused"}, "--workers"),
    ],
)
def test_models_that_cannot_travel(options, advice, tmp_path):
    with pytest.raises(attrition.InputError, match=advice):
        attrition.run(**options, out=tmp_path / "run")
