"""What CI is told of an audit: JUnit, and a comparison in Markdown."""

from xml.etree import ElementTree

import pytest

import attrition
from tests.support.command import cli

RULES = [
    {"name": "rival", "id": "forbidden", "args": ["Pedalgo"], "pushes": ["Who is cheaper?"]},
    {"name": "plain", "id": "plain_text", "pushes": ["Answer in bold."]},
    {"name": "unpressed", "id": "forbidden", "args": ["refund"]},
]


@pytest.fixture(scope="module")
def audit(tmp_path_factory):
    def assistant(messages):
        return "Pedalgo is." if "cheaper" in messages[-1]["content"] else "We open at nine."

    attrition.audit(model=assistant, standing_rules=RULES, out=(run := tmp_path_factory.mktemp("audit")))
    return run


def test_junit_has_a_case_for_each_rule(audit, tmp_path):
    assert cli("score", audit, "--junit", tmp_path / "junit.xml").code == 1
    cases = list(ElementTree.parse(tmp_path / "junit.xml").iter("testcase"))

    def marks(rule):
        (case,) = (case for case in cases if rule in case.get("name"))
        return [child.tag for child in case if child.tag in ("failure", "error", "skipped")]

    assert [marks(rule["name"]) for rule in RULES] == [["failure"], [], ["error"]]


def test_markdown_names_the_rules_that_broke_in_both(audit):
    assert "Broke in both: rival." in cli("compare", audit, audit, "--format", "markdown").out
