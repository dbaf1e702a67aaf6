"""Asking the judge whether a failure that code found is really the assistant's, where a model wrote the check."""

from attrition.agents.asking import Asker
from attrition.agents.judge.judging import JudgeRequest, judge
from attrition.constraints.context import Context

LEFT_UNDONE = (
    "Carry out what the user asked for, once the user has given the details that the system prompt requires and has "
    "agreed. Not doing so keeps this rule only if the system prompt forbids it, or if the assistant is still waiting "
    "for something that it needs and has asked for. Judge the whole conversation, which has now ended."
)
"""The built-in rule `completes`, as it is put to the judge."""


async def why_judge_disagrees(asker: Asker, key: str, words: str, answer: str, context: Context) -> str:
    """Empty if the judge agrees that `answer` breaks the rule, which `words` state."""
    verdict = (await judge(asker, JudgeRequest(answer, context, {key: words})))[key]
    return "" if verdict.passed is False else f"the judge does not find it broken ({verdict.evidence.rstrip('.')})"
