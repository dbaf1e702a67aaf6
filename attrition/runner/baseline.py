"""The plan of a run that will be gated against a baseline."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.agents.behaviours.probes.turns import PROBES
from attrition.core.errors import is_users_file
from attrition.core.files import read_text
from attrition.core.version import simulator_version
from attrition.graph.baseline import BASELINE, baseline_session
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.plans import Plan, S
from attrition.scenarios.settings import file_settings, stored_form
from attrition.scoring.comparability import setting_contrasts
from attrition.store.manifest import Manifest
from attrition.store.reader import is_run, open_run, reporting_damage, tables_of

_FOLLOWS = "{}, so its stored messages are sent, with its rules."


def with_baseline(plan: Plan[S], baseline: str | Path | None, options: Mapping[str, Any]) -> Plan[S]:
    """If another version played the baseline, the plan sends its messages, since today's wording may differ.

    So it does with probes, whose next question depends on the last reply.
    It does not if the caller has asked for other messages. The gate then says why the two runs are not paired.
    """
    if baseline is None or (Path(baseline).is_dir() and not is_run(Path(baseline))):  # An eval folder holds no state.
        return plan
    kind = kind_named(plan.kind)
    with open_run(baseline) as run, reporting_damage(run.path):
        manifest, tables = run.manifest, tables_of(run)
        can_pair = manifest.kind == plan.kind and not (kind.aimed or manifest.lineage)
        why = _why_messages_would_differ(plan, manifest)
        if not (why and can_pair) or any(_departures(plan, manifest, options)):
            return plan
        # Where the user answers what the assistant asks, two runs share only how each session opens.
        most_turns = plan.settings.max_turns if kind.turns_line_up else 1
        seed = plan.settings.seed
        records = (tables.rows(number) for number in run.ends())
        sessions = {str(each.session): baseline_session(each, seed, most_turns) for each in records if each.turns}
        stored = {number: session.model_dump(mode="json") for number, session in sessions.items()}
        # The stored turns name the baseline's own topics, policies or samples.
        return replace(plan, inputs={**plan.inputs, **tables.inputs(), BASELINE: stored}).noting(_FOLLOWS.format(why))


def _why_messages_would_differ(plan: Plan[Any], baseline: Manifest) -> str:
    if baseline.simulator != simulator_version():
        return "Another version of Attrition played the baseline"
    has_probes = not PROBES.isdisjoint(plan.settings.behaviours)
    is_alike = not any(setting_contrasts(stored_form(plan.settings), baseline.settings))
    return "The baseline's probes followed its own replies" if has_probes and is_alike else ""


def _departures(plan: Plan[Any], baseline: Manifest, options: Mapping[str, Any]) -> Iterator[bool]:
    """Each way in which the caller may have departed from the baseline. A default that has changed is none."""
    ours, theirs = stored_form(plan.settings), baseline.settings
    named = {name for name, value in options.items() if value is not None}
    named |= {*(plan.document.data if plan.document else ()), "seed", "standing_rules"}
    yield any(setting_contrasts({name: ours[name] for name in named if name in ours}, theirs))
    yield ours.get("preset") != theirs.get("preset")
    yield any(bool(ours[role]["model"]) != bool(theirs[role]["model"]) for role in ("user", "judge"))
    yield {plugin.name for plugin in plan.plugins} != {plugin.name for plugin in baseline.plugins}
    # Only drawn sessions stay the same when their number changes.
    yield plan.kind != "evolve" and ours["sessions"] != theirs["sessions"]
    yield any(bool(ours[name]) != bool(theirs.get(name)) for name in file_settings(type(plan.settings)))
    for path, digest in plan.sources.items():
        if digest and digest not in baseline.sources.values() and is_users_file(path):
            yield read_text(Path(path)).strip() != plan.settings.system_prompt  # The prompt is what is being tested.
