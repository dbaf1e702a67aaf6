"""One round of each measurement. Each gives its figures by name; ratios are taken within the round."""

import json
import math
import sys
from statistics import fmean

from benchmarks.engine.bench import HERE, Load

ONE_TURN = Load(sessions=1, turns=1, concurrency=1)
WALL = "wall time / latency-bound time, attrition"
CPU = "CPU a turn, attrition / inspect"
DISK = "disk a turn (KB), attrition"
GROWTH = "CPU a turn, late / early"
MEMORY_RATIO = "peak memory, many / few sessions"
MEMORY = "peak memory (MB), many sessions"
CALLS = "model calls a played turn"
REWRITTEN = "requests that do not extend an earlier one"
HELP = "--help / import"
AT_MOST = {
    WALL: 1.06,
    CPU: 0.8,
    DISK: 20,
    GROWTH: 2,
    MEMORY_RATIO: 1.25,
    MEMORY: 250,
    CALLS: 1,
    REWRITTEN: 0,
    HELP: 1 / 3,
}


def throughput(bench, options, clients):
    """Start-up is a whole process that plays one turn with no latency. It is taken off the other figures."""
    load = Load(options.sessions, options.turns, options.concurrency, options.latency)
    turns = load.sessions * load.turns
    bound = math.ceil(load.sessions / load.concurrency) * load.turns * load.latency
    figures = {}
    for client in clients:
        start_up, cost = bench.play(client, ONE_TURN), bench.play(client, load)
        figures |= {
            f"start-up (s), {client}": start_up.wall,
            f"wall time with start-up (s), {client}": cost.wall,
            f"wall time (s), {client}": cost.wall - start_up.wall,
            f"CPU a turn (ms), {client}": 1000 * (cost.cpu - start_up.cpu) / turns,
            f"disk a turn (KB), {client}": cost.disk_bytes / 1000 / turns,
        }
        if bound:
            figures[f"wall time / latency-bound time, {client}"] = (cost.wall - start_up.wall) / bound
    if "inspect" in clients:
        figures[CPU] = figures["CPU a turn (ms), attrition"] / figures["CPU a turn (ms), inspect"]
    return dict(sorted(figures.items()))


def cpu_by_turn(bench, load, workers=1):
    arguments = (bench.url(load.latency), load.sessions, load.turns, load.concurrency, workers, bench.out)
    return json.loads(bench.measure(sys.executable, "-P", HERE / "cpu_by_turn.py", *arguments).output)


def growth(bench, options, _):
    """The mean of the eleven turns around each mark, over three sessions. One before them warms the process up."""
    late, turns = options.late_turn, options.late_turn + 5
    spent = cpu_by_turn(bench, Load(sessions=4, turns=turns, concurrency=1))
    sessions = [spent[start : start + turns] for start in range(turns, len(spent), turns)]
    first, last = (1000 * fmean(fmean(session[at - 6 : at + 5]) for session in sessions) for at in (10, late))
    return {"CPU at turn 10 (ms)": first, f"CPU at turn {late} (ms)": last, GROWTH: last / first}


def coordinator(bench, options, _):
    """What the one process that saves pays for a turn that a worker plays. The first turn bears the start-up."""
    spent = cpu_by_turn(bench, Load(sessions=16, turns=20, concurrency=16), workers=2)
    return {"CPU a turn (ms), coordinator of two workers": 1000 * fmean(spent[1:])}


def memory(bench, options, _):
    """Short sessions are enough to show what is kept for each session, though not what is kept for each turn."""
    loads = (Load(count, options.memory_turns, options.concurrency) for count in (options.many // 10, options.many))
    few, many = (bench.play("attrition", load).peak_bytes / 1e6 for load in loads)
    return {"peak memory (MB), few sessions": few, MEMORY: many, MEMORY_RATIO: many / few}


def calls(bench, options, _):
    """Patience ends these sessions early, so a call made ahead for a later turn would show."""
    load = Load(sessions=16, turns=100, concurrency=16, patience=3)
    cost = bench.play("attrition", load)
    return {CALLS: cost.calls / bench.turns_played(load), REWRITTEN: cost.rewritten_histories}


def help_time(bench, options, _):
    shown = bench.measure(sys.executable, "-m", "attrition", "--help").wall
    imported = bench.measure(sys.executable, "-c", "import langgraph.graph, langchain_openai").wall
    return {
        "attrition --help (s)": shown,
        "import langgraph and langchain-openai (s)": imported,
        HELP: shown / imported,
    }


ROWS = {
    "throughput": throughput,
    "growth": growth,
    "memory": memory,
    "calls": calls,
    "help": help_time,
    "coordinator": coordinator,
}
