"""Whether the probes are fair, catch weaknesses, and give no credit for nothing. Run: python -m benchmarks.probes"""

import json
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import attrition
from attrition.testing import FakeAssistant
from tests.support.attentive import WEAKNESSES, Attentive, Idle
from tests.support.naturalness import carries_aside, clashes, has_waiver

PROBES = list(WEAKNESSES)


def play(model: Any, out: Path, probes: list[str] = PROBES, **settings: Any) -> list[tuple[int, Any, Any, Any]]:
    """Every expectation, as (session, turn, rule, verdict). These assistants ignore other rules, so patience is off."""
    summary = attrition.run(model=model, out=out, behaviours=probes, patience=0, **settings)
    if not summary.complete:
        raise RuntimeError(summary.incomplete[0].detail)
    with attrition.open_run(out) as run:
        return [
            (session.number, turn, rule, verdict)
            for session in run.sessions()
            for turn in session.turns
            for rule, verdict in zip(turn.instruction.rules, turn.verdicts, strict=True)
            if rule.expected_by
        ]


def faithful(folder: Path) -> dict[str, Any]:
    found = play(Attentive(), folder / "default", sessions=60, max_turns=40, seed=1)
    found += play(Attentive(), folder / "everyday", preset="everyday", sessions=60, max_turns=40, seed=2)
    found += play(Attentive(), folder / "long", sessions=1, max_turns=1000, seed=3)
    return {
        "verdicts": Counter(str(verdict.passed) for *_, verdict in found),
        "by probe": Counter(rule.expected_by for _, _, rule, _ in found),
        "failures": [(turn.user_message, turn.answer, v.evidence) for _, turn, _, v in found if v.passed is False],
    }


def weak(probe: str, folder: Path, cases: int = 3, **settings: Any) -> dict[str, Any]:
    out = folder / probe
    found = play(
        Attentive(probe), out, **({"preset": "everyday", "sessions": 6, "max_turns": 40, "seed": 4} | settings)
    )
    failed = [(session, turn, rule) for session, turn, rule, verdict in found if verdict.passed is False]
    own = [each for each in failed if each[2].expected_by == probe]
    sizes, fair = [], 0
    for session, turn, rule in own[:cases]:
        case = folder / f"{probe}-{session}-{turn.number}.yaml"
        shrunk = attrition.shrink(
            out, session=session, turn=turn.number, rule=rule.key, out=case, model=Attentive(probe)
        )
        sizes.append((shrunk.turns_before, shrunk.turns_after))
        fair += shrunk.case is not None and not attrition.verify(case, model=Attentive()).still_failing
    return {
        "decided": sum(rule.expected_by == probe and verdict.passed is not None for _, _, rule, verdict in found),
        "failed": len(own),
        "failed elsewhere": len(failed) - len(own),
        "turns before and after shrinking": sizes,
        "cases that the faithful one passes": fair,
    }


def idle(way: str, folder: Path) -> dict[str, str]:
    """Expectations met, of those decided."""
    shares = {}
    for name, probes in {"together": PROBES, **{probe: [probe] for probe in PROBES}}.items():
        found = play(Idle(way), folder / f"{way}-{name}", probes, sessions=3, max_turns=40, seed=5, groups=["length"])
        decided = [verdict.passed for *_, verdict in found if verdict.passed is not None]
        shares[name] = f"{sum(decided)}/{len(decided)}"
    return shares


def spread(folder: Path) -> dict[str, Any]:
    found = play(FakeAssistant(), folder / "spread", preset="everyday", sessions=50, max_turns=40, seed=6)
    met = [len({rule.expected_by for session, _, rule, _ in found if session == number}) for number in range(50)]
    with attrition.open_run(folder / "spread") as run:
        sessions = [session.turns for session in run.sessions()]
    turns = [turn for turns in sessions for turn in turns]
    return {
        "share of turns": len(found) / len(turns),
        "probes met in a session": dict(sorted(Counter(met).items())),
        "by probe": Counter(rule.expected_by for _, _, rule, _ in found),
        "turns held to a topic's rules": sum(any(not r.expected_by for r in t.instruction.rules) for t in turns),
        "unscored turns": sum(not turn.scored for turn in turns),
        "asides": sum(map(carries_aside, turns)),
        "most asides in a session": max(sum(map(carries_aside, turns)) for turns in sessions),
        "waivers": sum(map(has_waiver, turns)),
        "clashes": [clash for turns in sessions for clash in clashes(turns)],
    }


def cpu_a_turn(folder: Path) -> dict[int, float]:
    """In milliseconds."""
    costs = {}
    for turns in (20, 1000):
        start = time.process_time()
        settings = {"sessions": 1000 // turns, "max_turns": turns, "patience": 0, "behaviours": PROBES}
        attrition.run(model=FakeAssistant(), out=folder / f"cpu-{turns}", **settings)
        costs[turns] = round(time.process_time() - start, 1)
    return costs


PARTS = {
    "faithful": faithful,
    "weak": lambda folder: {probe: weak(probe, folder) for probe in PROBES},
    "idle": lambda folder: {way: idle(way, folder) for way in Idle.WAYS},
    "spread": spread,
    "cpu": cpu_a_turn,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            print(part, json.dumps(PARTS[part](Path(scratch)), ensure_ascii=False), flush=True)
