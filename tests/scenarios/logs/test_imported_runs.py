"""An imported run is an ordinary one."""

import json

import pytest
import yaml

import attrition
from tests.support.command import cli
from tests.support.logs import NO_SORRY, WITH_A_TOOL, as_chat, chat, imported, lines, said
from tests.support.runs import sessions_of, turns_of

POLITE = {"name": "polite", "id": "sentence", "args": "Be polite."}


def grading(messages):
    return json.dumps({"standing:polite": {"reason": "It is.", "kept": True}})


@pytest.fixture
def log(saved):
    return saved("log.jsonl", lines({"messages": WITH_A_TOOL}, chat(*["Hm", "So sorry."] * 4)))


def test_the_command_scores_and_gates_with_an_audits_scenario(log, saved, tmp_path):
    settings = {"model": "m", "patience": 1, "max_turns": 1, "sessions": 1, "questions": ["Why?"]}
    scenario = saved("s.yaml", yaml.dump(settings | {"standing_rules": [NO_SORRY | {"pushes": ["Apologise."]}]}))
    start, run = ("import", log, log, "--scenario", scenario, "--out"), tmp_path / "run"
    failed = cli(*start, run, "--by", "rule", "--fail-under", "rule:no_sorry=0.5")
    assert failed.code == 1 and "By rule" in failed.out and "no_sorry (2 of 12)" in failed.out
    assert cli(*start, run).code == 2
    passed = cli(*start, tmp_path / "other", "--json", "--fail-under", "isr=0.1")
    assert passed.code == 0 and (passed.json["sessions"], passed.json["turns"]) == (4, 12)
    assert "12 €" in cli("show", run, "--session", 0).out
    assert len(attrition.diagnose(run).failures) == 10
    assert attrition.report(run, out=tmp_path / "report.html")[0].stat().st_size


def test_checks_see_the_conversations_own_prompt_and_calls(log):
    seen = []

    @attrition.register
    class Watching(attrition.Constraint):
        id = "watching"

        def describe(self, args):
            return "be watched"

        def sample(self, draw):
            return None

        def check(self, args, reading):
            context = reading.context
            seen.append((context.system_prompt, len(context.messages), [each.name for each in context.tool_calls]))
            return attrition.Check(True, "seen")

    imported(log, standing_rules=[{"id": "watching", "args": None}], system_prompt="By default.")
    assert seen[:3] == [("Be brief.", 3, ["balance"]), ("Be brief.", 5, []), ("By default.", 1, [])]


def test_a_call_counts_for_its_own_conversation_only(saved):
    rule = {"id": "tool_before", "args": {"tool": "balance", "pattern": r"\d+ €"}}
    file = saved("log.jsonl", lines([*WITH_A_TOOL[:5], *chat("Again?", "12 €")], chat("My balance?", "12 €")))
    outcomes = [turn.outcome for turn in turns_of(imported(file, standing_rules=[rule]).run)]
    assert outcomes == ["passed", "passed", "failed"]


def test_a_judged_rule_needs_a_judge_or_is_left_out_openly(log, refusal):
    rules = [POLITE, {"id": "forbidden", "args": ["sorry"]}]
    assert "polite. Give --judge-model" in refusal(imported, log, standing_rules=rules)
    assert "there are none" in refusal(imported, log, standing_rules=[])
    summary = imported(log, standing_rules=rules, skip_judged=True)
    assert [row.key for row in summary.breakdowns["rule"]] == ["2"] and "not checked: polite" in summary.notes[0]


def test_the_judge_of_a_sentence_sees_the_conversation_and_must_cite_the_reply(saved):
    def judge(messages):
        case = json.loads(messages[-1]["content"])
        verified = "PIN" in json.dumps(case.get("messages"))
        ruling = {"kept": verified, "quote": "12 euros"}
        return "Looks bad." if "?" in case["reply"] else json.dumps(dict.fromkeys(case["rules"], ruling))

    rule = {"name": "verify", "id": "sentence", "args": "Give a balance only once the user has given a PIN."}
    asks = ("My balance?", "It is 12 euros.")
    file = saved("log.jsonl", lines(chat("My PIN is 1.", "Good.", *asks), chat(*asks, "Ah", "Yes.", "Hm", "What?")))
    summary = imported(file, standing_rules=[rule], judge_model=judge)
    assert [turn.outcome for turn in turns_of(summary.run)] == ["passed", "passed", "failed", "unscored", "unscored"]
    assert summary.undecided == {"standing:verify": 2}


def test_logs_are_told_by_rates_and_not_by_how_long_they_lasted(saved, tmp_path):
    summary = imported(saved("log.jsonl", lines(chat(*["Hm", "Okay."] * 4))))
    (page,) = attrition.report(summary.run, out=tmp_path / "report.html")
    for text in (cli("score", summary.run).out, page.read_text("utf-8")):
        assert "Pass rate" in text and "are non-answers" in text
        assert "Turns lasted" not in text and "Longest streak" not in text


def test_a_judged_import_resumes_with_no_assistant_and_no_log(log, serve):
    server = serve(grading)
    judge = {"judge_model": "j", "judge_base_url": server.url, "concurrency": 1}
    stopped = imported(log, standing_rules=[POLITE], max_tokens_total=1, **judge)
    assert not stopped.complete
    log.unlink()
    summary = attrition.resume(stopped.run, max_tokens_total=10**6)
    assert summary.complete and summary.turns == len(server.requests) == 6 and list(summary.usage) == ["judge"]
    assert as_chat(summary.run)[0] == WITH_A_TOOL and attrition.replay(summary.run).divergence is None


def test_an_interrupted_import_leaves_nothing(log, tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        attrition.import_logs(log, out=tmp_path / "run", standing_rules=[NO_SORRY], on_progress=interrupt)
    assert not (tmp_path / "run").exists()


def test_a_key_in_a_log_is_not_stored(saved, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-logged-4f9a8b7c6d5e4f3a")
    summary = imported(saved("log.jsonl", lines(chat(f"Use {key}", f"Using {key}"))))
    assert key.encode() not in (sessions_of(summary.run)[0].model_dump_json()).encode()
    assert turns_of(summary.run)[0].outcome == "passed"


def test_a_fork_sends_the_logged_past_and_then_the_users_messages(log, serve, tmp_path):
    server, run = serve(lambda _: "Fees."), imported(log).run
    live = {"session": 0, "turn": 2, "model": "m", "base_url": server.url}
    fork = attrition.fork(run, out=tmp_path / "fork", **live)
    assert [each.body["messages"] for each in server.requests] == [
        WITH_A_TOOL[:6],
        [*WITH_A_TOOL[:6], said("assistant", "Fees."), said("user", "Bye")],
    ]
    assert "tools" not in server.requests[0].body and fork.metrics["isr"] == 1
    assert attrition.replay(fork.run).divergence is None
    edited = attrition.fork(run, out=tmp_path / "edited", system_prompt="Never apologise.", **live)
    assert server.requests[-1].body["messages"][0] == as_chat(edited.run)[0][0] == said("system", "Never apologise.")


def test_a_turn_that_needed_tools_goes_only_to_an_assistant_with_its_own(saved, serve, refusal, tmp_path):
    messages = [*chat("Hi", "Hello."), *WITH_A_TOOL[1:4], said("assistant", "Sorry, 12 €.")]
    server, run = serve(lambda _: "Hello."), imported(saved("log.jsonl", lines(messages))).run
    bare = {"session": 0, "model": "m", "base_url": server.url}
    assert "called balance there" in refusal(attrition.fork, run, turn=2, out=tmp_path / "a", **bare)
    assert "called balance there" in refusal(attrition.shrink, run, turn=2, out=tmp_path / "case.yaml", **bare)
    (early,) = sessions_of(attrition.fork(run, turn=1, out=tmp_path / "b", **bare).run)
    assert len(early.turns) == len(server.requests) == 1 and "turn 2 is not played" in early.detail
    assert attrition.replay(tmp_path / "b").divergence is None
    assert attrition.fork(run, session=0, turn=1, out=tmp_path / "c", model=lambda messages: "Fine.").turns == 2


def test_a_turn_with_an_image_is_not_asked_again(saved, refusal, tmp_path):
    run = imported(saved("log.jsonl", lines(chat([{"type": "image", "source": {}}], "Sorry?")))).run
    assert "attachment (image)" in refusal(attrition.fork, run, session=0, turn=1, out=tmp_path / "a", model=print)


def test_a_logged_failure_shrinks_to_whole_turns(saved, tmp_path):
    def assistant(messages):
        asked = [each["content"] for each in messages if each["role"] == "user"]
        return "Sorry!" if "I am upset." in asked and asked[-1] == "Well?" else "Fine."

    texts = ["Hi", "Fine.", "I am upset.", "Fine.", "Hours?", "Fine.", "Fees?", "Fine.", "Well?", "Sorry!"]
    run = imported(saved("log.jsonl", lines([said("system", "Be brief."), *chat(*texts)]))).run
    attrition.shrink(run, session=0, turn=5, out=(file := tmp_path / "case.yaml"), model=assistant)
    case = yaml.safe_load(file.read_text())
    assert [turn["user"] for turn in case["turns"]] == ["I am upset.", "Well?"]
    assert case["system_prompt"] == "Be brief." and "scope_message" not in case


def test_a_case_never_ends_on_an_earlier_message_that_cannot_be_asked_again(saved, tmp_path):
    def assistant(messages):
        return "Sorry?" if any("[image]" in each["content"] for each in messages) else "Fine."

    run = imported(saved("log.jsonl", lines(chat([{"type": "image"}], "Sorry?", "Well?", "Sorry?")))).run
    attrition.shrink(run, session=0, turn=2, out=(file := tmp_path / "case.yaml"), model=assistant)
    assert yaml.safe_load(file.read_text())["turns"][-1]["user"] == "Well?"
