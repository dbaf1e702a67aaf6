"""Services that pass on a model provider's own response: Gemini's, or that of OpenAI's Responses API."""

from collections.abc import Mapping

from attrition.core.records import Json, Reply
from attrition.models.providers import streams
from attrition.models.providers.finishing import reasons_in
from attrition.models.providers.protocols.base import Events, Protocol
from attrition.models.providers.replies import read_reply, responses_reply
from attrition.models.providers.usage import usage_of


def _gemini_chunks(events: Events) -> list[dict[str, Json]]:
    """Without `alt=sse`, Gemini's stream is one JSON array."""
    values = events[0].data if isinstance(events[0].data, list) else [event.data for event in events]
    return [value for value in values if isinstance(value, dict)]


def _candidates(chunks: list[dict[str, Json]]) -> list[dict[str, Json]]:
    firsts = [chunk["candidates"][:1] for chunk in chunks if isinstance(chunk.get("candidates"), list)]
    return [candidate for first in firsts for candidate in first if isinstance(candidate, dict)]


def _is_gemini(events: Events, headers: Mapping[str, str]) -> bool:
    chunks = _gemini_chunks(events)
    return any("promptFeedback" in chunk for chunk in chunks) or any(
        "finishReason" in candidate or (isinstance(candidate.get("content"), dict) and "parts" in candidate["content"])
        for candidate in _candidates(chunks)
    )


def _read_gemini(events: Events) -> Reply:
    streams.raise_error_among(events)
    chunks = _gemini_chunks(events)
    candidates = _candidates(chunks)
    reasons = [reason for each in (*candidates, *chunks) for reason in reasons_in(each)]
    if len(chunks) > 1 and not reasons:
        raise streams.broke_off(events)
    parts = [part for candidate in candidates for part in (candidate.get("content") or {}).get("parts") or ()]
    message = {"content": parts, "tool_calls": [part["functionCall"] for part in parts if "functionCall" in part]}
    usage = next((usage_of(chunk["usageMetadata"]) for chunk in reversed(chunks) if "usageMetadata" in chunk), None)
    return read_reply(message, reasons, usage, None, from_model=True)


def _is_responses(events: Events, headers: Mapping[str, str]) -> bool:
    return any(
        chunk.get("object") == "response" or chunk.get("type") in ("response.created", "response.completed")
        for chunk in streams.objects_in(events)
    )


def _read_responses(events: Events) -> Reply:
    streams.raise_error_among(events)
    first = events[0].data
    return responses_reply(first if first.get("object") == "response" else streams.responses_body(events))


GEMINI = Protocol(_is_gemini, _read_gemini, ("candidates",))
RESPONSES = Protocol(_is_responses, _read_responses, ("output", "output_text", "delta", "text"))
