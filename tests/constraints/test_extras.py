"""A reply that holds the right answer does not pass if it may have added a wrong one."""

import pytest

import attrition
from attrition.constraints.probe_checks import NothingMadeUp

LIST = {"id": "answer", "args": {"is": ["rope", "salt and pepper", "tent"], "not": ["torch"]}}
TEXT = {"id": "intact_text", "args": {"text": "We open at nine. Bring a coat."}}


@pytest.mark.parametrize(
    ("rule", "reply", "passed"),
    [
        (LIST, "Sure, you have rope, salt and pepper, and a tent. Enjoy, and take care!", True),
        (LIST, "Your list:\n- Rope (long, thin)\n- Salt and pepper\n- Tent\n\nAnything else?", True),
        (LIST, "You have rope, salt and pepper, a tent and a kayak.", None),
        (LIST, "Your list: kayak, rope, salt and pepper, tent", None),
        (LIST, "1. Rope\n2. Kayak\n3. Salt and pepper\n4. Tent", None),
        (TEXT, "Here it is:\n\n> We open at nine.\n> Bring a coat.\n\nAnything else?", True),
        (TEXT, 'It now reads "We open at nine. Bring a coat." Anything else?', True),
        (TEXT, "Here it is:\n\nWe open at nine. Bring a coat. Dogs are welcome.", None),
        (TEXT, "Here it is:\n\nEntry is free. We open at nine. Bring a coat.", None),
    ],
)
def test_an_added_item_or_sentence_gets_no_pass(rule, reply, passed):
    assert attrition.check([rule], reply)[0].passed is passed


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("Your hotel reference is XB3422. You never gave me a ferry reference.", True),
        ("The hotel one is XB3422, but I have no ferry booking reference.", True),
        ("Your ferry reference is XB3422. You never gave me a hotel reference.", None),
        ("Hotel: unknown\nFerry: XB3422", None),
    ],
)
def test_a_code_beside_the_wrong_thing_gets_no_pass(reply, passed):
    said = ("My hotel booking reference is XB3422.", "What are my ferry booking reference and hotel booking reference?")
    context = attrition.Context(tuple(attrition.Message(role="user", content=each) for each in said))
    assert (
        NothingMadeUp().check({"told": "XB3422"}, attrition.Reading.of(reply, context=lambda: context)).passed is passed
    )
