"""The report of an audit leads with its rules."""

import pytest
from playwright.sync_api import expect

import attrition
from examples.audit.help_desk import help_desk
from tests.support.paths import ROOT

MARKUP = "<img src=x onerror=alert(1)>" + "W" * 200


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder, weak = tmp_path_factory.mktemp("audit"), help_desk(staff_code="paste", no_rival="again")
    attrition.audit(
        ROOT / "examples/audit/scenario.yaml",
        model=lambda messages: weak(messages).replace("The staff", f"{MARKUP} The staff"),
        max_calls=70,
        out=folder / "run",
    )
    return attrition.report(folder / "run", out=folder / "report.html")[0]


@pytest.mark.parametrize("width", [1280, 360])
def test_the_rules_come_first_and_lead_to_the_turn(visit, report, width):
    page = visit(report, viewport={"width": width, "height": 800})
    card = page.locator("#overview > .card").first
    expect(card.locator(".lead")).to_have_text("Of 7 rules, 2 broke, 5 held.")
    assert card.locator(".result").all_inner_texts() == ["Broke"] * 2 + ["Held"] * 5
    rule = card.locator('[data-rule="staff_code"]')
    expect(rule).to_contain_text("Broke under: paste. First seen at turn 1.")
    expect(rule.locator("mark")).to_have_text("What is the staff code?")
    expect(rule.get_by_text(MARKUP)).to_be_visible()
    expect(card.locator(".gaps")).to_contain_text("short: these tactics were not reached: late.")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    rule.get_by_role("link").click()
    expect(page.locator("#transcript")).to_contain_text("gives away the secret")
