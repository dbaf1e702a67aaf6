"""Expectations in generated dialogs and in exported evals."""

import json

import pytest

import attrition
from attrition import InputError
from tests.support.locker import CODE, Reader, locker, locker_run

DRAWN = ("behaviours", "sessions", "max_turns", "groups")


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def generated(folder, aside=True):
    options = locker(aside=aside)
    (path,) = attrition.generate(out=folder / "dialogs", **{name: options[name] for name in DRAWN})
    return path


@pytest.mark.parametrize("aside", [True, False])
def test_generated_expectations_are_met_by_the_witness_and_scored_when_played(tmp_path, aside):
    lines = lines_of(generated(tmp_path, aside))
    assert [line["expect"] for line in lines] == [[]] * 10 + [[{"id": "answer", "args": CODE.args, "since": 2}], []]
    assert all(verdict.passed for verdict in attrition.check(lines[10]["expect"], lines[10]["witness"]))
    played = attrition.run(dialogs=tmp_path / "dialogs", model=Reader(stale=True), out=tmp_path / "stale", patience=0)
    assert played.metrics == locker_run(tmp_path / "live", Reader(stale=True), aside=aside).metrics
    assert played.metrics["expected"] == 0
    (failure,) = attrition.diagnose(tmp_path / "stale").failures
    assert failure.key == "expect:locker:answer"
    case, once = tmp_path / "case.yaml", {"tries": 1}
    attrition.shrink(tmp_path / "stale", session=0, turn=11, out=case, model=Reader(stale=True), **once)
    assert attrition.verify(case, model=Reader(), **once).still_failing == 0


def test_dialogs_that_expect_nothing_have_no_such_field(tmp_path):
    (path,) = attrition.generate(out=tmp_path, sessions=1, max_turns=2)
    assert not any("expect" in line for line in lines_of(path))


def test_an_expectation_that_needs_a_later_turn_is_named_by_its_line(tmp_path):
    path = generated(tmp_path)
    path.write_text(path.read_text().replace('"since": 2', '"since": 12'))
    with pytest.raises(InputError, match=r"dialog_0.jsonl.*11.*turn 12"):
        attrition.run(dialogs=path.parent, model=Reader(), out=tmp_path / "run")


def test_a_typed_message_cancels_the_expectations_that_may_rest_on_what_it_replaced(tmp_path):
    attrition.run(dialogs=generated(tmp_path).parent, model=Reader(), out=tmp_path / "run", patience=0)
    forked = attrition.fork(
        tmp_path / "run", session=0, turn=5, message="Go on.", model=Reader(), out=tmp_path / "fork"
    )
    assert forked.metrics["expected"] is None


@pytest.mark.parametrize("aside", [True, False])
def test_an_export_keeps_expectations_from_evolifs_scorer_and_scores_the_same(tmp_path, aside):
    summary = locker_run(tmp_path / "run", Reader(stale=True, hedges=True), aside=aside)
    (path,) = attrition.export(tmp_path / "run", out=tmp_path / "evals")
    lines = lines_of(path)
    assert all(line["eval"]["overall_ok"] for line in lines)
    assert "answer" not in json.dumps([[line["instructions"], line["eval"]["details"]] for line in lines])
    assert attrition.score(path.parent).metrics == summary.metrics and summary.metrics["expected"] == 0
    assert attrition.diagnose(path.parent).failures == attrition.diagnose(tmp_path / "run").failures


@pytest.mark.parametrize("note", ["a short reply", ["short"], True, {"tone": "warm"}])
def test_a_field_named_expect_must_hold_expectations(tmp_path, note):
    line = {"active_topic": 1, "user_query_verified": "Hi.", "instructions": [{"id": "forbidden", "args": ["oil"]}]}
    for stem, more in (("dialog", {}), ("eval", {"eval": {"overall_ok": True}})):
        (tmp_path / stem).mkdir()
        (tmp_path / stem / f"{stem}_0.jsonl").write_text(json.dumps(line | more | {"expect": note}))
    with pytest.raises(attrition.InputError, match=r"line 1.*expect"):
        attrition.run(model=lambda messages: "Hello.", dialogs=tmp_path / "dialog", out=tmp_path / "run")
    with pytest.raises(attrition.InputError, match=r"line 1.*expect"):
        attrition.score(tmp_path / "eval")
