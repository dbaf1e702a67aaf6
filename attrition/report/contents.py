"""What the page says about each run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from attrition.audit.repair.results import Repair, repair_of
from attrition.audit.results import Audit, AuditedRule
from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import checked_args
from attrition.constraints.judged import Sentence
from attrition.core.errors import InputError
from attrition.core.records import EXPECT, STANDING, Json
from attrition.core.registry import find
from attrition.core.text import count
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.diagnosis.weaknesses import Weakness, find_weaknesses
from attrition.memory.abilities import measured_in
from attrition.report.transcripts import commands
from attrition.scenarios.glossary import Glossary
from attrition.scenarios.kinds import Kind, kind_of
from attrition.scoring.comparison import Comparison, Standing
from attrition.scoring.kinds import group_title, has_rule_stacks, labels_of
from attrition.scoring.metrics import Table
from attrition.scoring.results import Results
from attrition.scoring.wording import EXPECTATIONS_APART, figure, rule_in_words, span, undecided_in_words

# Only these are shown: a report is made to be passed on, and endpoints' addresses and headers are no part of a result.
_SETTINGS = ("preset", "seed", "patience", "max_turns", "behaviours", "languages", "tools", "format", "task")
_SAMPLING = ("temperature", "max_tokens")


@dataclass(frozen=True)
class StandingRuleRow:
    key: str
    name: str
    words: str
    passed: int
    total: int
    undecided: int


@dataclass(frozen=True)
class Reported:
    results: Results
    standing: Standing
    audit: Audit | None

    @property
    def name(self) -> str:
        return self.standing.name

    @property
    def kind(self) -> type[Kind]:
        return kind_of(self.results)

    @cached_property
    def glossary(self) -> Glossary:
        return self.kind.Words(self.results)

    @cached_property
    def repair(self) -> Repair | None:
        return repair_of(self.results.run) if self.results.run else None

    def audited(self, name: str) -> AuditedRule | None:
        return next((rule for rule in self.audit.rules if rule.name == name), None) if self.audit else None

    @property
    def other_gaps(self) -> list[str]:
        """What an audit did not check, other than what stands beside each rule."""
        if self.audit is None:
            return []
        beside_rules = {f"{rule.name}: {gap}" for rule in self.audit.rules for gap in rule.gaps}
        return [gap for gap in self.audit.not_checked if gap not in beside_rules]

    @cached_property
    def standing_rules(self) -> list[StandingRuleRow]:
        """Those that were broken most come first, and then those with most replies undecided."""
        summary, rows = self.standing.summary, []
        rates = {row.key: (row.passed, row.total) for row in summary.breakdowns["rule"]}
        entries = self.results.run.manifest.settings.get("standing_rules", ()) if self.results.run else ()
        for place, entry in enumerate(entries, 1):
            name = entry.get("name") or str(place)
            key, (passed, total) = f"{STANDING}{name}", rates.get(name, (0, 0))
            words = entry.get("source") or _in_words(entry["id"], entry.get("args"))
            rows.append(StandingRuleRow(key, self.title_of(key), words, passed, total, summary.undecided.get(key, 0)))
        return sorted(rows, key=lambda row: (row.passed - row.total, -row.undecided))

    def title_of(self, group: str) -> str:
        return group_title(group, self.standing.kind)

    @cached_property
    def failed_groups(self) -> Counter[str]:
        return Counter(failure.subject for failure in self.failures)

    @cached_property
    def sessions_failing(self) -> Counter[str]:
        return Counter(subject for subject, _ in {(failure.subject, failure.session) for failure in self.failures})

    @cached_property
    def failures(self) -> list[Failure]:
        return diagnose_sessions(self.results.sessions(), explain_standing=has_rule_stacks(self.results.kind))

    @cached_property
    def causes(self) -> Counter[Cause]:
        return Counter(failure.cause for failure in self.failures if failure.cause != Cause.UNEXPLAINED)

    @cached_property
    def weaknesses(self) -> list[Weakness]:
        return [weakness for weakness in find_weaknesses(self.failures) if weakness.cause != Cause.UNEXPLAINED]

    @property
    def tables(self) -> Sequence[Table]:
        return [self.glossary.table(each) for each in self.standing.summary.tables]

    def groups_in(self, table: Table) -> dict[str, str]:
        """By the words in its first column, the groups whose failures the table can lead to."""
        named = {row[0] for row in table.rows}
        slips = {self.title_of(slip): slip for slip in self.kind.slips if slip in self.failed_groups}
        return {title: slip for title, slip in slips.items() if title in named}

    def caveats(self) -> Iterator[str]:
        summary = self.standing.summary
        yield from (f"{flag[:1].upper()}{flag[1:]}." for flag in self.standing.flags)
        if summary.metrics["expected"] is not None:
            yield EXPECTATIONS_APART
        if summary.undecided:
            yield undecided_in_words(summary)
        if summary.truncated:
            yield f"The token limit cut off the reply on {count(summary.truncated, 'turn')}."
        if summary.turns_without_witness:
            yield f"{count(summary.turns_without_witness, 'turn')} had no witness, and may be impossible to pass."
        yield from summary.notes

    def headlines(self, metric: str) -> Iterator[str]:
        """The pass rate leaves out the answers to probes, so where there are any they lead."""
        if limits := self.results.run and measured_in(self.results.run):
            yield from (limit.sentence for limit in limits)
            return
        probes = self.standing.summary.breakdowns["behaviour"]
        if probes and metric == "isr":
            failed, total = sum(row.total - row.passed for row in probes), sum(row.total for row in probes)
            yield f"{self._headline('expected')} The assistant got {failed:,} of {count(total, 'answer')} wrong."
        yield self._headline(metric)

    def _headline(self, metric: str) -> str:
        summary, label = self.standing.summary, labels_of(self.standing.kind)[metric]
        if summary.metrics[metric] is None:
            return f"{label.title} is undefined in this run." if summary.turns else "Nothing was scored."
        interval = summary.intervals[metric]
        noise = f" (95% interval {span(interval, label)})" if interval else ""
        score = figure(summary.metrics[metric], label)
        only_rules = " on stated rules" if metric == "isr" and summary.breakdowns["behaviour"] else ""
        return f"{label.title}{only_rules}: {score}{noise} over {count(summary.completed, 'session')}."

    @property
    def findings(self) -> str:
        summary = self.standing.summary
        sentences = [summary.recall.sentence] if summary.recall else []
        if summary.survival.median is not None and summary.completed > 1:
            sentences.append(f"Half of the users have given up by turn {summary.survival.median}.")
        if self.kind.slips and self.failed_groups:
            ((slip, times),) = self.failed_groups.most_common(1)
            sentences.append(f"Commonest violation: {self.title_of(slip)}, {count(times, 'time')}.")
        elif has_rule_stacks(summary.kind) or self.standing_rules:
            sentences += self._weakest()
        return " ".join(sentences)

    def _weakest(self) -> Iterator[str]:
        breakdowns = self.standing.summary.breakdowns
        prefixes = {"rule": STANDING, "behaviour": EXPECT, "group": ""}
        rates = {f"{prefix}{row.key}": row for name, prefix in prefixes.items() for row in breakdowns[name]}
        if failing := [subject for subject in rates if subject in self.failed_groups]:
            subject = min(failing, key=lambda subject: rates[subject].rate)
            row = rates[subject]
            yield f"Met least often: {self.title_of(subject)}, in {row.passed:,} of {count(row.total, 'check')}."
        if self.causes and has_rule_stacks(self.results.kind):
            yield f"Commonest cause of failure: {self.causes.most_common(1)[0][0].label}."

    def facts(self) -> Iterator[tuple[str, str]]:
        if self.results.run is None:
            yield from (("Kind", "EvolIF eval folder"), ("Folder", str(self.results.path)))
            return
        manifest = self.results.run.manifest
        settings = manifest.settings
        facts: dict[str, Json] = {
            "model": manifest.model,
            "kind": manifest.kind.replace("_", " "),
            "folder": str(self.results.path),
            "started": manifest.created.replace("T", " ").replace("+00:00", " UTC"),
            **{name: settings.get(name) for name in _SETTINGS},
            "groups": [self.title_of(group) for group in settings.get("groups") or ()],
            **{name: settings.get("assistant", {}).get(name) for name in _SAMPLING},
            **{f"{role} model": settings.get(role, {}).get("model") for role in ("user", "judge")},
            "plugins": [plugin.name for plugin in manifest.plugins],
            "forked from": [f"{each.name} at turn {each.turn}" for each in reversed(manifest.lineage)],
            "system prompt": settings.get("system_prompt"),
            "made by": f"Attrition {manifest.version}, checkers version {manifest.checkers}",
        }
        for name, value in facts.items():
            text = ", ".join(map(str, value)) if isinstance(value, list | dict) else str(value)
            if text and value is not None:
                yield name.replace("_", " ").capitalize(), text

    def for_script(self, runs: Sequence["Reported"], comparison: Comparison) -> dict[str, Json]:
        manifest = self.results.run.manifest if self.results.run else None
        fork = None
        if manifest and manifest.lineage:
            ancestor = manifest.lineage[-1]
            ids = {run.results.run.manifest.run_id: run.name for run in runs if run.results.run}
            fork = {"name": ancestor.name, "turn": ancestor.turn, "parent": ids.get(ancestor.run_id)}
        pairs = [{p.run, p.baseline} for p in comparison.pairs if p.paired and self.kind.turns_line_up]
        groups = {str(rate.key) for rate in self.standing.summary.breakdowns["group"]}
        groups |= {rule.key for rule in self.standing_rules}
        return {
            "name": self.name,
            "groups": {group: self.title_of(group) for group in sorted(groups | self.failed_groups.keys())},
            # Such a session opens with small talk, and has few failures to find.
            "opensAtFailure": not self.kind.turns_line_up or bool(self.audit) or self.kind.replies_are_given,
            "patience": manifest.settings.get("patience") if manifest else None,
            "systemPrompt": manifest.settings.get("system_prompt") if manifest else "",
            "paired": [run.name for run in runs if {self.name, run.name} in pairs],
            "fork": fork,
            "commands": commands(self.results),
            "callsNeeded": self.audit and self.audit.calls_needed,
        }


def _in_words(group: str, args: Json) -> str:
    if (known := find(Constraint, group)) and issubclass(known, Sentence):
        return str(args)
    # A scenario may give arguments in a short form, and wordings take the full one.
    with suppress(InputError):
        args = checked_args(group, args)
    words = rule_in_words(group, args)
    return f"{words[:1].upper()}{words[1:]}"


def caveats_of(runs: Sequence[Reported]) -> dict[str, list[str]]:
    """Each once, with the runs that it is true of."""
    found: dict[str, list[str]] = {}
    for run in runs:
        for caveat in dict.fromkeys(run.caveats()):
            found.setdefault(caveat, []).append(run.name)
    return found


def failed_groups(runs: Sequence[Reported]) -> dict[str, str]:
    """Kinds of run may use one id for different things, so it can have two titles."""
    titles: dict[str, dict[str, None]] = defaultdict(dict)
    for run in runs:
        for group in run.failed_groups:
            titles[group][run.title_of(group)] = None
    return dict(sorted(((group, " or ".join(names)) for group, names in titles.items()), key=lambda item: item[::-1]))
