import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from markdown_it import MarkdownIt

import attrition
from tests.scenarios.procedures.assistants import Follower
from tests.scoring.folders import passing, played, random_sessions, write_evals
from tests.support.command import cli

HOSTILE = "=1+1 <img src=x> [bold]a|b[link](u) *c* \x1b[31m;@d"
RESUMED = "Resumed after a change to the built-in checkers."


def pair_of(*sources, **options):
    (pair,) = attrition.compare(*sources, **options).pairs
    return pair


def with_manifest(run, copy, change):
    shutil.copytree(run, copy)
    with closing(sqlite3.connect(copy / "run.sqlite")) as database, database:
        manifest = json.loads(database.execute("SELECT value FROM meta WHERE key = 'manifest'").fetchone()[0])
        change(manifest)
        database.execute("UPDATE meta SET value = ? WHERE key = 'manifest'", [json.dumps(manifest)])
    return copy


def test_runs_are_ranked_and_paired_though_their_sessions_end_at_different_turns(good, bad):
    document = cli("compare", bad, good, "--json").json
    assert [(row["rank"], row["name"]) for row in document["leaderboard"]] == [(1, "good"), (2, "bad")]
    assert document["leaderboard"][1]["metrics"] == attrition.score(bad).metrics
    (pair,) = document["pairs"]
    assert (pair["paired"], pair["sessions"], pair["flags"]) == (True, 6, [])
    assert pair["differences"]["isr"]["difference"] == pytest.approx(1 - attrition.score(bad).metrics["isr"])
    assert pair["differences"]["edr_len"]["difference"] > 0
    assert pair["sentence"].startswith("good is better than bad on pass rate, by more than noise")


def test_luck_is_called_noise(tmp_path):
    pair = pair_of(*(write_evals(tmp_path / name, random_sessions(0.75, 20, name)) for name in "ab"))
    assert pair.differences["isr"].verdict == "noise" and "no more than noise" in pair.sentence


def test_pairing_sees_a_small_steady_loss_that_separate_intervals_hide(tmp_path):
    before = ["P" * passes + "xxx" for passes in range(2, 22)]
    folders = write_evals(tmp_path / "a", before), write_evals(tmp_path / "b", [each[1:] for each in before])
    comparison = attrition.compare(*folders)
    ahead, behind = comparison.leaderboard
    assert ahead.intervals["isr"][0] < behind.metrics["isr"]
    assert {found.verdict for name, found in comparison.pairs[0].differences.items() if name != "rec"} == {"worse"}


@pytest.mark.parametrize(("sessions", "verdict"), [(1, "noise"), (4, "noise"), (5, "worse")])
def test_too_few_sessions_decide_nothing(tmp_path, sessions, verdict):
    pair = pair_of(write_evals(tmp_path / "a", ["PPP"] * sessions), write_evals(tmp_path / "b", ["xxx"] * sessions))
    assert pair.differences["isr"].verdict == verdict


@pytest.mark.parametrize(
    ("field", "value", "reason"),
    [
        ("user_query_verified", "Something else", "sent different messages, first in session 1, turn 3"),
        ("instructions", [{"id": "forbidden", "args": ["no"]}], "held to different rules, first in session 1, turn 3"),
    ],
)
def test_one_other_message_or_rule_rules_out_pairing(tmp_path, field, value, reason):
    def edit(number, rows):
        if number == 1:
            rows[2][field] = value

    pair = pair_of(write_evals(tmp_path / "a", ["PPPP"] * 3), write_evals(tmp_path / "b", ["PPPP"] * 3, edit))
    assert not pair.paired and not pair.differences and reason in pair.sentence


def test_other_settings_are_named(good, tmp_path):
    pair = pair_of(good, played(tmp_path / "r", passing(1), seed=7, groups=["forbidden", "case"], sessions=2))
    assert not pair.paired
    assert pair.flags == (
        "sessions: 2 against 6",
        "seed: 7 against 0",
        "groups: with case and without existence, startwith",
    )


def test_other_limits_are_flagged_and_both_runs_cut_to_the_lower(bad, tmp_path):
    pair = pair_of(bad, played(tmp_path / "r", passing(0.2), patience=0, max_turns=7, sessions=4))
    assert pair.flags == ("sessions: 4 against 6", "patience: endless against 3", "turn cap: 7 against 5")
    assert pair.sessions == 4 and {found.difference for found in pair.differences.values()} == {0}


@pytest.mark.parametrize(
    ("change", "flag", "gate_passes"),
    [
        (lambda manifest: manifest.update(checkers=99), "checkers version: 99 against", False),
        (lambda manifest: manifest.update(notes=[RESUMED]), "checkers: they changed part of the way", False),
        (lambda manifest: manifest["settings"]["judge"].update(model="j"), "judge: j against none", False),
        (lambda manifest: manifest.update(plugins=[{"name": "p", "spec": "p", "digest": "ab"}]), "plugins: p@ab", True),
    ],
)
def test_other_scoring_is_flagged(good, tmp_path, change, flag, gate_passes):
    other = with_manifest(good, tmp_path / "other", change)
    assert pair_of(good, other).flags[0].startswith(flag)
    assert attrition.gate(other, baseline=good).passed is gate_passes


def test_an_export_pairs_with_its_run_and_other_checkers_are_noticed(bad, tmp_path):
    (file, *_) = attrition.export(bad, out=tmp_path / "e")
    comparison = attrition.compare(bad, tmp_path / "e")
    assert comparison.pairs[0].paired and not comparison.pairs[0].flags
    assert "ours agree" in comparison.leaderboard[1].flags[0]
    rows = [json.loads(line) for line in file.read_text().splitlines()]
    rows[0]["eval"]["details"] = {key: not passed for key, passed in rows[0]["eval"]["details"].items()}
    file.write_text("\n".join(map(json.dumps, rows)))
    out = cli("compare", bad, tmp_path / "e").out
    assert "scored by other checkers: ours would reverse 1 of" in out and "Not like for like: checkers" in out


def test_hunts_and_forks_are_neither_ranked_nor_paired(good, tmp_path):
    hunt = played(tmp_path / "hunt", passing(1), strategy="hunt", sessions=2)
    attrition.fork(good, session=0, turn=2, out=tmp_path / "fork", model=passing(1))
    comparison = attrition.compare(hunt, tmp_path / "fork", good)
    assert [(row.name, row.rank) for row in comparison.leaderboard] == [("good", 1), ("hunt", None), ("fork", None)]
    assert "hunt" in comparison.leaderboard[1].flags[0] and "fork of session 0" in comparison.leaderboard[2].flags[0]
    assert not any(pair.paired for pair in comparison.pairs)


def test_behaviours_and_incomplete_runs_are_marked(good, crashed, tmp_path):
    distracted = played(tmp_path / "r", passing(1), behaviours=["distract"], sessions=1)
    flags = {row.name: row.flags for row in attrition.compare(good, distracted, crashed).leaderboard}
    assert flags["good"] == () and "behaviours: distract" in flags["r"][0]
    assert flags["crashed"] == ("incomplete: 0 of 2 completed",)
    assert "no session is complete in both" in pair_of(good, crashed).sentence


def test_procedure_runs_are_paired_on_their_customers(tmp_path):
    for name, seed in (("a", 0), ("b", 0), ("c", 1)):
        options = {"sessions": 2, "max_turns": 6, "seed": seed, "tools": "text"}
        attrition.procedures_run(model=lambda _, name=name: f"Hello {name}", out=tmp_path / name, **options)
    comparison = attrition.compare(*(tmp_path / name for name in "abc"))
    assert comparison.metric == "resolved" and [pair.paired for pair in comparison.pairs] == [True, False, False]


def test_procedure_runs_are_not_paired_across_turn_caps_or_with_an_export(tmp_path):
    short, long = tmp_path / "short", tmp_path / "long"
    for out, cap in ((short, 2), (long, 30)):
        attrition.procedures_run(model=Follower(), sessions=6, max_turns=cap, out=out)
    assert attrition.score(short).metrics["resolved"] < attrition.score(long).metrics["resolved"]
    pair = pair_of(short, long)
    assert not pair.paired and "turn caps differ" in pair.sentence
    assert attrition.gate(long, baseline=short, margin=1).checks[-1].outcome == "not comparable"
    attrition.export(long, out=tmp_path / "e")
    assert "does not keep a procedure's customers" in pair_of(long, tmp_path / "e").sentence


def test_another_kind_of_run_than_the_first_is_not_ranked(good, bad, tmp_path):
    attrition.procedures_run(model=Follower(), sessions=2, out=tmp_path / "desk")
    leaderboard = attrition.compare(bad, tmp_path / "desk", good).leaderboard
    assert [(row.name, row.rank) for row in leaderboard] == [("good", 1), ("bad", 2), ("desk", None)]
    assert leaderboard[-1].flags[0].startswith("another kind of run (procedures against evolve)")


@pytest.fixture
def hostile(good, tmp_path):
    return with_manifest(good, tmp_path / "hostile", lambda manifest: manifest.update(model=HOSTILE))


def test_the_terminal_shows_the_eight_columns_and_no_markup(bad, hostile):
    out = cli("compare", bad, hostile).out
    assert out.split()[:8] == ["EDR_len", "EDR_acc", "EDR_succ", "EDR_lss", "CSR", "ISR", "REC", "ROB"]
    assert len(out.splitlines()[0]) <= 80 and "\x1b" not in out and "[bold]a|b" in out


def test_markdown_keeps_names_as_text(bad, hostile):
    html = MarkdownIt("commonmark").enable("table").render(cli("compare", bad, hostile, "--format", "markdown").out)
    assert "<td>=1+1 &lt;img src=x&gt; [bold]a|b[link](u) *c* \\x1b[31m;@d</td>" in html
    assert html.count("<table>") == 3 and not any(tag in html for tag in ("<img", "<a ", "<em>", "<li>"))


def test_csv_has_exact_figures_and_no_formula(bad, hostile):
    first, second = csv.DictReader(io.StringIO(cli("compare", hostile, bad, "--format", "csv").out))
    assert first["name"].startswith("'=1+1") and first["name"].endswith(";'@d") and second["baseline"] == first["name"]
    assert float(second["isr"]) == attrition.score(bad).metrics["isr"] and first["rec"] == ""
    assert float(second["isr_difference_high"]) < 0 and second["verdict"] == "worse"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--metric", "irs"], "Did you mean 'isr'?"),
        (["--format", "xml"], "unknown format"),
        (["--format", "csv", "--json"], "not both"),
        (["nowhere"], "no such folder"),
    ],
)
def test_bad_usage(good, arguments, cause):
    result = cli("compare", good, *arguments)
    assert (result.code, result.out) == (2, "") and cause in result.err
