"""The exit code of each command, and the keys of the JSON that it prints or writes."""

import json
import shlex
from pathlib import Path

from tests.release.archive import RELEASES, unpack
from tests.release.kinds import KINDS
from tests.support.command import cli

_MODEL = "--model assistant --base-url {url} --retries 0"
_SMALL = "--sessions 2 --max-turns 3 --groups countableItems,forbidden"
# A name in braces is the stored run of that kind. What is written goes to `out`.
COMMANDS = {
    "run": f"run {_MODEL} {_SMALL} --price 1,2 --out run --json",
    "run past its budget": f"run {_MODEL} {_SMALL} --max-tokens-total 20 --concurrency 1 --out run --json",
    "run below a floor": f"run {_MODEL} {_SMALL} --fail-under isr=1 --out run --json",
    "run with a wrong setting": f"run {_MODEL} --groups nothing --out run --json",
    "run with an unknown flag": "run --no-such-flag",
    "resume": f"resume {{evolve.stopped}} {_MODEL} --trust --json",
    "fork": f"fork {{evolve}} --session 0 --turn 2 --message Again. {_MODEL} --trust --out run --json",
    "generate": "generate --sessions 1 --max-turns 8 --preset paper --behaviour distract --out out",
    "score": "score {judge} --json",
    "score with a gate": "score {evolve} --fail-under isr=0 --junit junit.xml --json",
    "score of a stopped run": "score {evolve.stopped} --json",
    "score of a stopped run with a gate": "score {evolve.stopped} --fail-under isr=0 --json",
    "score of procedures": "score {procedures} --json",
    "score of no run": "score nowhere --json",
    "export": "export {judge} --out out",
    "export of procedures": "export {procedures} --out out",
    "compare": "compare {user_model} {http} --json",
    "report": "report {tasks} --out page.html --json",
    "show": "show {user_model} --json",
    "show a fork": "show {evolve.fork} --json",
    "show procedures": "show {procedures} --json",
    "show tasks": "show {tasks} --json",
    "show a session": "show {behaviours} --session 0 --json",
    "show a session of procedures": "show {procedures} --session 0 --json",
    "show no such session": "show {evolve} --session 9 --json",
    "replay": "replay {evolve} --json",
    "replay without its plugin": "replay {plugin} --json",
    "recheck": "recheck {plugin} --plugin changed/plugin.py --json",
    "check": "check replies.jsonl",
    "graph": "graph --behaviour complain",
    "diagnose": "diagnose {user_model} --all --json",
    "diagnose and confirm": f"diagnose {{dialogs}} --confirm {_MODEL} --trust --json",
    "shrink": f"shrink {{dialogs}} --session 0 --turn 1 {_MODEL} --trust --out case.yaml --json",
    "verify": f"verify cases {_MODEL} --json",
    "verify a case that passes": f"verify cases/by_hand.yaml {_MODEL} --json",
    "run, as an estimate": f"run {_MODEL} {_SMALL} --dry-run --json",
    "score of an audit": "score {audit_drafted} --json",
    "compare audits": "compare {audit} {audit_drafted} --json",
    "score of an import": "score {import_judged} --json",
    "export as chat": "export {import} --format chat --out out",
    "diagnose probes": "diagnose {everyday} --all --json",
    "cello run": f"cello run --sessions 3 {_MODEL} --out run --json",
    "cello score": "cello score --answers {cello} --json",
    "procedures list": "procedures list --json",
    "procedures render": "procedures render refund_status --json",
    "procedures run": f"procedures run --only refund_status --sessions 1 --max-turns 3 {_MODEL} --out run --json",
    "procedures tasks": f"procedures tasks --task 1 --sessions 2 {_MODEL} --out run --json",
    "procedures tasks, written": "procedures tasks --task 3 --only refund_status --sessions 2 --write out --json",
}
# Their keys are file names, and the causes that were found.
_KEYED_BY_DATA = (".sources", ".causes")
_TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}


def observe(name, server):
    """In the current folder, which must hold the inputs."""
    words = shlex.split(COMMANDS[name].replace("{url}", server.url))
    for at, word in enumerate(words):
        if (kind := word.strip("{}")).partition(".")[0] in KINDS and kind != word:
            words[at] = unpack(RELEASES[-1], f"runs/{kind}" if "." in kind else f"runs/{kind}.finished", kind)
    result = cli(*words)
    files = [Path("out")] if Path("out").is_file() else sorted(Path("out").glob("*"))
    printed = [result.out] if "--json" in words else result.out.splitlines() if words[0] == "check" else []
    return {
        "exit": result.code,
        "prints": _keys([json.loads(text) for text in printed if text]),
        "files": [file.name for file in files],
        "writes": _keys([json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]),
    }


def _keys(documents):
    """The path of every key, with the types that it was seen to have. A null has none, so it may become anything."""
    found = {}

    def walk(value, path):
        for item in value if isinstance(value, list) else ():
            walk(item, f"{path}[]")
        for key, item in value.items() if isinstance(value, dict) and not path.endswith(_KEYED_BY_DATA) else ():
            found.setdefault(f"{path}.{key}", {}).update({} if item is None else {_TYPES[type(item)]: True})
            walk(item, f"{path}.{key}")

    for document in documents:
        walk(document, "")
    return found
