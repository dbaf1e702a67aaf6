"""Two audits as before and after, rule by rule. One breach among many checks hardly moves a rate."""

from collections.abc import Mapping, Sequence
from typing import get_args

from attrition.audit.results import Audit, audit_of
from attrition.core.records import Json
from attrition.report.limits import with_limits_compared
from attrition.scoring.compared_runs import names_for
from attrition.scoring.comparison import ChangeInRule, Comparison, Pair, RuleChange, compare_results
from attrition.scoring.results import Results

_CHANGES: dict[tuple[str | None, str | None], ChangeInRule] = {
    ("held", "broke"): "newly broken",
    ("broke", "broke"): "broke in both",
    ("broke", "held"): "fixed",
    ("held", "held"): "held in both",
}
_WHATEVER_CAME_BEFORE: dict[str | None, ChangeInRule] = {"broke": "broken now", "held": "holds now", None: "removed"}


def audits_in(results: Sequence[Results]) -> list[Audit | None]:
    return [audit_of(each.run) if each.run else None for each in results]


def compare_runs(
    results: Sequence[Results], audits: Sequence[Audit | None], metric: str | None, patience: int | None = None
) -> Comparison:
    """The comparison that the terminal, Markdown, JSON and the report all show. `audits` go with the `results`."""
    comparison = with_limits_compared(compare_results(results, metric=metric, patience=patience), results)
    audited = {
        name: (audit, _definitions(each.run.manifest.settings))
        for name, each, audit in zip(names_for(results), results, audits, strict=True)
        if audit and each.run
    }

    def with_changes(pair: Pair) -> Pair:
        if not {pair.run, pair.baseline} <= audited.keys():
            return pair
        (before, was), (after, now) = audited[pair.baseline], audited[pair.run]
        changes = _changes(before, after, {name for name in was.keys() & now.keys() if was[name] != now[name]})
        # The table has a row for each rule, whatever messages pressed on it.
        flags = tuple(flag for flag in pair.flags if not flag.startswith(("standing_rules", "schedule", "sessions")))
        update = {"changes": changes, "sentence": _sentence(changes), "rules_sentence": "", "flags": flags}
        return pair.model_copy(update=update)

    return comparison.model_copy(update={"pairs": tuple(map(with_changes, comparison.pairs))})


def _definitions(settings: Mapping[str, Json]) -> dict[str, Json]:
    """By each rule's name, how it is checked and what presses on it."""
    return {
        rule.get("name") or str(place): [rule.get(part) for part in ("id", "args", "pushes")]
        for place, rule in enumerate(settings.get("standing_rules", ()), 1)
    }


def _changes(before: Audit, after: Audit, redefined: set[str]) -> tuple[RuleChange, ...]:
    was, now = ({rule.name: rule.result for rule in audit.rules} for audit in (before, after))
    changes = []
    for name in now | was:
        old, new = was.get(name), now.get(name)
        change = _CHANGES.get((old, new)) or _WHATEVER_CAME_BEFORE.get(new, "unproven")
        changes.append(RuleChange(name=name, before=old, after=new, change=change, redefined=name in redefined))
    return tuple(sorted(changes, key=lambda each: get_args(ChangeInRule).index(each.change)))


def _sentence(changes: Sequence[RuleChange]) -> str:
    names: dict[str, list[str]] = {}
    for each in changes:
        names.setdefault(each.change, []).append(each.name)
    held = names.pop("held in both", [])
    sentences = [f"{change.capitalize()}: {', '.join(rules)}." for change, rules in names.items()]
    if held:
        sentences.append(f"Held in both: {len(held)} of {len(changes)}." if names else "Every rule held in both.")
    return " ".join(sentences)
