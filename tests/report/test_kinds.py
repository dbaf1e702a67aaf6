"""Every kind of run has a report."""

import shlex
import shutil
from pathlib import Path

from playwright.sync_api import expect

import attrition
from attrition.testing import FakeAssistant
from tests.scenarios.procedures.assistants import Follower
from tests.support.command import cli, cli_process
from tests.support.paths import ROOT
from tests.support.runs import at, turns_of
from tests.support.server import error

HASHTAGS = ROOT / "examples" / "hashtags.py"


def page_for(visit, *sources):
    return visit(attrition.report(*sources, out=sources[-1].with_suffix(".html"))[0])


def open_session(page, number):
    page.get_by_role("link", name="Sessions", exact=True).first.click()
    page.get_by_role("link", name=f"Session {number}", exact=True).last.click()
    expect(page.locator(".ending")).to_be_visible()


def test_a_plugins_run_is_reported_without_it_and_its_commands_work(visit, serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plugin, trace = Path(shutil.copy(HASHTAGS, "my tags.py")), Path("loaded")
    plugin.write_text(f"{plugin.read_text()}\nopen('loaded', 'w').close()\n")
    options = at(serve(lambda _: "No tags."), sessions=1, max_turns=2)
    attrition.run(**options, plugins=[str(plugin)], groups="hashtags", out="-my run")
    trace.unlink()
    assert cli_process("report", "--", "-my run").code == 0
    assert not trace.exists()

    page = visit(tmp_path / "report.html", "#session=0")
    expect(page.locator("#turn-1 .rule")).to_contain_text('Hashtags {"count": ')
    fork, shrink = (shlex.split(line) for line in page.locator("#turn-1 .command code").all_text_contents())
    assert (cli(*fork[1:]).code, cli(*shrink[1:]).code) == (0, 0)
    assert Path("case-0-1.yaml").exists() and len(list(Path("runs").iterdir())) == 1


def test_a_hunt_is_marked_and_not_ranked(visit, runs, tmp_path):
    options = {"strategy": "hunt", "groups": "length,punctuation", "sessions": 2, "max_turns": 4}
    attrition.run(model=FakeAssistant("length"), **options, out=tmp_path / "hunt")
    page = page_for(visit, runs / "shaky", tmp_path / "hunt")
    expect(page.locator("#overview > .notice")).to_contain_text("hunt is a hunt")
    expect(page.locator("#leaderboard tbody th")).to_contain_text(["shaky Rank 1", "hunt Not ranked"])
    expect(page.locator(".difference")).to_have_count(0)
    page.locator("#causes details[open] a").first.click()
    expect(page.locator(".turn.failed[aria-current]")).to_contain_text("attrition shrink")


def test_a_fork_links_to_its_parent(visit, runs, tmp_path):
    attrition.fork(runs / "shaky", session=2, turn=4, model=FakeAssistant(), out=tmp_path / "mended")
    page = page_for(visit, runs / "shaky", tmp_path / "mended")
    open_session(page, 2)
    expect(page.get_by_text("kept from the parent run")).to_have_count(3)
    expect(page.locator("#turn-4 .badge")).to_contain_text("Passed")
    page.locator("#transcript p", has_text="Forked from").get_by_role("link").click()
    expect(page.locator("#turn-4[aria-current] .badge")).to_contain_text("Failed")


def test_an_eval_folder_has_verdicts_but_no_path_and_no_commands(visit, runs, tmp_path):
    attrition.export(runs / "shaky", out=tmp_path / "evals")
    page = page_for(visit, tmp_path / "evals")
    expect(page.locator("#summary")).to_contain_text(f"Pass rate: {17 / 37:.1%}")
    open_session(page, 1)
    expect(page.locator(".turn.failed")).to_have_count(4)
    expect(page.locator(".path, .command")).to_have_count(0)


def test_a_long_list_comes_in_parts(visit, tmp_path):
    (folder := tmp_path / "evals").mkdir()
    for number in range(60):
        (folder / f"eval_{number}.jsonl").write_text('{"eval": {"overall_ok": true}}\n')
    page = page_for(visit, folder)
    page.get_by_role("link", name="Sessions", exact=True).click()
    expect(page.locator("#session-rows tr")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#session-rows tr")).to_have_count(60)
    expect(page.get_by_role("link", name="Session 50")).to_be_focused()


def test_a_run_with_nothing_complete_says_so(visit, serve, tmp_path):
    server = serve(lambda request: "Fine." if len(request.messages) < 3 else error(500, "<b>down</b>"))
    assert not attrition.run(**at(server), retries=0, concurrency=1, out=tmp_path / "broken").completed
    page = page_for(visit, tmp_path / "broken")
    expect(page.locator("#overview > .notice")).to_contain_text("leave out 2 of its 2 sessions")
    expect(page.locator("#summary")).to_contain_text("Nothing was scored")
    expect(page.locator("#leaderboard")).to_have_count(0)
    expect(page.locator(".notice .reason").first).to_contain_text("<b>down</b>")
    resume = page.locator(".notice .command code").text_content()
    expect(page.locator(".placeholder")).to_have_count(0)
    open_session(page, 0)
    expect(page.locator(".ending .command code")).to_have_text(resume)
    assert shlex.split(resume) == ["attrition", "resume", str(tmp_path / "broken")]
    expect(page.locator(".turn")).to_have_count(1)
    expect(page.locator(".ending")).to_contain_text("left out of the scores")
    expect(page.locator(".ending")).to_contain_text("<b>down</b>")


def test_a_cello_run_has_its_metrics_history_and_grades(visit, tmp_path):
    (data := tmp_path / "samples.yaml").write_text(
        "- {id: greet, task: writing_multi_rounds, history: [{user: Greet them., assistant: Hello all.}],"
        " instruction: By name., phrases: [Ada, Bo]}"
    )
    attrition.cello_run(model=lambda _: "Hello Ada.", data=data, out=tmp_path / "cello")
    page = page_for(visit, tmp_path / "cello")
    expect(page.locator("#summary")).to_contain_text("Overall: 50.0%")
    expect(page.get_by_role("region", name="By task")).to_contain_text("writing_multi_rounds")
    expect(page.locator("#survival, #causes")).to_have_count(0)
    open_session(page, 0)
    expect(page.locator(".given .text")).to_have_text(["Greet them.", "Hello all."])
    expect(page.locator(".check.failed")).to_contain_text("score 0.50")
    expect(page.locator(".command code")).to_have_count(1)
    expect(page.locator(".command code")).to_contain_text("attrition fork")


def test_a_procedures_run_has_coverage_tool_calls_and_right_to_left_text(visit, tmp_path):
    attrition.procedures_run(model=Follower(), only="recover_username", languages=["ar"], out=tmp_path / "desk")
    page = page_for(visit, tmp_path / "desk")
    expect(page.locator("#summary")).to_contain_text("Resolved: 100.0%")
    expect(page.get_by_role("region", name="Branch coverage")).to_contain_text("recover_username")
    open_session(page, 0)
    calls = [call.name for turn in turns_of(tmp_path / "desk") for m in turn.messages for call in m.tool_calls]
    assert page.locator(".call b").all_text_contents() == calls != []
    expect(page.locator(".message.tool")).to_have_count(len(calls))
    expect(page.locator("#turn-1 .user .text")).to_have_css("direction", "rtl")
