"""Finding a constraint by its id, and checking its arguments."""

from contextlib import suppress
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from attrition.constraints import (  # noqa: F401 - importing a module registers its groups
    answers,
    calls,
    characters,
    coverage,
    edges,
    helpful,
    judged,
    language,
    layout,
    leaks,
    patterns,
    plain_text,
    probe_checks,
    vocabulary,
)
from attrition.constraints.base import Constraint
from attrition.core.errors import AttritionError, InputError
from attrition.core.records import Json, Rule
from attrition.core.registry import blaming, find, id_meant, is_builtin, lookup
from attrition.core.spelling import corrections, respelled

STANDARD_GROUPS = tuple(
    group.id
    for group in (
        *(edges.StartWith, edges.EndWith, layout.Format, layout.Bullets, layout.Length),
        *(vocabulary.Existence, vocabulary.Forbidden, characters.LetterCase, characters.Punctuation),
        *(judged.Emotion, judged.ReaderAge, judged.Style),
    )
)

_TITLES = {"startwith": "Opening", "endwith": "Ending", "existence": "Required terms", "forbidden": "Banned terms"}
_instances: dict[type[Constraint], Constraint] = {}


def constraint(group: str) -> Constraint:
    cls = lookup(Constraint, group)
    return _instances.get(cls) or _instances.setdefault(cls, cls())


def group_id(written: str) -> str:
    """The id of a group in its own spelling. An unknown one is left for `constraint` to refuse."""
    return id_meant(Constraint, written)


def needs_no_args(written: object) -> bool:
    """True also of a group that is not loaded, whose arguments are checked once it is."""
    if not isinstance(written, str):
        return False
    if find(Constraint, group := group_id(written)):
        try:
            checked_args(group, None)
        except InputError:
            return False
    return True


@cache
def _adapter(group: Constraint) -> TypeAdapter[Any]:
    return TypeAdapter(group.Args)


def checked_args(group: str, args: Json) -> Json:
    """The arguments as plain JSON, or an `InputError` that says what is wrong with them."""
    adapter = _adapter(constraint(group))
    try:
        return adapter.dump_python(adapter.validate_python(args), mode="json")
    except ValidationError as error:
        if args is None:
            with suppress(InputError):
                return checked_args(group, {})
        findings = error.errors()
        # Compared as text, since 4.0 equals 4.
        if (spelled := dict(corrections(findings, args))) and repr(corrected := respelled(args, spelled)) != repr(args):
            return checked_args(group, corrected)
        first = findings[0]
        place = f" ({first['loc'][-1]})" if first["loc"] else ""
        raise InputError(f"bad arguments for {group!r}{place}: {first['msg']}") from None


def args_meant(group: str, args: Json) -> Json:
    """A standard group's arguments in their own spelling. Any others, and wrong ones, stay as they are."""
    if group in STANDARD_GROUPS:
        with suppress(InputError):
            # Equal ones keep the order of their keys.
            return args if (checked := checked_args(group, args)) == args else checked
    return args


def parse_rules(instructions: Json, where: str) -> tuple[Rule, ...]:
    """Rules from EvolIF's list of `{"id", "args"}`."""
    if not isinstance(instructions, list):
        raise InputError(f'{where}: "instructions" must be a list of {{"id", "args"}}')
    rules: dict[str, Rule] = {}
    for entry in instructions:
        has_id = isinstance(entry, dict) and isinstance(entry.get("id"), str)
        if not (has_id and ("args" in entry or needs_no_args(entry["id"]))):
            raise InputError(f'{where}: each instruction needs an "id" and "args"')
        try:
            name = entry.get("key") if isinstance(entry.get("key"), str) else None
            group = group_id(entry["id"])
            rule = Rule(id=group, args=checked_args(group, entry.get("args")), name=name)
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


def title_of(group: str) -> str:
    """Reading a run loads no plugin, so a plugin's group goes by its id wherever it is shown."""
    known = find(Constraint, group)
    noun = known.noun.removeprefix("the ") if known and is_builtin(known) else ""
    return _TITLES.get(group) or (noun or group.replace("_", " ")).capitalize()


def quotes_reply(group: str) -> bool:
    """False for a group that is not loaded."""
    known = find(Constraint, group)
    return known is not None and known.quotes_reply


def is_known(rule: Rule) -> bool:
    """Whether its group is loaded already and its arguments are sound. No plugin is loaded to find out."""
    if not find(Constraint, rule.id):
        return False
    try:
        checked_args(rule.id, rule.args)
    except AttritionError:
        return False
    return True
