"""The Vercel AI SDK: its stream of UI messages, the data stream of version 4, and the messages that its routes take."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from attrition.core.records import Json, Message, Reply, SendBack
from attrition.core.text import well_formed
from attrition.models.failures import Temporary
from attrition.models.providers import streams
from attrition.models.providers.finishing import finish_of
from attrition.models.providers.protocols.base import Events, Protocol
from attrition.models.providers.replies import clean, result_text, tool_calls_of
from attrition.models.providers.requests import EMPTY_ANSWER, parts_to_send_back
from attrition.models.providers.steps import turn_reply
from attrition.models.providers.usage import usage_of

_DATA_STREAM = re.compile(r'f:\{"messageId"|0:"')
# For each code of version 4: the event that took its place, and the field for a value that is no object.
_CODES = {
    "0": ("text-delta", "delta"),
    "g": ("reasoning-delta", "delta"),
    "3": ("error", "errorText"),
    "9": ("tool-input-available", ""),
    "a": ("tool-output-available", ""),
    "f": ("start-step", ""),
    "e": ("finish-step", ""),
    "d": ("finish", ""),
}
_RENAMED = {"args": "input", "result": "output"}
_CALLS = ("tool-input-available", "tool-input-error")
_OUTCOMES = {
    "tool-output-available": "output-available",
    "tool-output-error": "output-error",
    "tool-input-error": "output-error",
    "tool-output-denied": "output-denied",
}


def is_data_stream(text: str, headers: Mapping[str, str]) -> bool:
    return "x-vercel-ai-data-stream" in headers or bool(_DATA_STREAM.match(text))


def data_stream_events(text: str) -> list[streams.StreamEvent]:
    """The lines of version 4, each a code and a JSON value, as the events of later versions."""
    events = [streams.StreamEvent("", {"type": "start"})]
    for line in filter(None, text.split("\n")):
        code, _, written = line.partition(":")
        if (value := streams.parsed(written)) is streams.NOT_JSON:
            raise streams.broke_off(events)
        if code in _CODES:
            kind, name = _CODES[code]
            fields = {name: value} if name else {_RENAMED.get(key, key): each for key, each in value.items()}
            events.append(streams.StreamEvent(line, {**fields, "type": kind}))
    return events


def _recognises(events: Events, headers: Mapping[str, str]) -> bool:
    return "x-vercel-ai-ui-message-stream" in headers or any(
        chunk.get("type") in ("start-step", "text-start") or (chunk.get("type") == "text-delta" and "delta" in chunk)
        for chunk in streams.objects_in(events)
    )


@dataclass
class _Step:
    """One message of the model's."""

    words: list[str] = field(default_factory=list)
    calls: list[dict[str, Json]] = field(default_factory=list)
    """As the parts of a UI message, which also hold their results."""

    def messages(self) -> list[Message]:
        calls = [{"id": call["toolCallId"], "name": call["toolName"], "args": call["input"]} for call in self.calls]
        said = Message(role="assistant", content="".join(self.words), tool_calls=tool_calls_of(calls))
        results = [
            Message(role="tool", content=_result_of(call), tool_call_id=call["toolCallId"])
            for call in self.calls
            if call["state"] != "input-available"
        ]
        return [said, *results] if self.words or self.calls else []

    def parts(self) -> list[dict[str, Json]]:
        text = [{"type": "text", "text": "".join(self.words)}] if any(self.words) else []
        return [{"type": "step-start"}, *text, *self.calls] if text or self.calls else []


def _result_of(call: Mapping[str, Json]) -> str:
    if call["state"] == "output-available":
        return result_text(call.get("output"))
    return f"Error: {result_text(call.get('errorText', 'the call was denied'))}"


def _steps_in(chunks: Sequence[dict[str, Json]]) -> list[_Step]:
    steps, calls, in_a_step = [_Step()], {}, False
    for chunk in chunks:
        kind = chunk.get("type")
        # Outside a step, nothing says that two calls were made together.
        follows_a_call = not in_a_step and steps[-1].calls and kind in ("text-delta", *_CALLS)
        if kind in ("start-step", "finish-step") or follows_a_call:
            steps.append(_Step())
            in_a_step = kind == "start-step"
        if kind == "text-delta":
            steps[-1].words.append(chunk["delta"])
        elif kind in _CALLS and chunk["toolCallId"] not in calls:
            calls[chunk["toolCallId"]] = _call_part(chunk)
            steps[-1].calls.append(calls[chunk["toolCallId"]])
        if kind in _OUTCOMES and (call := calls.get(chunk["toolCallId"])):
            call |= {name: chunk[name] for name in ("output", "errorText") if name in chunk}
            call["state"] = _OUTCOMES[kind]
            if call.get("providerExecuted"):  # The model goes on from this result within the same step.
                steps.append(_Step())
    return steps


def _call_part(chunk: Mapping[str, Json]) -> dict[str, Json]:
    return {
        "type": "dynamic-tool" if chunk.get("dynamic") else f"tool-{chunk['toolName']}",
        "state": "input-available",
        "input": chunk.get("input"),
        **{name: chunk[name] for name in ("toolCallId", "toolName", "providerExecuted") if name in chunk},
    }


def _read(events: Events) -> Reply:
    streams.raise_error_among(events)
    chunks = streams.objects_in(events)
    usage = usage_of(streams.usage_in(events))
    if any(chunk.get("type") == "abort" for chunk in chunks):
        raise Temporary("the service aborted the stream", usage=usage)
    ends = [chunk for chunk in chunks if chunk.get("type") == "finish"]
    if not ends and events[-1].text.strip() != streams.DONE:
        raise streams.broke_off(events)
    steps = _steps_in(chunks)
    said = well_formed("\n\n".join("".join(step.words) for step in steps))
    finish = finish_of([clean(end["finishReason"]) for end in ends[-1:] if end.get("finishReason")], usage, said=said)
    calls = [call for step in steps for call in step.calls]
    if waiting := [call for call in calls if call["state"] == "input-available"]:
        # They go last, where `turn_reply` looks for the calls that wait.
        for step in steps:
            step.calls = [call for call in step.calls if call not in waiting]
        steps.append(_Step(calls=waiting))
    reply = turn_reply([message for step in steps for message in step.messages()])
    reasoning = "".join(chunk["delta"] for chunk in chunks if chunk.get("type") == "reasoning-delta")
    kept = SendBack(form="vercel", parts=[part for step in steps for part in step.parts()]) if calls else None
    return reply.model_copy(update={"reasoning": reasoning, "finish_reason": finish, "usage": usage, "send_back": kept})


def ui_messages(messages: Sequence[Message]) -> list[dict[str, Json]]:
    """The conversation as `useChat` posts it, with the calls and results of earlier turns."""
    return [
        {
            "id": f"message-{position}",
            "role": message.role,
            "parts": parts_to_send_back(message, "vercel")
            or [{"type": "text", "text": message.content or EMPTY_ANSWER}],
        }
        for position, message in enumerate(messages)
    ]


VERCEL = Protocol(_recognises, _read, ("delta",), ("text-delta", "message"))
