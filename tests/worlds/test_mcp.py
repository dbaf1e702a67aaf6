"""A real MCP server, whose tools are called only with `live_tools`."""

import shlex
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

import attrition
from attrition import EndReason, InputError
from tests.worlds.shop import CANCEL, GET, agent, play, results, session

SERVER = Path(__file__).with_name("server.py")
WRITTEN = [{"tool": "get_booking", "returns": "as written"}]
LONG = {"name": "long", "id": "length", "args": {"mode": "word", "relation": "more_than", "number": 5}}


@pytest.fixture(scope="module")
def http_server(tmp_path_factory):
    log = tmp_path_factory.mktemp("mcp") / "calls"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, SERVER, log, str(port)]) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield f"mcp:http://127.0.0.1:{port}/mcp", log
        finally:
            process.kill()


@pytest.fixture
def served(http_server):
    """The setting, and a function that gives the calls that the server has had."""
    tools, log = http_server
    log.write_text("")
    return tools, lambda: log.read_text().splitlines()


def command(log):
    return f"mcp:{shlex.join([sys.executable, str(SERVER), str(log)])}"


def test_by_default_only_the_schemas_are_read(tmp_path, served):
    tools, calls = served
    play(tmp_path, GET, ("get_booking", {}), CANCEL, tools=tools, results=WRITTEN)
    found, refused = results(tmp_path / "run")
    assert found == "as written" and "'ref' is a required property" in refused
    assert session(tmp_path / "run").end == EndReason.NO_RESULT and calls() == []


def test_live_tools_are_called_and_their_errors_are_results(tmp_path, served):
    tools, calls = served
    play(tmp_path, GET, ("get_booking", {"ref": "B9"}), tools=tools, live_tools=True)
    found, missing = results(tmp_path / "run")
    assert found == "booked" and missing.startswith('{"error"') and "no booking B9" in missing
    assert calls() == ["get B1", "get B9"]


def test_leave_to_call_them_holds_for_one_command(tmp_path, served):
    tools, calls = served
    run, model = tmp_path / "run", agent(CANCEL, GET)
    assert not play(tmp_path, CANCEL, GET, tools=tools, live_tools=True, max_tokens_total=1).complete
    assert calls() == ["cancel B1"]

    with pytest.raises(InputError, match="Give --live-tools again"):
        attrition.resume(run, model=model, max_tokens_total=10**6)
    assert attrition.resume(run, model=model, max_tokens_total=10**6, live_tools=True).complete
    assert calls() == ["cancel B1", "get B1"], "a real call is never made again to rebuild a state"

    attrition.fork(run, session=0, turn=1, out=tmp_path / "fork", model=model, trust=True)
    assert session(tmp_path / "fork").end == EndReason.NO_RESULT
    assert attrition.replay(run).divergence is None and len(calls()) == 2


def test_shrink_and_verify_use_the_recorded_results(tmp_path, served):
    tools, calls = served
    model, case = agent(CANCEL), tmp_path / "case.yaml"
    play(tmp_path, CANCEL, tools=tools, live_tools=True, standing_rules=[LONG])
    assert attrition.shrink(tmp_path / "run", session=0, turn=1, out=case, model=model).turns_after == 1
    (result,) = attrition.verify(case, model=model, tools="mcp:no-such-command").cases
    assert (result.still_fails, result.answer) == (True, "cancelled")
    with pytest.raises(attrition.IncompleteError, match="get_booking"):
        attrition.verify(case, model=agent(GET), tools=tools)
    assert calls() == ["cancel B1"]
    assert attrition.verify(case, model=agent(GET), tools=tools, live_tools=True).cases[0].answer == "booked"


def test_a_run_from_elsewhere_reaches_no_server_without_trust(tmp_path, served, monkeypatch):
    tools, calls = served
    play(tmp_path, GET, tools=tools)
    (scenario := tmp_path / "run" / "scenario.yaml").write_text(f"tools: {tools}\n")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "another installation"))

    def fork(run, out, **options):
        return attrition.fork(tmp_path / run, session=0, turn=1, out=tmp_path / out, model=agent(GET), **options)

    with pytest.raises(InputError, match=r"made elsewhere.* would load mcp:"):
        play(tmp_path, GET, scenario=scenario, out=tmp_path / "new")
    fork("run", "fork")
    for run in ("run", "fork"):
        with pytest.raises(InputError, match=r"made elsewhere.* use the tools of mcp:"):
            fork(run, "live", live_tools=True)
    assert calls() == []


def test_a_key_in_the_address_is_not_stored(tmp_path, served, monkeypatch):
    tools, key = f"{served[0]}?token=", "Zq81xKw73LmNp4Tt"
    play(tmp_path, GET, tools=tools + key, results=WRITTEN)
    assert not any(key.encode() in file.read_bytes() for file in (tmp_path / "run").iterdir())
    with pytest.raises(InputError, match=r"Write it as \$\{VARIABLE\}"):
        play(tmp_path, GET, tools=tools + key, live_tools=True, out=tmp_path / "refused")
    monkeypatch.setenv("HOTEL_TOKEN", key)
    play(tmp_path, GET, tools=tools + "${HOTEL_TOKEN}", live_tools=True, out=tmp_path / "live")
    assert results(tmp_path / "live") == ["booked"]


def test_a_command_is_started_to_list_its_tools_and_records_no_call(tmp_path):
    play(tmp_path, GET, tools=command(log := tmp_path / "calls"), results=WRITTEN)
    assert results(tmp_path / "run") == ["as written"] and not log.exists()
    with attrition.open_run(tmp_path / "run") as run:
        assert str(tmp_path) not in run.manifest.model_dump_json()


@pytest.mark.heavy
def test_a_server_that_dies_leaves_the_session_unfinished(tmp_path):
    calls = GET, ("get_booking", {"ref": "fatal"})
    assert not play(tmp_path, *calls, tools=command(log := tmp_path / "calls"), live_tools=True).complete
    played = session(tmp_path / "run")
    assert (played.end, [turn.outcome for turn in played.turns]) == (EndReason.PLUGIN_ERROR, ["passed"])
    attrition.resume(tmp_path / "run", model=agent(*calls), live_tools=True)
    assert log.read_text().splitlines() == ["get B1", "get fatal", "get fatal"]


def test_a_command_that_cannot_start_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"the tools of mcp:no-such-command --token REDACTED\S* failed"):
        play(tmp_path, GET, tools="mcp:no-such-command --token Vb55nQe20RrYu8")
