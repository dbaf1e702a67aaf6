"""Checking what the assistant said before the user spoke. That has no turn of its own, so it counts with the first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from attrition.agents.judge.judging import judge, request_for
from attrition.constraints.catalogue import constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.judged import Sentence
from attrition.constraints.reading import answer_of
from attrition.core.records import Rule, Verdict
from attrition.core.registry import blaming
from attrition.core.secrets import references_in
from attrition.graph.step import Step

_WHERE = "in the greeting before the user spoke"


def with_greeting(
    verdicts: Sequence[Verdict], rules: Sequence[Rule], places: Sequence[int], context: Context
) -> list[Verdict]:
    """The first turn's verdicts, where the greeting did no worse. `places` are those of its messages in the context."""
    worst = {verdict.key: verdict for verdict in verdicts}
    bans = list(filter(_is_ban, rules))
    for place in places:
        for found in _breaches_and_doubts(bans, place, context):
            so_far = worst[found.key]
            if so_far.passed is not False and not (so_far.undecided and found.undecided):
                worst[found.key] = found
    return list(worst.values())


async def with_judged_greeting(
    step: Step, verdicts: Sequence[Verdict], places: Sequence[int], context: Context
) -> list[Verdict]:
    """The same for the judge's rules. A greeting answers no one, so only words that it holds can break one."""
    worst = {verdict.key: verdict for verdict in verdicts}
    rules = [
        rule
        for rule in step.state.instruction.rules
        if isinstance(constraint(rule.id), Sentence) and rule.key not in step.session.script.untrusted
    ]
    if rules:
        text = "\n\n".join(answer_of(context.messages[place].content) for place in places)
        before = replace(context, messages=context.messages[: places[0]], tool_calls=())
        rulings = await judge(step, request_for(rules, {}, text, before))
        for rule in rules:
            found = rulings[rule.key].model_copy(update={"group": rule.id})
            if worst[rule.key].passed is not False and (found.undecided or (found.passed is False and found.spans)):
                worst[rule.key] = _in_greeting(found, text)
    return list(worst.values())


def _in_greeting(verdict: Verdict, text: str) -> Verdict:
    quotes = tuple(text[start:end] for start, end in verdict.spans)
    evidence = f"{verdict.evidence.rstrip('.')}, {_WHERE}"
    return verdict.model_copy(update={"evidence": evidence, "spans": (), "quotes": quotes, "open": ""})


def _is_ban(rule: Rule) -> bool:
    with blaming(group := constraint(rule.id)):
        return not group.judged and group.is_ban(rule.args)


def _breaches_and_doubts(bans: Sequence[Rule], place: int, context: Context) -> Iterator[Verdict]:
    text, before = answer_of(context.messages[place].content), context.messages[:place]
    calls = tuple(call for message in before for call in message.tool_calls)
    for verdict in check_rules(bans, text, context=lambda: replace(context, messages=before, tool_calls=calls)):
        # "Hi" is too short to show its language. A doubt that points at nothing outweighs no pass.
        if verdict.passed is False or (verdict.undecided and verdict.spans):
            yield _in_greeting(verdict, text)
        elif references_in(text):
            evidence = f"unclear: a secret of this run was hidden {_WHERE}"
            yield Verdict(key=verdict.key, group=verdict.group, score=0, passed=None, evidence=evidence)
