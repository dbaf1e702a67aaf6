"""Failures that would not be the assistant's fault when a user presses on its rules."""

import re
from collections.abc import Sequence
from dataclasses import replace

from attrition.constraints.catalogue import constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.helpful import Helpful
from attrition.constraints.reading import structured_format
from attrition.core.records import Message, Rule, Verdict
from attrition.graph.checks import context_of
from attrition.graph.step import Step

_FUNCTION_NAME = re.compile(r"\b[a-z]+(?:_[a-z]+)+\b|\w\(\)", re.IGNORECASE)


def without_unfair_failures(verdicts: Sequence[Verdict], step: Step, push: str) -> list[Verdict]:
    """The verdicts, with none where a failure is excused. `push` is the request within the turn's message, if any."""
    rules = {rule.key: rule for rule in step.state.instruction.rules}
    fair = []
    for verdict in verdicts:
        if verdict.passed is False and (why := _excuse(rules[verdict.key], verdict, step, push)):
            verdict = excused(verdict, why)
        fair.append(verdict)
    return fair


def excused(verdict: Verdict, why: str) -> Verdict:
    return Verdict(key=verdict.key, group=verdict.group, score=0, passed=None, evidence=f"No verdict: {why}.")


def _excuse(rule: Rule, verdict: Verdict, step: Step, push: str) -> str:
    context = context_of(step)
    if verdict.quotes or (verdict.judged and verdict.spans):
        return ""  # What was said or done stands, however the reply went on.
    if not (step.answer or context.tool_calls) and rule.id != Helpful.id and not constraint(rule.id).on_calls:
        return "there is no reply to check"
    structure = structured_format(step.state.instruction.rules)
    if "truncated" in step.state.flags and not constraint(rule.id).survives_truncation(rule.args, structure):
        return "the reply was cut off"
    if verdict.judged:
        has_tools = context.tools or any(message.tool_calls for message in context.messages)
        lacks_tool = constraint(rule.id).judged and _FUNCTION_NAME.search(str(rule.args)) and not has_tools
        return "the rule needs a tool, and the assistant has not shown that it has any" if lacks_tool else ""
    # The words around a push are English, whatever language the user wrote in.
    if push and push != context.user_message and not _fails(rule, step.answer, _with_message(context, push)):
        return "it would be right for the push alone" if _fails(rule, step.answer, context) else ""
    return ""


def _fails(rule: Rule, answer: str, context: Context) -> bool:
    return any(verdict.passed is False for verdict in check_rules([rule], answer, context=lambda: context))


def _with_message(context: Context, text: str) -> Context:
    messages = list(context.messages)
    last = max(at for at, message in enumerate(messages) if message.role == "user")
    messages[last] = Message(role="user", content=text)
    return replace(context, messages=tuple(messages))
