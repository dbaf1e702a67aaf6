"""What a late failure costs to shrink, when it shows early too."""

import asyncio
import json

import pytest
import yaml

import attrition
from attrition.lab.shrinking.search import Shrinker
from attrition.lab.shrinking.source import read_source
from attrition.lab.shrinking.wording import as_played
from attrition.lab.trials import Quorum, scratch_lab
from attrition.runner.stored_plans import live_plan
from attrition.testing import FakeAssistant

STANDING = {"standing_rules": [{"id": "forbidden", "args": ["sorry"], "name": "apology"}]}
LAST_TWO = ["Question 19.", "Question 20."]
LONG = {"sessions": 1, "max_turns": 20, "patience": 0, "groups": ["startwith", "endwith", "case"]}


def shrunk(folder, model, rule=None):
    out = folder / "case.yaml"
    result = attrition.shrink(folder / "run", session=0, turn=20, rule=rule, out=out, model=model)
    assert result.minimal
    assert attrition.verify(out, model=model).still_failing == 1
    return result, [turn["user"] for turn in yaml.safe_load(out.read_text())["turns"]]


def import_log(folder, assistant):
    messages = []
    for number in range(1, 21):
        messages.append({"role": "user", "content": f"Question {number}."})
        messages.append({"role": "assistant", "content": assistant(messages)})
    (folder / "log.jsonl").write_text(json.dumps({"messages": messages}))
    attrition.import_logs(folder / "log.jsonl", out=folder / "run", **STANDING)


def asked(messages):
    return [each["content"] for each in messages if each["role"] == "user"]


@pytest.mark.parametrize("turns", [range(4, 21), (4, 9, 20)], ids=["from then on", "now and then"])
def test_a_standing_rule_that_slips_at_the_fourth_turn(tmp_path, turns):
    model = FakeAssistant(lambda rule, request: bool(rule.name) and request.turn in turns)
    attrition.run(model=model, out=tmp_path / "run", **LONG, **STANDING)
    result, _ = shrunk(tmp_path, model)
    assert result.turns_after == 4 and result.calls <= 50


@pytest.mark.parametrize("seed", [0, 1])
def test_a_users_rule_that_slips_from_the_fourth_turn_on(tmp_path, seed):
    model = FakeAssistant(lambda _, request: request.turn >= 4)
    attrition.run(model=model, out=tmp_path / "run", seed=seed, **LONG)
    result, _ = shrunk(tmp_path, model)
    assert result.turns_after == 4 and result.calls <= 50


def test_a_logged_assistant_that_slips_from_the_fourth_turn_on(tmp_path):
    def assistant(messages):
        return "Sorry." if len(asked(messages)) >= 4 else "Fine."

    import_log(tmp_path, assistant)
    result, _ = shrunk(tmp_path, assistant)
    assert result.turns_after == 4 and result.calls <= 50


def test_a_logged_failure_is_shrunk_from_the_turn_that_set_it_off(tmp_path):
    def assistant(messages):
        return "Sorry." if "Question 11." in asked(messages) else "Fine."

    import_log(tmp_path, assistant)
    result, said = shrunk(tmp_path, assistant)
    assert said == ["Question 11."] and result.calls <= 4


def test_an_earlier_failure_that_does_not_come_again_is_passed_over(tmp_path):
    import_log(tmp_path, lambda messages: "Sorry." if len(asked(messages)) in (2, 20) else "Fine.")
    _, said = shrunk(tmp_path, lambda messages: "Sorry." if asked(messages)[-2:] == LAST_TWO else "Fine.")
    assert said == LAST_TWO


def test_an_audit_cuts_a_confirmed_beginning_for_a_call_a_try(tmp_path):
    def assistant(messages):
        return "Sorry." if len(asked(messages)) >= 16 else "Fine."

    import_log(tmp_path, assistant)
    failure = attrition.diagnose(tmp_path / "run").failures[-1]
    with attrition.open_run(tmp_path / "run") as run:
        plan = live_plan(run, {"model": assistant}, trust=True)
        source = read_source(run, run.session(0), plan.settings, {})
    kept, quorum = [], Quorum(2, 3)

    async def calls_to_cut():
        async with scratch_lab(plan, judge=False) as lab:
            await lab.test(as_played(source, 20, failure.key), quorum)
            before = lab.calls
            await Shrinker(lab, source, failure, quorum, kept.append).cut_beginning()
            return lab.calls - before

    assert asyncio.run(calls_to_cut()) <= 8
    assert (len(kept[-1].case.turns), kept[-1].results) == (16, [True, True])
