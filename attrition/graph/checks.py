"""Holding a turn's reply to rules, with the conversation in sight."""

from collections.abc import Sequence
from functools import partial

from attrition.agents.judge import judged_verdicts
from attrition.constraints.catalogue import constraint
from attrition.constraints.context import Context
from attrition.core.records import Message, Rule, Verdict, with_steps
from attrition.graph.keys import code_verdicts
from attrition.graph.step import Step


async def verdicts_on(step: Step, rules: Sequence[Rule], *, ends_on_call: bool = False) -> list[Verdict]:
    """A verdict for every rule, in the rules' order. If a log `ends_on_call`, the judge is asked with no answer."""
    context = partial(context_of, step)
    beside_calls = Context(_before_answer(step)).words_beside_calls
    coded = [rule for rule in rules if not (ends_on_call and constraint(rule.id).judged)]
    by_code = await code_verdicts(step, coded, context, beside_calls)
    verdicts = {verdict.key: verdict for verdict in by_code}
    if judged := [rule for rule in rules if rule.key not in verdicts]:
        verdicts |= {verdict.key: verdict for verdict in await judged_verdicts(step, judged, step.answer, context)}
    return [verdicts[rule.key] for rule in rules]


def _before_answer(step: Step) -> tuple[Message, ...]:
    """This turn's messages, up to the reply that is being checked."""
    own = with_steps(step.turn_messages, step.state.steps, step.state.actions)
    return own[:-1] if own and own[-1].role == "assistant" and not own[-1].tool_calls else own


def context_of(step: Step) -> Context:
    settings = step.session.settings
    own = _before_answer(step)
    prompts = (settings.system_prompt, *step.journal.given_prompts)
    if prompts[0] and settings.replaces_given_prompt:
        prompts = prompts[:1]
    calls = tuple(call for message in own for call in message.tool_calls)
    return Context((*step.journal.transcript(), *own), calls, "\n\n".join(filter(None, prompts)))
