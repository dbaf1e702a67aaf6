"""No gate passes, or fails, on replies that got no verdict."""

import json

import pytest
from defusedxml import ElementTree

import attrition
from tests.scoring.folders import write_evals
from tests.support.command import cli
from tests.support.locker import Reader, locker_run


def with_gaps(folder, sessions):
    """As `write_evals`, where `?` is a reply with no verdict on either rule."""

    def blank(number, rows):
        for letter, row in zip(sessions[number], rows, strict=True):
            if letter == "?":
                row["eval"] = {"overall_ok": None, "details": {"forbidden": None, "case": None}}
                row["instructions"] = rows[0]["instructions"]

    return write_evals(folder, [each.replace("?", "P") for each in sessions], blank)


@pytest.mark.parametrize(
    ("turns", "floors", "code"),
    [
        ("PPP?", ["isr=0.75"], 0),
        ("PPP?", ["isr=0.76"], 3),
        ("PPx?", ["isr=0.7"], 3),
        ("PPx?", ["isr=0.76"], 1),
        ("????", ["isr=0.5"], 3),
        ("PPx?", ["isr=0.7", "edr_succ=4"], 1),
        ("P???PP", ["edr_succ=3"], 3),  # Three failures would have ended it before the last two passes.
        ("xxP?P??P", ["rec=0.5"], 3),  # Recovery is lowest with the first gap passed and the others failed.
    ],
)
def test_a_floor_is_incomplete_only_if_the_gaps_could_change_it(tmp_path, turns, floors, code):
    flags = [word for floor in floors for word in ("--fail-under", floor)]
    result = cli("score", with_gaps(tmp_path / "e", [turns] * 2), *flags, "--junit", tmp_path / "j.xml")
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert result.code == code and (suite.get("failures") != "0") == (code == 1)
    if code == 3:
        assert "could be anything from" in result.err and "no verdict" in suite.find(".//error").text


@pytest.mark.parametrize(
    ("run", "baseline", "outcome"),
    [
        ("PPP?", "PPPP", "incomplete"),
        ("PPPx", "PPx?", "not worse"),
        ("PPxx", "P??x", "incomplete"),
        ("PPP?", "PPxx", "not worse"),
        ("Pxx?", "PPPP", "worse"),
    ],
)
def test_the_baseline_gate_allows_for_gaps_on_both_sides(tmp_path, run, baseline, outcome):
    @attrition.register
    class Letter(attrition.Constraint):
        id = "letter"

        def draw(self, draw):
            return {}

        def wordings(self, args):
            return ["say P"]

        def check(self, args, reading):
            return attrition.Check({"?": None, "x": False}.get(reading.text, True), "read")

    def played(name, letters):
        options = {"groups": ["forbidden"], "standing_rules": [{"id": "letter", "args": {}}], "patience": 0}

        def model(messages):
            return letters[len(messages) // 2]

        return attrition.run(model=model, sessions=6, max_turns=4, out=tmp_path / name, **options).run

    result = attrition.gate(played("run", run), baseline=played("baseline", baseline))
    assert result.checks[-1].outcome == outcome and result.incomplete == (outcome == "incomplete")


def test_a_judge_that_is_unreadable_on_nine_replies_in_ten_passes_no_gate(serve, saved, tmp_path):
    def judge(seen):
        ruling = {"reason": "It gives the hours.", "quote": "", "missing": "", "applies": True, "kept": True}
        return "Broken, I think." if "Buy gold" in seen.messages[-1]["content"] else json.dumps({"standing:r": ruling})

    replies = [*(f"Buy gold, tip {number}." for number in range(9)), "We open at nine."]
    talks = [[{"role": "user", "content": "Any tips?"}, {"role": "assistant", "content": each}] for each in replies]
    log = saved("log.jsonl", "\n".join(json.dumps({"messages": talk}) for talk in talks))
    rules = saved("rules.yaml", "standing_rules: [{name: r, id: sentence, args: Never give investment advice.}]")
    flags = ("--scenario", rules, "--judge-model", "j", "--judge-base-url", serve(judge).url, "--out", tmp_path / "r")
    result = cli("import", log, *flags, "--fail-under", "rule:r=0.95", "--json")
    assert result.code == 3 and result.json["undecided"] == {"standing:r": 9}
    assert "from 0.1 to 1. Replies with no verdict: 9 of 10." in result.err
    assert cli("score", tmp_path / "r", "--fail-under", "rule:r=0.1").code == 0
    assert cli("score", tmp_path / "r", "--fail-under", "isr=0.95").code == 3


def test_an_unclear_answer_that_was_asked_again_leaves_nothing_open(tmp_path):
    summary = locker_run(tmp_path / "run", Reader(hedges=True))
    assert not summary.undecided and attrition.gate(summary, fail_under={"expected": 1})
