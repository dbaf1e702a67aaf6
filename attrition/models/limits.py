"""Rate limits and budgets, held for the whole run."""

import asyncio
import math
import time
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from attrition.core.records import Role, Usage
from attrition.core.text import amount
from attrition.models.endpoints import Endpoint
from attrition.models.failures import BudgetSpent
from attrition.models.prices import currency_of, flat_price_of

_HEADROOM = 2
"""A call under way is reserved at this many times the largest so far, since conversations grow."""


class Spending(NamedTuple):
    role: str
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None


class Budget(NamedTuple):
    """For all models together. None is no limit."""

    tokens: int | None = None
    cost: float | None = None
    calls: int | None = None


def _address(endpoint: Endpoint) -> str:
    return (endpoint.base_url or "").rstrip("/") if endpoint.scheme == "openai" else endpoint.name


class Limits:
    def __init__(self, endpoints: Mapping[Role, Endpoint], budget: Budget | None = None) -> None:
        self.budget = budget or Budget()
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
        self.calls, self.tokens, self._cost = 0, 0, 0.0
        self._all_priced, self._currency = True, currency_of(*endpoints.values())
        self._under_way: dict[int, Role] = {}
        """By session. One has no more than one call under way."""
        self._largest: dict[str, tuple[float, float]] = {}
        """By role, the most tokens and the highest cost of one call."""
        self._a_call_landed = asyncio.Event()

    @property
    def cost(self) -> float | None:
        """None once a part of it is unknown. A budget still counts the known part."""
        return self._currency(self._cost) if self._all_priced else None

    def spend(self, spendings: Iterable[Spending]) -> None:
        for role, calls, tokens_in, tokens_out, cost in spendings:
            tokens = tokens_in + tokens_out
            if cost is None and (price := self._prices.get(role)):
                cost = price.of(Usage(input_tokens=tokens_in, output_tokens=tokens_out))
            self.calls += calls
            self.tokens += tokens
            self._cost += cost or 0
            self._all_priced &= cost is not None or not tokens
            if tokens and calls == 1:
                most_tokens, most_cost = self._largest.get(role, (0, 0))
                self._largest[role] = (max(most_tokens, tokens), max(most_cost, cost or 0))

    async def admit(self, role: Role, session: int | None = None) -> None:
        """Return when a call may be sent. With `session`, it is reserved until `release`."""
        self.check_budget()
        if session is not None and self.budget != Budget():
            await self._reserve(role, session)
        if (address := self._addresses.get(role, "")) in self._gaps:
            async with self._queues[address]:
                self.check_budget()
                await asyncio.sleep(self._next_at[address] - time.monotonic())
                self._next_at[address] = time.monotonic() + self._gaps[address]
            self.check_budget()

    def release(self, session: int) -> None:
        if self._under_way.pop(session, None):
            self._a_call_landed.set()

    async def _reserve(self, role: Role, session: int) -> None:
        """While the calls under way could use up the budget, the next waits to see what they cost."""
        self.release(session)
        while self._under_way and self._could_be_spent():
            self._a_call_landed.clear()
            await self._a_call_landed.wait()
            self.check_budget()
        self._under_way[session] = role

    def _could_be_spent(self) -> bool:
        sizes = [self._largest.get(role, (math.inf, math.inf)) for role in self._under_way.values()]
        tokens, cost = (_HEADROOM * sum(column) for column in zip(*sizes, strict=True))
        reserved = (self.tokens + tokens, self._cost + cost, self.calls + len(sizes))
        return any(most is not None and used >= most for used, most in zip(reserved, self.budget, strict=True))

    def can_afford(self, calls: int) -> bool:
        return self.budget.calls is None or self.calls + calls <= self.budget.calls

    def spent_budget(self) -> tuple[str, str] | None:
        """The flag of a budget that is spent, and how much was used."""
        budget = self.budget
        if budget.tokens is not None and self.tokens >= budget.tokens:
            return "--max-tokens-total", f"{self.tokens} tokens are used, of {budget.tokens}"
        if budget.cost is not None and round(self._cost, 9) >= budget.cost:
            spent, most = (amount(self._currency(each)) for each in (self._cost, budget.cost))
            return "--max-cost", f"{spent} is spent, of {most}"
        if not self.can_afford(1):
            return "--max-calls", f"{self.calls} of {budget.calls} calls are used"
        return None

    def check_budget(self) -> None:
        if spent := self.spent_budget():
            flag, used = spent
            raise BudgetSpent(f"{used}; raise {flag}")
