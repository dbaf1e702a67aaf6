"""Running a record again, with no network."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from attrition.core.records import Record, Verdict
from attrition.core.threads import blocking
from attrition.core.version import simulator_version
from attrition.graph.replay import Divergence, divergence_in, recheck_session, replay_session
from attrition.graph.script import Script
from attrition.lab.trials import replay_trials
from attrition.runner.stored_plans import stored_plan, stored_settings
from attrition.scenarios.kinds import script_for
from attrition.store.reader import Run, open_run, reporting_damage, tables_of


class Replay(Record):
    sessions: int
    transitions: int
    trials: int
    """The conversations outside the sessions that went as recorded, such as tries of a case."""
    divergence: Divergence | None
    """The first one; replaying stops there."""
    other_version: bool
    """Whether another version of Attrition played any turn. Those are not run again: their replies are rechecked."""
    skipped: int
    """Of those turns, the ones where the judge's verdicts could not be rechecked."""


class ChangedVerdict(Record):
    session: int
    turn: int
    key: str
    old: Verdict | None
    new: Verdict | None


class Recheck(Record):
    turns: int
    changed: tuple[ChangedVerdict, ...]
    skipped: int
    """Turns where the judge's verdicts could not be rechecked, since today's question has no recorded answer."""


class _Scripts:
    """The script for each stretch of a forked session: its ancestors', and then its own."""

    def __init__(self, run: Run, plugins: Sequence[str | Path]) -> None:
        plan, manifest = stored_plan(run, plugins), run.manifest
        earlier = [replace(plan, settings=stored_settings(run, ancestor.settings)) for ancestor in manifest.lineage]
        self._scripts = [script_for(each) for each in (*earlier, plan)]
        self.plan = plan
        self._forks = [ancestor.turn for ancestor in manifest.lineage]
        self._versions = [*(ancestor.simulator for ancestor in manifest.lineage), manifest.simulator]

    def _stretch(self, turn: int) -> int:
        return max((index + 1 for index, fork in enumerate(self._forks) if fork <= turn), default=0)

    def at_turn(self, turn: int) -> Script:
        return self._scripts[self._stretch(turn)]

    def is_this_version(self, turn: int) -> bool:
        return self._versions[self._stretch(turn)] == simulator_version()

    def is_other_version(self, turn: int) -> bool:
        return not self.is_this_version(turn)


async def areplay(run: str | Path, *, session: int | None = None, plugins: Sequence[str | Path] = ()) -> Replay:
    """Run the graph again on the recorded replies, and compare every transition with the record.

    Where another version of Attrition played, walk the stored transitions and check the stored replies again.
    """
    sessions = transitions = trials = skipped = 0
    divergence, other_version = None, False
    with open_run(run) as stored:
        scripts = _Scripts(stored, plugins)
        for number in stored.ends() if session is None else [session]:
            record = tables_of(stored).rows(number)
            sessions += bool(record.transitions)
            transitions += len(record.transitions)
            stored.session(number)  # Damage is reported as such, not as a divergence.
            with reporting_damage(stored.path):
                if any(scripts.is_other_version(row.turn) for row in record.transitions):
                    other_version = True
                    async for turn in recheck_session(record, scripts.at_turn, scripts.is_other_version):
                        skipped += turn.skipped
                        divergence = divergence or divergence_in(number, turn)
                divergence = divergence or await replay_session(record, scripts.at_turn, scripts.is_this_version)
            if divergence:
                break
        if session is None and not (divergence or other_version):
            divergence = await replay_trials(stored, scripts.plan)
            trials = 0 if divergence else len(tables_of(stored).trials())
    return Replay(
        sessions=sessions,
        transitions=transitions,
        trials=trials,
        divergence=divergence,
        other_version=other_version,
        skipped=skipped,
    )


replay = blocking(areplay)


async def arecheck(run: str | Path, *, session: int | None = None, plugins: Sequence[str | Path] = ()) -> Recheck:
    """Apply today's checkers to the stored replies. The run is left as it is, and the judge is not asked again."""
    changed, turns, skipped = [], 0, 0
    with open_run(run) as stored, reporting_damage(stored.path):
        scripts = _Scripts(stored, plugins)
        for number in stored.ends() if session is None else [session]:
            async for turn in recheck_session(tables_of(stored).rows(number), scripts.at_turn):
                turns += 1
                skipped += turn.skipped
                for key in turn.changed_keys():
                    old, new = turn.old.get(key), turn.new.get(key)
                    changed.append(ChangedVerdict(session=number, turn=turn.number, key=key, old=old, new=new))
    return Recheck(turns=turns, changed=tuple(changed), skipped=skipped)


recheck = blocking(arecheck)
