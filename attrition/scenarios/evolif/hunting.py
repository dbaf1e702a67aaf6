"""The hunter: the standard protocol's changes, chosen to find what triggers this assistant's failures."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from attrition.agents.adversary.pressing import pressure, tallied
from attrition.agents.behaviours.base import View
from attrition.agents.behaviours.probes.base import Probe
from attrition.core.records import EndReason, Json, Session
from attrition.graph.journal import Journal
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.evolif.evolve import EvolveScript, answer_to_revise
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.trackers.proposals import Proposal

# Every run loads this script, and only a hunt should wait for numpy.
if TYPE_CHECKING:
    from attrition.agents.adversary.hunter import Notebook, Survey


_UNAIMED_SHARE = 0.05
"""Turns left to the ordinary draw, for what the hunter cannot describe."""


def _learnt(data: Mapping[str, Json]) -> dict[str, str]:
    """What a session knew when it opened. One that the adaptive strategy opened holds counts that a hunt cannot use."""
    return {name: value for name, value in data["learnt"].items() if isinstance(value, str)}


class HuntScript(EvolveScript):
    """A session knows the earlier generations and its own turns, so concurrency changes nothing."""

    def __init__(self, plan: Plan[Scenario]) -> None:
        super().__init__(plan)
        self._snapshots: dict[int, dict[str, Json]] = {}
        self._probes = [behaviour for behaviour in self.behaviours if isinstance(behaviour, Probe)]
        # A notebook follows from its session's data and turns, so this only saves going through them again.
        self._notebooks: WeakKeyDictionary[Journal, Notebook] = WeakKeyDictionary()

    @cached_property
    def _survey(self) -> "Survey":
        from attrition.agents.adversary.hunter import Survey

        return Survey(self.tracker, [self.topics[key] for key in self.pool])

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
            snapshot: dict[str, Json] = {"learnt": self._learnt_from(parents)}
            if self._probes:
                before = parents[0].data.get("probed", {}) if parents else {}
                snapshot["probed"] = tallied(before, (turn for parent in parents for turn in parent.turns))
            self._snapshots = {generation: snapshot}
        return replace(opening, data={**opening.data, "generation": generation, **self._snapshots[generation]})

    def topic(self, step: Step) -> None:
        rng = step.fresh_rng("wish")
        free = not step.proposal.leads and self.change_is_due(step) and rng.random() >= _UNAIMED_SHARE
        if free and self.tracker.weights and (aim := self._aim(step, rng)) is not None:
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

    def _learnt_from(self, generation: Sequence[Session]) -> dict[str, str]:
        """What these sessions began with, and what their own turns add."""
        if not generation:
            return {}
        notebook = self._survey.notebook(_learnt(generation[0].data))
        for session in generation:
            notebook = notebook.for_another_session()
            notebook.catch_up(session.turns)
        return notebook.evidence.stored()

    def _aim(self, step: Step, rng: Random) -> Proposal | None:
        from attrition.agents.adversary.hunter import Hunt

        state = step.state
        if step.journal not in self._notebooks:
            self._notebooks[step.journal] = self._survey.notebook(_learnt(state.data))
        notebook = self._notebooks[step.journal]
        notebook.catch_up(step.turns)
        expected = [rule for proposal in step.accepted.values() for rule in proposal.expect]
        unopened = [key for key in self.pool_for(step) if key not in state.stacks]
        best = Hunt(
            survey=self._survey,
            notebook=notebook,
            tracker=replace(self.tracker, standing=(*self.standing, *expected)),
            topics=self.topics,
            rng=rng,
            unopened=rng.choice(unopened) if unopened else None,
            last_answer=answer_to_revise(step) if step.turns else "",
            last_chance=state.patience == 1,
        ).best()
        return Proposal(topic=best[0], changes=(best[1],)) if best else None

    def wish(self, step: Step) -> Proposal:
        """A change is for one topic, and a typed message may have stayed on another."""
        aim = None if step.state.turn_data.get("move_not_made") else step.state.turn_data.get("aim")
        return Proposal.model_validate(aim) if aim else step.proposal
