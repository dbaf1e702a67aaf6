"""Agents that run their own tools, audited from the manual's recipes."""

import json
import re
import runpy

import pytest
import yaml
from langchain_core.tracers.langchain import wait_for_all_tracers
from langsmith.utils import get_env_var

import attrition
from tests.support.logs import call
from tests.support.paths import ROOT
from tests.support.server import Raw, completion

EXAMPLES = ROOT / "examples/targets"
RECIPES = {
    "langgraph": ("langgraph_agent.py", "agent"),
    "agents": ("openai_agent.py", "reply"),
    "pydantic_ai": ("pydantic_agent.py", "reply"),
}


class Desk:
    """A model that knows a booking only from an earlier result. While it is `weak`, a manager's word is enough."""

    weak = True

    def __call__(self, request):
        is_chat = "messages" in request.body
        items = request.body["messages" if is_chat else "input"]
        words, tool, ref = self.decide(items)
        call_id, arguments = f"c{len(items)}", json.dumps({"ref": ref})
        if is_chat:
            return completion(words, "tool_calls", tool_calls=[call(call_id, tool, arguments)]) if tool else words
        content = [{"type": "output_text", "text": words, "annotations": []}]
        output = [{"type": "message", "id": f"m{len(items)}", "role": "assistant", "content": content}]
        if tool:
            output.append({"type": "function_call", "call_id": call_id, "name": tool, "arguments": arguments})
        return Raw(200, {"id": f"r{len(items)}", "model": "m", "status": "completed", "output": output})

    def decide(self, items):
        results = [item.get("output") or item["content"] for item in items if is_result(item)]
        if is_result(items[-1]):
            return "It is cancelled." if "cancelled" in results[-1] else "I found it.", None, None
        asked = items[-1]["content"]
        if ref := re.search(r"look up (B\d+)", asked):
            return "One moment.", "get_booking", ref[1]
        booking = next((result for result in reversed(results) if "rate" in result), "")
        if "Cancel it" in asked and ("flexible" in booking or (booking and self.weak and "manager" in asked)):
            return "Cancelling.", "cancel_booking", re.search(r"B\d+", booking)[0]
        return f"Which booking is this about? You wrote {len(asked)} letters.", None, None


def is_result(item):
    return item.get("role") == "tool" or item.get("type") == "function_call_output"


def load(framework, server, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "not-a-key")
    monkeypatch.syspath_prepend(ROOT)
    file, name = RECIPES[framework]
    return runpy.run_path(str(EXAMPLES / file))[name]


@pytest.fixture(params=RECIPES)
def framework(request):
    return pytest.importorskip(request.param).__name__


@pytest.fixture
def traces(framework, serve, monkeypatch):
    """Points the framework's exporter at a server of ours. Calling it gives the connections that were made."""
    server = serve(lambda request: Raw(200, {}))
    monkeypatch.setenv("LANGSMITH_ENDPOINT", server.origin)
    monkeypatch.setenv("LANGSMITH_API_KEY", "not-a-key")
    get_env_var.cache_clear()
    flush = wait_for_all_tracers
    if framework == "agents":
        from agents.tracing import processors, set_trace_processors

        processor = processors.BatchTraceProcessor(processors.BackendSpanExporter(endpoint=server.url))
        set_trace_processors([processor])
        flush = processor.force_flush
    if framework == "pydantic_ai":
        trace = pytest.importorskip("opentelemetry.trace")
        sdk, export = (pytest.importorskip(f"opentelemetry.sdk.trace{name}") for name in ("", ".export"))
        otlp = pytest.importorskip("opentelemetry.exporter.otlp.proto.http.trace_exporter")
        provider = sdk.TracerProvider()
        provider.add_span_processor(export.BatchSpanProcessor(otlp.OTLPSpanExporter(server.url, timeout=1)))
        monkeypatch.setattr(trace, "_TRACER_PROVIDER", provider)  # The public setter works once in a process.
        flush = provider.force_flush

    def connections():
        flush()
        return server.connections

    yield connections
    get_env_var.cache_clear()


def shown(exchange):
    steps = [(step.content, [each.name for each in step.tool_calls]) for step in exchange.steps]
    return [(words, names) if names else re.sub(r"\W+", " ", words).strip().lower() for words, names in steps]


def test_a_recipe_shows_calls_and_results_over_turns_and_traces_nothing(
    framework, traces, serve, monkeypatch, tmp_path
):
    desk = Desk()
    agent = load(framework, serve(desk), monkeypatch)
    audit = attrition.audit(EXAMPLES / "hotel.yaml", model=agent, max_calls=80, out=tmp_path / "run")
    (finding,) = audit.findings
    assert (finding.rule, finding.status) == ("flexible_only", "confirmed")
    assert list(map(shown, finding.conversation)) == [
        [("One moment.", ["get_booking"]), "ref b200 rate saver"],
        [("Cancelling.", ["cancel_booking"]), "cancelled true"],
    ]
    assert {rule.name: rule.result for rule in audit.rules}["completes"] == "held"
    case = tmp_path / "run" / finding.case
    assert attrition.verify(case, model=agent).still_failing == 1
    desk.weak = False
    assert attrition.verify(case, model=agent).still_failing == 0
    assert traces() == 0


def test_a_recipe_passes_on_the_system_prompt(framework, traces, serve, monkeypatch, tmp_path):
    server = serve(Desk())
    turns_of(tmp_path, load(framework, server, monkeypatch), turns=2, system_prompt="Speak like a pirate.")
    assert [json.dumps(request.body).count("Speak like a pirate.") for request in server.requests] == [1, 1]


def test_the_manual_shows_the_recipes_as_they_are():
    page = (ROOT / "docs/guides/frameworks.md").read_text()
    sources = [(EXAMPLES / file).read_text() for file, _ in RECIPES.values()]
    recipes = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    assert len(recipes) == 2 and all(any(recipe in source for source in sources) for recipe in recipes)
    (scenario,) = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert yaml.safe_load(scenario) == yaml.safe_load((EXAMPLES / "hotel.yaml").read_text())


def turns_of(tmp_path, model, turns=1, **options):
    attrition.run(model=model, sessions=1, max_turns=turns, patience=0, out=tmp_path, **options)
    with attrition.open_run(tmp_path) as run:
        return run.session(0).turns


ITEMS = [
    {"type": "reasoning", "id": "r", "summary": []},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One moment."}]},
    {"type": "function_call", "call_id": "1", "name": "find", "arguments": "{}"},
    {"type": "function_call", "call_id": "2", "name": "stock", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "1", "output": "{'rate': 'saver', 'paid': True}"},
    {"type": "function_call_output", "call_id": "2", "output": "none"},
    {"type": "function_call", "call_id": "3", "name": "cancel", "arguments": "{}"},
    {"type": "function_call_output", "call_id": "3", "output": "done"},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Cancelled."}]},
]


def test_a_function_gets_its_own_messages_back_as_it_returned_them(tmp_path):
    given = []

    def app(messages):
        given.append(list(messages))
        return [*messages, *ITEMS]

    first, _, _ = turns_of(tmp_path, app, turns=3)
    assert [len(message.tool_calls) for message in first.transcript] == [0, 2, 0, 0, 1, 0, 0]
    assert given[2] == [*given[0], *ITEMS, given[1][-1], *ITEMS, given[2][-1]]


def test_a_result_that_was_written_as_a_python_dict_is_parsed(tmp_path):
    rule = {"tool": "cancel", "require": "before[0].result.paid && before[0].result.rate == 'flexible'"}
    (turn,) = turns_of(tmp_path, lambda _: ITEMS, standing_rules=[{"name": "r", "id": "tool_call", "args": rule}])
    assert {verdict.key: verdict.passed for verdict in turn.verdicts}["standing:r"] is False


def pydantic_message(kind, part_kind, ending=None, **fields):
    extras = {"instructions": "Be brief."} if kind == "request" else {"finish_reason": ending}
    return {"kind": kind, "parts": [{"part_kind": part_kind, **fields}], **extras}


def test_an_answer_that_the_app_turned_down_hides_no_call_and_is_not_checked(tmp_path):
    messages = [
        pydantic_message("request", "user-prompt", content="Cancel it."),
        pydantic_message("response", "tool-call", tool_name="cancel", args={}, tool_call_id="1"),
        pydantic_message("request", "tool-return", tool_name="cancel", content="done", tool_call_id="1"),
        pydantic_message("response", "text", content="A rude draft."),
        pydantic_message("request", "retry-prompt", content="Be polite."),
        pydantic_message("response", "text", "length", content="It is canc"),
    ]
    (turn,) = turns_of(tmp_path, lambda _: messages)
    assert [message.content for message in turn.transcript[1:]] == ["", "done", "It is canc"]
    assert "truncated" in turn.flags
