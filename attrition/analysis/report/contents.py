"""What the page says about each run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from attrition._records import Json
from attrition._words import count
from attrition.analysis.comparison import Comparison, Standing
from attrition.analysis.diagnosis import Cause, Failure, diagnose_sessions
from attrition.analysis.metrics import Table, labels_of
from attrition.analysis.report.charts import group_words
from attrition.analysis.report.transcripts import commands
from attrition.analysis.results import Results
from attrition.analysis.weaknesses import Weakness, find_weaknesses
from attrition.analysis.wording import figure, span

# Only these are shown: a report is made to be passed on, and endpoints' addresses and headers are no part of a result.
_SETTINGS = ("preset", "seed", "patience", "max_turns", "groups", "behaviours", "languages", "tools", "format", "task")
_SAMPLING = ("temperature", "max_tokens")


@dataclass(frozen=True)
class Reported:
    results: Results
    standing: Standing

    @property
    def name(self) -> str:
        return self.standing.name

    @cached_property
    def failures(self) -> list[Failure]:
        return diagnose_sessions(self.results.sessions())

    @cached_property
    def causes(self) -> Counter[Cause]:
        return Counter(failure.cause for failure in self.failures if failure.cause != Cause.UNEXPLAINED)

    @cached_property
    def weaknesses(self) -> list[Weakness]:
        return [weakness for weakness in find_weaknesses(self.failures) if weakness.cause != Cause.UNEXPLAINED]

    @property
    def tables(self) -> Sequence[Table]:
        # An adaptive run's table is its weaknesses, which every run gets here, with links.
        return () if self.standing.kind == "adaptive" else self.standing.summary.tables

    @property
    def warnings(self) -> Iterator[str]:
        """What a reader must know before trusting any figure."""
        standing = self.standing
        if left_out := standing.sessions - standing.completed:
            yield f"is incomplete. The scores leave out {left_out:,} of its {count(standing.sessions, 'session')}."
        if standing.kind == "adaptive":
            yield "is adaptive. Its messages were chosen to find weaknesses, so its scores are not ranked."

    def caveats(self) -> Iterator[str]:
        summary = self.standing.summary
        yield from (f"{flag[:1].upper()}{flag[1:]}." for flag in self.standing.flags)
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
        summary, sentences = self.standing.summary, []
        if summary.survival.median is not None and summary.completed > 1:
            sentences.append(f"Half of the users have given up by turn {summary.survival.median}.")
        if self.causes and (groups := summary.breakdowns["group"]) and summary.kind != "procedures":
            weakest = groups[0]
            name = group_words(str(weakest.key)).lower()
            sentences += [f"Met least often: {name} ({weakest.passed:,} of {weakest.total:,})."] * (weakest.rate < 1)
            sentences.append(f"Commonest cause of failure: {self.causes.most_common(1)[0][0].label}.")
        return " ".join(sentences)

    def facts(self) -> Iterator[tuple[str, str]]:
        if self.results.run is None:
            yield from (("Kind", "EvolIF eval folder"), ("Folder", str(self.results.path)))
            return
        manifest = self.results.run.manifest
        settings = manifest.settings
        facts: dict[str, Json] = {
            "model": manifest.model,
            "kind": manifest.kind,
            "folder": str(self.results.path),
            "started": manifest.created.replace("T", " ").replace("+00:00", " UTC"),
            **{name: settings.get(name) for name in _SETTINGS},
            **{name: settings.get("assistant", {}).get(name) for name in _SAMPLING},
            **{f"{role} model": settings.get(role, {}).get("model") for role in ("user", "judge")},
            "plugins": [plugin.name for plugin in manifest.plugins],
            "forked from": [f"{each.name} at turn {each.turn}" for each in reversed(manifest.lineage)],
            "system prompt": settings.get("system_prompt"),
            "made by": f"Attrition {manifest.version}, checkers version {manifest.checkers}",
        }
        for name, value in facts.items():
            if (
                text := ", ".join(map(str, value))
                if isinstance(value, list | dict)
                else value is not None and str(value)
            ):
                yield name.replace("_", " ").capitalize(), text

    def for_script(self, runs: Sequence["Reported"], comparison: Comparison) -> dict[str, Json]:
        manifest = self.results.run.manifest if self.results.run else None
        fork = None
        if manifest and manifest.lineage:
            ancestor = manifest.lineage[-1]
            ids = {run.results.run.manifest.run_id: run.name for run in runs if run.results.run}
            fork = {"name": ancestor.name, "turn": ancestor.turn, "parent": ids.get(ancestor.run_id)}
        # Paired procedures have the same customers, but their turns do not line up.
        pairs = [{p.run, p.baseline} for p in comparison.pairs if p.paired and self.standing.kind != "procedures"]
        return {
            "name": self.name,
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
    groups = {failure.group for run in runs for failure in run.failures}
    return {group: group_words(group) for group in sorted(groups, key=lambda group: (group_words(group), group))}
