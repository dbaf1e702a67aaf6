"""How far a run has got."""

from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Progress:
    sessions: int
    completed: int
    turns: int
    """Those played since this stretch of the run began."""
    passed: int
    # Two are equal when as much has been played, whatever it cost.
    tokens: int = field(default=0, compare=False)
    """In and out, for every model, over the whole run."""
    cost: float | None = field(default=None, compare=False)
    """None if a part of it is unknown."""
    seconds_left: float | None = field(default=None, compare=False)
    """A guess from the pace so far. None until a turn has been played."""
    calls: int = field(default=0, compare=False)
    """To every model, over the whole run."""


OnProgress = Callable[[Progress], None]
