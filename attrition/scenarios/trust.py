"""What a scenario file may do. People pass these files around, and one can name files, code, addresses and keys."""

import logging
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from attrition.core.errors import InputError
from attrition.core.files import Document
from attrition.core.paths import shareable
from attrition.core.plugins import is_file
from attrition.core.secrets import hidden_in_command, variables_in
from attrition.scenarios.layering import from_file, nested, place_in, with_addresses
from attrition.scenarios.settings import (
    ROLES,
    RunSettings,
    Scenario,
    code_named_by,
    endpoints_of,
    file_settings,
    tools_file,
)
from attrition.store.ownership import foreign_run_around, is_approved
from attrition.worlds.backends import backend_in

_FLAGS_THAT_REPLACE = {"system_prompt_file": "system_prompt"}
_CONNECTION = frozenset(("model", "base_url", "api_key_env", "headers", "extra_body", "http"))
_log = logging.getLogger("attrition")


def check_scenario(document: Document, settings: RunSettings, given: Mapping[str, Any], trust: bool) -> None:
    """Refuse what needs `trust`, and say what code and keys the file uses. Call it before any of that is read or run.

    `settings` are the file's with the caller's options, `given`, on top. What the caller named is not the file's doing.
    """
    scenario, flags = Path(document.source), nested(given)
    written = from_file(type(settings), document)
    code = [spec for spec in written.get("plugins", ()) if spec not in flags.get("plugins", ())]
    code += [hidden_in_command(name) for name in _code(settings) if name not in _values(flags)]
    models = {role: _CONNECTION & written.get(role, {}).keys() - flags.get(role, {}).keys() for role in ROLES}
    if not trust:
        foreign = foreign_run_around(scenario)
        _check_files(document, _files(settings, written, flags), foreign)
        actions = [f"load {shareable(name)}" for name in code]
        actions += [f"use its {role}.{name}" for role in ROLES for name in sorted(models[role])]
        if settings.scheduler and "scheduler" not in flags:
            actions.append("use its scheduler")
        if foreign and actions:
            raise InputError(
                f"{scenario} is part of a run that was made elsewhere, and would {' and '.join(actions)}. "
                "Read it, and add --trust if that is right."
            )
    for name in code:
        _log.warning(f"{scenario} loads code: {shareable(name)}")
    for variable, host in dict.fromkeys(_keys_sent(settings, models)):
        _log.warning(f"{scenario} sends {variable} to {host}")


def check_live_tools(document: Document, settings: RunSettings, given: Mapping[str, Any]) -> None:
    """Not even a trusted file can allow calls to real tools."""
    if isinstance(settings, Scenario) and settings.live_tools and "live_tools" not in given:
        raise InputError(
            f"{place_in(document, 'live_tools')}a file cannot allow calls to real tools. "
            "Give --live-tools if that is right, or take this line out."
        )


def _code(settings: RunSettings) -> list[str]:
    local = (each.name for each in endpoints_of(settings).values() if each.scheme == "local")
    # Even to list a server's tools, its command is run or its address is called.
    backend = (
        [settings.tools] if isinstance(settings, Scenario) and settings.tools and backend_in(settings.tools) else []
    )
    return list(dict.fromkeys((*code_named_by(settings), *local, *backend)))


def _values(flags: Mapping[str, Any]) -> list[object]:
    return [*flags.values(), *(flags.get(role, {}).get("model") for role in ROLES)]


def _files(settings: RunSettings, written: Mapping[str, Any], flags: Mapping[str, Any]) -> Iterator[tuple[str, Path]]:
    """Each file or folder that is read on the scenario's word, with its setting."""
    for name in file_settings(type(settings)):
        if written.get(name) and not flags.keys() & {name, _FLAGS_THAT_REPLACE.get(name)}:
            yield name, written[name]
            # A folder's own entries may be links that lead out of it.
            yield from ((name, entry) for entry in written[name].glob("*") if entry.is_symlink())
    if isinstance(settings, Scenario) and "tools" not in flags and (file := tools_file(written.get("tools"))):
        yield "tools", file
    for spec in written.get("plugins", ()):
        if is_file(spec) and spec not in flags.get("plugins", ()):
            yield "plugins", Path(spec)


def _check_files(document: Document, files: Iterator[tuple[str, Path]], foreign: Path | None) -> None:
    scenario = Path(document.source)
    # The working folder is the caller's own, so someone else's run has no claim on it.
    folders = [foreign] if foreign else [scenario.parent.resolve(), Path.cwd()]
    limits = "its run, which was made elsewhere" if foreign else "the scenario's folder and the working folder"
    for name, file in files:
        real = Path(os.path.realpath(file))
        if not (any(map(real.is_relative_to, folders)) or is_approved(scenario, real)):
            raise InputError(
                f"{place_in(document, name)}{name} would read {real}, which is outside {limits}. "
                "Add --trust if that is right."
            )


def _keys_sent(settings: RunSettings, models: Mapping[Any, frozenset[str]]) -> Iterator[tuple[str, str]]:
    """Each variable with the host that gets it, for the models that the file has a say in."""
    for role, endpoint in endpoints_of(with_addresses(settings)).items():
        url = endpoint.http.url if endpoint.http else endpoint.base_url
        # The other roles take their address and key from the assistant.
        if url and (models[role] or models["assistant"]):
            host = urlsplit(url).netloc.rpartition("@")[2] or url.partition("?")[0]
            variables = (endpoint.api_key_env, *variables_in(endpoint.model_dump_json()))
            yield from ((variable, host) for variable in variables if variable and os.environ.get(variable))
