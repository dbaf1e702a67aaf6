"""No gate passes on logs that were not checked, and a wrong one is refused before the import."""

import json

import pytest

from tests.support.command import cli
from tests.support.logs import NO_SORRY, chat, lines

JUDGED = {"name": "No_dates", "id": "sentence", "args": "Never promise a date."}


def gated(folder, log, *flags, rules=(NO_SORRY,)):
    (folder / "log.jsonl").write_text(log)
    (folder / "rules.yaml").write_text(json.dumps({"standing_rules": rules}))
    return cli("import", folder / "log.jsonl", "--scenario", folder / "rules.yaml", "--out", folder / "run", *flags)


def test_no_gate_passes_while_conversations_are_unreadable(tmp_path):
    log = '{"messages": [{"role": "user", "content": "cut\n' * 9 + lines({"messages": chat("Hi", "Hello.")})
    gates = ("--fail-under", "rule:no_sorry=0.95", "--fail-under", "isr=0.5", "--junit", tmp_path / "gates.xml")
    result = gated(tmp_path, log, *gates)
    assert result.code == 3 and "PASS" not in result.out + result.err
    assert "only 1 of 10" in (tmp_path / "gates.xml").read_text()


@pytest.mark.parametrize(
    ("rule", "cause"), [("no_dates", "--skip-judged leaves it out"), ("no_sory", "no standing rule")]
)
def test_a_gate_on_a_rule_that_will_not_be_checked_is_refused_first(tmp_path, rule, cause):
    flags = ("--skip-judged", "--fail-under", f"rule:{rule}=0.9")
    result = gated(tmp_path, lines({"messages": chat("Hi", "Hello.")}), *flags, rules=(JUDGED, NO_SORRY))
    assert result.code == 2 and cause in result.err and not (tmp_path / "run").exists()


def test_a_gate_on_another_rule_goes_with_skip_judged(tmp_path):
    flags = ("--skip-judged", "--fail-under", "rule:no_sorry=0.9")
    assert gated(tmp_path, lines({"messages": chat("Hi", "Hello.")}), *flags, rules=(JUDGED, NO_SORRY)).code == 0
