import io
import sys

import pytest

import attrition
from attrition.core.files.tables import MAX_TITLE_ROWS
from attrition.scenarios.evolif.packs import load_topics
from tests.support.command import cli


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "[]", "// later\n"])
def test_checking_an_empty_file_says_so(saved, refusal, text):
    assert refusal(attrition.check_file, saved("a.jsonl", text)).startswith("a.jsonl: there is nothing to check.")


def test_checking_empty_standard_input_says_so(monkeypatch, refusal):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO()))
    assert refusal(attrition.check_file, "-").startswith("standard input: there is nothing to check.")


def test_the_check_command_fails_on_an_empty_file(saved):
    result = cli("check", str(saved("a.jsonl", "")))
    assert result.code == 2
    assert "nothing to check" in result.err


@pytest.mark.parametrize("count", [MAX_TITLE_ROWS + 1, 500])
@pytest.mark.parametrize("title", ["Title {}", "Prompts", "Our topics, part {}"])
def test_too_many_title_rows_are_named_as_the_cause(saved, refusal, title, count):
    titles = "".join(f"{title.format(number)}\n" for number in range(count))
    message = refusal(load_topics, saved("a.csv", f"{titles}prompt;title\nHello;a greeting\n"))
    assert message.startswith(f"a.csv, line {count + 1}: ")
    assert "the limit is 50 title rows" in message


def test_a_misspelt_header_is_still_named_in_a_long_table(saved, refusal):
    message = refusal(load_topics, saved("a.csv", "promt\n" + "Hello\n" * 100))
    assert message == "a.csv, line 1: unknown column 'promt'. Did you mean 'prompt'?"
