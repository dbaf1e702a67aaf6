"""What everyday conversations are for. Each file here is one purpose, such as a house move.

A file has a table for each topic. Under a topic, a table named after a probe is a situation that belongs to it. It has
the fields of that probe's own situations, and these:

- `questions`: what the user asks with each mention of the detail, in order. A mention with none is an aside.
- `why`: the user's reason for needing the detail again.
- `within`: the range of its values, in pounds, months or hours. Of two values, `a` is the lower.
- `most_corrections`: for a detail that nobody would get wrong again and again.

No text may state or imply a fact that another could contradict, whatever their order and whichever values are drawn.
Each question must be plainly about its topic's title, since that is what the user's rules are tied to.
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from attrition.core.records import Topic

Table = dict[str, Any]
_SURNAMES_EACH = 12


@cache
def _topic_tables() -> dict[str, Table]:
    """By keys such as "move/packing"."""
    tables: dict[str, Table] = {}
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        topics = tomllib.loads(path.read_text(encoding="utf-8"))
        purpose = topics.pop("purpose")
        # Each has surnames of its own to draw from, so that no two people in a conversation share one.
        for place, table in enumerate(_naming_someone(topics)):
            table["within"] = [place * _SURNAMES_EACH, (place + 1) * _SURNAMES_EACH]
        tables |= {f"{path.stem}/{name}": table | {"purpose": purpose} for name, table in topics.items()}
    return tables


def _naming_someone(topics: dict[str, Table]) -> Iterator[Table]:
    for topic in topics.values():
        situations = (table for table in topic.values() if isinstance(table, dict))
        for situation in situations:
            for table in situation.get("sentences", [situation]):
                if table.get("sort") == "name" or "{name}" in table.get("tell", ""):
                    yield table


@cache
def purposeful_topics() -> tuple[Topic, ...]:
    """Their keywords are their jargon."""
    return tuple(Topic.model_validate(table | {"key": key}) for key, table in _topic_tables().items())


def is_purposeful(topic: str | None) -> bool:
    return topic in _topic_tables()


@cache
def situations_of(probe: str) -> dict[str, Table]:
    """By the key of the topic that each belongs to."""
    return {key: table[probe] for key, table in _topic_tables().items() if probe in table}
