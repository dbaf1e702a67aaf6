"""The command in a process of its own, forked from one that has already imported the engine.

A test about how Python starts or ends, or of a command that does not load the engine, needs `command.cli_process`.
"""

import multiprocessing
import os
import runpy
import sys
import tempfile
from contextlib import chdir
from multiprocessing import forkserver
from pathlib import Path
from unittest.mock import patch

from tests.support.paths import ROOT

_BEFORE_ANY_TEST = dict(os.environ)


def _become_the_command(arguments, environment, streams, before):
    if before:
        before()
    os.environ.clear()
    os.environ.update(environment)
    sys.path[:0] = [os.getcwd(), *filter(None, environment.get("PYTHONPATH", "").split(os.pathsep))]
    sys.argv[1:] = arguments
    for descriptor, file in enumerate(streams, 1):
        os.dup2(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    runpy.run_module("attrition", run_name="__main__")


class Forked:
    """It has the current folder and environment, and the members of `subprocess.Popen` that tests use."""

    def __init__(self, *arguments, before=None):
        """`before` is called in the new process."""
        forkserver.set_forkserver_preload(["tests.support.preloaded"])
        with patch.dict(os.environ, _BEFORE_ANY_TEST, clear=True), chdir(ROOT):
            forkserver.ensure_running()
        self._folder = tempfile.TemporaryDirectory()
        self._streams = [Path(self._folder.name, name) for name in ("out", "err")]
        given = ([*map(str, arguments)], dict(os.environ), self._streams, before)
        self._process = multiprocessing.get_context("forkserver").Process(target=_become_the_command, args=given)
        self._process.start()

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self._process.kill()

    def communicate(self):
        self._process.join()
        return tuple(file.read_text() for file in self._streams)

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        if failure:
            self.kill()
        self._process.join()
        self._folder.cleanup()
