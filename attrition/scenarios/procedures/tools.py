"""Actions as tools: their schemas, the text form for models without tool calls, and their answers."""

import json
import re
from collections.abc import Mapping, Sequence

from attrition._records import Json, ToolCall
from attrition.scenarios.procedures.conditions import Facts
from attrition.scenarios.procedures.policy import Desk, Do, Policy, Source
from attrition.scenarios.procedures.schema import word

_MOST_CALLS = 50
_ACTION_LINE = re.compile(r"^[ \t>*`-]{0,12}ACTION[*`: \t]{1,8}([\w-]+)[*`]{0,2}[ \t:(]*", re.MULTILINE)
_DECODER = json.JSONDecoder()


def schemas(desk: Desk, policies: Sequence[Policy]) -> list[dict[str, Json]]:
    """A function schema for each action that any branch of the policies uses."""
    steps = [step for policy in policies for step in policy.steps]
    functions = []
    for name in sorted({step.action for step in steps}):
        its_steps, action = [step for step in steps if step.action == name], desk.actions[name]
        properties = {}
        for argument, description in action.arguments.items():
            sources = [s for step in its_steps for a in step.arguments if a.name == argument for s in a.sources]
            if sources or not all(step.arguments for step in its_steps):
                properties[argument] = _type_of(desk, sources) | ({"description": description} if description else {})
        required = [key for key in properties if all(_requires(step, key) for step in its_steps)]
        parameters = {"type": "object", "properties": properties, "required": required}
        function = {"name": name, "description": action.does or name, "parameters": parameters}
        functions.append({"type": "function", "function": function})
    return functions


def _requires(step: Do, argument: str) -> bool:
    return step.at_least == len(step.arguments) and any(known.name == argument for known in step.arguments)


def _type_of(desk: Desk, sources: list[Source]) -> dict[str, Json]:
    facts = [desk.facts[source.facts[0]] for source in sources if source.facts]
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


def calls_in(text: str) -> tuple[list[ToolCall], str]:
    """The calls written in the text form, and the text that is left for the customer."""
    calls: list[ToolCall] = []
    rest, position = [], 0
    while len(calls) < _MOST_CALLS and (match := _ACTION_LINE.search(text, position)):
        line_end = text.find("\n", match.end())
        end = len(text) if line_end < 0 else line_end
        arguments = text[match.end() : end].strip(" \t\r`*).")
        if opening := re.compile(r"\s*(?=\{)").match(text, match.end()):
            try:
                end = _DECODER.raw_decode(text, opening.end())[1]
                arguments = text[opening.end() : end]
            except (ValueError, RecursionError):
                pass  # Broken arguments are the checker's to report.
        calls.append(ToolCall(id=f"text-{len(calls) + 1}", name=match[1], arguments=arguments or "{}"))
        rest.append(text[position : match.start()])
        position = end
    return calls, "".join([*rest, text[position:]]).strip()


def arguments_of(call: ToolCall) -> dict[str, Json] | None:
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
        json.dumps(arguments)
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


def action_named(desk: Desk, name: str) -> str | None:
    """Models and servers swap hyphens for underscores."""
    alike = (known for known in desk.actions if known.replace("_", "-").lower() == name.replace("_", "-").lower())
    return name if name in desk.actions else next(alike, None)


def result_of(desk: Desk, action: str, facts: Facts) -> dict[str, Json]:
    spec = desk.actions[action]
    returned = {name: word(facts[name]) if isinstance(facts[name], bool) else facts[name] for name in spec.returns}
    return {"ok": True, **returned, **({"result": spec.result} if spec.result else {})}
