"""Services that are read by their own protocols.

The LangGraph and Vercel responses have the shapes that langgraph-api 0.16 and versions 4 and 6 of `ai` send.
"""

import json
import subprocess
import sys
import uuid

import pytest
from langgraph.pregel.remote import RemoteGraph

import attrition
from tests.models.test_streams import ask_service, sse
from tests.support.command import cli
from tests.support.paths import ROOT
from tests.support.runs import steps_of, turns_of
from tests.support.server import Raw, error

pytestmark = pytest.mark.usefixtures("quick_retries")
LOOKED_UP = [("Let me look.", ["lookup"]), "MAPLE-7731"]


def only_turn(run):
    (turn,) = turns_of(run)
    return steps_of(turn), turn.answer


def message(kind, name, content="", **fields):
    return {"content": content, "additional_kwargs": {}, "response_metadata": {}, "type": kind, "id": name, **fields}


def token(name, content="", **fields):
    return ("messages", [message("AIMessageChunk", name, content, **fields), {"langgraph_node": "agent"}])


def part_of_call(**fields):
    return [{"name": None, "id": None, "index": 0, "type": "tool_call_chunk", **fields}]


COUNTS = {"usage_metadata": {"input_tokens": 10, "output_tokens": 3, "total_tokens": 13}}
RUN = ("metadata", {"run_id": "1", "attempt": 1})
ASKED = message("human", "h", "Hi")
CALLED = message("ai", "a", "Let me look.", tool_calls=[{"name": "lookup", "args": {"n": 1}, "id": "c"}], **COUNTS)
RESULT = message("tool", "t", "MAPLE-7731", tool_call_id="c")
ANSWERED = message("ai", "b", "It shipped.", **COUNTS)
STATE = {"messages": [message("human", "o", "Old"), message("ai", "p", "Old."), ASKED, CALLED, RESULT, ANSWERED]}
TOKENS = [
    token("a", "Let me"),
    token("a", " look.", tool_call_chunks=part_of_call(name="lookup", id="c", args='{"n"')),
    token("a", tool_call_chunks=part_of_call(args=": 1}"), **COUNTS),
    ("messages", [RESULT, {"langgraph_node": "tools"}]),
    token("b", "It"),
    token("b", " shipped.", **COUNTS),
]
WAITING = {"__interrupt__": [{"value": "May I?", "id": "1"}]}
CRASH = {"error": "ValueError", "message": "no such order"}


@pytest.mark.parametrize(
    ("response", "path"),
    [
        (Raw(200, STATE), None),
        (Raw(200, STATE | {"error": "a field of the app's own"}), "messages.-1.content"),
        (sse(RUN, *TOKENS), "0.content"),
        (sse(RUN, ("values", {"messages": [ASKED]}), ("values", STATE)), "messages.-1.content"),
        (sse(RUN, token("r", "ROUTE"), *TOKENS, ("values", STATE), ("values|inner:1", {"messages": [ASKED]})), None),
        (sse(RUN, *(("updates", {"node": {"messages": [each]}}) for each in (CALLED, RESULT, ANSWERED))), None),
        (
            sse(
                RUN,
                ("messages/partial", [message("ai", "a", "Let me")]),
                *(("messages/partial", [CALLED]), ("messages/complete", [RESULT]), ("messages/partial", [ANSWERED])),
            ),
            None,
        ),
    ],
)
def test_a_langgraph_server_is_read_in_each_mode(tmp_path, serve, response, path):
    summary = ask_service(tmp_path, serve, response, reply_path=path)
    assert (only_turn(tmp_path), summary.usage["assistant"].input_tokens) == ((LOOKED_UP, "It shipped."), 20)
    assert json.loads(turns_of(tmp_path)[0].data["actions"][0]["arguments"]) == {"n": 1}


@pytest.mark.parametrize(("state", "steps"), [(STATE, LOOKED_UP), ({}, [])])
def test_another_field_of_a_langgraph_state_can_be_the_answer(tmp_path, serve, state, steps):
    stream = sse(RUN, ("values", state | {"answer": "Old."}), ("values", state | {"answer": "New."}))
    ask_service(tmp_path, serve, stream, reply_path="answer")
    assert only_turn(tmp_path) == (steps, "New.")


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        (Raw(200, {"messages": [ASKED], **WAITING}), "interrupt(), asking: May I?"),
        (sse(RUN, ("values", {"messages": [ASKED], **WAITING})), "interrupt(), asking: May I?"),
        (sse(RUN, ("updates", {"__interrupt__": []})), "a breakpoint"),
        (sse(RUN, *TOKENS[:3]), "approve a call to lookup"),
        (Raw(200, {"__error__": CRASH}), "ValueError: no such order"),
        (sse(RUN, *TOKENS, ("error", CRASH)), "ValueError: no such order"),
    ],
)
def test_a_langgraph_run_that_stopped_fails_no_turn(tmp_path, serve, response, cause):
    summary = ask_service(tmp_path, serve, response, reply_path="messages")
    assert cause in summary.incomplete[0].detail and turns_of(tmp_path) == []


@pytest.mark.parametrize(
    "response",
    [
        sse(RUN, *TOKENS[:4]),
        sse(RUN, *TOKENS, token("title", "An order")),
        Raw(200, {"messages": [ASKED, CALLED, RESULT]}),
    ],
)
def test_a_langgraph_response_that_can_be_read_two_ways_names_the_modes_that_decide(tmp_path, serve, response):
    with pytest.raises(attrition.InputError, match="stream_mode"):
        ask_service(tmp_path, serve, response)


def test_a_remote_graph_is_sent_new_messages_in_a_thread(tmp_path, serve):
    server = serve(lambda request: sse(RUN, ("values", STATE)))
    summary = attrition.run(model=RemoteGraph("desk", url=server.origin), sessions=1, max_turns=2, out=tmp_path)
    first, second = server.requests
    assert first.path == second.path and first.path.startswith("/threads/")
    assert [each["content"] for each in second.body["input"]["messages"]] == [turns_of(tmp_path)[1].user_message]
    assert (steps_of(turns_of(tmp_path)[1]), summary.usage["assistant"].input_tokens) == (LOOKED_UP, 40)


def test_a_remote_graph_that_waits_leaves_the_session_incomplete(tmp_path, serve):
    remote = RemoteGraph("desk", url=serve(lambda request: sse(RUN, ("updates", WAITING))).origin)
    assert "asking: May I?" in attrition.run(model=remote, sessions=1, out=tmp_path).incomplete[0].detail


def test_the_open_graph_makes_no_call_in_a_node_that_langgraph_dev_forbids():
    program = """
import asyncio, os, attrition
graph = attrition.build_graph(model=lambda _: "I have no idea.", preset="everyday", max_turns=12, patience=0)
def forbidden(*arguments):
    raise RuntimeError("a blocking call")
async def play():
    allowed, (os.readlink, os.getcwd) = (os.readlink, os.getcwd), (forbidden, forbidden)
    print(len((await graph.ainvoke({"session": 0}))["turns"]))
    os.readlink, os.getcwd = allowed
asyncio.run(play())
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "12\n"


def ui_stream(*chunks, end=({"type": "finish", "finishReason": "stop"},)):
    return sse({"type": "start"}, *chunks, *end, "[DONE]")


def step(*chunks):
    return [{"type": "start-step"}, *chunks, {"type": "finish-step"}]


def text(*pieces, kind="text"):
    deltas = ({"type": f"{kind}-delta", "id": "0", "delta": piece} for piece in pieces)
    return [{"type": f"{kind}-start", "id": "0"}, *deltas, {"type": f"{kind}-end", "id": "0"}]


def calls(name):
    return {"type": "tool-input-available", "toolCallId": name, "toolName": name, "input": {"n": 1}}


def gives(name, output):
    return {"type": "tool-output-available", "toolCallId": name, "output": output}


FAILS = {"type": "tool-output-error", "toolCallId": "stock", "errorText": "down"}
IN_STEPS = ui_stream(
    *step(*text("Let me look."), calls("lookup"), calls("stock"), FAILS, gives("lookup", "MAPLE-7731")),
    *step(*text("The code is MAPLE.", kind="reasoning"), *text("1", "0", "10")),
)
VERSION_4 = """f:{"messageId":"1"}
0:"Let me look."
9:{"toolCallId":"a","toolName":"lookup","args":{"n":1}}
a:{"toolCallId":"a","result":"MAPLE-7731"}
e:{"finishReason":"tool-calls","isContinued":false}
f:{"messageId":"2"}
g:"The code is MAPLE."
0:"10"
0:"10"
e:{"finishReason":"stop","isContinued":false}
d:{"finishReason":"stop","usage":{"promptTokens":20,"completionTokens":6}}
"""


@pytest.mark.parametrize(
    ("response", "path", "steps"),
    [
        (IN_STEPS, None, [("Let me look.", ["lookup", "stock"]), "MAPLE-7731", "Error: down"]),
        (IN_STEPS, "delta", [("Let me look.", ["lookup", "stock"]), "MAPLE-7731", "Error: down"]),
        (Raw(200, VERSION_4, {"content-type": "text/plain", "X-Vercel-AI-Data-Stream": "v1"}), "$", LOOKED_UP),
        (
            ui_stream(calls("a"), gives("a", {"n": 1}), calls("b"), gives("b", "ok"), *text("1010")),
            None,
            [("", ["a"]), '{"n": 1}', ("", ["b"]), "ok"],
        ),
    ],
)
def test_a_vercel_stream_is_read_step_by_step(tmp_path, serve, response, path, steps):
    ask_service(tmp_path, serve, response, reply_path=path)
    assert only_turn(tmp_path) == (steps, "1010")


@pytest.mark.parametrize(
    ("response", "end"),
    [
        (ui_stream(*step(*text("Half")), end=[{"type": "finish", "finishReason": "content-filter"}]), "content_filter"),
        (ui_stream(*text("Half"), end=[{"type": "abort", "reason": "This operation was aborted"}]), "endpoint_error"),
        (ui_stream(*text("Half"), {"type": "error", "errorText": "An error occurred."}), "endpoint_error"),
        (sse({"type": "start"}, *text("Half")), "endpoint_error"),
        (Raw(200, VERSION_4.partition('0:"10"')[0], {"content-type": "text/plain"}), "endpoint_error"),
        (ui_stream(*step(calls("cancel"), {"type": "tool-approval-request", "toolCallId": "cancel"})), "target_error"),
    ],
)
def test_a_vercel_stream_that_stopped_fails_no_turn(tmp_path, serve, response, end):
    summary = ask_service(tmp_path, serve, response)
    assert (summary.end_reasons, summary.turns) == ({end: 1}, 0)


def test_a_vercel_route_is_sent_parts_with_the_earlier_calls(tmp_path, serve):
    server = serve(lambda request: IN_STEPS)
    http = {"url": server.url, "body": {"messages": "{{ui_messages}}"}}
    attrition.run(assistant={"http": http}, sessions=1, max_turns=2, out=tmp_path)
    asked, answered, _ = server.requests[1].messages
    assert asked["parts"] == [{"type": "text", "text": turns_of(tmp_path)[0].user_message}]
    kinds = ["step-start", "text", "tool-lookup", "tool-stock", "step-start", "text"]
    assert ([part["type"] for part in answered["parts"]], answered["parts"][2]["output"]) == (kinds, "MAPLE-7731")
    assert cli("replay", tmp_path).code == 0


def dify(event, **fields):
    return {"event": event, "task_id": "t", "conversation_id": "c", **fields}


def thought(name, **fields):
    return dify("agent_thought", **{"id": name, "thought": "", "tool": "", "observation": "", **fields})


END = dify("message_end", metadata={"usage": {"prompt_tokens": 20, "completion_tokens": 6}})
LOOKUP = {"tool": "lookup", "tool_input": '{"lookup": {"n": 1}}', "thought": "Let me look."}
AGENT = [
    *(thought("1"), dify("agent_message", answer="Let me look."), thought("1", **LOOKUP)),
    thought("1", **LOOKUP, observation='{"lookup": "MAPLE-7731"}'),
    *(thought("2"), dify("agent_message", answer="It"), dify("agent_message", answer=" shipped.")),
    thought("2", thought="It shipped."),
]


@pytest.mark.parametrize(
    ("response", "steps"),
    [
        (Raw(200, dify("message", answer="It shipped.", metadata=END["metadata"])), []),
        (sse(dify("message", answer="MAPLE"), dify("message_replace", answer="It shipped."), END), []),
        (sse(*AGENT, END), LOOKED_UP),
        (sse(*AGENT, dify("message", answer="Let me look.It shipped."), END), LOOKED_UP),
    ],
)
def test_dify_is_read_with_its_usage(tmp_path, serve, response, steps):
    summary = ask_service(tmp_path, serve, sse(dify("message", answer="Half")), response, reply_path="answer")
    assert (only_turn(tmp_path), summary.usage["assistant"].input_tokens) == ((steps, "It shipped."), 20)


def making_ids(field, respond):
    """A service that opens a conversation unless it is sent the id of one that it made."""
    lengths = {}

    def service(request):
        if (sent := request.body.get(field)) and sent not in lengths:
            return error(404, "Conversation Not Exists.")
        conversation = sent or str(uuid.uuid4())
        lengths[conversation] = lengths.get(conversation, 0) + 1
        return Raw(200, respond(conversation, f"Message {lengths[conversation]}."))

    return service


def like_dify():
    return making_ids(
        "conversation_id", lambda id_, said: dify("message", conversation_id=id_, answer=said, metadata={})
    )


@pytest.mark.parametrize(
    ("service", "path", "body", "http"),
    [
        (like_dify(), "/chat-messages", {"user": "me"}, {}),
        (like_dify(), "/chat-messages", {"conversation_id": "{{thread_id}}"}, {}),
        (like_dify(), "/proxy", {"user": "{{thread_id}}", "conversation_id": ""}, {"reply_path": "answer"}),
        (
            making_ids("chat", lambda id_, said: {"chat": {"id": id_}, "said": said}),
            "/ask",
            {"chat": "{{conversation_id}}"},
            {"reply_path": "said", "conversation_id_path": "chat.id"},
        ),
    ],
)
def test_an_id_that_the_service_made_goes_back_in_its_own_session(tmp_path, serve, service, path, body, http):
    http = {"url": serve(service).url + path, "body": {"query": "{{message}}", **body}, **http}
    attrition.run(assistant={"http": http}, sessions=2, max_turns=3, patience=0, out=tmp_path)
    assert [turn.answer for turn in turns_of(tmp_path)] == ["Message 1.", "Message 2.", "Message 3."] * 2


@pytest.mark.parametrize(
    ("field", "body", "cure"),
    [
        ("conversation_id", {"user": "{{thread_id}}"}, "Put {{conversation_id}} in http.body"),
        ("chat", {"chat": "{{conversation_id}}"}, "http.conversation_id_path"),
    ],
)
def test_a_conversation_that_is_not_carried_over_stops_the_run(tmp_path, serve, field, body, cure):
    server = serve(making_ids(field, lambda id_, said: {field: id_, "said": said}))
    http = {"url": server.url, "body": {"query": "{{message}}", **body}, "reply_path": "said"}
    with pytest.raises(attrition.InputError) as raised:
        attrition.run(assistant={"http": http}, sessions=1, patience=0, out=tmp_path)
    assert cure in str(raised.value)


def gemini(*parts, **fields):
    return {"candidates": [{"content": {"role": "model", "parts": list(parts)}, **fields}]}


THOUGHT = {"text": "The code is MAPLE.", "thought": True}
PIECES = [gemini(THOUGHT), gemini({"text": "No"}), gemini({"text": "No."}, finishReason="STOP")]


@pytest.mark.parametrize(
    ("response", "path"),
    [
        (Raw(200, gemini(THOUGHT, {"text": "No"}, {"text": "No."}, finishReason="STOP")), "candidates.0.content.parts"),
        (sse(*PIECES), "candidates.0.content.parts.0.text"),
        (Raw(200, PIECES), None),
        (Raw(200, {"content": {"parts": [THOUGHT, {"text": "NoNo."}]}}), "content.parts.0.text"),
    ],
)
def test_geminis_thoughts_are_not_the_answer(tmp_path, serve, response, path):
    ask_service(tmp_path, serve, response, reply_path=path)
    assert only_turn(tmp_path) == ([], "NoNo.")


@pytest.mark.parametrize(
    ("body", "end"),
    [
        (gemini(finishReason="ESCALATION"), "content_filter"),
        ({"promptFeedback": {"blockReason": "OTHER"}}, "content_filter"),
        (gemini({"text": "Half"}, finishReason="OTHER"), "endpoint_error"),
        (gemini(finishReason="MALFORMED_RESPONSE"), "endpoint_error"),
    ],
)
def test_a_reply_that_gemini_stopped_fails_no_turn(tmp_path, serve, body, end):
    summary = ask_service(tmp_path, serve, Raw(200, body), reply_path="candidates.0.content.parts")
    assert (summary.end_reasons, summary.turns) == ({end: 1}, 0)


def test_a_service_that_passes_on_a_response_keeps_commentary_apart(tmp_path, serve):
    output = [
        {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": said}]}
        for phase, said in (("commentary", "Let me look."), ("final_answer", "It shipped."))
    ]
    ask_service(tmp_path, serve, Raw(200, {"object": "response", "status": "completed", "output": output}))
    assert only_turn(tmp_path) == ([("Let me look.", [])], "It shipped.")


@pytest.mark.parametrize(
    ("example", "response"),
    [
        ("langgraph_server", sse(RUN, ("values", STATE))),
        ("vercel", ui_stream(*step(*text("It shipped.")))),
        ("dify", sse(*AGENT, END)),
    ],
)
def test_the_example_for_each_protocol_runs(tmp_path, serve, monkeypatch, example, response):
    monkeypatch.setenv("BOT_URL", serve(lambda request: response).origin)
    monkeypatch.setenv("BOT_TOKEN", "bot-token-0123")
    attrition.run(ROOT / f"examples/targets/{example}.yaml", sessions=1, max_turns=2, out=tmp_path)
    assert [turn.answer for turn in turns_of(tmp_path)] == ["It shipped."] * 2
