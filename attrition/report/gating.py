"""Holding a run to its gates, and writing the result for CI."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from attrition.audit.baseline import broken_rules_of
from attrition.audit.kind import Auditing
from attrition.audit.results import Audit, audit_of
from attrition.constraints.base import Constraint
from attrition.core.errors import InputError
from attrition.core.records import Json
from attrition.core.registry import find
from attrition.report.audit_gates import rule_checks, unless_untested
from attrition.report.junit import junit_xml
from attrition.runner.opening import open_results
from attrition.scenarios.kinds import load_kinds
from attrition.scenarios.logs.kind import Logs
from attrition.scoring.comparability import setting_contrasts
from attrition.scoring.compared_runs import compared_runs
from attrition.scoring.comparison import known_label
from attrition.scoring.gates import (
    RULE,
    GateCheck,
    GateResult,
    Gates,
    baseline_check,
    check_amount,
    check_rule_names,
    completeness,
    floor_check,
    rule_floor_check,
    unless_incomplete,
)
from attrition.scoring.kinds import labels_of, same_family, scoring_of
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary
from attrition.scoring.undecided import bounding_values
from attrition.scoring.wording import RATE
from attrition.store.schema import DATABASE


def check_gates(gates: Gates, kind: str, settings: Mapping[str, Json] | None = None) -> None:
    """Refuse what is wrong whatever the result, so that a slip costs no calls. `settings` are the coming run's."""
    load_kinds(kind)
    labels = labels_of(kind)
    for name, floor in gates.fail_under.items():
        label = RATE if name.startswith(RULE) else known_label(name, labels, "--fail-under")
        check_amount(floor, label, f"--fail-under {name}")
    own = scoring_of(kind).own_rules
    if settings and (settings.get("standing_rules") or not own):
        check_rule_names(gates, (*_rule_names(settings), *own))
    if settings and settings.get("skip_judged") and kind in (Logs.id, Auditing.id):
        _check_none_is_skipped(gates, settings)
    if gates.baseline is None and (gates.metric or gates.margin is not None):
        raise InputError("--metric and --margin are for a gate against a baseline; give --baseline RUN")
    label = known_label(gates.metric or "isr", labels, "--metric")
    if gates.margin is not None:
        check_amount(gates.margin, label, "--margin")
    if gates.baseline and kind == Auditing.id and gates.metric is None and gates.margin is None:
        broken_rules_of(gates.baseline)
    elif gates.baseline:
        _check_baseline(gates.baseline, kind, settings or {})
    if gates.junit:
        _check_writable(gates.junit)


def _rule_names(settings: Mapping[str, Json]) -> list[str]:
    return [rule.get("name") or str(place) for place, rule in enumerate(settings.get("standing_rules", ()), 1)]


def _check_none_is_skipped(gates: Gates, settings: Mapping[str, Json]) -> None:
    gated = {name.lower() for name in gates.fail_under}
    for name, rule in zip(_rule_names(settings), settings.get("standing_rules", ()), strict=True):
        if f"{RULE}{name}".lower() in gated and (group := find(Constraint, rule["id"])) and group.judged:
            raise InputError(
                f"--fail-under: the rule {name!r} needs a judge, and --skip-judged leaves it out. "
                "Give --judge-model in place of --skip-judged, or drop that gate."
            )


def _check_baseline(path: Path, kind: str, settings: Mapping[str, Json]) -> None:
    with open_results(path) as results:
        manifest, ends = results.run.manifest if results.run else None, results.ends().values()
        if any(scoring_of(each).aimed for each in (results.kind, kind, settings.get("strategy")) if each):
            raise InputError("--baseline: a hunt chooses its own messages, so it cannot be paired")
        if manifest and manifest.lineage:
            raise InputError(f"--baseline: {path} is a fork of one session, so it cannot be paired")
        if not same_family(kind, results.kind):
            raise InputError(f"--baseline: {path} is another kind of run ({results.kind}), so it cannot be paired")
    if (completed := sum(end.complete for end in ends)) < len(ends):
        raise InputError(f"--baseline: {path} is incomplete ({completed} of {len(ends)} completed); finish it first")
    if manifest and not settings.get("dialogs"):
        coming = {name: settings[name] for name in scoring_of(manifest.kind).shaped_by if name in settings}
        if contrast := next(setting_contrasts(coming, manifest.settings), None):
            raise InputError(f"--baseline: this run would not be sent the same messages as {path} ({contrast})")


def _check_writable(file: Path) -> None:
    if file.name == DATABASE:
        raise InputError(f"--junit: cannot write {file}: a file of that name holds a run")
    try:
        nearest = next(path for path in (file, *file.absolute().parents) if path.exists())
    except OSError as error:
        raise InputError(f"--junit: cannot write {file}: {error.strerror}") from None
    if nearest.is_dir() == (nearest == file):
        raise InputError(f"--junit: cannot write {file}: {nearest} is {'' if nearest == file else 'not '}a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"--junit: cannot write {file}: permission denied")


def apply_gates(summary: Summary, gates: Gates, patience: int | None = None) -> GateResult:
    """For gates that `check_gates` has accepted. An audit with no other gate is held to its rules."""
    with open_results(summary.run) as results:
        known = broken_rules_of(gates.baseline) if gates.baseline and results.kind == Auditing.id else ()
        audit = audit_of(results.run, known) if results.run else None
        checks = [*_floor_checks(results, summary, gates, patience, audit)]
        # An audit is held to its baseline rule by rule, unless a metric is asked for.
        by_rule = audit is not None and gates.metric is None and gates.margin is None
        if gates.baseline and not by_rule:
            with open_results(gates.baseline) as theirs:
                run, baseline = compared_runs((results, theirs), ("This run", "the baseline"), patience)
                checks.append(unless_untested(baseline_check(run, baseline, gates.metric, gates.margin), audit))
    checks = [completeness(summary), *(unless_incomplete(check, summary) for check in checks)]
    rules = rule_checks(audit) if audit else []
    if (gates.baseline and by_rule) or not (gates.fail_under or gates.baseline):
        checks += [check for check in rules if check.outcome != "skipped"]
    result = GateResult(passed=all(check.passed for check in checks), checks=tuple(checks), warnings=summary.warnings)
    if gates.junit:
        try:
            gates.junit.parent.mkdir(parents=True, exist_ok=True)
            gates.junit.write_bytes(junit_xml(summary, result, rules))
        except OSError as error:
            raise InputError(f"--junit: cannot write {gates.junit}: {error.strerror}") from None
    return result


def _floor_checks(
    results: Results, summary: Summary, gates: Gates, patience: int | None, audit: Audit | None
) -> Iterator[GateCheck]:
    named = _rule_names(results.run.manifest.settings) if results.run else []
    named += [rule.name for rule in audit.rules] if audit else []
    check_rule_names(gates, (*named, *(str(row.key) for row in summary.breakdowns["rule"])))
    bounds = []
    if summary.undecided and not all(name.startswith(RULE) for name in gates.fail_under):
        bounds = [bounding_values(results, patience, passed) for passed in (False, True)]
    for name, floor in gates.fail_under.items():
        if name.startswith(RULE):
            rule = name.removeprefix(RULE)
            yield unless_untested(rule_floor_check(summary, rule, floor), audit, rule)
        else:
            yield unless_untested(floor_check(summary, name, floor, bounds), audit)
