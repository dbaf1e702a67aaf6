"""Looking into logged JSON, whose writers spell the same name in several ways."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from attrition.core.records import Json
from attrition.core.text import well_formed

Fields = dict[str, Json]

CONVERSATION_IDS = (
    *(f"{name}_id" for name in ("conversation", "conv", "thread", "chat", "dialog", "dialogue", "session")),
    *("conversation", "thread", "session"),
)
PROMPT_KEYS = ("system", "system_prompt", "system_instruction", "system_instructions", "instructions")


class Broken(Exception):
    """Why a conversation cannot be read."""


@lru_cache(maxsize=4096)
def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|[\s-]+", "_", name.strip()).lower()


def fields_of(value: Json) -> Fields:
    """An object's fields by their names in snake case. Any other value has none."""
    return {_snake_case(name): each for name, each in value.items()} if isinstance(value, dict) else {}


def first(fields: Fields, names: Iterable[str]) -> Json:
    """The value of the first of these fields that is there and not null."""
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def label(fields: Fields, *names: str) -> str:
    """The first of these fields that holds a name or an id, as text."""
    for name in names:
        if isinstance(value := fields.get(name), str | int) and value != "":
            return well_formed(str(value)).strip()
    return ""


def is_set(value: Json) -> bool:
    """Whether a flag or an error is there. A table writes its values as text."""
    return bool(value) and str(value).strip().lower() not in ("false", "f", "no", "n", "0", "null", "none", "{}", "[]")


def listed(fields: Fields, name: str) -> list[Json]:
    if not isinstance(value := decoded(fields.get(name)) or [], list):
        raise Broken(f"its {name} is not a list")
    return value


def decoded(value: Json) -> Json:
    """Tracers and tables keep lists and objects as JSON text. Any other value is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        with suppress(ValueError):
            return json.loads(value)
    return value


def as_text(value: Json) -> str:
    return well_formed(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))


def joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
