"""CELLO as a kind of run."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.registry import register
from attrition.scenarios.cello.loading import files_in, load_samples
from attrition.scenarios.cello.metrics import METRICS
from attrition.scenarios.cello.sample import CelloSample
from attrition.scenarios.cello.script import CelloScript
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import RunSettings

_SETTINGS_THAT_APPLY = (
    *("assistant", "system_prompt", "system_prompt_file", "sessions", "seed", "plugins", "plugin_timeout"),
    *("concurrency", "workers", "scheduler", "max_tokens_total", "max_cost"),
)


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
        plan = plan.departing(f"{len(samples)} of {len(every)} samples" * (len(samples) < len(every)))
        return plan.reading(files_in(data, "sample") if data else ())


def _spread(samples: Sequence[CelloSample], count: int) -> list[CelloSample]:
    """The first sample of each file, then the second, and so on, until there are `count`."""
    places: dict[str, Iterator[int]] = defaultdict(itertools.count)
    ranked = sorted((next(places[sample.file]), index) for index, sample in enumerate(samples))
    return [samples[index] for index in sorted(index for _, index in ranked[:count])]
