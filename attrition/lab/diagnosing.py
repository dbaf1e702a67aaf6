"""The work of `attrition diagnose`: a cause for each failure of a run, and its distinct weaknesses."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrition.core.errors import InputError
from attrition.core.plugins import load_plugin
from attrition.core.records import Record
from attrition.lab.diagnosis.causes import Cause, Failure, diagnose_sessions
from attrition.lab.diagnosis.weaknesses import Weakness, find_weaknesses
from attrition.runner.opening import open_results
from attrition.scoring.kinds import has_rule_stacks


class Diagnosis(Record):
    causes: dict[Cause, int]
    weaknesses: tuple[Weakness, ...]
    failures: tuple[Failure, ...]
    calls: int = 0
    stopped: str = ""
    """Why confirming ended early, if an error ended it."""


async def diagnose_results(
    source: str | Path, session: int | None, *, confirm: bool, max_calls: int, trust: bool, options: Mapping[str, Any]
) -> Diagnosis:
    calls, stopped = 0, ""
    for spec in options.get("plugins") or ():
        load_plugin(str(spec))
    with open_results(source) as results:
        if session is not None and session not in results.ends():
            raise InputError(f"{results.path} has no session {session}")
        # The whole run is read even for one session, because it settles the doubtful labels.
        every = diagnose_sessions(results.sessions(), explain_standing=has_rule_stacks(results.kind))
        failures = [each for each in every if session in (None, each.session)]
        if confirm:
            # This imports the whole engine, which reading a record does not need.
            from attrition.lab.memory_or_ability import confirmed

            failures, calls, stopped = await confirmed(results, failures, max_calls, trust, options)
    return Diagnosis(
        causes=dict(Counter(failure.cause for failure in failures).most_common()),
        weaknesses=tuple(find_weaknesses(failures)),
        failures=tuple(failures),
        calls=calls,
        stopped=stopped,
    )
