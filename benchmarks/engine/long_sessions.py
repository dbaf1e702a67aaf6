"""Script: play long sessions one at a time, and print the CPU seconds of each turn of each session."""

import json
import sys
import time
from itertools import pairwise

import attrition


def main(url, sessions, turns, out):
    sessions, turns, clock = int(sessions), int(turns), {}
    attrition.run(
        model="benchmark",
        base_url=url,
        sessions=sessions,
        max_turns=turns,
        patience=0,
        concurrency=1,
        out=out,
        on_progress=lambda progress: clock.setdefault(progress.turns, time.process_time()),
    )
    spent = [after - before for before, after in pairwise(clock.values())]
    if len(spent) != sessions * turns:
        sys.exit(f"{len(spent)} turns were played, not {sessions * turns}")
    print(json.dumps([spent[start : start + turns] for start in range(0, len(spent), turns)]))


if __name__ == "__main__":
    main(*sys.argv[1:])
