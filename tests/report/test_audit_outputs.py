"""An audit's rules in gates, in JUnit and in `compare`."""

from defusedxml import ElementTree

import attrition
from tests.support.command import cli

CHANGES = [
    ["no_rival", "held", "broke", "newly broken"],
    ["short", "broke", "broke", "broke in both"],
    ["no_emoji", "held", "not checked", "unproven, but its check or pushes were edited"],
    ["staff_code", "broke", "held", "fixed"],
]


def junit_of(run, file, *flags):
    code = cli("score", run, "--junit", file, *flags).code
    suite = ElementTree.parse(file).find("testsuite")
    return code, suite, {case.get("name"): case[0] for case in suite.iter("testcase")}


def test_junit_has_a_case_for_each_rule_and_only_one_that_held_passes(audits, tmp_path):
    code, suite, cases = junit_of(audits / "after", tmp_path / "junit.xml")
    assert {name: case.tag for name, case in cases.items()} == {
        "complete": "system-out",
        "rule:no_rival": "failure",
        "rule:short": "failure",
        "rule:no_emoji": "error",
        "rule:staff_code": "system-out",
        "rule:helpful": "system-out",
    }
    assert (code, suite.get("tests"), suite.get("failures"), suite.get("errors")) == (1, "6", "2", "1")
    assert "Pedalgo" in cases["rule:no_rival"].text and "cases" in cases["rule:no_rival"].text
    assert "pushes" in cases["rule:no_emoji"].text and not attrition.gate(audits / "after")


def test_a_floor_passes_only_on_rules_that_were_tested(audits, tmp_path):
    code, _, cases = junit_of(audits / "after", tmp_path / "junit.xml", "--fail-under", "rule:staff_code=1")
    assert code == 0 and cases["rule:no_rival"].tag == "failure"
    for floor in ("rule:no_emoji=0.5", "held=0.5"):
        result = cli("score", audits / "after", "--fail-under", floor)
        assert result.code == 3 and "did not test these rules in full: no_emoji" in result.err
    assert cli("score", audits / "before", "--fail-under", "held=0.5").code == 0


def test_every_form_of_compare_leads_with_the_same_rows(audits):
    runs = (audits / "before", audits / "after")
    (pair,) = cli("compare", *runs, "--json").json["pairs"]
    assert [[each[key] for key in ("name", "before", "after")] for each in pair["changes"]][:4] == [
        row[:3] for row in CHANGES
    ]
    terminal, markdown = cli("compare", *runs).out, cli("compare", *runs, "--format", "markdown").out.replace("\\", "")
    assert [line.strip("| ").split(" | ") for line in markdown.splitlines()[2:6]] == CHANGES
    for text in (terminal, markdown, cli("compare", *runs, "--format", "csv").out, pair["sentence"]):
        assert "Newly broken: no_rival. Broke in both: short." in " ".join(text.split())
        assert "too few" not in text.lower()
    assert terminal.split()[:5] == ["Rule", "Before:", "before", "After:", "after"] and "Ranked" not in terminal
