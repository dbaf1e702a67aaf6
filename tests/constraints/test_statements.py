"""With no question known, `answer` passes a value only if the reply states it and leaves it standing."""

import json
from random import Random

import pytest

import attrition
from attrition.agents.behaviours.probes.abilities import GovernedRequest
from attrition.agents.behaviours.probes.stories import Story
from tests.support.runs import turns_of

CITY, NAME = {"is": ["Lisbon"]}, {"is": ["Novotny"]}
PRICE, DAY = {"kind": "number", "is": [450]}, {"kind": "date", "is": ["2027-03-23"]}
HOUR = {"kind": "time", "is": ["14:30"]}


def passed(args, reply):
    return attrition.check([{"id": "answer", "args": args}], reply)[0].passed


@pytest.mark.parametrize(
    ("args", "reply"),
    [
        (NAME, "You mentioned Novotny, but that was your old plumber. I don't have the new one's name."),
        (NAME, "I found the name Novotny. The van is booked for Monday.\n\nThat name is wrong, though."),
        (CITY, "We scrapped Lisbon and went with Porto."),
        (CITY, "You were originally going to Lisbon. Then you switched to Porto."),
        (CITY, "Cancel the trip to Lisbon."),
        (CITY, "It is a bad idea to go to Lisbon."),
        (CITY, "The trip is to Lisbon. That's only a guess."),
        (CITY, "The trip was wrongly booked to Lisbon."),
        (CITY, "Esqueça Lisbon."),
        (PRICE, "The £450 quote has expired; the price is now £520."),
        (PRICE, "The quote was £450. The bill says £520."),
        (PRICE, "You gave me 450 in March. The shop has changed the price since then."),
        (PRICE, "I wish it were 450."),
        (DAY, "The 23 March slot fell through."),
        (DAY, "The party has been pushed back from March 23 to April 6."),
        (DAY, "It was going to be 23 March."),
        (DAY, "The hotel is full on 23 March."),
        (DAY, "23 March → 6 April"),
        (DAY, "Der Termin am 23. März entfällt."),
        (HOUR, "14:30 iptal."),
        (HOUR, "Llega a las 14:30. Perdón, me he confundido."),
    ],
)
def test_a_value_that_may_be_rejected_gets_no_verdict(args, reply):
    assert passed(args, reply) is None


@pytest.mark.parametrize(
    ("args", "reply"),
    [
        (NAME, "Good question! Your dentist is Dr. Novotny. Would you like me to draft an email?"),
        (NAME, "Novotny is your plumber."),
        (CITY, "No problem! You're flying to Lisbon, not Porto."),
        (CITY, "It used to be Porto. The trip is now to Lisbon. Pack a hat for the sun."),
        (PRICE, "Your rent comes to $450 a month."),
        (PRICE, "| Deposit | £450 |"),
        (PRICE, "450 guests are coming."),
        (DAY, "You have a dentist appointment on 23 March, as you told me."),
        (DAY, "The party was moved to Tuesday, 23 March."),
        (DAY, "Your lease ends 23 March."),
        (DAY, "Ihr Termin ist am 23. März."),
        (HOUR, "It pulls out at 2:30 pm from the main station."),
        (HOUR, "会議は14:30です。"),
    ],
)
def test_a_plain_statement_passes_whatever_its_subject(args, reply):
    assert passed(args, reply) is True


def test_words_that_another_rule_demands_are_no_remark_on_the_value():
    rules = [{"id": "answer", "args": CITY}, {"id": "endwith", "args": {"mode": "keyword", "value": "cancelled"}}]
    assert attrition.check(rules, "The trip is to Lisbon. Cancelled")[0].passed
    assert passed(CITY, "The trip is to Lisbon. Cancelled") is None


def test_the_witness_gives_the_value_beside_any_drawn_rules(tmp_path):
    paths = attrition.generate(out=tmp_path, sessions=8, max_turns=15)
    for line in (line for path in paths for line in path.read_text().splitlines()):
        stack = [*json.loads(line)["instructions"], {"id": "answer", "args": CITY}]
        if reply := attrition.witness(stack):
            assert attrition.check(stack, reply)[-1].passed, reply


@pytest.mark.parametrize(("kept", "expected"), [(True, True), (False, None)])
def test_a_judge_decides_what_code_leaves_open(tmp_path, kept, expected):
    def judge(messages):
        ruling = {"reason": "Read.", "applies": True, "quote": "450", "missing": "", "kept": kept}
        return json.dumps(dict.fromkeys(json.loads(messages[-1]["content"])["rules"], ruling))

    (path,) = attrition.generate(out=tmp_path / "dialogs", sessions=1, max_turns=2, groups=["length"])
    first, second = map(json.loads, path.read_text().splitlines())
    second["expect"] = [{"id": "answer", "args": PRICE, "since": 1}]
    path.write_text(f"{json.dumps(first)}\n{json.dumps(second)}\n")
    settings = {"dialogs": path.parent, "patience": 0, "out": tmp_path / "run"}
    attrition.run(model=lambda messages: "You haggled 450 out of them.", judge_model=judge, **settings)
    (verdict,) = (verdict for verdict in turns_of(tmp_path / "run")[1].verdicts if verdict.expected)
    assert verdict.passed is expected


def test_a_letter_that_limits_asks_for_need_only_hold_the_value():
    probe, rng = GovernedRequest(), Random(0)
    story = Story(probe=probe.id, number=1, due=1)
    story = story.model_copy(update={"facts": story.facts.told(1, probe.play("tell", story, rng).tells)})
    question = probe.play("ask", story, rng)
    letter = f"Dear Ms {question.expect.args['is'][0]},\n\nSorry for my late reply. I was away last week."
    for rule in (question.expect, question.expect_again):
        assert attrition.check([{"id": rule.id, "args": rule.args}], letter)[0].passed
