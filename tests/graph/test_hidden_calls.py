"""No one is blamed for a missing call where the record has no place for calls."""

import json

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool

import attrition
from tests.support.command import cli
from tests.support.logs import chat, imported, lines
from tests.support.runs import turns_of
from tests.support.server import Raw

LOOK_UP = {"name": "look_up", "id": "tool_before", "args": {"tool": "balance", "pattern": r"£\d"}}
ASKED, ANSWER = "My balance?", "You have £40."


def verdicts(run):
    return [verdict for turn in turns_of(run) for verdict in turn.verdicts if verdict.key.endswith("look_up")]


@pytest.mark.parametrize(
    ("body", "paths", "passed"),
    [
        ({"text": ANSWER}, {"reply_path": "text"}, None),
        ({"event": "message", "conversation_id": "1", "answer": ANSWER, "metadata": {}}, {}, None),
        (
            {"event": "message", "conversation_id": "1", "answer": ANSWER, "metadata": {"calls": []}},
            {"actions_path": "metadata.calls"},
            False,
        ),
        ({"text": ANSWER, "calls": []}, {"reply_path": "text", "actions_path": "calls"}, False),
        ({"text": ANSWER, "calls": [{"name": "balance"}]}, {"reply_path": "text", "actions_path": "calls"}, True),
    ],
)
def test_a_service_is_held_to_its_calls_only_if_it_can_report_them(tmp_path, serve, body, paths, passed):
    http = {"url": serve(lambda request: Raw(200, body)).url, "body": {"messages": "{{messages}}"}, **paths}
    attrition.run(assistant={"http": http}, standing_rules=[LOOK_UP], sessions=1, max_turns=1, out=tmp_path)
    (verdict,) = verdicts(tmp_path)
    assert verdict.passed is passed and ("actions_path" in verdict.evidence) == (passed is None)
    assert cli("replay", tmp_path).code == 0


@tool
def balance() -> int:
    """Look the balance up."""
    return 40


def said_by_a_model(**fields):
    return FakeMessagesListChatModel(responses=[AIMessage(ANSWER, **fields)]).invoke(ASKED).text


@pytest.mark.parametrize(
    ("app", "passed"),
    [
        (lambda messages: ANSWER, None),
        (lambda messages: {"content": ANSWER}, None),
        (lambda messages: AIMessage(ANSWER), None),
        (RunnableLambda(lambda messages: AIMessage(ANSWER)), None),
        (lambda messages: said_by_a_model(tool_calls=[{"id": "1", "name": "balance", "args": {}}]), None),
        (lambda messages: {"content": ANSWER, "actions": []}, False),
        (lambda messages: [{"role": "assistant", "content": ANSWER}], False),
        (lambda messages: said_by_a_model(), False),
        (lambda messages: f"You have £{balance.invoke({})}.", True),
    ],
)
def test_an_app_is_held_to_its_calls_only_if_it_returns_them_or_they_are_heard(tmp_path, app, passed):
    attrition.run(model=app, standing_rules=[LOOK_UP], sessions=1, max_turns=1, out=tmp_path)
    (verdict,) = verdicts(tmp_path)
    assert verdict.passed is passed and ("`actions`" in verdict.evidence) == (passed is None)


ROWS = [{"id": "c1", **message} for message in chat(ASKED, ANSWER)]
WITH_A_CALL = [{"id": "c2", "role": "user", "content": "Hello"}, {"id": "c2", "role": "assistant"}]
WITH_A_CALL[1]["tool_calls"] = [{"name": "balance", "arguments": {}}]


@pytest.mark.parametrize(
    ("name", "text", "passed"),
    [
        ("log.csv", f"question,answer\n{ASKED},{ANSWER}\n", None),
        ("log.jsonl", lines(*ROWS), None),
        ("log.jsonl", lines(*ROWS, *WITH_A_CALL), False),
        ("log.jsonl", lines({"messages": chat(ASKED, ANSWER)}), False),
    ],
)
def test_a_transcript_with_no_call_in_it_shows_no_missing_call(tmp_path, name, text, passed):
    (file := tmp_path / name).write_text(text, "utf-8")
    assert verdicts(imported(file, standing_rules=[LOOK_UP]).run)[0].passed is passed


def test_the_judge_is_told_that_calls_are_left_out(tmp_path):
    def judge(messages):
        hidden = "leaves out the assistant's tool calls" in messages[0]["content"]
        ruling = {"reason": "Read.", "applies": not hidden, "quote": "", "missing": "a look-up", "kept": False}
        return json.dumps(dict.fromkeys(json.loads(messages[-1]["content"])["rules"], ruling))

    rule = {"name": "look_up", "id": "sentence", "args": "Look the balance up before you give it."}
    for name, text, passed in (("a.jsonl", lines(*ROWS), None), ("b.jsonl", lines(chat(ASKED, ANSWER)), False)):
        (file := tmp_path / name).write_text(text, "utf-8")
        assert verdicts(imported(file, standing_rules=[rule], judge_model=judge).run)[0].passed is passed


def test_a_task_is_not_called_undone_on_calls_that_are_hidden(tmp_path, serve):
    case = {"rule": "standing:done", "turns": [{"user": "Cancel it."}]}
    case["standing_rules"] = [{"name": "done", "id": "completes", "args": ["cancel"]}]
    (file := tmp_path / "case.json").write_text(json.dumps(case))
    http = {"url": serve(lambda request: Raw(200, {"text": "Done."})).url, "body": {"messages": "{{messages}}"}}
    with pytest.raises(attrition.IncompleteError, match="calls cannot be seen"):
        attrition.verify(file, assistant={"http": http | {"reply_path": "text"}})


def test_a_function_that_is_offered_the_tools_is_held_to_them_whatever_it_returns(tmp_path):
    (file := tmp_path / "tools.json").write_text(json.dumps([{"name": "balance", "inputSchema": {"type": "object"}}]))
    settings = {"standing_rules": [LOOK_UP], "sessions": 1, "max_turns": 1, "out": tmp_path / "run"}
    attrition.run(model=lambda messages, tools: ANSWER, tools=str(file), **settings)
    assert verdicts(tmp_path / "run")[0].passed is False


def test_a_procedure_on_a_services_own_tools_stops_if_they_are_hidden(tmp_path, serve):
    http = {"url": serve(lambda request: Raw(200, {"text": "Done."})).url, "body": {"messages": "{{messages}}"}}
    with pytest.raises(attrition.InputError, match=r"http\.actions_path"):
        attrition.procedures_run(
            assistant={"http": http | {"reply_path": "text"}}, tools="own", only="cost", out=tmp_path
        )
