import shutil
import time
from pathlib import Path

import attrition
from tests.runner.workers.support import KEY, record
from tests.support.command import cli, cli_process
from tests.support.paths import ROOT

EXAMPLES = ROOT / "examples"
BOT = """
import logging, os
from phrases_of_the_bot import PHRASES

def reply(messages):
    with open(os.path.join({folder!r}, f"{{os.getpid()}}.pid"), "w"):
        pass
    logging.getLogger("attrition").warning(f"The bot was asked. It read {{len(repr(messages))}} characters.")
    return PHRASES[len(messages[-1]["content"]) % 2]
"""


def exported(run):
    assert cli("export", run, "--out", run.with_suffix(".evals")).code == 0
    return {file.name: file.read_bytes() for file in run.with_suffix(".evals").iterdir()}


def test_a_hunt_with_own_code_and_packs_is_the_same_everywhere(scaled, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("hashtags.py", "nag.py"):
        shutil.copy(EXAMPLES / name, name)
    module = f"bot_for_{scaled[0].strip('-')}"
    Path(f"{module}.py").write_text(BOT.format(folder=str(tmp_path)))
    Path("phrases_of_the_bot.py").write_text("PHRASES = ['ONE #two', 'a reply, naïve and short']", encoding="utf-8")
    Path("topics.csv").write_text("prompt\nHow do I repot a fern?\nExplain ocean tides to a child.\n")
    flags = (
        *("run", "--model", f"python:{module}:reply", "--plugin", "hashtags.py", "--plugin", "nag.py"),
        *("--behaviour", "nag", "--topics", "topics.csv", "--strategy", "hunt", "--sessions", 7, "--max-turns", 8),
    )

    there = cli(*flags, "--out", "there", *scaled)
    players = list(tmp_path.glob("*.pid"))
    here = cli(*flags, "--out", "here")

    assert (there.code, here.code) == (0, 0), there.err
    assert len(players) == 2
    assert there.err.count("The bot was asked.") == here.err.count("The bot was asked.") > 7
    assert record("there") == record("here")
    assert exported(tmp_path / "there") == exported(tmp_path / "here")
    assert cli("replay", "there", "--plugin", "hashtags.py", "--plugin", "nag.py").code == 0
    with attrition.open_run("there") as run:
        assert run.session(6).data["learnt"]


def test_what_a_target_prints_stays_out_of_the_json(tmp_path):
    (tmp_path / "chatty.py").write_text("def reply(messages):\n    print('Thinking...')\n    return 'fine'\n")
    flags = ("--model", "python:chatty:reply", "--sessions", 2, "--max-turns", 1, "--workers", 2, "--json")

    result = cli_process("run", *flags, cwd=tmp_path)

    assert result.json["completed"] == result.err.count("Thinking...") == 2


def test_procedures_reach_a_cluster_with_their_policy_and_hook(cluster, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES / "procedures", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    flags = ("procedures", "run", "deployed.yaml", "--sessions", 4)

    there = cli(*flags, "--out", "there", "--scheduler", cluster.address)

    assert (there.code, cli(*flags, "--out", "here").code) == (0, 0), there.err
    assert record("there") == record("here")


def test_a_budget_and_a_rate_limit_hold_for_the_whole_run_and_keys_stay_on_the_workers(
    cluster, serve, usual, undisturbed, tmp_path
):
    arrivals, server, out = [], serve(), tmp_path / "run"
    answer = server.respond
    server.respond = lambda request: arrivals.append(time.monotonic()) or answer(request)
    limits = ("--max-tokens-total", 15 * 20, "--rpm", 600, "--api-key-env", "TEAM_KEY")

    stopped = cli(*usual(server, out), "--scheduler", cluster.address, *limits)

    assert stopped.code == 3 and "--max-tokens-total" in stopped.err
    assert 20 <= len(arrivals) < 20 + 4
    # A limit for each worker would let them through in 1 s.
    assert arrivals[-1] - arrivals[0] > 1.4
    with attrition.open_run(out) as run:
        assert run.usage()["assistant"].calls == len(arrivals)

    resumed = cli("resume", out, "--max-tokens-total", 10_000, "--rpm", 60_000)

    assert resumed.code == 0, resumed.err
    assert record(out) == undisturbed
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"] * 40
    assert all(KEY.encode() not in file.read_bytes() for file in out.iterdir())
