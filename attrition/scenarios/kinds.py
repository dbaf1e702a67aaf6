"""A kind of scenario: one folder here, whose `kind.py` registers a subclass of `Kind`."""

import importlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from attrition.core.errors import InputError
from attrition.core.files import read_document
from attrition.core.plugins import load_plugin
from attrition.core.records import Session
from attrition.core.registry import find
from attrition.scenarios.glossary import Glossary
from attrition.scenarios.keys import check_references
from attrition.scenarios.layering import layer, split_objects, with_addresses
from attrition.scenarios.plans import Plan, Rehearsal, with_prompt_read, with_system_prompt
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import RunSettings, Scenario
from attrition.scenarios.tools import with_tools
from attrition.scenarios.trust import check_live_tools, check_scenario
from attrition.scoring.kinds import Scoring
from attrition.scoring.results import Results

ScenarioSource = str | Path | Scenario | None


class Kind(Scoring):
    """Its settings, plan and script. What it inherits says how its runs are scored."""

    Settings: ClassVar[type[RunSettings]] = RunSettings
    Script: ClassVar[type[ScenarioScript]]
    Words: ClassVar[type[Glossary]] = Glossary
    misplaced: ClassVar[str] = "does not apply to this kind of run"
    """Ends the error for a setting that only `run` has."""
    shrinkable: ClassVar[bool] = False
    """Whether its failures can be played again as cases."""
    needs_controls: ClassVar[bool] = False
    """Whether its judge is trusted only on rules that it was tried on. Otherwise it is until it gets one wrong."""
    replies_are_given: ClassVar[bool] = False
    """Whether its runs store the assistant's replies from the start, so that only a fork calls an assistant."""
    reads_tools: ClassVar[bool] = True
    """Whether planning reads the schemas that `tools` names, which may start a server."""

    @classmethod
    def check_can_ask_again(cls, plan: Plan[Any], session: Session, turn: int) -> None:
        """Raise `InputError` if a case could not give the plan's assistant what this turn needs."""

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[Any]:
        """The settings settled and the plugins loaded. Extend it to read and check the kind's inputs."""
        given, objects = split_objects(options)
        trust = given.pop("trust", False)
        document = read_document(Path(scenario)) if isinstance(scenario, str | Path) else None
        written = scenario if isinstance(scenario, Scenario) else document
        before_plugins = layer(cls.Settings, written, given, cls.misplaced)
        if document:
            check_scenario(document, before_plugins, given, trust)
        if document and not cls.replies_are_given:
            check_live_tools(document, before_plugins, given)
        plugins = tuple(map(load_plugin, before_plugins.plugins))
        settings = with_addresses(layer(cls.Settings, written, given, cls.misplaced))
        plan = Plan(cls.id, settings, plugins=plugins, objects=objects, document=document)
        behaviours = ", ".join(settings.behaviours)
        plan = with_prompt_read(plan.departing(behaviours and f"behaviours: {behaviours}"))
        if not (trust or cls.replies_are_given or given.keys() & {"system_prompt", "system_prompt_file"}):
            check_references(plan.settings.system_prompt, settings.assistant, "the scenario")
        plan = with_tools(plan) if cls.reads_tools else plan
        return with_system_prompt(plan, is_sent=not cls.replies_are_given)

    @classmethod
    def rehearsal(cls, plan: Plan[Any]) -> Rehearsal:
        """What a dry run plays. Extend it to leave out what reaches outside, or to add calls made outside sessions."""
        return Rehearsal(plan)


def load_kinds(wanted: str) -> None:
    """Import the folders' kinds, until the wanted one is known. A run names its kind, and never a module."""
    package = Path(__file__).parent.parent
    patterns = ("scenarios/*/kind.py", "*/kind.py", "audit/*/kind.py")
    for file in (file for pattern in patterns for file in sorted(package.glob(pattern))):
        if not find(Kind, wanted):
            importlib.import_module(".".join(file.relative_to(package.parent).with_suffix("").parts))


def kind_named(name: str) -> type[Kind]:
    load_kinds(name)
    if (kind := find(Kind, name)) is None:
        raise InputError(f"this release cannot play runs of the kind {name!r}; upgrade Attrition")
    return kind


def kind_of(results: Results) -> type[Kind]:
    """For reading only: an eval folder, or a run of an unknown kind, gets the defaults."""
    return find(Kind, results.kind) or Kind


def script_for(plan: Plan) -> ScenarioScript:
    return kind_named(plan.kind).Script(plan)
