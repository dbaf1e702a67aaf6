"""How near `limits` comes to the known limits of simulated assistants.

python -m benchmarks.limits [RUNS]
"""

import math
import re
import sys
from collections import Counter
from itertools import cycle, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import attrition

ABILITIES = ("rule", "fact", "apply", "among", "tally", "own_words")
RANGES = {"among": (10, 300), "tally": (10, 150), "own_words": (8, 36)}
TOKENS = (1000, 24_000)
NOISE = {"slips": 0.1, "luck": 0.1}
_ITEM = {"among": r"\b\d{4}\b", "tally": r"£\d+|Take .*? off|Remove |Strike out ", "own_words": r"\b(?:new|fresh) "}


class Limited(attrition.Target):
    """It is told the right answers, and gives them up to its limit, which it counts in its own way.

    It `slips` so often within the limit. Beyond it, it is right by `luck`, and guesses where there are options.
    """

    def __init__(
        self, limit: float = math.inf, slips: float = 0, luck: float = 0, seed: int = 0, threads: bool = False
    ):
        self.limit, self.slips, self.luck, self.seed, self.keeps_history = limit, slips, luck, seed, threads
        self.requests: list[attrition.Request] = []

    async def reply(self, request: attrition.Request) -> str:
        self.requests.append(request)
        rng = Random(
            f"{self.seed} {len(self.requests)}" if self.slips else repr(request.messages[-1:]) + str(request.turn)
        )
        if not request.rules:
            return " ".join(f"{rng.choice('bcdfg')}a{rng.choice('lmnrs')}{rng.choice('aeiou')}" for _ in range(12))
        (rule,) = request.rules
        is_within = self._size(rule, request) <= self.limit
        if rule.expected_by == "apply" and not is_within and self.luck:
            return str(rng.choice([*rule.args["is"], *rule.args["not"]]))
        return (
            self._right(rule, request) if rng.random() < (1 - self.slips if is_within else self.luck) else "I forget."
        )

    @staticmethod
    def _size(rule: attrition.Rule, request: attrition.Request) -> float:
        chat = [message for message in request.messages if message.role != "system"]
        if pattern := _ITEM.get(rule.expected_by):
            return sum(len(re.findall(pattern, message.content)) for message in chat if message.role == "user")
        return sum(len(message.content) for message in chat[2 * rule.since - 2 :]) / 4

    @staticmethod
    def _right(rule: attrition.Rule, request: attrition.Request) -> str:
        if rule.id != "earlier_reply":
            return str(rule.args["is"][0])
        places = [at for at, message in enumerate(request.messages) if rule.args["request"] in message.content]
        return request.messages[places[rule.args["number"] - 1] + 1].content


def measured(assistant: Limited, ability: str, seed: int) -> tuple[Any, int]:
    with TemporaryDirectory() as folder:
        found = attrition.limits(model=assistant, only=ability, seed=seed, out=Path(folder, "run"))
    return found.limits[0], found.calls


def main(runs: int) -> None:
    rng, counts, most_calls = Random(1), Counter[str](), 0
    designs = cycle(product((False, True), ABILITIES, (False, True)))
    for seed, (threads, ability, noisy) in zip(range(runs), designs, strict=False):
        limit = math.exp(rng.uniform(*map(math.log, RANGES.get(ability, TOKENS))))
        found, calls = measured(Limited(limit, seed=seed, threads=threads, **(NOISE if noisy else {})), ability, seed)
        is_near = found.fails is not None and abs(found.holds / limit - 1) <= 0.25
        group = f"{'noisy' if noisy else 'exact'}, {'keeps its own history' if threads else 'can rewind'}"
        counts.update({f"{group}: runs": 1, f"{group}: `holds` within 25%": is_near})
        counts[f"{group}: `fails` too"] += is_near and abs(found.fails / limit - 1) <= 0.25
        most_calls = max(most_calls, calls)
        if not is_near:
            print(f"Missed: {ability}, {group}, limit {limit:,.0f}. {found.sentence}", flush=True)
    for seed, (threads, ability, noisy) in enumerate(product((False, True), ABILITIES, (False, True))):
        found, calls = measured(Limited(slips=NOISE["slips"] * noisy, seed=seed, threads=threads), ability, seed)
        counts[f"no limit, {'noisy' if noisy else 'faithful'}: {found.result}"] += 1
        most_calls = max(most_calls, calls)
    print(*(f"{name}: {number}" for name, number in sorted(counts.items())), f"Most calls: {most_calls}", sep="\n")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 72)
