import pytest

import attrition
from attrition.testing import FakeAssistant
from tests.support.command import cli
from tests.support.runs import sessions_of, turns_of

FAKE = "python:attrition.testing:FakeAssistant"


def test_flags_override_the_file_which_overrides_the_preset(tmp_path):
    (tmp_path / "topics.csv").write_text("Prompt;Title\nHow do tides work?;the tides\n")
    (file := tmp_path / "s.yaml").write_text(
        f"preset: demo\nmodel: {FAKE}\nsessions: 3\nmax_turns: 5\ntopics: topics.csv\n"
        "groups: length, case\nweights: {case: 0}\nranges:\n  length_modes: [Word]\n  words: [31, 35]\n"
    )
    assert cli("run", file, "--sessions", 2, "--out", tmp_path / "run", "--json").json["turns"] == 10
    turns = turns_of(tmp_path / "run")
    rules = [rule.args for turn in turns for rule in turn.instruction.rules]
    assert all(args["relation"] == "less_than" and 31 <= args["number"] <= 35 for args in rules) and rules
    assert {turn.instruction.title for turn in turns} == {"the tides"}


@pytest.mark.parametrize("name", ["remind", "Remind"])
def test_a_behaviour_named_by_a_flag_keeps_the_files_settings(tmp_path, name):
    (file := tmp_path / "s.yaml").write_text(f"model: {FAKE}\nbehaviours:\n  remind: {{probability: 1}}\n")
    assert cli("run", file, "--behaviour", name, "--sessions", 1, "--max-turns", 1, "--out", tmp_path / "r").code == 0
    with attrition.open_run(tmp_path / "r") as run:
        assert run.manifest.settings["behaviours"] == {"remind": {"probability": 1}}


def test_a_scenario_object_works_like_a_file(tmp_path):
    scenario = attrition.Scenario(sessions=1, max_turns=6, evolution={"min_topic_turns": 1, "leave_probability": 1})
    attrition.run(scenario, model=FakeAssistant(), out=tmp_path)
    assert "stay" not in [turn.instruction.move for turn in sessions_of(tmp_path)[0].turns]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("patiense: 2", "Did you mean 'patience'?"),
        ("judge: {modle: x}", "Did you mean 'model'?"),
        ("sessions: 0", "sessions"),
        ("sessions: true", "whole number"),
        ("temperature: warm", "temperature"),
        ("groups: [lenght]", "Did you mean 'length'?"),
        ("weights: {fromat: 2}", "Did you mean 'format'?"),
        ("ranges: {words: [500, 100]}", "above max"),
        ("base_url: localhost:8000", "http://"),
        ("api_key_env: sk-live-0123456789", "not the key itself"),
        ("headers: {X-Api-Key: sk-live-0123456789}", "${VARIABLE}"),
        ("system_prompt: prompt.txt", "system_prompt_file"),
        ("standing_rules: [{id: length, args: {mode: word}}]", "bad arguments"),
    ],
)
def test_a_bad_setting_is_named_with_its_line(tmp_path, line, cause):
    (file := tmp_path / "s.yaml").write_text(f"model: {FAKE}\n{line}\n")
    result = cli("run", file, "--out", tmp_path / "run")
    assert result.code == 2 and "s.yaml, line 2" in result.err and cause in result.err
    assert "sk-live" not in result.err and not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "--model"),
        (("--model", "python:nowhere:f"), "nowhere"),
        (("--model", "python:json"), "python:MODULE:ATTR"),
        (("--model", "python:math:pi"), "no target"),
        (("--model", FAKE, "--preset", "dem"), "Did you mean 'demo'?"),
        (("--model", FAKE, "--topics", "absent.csv"), "absent.csv"),
        (("--model", FAKE, "--system-prompt", "Be brief. Be kind"), "--system-prompt takes a file"),
        (("--model", FAKE, "--system-prompt", "my prompt.txt"), "my prompt.txt: no such file"),
        (("--model", FAKE, "--patience", -1), "patience"),
        (("--model", FAKE, "--behaviour", "complains"), "Did you mean 'complain'?"),
        (("--model", "m", "--api-key-env", "UNSET_KEY"), "UNSET_KEY is not set"),
        (("--model", "m", "--max-cost", 1), "price"),
    ],
)
def test_bad_flags_exit_with_2_and_leave_nothing(tmp_path, arguments, cause):
    result = cli("run", *arguments, "--out", tmp_path / "run")
    assert result.code == 2 and cause in result.err and not (tmp_path / "run").exists()


@pytest.mark.parametrize(("cap", "warned"), [(200, True), (4000, False)])
def test_a_token_cap_that_is_too_small_is_warned_of(tmp_path, cap, warned):
    result = cli("run", "--model", FAKE, "--max-tokens", cap, "--sessions", 1, "--max-turns", 1, "--out", tmp_path)
    assert ("too small" in result.err) == warned


def test_a_missing_prompt_file_is_traced_to_the_line_that_names_it(saved, refusal):
    file = saved("rules.yaml", "seed: 1\nsystem_prompt_file: gone.txt")
    assert refusal(attrition.run, file, model=FAKE).startswith("rules.yaml, line 2: system_prompt_file: ")
