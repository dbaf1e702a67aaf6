import asyncio
import json
import threading

import pytest

import attrition
from attrition.constraints.catalogue import STANDARD_GROUPS
from attrition.testing import FakeAssistant
from tests.support.command import cli, cli_forked
from tests.support.runs import at, exported, files_of, flags, sessions_of, turns_of
from tests.support.server import completion, deterministic
from tests.support.soak import sizes

NODES = ["topic", "constraint_stack", "instruction", "synthesis", "assistant", "checker", "patience"]
FAKE = "python:attrition.testing:FakeAssistant"


@sizes("sessions", 1, 50)
def test_the_witness_survives_200_turns_in_each_session(tmp_path, sessions):
    summary = attrition.run(model=FakeAssistant(), sessions=sessions, max_turns=200, patience=1, out=tmp_path)
    assert (summary.metrics["edr_succ"], summary.end_reasons) == (200, {"turn_cap": sessions})


@pytest.mark.parametrize("group", STANDARD_GROUPS[:9])
def test_a_rule_that_is_broken_on_purpose_is_the_one_that_fails(tmp_path, group):
    attrition.run(model=FakeAssistant(group), sessions=2, max_turns=14, patience=0, weights={group: 8}, out=tmp_path)
    turns = turns_of(tmp_path)
    in_force = [turn for turn in turns if any(rule.id == group for rule in turn.instruction.rules)]
    assert in_force == [turn for turn in turns if turn.outcome == "failed"] != []
    failed = [[verdict.key for verdict in turn.verdicts if not verdict.passed] for turn in in_force]
    assert all(group in keys for keys in failed)
    # Where a format is broken its content cannot be read, so other rules may fall with it.
    assert group == "format" or all(keys == [group] for keys in failed)


def test_a_pass_restores_patience_and_zero_ends_the_session(tmp_path):
    assistant = FakeAssistant(lambda rule, request: request.turn in (2, 3, 5, 6, 7, 8))
    summary = attrition.run(model=assistant, sessions=1, out=tmp_path)
    assert [turn.patience for turn in turns_of(tmp_path)] == [3, 2, 1, 3, 2, 1, 0]
    assert (summary.end_reasons, summary.censored, summary.metrics["edr_len"]) == ({"patience": 1}, 0, 7)


def test_every_transition_is_saved_and_gives_the_state(tmp_path):
    attrition.run(model=FakeAssistant(), sessions=1, max_turns=2, out=tmp_path)
    with attrition.open_run(tmp_path) as run:
        steps = run.transitions(0)
        assert [step.node for step in steps] == ["start", *NODES, *NODES]
        assert [step.next for step in steps] == [*NODES, *NODES, "end"]
        assert [run.state_at(0, index)["messages"] for index in (3, 4, 5, -1)] == [0, 1, 2, 4]
        assert run.state_at(0, 6)["outcome"] == "passed"
        with pytest.raises(attrition.InputError, match="15 transitions"):
            run.state_at(0, 15)


def test_the_seed_fixes_the_messages_for_every_model_and_for_generate(tmp_path, serve):
    server = serve()
    attrition.run(**at(server, max_turns=9, seed=5, concurrency=1), out=tmp_path / "a")
    attrition.run(model=FakeAssistant(), sessions=2, max_turns=9, seed=5, out=tmp_path / "b")
    attrition.run(model=FakeAssistant(), sessions=2, max_turns=9, seed=6, out=tmp_path / "c")
    assert cli_forked("generate", "--sessions", 2, "--max-turns", 9, "--seed", 5, "--out", tmp_path / "d").code == 0
    a, b, c = ([turn.user_message for turn in turns_of(tmp_path / name)] for name in "abc")
    lines = [line for n in (0, 1) for line in (tmp_path / f"d/dialog_{n}.jsonl").read_text().splitlines()]
    assert a == b == [json.loads(line)["user_query_verified"] for line in lines] != c
    assert a == [request.messages[-1]["content"] for request in server.requests]


def test_one_call_a_turn_and_a_history_that_only_grows(tmp_path, serve):
    server = serve(lambda request: "")
    (prompt := tmp_path / "prompt.txt").write_text("Be kind.\n")
    summary = attrition.run(
        **at(server, sessions=1, patience=3, max_turns=9), system_prompt_file=prompt, out=tmp_path / "r"
    )
    histories = [request.messages for request in server.requests]
    assert len(histories) == summary.turns == 3
    assert histories[0][0] == {"role": "system", "content": "Be kind."}
    assert histories[0] == histories[1][:-2] and histories[1] == histories[2][:-2]


def test_sessions_run_at_once_even_with_a_blocking_function(tmp_path):
    together = threading.Barrier(12, timeout=60)
    summary = attrition.run(model=lambda messages: str(together.wait()), sessions=12, max_turns=1, out=tmp_path)
    assert summary.complete


def test_the_api_works_inside_a_running_loop(tmp_path):
    async def both():
        options = {"model": FakeAssistant(), "sessions": 1, "max_turns": 3}
        progress = []
        await attrition.arun(**options, out=tmp_path / "a", on_progress=progress.append)
        attrition.run(**options, out=tmp_path / "b")
        return progress[-1]

    assert asyncio.run(both()) == attrition.Progress(sessions=1, completed=1, turns=3, passed=3)
    assert exported(tmp_path / "a") == exported(tmp_path / "b")


def test_json_output_is_one_document_even_if_the_target_prints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bot.py").write_text("print('loading')\ndef reply(messages):\n    print('noise')\n    return 'hi'\n")
    result = cli_forked("run", "--model", "python:bot:reply", "--sessions", 2, "--json")
    (folder,) = (tmp_path / "runs").iterdir()
    assert result.code == 0 and "noise" in result.err
    assert result.json["metrics"] == cli("score", folder, "--json").json["metrics"]


def test_an_export_scores_like_its_run(tmp_path, serve):
    summary = attrition.run(**at(serve(), sessions=4, max_turns=6, patience=3), out=tmp_path / "run")
    assert cli("export", tmp_path / "run", "--out", tmp_path / "eval").code == 0
    again = attrition.score(tmp_path / "eval")
    assert (again.metrics, again.end_reasons) == (summary.metrics, summary.end_reasons)
    assert cli("export", tmp_path / "run", "--out", tmp_path / "eval").code == 2


def test_an_existing_run_is_never_overwritten(tmp_path):
    command = ("run", "--model", FAKE, "--sessions", 1, "--max-turns", 1, "--out", tmp_path)
    assert cli(*command).code == 0
    before = files_of(tmp_path)
    result = cli(*command)
    assert (result.code, files_of(tmp_path)) == (2, before) and "already exists" in result.err


@sizes("length", 200_000, 2_000_000)
def test_odd_text_is_stored_exported_and_shown_as_text(tmp_path, serve, length):
    odd = "[bold red]x[/] \x1b[2J\x07\x00 \ud83d :smile: \u2028 \x9b"
    attrition.run(**at(serve(lambda request: completion(odd + "y" * length)), sessions=1, max_turns=2), out=tmp_path)
    shown = cli("show", tmp_path, "--session", 0).out
    assert "[bold red]x[/] \\x1b[2J\\x07\\x00 \ufffd :smile:" in shown and "\x1b" not in shown and len(shown) < 20_000
    lines = exported(tmp_path)["eval_0.jsonl"].splitlines()
    assert [json.loads(line)["response"][: len(odd)] for line in lines] == [odd.replace("\ud83d", "\ufffd")] * 2
    assert attrition.replay(tmp_path).divergence is None


def test_show_lists_sessions_and_prints_stacks_and_verdicts(tmp_path):
    attrition.run(model=FakeAssistant("case"), groups=["case"], sessions=2, out=tmp_path)
    assert cli("show", tmp_path).out.count("the user ran out of patience") == 2
    shown = cli("show", tmp_path, "--session", 1, "--turn", 2).out
    assert "Turn 2: failed, patience 1" in shown and "FAIL Capital letters (case):" in shown and "(turn 2)" in shown
    assert cli("show", tmp_path, "--session", 1, "--json").json["end"] == sessions_of(tmp_path)[1].end
    missing = cli("show", tmp_path, "--session", 9)
    assert missing.code == 2 and "0 to 1" in missing.err


def test_graph_prints_the_nodes_and_branches():
    drawing = cli("graph", "--behaviour", "remind").out
    assert all(f"\t{node}(" in drawing for node in (*NODES, "tools", "behaviour_remind"))
    assert "tools -.-> assistant" in drawing and "passed / failed" in drawing


def test_the_paper_preset_says_what_still_differs(tmp_path, serve):
    def respond(request):
        grades = json.dumps({group: {"score": 9} for group in STANDARD_GROUPS})
        return grades if request.body["model"] == "j" else deterministic(request)

    server = serve(respond)
    result = cli("run", "--preset", "paper", *flags(at(server, judge_model="j")), "--out", tmp_path)
    assert result.code == 0 and "Still unlike the paper" in result.err
    assert server.requests[0].body["temperature"] == 1 and "carry over" not in str(server.requests[0].messages)


def test_disk_grows_with_the_turns_not_their_square(tmp_path):
    def size(turns):
        out = tmp_path / str(turns)
        attrition.run(model=lambda messages: "word " * 300, sessions=1, max_turns=turns, patience=0, out=out)
        return sum(map(len, files_of(out).values()))

    assert size(200) <= 11 * size(20)
