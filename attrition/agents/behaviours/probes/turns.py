"""Sharing turns between probes, and with ordinary messages. All read it from the history, so they need no leader."""

from collections.abc import Callable

from attrition.agents.behaviours.base import View
from attrition.core.records import Turn
from attrition.core.seeding import derived_rng

PROBES = frozenset(("recall", "correct", "untold", "keep_list", "edit", "trigger", "doubt", "choose"))
PROBES |= {"apply", "among", "tally", "own_words"}
CONTINUED = "opening"
"""The name of an expectation whose probe goes on at the next turn, if it is met."""
_MEMORY = 40
_WARMING_UP = 15


def askers(turn: Turn) -> set[str]:
    return {rule.expected_by for rule in turn.instruction.rules} & PROBES


def is_reserved(view: View) -> bool:
    """Whether a probe has a follow-up or a continuation to make now."""
    if view.last is None or not (asked := askers(view.last)):
        return False
    return any(
        verdict.passed is None or (verdict.passed and verdict.key.endswith(f":{CONTINUED}"))
        for verdict in view.last.verdicts
        if verdict.expected and verdict.key.split(":")[1] in asked
    )


def is_for_asking(view: View) -> bool:
    """A turn takes either a question or mentions. Every probe makes the same draw."""
    if view.last is None:
        return False
    if pressed(view):
        return aimed_story(view) is not None
    # Early on there is little to ask about, and much to tell.
    chance = (0.25 if askers(view.last) else 0.7) * min(1, view.turn / _WARMING_UP)
    return derived_rng(view.session, view.turn, view.topic).random() < chance


def is_led(view: View) -> bool:
    return any(proposal.leads for proposal in view.proposals.values())


def company(view: View) -> set[str]:
    """The probes that have been heard lately."""
    return {name for turn in view.turns[-_MEMORY:] for name in turn.behaviours} & PROBES


def chance_to_ask(view: View, probe: str) -> float:
    return 0.0 if is_led(view) else 0.55 ** _waiting_longer(view, probe, askers)


def chance_to_mention(view: View, probe: str) -> float:
    mentions = len(PROBES.intersection(view.proposals))
    room = (0.7, 0.7, 0.0)[min(mentions, 2)]
    return room * 0.9 ** _waiting_longer(view, probe, lambda turn: set(turn.behaviours))


def pressed(view: View) -> str | None:
    """The probe that an adversary wants to hear most from."""
    probe: str | None = view.memory.get("pressure", {}).get("on")
    return probe


def aimed_story(view: View) -> int | None:
    """The story of that probe that the adversary wants asked about now."""
    number: int | None = view.memory.get("pressure", {}).get("story")
    return number


def under_pressure(chance: float, view: View, probe: str) -> float:
    favourite = pressed(view)
    if favourite is None:
        return chance
    if favourite == probe:
        return float(chance > 0)
    # A question, or one of a turn's two mentions, is kept for the favourite.
    taken = aimed_story(view) is not None or PROBES.intersection(view.proposals) - {favourite}
    return 0.0 if taken else chance / 2


def _waiting_longer(view: View, probe: str, served: Callable[[Turn], set[str]]) -> int:
    """How many other probes have gone without for longer than this one."""
    waiting = company(view)
    for turn in reversed(view.turns[-_MEMORY:]):
        names = served(turn)
        waiting -= names
        if probe in names:
            return len(waiting)
    return 0
