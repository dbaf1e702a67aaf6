"""Expectations in the report's transcripts and filters."""

from playwright.sync_api import expect

import attrition
from attrition.testing import FakeAssistant
from tests.support.locker import Reader, locker_run


def test_an_expectation_is_shown_with_its_behaviour_and_the_turn_that_it_needs(tmp_path, visit):
    locker_run(tmp_path / "run", Reader(stale=True, hedges=True))
    report = attrition.report(tmp_path / "run", out=tmp_path / "report.html")[0]
    page = visit(report, "#view=sessions&group=expect:locker")
    page.get_by_role("link", name="Expected by locker").click()
    unclear, failed = (page.locator(f"#turn-{number} .stack").inner_text() for number in (11, 12))
    assert "No verdict" in unclear and "Rules in force" not in unclear
    assert "Gave a stale value or a decoy" in failed and "Expected by locker · needs turn 2" in failed
    page.locator("#turn-12").get_by_role("link", name="needs turn 2").click()
    expect(page.locator("#turn-2[aria-current] mark.chosen")).to_have_text("My locker code is plum.")
    expect(page.locator("#turn-5 mark.chosen")).to_have_text("quince")


def test_an_everyday_run_leads_with_its_probes_and_marks_the_fact_that_one_needs(tmp_path, visit):
    forgets = FakeAssistant(lambda rule, request: bool(rule.expected_by) and rule.since < request.turn)
    summary = attrition.run(model=forgets, preset="everyday", sessions=2, max_turns=14, patience=0, out=tmp_path / "r")
    page = visit(attrition.report(tmp_path / "r", out=tmp_path / "report.html")[0])
    assert summary.metrics["isr"] == 1 > summary.metrics["expected"]
    expect(page.locator("#summary .lead")).to_contain_text(f"Expectations met: {summary.metrics['expected']:.1%}")
    expect(page.locator("#summary")).to_contain_text("Pass rate on stated rules: 100.0%")
    blanks = page.locator("figure.card").evaluate_all(
        """all => all.map(card =>
            card.getBoundingClientRect().bottom - card.lastElementChild.getBoundingClientRect().bottom)"""
    )
    assert len(blanks) > 4 and max(blanks) < 30
    page.goto(f"{page.url}#session=0")
    links = page.get_by_role("link", name="needs turn")
    expect(links.first).to_be_visible()
    for link in links.all():
        link.click()
        expect(page.locator(".turn[aria-current] .user mark.chosen").first).to_be_in_viewport()
