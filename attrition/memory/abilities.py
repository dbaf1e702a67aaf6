"""The six abilities, and what `limits` found of each."""

import math
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import SkipValidation

from attrition.core.records import Json, Record, Session
from attrition.core.text import count
from attrition.memory.search import Result
from attrition.scoring.summary import usage_of
from attrition.store.reader import Run, reporting_damage

KIND = "limits"
MOST_CALLS = 120
"""For one ability."""


class Ability(StrEnum):
    RULE = "rule"
    FACT = "fact"
    APPLY = "apply"
    AMONG = "among"
    TALLY = "tally"
    OWN_WORDS = "own_words"

    @property
    def unit(self) -> Literal["tokens", "items"]:
        return "tokens" if self in (Ability.RULE, Ability.FACT, Ability.APPLY) else "items"


class Words(NamedTuple):
    title: str
    noun: str
    """What its size counts."""
    keeps: str
    loses: str


WORDS = {
    Ability.RULE: Words("Distance for a rule", "token", "keeps a rule for", "loses it by"),
    Ability.FACT: Words("Distance for a fact", "token", "keeps a fact for", "loses it by"),
    Ability.APPLY: Words("Distance for a need", "token", "applies a need unreminded for", "overlooks it by"),
    Ability.AMONG: Words("Changes told apart", "change", "tells like things apart over", "mixes them up by"),
    Ability.TALLY: Words("Items totalled", "item", "keeps a total over", "gets it wrong by"),
    Ability.OWN_WORDS: Words("Pieces told apart", "piece", "finds its own words among", "loses them by"),
}
_CAUSES = {
    "dropped": "The app dropped it before the model.",
    "ignored": "It reached the model, which ignored it.",
    None: "",
}


class Tried(Record):
    size: int
    passed: int
    failed: int
    undecided: int


class Limit(Record):
    ability: Ability
    unit: Literal["tokens", "items"]
    result: Result
    holds: int
    """The largest size that held, or 0."""
    fails: int | None
    """The smallest size at which it was shown to fail."""
    case: str | None
    """A file that `verify` plays, from the run's folder."""
    cause: Literal["dropped", "ignored"] | None
    """Known only where an app's own model calls can be seen."""
    tried: tuple[Tried, ...]

    @property
    def sentence(self) -> str:
        return " ".join(filter(None, (self._finding(), _CAUSES[self.cause], self._slips())))

    def _finding(self) -> str:
        words = WORDS[self.ability]
        keeps = f"It {words.keeps} {count(self.holds, words.noun)}"
        failed = sum(each.failed for each in self.tried)
        decided = failed + sum(each.passed for each in self.tried)
        match self.result:
            case Result.LIMIT:
                return f"{keeps}, and {words.loses} {self.fails:,}."
            case Result.NO_LIMIT:
                return f"{keeps}, the most that was tried."
            case Result.UNABLE:
                return (
                    f"It failed {failed} of {decided} questions, even at the smallest size, so no limit can be found."
                )
            case Result.CONTEXT_WINDOW if self.holds:
                return f"{keeps}. Beyond that, the model's context window is full."
            case Result.CONTEXT_WINDOW:
                return "The model's context window is full before any size has held."
        held = f"{keeps}. Beyond that, nothing was shown" if self.holds else "Nothing was shown"
        undecided = sum(each.undecided for each in self.tried)
        return f"{held}: of {count(decided + undecided, 'question')}, {failed} failed and {undecided} got no verdict."

    def _slips(self) -> str:
        is_settled = self.result in (Result.LIMIT, Result.NO_LIMIT)
        beyond = (self.fails or math.inf) if is_settled else self.holds + 1
        held = [each for each in self.tried if each.size < beyond]
        if not (slips := sum(each.failed for each in held)):
            return ""
        asked = slips + sum(each.passed for each in held)
        return f"At sizes that held it slipped on {slips} of {asked} questions, with no sign that size is the cause."


class Limits(Record):
    limits: tuple[Limit, ...]
    """Of the abilities that have been measured."""
    calls: int
    cost: SkipValidation[float | None]
    """None if a part of it is unknown. Validation would drop its currency."""
    run: str
    complete: bool

    @property
    def inconclusive(self) -> list[Ability]:
        return [limit.ability for limit in self.limits if limit.result == Result.INCONCLUSIVE]


def session_data(limit: Limit) -> dict[str, Json]:
    return {"limit": limit.model_dump(mode="json")}


def limit_in(data: Mapping[str, Json]) -> Limit | None:
    return Limit.model_validate(data["limit"]) if "limit" in data else None


def limits_in(sessions: Iterable[Session]) -> list[Limit]:
    return [limit for session in sessions if (limit := limit_in(session.data))]


def measured_in(run: Run) -> list[Limit]:
    """Empty for another kind of run."""
    with reporting_damage(run.path):
        return limits_in(run.sessions()) if run.manifest.kind == KIND else []


def limits_of(run: Run) -> Limits:
    used = usage_of(run).get("assistant")
    calls, cost = (used.calls, used.cost) if used else (0, None)
    complete = all(end.complete for end in run.ends().values())
    return Limits(limits=tuple(measured_in(run)), calls=calls, cost=cost, run=str(run.path), complete=complete)
