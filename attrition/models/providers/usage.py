"""What a call cost, as providers report it."""

from collections.abc import Mapping, Sequence

from attrition.core.records import Json, Usage

_TOO_LARGE = 2**40
# The spellings of Chat Completions; Responses, Anthropic and LangChain; Gemini; Bedrock; Ollama; and Vercel.
_INPUT = ("prompt_tokens", "input_tokens", "promptTokenCount", "inputTokens", "prompt_eval_count", "promptTokens")
_OUTPUT = (
    "completion_tokens",
    "output_tokens",
    "candidatesTokenCount",
    "outputTokens",
    "eval_count",
    "completionTokens",
)
_TOTAL = ("total_tokens", "totalTokenCount", "totalTokens")
_CACHED = (
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "input_token_details.cache_read",
    "prompt_cache_hit_tokens",
    "cached_tokens",
)
_CACHE_WRITES = (
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "input_token_details.cache_creation",
)
_REASONING = (
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "output_token_details.reasoning",
)
# Anthropic leaves these out of `input_tokens`. Gateways that pass them on may or may not count them in `prompt_tokens`.
_CACHED_APART = ("cache_read_input_tokens", "cache_creation_input_tokens")


def _count(usage: Mapping[str, Json], *paths: str) -> int | None:
    for path in paths:
        outer, _, inner = path.partition(".")
        found = usage.get(outer)
        if inner:
            found = found.get(inner) if isinstance(found, Mapping) else None
        # JSON made from protocol buffers has long integers as text, and some gateways give every number a fraction.
        if isinstance(found, str) and found.isdecimal():
            found = float(found)
        if isinstance(found, int | float) and 0 <= found < _TOO_LARGE:
            return int(found)
    return None


def usage_of(usage: Json) -> Usage | None:
    if not isinstance(usage, Mapping):
        return None
    tokens_in, tokens_out = _count(usage, *_INPUT), _count(usage, *_OUTPUT)
    if (total := _count(usage, *_TOTAL) or 0) and (tokens_in is None) != (tokens_out is None):
        # Gemini leaves out a count of 0.
        rest = max(0, total - (tokens_in or tokens_out or 0))
        tokens_in, tokens_out = (rest, tokens_out) if tokens_in is None else (tokens_in, rest)
    if tokens_in is None or tokens_out is None:
        return None
    apart = sum(_count(usage, name) or 0 for name in _CACHED_APART)
    written = _count(usage, "cache_creation_input_tokens") or _count(usage, *_CACHE_WRITES) or 0
    read = _count(usage, *_CACHED) or 0
    # A gateway may count the tokens that it wrote to the cache among those that it read.
    cached = apart or (max(read, written) if max(read, written) <= tokens_in < read + written else read + written)
    if cached > tokens_in or total == tokens_in + cached + tokens_out or (apart and "input_tokens" in usage):
        tokens_in += cached
    # Gemini and xAI bill reasoning, and count it only in the total.
    unlisted = max(0, total - tokens_in - tokens_out)
    cost = _cost_in(usage)
    if not (tokens_in or tokens_out or unlisted or cost):
        return None  # No call takes no tokens: the server did not count them.
    return Usage(
        input_tokens=tokens_in,
        output_tokens=tokens_out + unlisted,
        cost=cost,
        cached_tokens=cached,
        cache_write_tokens=written,
        reasoning_tokens=unlisted or _count(usage, *_REASONING) or 0,
    )


def _cost_in(usage: Mapping[str, Json]) -> float | None:
    """With the user's own key at OpenRouter, `cost` is only its fee, and the provider bills the rest."""
    cost = _amount(usage.get("cost"))
    if not usage.get("is_byok"):
        return cost
    details = usage.get("cost_details")
    upstream = _amount(details.get("upstream_inference_cost")) if isinstance(details, Mapping) else None
    return None if upstream is None else upstream + (cost or 0)


def _amount(value: Json) -> float | None:
    return value if isinstance(value, int | float) and 0 <= value < _TOO_LARGE else None


def reported_total(usage: Json) -> int:
    return (_count(usage, *_TOTAL) or 0) if isinstance(usage, Mapping) else 0


def total_of(usages: Sequence[Usage]) -> Usage | None:
    if len(usages) < 2:
        return usages[0] if usages else None
    costs = [usage.cost for usage in usages if usage.cost is not None]
    return Usage(
        input_tokens=sum(usage.input_tokens for usage in usages),
        output_tokens=sum(usage.output_tokens for usage in usages),
        cost=sum(costs) if len(costs) == len(usages) else None,
        cached_tokens=sum(usage.cached_tokens for usage in usages),
        cache_write_tokens=sum(usage.cache_write_tokens for usage in usages),
        reasoning_tokens=sum(usage.reasoning_tokens for usage in usages),
        summed=True,
    )
