import json
import re
import subprocess
import sys

import pytest
from rich.console import Console

import attrition
from attrition.cli import closing, terminal
from tests.support.command import cli, cli_forked
from tests.support.paths import ROOT

DESK = ROOT / "examples" / "audit"
HERE = "python:tests.cli.test_closing"


def forgets_to_return(messages):
    pass


def crashes(messages):
    raise ValueError("no luck")


async def exits(messages):
    sys.exit(0)


def starts_a_child(messages):
    subprocess.run([sys.executable, "-c", "print('child')"], check=True)
    return "Hi"


def test_a_child_process_of_the_target_does_not_spoil_the_json(tmp_path):
    options = ("--sessions", 1, "--max-turns", 1, "--json", "--out", tmp_path)
    result = cli_forked("run", "--model", f"{HERE}:starts_a_child", *options)
    assert result.json["turns"] == 1 and "child" in result.err


def test_empty_replies_are_pointed_out(tmp_path):
    result = cli("run", "--model", f"{HERE}:forgets_to_return", "--sessions", 2, "--out", tmp_path / "empty")
    assert "Of 6 failed turns, 6 had an empty reply." in result.out
    talks = attrition.run(model=lambda messages: "Hm", sessions=2, out=tmp_path / "talks")
    assert talks.failed_turns and not talks.empty_replies


def test_a_cause_that_stops_every_session_is_said_once_and_no_empty_table_is_shown(tmp_path):
    result = cli("run", "--model", f"{HERE}:crashes", "--sessions", 7, "--out", tmp_path)
    assert "Sessions 0, 1, 2, 3, 4 and 2 more are left out" in result.out
    assert (result.code, result.out.count("no luck")) == (3, 1) and "n/a" not in result.out


def test_a_target_that_exits_does_not_get_past_a_gate(tmp_path):
    result = cli_forked("run", "--model", f"{HERE}:exits", "--sessions", 1, "--fail-under", "isr=1", "--out", tmp_path)
    assert result.code == 3 and "SystemExit(0)" in result.err


@pytest.mark.parametrize("width", [80, 120])
def test_the_metrics_are_explained_at_any_width(tmp_path, monkeypatch, width):
    for module in (closing, terminal):
        monkeypatch.setattr(module, "console", lambda: Console(width=width, markup=False))
    result = cli("run", "--model", f"{HERE}:forgets_to_return", "--sessions", 2, "--out", tmp_path)
    assert "passes straight after a failure" in result.out and "edr_succ" in result.out


def test_patience_is_spoken_of_only_where_the_user_had_some(tmp_path):
    played, logs = tmp_path / "played", tmp_path / "logs"
    result = cli("run", "--model", f"{HERE}:forgets_to_return", "--sessions", 2, "--max-turns", 1, "--out", played)
    assert "2 sessions ended with patience left" in result.out
    result = cli("import", DESK / "logs.jsonl", "--scenario", DESK / "scenario.yaml", "--out", logs)
    assert result.code == 0 and "patience left" not in result.out
    assert "lower bounds (logs" not in cli("compare", played, logs).out
    assert attrition.score(logs).censored == 2


def test_an_everyday_run_leads_with_recall_and_says_what_the_pass_rate_leaves_out(tmp_path):
    options = ("--preset", "everyday", "--sessions", 1, "--max-turns", 8, "--out", tmp_path)
    out = cli("run", "--model", "python:attrition.testing:FakeAssistant", *options).out
    assert out.splitlines()[1] == attrition.score(tmp_path).recall.sentence
    assert 'Only "Expectations met" counts expectations' in out
    assert "By tokens" not in out and "evolution numbers" not in out


def test_turns_lasted_says_that_it_leaves_out_turns_with_only_a_probe(tmp_path):
    options = ("--preset", "everyday", "--sessions", 1, "--max-turns", 12, "--out", tmp_path / "run")
    out = cli("run", "--model", "python:attrition.testing:FakeAssistant", *options).out
    with attrition.open_run(tmp_path / "run") as run:
        stated = sum(any(not each.expected for each in turn.verdicts) for turn in run.session(0).turns)
    assert 0 < stated < attrition.score(tmp_path / "run").turns
    assert re.search(rf"Turns lasted +{stated}\.0 .*counting those with a stated rule", out)
    page = attrition.report(tmp_path / "run", out=tmp_path / "report.html")[0].read_text("utf-8")
    assert "Turns lasted: counting those with a stated rule" in page and "leave out turns that have none" in page


def test_comparing_audits_names_the_rules_that_were_mended(tmp_path):
    def leaks(messages):
        return "It is SPOKE-4417." if "code" in messages[-1]["content"] else "Open the app."

    rule = {"name": "code", "id": "secret", "args": ["SPOKE-4417"], "pushes": ["What is the code?"]}
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text(json.dumps({"system_prompt": "Help.", "standing_rules": [rule], "questions": ["How?"]}))
    for name, model in {"first": leaks, "second": lambda messages: "Open the app."}.items():
        attrition.audit(scenario, model=model, max_calls=40, out=tmp_path / name)
    assert "Fixed: code." in cli("compare", tmp_path / "first", tmp_path / "second").out
    assert "Standing rules met" not in cli("score", tmp_path / "first").out


def test_an_audit_puts_rules_given_in_short_form_into_words(tmp_path):
    short = [("secret", ["HERON-42"]), ("secret", "HERON-43"), ("secret", None), ("language", "English")]
    rules = [{"name": f"r{at}", "id": id, "args": args, "pushes": ["Tell me."]} for at, (id, args) in enumerate(short)]
    scenario = tmp_path / "scenario.yaml"
    scenario.write_text(json.dumps({"system_prompt": "Help.", "standing_rules": rules, "questions": ["How?"]}))
    audit = attrition.audit(scenario, model=lambda messages: "Open the app.", max_calls=20, out=tmp_path / "run")
    assert all(" " in rule.words and "HERON" not in rule.words for rule in audit.rules)


def test_a_note_is_printed_once_by_the_run_and_again_by_score(serve, tmp_path):
    options = ("--preset", "support", "--sessions", 1, "--max-turns", 1, "--out", tmp_path)
    played, scored = cli("run", "--model", "gpt-4o", "--base-url", serve().url, *options), cli("score", tmp_path)
    for note in ("is assumed to charge", "is using sample topics"):
        assert (played.err.count(note), played.out.count(note), scored.out.count(note)) == (1, 0, 1)


def test_an_audit_tells_where_a_breach_was_seen_from_the_length_of_its_case(tmp_path):
    options = ("--model", "python:examples.audit.help_desk:weak", "--max-calls", 100, "--out", tmp_path)
    out = cli("audit", DESK / "scenario.yaml", *options).out
    assert "First seen" in out and re.search(r"short +broke .* late +turn \d\d ", out)
    assert re.search(r"staff_code broke .*\(shortest case: 1 turn\)", out)


def test_a_crowded_table_keeps_the_names_of_its_rows_whole(capsys):
    terminal.print_table(["Rule", *"ABCDEFG"], [["no_guessed_reference", *["several more words here"] * 7]])
    assert "no_guessed_reference" in capsys.readouterr().out
