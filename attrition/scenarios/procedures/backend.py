"""The world of a procedure: a backend that holds one customer's records, and has a tool for each action."""

import json
from collections.abc import Mapping, Sequence

from attrition.core.records import Json, ToolCall, arguments_of
from attrition.scenarios.procedures.arguments import match_arguments
from attrition.scenarios.procedures.conditions import Facts
from attrition.scenarios.procedures.policy import Policy, PolicySet
from attrition.scenarios.procedures.schema import Language, word
from attrition.scenarios.procedures.tools import action_named, schemas
from attrition.scenarios.procedures.wording import Wording
from attrition.worlds.base import Conversation, Schema, World


class PolicyBackend(World):
    """It refuses arguments that do not match its records. Whether the policy allows a call is not its concern."""

    def __init__(self, policy_set: PolicySet, wordings: Mapping[Language, Wording]) -> None:
        self._policy_set, self._wordings = policy_set, wordings

    def schemas(self, data: Mapping[str, Json]) -> Sequence[Schema]:
        return schemas(self._policy_set, [self._policy_set.policies[name] for name in data["policies"]])

    async def answer(self, call: ToolCall, conversation: Conversation) -> str:
        # The facts come from memory, since the customer may have corrected one.
        facts, request = conversation.memory["facts"], conversation.memory["requests"][-1]
        wording = self._wordings[conversation.data["language"]]
        result = result_of(call, self._policy_set.policies[request["policy"]], facts, wording)
        return json.dumps(result, ensure_ascii=False)


def result_of(call: ToolCall, policy: Policy, facts: Facts, wording: Wording) -> dict[str, Json]:
    name = action_named(wording.policy_set, call.name)
    if name is None:
        return {"ok": False, "error": "There is no such action."}
    action = wording.policy_set.actions[name]
    steps = [step for step in policy.branch_of(facts).steps if step.action == name]
    # Off the customer's branch, a look-up still needs the right values. A remedy has no right values there.
    if not steps and action.harmless:
        steps = [step for step in policy.steps if step.action == name]
    matches = [match_arguments(step, arguments_of(call), facts, wording, policy.steps) for step in steps]
    if matches and all(match.problems for match in matches):
        return {"ok": False, "error": "The arguments are missing, or do not match our records."}
    result: dict[str, Json] = {"ok": True}
    for fact in action.returns:
        result[fact] = word(facts[fact]) if isinstance(facts[fact], bool) else facts[fact]
    if action.result:
        result["result"] = action.result
    return result
