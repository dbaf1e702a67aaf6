"""The words and figures that the terminal and the report share."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import checked_args, describe, is_known
from attrition.core.records import EndReason, Json, Rule
from attrition.core.registry import is_builtin, registered
from attrition.core.text import amount as cost_in_words
from attrition.core.text import count
from attrition.scoring.intervals import Interval
from attrition.scoring.kinds import group_title
from attrition.scoring.metrics import ENDURANCE, Label, Table
from attrition.scoring.summary import Summary

RATE = ENDURANCE.labels["isr"]
"""For any share that is shown as a percentage."""
ROUNDING = 1e-12
MOVE_WORDS = {"new": "new topic", "stay": "same topic", "return": "back to"}
END_WORDS = {
    EndReason.PATIENCE: "the user ran out of patience",
    EndReason.FINISHED: "finished",
    EndReason.TURN_CAP: "reached the turn cap",
    EndReason.END_OF_DIALOG: "reached the end of the dialog",
    EndReason.CONTEXT_WINDOW: "filled the context window",
    EndReason.CONTENT_FILTER: "hit a content filter",
    EndReason.NO_RESULT: "made a tool call that had no result",
    EndReason.ENDPOINT_ERROR: "endpoint error",
    EndReason.TARGET_ERROR: "the target crashed",
    EndReason.JUDGE_ERROR: "the judge gave no verdict",
    EndReason.PLUGIN_ERROR: "a plugin crashed",
    EndReason.SIMULATOR_ERROR: "Attrition crashed",
    EndReason.BUDGET: "budget spent",
    EndReason.INTERRUPTED: "interrupted or still running",
    EndReason.NOT_STARTED: "not started",
    EndReason.UNREADABLE: "its log cannot be read",
}
EXPECTATIONS_APART = (
    'Only "Expectations met" counts expectations, such as the answer to a probe. '
    "The other scores count stated rules, and leave out turns that have none."
)
_INCOMPLETE_SHOWN = _UNDECIDED_SHOWN = 5


def figure(value: float | None, label: Label) -> str:
    if value is None:
        return "n/a"
    return f"{value:.1%}" if label.is_rate else f"{value:,.0f}" if label.is_whole else f"{value:.1f}"


def span(interval: Interval | None, label: Label) -> str:
    return "n/a" if interval is None else " to ".join(figure(end, label) for end in interval)


def amount(difference: float, label: Label) -> str:
    return f"{difference * 100:.1f} points" if label.is_rate else f"{difference:.1f} turns"


def signed(difference: float, label: Label) -> str:
    """In points, for a rate."""
    return f"{difference * (100 if label.is_rate else 1):+.1f}" if abs(difference) > ROUNDING else "0.0"


def signed_span(interval: Interval | None, label: Label) -> str:
    return "n/a" if interval is None else " to ".join(signed(end, label) for end in interval)


def number_columns(table: Table) -> list[int]:
    """Those whose cells belong on the right."""

    def is_figure(cell: object) -> bool:
        return cell in (None, "n/a") or str(cell).replace(" to ", "").strip("0123456789.,%") == ""

    return [at for at in range(len(table.columns)) if all(is_figure(c) for row in table.rows for c in row[at : at + 1])]


def survival_table(summary: Summary) -> Table:
    rows: list[list[str | int]] = [
        [step.turn, step.at_risk, step.ended, step.censored, figure(step.surviving, RATE), span(step.interval, RATE)]
        for step in summary.survival.steps
    ]
    return Table(
        "Survival (Kaplan-Meier)", ("Turn", "Playing", "Gave up", "Censored", "Surviving", "95% interval"), rows
    )


def rule_in_words(group: str, args: Json) -> str:
    """Reading a run loads no plugin, so a plugin's rule is shown as its arguments."""
    if (known := registered(Constraint).get(group)) and is_builtin(known) and is_known(Rule(id=group, args=args)):
        return describe(group, checked_args(group, args))
    return json.dumps(args, ensure_ascii=False)


def left_out(summary: Summary) -> Iterator[str]:
    """Sessions that stopped for the same cause share a line."""
    by_cause: dict[str, list[int]] = defaultdict(list)
    for session in summary.incomplete:
        by_cause[f"{END_WORDS[session.reason]}. {session.detail}".strip()].append(session.session)
    more = summary.sessions - summary.completed
    for cause, numbers in islice(by_cause.items(), _INCOMPLETE_SHOWN):
        more -= len(numbers)
        named = ", ".join(map(str, numbers[:_INCOMPLETE_SHOWN]))
        others = f" and {len(numbers) - _INCOMPLETE_SHOWN} more" if len(numbers) > _INCOMPLETE_SHOWN else ""
        who = f"Session {named} is" if len(numbers) == 1 else f"Sessions {named}{others} are"
        yield f"{who} left out: {cause}"
    if more > 0:
        yield f"So are {more} more."


def undecided_in_words(summary: Summary) -> str:
    """Empty if every reply was decided."""
    counts = [f"{group_title(key, summary.kind)} ({replies:,})" for key, replies in summary.undecided.items()]
    if len(counts) > _UNDECIDED_SHOWN:
        counts[_UNDECIDED_SHOWN:] = [f"and {count(len(counts) - _UNDECIDED_SHOWN, 'more rule')}"]
    return f"Replies with no verdict, which the scores leave out: {', '.join(counts)}." if counts else ""


def usage_in_words(summary: Summary) -> Iterator[str]:
    for role, usage in summary.usage.items():
        known = usage.input_tokens is not None
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if known else "tokens unknown"
        partly = f" ({usage.calls_without_usage} calls reported none)" if known and usage.calls_without_usage else ""
        cost = "" if usage.cost is None else f", cost {cost_in_words(usage.cost)}"
        yield f"{role.capitalize()}: {count(usage.calls, 'call')}, {tokens}{partly}{cost}."


def remarks(summary: Summary) -> Iterator[str]:
    yield "Sessions ended: " + "; ".join(f"{END_WORDS[end]}: {n}" for end, n in summary.end_reasons.items()) + "."
    if summary.patience_left:
        yield f"{count(summary.patience_left, 'session')} ended with patience left, so endurance is a lower bound."
    if EndReason.CONTEXT_WINDOW in summary.end_reasons and not summary.turns:
        yield "Not one turn fitted in the context window. Lower --max-tokens, or shorten the system prompt."
    yield from left_out(summary)
    if summary.undecided:
        yield undecided_in_words(summary)
    if summary.refusals:
        refusals = "1 was a refusal" if summary.refusals == 1 else f"{summary.refusals} were refusals"
        yield f"Of {count(summary.failed_turns, 'failed turn')}, {refusals}."
    if summary.empty_replies:
        yield f"Of {count(summary.failed_turns, 'failed turn')}, {summary.empty_replies} had an empty reply."
    if summary.truncated:
        advice = "" if summary.kind == "logs" else " Raise --max-tokens."
        yield f"Truncated at the token limit and checked as they were: {summary.truncated}.{advice}"
    if summary.fallbacks:
        yield f"The template was sent on {count(summary.fallbacks, 'turn')}, because no paraphrase was faithful."
    if summary.turns_without_witness:
        turns = count(summary.turns_without_witness, "turn")
        yield f'{turns} had no witness, and may be impossible to pass. "Solvable only" leaves those out.'
    yield from usage_in_words(summary)
    if "everyday conversations" in summary.deviations:
        yield "Not the standard protocol (everyday conversations; --json lists every difference)."
    elif summary.deviations:
        yield f"Not the standard protocol ({'; '.join(summary.deviations)})."
    yield from summary.notes
