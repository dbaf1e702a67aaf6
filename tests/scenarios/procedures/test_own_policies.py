"""A user's own policies, and assistants that bring their own tools."""

import re
import shutil
import sys

import pytest

import attrition
from tests.scenarios.procedures.assistants import Follower
from tests.support.command import cli
from tests.support.paths import ROOT


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples" / "procedures", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    sys.modules.pop("hotel_bot", None)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_policy_in_the_manual_runs_as_printed_and_outlives_its_file(tmp_path):
    blocks = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/reference/policies.md").read_text(), re.DOTALL)
    policy = tmp_path / "policy.yaml"
    policy.write_text(blocks[0] + next(block for block in blocks if block.startswith("translations:")))
    summary = attrition.procedures_run(policies=policy, model=Follower(policy), languages="en,de", out=tmp_path / "run")
    assert (summary.sessions, summary.metrics["compliant"], summary.metrics["resolved"]) == (8, 1, 1)
    policy.unlink()
    assert cli("replay", tmp_path / "run").code == 0


def test_a_policy_file_may_stand_where_a_scenario_or_an_id_is_expected(folder):
    assert "Call find_booking" in cli("procedures", "render", "hotel.yaml").out
    brief = ("--tools", "own", "--max-turns", 1)
    played = cli("procedures", "run", "hotel.yaml", "--model", "python:hotel_bot:reply", *brief, "--json")
    assert played.json["sessions"] == 5
    assert cli("procedures", "tasks", "hotel.yaml", "--task", 1, "--write", "cases.jsonl", "--json").json["cases"] == 5
    twice = cli("procedures", "run", "hotel.yaml", "--policies", "hotel.yaml", "--model", "python:hotel_bot:reply")
    assert (twice.code, "--policies" in twice.err) == (2, True)


def test_rendering_a_file_of_several_policies_says_how_to_name_one(folder):
    edit(folder / "hotel.yaml", "policies:\n", "policies:\n  look: {opening: Hello., steps: [find_booking]}\n")
    result = cli("procedures", "render", "hotel.yaml")
    assert (result.code, "render look --policies hotel.yaml" in result.err) == (2, True)


def test_a_language_without_a_translation_is_refused(folder):
    result = cli("procedures", "run", "deployed.yaml", "--language", "fr")
    assert result.code == 2
    assert "no French translation of its opening" in result.err


def test_a_deployed_assistant_gets_no_prompt_and_no_tools_and_its_calls_are_mapped(folder):
    summary = cli("procedures", "run", "deployed.yaml", "--out", "run", "--json").json
    assert [summary["metrics"][name] for name in ("resolved", "compliant", "steps_right")] == [1, 1, 1]
    with attrition.open_run("run") as run:
        assert not any(session.history for session in run.sessions())
    bookings = sys.modules["hotel_bot"].BOOKINGS
    assert len(bookings) == summary["sessions"] == 5
    bookings.clear()
    assert cli("replay", "run").code == 0
    assert not bookings


def test_a_deployed_assistant_with_a_wrong_threshold_is_caught(folder):
    edit(folder / "hotel_bot.py", ">= 14", ">= 0")
    assert cli("procedures", "run", "deployed.yaml", "--out", "run", "--json").json["metrics"]["compliant"] == 0.6
    with attrition.open_run("run") as run:
        failed = {v.key for session in run.sessions() for turn in session.turns for v in turn.verdicts if not v.passed}
    assert failed == {"cancellation/cancel_booking:forbidden", "cancellation/send_voucher:forbidden"}


@pytest.mark.parametrize(("result", "passed"), [("booking", None), ('"found"', False)])
def test_a_fact_that_its_own_tool_may_have_returned_is_no_guess(folder, result, passed):
    edit(folder / "deployed.yaml", "    reveals: [rate, days_to_arrival]\n", "")
    edit(folder / "hotel_bot.py", '{"id": reference}}]', f'{{"id": reference}}, "result": {result}}}]')
    cli("procedures", "run", "deployed.yaml", "--out", "run")
    with attrition.open_run("run") as run:
        verdicts = [verdict for session in run.sessions() for turn in session.turns for verdict in turn.verdicts]
    assert {verdict.passed for verdict in verdicts if verdict.key.endswith("cancel_booking:premature")} == {passed}


@pytest.mark.parametrize(("tool", "entry", "code"), [("issueRefund", "", 3), ("issueRefund", "{}", 0), ("faq", "", 0)])
def test_a_tool_that_may_be_a_forbidden_action_must_be_mapped(folder, tool, entry, code):
    edit(folder / "hotel_bot.py", '{"id": reference}}]', f'{{"id": reference}}}}, {{"name": "{tool}"}}]')
    edit(folder / "deployed.yaml", "tool_map:\n", "tool_map:\n" + (f"  {tool}: {entry}\n" if entry else ""))
    assert cli("procedures", "run", "deployed.yaml", "--out", "run", "--fail-under", "compliant=1").code == code


def test_a_hook_that_fails_is_not_the_assistants_failure(folder):
    edit(folder / "hotel_bot.py", 'facts["booking_ref"]', 'facts["nope"]')
    result = cli("procedures", "run", "deployed.yaml", "--out", "run", "--json")
    assert (result.code, result.json["end_reasons"], result.json["failed_turns"]) == (3, {"plugin_error": 5}, 0)


def test_a_misspelt_action_in_the_map_is_named_with_its_line(folder):
    edit(folder / "deployed.yaml", "action: find_booking", "action: find_bookin")
    result = cli("procedures", "run", "deployed.yaml")
    assert result.code == 2
    assert re.search(r"deployed.yaml.*line 7.*Did you mean 'find_booking'", result.err)


def test_a_tool_that_the_map_does_not_cover_is_listed(folder):
    edit(folder / "deployed.yaml", "cancel_for_voucher:", "cancel_with_voucher:")
    printed = cli("procedures", "run", "deployed.yaml").out
    assert "cancel_for_voucher" in printed.split("Tools that tool_map does not cover")[1]
