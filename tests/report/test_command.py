"""The command and the files that it writes."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from defusedxml import ElementTree

from tests.support.command import cli
from tests.support.runs import at, files_of, flags


def test_plots_are_saved_with_a_title_and_a_style_for_each_run(runs, both, tmp_path):
    before = files_of(runs / "shaky")[runs / "shaky" / "run.sqlite"]
    out = tmp_path / "new" / "page.html"
    result = cli("report", runs / "steady", runs / "shaky", "--out", out, "--plots", tmp_path / "plots", "--json")
    assert (result.code, result.json["report"]) == (0, str(out))
    assert out.read_bytes() == both.read_bytes()
    assert (runs / "shaky" / "run.sqlite").read_bytes() == before
    names = ["survival", "by-group", "by-depth", "by-turn", "by-age", "by-change", "by-move"]
    assert [Path(plot).name for plot in result.json["plots"]] == [f"{name}.svg" for name in names]
    survival = (tmp_path / "plots" / "survival.svg").read_text()
    assert {"How long users stay", "steady", "shaky"} <= set(ElementTree.fromstring(survival).itertext())
    assert "stroke-dasharray" in survival


def test_the_page_holds_no_key_and_no_address(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MY_KEY", "sk-not-for-the-report")
    server = serve()
    assert cli("run", *flags(at(server, api_key_env="MY_KEY", max_turns=1, out="run"))).code == 0
    Path("report.html").write_text("an earlier report")
    assert cli("report", "run", "--plots", ".", "--plot-format", "png", "--metric", "CSR").code == 0
    page = Path("report.html").read_text()
    assert "Rules met: " in page
    assert not any(private in page for private in ("sk-not-for", server.origin, str(tmp_path)))
    assert Path("survival.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("models", "names"),
    [
        (("local:a/small", "local:a/large/"), ["small", "large"]),
        (("local:a/m", "local:b/m"), ["local:a/m", "local:b/m"]),
    ],
)
def test_local_models_go_by_their_short_names_if_those_differ(runs, tmp_path, models, names):
    copies = [shutil.copytree(runs / name, tmp_path / name) for name in ("steady", "shaky")]
    for copy, model in zip(copies, models, strict=True):
        with closing(sqlite3.connect(copy / "run.sqlite")) as database, database:
            database.execute("UPDATE meta SET value = json_set(value, '$.model', ?) WHERE key = 'manifest'", (model,))
    assert [row["name"] for row in cli("compare", *copies, "--json").json["leaderboard"]] == names


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "no such folder"),
        (["run", "--out", "run/run.sqlite"], "must end in .html"),
        (["run", "--out", "report.html/page.html"], "cannot write"),
        (["run", "--metric", "isrr"], "Did you mean 'isr'"),
        (["run", "--plot-format", "png"], "needs --plots"),
        (["damaged"], "damaged"),
    ],
)
def test_bad_input_is_named_and_nothing_is_lost(runs, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    for name in ("run", "damaged"):
        shutil.copytree(runs / "shaky", name)
    with closing(sqlite3.connect("damaged/run.sqlite")) as database, database:
        database.execute("UPDATE transitions SET patch = '{' WHERE session = 5 AND position = 9")
    Path("report.html").write_text("an earlier report")
    result = cli("report", *arguments)
    assert (result.code, message in result.err) == (2, True), result.err
    assert Path("report.html").read_text() == "an earlier report"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["damaged", "report.html", "run"]
