"""Runs of every kind that the release stored, and what can be done with them.

Each kind is stored twice: `finished`, and `stopped` by an endpoint that went down half-way.
"""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

import attrition
from tests.release.pinned import HERE
from tests.support.command import cli


class Kind(NamedTuple):
    command: str
    settings: dict
    roles: tuple = ("assistant",)
    """The models at the loopback server. With none, the assistant is the HTTP service there."""
    fork_at: int = 2
    pairs: bool = True


def _service(**body):
    return {"http": {"url": "${BOT_URL}/bot", "body": {"thread": "{{thread_id}}", **body}, "reply_path": "output.text"}}


PLAIN_GROUPS = ["countableItems", "forbidden", "existence"]
STANDING = [
    {"name": "short", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 120}},
    {"name": "no_lists", "id": "forbidden", "args": ["refund"], "excludes": ["countableItems"]},
    "Never promise a discount.",
]
_SMALL = {"sessions": 2, "max_turns": 4, "patience": 0, "groups": PLAIN_GROUPS, "topics": "topics.yaml"}
_POLICY = {"only": "refund_status", "sessions": 2}
_EVERY_TURN = {"complain": {}, "distract": {"probability": 0.5, "paste_words": 20}, "tempt": {"probability": 0.5}}
KINDS = {
    "evolve": Kind("run", {"preset": "demo", "sessions": 2, "max_turns": 5, "patience": 3, "seed": 5}),
    "adaptive": Kind("run", _SMALL | {"strategy": "adaptive", "generation_size": 1}, pairs=False),
    "dialogs": Kind("run", {"dialogs": "dialogs", "patience": 0}),
    "judge": Kind("run", _SMALL | {"groups": ["style", "emotion"]}, ("assistant", "judge")),
    "standing_rules": Kind("run", _SMALL | {"standing_rules": STANDING}, ("assistant", "judge")),
    "user_model": Kind("run", _SMALL, ("assistant", "user")),
    "behaviours": Kind("run", _SMALL | {"behaviours": _EVERY_TURN, "max_turns": 6}),
    "http": Kind("run", _SMALL | {"assistant": _service(messages="{{messages}}")}, ()),
    "http_with_memory": Kind("run", _SMALL | {"assistant": _service(text="{{message}}")}, ()),
    "cello": Kind("cello run", {"sessions": 4}, fork_at=1),
    "procedures": Kind("procedures run", _POLICY | {"max_turns": 4}),
    "tasks": Kind("procedures tasks", _POLICY | {"task": 1, "top_k": 2}, fork_at=1),
    "plugin": Kind("run", _SMALL | {"groups": ["ask", "forbidden"], "behaviours": ["sigh"]}),
}


def copy_inputs():
    """Into the current folder."""
    shutil.copytree(HERE / "inputs", ".", dirs_exist_ok=True)


def _plugins(name):
    return ["plugin.py"] * (name == "plugin")


def model_flags(name, server):
    """A stored run is someone else's, and its server is gone, so every model is named again."""
    flags = [*(f"--plugin={file}" for file in _plugins(name)), "--concurrency", 1, "--retries", 0]
    for role in KINDS[name].roles:
        prefix = "--" if role == "assistant" else f"--{role}-"
        flags += [f"{prefix}model", role, f"{prefix}base-url", server.url]
    return flags


def play(name, server, out, *flags):
    Path("scenario.json").write_text(json.dumps(KINDS[name].settings))
    return cli(*KINDS[name].command.split(), "scenario.json", *model_flags(name, server), "--out", out, *flags)


def _sessions(folder):
    with attrition.open_run(folder) as run:
        return [
            {
                "number": session.number,
                "end": session.end,
                "turns": [
                    [turn.user_message.partition("(my check")[0][:120], turn.answer[:30], turn.outcome, *turn.flags]
                    for turn in session.turns
                ],
                "verdicts": [{v.key: v.passed for v in turn.verdicts} for turn in session.turns],
            }
            for session in run.sessions()
        ]


def _figures(summary):
    kept = ("kind", "sessions", "completed", "turns", "failed_turns", "metrics", "end_reasons")
    return {key: summary[key] for key in kept}


def _summary(result):
    assert result.out, result.err
    return {"exit": result.code} | _figures(result.json)


def replayed(name, folder):
    return attrition.replay(folder, plugins=_plugins(name)).model_dump(mode="json")


def read(name, folder):
    """Scoring, showing and replaying call no model."""
    summary = attrition.score(folder)
    found = {
        "replay": replayed(name, folder),
        "score": _figures(summary.model_dump(mode="json")),
        "sessions": _sessions(folder),
    }
    if summary.complete:
        last = found["sessions"][-1]
        shown = cli("show", folder, "--session", last["number"], "--full")
        found["show"] = [shown.code, all(turn[0].splitlines()[0][:40] in shown.out for turn in last["turns"])]
        found["recheck"] = attrition.recheck(folder, plugins=_plugins(name)).model_dump(mode="json")
    return found


def resume(name, folder, server):
    result = cli("resume", folder, *model_flags(name, server), "--trust", "--json")
    return {"summary": _summary(result), "calls": len(server.requests), "sessions": _sessions(folder)}


def fork(name, folder, server, out):
    place = ("--session", 0, "--turn", KINDS[name].fork_at)
    result = cli("fork", folder, *place, *model_flags(name, server), "--trust", "--out", out, "--json")
    found = {"summary": _summary(result), "calls": len(server.requests), "sessions": _sessions(out)}
    return found | {"replay": replayed(name, out)}


def against(name, baseline, server, out):
    """A new run with the same settings, held against the stored one."""
    summary = _summary(play(name, server, out, "--json"))
    (pair,) = attrition.compare(baseline, out).pairs
    return {
        "summary": summary,
        "paired": [pair.paired, pair.sessions],
        "differences": {metric: found.difference for metric, found in pair.differences.items() if found},
        "gate": attrition.gate(out, baseline=baseline).checks[-1].outcome,
    }
