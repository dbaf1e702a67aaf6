"""A run's sessions, and one session's transcript."""

from rich.console import Console
from rich.text import Text

from attrition.cli.findings import audit_at, print_audit
from attrition.cli.limits import limits_at, print_limits
from attrition.cli.terminal import console, plain, print_table, say
from attrition.core.records import Message, Rule, Session, Turn, Verdict
from attrition.core.text import count, safe
from attrition.scoring.kinds import group_title
from attrition.scoring.wording import END_WORDS, MOVE_WORDS, rule_in_words
from attrition.store.reader import Run

_LONGEST_MESSAGE = 6000
_OUTCOME_STYLES = {"passed": "green", "failed": "red"}


def print_sessions(run: Run) -> None:
    manifest = run.manifest
    if audit := audit_at(run.path, manifest.kind):
        print_audit(audit)
    if limits := limits_at(run.path, manifest.kind):
        print_limits(limits)
    say(f"{manifest.model} ({manifest.kind}, {manifest.created})", "bold")
    for ancestor in manifest.lineage:
        console().print(plain(f"Forked from {ancestor.name}, session {ancestor.session}, at turn {ancestor.turn}."))
    print_table(["Session", "Turns", "Passed", "Failed at", "Ended"], map(_overview, run.sessions()), right=(0, 1, 2))
    console().print("Add --session N for a transcript.")


def _overview(session: Session) -> list[object]:
    failed = [str(turn.number) for turn in session.turns if turn.outcome == "failed"]
    passed = sum(turn.outcome == "passed" for turn in session.turns)
    failed_at = ", ".join(failed if len(failed) <= 8 else [*failed[:7], "..."])
    return [session.number, len(session.turns), passed, failed_at, END_WORDS[session.end]]


def print_transcript(session: Session, turns: list[Turn], full: bool, kind: str) -> None:
    out = console()
    persona = session.data.get("persona")
    who = f": {persona['persona']}" if isinstance(persona, dict) and "persona" in persona else ""
    out.print(plain(f"Session {session.number}{who}", "bold"))
    for message in session.history:
        _print_message(message, full)
    for turn in turns:
        _print_turn(out, turn, full, kind)
    out.print(plain(f"\nEnded after {count(len(session.turns), 'turn')}: {END_WORDS[session.end]}. {session.detail}"))


def _print_turn(out: Console, turn: Turn, full: bool, kind: str) -> None:
    instruction = turn.instruction
    name = (instruction.title or str(instruction.topic))[:60]
    patience = [] if turn.patience is None else [f"patience {turn.patience}"]
    facts = [turn.outcome, *patience, *turn.flags, *turn.behaviours]
    out.print(plain(f"\nTurn {turn.number}: {', '.join(facts)}", f"bold {_OUTCOME_STYLES.get(turn.outcome, '')}"))
    if name:
        changes = (f"{change.kind} {change.id}" for change in instruction.changes)
        out.print(plain("; ".join([f"{MOVE_WORDS[instruction.move]}: {name}", *changes]), "dim"))
    for message in turn.transcript:
        _print_message(message, full)
    rules = {rule.key: rule for rule in instruction.rules}
    for verdict in turn.verdicts:
        out.print(verdict_line(verdict, rules.get(verdict.key), turn.number, kind), soft_wrap=True)


def verdict_line(verdict: Verdict, rule: Rule | None, turn: int, kind: str) -> Text:
    undecided = ("UNCLEAR", "yellow") if verdict.expected else ("----", "dim")
    if not verdict.applies:
        undecided = ("N/A", "dim")
    mark = {True: ("PASS", "green"), False: ("FAIL", "red"), None: undecided}[verdict.passed]
    name = group_title(verdict.key, kind) if rule else verdict.key
    asked = f" {rule_in_words(rule.id, rule.args)} ({_origin(rule, turn)}):" if rule else ""
    evidence = verdict.evidence[:600]
    if verdict.expected:
        evidence = evidence.removeprefix("unclear: ")
    score = ""
    if verdict.judged and verdict.passed is None and not verdict.is_opinion:
        score = " [judged]"
    elif verdict.judged:
        score = f" [judged, score {verdict.score:.2f}]"
    elif 0 < verdict.score < 1:
        score = f" [score {verdict.score:.2f}]"
    return Text.assemble("  ", mark, safe(f" {name}:{asked} {evidence}{score}".replace("\n", " ")))


def _origin(rule: Rule, turn: int) -> str:
    if rule.expected_by:
        return "unspoken" if rule.since == turn else f"unspoken, needs turn {rule.since}"
    return f"turn {rule.since}" if rule.since else "standing"


def _print_message(message: Message, full: bool) -> None:
    calls = (f"{call.name}({call.arguments})" for call in message.tool_calls)
    text = "\n".join(filter(None, [message.content, *calls])) or "(empty)"
    if len(text) > _LONGEST_MESSAGE and not full:
        text = f"{text[:_LONGEST_MESSAGE]}\n[{len(text) - _LONGEST_MESSAGE:,} more characters; --full shows them]"
    say(f"  {message.role.capitalize()}", "bold")
    # Every line is marked, so that a reply cannot pass for a verdict.
    say("\n".join(f"  | {line}" for line in text.split("\n")))
