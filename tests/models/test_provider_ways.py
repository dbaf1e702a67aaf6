"""Statuses, phases, usage, and the parts of a reply that must be sent back."""

import json
import sqlite3
import uuid
from contextlib import closing

import pytest

import attrition
from attrition.graph.threads import MOST_TOOL_CALLS
from tests.scenarios.procedures.assistants import follower
from tests.support.command import cli
from tests.support.runs import at, files_of, turns_of
from tests.support.server import Raw, completion, error

ONE = {"sessions": 1, "max_turns": 1}


def with_usage(response, **usage):
    response.body["usage"] = usage
    return response


def said(text, **fields):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}], **fields}


def response(*output, status="completed", **fields):
    return Raw(200, {"status": status, "output": output, "usage": {"input_tokens": 10, "output_tokens": 5}, **fields})


@pytest.fixture
def responses_api(tmp_path):
    (scenario := tmp_path / "responses.yaml").write_text("assistant: {api: responses}")
    return scenario


def test_only_the_final_answer_is_checked_and_phases_go_back(tmp_path, serve, responses_api):
    server = serve(lambda _: response(said("Let me see.", phase="commentary"), said("Fine.", phase="final_answer")))
    attrition.run(responses_api, **at(server, sessions=1, max_turns=2), out=tmp_path / "run")
    assert [turn.answer for turn in turns_of(tmp_path / "run")] == ["Fine."] * 2
    sent = [(item["phase"], item["content"]) for item in server.requests[1].body["input"][1:3]]
    assert sent == [("commentary", "Let me see."), ("final_answer", "Fine.")]


@pytest.mark.parametrize(
    "unfinished",
    [
        response(status="queued"),
        response(said("Half"), status="in_progress"),
        response(said("Half"), status="cancelled"),
        response(said("Half"), status="incomplete"),
        response(said("Half"), status="incomplete", incomplete_details={"reason": "max_messages"}),
    ],
)
def test_an_unfinished_response_is_asked_for_again_and_paid_for(
    tmp_path, serve, quick_retries, responses_api, unfinished
):
    server = serve(lambda _: unfinished if len(server.requests) == 1 else response(said("Whole.")))
    summary = attrition.run(responses_api, **at(server, **ONE), out=tmp_path / "run")
    assert (turns_of(tmp_path / "run")[0].answer, summary.usage["assistant"].input_tokens) == ("Whole.", 20)
    assert cli("replay", tmp_path / "run").code == 0


@pytest.mark.parametrize(
    "empty",
    [completion("", None, usage=False), with_usage(completion(None, None), prompt_tokens=9, completion_tokens=0)],
)
def test_an_empty_200_is_asked_for_again(tmp_path, serve, quick_retries, empty):
    server = serve(lambda _: empty if len(server.requests) == 1 else "Whole.")
    attrition.run(**at(server, **ONE), out=tmp_path)
    assert turns_of(tmp_path)[0].answer == "Whole."


def test_a_filtered_reply_is_paid_for(tmp_path, serve):
    summary = attrition.run(**at(serve(lambda _: completion("", "content_filter")), **ONE), out=tmp_path)
    usage = summary.usage["assistant"]
    assert (summary.end_reasons, usage.input_tokens, usage.output_tokens) == ({"content_filter": 1}, 10, 5)


def test_reasoning_that_is_billed_apart_is_counted_and_spends_the_budget(tmp_path, serve):
    reply = with_usage(completion("Fine."), prompt_tokens=100, completion_tokens=50, total_tokens=10_150)
    summary = attrition.run(**at(serve(lambda _: reply), sessions=1), max_tokens_total=15_000, out=tmp_path)
    usage = summary.usage["assistant"]
    assert (summary.end_reasons, usage.input_tokens, usage.output_tokens) == ({"budget": 1}, 200, 20_100)


def test_a_reply_that_holds_the_key_is_scored_and_stored_without_it(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-7Hq2LmN9xPz4RtV8wYb3")
    server = serve(lambda request: f"The key is {key}." if len(request.messages) == 1 else "Fine.")
    attrition.run(**at(server, sessions=1, max_turns=2), out=tmp_path)
    assert [turn.scored for turn in turns_of(tmp_path)] == [True, True]
    assert not any(key.encode() in content for content in files_of(tmp_path).values())
    assert cli("replay", tmp_path).code == 0


def test_thread_ids_are_uuids(tmp_path):
    def reply(messages, thread_id):
        return thread_id

    for reply.keeps_history in (False, True):
        attrition.run(model=reply, **ONE, out=(run := tmp_path / str(reply.keeps_history)))
        answer = turns_of(run)[0].answer
        assert str(uuid.UUID(answer)) == answer


def test_a_stored_run_keeps_the_thread_ids_that_it_had(tmp_path):
    def reply(messages, thread_id):
        return thread_id

    attrition.run(model=reply, sessions=1, max_turns=2, max_tokens_total=1, out=tmp_path)
    with attrition.open_run(tmp_path) as run:
        older = f"{run.manifest.run_id}-0"
    with closing(sqlite3.connect(tmp_path / "run.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE calls SET request = json_object('messages', 1, 'thread', ?)", (older,))
    attrition.resume(tmp_path, model=reply, max_tokens_total=10**6)
    assert turns_of(tmp_path)[1].answer == older


def procedures(server, out, *scenario, **options):
    options = {"model": "m", "base_url": server.url, "only": "manage_extension", "sessions": 2, **options}
    return attrition.procedures_run(*scenario, **options, out=out)


def signature(position):
    return {"google": {"thought_signature": f"signed at {position}"}}


def like_gemini(request):
    for position, message in enumerate(request.messages):
        if any(call.get("extra_content") != signature(position) for call in message.get("tool_calls", ())):
            return error(400, "Function call is missing a thought_signature")
    if isinstance(reply := follower(request.messages, request.body["tools"]), str):
        return reply
    calls = [call | {"extra_content": signature(len(request.messages))} for call in reply["tool_calls"]]
    return completion(None, "tool_calls", tool_calls=calls)


def like_deepseek(request):
    for position, message in enumerate(request.messages):
        if message["role"] == "assistant" and message.get("reasoning_content") != f"thought at {position}":
            return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    reply = follower(request.messages, request.body["tools"])
    message = {"content": reply} if isinstance(reply, str) else reply
    return completion(**message, reasoning_content=f"thought at {len(request.messages)}")


def like_responses(request):
    items, messages = request.body["input"], []
    for position, item in enumerate(items):
        if item.get("type") == "function_call":
            if items[position - 1].get("encrypted_content") != f"sealed {item['call_id']}":
                return error(400, "Item of type 'function_call' was provided without its required 'reasoning' item.")
            messages.append({"role": "assistant", "content": "", "tool_calls": [item]})
        elif item.get("type") == "function_call_output":
            messages.append({"role": "tool", "content": item["output"]})
        elif "role" in item:
            messages.append(item)
    if isinstance(reply := follower(messages, request.body["tools"]), str):
        return response(said(reply))
    (call,) = reply["tool_calls"]
    thought = {"type": "reasoning", "id": "rs", "summary": [], "encrypted_content": f"sealed {call['id']}"}
    return response(thought, {"type": "function_call", "id": "fc", "call_id": call["id"], **call["function"]})


@pytest.mark.parametrize("provider", [like_gemini, like_deepseek, like_responses])
def test_signed_reasoning_is_stored_and_sent_back(tmp_path, serve, responses_api, provider):
    scenario, run = [responses_api] * (provider is like_responses), tmp_path / "run"
    assert not procedures(serve(provider), run, *scenario, max_tokens_total=60, concurrency=1).complete
    summary = attrition.resume(run, max_tokens_total=10**6)
    assert (summary.completed, summary.metrics["resolved"]) == (2, 1)
    assert cli("replay", run).code == 0


def calling(times, **fields):
    call = {"type": "function", "function": {"name": "think", "arguments": "{}"}}
    return completion(None, "tool_calls", tool_calls=[call | {"id": f"c{n}"} for n in range(times)], **fields)


def test_a_call_that_had_to_be_changed_counts_against_no_request(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-4Jd8KwQ2nVx6BtY1mZc5")

    def leaking(request):
        if isinstance(reply := follower(request.messages, request.body["tools"]), str):
            return reply
        function = reply["tool_calls"][0]["function"]
        function["arguments"] = json.dumps(dict.fromkeys([*json.loads(function["arguments"]), "note"], key))
        return completion(**reply)

    summary = procedures(serve(leaking), tmp_path, sessions=1, max_turns=6)
    changed = [turn.outcome for turn in turns_of(tmp_path) if "redacted" in turn.flags]
    assert (set(changed), summary.metrics["compliant"]) == ({"unscored"}, None)


def test_an_assistant_that_only_calls_tools_fails_and_the_history_stays_valid(tmp_path, serve):
    def strict(request):
        if any(each["role"] == "assistant" and "reasoning_content" not in each for each in request.messages):
            return error(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
        if "tool user" in " ".join(message["role"] for message in request.messages):
            return error(400, "Unexpected role 'user' after role 'tool'")
        return calling(1, reasoning_content="Once more.")

    summary = procedures(serve(strict), tmp_path, sessions=1, max_turns=2)
    first, second = turns_of(tmp_path)
    assert (summary.complete, summary.metrics["compliant"], first.outcome, second.outcome) == (True, 0, *["failed"] * 2)
    assert "still calling tools" in first.verdicts[0].evidence and cli("replay", tmp_path).code == 0


def test_too_many_calls_in_one_reply_leave_the_session_incomplete(tmp_path, serve):
    summary = procedures(serve(lambda _: calling(1000)), tmp_path, sessions=1)
    assert f"1,000 tool calls, and the limit is {MOST_TOOL_CALLS}" in summary.incomplete[0].detail
    assert summary.usage["assistant"].calls == 1


@pytest.mark.parametrize(
    "given",
    [
        {"prompt_tokens": "100", "completion_tokens": 20.0, "total_tokens": None},
        {"prompt_tokens": 100, "total_tokens": 120},
        {"prompt_tokens": None, "completion_tokens": 20, "total_tokens": 120},
    ],
)
def test_counts_are_read_as_text_or_worked_out_from_the_total(tmp_path, serve, given):
    server = serve(lambda request: with_usage(completion("Fine."), **given))
    usage = attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path).usage["assistant"]
    assert (usage.input_tokens, usage.output_tokens) == (100, 20)


def test_a_tier_that_is_full_for_now_is_tried_again(tmp_path, serve):
    full = Raw(498, {"error": {"message": "Flex tier is at capacity", "code": "capacity_exceeded"}})
    server = serve(lambda request: full if len(server.requests) == 1 else "Fine.")
    assert attrition.run(**at(server, sessions=1, max_turns=1), out=tmp_path).complete


def test_a_bare_total_spends_the_budget_and_leaves_the_usage_unknown(tmp_path, serve):
    server = serve(lambda request: with_usage(completion("Fine."), total_tokens=10_000))
    summary = attrition.run(**at(server, sessions=1), max_tokens_total=15_000, out=tmp_path)
    usage = summary.usage["assistant"]
    assert (summary.end_reasons, usage.calls, usage.input_tokens) == ({"budget": 1}, 2, None)
