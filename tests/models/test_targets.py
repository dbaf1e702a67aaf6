import threading
from collections import defaultdict

import pytest
from langchain_core.language_models import FakeListChatModel

import attrition
from tests.support.command import cli
from tests.support.paths import ROOT
from tests.support.runs import sessions_of, turns_of
from tests.support.server import Raw, error

SIZE = ("--sessions", 2, "--max-turns", 4, "--patience", 0)
COUNTED = [f"That is message {n} from you." for n in range(1, 5)]


def answers(run):
    return [[turn.answer for turn in session.turns] for session in sessions_of(run)]


@pytest.mark.parametrize("target", ["function:reply", "langgraph_app:app", "target_class:Remembering"])
def test_each_python_example_sees_every_message_once_through_resume_and_fork(tmp_path, monkeypatch, target):
    monkeypatch.chdir(ROOT)
    run, model = tmp_path / "run", f"python:examples.targets.{target}"
    assert cli("run", "--model", model, *SIZE, "--max-tokens-total", 400, "--out", run).code == 3
    resumed = cli("resume", run, "--max-tokens-total", 10**6)
    forked = cli("fork", run, "--session", 1, "--turn", 3, "--out", tmp_path / "fork")
    assert (answers(run), answers(tmp_path / "fork")) == ([COUNTED] * 2, [COUNTED])
    assert ("cannot rewind" in resumed.err) == ("cannot rewind" in forked.err) == target.startswith("langgraph")
    assert cli("replay", run).code == cli("replay", tmp_path / "fork").code == 0


def test_the_langchain_example_runs_and_its_clients_errors_are_retried(tmp_path, serve, monkeypatch, quick_retries):
    server = serve(lambda request: error(503, "busy") if len(server.requests) == 2 else f"Saw {len(request.messages)}")
    monkeypatch.chdir(ROOT)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    assert cli("run", "--model", "python:examples.targets.langchain_chain:chain", *SIZE, "--out", tmp_path).code == 0
    assert answers(tmp_path) == [["Saw 2", "Saw 4", "Saw 6", "Saw 8"]] * 2


def test_a_langchain_model_is_a_target(tmp_path):
    attrition.run(model=FakeListChatModel(responses=["a", "b"]), sessions=1, max_turns=2, out=tmp_path)
    assert answers(tmp_path) == [["a", "b"]]


def test_thread_ids_reach_functions_and_are_unique_to_the_run(tmp_path):
    async def reply(messages, thread_id):
        return thread_id

    for name in "ab":
        attrition.run(model=reply, sessions=2, max_turns=2, out=tmp_path / name)
    ids = [*answers(tmp_path / "a"), *answers(tmp_path / "b")]
    assert all(first == second for first, second in ids) and len({first for first, _ in ids}) == 4


def test_a_target_that_raises_fails_no_turn(tmp_path):
    def reply(messages):
        return "Hi" if len(messages) < 3 else {}["oops"]

    summary = attrition.run(model=reply, sessions=2, out=tmp_path)
    assert (summary.end_reasons, len(turns_of(tmp_path))) == ({"target_error": 2}, 2)
    assert "KeyError: 'oops' (test_targets.py, line" in summary.incomplete[0].detail


def test_a_target_that_returns_no_text_is_a_wrong_setting(tmp_path):
    with pytest.raises(attrition.InputError, match="returned a int"):
        attrition.run(model=lambda messages: 7, out=tmp_path)


class Bot:
    """Keeps the history under a conversation id. `trouble` may spoil the response after the message has arrived."""

    def __init__(self, trouble=lambda count: None):
        self.threads, self.trouble = defaultdict(list), trouble

    def __call__(self, request):
        assert request.headers["authorization"] == "Bearer bot-token-0123"
        thread = self.threads[request.body["conversation"]]
        thread.append(request.body["input"]["text"])
        return self.trouble(sum(map(len, self.threads.values()))) or Raw(
            200, {"output": [{"text": COUNTED[len(thread) - 1]}]}
        )


def run_http_example(tmp_path, serve, monkeypatch, bot, *more):
    monkeypatch.setenv("BOT_URL", serve(bot).origin)
    monkeypatch.setenv("BOT_TOKEN", "bot-token-0123")
    return cli("run", ROOT / "examples/targets/http.yaml", *SIZE, "--concurrency", 1, *more, "--out", tmp_path / "run")


def test_the_http_example_keeps_one_thread_a_session(tmp_path, serve, monkeypatch):
    assert run_http_example(tmp_path, serve, monkeypatch, bot := Bot()).code == 0
    assert list(bot.threads.values()) == [[t.user_message for t in s.turns] for s in sessions_of(tmp_path / "run")]


@pytest.mark.parametrize("fault", ["stall", "drop", "500"])
def test_a_message_that_may_have_arrived_is_never_resent(tmp_path, serve, monkeypatch, quick_retries, fault):
    def trouble(count):
        if count == 3:
            threading.Event().wait(2.5 if fault == "stall" else 0)
            return error(500, "oops") if fault == "500" else Raw(None)
        return None

    result = run_http_example(tmp_path, serve, monkeypatch, bot := Bot(trouble), "--timeout", 2)
    assert (result.code, [len(thread) for thread in bot.threads.values()]) == (0, [3, 4, 4])
    assert answers(tmp_path / "run") == [COUNTED] * 2 and "starts again" in result.err
    with attrition.open_run(tmp_path / "run") as run:
        # Two replies are given up with their thread, and the failed try is on record too.
        assert [call.reply.text for call in run.calls(0) if not call.kept] == [*COUNTED[:2], ""]


def test_a_stateless_http_body_gets_the_history_as_json(tmp_path, serve):
    server = serve(lambda request: Raw(200, {"text": "{{thread_id}} ${HOME}"}))
    http = {"url": server.origin, "body": {"messages": "{{messages}}", "system": "{{system}}"}, "reply_path": "text"}
    attrition.run(assistant={"http": http}, system_prompt="Be ${HOME}", sessions=1, max_turns=2, out=tmp_path / "a")
    assert server.requests[1].body["system"] == "Be ${HOME}"
    assert server.requests[1].messages[1] == {"role": "assistant", "content": "{{thread_id}} ${HOME}"}
    with pytest.raises(attrition.InputError, match="reply_path 'txet'"):
        attrition.run(assistant={"http": http | {"reply_path": "txet"}}, out=tmp_path / "b")
