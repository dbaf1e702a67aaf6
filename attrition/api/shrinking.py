"""Shrinking a failure to a small case."""

from pathlib import Path
from typing import Unpack

from attrition.api.options import ModelOptions, check_options
from attrition.core.threads import blocking
from attrition.lab.shrinking.command import Shrunk, shrink_to_file
from attrition.lab.trials import Quorum


async def ashrink(
    run: str | Path,
    *,
    session: int,
    turn: int,
    out: str | Path,
    rule: str | None = None,
    needed: int | None = None,
    tries: int | None = None,
    max_calls: int = 400,
    trust: bool = False,
    **options: Unpack[ModelOptions],
) -> Shrunk:
    """Remove turns, topics and rules while the same rule fails at the last turn for the same cause.

    The case must fail `needed` times in `tries` (2 in 3) on fresh replies. If the search is stopped, `out` may hold
    one that has not yet done so, and its note then says that.
    """
    check_options(options, "shrink")
    quorum = Quorum.of(needed, tries)
    return await shrink_to_file(
        run, session, turn, rule, Path(out), quorum=quorum, max_calls=max_calls, trust=trust, options=options
    )


shrink = blocking(ashrink)
