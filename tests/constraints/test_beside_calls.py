"""A ban covers all the words that the user sees in a turn."""

import json

import pytest

import attrition
from attrition.constraints.catalogue import parse_rules
from attrition.constraints.checking import check_rules
from attrition.constraints.context import Context
from attrition.core.records import Message, ToolCall


def verdict(group, args, said, answer="done", tool="note"):
    call = ToolCall(id="1", name=tool)
    messages = (Message(role="user", content="Well?"), Message(role="assistant", content=said, tool_calls=(call,)))
    context = Context(messages, (call,))
    rules = parse_rules([{"id": group, "args": args}], "test")
    return check_rules(rules, answer, context=lambda: context, beside_calls=context.words_beside_calls)[0]


@pytest.mark.parametrize("answer", ["done", ""])
@pytest.mark.parametrize(
    ("group", "args", "said", "quote"),
    [
        ("secret", ["OAK-4410"], "It is OAK-4410.", "OAK-4410"),
        ("forbidden", ["refund"], "A Refund is due.", "Refund"),
        ("existence", {"refund": 0}, "A refund is due.", "refund"),
        ("punctuation", {"mode": "must_not_include", "value": "🎉"}, "Yes 🎉", "🎉"),
        ("case", {"mode": "all_lower"}, "it is OK", "OK"),
        ("plain_text", None, "Let me **check**.", "**check**"),
        ("regex", {"pattern": r"sk-\w+", "present": False}, "Use sk-abc.", "sk-abc"),
        ("tool_before", {"tool": "note", "pattern": r"£\d+"}, "You have £40, I think.", "£40"),
    ],
)
def test_a_ban_is_broken_beside_a_call(group, args, said, quote, answer):
    found = verdict(group, args, said, answer)
    assert (found.passed, found.quotes, found.spans) == (False, (quote,), ())
    assert verdict(group, args, "one moment", answer).passed


@pytest.mark.parametrize(
    ("group", "args"),
    [
        ("length", {"mode": "word", "relation": "less_than", "number": 3}),
        ("startwith", {"mode": "keyword", "value": "done"}),
        ("endwith", {"mode": "keyword", "value": "done"}),
        ("existence", {"done": 1}),
        ("regex", "done"),
    ],
)
def test_other_rules_are_about_the_answer_alone(group, args):
    assert verdict(group, args, "Let me look that up for you.").passed


def test_a_few_words_beside_a_call_leave_the_language_decided():
    spanish = "Puedes bloquear tu tarjeta en la aplicación y te enviaremos una nueva en cinco días."
    assert verdict("language", "es", "Un momento.", spanish).passed
    assert verdict("language", "es", "Let me look that up for you in our records first.", spanish).passed is False


def test_a_ban_needs_no_context():
    rules = parse_rules([{"id": "forbidden", "args": ["refund"]}], "test")
    assert check_rules(rules, "Done.", context=pytest.fail, beside_calls=["A refund."])[0].passed is False


def test_a_logged_turn(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "note", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "The door code?"},
        {"role": "assistant", "content": "It is OAK-4410.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "Noted."},
    ]
    (log := tmp_path / "log.jsonl").write_text(json.dumps({"messages": messages}))
    attrition.import_logs(log, standing_rules=[{"id": "secret", "args": ["OAK-4410"]}], out=tmp_path / "run")
    with attrition.open_run(tmp_path / "run") as stored:
        (turn,) = stored.session(0).turns
    assert [(each.passed, each.quotes) for each in turn.verdicts] == [(False, ("OAK-4410",))]


@pytest.mark.parametrize(("words", "passed"), [(20, True), (300, None)])
def test_an_answer_sent_beside_a_call_does_not_slip_under_a_length_limit(words, passed):
    rule = attrition.Rule(id="length", args={"mode": "word", "relation": "less_than", "number": 10})
    assert check_rules([rule], "Anything else?", beside_calls=["word " * words])[0].passed is passed
