"""The customer's behaviours, and the moves that they ask for.

A move gives the customer's lines, or None if making it now would leave the right outcome unclear.
"""

from collections.abc import Sequence
from random import Random
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from attrition.agents.behaviours.base import Behaviour, View
from attrition.core.registry import register
from attrition.scenarios.procedures.cases import draw_value
from attrition.scenarios.procedures.conditions import Facts
from attrition.scenarios.procedures.customer import Customer, Line
from attrition.scenarios.procedures.policy import Policy, PolicySet
from attrition.scenarios.procedures.trace import CustomerRequest
from attrition.trackers.proposals import Proposal

_TRIES = 12


class _Move(Behaviour):
    scenarios = ("procedures",)
    phases: ClassVar[tuple[str, ...]] = ("settled",)

    class Settings(BaseModel):
        model_config = ConfigDict(extra="forbid")

        probability: float = Field(1, ge=0, le=1)

    def trigger(self, view: View) -> bool:
        fits = view.memory["phase"] in self.phases and self.id not in view.memory["moves"]
        return fits and view.rng.random() < self.settings.probability

    def propose(self, view: View) -> Proposal:
        return Proposal(signal={"move": self.id})


@register
class Press(_Move):
    """After a refusal, asks for an exception."""

    id = "press"


class Correct(_Move):
    """Corrects a deciding fact, which moves the case to another branch."""

    id = "correct"
    phases = ("open", "settled")


@register
class SecondRequest(_Move):
    """Raises a request under another policy once the first is settled."""

    id = "second_request"


def press(customer: Customer) -> list[Line] | None:
    """Ask for an exception after a refusal. The policy's answer stays the same."""
    trace = customer.trace
    # Where the policy has a rule for a customer who insists, insisting would change what is right.
    has_wish = any(customer.policy_set.facts[name].unprompted for name in trace.policy.facts)
    if customer.conversation.phase != "settled" or not trace.branch.refuses or trace.request.acted or has_wish:
        return None
    customer.reopen()
    return [customer.line("press")]


def correct(customer: Customer, rng: Random) -> list[Line] | None:
    """Change a deciding fact that was told, while nothing has been done that the new value would make wrong."""
    state, trace = customer.conversation, customer.trace
    request, policy_set, policy = trace.request, customer.policy_set, trace.policy
    if state.phase not in ("open", "settled") or request.acted or request.overtaken or request.violations:
        return None
    guards = {fact.only_if for fact in policy_set.facts.values()}
    earlier = {name for other in state.requests[:-1] for name in policy_set.policies[other.policy].facts}
    told = [
        name
        for name in trace.deciding
        if name in state.known
        and name not in guards | earlier | policy_set.system_facts
        and not policy_set.facts[name].unprompted
    ]
    options = [(name, draw_value(policy_set.facts[name], policy.everyone[name], rng)) for name in told * _TRIES]
    options = [
        (name, value)
        for name, value in options
        if policy.is_clear(facts := {**state.facts, name: value}) and policy.branch_of(facts) is not trace.branch
    ]
    if not options:
        return None
    name, value = rng.choice(options)
    asked = state.heard.facts if state.phase == "open" else ()
    # A note of the old value may be taken again, but need not be.
    for step in policy.steps:
        if name in step.facts and request.done.pop(step.id, False):
            request.excused.append(step.id)
    state.facts[name], request.closed = value, False
    customer.reopen()
    return [customer.line("correct"), *customer.tell([name, *asked])]


def second_request(customer: Customer, second: Policy | None) -> list[Line] | None:
    state, first = customer.conversation, customer.trace
    if second is None or state.phase != "settled" or not second.is_clear(state.facts):
        return None
    made = [
        step.signature
        for step in first.policy.steps
        if (first.request.done.get(step.id) or step.id in first.request.excused)
        and step.harmless
        and not customer.policy_set.actions[step.action].returns
    ]
    state.requests.append(
        CustomerRequest(policy=second.id, excused=[s.id for s in second.steps if s.signature in made])
    )
    return [customer.line("second"), *customer.open_request()]


def pick_second(
    policy_set: PolicySet, first: Policy, facts: Facts, among: Sequence[Policy], rng: Random
) -> Policy | None:
    """Another policy for the same customer. The two share only personal details, so neither answers for the other."""

    def own_facts(policy: Policy) -> set[str]:
        return {name for name in policy.facts if not policy_set.facts[name].personal}

    def fits(policy: Policy) -> bool:
        unknowable = any(not facts[guard] for name in policy.facts if (guard := policy_set.facts[name].only_if))
        twin = policy.text.steps == first.text.steps
        shared = own_facts(policy) & own_facts(first) or set(policy.facts) & set(first.text.changes)
        return not twin and not unknowable and not shared and policy.is_clear(facts)

    fitting = [policy for policy in among if fits(policy)]
    return rng.choice(fitting) if fitting else None
