"""Settings from a preset, a file and flags, each over the one before."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from attrition.agents.behaviours.base import Behaviour
from attrition.core.errors import InputError, suggestion
from attrition.core.files import Document, Loc, read_document, validate
from attrition.core.records import Json, Role
from attrition.core.registry import id_meant
from attrition.models.endpoints import OPENAI_KEY_VARIABLE, OPENAI_URL, Endpoint, checked_url
from attrition.scenarios.settings import ROLES, RunSettings, Scenario, endpoints_of, file_settings, tools_file

S = TypeVar("S", bound=RunSettings)

PRESETS = Path(__file__).with_name("presets")
SHORTHANDS: dict[str, tuple[Role, str]] = {
    **{name: ("assistant", name) for name in Endpoint.model_fields},
    **{f"{role}_{name}": (role, name) for role in ROLES[1:] for name in Endpoint.model_fields},
}
"""Flag-style names, which a file may use too: `judge_model` is `judge.model`."""
# What our own commands, help and manual write where a model's name goes.
_PLACEHOLDERS = ("MODEL", "JUDGE", "local:HUB_ID_OR_FOLDER", "python:MODULE:ATTR")
_REPLACED_WHOLE = ("behaviours", "http", "extra_body")


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    settings = {name: value for name, value in flat.items() if name not in SHORTHANDS}
    for role in ROLES:
        if isinstance(settings.get(role), str):
            settings[role] = {"model": settings[role]}
    for name, (role, field) in SHORTHANDS.items():
        if name in flat and isinstance(endpoint := settings.get(role) or {}, dict):
            if field in endpoint:
                raise InputError(f"{name} and {role}.{field} are the same setting; give one")
            settings[role] = {**endpoint, field: flat[name]}
    for role in ROLES:
        if isinstance(endpoint := settings.get(role), dict) and endpoint.get("model") in _PLACEHOLDERS:
            raise InputError(
                f"{endpoint['model']} is a placeholder. Put your own model in its place: a name that your endpoint "
                "serves, or a Python object, as in python:my_app:assistant."
            )
    return settings


def merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(below)
    for name, value in above.items():
        both = isinstance(value, dict) and isinstance(below.get(name), dict) and name not in _REPLACED_WHOLE
        result[name] = merged(below[name], value) if both else value
    if "model" in above and "http" not in above:
        result.pop("http", None)
    if above.get("http") and "model" not in above:
        result.pop("model", None)
    for one, other in (("system_prompt", "system_prompt_file"), ("workers", "scheduler")):
        if (one in above) != (other in above):
            result.pop(other if one in above else one, None)
    return result


def split_objects(options: Mapping[str, Any]) -> tuple[dict[str, Any], dict[Role, object]]:
    """The options that are set, with a name standing in for each Python object given as a model."""
    given = {name: value for name, value in options.items() if value is not None}
    objects: dict[Role, object] = {}
    for name, (role, field) in SHORTHANDS.items():
        if field == "model" and not isinstance(given.get(name, ""), str):
            objects[role] = thing = given[name]
            given[name] = f"object:{getattr(thing, '__name__', type(thing).__name__)}"
    if "plugins" in given and not isinstance(given["plugins"], str):
        given["plugins"] = list(map(str, given["plugins"]))
    return given, objects


def is_misplaced(name: str, cls: type[RunSettings]) -> bool:
    """Whether it is a setting of `run` that this kind of run does not have."""
    return name in Scenario.model_fields and name not in cls.model_fields


def layer(cls: type[S], scenario: Document | Scenario | None, given: Mapping[str, Any], misplaced: str = "") -> S:
    """`misplaced` ends the error for a setting that only `run` has."""
    flags, written = nested(given), scenario.model_dump(exclude_unset=True) if isinstance(scenario, Scenario) else {}
    document = scenario if isinstance(scenario, Document) else None
    in_file = document.data if document and isinstance(document.data, dict) else {}
    for name, value in (*in_file.items(), *written.items(), *flags.items()):
        if value is not None and is_misplaced(name, cls):
            raise InputError(f"{place_in(document, name)}{name} {misplaced}")
    if document:
        written = from_file(cls, document)
    preset = flags.get("preset") or written.get("preset")
    settings = merged(merged(_preset(preset) if preset else {}, written), flags)
    # A flag adds to the file's plugins, and keeps the file's settings for a behaviour that it names.
    if "plugins" in flags and isinstance(flags["plugins"], list):
        settings["plugins"] = list(dict.fromkeys((*written.get("plugins", ()), *flags["plugins"])))
    if isinstance(flags.get("behaviours"), list | tuple) and all(isinstance(n, str) for n in flags["behaviours"]):
        names = (id_meant(Behaviour, name) for name in flags["behaviours"])
        settings["behaviours"] = {name: written.get("behaviours", {}).get(name) for name in names}
    return validate(cls, settings, "the options")


def place_in(document: Document | None, *loc: str | int) -> str:
    """A prefix for an error about that setting: its file and line, if it was given in a file."""
    return f"{document.where(loc)}: " if document and document.line_of(loc) else ""


def _preset(name: object) -> dict[str, Json]:
    known = {path.stem: path for path in PRESETS.glob("*.yaml")}
    if str(name) not in known:
        raise InputError(f"unknown preset {name!r}. {suggestion(str(name), known)}")
    return dict(read_document(known[str(name)]).data)


def from_file(cls: type[RunSettings], document: Document) -> dict[str, Any]:
    if not isinstance(document.data, dict):
        raise InputError(f"{document.where()}: a scenario is a mapping of settings, such as `sessions: 20`")
    known = [*cls.model_fields, *SHORTHANDS]
    if unknown := next((name for name in document.data if name not in (*known, *Scenario.model_fields)), None):
        hint = suggestion(str(unknown), known)
        advice = hint if hint.endswith("?") else suggestion(str(unknown), [*cls.model_fields, "model"])
        raise InputError(f"{document.where([unknown])}: unknown setting {str(unknown)[:40]!r}. {advice}")
    long_form = {place: name for name, place in SHORTHANDS.items() if name in document.data}

    def where(loc: Loc) -> str:
        short = long_form.get(tuple(loc[:2]))  # type: ignore[arg-type]
        return document.where((short, *loc[2:]) if short else loc)

    typed = {(*SHORTHANDS.get(str(loc[0]), loc[:1]), *loc[1:]): text for loc, text in document.typed.items() if loc}
    try:
        data = nested({name: value for name, value in document.data.items() if value is not None})
    except InputError as error:
        raise InputError(f"{document.where()}: {error}") from None
    written = validate(cls, data, where, typed=typed).model_dump(exclude_unset=True)
    folder = Path(document.source).parent
    prompt = written.get("system_prompt", "")
    if prompt.endswith((".txt", ".md")) and len(prompt.split()) == 1:
        raise InputError(
            f"{where(['system_prompt'])}: system_prompt is the text itself; for a file use system_prompt_file"
        )
    written |= {name: folder / written[name].expanduser() for name in file_settings(cls) if written.get(name)}
    if issubclass(cls, Scenario) and (file := tools_file(written.get("tools"))):
        written["tools"] = str(folder / file.expanduser())
    if "plugins" in written:
        written["plugins"] = [str(folder / spec) if spec.endswith(".py") else spec for spec in written["plugins"]]
    return written


def with_addresses(settings: S) -> S:
    """Each endpoint with its URL and key variable made explicit. A key follows only the URL that it was named for."""
    assistant = settings.assistant
    home = assistant.base_url or default_url()
    home_key = OPENAI_KEY_VARIABLE if assistant.api_key_env is None or assistant.http else assistant.api_key_env
    endpoints = {}
    for role, endpoint in endpoints_of(settings).items():
        if endpoint.scheme == "openai":
            url = endpoint.base_url or home
            inherited = home_key if url.rstrip("/") == home.rstrip("/") else ""
            key = inherited if endpoint.api_key_env is None else endpoint.api_key_env
            if not endpoint.base_url and assistant.scheme == "openai" and endpoint.model != assistant.model:
                url = endpoint.address_for(home)
            endpoints[str(role)] = endpoint.model_copy(update={"base_url": url, "api_key_env": key})
    return settings.model_copy(update=endpoints)


def default_url() -> str:
    try:
        return checked_url(os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_URL)
    except ValueError as error:
        raise InputError(f"OPENAI_BASE_URL: {error}") from None
