"""Kaplan-Meier: the share of sessions in which the user still has patience after each turn."""

import math
from collections import Counter

from attrition.core.records import Record
from attrition.scoring.intervals import Interval, Z


class SurvivalStep(Record):
    turn: int
    at_risk: int
    """The sessions that played this turn."""
    ended: int
    """Those in which patience ran out on it."""
    censored: int
    """Those that stopped after it for another reason. They count up to here, and never as ended."""
    surviving: float
    interval: Interval


class Survival(Record):
    steps: tuple[SurvivalStep, ...] = ()
    """Turn 0, then each turn on which a session stopped. The curve is level between them."""
    median: int | None = None
    """The first turn after which half or fewer survive; None if that was not reached."""


def survival_of(stops: Counter[tuple[int, bool]]) -> Survival:
    """`stops` counts the sessions by their scored turns, and by whether patience ran out."""
    if not (at_risk := stops.total()):
        return Survival()
    steps, surviving, greenwood = [], 1.0, 0.0
    for turn in sorted({0, *(turn for turn, _ in stops)}):
        ended, censored, before = stops[turn, True], stops[turn, False], surviving
        surviving *= 1 - ended / at_risk
        # With no end yet, or no survivor, Greenwood's variance is zero, so the exact binomial limit stands in.
        if surviving == 1:
            interval = (0.025 ** (1 / at_risk) if turn else 1.0, 1.0)
        elif surviving == 0:
            interval = (0.0, 1 - 0.025 ** (before / at_risk))
        else:
            greenwood += ended / (at_risk * (at_risk - ended))
            stretch = math.exp(Z * math.sqrt(greenwood) / -math.log(surviving))
            interval = (surviving**stretch, surviving ** (1 / stretch))
        step = SurvivalStep(
            turn=turn, at_risk=at_risk, ended=ended, censored=censored, surviving=surviving, interval=interval
        )
        steps.append(step)
        at_risk -= ended + censored
    median = next((step.turn for step in steps if step.surviving <= 0.5 + 1e-12), None)
    return Survival(steps=tuple(steps), median=median)
