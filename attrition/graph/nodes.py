"""The nodes. Each changes its `Step` and returns the name of the arrow to take, where there is a choice."""

from functools import partial

from attrition.core.records import EndReason, Message, Outcome, Reply, Turn, outcome_of
from attrition.graph import answering
from attrition.graph.behaviour_nodes import into_turn
from attrition.graph.forgetting import overflow_behind
from attrition.graph.script import Script
from attrition.graph.state import BLANK_TURN
from attrition.graph.step import Step
from attrition.models.failures import Rejected
from attrition.store.rows import END
from attrition.trackers.instruction import require_witness
from attrition.trackers.stack import Refused


async def topic(script: Script, step: Step) -> None:
    """The first proposal that can lead the turn does. Those that only add words all stand."""
    refused: dict[str, str] = {}
    leader = None
    for name, proposal in step.state.proposals.items():
        if proposal.leads and leader:
            refused[name] = f"{leader} leads this turn"
        elif proposal.leads:
            try:
                await step.guarded(partial(script.accept, step, proposal))
                leader = name
            except Refused as refusal:
                refused[name] = str(refusal)
    if refused:
        step.update(refused=refused)
    await step.guarded(partial(script.topic, step))


async def constraint_stack(script: Script, step: Step) -> None:
    await step.guarded(partial(script.constraint_stack, step))


async def instruction(script: Script, step: Step) -> None:
    await step.guarded(partial(script.instruction, step))
    # The leader's expectations are known to fit, so they go first.
    for name, proposal in sorted(step.accepted.items(), key=lambda item: not item[1].leads):
        if proposal.expect:
            rules = step.state.instruction.rules
            try:
                if not proposal.leads:
                    await step.guarded(partial(require_witness, rules, proposal.expect))
                step.instruct(rules=(*rules, *proposal.expect), scored=True)
            except Refused as refusal:
                step.update(refused=step.state.refused | {name: str(refusal)})


async def synthesis(script: Script, step: Step) -> None:
    text = await script.synthesis(step)
    if step.state.end:  # The user has nothing to say.
        return
    proposals = step.accepted.values()
    if step.state.typed is not None:
        text = step.state.typed
        step.flag("typed")
    parts = (*(proposal.before for proposal in proposals), text, *(proposal.after for proposal in proposals))
    step.journal.say(step.state.turn, Message(role="user", content="\n\n".join(filter(None, parts))))


async def assistant(script: Script, step: Step) -> str:
    if step.state.end:
        return "checker"
    try:
        reply = await answering.assistant_reply(script, step)
    except Rejected as rejection:
        is_filtered = rejection.reason == EndReason.CONTENT_FILTER
        await answering.keep_breaches_in(script, step, Reply(text=rejection.said), is_filtered=is_filtered)
        step.update(end=rejection.reason, detail=str(rejection))
        return "checker"
    if reply.overflow:
        if reply.overflow.kind == "cut_by_window":
            await answering.keep_breaches_in(script, step, reply)
        answering.end_at_window(step, reply.overflow)
        return "checker"
    message = answering.take_in(script, step, reply)
    return "tools" if script.tool_calls(step, message) else "checker"


async def tools(script: Script, step: Step) -> str:
    try:
        results = await script.tools(step, script.tool_calls(step, step.messages[-1]))
    except Rejected as rejection:
        step.update(end=rejection.reason, detail=str(rejection))
        return "checker"
    for message in results:
        step.journal.say(step.state.turn, message)
    return "assistant" if script.replies_again(step) else "checker"


async def checker(script: Script, step: Step) -> Outcome:
    outcome: Outcome = outcome_of(step.state.verdicts) if step.state.end and step.state.verdicts else "unplayed"
    if step.state.end is None:
        try:
            verdicts = await answering.checked(script, step)
        except Rejected as rejection:
            step.update(end=rejection.reason, detail=str(rejection))
        else:
            if overflow := await overflow_behind(step, verdicts):
                answering.end_at_window(step, overflow)
            else:
                outcome = outcome_of(verdicts)
                step.update(verdicts=verdicts)
    step.update(outcome=outcome)
    return outcome


async def patience(script: Script, step: Step) -> str:
    state = step.state
    left = state.patience
    if left is not None and state.outcome in ("passed", "failed"):
        left = script.settings.patience if state.outcome == "passed" else left - 1
    step.journal.close_turn(_record_of(step, left))
    ending = (state.end, state.detail) if state.end else ending_of(script, step, left)
    step.update(**BLANK_TURN, patience=left, turn=state.turn + 1)
    if ending:
        step.update(end=ending[0], detail=ending[1])
        if script.world:
            await script.world.end(step.session.id)
        return END
    return await into_turn(script, step)


def ending_of(script: Script, step: Step, patience_left: int | None) -> tuple[EndReason, str] | None:
    if patience_left == 0:
        return EndReason.PATIENCE, ""
    capped = step.state.turn >= script.settings.max_turns
    return script.ending(step) or ((EndReason.TURN_CAP, "") if capped else None)


def _record_of(step: Step, patience_left: int | None) -> Turn:
    state = step.state
    extras = {
        "refused": state.refused,
        "actions": [call.model_dump() for call in state.actions],
        "steps": [message.model_dump(mode="json", exclude_defaults=True) for message in state.steps],
    }
    return Turn(
        number=state.turn,
        instruction=state.instruction,
        verdicts=state.verdicts,
        outcome=state.outcome or "unplayed",
        patience=patience_left,
        flags=state.flags,
        behaviours=tuple(step.accepted),
        data={name: value for name, value in extras.items() if value} | state.turn_data,
    )
