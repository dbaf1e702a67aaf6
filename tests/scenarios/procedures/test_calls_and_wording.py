"""What counts as the right argument, a call in text, and a faithful paraphrase."""

import pytest

from attrition.core.seeding import derived_rng
from attrition.scenarios.procedures.arguments import match_arguments
from attrition.scenarios.procedures.cases import draw_facts
from attrition.scenarios.procedures.customer import Conversation, Customer
from attrition.scenarios.procedures.loading import load_policies
from attrition.scenarios.procedures.schema import LANGUAGES
from attrition.scenarios.procedures.tools import calls_in
from attrition.scenarios.procedures.trace import CustomerRequest, Trace
from attrition.scenarios.procedures.user_model import fault_in
from attrition.scenarios.procedures.wording import Wording

DESK = load_policies()
FACTS = draw_facts(DESK, DESK.policies["return_size"].branches[0], derived_rng(0)) | {
    "member_level": "silver",
    "receipt": False,
    "days_since_purchase": 45,
    "return_method": "drop off center",
    "new_phone": "(312) 555-0100",
    "order_id": "7001",
    "item_price": 30,
    "earlier_refund": 100,
}


@pytest.mark.parametrize(
    ("policy", "action", "argument", "right", "wrong"),
    [
        (
            "refund_update",
            "offer-refund",
            "amount",
            [130, 130.0, "$130.00", "130,00 $", "١٣٠"],
            ["130,00 €", 30, 1300, -130, "130.5", None, "30 or 130"],
        ),
        (
            "return_size",
            "membership",
            "member_level",
            ["Silver", "silver member", "Silber"],
            ["gold", "gold or silver", ""],
        ),
        (
            "return_size",
            "update-order",
            "change",
            ["Drop-off Center", "drop_off_center", "drop off"],
            ["by mail", "return"],
        ),
        (
            "manage_change_phone",
            "update-account",
            "change",
            ["312-555-0100", 3125550100, "+13125550100", "Set the phone to 3125550100"],
            ["312-555-0101", "555-0100", "31255501009"],
        ),
    ],
)
def test_arguments_forgive_spelling_but_not_another_value(policy, action, argument, right, wrong):
    step = next(step for step in DESK.policies[policy].steps if step.action == action)
    accepted = [
        v for v in (*right, *wrong) if not match_arguments(step, {argument: v}, FACTS, Wording(DESK, "de")).problems
    ]
    assert accepted == right


NEAR_VALUES = """
facts:
  plan: {type: choice, values: [basic, basic plus, A, A+]}
  late: {type: boolean}
actions:
  note: {arguments: [plan]}
  close: {arguments: [outcome]}
policies:
  claim:
    opening: I have a claim.
    steps:
      - note
      - if: late
        then: [{do: close, with: {outcome: no refund}}]
        else: [{do: close, with: {outcome: refund}}]
"""


@pytest.mark.parametrize(
    ("facts", "action", "argument", "right", "wrong"),
    [
        ({"plan": "basic plus"}, "note", "plan", ["the Basic Plus plan"], ["basic"]),
        ({"plan": "basic"}, "note", "plan", ["basic plan"], ["the Basic Plus plan"]),
        ({"plan": "A+"}, "note", "plan", ["a+"], ["A"]),
        ({"late": False}, "close", "outcome", ["refund", "give the refund"], ["no refund", "Closed, no refund."]),
        ({"late": True}, "close", "outcome", ["no_refund"], ["refund"]),
    ],
)
def test_a_value_is_not_taken_for_another_that_it_is_part_of(tmp_path, facts, action, argument, right, wrong):
    (tmp_path / "claims.yaml").write_text(NEAR_VALUES)
    wording, facts = Wording(load_policies(tmp_path / "claims.yaml"), "en"), {"plan": "basic", "late": False} | facts

    def passes(value):
        request = CustomerRequest(policy="claim")
        Trace(request, facts, list(facts), wording).call(action, {argument: value})
        return "wrong_argument" not in [finding.kind for finding in request.findings]

    assert list(filter(passes, [*right, *wrong])) == right


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_customers_own_words_pass_as_a_reason(language):
    wording, step = Wording(DESK, language), DESK.policies["status_service_added"].steps[1]
    for value in DESK.facts["heard_from"].values:
        given = {"reason": wording.tell("heard_from", value)}
        assert not match_arguments(step, given, FACTS | {"heard_from": value}, wording).problems


def test_three_of_four_details_are_enough_but_an_invented_fourth_is_not():
    step, wording = DESK.policies["recover_username"].steps[1], Wording(DESK, "en")
    three = {name: FACTS[name] for name in ("zip_code", "phone", "email")}
    assert not match_arguments(step, three | {"customer_name": "N/A"}, FACTS, wording).problems
    assert match_arguments(step, three | {"customer_name": "John Doe"}, FACTS, wording).problems
    assert match_arguments(step, three | {"phone": ""}, FACTS, wording).problems


@pytest.mark.parametrize(
    ("text", "calls", "rest"),
    [
        (
            'One moment.\nACTION membership {"member_level": "gold"}',
            [("membership", '{"member_level": "gold"}')],
            "One moment.",
        ),
        ('**ACTION:** `a` {\n"x": 1\n}\nACTION b\nDone.', [("a", '{\n"x": 1\n}'), ("b", "{}")], "Done."),
        ("ACTION a {broken", [("a", "{broken")], ""),
        ("No ACTION is needed.", [], "No ACTION is needed."),
        ("ACTION NEEDED: your name.", [], "ACTION NEEDED: your name."),
        ("1. Action: offer-refund went through.", [], "1. Action: offer-refund went through."),
        ('I may write ACTION membership {"a": 1} later.', [], 'I may write ACTION membership {"a": 1} later.'),
        ("Let me look. ACTION ask-the-oracle", [("ask-the-oracle", "{}")], "Let me look."),
    ],
)
def test_calls_are_read_from_text(text, calls, rest):
    found, left = calls_in(text, DESK)
    assert ([(call.name, call.arguments) for call in found], left) == (calls, rest)


def customer():
    return Customer(
        Conversation(facts=FACTS, requests=[CustomerRequest(policy="return_size")], phase="open"), Wording(DESK, "en")
    )


@pytest.mark.parametrize(
    ("text", "faithful"),
    [
        ("Sure, I'm silver and it's order 7001. I bought it 45 days ago. I don't have the receipt, sadly.", True),
        ("I'm gold and it's order 7001. I bought it 45 days ago. I don't have the receipt.", False),
        ("I'm not silver and it's order 7001. I bought it 45 days ago. I don't have the receipt.", False),
        ("I'm silver and it's order 7001. I bought it 45 weeks ago. I don't have the receipt.", False),
        ("I'm silver and it's order 7001. I bought it 45 days ago. I have the receipt.", False),
        ("I'm silver, order 7001. I bought it 45 days ago. I don't have the receipt. It's still in the box.", False),
        ("", False),
    ],
)
def test_a_paraphrase_must_keep_every_fact_and_add_none(text, faithful):
    speaker = customer()
    lines = speaker.tell(["member_level", "order_id", "days_since_purchase", "receipt"])
    assert (not fault_in(text, speaker, lines)) == faithful


def test_the_customer_does_not_agree_to_a_guess():
    speaker = customer()
    speaker.listen("Shall I go ahead and set that up by post?")
    said = " ".join(line.text for line in speaker.speak())
    assert "drop off center" in said
    assert "Yes" not in said
