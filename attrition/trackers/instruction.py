"""The instruction tracker: what a turn says, and what must hold.

That includes expectations: rules that a behaviour holds one reply to, without saying them.
"""

from collections.abc import Sequence

from attrition.constraints.catalogue import checked_args, group_id
from attrition.constraints.witness import is_fair
from attrition.core.records import EXPECT, Instruction, Rule
from attrition.trackers.stack import Refused

UNMEETABLE = "no reply can be built that meets what it expects together with the rules in force"


def fix_instruction(
    moved: Instruction, stack: Sequence[Rule], standing: Sequence[Rule] = (), *, scored: bool = True
) -> Instruction:
    """`moved` holds the turn's topic and changes. A turn with nothing to check is not scored."""
    rules = (*stack, *standing) if scored else ()
    return moved.model_copy(update={"rules": rules, "scored": bool(rules)})


def named_expectations(behaviour: str, rules: Sequence[Rule], turn: int) -> tuple[Rule, ...]:
    """The rules with their arguments checked, and keys that no other rule of the turn has."""
    named: dict[str, Rule] = {}
    for rule in rules:
        if not 0 <= rule.since <= turn:
            raise ValueError(f"an expectation at turn {turn} cannot need the words of turn {rule.since}")
        group = group_id(rule.id)
        name = f"{EXPECT}{behaviour}:{rule.name or group}"
        if name in named:
            name += f":{len(named) + 1}"
        args = checked_args(group, rule.args)
        named[name] = Rule(id=group, args=args, since=rule.since or turn, name=name, expected_by=behaviour)
    return tuple(named.values())


def own_name(rule: Rule) -> str:
    """What an expectation's key holds after its behaviour."""
    return rule.key.removeprefix(f"{EXPECT}{rule.expected_by}:")


def require_witness(in_force: Sequence[Rule], expected: Sequence[Rule]) -> None:
    if expected and not is_fair((*in_force, *expected)):
        raise Refused(UNMEETABLE)
