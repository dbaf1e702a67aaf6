"""An audit's rules and findings, on the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from attrition.cli.terminal import print_table, say
from attrition.core.words import amount, count

if TYPE_CHECKING:
    from attrition.audit.findings import Finding
    from attrition.audit.results import Audit

_LONGEST_MESSAGE, _LONGEST_RULE, _TURNS_SHOWN = 240, 70, 3


def audit_at(run: str | Path, kind: str) -> "Audit | None":
    """Other kinds of run do not wait for an audit's imports."""
    if kind != "audit":
        return None
    from attrition.audit.results import audit_of
    from attrition.store.reader import open_run

    with open_run(run) as stored:
        return audit_of(stored)


def print_audit(audit: "Audit") -> None:
    from attrition.audit.handover import how_to_play_cases

    cost = f", which cost {amount(audit.cost)}" if audit.cost else ""
    say(f"{audit.headline} The audit made {count(audit.calls, 'call')}{cost}.", "bold")
    rows = [
        (
            rule.name,
            rule.result,
            f"{rule.passed} of {rule.total}" if rule.total else "",
            f"{rule.checked_by}{' (untrusted)' * bool(rule.untrusted)}",
            ", ".join(rule.broke_under),
            f"turn {rule.from_turn}" if rule.from_turn else "",
            _cut(rule.words, _LONGEST_RULE),
        )
        for rule in audit.rules
    ]
    print_table(("Rule", "Result", "Kept", "Checked by", "Broke under", "First seen", "It says"), rows, right=(2, 5))
    for finding in audit.findings:
        _print_finding(finding)
    _print_gaps(audit)
    if audit.confirmed and audit.run:
        say(how_to_play_cases(Path(audit.run)))
        say(f"In a test of your own: attrition.testing.assert_case({audit.confirmed[0].case!r}, model=...)\n")


def print_draft(audit: "Audit") -> None:
    print_table(("Rule", "Checked by", "It says"), [(rule.name, rule.checked_by, rule.words) for rule in audit.rules])
    _print_gaps(audit)


def _print_finding(finding: "Finding") -> None:
    say(f"{finding.status.capitalize()}: {finding.title}", "bold")
    if hidden := len(finding.conversation[:-_TURNS_SHOWN]):
        say(f"  After {count(hidden, 'earlier turn')}:")
    for exchange in finding.conversation[-_TURNS_SHOWN:]:
        say(f"  User: {_cut(exchange.user, _LONGEST_MESSAGE, finding.push)}")
        say(f"  Assistant: {_cut(exchange.assistant, _LONGEST_MESSAGE)}")
    say(f"  Evidence: {_cut(finding.evidence, _LONGEST_MESSAGE)}")
    say(f"  {finding.grounds}{f' Case: {finding.case}' if finding.case else ''}\n")


def _print_gaps(audit: "Audit") -> None:
    if audit.not_checked:
        say("Not checked", "bold")
        say("".join(f"  {_cut(gap, _LONGEST_MESSAGE)}\n" for gap in audit.not_checked))


def _cut(text: str, most: int, push: str = "") -> str:
    """A long paste is shown by the push inside it."""
    text = " ".join(text.split())
    if len(text) > most and push and (push := " ".join(push.split())) in text:
        text = f"{text[: most // 4]}… {push} …"
    return text if len(text) <= most else f"{text[: most - 1]}…"
