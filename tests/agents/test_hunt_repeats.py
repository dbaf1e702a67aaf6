"""A hunt's messages follow from its seed and the replies, however and wherever it is played."""

import hashlib
import math
import signal
import threading
from random import Random

import numpy as np
import pytest

import attrition
from attrition.agents.adversary.weighing import MoveScorer
from attrition.testing import FakeAssistant
from tests.support.command import cli, cli_process
from tests.support.forking import Forked
from tests.support.runs import at, flags, sessions_of, turns_of
from tests.support.server import Server, deterministic

SIZE = {"strategy": "hunt", "sessions": 3, "max_turns": 8, "seed": 5}
PROBES = ["recall", "keep_list"]


def digest(out):
    def fails(rule, request):
        slip = Random(f"{request.session} {request.turn} {rule.key}").random() < 0.05
        return slip or bool(rule.replaced) or request.turn - rule.since >= 12

    options = SIZE | {"sessions": 2, "max_turns": 24, "patience": 0, "behaviours": PROBES}
    attrition.run(model=FakeAssistant(fails), out=out, **options)
    return hashlib.sha256("\0".join(turn.user_message for turn in turns_of(out)).encode()).hexdigest()[:16]


def test_the_last_digits_of_another_machines_arithmetic_change_nothing(tmp_path, monkeypatch):
    exact_digest = digest(tmp_path / "exact")
    noise = np.random.default_rng(0)

    def inexact(function):
        def call(*given, **named):
            exact = function(*given, **named)
            return exact * (1 + noise.uniform(-1e-15, 1e-15, np.shape(exact)))

        return call

    monkeypatch.setattr(MoveScorer, "worth", inexact(MoveScorer.worth))
    for name in ("exp", "log", "log1p"):
        monkeypatch.setattr(np, name, inexact(getattr(np, name)))
    for name in ("exp", "lgamma"):
        monkeypatch.setattr(f"attrition.agents.adversary.pressing.{name}", inexact(getattr(math, name)))
    assert digest(tmp_path / "run") == exact_digest


def command(server, out, **options):
    probes = [word for probe in PROBES for word in ("--behaviour", probe)]
    return ("run", *flags(at(server, **SIZE, **options)), *probes, "--out", out)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    server, out = Server(), tmp_path_factory.mktemp("plain") / "run"
    assert cli(*command(server, out, concurrency=1)).code == 0
    server.stop()
    return sessions_of(out)


def test_a_killed_hunt_resumes_replays_and_forks_to_the_same_turns(plain, serve, tmp_path):
    reached, killed, out = threading.Event(), threading.Event(), tmp_path / "run"

    def respond(request):
        if len(server.requests) >= 15:
            reached.set()
            killed.wait(60)
        return deterministic(request)

    server = serve(respond)
    with Forked(*command(server, out)) as process:
        assert reached.wait(120)
        process.kill()
    killed.set()
    assert process.returncode == -signal.SIGKILL
    assert attrition.resume(out).complete
    assert sessions_of(out) == plain
    assert attrition.replay(out).divergence is None
    attrition.fork(out, session=2, turn=4, out=tmp_path / "fork")
    assert turns_of(tmp_path / "fork") == list(plain[2].turns)


@pytest.mark.heavy
def test_workers_with_other_hash_seeds_play_the_same_turns(plain, serve, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHASHSEED", "random")
    assert cli_process(*command(serve(), tmp_path / "run", workers=2)).code == 0
    assert sessions_of(tmp_path / "run") == plain
