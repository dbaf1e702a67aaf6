"""Runs that the release stored score, show, replay, resume, fork and serve as a baseline."""

import pytest

import attrition
from tests.release import stored_runs
from tests.release.pinned import assert_kept, expected, unpack
from tests.release.stored_runs import KINDS

PINNED = expected("stored_runs")


@pytest.fixture(autouse=True)
def _inputs(server):
    stored_runs.copy_inputs()


@pytest.mark.parametrize("state", ["finished", "stopped"])
@pytest.mark.parametrize("name", KINDS)
def test_it_scores_shows_and_replays(name, state, server):
    assert_kept(PINNED[name][f"read {state}"], stored_runs.read(name, unpack(f"{name}.{state}", "run")))
    assert server.requests == []


def test_a_fork_scores_shows_and_replays():
    assert_kept(PINNED["fork"]["read finished"], stored_runs.read("evolve", unpack("fork.finished", "run")))


@pytest.mark.parametrize("name", KINDS)
def test_it_resumes(name, server):
    assert_kept(PINNED[name]["resume stopped"], stored_runs.resume(name, unpack(f"{name}.stopped", "run"), server))


def test_a_resumed_session_keeps_its_thread_id(server):
    with attrition.open_run(unpack("http.stopped", "run")) as run:
        threads = {call.request["thread"] for call in run.calls(1)}
    stored_runs.resume("http", "run", server)
    assert {request.body["thread"] for request in server.requests} == threads


@pytest.mark.parametrize("name", KINDS)
def test_it_forks(name, server):
    assert_kept(PINNED[name]["fork finished"], stored_runs.fork(name, unpack(f"{name}.finished", "run"), server, "new"))
