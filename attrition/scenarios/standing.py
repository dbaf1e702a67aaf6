"""Standing rules: those that the assistant's own system prompt gives."""

from collections.abc import Callable, Sequence

from attrition.constraints.catalogue import checked_args, constraint
from attrition.constraints.witness import find_witness
from attrition.core.errors import InputError
from attrition.core.records import STANDING, Rule
from attrition.scenarios.settings import StandingRule


def standing_rules(entries: Sequence[StandingRule], where: Callable[[str, int], str] | None = None) -> tuple[Rule, ...]:
    """With `where`, they are also checked as a whole, and errors name their line."""
    rules: dict[str, Rule] = {}
    for index, entry in enumerate(entries):
        name = f"{STANDING}{entry.name or index + 1}"
        try:
            if name in rules:
                raise InputError(f"two are named {entry.name!r}")
            rules[name] = Rule(id=entry.id, args=checked_args(entry.id, entry.args), name=name)
            for group in entry.excludes:
                constraint(group)
            if where and find_witness(list(rules.values())) is None:
                raise InputError("no reply can be built that meets this rule and those before it")
        except InputError as error:
            raise InputError(f"{where('standing_rules', index) if where else ''}standing_rules: {error}") from None
    return tuple(rules.values())


def entry_of(rule: Rule) -> StandingRule:
    return StandingRule(name=rule.key.removeprefix(STANDING), id=rule.id, args=rule.args)
