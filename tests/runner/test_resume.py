import os
import random
import resource
import signal
import sqlite3
import threading
import time
from contextlib import closing
from functools import partial

import pytest

import attrition
from attrition.store import writer as store
from attrition.testing import FakeAssistant
from tests.support.command import cli, cli_forked
from tests.support.forking import Forked
from tests.support.runs import at, exported, flags, turns_of
from tests.support.server import Server, deterministic, error
from tests.support.soak import cases

SIZE = {"sessions": 4, "max_turns": 8, "concurrency": 3}
CALLS = 32


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    server, out = Server(), tmp_path_factory.mktemp("unbroken")
    attrition.run(**at(server, **SIZE), out=out)
    server.stop()
    return exported(out)


def after_calls(server, count, hold=None):
    """An event that is set at that call. With `hold`, later calls wait for it."""
    reached = threading.Event()

    def respond(request):
        if len(server.requests) >= count:
            reached.set()
            if hold:
                hold.wait(60)
        return deterministic(request)

    server.respond = respond
    return reached


@cases("seed", range(2), range(20))
def test_a_run_killed_at_a_random_moment_resumes_to_the_same_export(tmp_path, server, unbroken, seed):
    rng = random.Random(seed)
    reached = after_calls(server, rng.randint(1, CALLS - 6))
    with Forked("run", *flags(at(server, **SIZE)), "--out", tmp_path / "run") as process:
        assert reached.wait(120)
        time.sleep(rng.uniform(0, 0.01))
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert cli("resume", tmp_path / "run").code == 0
    assert exported(tmp_path / "run") == unbroken
    assert CALLS <= len(server.requests) <= CALLS + SIZE["concurrency"]
    assert attrition.replay(tmp_path / "run").divergence is None


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_live_run_can_be_read_but_not_written_and_stops_cleanly(tmp_path, server, unbroken, stop):
    release, run = threading.Event(), tmp_path / "run"
    reached = after_calls(server, 12, hold=release)
    with Forked("run", *flags(at(server, **SIZE)), "--out", run) as process:
        assert reached.wait(120)
        assert turns_of(run) and cli("show", run).code == cli("replay", run).code == 0
        second = cli("resume", run)
        process.send_signal(stop)
        _, told = process.communicate()
    release.set()
    assert second.code == 2 and "another process" in second.err
    assert process.returncode == 3 and f"attrition resume {run}" in told and "Traceback" not in told
    assert cli("resume", run).code == 0 and exported(run) == unbroken


def test_a_write_can_fail_at_any_step_of_a_turn(tmp_path, monkeypatch):
    options = {
        "model": FakeAssistant("length"),
        "sessions": 1,
        "max_turns": 4,
        "behaviours": {"remind": {"probability": 1}},
    }
    attrition.run(**options, out=tmp_path / "whole")
    insert = store._insert
    for failing in range(1, 28):
        writes = iter(range(1, 1000))

        def unreliable(connection, rows, failing=failing, writes=writes):
            insert(connection, rows)
            if next(writes) >= failing:
                raise sqlite3.OperationalError("database or disk is full")

        out = tmp_path / str(failing)
        with monkeypatch.context() as patch:
            patch.setattr(store, "_insert", unreliable)
            assert not attrition.run(**options, out=out).complete
        assert attrition.resume(out, model=options["model"]).complete
        with attrition.open_run(out) as resumed, attrition.open_run(tmp_path / "whole") as whole:
            assert resumed.transitions(0) == whole.transitions(0)


def test_a_full_disk_stops_with_3_and_loses_nothing(tmp_path, server, unbroken):
    small_disk = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (700_000, 700_000))
    result = cli_forked("run", *flags(at(server, **SIZE)), "--out", tmp_path / "run", before=small_disk)
    assert result.code == 3 and "disk full" in result.err and "Traceback" not in result.err
    assert cli("resume", tmp_path / "run").code == 0 and exported(tmp_path / "run") == unbroken


def test_an_outage_is_resumed_at_a_new_address(tmp_path, serve, server, unbroken, quick_retries):
    server.respond = lambda request: deterministic(request) if len(server.requests) < 20 else error(503, "down")
    result = cli("run", *flags(at(server, **SIZE)), "--out", tmp_path / "run")
    assert result.code == 3 and "of 4 completed" in result.err and "503" in result.err
    assert cli("resume", tmp_path / "run", "--base-url", serve().url).code == 0
    assert exported(tmp_path / "run") == unbroken


@pytest.mark.parametrize(("budget", "low", "high"), [("--max-tokens-total", 150, 10_000), ("--max-cost", 0.2, 50)])
def test_a_budget_stops_the_run_and_can_be_raised(tmp_path, server, unbroken, budget, low, high):
    run = tmp_path / "run"
    result = cli("run", *flags(at(server, **SIZE)), "--price", "1000,2000", budget, low, "--out", run)
    assert result.code == 3 and f"raise {budget}" in result.err and f"{run} {budget} MORE" in result.err
    assert 10 <= len(server.requests) < 10 + SIZE["concurrency"]
    assert cli("resume", run).code == 3
    usage = cli("resume", run, budget, high, "--json").json["usage"]["assistant"]
    assert (len(server.requests), usage["input_tokens"], usage["output_tokens"]) == (CALLS, 10 * CALLS, 5 * CALLS)
    assert usage["cost"] == pytest.approx(0.02 * CALLS) and exported(run) == unbroken


def test_a_changed_input_file_is_named_and_the_stored_copy_used(tmp_path, server):
    (topics := tmp_path / "topics.yaml").write_text("- How do tides work?\n")
    attrition.run(**at(server, topics=topics, max_tokens_total=30), out=tmp_path / "run")
    topics.write_text("- Why is the sky blue?\n")
    result = cli("resume", tmp_path / "run", "--max-tokens-total", 9999)
    assert result.code == 0 and "topics.yaml has changed" in result.err
    assert {turn.instruction.title for turn in turns_of(tmp_path / "run")} == {"How do tides work?"}


def test_resume_keeps_the_model(tmp_path, server):
    attrition.run(**at(server, max_tokens_total=30), out=tmp_path)
    result = cli("resume", tmp_path, "--model", "another")
    assert result.code == 2 and "use fork" in result.err


def test_a_misspelt_model_and_a_forgotten_v1_can_be_put_right(tmp_path, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    server.respond = lambda seen: "Hi" if (seen.path[:3], seen.body["model"]) == ("/v1", "m") else error(404, "no")
    assert cli("run", *flags(at(server, model="typo", base_url=server.origin)), "--out", tmp_path).code == 2
    assert cli("resume", tmp_path, "--model", "m", "--base-url", server.url, "--json").json["model"] == "m"
    assert server.requests[-1].headers["authorization"] == "Bearer sk-0123456789"


def test_a_run_at_rest_is_one_database_file(tmp_path, server):
    attrition.run(**at(server), out=tmp_path)
    assert set(os.listdir(tmp_path)) <= {"run.sqlite", "lock"}
    with closing(sqlite3.connect(tmp_path / "run.sqlite")) as database:
        assert database.execute("PRAGMA journal_mode").fetchone() == ("delete",)
