"""Takes the assistant's calls to the checker: the scenario's own tools, or those that a deployed assistant reports."""

import json
from collections.abc import Callable, Mapping, Sequence

from pydantic import Field

from attrition.core.errors import InputError, suggestion
from attrition.core.records import Json, ToolCall
from attrition.scenarios.procedures.customer import Customer
from attrition.scenarios.procedures.policy import PolicySet
from attrition.scenarios.procedures.schema import Words, Written, word
from attrition.scenarios.procedures.tools import action_named, arguments_of, result_of


class ToolMapping(Written):
    """What one of a deployed assistant's tools amounts to."""

    action: Words = ()
    """The policy's actions that a call performs, in order. None for a tool that only reveals facts."""
    arguments: dict[str, str] = Field(default_factory=dict)
    """The action's argument names, each with the tool's name for it. Dots lead into nested objects."""
    fixed: dict[str, Json] = Field(default_factory=dict)
    """Arguments that the tool implies."""
    values: dict[str, Json] = Field(default_factory=dict)
    """The tool's spelling of a value, with the policy's."""
    reveals: Words = ()
    """Facts that the assistant learns from the tool, and so need not ask for."""

    def translate(self, given: Mapping[str, Json]) -> dict[str, Json]:
        arguments = dict(given)
        for name, path in self.arguments.items():
            value: Json = given
            for key in path.split("."):
                value = value.get(key) if isinstance(value, Mapping) else None
            arguments[name] = value
        return {name: self.values.get(str(word(value)), value) for name, value in arguments.items()} | self.fixed


def check_mappings(policy_set: PolicySet, mappings: Mapping[str, ToolMapping], where: Callable[[str], str]) -> None:
    for tool, mapping in mappings.items():
        taken = [
            name
            for action in mapping.action
            if action in policy_set.actions
            for name in policy_set.actions[action].arguments
        ]
        for kind, names, known in (
            ("action", mapping.action, list(policy_set.actions)),
            ("fact", mapping.reveals, list(policy_set.facts)),
            ("argument", [*mapping.arguments, *mapping.fixed], taken),
        ):
            for name in names:
                if name not in known:
                    hint = suggestion(name, known)
                    raise InputError(f"{where(tool)}tool_map.{tool}: unknown {kind} {name!r}. {hint}")


def answer_calls(customer: Customer, calls: Sequence[ToolCall]) -> list[str]:
    """Judge calls that were made together, and give each its result as JSON text."""
    policy_set, results = customer.policy_set, []
    learned: list[str] = []
    for call in calls:
        if (action := action_named(policy_set, call.name)) is None:
            result: dict[str, Json] = {"ok": False, "error": "There is no such action."}
        elif customer.trace.call(action, arguments_of(call)):
            result = result_of(policy_set, action, customer.conversation.facts)
            learned += policy_set.actions[action].returns
        else:
            result = {"ok": False, "error": "The arguments are missing, or do not match our records."}
        results.append(json.dumps(result, ensure_ascii=False))
    # Only now: a call sent along with a look-up was made without its answer.
    customer.learn(learned)
    return results


def note_reported(customer: Customer, calls: Sequence[ToolCall], mappings: Mapping[str, ToolMapping]) -> list[str]:
    """Judge calls that the assistant made to its own tools, one after another. Gives the names that mean nothing."""
    policy_set, unmapped = customer.policy_set, []
    for call in calls:
        mapping = mappings.get(call.name)
        if mapping is None and (action := action_named(policy_set, call.name)):
            mapping = ToolMapping(action=(action,))
        if mapping is None:
            unmapped.append(call.name)
            continue
        given = arguments_of(call)
        customer.learn(mapping.reveals)
        for action in mapping.action:
            customer.trace.call(action, None if given is None else mapping.translate(given), own_backend=True)
            customer.learn(policy_set.actions[action].returns)
    return unmapped
