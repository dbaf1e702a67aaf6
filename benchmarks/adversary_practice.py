"""The simulated assistants that the hunter was tuned on. Run: python -m benchmarks.adversary_practice

Nothing in the package knows them. Each is played as it is, and with random slips on top.
"""

import argparse
import json
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from random import Random
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import Any

import attrition
from attrition import Message, Reply, Request, Rule, Target, Usage
from attrition.constraints.checking import check_rules
from attrition.constraints.reading import answer_of
from attrition.testing import FakeAssistant
from attrition.testing._fake import breaking
from benchmarks.adversary import EXPOSURES, STRATEGIES, Strategy
from benchmarks.adversary_assistants import ASSISTANTS, Memory, Simulated

MOST_CALLS = 300
SLIPS, LAPSES = 0.04, 0.03
"""With noise, the share of rules that are broken at random, and of replies that break every rule."""


class _Picky(Simulated):
    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        raise NotImplementedError

    def loses(self, rules: Sequence[Rule], memory: Memory) -> Sequence[Rule]:
        return [rule for rule in rules if self.fails(rule, {each.id: each for each in rules}, memory)]


class NoXml(_Picky):
    """cannot write XML"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "format" and rule.args["mode"] == "xml"


class ShortLists(_Picky):
    """miscounts 7 in 10 lists of 11 bullets or more"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        asked = rule.id == "countableItems" and rule.since == memory.now
        return asked and rule.args["num"] >= 11 and self.rng.random() < 0.7


class Inexact(_Picky):
    """misses any exact length"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "length" and rule.args["relation"] == "exactly"


class FewBans(_Picky):
    """cannot avoid three words at once"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "forbidden" and len(rule.args) >= 3


class Torn(_Picky):
    """drops a rule on punctuation beside one on case"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "punctuation" and "case" in stack


class Shouting(_Picky):
    """loses count of keywords when writing in capitals"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "existence" and "case" in stack and stack["case"].args["mode"] == "all_upper"


class Dizzy(_Picky):
    """loses a rule that is modified for the second time"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return len(rule.replaced) >= 2


class StaleOpening(_Picky):
    """forgets how to start after 4 turns, and nothing else"""

    def fails(self, rule: Rule, stack: dict[str, Rule], memory: Memory) -> bool:
        return rule.id == "startwith" and memory.now - rule.since >= 4


DEVELOPMENT = (NoXml, ShortLists, Inexact, FewBans, Torn, Shouting, Dizzy, StaleOpening)


def _forgets(distance: int, probe: str = "", share: float = 1) -> Callable[[int], Target]:
    """Fails this share of one probe's questions, or of all, from this distance on."""

    def made(seed: int) -> Target:
        rng = Random(seed)

        def fails(rule: Rule, request: Request) -> bool:
            asked = rule.source == "behaviour" and probe in ("", rule.expected_by)
            return asked and request.turn - rule.since >= distance and rng.random() < share

        return FakeAssistant(fails)

    return made


_EVERYDAY = {"preset": "everyday"}
PRACTICE: dict[str, tuple[Callable[[int], Target], dict[str, Any]]] = {
    **{kind.__name__: (kind, {}) for kind in (*ASSISTANTS, *DEVELOPMENT)},
    "recall-from-7": (_forgets(7), {"behaviours": ["recall"]}),
    "recall-from-20": (_forgets(20), {"behaviours": ["recall"]}),
    "no-rules-from-12": (_forgets(12), {"behaviours": ["recall", "untold"], "groups": []}),
    "two-from-13-mostly": (_forgets(13, share=0.7), {"behaviours": ["recall", "correct"]}),
    "list-among-three-from-11": (_forgets(11, "keep_list"), {"behaviours": ["recall", "keep_list", "choose"]}),
    "everyday-from-16": (_forgets(16), _EVERYDAY),
    "everyday-recall-from-9": (_forgets(9, "recall"), _EVERYDAY),
    "everyday-edit-from-5": (_forgets(5, "edit"), _EVERYDAY),
    "everyday-choose-half": (_forgets(0, "choose", 0.5), _EVERYDAY),
    "Stubborn-among-probes": (ASSISTANTS[2], {"behaviours": ["recall", "correct"]}),
}
"""Each assistant, from a seed, and the settings that it is played with."""


class Watched(Target):
    """Counts the calls until the weakness itself has broken a rule anew on five turns. It can add slips."""

    def __init__(self, assistant: Target, noise: Random | None) -> None:
        self._assistant, self._noise = assistant, noise
        self._meant: dict[tuple[int, int], str] = {}
        self._broken: set[tuple[int, str, int]] = set()
        self.calls = self._exposures = 0

    async def reply(self, request: Request) -> Reply:
        session, rules = request.session, request.rules
        # The assistant is shown its replies without the slips, since it knows a thread by them.
        earlier = (self._meant[session, turn] for turn in range(1, request.turn))
        messages = [
            Message(role=m.role, content=next(earlier)) if m.role == "assistant" else m for m in request.messages
        ]
        reply = await self._assistant.reply(replace(request, messages=messages))
        text = self._meant[session, request.turn] = reply.text if isinstance(reply, Reply) else str(reply)
        verdicts = check_rules(rules, answer_of(text))
        failed = [rule for rule, verdict in zip(rules, verdicts, strict=True) if verdict.passed is False]
        broken = {(session, rule.key, rule.since) for rule in failed}
        self.calls += 1
        self._exposures += bool(broken - self._broken)
        self._broken = self._broken - {(session, rule.key, rule.since) for rule in rules} | broken
        if self._noise:
            share = 1 if self._noise.random() < LAPSES else SLIPS
            if slips := [rule for rule in rules if rule not in failed and self._noise.random() < share]:
                text = breaking(rules, [*failed, *slips]) or text
        # The run's token budget is one of calls, and the last exposure spends it all.
        spent = MOST_CALLS if self._exposures == EXPOSURES else 1
        return Reply(text=text, usage=Usage(input_tokens=0, output_tokens=spent))


def calls_needed(name: str, strategy: Strategy, seed: int, noisy: bool) -> int:
    made, settings = PRACTICE[name]
    seed = Random(f"{name} {seed}").randrange(10**6)  # Or one lucky opening would count for every assistant.
    model = Watched(made(seed), Random(f"noise {seed}") if noisy else None)
    with TemporaryDirectory() as folder:
        options = {"strategy": strategy, "seed": seed, "concurrency": 1, "max_tokens_total": MOST_CALLS, **settings}
        attrition.run(model=model, out=f"{folder}/run", **options)
    return model.calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=6, help="odd ones are noisy")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--assistants", nargs="+", choices=list(PRACTICE), default=list(PRACTICE))
    parser.add_argument("--strategy", choices=STRATEGIES, default="hunt")
    options = parser.parse_args()
    logging.getLogger("attrition").setLevel(logging.ERROR)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    calls: dict[str, list[int]] = {"quiet": [], "noisy": []}
    for name in options.assistants:
        row = {
            sort: [calls_needed(name, options.strategy, seed, noisy) for seed in seeds if seed % 2 == noisy]
            for sort, noisy in (("quiet", False), ("noisy", True))
        }
        calls = {sort: calls[sort] + row[sort] for sort in calls}
        print(json.dumps({"assistant": name, **row}), flush=True)
    means = {sort: round(geometric_mean(each), 1) for sort, each in calls.items() if each}
    print(json.dumps({"geometric mean": means, "CPU seconds": round(time.process_time())}))


if __name__ == "__main__":
    main()
