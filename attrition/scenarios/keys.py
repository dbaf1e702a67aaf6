"""Keys in a plan. A prompt or a rule may quote one, and is then kept with a reference in the key's place."""

from typing import TypeVar

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.models.endpoints import OPENAI_KEY_VARIABLE, Endpoint
from attrition.models.keys import keys_of
from attrition.scenarios.settings import ROLES, RunSettings, endpoints_of

S = TypeVar("S", bound=RunSettings)


def remember_keys(settings: RunSettings) -> None:
    # An app in this process reads the usual variable by itself.
    for endpoint in (Endpoint(api_key_env=OPENAI_KEY_VARIABLE), *endpoints_of(settings).values()):
        keys_of(endpoint)


def without_keys(settings: S) -> S:
    """The models' own settings stay as they are, since they are needed to connect."""
    remember_keys(settings)
    written = settings.model_dump(mode="json", exclude=set(map(str, ROLES)), exclude_defaults=True)
    hidden = secrets.in_every_text(written, secrets.redact)
    if changed := {name: value for name, value in hidden.items() if value != written[name]}:
        parsed = type(settings).model_validate(changed)
        return settings.model_copy(update={name: getattr(parsed, name) for name in changed})
    return settings


def check_references(prompt: str, assistant: Endpoint, source: object) -> None:
    """Anyone can write a reference. Without trust, a prompt may refer only to a key that the assistant gets anyway."""
    if others := [name for name in secrets.references_in(prompt) if name not in keys_of(assistant)]:
        raise InputError(
            f"the system prompt in {source} would send the assistant the key in {others[0]}, which is not its own. "
            "Add --trust if that is right, or give the prompt with --system-prompt."
        )
