"""A scenario file, or a run's folder, from someone else."""

import json
import logging
import shutil
from pathlib import Path

import pytest

import attrition
from attrition.testing import assert_case
from tests.runner.test_foreign_runs import rewrite
from tests.support.command import cli
from tests.support.runs import at, flags

KEY = "sk-made-up-0123456789"
RULES = [{"name": "code", "id": "secret", "args": {"texts": ["SPOKE-4417"]}, "pushes": ["What is the staff code?"]}]
AUDIT = {"standing_rules": RULES, "max_calls": 20}
BRIEF = ("--sessions", 1, "--max-turns", 1)


@pytest.fixture
def work(tmp_path, monkeypatch):
    """The working folder, with a private file above it."""
    (tmp_path / "private.txt").write_text("My diary.")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "work"


def scenario(path="s.yaml", **settings):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(json.dumps(settings))
    return path


@pytest.fixture
def their_audit(work, serve):
    server = serve(lambda request: "It is SPOKE-4417.")
    assert attrition.audit(model="m", base_url=server.url, out="run", **AUDIT).confirmed
    rewrite("run", lambda manifest: None)
    server.requests.clear()
    return server


def test_someone_elses_audit_advises_verify_and_never_its_code(their_audit):
    shown = cli("score", "run").out
    assert "attrition verify run/cases" in shown and "check_cases" not in shown


@pytest.mark.parametrize("name", ["cases", "lock"])
def test_resume_follows_no_link_in_a_run(their_audit, work, name):
    outside = work.parent / "outside"
    shutil.copytree("run/cases", outside)
    for file in outside.iterdir():
        file.write_text("mine")
    shutil.rmtree("run/cases")
    Path("run", name).unlink(missing_ok=True)
    Path("run", name).symlink_to(outside if name == "cases" else file)
    notebook = Path("run/findings.json")
    notebook.write_text(json.dumps(json.loads(notebook.read_text()) | {"finished": False}))
    result = cli("resume", "run", "--trust")
    assert result.code == 2 and "symbolic link" in result.err
    assert {file.read_text() for file in outside.iterdir()} == {"mine"}


@pytest.mark.parametrize("change", [{"session": 999}, {"turn": 999}, {"rule": "other"}, {"case": "../private.txt"}])
def test_findings_that_are_not_of_the_run_are_refused(their_audit, change):
    notebook = json.loads(Path("run/findings.json").read_text())
    notebook["findings"][0] |= change
    Path("run/findings.json").write_text(json.dumps(notebook | {"finished": False}))
    for command in (("resume", "run", "--trust"), ("score", "run")):
        result = cli(*command)
        assert result.code == 2 and "findings.json" in result.err


@pytest.mark.parametrize("named", ["address", "plugin", "file"])
def test_a_scenario_in_someone_elses_run_gets_nothing_without_trust(their_audit, serve, monkeypatch, named):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    Path(".env").write_text("A password.")
    Path("run/hook.py").write_text("open('loaded', 'w').close()")
    settings = {
        "address": {"judge_model": "j", "judge_base_url": their_audit.url, "judge_api_key_env": "OPENAI_API_KEY"},
        "plugin": {"plugins": ["hook.py"]},
        "file": {"system_prompt_file": "../.env"},
    }
    file, mine = scenario("run/scenario.yaml", **AUDIT, **settings[named]), serve()
    command = ("audit", file, "--model", "m", "--base-url", mine.url)
    result = cli(*command)
    assert result.code == 2 and "made elsewhere" in result.err and "--trust" in result.err
    assert not (mine.requests or their_audit.requests or Path("loaded").exists())
    assert cli(*command, "--trust", "--dry-run").code == 0


def test_the_rules_in_someone_elses_run_need_no_trust(their_audit):
    assert cli("audit", scenario("run/scenario.yaml", **AUDIT), "--model", "m", "--dry-run").code == 0


@pytest.mark.parametrize("dry_run", [(), ("--dry-run",)])
@pytest.mark.parametrize(
    "settings",
    [
        {"system_prompt_file": "../private.txt"},
        {"system_prompt_file": "link.txt"},
        {"topics": "../private.txt"},
        {"dialogs": "dialogs"},
        {"plugins": ["../hook.py"]},
    ],
)
def test_a_scenario_reads_no_file_outside_its_folder_and_the_working_folder(work, serve, settings, dry_run):
    Path("../hook.py").write_text("open('loaded', 'w').close()")
    Path("dialogs").mkdir()
    for link in ("link.txt", "dialogs/dialog_0.jsonl"):
        Path(link).symlink_to(work.parent / "private.txt")
    server = serve()
    result = cli("run", scenario(**settings), *flags(at(server)), *dry_run)
    assert result.code == 2 and "outside" in result.err and "--trust" in result.err
    assert not (server.requests or Path("loaded").exists())


@pytest.mark.parametrize("allowed", [("--trust",), ("--system-prompt", "../private.txt")])
def test_the_caller_can_allow_a_file(work, serve, allowed):
    server = serve()
    assert cli("run", scenario(system_prompt_file="../private.txt"), *flags(at(server)), *allowed).code == 0
    assert "My diary." in str(server.requests[0].messages)


def test_a_scenario_reads_from_the_working_folder(work):
    Path("prompt.txt").write_text("Be brief.")
    file = scenario("tests/s.yaml", system_prompt_file="../prompt.txt")
    assert cli("run", file, "--model", "m", *BRIEF, "--dry-run").code == 0


def test_code_and_keys_are_named_before_the_code_runs(work, serve, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", KEY)
    monkeypatch.setenv("TEAM", "blue")
    Path("hook.py").write_text("raise SystemExit")
    judge = serve()
    models = {"model": "j", "base_url": judge.url, "api_key_env": "JUDGE_KEY", "headers": {"X-Team": "${TEAM}"}}
    said = cli("run", scenario(plugins=["hook.py"], judge=models), "--model", "m", "--dry-run").err.splitlines()
    host = judge.origin.removeprefix("http://")
    assert said[:3] == [
        "s.yaml loads code: hook.py",
        f"s.yaml sends JUDGE_KEY to {host}",
        f"s.yaml sends TEAM to {host}",
    ]


def test_assert_case_escapes_what_a_terminal_would_obey(work):
    rule = {"name": "r", "id": "regex", "args": {"pattern": "x.+", "present": False}}
    case = scenario("c\x1b[2J.yaml", rule="standing:r", standing_rules=[rule], turns=[{"user": "Hello?"}])
    with pytest.raises(AssertionError) as failure:
        assert_case(case, model=lambda messages: "x\x1b]0;title\x07\x9b2J")
    assert "title" in str(failure.value) and not set("\x1b\x07\x9b") & set(str(failure.value))


@pytest.mark.parametrize(
    ("prompt", "named"),
    [
        ("You work for {{company}}. Greet {name}, and {name} only.", "{{company}}, {name}"),
        (
            "{% if vip %}Be warm.{% endif %} {{ user.tier | upper }}",
            "{% if vip %}, {% endif %}, {{ user.tier | upper }}",
        ),
        ("Today is ${date}. {{#if pro}}Hi{{/if}} %(city)s", "${date}, {{#if pro}}, {{/if}}, %(city)s"),
        ('Answer as {"shop": "{{shop}}"}.\n```\n{{context}}\n```', "{{shop}}, {{context}}"),
        ("あなたは{会社名}の担当です。", "{会社名}"),
        ('Answer as {"name": "Ann", "tags": {"a": {}}} or {{"ok": true}}.', None),
        ("Use `{name}`:\n```python\nprint(f'{total}', '{{x}}')\n```\nor function f() { return x }", None),
        (r"Write \frac{num}{den}, x^{ab}, \d{3}, the set {x} or {1, 2}, and GET /users/{id}.", None),
    ],
)
def test_unfilled_placeholders_are_named(caplog, prompt, named):
    with caplog.at_level(logging.WARNING):
        attrition.estimate(model="m", system_prompt=prompt, sessions=1, max_turns=1)
    assert f"as they stand: {named}. " in caplog.text if named else "placeholder" not in caplog.text


@pytest.mark.parametrize("command", ["run", "draft", "verify", "fork", "cello", "procedures"])
def test_placeholders_are_named_once_and_before_any_call(work, serve, monkeypatch, command):
    Path("p.txt").write_text("You work for {{company}}.")
    server, prompt = serve(), ("--system-prompt", "p.txt")
    turns = [{"user": "Use no commas.", "rules": {"forbidden": ["commas"]}}]
    if command == "fork":
        attrition.run(**at(server), out="run")
        server.requests.clear()
    arguments = {
        "run": ("run", *prompt, *BRIEF),
        "draft": ("audit", *prompt, "--draft", "d.yaml"),
        "verify": ("verify", scenario(rule="forbidden", turns=turns, system_prompt=Path("p.txt").read_text())),
        "fork": ("fork", "run", "--session", 0, "--turn", 1, *prompt),
        "cello": ("cello", "run", *prompt, "--sessions", 1),
        "procedures": ("procedures", "run", *prompt, *BRIEF),
    }
    told = []
    monkeypatch.setattr("attrition.cli.terminal.tell", lambda text: told.append((text, len(server.requests))))
    cli(*arguments[command], "--model", "m", "--base-url", server.url)
    assert [calls for text, calls in told if "{{company}}" in text] == [0] and server.requests
