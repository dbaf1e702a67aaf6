"""Where a run's files are on this machine. The run holds short names, and the full paths stay behind."""

import hashlib
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from pydantic import Field

from attrition.core.paths import shareable, without_paths
from attrition.core.records import Json, Record
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.plans import Plan, fingerprint
from attrition.scenarios.settings import ROLES, endpoints_of, file_settings
from attrition.store.manifest import Manifest
from attrition.store.ownership import is_ours, state_folder

_LOCAL = "local:"


class Locations(Record):
    sources: dict[str, str] = Field(default_factory=dict)
    """Each input file's digest, by its full path."""
    models: dict[str, str] = Field(default_factory=dict)
    """For each role whose model is a folder: its name with the full path."""
    tools: str = ""
    """The setting, if it holds a full path."""

    def restored(self, settings: Mapping[str, Json]) -> dict[str, Json]:
        found = {
            role: settings[role] | {"model": model}
            for role, model in self.models.items()
            if settings[role]["model"] == shareable_model(model)
        }
        if self.tools and settings.get("tools") == without_paths(self.tools):
            found["tools"] = self.tools
        return {**settings, **found}

    def warn_of_changes(self) -> None:
        for source, digest in self.sources.items():
            if digest and (now := fingerprint(Path(source))) != digest:
                logging.getLogger("attrition").warning(
                    f"{shareable(source)} {'has changed' if now else 'is gone'} since the run began; "
                    "the run's own copy is used."
                )


def _file_for(run_id: str) -> Path:
    return state_folder() / "locations" / hashlib.sha256(run_id.encode()).hexdigest()[:32]


def remember_locations(run_id: str, plan: Plan) -> None:
    names = {str(role): endpoint.name for role, endpoint in endpoints_of(plan.settings).items()}
    models = {role: name for role, name in names.items() if shareable_model(name) != name}
    tools = getattr(plan.settings, "tools", None) or ""
    locations = Locations(
        sources=dict(plan.sources), models=models, tools=tools if without_paths(tools) != tools else ""
    )
    if locations != Locations():
        # With no home folder the run still stands alone, and only a changed file goes unnoticed.
        with suppress(OSError, RuntimeError):
            _file_for(run_id).parent.mkdir(parents=True, exist_ok=True)
            _file_for(run_id).write_text(locations.model_dump_json(), "utf-8")


def locations_of(manifest: Manifest) -> Locations:
    """None are known for a run from elsewhere, whatever paths it holds."""
    if not is_ours(manifest.settings, manifest.owner):
        return Locations()
    with suppress(OSError, RuntimeError, ValueError):
        return Locations.model_validate_json(_file_for(manifest.run_id).read_bytes())
    # Runs from earlier releases hold their full paths themselves.
    return Locations(sources={path: digest for path, digest in manifest.sources.items() if os.path.isabs(path)})


def shareable_model(name: str) -> str:
    """The leading dot keeps a folder from being taken for a model on the Hub."""
    folder = name.removeprefix(_LOCAL)
    return f"{_LOCAL}./{Path(folder).name}" if name.startswith(_LOCAL) and os.path.isabs(folder) else name


def shareable_manifest(manifest: Manifest) -> Manifest:
    """The manifest with no absolute path in it."""
    files = file_settings(kind_named(manifest.kind).Settings)

    def shortened(settings: Mapping[str, Json]) -> dict[str, Json]:
        update: dict[str, Json] = {name: shareable(settings[name]) for name in files if settings.get(name)}
        update["plugins"] = list(map(shareable, settings.get("plugins", ())))
        if settings.get("tools"):
            update["tools"] = without_paths(settings["tools"])
        for role in ROLES:
            if isinstance(endpoint := settings.get(role), dict) and endpoint.get("model"):
                update[role] = endpoint | {"model": shareable_model(endpoint["model"])}
        # Leave to call real tools is given for one command, so no run holds it.
        return {name: value for name, value in {**settings, **update}.items() if name != "live_tools"}

    return manifest.model_copy(
        update={
            "settings": shortened(manifest.settings),
            "model": shareable_model(manifest.model),
            "notes": tuple(map(without_paths, manifest.notes)),
            "sources": {shareable(path): digest for path, digest in manifest.sources.items()},
            "plugins": tuple(each.model_copy(update={"spec": shareable(each.spec)}) for each in manifest.plugins),
            "lineage": tuple(
                each.model_copy(update={"settings": shortened(each.settings)}) for each in manifest.lineage
            ),
        }
    )
