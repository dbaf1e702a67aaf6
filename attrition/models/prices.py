"""What a model's calls cost: its `price` setting, or else the list that is bundled with genai-prices."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import TYPE_CHECKING

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.core.records import Usage
from attrition.core.text import Dollars
from attrition.models.endpoints import OPENAI_URL, Endpoint, Price

if TYPE_CHECKING:
    from decimal import Decimal

    from genai_prices.types import ModelInfo, TieredPrices


@dataclass(frozen=True)
class ListPrice:
    """In US dollars."""

    provider: str
    model: "ModelInfo"
    by_name: bool
    """Whether the address is no known provider's, so that the model's name is all there is to go by."""

    def of(self, usage: Usage) -> float:
        """The library's own sum checks the whole price again at each call, which would show in the CPU a turn."""
        rates, prompt = self.model.get_prices(datetime.now(UTC)), usage.input_tokens
        listed = vars(rates)
        fresh = _rate(rates.input_mtok, prompt)
        cached = min(usage.cached_tokens, prompt)
        written = min(usage.cache_write_tokens, cached)
        return (
            (prompt - cached) * fresh
            + (cached - written) * _rate(listed.get("cache_read_mtok"), prompt, fresh)
            + written * _rate(listed.get("cache_write_mtok"), prompt, fresh)
            + usage.output_tokens * _rate(rates.output_mtok, prompt)
            + 1000 * _rate(listed.get("requests_kcount"), prompt)
        ) / 1e6

    def flat(self) -> Price:
        """The rates for a short prompt, none of it cached."""
        rates = self.model.get_prices(datetime.now(UTC))
        return Price(input=_rate(rates.input_mtok, 0), output=_rate(rates.output_mtok, 0))


def _rate(listed: "Decimal | TieredPrices | None", prompt: int, unlisted: float = 0) -> float:
    """A prompt that is longer than a tier's start puts the whole call in that tier."""
    if listed is None:
        return unlisted
    if not hasattr(listed, "tiers"):
        return float(listed)
    return float(next((tier.price for tier in reversed(listed.tiers) if prompt > tier.start), listed.base))  # type: ignore[union-attr]


def price_of(endpoint: Endpoint) -> Price | ListPrice | None:
    if endpoint.price or endpoint.scheme != "openai":
        return endpoint.price
    url = endpoint.base_url or OPENAI_URL
    with suppress(InputError):  # A variable that is not set is reported on connecting.
        url = secrets.expand(url)
    return _listed(endpoint.name, url)


def cost_of(usage: Usage, price: Price | ListPrice | None) -> float | None:
    """The `price` setting goes before the cost that the provider reports, and that before the list."""
    if price is None or (usage.cost is not None and isinstance(price, ListPrice)):
        return usage.cost
    return price.of(usage)


def total_cost(costs: Sequence[float | None]) -> float | None:
    """None if a part of it is unknown."""
    return None if None in costs else sum(cost or 0 for cost in costs)


def currency_of(*endpoints: Endpoint) -> type[float]:
    """The type of their total cost. A `price` setting may be in any currency."""
    return Dollars if all(isinstance(price_of(each), ListPrice) for each in endpoints) else float


def flat_price_of(endpoint: Endpoint) -> Price | None:
    """For tokens that are known only as a sum over calls."""
    price = price_of(endpoint)
    return price.flat() if isinstance(price, ListPrice) else price


@cache
def _listed(name: str, url: str) -> ListPrice | None:
    # Not the library's current snapshot, which the program around us may have set to be fetched.
    from genai_prices.data import providers
    from genai_prices.data_snapshot import DataSnapshot

    prices = DataSnapshot(providers, from_auto_update=False)
    try:
        seller = prices.find_provider(None, None, url)
    except LookupError:
        seller = None
    if seller is None and (":" in name or name.lower().endswith(".gguf")):
        return None  # Ollama's tags and llama.cpp's files name weights that one serves oneself.
    try:
        # The library's "litellm" finds a model's maker from its name, with or without a gateway's `maker/` in front.
        provider, model = prices.find_provider_model(name, seller, None if seller else "litellm", None)
    except LookupError:
        return None
    rates = model.get_prices(datetime.now(UTC))
    # The library takes a missing rate for zero.
    if rates.input_mtok is None or rates.output_mtok is None:
        return None
    return ListPrice(provider.name, model, by_name=seller is None)


def price_note(role: str, endpoint: Endpoint, *, only_if_assumed: bool = False) -> str:
    """Which entry of the list prices this model. Empty if none does."""
    price = price_of(endpoint)
    if not isinstance(price, ListPrice) or (only_if_assumed and not price.by_name):
        return ""
    flat = price.flat()
    entry = (
        f"{price.provider}'s list price for {price.model.id} "
        f"(${flat.input:g} in and ${flat.output:g} out, for a million tokens)"
    )
    if not price.by_name:
        return f"The {role} model has {entry}."
    return (
        f"The {role} model's address is no known provider's, so it is assumed to charge {entry}. "
        f"If it does not, give {price_setting(role)}."
    )


def price_setting(role: str) -> str:
    return f"{'--price INPUT,OUTPUT or ' if role == 'assistant' else ''}{role}.price in a scenario"
