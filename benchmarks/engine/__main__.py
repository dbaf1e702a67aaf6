"""Measure the engine against a loopback server. The defaults take about 18 minutes on two cores."""

import argparse
import json
import os
import platform
import sys
from collections import defaultdict
from statistics import median

from benchmarks.engine.bench import INSPECT_PACKAGES, install_inspect, open_bench
from benchmarks.engine.rows import AT_MOST, ONE_TURN, ROWS


def parse():
    parser = argparse.ArgumentParser("python -m benchmarks.engine", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="throughput gives wall time, CPU and disk")
    add("--against", nargs="*", choices=("inspect", "bare"), default=["inspect", "bare"], help="for throughput")
    for flag, kind, default, meaning in (
        ("--repeats", int, 5, "rounds; each round takes every measurement once"),
        ("--sessions", int, 128, "for throughput"),
        ("--turns", int, 20, "for throughput"),
        ("--latency", float, 1, "for throughput, in seconds; the other rows have none"),
        ("--concurrency", int, 64, "for throughput and memory"),
        ("--late-turn", int, 200, "for growth: the turn that is compared with turn 10"),
        ("--many", int, 2000, "for memory: the sessions that are compared with a tenth as many"),
        ("--memory-turns", int, 2, "for memory: turns in a session"),
    ):
        add(flag, type=kind, default=default, help=f"{meaning} (default: {default})")
    add("--json", action="store_true", help="print every round's figures as JSON")
    return parser.parse_args()


def measure(options):
    clients = ["attrition", *options.against] if "throughput" in options.rows else ["attrition"]
    if "inspect" in clients:
        install_inspect()
    figures = defaultdict(list)
    with open_bench() as bench:
        for client in clients:  # Unmeasured, to fill the file and bytecode caches.
            bench.play(client, ONE_TURN)
        for round_ in range(options.repeats):
            first = round_ % len(clients)
            for row in options.rows:
                print(f"Round {round_ + 1} of {options.repeats}: {row}", file=sys.stderr)
                for name, value in ROWS[row](bench, options, clients[first:] + clients[:first]).items():
                    figures[name].append(value)
    return figures


def table(figures):
    yield "| Measure | Median | Least to most | At most | |\n| --- | --- | --- | --- | --- |"
    for name, values in figures.items():
        middle, target = median(values), AT_MOST.get(name)
        verdict = "|" if target is None else f"{target:.3g} | {'met' if middle <= target else 'MISSED'}"
        yield f"| {name} | {middle:.4g} | {min(values):.4g} to {max(values):.4g} | {verdict} |"


def main():
    options = parse()
    figures = measure(options)
    setting = {
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "python": platform.python_version(),
        "inspect": INSPECT_PACKAGES[0],
        **{name: value for name, value in vars(options).items() if name not in ("json", "rows", "against")},
    }
    if options.json:
        print(json.dumps({"setting": setting, "figures": figures}, indent=2))
    else:
        print("; ".join(f"{name}: {value}" for name, value in setting.items()), "", *table(figures), sep="\n")


if __name__ == "__main__":
    main()
