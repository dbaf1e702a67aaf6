"""Scored sessions, from a run or from a folder of EvolIF eval files."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from attrition.core.records import EndReason, Session
from attrition.scoring.kinds import EVAL
from attrition.store.reader import Run


@dataclass(frozen=True)
class Results:
    path: Path
    run: Run | None = None
    """None for an eval folder."""
    read_evals: Callable[[], Iterator[Session]] = lambda: iter(())

    @property
    def kind(self) -> str:
        return self.run.manifest.kind if self.run else EVAL

    def sessions(self) -> Iterator[Session]:
        """One at a time, so that a large run need not fit in memory."""
        return self.run.sessions() if self.run else self.read_evals()

    def ends(self) -> dict[int, EndReason]:
        return self.run.ends() if self.run else {session.number: session.end for session in self.sessions()}
