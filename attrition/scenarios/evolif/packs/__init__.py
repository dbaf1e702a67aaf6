"""Topics and personas: the built-in packs, and users' files in JSON Lines, CSV or YAML."""

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from attrition.agents.purposes import purposeful_topics
from attrition.core.errors import InputError
from attrition.core.files import Row, read_rows, validate
from attrition.core.records import Persona, Topic
from attrition.core.spelling import identifier
from attrition.scenarios.evolif.packs._content_words import content_words
from attrition.scenarios.evolif.packs._fields import folded, record_fields

_BUILT_IN = Path(__file__).parent


def load_topics(path: Path | None) -> tuple[Topic, ...]:
    """The topics of a file, or the built-in ones for None."""
    if path is None:
        return built_in_topics("topics")
    fields = tuple(Topic.model_fields)
    rows = _rows(path, fields, "prompt", "topics")
    topics = tuple(_topic(row, fields, position) for position, row in enumerate(rows, 1))
    _refuse_repeats(rows, [topic.key for topic in topics], "key", "A topic without a key gets its position.")
    names = [folded(topic.title or topic.prompt) for topic in topics]
    _refuse_repeats(rows, names, "title (or prompt)", "Give each its own title, so that a return names one topic.")
    return topics


def topics_asking(prompts: Iterable[str]) -> tuple[Topic, ...]:
    numbered = enumerate(dict.fromkeys(prompts), 1)
    return tuple(Topic(key=key, prompt=prompt, keywords=content_words(prompt)) for key, prompt in numbered)


@cache
def built_in_topics(pack: Literal["topics", "support", "everyday"]) -> tuple[Topic, ...]:
    return purposeful_topics() if pack == "everyday" else load_topics(_BUILT_IN / f"{pack}.jsonl")


def load_personas(path: Path | None) -> tuple[Persona, ...]:
    """The personas of a file, or the built-in ones for None."""
    if path is None:
        return _built_in_personas()
    rows = _rows(path, tuple(Persona.model_fields), "persona", "personas")
    personas = tuple(_persona(row, position) for position, row in enumerate(rows, 1))
    _refuse_repeats(rows, [persona.uuid for persona in personas], "uuid", "A persona without one gets its position.")
    return personas


@cache
def _built_in_personas() -> tuple[Persona, ...]:
    return load_personas(_BUILT_IN / "personas.jsonl")


def _rows(path: Path, columns: tuple[str, ...], main: str, what: str) -> list[Row]:
    rows = read_rows(path, columns=columns, main=main)
    if not rows:
        raise InputError(f"{path}: the file has no {what}.")
    return rows


def _topic(row: Row, names: tuple[str, ...], position: int) -> Topic:
    fields = record_fields(row, Topic, names, "prompt")
    fields["key"] = identifier(fields.get("key", str(position)))
    topic = validate(Topic, fields, row.where)
    source = folded(topic.source)
    for point in topic.key_points:
        # No assistant could be blamed for missing a point that it was never shown.
        if folded(point) not in source:
            raise InputError(f"{row.where}: the key point {point[:60]!r} does not occur in the topic's source.")
    return topic if topic.keywords else topic.model_copy(update={"keywords": content_words(topic.prompt)})


def _persona(row: Row, position: int) -> Persona:
    fields = record_fields(row, Persona, tuple(Persona.model_fields), "persona")
    fields["uuid"] = str(identifier(fields.get("uuid", str(position))))
    return validate(Persona, fields, row.where)


def _refuse_repeats(rows: list[Row], values: Sequence[Hashable], name: str, advice: str) -> None:
    lines: dict[Hashable, int] = {}
    for row, value in zip(rows, values, strict=True):
        if value in lines:
            raise InputError(f"{row.where}: the same {name} as on line {lines[value]}. {advice}")
        lines[value] = row.line
