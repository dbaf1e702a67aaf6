"""CEL expressions about a call.

They run in a process of their own, since nothing else can stop the library's native code at a time limit.
"""

import atexit
import json
import re
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Annotated

from pydantic import AfterValidator, Field

from attrition.core.errors import AttritionError
from attrition.core.records import Json

TIME_LIMIT = 1.0
"""CPU seconds for one expression on one call."""
_STATUS = re.compile(r"^(?:[A-Z_]+: )+| \[[A-Z_]+\]\s*$| \(in container ''\)")
_PLACE = re.compile(r"<input>:(\d+):(\d+): (.*)")


class ExpressionError(ValueError):
    """It does not compile, or has no value for this call."""


class _Evaluator:
    """The process is started when it is first needed, and again after it has been stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = Lock()

    def ask(self, source: str, variables: Mapping[str, Json] | None) -> bool:
        request = json.dumps([source, variables]).encode() + b"\n"
        with self._lock:
            line = b""
            try:
                line = self._exchange(request)
            finally:
                if not line:  # After an interruption too, or this request's answer would go to the next.
                    self.stop()
        if not line:
            raise ExpressionError(f"it took more than {TIME_LIMIT:g} s")
        if isinstance(answer := json.loads(line), str):
            raise ExpressionError(_in_one_line(answer))
        return bool(answer)

    def _exchange(self, request: bytes) -> bytes:
        if self._process and self._process.poll() is not None:
            self.stop()
        is_new = self._process is None
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("evaluator.py"), str(TIME_LIMIT)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C lets the turns under way finish, and they still need it.
        )
        assert process.stdin and process.stdout
        if is_new and not process.stdout.readline():
            raise AttritionError("rules on calls need the package cel-expr-python, which did not load; reinstall it")
        process.stdin.write(request)
        process.stdin.flush()
        return process.stdout.readline()

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(BrokenPipeError), process:
                process.kill()


_evaluator = _Evaluator()
atexit.register(_evaluator.stop)


def _in_one_line(error: str) -> str:
    """The library adds status codes, and draws the source under each error."""
    first = _STATUS.sub("", error.partition("\n")[0])
    if place := _PLACE.fullmatch(first):
        line = f"line {place[1]}, " if place[1] != "1" else ""
        return f"{place[3]} (at {line}column {place[2]} of the expression)"
    return first.replace("Iteration budget exceeded", "its loops took more than 10,000 steps")[:300]


def holds(source: str, variables: Mapping[str, Json]) -> bool:
    """Each `result` in `before` is given as text, which is parsed if it is JSON."""
    return _evaluator.ask(source, variables)


@lru_cache(maxsize=1024)
def _compiles(source: str) -> str:
    _evaluator.ask(source, None)
    return source


Expression = Annotated[str, Field(min_length=1, max_length=10_000), AfterValidator(_compiles)]
