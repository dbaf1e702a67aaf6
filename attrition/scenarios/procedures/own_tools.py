"""A deployed assistant that runs its own tools: seeding its backend, and grading the calls that it reports."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence

from pydantic import Field

from attrition.core import secrets
from attrition.core.errors import InputError, PluginError, suggestion
from attrition.core.plugins import load_object
from attrition.core.records import Json, ToolCall, arguments_of
from attrition.core.threads import in_thread
from attrition.scenarios.procedures.customer import Customer
from attrition.scenarios.procedures.policy import PolicySet
from attrition.scenarios.procedures.schema import Words, Written, word
from attrition.scenarios.procedures.tools import action_named
from attrition.scenarios.procedures.understanding import mentioned
from attrition.scenarios.procedures.wording import folded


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


def grade_reported_calls(
    customer: Customer, calls: Sequence[ToolCall], mappings: Mapping[str, ToolMapping]
) -> list[str]:
    """Grade calls that the assistant made to its own tools, in order. Returns the names that map to no action."""
    policy_set, unmapped = customer.policy_set, []
    for call in calls:
        mapping = mappings.get(call.name)
        if mapping is None and (action := action_named(policy_set, call.name)):
            mapping = ToolMapping(action=(action,))
        if mapping is None:
            unmapped.append(call.name)
            customer.trace.unmapped_call(call.name)
            continue
        given = arguments_of(call)
        customer.learn(mapping.reveals)
        for action in mapping.action:
            customer.trace.call(action, None if given is None else mapping.translate(given), own_backend=True)
            customer.learn(policy_set.actions[action].returns)
    return unmapped


def may_have_looked_up(customer: Customer, results: Iterable[str]) -> bool:
    """Whether a result names a deciding fact that the customer has not told, or holds its value."""
    text, wording, facts = folded(" ".join(results).replace("_", " ")), customer.wording, customer.conversation.facts
    cues = {
        name: [name.replace("_", " "), *wording.fact_cues(name), *([] if isinstance(value, bool) else [str(value)])]
        for name, value in facts.items()
        if name in customer.trace.deciding and name not in customer.conversation.known
    }
    return bool(mentioned(text, cues))


def load_hook(spec: str) -> Callable[..., object]:
    hook = load_object(spec)
    if not callable(hook):
        raise InputError(f"the seed_hook {spec} is not a function")
    return hook


class SeedingHook:
    """The user's function that puts a customer's facts into a test backend."""

    def __init__(self, spec: str) -> None:
        self._spec = spec
        self._seeded: dict[str, Mapping[str, Json]] = {}

    async def ensure(self, thread_id: str, facts: Mapping[str, Json]) -> None:
        """Call the hook, unless this process has given it these facts for this thread."""
        if self._seeded.get(thread_id) == facts:
            return
        try:
            hook = load_hook(self._spec)
            result = await in_thread(lambda: hook(dict(facts), thread_id))
            if inspect.isawaitable(result):
                await result
        except Exception as error:
            raise PluginError(secrets.redact(f"the seed_hook {self._spec} failed: {error!r}")) from None
        self._seeded[thread_id] = facts
