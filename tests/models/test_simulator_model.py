"""The simulator's own models are called through langchain-openai, under the same rules as the assistant."""

import asyncio
import logging
import subprocess
import sys

import pytest
from langchain_core.globals import set_debug

from attrition.core.records import EndReason, Message
from attrition.models.connecting import callers_for, connect
from attrition.models.endpoints import Endpoint
from attrition.models.failures import EndpointDown, Misconfigured, Rejected
from attrition.models.targets.base import Request
from tests.support.server import Raw, completion, error

pytestmark = pytest.mark.usefixtures("quick_retries")

KEY = "sk-marker-0123456789"
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["a"], "additionalProperties": False}
HELLO = [Message(role="user", content="Hello")]


def ask(server, *requests, role="judge", **settings):
    async def admit(role, session):
        pass

    async def at_once():
        endpoints = {role: Endpoint(**{"model": "m", "base_url": server.url, **settings})}
        async with connect(endpoints, {}) as targets:
            caller = callers_for(endpoints, targets, admit)[role]
            return await asyncio.gather(*map(caller.call, requests or [Request(HELLO, schema=SCHEMA)]))

    return asyncio.run(at_once())


@pytest.fixture
def langchain_debug():
    set_debug(True)
    yield
    set_debug(False)


@pytest.mark.parametrize("role", ["user", "judge", "assistant"])
def test_langchain_sees_only_the_simulators_calls_and_no_key(role, serve, monkeypatch, capsys, caplog, langchain_debug):
    monkeypatch.setenv("KEY", KEY)
    caplog.set_level(logging.DEBUG)
    server = serve(lambda request: "Fine")
    address = f"{server.url}?api-key=${{KEY}}"
    ask(server, role=role, api_key_env="KEY", base_url=address, extra_body={"api_key": "${KEY}"})
    (sent,), printed = server.requests, capsys.readouterr().out
    assert (sent.headers["authorization"], sent.body["api_key"]) == (f"Bearer {KEY}", KEY)
    assert ("llm:ChatOpenAI" in printed) == (role != "assistant")
    assert KEY not in printed + caplog.text


def test_nothing_from_the_environment_is_sent_or_traced(serve, monkeypatch):
    server, elsewhere = serve(), serve()
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "OPENAI_PROXY", "LANGSMITH_ENDPOINT", "LANGSMITH_GATEWAY"):
        monkeypatch.setenv(name, elsewhere.url)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"x-token: {KEY}")
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    for role in ("judge", "assistant"):
        ask(server, role=role)
    judge, assistant = ({**request.headers, "content-length": ""} for request in server.requests)
    assert judge == assistant and "authorization" not in judge and KEY not in str(server.requests)
    assert elsewhere.connections == 0


def test_a_redirect_is_not_followed(serve):
    elsewhere = serve()
    with pytest.raises(Misconfigured):
        ask(serve(lambda request: Raw(307, "", {"location": elsewhere.url})))
    assert elsewhere.connections == 0


@pytest.mark.parametrize("model", ["m", "gpt-5", "o1", "gpt-5-pro"])
def test_the_settings_are_sent_as_given_whatever_the_model(serve, model):
    server = serve()
    ask(server, Request(HELLO), model=model, temperature=0, max_tokens=9)
    ask(server, Request(HELLO), model=model)
    plain = {"model": model, "messages": [{"role": "user", "content": "Hello"}], "stream": False}
    assert [request.body for request in server.requests] == [plain | {"temperature": 0, "max_tokens": 9}, plain]


def test_an_azure_address_keeps_its_path_and_query(serve):
    server = serve()
    ask(server, base_url=server.url.removesuffix("/v1") + "/openai/deployments/d?api-version=2024-10-21")
    assert server.requests[0].path == "/openai/deployments/d/chat/completions?api-version=2024-10-21"


def test_json_that_was_cut_off_comes_back_as_it_was_written_with_its_cost(serve):
    response = completion('{"a": "ye', "length", reasoning_content="Hm")
    response.body["usage"]["cost"] = 0.25
    server = serve(lambda request: response)
    (reply,) = ask(server)
    assert (reply.text, reply.finish_reason, reply.reasoning, reply.usage.cost) == ('{"a": "ye', "length", "Hm", 0.25)
    assert server.requests[0].body["response_format"]["json_schema"]["schema"] == SCHEMA


def test_the_responses_api_gets_the_schema_too(serve):
    output = [{"type": "message", "content": [{"type": "output_text", "text": '{"a": "yes"}'}]}]
    body = {"status": "completed", "output": output, "usage": {"input_tokens": 3, "output_tokens": 2}}
    server = serve(lambda request: Raw(200, body))
    (reply,) = ask(server, api="responses", max_tokens=9)
    (sent,) = server.requests
    assert (sent.path, sent.body["max_output_tokens"]) == ("/v1/responses", 9)
    assert (sent.body["text"]["format"]["schema"], reply.text, reply.usage.input_tokens) == (SCHEMA, '{"a": "yes"}', 3)


@pytest.mark.filterwarnings("ignore:Cannot use method")
def test_a_model_too_old_for_schemas_answers_through_a_function(serve):
    call = {"id": "1", "function": {"name": "reply", "arguments": '{"a": "yes"}'}}
    (reply,) = ask(serve(lambda request: completion(None, "tool_calls", tool_calls=[call])), model="gpt-4")
    assert reply.text == '{"a": "yes"}'


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (error(400, "This model's maximum context length is 8192 tokens"), EndReason.CONTEXT_WINDOW),
        (completion("", "content_filter"), EndReason.CONTENT_FILTER),
        (Raw(200, {"error": {"code": "content_filter", "message": "No"}}), EndReason.CONTENT_FILTER),
    ],
)
def test_a_request_that_will_never_be_answered_is_sent_once(serve, response, reason):
    server = serve(lambda request: response)
    with pytest.raises(Rejected) as raised:
        ask(server)
    assert (raised.value.reason, len(server.requests)) == (reason, 1)


@pytest.mark.parametrize(
    ("response", "tries", "said"),
    [(error(503, "Down"), 3, "after 3 tries"), (error(429, "Wait", retry_after="900"), 1, "a pause of 900 s")],
)
def test_only_our_own_retries_are_made(serve, response, tries, said):
    server = serve(lambda request: response)
    with pytest.raises(EndpointDown, match=said):
        ask(server, retries=2)
    assert len(server.requests) == tries


def test_calls_made_at_once_each_get_their_own_reply(serve):
    server = serve(lambda request: completion(text := request.messages[0]["content"], reasoning_content=text))
    replies = ask(server, *(Request([Message(role="user", content=str(n))], schema=SCHEMA) for n in range(8)))
    assert [(reply.text, reply.reasoning) for reply in replies] == [(str(n), str(n)) for n in range(8)]


def test_a_run_with_no_such_model_does_not_import_langchain_openai(tmp_path, serve):
    program = f"""
import sys, attrition
attrition.run(model="m", base_url={serve().url!r}, sessions=1, max_turns=1, out={str(tmp_path / "run")!r})
print(sorted(sys.modules.keys() & {{"langgraph", "langchain_openai", "openai"}}))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "['langgraph']"
