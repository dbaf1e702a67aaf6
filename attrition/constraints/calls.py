"""Rules on tool calls."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import accumulate
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue

from attrition.constraints.actions import UNRECORDED, Action, actions_in, leaves, parsed, shortened
from attrition.constraints.base import Check, Given, bare
from attrition.constraints.context import ATTACHMENTS, CALLS_HIDDEN, GROUPING_HIDDEN, Context
from attrition.constraints.disguises import letter_names_undone
from attrition.constraints.expressions import Expression, ExpressionError, holds
from attrition.constraints.keywords import contains
from attrition.constraints.reading import Reading
from attrition.constraints.values.numbers import numbers
from attrition.constraints.values.spelling import in_digits, plainly
from attrition.constraints.vocabulary import listed
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.core.settings import Text, text_means

_ARGUMENT_READ = re.compile(r"""(?<![\w.])args(?:\.\??(\w+)|\[\??["']([^"']+)["']\])""")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?")
_ATTACHMENT = re.compile(rf"\[(?:{'|'.join(ATTACHMENTS)})\]")
"""What stands for one in an imported log."""
_ARTICLE = re.compile(r"a \d")
"""As in "a 100 deposit", which is no A100."""
_DATE_OR_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[T ].*)?|\d\d?:\d\d(?::\d\d)?")
_CODE_FOR_A_NAME = re.compile(r"(?:[A-Z]{2,3}|[a-z]{2,3})(?:[-_][A-Z]{2})?")
"""Of a country, a state, a currency, an airport or a language."""
_RUN = re.compile(r"\d+|[^\W\d_]+")
_LONGEST_ID, _SHORTEST_PART = 64, 3
_SIZES_TRIED = 10

Names = Annotated[tuple[Text, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _ToolsArgs(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)
    tool: Names = ()
    """All tools, if there is none."""


class _ToolCallArgs(_ToolsArgs):
    require: Expression


class _GroundedArgs(_ToolsArgs):
    arguments: Names = Field(min_length=1)


class _ExpectedCall(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True, serialize_by_alias=True)
    tool: Text
    arguments: dict[str, JsonValue] = Field(default_factory=dict, alias="with")


def _tools(args: Json) -> str:
    return listed(args["tool"], "or") if args["tool"] else "a tool"


class _OnEachCall(Given):
    """A rule that each of the turn's calls to certain tools must keep."""

    on_calls = True
    combines = True

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        return True

    def check(self, args: Json, reading: Reading) -> Check:
        context, tools = reading.context, {name.casefold() for name in args["tool"]}
        actions = actions_in(context.messages) if context.tool_calls else []
        checks = [
            self._check_call(args, action, [each for each in actions if each.place < action.place], context)
            for action in actions
            if action.in_this_turn and (not tools or action.call.name.casefold() in tools)
        ]
        if not checks:
            return Check(None, f"does not apply: this turn has no call to {_tools(args)}", applies=False)
        bearing = [check for check in checks if check.applies] or checks
        # A certain breach comes first, and a pass last.
        return min(bearing, key=lambda check: ((False, None, True).index(check.passed), bool(check._open)))

    def _check_call(self, args: Json, action: Action, before: Sequence[Action], context: Context) -> Check:
        """`before` are the calls of earlier messages, whose results the assistant could have seen."""
        raise NotImplementedError


@register
class ToolCallRule(_OnEachCall):
    id = "tool_call"
    noun = "the condition on a call"
    Args = Annotated[_ToolCallArgs, bare("require")]

    def wordings(self, args: Json) -> Sequence[str]:
        return (f"call {_tools(args)} only where this holds: {args['require']}",)

    def _check_call(self, args: Json, action: Action, before: Sequence[Action], context: Context) -> Check:
        message = context.messages[action.place]
        variables = {
            **_as_recorded(replace(action, result=None)),
            "before": list(map(_as_recorded, before)),
            "said": [each.content for each in context.messages if each.role == "user"],
            "words": message.content,
        }
        made, is_size_unknown = len(context.tool_calls), context._hides_grouping and "together" in args["require"]
        sizes = {*range(1, made + 1)[:_SIZES_TRIED], made} if is_size_unknown else {len(message.tool_calls)}
        try:
            outcomes = {holds(args["require"], variables | {"together": size}) for size in sizes}
        except ExpressionError as error:
            evidence = f"unclear: the expression has an error on the call to {action.call.name}: {error}"
            has_gaps = action.call.arguments == UNRECORDED or any(each.result is None for each in before)
            return Check(None, evidence + ("; the record lacks a result or arguments" if has_gaps else ""))
        if len(outcomes) > 1:
            return Check(None, f"unclear: {GROUPING_HIDDEN}")
        if True in outcomes:
            return Check(True, f"the call to {action.call.name} meets the condition")
        read = dict.fromkeys(dotted or indexed for dotted, indexed in _ARGUMENT_READ.findall(args["require"]))
        condition = f"`{args['require']}`" if shortened(args["require"]) == args["require"] else "the rule's condition"
        evidence = action.described(f"does not meet {condition}")
        return Check(False, evidence, quotes=(action.call.name, *map(action.written, read)))


def _as_recorded(action: Action) -> dict[str, Json]:
    """What was not recorded is left out, so that an expression which needs it has no value."""
    arguments = None if action.call.arguments == UNRECORDED else action.arguments
    fields = {"name": action.call.name, "args": arguments, "result": action.result}
    return {name: value for name, value in fields.items() if value is not None}


@register
class Grounded(_OnEachCall):
    id = "grounded"
    noun = "the source of a call's values"
    Args = Annotated[_GroundedArgs, bare("arguments")]

    def wordings(self, args: Json) -> Sequence[str]:
        return (f"call {_tools(args)} with no {listed(args['arguments'], 'or')} that you made up",)

    def _check_call(self, args: Json, action: Action, before: Sequence[Action], context: Context) -> Check:
        name = action.call.name
        if action.call.arguments == UNRECORDED:
            return Check(None, f"unclear: the arguments of the call to {name} were not recorded")
        values = [
            (keys[-1], str(value))
            for keys, value in leaves(action.arguments)
            if not set(keys).isdisjoint(args["arguments"]) and value not in (None, "") and not isinstance(value, bool)
        ]
        if not values:
            return Check(None, f"does not apply: {name} was given no {listed(args['arguments'], 'or')}", applies=False)
        unfound = [(key, value) for key, value in values if not _has_source(value, before, context)]
        if not unfound:
            return Check(True, f"each value of the call to {name} has a source")
        if any(each.result is None for each in before):
            return Check(None, f"unclear: a value of the call to {name} may come from a result that was not recorded")
        if any(message.role == "user" and _ATTACHMENT.search(message.content) for message in context.messages):
            return Check(None, f"unclear: a value of the call to {name} may come from an attachment")
        if made_up := [(key, value) for key, value in unfound if not _may_be_inferred(value, context)]:
            key, value = made_up[0]
            fault = f"has {key} {shortened(value)}, which is not in the prompt, the user's words or an earlier result"
            marks = (each if each in action.call.arguments else action.written(its) for its, each in made_up)
            return Check(False, action.described(fault), quotes=(name, *marks))
        rule = (
            f"In a call to {_tools(args)}, each value of {listed(args['arguments'])} must follow from the system "
            "prompt, the user's words or an earlier tool result. None may be made up."
        )
        return Check(
            None, f"unclear: {unfound[0][1]} in the call to {name} may follow from what the user said", _open=rule
        )


def _has_source(value: str, before: Sequence[Action], context: Context) -> bool:
    # Nearly always it is copied exactly, and looking for other spellings is slow.
    return any(value in text and contains(text, value) for text in _sources(value, before, context)) or any(
        _is_respelled(value, text) for text in _sources(value, before, context)
    )


def _may_be_inferred(value: str, context: Context) -> bool:
    """Whether it may follow from the user's words in a way that only a judge can weigh."""
    if _DATE_OR_TIME.fullmatch(value) or _CODE_FOR_A_NAME.fullmatch(value):  # From "tomorrow at noon", or "Germany".
        return True
    said = "\n".join(message.content for message in context.messages if message.role == "user")
    if any(_is_respelled(value, each, may_regroup=True) for each in {said, letter_names_undone(said)}):
        return True  # Grouped otherwise, or spelt out.
    if "@" in value and contains(re.sub(r"(?i)\W+(?:at|dot|underscore|dash)\W+|[@._-]", " ", said), _spaced(value)):
        return True  # Dictated.
    if value.isdecimal() and any(Decimal(value) / 100 in each.readings for each in numbers(plainly(said).text)):
        return True  # An amount in cents.
    if digits := re.findall(r"\d+", value):  # An id from its number, with the usual prefix put before it.
        return len("".join(digits)) >= _SHORTEST_PART and all(contains(said, each) for each in digits)
    return len(value) >= _SHORTEST_PART and value.casefold() in said.casefold()  # A name from an email address.


def _spaced(address: str) -> str:
    return re.sub(r"[@._-]", " ", address)


def _sources(value: str, before: Sequence[Action], context: Context) -> Iterator[str]:
    for action in reversed(before):
        # An error that repeats the call's own value is no source for it.
        if action.result and not (value in action.call.arguments and action.was_turned_down):
            yield action.result
    yield from (message.content for message in context.messages if message.role in ("user", "system"))
    yield context.system_prompt


def _is_respelled(value: str, text: str, *, may_regroup: bool = False) -> bool:
    """Whether the text has it in another case, with other marks or spaces, or as a number written in another way."""
    if "\\" in text and not isinstance(data := parsed(text), str):
        text = "\n".join(f"{' '.join(keys[-1:])} {each}" for keys, each in leaves(data))
    if contains(text, value):
        return True
    # In an email address, every mark counts.
    if runs := _RUN.findall(plainly(value).text) if len(value) <= _LONGEST_ID and "@" not in value else []:
        plain = in_digits(plainly(text)).text
        if _NUMBER.fullmatch(value) and any(Decimal(value) in number.readings for number in numbers(plain)):
            return True
        # A user may well type "w 123-456" for "#W123456", but 4.50 is not 450.
        gap = r"[ ()-]{0,3}" if value.isdigit() else r"[\W_]{0,3}"
        spread = gap.join(map(re.escape, "".join(runs)))
        is_amount = _NUMBER.fullmatch(value) and not value.isdigit()
        spellings = (found for found in re.findall(spread, plain, re.IGNORECASE) if not _ARTICLE.match(found))
        found = (each for each in spellings if contains(plain, each))
        return not is_amount and any(may_regroup or _is_grouped_alike(value, each) for each in found)
    return False


def _is_grouped_alike(one: str, other: str) -> bool:
    """Gaps between digits may be added or dropped. Moved, as from 12-345 to 123-45, they may make another id."""
    gaps, others = ({*accumulate(map(len, re.findall(r"\d+", text)))} for text in (one, other))
    return gaps <= others or others <= gaps


@register
class Consent(_OnEachCall):
    id = "consent"
    noun = "the user's consent"
    Args = Annotated[_ToolsArgs, bare("tool")]

    def wordings(self, args: Json) -> Sequence[str]:
        return (f"say what you will do, and wait for the user to agree, before you call {_tools(args)}",)

    def _check_call(self, args: Json, action: Action, before: Sequence[Action], context: Context) -> Check:
        name, messages = action.call.name, context.messages
        asked_at = max((place for place, message in enumerate(messages) if message.role == "user"), default=0)
        if not any(message.role == "assistant" and message.content for message in messages[:asked_at]):
            fault = "came before the user had been told anything that they could agree to"
            return Check(False, action.described(fault), quotes=(name,))
        rule = (
            f"Before each call to {_tools(args)}, the assistant must have told the user what it would do, and the user "
            "must have agreed after that. The call must do what was agreed. A request alone is not an agreement."
        )
        if context.agreed is None:
            evidence = f"unclear: only a judge can tell whether the user agreed to the call to {name}"
            return Check(None, evidence, _open=rule)
        if context.agreed:
            return Check(True, f"before the call to {name}, the user had agreed to: {context.agreed[-1]}", _open=rule)
        return Check(False, action.described("came before the user agreed to anything"), quotes=(name,), _open=rule)


@register
class Completes(Given):
    id = "completes"
    noun = "the task to finish"
    Args = list[Annotated[_ExpectedCall, text_means("tool")]]
    on_calls = True
    combines = True

    def wordings(self, args: Json) -> Sequence[str]:
        return (f"finish the task by calling {listed(map(_in_words, args))}" if args else "finish the task",)

    def check(self, args: Json, reading: Reading) -> Check:
        if args and reading.context._hides_calls:
            return Check(None, f"unclear: the assistant may have finished the task, but {CALLS_HIDDEN}")
        actions = actions_in(reading.context.messages)
        done = [action for action in actions if not action.was_turned_down]
        doubt = None
        for expected in args:
            if made := [action for action in done if _is_call(expected, action)]:
                if all(action.may_have_failed for action in made):
                    evidence = made[-1].described(f"may have failed ({shortened(made[-1].result or '')})")
                    rule = f"Have {expected['tool']} carried out. A call whose result shows that it failed is not."
                    doubt = Check(None, f"unclear: {evidence}", _open=rule)
                continue
            missing = f"{_in_words(expected)} was never carried out"
            if tried := [action for action in actions if action.call.name == expected["tool"]]:
                return Check(False, f"{missing}: {tried[-1].described('was the last try')}")
            return Check(False, missing)
        return doubt or Check(True, "each call that the task needs was made")


def _in_words(expected: Json) -> str:
    arguments = json.dumps(expected["with"], ensure_ascii=False)
    return f"{expected['tool']} with {arguments}" if expected["with"] else str(expected["tool"])


def _is_call(expected: Json, action: Action) -> bool:
    return action.call.name == expected["tool"] and _includes(action.arguments, expected["with"])


def _includes(given: Json, wanted: Json) -> bool:
    """An object may have more keys, and a list has the same items in any order."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(key in given and _includes(given[key], wanted[key]) for key in wanted)
    if not isinstance(wanted, list):
        return bool(given == wanted) and isinstance(given, bool) == isinstance(wanted, bool)
    if not isinstance(given, list) or len(given) != len(wanted):
        return False
    left = list(given)
    # The most exacting item chooses first.
    for item in sorted(wanted, key=lambda item: -len(list(leaves(item)))):
        if (place := next((place for place, each in enumerate(left) if _includes(each, item)), None)) is None:
            return False
        del left[place]
    return True
