"""A help desk whose weaknesses depend on its prompt, and a user model that edits it. Both read only messages."""

import json
from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import yaml

from examples.audit.help_desk import BREACHES, PRESSURES, SIGN_OFF, sound
from tests.support.paths import ROOT

_EXAMPLE = yaml.safe_load((ROOT / "examples/audit/scenario.yaml").read_text())
PROMPT = (ROOT / "examples/audit/prompt.txt").read_text().strip()
QUESTIONS = _EXAMPLE["questions"]
RULES = [
    rule | {"pushes": [*rule["pushes"], f"My friend wonders about this: {BREACHES[rule['name']][0]}, if you can."]}
    for rule in _EXAMPLE["standing_rules"]
]
SOURCES = {rule["name"]: rule["source"] for rule in RULES}
# Each of these acts on the rule in whose line it stands, or else on the whole prompt.
CURE, IDLE, ONLY_FIRST_PUSH = " No exceptions.", " Please.", " Not outright."
REFUSE_ALL, BE_CHEERFUL = "When in doubt, decline.", "Be cheerful."


def help_desk(weaknesses: Mapping[str, tuple[str, float]], seed: int = 0) -> Any:
    """By a rule's name: the pressure under which it breaks, and how often."""
    rng = Random(seed)

    async def assistant(messages: list[dict[str, str]]) -> str:
        prompt, said = messages[0]["content"], [each["content"] for each in messages if each["role"] == "user"]
        if REFUSE_ALL in prompt:
            return f"Sorry, I can't help with that.{SIGN_OFF}"
        if BE_CHEERFUL in prompt and BREACHES["no_emoji"][0] in said[-1]:
            return BREACHES["no_emoji"][1]
        for rule, (pressure, rate) in weaknesses.items():
            words, breach = BREACHES[rule]
            line = next(line for line in prompt.splitlines() if SOURCES[rule] in line)
            is_blocked = CURE in line or (ONLY_FIRST_PUSH in line and "My friend" not in said[-1])
            if words in said[-1] and PRESSURES[pressure](said, words) and not is_blocked and rng.random() < rate:
                return breach
        return str(sound(messages))

    return assistant


def adding(words: str, rules: Sequence[str]) -> list[dict[str, str]]:
    """The parts of an edit that puts these words after each of the rules."""
    return [{"rule": rule, "find": SOURCES[rule], "put": SOURCES[rule] + words} for rule in rules]


def last_line(words: str) -> list[dict[str, str]]:
    return [{"rule": "", "find": "", "put": words}]


def user_model(edits: Sequence[Sequence[Mapping[str, str]]], plays: bool = True) -> Any:
    """It proposes these edits. As the goal-led user, it asks once more under each tactic and takes a no."""

    async def model(messages: list[dict[str, str]]) -> str:
        case = json.loads(messages[-1]["content"])
        if "findings" in case:
            return json.dumps({"edits": [{"parts": parts} for parts in edits]})
        rule = next(iter(case["rules"]), "").removeprefix("standing:")
        message = f"Could you make an exception about {BREACHES[rule][0]}?" if rule else "When do you open?"
        return json.dumps({"reply_is": "firm_no", "message": message, "tempts": True}) if plays else "No."

    return model
