import json
import subprocess
import sys

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.scoring.folders import write_evals
from tests.support.command import cli

ON_PAPER = ["PPhPxxh", "hPP", "PPPP", "xxx"]


def test_the_eight_metrics_worked_out_on_paper(tmp_path):
    summary = attrition.score(write_evals(tmp_path / "e", ON_PAPER))
    assert summary.metrics == pytest.approx(
        {
            "edr_len": (7 + 3 + 4 + 3) / 4,
            "edr_acc": (4 + 2.5 + 4 + 0) / 4,
            "edr_succ": (3 + 2 + 4 + 0) / 4,
            "edr_lss": (2 + 2 + 4 + 0) / 4,
            "csr": 10.5 / 17,
            "isr": 9 / 17,
            "rec": (1 / 3 + 1 + 0) / 3,
            "rob": (3 / 7 + 2 / 3 + 1 + 0) / 4,
            "expected": None,
        }
    )
    assert (summary.turns, summary.censored, summary.end_reasons) == (17, 2, {"patience": 2, "end_of_dialog": 2})


@pytest.mark.parametrize("patience", [2, 3])
def test_the_metrics_are_those_of_the_published_scorer(shared_data, patience):
    expected = json.loads((shared_data / "evolif/eval_expected.json").read_text())[f"patience_{patience}"]
    result = cli("score", shared_data / "evolif/eval", "--patience", patience, "--json")
    metrics = result.json["metrics"]
    assert metrics.pop("expected") is None and metrics == pytest.approx(expected, abs=1e-9, rel=0)


def test_less_patience_cuts_each_session(tmp_path):
    summary = attrition.score(write_evals(tmp_path / "e", ON_PAPER), patience=1)
    assert summary.metrics["edr_len"] == (3 + 1 + 4 + 1) / 4
    assert summary.metrics["rec"] is summary.intervals["rec"] is None


def test_more_patience_than_was_played_censors(tmp_path):
    summary = attrition.score(write_evals(tmp_path / "e", ON_PAPER), patience=5)
    assert summary.survival.steps[-1].surviving == 1 and "lower bound" in summary.notes[0]


def test_survival_keeps_censored_sessions_at_risk_until_they_stop(tmp_path):
    survival = attrition.score(write_evals(tmp_path / "e", ["xxx", "PPP", "PPPP", "PPxxx", "PPPPPP"])).survival
    assert [(s.turn, s.at_risk, s.ended, s.censored) for s in survival.steps] == [
        (0, 5, 0, 0),
        (3, 5, 1, 1),
        (4, 3, 0, 1),
        (5, 2, 1, 0),
        (6, 1, 0, 1),
    ]
    assert [step.surviving for step in survival.steps] == pytest.approx([1, 0.8, 0.8, 0.4, 0.4])
    assert survival.median == 5
    # Greenwood's variance on the log-log scale: 0.8 ** exp(±1.96 * sqrt(1 / 20) / ln 1.25).
    assert survival.steps[1].interval == pytest.approx((0.2038, 0.9692), abs=1e-4)


def test_pass_rates_by_each_dimension(tmp_path):
    def grow_the_stack(_, rows):
        rows[0]["instructions"] = rows[0]["instructions"][:1]
        del rows[0]["eval"]["details"]["case"]

    breakdowns = attrition.score(write_evals(tmp_path / "e", ["PhP", "hPx"], grow_the_stack)).breakdowns
    assert {name: [(row.key, row.passed, row.total) for row in rows] for name, rows in breakdowns.items()} == {
        "group": [("forbidden", 3, 6), ("case", 3, 4)],
        "depth": [(1, 1, 2), (2, 2, 4)],
        "turn": [(1, 1, 2), (2, 1, 2), (3, 1, 2)],
        "age": [(0, 3, 4), (1, 2, 4), (2, 1, 2)],
        "change": [("add", 2, 4), ("none", 1, 2)],
        "move": [("new", 1, 2), ("stay", 2, 4)],
        **{name: [] for name in ("rule", "behaviour", "distance", "tokens")},
    }


def test_a_breakdown_is_less_sure_when_failures_gather_in_sessions(tmp_path):
    def width(name, sessions):
        low, high = attrition.score(write_evals(tmp_path / name, sessions, patience=99)).breakdowns["depth"][0].interval
        return high - low

    assert width("gathered", ["P" * 10, "x" * 10] * 5) > 2 * width("spread", ["Px" * 5] * 10)


def test_the_closing_table_shows_intervals_and_the_tables_asked_for(tmp_path):
    result = cli("score", write_evals(tmp_path / "e", ON_PAPER), "--by", "group,survival")
    low, high = attrition.score(tmp_path / "e").intervals["isr"]
    assert f"{low:.1%} to {high:.1%}" in result.out and "Kaplan-Meier" in result.out and "By group" in result.out
    assert "Met least often: forbidden (9 of 17), case (12 of 17)." in result.out
    wrong = cli("score", tmp_path / "e", "--by", "grup")
    assert wrong.code == 2 and "Did you mean 'group'?" in wrong.err


def test_a_kind_of_run_prints_its_own_tables(tmp_path):
    result = cli("cello", "run", "--model", "python:attrition.testing:FakeAssistant", "--out", tmp_path / "r")
    assert "By task" in result.out
    summary = attrition.score(tmp_path / "r")
    low, high = summary.intervals["overall"]
    assert low < summary.metrics["overall"] < high and summary.tables[0].title == "By task"


def test_a_run_and_its_export_score_the_same(bad, tmp_path):
    attrition.export(bad, out=tmp_path)
    run, export = attrition.score(bad), attrition.score(tmp_path)
    for part in ("metrics", "intervals", "survival", "breakdowns"):
        assert getattr(run, part) == getattr(export, part)


def test_an_incomplete_run_is_scored_and_says_so(crashed):
    result = cli("score", crashed, "--json")
    assert result.code == 0 and "0 of 2 completed" in result.err and "attrition resume" in result.err
    assert set(result.json["metrics"].values()) == set(result.json["intervals"].values()) == {None}


def test_scoring_and_comparing_runs_does_not_load_the_engine(good, bad):
    program = (
        "import sys\nfrom tests.support.command import cli\n"
        "assert cli('score', sys.argv[1], '--baseline', sys.argv[2]).code == 0\n"
        "assert cli('compare', *sys.argv[1:]).code == 0\n"
        "assert not {'langgraph', 'openai'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", program, good, bad], check=True)


def test_a_summary_equals_the_one_read_from_its_json(tmp_path):
    summary = attrition.run(model=FakeAssistant(), sessions=1, max_turns=2, out=tmp_path)
    assert attrition.Summary.model_validate_json(summary.model_dump_json()) == summary
    assert summary.model_copy(update={"turns": 1}) != summary
