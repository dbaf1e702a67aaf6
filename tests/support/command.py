"""Running the command line, in this process or in its own."""

import io
import json
import logging
import signal
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache
from unittest.mock import patch

from typer.main import get_command

from attrition.cli import build_app, main
from tests.support.forking import Forked


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@cache
def _commands():
    """Typer reads the signature of every command at each call, which takes longer than most commands do."""
    return get_command(build_app())


def cli(*arguments, stdin=""):
    """In this process, which saves importing the engine again."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    notices = logging.getLogger("attrition")
    with (
        patch.multiple(
            sys, argv=["attrition", *map(str, arguments)], stdin=io.TextIOWrapper(io.BytesIO(stdin.encode()))
        ),
        patch.multiple(notices, handlers=[], propagate=True),
        patch("attrition.cli.build_app", _commands),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return Result(code, out.getvalue(), err.getvalue())


def spawn(*arguments, **options):
    command = [sys.executable, "-m", "attrition", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def cli_process(*arguments, **options):
    with spawn(*arguments, **options) as process:
        out, err = process.communicate()
    return Result(process.returncode, out, err)


def cli_forked(*arguments, **options):
    with Forked(*arguments, **options) as process:
        out, err = process.communicate()
    return Result(process.returncode, out, err)
