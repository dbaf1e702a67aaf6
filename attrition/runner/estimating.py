"""What a run would use: a sample of its sessions is played with stand-ins for the models, and scaled up."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice

from pydantic import Field

from attrition.agents.behaviours.base import Behaviour
from attrition.agents.behaviours.nodes import NodeBehaviour
from attrition.core.errors import IncompleteError
from attrition.core.records import EndReason, Record, Role, Usage
from attrition.core.registry import find
from attrition.core.seeding import derived_rng
from attrition.graph.player import play
from attrition.graph.script import Script
from attrition.models.connecting import callers_for
from attrition.models.endpoints import Endpoint
from attrition.models.prices import currency_of, price_note, price_of, price_setting
from attrition.models.providers.finishing import cap_in
from attrition.runner.coordinator import Coordinator
from attrition.runner.launching import check_can_play, new_manifest
from attrition.runner.ledger import RunLedger
from attrition.runner.stand_ins import BYTES_A_TOKEN, Call, StandIn
from attrition.scenarios.kinds import kind_named, script_for
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import RunSettings, endpoints_of
from attrition.scenarios.tools import TOOLS
from attrition.store.writer import memory_store

USUAL_REPLY = 400
"""Tokens, where nothing caps a reply."""
_TURNS_IN_THE_SAMPLE = 300
_FEWEST_SESSIONS = 4
_TURNS_OF_A_SESSION = 30
_STRETCHES = 16
"""The turns that are not played are priced in this many parts, since a longer prompt may have a higher rate."""
_TOKEN_SIZE = f"A token is taken to be {BYTES_A_TOKEN} bytes of text. No discount for cached tokens is assumed."
_TOOL_CALLS = "Each turn is assumed to have one round of tool calls, which takes one more call to the assistant."

Weighted = tuple[Call, float]
"""A call, and how many it stands for."""


class Estimate(Record):
    """What a run would use, over all its models, if every session played to its end."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    """None if the price of a model that would be called is unknown."""
    assumptions: tuple[str, ...] = Field((), exclude=True)
    """The command prints these on standard error."""


async def estimate_of(plan: Plan) -> Estimate:
    """No model is connected, and nothing is written."""
    check_can_play(plan)
    rehearsal, endpoints = kind_named(plan.kind).rehearsal(_without_nodes(plan)), endpoints_of(plan.settings)
    last_turn = rehearsal.plan.settings.max_turns
    sampled, sessions = await _sample(
        rehearsal.plan, endpoints, min(last_turn, _TURNS_OF_A_SESSION) if rehearsal.open_ended else last_turn
    )
    calls = [
        each
        for played, end in sampled
        for each in chain(((call, 1.0) for call in played), _later(played, last_turn) if end else ())
    ]
    scale = sessions / max(1, len(sampled))
    if calls:
        scale += rehearsal.other_calls / sum(weight for _, weight in calls)
    if TOOLS in plan.inputs:
        calls += [(call, weight) for call, weight in calls if call.role == "assistant"]
    totals, cut_short = _totals(calls, scale, endpoints), ""
    if rehearsal.most_calls and totals.calls > rehearsal.most_calls:
        cut_short = f"--max-calls would stop it early: checking every rule takes about {totals.calls:,} calls."
        totals = _totals(calls, scale * rehearsal.most_calls / totals.calls, endpoints)
    called = {role: endpoint for role, endpoint in endpoints.items() if any(call.role == role for call, _ in calls)}
    assumptions = (
        *rehearsal.plan.notes,
        *rehearsal.assumptions,
        cut_short,
        _TOOL_CALLS if TOOLS in plan.inputs else "",
        *_about_tokens(called),
        *_about_prices(called),
        *_about_budgets(plan.settings, totals.input_tokens + totals.output_tokens, totals.cost),
    )
    cost = None if totals.cost is None else currency_of(*called.values())(totals.cost)
    return totals.model_copy(update={"cost": cost, "assumptions": tuple(filter(None, assumptions))})


def estimate_of_calls(plan: Plan, calls: Iterable[Call], assumptions: Iterable[str]) -> Estimate:
    """For a kind of run that works out its own calls to the assistant."""
    endpoints: dict[Role, Endpoint] = {"assistant": plan.settings.assistant}
    totals = _totals(((call, 1) for call in calls), 1, endpoints)
    budgets = _about_budgets(plan.settings, totals.input_tokens + totals.output_tokens, totals.cost)
    said = (*plan.notes, *assumptions, _TOKEN_SIZE, *_about_prices(endpoints), *budgets)
    cost = None if totals.cost is None else currency_of(*endpoints.values())(totals.cost)
    return totals.model_copy(update={"cost": cost, "assumptions": tuple(filter(None, said))})


def _without_nodes(plan: Plan) -> Plan:
    behaviours = plan.settings.behaviours
    nodes = [name for name in behaviours if issubclass(find(Behaviour, name) or Behaviour, NodeBehaviour)]
    plan = plan.changing(behaviours={name: each for name, each in behaviours.items() if name not in nodes})
    return plan.noting(*(f"The behaviour {name} is left out, since a node may call models itself." for name in nodes))


async def _sample(
    plan: Plan, endpoints: Mapping[Role, Endpoint], turns: int
) -> tuple[list[tuple[list[Call], bool]], int]:
    """The calls of some sessions, each with whether it was stopped at `turns`; and how many sessions there are."""
    free = {role: Endpoint(model="object:stand-in") for role in endpoints}
    plan = plan.changing(max_turns=turns, patience=0, **free, **dict.fromkeys(plan.settings.budgets))
    script, calls, sampled = script_for(plan), list[Call](), list[tuple[list[Call], bool]]()
    reply_tokens = _cap(endpoints["assistant"]) or USUAL_REPLY
    stand_ins = {role: StandIn(role, reply_tokens, _cap(endpoint), calls) for role, endpoint in endpoints.items()}
    chosen, turns_played = _chosen(script), 0
    with memory_store(new_manifest(plan), {}, chosen) as store:
        coordinator = Coordinator(RunLedger(store, plan.settings), script)
        callers = callers_for(free, stand_ins, coordinator.admit)
        for session in chosen:
            if turns_played >= _TURNS_IN_THE_SAMPLE and len(sampled) >= _FEWEST_SESSIONS:
                break
            if rows := await coordinator.take(session):
                await play(script, store.manifest.run_id, rows, callers, coordinator)
            if not coordinator.is_complete(session):
                raise IncompleteError(f"no estimate can be made: session {session}: {store.session(session).detail}")
            sampled.append((calls.copy(), coordinator.end_of(session) == EndReason.TURN_CAP))
            turns_played += calls[-1].turn if calls else 0
            calls.clear()
    return sampled, len(script.sessions())


def _chosen(script: Script) -> list[int]:
    """At random, unless sessions build on earlier ones."""
    generations = script.generations()
    if len(generations) != 1:
        return list(islice(chain.from_iterable(generations), _TURNS_IN_THE_SAMPLE))
    return derived_rng("estimate").sample(generations[0], min(len(generations[0]), _TURNS_IN_THE_SAMPLE))


def _later(played: Sequence[Call], last_turn: int) -> Iterator[Weighted]:
    """The turns that were not played go on as the second half of the others did, with an ever longer history."""
    asked = [call for call in played if call.role == "assistant"]
    if not asked or (turns := asked[-1].turn) >= last_turn:
        return
    half = turns // 2
    midway = next(call for call in asked if call.turn >= half)
    growth = (asked[-1].input_tokens - midway.input_tokens) / max(1, turns - midway.turn)
    stretch = (last_turn - turns) / _STRETCHES
    for number in range(_STRETCHES):
        # From the middle of the second half to the middle of this stretch.
        added = growth * ((turns - half) / 2 + (number + 0.5) * stretch)
        for call in played:
            if call.turn > half:
                longer = call._replace(input_tokens=call.input_tokens + added * call.holds_history)
                yield longer, stretch / (turns - half)


def _totals(calls: Iterable[Weighted], scale: float, endpoints: Mapping[Role, Endpoint]) -> Estimate:
    prices = {role: price_of(endpoint) for role, endpoint in endpoints.items()}
    count = tokens_in = tokens_out = 0.0
    cost: float | None = 0.0
    for call, weight in calls:
        usage = Usage(input_tokens=round(call.input_tokens), output_tokens=round(call.output_tokens))
        times = weight * scale
        count += times
        tokens_in += times * usage.input_tokens
        tokens_out += times * usage.output_tokens
        price = prices[call.role]
        cost = None if cost is None or price is None else cost + times * price.of(usage)
    cost = cost and round(cost, 9)
    return Estimate(calls=round(count), input_tokens=round(tokens_in), output_tokens=round(tokens_out), cost=cost)


def _cap(endpoint: Endpoint) -> int | None:
    return cap_in({"extra": endpoint.extra_body, "body": endpoint.http and endpoint.http.body}) or endpoint.max_tokens


def _about_tokens(called: Mapping[Role, Endpoint]) -> Iterator[str]:
    if "assistant" in called and (cap := _cap(called["assistant"])):
        yield f"Each reply is assumed to fill its cap of {cap:,} tokens. Shorter replies cost less."
    else:
        yield (
            f"Nothing caps a reply, so each is assumed to have {USUAL_REPLY} tokens, and no reasoning. "
            "The bill can be far from this: give --max-tokens for a firmer figure."
        )
    for role in called:
        if role != "assistant":
            yield f"The {role} model is assumed to answer briefly, with no reasoning, and well at its first try."
    yield _TOKEN_SIZE


def _about_prices(called: Mapping[Role, Endpoint]) -> Iterator[str]:
    for role, endpoint in called.items():
        if price_of(endpoint) is None:
            yield f"The {role} model's price is unknown, and so is the cost: give {price_setting(role)}."
        else:
            yield price_note(role, endpoint)


def _about_budgets(settings: RunSettings, tokens: int, cost: float | None) -> Iterator[str]:
    budgets = (("--max-tokens-total", settings.max_tokens_total, tokens), ("--max-cost", settings.max_cost, cost))
    for flag, most, needed in budgets:
        if most and needed and needed > most:
            yield f"{flag} would stop the run after about {most / needed:.0%} of this."
