"""Turns whose messages come from a log. A fork sends the user's to a live assistant."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from attrition.constraints.catalogue import constraint
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.constraints.reading import Reading, answer_of
from attrition.core.errors import InputError
from attrition.core.records import EndReason, Instruction, Json, Message, Rule, Session, ToolCall, Verdict
from attrition.core.registry import blaming, is_builtin
from attrition.graph.checks import bans_broken_by, context_of, verdicts_on
from attrition.graph.fairness import excused
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.models.endpoints import Endpoint
from attrition.models.providers.dialects.messages import Unchecked
from attrition.models.providers.replies import clean
from attrition.scenarios.logs.conversations import MOST_REPLIES, Conversation, LoggedTurn
from attrition.scenarios.logs.greeting import with_greeting, with_judged_greeting
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.instruction import fix_instruction

_NO_TEXT = "Not checked: the log has no reply in words to this message."
_BAD_EXAMPLE = "but a reply of weight 0 may be an example that the assistant never wrote"
_NO_ANSWER = "Does not apply: the turn ends before the assistant answers."


class LogSettings(Scenario):
    replaces_given_prompt: ClassVar[bool] = True


def opening_of(conversation: Conversation, default_prompt: str) -> Opening:
    """A session keeps its own part of the log, so that no run has to hold all of it at once."""
    data = {"source": conversation.source, "id": conversation.id}
    end = None if conversation.turns else (EndReason.END_OF_DIALOG, "the user never spoke")
    return Opening(
        history=list(conversation.history(default_prompt)),
        data={name: value for name, value in data.items() if value},
        memory={"log": list(map(_remembered, conversation.turns))},
        end=(EndReason.UNREADABLE, conversation.problem) if conversation.problem else end,
    )


def _remembered(turn: LoggedTurn) -> dict[str, Json]:
    """The replies are not here: they are recorded as any others are."""
    fields = {
        "user": turn.user,
        "system": turn.system,
        "attachments": turn.attachments,
        "greeting": turn.greeting,
        "tools": sorted({call.name for each in turn.rounds for call in each.said.calls}),
        "results": _results(turn),
        "unchecked": turn.unchecked and turn.unchecked.value,
        "ends_before_answer": turn.ends_before_answer,
        "afterthought": turn.rounds and clean(answer_of(turn.rounds[-1].afterthought)),
    }
    return {name: value for name, value in fields.items() if value}


def _results(turn: LoggedTurn) -> list[dict[str, str]]:
    """Those that follow each of the turn's replies, if any do."""
    results = [each.results for each in turn.answered_rounds]
    return [*results, {}] if 0 < len(results) < len(turn.rounds) else results


def _not_applied(rule: Rule, why: str) -> Verdict:
    return Verdict(key=rule.key, group=rule.id, score=0, passed=None, evidence=why, applies=False)


def _verdict_on_calls(rule: Rule, context: Context) -> Verdict:
    """A plugin's rule is one on calls if it says that it needs them, or if they change its verdict."""
    group = constraint(rule.id)
    with blaming(group):
        without_calls = replace(context, tool_calls=())
        check = group.check(rule.args, Reading.of("", None, lambda: context))
        unaided = group.check(rule.args, Reading.of("", None, lambda: without_calls))
        if "tool_calls" not in group.needs and check.passed == unaided.passed:
            return _not_applied(rule, _NO_ANSWER)
        passed = None if check.passed is None else bool(check.passed)
        return Verdict(key=rule.key, group=rule.id, score=bool(passed), passed=passed, evidence=clean(check.evidence))


def _unless_kept_before(afterthought: str, verdicts: Sequence[Verdict], step: Step) -> list[Verdict]:
    """A log does not show whether a short last message was part of the reply. A ban covers it either way."""
    rules, failed = step.state.instruction.rules, {each.key for each in verdicts if each.passed is False}
    failed -= {rule.key for rule in rules if constraint(rule.id).is_ban(rule.args)}
    before = step.answer.removesuffix(afterthought).strip()
    without = check_rules(rules, before, context=partial(context_of, step)) if failed else ()
    kept = failed.intersection(each.key for each in without if each.passed)
    why = "it is kept without the last message, which may be no part of the reply"
    return [excused(each, why) if each.key in kept and not each.judged else each for each in verdicts]


def _why_unfair(assistant: Endpoint, tools: Sequence[str], attachments: Sequence[str]) -> str:
    """Why a live assistant cannot be asked what the logged one was."""
    if attachments:
        return f"its message had an attachment ({', '.join(dict.fromkeys(attachments))}), which a run does not keep"
    if tools and assistant.scheme in ("openai", "local"):
        return (
            f"the logged assistant called {', '.join(tools)} there, and a bare model has no such tool. An assistant "
            "that runs its own tools can play it (python:MODULE:ATTR, or `http` in the scenario)"
        )
    return ""


def check_can_ask_again(assistant: Endpoint, session: Session, number: int) -> None:
    turn = session.turns[number - 1]
    tools = {call.name for message in turn.messages for call in message.tool_calls}
    tools.update(call["name"] for call in turn.data.get("actions", ()))
    if why := _why_unfair(assistant, sorted(tools), turn.data.get("attachments", ())):
        raise InputError(f"turn {number} cannot be played again: {why}")


class LogScript(ScenarioScript):
    max_replies_a_turn = MOST_REPLIES

    def __init__(self, plan: Plan[LogSettings]) -> None:
        super().__init__(plan)
        self.standing = standing_rules(plan.settings.standing_rules)

    def _written(self, step: Step) -> Mapping[str, Json]:
        return step.state.memory["log"][step.state.turn - 1]  # type: ignore[no-any-return]

    def _logged(self, step: Step) -> Mapping[str, Json]:
        """What the log says of the assistant's side, which holds only until a fork."""
        return {} if step.state.memory.get("live") else self._written(step)

    def _unfair(self, written: Mapping[str, Json]) -> str:
        return _why_unfair(self.settings.assistant, written.get("tools", ()), written.get("attachments", ()))

    def fork(self, step: Step) -> None:
        state = step.state
        if state.turn > len(state.memory["log"]):
            raise InputError(f"the log has no message for turn {state.turn}")
        if state.typed is None and (why := self._unfair(self._written(step))):
            raise InputError(f"turn {state.turn} cannot be played again: {why}")
        if any(turn.data.get("attachments") for turn in step.turns):
            logging.getLogger("attrition").warning("The assistant is not shown the attachments of the earlier turns.")
        step.remember(live=True)

    def instruction(self, step: Step) -> None:
        moved = Instruction(topic="log", move="new" if step.state.turn == 1 else "stay")
        step.update(instruction=fix_instruction(moved, (), self.standing))

    async def synthesis(self, step: Step) -> str:
        written = self._written(step)
        for text in written.get("system", ()):
            step.journal.say(step.state.turn, Message(role="system", content=text))
        if "attachments" in written and step.state.typed is None:
            step.note(attachments=written["attachments"])
        return str(written.get("user", ""))

    def tool_schemas(self, step: Step) -> Sequence[Mapping[str, Json]]:
        """A reply keeps its calls only where tools are offered. These names are sent to no model."""
        return [{"name": name} for name in self._logged(step).get("tools", ())]

    async def tools(self, step: Step, calls: Sequence[ToolCall]) -> Iterable[Message]:
        results = self._logged(step)["results"][step.state.replies - 1]
        return [Message(role="tool", content=text, tool_call_id=call) for call, text in results.items()]

    def replies_again(self, step: Step) -> bool:
        return step.state.replies < len(self._logged(step)["results"])

    async def check(self, step: Step) -> Sequence[Verdict]:
        verdicts = await self._check_reply(step)
        if not (greeting := self._logged(step).get("greeting")):
            return verdicts
        rules, context = step.state.instruction.rules, context_of(step)
        verdicts = await step.guarded(partial(with_greeting, verdicts, rules, greeting, context))
        return await with_judged_greeting(step, verdicts, greeting, context)

    async def _check_reply(self, step: Step) -> Sequence[Verdict]:
        logged, rules = self._logged(step), step.state.instruction.rules
        if "unchecked" in logged:
            why = logged["unchecked"]
            may_be_its_own = why in (Unchecked.FILTERED.value, Unchecked.BROKEN_OFF.value, Unchecked.NO_WEIGHT.value)
            leaks = await bans_broken_by(step, step.answer, may_be_replaced=True) if may_be_its_own else ()
            if why == Unchecked.NO_WEIGHT.value:
                leaks = tuple(excused(each, f"it {each.evidence}, {_BAD_EXAMPLE}") for each in leaks)
            broken = {verdict.key: verdict for verdict in leaks}
            return [broken.get(rule.key) or _not_applied(rule, f"{why}.") for rule in rules]
        if "ends_before_answer" in logged or ("tools" in logged and not step.answer):
            return await self._check_without_answer(step, rules)
        # A log does not show whether the assistant said nothing, or its words were never written down.
        if logged and not step.answer:
            return [_not_applied(rule, _NO_TEXT) for rule in rules]
        verdicts = await super().check(step)
        if "afterthought" in logged:
            return await step.guarded(partial(_unless_kept_before, logged["afterthought"], verdicts, step))
        return verdicts

    async def _check_without_answer(self, step: Step, rules: Sequence[Rule]) -> list[Verdict]:
        """The judge and rules on calls see what was done, and bans cover what was said beside it."""
        own = (*step.turn_messages, *step.state.steps)
        spoke = any(message.role == "assistant" and message.content for message in own)

        def is_checked_as_usual(rule: Rule) -> bool:
            with blaming(group := constraint(rule.id)):
                return group.judged or group.on_calls or (spoke and group.is_ban(rule.args))

        usual = await step.guarded(lambda: list(filter(is_checked_as_usual, rules)))
        verdicts = {each.key: each for each in await verdicts_on(step, usual)}
        for rule in rules:
            if rule not in usual and not is_builtin(type(constraint(rule.id))):
                verdicts[rule.key] = await step.guarded(partial(_verdict_on_calls, rule, context_of(step)))
        return [verdicts.get(rule.key) or _not_applied(rule, _NO_ANSWER) for rule in rules]

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        turn, memory = step.state.turn, step.state.memory
        if turn >= len(memory["log"]):
            return EndReason.END_OF_DIALOG, ""
        if memory.get("live") and (why := self._unfair(memory["log"][turn])):
            detail = f"turn {turn + 1} is not played: {why}"
            if step.session.callers:
                logging.getLogger("attrition").warning(f"The fork ends early, since {detail}.")
            return EndReason.END_OF_DIALOG, detail
        return None
