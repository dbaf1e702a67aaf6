"""What a release did, and how today's behaviour is held against it: nothing may go, and anything may be added."""

import json
import math
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent


@cache
def expected(name):
    return json.loads((HERE / "expected" / f"{name}.json").read_text(encoding="utf-8"))


def lost(then, now, path=""):
    """Each thing in `then` that `now` lacks or has changed. Mappings may have gained keys; lists may not grow."""
    if isinstance(then, dict) and isinstance(now, dict):
        gone = [f"{path}/{key} is gone" for key in then if key not in now]
        return gone + [loss for key in then if key in now for loss in lost(then[key], now[key], f"{path}/{key}")]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [loss for at, pair in enumerate(zip(then, now, strict=True)) for loss in lost(*pair, f"{path}/{at}")]
    if isinstance(then, float) and isinstance(now, int | float) and math.isclose(then, now, abs_tol=1e-9):
        return []
    return [] if then == now else [f"{path} was {then!r}, and is {now!r}"]


def assert_kept(then, now):
    __tracebackhide__ = True
    if losses := lost(then, json.loads(json.dumps(now))):
        raise AssertionError("\n".join(losses[:10]))


def as_set(members):
    """A mapping, so that it may gain members."""
    return dict.fromkeys(sorted(members), True)
