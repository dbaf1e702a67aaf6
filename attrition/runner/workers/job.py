"""All that a worker needs to play a run's sessions."""

import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

from pydantic import Field

from attrition.constraints.catalogue import constraint
from attrition.core.errors import InputError
from attrition.core.files import validate
from attrition.core.plugins import is_file, load_plugin
from attrition.core.records import Json, Record
from attrition.core.secrets import HIDDEN, public_url
from attrition.core.version import simulator_version
from attrition.models.targets.local import LocalServer
from attrition.runner.workers import sources
from attrition.scenarios.keys import remember_keys
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import ROLES, code_named_by, stored_form


class Job(Record):
    run_id: str
    kind: str
    settings: dict[str, Json]
    inputs: dict[str, Json]
    """Packs, dialogs and policies are here, so a worker reads no input file."""
    plugins: dict[str, str]
    """Each one's digest, by the name or path that it was given with."""
    plugin_files: dict[str, str] = Field(default_factory=dict)
    modules: dict[str, sources.Files] = Field(default_factory=dict)
    local_servers: dict[str, LocalServer] = Field(default_factory=dict)


def release() -> str:
    return f"{version('attrition')} (build {simulator_version()})"


def _job(plan: Plan, run_id: str, settings: dict[str, Json], **extras: Json) -> Job:
    digests = {plugin.spec: plugin.digest for plugin in plan.plugins}
    return Job(run_id=run_id, kind=plan.kind, settings=settings, inputs=dict(plan.inputs), plugins=digests, **extras)


def for_this_machine(plan: Plan, run_id: str, servers: Mapping[str, LocalServer]) -> Job:
    """Child processes see the same files and environment, and their socket never leaves the machine."""
    return _job(plan, run_id, plan.settings.model_dump(mode="json"), local_servers=dict(servers))


def for_a_cluster(plan: Plan, run_id: str) -> Job:
    files = {plugin.spec: sources.source_of(Path(plugin.spec)) for plugin in plan.plugins if is_file(plugin.spec)}
    named = [*code_named_by(plan.settings), *(plugin.spec for plugin in plan.plugins if plugin.spec not in files)]
    imported = [name for source in files.values() for name in sources.imported_by(source)]
    modules = sources.collect([*map(sources.top_level, named), *imported])
    return _job(plan, run_id, stored_form(plan.settings), plugin_files=files, modules=modules)


def plan_of(job: Job, folder: Path) -> Plan:
    """In the worker. Code that came with the job is written to `folder`."""
    if job.modules:
        sources.install(job.modules, folder / "modules")
    for index, (spec, digest) in enumerate(job.plugins.items()):
        here = spec
        if spec in job.plugin_files:
            here = str(folder / str(index) / Path(spec).name)
            sources.write_source(Path(here), job.plugin_files[spec])
        if load_plugin(here).digest != digest:
            raise InputError(f"its copy of the plugin {spec} differs from the one that the run began with")
    settings = validate(kind_named(job.kind).Settings, _with_own_urls(job.settings), "the run's settings")
    remember_keys(settings)  # So that they are kept out of what is sent back.
    for group in job.settings.get("groups") or ():
        constraint(group)
    return Plan(job.kind, settings, job.inputs)


def _with_own_urls(settings: dict[str, Json]) -> dict[str, Json]:
    own, settings = os.environ.get("OPENAI_BASE_URL", "").strip(), dict(settings)
    for role in ROLES:
        endpoint = settings[role]
        url = endpoint["http"]["url"] if endpoint["http"] else endpoint["base_url"] or ""
        if HIDDEN not in url:
            continue
        if endpoint["http"] or public_url(own) != url:
            raise InputError(
                f"the {role} model's URL holds a secret, and secrets are not sent to a cluster. "
                "Write it in the URL as ${VARIABLE}, and set that variable on the workers."
            )
        settings[role] = endpoint | {"base_url": own}
    return settings
