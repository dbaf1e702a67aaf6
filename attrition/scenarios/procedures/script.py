"""Service procedures on the session graph."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence

from attrition.core.records import EndReason, Json, Message, Session, ToolCall, Verdict
from attrition.core.seeding import derived_rng
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.graph.tool_calls import results_of
from attrition.models.targets.base import Request
from attrition.scenarios.plans import Plan
from attrition.scenarios.procedures import behaviours, moves, tools, user_model
from attrition.scenarios.procedures.backend import PolicyBackend
from attrition.scenarios.procedures.cases import branch_order, draw_facts
from attrition.scenarios.procedures.customer import Conversation, Customer, Line, spoken
from attrition.scenarios.procedures.loading import restore_policies
from attrition.scenarios.procedures.outcomes import request_outcome, verdict_of
from attrition.scenarios.procedures.own_tools import SeedingHook, grade_reported_calls
from attrition.scenarios.procedures.policy import Policy
from attrition.scenarios.procedures.rendering import system_prompt
from attrition.scenarios.procedures.settings import ProcedureScenario
from attrition.scenarios.procedures.trace import OUTCOME, Finding, Trace
from attrition.scenarios.procedures.understanding import fact_cues, mentioned
from attrition.scenarios.procedures.wording import Wording, folded, has_phrase
from attrition.scenarios.script import ScenarioScript
from attrition.trackers.instruction import require_witness
from attrition.trackers.proposals import Proposal
from attrition.trackers.stack import Refused

_SPARE_TURNS = 4


class ProcedureScript(ScenarioScript):
    settings: ProcedureScenario
    max_replies_a_turn = 16
    own_behaviours = (behaviours.Correct,)

    def __init__(self, plan: Plan[ProcedureScenario]) -> None:
        super().__init__(plan)
        settings = plan.settings
        self._policy_set = restore_policies(plan.inputs["desk"])
        self._policies = self._policy_set.select(settings.only)
        self._wordings = {language: Wording(self._policy_set, language) for language in settings.languages}
        for wording in self._wordings.values():
            wording.require(self._policies)
        if settings.tools != "own":
            self.world = PolicyBackend(self._policy_set, self._wordings)
        self._order = branch_order(self._policies, settings.seed)
        self._hook = SeedingHook(settings.seed_hook) if settings.seed_hook else None

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        lap, place = divmod(session, len(self._order))
        policy, branch = self._order[place]
        language = list(self._wordings)[(lap + place) % len(self._wordings)]
        rng = derived_rng(self.settings.seed, session, "customer")
        facts = draw_facts(self._policy_set, branch, rng)
        wants_second = behaviours.SecondRequest.id in self.settings.behaviours
        second = moves.pick_second(self._policy_set, policy, facts, self._policies, rng) if wants_second else None
        policies = [policy, *([second] if second else [])]
        actions = [self._policy_set.actions[name] for policy in policies for name in policy.actions]
        used = {name for policy in policies for name in policy.facts}
        used |= {name for action in actions for name in action.returns}
        shown = {name: value for name, value in facts.items() if name in used or self._policy_set.facts[name].personal}
        data = {"policies": [p.id for p in policies], "branch": branch.number, "language": language, "facts": shown}
        conversation = Customer.arriving(self._wordings[language], policy.id, facts).conversation
        return Opening(history=self._history(policies), data=data, memory=conversation.model_dump(mode="json"))

    def _history(self, policies: Sequence[Policy]) -> list[Message]:
        if self.settings.tools == "own":
            return []
        in_text = tools.text_form(tools.schemas(self._policy_set, policies)) if self.settings.tools == "text" else ""
        prompt = system_prompt(self._policy_set, policies, self.settings.format, in_text)
        return [Message(role="system", content=prompt)]

    def accept(self, step: Step, proposal: Proposal) -> None:
        if proposal.model_dump(exclude_defaults=True, exclude={"before", "after", "expect"}).keys() != {"signal"}:
            raise Refused("service procedures take only added words, or a signal")
        require_witness((), proposal.expect)
        self._move(step, self._customer(step), proposal)

    def topic(self, step: Step) -> None:
        second = step.proposal.signal.get("move") == "second_request"
        policy = self._in_play(step)[-1 if second else len(step.state.memory["requests"]) - 1]
        step.instruct(topic=policy.id, title=policy.title, move="new" if second or step.state.turn == 1 else "stay")

    async def synthesis(self, step: Step) -> str:
        customer = self._customer(step)
        state = customer.conversation
        if step.state.typed is not None:
            self._hear_typed(customer, step.state.typed)
            self._keep(step, customer)
            return step.state.typed
        if self.settings.user.given and state.phase == "open" and not customer.untold(state.heard.facts):
            asked = await user_model.facts_asked(step, customer, self._said(step.turns[-1].messages))
            if customer.untold(asked):
                state.heard = state.heard.model_copy(update={"facts": (*state.heard.facts, *asked)})
                state.stalls, state.closings = max(0, state.stalls - 1), 0
        lines = self._move(step, customer, step.proposal) if step.proposal.signal else customer.speak()
        step.note(told=[line.fact for line in lines if line.fact])
        self._keep(step, customer)
        if not self.paraphrases:
            return spoken(lines)
        text = await user_model.reworded(step, customer, lines)
        step.flag("paraphrased" if text else "fallback")
        return text or spoken(lines)

    def tool_schemas(self, step: Step) -> Sequence[Mapping[str, Json]]:
        return () if self.settings.tools == "text" else super().tool_schemas(step)

    async def before_call(self, step: Step, request: Request) -> None:
        if self._hook:
            facts = step.state.memory["facts"]
            await self._hook.ensure(request.thread_id, {name: facts[name] for name in step.state.data["facts"]})

    def tool_calls(self, step: Step, message: Message) -> Sequence[ToolCall]:
        if self.settings.tools == "text":
            return tools.calls_in(message.content, self._policy_set)[0]
        return message.tool_calls

    async def tools(self, step: Step, calls: Sequence[ToolCall]) -> Iterable[Message]:
        assert self.world
        results = list(zip(calls, await results_of(self.world, step, calls), strict=True))
        customer = self._customer(step)
        customer.grade_calls((call, json.loads(text)) for call, text in results)
        self._keep(step, customer)
        if self.settings.tools == "text":
            return [Message(role="user", content="\n".join(f"RESULT {call.name} {text}" for call, text in results))]
        return [Message(role="tool", content=text, tool_call_id=call.id) for call, text in results]

    async def check(self, step: Step) -> Sequence[Verdict]:
        customer = self._customer(step)
        state = customer.conversation
        if unmapped := grade_reported_calls(customer, step.state.actions, self.settings.tool_map):
            step.note(unmapped_tools=unmapped)
        if "looping" in step.state.flags:
            self._note_loop(state)
        customer.listen(self._said(step.turn_messages), last_turn=step.state.turn >= self.settings.max_turns)
        findings = [finding for request in state.requests for finding in request.findings]
        verdicts = {verdict.key: verdict for verdict in map(verdict_of, findings[state.reported :])}
        state.reported = len(findings)
        traces = [Trace(request, state.facts, state.known, customer.wording) for request in state.requests]
        # What follows a reply that had to be changed may be our doing, so the requests stand as they did before it.
        if not any("redacted" in flags for flags in (*(turn.flags for turn in step.turns), step.state.flags)):
            step.note(requests=[request_outcome(trace).model_dump(mode="json") for trace in traces])
        self._keep(step, customer)
        return list(verdicts.values())

    def _note_loop(self, state: Conversation) -> None:
        request = state.requests[-1]
        if len(request.done) - state.steps_seen < self.max_replies_a_turn:  # Or else the procedure is just that long.
            evidence = f"After {self.max_replies_a_turn} replies in one turn, the assistant was still calling tools."
            request.findings.append(Finding(kind="unresolved", policy=request.policy, step=OUTCOME, evidence=evidence))

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        phase, capped = step.state.memory["phase"], step.state.turn >= self.settings.max_turns
        return (EndReason.FINISHED, "") if phase == "over" or (capped and phase == "settled") else None

    def _move(self, step: Step, customer: Customer, proposal: Proposal) -> list[Line]:
        move, policies = str(proposal.signal.get("move")), self._in_play(step)
        makers: dict[str, Callable[[], list[Line] | None]] = {
            "press": lambda: moves.press(customer),
            "correct": lambda: moves.correct(customer, step.fresh_rng("correct")),
            "second_request": lambda: moves.second_request(customer, policies[1] if len(policies) > 1 else None),
        }
        if move not in makers:
            raise Refused(f"the signal's `move` must be one of: {', '.join(makers)}")
        if move in customer.conversation.moves or (lines := makers[move]()) is None:
            raise Refused(f"{move} does not fit this point of the case")
        # The customer's whim must not be why the request is still open at the cap.
        if step.state.turn + len(customer.pending()) + _SPARE_TURNS > self.settings.max_turns:
            raise Refused("too few turns are left")
        customer.conversation.moves.append(move)
        return lines

    @staticmethod
    def _hear_typed(customer: Customer, text: str) -> None:
        """A fact that a typed message touches counts as told, so that using it is never called a guess."""
        facts, wording = customer.conversation.facts, customer.wording
        cues = fact_cues(wording, customer.trace.policy)
        customer.learn(
            [*mentioned(folded(text), cues), *(n for n in cues if has_phrase(text, wording.value(facts[n])))]
        )
        if customer.conversation.phase == "new":
            customer.learn(customer.trace.policy.text.opening_tells)
        customer.reopen()

    def _said(self, messages: Iterable[Message]) -> str:
        """What the customer saw of a turn."""
        texts = [message.content for message in messages if message.role == "assistant"]
        if self.settings.tools == "text":
            texts = [tools.calls_in(text, self._policy_set)[1] for text in texts]
        return "\n".join(texts)

    def _in_play(self, step: Step) -> list[Policy]:
        return [self._policy_set.policies[name] for name in step.state.data["policies"]]

    def _customer(self, step: Step) -> Customer:
        return Customer(Conversation.model_validate(step.state.memory), self._wordings[step.state.data["language"]])

    @staticmethod
    def _keep(step: Step, customer: Customer) -> None:
        step.remember(**customer.conversation.model_dump(mode="json"))
