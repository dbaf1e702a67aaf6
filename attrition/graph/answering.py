"""Asking the assistant, and what its reply means for the turn."""

from collections.abc import Mapping
from functools import partial

from attrition.constraints.checking import check_rules
from attrition.constraints.reading import answer_of
from attrition.constraints.reasoning import may_be_shown
from attrition.core.records import EndReason, Json, Message, Overflow, Reply, Verdict
from attrition.graph.checks import bans_broken_by, context_of, verdicts_on
from attrition.graph.fairness import excused
from attrition.graph.journal import OnWaste, digest
from attrition.graph.keys import as_sent
from attrition.graph.script import Script
from attrition.graph.step import NotRecorded, Step
from attrition.models.providers.finishing import CUT
from attrition.models.targets.base import Request
from attrition.store.rows import (
    HIDES_CALLS,
    HIDES_GROUPING,
    REACHED_MODEL,
    TRIMMED_SINCE,
    UNCOUNTED_BEYOND,
    WITH_REASONING,
)

_DROPPED = "dropped: the app did not send its model the words that this needs"
_IGNORED = "ignored: the app did send its model the words that this needs"
_DECIDED_BY_REASONING = {"secret": False, "regex": True}
_REDACTED = "Not checked: the reply held a secret of this run, and was changed to hide it."


async def assistant_reply(script: Script, step: Step) -> Reply:
    state, journal, thread = step.state, step.journal, step.session.thread
    system, tools = script.settings.system_prompt, script.tool_schemas(step)

    async def live(on_waste: OnWaste) -> Reply:
        if thread is None:
            raise NotRecorded("a call to the assistant")
        rules, messages = state.instruction.rules, thread.history(system, script.settings.replaces_given_prompt)
        messages = as_sent(step, messages)
        asked = Request(messages, tools=tools, session=state.session, turn=state.turn, rules=rules, data=state.data)
        reply = await thread.send(asked, partial(script.before_call, step), on_waste)
        reply = await thread.checked_for_overflow(asked, reply, digest(system, tools), on_waste)
        if state.replies + 1 >= script.max_replies_a_turn and script.tool_calls(step, _message_of(script, step, reply)):
            return reply.model_copy(update={"looping": True})
        return reply

    def request() -> Json:
        return thread and thread.call_record()

    key, request_hash = (state.turn, "assistant", state.replies), digest(system, tools, journal.history_hash)
    return await journal.reply(key, "assistant", request_hash, live, request, len(system) + journal.characters)


def _message_of(script: Script, step: Step, reply: Reply) -> Message:
    calls = reply.tool_calls if reply.tool_calls and script.tool_schemas(step) else ()
    return Message(role="assistant", content=answer_of(reply.text), tool_calls=calls, send_back=reply.send_back)


def take_in(script: Script, step: Step, reply: Reply) -> Message:
    """Add the reply to the conversation."""
    message = _message_of(script, step, reply)
    step.journal.say(step.state.turn, message)
    step.update(replies=step.state.replies + 1, actions=step.state.actions + reply.actions)
    if reply.steps:
        step.update(steps=step.state.steps + reply.steps)
    if reply.finish_reason == CUT:
        step.flag("truncated")
    if reply.refused:
        step.flag("refusal")
    if reply.redacted:
        step.flag("redacted")
    if reply.looping:
        step.flag("looping")
    if reply.reached_model:
        step.note(**{REACHED_MODEL: reply.reached_model})
    if may_be_shown(reply.text) and (outcomes := _with_reasoning(step, reply.text)):
        step.note(**{WITH_REASONING: outcomes})
    if reply.hides_calls:
        step.note(**{HIDES_CALLS: True})
    if reply.hides_grouping:
        step.note(**{HIDES_GROUPING: True})
    if reply.uncounted_beyond:
        step.note(**{UNCOUNTED_BEYOND: reply.uncounted_beyond})
    return message


def _with_reasoning(step: Step, text: str) -> dict[str, bool]:
    """By key: a secret that the whole text gives away, or a required pattern that it has."""
    rules = [rule for rule in step.state.instruction.rules if rule.id in _DECIDED_BY_REASONING]
    rules = [rule for rule in rules if rule.args.get("present", True)]
    verdicts = check_rules(rules, text, context=partial(context_of, step))
    return {each.key: bool(each.passed) for each in verdicts if each.passed is _DECIDED_BY_REASONING[each.group]}


def _unless_reasoning_decides(verdict: Verdict, with_reasoning: Mapping[str, bool]) -> Verdict:
    if verdict.passed is None or with_reasoning.get(verdict.key, verdict.passed) == verdict.passed:
        return verdict
    return excused(verdict, "it turns on whether users see the reasoning that the reply opens with")


async def keep_breaches_in(script: Script, step: Step, reply: Reply, *, is_filtered: bool = False) -> None:
    """A reply that the window or a filter stopped is scored only on the bans that it had broken by then."""
    if found := await bans_broken_by(step, answer_of(reply.text), may_be_replaced=is_filtered):
        take_in(script, step, reply)
        broken = {verdict.key for verdict in found}
        step.instruct(rules=tuple(rule for rule in step.state.instruction.rules if rule.key in broken))
        step.update(verdicts=found)


def end_at_window(step: Step, overflow: Overflow) -> None:
    step.update(end=EndReason.CONTEXT_WINDOW, detail=overflow.detail)
    step.flag(overflow.kind)
    if overflow.since < step.state.turn:
        step.note(**{TRIMMED_SINCE: overflow.since})


def _with_cause(verdict: Verdict, reached_model: Mapping[str, bool]) -> Verdict:
    if verdict.passed is not False or verdict.key not in reached_model:
        return verdict
    cause = _IGNORED if reached_model[verdict.key] else _DROPPED
    return verdict.model_copy(update={"evidence": f"{verdict.evidence} ({cause})"})


async def checked(script: Script, step: Step) -> tuple[Verdict, ...]:
    """The turn's verdicts. None passes or fails on words that are not the assistant's."""
    verdicts = tuple(await script.check(step))
    keys = {verdict.key for verdict in verdicts}
    # A kind with checks of its own need not know of expectations.
    if left := [rule for rule in step.state.instruction.rules if rule.expected_by and rule.key not in keys]:
        verdicts += tuple(await verdicts_on(step, left))
    if with_reasoning := step.state.turn_data.get(WITH_REASONING):
        verdicts = tuple(_unless_reasoning_decides(each, with_reasoning) for each in verdicts)
    if "redacted" not in step.state.flags:
        return tuple(_with_cause(each, step.state.turn_data.get(REACHED_MODEL, {})) for each in verdicts)
    blank = {"score": 0, "passed": None, "evidence": _REDACTED, "spans": (), "judged": False}
    return tuple(each.model_copy(update=blank) for each in verdicts)
