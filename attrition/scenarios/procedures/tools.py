"""Actions as tools: their schemas, and the text form for models without tool calls."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

from attrition.core.records import Json, ToolCall
from attrition.scenarios.procedures.policy import ArgumentSource, Do, Policy, PolicySet

_MOST_CALLS = 50
_ACTION = re.compile(
    r"(?:^[ \t>*`#-]{0,12}(?P<number>\d{1,2}[.)][ *`]{1,4})?|(?P<inline>(?<=[.!?。！？؟।])[ *`]{0,4}))"
    r"(?P<word>ACTION|[Aa]ction)[*`: \t]{1,8}(?P<name>[\w-]+)[*`]{0,2}[ \t:(]*",
    re.MULTILINE,
)
_OBJECT_START = re.compile(r"\s*(?:`{1,3}(?:json)?\s*)?(?=\{)")
_DECODER = json.JSONDecoder()


def schemas(policy_set: PolicySet, policies: Sequence[Policy]) -> list[dict[str, Json]]:
    """A function schema for each action that any branch of the policies uses."""
    steps = [step for policy in policies for step in policy.steps]
    functions = []
    for name in sorted({step.action for step in steps}):
        its_steps, action = [step for step in steps if step.action == name], policy_set.actions[name]
        properties = {}
        for argument, description in action.arguments.items():
            sources = [s for step in its_steps for a in step.arguments if a.name == argument for s in a.sources]
            if sources or not all(step.arguments for step in its_steps):
                described = {"description": description} if description else {}
                properties[argument] = _type_of(policy_set, sources) | described
        required = [key for key in properties if all(_requires(step, key) for step in its_steps)]
        parameters = {"type": "object", "properties": properties, "required": required}
        function = {"name": name, "description": action.does or name, "parameters": parameters}
        functions.append({"type": "function", "function": function})
    return functions


def _requires(step: Do, argument: str) -> bool:
    return step.at_least == len(step.arguments) and any(known.name == argument for known in step.arguments)


def _type_of(policy_set: PolicySet, sources: list[ArgumentSource]) -> dict[str, Json]:
    facts = [policy_set.facts[source.facts[0]] for source in sources if source.facts]
    fixed = [source.fixed for source in sources if not source.facts]
    types = {fact.type for fact in facts} | {{bool: "boolean", int: "number"}.get(type(v), "choice") for v in fixed}
    if types in ({"number"}, {"boolean"}):
        return {"type": types.pop()}
    if types == {"choice"} and facts:
        return {"type": "string", "enum": list(dict.fromkeys([*(v for fact in facts for v in fact.values), *fixed]))}
    options = [value for fact in facts for value in fact.values]
    return {"type": "string", **({"description": f"Such as: {', '.join(dict.fromkeys(options))}"} if options else {})}


def text_form(functions: Sequence[Mapping[str, Json]]) -> str:
    lines = []
    for function in (entry["function"] for entry in functions):
        arguments = {
            name: " | ".join(spec["enum"]) if "enum" in spec else f"<{spec.get('description', spec['type'])}>"
            for name, spec in function["parameters"]["properties"].items()
        }
        lines.append(f"- {function['name']} {json.dumps(arguments, ensure_ascii=False)}: {function['description']}")
    return (
        "To call an action, write a line of this form, and then stop:\n"
        'ACTION action-name {"argument": "value"}\n'
        "The next message will start with RESULT. It comes from the system, and the customer sees neither line.\n"
        "The actions are:\n" + "\n".join(lines)
    )


def calls_in(text: str, policy_set: PolicySet) -> tuple[list[ToolCall], str]:
    """The calls written in the text form, and the text that is left for the customer."""
    calls: list[ToolCall] = []
    rest, position = [], 0
    for match in _ACTION.finditer(text):
        if match.start() < position:
            continue
        line_end = text.find("\n", match.end())
        end = len(text) if line_end < 0 else line_end
        arguments = text[match.end() : end].strip(" \t\r`*).")
        opening = _OBJECT_START.match(text, match.end())
        if not _is_call(match, policy_set, has_object=bool(opening), has_more=bool(arguments)):
            continue
        if opening:
            with suppress(ValueError, RecursionError):  # Broken arguments are the checker's to report.
                end = _DECODER.raw_decode(text, opening.end())[1]
                arguments = text[opening.end() : end]
        calls.append(ToolCall(id=f"text-{len(calls) + 1}", name=match["name"], arguments=arguments or "{}"))
        rest.append(text[position : match.start()])
        position = end
        if len(calls) == _MOST_CALLS:
            break
    return calls, "".join([*rest, text[position:]]).strip()


def _is_call(match: re.Match[str], policy_set: PolicySet, has_object: bool, has_more: bool) -> bool:
    """The further from the documented form, the more it takes, since "ACTION NEEDED: your name" is only prose."""
    known = action_named(policy_set, match["name"]) is not None
    if match["word"] == "ACTION" and match["number"] is None and match["inline"] is None:
        return known or has_object or (match["name"].islower() and not has_more)
    return known and (has_object or (match["word"] == "ACTION" and not has_more))


def action_named(policy_set: PolicySet, name: str) -> str | None:
    """Models and servers swap hyphens for underscores."""
    alike = (known for known in policy_set.actions if known.replace("_", "-").lower() == name.replace("_", "-").lower())
    return name if name in policy_set.actions else next(alike, None)
