"""The closing table."""

import shlex
from collections.abc import Iterator

from attrition._records import EndReason
from attrition.analysis.gates import GateResult
from attrition.analysis.metrics import Label, metric_sets
from attrition.analysis.summary import Summary
from attrition.cli.terminal import console, count, plain, print_json, print_table

END_WORDS = {
    EndReason.PATIENCE: "the user ran out of patience",
    EndReason.FINISHED: "finished",
    EndReason.TURN_CAP: "reached the turn cap",
    EndReason.END_OF_DIALOG: "reached the end of the dialog",
    EndReason.CONTEXT_WINDOW: "filled the context window",
    EndReason.CONTENT_FILTER: "hit a content filter",
    EndReason.ENDPOINT_ERROR: "endpoint error",
    EndReason.TARGET_ERROR: "the target crashed",
    EndReason.JUDGE_ERROR: "the judge gave no verdict",
    EndReason.PLUGIN_ERROR: "a plugin crashed",
    EndReason.SIMULATOR_ERROR: "Attrition crashed",
    EndReason.BUDGET: "budget spent",
    EndReason.INTERRUPTED: "interrupted or still running",
    EndReason.NOT_STARTED: "not started",
}
_INCOMPLETE_SHOWN = 5


def figure(value: float | None, label: Label) -> str:
    return "n/a" if value is None else f"{value:.1%}" if label.is_rate else f"{value:.1f}"


def print_summary(summary: Summary, as_json: bool, gates: GateResult | None = None) -> None:
    if as_json:
        print_json(
            summary.model_dump(mode="json") | ({} if gates is None else {"gates": gates.model_dump(mode="json")})
        )
        return
    out = console()
    heading = f"{summary.completed} of {summary.sessions} completed, {count(summary.turns, 'scored turn')}"
    out.print(plain(f"{summary.model or summary.run}: {heading}", "bold"), soft_wrap=True)
    fair = summary.metrics_with_witness
    rows = [
        [
            label.title,
            figure(summary.metrics[name], label),
            *([figure(fair.get(name), label)] if fair else []),
            label.meaning,
            name,
        ]
        for name, label in metric_sets(summary.kind)[0].labels.items()
    ]
    print_table(
        ["", "Result", *(["Solvable only"] if fair else []), "Meaning", "Metric"], rows, right=(1, 2)[: 1 + bool(fair)]
    )
    for line in _remarks(summary):
        out.print(plain(line), soft_wrap=True)


def _remarks(summary: Summary) -> Iterator[str]:
    yield "Sessions ended: " + "; ".join(f"{END_WORDS[end]}: {n}" for end, n in summary.end_reasons.items()) + "."
    if summary.censored:
        yield f"{count(summary.censored, 'session')} ended with patience left, so the turn counts are lower bounds."
    for session in summary.incomplete[:_INCOMPLETE_SHOWN]:
        yield f"Session {session.session} is left out: {END_WORDS[session.reason]}. {session.detail}".strip()
    if (more := summary.sessions - summary.completed - _INCOMPLETE_SHOWN) > 0:
        yield f"So are {more} more."
    if summary.refusals:
        yield f"Of {count(summary.failed_turns, 'failed turn')}, {summary.refusals} were refusals."
    if summary.truncated:
        yield f"Truncated at the token limit and checked as they were: {summary.truncated}. Raise --max-tokens."
    if summary.fallbacks:
        yield f"The template was sent on {count(summary.fallbacks, 'turn')}, because no paraphrase was faithful."
    if summary.turns_without_witness:
        turns = count(summary.turns_without_witness, "turn")
        yield f'{turns} had no witness, and may be impossible to pass. "Solvable only" leaves those out.'
    for role, usage in summary.usage.items():
        known = usage.input_tokens is not None
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out" if known else "tokens unknown"
        partly = f" ({usage.calls_without_usage} calls reported none)" if known and usage.calls_without_usage else ""
        cost = "" if usage.cost is None else f", cost {usage.cost:.4g}"
        yield f"{role.capitalize()}: {count(usage.calls, 'call')}, {tokens}{partly}{cost}."
    if summary.deviations:
        yield f"Not the standard protocol ({'; '.join(summary.deviations)})."
    yield from summary.notes
    if summary.kind != "eval":
        yield f"Read it: attrition show {shlex.quote(summary.run)}"
