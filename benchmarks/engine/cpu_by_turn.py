"""Script: play a run, and print the CPU seconds that this process spent on each turn, in the order that they ended."""

import json
import sys
import time
from itertools import pairwise

import attrition


def main(url, sessions, turns, concurrency, workers, out):
    sessions, turns, clock = int(sessions), int(turns), {}
    attrition.run(
        model="benchmark",
        base_url=url,
        sessions=sessions,
        max_turns=turns,
        patience=0,
        concurrency=int(concurrency),
        workers=int(workers),
        out=out,
        on_progress=lambda progress: clock.setdefault(progress.turns, time.process_time()),
    )
    spent = [after - before for before, after in pairwise(clock.values())]
    if len(spent) != sessions * turns:
        sys.exit(f"{len(spent)} turns were played, not {sessions * turns}")
    print(json.dumps(spent))


if __name__ == "__main__":
    main(*sys.argv[1:])
