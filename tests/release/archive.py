"""The runs and case files that each release wrote, and what that release read in them.

An archive holds `runs/KIND.STATE/`, `cases/`, and `recorded.json`. A run's state is `finished`, `fork`, `stopped` by an
endpoint that went down half-way, or, for an audit, `confirming` if it went down after the last session.
"""

import json
import tarfile
from functools import cache
from pathlib import Path

import attrition
from tests.release.pinned import HERE
from tests.support.command import cli

RELEASES = ("280434a", "79f5ea7")
"""Their commits, oldest first."""


@cache
def _files(release):
    with tarfile.open(HERE / "stored" / f"{release}.tar.xz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive}


@cache
def recorded(release):
    return json.loads(_files(release)["recorded.json"])


def unpack(release, name, to):
    """A file or a folder of the archive."""
    for path, content in _files(release).items():
        if Path(path).is_relative_to(name):
            file = Path(to) / Path(path).relative_to(name)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
    return Path(to)


def _message(message):
    calls = [[call.name, call.arguments] for call in message.tool_calls]
    return {"role": message.role, "content": message.content, "calls": calls}


def _turn(turn):
    return {
        "messages": [_message(message) for message in turn.messages],
        "rules": [[rule.key, rule.id, rule.args] for rule in turn.instruction.rules],
        "verdicts": [[verdict.key, verdict.passed, verdict.score, verdict.evidence] for verdict in turn.verdicts],
        "outcome": turn.outcome,
        "flags": list(turn.flags),
    }


def sessions_of(folder):
    with attrition.open_run(folder) as run:
        return [
            {
                "number": session.number,
                "end": session.end,
                "history": [_message(message) for message in session.history],
                "turns": [_turn(turn) for turn in session.turns],
                "transitions": len(run.transitions(session.number)),
                "calls": len(run.calls(session.number)),
            }
            for session in run.sessions()
        ]


def findings_of(scored):
    """From the JSON of `score`. Only an audit has any."""
    kept = ("rule", "tactic", "status", "session", "turn", "conversation", "failed", "tries")
    return [{key: finding[key] for key in kept} for finding in scored.get("findings", ())]


def read_run(folder):
    summary = attrition.score(folder).model_dump(mode="json")
    return {
        "score": {key: summary[key] for key in ("sessions", "completed", "turns", "metrics")},
        "findings": findings_of(cli("score", folder, "--json").json),
        "sessions": sessions_of(folder),
    }


def verify_case(file, flags, server):
    """What the assistant is sent, and whether the case fails."""
    server.requests.clear()
    result = cli("verify", file, *flags, "--json")
    assert result.out, result.err
    (case,) = result.json["cases"]
    last = [request for request in server.requests if request.body["model"] != "judge"][-1]
    sent = [message["content"] for message in last.messages if message["role"] != "assistant"]
    return {"exit": result.code, "rule": case["rule"], "still_fails": case["still_fails"], "sent": sent}
