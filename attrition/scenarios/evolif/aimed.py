"""What both adversaries do alike: learn from earlier generations of sessions, and press on the probes that fail."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

from attrition.agents.adversary.pressing import pressure, tallied
from attrition.agents.behaviours.base import View
from attrition.agents.behaviours.probes.base import Probe
from attrition.core.records import EndReason, Json, Session
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.evolif.evolve import EvolveScript
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.trackers.proposals import Proposal

_UNAIMED_SHARE = 0.05
"""Turns left to the ordinary draw, for what the adversary cannot describe."""


class AimedScript(EvolveScript):
    """A session knows the earlier generations and its own turns, so concurrency changes nothing."""

    def __init__(self, plan: Plan[Scenario]) -> None:
        super().__init__(plan)
        self._snapshots: dict[int, dict[str, Json]] = {}
        self._probes = [behaviour for behaviour in self.behaviours if isinstance(behaviour, Probe)]

    def learnt_from(self, generation: Sequence[Session]) -> Json:
        """The `learnt` that these sessions began with, plus their own turns."""
        raise NotImplementedError

    def aim(self, step: Step, rng: Random | None) -> Proposal | None:
        """Called before every turn, with `rng` if the turn is the adversary's to choose."""
        raise NotImplementedError

    @cached_property
    def _generations(self) -> list[range]:
        """They double up to `generation_size`, so that few sessions are played knowing nothing."""
        found: list[range] = []
        start, size = 0, 1
        while start < self.settings.sessions:
            found.append(range(start, min(start + size, self.settings.sessions)))
            start, size = start + size, min(2 * size, self.settings.generation_size)
        return found

    def generations(self) -> Sequence[Sequence[int]]:
        return self._generations

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        opening = super().open(session, read)
        generation = bisect_right(self._generations, session, key=lambda sessions: sessions.start) - 1
        if generation not in self._snapshots:
            # Complete sessions never change, so this only saves reading them again.
            parents = [read(number) for number in (self._generations[generation - 1] if generation else ())]
            snapshot = {"learnt": self.learnt_from(parents)}
            if self._probes:
                before = parents[0].data.get("probed", {}) if parents else {}
                snapshot["probed"] = tallied(before, (turn for parent in parents for turn in parent.turns))
            self._snapshots = {generation: snapshot}
        return replace(opening, data={**opening.data, "generation": generation, **self._snapshots[generation]})

    def topic(self, step: Step) -> None:
        rng = step.fresh_rng("wish")
        free = not step.proposal.leads and self.change_is_due(step) and rng.random() >= _UNAIMED_SHARE
        if (aim := self.aim(step, rng if free else None)) is not None:
            step.note(aim=aim.model_dump(mode="json", exclude_defaults=True))
        super().topic(step)

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        """This comes between a turn's verdicts and the next turn's behaviours, so the probes are steered from here."""
        if self._probes:
            self._press(step)
        return super().ending(step)

    def _press(self, step: Step) -> None:
        state, turns, rng = step.state, step.turns, step.fresh_rng("pressure")
        view = View(state.session, state.turn + 1, rng, {}, turns, None, {}, None, state.data, state.memory)
        stock = {each.id: each.stock(replace(view, state=state.behaviours.get(each.id, {}))) for each in self._probes}
        tally = tallied((state.data | state.memory).get("probed", {}), turns[-1:])
        last_chance = turns[-1].patience == 1 < self.settings.patience
        aim = pressure(tally, stock, turns, rng, max_turns=self.settings.max_turns, last_chance=last_chance)
        step.remember(probed=tally, pressure=aim)

    def wish(self, step: Step) -> Proposal:
        aim = step.state.turn_data.get("aim")
        return Proposal.model_validate(aim) if aim else step.proposal
