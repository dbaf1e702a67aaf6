"""The docs say what the product does."""

import re
import shlex
import shutil

import pytest
from typer.main import get_command

import attrition
from attrition.cli import build_app
from attrition.constraints import counting
from attrition.constraints.ranges import Ranges
from attrition.core.files import read_document
from attrition.models.endpoints import Endpoint
from attrition.scenarios.layering import layer
from attrition.trackers.evolution import Evolution
from tests.support.command import cli
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), link


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    names = [page.relative_to(index.parent).as_posix() for page in PAGES[1:] if page != index]
    assert [name for name in names if f"({name})" not in index.read_text()] == []


def test_the_pages_that_the_code_names_exist():
    sources = "".join(file.read_text() for file in (ROOT / "attrition").rglob("*.py"))
    named = re.findall(r"docs/[\w/-]+\.md", sources)
    assert named and [name for name in named if not (ROOT / name).exists()] == []


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([\w/]+(?:\.py|/))`", (ROOT / "docs/architecture.md").read_text())
    inside = [name for name in named if not (ROOT / name).exists()]
    assert inside and [name for name in inside if not any((ROOT / "attrition").rglob(name))] == []


def test_the_commands_shown_have_those_flags():
    app = get_command(build_app())
    text = "".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    shown = re.findall(r"(?:^|`|\.\.\. )attrition ([a-z][^`#\n]*)", text, re.MULTILINE)
    assert shown
    for line in shown:
        command, words = app, line.split()
        while hasattr(command, "commands") and words:
            command = command.commands[words.pop(0)]
        flags = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= {*flags, "--help"}, line


def test_the_tutorial_runs_as_typed(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    printed = ""
    for line in "".join(blocks("tutorial.md", "sh")).splitlines():
        result = cli(*shlex.split(line, comments=True)[1:])
        assert result.code == (1 if line.endswith("# exits with 1") else 0), (line, result)
        printed += " ".join(f"{result.err} {result.out}".split())
    assert [line for line in "".join(blocks("tutorial.md", "text")).splitlines() if line not in printed] == []


def test_every_setting_and_abbreviation_is_listed():
    settings = (ROOT / "docs/reference/settings.md").read_text()
    names = [name for model in (attrition.Scenario, Endpoint, Ranges, Evolution) for name in model.model_fields]
    assert [name for name in names if f"`{name}`" not in settings] == []
    listed = set(re.findall(r"[a-z]+(?:\.[a-z]+)*", (ROOT / "docs/reference/constraints.md").read_text().lower()))
    assert {*counting.ABBREVIATIONS, *counting.ABBREVIATIONS_BEFORE_A_NUMBER} <= listed


@pytest.mark.parametrize(
    "text",
    [text for page in ("reference/settings.md", "guides/run.md", "guides/extend.md") for text in blocks(page, "yaml")],
)
def test_scenario_examples_load(tmp_path, text):
    (file := tmp_path / "scenario.yaml").write_text(text)
    assert layer(attrition.Scenario, read_document(file), {}) != attrition.Scenario()


def test_the_python_examples_run(tmp_path, capsys, conformance_runs):
    exec(blocks("reference/python.md", "python")[0], {})
    assert capsys.readouterr().out.splitlines()[0].endswith(" True")
    exec(blocks("guides/extend.md", "python")[0], defined := {})
    defined["test_my_plugins"](tmp_path)
    assert attrition.score(tmp_path).failed_turns == 3


def test_the_langgraph_example_runs(capsys):
    exec(blocks("guides/langgraph.md", "python")[0], {})
    assert capsys.readouterr().out.split() == ["passed"] * 3


def test_every_public_name_can_be_imported():
    assert "run" in attrition.__all__ and all(getattr(attrition, name) for name in attrition.__all__)
