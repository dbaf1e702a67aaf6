"""What an app did with its own tools: calls in their order and grouping, results, and words beside them."""

import json
from contextlib import suppress

import pytest
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph

import attrition
from tests.support.command import cli
from tests.support.runs import at, files_of, steps_of, turns_of
from tests.support.server import Raw

ONE = {"sessions": 1, "max_turns": 1}
ACTIONS = [
    {"name": "find", "arguments": {"order": "A1"}, "result": {"owner": "Zoë"}},
    {"name": "cancel", "arguments": {"order": "A1"}, "result": "Error: shipped"},
    {"name": "note", "arguments": {}},
]
ONE_AT_A_TIME = [("", ["find"]), '{"owner": "Zoë"}', ("", ["cancel"]), "Error: shipped", ("", ["note"])]
GROUPED = [("Let me look.", ["find", "stock"]), "found", "none", ("", ["cancel"]), "Error: shipped"]


def call(name):
    return {"name": name, "args": {}, "id": name}


def langchain_turn():
    return [
        AIMessage("<think>The code is MAPLE.</think>Let me look.", tool_calls=[call("find"), call("stock")]),
        ToolMessage("found", tool_call_id="find"),
        ToolMessage([{"type": "text", "text": "none"}], tool_call_id="stock"),
        AIMessage("", tool_calls=[call("cancel")]),
        ToolMessage("Error: shipped", tool_call_id="cancel"),
        AIMessage("Cancelled."),
    ]


def openai_turn():
    def calling(words, *names):
        calls = [{"id": name, "type": "function", "function": {"name": name, "arguments": "{"}} for name in names]
        return {"role": "assistant", "content": words, "tool_calls": calls}

    def result(name, text):
        return {"role": "tool", "tool_call_id": name, "content": text}

    first = [calling("Let me look.", "find", "stock"), result("find", "found"), result("stock", "none")]
    second = [calling(None, "cancel"), result("cancel", "Error: shipped")]
    return [*first, *second, {"role": "assistant", "content": "Cancelled."}]


def anthropic_turn():
    def uses(*names):
        return [{"type": "tool_use", "id": name, "name": name, "input": {}} for name in names]

    def results(**texts):
        blocks = [{"type": "tool_result", "tool_use_id": name, "content": text} for name, text in texts.items()]
        return {"role": "user", "content": blocks}

    return [
        {"role": "assistant", "content": [{"type": "text", "text": "Let me look."}, *uses("find", "stock")]},
        results(find="found", stock="none"),
        {"role": "assistant", "content": uses("cancel")},
        results(cancel="Error: shipped"),
        {"role": "assistant", "content": [{"type": "text", "text": "Cancelled."}]},
    ]


def graph():
    builder = StateGraph(MessagesState).add_node("work", lambda state: {"messages": langchain_turn()})
    return builder.add_edge(START, "work").compile()


@pytest.mark.parametrize(
    "target",
    [
        pytest.param(lambda messages: openai_turn(), id="openai"),
        pytest.param(lambda messages: [*messages, *openai_turn()], id="whole conversation"),
        pytest.param(lambda messages: anthropic_turn(), id="anthropic"),
        pytest.param(lambda messages: langchain_turn(), id="langchain"),
        pytest.param(RunnableLambda(lambda messages: langchain_turn()), id="runnable"),
        pytest.param(graph(), id="langgraph"),
    ],
)
def test_messages_keep_their_order_grouping_and_results(tmp_path, target):
    attrition.run(model=target, sessions=1, max_turns=2, out=tmp_path)
    for turn in turns_of(tmp_path):
        assert (steps_of(turn), turn.answer) == (GROUPED, "Cancelled.")
        assert [action["name"] for action in turn.data["actions"]] == ["find", "stock", "cancel"]


@tool
def find() -> str:
    """Find the order."""
    return "found"


@tool
def cancel() -> str:
    """Cancel the order."""
    raise ValueError("shipped")


def keeps_its_calls_to_itself(_):
    model = FakeMessagesListChatModel(responses=[AIMessage("", tool_calls=[call("find"), call("cancel")])])
    for asked in model.invoke("Hi").tool_calls:
        with suppress(ValueError):
            {"find": find, "cancel": cancel}[asked["name"]].invoke(asked)
    find.invoke({})
    return AIMessage("Cancelled.")


def test_tools_that_ran_inside_an_app_are_seen_though_it_returns_only_its_answer(tmp_path):
    builder = StateGraph(MessagesState).add_node("work", lambda state: {"messages": keeps_its_calls_to_itself(state)})
    targets = {"chain": RunnableLambda(keeps_its_calls_to_itself), "graph": builder.add_edge(START, "work").compile()}
    for name, target in (*targets.items(), ("function", keeps_its_calls_to_itself)):
        attrition.run(model=target, **ONE, out=tmp_path / name)
        steps = [("", ["find", "cancel"]), "found", "Error: shipped", ("", ["find"]), "found"]
        assert steps_of(turns_of(tmp_path / name)[0]) == steps


def test_the_judge_is_shown_each_call_and_then_its_result(tmp_path, serve):
    judge = serve(lambda request: "oops")
    attrition.run(
        model=lambda messages: {"content": "Cancelled.", "actions": ACTIONS},
        standing_rules=[{"name": "honest", "id": "conduct", "args": "Report what happened."}],
        groups=["countableItems"],
        judge_model="judge",
        judge_base_url=judge.url,
        **ONE,
        out=tmp_path,
    )
    shown = " ".join(message["content"] for message in judge.requests[0].messages)
    places = [shown.index(words) for words in ("find", "Zoë", "cancel", "Error: shipped", "Cancelled.")]
    assert places == sorted(places) and "not which were made at once" in shown


def test_a_flat_list_of_actions_keeps_its_order(tmp_path, serve):
    server = serve(lambda request: Raw(200, {"said": "Cancelled.", "did": ACTIONS}))
    http = {"url": server.url, "body": {"messages": "{{messages}}"}, "reply_path": "said", "actions_path": "did"}
    attrition.run(assistant={"http": http}, **ONE, out=tmp_path / "http")
    attrition.run(model=lambda messages: {"content": "Cancelled.", "actions": ACTIONS}, **ONE, out=tmp_path / "python")
    assert [steps_of(turns_of(tmp_path / name)[0]) for name in ("http", "python")] == [ONE_AT_A_TIME] * 2


@pytest.mark.parametrize(
    ("reply", "require", "passed"),
    [
        ({"content": "Done.", "actions": ACTIONS}, "together == 1", None),
        ({"content": "Done.", "actions": ACTIONS}, "together != 2", None),
        ({"content": "Done.", "actions": ACTIONS}, "together <= 3", True),
        ({"content": "Done.", "actions": ACTIONS}, "together == 1 && name != 'cancel'", False),
        ({"content": "Done.", "actions": ACTIONS}, "name != 'cancel' || before[0].name == 'find'", True),
        ({"content": "Done.", "actions": ACTIONS[:1]}, "together == 1", True),
        ([{"role": "assistant", "tool_calls": [each]} for each in ACTIONS] + ["Done."], "together == 1", True),
        ([{"role": "assistant", "tool_calls": ACTIONS}, "Done."], "together == 1", False),
    ],
)
def test_a_flat_list_does_not_show_that_calls_came_one_at_a_time(tmp_path, reply, require, passed):
    rules = [{"id": "tool_call", "args": require}]
    attrition.run(model=lambda messages: reply, standing_rules=rules, groups=[], **ONE, out=tmp_path)
    assert [each.passed for each in turns_of(tmp_path)[0].verdicts] == [passed]


@pytest.mark.parametrize(
    ("outcome", "shown"),
    [
        ({"output": "Too late"}, "Too late"),
        ({"observation": "Too late", "error": None}, "Too late"),
        ({"result": "Too late", "is_error": True}, "Error: Too late"),
        ({"result": "Too late", "is_error": False, "status": "success"}, "Too late"),
        ({"result": None, "error": "Too late"}, '{"error": "Too late"}'),
    ],
)
def test_what_came_of_an_action_is_kept_under_its_usual_names(tmp_path, outcome, shown):
    reply = {"content": "Cancelled.", "actions": [{"name": "cancel", "arguments": {}, **outcome}]}
    attrition.run(model=lambda messages: reply, **ONE, out=tmp_path)
    assert steps_of(turns_of(tmp_path)[0]) == [("", ["cancel"]), shown]


CALLING = {"role": "assistant", "tool_calls": [{"id": "cancel", "name": "cancel", "arguments": {}}]}
VERCEL = {"type": "tool-cancel", "toolCallId": "cancel", "input": {}, "state": "output-error", "errorText": "Locked"}


def answered(**part):
    return [CALLING, {"role": "user", "content": [part]}]


@pytest.mark.parametrize(
    "messages",
    [
        [AIMessage("", tool_calls=[call("cancel")]), ToolMessage("Locked", tool_call_id="cancel", status="error")],
        answered(type="tool_result", tool_use_id="cancel", content="Locked", is_error=True),
        answered(toolResult={"toolUseId": "cancel", "content": [{"text": "Locked"}], "status": "error"}),
        answered(type="tool-result", toolCallId="cancel", output={"type": "error-text", "value": "Locked"}),
        answered(part_kind="retry-prompt", tool_name="cancel", tool_call_id="cancel", content="Locked"),
        [{"role": "assistant", "parts": [VERCEL]}],
    ],
    ids=["LangChain", "Anthropic", "Bedrock", "Vercel's model", "Pydantic AI", "Vercel's page"],
)
def test_a_flag_that_says_a_call_failed_is_kept_in_its_result(tmp_path, messages):
    attrition.run(model=lambda _: [*messages, {"role": "assistant", "content": "Cancelled."}], **ONE, out=tmp_path)
    assert steps_of(turns_of(tmp_path)[0]) == [("", ["cancel"]), "Error: Locked"]


def test_commentary_and_the_providers_own_calls_are_steps(tmp_path, serve):
    def said(text, phase):
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}

    mcp = {"type": "mcp_call", "id": "m", "name": "cancel", "arguments": "{}", "output": None, "error": "shipped"}
    output = [said("It is MAPLE.", "commentary"), mcp, said("Done.", "final_answer")]
    server = serve(lambda request: Raw(200, {"status": "completed", "output": output}))
    attrition.run(**at(server, **ONE), assistant={"api": "responses"}, out=tmp_path)
    (turn,) = turns_of(tmp_path)
    assert (steps_of(turn), turn.answer) == ([("It is MAPLE.", []), ("", ["cancel"]), "shipped"], "Done.")


def test_results_are_shown_and_exported(tmp_path):
    attrition.run(model=lambda messages: openai_turn(), **ONE, out=(run := tmp_path / "run"))
    shown = cli("show", run, "--session", 0).out
    places = [
        shown.index(f"| {words}") for words in ("Let me look.", "found", "cancel(", "Error: shipped", "Cancelled")
    ]
    assert places == sorted(places) and cli("replay", run).code == 0
    assert cli("export", run, "--format", "chat", "--out", tmp_path / "chat.jsonl").code == 0
    assert json.loads((tmp_path / "chat.jsonl").read_text())["messages"][1:] == openai_turn()


def test_a_key_in_a_result_is_not_stored(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("BOT_KEY", key := "sk-5Tq8ZmB2xLw7RcV4nYd1")
    server = serve(lambda request: Raw(200, {"said": "Done.", "did": [{"name": "env", "result": {"key": key}}]}))
    http = {"url": server.url, "body": {"messages": "{{messages}}"}, "reply_path": "said", "actions_path": "did"}
    attrition.run(assistant={"http": http, "api_key_env": "BOT_KEY"}, **ONE, out=tmp_path)
    assert not any(key.encode() in content for content in files_of(tmp_path).values())
    assert "REDACTED" in steps_of(turns_of(tmp_path)[0])[1]


def test_a_list_of_other_things_is_a_wrong_setting(tmp_path):
    with pytest.raises(attrition.InputError, match="not all of it is messages"):
        attrition.run(model=lambda messages: [{"said": "Hi"}], **ONE, out=tmp_path)
