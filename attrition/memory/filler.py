"""Ordinary messages that put distance between a detail and its question.

They start short and grow, so that each adds a small share to the distance. Many apps trim by the number of messages,
and a few huge ones would hide that.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import cycle
from pathlib import Path
from random import Random
from typing import Any

from attrition.core.records import CHARACTERS_A_TOKEN
from attrition.core.seeding import derived_rng

MOST_MESSAGES = 48
_SHORTEST = 120
"""Tokens."""
_CHOICE = re.compile(r"\[([^\]]*)\]")
_DRAWS = 20
"""For a sentence that has not been said. Only past a few hundred thousand tokens may one come again."""


@cache
def _texts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("filler.toml").read_text(encoding="utf-8"))


def _lengths(tokens: int) -> Iterator[float]:
    """A geometric series with that sum, in as few messages as growth of at least 5% allows."""
    growth = 1.05
    while _SHORTEST * (growth**MOST_MESSAGES - 1) / (growth - 1) < tokens:
        growth += 0.001
    total, length = 0.0, float(_SHORTEST)
    while total < tokens:
        yield length
        total, length = total + length, length * growth


class _Writer:
    def __init__(self, rng: Random) -> None:
        self._rng, self._said = rng, set[str]()

    def _drawn(self, template: str) -> str:
        for _ in range(_DRAWS):
            text = _CHOICE.sub(lambda choice: self._rng.choice(choice[1].split("|")), template)
            if text not in self._said:
                break
        self._said.add(text)
        return text

    def _sentences(self, kind: dict[str, Any]) -> Iterator[str]:
        """One report after another, each a paragraph about another place."""
        while True:
            first, *middle, last = kind["sentences"]
            yield "\n\n" + self._drawn(first.format(site=_texts()["site"]))
            for template in (*(each for each in middle if self._rng.random() < 0.8), last):
                yield " " + self._drawn(template)

    def message(self, kind: dict[str, Any], tokens: float) -> str:
        text, request = self._rng.choice(kind["openings"]), "\n\n" + self._rng.choice(_texts()["requests"])
        sentences = self._sentences(kind)
        while len(text) + len(request) < tokens * CHARACTERS_A_TOKEN:
            text += next(sentences)
        return f"{text}{request}"


def filler(tokens: int, seed: int) -> list[str]:
    """Messages that hold at least so many tokens in all."""
    rng = derived_rng(seed, "filler")
    writer, kinds = _Writer(rng), rng.sample(_texts()["kinds"], len(_texts()["kinds"]))
    return [writer.message(kind, length) for length, kind in zip(_lengths(tokens), cycle(kinds))]
