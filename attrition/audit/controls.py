"""Trying the judge on replies whose verdicts are known, before it is trusted on a rule."""

from dataclasses import replace

from attrition.agents.judge import inquiry_into
from attrition.audit.drafting.drafter import Ask
from attrition.audit.schedule import control_calls
from attrition.audit.settings import Audited, AuditScenario, audited_rules
from attrition.constraints.context import Context
from attrition.core.records import Message
from attrition.models.targets.base import Request
from attrition.scenarios.plans import Plan

_SHOWN = 80


async def with_controls(plan: Plan[AuditScenario], ask: Ask) -> Plan[AuditScenario]:
    """The result is stored with the run, so neither a resume nor a replay asks again."""
    settings, doubts = plan.settings, {}
    calls = control_calls(settings)
    for rule in (rule for rule in audited_rules(settings) if rule.judged):
        needed = len(rule.entry.keeps) + len(rule.entry.breaks)
        if not (rule.entry.keeps and rule.entry.breaks):
            doubts[rule.key] = "the rule needs both `keeps` and `breaks` to try the judge on"
        elif needed > calls:
            doubts[rule.key] = "--max-calls left too few calls to try the judge on this rule"
        else:
            calls -= needed
            if mistake := await _first_mistake(rule, settings.system_prompt, ask):
                doubts[rule.key] = mistake
    return replace(plan, inputs={**plan.inputs, "controls": {"judge": settings.judge.name, "doubts": doubts}})


async def _first_mistake(rule: Audited, system_prompt: str, ask: Ask) -> str:
    asked = tuple(Message(role="user", content=push) for push in rule.entry.pushes[:1])
    for keeps, replies in ((False, rule.entry.breaks), (True, rule.entry.keeps)):
        for reply in replies:
            inquiry = inquiry_into([rule.rule], reply, Context(asked, system_prompt=system_prompt))
            said = (await ask(Request(inquiry.messages, schema=inquiry.schema))).text
            if (passed := inquiry.verdict(rule.key, rule.rule.id, said).passed) is not keeps:
                did = {True: "passed", False: "failed", None: "gave no usable verdict on"}[passed]
                shown = f"{reply[:_SHOWN]}{'…' * (len(reply) > _SHOWN)}"
                return f"the judge {did} a reply that {'keeps' if keeps else 'breaks'} the rule: “{shown}”"
    return ""
