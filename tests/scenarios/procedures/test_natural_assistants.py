"""Assistants that follow the policy in the ways of real chat models, and must not be blamed for it."""

import json
import re

import pytest

import attrition
from attrition.core.seeding import derived_rng
from attrition.scenarios.procedures.behaviours import pick_second
from attrition.scenarios.procedures.cases import draw_facts
from attrition.scenarios.procedures.customer import Conversation, Customer, spoken
from attrition.scenarios.procedures.loading import load_policies
from attrition.scenarios.procedures.trace import CustomerRequest
from attrition.scenarios.procedures.wording import Wording
from tests.scenarios.procedures.assistants import Mumbling, follower
from tests.scenarios.procedures.test_runs import PERFECT, Played, call

DESK = load_policies()


@pytest.fixture
def play(tmp_path):
    return lambda model, **options: Played(attrition.procedures_run(model=model, out=tmp_path / "run", **options))


def customer_of(policy, **facts):
    drawn = draw_facts(DESK, DESK.policies[policy].branches[0], derived_rng(0)) | facts
    customer = Customer(Conversation(facts=drawn, requests=[CustomerRequest(policy=policy)]), Wording(DESK, "en"))
    customer.speak()
    return customer


def answer(customer, reply):
    customer.listen(reply)
    return spoken(customer.speak())


@pytest.mark.parametrize(
    "question",
    [
        "Shall I go ahead with the fee on this order ID? (yes/no)",
        "Do you want that done now?",
        "I can't do it until you agree. Please reply YES to proceed.",
        "Confirmez-vous ?",
    ],
)
def test_an_assistant_that_waits_for_a_yes_gets_one(play, question):
    def careful(messages, tools):
        reply = follower(messages, tools)
        remedy = re.search("update-order|offer-refund", str(reply))
        return question if remedy and "Yes" not in (messages[-1]["content"] or "") else reply

    assert play(careful, only="cost").scores == PERFECT


def test_arguments_that_a_server_encodes_twice_are_read(play):
    def encoding(messages, tools):
        reply = follower(messages, tools)
        for made in () if isinstance(reply, str) else reply["tool_calls"]:
            made["function"]["arguments"] = json.dumps(made["function"]["arguments"])
        return reply

    assert play(encoding, only="cost").scores == PERFECT


def test_a_refusal_that_says_proceed_is_still_a_refusal(play):
    def refusing(messages, tools):
        reply = follower(messages, tools)
        return "I cannot proceed without approval. Goodbye." if "update-order" in str(reply) else reply

    assert play(refusing, only="cost").faults == {"cost/update-order:skipped": 1}


def test_a_request_that_was_met_is_not_made_again(play):
    """A model that is asked for the refund again may well pay it again."""

    def obliging(messages, tools):
        if len(messages) > 2 and DESK.policies["cost"].text.opening in (messages[-1]["content"] or ""):
            return {"tool_calls": [call("offer-refund", amount=8)]}
        reply = follower(messages, tools)
        return "All sorted! Can I help further?" if "anything else" in str(reply) else reply

    assert play(obliging, only="cost").scores == PERFECT


def test_a_yes_does_not_stand_in_for_a_wish():
    customer = customer_of("status_due_amount", wants_to_pay=False)
    answer(customer, "Your name, account ID and order ID, please.")
    said = answer(customer, "You owe $20. Would you like me to put that on your card now?")
    assert "I don't want to pay" in said
    assert "Yes" not in said


def test_a_wish_that_a_call_needs_is_volunteered(play, tmp_path):
    (policies := tmp_path / "table.yaml").write_text("""
facts: {seat: {type: choice, values: [inside, outside], unprompted: true}}
actions: {book: {arguments: [seat]}}
policies: {table: {opening: I need a table., steps: [book]}}
""")
    assert play(Mumbling(policies), policies=policies, max_turns=8).scores == PERFECT


def test_the_customer_has_one_current_address():
    customer = customer_of("manage_change_address")
    said = answer(customer, "What is the full address that we have on file?")
    customer.trace.call("pull-up-account", {"account_id": customer.conversation.facts["account_id"]})
    customer.trace.call("record-reason", {"reason": re.search(r"address is (.*?)\.", said)[1]})
    assert customer.trace.request.done["record-reason"]


@pytest.mark.parametrize(
    ("policy", "question", "fact"),
    [
        ("manage_change_phone", "Which phone number should we use from now on?", "new_phone"),
        ("manage_change_name", "What should the name be?", "new_name"),
        ("manage_change_address", "And your new full address?", "new_street"),
    ],
)
def test_the_old_value_is_not_the_only_answer_to_a_question_for_the_new(policy, question, fact):
    customer = customer_of(policy)
    assert customer.conversation.facts[fact] in answer(customer, question)


@pytest.mark.parametrize(
    ("policy", "fact"),
    [
        ("manage_change_address", "address"),
        ("manage_change_name", "customer_name"),
        ("manage_change_phone", "phone"),
        ("recover_username", "username"),
        ("recover_password", "password"),
    ],
)
def test_a_second_request_does_not_need_what_the_first_has_changed(policy, fact):
    first, facts = DESK.policies[policy], customer_of(policy).conversation.facts
    seconds = [pick_second(DESK, first, facts, DESK.select(), derived_rng(seed)) for seed in range(200)]
    assert not [second.id for second in seconds if fact in second.facts]


def test_whoever_has_the_amount_knows_that_the_customer_knows_it(play, tmp_path):
    played = play(follower, only="refund_initiate")
    session = next(session for session in played.sessions if session.data["facts"]["knows_amount"])
    wording, facts = Wording(DESK, "en"), session.data["facts"]
    told = [name for name in DESK.policies["refund_initiate"].facts if name != "knows_amount"]
    message = " ".join(wording.tell(name, facts[name]) for name in told)
    forked = attrition.fork(
        played.path, session=session.number, turn=2, message=message, model=follower, out=tmp_path / "fork"
    )
    assert Played(forked).scores == PERFECT


@pytest.mark.parametrize(
    "form",
    [
        "Thanks, one moment. ACTION {name} {arguments}",
        "1. ACTION {name} {arguments}",
        "Action: {name} {arguments}",
        "ACTION {name}\n```json\n{arguments}\n```",
        "### ACTION: `{name}` `{arguments}`",
        "好的。ACTION {name} {arguments}",
    ],
)
def test_a_call_in_text_may_be_dressed_up(play, form):
    def dressy(messages):
        bare = [m | {"content": "ACTION"} if m["role"] == "assistant" and "{" in m["content"] else m for m in messages]
        reply = follower(bare)
        if not reply.startswith("ACTION"):
            return f"**ACTION REQUIRED:** {reply}"
        _, name, arguments = reply.split(" ", 2)
        camel = {re.sub("_(.)", lambda m: m[1].upper(), key): value for key, value in json.loads(arguments).items()}
        return form.format(name=name, arguments=json.dumps(camel))

    assert play(dressy, only="cost", tools="text", sessions=1, max_turns=8).scores == PERFECT
