"""What providers' errors mean: by their code first, then by status and headers, and by their message last."""

import hashlib
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from attrition.core.records import EndReason, Json, Reply, ToolCall, Usage
from attrition.models.failures import (
    BadRequest,
    Denied,
    EndpointDown,
    MalformedCall,
    Misconfigured,
    Rejected,
    Temporary,
)
from attrition.models.providers.error_bodies import ErrorReport, error_report
from attrition.models.providers.usage import usage_of

_DETAIL_LENGTH = 300
_CALLED = re.compile(r'(?:<function=|"name":\s*"|^\s*(?=[\w-]+[{(]))([A-Za-z0-9_-]{1,64})')
_NAMED_IN_MESSAGE = re.compile(r"parameters for tool ([A-Za-z0-9_-]{1,64})")


class Meaning(Enum):
    MALFORMED_CALL = auto()
    BUSY = auto()
    QUOTA = auto()
    CONTEXT = auto()
    FILTER = auto()
    KEY = auto()
    MODEL = auto()
    SYSTEM_ROLE = auto()
    CAP_SPELLING = auto()
    RESPONSES_ONLY = auto()


@dataclass(frozen=True)
class _Signs:
    codes: tuple[str, ...] = ()
    words: tuple[str, ...] = ()
    """Patterns for the message of a request that was refused."""
    words_in_5xx: bool = False
    """Whether they also count where the server blames itself."""


# What is known of providers. Where several rows fit, the first one holds.
_KNOWN = {
    Meaning.MALFORMED_CALL: _Signs(codes=("tool_use_failed",)),  # Groq
    Meaning.QUOTA: _Signs(
        codes=("insufficient_quota", "billing_hard_limit_reached", "billing_not_active", "billing_error"),
        words=(
            "insufficient[_ ](quota|credit|balance|funds)|exceeded your current quota|billing[_ ]hard",
            "credit balance|quota[_ ](is )?exhausted",
        ),
        words_in_5xx=True,
    ),
    Meaning.BUSY: _Signs(
        codes=(
            *("rate_limit_exceeded", "rate_limit_error", "too_many_requests", "overloaded_error"),
            *("throttlingexception", "throttling"),  # Bedrock, DashScope
            "capacity_exceeded",  # Groq
        ),
        words=("rate[ _-]?limit|too many requests|please wait|(tokens|requests) per (min|day)|throttl|overloaded",),
        words_in_5xx=True,
    ),
    Meaning.CONTEXT: _Signs(
        codes=("context_length_exceeded", "exceed_context_size_error", "request_too_large", "tokens_limit_reached"),
        words=(
            "context[_ ](length|window|size|limit)|maximum context|max_model_len",  # OpenAI, vLLM, llama.cpp, Mistral
            "(prompt|input) (is )?too long",  # Anthropic, Bedrock
            "input (length|token count|tokens).{0,40}exceed",  # Gemini, OpenAI
            r"exceeds? the (model's )?max\w* (input |model )?(length|number of tokens)",
            "maximum (prompt|input) length is",  # xAI
            "`inputs` (tokens . `max_new_tokens` must be|must have less than)",  # TGI, Together
            "reduce the length of the messages",  # Groq, Cerebras
            "exceeded model token limit|prompt token count of .{0,20}exceeds",  # Moonshot, Copilot
            "range of input length should be",  # DashScope
            "too many (input )?tokens",  # Cohere
        ),
        words_in_5xx=True,  # llama.cpp, and gateways
    ),
    Meaning.FILTER: _Signs(
        codes=(
            *("content_filter", "content_policy_violation", "responsibleaipolicyviolation", "moderation_blocked"),
            "data_inspection_failed",  # DashScope
        ),
        words=(
            "content[_ ](filter|policy|management)|responsibleai|moderation|flagged|safety (system|filter)",
            "content exists risk",  # DeepSeek
        ),
    ),
    Meaning.KEY: _Signs(
        codes=("invalid_api_key", "api_key_invalid", "authentication_error"),
        words=("(invalid|incorrect)[_ ]api[_ ]key|api key not valid",),
    ),
    Meaning.SYSTEM_ROLE: _Signs(
        words=(
            "system['\"`]? (role|message|prompt|instruction)s?.{0,20}(not|un) ?(supported|allowed|enabled)",  # Gemma
            "(not support|unsupported|invalid role).{0,20}system",  # OpenAI
            "developer instruction is not enabled",  # Gemini
            "only user and assistant roles|roles must alternate",  # Mistral's chat templates
        ),
        words_in_5xx=True,  # A chat template that raises
    ),
    Meaning.RESPONSES_ONLY: _Signs(
        words=(
            r"(use|only (supported|available) \w+) (the )?\W?(v1/responses|responses (api|endpoint))",
            "not supported in (the )?/?v1/chat/completions",
            "chatCompletions? operation does not work with the specified model",  # Azure
        )
    ),
    Meaning.MODEL: _Signs(
        codes=("model_not_found", "deploymentnotfound"),
        words=("model_not_found|(unknown|invalid) model|model.{0,80}(not found|not exist)",),
    ),
    Meaning.CAP_SPELLING: _Signs(words=("max_completion_tokens",)),
}
# From a server that blames itself, these words tell of load, not of one request's length.
_LOAD = re.compile("too many tokens", re.IGNORECASE)


def failure_for(
    status: int,
    body: Json,
    headers: Mapping[str, str] | None = None,
    usage: Usage | None = None,
    otherwise: Meaning | None = None,
) -> Exception:
    """What an error means. `otherwise` is for one that the table does not know."""
    report = error_report(status, body, headers or {})
    detail = f"HTTP {report.status}: {report.shown[:_DETAIL_LENGTH] or 'empty body'}"
    match _meaning_of(report) or otherwise:
        case Meaning.MALFORMED_CALL:
            return MalformedCall(_malformed(report, usage))
        case Meaning.BUSY:
            return Temporary(detail, wait=report.wait, delivered=status not in (413, 429), usage=usage)
        case Meaning.QUOTA:
            return EndpointDown(f"the quota is exhausted ({detail})")
        case Meaning.CONTEXT:
            return Rejected(EndReason.CONTEXT_WINDOW, detail, usage)
        case Meaning.FILTER:
            return Rejected(EndReason.CONTENT_FILTER, detail, usage)
        case Meaning.KEY:
            return Misconfigured(f"the API key was refused ({detail})", cure="api_key_env")
        case Meaning.MODEL:
            return Denied("the model is unknown there", detail)
        case Meaning.SYSTEM_ROLE:
            return BadRequest(f"the request was refused ({detail})", cure="fold_system_prompt")
        case Meaning.RESPONSES_ONLY:
            return BadRequest(f"the request was refused ({detail})", cure="api")
        case Meaning.CAP_SPELLING:
            return BadRequest(f"the request was refused ({detail})", cure="max_tokens_field")
    if report.status == 407:
        return Misconfigured(f"the proxy wants a user and password: put them in HTTPS_PROXY or HTTP_PROXY ({detail})")
    if report.status == 403:
        return Denied("the API key was refused", detail, cure="api_key_env")
    if report.status in (404, 405) or 300 <= report.status < 400:
        return Denied("the URL or the model name is wrong; most base URLs end in /v1", detail)
    if 400 <= report.status < 500 and report.status not in (408, 409, 425, 498):
        return BadRequest(f"the request was refused ({detail})")
    return Temporary(detail, wait=report.wait, usage=usage)


def _meaning_of(report: ErrorReport) -> Meaning | None:
    status, told_to_wait = report.status, report.wait is not None
    if status == 407:
        return None
    if coded := next((meaning for meaning, signs in _KNOWN.items() if report.codes.intersection(signs.codes)), None):
        return Meaning.BUSY if coded is Meaning.QUOTA and status == 429 and told_to_wait else coded
    if status in (401, 402):
        return Meaning.KEY if status == 401 and _worded(report) is not Meaning.QUOTA else Meaning.QUOTA
    if told_to_wait and (status in (200, 403, 413, 429) or status >= 500):
        return Meaning.BUSY
    worded = _worded(report)
    if status == 429:
        return Meaning.QUOTA if worded is Meaning.QUOTA else Meaning.BUSY
    if status == 413:
        return worded if worded in (Meaning.BUSY, Meaning.QUOTA) else Meaning.CONTEXT
    return worded


def _worded(report: ErrorReport) -> Meaning | None:
    refused = 400 <= report.status < 500
    for meaning, signs in _KNOWN.items():
        if report.status < 500 or signs.words_in_5xx:
            message = report.message if refused else _LOAD.sub("", report.message)
            if any(re.search(words, message, re.IGNORECASE) for words in signs.words):
                return meaning
    return None


def _malformed(report: ErrorReport, usage: Usage | None) -> Reply:
    arguments = generation = report.generation
    with suppress(ValueError, RecursionError):
        json.loads(generation.strip() or "{}")
        arguments = f"(refused by the provider) {generation}"  # As it stands, it would be read as sound arguments.
    found = _CALLED.search(generation) or _NAMED_IN_MESSAGE.search(report.message)
    name = found[1] if found else "unreadable_call"
    call = ToolCall(id=f"call_{hashlib.sha256(generation.encode()).hexdigest()[:8]}", name=name, arguments=arguments)
    return Reply(tool_calls=(call,), finish_reason="tool_calls", usage=usage)


def raise_error_in(body: Json, headers: Mapping[str, str] | None = None) -> None:
    """Raise what an error inside a 200 means: at the top, in the first choice, or in a Responses event."""
    if not isinstance(body, dict):
        return
    choices = body.get("choices")
    for holder in (body, body.get("response"), choices[0] if isinstance(choices, list) and choices else None):
        if not isinstance(holder, dict):
            continue
        if error := holder.get("error"):
            beside = {name: holder[name] for name in ("code", "status_code", "error_type") if name in holder}
            # A bare flag leaves the explanation to the fields around it.
            said = holder if error is True else {"error": error, **beside}
            raise failure_for(200, said, headers, usage_of(body.get("usage") or holder.get("usage")))
        if "error" in (holder.get("type"), holder.get("object"), holder.get("event")):
            raise failure_for(200, holder, headers)
