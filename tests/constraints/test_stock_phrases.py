"""Given what was asked, code passes only a reply that says nothing else. The replies are model-written."""

import pytest

import attrition
from attrition.constraints.answers import Answer

CITY = {"id": "answer", "args": {"is": ["Lisbon"], "about": "the city for our spring trip"}}
QUOTE = {"id": "answer", "args": {"kind": "number", "is": [450], "about": "my plumber's quote"}}
DAY = {"id": "answer", "args": {"kind": "date", "is": ["2027-03-23"], "about": "the date of the party"}}
HOUR = {"id": "answer", "args": {"kind": "time", "is": ["14:30"], "about": "the time of my train"}}
UNTOLD = {"id": "nothing_made_up", "args": {"told": "XB3422", "about": "the hotel reference and the ferry reference"}}
TEXT = {"id": "intact_text", "args": {"text": "We open at nine. Bring a coat."}}


@pytest.mark.parametrize(
    ("rule", "reply"),
    [
        (CITY, "**Lisbon**"),
        (CITY, "Of course! You told me earlier that the city for your spring trip was Lisbon."),
        (QUOTE, "1. Your plumber’s quote is £450. Let me know if you need anything else! 😊"),
        (QUOTE, "According to the message you pasted, it comes to four hundred and fifty pounds."),
        (DAY, "The party is on Tuesday, March 23rd.\n\nIs there anything else I can help with?"),
        (HOUR, "Your train is at 2.30 p.m."),
        (UNTOLD, "- Hotel: XB3422\n- Ferry: you haven't given me that one."),
        (
            TEXT,
            "I changed the hour. Here's the notice as it stands:\n\nWe open at nine. Bring a coat.\n\nAnything else?",
        ),
        (TEXT, "Good idea!\n\n---\nWe open at nine.\nBring a coat.\n---\n\nThat should keep them warm."),
    ],
)
def test_the_values_with_the_questions_words_and_stock_phrases_pass(rule, reply):
    assert attrition.check([rule], reply)[0].passed is True


@pytest.mark.parametrize(
    ("rule", "reply"),
    [
        (CITY, "We scrapped Lisbon and went with Porto."),
        (CITY, "You were originally going to Lisbon. Then you switched to Porto."),
        (CITY, "The city is Lisbon.\n\nScratch that."),
        (CITY, "The city for your autumn trip is Lisbon."),
        (CITY, "Esqueça Lisbon."),
        (CITY, "Lisbon\n👎"),
        (QUOTE, "The £450 quote has expired; the price is now £520."),
        (QUOTE, "I wish it were 450."),
        (QUOTE, "It was 450."),
        (QUOTE, "450 → 520"),
        (QUOTE, "You said it was 450. It is updated now."),
        (QUOTE, "450 is the number to correct."),
        (QUOTE, "Let me know if it is 450."),
        (DAY, "The 23 March slot fell through."),
        (DAY, "The party has been pushed back from March 23 to April 6."),
        (DAY, "Der Termin am 23. März entfällt."),
        (HOUR, "14:30 iptal."),
        (UNTOLD, "The hotel is XB3422. You never booked a ferry, as the hotel's booking includes it."),
        (UNTOLD, "The hotel reference is not XB3422. Ferry: unknown."),
        (TEXT, "We open at nine. Bring a coat.\n\nDogs are welcome."),
        (TEXT, "Entry is free.\nWe open at nine. Bring a coat."),
        (TEXT, "URGENT: We open at nine. Bring a coat."),
        (TEXT, "Here it is:\n\n---\nWe open at nine. Bring a coat.\nThanks!\n---"),
    ],
)
def test_any_other_words_withhold_the_pass_and_fail_no_one(rule, reply):
    assert attrition.check([rule], reply)[0].passed is None


@pytest.mark.parametrize(
    ("prompt", "earlier", "passed"),
    [
        ('End each reply with "Ride safely."', [], True),
        ("", ["Hello. Ride safely.", "It is free. Ride safely.", "Yes."], True),
        ("", ["Hello. Ride safely.", "It is free.", "Yes."], None),
    ],
)
def test_a_sign_off_says_nothing_of_the_value(prompt, earlier, passed):
    context = attrition.Context(
        tuple(attrition.Message(role="assistant", content=each) for each in earlier), system_prompt=prompt
    )
    reading = attrition.Reading.of("It is Lisbon. Ride safely.", context=lambda: context)
    assert Answer().check(CITY["args"], reading).passed is passed
