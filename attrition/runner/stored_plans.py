"""The plan of a stored run, with the caller's overrides."""

import logging
import os
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.files import validate
from attrition.core.paths import shareable
from attrition.core.plugins import Plugin, load_plugin, plugin_name
from attrition.core.records import Json
from attrition.core.secrets import HIDDEN, public_url, stored_url
from attrition.models.endpoints import Endpoint
from attrition.runner.foreign import all_named, check_foreign
from attrition.runner.locations import locations_of
from attrition.scenarios.kinds import kind_named
from attrition.scenarios.layering import merged, nested, split_objects, with_addresses
from attrition.scenarios.plans import Plan, with_system_prompt
from attrition.scenarios.settings import ROLES, RunSettings, endpoints_of
from attrition.scenarios.tools import check_goes_on_alike
from attrition.store.manifest import Manifest
from attrition.store.ownership import is_ours
from attrition.store.reader import Run, tables_of

_log = logging.getLogger("attrition")


def stored_plan(run: Run, plugins: Iterable[str | Path] = ()) -> Plan[Any]:
    """The plan as it was stored. Only the plugins that the caller names are loaded."""
    manifest = run.manifest
    loaded = _named_plugins(manifest, [str(spec) for spec in plugins])
    as_signed = manifest.model_copy(update={"settings": tables_of(run).manifest()["settings"]})
    locations = locations_of(as_signed)
    locations.warn_of_changes()
    settings = stored_settings(run, locations.restored(manifest.settings))
    settings = settings.model_copy(update={"plugins": tuple(plugin.spec for plugin in loaded)})
    inputs, ours = tables_of(run).inputs(), is_ours(as_signed.settings, manifest.owner)
    return Plan(
        manifest.kind, settings, inputs, locations.sources, loaded, {}, manifest.notes, manifest.deviations, ours
    )


def stored_settings(run: Run, settings: Mapping[str, Json]) -> RunSettings:
    """For playing or replaying, not for reading. They name no file to read: a system prompt is stored as its text."""
    settings = {name: value for name, value in settings.items() if name != "live_tools"}  # Only a caller gives it.
    stored = validate(kind_named(run.manifest.kind).Settings, settings, f"the settings stored in {run.path}")
    return stored.model_copy(update={"system_prompt_file": None})


def _named_plugins(manifest: Manifest, specs: list[str]) -> tuple[Plugin, ...]:
    named = {plugin_name(spec) for spec in specs}
    missing = [record for record in manifest.plugins if record.name not in named]
    # A plugin under another file name may still define what the run needs; if not, the lookup says so.
    if missing and len(specs) < len(manifest.plugins):
        flags = " ".join(f"--plugin {shlex.quote(record.spec)}" for record in missing)
        raise InputError(
            f"this run used plugins, and a run's code is loaded only if you name it. If you trust it, add {flags}"
        )
    loaded = tuple(map(load_plugin, specs))
    digests = {record.name: record.digest for record in manifest.plugins}
    for plugin in loaded:
        if digests.get(plugin.name, plugin.digest) != plugin.digest:
            _log.warning(f"The plugin {shareable(plugin.spec)} has changed since the run began.")
    return loaded


def live_plan(run: Run, options: Mapping[str, Any], *, trust: bool = False, same_models: bool = False) -> Plan[Any]:
    """The stored plan, ready to call models again. `same_models` is for going on with the run itself."""
    given, objects = split_objects(options)
    plan = stored_plan(run, given.pop("plugins", ()))
    stored, flags = plan.settings.model_dump(mode="json"), nested(given)
    for role in ROLES:
        stored[role] = _carried_over(stored[role], flags.get(role, {}), same_models)
    _restore_urls(stored, flags, follow=same_models)
    settings = with_addresses(validate(type(plan.settings), merged(stored, flags), "the options"))
    if not (plan.ours or trust):
        check_foreign(plan.settings, settings, flags)
    ours = plan.ours or all_named(plan.settings, settings, flags)
    for role, endpoint in endpoints_of(settings).items():
        if HIDDEN in (endpoint.http.url if endpoint.http else endpoint.base_url or ""):
            raise InputError(
                f"the {role} model's URL held a secret, which was not stored. Give the URL again with "
                f"--{'' if role == 'assistant' else f'{role}-'}base-url; in a scenario, write secrets as ${{VARIABLE}}."
            )
    plan = replace(plan, settings=settings, objects=objects, ours=ours)
    if same_models:
        check_goes_on_alike(plan)
    return with_system_prompt(plan)


def _carried_over(stored: dict[str, Json], flags: Mapping[str, Json], same_models: bool) -> dict[str, Json]:
    """What still holds of a stored endpoint when these flags are given."""
    old = Endpoint.model_validate(stored)
    model = flags.get("model", old.model)
    if model != old.model and same_models and old.scheme != "object":
        raise InputError(
            f"the run was played with {old.name or 'no such model'}; to try {model}, use fork or a new run"
        )
    if model != old.model and not same_models:
        kept = ("temperature", "max_tokens", "timeout", "retries")
        same_place = old.scheme == Endpoint(model=str(model)).scheme == "openai"
        stored = stored | {"price": None} if same_place else {name: stored[name] for name in kept}
    url = flags.get("base_url")
    as_stored = (_address(url), _address(public_url(url)), _address(stored_url(url))) if url else ()
    if url and stored.get("base_url") and _address(stored["base_url"]) not in as_stored:
        # The stored key was named for the old address.
        return stored | {"api_key_env": "", "headers": {}}
    return stored


def _address(url: str) -> str:
    """Adding a forgotten /v1 is no move to another endpoint."""
    return url.rstrip("/").removesuffix("/v1")


def _restore_urls(stored: dict[str, Json], flags: dict[str, Any], *, follow: bool) -> None:
    """Put back URLs whose secrets were not stored. With `follow`, roles at the assistant's address move with it."""
    given = flags.get("assistant", {})
    known = {public_url(url): url for url in (os.environ.get("OPENAI_BASE_URL"), given.get("base_url")) if url}
    home = stored["assistant"].get("base_url")
    for role in ROLES:
        url = stored[role].get("base_url")
        if follow and role != "assistant" and url and url == home and "base_url" not in flags.get(role, {}):
            if "base_url" in given:
                stored[role] = _carried_over(stored[role], {"base_url": given["base_url"]}, same_models=True)
            stored[role] |= {name: given[name] for name in ("base_url", "api_key_env") if name in given}
        elif url in known:
            stored[role]["base_url"] = known[url]
