"""A story is one situation that a probe plays out, a move at a time."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from pydantic import Field

from attrition.agents.behaviours.probes.words import KINDS, place_name, spoken, texts, worded
from attrition.core.records import Json, Record, Rule
from attrition.trackers.facts import Facts

Situation = dict[str, Any]
"""One entry of a probe's file in `texts`."""


class Story(Record):
    probe: str
    number: int
    """Chooses the situation and the place, which no other story of the probe shares."""
    moves: tuple[str, ...] = ()
    """Those still to be played."""
    due: int
    facts: Facts = Facts()
    texts_digest: str = ""
    """Of the situation and place that it began with. Another version may have others under its number."""

    @property
    def todays_digest(self) -> str:
        return f"{zlib.crc32(repr((self.situation, place_name(self.number))).encode()):08x}"

    @property
    def situation(self) -> Situation:
        situations: list[Situation] = texts(self.probe)["situations"]
        return situations[self.number % len(situations)]

    def fill(self, text: str, **slots: object) -> str:
        return text.format(place=place_name(self.number), **slots)

    def spoken(self, value: Json) -> str:
        return spoken(self.situation["sort"], value, self.number // 2)

    def telling(self, values: dict[str, Json]) -> str:
        """The situation's own words for these values."""
        return self.fill(self.situation["tell"], **{key: self.spoken(value) for key, value in values.items()})


@dataclass(frozen=True)
class Mention:
    """Words that ride on an ordinary message."""

    text: str
    tells: dict[str, Json]
    takes_turn: bool = False
    """Whether they are a message of their own instead, since the reply to them is needed later."""


class Question(Record):
    """A turn of the probe's own, with what to say if the reply is unclear."""

    text: str
    expect: Rule
    again: str
    expect_again: Rule
    tells: dict[str, Json] = Field(default_factory=dict)
    continues: bool = False
    """Whether the story's next move is made on the very next turn."""


def answered_by(
    right: list[Json],
    wrong: list[Json],
    text: str,
    again: str,
    since: int,
    kind: str = "text",
    *,
    about: str,
    needs: Sequence[str] = (),
) -> Question:
    """A question that `answer` can check. `about` is empty where it is enough that the reply holds the value."""
    optional = {"about": about, "anywhere": not about, "needs": list(needs)}
    args = {"kind": kind, "is": right, "not": wrong} | {name: given for name, given in optional.items() if given}
    expect, expect_again = (Rule(id=check, args=args, since=since) for check in ("answer", "sole_answer"))
    return Question(text=text, expect=expect, again=again, expect_again=expect_again)


def asking_for(story: Story, key: str, thing: str, rng: Random, text: str = "", *also_wrong: Json) -> Question:
    """A question whose answer is the newest value of `key`, and no other value of the story."""
    sort, right, common = story.situation["sort"], story.facts.value(key), texts("common")
    wrong = [value for value in (*story.facts.values, *also_wrong) if value != right]
    text = text or worded(rng, common["ask"], thing=thing)
    again = worded(rng, common["again"], thing=thing, noun=common["nouns"][sort])
    return answered_by([right], wrong, text, again, story.facts.last_told(key), KINDS[sort], about=thing)
