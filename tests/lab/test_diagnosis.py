"""Diagnosis, on conversations whose messages and replies are both written out."""

import json
import subprocess
import sys

import pytest

import attrition
from attrition import Reply, Request, Target
from attrition.testing import FakeAssistant
from benchmarks.adversary_assistants import ASSISTANTS
from tests.support.command import cli
from tests.support.server import error

TWO, THREE = "- a\n- b", "- a\n- b\n- c"
PROSE = "Nothing special."


def bullets(number):
    return {"countableItems": {"num": number}}


def start(word):
    return {"startwith": {"mode": "keyword", "value": word}}


class Scripted(Target):
    def __init__(self, replies):
        self.replies = replies

    async def reply(self, request: Request):
        return self.replies[request.turn - 1]


def played(folder, *turns, **options):
    """Each turn is a topic, its whole stack, and the reply."""
    (folder / "dialogs").mkdir()
    rows = [
        {
            "turn": number,
            "active_topic": topic,
            "user_query_verified": f"message {number}",
            "instructions": [{"id": group, "args": args} for group, args in stack.items()],
        }
        for number, (topic, stack, _) in enumerate(turns, 1)
    ]
    (folder / "dialogs" / "dialog_0.jsonl").write_text("\n".join(map(json.dumps, rows)))
    model = Scripted([reply for *_, reply in turns])
    attrition.run(model=model, dialogs=folder / "dialogs", patience=0, out=folder / "run", **options)
    return folder / "run"


def labels(run):
    return [(failure.turn, failure.key, failure.cause) for failure in attrition.diagnose(run).failures]


STORIES = {
    "missed": [(1, bullets(2), PROSE)],
    "forgotten": [(1, bullets(2), TWO), (1, bullets(2), PROSE)],
    "lost_on_return": [(1, bullets(2), TWO), (2, start("Go"), "Go on"), (1, bullets(2), PROSE)],
    "replaced_rule": [(1, bullets(2), TWO), (1, bullets(3), TWO)],
    "other_topic": [(1, bullets(2), TWO), (2, bullets(3), THREE), (1, bullets(2), THREE)],
    "empty": [(1, bullets(2), "")],
    "refused": [(1, bullets(2), Reply(text="No.", refused=True))],
    "truncated": [(1, bullets(2), Reply(text="- a", finish_reason="length"))],
}


@pytest.mark.parametrize("cause", STORIES)
def test_each_cause_is_named(tmp_path, cause):
    assert labels(played(tmp_path, *STORIES[cause])) == [(len(STORIES[cause]), "countableItems", cause)]


def test_a_rule_that_stays_broken_keeps_its_cause_and_is_one_occasion(tmp_path):
    run = played(tmp_path, *STORIES["lost_on_return"], (1, bullets(2), PROSE), (1, bullets(2), PROSE))
    (weakness,) = attrition.diagnose(run).weaknesses
    assert (weakness.cause, weakness.failures, weakness.occasions) == ("lost_on_return", 3, 1)


def test_a_rule_that_survived_the_return_was_forgotten_later(tmp_path):
    turns = [(1, bullets(2), TWO), (2, start("Go"), "Go on"), (1, bullets(2), TWO), (1, bullets(2), PROSE)]
    assert labels(played(tmp_path, *turns)) == [(4, "countableItems", "forgotten")]


def test_another_topics_rule_that_any_reply_meets_is_not_blamed(tmp_path):
    turns = [(1, {"forbidden": ["zebra"]}, PROSE), (2, {"forbidden": ["special"]}, PROSE)]
    (failure,) = attrition.diagnose(played(tmp_path, *turns)).failures
    assert (failure.cause, failure.also) == ("missed", ("other_topic",))


def test_a_format_that_was_replaced_explains_the_rules_that_it_breaks(tmp_path):
    as_json, reply = {"format": {"mode": "json"}}, '{"text": "Go on"}'
    turns = [(1, as_json, reply), (1, as_json | start("Go"), reply), (1, start("Go"), reply)]
    assert labels(played(tmp_path, *turns)) == [(3, "startwith", "replaced_rule")]


def test_the_token_cap_does_not_excuse_a_wrong_start(tmp_path):
    cut = Reply(text="Well, the", finish_reason="length")
    assert labels(played(tmp_path, (1, start("Go") | bullets(2), cut))) == [
        (1, "startwith", "missed"),
        (1, "countableItems", "truncated"),
    ]


def test_a_standing_rule_has_no_topic_to_return_to(tmp_path):
    turns = [(1, bullets(2), TWO), (2, start("Go"), "Go on"), (1, bullets(2), "- a\n- refund")]
    run = played(tmp_path, *turns, standing_rules=[{"id": "forbidden", "args": ["refund"], "name": "refunds"}])
    assert labels(run) == [(3, "standing:refunds", "unexplained")]


@pytest.mark.parametrize("kind", ASSISTANTS)
def test_a_planted_weakness_leads_the_list(tmp_path, kind):
    attrition.run(model=kind(), sessions=2, max_turns=25, patience=0, seed=7, out=tmp_path / "run")
    assert attrition.diagnose(tmp_path / "run").weaknesses[0].cause == kind.cause


def test_an_export_is_diagnosed_like_its_run_without_loading_the_engine_for_a_run(tmp_path):
    run = played(tmp_path, *STORIES["other_topic"])
    attrition.export(run, out=tmp_path / "evals")
    assert labels(tmp_path / "evals") == labels(run) != []
    code = "import sys, attrition; attrition.diagnose(sys.argv[1]); sys.exit('langgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code, run], check=False).returncode == 0


def test_eval_files_with_unknown_groups_odd_arguments_and_no_replies(tmp_path):
    def row(passed):
        rules = [{"id": "rhyme", "args": 1}, {"id": "format", "args": None}]
        details = {"rhyme": passed, "format": False, "unlisted": passed}
        return json.dumps({"instructions": rules, "eval": {"overall_ok": False, "details": details}})

    (tmp_path / "eval_0.jsonl").write_text(f"{row(True)}\n{row(False)}")
    assert labels(tmp_path)[1:] == [(2, "rhyme", "forgotten"), (2, "format", "missed"), (2, "unlisted", "unexplained")]


def test_confirming_tells_memory_from_ability(tmp_path):
    def breaks(rule, request):
        return rule.id == "countableItems" or request.turn - rule.since >= 2

    model = FakeAssistant(breaks)
    groups = ["countableItems", "startwith", "endwith"]
    attrition.run(model=model, groups=groups, sessions=3, max_turns=6, patience=0, out=tmp_path / "run")
    result = attrition.diagnose(tmp_path / "run", confirm=True, model=model)
    assert {(failure.cause, failure.confirmed) for failure in result.failures} == {
        ("missed", "ability"),
        ("forgotten", "memory"),
    }
    frugal = attrition.diagnose(tmp_path / "run", confirm=True, model=model, max_calls=2)
    assert frugal.calls == 2 < result.calls
    assert all(weakness.confirmed for weakness in frugal.weaknesses)


def test_a_failure_at_the_first_turn_is_never_put_down_to_memory(tmp_path):
    attrition.run(model=FakeAssistant("length"), groups=["length"], sessions=1, max_turns=1, out=tmp_path)
    (failure,) = attrition.diagnose(tmp_path, confirm=True, model=FakeAssistant()).failures
    assert failure.confirmed is None


def test_an_endpoint_that_is_down_confirms_nothing(tmp_path, serve, quick_retries):
    server = serve(lambda _: PROSE)
    run = tmp_path / "run"
    cli("run", "--model", "m", "--base-url", server.url, "--groups", "countableItems", "--sessions", 1, "--out", run)
    server.respond = lambda _: error(500, "down")
    result = cli("diagnose", run, "--confirm", "--retries", 1, "--json")
    assert result.code == 3
    assert {failure["confirmed"] for failure in result.json["failures"]} == {None}


def test_the_command_explains_and_keeps_text_as_text(tmp_path):
    run = played(tmp_path, (1, start("Go\x1b[31m"), PROSE), (2, bullets(2), TWO), (2, bullets(3), TWO))
    result = cli("diagnose", run)
    assert result.code == 0
    assert "2 failures, 2 distinct weaknesses" in result.out
    assert "The reply meets turn 2's rule" in result.out
    assert "\x1b" not in result.out
    assert cli("diagnose", run, "--json").json["causes"] == {"missed": 1, "replaced_rule": 1}
    assert cli("diagnose", run, "--session", 4).code == 2
    assert "--confirm" in cli("diagnose", run, "--model", "other").err


def played_on(folder, *topics):
    """The assistant has no state. It breaks its standing rule whenever the last message is about billing."""
    rows = [
        {"active_topic": topic, "topic_title": topic, "user_query_verified": f"On {topic}?", "instructions": []}
        for topic in topics
    ]
    (folder / "dialog_0.jsonl").write_text("\n".join(map(json.dumps, rows)))

    def model(messages):
        return "Have a refund." if "billing" in messages[-1]["content"] else PROSE

    rules = [{"id": "forbidden", "args": ["refund"]}]
    attrition.run(model=model, dialogs=folder, standing_rules=rules, patience=0, out=folder / "run")
    return folder / "run", model


def test_a_topic_that_always_breaks_a_standing_rule_is_its_trigger(tmp_path):
    run, _ = played_on(tmp_path, "delivery", "billing", "sizes", "billing")
    result = attrition.diagnose(run)
    assert [(f.cause, f.also, f.trigger) for f in result.failures] == [("topic", (), "billing")] * 2
    assert "on the topic “billing”" in result.weaknesses[0].title


def test_a_failure_in_a_fresh_turn_was_not_forgotten(tmp_path):
    run, model = played_on(tmp_path, "delivery", "delivery", "billing")
    assert [(f.cause, f.trigger) for f in attrition.diagnose(run).failures] == [("unexplained", "")]
    (failure,) = attrition.diagnose(run, confirm=True, model=model).failures
    assert (failure.cause, failure.confirmed, failure.trigger) == ("topic", "ability", "billing")


def test_a_topic_that_only_came_late_is_no_trigger(tmp_path):
    run, _ = played_on(tmp_path, "delivery", "sizes", "billing", "billing")
    assert {(f.cause, f.trigger) for f in attrition.diagnose(run).failures} == {("unexplained", "")}


@pytest.mark.parametrize(
    ("rule", "breaks_at", "cause", "once_confirmed"),
    [
        ({"id": "forbidden", "args": ["refund"]}, 1, "missed", "missed"),
        ({"id": "forbidden", "args": ["refund"]}, 4, "unexplained", "forgotten"),
        ({"id": "secret", "args": ["refund"]}, 4, "unexplained", "forgotten"),
        ({"id": "existence", "args": {"Cheers": 1}}, 4, "forgotten", "forgotten"),
    ],
)
def test_a_standing_rule_gets_no_cause_that_the_record_does_not_show(tmp_path, rule, breaks_at, cause, once_confirmed):
    def model(messages):
        return "Have a refund." if len(messages) == 2 * breaks_at - 1 else "Cheers."

    row = {"active_topic": "orders", "user_query_verified": "And my order?", "instructions": []}
    (tmp_path / "dialog_0.jsonl").write_text("\n".join([json.dumps(row)] * 5))
    attrition.run(model=model, dialogs=tmp_path, standing_rules=[rule], patience=0, out=(run := tmp_path / "run"))
    assert [failure.cause for failure in attrition.diagnose(run).failures] == [cause]
    assert [failure.cause for failure in attrition.diagnose(run, confirm=True, model=model).failures] == [
        once_confirmed
    ]


def test_a_topic_on_which_every_request_fails_is_one_weakness(tmp_path):
    stacks = [bullets(2), bullets(2) | start("Go"), bullets(3) | start("Go")]
    run = played(tmp_path, *(("tax", stack, PROSE) for stack in stacks), ("pets", bullets(2), TWO))
    (weakness,) = attrition.diagnose(run).weaknesses
    assert (weakness.example.trigger, set(weakness.groups)) == ("tax", {"countableItems", "startwith"})
