"""The process that runs CEL expressions. It reads a request from each line of its input, and answers with a line.

It is run by its path and imports nothing of Attrition's, so that it starts quickly.
"""

import json
import signal
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from cel_expr_python import cel
from cel_expr_python.ext import ext_bindings, ext_lists, ext_math, ext_optional, ext_strings

Type = cel.Type
_LARGEST_INT = 2**63 - 1


@cache
def _environment() -> cel.Env:
    record = Type.Map(Type.STRING, Type.DYN)
    variables = {
        "name": Type.STRING,
        "args": record,
        "before": Type.List(record),
        "said": Type.List(Type.STRING),
        "words": Type.STRING,
        "together": Type.INT,
    }
    # Standard CEL cannot add up a list, which a rule about a total needs.
    total = cel.Overload("list_sum", Type.DOUBLE, [Type.List(Type.DYN)], is_member=True, impl=_sum)
    extensions = [
        ext_bindings.ExtBindings(),
        ext_lists.ExtLists(),
        ext_math.ExtMath(),
        ext_optional.ExtOptional(),
        ext_strings.ExtStrings(),
    ]
    return cel.NewEnv(variables=variables, extensions=extensions, functions=[cel.FunctionDecl("sum", [total])])


def _sum(numbers: list[float]) -> float:
    return float(sum(numbers))


@lru_cache(maxsize=1024)
def _compiled(source: str) -> cel.Expression:
    expression = _environment().compile(source)
    if expression.return_type() not in (Type.BOOL, Type.DYN):
        raise ValueError(f"it gives {expression.return_type().name().lower()}, and must give true or false")
    return expression


def _whole_number(digits: str) -> float:
    return number if abs(number := int(digits)) <= _LARGEST_INT else float(digits)


@lru_cache(maxsize=4096)
def _parsed(text: str) -> Any:
    try:
        return text and json.loads(text, parse_int=_whole_number)
    except (ValueError, RecursionError):
        return text


def _value(source: str, variables: dict[str, Any] | None) -> bool:
    """Without variables, the expression is only compiled."""
    expression = _compiled(source)
    if variables is None:
        return True
    for call in variables["before"]:
        if "result" in call:
            call["result"] = _parsed(call["result"])
    result = expression.eval(data=variables)
    if result.type() == Type.ERROR:
        raise ValueError(result.plain_value())
    if result.type() != Type.BOOL:
        raise ValueError(f"it gave {result.type().name().lower()}, and must give true or false")
    return bool(result.plain_value())


def _within(seconds: float, work: Callable[[], bool]) -> bool:
    """The timer's signal ends this process. It counts CPU time, so a busy machine changes no verdict."""
    if sys.platform == "win32":
        return work()
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _answer(line: bytes, seconds: float) -> bool | str:
    """The expression's value, or the error."""
    try:
        return _within(seconds, lambda: _value(*json.loads(line)))
    except Exception as error:
        return str(error) or type(error).__name__


if __name__ == "__main__":
    _environment()
    print("ready", flush=True)
    for request in sys.stdin.buffer:
        print(json.dumps(_answer(request, float(sys.argv[1]))), flush=True)
