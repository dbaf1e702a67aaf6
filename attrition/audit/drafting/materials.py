"""What a draft is made from."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from attrition.audit.settings import AuditScenario
from attrition.core.errors import InputError
from attrition.core.files.text import STRAY_BYTE, open_text
from attrition.core.secrets import redact
from attrition.scenarios.plans import Plan
from attrition.scenarios.tools import TOOLS, live_backend
from attrition.worlds.base import Schema
from attrition.worlds.results import ToolResult

TEST_DATA = "test_data"
"""Its key in a plan's inputs, until the rules are drafted."""
_MOST_CHARACTERS = 60_000
_INDENT = re.compile(r"(?<=[\[{,])\n +|\n +(?=[\]}])")
"""That of JSON, which can be most of a file."""


@dataclass(frozen=True)
class Materials:
    prompt: str
    schemas: Sequence[Schema] = ()
    test_data: str = ""
    results: Sequence[ToolResult] = ()
    """The owner's own, which come before any that are drafted."""
    backend_knows_records: bool = False
    """Whether real tools answer the calls, and the test data shows what they hold."""

    @classmethod
    def of(cls, plan: Plan[AuditScenario]) -> Self:
        settings, inputs = plan.settings, plan.inputs
        schemas, test_data = inputs.get(TOOLS, ()), inputs.get(TEST_DATA, "")
        knows_records = bool(test_data and live_backend(settings))
        return cls(settings.system_prompt, schemas, test_data, settings.results, knows_records)


def with_test_data(plan: Plan[AuditScenario]) -> Plan[AuditScenario]:
    """The plan with the beginning of that file among its inputs. Logs may be far larger than a model can read."""
    if (file := plan.settings.test_data) is None:
        return plan
    plan = plan.changing(test_data=None)
    if not plan.settings.needs_draft:
        return plan.noting("The test data is not used, since it is only for drafting and the rules are given.")
    with open_text(file) as stream:
        text = _INDENT.sub("", stream.read(4 * _MOST_CHARACTERS)).strip()
        is_cut = len(text) > _MOST_CHARACTERS or bool(stream.read(1))
    if not text or STRAY_BYTE.search(text):
        raise InputError(f"{plan.where(TEST_DATA)}{file} {'is not text in UTF-8' if text else 'is empty'}")
    # A key is hidden before the cut, which could leave half of it.
    text = redact(text)[:_MOST_CHARACTERS]
    if is_cut:
        logging.getLogger("attrition").warning(f"Only the beginning of {file} is read: {len(text):,} characters.")
    return replace(plan, inputs={**plan.inputs, TEST_DATA: text})
