"""`limits` as a kind of run. Its questions are trials. Each ability has one session, which keeps what was found."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from attrition.core.errors import InputError, suggestion
from attrition.core.records import Json, Session
from attrition.core.registry import register
from attrition.core.settings import Whole
from attrition.memory.abilities import KIND, WORDS, Ability, limit_in, limits_in
from attrition.memory.search import Result
from attrition.models.endpoints import Endpoint
from attrition.scenarios.glossary import Facts, Glossary
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import RunSettings, as_list
from attrition.scoring.metrics import Label, MetricSet, Table, Terms


def _abilities(written: Any) -> Any:
    if not isinstance(written := as_list(written), list | tuple):
        return written
    names = {name.lower().replace("-", "_") for each in written for name in as_list(str(each))}
    known = [ability.value for ability in Ability]
    if unknown := sorted(names.difference(known)):
        raise ValueError(f"there is no ability {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return [name for name in known if name in names] or known


class LimitSettings(RunSettings):
    up_to: Whole = Field(32_000, ge=200, le=1_000_000)
    only: Annotated[tuple[Ability, ...], BeforeValidator(_abilities)] = tuple(Ability)


def _terms(session: Session) -> Terms:
    limit = limit_in(session.data)
    if limit is None or (limit.result == Result.INCONCLUSIVE and not limit.holds):
        return {}
    return {limit.ability.value: (limit.holds, 1)}


def _tables(sessions: Iterable[Session], inputs: Mapping[str, object]) -> list[Table]:
    rows = [
        [
            limit.ability.value,
            limit.result.value,
            limit.holds,
            limit.fails,
            limit.unit,
            limit.cause or "",
            limit.case or "",
        ]
        for limit in limits_in(sessions)
    ]
    return [Table("Limits", ("Ability", "Result", "Holds", "Fails", "Unit", "Cause", "Case"), rows)]


class _Words(Glossary):
    def about_session(self, data: Mapping[str, Json]) -> Facts:
        limit = limit_in(data)
        return [("Ability", limit.ability.value), ("Finding", limit.sentence)] if limit else []


@register
class Measuring(Kind):
    id = KIND
    Settings = LimitSettings
    Script = ScenarioScript
    Words = _Words
    misplaced = "does not apply to limits, which writes its own messages and needs no judge"
    metrics = MetricSet(
        {
            ability.value: Label(words.title, f"{words.noun}s that held", is_rate=False, is_whole=True)
            for ability, words in WORDS.items()
        },
        _terms,
        tables=_tables,
        optional=True,
    )
    plots = ()
    keeps_examples = True

    @classmethod
    def is_aimed(cls, session: Session) -> bool:
        return True

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[LimitSettings]:
        plan = super().plan(scenario, options)
        if plan.settings.behaviours:
            raise InputError(f"{plan.where('behaviours')}behaviours {cls.misplaced}")
        alone = {"user": Endpoint(), "judge": Endpoint(), "workers": 1, "scheduler": None}
        return replace(plan.changing(sessions=len(plan.settings.only), patience=0, **alone), deviations=(KIND,))
