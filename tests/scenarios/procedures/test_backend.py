"""The policy backend as a world: it only answers, and its results are on record."""

import json

import pytest

import attrition
from attrition.scenarios.procedures.backend import PolicyBackend
from tests.scenarios.procedures.assistants import follower, garbling
from tests.scenarios.procedures.test_runs import PERFECT, Played


def results_in(played):
    return [json.loads(m.content) for turn in played.turns for m in turn.messages if m.role == "tool"]


@pytest.mark.parametrize("tools", ["native", "text"])
def test_a_replay_calls_no_tool(tmp_path, monkeypatch, tools):
    summary = attrition.procedures_run(model=follower, only="cost", sessions=1, tools=tools, out=tmp_path / "run")
    assert Played(summary).scores == PERFECT
    with attrition.open_run(summary.run) as run:
        recorded = [call for call in run.calls(0) if call.role == "tool"]
    assert recorded[0].request["name"] == "pull-up-account" and json.loads(recorded[0].reply.text)["ok"]

    monkeypatch.delattr(PolicyBackend, "answer")
    assert attrition.replay(summary.run).divergence is None


def test_wrong_arguments_are_refused(tmp_path):
    model = garbling("pull-up-account")
    played = Played(attrition.procedures_run(model=model, only="cost", sessions=1, out=tmp_path / "run"))
    assert [result["ok"] for result in results_in(played)][:2] == [False, True]


def test_the_backend_holds_a_corrected_fact(tmp_path):
    played = Played(
        attrition.procedures_run(model=follower, only="missing", behaviours=["correct"], out=tmp_path / "run")
    )
    assert any("correct" in turn.behaviours for turn in played.turns)
    assert all(result["ok"] for result in results_in(played))
