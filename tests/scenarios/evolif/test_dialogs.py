import json

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.command import cli
from tests.support.runs import sessions_of, turns_of

FAKE = "python:attrition.testing:FakeAssistant"
LOWER, FORMAL = {"id": "case", "args": {"mode": "all_lower"}}, {"id": "style", "args": {"style": "formal"}}
BAN, USE = {"id": "forbidden", "args": ["sea"]}, {"id": "existence", "args": {"sea": 1}}


def write(folder, *turns, number=3):
    folder.mkdir(exist_ok=True)
    records = [
        {"turn": at, "active_topic": topic, "user_query_verified": message, "instructions": rules}
        for at, (topic, message, rules) in enumerate(turns, 1)
    ]
    (folder / f"dialog_{number}.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return folder


def test_released_dialogs_play_unchanged(shared_data, tmp_path, serve):
    folder, server = shared_data / "evolif/dialog", serve()
    options = {"model": "m", "base_url": server.url, "patience": 0, "concurrency": 1}
    summary = attrition.run(dialogs=folder, skip_judged=True, **options, out=tmp_path)
    written = [json.loads(line) for n in (1, 2) for line in (folder / f"dialog_{n}.jsonl").read_text().splitlines()]
    assert [request.messages[-1]["content"] for request in server.requests] == [
        r["user_query_verified"] for r in written
    ]
    assert len(server.requests[0].messages) == 1
    assert ([s.number for s in sessions_of(tmp_path)], summary.end_reasons) == ([1, 2], {"end_of_dialog": 2})


def test_released_topics_and_personas_can_be_played(shared_data, tmp_path):
    packs = {name: shared_data / f"evolif/{name}.jsonl" for name in ("topics", "personas")}
    summary = attrition.run(model=FakeAssistant(), **packs, sessions=4, max_turns=20, out=tmp_path)
    assert summary.metrics["edr_succ"] == 20


def test_moves_changes_and_ages_are_recovered(tmp_path):
    folder = write(tmp_path / "d", (1, "a", [LOWER]), (2, "b", [BAN]), (1, " c\n", [LOWER, USE]))
    attrition.run(model=FakeAssistant(), dialogs=folder, out=tmp_path / "run")
    last = turns_of(tmp_path / "run")[-1]
    assert (last.user_message, last.instruction.move, last.instruction.away) == (" c\n", "return", 1)
    assert [(rule.id, rule.since) for rule in last.instruction.rules] == [("case", 1), ("existence", 3)]


def test_an_impossible_turn_is_played_flagged_and_scored_both_ways(tmp_path):
    folder = write(tmp_path / "d", (1, "a", [BAN]), (1, "b", [BAN, USE]))
    result = cli("run", "--model", FAKE, "--dialogs", folder, "--out", tmp_path / "run", "--json").json
    assert (result["metrics"]["isr"], result["metrics_with_witness"]["isr"], result["turns_without_witness"]) == (
        0.5,
        1,
        1,
    )
    assert "no witness" in cli("score", tmp_path / "run").out


def test_an_unverified_message_ends_the_dialog_and_says_so(tmp_path):
    folder = write(tmp_path / "d", (1, "a", [BAN]), (1, "", [BAN, LOWER]), (1, "c", [LOWER]))
    write(folder, (1, "", [BAN]), number=4)
    result = cli("run", "--model", FAKE, "--dialogs", folder, "--out", tmp_path / "run")
    assert result.code == 0 and "dialog_3.jsonl: it ends before turn 2" in result.err
    assert [len(session.turns) for session in sessions_of(tmp_path / "run")] == [1, 0]


def test_judged_constraints_need_a_judge_or_are_skipped(tmp_path):
    command = ("run", "--model", FAKE, "--dialogs", write(tmp_path / "d", (1, "a", [FORMAL]), (1, "b", [FORMAL, BAN])))
    refused = cli(*command, "--out", tmp_path / "run")
    assert refused.code == 2 and "--skip-judged" in refused.err
    assert cli(*command, "--skip-judged", "--out", tmp_path / "run", "--json").json["turns"] == 1
    assert [turn.outcome for turn in turns_of(tmp_path / "run")] == ["unscored", "passed"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('"case"', '"caes"', "Did you mean 'case'"), ('"turn": 2', '"turn": 5', "turn 2"), ("all_lower", "low", "case")],
)
def test_a_broken_dialog_is_named_before_anything_is_played(tmp_path, old, new, cause):
    file = write(tmp_path / "d", (1, "a", [BAN]), (1, "b", [LOWER])) / "dialog_3.jsonl"
    file.write_text(file.read_text().replace(old, new))
    result = cli("run", "--model", FAKE, "--dialogs", file.parent, "--out", tmp_path / "run")
    assert result.code == 2 and "dialog_3.jsonl, line 2" in result.err and cause in result.err
    assert not (tmp_path / "run").exists()


def test_a_change_that_a_typed_message_skips_is_not_checked_later(tmp_path):
    wider = {"id": "forbidden", "args": ["sea", "sky"]}
    folder = write(tmp_path / "d", (1, "a", [LOWER]), (1, "b", [LOWER, BAN]), (1, "also not sky", [LOWER, wider]))
    attrition.run(model=FAKE, dialogs=folder, out=tmp_path / "run")
    attrition.fork(tmp_path / "run", session=3, turn=2, message="Again.", out=tmp_path / "fork")
    assert [[rule.id for rule in turn.instruction.rules] for turn in turns_of(tmp_path / "fork")] == [["case"]] * 3
