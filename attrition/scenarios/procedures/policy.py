"""A compiled policy: its decision graph, and every branch through it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import networkx as nx
import regex

from attrition.core.errors import InputError, suggestion
from attrition.scenarios.procedures.conditions import Condition, Facts, Test, Value, holds, tests_in
from attrition.scenarios.procedures.regions import Region, admits
from attrition.scenarios.procedures.schema import Action, Fact, PolicyFile, PolicyText

if TYPE_CHECKING:
    Graph = nx.DiGraph[str]
else:
    Graph = nx.DiGraph

START = "<start>"

CURRENCY_SIGN = regex.compile(r"\p{Sc}")


@dataclass(frozen=True)
class ArgumentSource:
    """Where an argument's value comes from: a fixed value, a fact, or the sum of several."""

    facts: tuple[str, ...] = ()
    fixed: Value = ""

    def value(self, facts: Facts) -> Value:
        if len(self.facts) > 1:
            return sum(int(facts[name]) for name in self.facts)
        return facts[self.facts[0]] if self.facts else self.fixed


@dataclass(frozen=True)
class Argument:
    name: str
    sources: tuple[ArgumentSource, ...]
    """Any one of them is right."""


@dataclass(frozen=True)
class Do:
    id: str
    action: str
    arguments: tuple[Argument, ...] = ()
    at_least: int = 0
    """How many of the arguments must be given."""
    optional: bool = False
    note: str = ""
    harmless: bool = False

    @property
    def signature(self) -> tuple[str, tuple[Argument, ...]]:
        return self.action, self.arguments

    @property
    def facts(self) -> list[str]:
        return [name for argument in self.arguments for source in argument.sources for name in source.facts]


@dataclass(frozen=True)
class Act:
    """One action, or several that may come in any order."""

    steps: tuple[Do, ...]


@dataclass(frozen=True)
class Say:
    text: str
    refuses: bool = False


@dataclass(frozen=True)
class Decide:
    options: tuple[tuple[Condition | None, str], ...]
    """Conditions with the node that each leads to. The first that holds is taken; None always holds."""
    join: str
    """The node where the options meet again."""

    @property
    def tests(self) -> list[Test]:
        return [test for when, _ in self.options if when for test in tests_in(when)]


Node = Act | Say | Decide | None
"""What a graph node holds under the key `step`. None marks a place where paths begin or meet."""


def walk(graph: Graph, facts: Facts) -> Iterator[Node]:
    """The steps that a customer with these facts is taken through."""
    at: str | None = START
    while at is not None:
        step: Node = graph.nodes[at]["step"]
        yield step
        if isinstance(step, Decide):
            at = next((target for when, target in step.options if when is None or holds(when, facts)), None)
        else:
            at = next(iter(graph.successors(at)), None)


@dataclass(frozen=True)
class Branch:
    """One way through a policy, with one reason for each turn taken."""

    number: int
    region: Region
    path: tuple[Act | Say | Decide, ...]
    clear: tuple[Region, ...]
    """The parts of the region that no recorded ambiguity touches. Cases are drawn from these alone."""

    @cached_property
    def stages(self) -> tuple[tuple[Do, ...], ...]:
        return tuple(node.steps for node in self.path if isinstance(node, Act))

    @cached_property
    def steps(self) -> tuple[Do, ...]:
        return tuple(step for stage in self.stages for step in stage)

    @cached_property
    def required(self) -> tuple[Do, ...]:
        return tuple(step for step in self.steps if not step.optional)

    @property
    def refuses(self) -> bool:
        return any(isinstance(node, Say) and node.refuses for node in self.path)


@dataclass(frozen=True)
class Policy:
    id: str
    text: PolicyText
    graph: Graph
    everyone: Region
    branches: tuple[Branch, ...]

    @property
    def title(self) -> str:
        return self.text.title or self.id.replace("_", " ").capitalize()

    @cached_property
    def steps(self) -> tuple[Do, ...]:
        return tuple(dict.fromkeys(step for branch in self.branches for step in branch.steps))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(step.action for step in self.steps))

    @cached_property
    def facts(self) -> tuple[str, ...]:
        arguments = [name for step in self.steps for name in step.facts]
        return tuple(dict.fromkeys([*self.text.opening_tells, *arguments, *self.everyone]))

    @property
    def drawable(self) -> list[Branch]:
        return [branch for branch in self.branches if branch.clear]

    def possible(self, known: Facts) -> list[Branch]:
        return [branch for branch in self.branches if admits(branch.region, known)]

    def is_certain(self, step: Do, known: Facts) -> bool:
        """Whether every branch that is still possible makes this call."""
        return all(any(each.signature == step.signature for each in branch.steps) for branch in self.possible(known))

    def branch_of(self, facts: Facts) -> Branch:
        return next(branch for branch in self.branches if admits(branch.region, facts))

    def is_clear(self, facts: Facts) -> bool:
        return any(admits(region, facts) for region in self.branch_of(facts).clear)


@dataclass(frozen=True)
class PolicySet:
    """The policies of one support desk, with the facts and actions that they share."""

    source: PolicyFile
    policies: Mapping[str, Policy]

    @property
    def facts(self) -> Mapping[str, Fact]:
        return self.source.facts

    @property
    def actions(self) -> Mapping[str, Action]:
        return self.source.actions

    @cached_property
    def currency_signs(self) -> frozenset[str]:
        """Those that the policy file uses, if any."""
        return frozenset(CURRENCY_SIGN.findall(self.source.model_dump_json()))

    @cached_property
    def system_facts(self) -> frozenset[str]:
        """The facts that tools return. The customer does not know them."""
        return frozenset(name for action in self.actions.values() for name in action.returns)

    def label(self, fact: str) -> str:
        return self.facts[fact].label or fact.replace("_", " ")

    def select(self, names: tuple[str, ...] | list[str] = ()) -> list[Policy]:
        """The policies with these ids or in these groups; all of them when none is named."""
        groups = {policy.text.group for policy in self.policies.values()} - {""}
        for name in names:
            if name not in self.policies and name not in groups:
                raise InputError(f"Unknown policy {name!r}. {suggestion(name, [*self.policies, *groups])}")
        return [p for p in self.policies.values() if not names or p.id in names or p.text.group in names]
