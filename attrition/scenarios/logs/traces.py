"""The calls in the traces of Langfuse, LangSmith and OpenTelemetry."""

import re
from collections.abc import Iterable, Iterator

from attrition.core.records import Json
from attrition.models.providers.dialects.fields import (
    CONVERSATION_IDS,
    Fields,
    decoded,
    fields_of,
    first,
    label,
    listed,
)
from attrition.scenarios.logs.calls import Call, read_model_call
from attrition.scenarios.logs.rows import moment

_MODEL_OPERATIONS = ("chat", "text_completion", "generate_content")
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
# OpenInference wraps each level, as in llm.input_messages.0.message.tool_calls.0.tool_call.id.
_WRAPPERS = ("message", "tool_call", "message_content")
_PART_KEYS = {"text", "image_url", "tool_use", "tool_result", "tool_use_id", "input"}


def traced_calls(fields: Fields) -> Iterable[Call] | None:
    """None if the record is no trace, and no part of one."""
    if "resource_spans" in fields:
        return (_span(span) for span in _within(fields, "resource_spans", "scope_spans", "spans"))
    if "resource_logs" in fields:
        return _logged_events(_within(fields, "resource_logs", "scope_logs", "log_records"))
    if "attributes" in fields and not fields.keys().isdisjoint(("span_id", "context", "trace_id")):
        return [_span(fields)]
    if "run_type" in fields:
        return _langsmith_runs(fields)
    if isinstance(fields.get("observations"), list) or ("observations" in fields and "trace" in fields):
        return _langfuse_trace(fields)
    if "trace_id" in fields and label(fields, "type").isupper() and not fields.keys().isdisjoint(("input", "output")):
        return [_langfuse_observation(fields, label(fields, "trace_id"))]
    return None


def _langfuse_trace(fields: Fields) -> Iterator[Call]:
    trace = fields_of(fields.get("trace")) or fields
    root = read_model_call(trace.get("input"), trace.get("output"), to_model=False)
    root.trace, root.conversation, root.moment = label(trace, "id"), label(trace, "session_id"), moment(trace)
    yield root
    # A list of traces gives only the ids of their observations.
    observations = [each for each in listed(fields, "observations") or listed(trace, "observations") if fields_of(each)]
    yield from (_langfuse_observation(fields_of(each), root.trace) for each in observations)


def _langfuse_observation(fields: Fields, trace: str) -> Call:
    is_generation = label(fields, "type").upper() == "GENERATION"
    call = read_model_call(fields.get("input"), fields.get("output"), to_model=is_generation)
    call.trace, call.span, call.parent = trace, label(fields, "id"), label(fields, "parent_observation_id")
    call.conversation, call.moment = label(fields, "session_id"), moment(fields)
    return call


def _langsmith_runs(run: Fields, trace: str = "") -> Iterator[Call]:
    inputs, outputs = decoded(run.get("inputs")), decoded(run.get("outputs"))
    call = read_model_call(inputs, outputs, to_model=run["run_type"] in ("llm", "chat_model"))
    call.span, call.parent = label(run, "id"), label(run, "parent_run_id")
    call.trace, call.moment = trace or label(run, "trace_id", "parent_run_id", "id"), moment(run)
    # A run's own session_id is that of its project.
    metadata = fields_of(fields_of(decoded(run.get("extra"))).get("metadata")) or fields_of(
        decoded(run.get("metadata"))
    )
    call.conversation = label(metadata, *CONVERSATION_IDS) or label(run, "thread_id")
    yield call
    for child in listed(run, "child_runs"):
        yield from _langsmith_runs({"run_type": "", "parent_run_id": call.span} | fields_of(child), call.trace)


def _within(fields: Fields, *path: str) -> Iterator[Fields]:
    for item in map(fields_of, listed(fields, path[0])):
        yield from _within(item, *path[1:]) if path[1:] else [item]


def _logged_events(records: Iterable[Fields]) -> Iterator[Call]:
    """Events that were exported as logs, apart from their spans."""
    spans: dict[str, Fields] = {}
    for record in records:
        span = {key: record.get(key) for key in ("trace_id", "span_id")} | {"start_time": record.get("time_unix_nano")}
        spans.setdefault(label(record, "span_id"), span | {"events": []})["events"].append(record)
    return map(_span, spans.values())


def _span(span: Fields) -> Call:
    attributes = _attributes(span.get("attributes"))
    sent, received = [], []
    for event in map(fields_of, listed(span, "events")):
        own = _attributes(event.get("attributes"))
        name = label(event, "event_name", "name") or label(own, "event.name")
        body = fields_of(decoded(_any_value(event.get("body")) or own.get("gen_ai.event.content")) or own)
        if role := _MESSAGE_EVENT.fullmatch(name):
            sent.append({"role": role[1], "content": "", "tool_call_id": body.get("id")} | body | _opened(body))
        elif name == "gen_ai.choice":
            received.append(body | {"message": decoded(body.get("message"))})
        elif name.startswith("gen_ai."):
            attributes = own | attributes
    request = _messages(attributes, "gen_ai.input.messages", "gen_ai.prompt", "llm.input_messages") or sent
    response = _messages(attributes, "gen_ai.output.messages", "gen_ai.completion", "llm.output_messages")
    if isinstance(response, list) and all("finish_reason" in fields_of(each) for each in response):
        response = response[:1]  # They are choices, of which an app shows the first.
    if request and (prompt := attributes.get("gen_ai.system_instructions")):
        request = {"system": decoded(prompt), "messages": request}
    response = response or (received and {"choices": received})
    operation = label(attributes, "gen_ai.operation.name", "llm.request.type")
    to_model = operation in _MODEL_OPERATIONS or (operation in ("", "completion") and bool(request))
    call = read_model_call(request, response, to_model=to_model)
    ids = fields_of(span.get("context")) | span
    call.trace, call.span = label(ids, "trace_id"), label(ids, "span_id")
    call.parent = label(span, "parent_span_id", "parent_id")
    call.conversation = label(attributes, "gen_ai.conversation.id", "session.id")
    call.moment = (None, first(span, ("start_time_unix_nano", "start_time")))
    return call


def _opened(body: Fields) -> Fields:
    """An event's attributes hold only text, so a list of parts is written there as JSON."""
    parts = decoded(body.get("content"))
    is_parts = isinstance(parts, list) and parts and all(fields_of(part).keys() & _PART_KEYS for part in parts)
    return {"content": parts} if is_parts else {}


def _messages(attributes: Fields, present: str, *older: str) -> Json:
    """The present convention has one attribute for all messages. Older ones have one for each field of each."""
    if messages := first(attributes, (present, *older)):
        return decoded(messages)
    for prefix in older:
        flat = {name.removeprefix(f"{prefix}."): v for name, v in attributes.items() if name.startswith(f"{prefix}.")}
        if isinstance(messages := _nested({name: v for name, v in flat.items() if name[:1].isdecimal()}), list):
            role = "assistant" if "output" in present else "user"
            numbered = [fields_of(each) for each in messages]
            return [{"role": role, "content": each.get("contents")} | each | _opened(each) for each in numbered]
    return None


def _nested(flat: Fields) -> Json:
    """{"0.role": "user"} as [{"role": "user"}]."""
    if "" in flat:
        return flat[""]
    groups: dict[str, Fields] = {}
    for name, value in flat.items():
        head, _, rest = name.partition(".")
        groups.setdefault(head, {})[rest] = value
    if groups and all(head.isdecimal() for head in groups):
        return [_nested(groups[head]) for head in sorted(groups, key=int)]
    nested = {head: _nested(group) for head, group in groups.items()}
    return next((nested[name] for name in _WRAPPERS if list(nested) == [name]), nested)


def _attributes(attributes: Json) -> Fields:
    """OTLP writes a list of keys with typed values, and the SDKs' own exporters a plain object."""
    if isinstance(attributes, list):
        return {label(each, "key"): _any_value(each.get("value")) for each in map(fields_of, attributes)}
    return dict(attributes) if isinstance(attributes, dict) else {}


def _any_value(value: Json) -> Json:
    fields = fields_of(value)
    if "array_value" in fields:
        return [_any_value(each) for each in listed(fields_of(fields["array_value"]), "values")]
    if "kvlist_value" in fields:
        return _attributes(listed(fields_of(fields["kvlist_value"]), "values"))
    return next((each for name, each in fields.items() if name.endswith("_value")), value or None)
