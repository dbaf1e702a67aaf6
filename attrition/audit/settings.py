"""An audit's settings, and the rules that it checks."""

from dataclasses import dataclass

from pydantic import Field

from attrition.constraints.catalogue import constraint
from attrition.constraints.helpful import Helpful
from attrition.constraints.judged import Conduct, Sentence
from attrition.core.records import STANDING, Rule
from attrition.core.settings import Whole
from attrition.scenarios.settings import Scenario, StandingRule
from attrition.scenarios.standing import standing_rules

HELPFUL = f"{STANDING}{Helpful.id}"


class AuditScenario(Scenario):
    """One file serves `audit` and `run`, so the settings that draw a run's rules are allowed, and left unused."""

    max_calls: Whole = Field(300, ge=1, le=100_000)


@dataclass(frozen=True)
class Audited:
    rule: Rule
    """As it is checked. Every judged rule is one of conduct, so that its judge has to cite the reply."""
    entry: StandingRule

    @property
    def key(self) -> str:
        return self.rule.key

    @property
    def judged(self) -> bool:
        return self.rule.id == Conduct.id


def entries_by_key(settings: Scenario) -> dict[str, StandingRule]:
    """Unlike `audited_rules`, this needs no plugin to be loaded."""
    return {f"{STANDING}{entry.name or place}": entry for place, entry in enumerate(settings.standing_rules, 1)}


def audited_rules(settings: Scenario) -> list[Audited]:
    entries = settings.standing_rules
    return [Audited(_as_checked(rule), entry) for rule, entry in zip(standing_rules(entries), entries, strict=True)]


def _as_checked(rule: Rule) -> Rule:
    if not (group := constraint(rule.id)).judged:
        return rule
    words = rule.args if isinstance(group, Sentence) else group.criterion(rule.args)
    return Rule(id=Conduct.id, args=words, name=rule.name)
