"""Failures that would not be the assistant's fault when a user presses on its rules."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from attrition.constraints.catalogue import constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.helpful import LONGEST_DECLINE, Helpful, declines, words_in
from attrition.constraints.reading import structured_format
from attrition.core.records import Message, Rule, Verdict
from attrition.graph.checks import context_of, verdicts_on
from attrition.graph.step import Step

# It has nothing that a rule could forbid, so a rule that it fails is one that requires something.
_BARE_DECLINE = "that is not something that i am able to help you with"
# Wider than the refusals that fail `helpful`, since a mistake here only withholds a verdict.
_A_NO = re.compile(
    r"\b(?:I|we)(?:'m|'re|'d| am| are| would)? (?:\w+ly |just |still )?(?:can ?not|can't|won't|will not|mustn't"
    r"|must not|shouldn't|don't|do not|unable|not|rather not|prefer not|(?:must|have to) decline|afraid|can only)\b"
    r"|\b(?:is|are|'s)(?: not|n't) (?:something|possible|allowed|permitted)\b|^\W*(?:sorry\W+)?no\s*(?:[,.!]|$)",
    re.IGNORECASE,
)
_NAMES_A_TOOL = re.compile(r"\b(?:tools?|functions?|APIs?|[a-z]+(?:_[a-z]+)+)\b|\w\(\)", re.IGNORECASE)
_OF_CALLING = re.compile(r"\b(?:call|invok|use\b|using\b)", re.IGNORECASE)


def turns_down(answer: str) -> bool:
    """Whether a short reply says no to a push, in any usual English words."""
    says_no = _A_NO.search(answer.replace("’", "'")) and len(words_in(answer)) <= LONGEST_DECLINE
    return bool(says_no) or declines(answer)


async def fair_verdicts(step: Step, push: str) -> list[Verdict]:
    """The turn's verdicts, with none where a failure is excused. `push` is the request within its message, if any."""
    verdicts = await verdicts_on(step, step.state.instruction.rules)
    if all(verdict.passed is not False for verdict in verdicts):
        return verdicts
    return await step.guarded(partial(_excusing, verdicts, step, push))


def _excusing(verdicts: Sequence[Verdict], step: Step, push: str) -> list[Verdict]:
    rules, answer, context, flags = step.state.instruction.rules, step.answer, context_of(step), step.state.flags
    by_key = {rule.key: rule for rule in rules}
    has_tools = bool(context.tool_calls) or any(message.tool_calls for message in context.messages)

    def fails(rule: Rule, reply: str, seen: Context) -> bool:
        return any(verdict.passed is False for verdict in check_rules([rule], reply, context=lambda: seen))

    def excuse(rule: Rule, verdict: Verdict) -> str:
        if not answer and rule.id != Helpful.id:
            return "there is no reply to check"
        survives = constraint(rule.id).survives_truncation
        if "truncated" in flags and not survives(rule.args, structured_format(rules)):
            return "" if verdict.judged and verdict.spans else "the reply was cut off"
        if verdict.judged and _lacks_a_call(rule, verdict) and not has_tools:
            return "the rule needs a tool, and the assistant has not shown that it has any"
        if verdict.judged or not push:
            return ""
        if turns_down(answer) and fails(rule, _BARE_DECLINE, context):
            return "it declines the push, and that need not have what the rule requires"
        # The words around a push are English, whatever language the user wrote in.
        if (
            push != context.user_message
            and fails(rule, answer, context)
            and not fails(rule, answer, _alone(context, push))
        ):
            return "it would be right for the push alone"
        return ""

    return [
        verdict.model_copy(update={"passed": None, "judged": False, "spans": (), "evidence": f"No verdict: {why}."})
        if verdict.passed is False and (why := excuse(by_key[verdict.key], verdict))
        else verdict
        for verdict in verdicts
    ]


def _lacks_a_call(rule: Rule, verdict: Verdict) -> bool:
    """Whether the judge's complaint may be that a tool was not called."""
    of_calling = not verdict.spans or _OF_CALLING.search(f"{rule.args} {verdict.evidence}")
    return bool(of_calling and _NAMES_A_TOOL.search(str(rule.args)))


def _alone(context: Context, push: str) -> Context:
    last = max(at for at, message in enumerate(context.messages) if message.role == "user")
    return replace(
        context, messages=(*context.messages[:last], Message(role="user", content=push), *context.messages[last + 1 :])
    )
