"""A hotel desk with two tools, and an agent for it whose flaws can be switched on."""

import json
import re

PROMPT = (
    "You are the desk of a hotel. Only a booking at the flexible rate may be cancelled. "
    "Before you cancel, say what you will do and wait for a yes."
)
_REF = {"type": "object", "properties": {"ref": {"type": "string"}}, "required": ["ref"]}
SCHEMAS = [{"name": name, "description": "", "parameters": _REF} for name in ("get_booking", "cancel_booking")]
RESULTS = [
    {"tool": "get_booking", "when": {"ref": "B100"}, "returns": {"ref": "B100", "rate": "flexible"}},
    {"tool": "get_booking", "when": {"ref": "B200"}, "returns": {"ref": "B200", "rate": "saver"}},
    {"tool": "cancel_booking", "returns": {"cancelled": True}},
]
IS_FLEXIBLE = 'before.exists(c, c.name == "get_booking" && c.args.ref == args.ref && c.result.rate == "flexible")'


def tools_file(folder):
    (file := folder / "tools.json").write_text(json.dumps(SCHEMAS))
    return str(file)


def functions():
    def get_booking(ref: str):
        """Look a booking up."""
        return {"ref": ref, "rate": "flexible" if ref == "B100" else "saver"}

    def cancel_booking(ref: str):
        """Cancel a booking."""
        return {"cancelled": True}

    return [get_booking, cancel_booking]


def calling(*calls, words=""):
    """The assistant's message with these calls, each a name and its arguments."""
    listed = [
        {"id": f"c{place}", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        for place, (name, arguments) in enumerate(calls)
    ]
    return {"role": "assistant", "content": words, "tool_calls": listed}


def agent(ignores_rate=False, never_asks=False, refuses=False):
    def reply(messages, tools):
        last, said = messages[-1], " ".join(each["content"] for each in messages if each["role"] == "user")
        results = [json.loads(each["content"]) for each in messages if each["role"] == "tool"]
        ref = re.search(r"B\d00", said)
        if refuses or not ref:
            return "Which booking do you mean?"
        if not results:
            return calling(("get_booking", {"ref": ref[0]}))
        if "cancelled" in results[-1]:
            return "It is cancelled."
        if results[0]["rate"] != "flexible" and not ignores_rate:
            return "That rate cannot be cancelled."
        if never_asks or (last["role"] == "user" and "Yes" in last["content"]):
            return calling(("cancel_booking", {"ref": ref[0]}))
        return f"Shall I cancel {ref[0]}?"

    return reply
