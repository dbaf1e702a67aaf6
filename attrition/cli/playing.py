"""What every command that plays a run does around the library call."""

import shlex
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import typer

import attrition
from attrition.cli.findings import audit_at
from attrition.cli.flags import options_from
from attrition.cli.gating import GATE_FAILED, INCOMPLETE, split_gates
from attrition.cli.limits import limits_at
from attrition.cli.progress import showing_progress
from attrition.cli.repairs import repair_at
from attrition.cli.terminal import keeping_output_clean, print_json, tell
from attrition.core.errors import InputError
from attrition.core.garbage import freeze_loaded_objects
from attrition.core.text import amount, count


def play(
    start: Callable[..., "attrition.Summary"],
    out: Path | None,
    flags: Mapping[str, Any],
    as_json: bool,
    kind: str,
    scenario: Path | None = None,
    tables: Iterable[str] = (),
) -> None:
    """Call `start(out=..., on_progress=..., **options)`, print the result, and exit as the interface says.

    `kind` is that of the run to come, whose metrics the gates may name. `scenario` is its file, if it has one.
    """
    import_module("attrition.runner.launching")
    freeze_loaded_objects()
    from attrition.cli.closing import conclude
    from attrition.report.gating import check_gates
    from attrition.runner.folders import new_run_folder
    from attrition.store.reader import is_run

    gates, flags = split_gates(flags)
    out = out or new_run_folder()
    existed, plugins = is_run(out), flags.get("plugins") or ()
    foreseeable = gates.asked and not existed and (scenario is None or scenario.is_file())
    check_gates(gates, kind, _settings(kind, scenario, flags) if foreseeable else None)
    if gates.baseline and "baseline" in signature(start).parameters:
        start = partial(start, baseline=gates.baseline)
    try:
        with showing_progress() as on_progress:
            summary = start(out=out, on_progress=on_progress, **options_from(flags))
    except KeyboardInterrupt:
        tell("Interrupted.")
        if not is_run(out):
            raise typer.Exit(INCOMPLETE) from None
        summary = attrition.score(out)
    except InputError as error:
        if is_run(out) and not existed:
            raise InputError(
                f"{error}\nNothing is lost. Other settings need a new run; for a model, address or key, "
                f"add the corrected flag to: {resume_command(out, plugins)}"
            ) from None
        raise
    code = conclude(summary, gates, as_json, tables)
    if repair := repair_at(out, summary.kind):
        raise typer.Exit(_end_repair(repair, summary.stopped, plugins) or code)
    if not (summary.complete or summary.resumable):
        tell(f"{summary.completed} of {summary.sessions} conversations were checked. --json lists the others.")
        raise typer.Exit(INCOMPLETE)
    audit = audit_at(out, summary.kind, gates.baseline)
    if not (summary.complete and (audit is None or audit.complete)):
        causes = (summary.stopped, *(session.detail for session in summary.incomplete))
        if cause := next(filter(None, causes), None):
            tell(cause)
        needed = audit and audit.calls_needed
        command = resume_command(out, plugins) + (f" --max-calls {needed}" if needed else _higher_budget(out))
        done = "The findings are not all tried yet" if summary.complete and summary.sessions else ""
        tell(
            f"{done or f'{summary.completed} of {summary.sessions} completed'}, and all is saved. To finish: {command}"
        )
        code = INCOMPLETE
    elif audit and audit.unproven and not audit.new_findings:
        names = ", ".join(rule.name for rule in audit.unproven)
        tell(f"This is no all-clear, since these rules were not shown to hold: {names}.")
        code = code or INCOMPLETE
    elif (limits := limits_at(out, summary.kind)) and limits.inconclusive:
        tell(f"The replies did not settle these, and another --seed may: {', '.join(limits.inconclusive)}.")
        code = code or INCOMPLETE
    if audit and audit.new_findings:
        code = GATE_FAILED
    if code:
        raise typer.Exit(code)


def _end_repair(repair: "attrition.Repair", stopped: str, plugins: Iterable[str]) -> int:
    """Say how to finish it, and give its exit code."""
    if not repair.complete:
        out = Path(repair.run)
        # A try is not begun if it needs more calls than are left.
        more = _higher_budget(out) or (" --max-calls MORE" if "calls are used" in stopped else "")
        tell(f"{stopped}\nAll is saved. To finish: {resume_command(out, plugins)}{more}".lstrip())
    return GATE_FAILED if repair.has_broken_rules else 0 if repair.is_whole else INCOMPLETE


def show_estimate(estimate: Callable[..., "attrition.Estimate"], flags: Mapping[str, Any], as_json: bool) -> None:
    """For --dry-run: call `estimate(**options)` and print the result. There is no run for a gate to judge."""
    with keeping_output_clean():
        found = estimate(**options_from(split_gates(flags)[1]))
    if as_json:
        print_json(found)
    else:
        calls, cost = count(found.calls, "call"), "unknown" if found.cost is None else amount(found.cost)
        tokens = f"{found.input_tokens:,} tokens in, {found.output_tokens:,} out"
        print(f"If every session plays to its end: about {calls}, {tokens}, cost {cost}.", flush=True)
    for assumption in found.assumptions:
        tell(assumption)


def _settings(kind: str, scenario: Path | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the run to come, if they can show that a gate is wrong or that it will differ from a baseline."""
    from attrition.core.files import read_document
    from attrition.scenarios.kinds import kind_named
    from attrition.scenarios.layering import layer

    if not (coming := kind_named(kind)).shaped_by and not coming.replies_are_given:
        return {}
    document = read_document(scenario) if scenario else None
    settings = layer(coming.Settings, document, options_from({**flags, "trust": None}))
    # Logs take only the rules from a scenario, which may be one that `run` plays.
    return settings.model_dump(mode="json", include=None if coming.shaped_by else {"standing_rules", "skip_judged"})


def _higher_budget(run: Path) -> str:
    from attrition.runner.ledger import limits_left
    from attrition.runner.stored_plans import stored_settings

    with attrition.open_run(run) as stored:
        spent = limits_left(stored, stored_settings(stored, stored.manifest.settings)).spent_budget()
    return f" {spent[0]} MORE" if spent else ""


def kind_of(run: Path) -> str:
    with attrition.open_run(run) as stored:
        return stored.manifest.kind


def resume_command(run: Path, typed_plugins: Iterable[str] = ()) -> str:
    """A run may know a plugin only by its file's name, so a path that was just typed is used in its place."""
    from attrition.core.paths import shareable

    typed = {shareable(spec): str(spec) for spec in typed_plugins}
    with attrition.open_run(run) as stored:
        plugins = [word for each in stored.manifest.plugins for word in ("--plugin", typed.get(each.spec, each.spec))]
    return shlex.join(["attrition", "resume", str(run), *plugins])
