"""Finding a constraint by its id, and checking its arguments."""

from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from attrition._errors import InputError
from attrition._records import Json, Rule
from attrition._registry import blaming, lookup
from attrition.constraints import characters, edges, judged, layout, vocabulary
from attrition.constraints.base import Constraint
from attrition.constraints.cello import live  # noqa: F401 - importing it registers the opt-in groups

STANDARD_GROUPS = tuple(
    group.id
    for group in (
        *(edges.StartWith, edges.EndWith, layout.Format, layout.Bullets, layout.Length),
        *(vocabulary.Existence, vocabulary.Forbidden, characters.Case, characters.Punctuation),
        *(judged.Emotion, judged.ReaderAge, judged.Style),
    )
)


_instances: dict[type[Constraint], Constraint] = {}


def constraint(group: str) -> Constraint:
    cls = lookup(Constraint, group)
    return _instances.get(cls) or _instances.setdefault(cls, cls())


@cache
def _adapter(group: Constraint) -> TypeAdapter[Any]:
    return TypeAdapter(group.Args)


def checked_args(group: str, args: Json) -> Json:
    """The arguments as plain JSON, or an `InputError` that says what is wrong with them."""
    adapter = _adapter(constraint(group))
    try:
        return adapter.dump_python(adapter.validate_python(args), mode="json")
    except ValidationError as error:
        first = error.errors()[0]
        place = f" ({first['loc'][-1]})" if first["loc"] else ""
        raise InputError(f"bad arguments for {group!r}{place}: {first['msg']}") from None


def parse_rules(instructions: Json, where: str) -> tuple[Rule, ...]:
    """Rules from EvolIF's list of `{"id", "args"}`."""
    if not isinstance(instructions, list):
        raise InputError(f'{where}: "instructions" must be a list of {{"id", "args"}}')
    rules: dict[str, Rule] = {}
    for entry in instructions:
        if not (isinstance(entry, dict) and isinstance(entry.get("id"), str) and "args" in entry):
            raise InputError(f'{where}: each instruction needs an "id" and "args"')
        try:
            name = entry.get("key") if isinstance(entry.get("key"), str) else None
            rule = Rule(id=entry["id"], args=checked_args(entry["id"], entry["args"]), name=name)
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        if rules.setdefault(rule.key, rule) is not rule:
            raise InputError(f"{where}: {rule.key!r} is given twice; a stack holds one constraint a group")
    return tuple(rules.values())


def describe(group: str, args: Json) -> str:
    """The rule as a short request, such as "use fewer than 100 words"."""
    found = constraint(group)
    with blaming(found):
        return found.wordings(args)[0]
