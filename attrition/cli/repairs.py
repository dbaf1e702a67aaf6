"""A repair's result, on the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING

from attrition.cli.findings import print_exchange
from attrition.cli.terminal import print_table, say
from attrition.core.text import amount, count

if TYPE_CHECKING:
    from attrition.audit.repair.results import Repair

_DIFF_STYLES = {"+": "green", "-": "red"}


def repair_at(run: str | Path, kind: str) -> "Repair | None":
    """Other kinds of run do not wait for a repair's imports."""
    if kind != "repair":
        return None
    from attrition.audit.repair.results import repair_of
    from attrition.store.reader import open_run

    with open_run(run) as stored:
        return repair_of(stored)


def print_repair(repair: "Repair") -> None:
    cost = f", which cost {amount(repair.cost)}" if repair.cost else ""
    say(
        f"{repair.headline} It tried {count(repair.edits_tried, 'edit')} in {count(repair.calls, 'call')}{cost}.",
        "bold",
    )
    print_table(("Rule", "Result", "Evidence"), [(rule.name, rule.result, rule.reason) for rule in repair.rules])
    for rule in repair.rules:
        if rule.breach:
            say(f"{rule.name}, with the new prompt (session {rule.breach.session}):", "bold")
            print_exchange(rule.breach.exchange, rule.breach.push)
            say(f"  Evidence: {rule.breach.evidence}")
            say(f"  {rule.guard}\n" if rule.guard else "")
    if repair.unproved_diff:
        say("These results are for an edit that is not proved:", "bold")
    for line in (repair.diff or repair.unproved_diff or "").splitlines():
        say(line, _DIFF_STYLES.get(line[:1], ""))
    if repair.prompt:
        say(f"\nThe new prompt is in {repair.prompt}. Your own file is unchanged.")
