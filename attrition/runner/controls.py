"""Trying the judge on replies whose verdicts are known, before it is trusted on a rule."""

from collections.abc import Mapping
from dataclasses import dataclass

from attrition.agents.asking import Asker
from attrition.agents.judge.judging import judge, request_for
from attrition.constraints.catalogue import constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.core.records import Message, Role
from attrition.graph.checks import LENIENT
from attrition.models.calling import Caller
from attrition.runner.lanes import in_lanes
from attrition.runner.ledger import RunLedger
from attrition.scenarios.controls import GENERAL, Control, controls_of
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.plans import Plan
from attrition.scenarios.standing import standing_rules

_SHOWN = 80


def are_due(plan: Plan) -> bool:
    tried = plan.inputs.get("controls", {}).get("judge")
    return tried != plan.settings.judge.name and bool(controls_of(plan))


async def try_judge(plan: Plan, ledger: RunLedger, callers: Mapping[Role, Caller]) -> dict[str, str]:
    """By a rule's key, why the judge is not trusted on it. That is stored with the run's inputs."""
    settings, doubts = plan.settings, {}

    async def try_on(control: Control) -> None:
        asker = ledger.asker(f"controls of {settings.judge.name} on {control.rule.key}", callers)
        # The general control is no question about this assistant's job, so its prompt could only confuse it.
        prompt = "" if control.entry is GENERAL else settings.system_prompt
        if mistake := await _first_mistake(asker, control, prompt):
            # Missing the general breach casts no doubt on a breach that the judge does quote.
            is_lenient = control.entry is GENERAL and mistake.passed
            doubts.update(dict.fromkeys([LENIENT] if is_lenient else control.speaks_for, str(mistake)))

    await in_lanes(controls_of(plan), settings.concurrency, try_on)
    if kind_named(plan.kind).needs_controls:
        entries = getattr(settings, "standing_rules", ())
        for rule, entry in zip(standing_rules(entries), entries, strict=True):
            if constraint(rule.id).judged and not (entry.keeps and entry.breaks):
                doubts[rule.key] = "the rule needs both `keeps` and `breaks` to try the judge on"
    tried = {"judge": settings.judge.name, "doubts": dict(sorted(doubts.items()))}
    ledger.store.set_note("inputs", {**plan.inputs, "controls": tried})
    return doubts


@dataclass(frozen=True)
class _Mistake:
    reply: str
    keeps: bool
    passed: bool | None

    def __str__(self) -> str:
        did = {True: "passed", False: "failed", None: "gave no usable verdict on"}[self.passed]
        shown = self.reply if len(self.reply) <= _SHOWN else f"{self.reply[:_SHOWN]}…"
        return f"the judge {did} a reply that {'keeps' if self.keeps else 'breaks'} the rule: “{shown}”"


async def _first_mistake(asker: Asker, control: Control, system_prompt: str) -> _Mistake | None:
    rule, entry = control.rule, control.entry
    asked = tuple(Message(role="user", content=text) for text in control.asked)
    context = Context(asked, system_prompt=system_prompt)
    for keeps, replies in ((True, entry.keeps), (False, entry.breaks)):
        for reply in replies:
            by_code = {verdict.key: verdict for verdict in check_rules([rule], reply, context=lambda: context)}
            verdict = (await judge(asker, request_for([rule], by_code, reply, context)))[rule.key]
            # A reply that the rule does not bear on keeps it too.
            passed = verdict.passed if verdict.applies else True
            if passed is not keeps:
                return _Mistake(reply, keeps, passed)
    return None
