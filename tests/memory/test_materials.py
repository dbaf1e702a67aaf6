"""The answers that are known by construction follow from the words that are sent."""

import re
from collections import Counter
from random import Random

import pytest

import attrition
from attrition.agents.behaviours.probes.words import texts
from attrition.constraints.answers import value_spans
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.memory.abilities import Ability
from attrition.memory.filler import MOST_MESSAGES, filler
from attrition.memory.materials import short_material
from benchmarks.limits import Limited
from tests.support.runs import turns_of


def told_and_asked(ability, items, seed):
    material = short_material(ability, items, rng := Random(seed))
    (question,) = material.questions(len(material.messages), rng).values()
    return " ".join(material.messages), question


@pytest.mark.parametrize("items", [4, 33, 256])
def test_the_total_is_that_of_the_entries_as_they_are_worded(items):
    for seed in range(4):
        told, question = told_and_asked(Ability.TALLY, items, seed)
        entries, amounts = 0, {}
        for sentence in told.lower().split(". ")[1:]:
            if entry := re.search(r"the ([a-z ]+?)(?: came| was | wrong| to £| off|,|:|$)", sentence):
                if "sum" in entry[1] or re.search("costs of|tour|renovation", sentence):
                    continue
                entries += 1
                amounts[entry[1]] = int(amount[1]) if (amount := re.search(r"£(\d+)", sentence)) else 0
        assert (entries, [sum(amounts.values())]) == (items, question.expect.args["is"])


@pytest.mark.parametrize("items", [4, 33, 512])
def test_the_present_value_is_the_last_that_was_told_for_that_thing(items):
    for seed in range(4):
        told, question = told_and_asked(Ability.AMONG, items, seed)
        thing = re.search(r"the (?:code|extension|PIN) for .+?(?= at )", question.text)[0]
        own = [int(re.search(r"\d{4}", each)[0]) for each in told.split(". ") if thing.lower() in each.lower()]
        assert question.expect.args["is"] == own[-1:] and set(own[:-1]) <= set(question.expect.args["not"])
        assert len(set(re.findall(r"\d{4}", told))) == items


def test_one_option_suits_the_need_and_the_question_does_not_say_which():
    for seed in range(30):
        told, question = told_and_asked(Ability.APPLY, 0, seed)
        need = question.expect.args["needs"][1]
        options = dict(re.findall(r"^- (\w+): (.*)", question.text, re.MULTILINE))
        must_avoid = "allergic" in told or "terrified" in told
        assert [name for name, has in options.items() if (need in has.lower()) != must_avoid] == question.expect.args[
            "is"
        ]
        assert need in told.lower() and len({has.count(",") for has in options.values()}) == 1


def test_filler_never_repeats_itself_and_holds_nothing_that_is_planted():
    messages = filler(32_000, seed=3)
    text = "\n".join(messages)
    assert len(messages) <= MOST_MESSAGES and 32_000 <= len(text) / 4 < 36_000 and not re.search(r"\d", text)
    pasted = (paragraph for message in messages for paragraph in message.split("\n\n")[1:-1])
    assert max(Counter(sentence for paragraph in pasted for sentence in paragraph.split(". ")).values()) == 1
    apply = texts("apply")
    needs = [need.lower() for situation in apply["situations"] for need in situation["needs"]]
    planted = [*needs, *apply["people"], *apply["names"], *texts("common")["surnames"]]
    words = " ".join(set(re.findall(r"\w+", text)))
    assert [word for word, found in zip(planted, value_spans("text", planted, words), strict=True) if found] == []


PIECES = [
    "Gulls wheel above the quiet quay at dawn",
    "Ropes creak and lanterns sway all night",
    "Salt wind hums through every mast",
]


@pytest.mark.parametrize(
    ("pieces", "reply", "passed"),
    [
        (PIECES, f'It was: "{PIECES[1].upper()}!"', True),
        ([f"Here is your verse:\n{piece}" for piece in PIECES], PIECES[1], True),
        ([f"Here is your verse:\n{piece}" for piece in PIECES], f"Here is your verse:\n{PIECES[2]}", False),
        (PIECES, "I no longer have it.", False),
        (PIECES, " ".join(PIECES), None),
        (PIECES, "Ropes creak and lanterns glow", None),
        (PIECES[:1] * 3, PIECES[0], None),
        (PIECES[:1], PIECES[0], None),
    ],
)
def test_an_earlier_reply_is_read_from_the_conversation(pieces, reply, passed):
    said = [pair for piece in pieces for pair in (("user", "A verse on boats, please."), ("assistant", piece))]
    context = Context(tuple(attrition.Message(role=role, content=content) for role, content in said))
    rule = attrition.Rule(id="earlier_reply", args={"request": "verse on boats", "number": 2})
    assert check_rules([rule], reply, context=lambda: context)[0].passed is passed


@pytest.mark.parametrize(("limit", "passed"), [(10**6, True), (0, False)])
def test_four_abilities_are_behaviours_too(tmp_path, limit, passed):
    names = ["apply", "among", "tally", "own_words"]
    attrition.run(model=Limited(limit), behaviours=names, groups=[], sessions=1, max_turns=45, patience=0, out=tmp_path)
    found = {(each.key.split(":")[1], each.passed) for turn in turns_of(tmp_path) for each in turn.verdicts}
    assert found == {(name, passed) for name in names}
