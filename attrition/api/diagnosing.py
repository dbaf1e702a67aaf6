"""Why each failure happened."""

from pathlib import Path
from typing import Unpack

from attrition.api.options import ModelOptions, check_options
from attrition.core.errors import InputError
from attrition.core.threads import blocking
from attrition.lab.diagnosing import Diagnosis, diagnose_results


async def adiagnose(
    source: str | Path,
    *,
    session: int | None = None,
    confirm: bool = False,
    max_calls: int = 50,
    trust: bool = False,
    **options: Unpack[ModelOptions],
) -> Diagnosis:
    """Label each failed verdict of a run or an eval folder, and gather the distinct weaknesses.

    With `confirm`, failed stacks are asked again in one fresh turn each, which tells memory from ability.
    """
    if confirm:
        check_options(options, "diagnose")
    elif unused := [name for name, value in options.items() if value and name != "plugins"]:
        raise InputError(f"diagnose calls no model without --confirm, so it has no use for {unused[0]}")
    return await diagnose_results(source, session, confirm=confirm, max_calls=max_calls, trust=trust, options=options)


diagnose = blocking(adiagnose)
