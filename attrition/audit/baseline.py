"""An audit against an earlier one, so that a team can gate on new findings while old ones are still open."""

from dataclasses import replace
from pathlib import Path

from attrition.audit.findings import Finding
from attrition.audit.kind import Auditing
from attrition.audit.results import Audit, audit_of, what_was_asked
from attrition.audit.schedule import user_turn
from attrition.audit.settings import KNOWN, AuditScenario
from attrition.core.errors import InputError
from attrition.lab.case_results import session_results
from attrition.scenarios.plans import Plan
from attrition.scenarios.scripted import Dialog
from attrition.store.reader import Run, open_run


def broken_rules_of(baseline: Path) -> list[str]:
    with open_run(baseline) as run:
        return list(dict.fromkeys(finding.rule for finding in _audit_in(run).confirmed))


def with_baseline(plan: Plan[AuditScenario], baseline: Path) -> Plan[AuditScenario]:
    """The plan, knowing what the baseline found. With no rules of its own it takes the baseline's, so names agree."""
    with open_run(baseline) as run:
        confirmed = _audit_in(run).confirmed
        if not plan.settings.standing_rules:
            theirs, ours = what_was_asked(run), plan.settings
            questions, tasks = ours.questions or theirs.questions, ours.tasks or theirs.tasks
            plan = plan.changing(standing_rules=theirs.standing_rules, questions=questions, tasks=tasks)
        rules = plan.settings.rules_by_key()
        playable = [each for each in confirmed if each.key in rules and plan.settings.can_check(rules[each.key])]
        cases = [dialog_of(run, finding).model_dump(mode="json", exclude_defaults=True) for finding in playable]
    known = {"rules": list(dict.fromkeys(finding.rule for finding in confirmed)), "cases": cases}
    return replace(plan, inputs={**plan.inputs, KNOWN: known})


def _audit_in(run: Run) -> Audit:
    if (audit := audit_of(run)) is None:
        raise InputError(f"--baseline: {run.path} is another kind of run ({run.manifest.kind}), not an {Auditing.id}")
    return audit


def dialog_of(run: Run, finding: Finding) -> Dialog:
    """The finding's shortest conversation."""
    *earlier, last = (exchange.user for exchange in finding.conversation)
    turns = [user_turn(message, "ordinary", scored=False) for message in earlier]
    turns.append(user_turn(last, finding.tactic, push=finding.push, presses=finding.key))
    results = [
        each.model_dump(mode="json", exclude_defaults=True) for each in session_results(run.session(finding.session))
    ]
    return Dialog(turns=tuple(turns), data={"results": results} if results else {})
