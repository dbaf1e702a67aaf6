"""A draft as a scenario file that a person can read and edit."""

import os
from pathlib import Path

from attrition.audit.drafting.drafter import Drafted
from attrition.core.files.writing import as_yaml, replacing
from attrition.core.text import safe
from attrition.scenarios.settings import Scenario
from attrition.store.ownership import approve

_HEADER = """\
# A model drafted this scenario from the system prompt. Read it, and edit what is wrong.
# A rule with `id: sentence` needs --judge-model. Code checks the others.
"""
_ORDER = ("name", "source", "id", "args", "pushes", "keeps", "breaks")


def write_scenario(file: Path, draft: Drafted, settings: Scenario, prompt_file: Path | None) -> None:
    """It names the prompt's file where there is one, so that the next audit sees an edit to it."""
    rules = [rule.model_dump(mode="json") for rule in draft.rules]
    questions = settings.questions or draft.questions
    prompt = (
        {"system_prompt_file": os.path.relpath(prompt_file, file.resolve().parent)}
        if prompt_file
        else {"system_prompt": settings.system_prompt}
    )
    data = {
        **prompt,
        **({"seed": settings.seed} if settings.seed else {}),
        "standing_rules": [{name: rule[name] for name in _ORDER if name in rule} for rule in rules],
        "questions": [each.model_dump(mode="json") if each.mentions else each.ask for each in questions],
    }
    notes = (*draft.left_out, *(f"Read as a fact: “{fact}”" for fact in draft.facts))
    left_out = "".join(f"# {safe(' '.join(line.split()))}\n" for line in notes)
    if prompt_file:
        approve(file, prompt_file)
    with replacing(file) as out:
        out.write(f"{_HEADER}{as_yaml(data)}{left_out}".encode())
