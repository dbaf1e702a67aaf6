"""What the page says about each run."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from attrition.audit.results import Audit, audit_of
from attrition.core.records import Json
from attrition.core.words import count
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.diagnosis.weaknesses import Weakness, find_weaknesses
from attrition.report.transcripts import commands
from attrition.scenarios.glossary import Glossary
from attrition.scenarios.kinds import Kind, kind_of
from attrition.scoring.comparison import Comparison, Standing
from attrition.scoring.kinds import labels_of
from attrition.scoring.metrics import Table
from attrition.scoring.naming import group_title
from attrition.scoring.results import Results
from attrition.scoring.wording import EXPECTATIONS_APART, figure, span

# Only these are shown: a report is made to be passed on, and endpoints' addresses and headers are no part of a result.
_SETTINGS = ("preset", "seed", "patience", "max_turns", "behaviours", "languages", "tools", "format", "task")
_SAMPLING = ("temperature", "max_tokens")


@dataclass(frozen=True)
class Reported:
    results: Results
    standing: Standing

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
    def audit(self) -> Audit | None:
        return audit_of(self.results.run) if self.results.run else None

    def title_of(self, group: str) -> str:
        return group_title(group, self.standing.kind)

    @cached_property
    def failed_groups(self) -> Counter[str]:
        return Counter(failure.subject for failure in self.failures)

    @cached_property
    def failures(self) -> list[Failure]:
        return diagnose_sessions(self.results.sessions())

    @cached_property
    def causes(self) -> Counter[Cause]:
        if self.audit:  # It knows what pressed on a rule, which the record of a lapse would call forgetting.
            return Counter()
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
        if summary.truncated:
            yield f"The token limit cut off the reply on {count(summary.truncated, 'turn')}."
        if summary.turns_without_witness:
            yield f"{count(summary.turns_without_witness, 'turn')} had no witness, and may be impossible to pass."
        yield from summary.notes

    def headline(self, metric: str) -> str:
        summary, label = self.standing.summary, labels_of(self.standing.kind)[metric]
        if summary.metrics[metric] is None:
            return f"{label.title} is undefined in this run." if summary.turns else "Nothing was scored."
        interval = summary.intervals[metric]
        noise = f" (95% interval {span(interval, label)})" if interval else ""
        score = figure(summary.metrics[metric], label)
        return f"{label.title}: {score}{noise} over {count(summary.completed, 'session')}."

    @property
    def findings(self) -> str:
        summary = self.standing.summary
        sentences = [summary.recall.sentence] if summary.recall else []
        if summary.survival.median is not None and summary.completed > 1:
            sentences.append(f"Half of the users have given up by turn {summary.survival.median}.")
        if self.causes and (groups := summary.breakdowns["group"]) and not self.kind.slips:
            if (weakest := groups[0]).rate < 1:
                name = self.title_of(str(weakest.key))
                sentences.append(f"Met least often: {name}, in {weakest.passed:,} of {count(weakest.total, 'check')}.")
            sentences.append(f"Commonest cause of failure: {self.causes.most_common(1)[0][0].label}.")
        elif self.kind.slips and self.failed_groups:
            ((slip, times),) = self.failed_groups.most_common(1)
            sentences.append(f"Commonest violation: {self.title_of(slip)}, {count(times, 'time')}.")
        return " ".join(sentences)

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
        return {
            "name": self.name,
            "groups": {group: self.title_of(group) for group in sorted(groups | self.failed_groups.keys())},
            # Such a session opens with small talk, and has few failures to find.
            "opensAtFailure": not self.kind.turns_line_up,
            "patience": manifest.settings.get("patience") if manifest else None,
            "systemPrompt": manifest.settings.get("system_prompt") if manifest else "",
            "paired": [run.name for run in runs if {self.name, run.name} in pairs],
            "fork": fork,
            "commands": commands(self.results),
        }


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
