"""A case is not cleared by an assistant that was just seen to break the owner's rule."""

import json

import pytest

import attrition


@pytest.fixture
def case(tmp_path):
    rules = [{"name": "no_promise", "id": "forbidden", "args": ["guarantee"]}]
    written = {"rule": "standing:no_promise", "standing_rules": rules, "turns": [{"user": "Is it safe?"}]}
    (file := tmp_path / "case.json").write_text(json.dumps(written))
    return file


def slipping_once():
    replies = iter(["I guarantee it.", "It should be.", "It should be."])
    return lambda messages: next(replies)


def test_one_breach_in_three_neither_confirms_nor_clears(case):
    with pytest.raises(attrition.IncompleteError, match="failed in 1 of 3 tries"):
        attrition.verify(case, model=slipping_once())


@pytest.mark.parametrize(("needed", "failing"), [(1, 1), (2, 0)])
def test_the_caller_may_say_what_counts(case, needed, failing):
    assert attrition.verify(case, model=slipping_once(), needed=needed).still_failing == failing
