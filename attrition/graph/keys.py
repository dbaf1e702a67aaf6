"""Where a key is put back in place of its reference: in a request to the assistant, and for the checks by code.

Everything else in a session holds the reference, so no file, log or other model gets the key.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.core import secrets
from attrition.core.records import Json, Message, Record, Rule, Verdict, with_steps
from attrition.graph.journal import digest
from attrition.graph.step import Step
from attrition.models.keys import keys_of

R = TypeVar("R", bound=Record)
REDACTED, HELD_KEY = "redacted", "held_key"
"""Flags of a turn whose reply held a key. Under the first it could not be put back, and the turn is not scored."""


def as_sent(step: Step, messages: list[Message]) -> list[Message]:
    """The assistant gets only its own keys, and those that its prompt quotes. A reply may forge any other reference."""
    if not any(secrets.references_in(message.content) for message in messages):
        return messages
    prompt = step.session.settings.system_prompt
    secrets.load_references(prompt)
    allowed = {*keys_of(step.session.callers["assistant"].endpoint), *secrets.references_in(prompt)}
    return [_restored(message, allowed) for message in messages]


def _restored(record: R, names: Collection[str]) -> R:
    hidden = record.model_dump(mode="json")
    whole = secrets.in_every_text(hidden, partial(secrets.restore, names=names))
    return record if whole == hidden else record.model_validate(whole)


async def code_verdicts(
    step: Step, rules: Sequence[Rule], context: Callable[[], Context], beside_calls: Sequence[str]
) -> list[Verdict]:
    """`check_rules`, on the reply as the assistant wrote it."""
    verdicts = await step.guarded(partial(check_rules, rules, step.answer, context=context, beside_calls=beside_calls))
    turn = with_steps(step.turn_messages, step.state.steps, step.state.actions)
    own = [message for message in turn if message.role != "user"]
    said = [text for message in own for text in (message.content, *(call.arguments for call in message.tool_calls))]
    in_reply = secrets.references_in("\n".join(said))
    names = [*in_reply, *secrets.references_in(str([rule.args for rule in rules]))]
    if not names:
        return verdicts

    async def changes_with_keys() -> Json:
        if not all(map(secrets.can_restore, names)):
            return None
        whole = await step.guarded(partial(_check_restored, rules, step.answer, context(), beside_calls, names))
        return {new.key: _changes(old, new, step.answer) for old, new in zip(verdicts, whole, strict=True)}

    # The outcome is recorded, so that a replay needs no key. A turn may be checked more than once, on other rules.
    place = (step.state.turn, f"key:{digest(said, [rule.key for rule in rules])}", 0)
    if (changes := await step.journal.outcome(place, changes_with_keys)) is None:
        step.flag(REDACTED)
        return verdicts
    if in_reply:
        step.update(flags=tuple(flag for flag in step.state.flags if flag != REDACTED))
        step.flag(HELD_KEY)
    return [Verdict.model_validate(each.model_dump() | changes.get(each.key, {})) for each in verdicts]


def _check_restored(
    rules: Sequence[Rule], answer: str, context: Context, beside_calls: Sequence[str], names: Collection[str]
) -> list[Verdict]:
    restore = partial(secrets.restore, names=names)
    whole = replace(
        context,
        messages=tuple(_restored(message, names) for message in context.messages),
        tool_calls=tuple(_restored(call, names) for call in context.tool_calls),
        system_prompt=restore(context.system_prompt),
    )
    rules = [_restored(rule, names) for rule in rules]
    return check_rules(rules, restore(answer), context=lambda: whole, beside_calls=list(map(restore, beside_calls)))


def _changes(hidden: Verdict, whole: Verdict, answer: str) -> dict[str, Json]:
    """What to change in the verdict on the hidden reply. The other's evidence may quote a mere part of the key."""
    changes: dict[str, Json] = {"passed": whole.passed, "score": whole.score, "applies": whole.applies}
    changes["open"] = secrets.redact(whole.open)
    if (whole.passed, secrets.redact(whole.evidence)) == (hidden.passed, hidden.evidence):
        return changes
    outcome = {True: "keeps the rule", False: "breaks the rule", None: "cannot be decided by code"}[whole.passed]
    return changes | {
        "evidence": f"with the key that is stored as {secrets.HIDDEN}, the reply {outcome}",
        "spans": secrets.reference_spans(answer) if whole.passed is False else [],
        "quotes": [],
    }
