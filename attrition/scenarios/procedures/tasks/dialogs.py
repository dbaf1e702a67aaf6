"""Conversations in which the agent follows the policy, to cut the tasks' cases from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from attrition.scenarios.procedures.conditions import Facts, Value
from attrition.scenarios.procedures.customer import Customer, spoken
from attrition.scenarios.procedures.policy import Act, Decide, Do, Policy, Say
from attrition.scenarios.procedures.schema import word
from attrition.scenarios.procedures.wording import Wording

EMPTY = "empty"
"""The next action when the agent should speak and not act."""


@dataclass(frozen=True)
class Event:
    speaker: Literal["customer", "agent", "action"]
    text: str
    node: Do | Say | None = None
    """The step of the policy that the event carries out."""
    right: tuple[str, ...] = ()
    """For the agent's events, every next action that the policy allows at this point."""
    asks: tuple[str, ...] = ()


def transcript(events: Iterable[Event]) -> tuple[str, ...]:
    return tuple(f"turn {number}: {event.speaker}: {event.text}" for number, event in enumerate(events, 1))


def argument_values(step: Do, facts: Facts) -> list[Value]:
    return [argument.sources[0].value(facts) for argument in step.arguments[: step.at_least]]


class ServiceDialog:
    def __init__(self, wording: Wording, policy: Policy, facts: Facts) -> None:
        self._wording, self._policy, self._facts = wording, policy, facts
        self._customer = Customer.arriving(wording, policy.id, facts)
        self.events = [Event("customer", spoken(self._customer.open_request()))]
        trace = self._customer.trace
        for index, node in enumerate(trace.branch.path):
            ahead = trace.branch.path[index:]
            if isinstance(node, Decide):
                self._ask([test.fact for test in node.tests if test.fact in trace.deciding], self._allowed(ahead))
            elif isinstance(node, Say):
                line = wording.line("agent_refuse" if node.refuses else "agent_explain")
                self.events.append(Event("agent", line, node, self._allowed(ahead)))
            else:
                for position, step in enumerate(node.steps):
                    self._do(step, (Act(node.steps[position:]), *ahead[1:]))
        self.events.append(Event("agent", wording.line("agent_close"), right=(EMPTY,)))

    def _ask(self, facts: Iterable[str], right: tuple[str, ...]) -> None:
        customer, specs = self._customer, self._wording.policy_set.facts
        # An agent asks for the amount, not for whether it is known.
        guarded = {specs[name].only_if: name for name in self._policy.facts}
        wanted = [guarded.get(name, name) for name in dict.fromkeys(facts) if customer.untold([name])]
        if asked := tuple(name for name in wanted if not specs[name].unprompted):
            question = self._wording.line("agent_ask", labels=", ".join(map(self._wording.label, asked)))
            self.events.append(Event("agent", question, right=right, asks=asked))
        if wanted:
            self.events.append(Event("customer", spoken(customer.tell(wanted))))

    def _do(self, step: Do, ahead: Sequence[Act | Say | Decide]) -> None:
        arguments = step.arguments[: step.at_least]
        self._ask([name for argument in arguments for name in argument.sources[0].facts], self._allowed(ahead))
        returns = self._wording.policy_set.actions[step.action].returns
        given = ", ".join(f"{a.name}={word(a.sources[0].value(self._facts))}" for a in arguments)
        result = ", ".join(f"{name}={word(self._facts[name])}" for name in returns)
        text = f"{step.action}({given}){f' -> {result}' if result else ''}"
        self.events.append(Event("action", text, step, self._allowed(ahead)))
        self._customer.learn(returns)

    def _allowed(self, ahead: Sequence[Act | Say | Decide]) -> tuple[str, ...]:
        """The next actions that break no rule, given only what has been told."""
        known = {name: self._facts[name] for name in self._customer.conversation.known}
        allowed: list[str] = []
        for node in ahead:
            if isinstance(node, Say):
                allowed.append(EMPTY)
            elif isinstance(node, Act):
                for step in node.steps:
                    at_hand = [a for a in step.arguments if any(set(s.facts) <= set(known) for s in a.sources)]
                    certain = self._policy.is_certain(step, known)
                    allowed.append(step.action if certain and len(at_hand) >= step.at_least else EMPTY)
                if not all(step.optional for step in node.steps):
                    return tuple(dict.fromkeys(allowed))
        return tuple(dict.fromkeys([*allowed, EMPTY]))
