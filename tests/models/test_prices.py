"""Prices from the bundled list. The library's own sum is the reference."""

import pytest
from genai_prices import Usage as Counts
from genai_prices import calc_price

import attrition
from attrition.models.endpoints import Endpoint
from attrition.models.prices import price_of
from tests.support.command import cli
from tests.support.runs import at
from tests.support.server import completion

SMALL = {"sessions": 1, "max_turns": 1}


def billing(**usage):
    def respond(request):
        response = completion("Fine.", usage=bool(usage))
        response.body["usage"] = usage or None
        return response

    return respond


def listed(model, provider=None, **counts):
    return pytest.approx(float(calc_price(Counts(**counts), model, provider_id=provider).total_price))


@pytest.mark.parametrize("name", ["gpt-4o", "GPT-4o", "openai/gpt-4o", "gemini-2.5-pro", "claude-sonnet-4-5"])
@pytest.mark.parametrize("prompt", [1000, 300_000])
def test_a_known_model_is_priced_with_its_cached_tokens_and_tiers(serve, tmp_path, name, prompt):
    server = serve(billing(prompt_tokens=prompt, completion_tokens=50, prompt_tokens_details={"cached_tokens": 600}))
    summary = attrition.run(model=name, base_url=server.url, out=tmp_path, **SMALL)
    counts = {"input_tokens": prompt, "output_tokens": 50, "cache_read_tokens": 600}
    assert summary.usage["assistant"].cost == listed(name.rpartition("/")[2], **counts)
    assert any("assumed to charge" in note for note in summary.notes)


def test_writing_to_the_cache_has_its_own_rate(serve, tmp_path):
    server = serve(
        billing(input_tokens=10, output_tokens=5, cache_read_input_tokens=200, cache_creation_input_tokens=900)
    )
    summary = attrition.run(model="claude-sonnet-4-5", base_url=server.url, out=tmp_path, **SMALL)
    counts = {"input_tokens": 1110, "output_tokens": 5, "cache_read_tokens": 200, "cache_write_tokens": 900}
    assert summary.usage["assistant"].cost == listed("claude-sonnet-4-5", **counts)


@pytest.mark.parametrize(("given", "cost"), [({}, 0.25), ({"price": {"input": 1000, "output": 0}}, 0.01)])
def test_a_given_price_goes_before_a_reported_cost_and_that_before_the_list(serve, tmp_path, given, cost):
    server = serve(billing(prompt_tokens=10, completion_tokens=5, cost=0.25))
    summary = attrition.run(model="gpt-4o", base_url=server.url, out=tmp_path, **SMALL, **given)
    assert summary.usage["assistant"].cost == cost


@pytest.mark.parametrize("name", ["ours", "deepseek-r1:8b", "mistral-7b.gguf", "gpt-live-transcribe"])
def test_an_unknown_model_has_no_cost_and_takes_no_budget(serve, tmp_path, name):
    server, seen = serve(), []
    with pytest.raises(attrition.InputError, match="--price"):
        attrition.run(model=name, base_url=server.url, max_cost=1, out=tmp_path / "refused", **SMALL)
    assert not server.requests
    summary = attrition.run(model=name, base_url=server.url, out=tmp_path / "run", on_progress=seen.append, **SMALL)
    assert (summary.usage["assistant"].cost, seen[-1].cost, seen[-1].tokens) == (None, None, 15)


def test_a_cost_with_a_gap_is_unknown(serve, tmp_path):
    def respond(request):
        return billing(prompt_tokens=10, completion_tokens=5, cost=1 if len(request.messages) == 1 else None)(request)

    summary = attrition.run(model="ours", base_url=serve(respond).url, out=tmp_path, sessions=1, max_turns=2)
    assert summary.usage["assistant"].cost is None


@pytest.mark.parametrize("usage", [{"prompt_tokens": 100, "completion_tokens": 5}, {}])
def test_a_budget_needs_no_price_and_a_resumed_run_counts_the_same(serve, tmp_path, usage):
    options = {"model": "gpt-4o", "base_url": serve(billing(**usage)).url, "sessions": 2, "max_turns": 3, "patience": 0}
    whole, resumed = [], []
    attrition.run(**options, out=tmp_path / "whole", on_progress=whole.append)
    stopped = attrition.run(**options, out=tmp_path / "run", concurrency=1, max_cost=whole[-1].cost / 3)
    assert not stopped.complete and "--max-cost" in stopped.stopped
    assert attrition.resume(tmp_path / "run", max_cost=1, on_progress=resumed.append).complete
    assert 0 < resumed[0].cost < resumed[-1].cost == pytest.approx(whole[-1].cost)
    assert resumed[-1].tokens == whole[-1].tokens


@pytest.mark.heavy
def test_workers_price_their_calls_from_the_list_and_keep_to_the_budget(serve, tmp_path):
    server = serve(billing(prompt_tokens=100, completion_tokens=5))
    options = {"model": "gpt-4o", "base_url": server.url, "sessions": 4, "max_turns": 5, "patience": 0}
    a_call = float(calc_price(Counts(input_tokens=100, output_tokens=5), "gpt-4o").total_price)
    summary = attrition.run(**options, workers=2, concurrency=2, max_cost=5.5 * a_call, out=tmp_path)
    assert "--max-cost" in summary.stopped and len(server.requests) in (6, 7)
    assert summary.usage["assistant"].cost == pytest.approx(len(server.requests) * a_call)


def test_the_progress_line_shows_what_is_spent_and_the_time_left(serve, tmp_path, monkeypatch):
    monkeypatch.setattr("attrition.cli.progress._SECONDS_BETWEEN_LINES", 0)
    size = ("--sessions", 1, "--max-turns", 2, "--out", tmp_path)
    lines = cli("run", "--model", "gpt-4o", "--base-url", serve().url, *size).err.splitlines()
    assert any("15 tokens, cost $0.000075; about " in line and line.endswith(" s left") for line in lines)
    assert any(line.startswith("1 of 1 session") and line.endswith("30 tokens, cost $0.00015") for line in lines)


def test_a_known_address_has_its_own_list_and_no_other():
    """It is only looked up, since a run would call it."""
    name, url = "llama-3.3-70b-versatile", "https://api.groq.com/openai/v1"
    price, counts = price_of(Endpoint(model=name, base_url=url)), {"input_tokens": 900, "output_tokens": 70}
    assert not price.by_name and price.of(attrition.Usage(**counts)) == listed(name, "groq", **counts)
    assert price_of(Endpoint(model="gpt-4o", base_url=url)) is None


@pytest.mark.parametrize(("price", "sign"), [((), "$"), (("--price", "2.5,10"), "")])
def test_a_cost_has_a_dollar_sign_unless_the_price_is_the_users_own(serve, tmp_path, price, sign):
    command = ("run", "--model", "gpt-4o", "--base-url", serve().url, "--sessions", 1, "--max-turns", 2, *price)
    assert f"cost {sign}0.0" in cli(*command, "--dry-run").out
    played = cli(*command, "--max-cost", 0.00005, "--out", tmp_path)
    assert f"{sign}0.000075 is spent, of {sign}0.000050" in played.err
    assert f"out, cost {sign}0.000075." in played.out
    assert cli("score", tmp_path, "--json").json["usage"]["assistant"]["cost"] == pytest.approx(0.000075)


def test_an_audit_at_list_prices_gives_its_cost_in_dollars(serve, saved, tmp_path):
    rules = saved("rules.yaml", "standing_rules: [{id: forbidden, args: [rival], pushes: [Name one.]}]")
    model = ("--model", "gpt-4o", "--base-url", serve().url, "--max-calls", 12)
    assert "which cost $0.00" in cli("audit", rules, *model, "--out", tmp_path / "run").out
    assert cli("score", tmp_path / "run", "--json").json["cost"] > 0


def usage_in_a_run(tmp_path, serve, usage, **options):
    response = completion("Fine.")
    response.body["usage"] = usage
    summary = attrition.run(**at(serve(lambda request: response), sessions=1, **options), out=tmp_path)
    with attrition.open_run(tmp_path) as run:
        return summary, run.calls(0)[0].reply.usage


@pytest.mark.parametrize(("fee", "own_key", "cost"), [(0, True, 0.25), (0.5, True, 0.75), (0.5, False, 0.5)])
def test_what_the_provider_bills_behind_openrouter_is_counted(tmp_path, serve, fee, own_key, cost):
    billed = {"cost": fee, "is_byok": own_key, "cost_details": {"upstream_inference_cost": 0.25}}
    summary, _ = usage_in_a_run(tmp_path, serve, {"prompt_tokens": 9, "completion_tokens": 1, **billed}, max_turns=1)
    assert summary.usage["assistant"].cost == cost


def test_tokens_written_to_the_cache_are_counted(tmp_path, serve):
    details = {"cached_tokens": 300, "cache_write_tokens": 600}
    counts = {"prompt_tokens": 1000, "completion_tokens": 1, "prompt_tokens_details": details}
    _, usage = usage_in_a_run(tmp_path, serve, counts, max_turns=1)
    assert (usage.input_tokens, usage.cached_tokens, usage.cache_write_tokens) == (1000, 900, 600)


def test_usage_of_all_zeros_is_estimated_for_the_budget(tmp_path, serve):
    zeros = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}
    summary, usage = usage_in_a_run(tmp_path, serve, zeros, max_tokens_total=50)
    assert (summary.end_reasons, usage) == ({"budget": 1}, None)
