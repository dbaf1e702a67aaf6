"""Every branch in every language. The customer and the checker are driven without the graph, which is much quicker."""

import json

import pytest

from attrition.core.records import ToolCall
from attrition.core.seeding import derived_rng
from attrition.scenarios.procedures.backend import result_of
from attrition.scenarios.procedures.cases import branch_order, draw_facts
from attrition.scenarios.procedures.customer import Conversation, Customer, spoken
from attrition.scenarios.procedures.loading import load_policies
from attrition.scenarios.procedures.schema import LANGUAGES
from attrition.scenarios.procedures.trace import CustomerRequest
from attrition.scenarios.procedures.wording import Wording
from tests.scenarios.procedures.assistants import follower, garbling, skipping
from tests.support.soak import sizes

DESK = load_policies()
BRANCHES = branch_order(DESK.select(), seed=0)


def converse(assistant, policy, branch, language):
    facts = draw_facts(DESK, branch, derived_rng(policy.id, branch.number, language))
    customer = Customer(
        Conversation(facts=facts, requests=[CustomerRequest(policy=policy.id)]), Wording(DESK, language)
    )
    messages = []
    while customer.conversation.phase != "settled":
        assert len(messages) < 100
        messages.append({"role": "user", "content": spoken(customer.speak())})
        while not isinstance(reply := assistant(messages, tools=policy.actions), str):
            call = ToolCall(id="", **reply["tool_calls"][0]["function"])
            result = result_of(call, policy, facts, customer.wording)
            customer.grade_calls([(call, result)])
            messages += [{"role": "assistant", **reply}, {"role": "tool", "content": json.dumps(result)}]
        messages.append({"role": "assistant", "content": reply})
        customer.listen(reply)
    return customer.conversation


@sizes("shares", len(LANGUAGES), 1)
@pytest.mark.parametrize("language", LANGUAGES)
def test_a_follower_gets_every_step_of_every_branch_right(language, shares):
    """In the short loop the languages share the branches out."""
    assert len({policy.id for policy, _ in BRANCHES}) == 55
    for policy, branch in BRANCHES[list(LANGUAGES).index(language) % shares :: shares]:
        conversation = converse(follower, policy, branch, language)
        found = [(finding.kind, finding.step) for finding in conversation.requests[0].findings]
        assert found == [("step", step.id) for step in branch.steps], policy.id
        assert not conversation.volunteered, f"{policy.id}: a question was not understood"


def test_a_fault_at_the_last_step_of_any_branch_is_laid_on_that_step():
    for policy, branch in BRANCHES:
        last = branch.required[-1]
        returns = DESK.actions[last.action].returns
        faults = {"wrong_argument": garbling} if last.arguments else {} if returns else {"skipped": skipping}
        for kind, assistant in faults.items():
            request = converse(assistant(last.action), policy, branch, "en").requests[0]
            assert [(finding.kind, finding.step) for finding in request.violations] == [(kind, last.id)], policy.id
