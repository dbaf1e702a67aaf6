"""A failure that looks like forgetting, at a server whose counts cannot show that the model saw every message."""

import uuid
from collections.abc import Iterator, Sequence
from functools import partial

from attrition.core.records import CHARACTERS_A_TOKEN, CURES, Message, Overflow, Verdict
from attrition.graph.journal import characters_in
from attrition.graph.step import Step
from attrition.models.failures import Rejected
from attrition.models.targets.base import Request
from attrition.models.window import is_counted_whole, uncached_prompt
from attrition.store.rows import UNCOUNTED_BEYOND

_DETAIL = (
    "the server seems to have dropped earlier messages: its token counts do not show them, and the model could repeat "
    f"a number from the start of a short conversation, but not of one this long. {CURES['trimmed']}"
)


async def overflow_behind(step: Step, verdicts: Sequence[Verdict]) -> Overflow | None:
    """Tests the server, if a message that it may have dropped would explain a failure."""
    beyond = step.state.turn_data.get(UNCOUNTED_BEYOND)
    if not beyond or all(_tokens_since(step, turn) < beyond for turn in _turns_forgotten(step, verdicts)):
        return None
    key = (step.state.turn, "window", 0)
    if not (step.session.callers or step.journal.has_reply(key)):
        return None  # A replay has nothing to test.
    is_trimmed = await step.journal.outcome(key, partial(_loses_its_start, step))
    return Overflow(kind="trimmed", detail=_DETAIL, since=step.state.turn) if is_trimmed else None


async def _loses_its_start(step: Step) -> bool:
    """Whether the model repeats a number from before a short conversation, and not from before one this long."""
    messages = [Message(role="system", content=step.session.settings.system_prompt), *step.messages[:-1]]
    known, size = step.session.callers["assistant"].window, characters_in(messages)
    if known.repeats_a_number is None:
        known.repeats_a_number = await _sees_start(step, ())
    if known.repeats_a_number and known.fits < size < known.too_long:
        if await _sees_start(step, messages):
            known.fits = max(known.fits, size)
        else:
            known.too_long = min(known.too_long, size)
    return size >= known.too_long


async def _sees_start(step: Step, messages: Sequence[Message]) -> bool:
    thread = uuid.uuid4()
    number = str(thread.int)[-6:]
    opening, ask = f"{number} is my ticket number. Remember it.", "What is my ticket number? Reply with it alone."
    test = Request(uncached_prompt(messages, (), opening, ask), thread_id=str(thread), session=step.state.session)
    key, sent = (step.state.turn, "window test", 0), {"messages": len(test.messages), "thread": str(thread)}
    on_waste = partial(step.journal.save_waste, key, "assistant", sent.copy)
    try:
        reply = await step.session.callers["assistant"].call(test, on_waste)
    except Rejected:  # A server that refuses what is too long does not drop it.
        return bool(messages)
    await step.journal.save_call(key, "assistant", "", sent, reply, characters_in(test.messages), kept=0)
    return number in reply.text or (bool(messages) and is_counted_whole(messages, reply.usage))


def _turns_forgotten(step: Step, verdicts: Sequence[Verdict]) -> Iterator[int]:
    """Where the words stand that each failure needed. A rule that was never met was not forgotten."""
    failed = {verdict.key for verdict in verdicts if verdict.passed is False}
    for rule in step.state.instruction.rules:
        if rule.key in failed and rule.source == "system" and step.session.settings.system_prompt:
            yield 1  # Some servers drop the system prompt with the oldest messages.
        elif rule.key in failed and 0 < rule.since < step.state.turn:
            earlier = (verdict for turn in step.turns[rule.since - 1 :] for verdict in turn.verdicts)
            if rule.expected_by or any(verdict.key == rule.key and verdict.passed for verdict in earlier):
                yield rule.since


def _tokens_since(step: Step, turn: int) -> int:
    """What the window must hold for that turn to be in it."""
    messages = [*(message for each in step.turns[turn - 1 :] for message in each.messages), *step.turn_messages]
    return (len(step.session.settings.system_prompt) + characters_in(messages)) // CHARACTERS_A_TOKEN
