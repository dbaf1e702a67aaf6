"""What a run keeps as keys and JSON, in words."""

import json
from collections.abc import Mapping

from attrition.core.records import Json, Verdict
from attrition.scoring.kinds import group_title
from attrition.scoring.metrics import Table
from attrition.scoring.results import Results
from attrition.store.rows import REACHED_MODEL

Facts = list[tuple[str, str]]


def in_words(value: Json) -> str:
    if isinstance(value, dict) and value:
        parts = ((name, f"({in_words(v)})" if isinstance(v, dict) and v else in_words(v)) for name, v in value.items())
        return "; ".join(f"{name.replace('_', ' ')}: {text}" for name, text in parts)
    if isinstance(value, list | tuple) and value:
        return ", ".join(f"({in_words(each)})" if isinstance(each, dict) else in_words(each) for each in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if value or value == 0 else "none"


def json_in_words(text: str) -> str:
    """A tool's arguments or result. Anything but a JSON object stays as it was written, since that may be the fault."""
    try:
        value = json.loads(text)
        return (in_words(value) if value else "") if isinstance(value, dict) else text
    except (ValueError, RecursionError):
        return text


class Glossary:
    """How the report words one run's records. A kind with names of its own extends it."""

    def __init__(self, results: Results) -> None:
        self.kind = results.kind

    def table(self, table: Table) -> Table:
        """The summary's tables keep ids, which programs read."""
        return table

    def verdict(self, verdict: Verdict) -> str:
        """A heading for one that is about no rule."""
        return group_title(verdict.key, self.kind)

    def about_session(self, data: Mapping[str, Json]) -> Facts:
        return _facts({name: value for name, value in data.items() if name != "persona"})

    def about_turn(self, data: Mapping[str, Json]) -> Facts:
        shown_elsewhere = ("actions", "steps", REACHED_MODEL)
        return _facts({name: value for name, value in data.items() if value and name not in shown_elsewhere})


def _facts(data: Mapping[str, Json]) -> Facts:
    return [(name.replace("_", " ").capitalize(), in_words(value)) for name, value in data.items()]
