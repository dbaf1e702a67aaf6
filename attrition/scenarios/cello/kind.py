"""CELLO as a kind of run. A session is one sample: its earlier turns as given history, then one graded turn."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.records import EndReason, Message, Session, Verdict
from attrition.core.registry import register
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.cello.grading.rubric import VERDICT_KEYS
from attrition.scenarios.cello.loading import files_in, load_samples
from attrition.scenarios.cello.metrics import METRICS
from attrition.scenarios.cello.sample import CelloSample, stored_samples
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import RunSettings

_SETTINGS_THAT_APPLY = (
    *("assistant", "system_prompt", "system_prompt_file", "sessions", "seed", "plugins", "plugin_timeout"),
    *("concurrency", "workers", "scheduler", "max_tokens_total", "max_cost"),
)


class CelloScript(ScenarioScript):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self.samples = stored_samples(plan.inputs)

    def sessions(self) -> range:
        return range(len(self.samples))

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        sample = self.samples[session]
        history = [
            message
            for asked, answered in sample.history
            for message in (Message(role="user", content=asked), Message(role="assistant", content=answered))
        ]
        return Opening(history=history, data={"file": sample.file, "sample": sample.id})

    def topic(self, step: Step) -> None:
        sample = self.samples[step.state.session]
        step.instruct(topic=sample.id, title=f"{sample.file}: {sample.id}", move="new")

    async def synthesis(self, step: Step) -> str:
        return self.samples[step.state.session].instruction

    async def check(self, step: Step) -> Sequence[Verdict]:
        sample = self.samples[step.state.session]
        # A typed message may not ask for what the sample checks, so its answer is graded but cannot fail.
        as_asked = step.state.typed in (None, sample.instruction)
        return [
            Verdict(
                key=VERDICT_KEYS[criterion],
                group=VERDICT_KEYS[criterion],
                score=grade.score,
                passed=bool(step.answer) and grade.passed if as_asked else None,
                evidence=grade.evidence if step.answer else f"the answer is empty; {grade.evidence}",
            )
            for criterion, grade in sample.grades(step.answer).items()
        ]

    def ending(self, step: Step) -> tuple[EndReason, str]:
        return EndReason.FINISHED, ""


@register
class Cello(Kind):
    id = "cello"
    Script = CelloScript
    misplaced = "has no part in a CELLO run, which sends each sample once as written and grades it by rule"
    metrics = METRICS
    plots = ("group",)

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any], data: Path | None = None) -> Plan:
        plan = super().plan(scenario, options)
        given = plan.settings.model_fields_set
        for name in RunSettings.model_fields:
            if name in given and name not in _SETTINGS_THAT_APPLY:
                setting = f"a {name} model" if name in ("user", "judge") else name
                raise InputError(f"{plan.where(name)}{setting} {cls.misplaced}")
        every = load_samples(data)
        samples = _spread(every, plan.settings.sessions) if "sessions" in given else every
        inputs = {"samples": [sample.model_dump(mode="json") for sample in samples]}
        plan = replace(plan, inputs=inputs).changing(sessions=len(samples), max_turns=1, patience=0)
        if len(samples) < len(every):
            plan = plan.departing(f"{len(samples)} of {len(every)} samples")
        return plan.reading(files_in(data, "sample") if data else ())


def _spread(samples: Sequence[CelloSample], count: int) -> list[CelloSample]:
    """The first sample of each file, then the second, and so on, until there are `count`."""
    places: dict[str, Iterator[int]] = defaultdict(itertools.count)
    ranked = sorted((next(places[sample.file]), index) for index, sample in enumerate(samples))
    return [samples[index] for index in sorted(index for _, index in ranked[:count])]
