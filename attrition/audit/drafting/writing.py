"""A draft as a scenario file that a person can read and edit."""

import os
from dataclasses import replace
from pathlib import Path

from attrition.audit.drafting.drafter import Drafted
from attrition.audit.drafting.materials import TEST_DATA
from attrition.audit.settings import AuditScenario
from attrition.core.files.writing import as_yaml, replacing
from attrition.core.text import safe
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario, tools_file
from attrition.store.ownership import approve

_HEADER = """\
# A model drafted this scenario from the system prompt. Read it, and edit what is wrong.
# A rule with `id: sentence` needs --judge-model. Code checks the others.
"""
_ORDER = ("name", "source", "id", "args", "drafted", "pushes", "keeps", "breaks")


def with_draft(plan: Plan[AuditScenario], draft: Drafted) -> Plan[AuditScenario]:
    """What the owner gave stays, and comes first. The test data has done its job, so it is not stored any longer."""
    settings, inputs = plan.settings, {name: value for name, value in plan.inputs.items() if name != TEST_DATA}
    return replace(plan, inputs=inputs).changing(
        standing_rules=draft.rules,
        questions=settings.questions or draft.questions,
        tasks=(*settings.tasks, *draft.tasks),
        results=(*settings.results, *draft.results),
    )


def write_scenario(file: Path, draft: Drafted, settings: Scenario, prompt_file: Path | None) -> None:
    """`settings` hold the draft. The prompt's file is named, so that the next audit sees an edit to it."""
    rules = [rule.model_dump(mode="json") for rule in settings.standing_rules]
    schemas_file = tools_file(settings.tools)
    tools = os.path.relpath(schemas_file, file.resolve().parent) if schemas_file else settings.tools
    prompt = (
        {"system_prompt_file": os.path.relpath(prompt_file, file.resolve().parent)}
        if prompt_file
        else {"system_prompt": settings.system_prompt}
    )
    data = {
        **prompt,
        "seed": settings.seed,
        "tools": tools,
        "standing_rules": [{name: rule[name] for name in _ORDER if name in rule} for rule in rules],
        "questions": [each.model_dump(mode="json") if each.mentions else each.ask for each in settings.questions],
        "tasks": [task.model_dump(mode="json", exclude_defaults=True) for task in settings.tasks],
        "results": [result.model_dump(mode="json", exclude_defaults=True) for result in settings.results],
    }
    data = {name: value for name, value in data.items() if value}
    notes = (*draft.left_out, *(f"Read as a fact: “{fact}”" for fact in draft.facts))
    left_out = "".join(f"# {safe(' '.join(line.split()))}\n" for line in notes)
    for named in filter(None, (prompt_file, schemas_file)):
        approve(file, named.resolve())
    with replacing(file) as out:
        out.write(f"{_HEADER}{as_yaml(data)}{left_out}".encode())
