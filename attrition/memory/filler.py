"""Ordinary messages that put distance between a detail and its question.

They start short and grow, so that each adds a small share to the distance. Many apps trim by the number of messages,
and a few huge ones would hide that.
"""

import math
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from attrition.core.records import CHARACTERS_A_TOKEN
from attrition.core.seeding import derived_rng

MOST_MESSAGES = 48
_SHORTEST = 120
"""Tokens."""
_CHOICE = re.compile(r"\[([^\]]*)\]")
_DRAWS = 40
_MOST_OF_ONE_FORM = 60
"""Further sentences from one template add no variety."""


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
        """A sentence that has not been said, or nothing."""
        for _ in range(_DRAWS):
            text = _CHOICE.sub(lambda choice: self._rng.choice(choice[1].split("|")), template)
            if text not in self._said:
                self._said.add(text)
                return text
        return ""

    def _sentences(self, kind: dict[str, Any]) -> Iterator[str]:
        """One report after another, each a paragraph about another place."""
        while True:
            first, *others = kind["sentences"]
            yield "\n\n" + self._drawn(first.format(site=_texts()["site"]))
            left_out = self._rng.sample(others, 2)
            chosen = (each for each in others if each not in left_out)
            is_used_up = True
            for sentence in filter(None, map(self._drawn, chosen)):
                is_used_up = False
                yield f" {sentence}"
            # Sentences may come again from here on, which takes more than 32,000 tokens.
            if is_used_up and not any(map(self._drawn, left_out)):
                self._said.clear()

    def message(self, kind: dict[str, Any], tokens: float) -> str:
        text, request = self._rng.choice(kind["openings"]), "\n\n" + self._rng.choice(_texts()["requests"])
        sentences = self._sentences(kind)
        while len(text) + len(request) < tokens * CHARACTERS_A_TOKEN:
            text += next(sentences)
        return f"{text}{request}"


def _sentences_in(kind: dict[str, Any]) -> int:
    """Without the first of a paragraph, which names its place."""
    choices = map(_CHOICE.findall, kind["sentences"][1:])
    return sum(min(_MOST_OF_ONE_FORM, math.prod(choice.count("|") + 1 for choice in each)) for each in choices)


def filler(tokens: int, seed: int) -> list[str]:
    """Messages that hold at least so many tokens in all."""
    rng = derived_rng(seed, "filler")
    writer, kinds = _Writer(rng), rng.sample(_texts()["kinds"], len(_texts()["kinds"]))
    messages, used = [], [0.0] * len(kinds)
    for length in _lengths(tokens):
        # The kinds with more to say are used more, so that none runs out early.
        place = used.index(min(used))
        used[place] += length / _sentences_in(kinds[place])
        messages.append(writer.message(kinds[place], length))
    return messages
