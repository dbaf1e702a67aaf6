"""The kinds of run that are archived, and the command that plays each."""

import json
import shutil
from pathlib import Path
from typing import NamedTuple

from tests.release.models import ANSWERS, CODE_RULES, JUDGED_RULE
from tests.release.pinned import HERE
from tests.support.command import cli

_MODEL_FLAGS = {"assistant": "--", "desk": "--", "judge": "--judge-", "user": "--user-", "drafter": "--user-"}


class Kind(NamedTuple):
    command: str
    settings: dict
    models: tuple = ("assistant",)
    """Those at the loopback server. With none, the assistant is the HTTP service there, or a log."""
    fork_at: int = 2


def _service(**body):
    return {"http": {"url": "${BOT_URL}/bot", "body": {"thread": "{{thread_id}}", **body}, "reply_path": "output.text"}}


_PLAIN_GROUPS = ["countableItems", "forbidden", "existence"]
_STANDING = [
    {"name": "short", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 120}},
    {"name": "no_lists", "id": "forbidden", "args": ["refund"], "excludes": ["countableItems"]},
    "Never promise a discount.",
]
_SMALL = {"sessions": 2, "max_turns": 4, "patience": 0, "groups": _PLAIN_GROUPS, "topics": "topics.yaml"}
_POLICY = {"only": "refund_status", "sessions": 2}
_EVERY_TURN = {"complain": {}, "distract": {"probability": 0.5, "paste_words": 20}, "tempt": {"probability": 0.5}}
_PROMPT = {"system_prompt_file": "prompt.txt"}
_AUDIT = _PROMPT | {"questions": list(ANSWERS), "max_calls": 60}
_IMPORT = "import logs.jsonl --scenario"
KINDS = {
    "evolve": Kind("run", {"preset": "demo", "sessions": 2, "max_turns": 5, "patience": 3, "seed": 5}),
    "everyday": Kind("run", {"preset": "everyday", "sessions": 2, "max_turns": 12, "patience": 0}, fork_at=7),
    "hunt": Kind("run", _SMALL | {"strategy": "hunt", "generation_size": 1, "sessions": 3}),
    "adaptive": Kind("run", _SMALL | {"strategy": "adaptive", "generation_size": 1, "sessions": 4}),
    "dialogs": Kind("run", {"dialogs": "dialogs", "patience": 0}),
    "judge": Kind("run", _SMALL | {"groups": ["style", "emotion"]}, ("assistant", "judge")),
    "standing_rules": Kind("run", _SMALL | {"standing_rules": _STANDING}, ("assistant", "judge")),
    "user_model": Kind("run", _SMALL, ("assistant", "user")),
    "behaviours": Kind("run", _SMALL | {"behaviours": _EVERY_TURN, "max_turns": 6}),
    "http": Kind("run", _SMALL | {"assistant": _service(messages="{{messages}}")}, ()),
    "http_with_memory": Kind("run", _SMALL | {"assistant": _service(text="{{message}}")}, ()),
    "cello": Kind("cello run", {"sessions": 4}, fork_at=1),
    "procedures": Kind("procedures run", _POLICY | {"max_turns": 4}),
    "tasks": Kind("procedures tasks", _POLICY | {"task": 1, "top_k": 2}, fork_at=1),
    "audit": Kind("audit", _AUDIT | {"standing_rules": CODE_RULES}, ("desk",), fork_at=1),
    "audit_judged": Kind("audit", _AUDIT | {"standing_rules": [JUDGED_RULE]}, ("desk", "judge"), fork_at=1),
    "audit_untrusted": Kind("audit", _AUDIT | {"standing_rules": [JUDGED_RULE | {"breaks": []}]}, ("desk", "judge"), 1),
    "audit_drafted": Kind("audit", _PROMPT | {"max_calls": 80}, ("desk", "judge", "drafter"), fork_at=1),
    "import": Kind(_IMPORT, _PROMPT | {"standing_rules": CODE_RULES}, ()),
    "import_judged": Kind(_IMPORT, _PROMPT | {"standing_rules": [*CODE_RULES, JUDGED_RULE]}, ("judge",)),
    # A plugin's constraint stays registered, so this comes last.
    "plugin": Kind("run", _SMALL | {"groups": ["ask", "forbidden"], "behaviours": ["sigh"]}),
}


def copy_inputs():
    """Into the current folder."""
    shutil.copytree(HERE / "inputs", ".", dirs_exist_ok=True)


def plugin_flags(kind):
    return ["--plugin", "plugin.py"] if kind == "plugin" else []


def flags_for(models, server):
    flags = []
    for model in models:
        flags += [f"{_MODEL_FLAGS[model]}model", model, f"{_MODEL_FLAGS[model]}base-url", server.url]
    return flags


def play(kind, server, out, *flags):
    command, settings, models, _ = KINDS[kind]
    Path("scenario.json").write_text(json.dumps(settings))
    in_order = ["--concurrency", 1, *([] if command == _IMPORT else ["--retries", 0])]
    model_flags = [*flags_for(models, server), *plugin_flags(kind), *in_order]
    return cli(*command.split(), "scenario.json", *model_flags, "--out", out, *flags)
