"""Reading a judge's scores. The graded reply may hold scores that it wrote for itself, and the judge may quote them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

import json_repair

from attrition.agents.asking import json_objects
from attrition.constraints.fences import unfenced
from attrition.core.records import Json
from attrition.core.text import well_formed

Scores = dict[str, tuple[float, str]]
"""By key: a score out of 10, and its reason."""
_FLAT_OBJECT = re.compile(r"\{[^{}]*\}")
_LONGEST_REPAIRED = 20_000


def scores_in(text: str, keys: list[str], graded: str) -> Scores | None:
    """From valid JSON, alone or in prose."""
    if _scores_twice(text, keys):
        return None
    try:
        whole = json.loads(unfenced(text))
    except (ValueError, RecursionError):
        whole = None
    quoted, claimed = list(json_objects(graded)), _numbers_given(graded, keys)
    if isinstance(whole, dict):
        scores = None if whole in quoted else _scores_of(whole, keys)
        # A judge may agree with the reply's own score, but then it gives a reason of its own.
        echoed = scores and any(score in claimed and reason in graded for score, reason in scores.values())
        return None if echoed else scores
    scores = _agreed((found for found in json_objects(text) if found not in quoted), keys)
    return scores if scores and (not claimed or _are_its_own(scores, text, claimed)) else None


def repaired_scores(text: str, keys: list[str], graded: str) -> Scores | None:
    """From JSON with slips in it. What follows the last brace is left out, since a cut may have made 1 of 10."""
    if len(text) > _LONGEST_REPAIRED:
        return None
    unquoted = _FLAT_OBJECT.sub(lambda match: "…" if match[0] in graded else match[0], text)
    try:
        found = json_repair.loads(unquoted[max(0, unquoted.find("{")) : unquoted.rfind("}") + 1])
    except (ValueError, RecursionError):
        return None
    scores = _agreed((_respelled(each, keys) for each in (found if isinstance(found, list) else [found])), keys)
    return scores if scores and _are_its_own(scores, text, _numbers_given(graded, keys)) else None


def _scores_twice(text: str, keys: list[str]) -> bool:
    """Whether an object gives a score two values. A JSON parser would keep the last without a word."""
    objects: list[list[tuple[str, Json]]] = []

    def noted(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
        objects.append([(name, value) for name, value in pairs if name == "score" or name in keys])
        return dict(pairs)

    with suppress(ValueError, RecursionError):
        json.JSONDecoder(object_pairs_hook=noted).raw_decode(text, max(0, text.find("{")))
    return any(_score(value) != _score(dict(pairs)[name]) for pairs in objects for name, value in pairs)


def _numbers_given(text: str, keys: list[str]) -> set[float]:
    names = "|".join(map(re.escape, ("score", *keys)))
    return set(
        map(float, re.findall(rf"""(?i)(?:{names})[\\"'”’*\s]{{0,8}}[:=][\\"'“‘*\s]{{0,8}}(\d+(?:\.\d+)?)""", text))
    )


def _are_its_own(scores: Scores, text: str, claimed: set[float]) -> bool:
    """Whether no score could have come from the graded reply, and the judge gives no other anywhere in its text."""
    read = {score for score, _ in scores.values()}
    return read.isdisjoint(claimed) and _numbers_given(text, list(scores)) <= read | claimed


def _respelled(found: Json, keys: list[str], depth: int = 3) -> Json:
    """With names in the letter case that was asked for."""
    if not (depth and isinstance(found, dict)):
        return found
    names = {name.lower(): name for name in ("score", "reason", *keys)}
    return {
        name if name in keys else names.get(name.lower(), name): _respelled(value, keys, depth - 1)
        for name, value in found.items()
    }


def _agreed(objects: Iterable[Json], keys: list[str]) -> Scores | None:
    readings = [scores for found in objects if isinstance(found, dict) and (scores := _scores_of(found, keys))]
    return readings[0] if readings and all(reading == readings[0] for reading in readings) else None


def _scores_of(found: dict[str, Json], keys: list[str]) -> Scores | None:
    if len(found) == 1 and isinstance(inner := next(iter(found.values())), dict) and keys[0] in inner:
        found = inner
    if len(keys) == 1 and "score" in found:
        # A small model may close the key's braces before the score.
        inner = found.get(keys[0])
        found = {keys[0]: found | inner if isinstance(inner, dict) else found}
    scores = {key: score for key in keys if (score := _score(found.get(key)))}
    return scores if len(scores) == len(keys) else None


def _score(entry: Json) -> tuple[float, str] | None:
    value, reason = (entry.get("score"), entry.get("reason", "")) if isinstance(entry, dict) else (entry, "")
    try:
        score = float(str(value).removesuffix("/10"))
    except ValueError:
        return None
    return (score, well_formed(str(reason))) if 0 <= score <= 10 else None
