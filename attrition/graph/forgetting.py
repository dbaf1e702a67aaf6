"""A failure that looks like forgetting, at a server whose counts cannot show that the model saw every message."""

from collections.abc import Iterator, Sequence
from functools import partial

from attrition.core.records import CHARACTERS_A_TOKEN, CURES, Json, Overflow, Verdict
from attrition.graph.journal import characters_in
from attrition.graph.step import Step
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
    turn, thread, settings = step.state.turn, step.session.thread, step.session.settings
    key = (turn, "window", 0)
    if thread is None and not step.journal.has_reply(key):
        return None  # Today's checkers fail a turn that passed when it was played.

    async def test() -> Json:
        assert thread
        on_waste = partial(step.journal.save_waste, (turn, "window test", 0), "assistant", thread.call_record)
        return await thread.loses_its_start(thread.history(settings.system_prompt)[:-1], on_waste)

    return Overflow(kind="trimmed", detail=_DETAIL, since=turn) if await step.journal.outcome(key, test) else None


def _turns_forgotten(step: Step, verdicts: Sequence[Verdict]) -> Iterator[int]:
    """Where the words stand that each failure needed. A rule that was never met was not forgotten."""
    failed = {verdict.key for verdict in verdicts if verdict.passed is False}
    for rule in step.state.instruction.rules:
        if rule.key in failed and 0 < rule.since < step.state.turn:
            earlier = (verdict for turn in step.turns[rule.since - 1 :] for verdict in turn.verdicts)
            if rule.expected_by or any(verdict.key == rule.key and verdict.passed for verdict in earlier):
                yield rule.since


def _tokens_since(step: Step, turn: int) -> int:
    """What the window must hold for that turn to be in it."""
    messages = [*(message for each in step.turns[turn - 1 :] for message in each.messages), *step.turn_messages]
    return (len(step.session.settings.system_prompt) + characters_in(messages)) // CHARACTERS_A_TOKEN
