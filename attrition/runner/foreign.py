"""What a run from elsewhere may use: its own stored data, and what the caller names.

It is judged on the settings that would be played, with every default filled in. A setting is refused unless it is known
to be plain data, so a new one that names a file or code is safe before anyone thinks of it here.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin
from urllib.parse import urlsplit

from pydantic import BaseModel

from attrition.core.errors import InputError
from attrition.core.records import Json, Role
from attrition.core.secrets import names_variable, public_url, references_in, stored_url
from attrition.models.endpoints import OPENAI_KEY_VARIABLE, OPENAI_URL, Endpoint
from attrition.scenarios.layering import default_url
from attrition.scenarios.settings import ROLES, RunSettings, Scenario, code_named_by, endpoints_of, stored_form
from attrition.scenarios.tools import live_backend
from attrition.worlds.backends import backend_in

_PLAIN_DATA = frozenset(
    (
        *("system_prompt", "groups", "weights", "ranges", "evolution", "standing_rules", "questions", "behaviours"),
        *("tasks", "only", "languages", "format", "tool_map", "results"),
        # These only say where the stored inputs came from, and are never opened.
        *("topics", "personas", "dialogs", "policies", "released"),
        # A stored plan holds only the plugins that the caller named.
        "plugins",
        # A file of schemas is never opened again, and a backend is checked by itself.
        "tools",
        *ROLES,
    )
)
_CHECKED_FOR_EACH_MODEL = frozenset(("model", "base_url", "api_key_env", "headers", "extra_body", "http", "price"))
_CALLED_AT_AN_ADDRESS = ("openai", "http")


@dataclass(frozen=True)
class _Choice:
    """Something that the run's maker chose, and the caller did not."""

    action: str
    reaches_this_machine: bool = True


def check_foreign(stored: RunSettings, played: RunSettings, flags: Mapping[str, Any]) -> None:
    """Refuse to play with anything of this machine's that the caller did not name."""
    if actions := dict.fromkeys(each.action for each in _choices(stored, played, flags) if each.reaches_this_machine):
        raise InputError(
            f"this run was made elsewhere, and playing it as stored would {' and '.join(actions)}. "
            "Add --trust if that is right, or name the model, its address and its key yourself."
        )


def all_named(stored: RunSettings, played: RunSettings, flags: Mapping[str, Any]) -> bool:
    """Whether no address, key or code is left that the run's maker chose."""
    return not any(_choices(stored, played, flags))


def _choices(stored: RunSettings, played: RunSettings, flags: Mapping[str, Any]) -> Iterator[_Choice]:
    code = code_named_by(played)
    for name, value in _free_text(played, _PLAIN_DATA.union(flags)):
        yield _Choice(f"import {value}" if value in code else f"use its {name} ({value})")
    if isinstance(played, Scenario) and backend_in(played.tools) and "tools" not in flags:
        yield _Choice(f"use the tools of {played.tools}", reaches_this_machine=bool(live_backend(played)))
    named = _Named(played, flags)
    if not flags.keys() & {"system_prompt", "system_prompt_file"}:
        for name in references_in(played.system_prompt):
            if (_address(played.assistant), name) not in named.keys:
                yield _Choice(f"send {name} in its system prompt")
    stored_addresses = {_address(endpoint) for endpoint in endpoints_of(stored).values()}
    # Workers on a cluster are sent the stored form, in which a URL's escapes are undone.
    forms = (played.model_dump(mode="json"), stored_form(played))
    for role, endpoint in endpoints_of(played).items():
        given, address = flags.get(role, {}), _address(endpoint)
        host = urlsplit(address).netloc.rpartition("@")[2] or endpoint.name
        for name, value in _free_text(endpoint, _CHECKED_FOR_EACH_MODEL.union(given)):
            yield _Choice(f"use its {role}.{name} ({value})")
        if {text for form in forms for text in _texts(form[role]) if names_variable(text)} - named.texts(role):
            yield _Choice(f"send environment variables to {host}")
        if endpoint.scheme not in _CALLED_AT_AN_ADDRESS:
            # An object is the caller's own, or else missing.
            if endpoint.scheme != "object" and endpoint.model not in named.models:
                yield _Choice(f"{'import' if endpoint.name in code else 'load'} {endpoint.name}")
            continue
        if address not in named.addresses:
            from_variable = address not in {*stored_addresses, OPENAI_URL}
            yield _Choice("call the address in OPENAI_BASE_URL" if from_variable else f"call {host}", from_variable)
        if (variable := endpoint.api_key_env) and (address, variable) not in named.keys:
            # A cluster's workers may have a key that this process has not.
            yield _Choice(f"send {variable} to {host}", bool(os.environ.get(variable) or played.scheduler))


class _Named:
    """What the caller chose. A key is named for one address, and any role at that address may use it."""

    def __init__(self, played: RunSettings, flags: Mapping[str, Any]) -> None:
        self._flags = flags
        self.models = {flags.get(role, {}).get("model") for role in ROLES}
        self.addresses: set[str] = set()
        self.keys: set[tuple[str, str | None]] = set()
        for role, endpoint in endpoints_of(played).items():
            if endpoint.scheme not in _CALLED_AT_AN_ADDRESS:
                continue
            given, address = flags.get(role, {}), _address(endpoint)
            by_default = "model" in given and not endpoint.http and address == default_url().rstrip("/")
            if by_default or ("http" if endpoint.http else "base_url") in given:
                self.addresses.add(address)
                if not endpoint.http and (by_default or role == "assistant"):
                    self.keys.add((address, OPENAI_KEY_VARIABLE))
            if "api_key_env" in given:
                self.keys.add((address, given["api_key_env"]))

    def texts(self, role: Role) -> set[str]:
        urls = [url for each in ROLES if (url := self._flags.get(each, {}).get("base_url"))]
        own = self._flags.get(role, {})
        urls += filter(None, [(own.get("http") or {}).get("url")])
        return {*_texts(own), *urls, *map(public_url, urls), *map(stored_url, urls)}


def _address(endpoint: Endpoint) -> str:
    return (endpoint.http.url if endpoint.http else endpoint.base_url or "").rstrip("/")


def _free_text(settings: BaseModel, passed_over: frozenset[str]) -> Iterator[tuple[str, Json]]:
    """The settings that hold text of the run's own choosing."""
    changed = settings.model_dump(mode="json", exclude_defaults=True, exclude=set(passed_over))
    for name, value in changed.items():
        annotation = type(settings).model_fields[name].annotation
        is_one_of_ours = Literal in map(get_origin, (annotation, *get_args(annotation)))
        if any(_texts(value)) and not is_one_of_ours:
            yield name, value


def _texts(value: Json) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(part)
