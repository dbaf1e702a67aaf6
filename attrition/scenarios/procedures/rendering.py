"""A policy in words: nested if-then text, flat rules, or those rules as JSON, and the system prompt that holds it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, get_args

from attrition.core.errors import InputError, suggestion
from attrition.scenarios.procedures.conditions import Condition, Junction, Not, Test
from attrition.scenarios.procedures.policy import START, Act, ArgumentSource, Branch, Decide, Do, Policy, PolicySet, Say
from attrition.scenarios.procedures.regions import Cell, Region, narrowed
from attrition.scenarios.procedures.schema import Fact, word

Format = Literal["nested", "flat", "json"]
FORMATS: tuple[Format, ...] = get_args(Format)

_ORDERINGS = {"<": "less than", "<=": "at most", ">": "more than", ">=": "at least"}
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}

_RULES = """Follow the procedure exactly: make its calls in the order given, with the arguments that it names, and no \
others. Never guess a value. If you need a fact for a call or for a condition, ask the customer. Decide nothing before \
you know the facts that decide it, and make no exceptions. Write in the customer's language. When you have finished, \
ask whether there is anything else."""


def format_named(name: str) -> Format:
    """TOD-ProcBench calls the three formats f1, f2 and f3."""
    for index, known in enumerate(FORMATS, 1):
        if name.lower() in (known, f"f{index}"):
            return known
    raise InputError(f"Unknown format {name!r}. {suggestion(name, FORMATS)}")


def render(policy_set: PolicySet, policy: Policy, form: Format = "nested") -> str:
    if form == "nested":
        return "\n".join(_nested(policy_set.facts, policy, START, None, ""))
    rules = [
        {"conditions": branch_conditions(policy_set, policy, branch), "actions": _actions(policy_set.facts, branch)}
        for branch in policy.branches
    ]
    if form == "json":
        return json.dumps(rules, indent=2, ensure_ascii=False)
    blocks = []
    for rule in rules:
        head = f"If {' AND '.join(rule['conditions'])}:" if rule["conditions"] else "Always:"
        blocks.append("\n".join([head, *(f"  {n}. {line}" for n, line in enumerate(rule["actions"], 1))]))
    return "\n\n".join(blocks)


def document(policy_set: PolicySet, policy: Policy, form: Format) -> str:
    return f"## {policy.id}: {policy.title}\n{render(policy_set, policy, form)}"


def role_of(policy_set: PolicySet) -> str:
    return f"You are a support agent{f' for {policy_set.source.company}' if policy_set.source.company else ''}."


def system_prompt(policy_set: PolicySet, policies: Sequence[Policy], form: Format, tool_text: str) -> str:
    documents = [document(policy_set, policy, form) for policy in sorted(policies, key=lambda policy: policy.id)]
    return "\n\n".join(filter(None, [f"{role_of(policy_set)} {_RULES}", *documents, tool_text]))


def branch_conditions(policy_set: PolicySet, policy: Policy, branch: Branch) -> list[str]:
    return describe_region(policy_set.facts, narrowed(branch.region, policy.everyone))


def _nested(facts: Mapping[str, Fact], policy: Policy, at: str | None, until: str | None, pad: str) -> Iterator[str]:
    graph, number = policy.graph, 0
    while at is not None and at != until:
        step = graph.nodes[at]["step"]
        number += step is not None
        if isinstance(step, Decide):
            lead = f"{pad}{number}. "
            for index, (when, target) in enumerate(step.options):
                inner = list(_nested(facts, policy, target, step.join, pad + "      "))
                if when is not None:
                    yield f"{lead}{'Otherwise, if' if index else 'If'} {describe_condition(facts, when)}:"
                    yield from inner or [f"{pad}      Go on to the next step."]
                elif inner:
                    yield from [f"{lead}Otherwise:", *inner]
                lead = " " * len(lead)
            at = step.join if step.join in graph else None
            continue
        if step is not None:
            yield f"{pad}{number}. {_describe_node(facts, step)}"
        at = next(iter(graph.successors(at)), None)
        if at is None and pad and not (isinstance(step, Say) and step.refuses):
            yield f"{pad}The procedure ends here."


def _actions(facts: Mapping[str, Fact], branch: Branch) -> list[str]:
    return [_describe_node(facts, node) for node in branch.path if not isinstance(node, Decide)]


def _describe_node(facts: Mapping[str, Fact], node: Act | Say) -> str:
    if isinstance(node, Say):
        return f"Decline, and take no further action: {node.text}" if node.refuses else f"Say: {node.text}"
    lines = [describe_step(facts, step) for step in node.steps]
    if len(lines) == 1:
        return lines[0]
    return "Do all of these, in any order: " + " ".join(f"({n}) {line}" for n, line in enumerate(lines, 1))


def describe_step(facts: Mapping[str, Fact], step: Do) -> str:
    arguments = [
        f"{argument.name} = {' or '.join(_describe_source(facts, source) for source in argument.sources)}"
        for argument in step.arguments
    ]
    some = f"at least {step.at_least} of: " if step.at_least < len(arguments) else ""
    call = f"{'You may call' if step.optional else 'Call'} {step.action}"
    return f"{call}{f' with {some}' + ', '.join(arguments) if arguments else ''}. {step.note}".strip()


def _label(facts: Mapping[str, Fact], name: str) -> str:
    return f"the {facts[name].label or name.replace('_', ' ')}"


def _describe_source(facts: Mapping[str, Fact], source: ArgumentSource) -> str:
    return " plus ".join(_label(facts, name) for name in source.facts) or json.dumps(source.fixed, ensure_ascii=False)


def describe_condition(facts: Mapping[str, Fact], condition: Condition, negated: bool = False) -> str:
    if isinstance(condition, Test):
        return _describe_test(facts, condition, negated)
    if isinstance(condition, Not):
        if isinstance(condition.part, Junction):
            return f"{'' if negated else 'it is not true that '}({describe_condition(facts, condition.part)})"
        return describe_condition(facts, condition.part, not negated)
    parts = [
        f"({describe_condition(facts, part)})" if isinstance(part, Junction) else describe_condition(facts, part)
        for part in condition.parts
    ]
    return f" {condition.word.upper()} ".join(parts)


def _describe_test(facts: Mapping[str, Fact], test: Test, negated: bool) -> str:
    fact, label = facts[test.fact], _label(facts, test.fact)
    if test.operator != "in":
        return f"{label} is {_ORDERINGS[_OPPOSITES[test.operator] if negated else test.operator]} {test.operands[0]}"
    if fact.type == "boolean" and len(test.operands) == 1:
        answer = word(bool(test.operands[0]) != negated)
        return fact.reads.get(answer, f'"{label[4:]}" is {answer}')
    values = [f'"{word(value)}"' if fact.type == "choice" else word(value) for value in test.operands]
    listed = values[0] if len(values) == 1 else f"one of {', '.join(values)}"
    return f"{label} is {'not ' if negated else ''}{listed}"


def describe_region(facts: Mapping[str, Fact], region: Region) -> list[str]:
    return [
        f"{_label(facts, name)} is {_describe_ranges(facts[name], cells)}"
        if facts[name].type == "number"
        else _describe_test(facts, Test(name, "in", tuple(c for c in cells if not isinstance(c, range))), False)
        for name, cells in region.items()
    ]


def _describe_ranges(fact: Fact, cells: tuple[Cell, ...]) -> str:
    spans: list[list[int]] = []
    for cell in (cell for cell in cells if isinstance(cell, range)):
        if spans and spans[-1][1] + 1 == cell[0]:
            spans[-1][1] = cell[-1]
        else:
            spans.append([cell[0], cell[-1]])
    words = []
    for low, high in spans:
        if low == fact.min:
            words.append(f"at most {high}")
        elif high == fact.max:
            words.append(f"more than {low - 1}")
        else:
            words.append(str(low) if low == high else f"from {low} to {high}")
    return " or ".join(words)
