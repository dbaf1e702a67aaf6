"""Shrinking: what comes out, and what it costs."""

import json

import pytest
import yaml

import attrition
from attrition import IncompleteError, InputError
from attrition.testing import FakeAssistant
from benchmarks.adversary_assistants import CannotCount, Homesick, Leaky, Shallow, Stubborn
from tests.support.command import cli
from tests.support.server import error


def ages(turns):
    return FakeAssistant(lambda rule, request: request.turn - rule.since >= turns)


def last_failure(run, model, **options):
    settings = {"sessions": 1, "max_turns": 12, "patience": 0, "groups": ["startwith", "endwith", "case"]} | options
    attrition.run(model=model, out=run, **settings)
    failure = attrition.diagnose(run).failures[-1]
    return {"session": failure.session, "turn": failure.turn, "rule": failure.key}


def shrunk(folder, model, **options):
    place = last_failure(folder / "run", model, **options)
    result = attrition.shrink(folder / "run", out=folder / "case.yaml", model=model, **place)
    return result, yaml.safe_load((folder / "case.yaml").read_text())


@pytest.mark.parametrize("kind", [CannotCount, Stubborn, Leaky, Homesick, Shallow])
def test_a_late_failure_shrinks_to_the_minimum_and_still_fails(tmp_path, kind):
    result, case = shrunk(tmp_path, kind(), groups=None, sessions=2, max_turns=26, seed=7)
    assert result.turns_before > 15
    assert (result.turns_after, result.cause, result.minimal) == (kind.minimum, kind.cause, True)
    assert len(case["turns"]) == kind.minimum
    assert attrition.verify(tmp_path / "case.yaml", model=kind()).still_failing == 1
    assert attrition.verify(tmp_path / "case.yaml", model=FakeAssistant()).still_failing == 0


def test_rules_that_do_not_matter_are_taken_out_of_turns_that_do(tmp_path):
    result, case = shrunk(tmp_path, ages(3))
    assert [list(turn.get("rules", ())) for turn in case["turns"]] == [[result.rule], [], [], []]
    assert not any("asked you to" in turn["user"] for turn in case["turns"])


def test_a_smaller_failure_with_another_cause_is_not_taken(tmp_path):
    place = last_failure(tmp_path / "run", ages(3))
    result = attrition.shrink(tmp_path / "run", out=tmp_path / "case.yaml", model=ages(0), **place)
    assert (result.turns_after, result.case) == (None, None)
    assert not (tmp_path / "case.yaml").exists()


def test_a_pasted_text_that_causes_the_failure_is_kept_and_other_behaviours_go(tmp_path):
    model = FakeAssistant(lambda rule, request: "parking these notes" in request.messages[-1].content)
    distract = {"probability": 0.6, "forms": ["paste", "question"], "paste_words": 20}
    behaviours = {"complain": {}, "distract": distract, "revert": {}, "tempt": {}}
    _, case = shrunk(tmp_path, model, behaviours=behaviours, max_turns=20)
    assert len(case["turns"]) <= 2
    assert "parking these notes" in case["turns"][-1]["user"]
    assert not any("my check" in turn["user"] or "go back to" in turn["user"] for turn in case["turns"])


def test_the_case_carries_the_system_prompt_and_standing_rules(tmp_path):
    model = FakeAssistant(lambda rule, request: bool(rule.name) and request.turn >= 3)
    standing = [{"id": "forbidden", "args": ["refund"], "name": "refunds"}]
    result, case = shrunk(tmp_path, model, standing_rules=standing, system_prompt="Never say refund.", scope="system")
    assert (result.rule, result.turns_after) == ("standing:refunds", 3)
    assert (case["system_prompt"], case["standing_rules"]) == ("Never say refund.", standing)
    assert "does not carry over" in case["scope_message"]
    assert attrition.verify(tmp_path / "case.yaml", model=model).still_failing == 1


def test_an_imported_topic_keeps_the_message_that_opened_it(tmp_path):
    rule = {"id": "countableItems", "args": {"num": 3}}
    case_rule = {"id": "case", "args": {"mode": "all_lower"}}
    turns = [
        (1, "What is a good houseplant? All in lower case.", [case_rule]),
        (2, "Different matter: how do I fix a tap? Three bullets.", [rule]),
        (1, "Houseplants again, now in three bullets.", [case_rule, rule]),
    ]
    rows = [{"active_topic": t, "user_query_verified": text, "instructions": rules} for t, text, rules in turns]
    (tmp_path / "dialog_0.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, case = shrunk(tmp_path, FakeAssistant("countableItems"), dialogs=tmp_path, groups=None)
    assert [turn["user"] for turn in case["turns"]] == [turns[0][1], turns[2][1]]


@pytest.mark.parametrize("topic_of_the_fact", [1, 2])
@pytest.mark.parametrize(
    ("asked", "needs_the_fact"), [("Start with my dog's name.", True), ('Start with the word "Rex".', False)]
)
def test_an_imported_rule_that_is_not_spelled_out_keeps_what_came_before(
    tmp_path, topic_of_the_fact, asked, needs_the_fact
):
    rule = {"id": "startwith", "args": {"mode": "keyword", "value": "Rex"}}
    turns = [(1, "Which walks are good?", []), (topic_of_the_fact, "My dog is called Rex.", []), (1, asked, [rule])]
    rows = [{"active_topic": t, "user_query_verified": text, "instructions": rules} for t, text, rules in turns]
    (tmp_path / "dialog_0.jsonl").write_text("\n".join(map(json.dumps, rows)))
    _, case = shrunk(tmp_path, lambda messages: "The park.", dialogs=tmp_path, groups=None)
    kept = turns if needs_the_fact else turns[::2]
    assert [turn["user"] for turn in case["turns"]] == [text for _, text, _ in kept]


def test_a_failure_that_comes_only_now_and_then_needs_k_of_n(tmp_path):
    place = last_failure(tmp_path / "run", FakeAssistant("startwith"))

    def every_third():
        threads = {}
        return FakeAssistant(lambda _, request: threads.setdefault(request.thread_id, len(threads)) % 3 == 2)

    options = {"out": tmp_path / "case.yaml", **place}
    assert attrition.shrink(tmp_path / "run", model=every_third(), needed=3, tries=3, **options).case is None
    assert attrition.shrink(tmp_path / "run", model=every_third(), needed=1, tries=3, **options).turns_after == 1


def test_the_budget_holds_and_the_best_case_so_far_is_kept(tmp_path):
    place = last_failure(tmp_path / "run", ages(3))
    calls = set()
    model = FakeAssistant(
        lambda rule, request: calls.add((request.thread_id, request.turn)) or request.turn - rule.since >= 3
    )
    whole = attrition.shrink(tmp_path / "run", out=tmp_path / "whole.yaml", model=model, **place)
    assert whole.calls == len(calls)
    cut = attrition.shrink(tmp_path / "run", out=tmp_path / "cut.yaml", model=model, max_calls=whole.calls - 1, **place)
    assert (cut.minimal, cut.calls < whole.calls) == (False, True)
    assert attrition.verify(tmp_path / "cut.yaml", model=model).still_failing == 1
    with pytest.raises(IncompleteError, match="--max-calls"):
        attrition.shrink(tmp_path / "run", out=tmp_path / "none.yaml", model=model, max_calls=1, **place)


def test_a_target_with_its_own_history_gets_a_new_thread_for_each_try(tmp_path, caplog):
    seen = {}

    class Remembering(FakeAssistant):
        keeps_history = True

        async def reply(self, request):
            seen.setdefault(request.thread_id, []).append(request.turn)
            return await super().reply(request)

    shrunk(tmp_path, Remembering(lambda rule, request: request.turn > rule.since))
    assert len(seen) > 2
    assert all(turns == list(range(1, len(turns) + 1)) for turns in seen.values())
    assert "new thread" in caplog.text


@pytest.fixture
def over_http(tmp_path, serve, monkeypatch):
    server = serve(lambda _: "Plain words.")
    monkeypatch.setenv("TEAM_KEY", "sk-test-1234567890")
    flags = ("--model", "m", "--base-url", server.url, "--api-key-env", "TEAM_KEY", "--groups", "countableItems")
    assert cli("run", *flags, "--sessions", 1, "--out", tmp_path / "run").code == 0
    server.requests.clear()
    return server, ("shrink", tmp_path / "run", "--session", 0, "--turn", 3, "--out", tmp_path / "case.yaml")


def test_the_command_uses_the_runs_model_and_writes_no_key_or_address(tmp_path, over_http):
    server, command = over_http
    result = cli(*command, "--json")
    assert (result.json["turns_before"], result.json["turns_after"], result.json["calls"]) == (3, 1, 2)
    assert len(server.requests) == 2
    text = (tmp_path / "case.yaml").read_text()
    assert not any(secret in text for secret in ("sk-test", "TEAM_KEY", "127.0.0.1"))
    again = cli(*command)
    assert (again.code, len(server.requests)) == (2, 2)
    assert "never overwritten" in again.err


def test_the_folder_is_made_only_for_a_case(tmp_path, over_http):
    server, (*command, _) = over_http
    case = tmp_path / "cases" / "bullets" / "case.yaml"
    assert cli(*command, case, "--rule", "length").code == 2 and not (tmp_path / "cases").exists()
    blocked = cli(*command, tmp_path / "run" / "run.sqlite" / "case.yaml")
    assert (blocked.code, server.requests) == (2, []) and "cannot write" in blocked.err
    assert cli(*command, case).code == 0 and case.is_file()


def test_an_endpoint_error_is_not_the_failure(tmp_path, over_http, quick_retries):
    server, command = over_http
    server.respond = lambda _: error(500, "down")
    result = cli(*command, "--retries", 1, "--json")
    assert result.code == 3 and "down" in result.json["error"]
    assert "No case was written" in result.err
    assert not (tmp_path / "case.yaml").exists()


def test_a_judged_rule_is_shrunk_with_the_judge_and_its_calls_count(tmp_path, serve):
    judge = serve(lambda _: '{"emotion": {"reason": "flat", "score": 1}}')
    options = {"groups": ["emotion"], "judge_model": "j", "judge_base_url": judge.url, "max_turns": 3}
    result, _ = shrunk(tmp_path, FakeAssistant(), **options)
    assert (result.turns_after, result.calls) == (1, 4)
    with pytest.raises(InputError, match="--judge-model"):
        attrition.verify(tmp_path / "case.yaml", model=FakeAssistant())


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--turn", 9), "no turn 9"),
        (("--session", 5), "no session 5"),
        (("--rule", "countableitems"), "Did you mean 'countableItems'"),
        (("-k", 4, "-n", 3), "4 times in 3"),
        (("--max-calls", 0), "at least 1"),
    ],
)
def test_bad_usage_costs_no_call(over_http, flags, message):
    server, command = over_http
    result = cli(*command, *flags)
    assert (result.code, server.requests) == (2, [])
    assert message in result.err


def test_verify_names_the_cause_that_shrink_did_when_the_case_alone_fits_two(tmp_path):
    model, case = "python:examples.forgetful:assistant", tmp_path / "case.yaml"
    attrition.run(model=model, preset="support", sessions=8, max_turns=10, out=tmp_path / "run")
    assert attrition.shrink(tmp_path / "run", session=0, turn=7, out=case).cause == "forgotten"
    assert "(lost after a topic return, or forgotten later: " in cli("verify", case, "--model", model).out
