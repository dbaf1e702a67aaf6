"""`cello run` on the shared graph and store, and `cello score` on the command line."""

import json
import os
import shutil
from pathlib import Path

import pytest
import yaml

import attrition
from attrition.scenarios.cello.loading import load_samples
from tests.support.command import cli, cli_process
from tests.support.server import completion, error

PACK_ANSWERS = Path(__file__).with_name("pack_answers.yaml")
SAMPLES = """\
- id: greet
  task: writing_multi_rounds
  history: [{user: Greet Ada., assistant: Hello there Ada.}]
  instruction: Shorter.
  phrases: [Ada]
  count: {revise: shorter}
- {id: list, task: extraction, instruction: List the town., input: It rained in Bergen., format: list}
- {id: town, task: extraction, instruction: Name the town., input: It snowed in Tromso., key_points: [Tromso]}
"""


@pytest.fixture
def data(tmp_path):
    (tmp_path / "samples.yaml").write_text(SAMPLES)
    return tmp_path / "samples.yaml"


@pytest.fixture(scope="module")
def good_answer():
    answers = {row["id"]: row["answer"] for row in yaml.safe_load(PACK_ANSWERS.read_text())}
    by_message = {sample.instruction: answers[sample.id] for sample in load_samples()}
    return lambda messages: by_message[messages[-1]["content"]]


def ask(server, out, *flags):
    return cli("cello", "run", "--model", "m", "--base-url", server.url, "--out", out, *flags)


def turns_of(path):
    with attrition.open_run(path) as run:
        return [session.turns[0] for session in run.sessions()]


def test_the_english_pack_is_asked_and_scored_like_stored_answers(serve, tmp_path, good_answer):
    server = serve(lambda request: good_answer(request.messages))
    result = ask(server, tmp_path / "run", "--json")
    assert (result.code, result.json["completed"], len(server.requests)) == (0, 33, 33)
    stored = attrition.cello_score(PACK_ANSWERS)
    for name in ("overall", "description", "input"):
        assert result.json[name] == result.json["metrics"][name] == pytest.approx(getattr(stored, name))
    assert result.json["metrics"]["input_query"] == pytest.approx(stored.criteria["input"])
    assert result.json["failed_turns"] == 0
    assert attrition.cello_score(tmp_path / "run").tasks == stored.tasks
    assert cli("score", tmp_path / "run", "--json").json["metrics"] == result.json["metrics"]


def test_earlier_turns_are_sent_first_and_reasoning_is_not_graded(serve, tmp_path, data):
    server = serve(lambda _: "<think>A long thought about how to be brief.</think>\nHi Ada.")
    assert ask(server, tmp_path / "run", "--data", data, "--concurrency", 1).code == 0
    assert [(message["role"], message["content"]) for message in server.requests[0].messages] == [
        ("user", "Greet Ada."),
        ("assistant", "Hello there Ada."),
        ("user", "Shorter."),
    ]
    assert [turn.outcome for turn in turns_of(tmp_path / "run")] == ["passed", "failed", "failed"]


def test_a_stopped_run_resumes_and_replays_without_its_files(serve, tmp_path, data, quick_retries):
    server = serve(lambda request: error(500, "down") if "Tromso" in request.messages[-1]["content"] else "['Ada']")
    stopped = ask(server, tmp_path / "run", "--data", data, "--retries", 1, "--concurrency", 1, "--json")
    assert (stopped.code, stopped.json["missing"]) == (3, [{"file": "extraction", "id": "town"}])
    data.unlink()
    server.respond, calls = lambda _: "Tromso", len(server.requests)
    resumed = cli("resume", tmp_path / "run", "--json")
    assert (resumed.code, len(server.requests) - calls) == (0, 1)
    assert resumed.json["metrics"]["overall"] > 0.95
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    assert (cli("replay", tmp_path / "copy").code, len(server.requests) - calls) == (0, 1)


def test_a_sample_too_long_for_the_model_is_named_and_not_scored(serve, tmp_path, data):
    too_long = error(400, "This model's maximum context length is 8 tokens.")
    server = serve(lambda request: too_long if "Bergen" in request.messages[-1]["content"] else completion("Ada"))
    result = ask(server, tmp_path / "run", "--data", data, "--json").json
    assert (result["missing"], result["criteria"]["format"]) == ([{"file": "extraction", "id": "list"}], None)


def test_gates_and_comparisons_use_the_scores(serve, tmp_path, good_answer):
    good, poor = tmp_path / "good", tmp_path / "poor"
    assert ask(serve(lambda request: good_answer(request.messages)), good, "--fail-under", "overall=0.9").code == 0
    assert ask(serve(lambda _: "No."), poor, "--fail-under", "answer_format=0.5").code == 1
    assert cli("score", poor, "--baseline", good).code == 1
    compared = cli("compare", good, poor, "--json").json
    assert (compared["metric"], compared["pairs"][0]["differences"]["overall"]["verdict"]) == ("overall", "worse")


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ("Your night train departs at ten from platform nine. Until midnight the dining car is open.", "passed"),
        ("Note: the night train leaves from platform nine at ten. The dining car stays open late.", "failed"),
    ],
)
def test_an_english_answer_is_a_copy_only_if_its_words_are(saved, tmp_path, answer, outcome):
    text = "The night train leaves from platform nine at ten. The dining car stays open until midnight."
    sample = {"id": "train", "instruction": "Reword it.", "input": text, "key_points": ["platform nine"]}
    attrition.cello_run(data=saved("one.json", json.dumps([sample])), model=lambda _: answer, out=tmp_path / "run")
    (turn,) = turns_of(tmp_path / "run")
    assert turn.outcome == outcome and turn.verdicts[0].score < 0.5


def test_an_empty_answer_or_a_copy_never_passes(tmp_path, data):
    attrition.cello_run(data=data, model=lambda _: "", out=tmp_path / "empty")
    assert not any(verdict.passed for turn in turns_of(tmp_path / "empty") for verdict in turn.verdicts)
    attrition.cello_run(data=data, model=lambda _: "It snowed in Tromso!", out=tmp_path / "copy")
    assert turns_of(tmp_path / "copy")[2].outcome == "failed"


def test_a_run_can_be_scored_as_published(tmp_path, data):
    attrition.cello_run(data=data, model=lambda _: "A far longer greeting for Ada.", out=tmp_path / "run")
    scores = [attrition.cello_score(tmp_path / "run", as_published=mode) for mode in (True, False)]
    assert [each.criteria["count"] for each in scores] == [1, 0]


def test_a_fork_with_a_typed_message_is_graded_but_cannot_fail(serve, tmp_path, data):
    ask(serve(lambda _: "Oslo"), tmp_path / "run", "--data", data)
    flags = ("--session", 2, "--turn", 1, "--message", "Name any town.", "--out", tmp_path / "fork", "--json")
    assert cli("fork", tmp_path / "run", *flags).json["metrics"]["input_query"] == 0
    assert turns_of(tmp_path / "fork")[0].outcome == "unscored"


def test_fewer_samples_are_spread_over_the_tasks(tmp_path, good_answer):
    summary = attrition.cello_run(model=good_answer, sessions=11, out=tmp_path / "run")
    assert [task.samples for task in summary.tasks.values()] == [1] * 11
    assert summary.deviations == ("11 of 33 samples",)


def test_settings_that_would_do_nothing_are_refused(serve, tmp_path):
    server = serve()
    (tmp_path / "scenario.yaml").write_text("seed: 1\ngroups: [format]\n")
    from_file = ask(server, tmp_path / "run", tmp_path / "scenario.yaml")
    assert (from_file.code, "scenario.yaml, line 2: groups has no part" in from_file.err) == (2, True)
    assert "a judge model has no part" in ask(server, tmp_path / "run", "--judge-model", "j").err
    assert not server.requests


def test_score_prints_tasks_evidence_and_missing_answers(tmp_path, data):
    rows = [{"id": "list", "answer": "Bergen"}, {"id": "town", "answer": "Tromso"}, {"id": "\x1b[2J", "answer": ""}]
    (tmp_path / "answers.json").write_text(json.dumps(rows))
    result = cli("cello", "score", "--data", data, "--answers", tmp_path / "answers.json", "--worst", 1)
    assert result.code == 0
    assert "2 of 3 samples answered" in result.out
    assert "0.000 answer format: does not parse as a Python list" in result.out
    assert "1 missing answer:\n  writing_multi_rounds: greet" in result.err
    assert "\x1b" not in result.err


def test_a_malformed_sample_exits_with_its_file_and_id(data):
    data.write_text(SAMPLES.replace("revise", "revize"))
    result = cli("cello", "score", "--data", data, "--answers", PACK_ANSWERS, "--json")
    assert (result.code, result.out) == (2, "")
    assert "samples.yaml, line 6, sample 'greet'" in result.err


def test_score_does_not_import_the_model_stack():
    environment = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    result = cli_process("cello", "score", "--answers", PACK_ANSWERS, "--json", env=environment)
    assert result.json["overall"] > 0.99
    assert "pydantic" in result.err
    assert "langgraph" not in result.err
    assert "langchain" not in result.err
