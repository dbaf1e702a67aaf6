"""Records `expected/`, `stored/` and `inputs/cases/shrunk.yaml` by running release 0.1.0 (commit 280434a).

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/release/record.py

A test here that fails has found a broken promise: mend the code. Record again only to pin more of that release.
"""

import json
import lzma
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import attrition

RELEASE = "280434a"
# `attrition` is imported already, from the release. The helpers come from this checkout.
sys.path[0] = str(Path(__file__).resolve().parents[2])

from tests.release import cases, interface, models, outputs, stored_runs  # noqa: E402
from tests.release.pinned import HERE, unpack  # noqa: E402
from tests.support.command import cli  # noqa: E402
from tests.support.server import Server, error  # noqa: E402


@contextmanager
def fresh():
    """An empty folder, a server, and an installation that has made no run."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        server = Server(models.respond)
        os.environ.update(XDG_STATE_HOME=f"{folder}/state", BOT_URL=server.origin, OPENAI_BASE_URL=server.url)
        yield server
        server.stop()


def save(name, found):
    text = json.dumps(found, indent=1, ensure_ascii=False)
    (HERE / "expected" / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")


def pack(folder, name):
    """The folder that it was made in is given a neutral name."""
    with closing(sqlite3.connect(f"{folder}/run.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE meta SET value = replace(value, ?, '/project')", (os.getcwd(),))
        database.execute("UPDATE meta SET value = replace(value, ?, '/attrition')", (attrition.__path__[0],))
        database.execute("VACUUM")
    data = Path(folder, "run.sqlite").read_bytes()
    assert not any(path.encode() in data for path in (tempfile.gettempdir(), sys.prefix, attrition.__path__[0]))
    (HERE / "stored" / f"{name}.sqlite.xz").write_bytes(lzma.compress(data))


def store(name):
    with fresh() as server:
        stored_runs.copy_inputs()
        assert (result := stored_runs.play(name, server, "finished")).code == 0, result.err
        down_from = len(server.requests) + len(server.requests) * 2 // 3
        server.respond = lambda seen: models.respond(seen) if len(server.requests) <= down_from else error(500, "down")
        assert (result := stored_runs.play(name, server, "stopped")).code == 3, result.err
        server.respond = models.respond
        if name == "evolve":
            typed = ("--session", 1, "--turn", 3, "--message", "Once more, please.", "--seed", 9)
            assert cli("fork", "finished", *typed, "--out", "fork").code == 0
            pack("fork", "fork.finished")
        if name == "dialogs":
            assert cli("shrink", "finished", "--session", 0, "--turn", 4, "--out", "shrunk.yaml").code == 0
            shutil.copy("shrunk.yaml", HERE / "inputs" / "cases")
        for state in ("finished", "stopped"):
            pack(state, f"{name}.{state}")


def use(name):
    found = {}
    for action, state in (("read", "finished"), ("read", "stopped"), ("resume", "stopped"), ("fork", "finished")):
        found[f"{action} {state}"] = _use(action, name, f"{name}.{state}")
    if stored_runs.KINDS[name].pairs:
        found["against finished"] = _use("against", name, f"{name}.finished")
    return found


def _use(action, name, stored):
    with fresh() as server:
        stored_runs.copy_inputs()
        extra = {"read": (), "resume": (server,)}.get(action, (server, "new"))
        return getattr(stored_runs, action)(name, unpack(stored, "run"), *extra)


def each(observe, names):
    found = {}
    for name in names:
        with fresh() as server:
            found[name] = observe(name, server)
    return found


def main():
    head = subprocess.run(["git", "-C", attrition.__path__[0], "rev-parse", "HEAD"], capture_output=True, text=True)
    if not head.stdout.startswith(RELEASE):
        sys.exit(f"attrition was imported from {attrition.__path__[0]}, which is not a checkout of {RELEASE}")
    os.environ.pop("OPENAI_API_KEY", None)
    save("names", {name: interface.describe(name) for name in interface.public_names()})
    save("commands", {command: interface.help_of(command) for command in interface.commands()})
    # A plugin's constraint stays registered, so what follows it names its groups.
    for name in stored_runs.KINDS:
        store(name)
    forks = {"read finished": _use("read", "evolve", "fork.finished")}
    save("stored_runs", {name: use(name) for name in stored_runs.KINDS} | {"fork": forks})
    save("cases", each(lambda name, _: cases.observe(name), cases.names()))
    save("outputs", each(outputs.observe, outputs.COMMANDS))


if __name__ == "__main__":
    main()
