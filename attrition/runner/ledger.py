"""A run's one store and one budget. Every call goes through them, in a session or outside one."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from attrition.agents.asking import Asker
from attrition.core.records import EndReason, Role
from attrition.graph.journal import Journal
from attrition.graph.script import Script
from attrition.graph.state import State
from attrition.graph.step import LiveSession, Step
from attrition.models.calling import Caller
from attrition.models.limits import Limits, Spending
from attrition.runner.progress import OnProgress, Progress
from attrition.scenarios.settings import RunSettings, endpoints_of
from attrition.store.reader import Run, tables_of
from attrition.store.rows import NOT_MODELS, CallRow, Rows
from attrition.store.writer import Store


def limits_left(run: Run, settings: RunSettings) -> Limits:
    """The limits that the settings give, less what the run has spent."""
    limits = Limits(endpoints_of(settings), settings.budget)
    limits.spend(map(Spending._make, tables_of(run).spendings()))
    return limits


def spendings_in(calls: Iterable[CallRow]) -> Iterator[Spending]:
    for call in calls:
        if call.role not in NOT_MODELS:
            yield Spending(call.role, 1, call.input_tokens, call.output_tokens, call.cost)


class RunLedger:
    def __init__(self, store: Store, settings: RunSettings, on_progress: OnProgress | None = None) -> None:
        self.store, self.limits = store, limits_left(store, settings)
        self._on_progress, self._progress = on_progress, Progress(0, 0, 0, 0)
        self._script = Script()
        self._script.settings = settings

    async def admit(self, role: Role, session: int) -> None:
        await self.limits.admit(role, session)

    async def write(self, rows: Rows) -> None:
        self.store.write(rows)
        if rows.calls or rows.status:
            self.limits.spend(spendings_in(rows.calls))
            self.limits.release(rows.session)
        if rows.calls and rows.session < 0:  # A trial moves no session on, so only what is spent shows that it goes on.
            self.report(self._progress)

    def report(self, progress: Progress) -> None:
        """Tell whoever follows the run, and add what it has spent."""
        self._progress, spent = progress, self.limits
        if self._on_progress:
            self._on_progress(replace(progress, calls=spent.calls, tokens=spent.tokens, cost=spent.cost))

    def asker(self, name: str, callers: Mapping[Role, Caller]) -> Asker:
        """For calls outside any conversation. They are stored under `name`, so the same calls again cost nothing."""
        rows = tables_of(self.store).rows(self.store.trial(name, end=EndReason.FINISHED))
        return Step(LiveSession(self._script, Journal(rows, self), callers), State(session=rows.session), "ask")
