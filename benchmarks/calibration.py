"""Do the intervals and the verdicts of `compare` and of the baseline gate mean what they say?

Run: python -m benchmarks.calibration

Each simulated assistant plays a large pool of sessions, whose metrics are the truth. A trial draws a run from the
pool. The command exits with 1 if a figure misses its target.
"""

import argparse
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

import numpy as np

from attrition.core.records import EndReason, Instruction, Session, Turn, Verdict
from attrition.core.seeding import derived_rng
from attrition.scoring.intervals import Interval, intervals, paired_changes
from attrition.scoring.metrics import ENDURANCE
from attrition.scoring.sample import Sample

METRICS = list(ENDURANCE.labels)
SIZES = (20, 50)
COVERAGE, FALSE_ALARMS, CAUGHT = (0.90, 0.98), (0, 0.07), (0.80, 1)
GATE_SIZES, MARGIN, WRONG_PASSES = (5, 20, 50, 100, 200), 0.05, 0.05


@cache
def _turn(rules: int, met: int, patience: int | None) -> Turn:
    verdicts = tuple(Verdict(key=str(n), group="g", score=n < met, passed=n < met) for n in range(rules))
    outcome = "passed" if met == rules else "failed"
    return Turn(number=0, instruction=Instruction(), verdicts=verdicts, outcome=outcome, patience=patience)


@dataclass(frozen=True)
class Assistant:
    chance: Callable[[int, float], float]
    """Of passing a turn, from its number and the session's ease, which is between 0 and 1."""
    max_turns: int = 100
    patience: int = 3

    def play(self, number: int, ease: float, rng: Random) -> Session:
        turns, left = [], self.patience
        while len(turns) < self.max_turns and (left or not self.patience):
            rules, passed = rng.randint(1, 4), rng.random() < self.chance(len(turns) + 1, ease)
            left = self.patience if passed else left - 1
            turns.append(_turn(rules, rules if passed else rng.randrange(rules), left if self.patience else None))
        end = EndReason.PATIENCE if self.patience and not left else EndReason.TURN_CAP
        return Session(number=number, end=end, turns=tuple(turns))

    @cache  # noqa: B019 - there are only a few assistants, and they last as long as the program.
    def pool(self, size: int, salt: str = "") -> Sample:
        """Pools with another salt meet the same sessions, with other luck."""
        ease, luck = derived_rng("ease"), derived_rng("luck", salt)
        return Sample.of([ENDURANCE], (self.play(number, ease.random(), luck) for number in range(size)))


def steady(chance: float, max_turns: int = 100, patience: int = 3) -> Assistant:
    return Assistant(lambda *_: chance, max_turns, patience)


ASSISTANTS = {
    "0.9": steady(0.9),
    "0.75": steady(0.75),
    "0.5": steady(0.5),
    "0.2": steady(0.2),
    "0.9, 20 turns": steady(0.9, 20),
    "0.75, 20 turns": steady(0.75, 20),
    "0.75, 20 turns, patience 0": steady(0.75, 20, 0),
    "fading": Assistant(lambda turn, _: 0.95 * 0.97**turn),
    "uneven": Assistant(lambda _, ease: 0.4 + 0.55 * ease),
}


def collapsing(share: float, chance: float) -> Assistant:
    """It fails every turn of that share of the sessions."""
    return Assistant(lambda _, ease: chance * (ease >= share), 20, 0)


GATED = {
    "1, then 5.5% of sessions fail throughout": (steady(1, 20, 0), collapsing(0.055, 1)),
    "0.95, then 6% of sessions fail throughout": (steady(0.95, 20, 0), collapsing(0.06, 0.95)),
    "0.9, then 0.845": (steady(0.9, 20), steady(0.845, 20)),
    "1, unchanged": (steady(1, 20), steady(1, 20)),
    "0.9, unchanged": (steady(0.9, 20), steady(0.9, 20)),
    "0.75, unchanged": (steady(0.75, 20), steady(0.75, 20)),
}
"""The baseline, and the run that is held against it."""


def percentile_intervals(sample: Sample) -> dict[str, Interval | None]:
    """The plain bootstrap, to measure against."""
    counts = np.random.default_rng(0).multinomial(len(sample), np.full(len(sample), 1 / len(sample)), 2000)
    found: dict[str, Interval | None] = dict.fromkeys(METRICS)
    for name, ratios in sample.ratios.items():
        above, below = counts @ ratios.above[:, 0], counts @ ratios.below[:, 0]
        found[name] = tuple(np.quantile(above[below > 0] / below[below > 0], (0.025, 0.975)))
    return found


def coverage(pool: Sample, sessions: int, trials: int, method=intervals) -> dict[str, float]:
    """Of the trials that give an interval. A metric that cannot vary is left out."""
    whole, rng = pool.ratios, derived_rng("coverage", sessions)
    truth = {name: ratios.value for name, ratios in whole.items() if ratios.standard_error > 0}
    given, covered = Counter(), Counter()
    for _ in range(trials):
        for name, interval in method(pool.rows(rng.sample(range(len(pool)), sessions))).items():
            if interval and name in truth:
                given[name] += 1
                covered[name] += interval[0] <= truth[name] <= interval[1]
    return {name: covered[name] / given[name] for name in given}


def called(pool: Sample, baseline: Sample, sessions: int, trials: int) -> dict[str, Counter[str]]:
    """How often each metric is called better, and worse."""
    rng, calls = derived_rng("pairs", sessions), {name: Counter() for name in METRICS}
    for _ in range(trials):
        numbers = rng.sample(range(len(pool)), sessions)
        for name, change in paired_changes(pool.rows(numbers), baseline.rows(numbers)).items():
            low, high = change.interval or (0, 0)
            calls[name].update(better=int(low > 0), worse=int(high < 0))
    return calls


def let_through(pool: Sample, baseline: Sample, sessions: int, trials: int) -> tuple[float, float]:
    """How often the baseline gate passes at its usual margin, and how often a pass rules out the true drop."""
    rng = derived_rng("gate", sessions)
    draws = (rng.sample(range(len(pool)), sessions) for _ in range(trials))
    changes = [paired_changes(pool.rows(numbers), baseline.rows(numbers))["isr"] for numbers in draws]
    passed = [change for change in changes if change.interval[0] >= -MARGIN]
    drop = baseline.values()["isr"] - pool.values()["isr"]
    return len(passed) / trials, sum(drop > max(MARGIN, -change.lowest) for change in passed) / trials


def print_gate(pool_size: int, trials: int) -> int:
    print(f"\nThe baseline gate passes, % (and wrongly rules out the true drop: at most {WRONG_PASSES:.0%})\n")
    print(f"| Assistant | True drop | {' | '.join(map(str, GATE_SIZES))} |\n| --- |{' ---: |' * (len(GATE_SIZES) + 1)}")
    misses = 0
    for name, (before, after) in GATED.items():
        pool, baseline = after.pool(pool_size), before.pool(pool_size, "again")
        drop = baseline.values()["isr"] - pool.values()["isr"]
        shares = [let_through(pool, baseline, size, trials) for size in GATE_SIZES]
        missed = [wrong > WRONG_PASSES for _, wrong in shares]
        cells = (f"{a * 100:.0f} ({b * 100:.0f}){'*' * miss}" for (a, b), miss in zip(shares, missed, strict=True))
        print(f"| {name} | {drop * 100:.1f} | {' | '.join(cells)} |", flush=True)
        misses += sum(missed)
    return misses


Row = tuple[str, int, dict[str, float]]


def print_table(title: str, rows: Iterator[Row], target: tuple[float, float]) -> int:
    print(f"\n{title} (target {target[0]:.0%} to {target[1]:.0%}; * misses it)\n")
    print(f"| Assistant | Sessions | {' | '.join(METRICS)} |\n| --- |{' ---: |' * (len(METRICS) + 1)}")
    misses = 0
    for name, sessions, shares in rows:
        missed = {metric for metric, share in shares.items() if not target[0] <= share <= target[1]}
        cells = (f"{shares[m] * 100:.1f}{'*' * (m in missed)}" if m in shares else "fixed" for m in METRICS)
        print(f"| {name} | {sessions} | {' | '.join(cells)} |", flush=True)
        misses += len(missed)
    return misses


def print_cost(sessions: int = 100_000) -> None:
    sample = ASSISTANTS["0.5"].pool(1000).rows([number % 1000 for number in range(sessions)])
    tracemalloc.start()
    start = time.process_time()
    intervals(sample)
    seconds, peak = time.process_time() - start, tracemalloc.get_traced_memory()[1]
    print(f"\nThe intervals of {sessions:,} sessions: {seconds:.2f} s of CPU, {peak / 1e6:.0f} MB at most")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000)
    parser.add_argument("--pool", type=int, default=5000)
    parser.add_argument("--only", choices=("coverage", "alarms", "power", "gate", "cost"))
    parser.add_argument("--percentile", action="store_true", help="cover with the plain percentile bootstrap")
    given = parser.parse_args()
    trials, method = given.trials, percentile_intervals if given.percentile else intervals

    def covering() -> Iterator[Row]:
        for name, assistant in ASSISTANTS.items():
            pool = assistant.pool(given.pool)
            yield from ((name, size, coverage(pool, size, trials, method)) for size in SIZES)

    def alarms() -> Iterator[Row]:
        for name, assistant in ASSISTANTS.items():
            pools = assistant.pool(given.pool), assistant.pool(given.pool, "again")
            for size in SIZES:
                yield name, size, {m: calls.total() / trials for m, calls in called(*pools, size, trials).items()}

    def power() -> Iterator[Row]:
        for cap in (100, 20):
            calls = called(steady(0.75, cap).pool(given.pool), steady(0.9, cap).pool(given.pool, "again"), 50, trials)
            yield f"0.9 to 0.75, {cap} turns", 50, {m: each["worse"] / trials for m, each in calls.items()}

    tables = {
        "coverage": ("Intervals that cover the truth, %", covering(), COVERAGE),
        "alarms": ("Two runs of one assistant called different, %", alarms(), FALSE_ALARMS),
        "power": ("A drop called worse, %", power(), CAUGHT),
    }
    misses = sum(print_table(*table) for name, table in tables.items() if given.only in (None, name))
    if given.only in (None, "gate"):
        misses += print_gate(given.pool, trials)
    if given.only in (None, "cost"):
        print_cost()
    print(f"\nFigures that miss their target: {misses}")
    return int(misses > 0)


if __name__ == "__main__":
    raise SystemExit(main())
