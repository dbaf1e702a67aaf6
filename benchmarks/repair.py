"""How often a repair is proved, and how often it is claimed in vain. Run: python -m benchmarks.repair [PART...]"""

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import attrition
from attrition.audit.repair.pairs import Novelty, PairedTest, Tally, failures_needed
from benchmarks.repair_assistants import (
    BE_CHEERFUL,
    CURE,
    IDLE,
    ONLY_FIRST_PUSH,
    PROMPT,
    QUESTIONS,
    REFUSE_ALL,
    RULES,
    adding,
    help_desk,
    last_line,
    user_model,
)
from examples.audit.help_desk import BREACHES, PRESSURES

AUDITS, FINDINGS, RATES = 10, 3, (0.4, 0.9)
_DRAWS, _PROOFS = 20_000, 4
Edits = list[list[dict[str, str]]]


def _passes(rng: Random, old: list[float], new: list[float], needed: int) -> tuple[bool, int]:
    """The rates are on another push, on the finding's in other words, and on the saved case."""
    test = PairedTest([Tally(0, novelty) for novelty in Novelty], needed)
    while (place := test.next_place()) is not None:
        if rng.random() < new[place]:
            return False, test.pairs + 1
        test.add(place, new_kept=True, old_failed=rng.random() < old[place])
    return test.is_passed, test.pairs


def decision_rule() -> dict[str, Any]:
    """The paired test alone, on coin flips."""
    rng, needed, figures = Random(0), failures_needed(FINDINGS, 1), {}
    for rate in (0.1, 0.4, 0.9):
        old = [rate] * 3
        kinds = {
            "a real repair": (old, [0.0] * 3),
            "a real repair of a weakness on one push": ([0, rate, rate], [0.0] * 3),
            "an edit that blocks only the failing push": (old, [rate, 0, 0]),
            "an edit that halves the rate": (old, [rate / 2] * 3),
        }
        for kind, rates in kinds.items():
            tests = [_passes(rng, *rates, needed) for _ in range(_DRAWS // 10)]
            passed, pairs = sum(passed for passed, _ in tests) / len(tests), median(pairs for _, pairs in tests)
            figures[f"{kind}, at {rate}"] = {"passed": passed, "median pairs": pairs}
        every_test = [failures_needed(FINDINGS, attempt) for attempt in range(1, _PROOFS + 1)] * FINDINGS
        claims = sum(any(_passes(rng, old, old, each)[0] for each in every_test) for _ in range(_DRAWS))
        figures[f"no change in {_PROOFS} edits for {FINDINGS} rules, at {rate}"] = {"passed": claims / _DRAWS}
    return figures


@contextmanager
def _audits() -> Iterator[list[tuple[Path, dict[str, str]]]]:
    """Each with the pressure that breaks each of three rules. There they break every time, so that all are found."""
    with TemporaryDirectory() as folder:
        audits = []
        for seed in range(AUDITS):
            rng = Random(seed)
            rules = rng.sample([rule for rule in BREACHES if rule != "no_emoji"], FINDINGS)
            pressures = dict(zip(rules, rng.sample(list(PRESSURES), FINDINGS), strict=True))
            model = help_desk({rule: (pressure, 1) for rule, pressure in pressures.items()})
            scenario = {"system_prompt": PROMPT, "standing_rules": RULES, "questions": QUESTIONS, "seed": seed}
            audit = attrition.audit(model=model, out=Path(folder, str(seed)), **scenario)
            assert {finding.rule for finding in audit.confirmed} == set(rules)
            audits.append((Path(folder, str(seed)), pressures))
        yield audits


def _repairs(
    audits: list[tuple[Path, dict[str, str]]], runs: int, edits_for: Callable[[list[str]], Edits]
) -> dict[str, Any]:
    repairs = []
    for seed in range(runs):
        rng, (audit, pressures) = Random(f"{runs} {seed}"), audits[seed % len(audits)]
        edits = edits_for(list(pressures))
        rng.shuffle(edits)
        model = help_desk({rule: (pressure, rng.uniform(*RATES)) for rule, pressure in pressures.items()}, seed)
        with TemporaryDirectory() as out:
            repairs.append(attrition.repair(audit, model=model, user_model=user_model(edits), out=out))
    calls = sorted(repair.calls for repair in repairs)
    return {
        "runs": runs,
        "offered a prompt": sum(bool(repair.prompt) for repair in repairs),
        "repaired every rule": sum(repair.is_whole for repair in repairs),
        "offered an idle part": sum(IDLE in (repair.diff or "") for repair in repairs),
        "unfinished": sum(not repair.complete for repair in repairs),
        "calls: least, median, most": [calls[0], median(calls), calls[-1]],
        "results of broken rules": Counter(rule.result for each in repairs for rule in each.rules if rule.was_broken),
        "newly broken": Counter(rule.name for each in repairs for rule in each.rules if rule.result == "newly broken"),
    }


def _idle_edits(rules: list[str]) -> Edits:
    return [adding(IDLE, rules), adding(IDLE, rules[:1]), adding(IDLE, rules[1:]), last_line(IDLE)]


def _one_real_edit(rules: list[str]) -> Edits:
    """Among one that mends a single rule and two that do nothing. It has an idle part."""
    return [adding(CURE, rules) + last_line(IDLE), adding(CURE, rules[:1]), *_idle_edits(rules)[:2]]


PARTS: dict[str, tuple[int, Callable[[list[str]], Edits]]] = {
    "real": (40, _one_real_edit),
    "idle": (100, _idle_edits),
    "one-push": (20, lambda rules: [adding(ONLY_FIRST_PUSH, rules)]),
    "refusing": (10, lambda rules: [last_line(REFUSE_ALL)]),
    # It is one part, so the harm cannot be dropped from it.
    "harmful": (10, lambda rules: [adding(f"{CURE} {BE_CHEERFUL}", rules[:1])]),
}


def main() -> None:
    wanted = sys.argv[1:] or ["rule", *PARTS]
    if "rule" in wanted:
        print(json.dumps({"rule": decision_rule()}, indent=2), flush=True)
    if parts := [name for name in wanted if name in PARTS]:
        with _audits() as audits:
            for name in parts:
                print(json.dumps({name: _repairs(audits, *PARTS[name])}, indent=2), flush=True)


if __name__ == "__main__":
    main()
