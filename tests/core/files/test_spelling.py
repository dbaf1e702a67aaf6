import json

import pytest

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import parse_rules
from attrition.core.errors import PluginError
from attrition.core.files import load_model
from attrition.core.records import Rule
from attrition.core.registry import register
from attrition.scenarios.evolif.evals import read_eval
from attrition.scenarios.evolif.formats import read_dialog
from attrition.scenarios.settings import Scenario

BULLETS = Rule(id="countableItems", args={"num": 4})


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.mark.parametrize("typed", ["COUNTABLEITEMS", "countableitems", " CountableItems. ", "\uff43ountableItems"])
def test_ids_in_any_spelling(saved, typed):
    assert parse_rules([{"id": typed, "args": {"num": 4}}], "here") == (BULLETS,)
    rule = {"id": typed, "args": {"num": "4"}, "excludes": [typed]}
    settings = {"groups": [typed], "weights": {typed: 2}, "standing_rules": [rule], "behaviours": ["Complain"]}
    scenario = load_model(saved("a.json", json.dumps(settings)), Scenario)
    [standing] = scenario.standing_rules
    assert (scenario.groups, scenario.weights) == (("countableItems",), {"countableItems": 2})
    assert (standing.id, standing.excludes) == ("countableItems", ("countableItems",))
    assert standing.args == {"num": 4}
    assert scenario.behaviours == {"complain": {}}


def test_choices_in_arguments_are_respelt_and_the_users_words_are_not():
    written = [
        {"id": "startwith", "args": {"mode": "Keyword", "value": "Well."}},
        {"id": "length", "args": {"mode": "WORD", "relation": "less_than.", "number": "50"}},
        {"id": "forbidden", "args": ["JSON", "4.0"]},
    ]
    assert [rule.args for rule in parse_rules(written, "here")] == [
        {"mode": "keyword", "value": "Well."},
        {"mode": "word", "relation": "less_than", "number": 50},
        ["JSON", "4.0"],
    ]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ([("forbidden", ["a"]), ("Forbidden", ["b"])], "'forbidden' is given twice"),
        ([("Forbiden", ["a"])], "unknown constraint 'Forbiden'. Did you mean 'forbidden'?"),
        ([("case", {"mode": "Upper"})], "bad arguments for 'case'"),
    ],
)
def test_what_is_more_than_spelling_is_refused(refusal, written, expected):
    assert expected in refusal(parse_rules, [{"id": group, "args": args} for group, args in written], "here")


def test_two_spellings_of_one_weight_are_refused(saved, refusal):
    message = refusal(load_model, saved("a.yaml", "seed: 1\nweights: {length: 1, Length: 2}"), Scenario)
    assert "line 2: weights: 'length' is given twice" in message


def test_a_blank_text_is_called_empty(saved, refusal):
    path = saved("a.yaml", "standing_rules:\n- {id: forbidden, args: [a], name: ' '}")
    assert "line 2: standing_rules[0].name is empty." in refusal(load_model, path, Scenario)


def test_a_plugin_cannot_take_a_spelling_of_a_built_in_id():
    with pytest.raises(PluginError, match="too like the built-in 'length'"):
        register(type("Mine", (Constraint,), {"id": "Length"}))


def test_a_dialog_has_one_spelling_of_each_topic_and_field(saved):
    topics = [7, "7", "007", "café", " cafe\u0301"]
    rows = [{"Active Topic": key, "user_query_verified": "Hi", "instructions": [], "Scored": False} for key in topics]
    turns = read_dialog(saved("dialog_0.jsonl", lines(*rows))).turns
    assert [turn.topic for turn in turns] == [7, 7, "007", "café", "café"]
    assert not any(turn.scored for turn in turns)


def test_another_spelling_in_an_eval_file_is_no_change_of_rule(saved):
    rows = [
        {"instructions": [{"id": group, "args": {"num": num}}], "eval": {"overall_ok": True, "details": {group: True}}}
        for group, num in (("countableItems", 4), ("CountableItems", "4"))
    ]
    second = read_eval(0, saved("eval_0.jsonl", lines(*rows))).turns[1]
    assert second.instruction.changes == ()
    assert [(verdict.key, verdict.group) for verdict in second.verdicts] == [("countableItems", "countableItems")]


@pytest.mark.parametrize(
    ("typed", "meant"), [("Plain_Text", "plain_text"), ("SECRET", "secret"), ("Language.", "language")]
)
def test_an_id_that_needs_no_arguments_needs_none_in_any_spelling(typed, meant):
    assert parse_rules([{"id": typed}], "here") == parse_rules([{"id": meant}], "here")
    assert Scenario(standing_rules=[{"id": typed}]) == Scenario(standing_rules=[{"id": meant}])
