"""Walking through a session's transitions."""

import json
import sys

from attrition.cli.terminal import tell
from attrition.cli.transcript import verdict_line
from attrition.core.records import Instruction, Json, Message, Transition, Verdict
from attrition.core.text import safe
from attrition.store import patches
from attrition.store.reader import Run, tables_of

_HELP = "Enter or n: next. b: back. t N: turn N. f: next failure. s: whole state. q: quit."
_LONGEST_VALUE = 400


def step_through(run: Run, session: int) -> None:
    transitions = run.transitions(session)
    if not transitions:
        tell(f"Session {session} has not started.")
        return
    messages = [Message.model_validate_json(row.body) for row in tables_of(run).rows(session).messages]
    tell(_HELP)
    at: int | None = 0
    while at is not None:
        print(f"\n[{at} of {len(transitions) - 1}] ", end="")
        _print_transition(run, session, transitions[at], messages)
        at = _next_position(run, session, transitions, at)


def _next_position(run: Run, session: int, transitions: list[Transition], at: int) -> int | None:
    while True:
        print("> ", end="", file=sys.stderr, flush=True)
        line = sys.stdin.readline()
        command, _, argument = line.strip().lower().partition(" ")
        if not line or command in ("q", "quit"):
            return None
        if command in ("s", "state"):
            print(safe(json.dumps(run.state_at(session, at), indent=2, ensure_ascii=False)))
            continue
        if command in ("", "n", "next"):
            found = transitions[at + 1 : at + 2]
        elif command in ("b", "back", "p", "prev"):
            found = transitions[max(at - 1, 0) : at]
        elif command in ("t", "turn"):
            found = [step for step in transitions if str(step.turn) == argument.strip()]
        elif command in ("f", "failure"):
            found = [step for step in transitions[at + 1 :] if step.changes.get("outcome") == "failed"]
        else:
            tell(_HELP)
            continue
        if found:
            return found[0].index
        tell("There is no such transition. q quits.")


def _print_transition(run: Run, session: int, step: Transition, messages: list[Message]) -> None:
    before = run.state_at(session, step.index - 1) if step.index else {}
    after = run.state_at(session, step.index)
    print(safe(f"turn {step.turn}: {step.node} -> {step.next}"))
    for path, old, new in patches.differences(before, after):
        if path != "messages" and (before or new):
            print(safe(f"  {path}: {'' if old is patches.ABSENT else f'{_short(old)} -> '}{_short(new)}"))
    for message in messages[before.get("messages", 0) : after["messages"]]:
        print(safe(f"  + {message.role}: {_short(message.content, 2000)}"))
    if step.node == "checker":  # The raw verdicts above are cut short.
        rules = {rule.key: rule for rule in Instruction.model_validate(after["instruction"]).rules}
        for verdict in map(Verdict.model_validate, after["verdicts"]):
            print(verdict_line(verdict, rules.get(verdict.key), step.turn, run.manifest.kind).plain)
    sys.stdout.flush()


def _short(value: Json, longest: int = _LONGEST_VALUE) -> str:
    text = "(removed)" if value is patches.ABSENT else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= longest else f"{text[:longest]}..."
