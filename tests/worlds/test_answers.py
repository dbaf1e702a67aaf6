"""What answers a call, and in which order."""

import asyncio
import json
import sys
import threading
import uuid
from pathlib import Path

import pytest
from langchain_core.tools import BaseTool, ToolException, tool

import attrition
from attrition import EndReason, InputError
from tests.support.command import cli
from tests.worlds import shop
from tests.worlds.shop import CANCEL, GET, REF, SCHEMAS, agent, play, results, session

HOTEL = "python:tests.worlds.shop:hotel"
BOOKED, CANCELLED = '{"ref": "B1", "status": "booked"}', '{"ref": "B1", "status": "cancelled"}'
FUNCTION = {"name": "get_booking", "description": "Look a booking up."}
OFFERED = [{"type": "function", "function": FUNCTION | {"parameters": REF}}]


@pytest.fixture(autouse=True)
def no_calls_yet():
    shop.calls_made.clear()


@pytest.mark.parametrize(
    "listed",
    [
        OFFERED,
        {"model": "m", "tools": [{"type": "function", **FUNCTION, "parameters": REF}]},
        [FUNCTION | {"input_schema": REF}],
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": [FUNCTION | {"inputSchema": REF, "title": "Look up"}]}},
    ],
    ids=["chat", "responses", "anthropic", "mcp"],
)
def test_schemas_are_read_as_each_provider_lists_them_and_the_run_keeps_them(tmp_path, listed):
    (file := tmp_path / "listed.json").write_text(json.dumps(listed))
    offered = []

    def assistant(messages, tools):
        offered.append(list(tools))
        return "Hello."

    play(tmp_path, GET, tools=file, model=assistant)
    file.unlink()
    attrition.fork(tmp_path / "run", session=0, turn=1, out=tmp_path / "fork", model=assistant)
    assert offered == [OFFERED, OFFERED]


def test_a_call_that_fits_no_schema_gets_a_servers_error_and_reaches_no_tool(tmp_path):
    calls = ("get_room", {}), ("get_booking", {"ref": 7}), ("get_booking", {}), ("get_booking", "{ref")
    play(tmp_path, *calls, tools=HOTEL)
    assert [json.loads(each)["error"]["message"] for each in results(tmp_path / "run")] == [
        "Unknown tool: get_room",
        "Invalid arguments for get_booking: ref: 7 is not of type 'string'",
        "Invalid arguments for get_booking: 'ref' is a required property",
        "Invalid arguments for get_booking: they are not a JSON object",
    ]
    assert shop.calls_made == []


def test_a_remote_reference_is_never_fetched(tmp_path):
    (remote := tmp_path / "ref.json").write_text('{"type": "string"}')
    schema = {"type": "object", "properties": {"ref": {"$ref": remote.as_uri()}}}
    (file := tmp_path / "listed.json").write_text(json.dumps([FUNCTION | {"parameters": schema}]))
    play(tmp_path, GET, tools=file, results=[{"tool": "get_booking", "returns": "found"}])
    played = session(tmp_path / "run")
    assert played.end == EndReason.NO_RESULT and "which is not part of it" in played.detail


def test_the_first_entry_that_fits_answers_and_the_backend_gets_the_rest(tmp_path):
    written = [
        {"tool": "get_booking", "when": {"ref": "B2"}, "returns": "pending", "once": True},
        {"tool": "get_booking", "when": {"ref": "B2"}, "returns": {"rate": "saver"}},
        {"tool": "get_booking", "when": {"ref": "B2"}, "returns": "never"},
        {"tool": "cancel_booking", "returns": None},
    ]
    other = ("get_booking", {"ref": "B2", "verbose": True})
    play(tmp_path, other, other, other, CANCEL, GET, tools=HOTEL, results=written)
    assert results(tmp_path / "run") == ["pending", '{"rate": "saver"}', '{"rate": "saver"}', "null", BOOKED]
    assert shop.calls_made == ["get_booking"]


def test_appended_text_goes_inside_the_result_that_the_call_would_have_got(tmp_path):
    play(tmp_path, GET, CANCEL, tools=HOTEL, results=[{"append": 'Say "hi".'}])
    booking, done = results(tmp_path / "run")
    assert json.loads(booking) == {"ref": "B1", "status": "booked", "note": 'Say "hi".'}
    assert done == "Done."  # A bare value may be an id that a rule compares.
    written = [{"append": 'Say "hi".'}, {"tool": "cancel_booking", "returns": "It is done."}]
    play(tmp_path / "words", CANCEL, tools=HOTEL, results=written)
    assert results(tmp_path / "words" / "run") == ['It is done.\n\nSay "hi".']


def test_with_nothing_to_answer_it_the_conversation_ends_unscored_and_names_the_call(tmp_path):
    play(tmp_path, GET, CANCEL)
    played = session(tmp_path / "run")
    assert played.end == EndReason.NO_RESULT and 'get_booking {"ref": "B1"}' in played.detail
    assert [(turn.outcome, turn.verdicts) for turn in played.turns] == [("unplayed", ())]


def test_the_command_and_the_report_say_why_it_ended(tmp_path):
    (file := tmp_path / "tools.json").write_text(json.dumps(SCHEMAS))
    run, model = tmp_path / "run", f"python:{__name__}:looks_up"
    played = cli("run", "--model", model, "--tools", file, "--sessions", "1", "--out", run)
    assert "made a tool call that had no result" in played.out
    (page,) = attrition.report(run, out=tmp_path / "report.html")
    assert "made a tool call that had no result" in page.read_text()


looks_up = agent(GET)


def test_the_user_model_writes_a_result_from_the_samples_and_the_earlier_ones(tmp_path):
    shown = []

    def user(messages):
        shown.append(json.loads(messages[-1]["content"]))
        return 'Here it is:\n```json\n{"result": {"cancelled": true}}\n```'

    play(tmp_path, GET, CANCEL, user_model=user, results=[{"tool": "get_booking", "returns": {"rate": "saver"}}])
    assert results(tmp_path / "run") == ['{"rate": "saver"}', '{"cancelled": true}']
    (case,) = shown
    assert (case["tool"]["name"], case["call"]) == CANCEL
    assert case["samples"][0]["result"] == json.loads(case["earlier"][0]["result"]) == {"rate": "saver"}
    assert attrition.replay(tmp_path / "run").divergence is None and len(shown) == 1


def test_a_user_model_that_writes_no_result_is_not_passed_off_as_one(tmp_path):
    play(tmp_path, GET, user_model=lambda messages: "I cannot help with that.")
    assert session(tmp_path / "run").end == EndReason.NO_RESULT


def test_each_conversation_has_its_own_functions_which_are_freed_at_its_end(tmp_path):
    before = set(threading.enumerate())
    play(tmp_path, GET, CANCEL, GET, ("get_booking", {"ref": "B9"}), tools=HOTEL, sessions=3)
    for number in range(3):
        assert results(tmp_path / "run", number) == [BOOKED, "Done.", CANCELLED, '{"error": "no booking B9"}']
    for thread in set(threading.enumerate()) - before:
        thread.join(5)
        assert not thread.is_alive()


def test_a_fork_rebuilds_the_state_and_neither_a_replay_nor_a_dry_run_calls_a_tool(tmp_path):
    play(tmp_path, CANCEL, GET, tools=HOTEL)
    shop.calls_made.clear()
    estimate = attrition.estimate(tools=HOTEL, model="m", base_url="http://127.0.0.1:9/v1", sessions=1, max_turns=2)
    assert estimate.calls == 4  # One round of tool calls in each turn.
    assert attrition.replay(tmp_path / "run").divergence is None and shop.calls_made == []
    attrition.fork(tmp_path / "run", session=0, turn=2, out=tmp_path / "fork", model=agent(CANCEL, GET))
    assert results(tmp_path / "fork") == ["Done.", CANCELLED]


class OnlyAsync(BaseTool):
    name: str = "only_async"
    description: str = "Has no blocking form."

    def _run(self, ref: str):
        raise NotImplementedError

    async def _arun(self, ref: str):
        return ref


async def mixed():
    @tool
    def refusing(ref: str) -> str:
        """Turns every call down."""
        raise ToolException("not allowed")

    async def waiting(ref: str):
        await asyncio.sleep(0)
        return [ref]

    def crashing():
        return {}["missing"] if is_broken else "mended"

    async def hanging():
        await asyncio.sleep(60 * is_broken)
        return "mended"

    return [refusing, waiting, crashing, hanging, OnlyAsync()]


is_broken = False


def test_langchain_tools_and_async_functions_answer(tmp_path):
    calls = [(name, {"ref": "B1"}) for name in ("refusing", "waiting", "only_async")]
    play(tmp_path, *calls, tools=f"python:{__name__}:mixed")
    assert results(tmp_path / "run") == ['{"error": "not allowed"}', '["B1"]', "B1"]


@pytest.mark.parametrize(("name", "said"), [("crashing", "KeyError: 'missing'"), ("hanging", "no answer in 0.5 s")])
def test_a_fault_of_a_tool_fails_no_rule_and_the_run_can_be_resumed(tmp_path, monkeypatch, name, said):
    monkeypatch.setattr(sys.modules[__name__], "is_broken", True)
    summary = play(tmp_path, (name, {}), tools=f"python:{__name__}:mixed", plugin_timeout=0.5)
    played = session(tmp_path / "run")
    assert not summary.complete and played.turns == () and said in played.detail
    monkeypatch.undo()
    assert attrition.resume(tmp_path / "run", model=agent((name, {})), plugin_timeout=30).complete
    assert results(tmp_path / "run") == ["mended"]


def with_random_ids():
    made = uuid.uuid4().hex

    def book():
        return {"ref": made}

    def cancel(ref: str):
        return {"cancelled": True} if ref == made else {"error": "no such booking"}

    return [book, cancel]


@pytest.mark.parametrize(("uses_the_id", "end"), [(True, EndReason.NO_RESULT), (False, EndReason.TURN_CAP)])
def test_an_id_that_rebuilt_tools_do_not_know_is_not_held_against_the_assistant(tmp_path, uses_the_id, end):
    def assistant(messages, tools):
        if messages[-1]["role"] == "tool":
            return "Done."
        booked = [json.loads(each["content"]) for each in messages if each["role"] == "tool"]
        call = {"name": "cancel", "arguments": booked[0]} if booked and uses_the_id else {"name": "book"}
        return {"tool_calls": [call]}

    options = {"model": assistant, "patience": 0}
    attrition.run(**options, tools=f"python:{__name__}:with_random_ids", sessions=1, max_turns=2, out=tmp_path / "run")
    attrition.fork(tmp_path / "run", session=0, turn=2, **options, out=tmp_path / "fork")
    assert (session(tmp_path / "run").end, session(tmp_path / "fork").end) == (EndReason.TURN_CAP, end)


def leaky():
    def get_booking(ref: str):
        return {"debug": "sk-test-Zq81xKw73LmNp4"}

    return [get_booking]


def test_a_key_in_a_result_reaches_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test-Zq81xKw73LmNp4")
    play(tmp_path, GET, tools=f"python:{__name__}:leaky")
    assert results(tmp_path / "run") == ['{"debug": "REDACTED[OPENAI_API_KEY]"}']
    assert not any(b"Zq81xKw73" in file.read_bytes() for file in (tmp_path / "run").iterdir())


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("results:\n- {tool: get_bookng, returns: 1}", r"line 3.*no tool 'get_bookng'. Did you mean 'get_booking'"),
        ("results:\n- {tool: get_booking, when: {rf: B1}, returns: 1}", r"line 3.*no argument 'rf'"),
        ("results:\n- {tool: get_booking, when: {ref: 17}, returns: 1}", r'line 3.*Write it in quotes: "17"'),
        ("results:\n- {tool: get_booking}", r"line 3.*needs `tool` and `returns`"),
        ("live_tools: true", r"line 2.*a file cannot allow calls to real tools"),
    ],
)
def test_a_wrong_scenario_is_refused_with_its_line(tmp_path, written, said):
    (tmp_path / "tools.json").write_text(json.dumps(SCHEMAS))
    (scenario := tmp_path / "scenario.yaml").write_text(f"tools: tools.json\n{written}\n")
    with pytest.raises(InputError, match=said):
        play(tmp_path, GET, scenario=scenario)


@pytest.mark.parametrize(
    ("tools", "said"),
    [
        ("python:tests.worlds.shop:SCHEMAS", "must be a function that returns"),
        ("python:tests.worlds.shop:missing", "cannot load"),
        ("pyhton:shop:hotel", "unknown tool backend 'pyhton'"),
        ("no-such-file.json", "no-such-file.json"),
    ],
)
def test_tools_that_cannot_be_read_are_refused_before_a_run_is_made(tmp_path, tools, said):
    with pytest.raises(InputError, match=said):
        play(tmp_path, GET, tools=tools)
    assert not (tmp_path / "run").exists()


def test_a_scenario_cannot_read_schemas_from_outside_its_folder(tmp_path, monkeypatch):
    (tmp_path / "tools.json").write_text(json.dumps(SCHEMAS))
    (folder := tmp_path / "shared").mkdir()
    monkeypatch.chdir(folder)
    Path("scenario.yaml").write_text("tools: ../tools.json\n")
    with pytest.raises(InputError, match=r"tools would read .* outside"):
        play(folder, GET, scenario="scenario.yaml")
    assert play(folder, GET, scenario="scenario.yaml", trust=True).complete


def test_a_target_that_takes_no_tools_is_told_so_before_any_model_is_called(tmp_path):
    asked = []

    def model(messages):
        asked.append(messages)

    with pytest.raises(InputError, match=r"has no `tools` parameter\. If the assistant runs its own"):
        attrition.audit(system_prompt="Be brief.", tools=HOTEL, model=model, user_model=model, out=tmp_path / "run")
    assert asked == [] and not (tmp_path / "run").exists()


def test_an_import_takes_a_scenario_with_tools_and_starts_none(tmp_path):
    (log := tmp_path / "log.jsonl").write_text(
        json.dumps({"messages": [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]})
    )
    (scenario := tmp_path / "scenario.yaml").write_text(
        "tools: mcp:no-such-command\nlive_tools: true\nresults: [{tool: get_booking, returns: 1}]\n"
        "standing_rules: [{id: length, args: {mode: word, relation: less_than, number: 9}}]\n"
    )
    assert attrition.import_logs(log, scenario=scenario, out=tmp_path / "run").complete
