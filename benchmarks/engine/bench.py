"""Running each client as a process of its own against the one server, and reading what it cost."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import attrition

HERE = Path(__file__).resolve().parent
INSPECT_VENV = HERE.parent / ".inspect-venv"
INSPECT_PYTHON = INSPECT_VENV / "bin" / "python"
INSPECT_PACKAGES = ("inspect-ai==0.3.298", "openai")


@dataclass(frozen=True)
class Load:
    sessions: int
    turns: int
    concurrency: int
    latency: float = 0
    patience: int = 0


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    peak_bytes: int
    disk_bytes: int
    output: str
    calls: int
    rewritten_histories: int
    fingerprint: int


def install_inspect():
    installed = INSPECT_VENV / "installed"
    if not (installed.is_file() and installed.read_text() == " ".join(INSPECT_PACKAGES)):
        print(f"Installing {INSPECT_PACKAGES[0]} in {INSPECT_VENV}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", INSPECT_VENV], check=True)
        subprocess.run([INSPECT_PYTHON, "-m", "pip", "install", "-q", *INSPECT_PACKAGES], check=True, stdout=sys.stderr)
        installed.write_text(" ".join(INSPECT_PACKAGES))


class Bench:
    def __init__(self, folder, port):
        self._folder, self._port = folder, port
        self.out = folder / "out"
        self.messages = {}
        """For each load, the user's messages as Attrition sent them."""
        self._fingerprints = {}

    def url(self, latency):
        return f"http://127.0.0.1:{self._port}/{latency}/v1"

    def play(self, client, load):
        """Attrition must play a load first, because the others send its messages."""
        cost = self._attrition(load) if client == "attrition" else self._other(client, load)
        if self._fingerprints.setdefault(load, cost.fingerprint) != cost.fingerprint:
            sys.exit(f"{client} did not send the same requests as the first run of {load}")
        return cost

    def turns_played(self, load):
        return sum(map(len, self.messages[load]))

    def _attrition(self, load):
        cost = self.measure(
            *(sys.executable, "-m", "attrition", "run", "--json", "--out", self.out),
            *("--model", "benchmark", "--base-url", self.url(load.latency), "--patience", load.patience),
            *("--sessions", load.sessions, "--max-turns", load.turns, "--concurrency", load.concurrency),
        )
        if load not in self.messages:
            with attrition.open_run(self.out) as run:
                self.messages[load] = [[turn.user_message for turn in session.turns] for session in run.sessions()]
        if not load.patience and self.turns_played(load) != load.sessions * load.turns:
            sys.exit(f"only {self.turns_played(load)} turns of {load} were played")
        return cost

    def _other(self, client, load):
        script = self._folder / "messages.json"
        script.write_text(json.dumps(self.messages[load]))
        python = INSPECT_PYTHON if client == "inspect" else sys.executable
        program = HERE / f"{client}_client.py"
        return self.measure(python, "-P", program, self.url(load.latency), script, load.concurrency, self.out)

    def measure(self, *command):
        shutil.rmtree(self.out, ignore_errors=True)
        # No key, proxy, tracing switch or telemetry hook of the caller's reaches a client.
        environment = {"HOME": str(self._folder), "PATH": os.defpath, "LANG": "C.UTF-8"}
        environment["PYTHONPATH"] = str(HERE.parents[1])
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
            started = time.perf_counter()
            with subprocess.Popen(
                list(map(str, command)), stdout=output, stderr=errors, env=environment, cwd=self._folder
            ) as process:
                _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - started
            output.seek(0)
            errors.seek(0)
            if status:
                sys.exit(f"{' '.join(process.args)} failed:\n{errors.read()[-3000:]}")
            peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
            disk = sum(file.stat().st_size for file in self.out.rglob("*") if file.is_file())
            return Cost(wall, usage.ru_utime + usage.ru_stime, peak, disk, output.read(), **self._tally())

    def _tally(self):
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", "/tally")
            return json.load(connection.getresponse())


@contextmanager
def open_bench():
    command = [sys.executable, "-P", HERE / "server.py"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server,
    ):
        yield Bench(Path(folder), int(server.stdout.readline()))
