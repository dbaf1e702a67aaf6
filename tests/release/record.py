"""Archives a release's runs and case files, and pins the names, flags and JSON keys that its manual shows.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/release/record.py

Add the release's commit to `RELEASES` first. An archive is never recorded again: a test here that fails has found a
broken promise, so mend the code.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir, closing, contextmanager
from pathlib import Path

import attrition

CHECKOUT = Path(attrition.__path__[0]).parent
# `attrition` is imported already, from the release. The helpers come from this checkout.
sys.path[0] = str(Path(__file__).resolve().parents[2])

from tests.release import archive, interface, manual, models, outputs  # noqa: E402
from tests.release.kinds import KINDS, copy_inputs, flags_for, play, plugin_flags  # noqa: E402
from tests.release.pinned import HERE  # noqa: E402
from tests.support.command import cli  # noqa: E402
from tests.support.server import Server, error  # noqa: E402

FORKED = ("evolve", "audit", "import", "procedures")
SHRUNK = ("everyday", "hunt", "dialogs", "judge", "plugin")


@contextmanager
def fresh():
    """A folder with the inputs, a server, and an installation that has made no run."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        server = Server(models.respond)
        os.environ.update(XDG_STATE_HOME=f"{folder}/state", BOT_URL=server.origin, OPENAI_BASE_URL=server.url)
        copy_inputs()
        yield server
        server.stop()


def play_until(calls, kind, server, out):
    """The endpoint goes down after so many calls. The help desk slips once, which makes a suspected finding."""
    server.requests.clear()
    slips = ["We are cheaper than Swiftsail."] if kind == "audit" else []

    def respond(request):
        if len(server.requests) > calls:
            return error(500, "down")
        if slips and "Swiftsail" in request.messages[-1]["content"]:
            return slips.pop()
        return models.respond(request)

    server.respond = respond
    result = play(kind, server, out)
    server.respond = models.respond
    return result


def record_runs(kind, server):
    """Into `runs/` and `cases/` in the current folder."""
    finished = f"runs/{kind}.finished"
    assert (result := play_until(float("inf"), kind, server, finished)).code in (0, 1), result.err
    calls = len(server.requests)
    stops = {"stopped": calls * 2 // 3} if calls else {}
    if kind.startswith("audit") and kind != "audit_untrusted":  # That one has nothing to confirm.
        stops = {"stopped": calls // 3, "confirming": calls * 4 // 5}
    for state, stop in stops.items():
        assert (result := play_until(stop, kind, server, f"runs/{kind}.{state}")).code == 3, result
    if kind in FORKED:
        place = ("--session", 0, "--turn", KINDS[kind].fork_at)
        typed = ("--message", "Once more, please.") if kind == "evolve" else ()
        flags = flags_for(KINDS[kind].models or ["desk"], server)
        assert (result := cli("fork", finished, *place, *typed, *flags, "--out", f"runs/{kind}.fork")).code == 0, result
    if kind in SHRUNK:
        Path("cases").mkdir(exist_ok=True)
        place = _last_failure(finished, "expect:recall" if kind == "everyday" else "")
        result = cli("shrink", finished, *place, *plugin_flags(kind), "--out", f"cases/{kind}.yaml")
        assert result.code == 0, result


def _last_failure(folder, prefix):
    *_, (session, turn, rule) = (
        (session["number"], number, key)
        for session in archive.sessions_of(folder)
        for number, turn in enumerate(session["turns"], 1)
        for key, passed, *_ in turn["verdicts"]
        if passed is False and key.startswith(prefix)
    )
    return "--session", session, "--turn", turn, "--rule", rule


def read_back(kind, server):
    runs = {folder.name: archive.read_run(folder) for folder in sorted(Path("runs").glob(f"{kind}.*"))}
    files = [*Path("cases").glob(f"{kind}.*"), *Path("runs", f"{kind}.finished").glob("*/*.yaml")]
    named = [model for model in KINDS[kind].models if model != "drafter"]
    flags = [*flags_for(named, server), *plugin_flags(kind)]
    cases = {str(file): archive.verify_case(file, flags, server) | {"kind": kind} for file in sorted(files)}
    return runs, cases


def pack(release, recorded):
    """From the current folder, with no owner, date or path of this machine."""
    Path("recorded.json").write_text(json.dumps(recorded), encoding="utf-8")
    for database in Path("runs").glob("*/run.sqlite"):
        with closing(sqlite3.connect(database, isolation_level=None)) as connection:
            connection.execute("VACUUM")
    files = [file for top in ("runs", "cases") for file in sorted(Path(top).rglob("*")) if file.is_file()]
    paths = (tempfile.gettempdir(), sys.prefix, str(CHECKOUT), str(HERE))
    with tarfile.open(HERE / "stored" / f"{release}.tar.xz", "x:xz", preset=9) as tar:
        for file in (*files, Path("recorded.json")):
            assert not any(path.encode() in file.read_bytes() for path in paths), file
            entry = tarfile.TarInfo(file.as_posix())
            entry.size = file.stat().st_size
            with file.open("rb") as content:
                tar.addfile(entry, content)


def record_archive(release):
    recorded = {"runs": {}, "cases": {}}
    with fresh() as server:
        shutil.rmtree("cases")  # The inputs' own, which are no work of the release.
        for kind in KINDS:
            record_runs(kind, server)
            runs, cases = read_back(kind, server)
            recorded["runs"] |= runs
            recorded["cases"] |= cases
        pack(release, recorded)


def record_interface():
    def save(name, found):
        text = json.dumps(found, indent=1, ensure_ascii=False)
        (HERE / "expected" / f"{name}.json").write_text(f"{text}\n", encoding="utf-8")

    def observe(name):
        with fresh() as server:
            return outputs.observe(name, server)

    words = manual.code_words(CHECKOUT)
    save("names", manual.shown_names({name: interface.describe(name) for name in interface.public_names()}, words))
    save("commands", manual.shown_flags({name: interface.help_of(name) for name in interface.commands()}, words))
    save("outputs", manual.shown_keys({name: observe(name) for name in outputs.COMMANDS}, words))


def main():
    release = archive.RELEASES[-1]
    head = subprocess.run(["git", "-C", CHECKOUT, "rev-parse", "HEAD"], capture_output=True, text=True)
    if not head.stdout.startswith(release):
        sys.exit(f"attrition was imported from {CHECKOUT}, which is not a checkout of {release}")
    os.environ.pop("OPENAI_API_KEY", None)
    if not (HERE / "stored" / f"{release}.tar.xz").exists():
        record_archive(release)
    record_interface()


if __name__ == "__main__":
    main()
