"""A scripted agent and a hotel's tools, for the tests of worlds."""

import json
import sqlite3

import attrition

REF = {"type": "object", "properties": {"ref": {"type": "string"}}, "required": ["ref"]}
SCHEMAS = [
    {"name": "get_booking", "description": "Look a booking up.", "input_schema": REF},
    {"name": "cancel_booking", "description": "Cancel a booking.", "input_schema": REF},
]
GET, CANCEL = ("get_booking", {"ref": "B1"}), ("cancel_booking", {"ref": "B1"})
calls_made = []


def calling(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"tool_calls": [{"id": "call", "type": "function", "function": {"name": name, "arguments": text}}]}


def agent(*turns):
    """It makes one of these calls in each turn, and then says the result."""

    def assistant(messages, tools):
        if messages[-1]["role"] == "tool":
            return messages[-1]["content"]
        return calling(*turns[sum(message["role"] == "user" for message in messages) - 1])

    return assistant


def hotel():
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE bookings AS SELECT 'B1' AS ref, 'booked' AS status")

    def get_booking(ref: str):
        """Look a booking up."""
        calls_made.append("get_booking")
        if not (row := database.execute("SELECT status FROM bookings WHERE ref = ?", [ref]).fetchone()):
            raise ValueError(f"no booking {ref}")
        return {"ref": ref, "status": row[0]}

    def cancel_booking(ref: str):
        calls_made.append("cancel_booking")
        database.execute("UPDATE bookings SET status = 'cancelled' WHERE ref = ?", [ref])
        return "Done."

    return [get_booking, cancel_booking]


def play(folder, *calls, scenario=None, **options):
    """A run in which the agent makes these calls, one in each turn."""
    if not (scenario or "tools" in options):
        (file := folder / "tools.json").write_text(json.dumps(SCHEMAS))
        options["tools"] = file
    rule = {"name": "short", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 99}}
    usual = {"model": agent(*calls), "sessions": 1, "groups": [], "standing_rules": [rule], "paraphrase": False}
    return attrition.run(scenario, **usual | {"out": folder / "run", "max_turns": len(calls), "patience": 0} | options)


def session(run, number=0):
    with attrition.open_run(run) as stored:
        return stored.session(number)


def results(run, number=0):
    return [each.content for turn in session(run, number).turns for each in turn.messages if each.role == "tool"]
