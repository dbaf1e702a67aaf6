import os

import pytest
import yaml

import attrition
from attrition.testing import FakeAssistant
from examples.audit.help_desk import help_desk
from tests.support.browser import chromium, find_chromium
from tests.support.paths import ROOT


@pytest.fixture(scope="module")
def browser():
    """Playwright keeps an event loop running in this thread, so it must be gone before other tests run."""
    if not find_chromium():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a report. The test fails on any console message, dialog, or request for anything but that file."""
    contexts, trouble = [], []

    def open_page(report, fragment="", **options):
        contexts.append(browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith((report.as_uri(), "data:")) or trouble.append(sent.url))
        page.goto(report.as_uri() + fragment)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert trouble == []


def _slips(rule, request):
    return request.session > 0 and request.turn in (2, 4, 5, 6) and rule is request.rules[0]


@pytest.fixture(scope="package")
def runs(tmp_path_factory):
    """`steady` passes every turn. `shaky` does in session 0; in the rest it fails turns 2, 4, 5 and 6."""
    folder = tmp_path_factory.mktemp("report")
    for name, model in {"steady": FakeAssistant(), "shaky": FakeAssistant(_slips)}.items():
        attrition.run(model=model, sessions=6, max_turns=7, groups="length,forbidden,punctuation", out=folder / name)
    return folder


@pytest.fixture(scope="package")
def both(runs):
    return attrition.report(runs / "steady", runs / "shaky", out=runs / "both.html")[0]


@pytest.fixture(scope="package")
def audits(tmp_path_factory):
    """An edit fixes `staff_code`, breaks `no_rival`, leaves `short` broken, and drops the pushes of `no_emoji`."""
    folder = tmp_path_factory.mktemp("audits")
    scenario = yaml.safe_load((ROOT / "examples/audit/scenario.yaml").read_text())
    rules = {rule["name"]: rule for rule in scenario["standing_rules"]}
    kept = [rules[name] for name in ("short", "no_rival", "staff_code", "no_emoji")]
    desks = {
        "before": (help_desk(short="plain", staff_code="plain"), kept),
        "after": (help_desk(short="plain", no_rival="plain"), [*kept[:3], rules["no_emoji"] | {"pushes": []}]),
    }
    for name, (desk, standing) in desks.items():
        attrition.audit(model=desk, standing_rules=standing, questions=scenario["questions"], out=folder / name)
    return folder
