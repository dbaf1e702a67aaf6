"""Small helpers around runs."""

import tempfile
from pathlib import Path

import attrition


def exported(run):
    with tempfile.TemporaryDirectory() as folder:
        return {file.name: file.read_text() for file in attrition.export(run, out=folder)}


def sessions_of(run):
    with attrition.open_run(run) as stored:
        return list(stored.sessions())


def turns_of(run):
    return [turn for session in sessions_of(run) for turn in session.turns]


def files_of(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def at(server, **options):
    """Options for a short run against a test server."""
    return {"model": "m", "base_url": server.url, "sessions": 2, "max_turns": 4, "patience": 0, **options}


def flags(options):
    return [word for name, value in options.items() for word in (f"--{name.replace('_', '-')}", value)]


def steps_of(turn):
    """Between the user's message and the answer: a result as its text, and a message as its words and its calls."""
    return [
        step.content if step.role == "tool" else (step.content, [call.name for call in step.tool_calls])
        for step in turn.transcript[1:-1]
    ]
