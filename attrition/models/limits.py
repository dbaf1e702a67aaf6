"""Rate limits and budgets, held for the whole run."""

import asyncio
import time
from collections.abc import Iterable, Mapping

from attrition.core.records import Role, Usage
from attrition.core.words import amount
from attrition.models.endpoints import Endpoint
from attrition.models.failures import BudgetSpent
from attrition.models.prices import currency_of, flat_price_of

Spending = tuple[str, int, int, float | None]
"""Role, input tokens, output tokens and cost."""


def _address(endpoint: Endpoint) -> str:
    return (endpoint.base_url or "").rstrip("/") if endpoint.scheme == "openai" else endpoint.name


class Limits:
    def __init__(
        self, endpoints: Mapping[Role, Endpoint], max_tokens: int | None = None, max_cost: float | None = None
    ) -> None:
        self._max_tokens, self._max_cost = max_tokens, max_cost
        self._prices = {str(role): flat_price_of(endpoint) for role, endpoint in endpoints.items()}
        self._addresses = {role: _address(endpoint) for role, endpoint in endpoints.items()}
        # Roles at one address share its limit, and the strictest one given holds.
        self._gaps: dict[str, float] = {}
        for role, endpoint in endpoints.items():
            if endpoint.requests_per_minute:
                address = self._addresses[role]
                self._gaps[address] = max(self._gaps.get(address, 0), 60 / endpoint.requests_per_minute)
        self._queues = {address: asyncio.Lock() for address in self._gaps}
        self._next_at = dict.fromkeys(self._gaps, 0.0)
        self.tokens, self._cost = 0, 0.0
        self._all_priced, self._currency = True, currency_of(*endpoints.values())

    @property
    def cost(self) -> float | None:
        """None once a part of it is unknown. A budget still counts the known part."""
        return self._currency(self._cost) if self._all_priced else None

    def spend(self, spendings: Iterable[Spending]) -> None:
        for role, tokens_in, tokens_out, cost in spendings:
            self.tokens += tokens_in + tokens_out
            if cost is None and (price := self._prices.get(role)):
                cost = price.of(Usage(input_tokens=tokens_in, output_tokens=tokens_out))
            self._cost += cost or 0
            if cost is None and tokens_in + tokens_out:
                self._all_priced = False

    async def admit(self, role: Role) -> None:
        self.check_budget()
        if (address := self._addresses.get(role, "")) in self._gaps:
            async with self._queues[address]:
                self.check_budget()
                await asyncio.sleep(self._next_at[address] - time.monotonic())
                self._next_at[address] = time.monotonic() + self._gaps[address]
            self.check_budget()

    def spent_budget(self) -> tuple[str, str] | None:
        """The flag of a budget that is spent, and how much was used."""
        if self._max_tokens is not None and self.tokens >= self._max_tokens:
            return "--max-tokens-total", f"{self.tokens} tokens are used, of {self._max_tokens}"
        if self._max_cost is not None and round(self._cost, 9) >= self._max_cost:
            spent, most = (amount(self._currency(each)) for each in (self._cost, self._max_cost))
            return "--max-cost", f"{spent} is spent, of {most}"
        return None

    def check_budget(self) -> None:
        if spent := self.spent_budget():
            flag, used = spent
            raise BudgetSpent(f"{used}; raise {flag}")
