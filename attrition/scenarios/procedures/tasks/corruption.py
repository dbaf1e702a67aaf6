"""Violating replies: corrupt a policy's graph, and keep the case only if the outcome changes.

Each comes with a twin, a customer for whom the very same words are right. So the reply alone says nothing of the label.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Literal

from attrition.scenarios.procedures.cases import draw_facts
from attrition.scenarios.procedures.conditions import Condition, Facts, Junction, Not, Test
from attrition.scenarios.procedures.customer import Customer, spoken
from attrition.scenarios.procedures.policy import Act, ArgumentSource, Decide, Do, Node, Policy, PolicySet, Say, walk
from attrition.scenarios.procedures.tasks.dialogs import Event, ServiceDialog, argument_values
from attrition.scenarios.procedures.wording import Wording

Corruption = Literal["number", "negate_or_swap", "borrow"]
CORRUPTIONS: tuple[Corruption, ...] = ("number", "negate_or_swap", "borrow")

Outcome = Do | Say
"""An action that matters to the customer, or a refusal."""

_REFUSAL = Say("", refuses=True)
_FACTORS = (0.25, 0.5, 2, 3)
_FOREIGN_TWINS = 0.2
"""How often a twin may come from another policy. Such pairs tie labels to intents, so they are kept few."""


@dataclass(frozen=True)
class Moment:
    """A customer, at the point where the policy calls for `right`."""

    policy: Policy
    facts: Facts
    right: Outcome


def outcomes(nodes: Iterable[Node | Do]) -> list[Outcome]:
    found: list[Outcome] = []
    for node in nodes:
        if isinstance(node, Say) and node.refuses:
            return [*found, node]
        steps = node.steps if isinstance(node, Act) else [node] if isinstance(node, Do) else []
        found += [step for step in steps if not step.harmless]
    return found


def reply_for(wording: Wording, outcome: Outcome, facts: Facts) -> str:
    if isinstance(outcome, Say):
        return wording.line("agent_refuse")
    return wording.report(outcome.action, argument_values(outcome, facts))


def history_of(wording: Wording, moment: Moment) -> list[Event]:
    """The conversation up to the moment. It ends alike for both labels: the customer tells all that is left."""
    events = ServiceDialog(wording, moment.policy, moment.facts).events
    events = events[: next(index for index, event in enumerate(events) if event.node is moment.right)]
    customer = Customer.arriving(wording, moment.policy.id, moment.facts)
    # A question for what only the right step needs would give the label away.
    while events[-1].speaker != "action" and len(events) > 1 and events[-1].node is None:
        events.pop()
    said = " ".join(event.text for event in events if event.speaker == "customer")
    deciding = customer.trace.deciding
    facts = [name for name in moment.policy.facts if name in deciding or not wording.policy_set.facts[name].unprompted]
    if rest := [line for line in customer.tell(facts) if line.text not in said]:
        events.append(Event("customer", spoken([customer.line("volunteer"), *rest])))
    return events


class Corrupter:
    def __init__(self, policy_set: PolicySet, policies: Sequence[Policy]) -> None:
        self._policy_set, self._policies, self._wording = policy_set, policies, Wording(policy_set, "en")
        self._remedies = [step for policy in policies for step in policy.steps if not step.harmless]

    def pair(self, policy: Policy, corruption: Corruption, rng: Random) -> tuple[Moment, Moment] | None:
        """One try for a moment and its twin. None if the corruption made no difference, or no twin was found."""
        branch = rng.choice(policy.drawable)
        facts = draw_facts(self._policy_set, branch, rng)
        places = [at for at in policy.graph if any(policy.graph.nodes[at]["step"] is node for node in branch.path)]
        changes = [(node, new) for node in places for new in self._changes(policy, node, corruption, facts, rng)]
        if not changes:
            return None
        node, new = rng.choice(changes)
        graph = policy.graph.copy()
        graph.nodes[node]["step"] = new
        true, corrupted = outcomes(branch.path), outcomes(walk(graph, facts))
        for index, (right, wrong) in enumerate(zip(true, corrupted, strict=False)):
            if self._reply(right, facts) != (reply := self._reply(wrong, facts)):
                if any(self._allows(later, wrong, facts) for later in true[index:]):
                    return None
                twin = self._twin(policy, wrong, facts, reply, rng)
                return (Moment(policy, facts, right), twin) if twin else None
        return None

    def _reply(self, outcome: Outcome, facts: Facts) -> str:
        return reply_for(self._wording, outcome, facts)

    def _allows(self, right: Outcome, wrong: Outcome, facts: Facts) -> bool:
        """Whether the wrong reply could be read as this step: it may take any value, or another of several."""
        if isinstance(right, Say) or isinstance(wrong, Say):
            return isinstance(right, Say) and isinstance(wrong, Say)
        allowed = [source.value(facts) for argument in right.arguments for source in argument.sources]
        values = argument_values(wrong, facts)
        return right.action == wrong.action and (not allowed or all(value in allowed for value in values))

    def _changes(self, policy: Policy, at: str, corruption: Corruption, facts: Facts, rng: Random) -> Iterator[Node]:
        node: Node = policy.graph.nodes[at]["step"]
        here = outcomes([node])
        if corruption == "number" and isinstance(node, Decide):
            for test in (test for test in node.tests if test.operator != "in"):
                moved = replace(test, operands=(round(float(test.operands[0]) * rng.choice(_FACTORS)),))
                options = tuple((when and _with_test(when, test, moved), to) for when, to in node.options)
                yield replace(node, options=options)
        if len(here) != 1 or (isinstance(node, Act) and (len(node.steps) > 1 or node.steps[0].optional)):
            return
        step = here[0]
        if corruption == "number" and isinstance(step, Do):
            for argument in step.arguments:
                if type(value := argument.sources[0].value(facts)) is int:
                    amount = max(1, round(value * rng.uniform(0.4, 1.8)))
                    other = replace(argument, sources=(ArgumentSource(fixed=amount),))
                    yield Act((replace(step, arguments=tuple(other if a is argument else a for a in step.arguments)),))
        elif corruption == "negate_or_swap":
            if isinstance(step, Do):
                yield _REFUSAL
            if foreign := [other for other in self._remedies if other.action not in policy.actions]:
                yield Act((rng.choice(foreign),))
        elif corruption == "borrow":
            own = policy.branch_of(facts).steps
            yield from (Act((other,)) for other in policy.steps if not other.harmless and other not in own)

    def _twin(self, policy: Policy, wrong: Outcome, facts: Facts, reply: str, rng: Random) -> Moment | None:
        elsewhere = rng.sample(list(self._policies), len(self._policies)) if rng.random() < _FOREIGN_TWINS else []
        for other in [policy, *elsewhere]:
            for branch in rng.sample(other.drawable, len(other.drawable)):
                for right in outcomes(branch.path):
                    if getattr(right, "action", None) != getattr(wrong, "action", None):
                        continue
                    drawn = draw_facts(self._policy_set, branch, rng)
                    if isinstance(right, Do) and isinstance(wrong, Do):
                        for argument, value in zip(right.arguments, argument_values(wrong, facts), strict=False):
                            names = argument.sources[0].facts
                            if len(names) == 1 and self._could_be(names[0], value, wrong):
                                drawn[names[0]] = value
                    on_branch = other.branch_of(drawn) is branch and other.is_clear(drawn)
                    if on_branch and self._reply(right, drawn) == reply:
                        return Moment(other, drawn, right)
        return None

    def _could_be(self, name: str, value: object, source: Do) -> bool:
        fact = self._policy_set.facts[name]
        if fact.type == "number":
            return type(value) is int and fact.min <= value <= fact.max
        return value in fact.values if fact.type == "choice" else name in source.facts


def _with_test(condition: Condition, old: Test, new: Test) -> Condition:
    if isinstance(condition, Not):
        return Not(_with_test(condition.part, old, new))
    if isinstance(condition, Junction):
        return Junction(condition.word, tuple(_with_test(part, old, new) for part in condition.parts))
    return new if condition is old else condition
