"""Draws customers, so that every branch gets its turn."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from random import Random

from attrition.core.seeding import derived_rng
from attrition.scenarios.procedures.conditions import Value
from attrition.scenarios.procedures.policy import Branch, Policy, PolicySet
from attrition.scenarios.procedures.regions import Cell
from attrition.scenarios.procedures.schema import Fact

_PATTERN = {"#": "0123456789", "?": "ABCDEFGHJKLMNPQRSTUVWXYZ"}
_MARK = re.compile(r"\\([#?\\])|[#?]")
"""One that is drawn, or one that a backslash keeps as it is."""
_EDGE_SHARE = 0.3


def branch_order(policies: Sequence[Policy], seed: int) -> list[tuple[Policy, Branch]]:
    """Every drawable branch once. Policies take turns, so that a short run is spread over many."""
    rng = derived_rng(seed, "procedures", "order")
    rows = [[(policy, branch) for branch in rng.sample(policy.drawable, len(policy.drawable))] for policy in policies]
    rng.shuffle(rows)
    return [entry for column in zip_longest(*rows) for entry in column if entry]


def draw_facts(policy_set: PolicySet, branch: Branch, rng: Random) -> dict[str, Value]:
    """A value for every fact of the policies, inside the branch and away from what is ambiguous."""
    region = rng.choice(branch.clear)
    # A customer knows their own details, unless the policy has a rule for one who does not.
    guards = {fact.only_if for fact in policy_set.facts.values()} - set(region)
    facts: dict[str, Value] = {
        name: True if name in guards else draw_value(fact, region.get(name), rng)
        for name, fact in policy_set.facts.items()
    }
    for name, fact in policy_set.facts.items():
        for _ in range(20):
            if fact.differs_from and facts[name] == facts[fact.differs_from]:
                facts[name] = draw_value(fact, region.get(name), rng)
    return facts


def draw_value(fact: Fact, cells: tuple[Cell, ...] | None, rng: Random) -> Value:
    if cells:
        cell = rng.choice(cells)
        if not isinstance(cell, range):
            return cell
        # Rules go wrong at their thresholds, so these come up more often than by chance.
        edges = [edge for edge in (cell[0], cell[-1]) if fact.min < edge < fact.max]
        return rng.choice(edges if edges and rng.random() < _EDGE_SHARE else cell)
    if fact.type == "number":
        return rng.randint(fact.min, fact.max)
    if fact.type == "boolean":
        return rng.random() < 0.5
    if options := fact.values or fact.examples:
        return rng.choice(options)
    return _MARK.sub(lambda mark: mark[1] or rng.choice(_PATTERN[mark[0]]), fact.pattern)
