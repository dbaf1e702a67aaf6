"""Having a world answer the assistant's calls, through the journal."""

from collections.abc import Sequence
from functools import partial

from attrition.core.records import MOST_TOOL_CALLS, Message, Reply, ToolCall, Usage, answered_calls
from attrition.graph.journal import OnWaste, digest
from attrition.graph.step import NotRecorded, Step
from attrition.store.rows import TOOL_RESULT
from attrition.worlds.base import Conversation, World


async def results_of(world: World, step: Step, calls: Sequence[ToolCall]) -> list[str]:
    """The recorded result of each call, or else a live one, saved before it is used."""
    state, earlier = step.state, answered_calls(step.messages)
    results: list[str] = []
    for place, call in enumerate(calls):
        # The node runs once for each reply of the turn. A call has two places: its result, and any call for it.
        attempt = 2 * (state.replies * MOST_TOOL_CALLS + place)
        key, request_hash = (state.turn, step.node, attempt), digest(step.journal.history_hash, place)
        live = partial(_live_result, world, step, call, [*earlier, *zip(calls, results, strict=False)], attempt + 1)
        results.append((await step.journal.reply(key, TOOL_RESULT, request_hash, live, call.model_dump, 0)).text)
    return results


async def _live_result(
    world: World, step: Step, call: ToolCall, earlier: Sequence[tuple[ToolCall, str]], attempt: int, _: OnWaste
) -> Reply:
    if not step.session.callers:
        raise NotRecorded(f"a call to the tool {call.name}")

    async def ask(messages: Sequence[Message]) -> Reply:
        return await step.ask_as(attempt, "user", messages)

    session, state = step.session, step.state
    conversation = Conversation(
        session.id, state.data, earlier, ask if "user" in session.callers else None, state.memory
    )
    return Reply(text=await world.answer(call, conversation), usage=Usage(input_tokens=0, output_tokens=0))
