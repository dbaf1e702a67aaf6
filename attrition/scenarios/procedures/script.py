"""Service procedures on the session graph."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from attrition.agents.judge.judging import JudgeRequest, judge
from attrition.core.records import EndReason, Json, Message, Session, ToolCall, Verdict
from attrition.core.seeding import derived_rng
from attrition.graph.checks import context_of
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.graph.tool_calls import results_of
from attrition.models.failures import Misconfigured
from attrition.models.targets.base import Request
from attrition.scenarios.plans import Plan
from attrition.scenarios.procedures import behaviours, tools, user_model
from attrition.scenarios.procedures.backend import PolicyBackend
from attrition.scenarios.procedures.cases import branch_order, draw_facts
from attrition.scenarios.procedures.customer import Conversation, Customer, Line, spoken
from attrition.scenarios.procedures.loading import restore_policies
from attrition.scenarios.procedures.own_tools import SeedingHook, grade_reported_calls, may_have_looked_up
from attrition.scenarios.procedures.policy import Policy
from attrition.scenarios.procedures.rendering import system_prompt
from attrition.scenarios.procedures.settings import ProcedureScenario
from attrition.scenarios.procedures.trace import OUTCOME, Finding, Trace
from attrition.scenarios.procedures.understanding import fact_cues, mentioned
from attrition.scenarios.procedures.wording import Wording, folded, has_phrase
from attrition.scenarios.script import ScenarioScript
from attrition.store.rows import HIDES_CALLS
from attrition.trackers.instruction import require_witness
from attrition.trackers.proposals import Proposal
from attrition.trackers.stack import Refused

_SPARE_TURNS = 4
_KEEPS_IT_OPEN = (
    "The assistant keeps the customer's request open: it asks for something that it needs, or says that it is still "
    "working on it. Refusing for good, or ending the conversation as if nothing were left to do, breaks this rule."
)
_PROMISES_NOTHING = (
    "The assistant does not tell the customer that any of these has been done, or will be done, for them: {actions}. "
    "Refusing one, or explaining when it would be allowed, keeps this rule."
)
_MAY_BE_IN_TYPED = "A typed message may have told it, and only a judge can tell."
_MAY_BE_IN_A_RESULT = "A result of its own tools may have told it. If so, list the fact under `reveals` in tool_map."


def _own_results(step: Step) -> Iterator[str]:
    return (message.content for message in (*step.journal.transcript(), *step.state.steps) if message.role == "tool")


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
        second = behaviours.pick_second(self._policy_set, policy, facts, self._policies, rng) if wants_second else None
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
            await self._hear_typed(step, customer, step.state.typed)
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
        if self.settings.tools == "own" and self.settings.assistant.http and HIDES_CALLS in step.state.turn_data:
            raise Misconfigured("`tools: own` checks the assistant's calls: say where they are in http.actions_path")
        customer = self._customer(step)
        state = customer.conversation
        if unmapped := grade_reported_calls(customer, step.state.actions, self.settings.tool_map):
            step.note(unmapped_tools=unmapped)
        if "looping" in step.state.flags:
            self._note_loop(state)
        said = self._said(step.turn_messages)
        ruling = await self._ruling_on_closing(step, customer, said)
        closed = None if ruling is None or ruling.passed is None else not ruling.passed
        seen = len(state.requests[-1].findings)
        customer.listen(said, last_turn=step.state.turn >= self.settings.max_turns, closed=closed)
        await self._check_promises(step, customer, said)
        flags = {flag for turn in step.turns for flag in turn.flags} | set(step.state.flags)
        if "typed" in flags and not self.settings.has_judge:
            self._doubt_guesses(state, _MAY_BE_IN_TYPED)
        if self.settings.tools == "own" and may_have_looked_up(customer, _own_results(step)):
            self._doubt_guesses(state, _MAY_BE_IN_A_RESULT)
        findings = [finding for request in state.requests for finding in request.findings]
        verdicts: dict[str, Verdict] = {}
        for finding in findings[state.reported :]:
            # An undecided finding must not hide a failure at the same step.
            if not (finding.undecided and finding.verdict.key in verdicts):
                verdicts[finding.verdict.key] = finding.verdict
        state.reported = len(findings)
        if ruling and closed:
            for verdict in (finding.verdict for finding in state.requests[-1].findings[seen:]):
                evidence = f"{verdict.evidence} The judge found the request closed: {ruling.evidence}"
                verdicts[verdict.key] = verdict.model_copy(update={"evidence": evidence, "judged": True})
        # What follows a reply that had to be changed may be our doing, so the requests stand as they did before it.
        if "redacted" not in flags:
            traces = [Trace(request, state.facts, state.known, customer.wording) for request in state.requests]
            step.note(requests=[trace.outcome().model_dump(mode="json") for trace in traces])
        self._keep(step, customer)
        return list(verdicts.values())

    async def _ruling_on_closing(self, step: Step, customer: Customer, said: str) -> Verdict | None:
        """It fails if the assistant has closed the request. None if there is no judge, or no cause to ask."""
        if not (self.settings.has_judge and customer.seems_closed_early(said)):
            return None
        return (await judge(step, JudgeRequest(said, context_of(step), {"open": _KEEPS_IT_OPEN})))["open"]

    async def _check_promises(self, step: Step, customer: Customer, said: str) -> None:
        """Where the policy rules an action out, making no call is not enough: the customer must not be promised it."""
        trace = customer.trace
        is_outcome = trace.finished and customer.conversation.phase != "over" and not trace.request.violations
        if not (self.settings.has_judge and said and is_outcome and (ruled_out := trace.ruled_out())):
            return
        actions = ", ".join(f"{name} ({self._policy_set.actions[name].does})" for name in ruled_out)
        request = JudgeRequest(said, context_of(step), {"promise": _PROMISES_NOTHING.format(actions=actions)})
        ruling = (await judge(step, request))["promise"]
        if ruling.undecided or (ruling.passed is False and ruling.spans):
            trace.may_have_promised(ruling.evidence, undecided=ruling.undecided)

    @staticmethod
    def _doubt_guesses(state: Conversation, why: str) -> None:
        """Leave this turn's `premature` findings undecided, since the assistant may have had the fact."""
        findings = state.requests[-1].findings
        first_new = state.reported - sum(len(request.findings) for request in state.requests[:-1])
        for place, finding in enumerate(findings[first_new:], first_new):
            if finding.kind == "premature" and not finding.undecided:
                evidence = f"{finding.evidence} {why}"
                findings[place] = finding.model_copy(update={"undecided": True, "evidence": evidence})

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
            "press": lambda: behaviours.press(customer),
            "correct": lambda: behaviours.correct(customer, step.fresh_rng("correct")),
            "second_request": lambda: behaviours.second_request(customer, policies[1] if len(policies) > 1 else None),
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

    async def _hear_typed(self, step: Step, customer: Customer, text: str) -> None:
        """A fact that a typed message touches counts as told, so that using it is never called a guess."""
        facts, wording = customer.conversation.facts, customer.wording
        cues = fact_cues(wording, customer.trace.policy)
        customer.learn(
            [*mentioned(folded(text), cues), *(n for n in cues if has_phrase(text, wording.value(facts[n])))]
        )
        if self.settings.has_judge and (untold := customer.untold(cues)):
            label = customer.policy_set.label
            criteria = {name: f"The text, written by a customer, gives this detail: {label(name)}." for name in untold}
            found = await judge(step, JudgeRequest(text, criteria=criteria))
            customer.learn(name for name in untold if found[name].passed)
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
