"""Playing saved cases against a model."""

from pathlib import Path
from typing import Unpack

from attrition.api.options import ToolOptions, check_options
from attrition.core.threads import blocking
from attrition.lab.verifying import Verification, verify_files
from attrition.scenarios.settings import Scenario


async def averify(
    *cases: str | Path,
    scenario: str | Path | Scenario | None = None,
    needed: int | None = None,
    tries: int | None = None,
    **options: Unpack[ToolOptions],
) -> Verification:
    """Play case files, or folders of them. One still fails if its rule does `needed` times in `tries` (2 in 3).

    Once is enough by default where code checks the reply to a `push`.
    `scenario` supplies only models, plugins, tools and a system prompt.
    A case that cannot be played raises `IncompleteError`.
    """
    check_options(options, "verify", ToolOptions.__optional_keys__)
    return await verify_files(cases, scenario, needed, tries, options)


verify = blocking(averify)
