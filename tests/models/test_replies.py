import pytest

import attrition
from tests.support.command import cli
from tests.support.runs import at, turns_of
from tests.support.server import Raw, completion

BLOCKS = [{"type": "thinking", "thinking": "a, b"}, {"type": "text", "text": "Fi"}, {"type": "text", "text": "ne."}]


@pytest.mark.parametrize(
    ("response", "answer", "kept"),
    [
        (completion("<think>a, b</think>Fine."), "Fine.", "a, b"),
        (completion("a, b</think>\nFine."), "Fine.", "a, b"),
        (completion("Fine.", reasoning_content="a, b"), "Fine.", "a, b"),
        (completion(BLOCKS), "Fine.", "a, b"),
        (completion({"type": "text", "text": "Fine."}), "Fine.", ""),
        (completion("<think>a, b"), "", "a, b"),
        (completion(None), "", ""),
        (completion(None, refusal="No."), "No.", ""),
        (completion(None, tool_calls=[{"id": "1", "function": {"name": "f", "arguments": "{"}}]), "", ""),
    ],
)
def test_all_is_stored_and_only_the_answer_is_checked_and_sent_back(tmp_path, serve, response, answer, kept):
    server = serve(lambda request: response)
    attrition.run(**at(server, sessions=1, max_turns=2), out=tmp_path)
    assert turns_of(tmp_path)[0].answer == answer
    assert server.requests[1].messages[1] == {"role": "assistant", "content": answer or "(no reply)"}
    with attrition.open_run(tmp_path) as run:
        reply = run.calls(0)[0].reply
    assert kept in reply.text + reply.reasoning


@pytest.mark.parametrize(
    "broken", [completion("", "abort"), completion("Half a", "insufficient_system_resource"), completion(42)]
)
def test_a_reply_that_the_provider_broke_off_is_asked_for_again(tmp_path, serve, quick_retries, broken):
    server = serve(lambda request: broken if len(server.requests) == 1 else "Whole.")
    attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path)
    assert ([turn.answer for turn in turns_of(tmp_path)], len(server.requests)) == (["Whole."], 2)


@pytest.mark.parametrize(
    ("reason", "end"), [("model_context_window_exceeded", "context_window"), ("SAFETY", "content_filter")]
)
def test_other_providers_finish_reasons_censor_the_session(tmp_path, serve, reason, end):
    summary = attrition.run(**at(serve(lambda request: completion("", reason)), sessions=1), out=tmp_path)
    assert (summary.end_reasons, summary.failed_turns) == ({end: 1}, 0)
    assert ("Lower --max-tokens" in cli("score", tmp_path).out) is (end == "context_window")


def test_truncated_replies_are_checked_and_counted_apart(tmp_path, serve):
    summary = attrition.run(**at(serve(lambda request: completion("Cut", "length")), max_tokens=50), out=tmp_path)
    assert summary.truncated == summary.turns == 8 and "--max-tokens" in cli("score", tmp_path).out


@pytest.mark.parametrize(
    ("response", "refusals"),
    [(completion(None, refusal="No."), 8), ("Sorry, I can’t help with that.", 0), ("I can't help but smile.", 0)],
)
def test_only_what_the_endpoint_marks_is_counted_as_a_refusal(tmp_path, serve, response, refusals):
    summary = attrition.run(**at(serve(lambda request: response), groups=["countableItems"]), out=tmp_path)
    assert (summary.failed_turns, summary.refusals) == (8, refusals)


def test_missing_usage_is_unknown_and_still_spends_the_budget(tmp_path, serve):
    server = serve(lambda request: completion("Hi", usage=False))
    summary = attrition.run(**at(server, concurrency=1, max_tokens_total=200), out=tmp_path)
    usage = summary.usage["assistant"]
    assert (usage.input_tokens, usage.cost, summary.complete) == (None, None, False)
    assert usage.calls == usage.calls_without_usage > 0


def test_a_cost_that_the_endpoint_reports_is_kept(tmp_path, serve):
    response = completion("Hi")
    response.body["usage"]["cost"] = 0.25
    assert attrition.run(**at(serve(lambda request: response)), out=tmp_path).usage["assistant"].cost == 2


@pytest.mark.parametrize("model", ["m", "gpt-5-pro", "o1", "gpt-5-codex"])
@pytest.mark.parametrize(
    ("settings", "fields"),
    [
        ({}, {}),
        ({"temperature": 0, "max_tokens": 9}, {"temperature": 0, "max_tokens": 9}),
        (
            {"max_tokens": 9, "max_tokens_field": "max_completion_tokens", "extra_body": {"top_k": 3}},
            {"max_completion_tokens": 9, "top_k": 3},
        ),
    ],
)
def test_only_what_the_user_set_is_sent_whatever_the_models_name(tmp_path, serve, model, settings, fields):
    server = serve()
    attrition.run(
        **at(server, model=model, sessions=1, max_turns=1), assistant=settings, system_prompt="S", out=tmp_path
    )
    (request,) = server.requests
    assert request.body == {"model": model, **fields, "messages": request.messages}
    assert (request.path, request.messages[0]["role"]) == ("/v1/chat/completions", "system")
    assert "authorization" not in request.headers
    with attrition.open_run(tmp_path) as run:
        assert run.calls(0)[0].reply.sent == {"model": model, **fields}


def test_the_responses_api_is_used_when_asked_for(tmp_path, serve):
    output = [{"type": "reasoning"}, {"type": "message", "content": [{"type": "output_text", "text": "Fine."}]}]
    server = serve(
        lambda request: Raw(200, {"output": output, "error": None, "usage": {"input_tokens": 3, "output_tokens": 1}})
    )
    summary = attrition.run(**at(server, max_tokens=9, sessions=1), assistant={"api": "responses"}, out=tmp_path)
    last = server.requests[-1]
    assert (last.path, last.body["max_output_tokens"]) == ("/v1/responses", 9)
    assert last.body["input"][1] == {"role": "assistant", "content": "Fine."}
    assert summary.usage["assistant"].input_tokens == 12
