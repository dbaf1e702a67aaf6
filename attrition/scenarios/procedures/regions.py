"""Sets of customers, described by the values that each deciding fact may take."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from attrition.scenarios.procedures.conditions import Condition, Facts, Not, Test
from attrition.scenarios.procedures.schema import Fact

Cell = range | bool | str
"""Values that no test of the policy tells apart."""
Region = Mapping[str, tuple[Cell, ...]]


def everyone(facts: Mapping[str, Fact], tests: Iterable[Test]) -> Region:
    by_fact: dict[str, list[Test]] = {}
    for test in tests:
        by_fact.setdefault(test.fact, []).append(test)
    return {name: _cells(facts[name], its_tests) for name, its_tests in by_fact.items()}


def _cells(fact: Fact, tests: list[Test]) -> tuple[Cell, ...]:
    if fact.type != "number":
        return (True, False) if fact.type == "boolean" else fact.values
    near = {math.floor(float(operand)) + step for test in tests for operand in test.operands for step in (0, 1)}
    cuts = [
        cut
        for cut in sorted(near)
        if fact.min < cut <= fact.max and any(test.holds(cut) != test.holds(cut - 1) for test in tests)
    ]
    return tuple(range(low, high) for low, high in pairwise([fact.min, *cuts, fact.max + 1]))


def admits(region: Region, facts: Facts) -> bool:
    """Whether a customer of whom only `facts` are known could be in the region."""
    return all(
        any(facts[name] in cell if isinstance(cell, range) else facts[name] == cell for cell in cells)
        for name, cells in region.items()
        if name in facts
    )


def split(region: Region, condition: Condition) -> Iterator[tuple[Region, bool]]:
    """Disjoint parts of the region, one for each way in which the condition can hold or fail.

    Tests are read from left to right and stop once the answer is known, so each alternative of an `or` gets a part
    where it alone decides.
    """
    if isinstance(condition, Test):
        holds = {cell: condition.holds(cell[0] if isinstance(cell, range) else cell) for cell in region[condition.fact]}
        for answer in (True, False):
            if cells := tuple(cell for cell in holds if holds[cell] == answer):
                yield {**region, condition.fact: cells}, answer
    elif isinstance(condition, Not):
        yield from ((part, not answer) for part, answer in split(region, condition.part))
    else:
        decisive = condition.word == "or"
        stack = [(0, split(region, condition.parts[0]))]
        while stack:
            index, parts = stack[-1]
            if (found := next(parts, None)) is None:
                stack.pop()
            elif found[1] == decisive or index + 1 == len(condition.parts):
                yield found
            else:
                stack.append((index + 1, split(found[0], condition.parts[index + 1])))


def narrowed(region: Region, whole: Region) -> Region:
    """Only the facts that the region says something about."""
    return {name: cells for name, cells in region.items() if cells != whole[name]}
