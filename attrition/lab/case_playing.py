"""Playing cases on live models, within a number of calls."""

import logging
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from attrition.constraints.catalogue import constraint
from attrition.core.errors import IncompleteError, InputError
from attrition.core.records import Reply, Role, Session
from attrition.lab.cases import Case
from attrition.models.connecting import connect
from attrition.models.endpoints import Endpoint
from attrition.models.failures import BudgetSpent
from attrition.models.limits import Limits
from attrition.models.prices import cost_of, price_of
from attrition.models.targets.base import Request, Target
from attrition.runner.launching import check_can_play, play_in_memory
from attrition.scenarios.evolif.kind import Dialogs
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import RunSettings, Scenario, endpoints_of

_FOR_WHOLE_RUNS = {"workers": 1, "scheduler": None, "max_tokens_total": None, "max_cost": None}


@dataclass
class Meter:
    """Counts every call to every model, retries too."""

    most: int | None = None
    calls: int = 0
    costs: list[float | None] = field(default_factory=list)
    """Of each reply."""

    def __post_init__(self) -> None:
        if self.most is not None and self.most < 1:
            raise InputError("--max-calls must be at least 1")

    def can_afford(self, calls: int) -> bool:
        return self.most is None or self.calls + calls <= self.most

    def require(self, calls: int) -> None:
        if not self.can_afford(calls):
            raise BudgetSpent(f"{self.calls} of {self.most} calls are used, and the next try needs {calls}")


class Metered(Target):
    def __init__(self, target: Target, role: Role, endpoint: Endpoint, meter: Meter, limits: Limits) -> None:
        self._target, self._role, self._meter, self._limits = target, role, meter, limits
        self._price = price_of(endpoint)
        self.keeps_history, self.can_rewind = target.keeps_history, target.can_rewind

    async def reply(self, request: Request) -> Reply | str:
        self._meter.require(1)
        self._meter.calls += 1
        await self._limits.admit(self._role)
        reply = await self._target.reply(request)
        usage = reply.usage if isinstance(reply, Reply) else None
        self._meter.costs.append(cost_of(usage, self._price) if usage else None)
        return reply


def needs_judge(case: Case) -> bool:
    return constraint(case.last_rules()[case.rule].id).judged


def calls_for(case: Case) -> int:
    """For one try that goes well."""
    if not needs_judge(case):
        return len(case.turns)
    judged = (any(constraint(rule.id).judged for rule in rules) for rules in case.rules_by_turn())
    return len(case.turns) + sum(judged)


@dataclass(frozen=True)
class CasePlayer:
    plan: Plan[Any]
    targets: Mapping[Role, Target]
    meter: Meter
    prepaid: int = 0
    """How many of the calls its targets answer from a record."""

    @property
    def keeps_history(self) -> bool:
        return bool(self.targets["assistant"].keeps_history or self.plan.settings.assistant.keeps_history)

    async def play(self, case: Case) -> Session:
        (session,) = await self.play_together([case])
        return checked(session)

    async def play_together(self, cases: Sequence[Case]) -> list[Session]:
        """Cases with the same system prompt and standing rules, each in a new thread. Some may end incomplete."""
        self.meter.require(sum(map(calls_for, cases)) - self.prepaid)
        judge = any(map(needs_judge, cases))
        # Judged rules are still said, but a judge is paid only where one of them is being tested.
        standing = [
            entry.model_copy(update={"name": rule.key.removeprefix("standing:")})
            for entry, rule in zip(cases[0].standing_rules, cases[0].standing(), strict=True)
            if judge or not constraint(entry.id).judged
        ]
        update = {
            "system_prompt": cases[0].system_prompt,
            "standing_rules": tuple(standing),
            "skip_judged": not judge,
            "behaviours": {},
            "patience": 0,
            "max_turns": max(len(case.turns) for case in cases),
        }
        dialogs = {str(number): case.dialog().model_dump(mode="json") for number, case in enumerate(cases)}
        settings = _as_scenario(self.plan.settings).model_copy(update=update)
        plan = replace(self.plan, kind=Dialogs.id, settings=settings, inputs={"dialogs": dialogs})
        with await play_in_memory(plan, self.targets) as played:
            return list(played.sessions())


def _as_scenario(settings: RunSettings) -> Scenario:
    """Cases are played as dialogs, whatever kind of run they came from."""
    if type(settings) is Scenario:
        return settings
    return Scenario().model_copy(update={name: getattr(settings, name) for name in RunSettings.model_fields})


def checked(session: Session) -> Session:
    """An error is neither a pass nor a failure, so it stops the work."""
    if not session.end.complete:
        raise IncompleteError(session.detail or f"a try ended with {session.end}")
    return session


@asynccontextmanager
async def case_player(plan: Plan, meter: Meter, *, judge: bool) -> AsyncIterator[CasePlayer]:
    """Only the models that are needed are connected."""
    if judge and not plan.settings.judge.given:
        raise InputError("this rule can only be checked by a judge: give --judge-model")
    unused = {"user": Endpoint()} | ({} if judge else {"judge": Endpoint()})
    plan = plan.changing(**_FOR_WHOLE_RUNS, **unused)
    check_can_play(plan)
    endpoints = endpoints_of(plan.settings)
    # The rate limit is held here, because it must last from one try to the next.
    limits = Limits(endpoints)
    unlimited = {str(role): each.model_copy(update={"requests_per_minute": None}) for role, each in endpoints.items()}
    async with connect(endpoints, plan.objects) as targets:
        if targets["assistant"].keeps_history or endpoints["assistant"].keeps_history:
            logging.getLogger("attrition").warning(
                "The target keeps its own history, so each try is played from its first turn in a new thread."
            )
        metered: dict[Role, Target] = {
            role: Metered(each, role, endpoints[role], meter, limits) for role, each in targets.items()
        }
        yield CasePlayer(plan.changing(**unlimited), metered, meter)
