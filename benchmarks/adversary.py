"""The adversary and diagnosis against planted weaknesses. Run: python -m benchmarks.adversary"""

import argparse
import json
import logging
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, Literal

import attrition
from attrition import Session
from benchmarks.adversary_assistants import ASSISTANTS, Simulated

Strategy = Literal["evolve", "hunt"]
STRATEGIES: tuple[Strategy, ...] = ("evolve", "hunt")
EXPOSURES = 5
MOST_CALLS = 600
_CALLS_AT_A_TIME = 20


def calls_to_expose(sessions: Iterable[Session]) -> tuple[int | None, int | None]:
    """The calls until the fifth turn on which a rule broke anew, and until the fifth failed turn of any sort."""
    anew, failed, calls = [], [], count(1)
    for session in sessions:
        broken: dict[tuple[str, int], bool] = {}
        for turn, call in zip(session.turns, calls, strict=False):
            since = {rule.key: rule.since for rule in turn.instruction.rules}
            now = {(verdict.key, since[verdict.key]): not verdict.passed for verdict in turn.verdicts}
            anew += [call] * any(fails and not broken.get(rule) for rule, fails in now.items())
            failed += [call] * (turn.outcome == "failed")
            broken |= now
    return next(iter(anew[EXPOSURES - 1 :]), None), next(iter(failed[EXPOSURES - 1 :]), None)


def expose(assistant: Simulated, strategy: Strategy, seed: int, out: Path) -> tuple[int, int]:
    """Default settings, one session at a time. A run that never gets there counts as `MOST_CALLS`."""
    for calls in range(_CALLS_AT_A_TIME, MOST_CALLS + 1, _CALLS_AT_A_TIME):
        if out.exists():
            attrition.resume(out, model=assistant, max_tokens_total=calls)
        else:
            attrition.run(model=assistant, strategy=strategy, seed=seed, concurrency=1, max_tokens_total=calls, out=out)
        with attrition.open_run(out) as run:
            anew, failed = calls_to_expose(run.sessions())
        if anew:
            break
    return anew or MOST_CALLS, failed or MOST_CALLS


def named(run: Path, cause: str) -> list[bool]:
    return [failure.cause == cause for failure in attrition.diagnose(run).failures]


def measure(kind: type[Simulated], seeds: Sequence[int], parts: Sequence[str]) -> dict[str, Any]:
    calls: dict[str, list[tuple[int, int]]] = {strategy: [] for strategy in STRATEGIES}
    labels: dict[str, list[bool]] = {strategy: [] for strategy in STRATEGIES}
    for seed in seeds:
        with TemporaryDirectory() as folder:
            for strategy in STRATEGIES:
                if strategy in parts:
                    calls[strategy].append(expose(kind(seed), strategy, seed, Path(folder, strategy)))
                    labels[strategy] += named(Path(folder, strategy), kind.cause)
    row: dict[str, Any] = {"assistant": kind.__name__, "weakness": kind.__doc__}
    for strategy, pairs in calls.items():
        if pairs:
            row[strategy] = {
                "calls_to_5_new_breaks": median(anew for anew, _ in pairs),
                "calls_to_5_failed_turns": median(failed for _, failed in pairs),
                "never_got_there": sum(anew == MOST_CALLS for anew, _ in pairs),
                "failures": len(labels[strategy]),
                "cause_named": sum(labels[strategy]),
            }
            if calls["evolve"] and strategy != "evolve":
                lost = (ours[0] > theirs[0] for theirs, ours in zip(calls["evolve"], pairs, strict=True))
                row[strategy]["seeds_lost"] = sum(lost)
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--assistants", nargs="+", choices=[kind.__name__ for kind in ASSISTANTS])
    parser.add_argument("--parts", nargs="+", choices=STRATEGIES, default=STRATEGIES)
    options = parser.parse_args()
    logging.getLogger("attrition").setLevel(logging.ERROR)
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    for kind in ASSISTANTS:
        if not options.assistants or kind.__name__ in options.assistants:
            print(json.dumps(measure(kind, seeds, options.parts)), flush=True)


if __name__ == "__main__":
    main()
