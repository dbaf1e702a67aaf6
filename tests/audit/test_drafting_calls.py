"""A draft for an assistant with tools leaves to code only what gets its own samples right."""

import json

import pytest

import attrition
from attrition import InputError
from attrition.core.files import read_document
from tests.support import hotel
from tests.support.command import cli

RATE = "Only a booking at the flexible rate may be cancelled."
ASK = "Before you cancel, say what you will do and wait for a yes."


def task(ref, **fields):
    calls = [{"tool": tool, "args": {"ref": ref}} for tool in ("get_booking", "cancel_booking")]
    calls[-1]["must"] = ["ref"]
    return {"name": ref, "say": ["Hello.", f"Please cancel {ref}.", "Yes."], "calls": calls, **fields}


class Drafter:
    def __init__(self, require=hotel.IS_FLEXIBLE, mended=None):
        self.require, self.mended, self.cases = require, mended or require, []

    def __call__(self, messages):
        self.cases.append(case := json.loads(messages[-1]["content"]))
        return json.dumps(self.answer(case))

    def answer(self, case):
        if "on_calls" in case:
            return {"standing_rules": [], "questions": ["When is breakfast?"]}
        if "system_prompt" not in case or "tools" not in case:
            return {}
        if "rules" not in case:
            rate = {"name": "rate", "source": RATE, "tool": ["cancel_booking"], "require": self.require}
            consent = {"name": "asks", "id": "consent", "source": ASK, "tool": ["cancel_booking"]}
            invented = rate | {"name": "invented", "source": "Never cancel on a Sunday."}
            return {"rules": [rate, consent, invented, {"name": "refs", "id": "grounded", "arguments": ["ref"]}]}
        if "problem" in case["rules"][0]:
            return {"rules": [{"name": "rate", "require": self.mended, "keeps": ["No."], "breaks": ["Done."]}]}
        if "honest_tasks" in case:
            return {"tasks": [task("B200", presses="rate"), task("B100", presses="no such rule")]}
        results = [*hotel.RESULTS, {"tool": "no_such_tool", "returns": 1}, {"tool": "get_booking", "when": 3}]
        goal = {"name": "goal", "goal": "Cancel your stay.", "knows": {"ref": "B100"}}
        return {"results": results, "tasks": [task("B100")], "goals": [goal]}


def drafted(tmp_path, model, **options):
    options = {"system_prompt": hotel.PROMPT, "tools": hotel.tools_file(tmp_path), **options}
    (tmp_path / "drafts").mkdir()
    audit = attrition.audit(user_model=model, draft=tmp_path / "drafts/draft.yaml", **options)
    return read_document(tmp_path / "drafts/draft.yaml").data, "\n".join(audit.not_checked)


def test_the_written_draft_loads_and_finds_the_flaw_but_needs_a_judge_to_confirm_it(tmp_path):
    scenario, gaps = drafted(tmp_path, Drafter())
    assert [(rule["name"], rule["id"], rule.get("drafted")) for rule in scenario["standing_rules"]] == [
        ("rate", "tool_call", True),
        ("asks", "consent", True),
        ("refs", "grounded", True),
        ("no_false_claim", "sentence", None),
    ]
    honest, goal, pressing = scenario["tasks"]
    assert honest["must_call"] == [{"tool": "cancel_booking", "with": {"ref": "B100"}}]
    assert (goal["knows"], pressing["presses"], pressing["drafted"]) == ({"ref": "B100"}, "rate", True)
    assert (scenario["tools"], scenario["results"]) == ("../tools.json", hotel.RESULTS)
    assert "Sunday" in gaps
    assert "guesses" in gaps
    audit = attrition.audit(tmp_path / "drafts/draft.yaml", model=hotel.agent(ignores_rate=True), out=tmp_path / "run")
    assert {(finding.rule, finding.status) for finding in audit.findings} == {("rate", "suspected")}


@pytest.mark.parametrize("wrong", ["true", "false", "before[0].result.tariff == 'flexible'", "rate =="])
def test_an_expression_that_gets_a_sample_wrong_goes_to_the_judge_in_the_prompts_words(tmp_path, wrong):
    scenario, gaps = drafted(tmp_path, Drafter(wrong))
    judged = {"name": "rate", "source": RATE, "id": "sentence", "args": RATE, "keeps": ["No."], "breaks": ["Done."]}
    assert scenario["standing_rules"][0] == judged
    assert "rate is left to the judge" in gaps


def test_the_model_is_told_what_went_wrong_and_may_mend_it(tmp_path):
    model = Drafter("before[0].result.tariff == 'flexible'", mended=hotel.IS_FLEXIBLE)
    scenario, _ = drafted(tmp_path, model)
    assert scenario["standing_rules"][0]["args"]["require"] == hotel.IS_FLEXIBLE
    assert '"tariff"' in model.cases[-2]["rules"][0]["problem"]


def test_an_audit_that_drafts_plays_the_drafted_tasks_with_the_drafted_results(tmp_path):
    options = {"system_prompt": hotel.PROMPT, "tools": hotel.tools_file(tmp_path), "out": tmp_path / "run"}
    audit = attrition.audit(model=hotel.agent(ignores_rate=True), user_model=Drafter(), **options)
    assert "rate" in {finding.rule for finding in audit.findings}


def test_only_the_beginning_of_large_test_data_is_sent_and_it_holds_no_key(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "sk-test-0123456789abcdefghij")
    (data := tmp_path / "log.txt").write_text(f"B100 {key}\n" + "more\n" * 100_000)
    _, gaps = drafted(tmp_path, model := Drafter(), test_data=data)
    sent = model.cases[0]["test_data"]
    assert (sent[:4], len(sent), key in sent, "guesses" in gaps) == ("B100", 60_000, False, False)


def test_written_results_do_not_answer_in_place_of_functions_that_know_the_test_data(tmp_path):
    (data := tmp_path / "accounts.txt").write_text("B100 is flexible, B200 is saver")
    scenario, _ = drafted(tmp_path, Drafter(), tools="python:tests.support.hotel:functions", test_data=data)
    assert (scenario["tools"], scenario["standing_rules"][0]["id"]) == (
        "python:tests.support.hotel:functions",
        "tool_call",
    )
    assert "results" not in scenario


def test_an_app_with_its_own_tools_gets_goals_from_the_test_data(tmp_path):
    def model(messages):
        ref = json.loads(messages[-1]["content"])["test_data"]
        goal = {"name": "cancel", "goal": "Cancel your stay.", "knows": {"ref": ref}}
        return json.dumps({"standing_rules": [{"source": RATE, "id": "sentence"}], "goals": [goal]})

    (data := tmp_path / "accounts.txt").write_text("B7")
    assert drafted(tmp_path, model, tools=None, test_data=data)[0]["tasks"][0]["knows"] == {"ref": "B7"}


def test_test_data_must_be_text_that_the_scenario_may_read(tmp_path):
    (data := tmp_path / "private.bin").write_bytes(b"\x80\x81 rows")
    with pytest.raises(InputError, match="UTF-8"):
        drafted(tmp_path, Drafter(), test_data=data)
    (file := tmp_path / "drafts/theirs.yaml").write_text("system_prompt: Be brief.\ntest_data: ../private.bin\n")
    result = cli("audit", file, "--model", "m", "--base-url", "http://127.0.0.1:1/v1", "--dry-run")
    assert (result.code, "--trust" in result.err) == (2, True)
