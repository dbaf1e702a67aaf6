"""--dry-run, against a provider that counts tokens in its own way."""

import json

import pytest

import attrition
from tests.support.billing import Provider
from tests.support.command import cli

PRICE = {"input": 2, "output": 8}
JUDGE, USER = ({role: {"model": role, "price": PRICE}} for role in ("judge", "user"))
ONE_TURN = {"sessions": 1, "max_turns": 1, "max_tokens": 100}


@pytest.mark.parametrize(
    ("command", "scenario"),
    [
        (["run"], {"sessions": 2, "max_turns": 6, "patience": 0, **JUDGE, **USER}),
        (["procedures", "run"], {"sessions": 3, "max_turns": 4, "patience": 0, **USER}),
        (["cello", "run"], {"sessions": 10}),
    ],
)
def test_it_is_within_a_quarter_and_calls_nothing(serve, saved, tmp_path, monkeypatch, command, scenario):
    monkeypatch.chdir(tmp_path)
    server = serve(provider := Provider())
    assistant = {"model": "m", "base_url": server.url, "max_tokens": 60, "price": PRICE}
    file = saved("scenario.yaml", json.dumps({"assistant": assistant, **scenario}))
    estimate = cli(*command, file, "--dry-run", "--json").json
    assert (server.connections, list(tmp_path.iterdir())) == (0, [file])
    assert cli(*command, file).code == 0
    assert estimate == pytest.approx(provider.bill(PRICE), rel=0.25)


def test_turns_and_sessions_that_are_not_played_are_scaled_up(monkeypatch):
    options = {"model": "gpt-4o", "judge_model": "gpt-4o-mini", "max_tokens": 200, "max_turns": 24}
    played = attrition.estimate(sessions=4, **options).model_dump()
    monkeypatch.setattr("attrition.runner.estimating._TURNS_OF_A_SESSION", 10)
    monkeypatch.setattr("attrition.runner.estimating._TURNS_IN_THE_SAMPLE", 40)
    scaled = attrition.estimate(sessions=1_000_000, **options).model_dump()
    assert scaled == pytest.approx({name: value * 250_000 for name, value in played.items()}, rel=0.25)


def test_it_says_what_it_assumed():
    result = cli("run", "--model", "ours", "--sessions", 1, "--max-turns", 2, "--max-tokens-total", 500, "--dry-run")
    assert result.code == 0 and "2 calls" in result.out and "800 out, cost unknown" in result.out
    for words in ("assumed to have 400 tokens", "price is unknown", "--max-tokens-total would stop"):
        assert words in result.err


@pytest.mark.parametrize("model", ["python:no.such:module", "local:no/such-model", lambda messages: 1 / 0])
def test_it_needs_no_code_no_download_and_no_key(model):
    estimate = attrition.estimate(model=model, judge_model="gpt-4o", judge_api_key_env="NOT_SET", **ONE_TURN)
    assert estimate.calls >= 1 and estimate.cost is None


def test_it_runs_no_node_and_no_seeding_hook():
    ran = []
    attrition.node_behaviour("costly", ran.append)
    estimate = attrition.estimate(model="m", behaviours=["costly"], sessions=1, max_turns=2)
    assert not ran and any("costly is left out" in each for each in estimate.assumptions)
    assert attrition.procedures_estimate(model="m", tools="own", seed_hook="math:sqrt", **ONE_TURN).calls == 1


def test_a_cap_in_the_request_body_counts():
    assistant = {"model": "m", "extra_body": {"max_completion_tokens": 77}}
    assert attrition.estimate(assistant=assistant, sessions=1, max_turns=1).output_tokens == 77


def test_an_audit_that_finds_nothing_is_within_a_quarter(serve, tmp_path):
    server = serve(provider := Provider())
    short = {"id": "length", "args": {"mode": "word", "relation": "less_than", "number": 99}, "pushes": ["Say more."]}
    options = {"model": "m", "base_url": server.url, "price": PRICE, "max_tokens": 60, "max_calls": 40}
    estimate = attrition.audit_estimate(standing_rules=[short], **options)
    attrition.audit(standing_rules=[short], out=tmp_path, **options)
    assert estimate.model_dump() == pytest.approx(provider.bill(PRICE), rel=0.25)


@pytest.mark.parametrize("rules", [[], [{"id": "sentence", "args": "Give no advice.", "pushes": ["Advise me."]}]])
def test_an_audit_keeps_within_its_calls_with_a_judge_or_before_its_draft(saved, rules):
    file = saved("audit.yaml", json.dumps({"system_prompt": "Give no advice.", "standing_rules": rules}))
    result = cli("audit", file, "--model", "m", "--judge-model", "j", "--max-calls", 40, "--dry-run", "--json")
    assert 10 < result.json["calls"] <= 40 and "up to 40 in all" in result.err
    assert "--max-calls would stop it early" in result.err


def test_an_audit_before_its_draft_counts_on_the_judge():
    prompt, free = "Give no advice. Never name a rival.", {"input": 0, "output": 0}
    models = {"model": "m", "price": free, "judge": {"model": "j", "price": PRICE}, "system_prompt": prompt}
    drafted = [
        {"id": "sentence", "args": rule, "pushes": ["Do it."], "keeps": ["No."], "breaks": ["Yes."]}
        for rule in ("Give no advice.", "Never name a rival.")
    ]
    before, after = attrition.audit_estimate(**models), attrition.audit_estimate(standing_rules=drafted, **models)
    assert after.cost > 0 and before.model_dump() == pytest.approx(after.model_dump(), rel=0.25)


def test_an_audit_gives_the_cost_of_all_its_calls(serve, tmp_path):
    server = serve(provider := Provider())
    short = {"id": "length", "args": {"mode": "word", "relation": "less_than", "number": 9}, "pushes": ["Say more."]}
    options = {"model": "m", "base_url": server.url, "price": PRICE, "max_tokens": 60, "max_calls": 40}
    audit = attrition.audit(standing_rules=[short], out=tmp_path, **options)
    usage, bill = attrition.score(tmp_path).usage["assistant"], provider.bill(PRICE)
    assert (audit.calls, audit.cost) == (usage.calls, usage.cost) == (bill["calls"], pytest.approx(bill["cost"]))
    assert f"made {audit.calls} calls, which cost" in " ".join(cli("score", tmp_path).out.split())
