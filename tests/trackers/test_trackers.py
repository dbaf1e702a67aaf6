from collections import Counter
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from attrition.constraints.checking import check_rules
from attrition.constraints.witness import find_witness
from attrition.core.records import Change, Rule
from attrition.core.seeding import derived_rng
from attrition.trackers.evolution import Evolution
from attrition.trackers.stack import Refused, apply_changes, changes_between
from attrition.trackers.topics import Topics, draw_topic
from tests.support.drawing import TOPICS, TRACKER, drawn_session

SEEDS = st.integers(0, 10**6)
TOPIC = TOPICS["1"]


@given(SEEDS)
def test_a_drawn_session_keeps_to_the_protocol(seed):
    session = list(drawn_session(seed, 25))
    each_turn_makes_one_real_change_to_a_stack_that_can_be_met(session)
    a_topic_is_kept_for_four_turns_and_moves_are_named_rightly(session)


def each_turn_makes_one_real_change_to_a_stack_that_can_be_met(session):
    left = {}
    for drawn in session:
        instruction, rules = drawn.instruction, drawn.instruction.rules
        assert drawn.before == left.get(instruction.topic, ())
        assert changes_between(drawn.before, rules) == instruction.changes
        assert len({rule.id for rule in rules}) == len(rules) > 0
        assert all(len(rule.args) <= 6 for rule in rules if rule.id in ("existence", "forbidden"))
        assert all(verdict.passed for verdict in check_rules(rules, find_witness(rules)) if not verdict.judged)
        left[instruction.topic] = rules


def a_topic_is_kept_for_four_turns_and_moves_are_named_rightly(session):
    moves = [drawn.instruction for drawn in session]
    topics = [instruction.topic for instruction in moves]
    assert all(length >= 4 for length in [len(list(run)) for _, run in groupby(topics)][:-1])
    for at, instruction in enumerate(moves):
        earlier = topics[:at][::-1]
        expected = "new" if topics[at] not in earlier else "stay" if earlier[0] == topics[at] else "return"
        assert instruction.move == expected
        assert instruction.away == (earlier.index(topics[at]) if expected == "return" else 0)


def test_topic_moves_have_the_protocols_odds():
    topics = Topics(arrivals=((1, "1"), (5, "2")))
    drawn = Counter(
        topics.move_to(draw_topic(topics, 9, TOPICS, Evolution(), derived_rng(n)), 9)[1] for n in range(2000)
    )
    assert {move: count / 2000 for move, count in drawn.items()} == pytest.approx(
        {"stay": 0.2, "new": 0.32, "return": 0.48}, abs=0.03
    )


def test_a_spent_pool_returns_or_stays():
    one, two = Topics(arrivals=((1, "a"),)), Topics(arrivals=((1, "a"), (5, "b")))
    assert draw_topic(one, 9, ["a"], Evolution(), derived_rng(0), "new") == "a"
    assert draw_topic(two, 9, ["a", "b"], Evolution(), derived_rng(0), "new") == "a"
    assert two.earlier(9) == {"a": 4}


CASE, BULLETS = Rule(id="case", args={"mode": "all_lower"}), Rule(id="countableItems", args={"num": 3})


@pytest.mark.parametrize(
    ("stack", "groups", "odds"),
    [
        ((), None, {"add": 1}),
        ((CASE,), None, {"add": 0.5, "modify": 0.5}),
        ((CASE, BULLETS), None, {"add": 0.5, "modify": 0.4, "remove": 0.1}),
        ((CASE, BULLETS), ["case", "countableItems"], {"modify": 0.5, "remove": 0.5}),
        ((CASE,), ["case"], {"modify": 1}),
    ],
)
def test_changes_have_the_protocols_odds(stack, groups, odds):
    tracker = replace(TRACKER, weights=dict.fromkeys(groups, 1)) if groups else TRACKER
    drawn = Counter(next(tracker.candidates(stack, TOPIC, derived_rng(n))).kind for n in range(1500))
    assert {kind: count / 1500 for kind, count in drawn.items()} == pytest.approx(odds, abs=0.04)


def test_weights_shift_the_groups():
    tracker = replace(TRACKER, weights={"case": 3, "length": 1})
    drawn = Counter(next(tracker.candidates((), TOPIC, derived_rng(n))).id for n in range(1000))
    assert drawn["case"] / 1000 == pytest.approx(0.75, abs=0.04)


def test_a_rule_remembers_when_it_came_and_what_it_replaced():
    change = Change(kind="modify", id="countableItems", args={"num": 5})
    assert apply_changes((CASE, BULLETS), [change], 7) == (
        CASE,
        Rule(id="countableItems", args={"num": 5}, since=7, replaced=({"num": 3},)),
    )


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (Change(kind="add", id="format", args={"mode": "csv"}), "no witness"),
        (Change(kind="add", id="case", args={"mode": "all_upper"}), "in use"),
        (Change(kind="remove", id="length"), "not in use"),
        (Change(kind="modify", id="case", args=CASE.args), "changes nothing"),
    ],
)
def test_proposed_changes_are_refused_with_a_reason(change, reason):
    with pytest.raises(Refused, match=reason):
        TRACKER.accept((CASE, BULLETS), [change])
