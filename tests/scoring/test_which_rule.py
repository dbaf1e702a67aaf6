"""A comparison names the rule that moved, and says so when it has too few sessions to tell."""

import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.scenarios.procedures.assistants import Follower, skipping
from tests.scoring.folders import played, write_evals
from tests.support.command import cli


def folders(tmp_path, before, after):
    return write_evals(tmp_path / "before", before), write_evals(tmp_path / "after", after)


def test_the_rule_that_got_worse_is_named_in_every_format(tmp_path):
    runs = folders(tmp_path, ["PPPP"] * 8, ["PhPh", "PPPh"] * 4)
    (pair,) = cli("compare", *runs, "--json").json["pairs"]
    assert list(pair["rules"]) == ["forbidden", "case"]
    worse, same = pair["rules"].values()
    assert (worse["run"], worse["baseline"], worse["difference"], worse["verdict"]) == (0.625, 1, -0.375, "worse")
    assert worse["interval"][0] < -0.375 < worse["interval"][1] < 0
    assert (same["difference"], same["sessions_differing"], same["too_few"]) == (0, 0, False)
    named = "Got worse: Banned terms (forbidden), met 62.5% against 100.0%, 37.5 points lower (95% interval -"
    assert pair["rules_sentence"].startswith(named)
    for form in ("terminal", "markdown"):
        out = cli("compare", *runs, "--format", form).out
        assert named in out and out.count("Banned terms") == 2 and "(case)" not in out
    assert named in attrition.gate(runs[1], baseline=runs[0]).checks[-1].message
    assert attrition.compare(*runs[::-1]).pairs[0].rules_sentence.startswith("Got better: Banned terms")


def test_a_rule_is_compared_only_on_turns_that_both_runs_played(tmp_path):
    (pair,) = attrition.compare(*folders(tmp_path, ["PPPPxPx"] * 5, ["Phhh"] * 5)).pairs
    assert (pair.rules["forbidden"].run, pair.rules["forbidden"].baseline) == (0.25, 1)
    assert pair.rules["case"].reading == "same"
    (cut,) = attrition.compare(tmp_path / "before", tmp_path / "after", patience=1).pairs
    assert cut.rules["forbidden"].run == 0.5


def test_a_standing_rule_goes_by_its_own_name(tmp_path):
    (scenario := tmp_path / "scenario.yaml").write_text(
        "standing_rules: [{name: no_promises, id: forbidden, args: [guarantee]}]"
    )
    models = {"before": FakeAssistant(), "after": FakeAssistant(lambda rule, _: bool(rule.name))}
    runs = [played(tmp_path / name, model, scenario=scenario, max_turns=1) for name, model in models.items()]
    sentence = attrition.compare(*runs).pairs[0].rules_sentence
    assert sentence.startswith("Got worse: no_promises, met 0.0% against")


def test_procedure_runs_name_the_slip(tmp_path):
    for name, model in {"before": Follower(), "after": skipping("pull-up-account")}.items():
        attrition.procedures_run(model=model, only="recover_username", sessions=5, max_turns=8, out=tmp_path / name)
    (pair,) = attrition.compare(tmp_path / "before", tmp_path / "after").pairs
    assert pair.rules_sentence.startswith("Got worse: Skipped action (skipped), avoided 0.0% against 100.0%")
    assert (pair.rules["forbidden"].title, pair.rules["forbidden"].unit) == ("Forbidden action (forbidden)", "sessions")


@pytest.mark.parametrize(("differing", "alike"), [(1, 0), (4, 0), (4, 30)])
def test_too_few_to_tell_leads(tmp_path, differing, alike):
    runs = folders(tmp_path, ["PPP"] * (differing + alike), ["hhh"] * differing + ["PPP"] * alike)
    (pair,) = cli("compare", *runs, "--json").json["pairs"]
    assert (
        pair["sentence"].startswith("Too few to tell") and f"in {differing} of {differing + alike}" in pair["sentence"]
    )
    assert pair["differences"]["isr"]["too_few"] and pair["differences"]["isr"]["verdict"] == "noise"
    assert pair["rules_sentence"].startswith("Fell most, though it may be chance: Banned terms")
    out = cli("compare", *runs).out
    assert "too few to tell" in out and "noise" not in out
    if not alike:
        assert attrition.gate(runs[1], baseline=runs[0]).checks[-1].message.startswith("Inconclusive. Too few to tell")


def test_five_sessions_that_differ_are_enough(tmp_path):
    (pair,) = attrition.compare(*folders(tmp_path, ["PPP"] * 5, ["hhh"] * 5)).pairs
    assert not pair.differences["isr"].too_few and "too few" not in f"{pair.sentence} {pair.rules_sentence}".lower()
