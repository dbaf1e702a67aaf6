"""The words of an everyday conversation: a new question, and now and then a rule as people really give it."""

import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

from attrition.agents.synthesis.everyday_rules import Phrasing, phrasing
from attrition.agents.synthesis.templates import Words, rule_noun, sentences
from attrition.agents.synthesis.voices import Frames
from attrition.core.records import Change, Instruction, Json, Topic, Voice

_REASON_SHARE = 0.5


@cache
def _texts() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


class EverydayWords(Words):
    """A rule that has no everyday words is asked for in the standard ones."""

    says_purpose = True

    def frames(self, voice: Voice) -> Frames:
        own = {name: tuple(frames) for name, frames in _texts()["voices"][voice].items()}
        # Here each rule says how long it holds, and each turn has a question of its own.
        return Frames(
            **own,
            first_rule=own["add"],
            modify=tuple(f"{forget} Instead, {{new}} {{scope}}." for forget in own["remove"]),
            folded=tuple(_texts()["folded"]),
            again=(),
            scope=(),
        )

    def fill(self, frame: str, topic: Topic, rng: Random, **rules: str) -> str:
        title = topic.title or "this subject"
        scope = rng.choice(_texts()["scopes"]).format(title=title)
        text = frame.format(title=title, scope=scope, **rules)
        return text[0].upper() + text[1:]

    def request(self, group: str, args: Json, topic: Topic, rng: Random) -> str:
        words = _phrasing(group, args, topic)
        return rng.choice(words.requests) if words else super().request(group, args, topic, rng)

    def earlier_request(self, group: str, args: Json, topic: Topic, rng: Random) -> str:
        words = _phrasing(group, args, topic)
        return words.name if words else rule_noun(group)

    def amendments(self, change: Change, topic: Topic) -> Sequence[str]:
        words = _phrasing(change.id, change.args, topic) if change.kind == "modify" else None
        return words.requests if words and (_adds_terms(change) or _moves_a_limit(change)) else ()

    def reason(self, change: Change, topic: Topic, rng: Random) -> str:
        words = _phrasing(change.id, change.args, topic)
        return rng.choice(words.reasons) if words and rng.random() < _REASON_SHARE else ""

    def fine_print(self, change: Change, topic: Topic) -> str:
        if change.kind == "remove":
            return ""
        words = _phrasing(change.id, change.args, topic)
        return words.fine_print if words else super().fine_print(change.model_copy(update={"kind": "add"}), topic)

    def note_on_stack(self, instruction: Instruction) -> str:
        pair = {"length", "endwith"}
        meets = any(change.kind == "add" and change.id in pair for change in instruction.changes)
        both = pair <= {rule.id for rule in instruction.rules if rule.source == "user"}
        note = "The sign-off counts towards the limit." if meets and both else ""
        return sentences(note, super().note_on_stack(instruction))


EVERYDAY = EverydayWords()


def _phrasing(group: str, args: Json, topic: Topic) -> Phrasing | None:
    return phrasing(group, args, jargon=bool(topic.follow_ups))


def _adds_terms(change: Change) -> bool:
    return change.id == "forbidden" and set(change.previous) < set(change.args)


def _moves_a_limit(change: Change) -> bool:
    return change.id == "length" and change.previous | {"number": change.args["number"]} == change.args
