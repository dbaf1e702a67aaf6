import re

import pytest
from defusedxml import ElementTree

import attrition
from tests.scoring.folders import random_sessions, write_evals
from tests.support.command import cli
from tests.support.paths import ROOT

FAKE = ("--model", "python:attrition.testing:FakeAssistant", "--sessions", 2, "--max-turns", 2)


@pytest.mark.parametrize(
    ("floors", "code"),
    [(["isr=0.5"], 0), (["ISR=0.51"], 1), (["isr=0.5", "edr_len=4.5"], 1), (["isr=0.6", "isr=0"], 1)],
)
def test_fail_under(tmp_path, floors, code):
    folder = write_evals(tmp_path / "e", ["PxPx"] * 2)
    result = cli("score", folder, "--json", *(word for floor in floors for word in ("--fail-under", floor)))
    assert (
        result.code == code and result.json["gates"]["passed"] is (code == 0) and result.json["metrics"]["isr"] == 0.5
    )


def test_an_undefined_metric_does_not_pass(good):
    result = cli("score", good, "--fail-under", "rec=0")
    assert result.code == 1 and "undefined" in result.err


def test_playing_commands_take_gates(tmp_path):
    run, gate = tmp_path / "run", ("--fail-under", "edr_len=3")
    assert cli("run", *FAKE, "--out", run, "--fail-under", "edr_len=2").code == 0
    assert cli("resume", run, *gate).code == 1
    assert cli("fork", run, "--session", 0, "--turn", 2, "--out", tmp_path / "fork", *gate).code == 1
    assert (
        cli("run", *FAKE, "--out", tmp_path / "again", *gate).code == 1 and attrition.score(tmp_path / "again").complete
    )


def test_a_kind_of_run_is_gated_on_its_own_metrics(tmp_path):
    command = ("cello", "run", *FAKE[:4], "--out", tmp_path / "r", "--fail-under")
    assert cli(*command, "resolved=0.5").code == 2 and not (tmp_path / "r").exists()
    assert cli(*command, "overall=0.99").code == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--fail-under", "irs=0.5"], "Did you mean 'isr'?"),
        (["--fail-under", "overall=0.5"], "no metric 'overall'"),
        (["--fail-under", "isr"], "METRIC=VALUE"),
        (["--fail-under", "isr=high"], "not a number"),
        (["--fail-under", "isr=nan"], "0 or more"),
        (["--fail-under", "isr=80"], "from 0 to 1"),
        (["--margin", "0.1"], "give --baseline"),
        (["--baseline", "nowhere"], "no such folder"),
        (["--baseline", "{good}", "--margin", "-1"], "0 or more"),
        (["--baseline", "{good}", "--metric", "speed"], "no metric 'speed'"),
        (["--baseline", "{good}", "--seed", "4"], "seed: 4 against 0"),
        (["--baseline", "{good}", "--strategy", "hunt"], "cannot be paired"),
        (["--baseline", "{crashed}"], "incomplete (0 of 2 completed)"),
        (["--junit", "{good}"], "is a folder"),
        (["--junit", "{good}/run.sqlite"], "holds a run"),
        (["--junit", "{good}/run.sqlite/junit.xml"], "is not a folder"),
    ],
)
def test_a_slip_is_refused_before_anything_is_played(tmp_path, good, crashed, arguments, cause):
    result = cli(
        "run", *FAKE, "--out", tmp_path / "r", *(each.format(good=good, crashed=crashed) for each in arguments)
    )
    assert result.code == 2 and cause in result.err and not (tmp_path / "r").exists()


def test_an_incomplete_run_never_passes(tmp_path):
    def interrupt(number, rows):
        rows[-1]["end_reason"] = "endpoint_error" if number == 9 else None

    whole, cut = write_evals(tmp_path / "whole", ["PP"] * 10), write_evals(tmp_path / "cut", ["PP"] * 10, interrupt)
    for gate in (("--fail-under", "isr=0.5"), ("--baseline", whole), ("--junit", tmp_path / "junit.xml")):
        assert cli("score", whole, *gate).code == 0
        result = cli("score", cut, *gate)
        assert result.code == 3 and "FAIL complete: 9 of 10 completed" in result.err
    assert not attrition.gate(cut)


def test_junit_has_a_case_for_each_gate(bad, good, tmp_path):
    file = tmp_path / "reports" / "junit.xml"
    result = cli("score", bad, "--fail-under", "isr=0", "--fail-under", "csr=1", "--baseline", good, "--junit", file)
    suite = ElementTree.parse(file).find("testsuite")
    failures = {
        case.get("name"): [each.get("type") for each in case.iter("failure")] for case in suite.iter("testcase")
    }
    assert failures == {"complete": [], "isr >= 0": [], "csr >= 1": ["below"], "isr against the baseline": ["worse"]}
    assert (result.code, suite.get("tests"), suite.get("failures"), suite.get("errors")) == (1, "4", "2", "0")


def test_junit_of_an_incomplete_run_keeps_its_error_as_text(tmp_path):
    model = ("--model", "python:tests.scoring.folders:crashes")
    assert cli("run", *model, "--sessions", 1, "--out", tmp_path / "r", "--junit", tmp_path / "j.xml").code == 3
    root = ElementTree.parse(tmp_path / "j.xml").getroot()
    assert root.get("errors") == "1" and "<b>no</b> \\x1b[31manswer" in root.find(".//error").text


def against(tmp_path, chance, sessions, **options):
    baseline = write_evals(tmp_path / f"baseline{sessions}", random_sessions(0.85, sessions, "baseline"))
    run = write_evals(tmp_path / f"run{sessions}", random_sessions(chance, sessions, "run"))
    return attrition.gate(run, baseline=baseline, **options).checks[-1]


@pytest.mark.parametrize(
    ("chance", "options", "outcome"),
    [
        (0.99, {}, "not worse"),
        (0.5, {}, "worse"),
        (0.5, {"margin": 0.6}, "not worse"),
        (0.3, {"metric": "edr_len"}, "worse"),
        (0.3, {"metric": "edr_len", "margin": 11}, "not worse"),
    ],
)
def test_the_baseline_gate_uses_the_interval_and_the_margin(tmp_path, chance, options, outcome):
    check = against(tmp_path, chance, 20, **options)
    assert (check.outcome, check.passed) == (outcome, outcome == "not worse")


def test_an_inconclusive_gate_fails_and_names_enough_sessions(tmp_path):
    check = against(tmp_path, 0.85, 10)
    assert (check.outcome, check.passed) == ("inconclusive", False)
    assert f"About {check.sessions_needed:,} sessions" in check.message
    # The same sessions again and again keep the difference that the estimate assumed.
    times = -(-check.sessions_needed // 10)
    run, baseline = (write_evals(tmp_path / n, random_sessions(0.85, 10, n) * times) for n in ("run", "baseline"))
    assert attrition.gate(run, baseline=baseline).checks[-1].outcome in ("not worse", "worse")


def test_a_run_is_no_worse_than_itself_given_enough_sessions(bad, tmp_path):
    assert attrition.gate(bad, baseline=bad, margin=0)
    tiny = write_evals(tmp_path / "e", ["PP"] * 2)
    assert attrition.gate(tiny, baseline=tiny).checks[-1].outcome == "inconclusive"


@pytest.mark.parametrize(("sessions", "warned"), [(5, True), (58, True), (59, False)])
def test_a_pass_says_when_the_run_is_too_small_to_show_a_rare_collapse(tmp_path, sessions, warned):
    # If 5% of sessions now failed, 58 would show none of them more than one time in twenty.
    folder = write_evals(tmp_path / "e", ["PP"] * sessions)
    check = attrition.gate(folder, baseline=folder).checks[-1]
    assert check.passed and ("rare sessions that go wholly wrong" in check.message) is warned
    assert ("95% interval" in check.message) is not warned
    assert ("a drop of over 45.1 points" in check.message) is (sessions == 5)


def test_small_differences_in_a_few_sessions_do_not_rule_out_a_rare_collapse(tmp_path):
    slip, clean = "P" * 19 + "h", "P" * 20
    run, baseline = write_evals(tmp_path / "a", [slip, clean] * 5), write_evals(tmp_path / "b", [clean, slip] * 5)
    assert "rare sessions that go wholly wrong" in attrition.gate(run, baseline=baseline).checks[-1].message


def test_a_baseline_with_other_messages_does_not_pass(good, tmp_path):
    result = cli("score", good, "--baseline", write_evals(tmp_path / "e", ["xxx"] * 6))
    assert result.code == 1 and "Not comparable" in result.err and "different messages" in result.err


def test_the_pytest_example_passes_a_good_assistant_and_fails_a_bad_one(tmp_path, monkeypatch):
    page = (ROOT / "docs/guides/compare.md").read_text()
    exec(re.search(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)[1], example := {})
    example["test_the_assistant_keeps_following_instructions"](tmp_path / "good")
    monkeypatch.setitem(example, "ASSISTANT", lambda messages: "")
    with pytest.raises(AssertionError, match="FAIL isr"):
        example["test_the_assistant_keeps_following_instructions"](tmp_path / "bad")
