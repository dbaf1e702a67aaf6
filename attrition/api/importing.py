"""Checking chat logs."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from attrition.api.options import take_only
from attrition.core.errors import InputError
from attrition.core.threads import blocking
from attrition.runner.importing import import_run
from attrition.runner.progress import OnProgress
from attrition.scenarios.logs.kind import Logs
from attrition.scenarios.settings import Scenario
from attrition.scoring.summary import Summary


class ImportOptions(TypedDict, total=False):
    standing_rules: Sequence[str | Mapping[str, Any]]
    system_prompt: str
    system_prompt_file: str | Path
    skip_judged: bool
    judge: Mapping[str, Any]
    judge_model: object
    judge_base_url: str
    judge_api_key_env: str
    plugins: Sequence[str | Path]
    plugin_timeout: float
    concurrency: int
    max_tokens_total: int
    max_cost: float
    trust: bool


async def aimport_logs(
    *files: str | Path,
    scenario: str | Path | Scenario | None = None,
    out: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[ImportOptions],
) -> Summary:
    """Make a run of logged conversations, a session for each, and check their replies against the standing rules.

    No assistant is called. A conversation that cannot be read is among the summary's `incomplete`, with its cause.
    """
    take_only(options, ImportOptions.__optional_keys__, "import does not take")
    if not files:
        raise InputError("name the log files to import")
    return await import_run(Logs.plan(scenario, options), list(map(Path, files)), out, on_progress)


import_logs = blocking(aimport_logs)
