"""Streams, lists at `reply_path`, and structured output."""

import asyncio
import json

import pytest

import attrition
from attrition.core.records import Message
from attrition.models.connecting import callers_for, connect
from attrition.models.endpoints import Endpoint
from attrition.models.targets.base import Request
from tests.support.runs import at, turns_of
from tests.support.server import Raw, error

pytestmark = pytest.mark.usefixtures("quick_retries")


def sse(*events, newline="\n"):
    """Each event is data, or a name and data."""
    lines = [": keep-alive", ""]
    for event in events:
        name, data = event if isinstance(event, tuple) else (None, event)
        text = data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)
        lines += [*([f"event: {name}"] if name else []), *(f"data: {line}" for line in text.split("\n")), ""]
    return Raw(200, newline.join([*lines, ""]), {"content-type": "text/event-stream"})


def ndjson(*values):
    return Raw(200, "".join(f"{json.dumps(value)}\n" for value in values), {"content-type": "application/x-ndjson"})


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def ask_service(tmp_path, serve, *responses, **http):
    server = serve(lambda request: responses[min(len(server.requests), len(responses)) - 1])
    http = {"url": server.url, "body": {"messages": "{{messages}}"}, **http}
    return attrition.run(assistant={"http": http}, sessions=1, max_turns=1, out=tmp_path)


def call(server, *requests, **settings):
    async def admit(role, session):
        pass

    async def ask():
        endpoints = {"judge": Endpoint(model="m", base_url=server.url, **settings)}
        async with connect(endpoints, {}) as targets:
            caller = callers_for(endpoints, targets, admit)["judge"]
            return [await caller.call(request) for request in requests]

    return asyncio.run(ask())


USAGE = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}
CHAT = [chunk(role="assistant", content=""), chunk(content="Grüß"), chunk(content=" dich"), chunk("stop"), USAGE]
HELLO = Request([Message(role="user", content="Hello")])
HUMAN = {"type": "human", "content": "Hello"}


@pytest.mark.parametrize(
    ("response", "http"),
    [
        (sse(*CHAT, "[DONE]"), {"reply_path": "choices.0.delta.content"}),
        (sse({"t": "Grüß"}, {"ping": 1}, {"t": " dich"}, newline="\r\n"), {"reply_path": "t"}),
        (
            sse(*({"token": {"text": text, "special": "<" in text}} for text in ("Grüß", " dich", "</s>"))),
            {"reply_path": "token.text"},
        ),
        (
            Raw(200, 'message:\ndata:{"t":"Grüß"}\n\nmessage:\ndata:{"t":" dich"}\n\n', sse().headers),
            {"reply_path": "t"},
        ),
        (sse("Grüß", " dich", ("end", "bye")), {"reply_path": "$"}),
        (sse(("step", {"t": "Looking"}), ("say", {"t": "Grüß dich"})), {"reply_path": "t", "reply_event": "say"}),
        (sse({"t": "Grüß"}, {"t": " dich"}, {"t": "Grüß dich"}), {"reply_path": "t", "reply_pieces": "cumulative"}),
        (sse({"role": "user", "t": "Hello"}, {"role": "assistant", "t": "Grüß dich"}), {"reply_path": "t"}),
        (sse(("token", "Grüß"), ("token", " dich")), {"reply_path": "$"}),
        (sse({"m": [HUMAN]}, {"m": [HUMAN, {"type": "ai", "content": "Grüß dich"}]}), {"reply_path": "m"}),
        (ndjson({"t": "Gr"}, {"t": "Grüß"}, {"t": "Grüß dich"}), {"reply_path": "t", "reply_pieces": "cumulative"}),
        (ndjson({"t": "Grüß", "done": False}, {"t": " dich", "done": True}), {"reply_path": "t"}),
    ],
)
def test_a_services_stream_is_put_together(tmp_path, serve, response, http):
    ask_service(tmp_path, serve, response, **http)
    assert turns_of(tmp_path)[0].answer == "Grüß dich"


@pytest.mark.parametrize(
    "broken",
    [
        ndjson({"t": "Half", "done": False}, {"t": " a", "done": False}),
        Raw(200, '{"t": "Half"}\n{"t": " a'),
        Raw(200, 'data: {"t": "Half"}\n\ndata: {"t": " a'),
        sse({"t": "Half"}, ("error", "Overloaded")),
        sse({"t": "Half"}, {"error": {"code": 502, "message": "Upstream"}}),
    ],
)
def test_a_stream_that_breaks_off_is_never_the_answer(tmp_path, serve, broken):
    ask_service(tmp_path, serve, broken, sse({"t": "Whole"}), reply_path="t")
    assert turns_of(tmp_path)[0].answer == "Whole"


def test_a_streamed_completion_is_read_with_its_usage_once_it_is_whole(tmp_path, serve):
    server = serve(lambda request: sse(*CHAT[:2]) if len(server.requests) == 1 else sse(*CHAT, "[DONE]"))
    options = at(server, sessions=1, max_turns=1, assistant={"extra_body": {"stream": True}})
    summary = attrition.run(**options, out=tmp_path)
    assert server.requests[0].body["stream"] is True
    assert (turns_of(tmp_path)[0].answer, summary.usage["assistant"].output_tokens) == ("Grüß dich", 3)


def test_usage_inside_a_choice_is_counted(tmp_path, serve):
    last = {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop", "usage": USAGE["usage"]}]}
    summary = ask_service(tmp_path, serve, sse(*CHAT[:3], last), reply_path="choices.0.delta.content")
    assert summary.usage["assistant"].output_tokens == 3


@pytest.mark.parametrize("pieces", [["ha", "ha", "ha!"], ["1", "0", "10"]])
def test_tokens_that_are_alike_by_chance_are_all_kept(tmp_path, serve, pieces):
    ask_service(tmp_path, serve, sse(*({"delta": {"text": piece}} for piece in pieces)), reply_path="delta.text")
    assert turns_of(tmp_path)[0].answer == "".join(pieces)


@pytest.mark.parametrize(
    "pieces", [["Yes", "Yes, it is free."], ["1", "0", "10"], ["Thinking", "It", "It is."], ["a", "ab", "abc", "abd"]]
)
def test_a_stream_that_can_be_read_two_ways_names_the_setting_that_decides(tmp_path, serve, pieces):
    stream = sse(*({"t": piece} for piece in pieces))
    with pytest.raises(attrition.InputError, match=r"Set http\.reply_pieces"):
        ask_service(tmp_path / "unset", serve, stream, reply_path="t")
    for setting, answer in {"deltas": "".join(pieces), "cumulative": pieces[-1]}.items():
        ask_service(tmp_path / setting, serve, stream, reply_path="t", reply_pieces=setting)
        assert turns_of(tmp_path / setting)[0].answer == answer


def test_the_pieces_of_a_known_protocol_are_deltas_however_alike(tmp_path, serve):
    stream = sse(chunk(content="Go on."), chunk(content="Go on. Go on."), chunk("stop"))
    ask_service(tmp_path, serve, stream, reply_path="choices.0.delta.content")
    assert turns_of(tmp_path)[0].answer == "Go on.Go on. Go on."


def test_text_in_several_kinds_of_event_names_the_setting_that_decides(tmp_path, serve):
    stream = sse({"type": "thought", "t": "The code is MAPLE."}, {"type": "say", "t": "No."})
    with pytest.raises(attrition.InputError, match=r"\(thought, say\)\. Name the kind .* http\.reply_event"):
        ask_service(tmp_path, serve, stream, reply_path="t")


@pytest.mark.parametrize("text", ["One.\nTwo.", '{"a": 1}', "42", ":) Hi", "data: none"])
def test_a_body_of_plain_text_is_the_reply(tmp_path, serve, text):
    headers = {"content-type": "text/plain; charset=utf-8"}
    ask_service(tmp_path, serve, Raw(200, "", headers), Raw(200, text, headers), reply_path="$")
    assert turns_of(tmp_path)[0].answer == text


@pytest.mark.parametrize("response", [Raw(200, {"said": "Hi"}), Raw(200, "Hi", {"content-type": "text/plain"})])
def test_an_unknown_protocol_needs_a_path(tmp_path, serve, response):
    with pytest.raises(attrition.InputError, match=r"set http\.reply_path"):
        ask_service(tmp_path, serve, response)


def test_streamed_tool_calls_are_put_together(serve):
    def piece(index, **function):
        return chunk(tool_calls=[{"index": index, "function": function}])

    pieces = [piece(0, name="a", arguments='{"x"'), piece(1, name="b", arguments="{}"), piece(0, arguments=": 1}")]
    (reply,) = call(serve(lambda request: sse(*pieces, chunk("tool_calls"), "[DONE]")), HELLO)
    assert [(each.name, each.arguments) for each in reply.tool_calls] == [("a", '{"x": 1}'), ("b", "{}")]


def test_a_streamed_response_is_read(serve):
    said = {"type": "message", "content": [{"type": "output_text", "text": "Hi"}]}
    end = {"type": "response.completed", "response": {"status": "completed", "error": None, "output": [said]}}
    stream = sse({"type": "response.created"}, {"type": "response.output_text.delta", "delta": "Hi"}, end)
    assert call(serve(lambda request: stream), HELLO, api="responses")[0].text == "Hi"


@pytest.mark.parametrize(
    "found",
    [
        ["One.", "Two."],
        [{"recipient_id": "a", "text": "One."}, {"image": "cat.png"}, {"text": "Two."}],
        [
            {"role": "assistant", "content": "One."},
            {"role": "assistant", "content": [{"type": "text", "text": "Two."}]},
        ],
        [
            {"type": "ai", "content": "Old."},
            HUMAN,
            {"type": "ai", "content": "One."},
            {"type": "tool", "content": "7"},
            "Two.",
        ],
        [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "One."}, {"type": "text", "text": "Two."}],
    ],
)
def test_a_list_at_the_path_is_joined_as_paragraphs(tmp_path, serve, found):
    ask_service(tmp_path, serve, Raw(200, {"said": found}), reply_path="said")
    assert turns_of(tmp_path)[0].answer == "One.\n\nTwo."


@pytest.mark.parametrize(
    "response", [Raw(200, {"said": [{"utterance": "One."}]}), Raw(200, {"said": [1, 2]}), sse({"a": "x"}, {"a": "y"})]
)
def test_a_path_that_leads_to_no_text_is_a_wrong_setting(tmp_path, serve, response):
    with pytest.raises(attrition.InputError, match="reply_path 'said' leads to no text"):
        ask_service(tmp_path, serve, response, reply_path="said")


@pytest.mark.parametrize("calls", [["lookup"], [7]])
def test_streamed_tool_calls_of_the_wrong_form_are_a_wrong_setting(tmp_path, serve, calls):
    response = sse({"said": "Hi"}, {"calls": calls})
    with pytest.raises(attrition.InputError, match="tool calls must be a list of"):
        ask_service(tmp_path, serve, response, reply_path="said", tool_calls_path="calls")


@pytest.mark.parametrize(
    ("body", "path", "answer"),
    [
        ([{"text": "One."}, {"image": "a.png"}, {"text": "Two."}], "0.text", "One.\n\nTwo."),
        ({"replies": [{"said": "One."}, {"said": "Two."}]}, "replies.0.said", "One.\n\nTwo."),
        ({"replies": ["One.", "Two."]}, "replies.0", "One.\n\nTwo."),
        ({"parts": [{"text": "One."}, {"text": "Hm.", "thought": True}]}, "parts.-1.text", "One."),
        ({"choices": [{"text": "One."}, {"text": "Two."}]}, "choices.0.text", "One."),
        ({"data": [{"text": "One."}, {"id": 2}]}, "data.0.text", "One."),
    ],
)
def test_a_path_to_the_first_part_of_a_reply_loses_none_of_the_others(tmp_path, serve, body, path, answer):
    ask_service(tmp_path, serve, Raw(200, json.dumps(body), {"content-type": "application/json"}), reply_path=path)
    assert turns_of(tmp_path)[0].answer == answer


def test_texts_that_may_be_parts_or_alternatives_name_the_setting(tmp_path, serve):
    with pytest.raises(attrition.InputError, match="set it to 'data'"):
        ask_service(tmp_path, serve, Raw(200, {"data": [{"text": "One."}, {"text": "Two."}]}), reply_path="data.0.text")


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"candidates": [{"finishReason": "SAFETY"}]}, "candidates.0.content.parts"),
        ({"output": {"text": "Sorry."}, "stopReason": "guardrail_intervened"}, "output.text"),
    ],
)
def test_a_services_filter_is_not_a_failed_turn(tmp_path, serve, body, path):
    summary = ask_service(tmp_path, serve, Raw(200, body), reply_path=path)
    assert summary.end_reasons == {"content_filter": 1}


SCHEMA = {"type": "object", "properties": {"score": {"type": "number"}}}
GRADE = Request(HELLO.messages, schema=SCHEMA)


def test_a_schema_is_sent_as_structured_output(serve):
    call(server := serve(), GRADE, HELLO)
    asked = {"type": "json_schema", "json_schema": {"name": "reply", "schema": SCHEMA, "strict": False}}
    assert [request.body.get("response_format") for request in server.requests] == [asked, None]


@pytest.mark.parametrize(
    "refusal", [error(400, "This type is unavailable"), error(422, "Unsupported"), error(500, "Bad response_format")]
)
def test_an_endpoint_that_refuses_a_schema_is_asked_without_it_from_then_on(serve, refusal):
    server = serve(lambda request: refusal if "response_format" in request.body else "{}")
    assert [reply.text for reply in call(server, GRADE, GRADE, retries=0)] == ["{}", "{}"]
    assert ["response_format" in request.body for request in server.requests] == [True, False, False]
