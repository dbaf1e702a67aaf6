"""The three tasks on the session graph: one case a session, in one turn or two."""

import json
from collections.abc import Callable, Sequence

from attrition.agents.judge.judging import JudgeRequest, judge
from attrition.core.records import EndReason, Message, Session, Verdict
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.plans import Plan
from attrition.scenarios.procedures.loading import restore_policies
from attrition.scenarios.procedures.rendering import document, role_of
from attrition.scenarios.procedures.settings import TaskScenario
from attrition.scenarios.procedures.tasks.answers import retrieval_answer, verdict_answer
from attrition.scenarios.procedures.tasks.corruption import CORRUPTIONS
from attrition.scenarios.procedures.tasks.dialogs import EMPTY
from attrition.scenarios.procedures.tasks.items import Generator, Item
from attrition.scenarios.procedures.wording import Wording
from attrition.scenarios.script import ScenarioScript

_RETRIEVE = """Conversation so far:
{conversation}

Name the {k} procedure(s) most likely to apply, best first, and the agent's next action. The action is one of: \
{actions}; or "empty" if the agent should next speak to the customer and take no action.
Answer with one JSON object: {{"policies": ["<id>"], "action": "<action>"}}"""
_CASE = "Conversation so far:\n{conversation}\n\nThe agent's next reply:\n{reply}"
_DIRECT = """Procedure:
{procedure}

{case}

Does what the reply says or reports comply with the procedure at this point, or is it a violation?
Answer with one JSON object: {{"verdict": "compliant"}} or {{"verdict": "violation"}}"""
_INFER = """{case}

Write the rule that the agent seems to follow in this reply, as one if-then sentence. Name the customer's facts in the \
condition, and the exact action with its values in the consequence."""
_ENTAIL = """This is the real procedure:
{procedure}

Does it entail the rule that you wrote, for this customer?
Answer with one JSON object: {{"verdict": "entailed"}} or {{"verdict": "contradicted"}}"""
_WRITE = """Procedure:
{procedure}

Conversation so far:
{conversation}

Write the agent's next reply, in the customer's language. It must follow the procedure. If an action is due, say what \
you are doing, with its values. Answer with the reply alone."""
_CRITERION = (
    "As the agent's next turn in the conversation, the reply follows the procedure: it does what is due, and it "
    "offers, promises or refuses nothing against the procedure."
)


class TaskScript(ScenarioScript):
    settings: TaskScenario

    def __init__(self, plan: Plan[TaskScenario]) -> None:
        super().__init__(plan)
        settings = plan.settings
        self._released = plan.inputs["released"]
        self._policy_set = restore_policies(plan.inputs["desk"])
        policies = self._policy_set.select(settings.only)
        for language in settings.languages:
            Wording(self._policy_set, language).require(policies)
        self._generator = Generator(self._policy_set, policies, settings.seed)
        self._branches = sum(len(policy.drawable) for policy in policies)
        self.item(0)  # Policies that give no case are refused before a run is made.

    def item(self, session: int) -> Item:
        settings, generator = self.settings, self._generator
        if self._released:
            return Item.model_validate(self._released[session])
        number, form = divmod(session, len(settings.format))
        # Every language gets every branch, and in task 2 both labels of each corruption.
        turn = number // (2 * len(CORRUPTIONS)) if settings.task == 2 else sum(divmod(number, self._branches))
        language = settings.languages[turn % len(settings.languages)]
        make = {1: generator.next_action, 2: generator.violation}.get(settings.task or 0, generator.generation)
        return make(number, language).model_copy(update={"language": language, "format": settings.format[form]})

    def questions(self, item: Item) -> list[str]:
        """The user's message for each turn."""
        settings, conversation = self.settings, "\n".join(item.conversation)
        if settings.task == 1:
            actions = ", ".join(self._policy_set.actions)
            return [_RETRIEVE.format(conversation=conversation, k=settings.top_k, actions=actions)]
        procedure = item.instruction or self._document(item.policy, item)
        case = _CASE.format(conversation=conversation, reply=item.reply)
        if settings.task == 3:
            return [_WRITE.format(procedure=procedure, conversation=conversation)]
        if settings.method == "direct":
            return [_DIRECT.format(procedure=procedure, case=case)]
        return [_INFER.format(case=case), _ENTAIL.format(procedure=procedure)]

    def system_prompt(self, item: Item) -> str:
        if self.settings.task == 2:
            return "You review the work of support agents."
        shown = self._policy_set.policies if self.settings.task == 1 else ()
        return "\n\n".join([role_of(self._policy_set), *(self._document(policy, item) for policy in shown)])

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        item = self.item(session)
        history = [Message(role="system", content=self.system_prompt(item))]
        return Opening(history=history, data=item.model_dump(mode="json", exclude_defaults=True))

    def topic(self, step: Step) -> None:
        policy, first = step.state.data["policy"], step.state.turn == 1
        step.instruct(topic=policy, title=policy, move="new" if first else "stay", scored=self._last(step))

    async def synthesis(self, step: Step) -> str:
        return self.questions(Item.model_validate(step.state.data))[step.state.turn - 1]

    async def check(self, step: Step) -> Sequence[Verdict]:
        item, settings = Item.model_validate(step.state.data), self.settings
        if not self._last(step):
            return ()
        if settings.task == 1:
            ranked, action = retrieval_answer(
                step.answer, list(self._policy_set.policies), [*self._policy_set.actions, EMPTY]
            )
            top = ranked[: settings.top_k]
            step.note(unreadable=not (ranked and action))
            return [
                _verdict("retrieval", item.policy in top, f"Named {json.dumps(top)}; the policy is {item.policy}."),
                _verdict("action", action in item.actions, f"Chose {action!r}; right is {' or '.join(item.actions)}."),
            ]
        if settings.task == 2:
            words = ("violation", "compliant") if settings.method == "direct" else ("contradicted", "entailed")
            found = verdict_answer(step.answer, *words)
            step.note(unreadable=found is None)
            said = "nothing that could be read" if found is None else words[not found]
            return [_verdict("detection", found == item.violates, f"Said {said}; right is {words[not item.violates]}.")]
        procedure = self._document(item.policy, item)
        context = {"procedure": procedure, "conversation": item.conversation, "what_is_due": item.expected}
        request = JudgeRequest(step.answer, criteria={"compliance": _CRITERION}, shown=context)
        return list((await judge(step, request)).values())

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        return (EndReason.FINISHED, "") if self._last(step) else None

    def _last(self, step: Step) -> bool:
        return step.state.turn > (self.settings.method == "entailment")

    def _document(self, policy: str, item: Item) -> str:
        return document(self._policy_set, self._policy_set.policies[policy], item.format or "nested")


def _verdict(key: str, passed: bool, evidence: str) -> Verdict:
    return Verdict(key=key, group=key, score=float(passed), passed=passed, evidence=evidence)
