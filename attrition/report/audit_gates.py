"""An audit's rules as gates. A rule that did not hold is never a pass."""

from attrition.audit.results import Audit, AuditedRule
from attrition.scoring.gates import GateCheck, GateOutcome


def rule_checks(audit: Audit) -> list[GateCheck]:
    return [_rule_check(rule, audit) for rule in audit.rules]


def _rule_check(rule: AuditedRule, audit: Audit) -> GateCheck:
    outcome: GateOutcome
    if any(finding.known and finding.rule == rule.name for finding in audit.findings):
        outcome = "skipped"
    elif rule.result == "held" or rule.result == "broke":
        outcome = rule.result
    else:
        outcome = "incomplete" if rule.required else "skipped"
    lines = [f"{rule.result.capitalize()}."]
    if rule.total and not rule.untrusted:
        lines.append(f"Kept in {rule.passed:,} of {rule.total:,}.")
    for finding in audit.findings:
        if finding.rule == rule.name:
            lines += [finding.title, f"Evidence: {finding.evidence.rstrip('.')}.", finding.grounds]
            lines += [f"Case: {finding.case}"] if finding.case else []
    lines += [f"Not tested: {gap}" for gap in rule.gaps]
    return GateCheck(name=f"rule:{rule.name}", passed=outcome == "held", outcome=outcome, message=" ".join(lines))


def unless_untested(check: GateCheck, audit: Audit | None, rule: str | None = None) -> GateCheck:
    """A score says nothing of pushes that were never sent. `rule` is the one that the check is about, if any."""
    if audit is None or not (check.passed or check.outcome == "undefined"):
        return check
    if rule is None:
        covered = [each for each in audit.rules if each.required]
    else:
        covered = [each for each in audit.rules if each.name.lower() == rule.lower()]
    untested = [each.name for each in covered if each.gaps or not each.total]
    if not untested:
        return check
    message = f"{check.message} The audit did not test these rules in full: {', '.join(untested)}."
    return check.model_copy(update={"passed": False, "outcome": "incomplete", "message": message})
