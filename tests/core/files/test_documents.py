import json
from typing import Literal

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, Field, StrictInt, field_validator

from attrition.core.files import load_model, read_document, validate
from attrition.core.files.documents import MAX_DEPTH
from attrition.core.files.yaml_files import MAX_ALIAS_GROWTH
from tests.support.characters import ENCODABLE


class Endpoint(BaseModel, extra="forbid"):
    model: str
    temperature: float = Field(1, ge=0)
    base_url: str = ""

    @field_validator("base_url")
    @classmethod
    def _is_http(cls, url):
        if not url.startswith("http"):
            raise ValueError(f"{url} is not HTTP")
        return url


class Settings(BaseModel, extra="forbid"):
    sessions: int = 1
    strict: bool = False
    strategy: Literal["evolve", "adaptive"] = "evolve"
    assistant: str | Endpoint | None = None
    judges: dict[str, tuple[Endpoint, ...]] = {}
    words: list[str] = []


@pytest.mark.parametrize("typed", ["no", "yes", "on", "Off", "010", "1:30", "2024-01-02", "0x1F", "1_000", ".inf", "="])
def test_yaml_keeps_what_was_typed(saved, typed):
    assert read_document(saved("a.yaml", f"{typed}: [{typed}]")).data == {typed: [typed]}


def test_yaml_has_the_values_of_json(saved):
    data = read_document(saved("a.yaml", "7: [1, -0.5, 1e-3, true, null, ~, '3', !!str 4]\nempty:")).data
    assert json.dumps(data) == '{"7": [1, -0.5, 0.001, true, null, null, "3", "4"], "empty": null}'


def test_a_model_gets_text_where_it_wants_text(saved):
    loaded = load_model(saved("a.yaml", "strict: yes\nsessions: 010\nwords: [1.10, True, 7]\nassistant: 4.0"), Settings)
    assert loaded == Settings(strict=True, sessions=10, words=["1.10", "True", "7"], assistant="4.0")


def test_anchors_and_merges_give_independent_copies(saved):
    data = read_document(saved("a.yaml", "a: &base {x: [1], y: 2}\nb:\n  y: 3\n  <<: *base\n")).data
    assert data["b"] == {"x": [1], "y": 3}
    assert data["b"]["x"] is not data["a"]["x"]


@pytest.mark.parametrize(
    "text",
    [
        "a:\xa0\n\xa0\xa0-\xa0b:\xa0c\xa0\n",
        "```yaml\na: [b: c]\n```\n",
        "---\na: [{b: c}] # why\n---\n",
        "{a: [{b: c}]}",
    ],
)
def test_pasted_yaml_is_read(saved, text):
    assert read_document(saved("a.yaml", text)).data == {"a": [{"b": "c"}]}


@pytest.mark.parametrize(
    "text",
    ["a:\n\tb: 1", "a:\n  b: x\n\ty", "a:\n  b:\n  \tc: 1", "- a: 1\n\tb: 2", "a: |\n\tone", "a: |\n  one\n\ttwo\n"],
)
def test_a_tab_that_indents_yaml_is_named(saved, refusal, text):
    assert "This line has a tab: indent with spaces." in refusal(read_document, saved("a.yaml", text))


def test_a_tab_in_a_block_of_text_stays(saved):
    assert read_document(saved("a.yaml", "a: |\n  one\n  \ttwo\n")).data == {"a": "one\n\ttwo\n"}


def test_yaml_takes_questions_and_addresses_in_brackets_and_stray_tabs(saved):
    data = read_document(saved("a.yaml", "a: [Why?, http://host/a?b]\nb:\tone\ttwo\t\n")).data
    assert data == {"a": ["Why?", "http://host/a?b"], "b": "one\ttwo"}


def test_an_optional_text_left_empty_has_its_default(saved):
    loaded = load_model(saved("a.yaml", "assistant:\n  model: m\n  base_url:\n"), Settings)
    assert loaded.assistant == Endpoint(model="m")


def test_a_whole_number_may_be_quoted_or_have_a_point(refusal):
    class Counts(BaseModel, extra="forbid"):
        version: Literal[1] = 1
        rows: list[StrictInt]

    assert validate(Counts, {"version": "1", "rows": ["4", 5.0]}, "here") == Counts(rows=[4, 5])
    for unclear in ("1.000", "1,5", 4.5, True):
        assert "should be a whole number" in refusal(validate, Counts, {"rows": [unclear]}, "here")


@pytest.mark.parametrize(("name", "text"), [("a.yaml", 'a: "{}"'), ("a.json", '{{"a": "{}"}}')])
def test_surrogates_are_joined_or_replaced(saved, name, text):
    assert read_document(saved(name, text.format(r"\ud83d\ude42 \ud800"))).data == {"a": "🙂 \ufffd"}


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.yaml", "\nx:\n  - 1\n  - y: 2\n    z: 3\n"), ("a.json", '{\n"x": [\n"],",\n{"y": [],\n"z": 3}]}')],
)
def test_lines_are_found(saved, name, text):
    document = read_document(saved(name, text))
    locs = [("x",), ("x", 0), ("x", 1, "z"), ("x", 1, "absent"), ("absent",)]
    assert [document.line_of(loc) for loc in locs] == [2, 3, 5, 4, None]
    assert document.where(["x", 0]).endswith(f"{name}, line 3")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.yaml", "a: 1\nb: 2\na: 3", "line 3: 'a' is given twice (first on line 1)"),
        ("a.json", '{"b": {"a": 1,\n"a": 2}}', "line 1: 'a' is given twice in one object"),
        ("a.yaml", "a: !!python/object/apply:os.getcwd []", "line 1: YAML tags"),
        ("a.json", '{\n\t"a": "one\ttwo"\n}', "line 2: not valid JSON at column 11: write a tab inside a string"),
        ("a.yaml", 'a: 1\nb: "open\nc: 2\n', "line 2: not valid YAML"),
        ("a.yaml", 'a: "C:\\Users"', "single quotes"),
        ("a.yaml", "a: Note: this", "in quotes"),
        ("a.yaml", "a: Name the #1 hit", "line 1: ' #' would cut"),
        ("a.yaml", "- one\n  - two", "line 2: this item would join"),
        ("a.yaml", "a: {{name}}", "line 1: a name must be plain text"),
        ("a.yaml", "a: &loop [*loop]", "line 1: '*' starts an alias"),
        ("a.yaml", "a: 1\nb: \x1b", "line 2: YAML does not allow the character U+001B"),
        ("a.yaml", "a: 1\n---\na: 2", "line 3: a second document"),
        ("a.yaml", "# nothing\n", "the file is empty"),
    ],
)
def test_broken_or_ambiguous_documents_are_refused(saved, refusal, name, text, expected):
    assert expected in refusal(read_document, saved(name, text))


@pytest.mark.parametrize(("name", "start"), [("a.yaml", "#\n"), ("a.json", "")])
def test_nesting_is_limited(saved, refusal, name, start):
    def nested(depth):
        return saved(name, start + "[" * depth + "]" * depth)

    assert json.dumps(read_document(nested(MAX_DEPTH)).data).count("[") == MAX_DEPTH
    for depth in (MAX_DEPTH + 1, 100_000):
        assert "nested more than 100 deep" in refusal(read_document, nested(depth))


def test_aliases_cannot_hide_nesting(saved, refusal):
    text = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(MAX_DEPTH))
    assert "nested more than" in refusal(read_document, saved("a.yaml", text))


def test_alias_growth_is_limited(saved, refusal):
    def repeated(times):
        return saved("a.yaml", f"- &a {'x' * (MAX_ALIAS_GROWTH // 100 - 10)}\n" + "- *a\n" * times)

    assert len(read_document(repeated(100)).data) == 101
    assert "line 102: aliases add more than" in refusal(read_document, repeated(101))
    bomb = "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30))
    assert "aliases add more than" in refusal(read_document, saved("a.yaml", bomb))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sesions: 2", "line 1: unknown setting 'sesions'. Did you mean 'sessions'?"),
        ("assistant:\n  modle: m", "line 2: unknown setting 'modle' in assistant. Did you mean 'model'?"),
        ("judges:\n  a:\n  - model: m\n    Base-URL: x", "line 4: unknown setting 'Base-URL' in judges.a[0]. Did you"),
        ("strict: no\nassistant:\n  temperature: 1", "line 2: assistant.model is missing."),
        ("assistant:\n  model: m\n  temperature: -1", "line 3: assistant.temperature should be greater than or equal"),
        ("assistant: [a]", "line 1: assistant should be text or a mapping of names to values, not a list."),
        ("sessions: many", "line 1: sessions should be a whole number, not 'many'."),
        ("strategy: evolv", "not 'evolv'. Did you mean 'evolve'?"),
        ("assistant:\n  model: m\n  temperature: hot", "line 3: assistant.temperature should be a number"),
        ("assistant:\n  model:", "line 2: assistant.model should be text, not empty."),
        ("words: [a, null]", "line 1: words[1] should be text, not empty."),
        ("- a", "a.yaml: the content should be a mapping"),
    ],
)
def test_bad_settings_are_named_with_their_line(saved, refusal, text, expected):
    assert expected in refusal(load_model, saved("a.yaml", text), Settings)


@pytest.mark.parametrize(
    "text",
    [
        "api_key: hunter2",
        "{api_key:hunter2}",
        "assistant: {model: m, token: hunter2}",
        "assistant: {model: m, base_url: 'ftp://me:hunter2@host/'}",
        "sessions: https://host/?key=hunter2",
        "api_key: hunter2: oops",
        "api_key: *hunter2",
    ],
)
def test_no_message_repeats_a_secret(saved, refusal, text):
    assert "hunter2" not in refusal(load_model, saved("a.yaml", text), Settings)


def test_validate_takes_a_fixed_place(refusal):
    message = refusal(validate, Settings, {"words": ["a", 2]}, "the flags")
    assert message == "the flags: words[1] should be text, not 2. Put it in quotes."


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(ENCODABLE, max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("abc :#", max_size=4), inner, max_size=3),
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(value=VALUES)
def test_what_a_program_wrote_is_read_back(tmp_path_factory, value):
    folder = tmp_path_factory.mktemp("written")
    for name, dump in (("a.json", json.dumps), ("a.yaml", yaml.safe_dump)):
        (folder / name).write_text(dump({"value": value}), encoding="utf-8")
        assert read_document(folder / name).data == {"value": value}
