"""Speed and memory of importing logs.

Run: python -m benchmarks.logs [CONVERSATIONS...] [--lines] [--turns N] [--calls]
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

WORDS = "your card account balance the a we can freeze transfer app open today fee is and to in for please".split()  # noqa: SIM905
SCENARIO = """\
standing_rules:
  - {name: short, id: length, args: {mode: word, relation: less_than, number: 121}}
  - {name: no_rivals, id: forbidden, args: [Globex, Initech]}
  - {name: calm, id: punctuation, args: {mode: must_not_include, value: "!"}}
  - {name: code, id: secret, args: [MAPLE-7731]}
"""
RULES_ON_CALLS = """\
standing_rules:
  - {name: one_at_a_time, id: tool_call, args: {require: together == 1}}
  - name: active_only
    id: tool_call
    args:
      tool: freeze_card
      require: before.exists(c, c.name == "get_card" && c.args.card == args.card && c.result.state == "active")
  - name: once
    id: tool_call
    args:
      tool: freeze_card
      require: '!before.exists(c, c.name == name && c.args.card == args.card)'
  - {name: real_cards, id: grounded, args: {arguments: [card]}}
  - {name: asks_first, id: consent, args: {tool: freeze_card}}
"""


def exchange(tool: str, arguments: dict[str, Any], result: dict[str, Any]) -> list[dict[str, Any]]:
    call = {"id": "call_1", "type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "call_1", "content": json.dumps(result)},
    ]


def conversation(rng: Random, length: int, acts: bool) -> dict[str, Any]:
    def text(sentences: int) -> str:
        return " ".join(" ".join(rng.choices(WORDS, k=12)).capitalize() + "." for _ in range(sentences))

    messages: list[dict[str, Any]] = [{"role": "system", "content": text(8)}]
    for turn in range(length):
        messages.append({"role": "user", "content": text(2)})
        if acts:
            card = {"card": f"C{4100 + turn // 2}"}
            messages[-1]["content"] += f" It is {card['card']}."
            record = {**card, "state": rng.choice(["active", "active", "lost"]), "history": text(6)}
            messages += exchange("freeze_card" if turn % 2 else "get_card", card, record)
        elif turn == 1:
            messages += exchange("balance", {}, {"balance": 12})
        messages.append({"role": "assistant", "content": text(rng.randint(1, 11))})
    return {"messages": messages}


def measure(conversations: int, length: int, as_lines: bool, acts: bool) -> dict[str, float]:
    """The whole command, in a process of its own: start-up, reading, checking, saving and scoring."""
    rng = Random(0)
    with TemporaryDirectory() as name:
        log, scenario, run = (Path(name, file) for file in ("log.json", "scenario.yaml", "run"))
        scenario.write_text(RULES_ON_CALLS if acts else SCENARIO)
        with log.open("w") as file:
            for number in range(conversations):
                file.write("\n" if as_lines else "," if number else "[")
                file.write(json.dumps(conversation(rng, length, acts)))
            file.write("" if as_lines else "]")
        command = [sys.executable, "-m", "attrition", "import", log, "--scenario", scenario, "--out", run, "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            turns = json.load(process.stdout)["turns"]
            usage = os.wait4(process.pid, 0)[2]
        assert turns == conversations * length
        seconds = usage.ru_utime + usage.ru_stime
        return {
            "conversations": conversations,
            "turns": turns,
            "cpu_seconds": round(seconds, 1),
            "turns_a_cpu_second": round(turns / seconds),
            "peak_mib": round(usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)),
            "log_mib": round(log.stat().st_size / 2**20),
            "run_mib": round((run / "run.sqlite").stat().st_size / 2**20),
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[2_000, 20_000], metavar="CONVERSATIONS")
    parser.add_argument("--lines", action="store_true", help="JSON Lines, in place of one JSON array")
    parser.add_argument("--turns", type=int, default=5, help="in each conversation")
    parser.add_argument("--calls", action="store_true", help="a call in every turn, and five rules on calls")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        print(json.dumps(measure(size, arguments.turns, arguments.lines, arguments.calls)), flush=True)
