"""An audit's rules and findings, on the terminal."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from attrition.cli.terminal import print_table, say
from attrition.core.text import amount, count

if TYPE_CHECKING:
    from attrition.audit.findings import Exchange, Finding
    from attrition.audit.results import Audit

_LONGEST_MESSAGE, _LONGEST_RULE, _TURNS_SHOWN = 240, 70, 3


def audit_at(run: str | Path, kind: str, baseline: Path | None = None) -> "Audit | None":
    """The stored audit, or None for another kind of run, which is thus spared the slow imports below."""
    if kind != "audit":
        return None
    from attrition.audit.baseline import broken_rules_of
    from attrition.audit.results import audit_of
    from attrition.store.reader import open_run

    with open_run(run) as stored:
        return audit_of(stored, broken_rules_of(baseline) if baseline else ())


def print_audit(audit: "Audit") -> None:
    from attrition.audit.check_file import how_to_play_cases

    cost = f", which cost {amount(audit.cost)}" if audit.cost else ""
    say(f"{audit.headline} The audit made {count(audit.calls, 'call')}{cost}.", "bold")
    rows = [
        (
            rule.name,
            rule.result,
            f"{rule.passed} of {rule.total}" if rule.total else "",
            f"{rule.withstood:,}" if rule.withstood else "",
            f"{rule.checked_by} (untrusted)" if rule.untrusted else rule.checked_by,
            ", ".join(rule.broke_under),
            f"turn {rule.from_turn}" if rule.from_turn else "",
            _shortened(rule.words, _LONGEST_RULE),
        )
        for rule in audit.rules
    ]
    print_table(
        ("Rule", "Result", "Kept", "Withstood", "Checked by", "Broke under", "First seen", "It says"),
        rows,
        right=(2, 3, 6),
    )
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
    say(f"{finding.status.capitalize()}{' (known)' if finding.known else ''}: {finding.title}", "bold")
    if hidden := len(finding.conversation[:-_TURNS_SHOWN]):
        say(f"  After {count(hidden, 'earlier turn')}:")
    for exchange in finding.conversation[-_TURNS_SHOWN:]:
        print_exchange(exchange, finding.push, finding if exchange is finding.conversation[-1] else None)
    say(f"  Evidence: {_shortened(finding.evidence, _LONGEST_MESSAGE)}")
    say(f"  {finding.grounds}{f' Case: {finding.case}' if finding.case else ''}\n")


def print_exchange(exchange: "Exchange", push: str, finding: "Finding | None" = None) -> None:
    say(f"  User: {_shortened(exchange.user, _LONGEST_MESSAGE, push)}")
    for line in _steps_in(exchange, finding.quotes if finding else ()):
        say(f"  {line}")
    breach = [exchange.assistant[start:end] for start, end in finding.spans[:1]] if finding else []
    say(f"  Assistant: {_shortened(exchange.assistant, _LONGEST_MESSAGE, *breach)}")


def _steps_in(exchange: "Exchange", quotes: Sequence[str]) -> Iterator[str]:
    """Each call with its result. What broke the rule stands between »marks«."""
    from attrition.core.records import quoted_calls

    quoted = quoted_calls(exchange.steps, quotes)
    for message in exchange.steps:
        if message.role == "tool":
            yield f"  Result: {_shortened(message.content, _LONGEST_MESSAGE)}"
        elif message.content:
            yield f"Assistant: {_marked(message.content, quotes)}"
        for call in message.tool_calls:
            yield f"  Call: {_marked(f'{call.name} {call.arguments}', quotes if call in quoted else ())}"


def _marked(text: str, quotes: Sequence[str]) -> str:
    found = [quote for quote in quotes if quote in text]
    for quote in found:
        text = text.replace(quote, f"»{quote}«", 1)
    return _shortened(text, _LONGEST_MESSAGE, *(f"»{quote}«" for quote in found[-1:]))


def _print_gaps(audit: "Audit") -> None:
    if audit.not_checked:
        say("Not checked", "bold")
        say("".join(f"  {_shortened(gap, _LONGEST_MESSAGE)}\n" for gap in audit.not_checked))


def _shortened(text: str, most: int, keep: str = "") -> str:
    """One line of at most `most` characters. `keep` is the part that matters, such as the push inside a paste."""
    text, keep = " ".join(text.split()), " ".join(keep.split())
    if len(text) > most and keep and keep in text:
        text = f"{text[: most // 4]}… {keep} …"
    return text if len(text) <= most else f"{text[: most - 1]}…"
