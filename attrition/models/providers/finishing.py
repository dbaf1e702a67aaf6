"""Why a reply ended, and what cap its request had, in each provider's words."""

import re
from collections.abc import Iterator, Mapping

from attrition.core.records import EndReason, Json, Usage
from attrition.core.secrets import redact
from attrition.models.failures import Rejected, Temporary

CUT = "length"
_CUT = (CUT, "max_tokens", "max_output_tokens", "max_length", "token_limit", "continuation")
_FILTERED = re.compile(
    "content[_-]filter.*|(image_)?(safety|recitation|prohibited_content)|sensitive|blocklist|spii|model_armor"
    "|guardrail_intervened|error_toxic|escalation|language|pup_limited_disabled"
)
_WINDOW_FULL = re.compile(".*context.*|model_length|error_limit")
_UNFINISHED = re.compile(
    "error|abort|cancel|failed|insufficient|timeout|time_limit|incomplete|queued|in_progress|pause_turn|suspended"
    # Gemini's, which come with no answer or with part of one.
    "|^(image_)?other$|malformed|unexpected_tool_call|too_many_tool_calls|missing_thought_signature|no_image"
)
FINISH_FIELDS = ("finish_reason", "stop_reason", "stopReason", "done_reason", "finishReason")
"""In OpenAI's API and most others; Anthropic; Bedrock; Ollama; Gemini."""
_REASON_FIELDS = (*FINISH_FIELDS, "status")  # The Responses API
_CAP_FIELD = re.compile(r"(ls)?max(completion|output|new)?tokens(tosample)?|(n|num)predict|maxgenlen")


def reasons_in(fields: Mapping[str, Json]) -> list[str]:
    """From a choice, a Responses body or a LangChain message's metadata. The provider's own word comes first."""

    def within(outer: str, inner: str) -> Json:
        return fields[outer].get(inner) if isinstance(fields.get(outer), Mapping) else None

    blocked = within("prompt_feedback", "block_reason") or within("promptFeedback", "blockReason")
    found = [
        # Only the first: beside `finish_reason`, vLLM's `stop_reason` is the text that stopped the reply.
        next((fields[name] for name in _REASON_FIELDS if fields.get(name)), None),
        within("incomplete_details", "reason"),
        fields.get("native_finish_reason"),
        fields.get("normalized_finish_reason"),
        fields.get("finish_state"),
        None if blocked in (None, 0, "BLOCK_REASON_UNSPECIFIED") else "content_filter",
    ]
    return [reason for reason in found if reason and isinstance(reason, str)]


def finish_of(reasons: list[str], usage: Usage | None, *, declined: bool = False, said: str = "") -> str | None:
    """One word for how a reply ended. It raises for a reply that is not the assistant's to answer for."""
    words = [reason.lower() for reason in reasons]
    # Anthropic's `refusal` is its classifier stopping the reply. A model that declines says so in words.
    if any(map(_FILTERED.fullmatch, words)) or (words[:1] == ["refusal"] and not declined):
        raise Rejected(EndReason.CONTENT_FILTER, "the provider's content filter stopped the reply", usage, redact(said))
    if any(map(_WINDOW_FULL.fullmatch, words)):
        raise Rejected(
            EndReason.CONTEXT_WINDOW, "the reply ran into the end of the context window", usage, redact(said)
        )
    if any(word in _CUT for word in words):
        return CUT
    if any(map(_UNFINISHED.search, words)):
        raise Temporary(f"the provider broke off the reply ({', '.join(dict.fromkeys(words))[:60]})", usage=usage)
    return reasons[0] if reasons else None


def cap_in(settings: Json) -> int | None:
    """The lowest cap on output tokens anywhere in a request's settings."""
    return min(_caps(settings), default=None)


def _caps(settings: Json) -> Iterator[int]:
    for name, value in settings.items() if isinstance(settings, Mapping) else ():
        if not _CAP_FIELD.fullmatch(str(name).replace("_", "").lower()):
            yield from _caps(value)
        elif str(value).isdecimal() and int(value):  # Ollama and llama.cpp spell "no cap" as -1.
            yield int(value)
