"""Each rule of the four criteria, as published and corrected, through `cello_score`."""

import json
import warnings
from math import exp

import pytest

from attrition import cello_score

FIELDS = {
    "format": "Answer_format",
    "input": "Input_depdent_query",
    "task": "Task_prescribed_phrases",
    "count": "Count_limit",
}


@pytest.fixture
def score(tmp_path):
    """The (published, corrected) scores of one answer on one criterion."""

    def both(criterion, limits, answer, *, row=None, **fields):
        sample = {"Instruction_id": "s", "Instruction": "Do it.", "lang": "ch", "histories": [], **fields}
        sample |= {name: [{"criterion": "NULL", "limit": "NULL"}] for name in FIELDS.values()}
        sample[FIELDS[criterion]] = [{"criterion": kind, "limit": limit} for kind, limit in limits]
        stored = {"Instruction_id": "s", "model_answer": answer, **(row or {})}
        data, answers = tmp_path / "extraction.json", tmp_path / "res_extraction.json"
        data.write_text(json.dumps([sample]))
        answers.write_text(json.dumps([stored]))
        rows = [cello_score(answers, data=data, as_published=mode).rows[0] for mode in (True, False)]
        return tuple(getattr(row, criterion) for row in rows)

    return both


@pytest.mark.parametrize(
    ("format", "answer", "expected"),
    [
        ("json", "{'a': 1}", (1, 1)),
        ("json", ' {"a": [1, 2]}\n', (1, 1)),
        ("json", '{"a": true, "b": null}', (0, 1)),
        ("json", '[{"a": 1}]', (0, 1)),
        ("json", '{"a": NaN}', (0, 0)),
        ("json", "{1, 2}", (0, 0)),
        ("json", '```json\n{"a": 1}\n```', (0, 0)),
        ("json", "{[1]: 2}", (0, 0)),
        ("json", "", (0, 0)),
        ("dict", '{"a": true}', (0, 0)),
        ("dict", "{'a': None}", (1, 1)),
        ("list", "['a', 'b']", (1, 1)),
        ("list", "('a', 'b')", (0, 0)),
        ("list", "[a, b]", (0, 0)),
        ("list", "[1]\0", (0, 0)),
        ("tuple", "1, 2", (1, 1)),
        ("tuple", "(1)", (0, 0)),
        ("xml", "<a><b/></a>", (1, 1)),
        ("xml", "<a/><b/>", (0, 0)),
        ("xml", '\n<?xml version="1.0"?><a/>', (0, 0)),
        ("xml", "<a>&nbsp;</a>", (0, 0)),
        ("xml", "<x:a/>", (0, 0)),
        ("xml", '<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', (1, 1)),
        (["xml"], "<a/>", (0, 1)),
        ("yaml", "plain words", (1, 1)),
        ("yaml", "a: &a {x: 1}\nb: {<<: *a}", (1, 1)),
        ("yaml", "a: [1", (0, 0)),
        ("yaml", "!!python/tuple [1]", (0, 0)),
    ],
)
def test_parseability(score, format, answer, expected):
    assert score("format", [("resolve", format)], answer) == expected


def test_an_answer_is_never_run(score, tmp_path):
    mark = tmp_path / "ran"
    assert score("format", [("resolve", "list")], f"[open({str(mark)!r}, 'w').close()]") == (0, 0)
    assert not mark.exists()


def test_an_external_entity_is_not_read(score, tmp_path):
    (tmp_path / "part.txt").write_text("text")
    answer = f'<!DOCTYPE a [<!ENTITY e SYSTEM "{(tmp_path / "part.txt").as_uri()}">]><a>&e;</a>'
    assert score("format", [("resolve", "xml")], answer) == (0, 0)


def test_warning_filters_do_not_change_a_score(score):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert score("format", [("resolve", "list")], r"['\d']") == (1, 1)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
MERGES = f"- &m {dict.fromkeys(range(500), 1)}\n" + "- {<<: *m}\n" * 500
EXCESSIVE = {
    "deep json": ("json", "[" * 100_000 + "]" * 100_000),
    "long sum": ("tuple", "1+" * 40_000 + "1,"),
    "many signs": ("list", "[" + "-" * 90_000 + "1]"),
    "too long": ("list", "[" + "1," * 50_000 + "]"),
    "too long for json": ("json", "[" + "1," * 500_000 + "1]"),
    "entities": ("xml", f'<!DOCTYPE a [<!ENTITY e0 "{"ha" * 500}">{ENTITIES}]><a>&e12;</a>'),
    "merge keys": ("yaml", MERGES),
    "deep yaml": ("yaml", "- " * 20_000),
}


@pytest.mark.parametrize("name", EXCESSIVE)
def test_text_past_the_limits_does_not_parse(score, name):
    format, answer = EXCESSIVE[name]
    assert score("format", [("resolve", format)], answer) == (0, 0)


def test_format_is_the_mean_of_parsing_and_coverage(score):
    assert score("format", [("resolve", "list"), ("keywords", ["[", "x"])], "[1]") == (0.75, 0.75)


@pytest.mark.parametrize(
    ("limits", "answer", "expected"),
    [
        ([("keywords", ["art", "Show"])], "smart shower", (0.5, 0.5)),
        ([("keywords", ["a", "a", "a", "b"])], "a", (0.75, 0.75)),
        ([("keywords", "成功")], "成为", (0.5, 0)),
        ([("keywords", ["a"]), ("keywords", ["b"])], "a", (1, 0.5)),
        ([("NULL", "NULL"), ("keywords", ["a"])], "a", (None, None)),
    ],
)
def test_coverage(score, limits, answer, expected):
    assert score("task", limits, answer) == expected


def test_an_english_key_point_may_open_a_sentence_and_a_prescribed_phrase_keeps_its_case(score):
    limits, answer = [("keywords", ["platform nine"])], "Platform nine is where it leaves."
    assert (score("input", limits, answer, lang="eg"), score("task", limits, answer, lang="eg")) == ((0, 1), (0, 0))
    assert score("input", [("keywords", ["US", "May"])], "I must, if I may.", lang="eg") == (0, 0)


@pytest.mark.parametrize(
    ("source", "answer", "bleu"),
    [
        ("abcdef", "abcdef", 1),
        ("abcdefgh", "abcd", exp(1 - 8 / 4)),
        ("abcd", "abcdabcd", (4 / 8 * 3 / 7 * 2 / 6 * 1 / 5) ** 0.25),
        ("a b c", "a b x", (4 / 5 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25),
        ("abcdef", "abcxdef", 0),
        ("abc", "abc", 0),
        ("NULL", "a NULL", 0),
        ("", "abcd", 0),
        (float("nan"), "a nan", 0),
    ],
)
def test_copying_is_penalised(score, source, answer, bleu):
    found = score("input", [("keywords", ["a", "missing"])], answer, input_text="other", row={"input_text": source})
    assert found == pytest.approx((0.5 * (1 - bleu),) * 2)


TABLE = "Top 10:\n| n |\n|---|\n| 1 |\n| 2 |\nSince 1999"


@pytest.mark.parametrize(
    ("limits", "answer", "expected"),
    [
        ([("word-max", 2)], "一二三四 and more，", (0.5, 0.5)),
        ([("word-max", 2)], "", (1, 1)),
        ([("word-min", 4)], "一二三\u9fa6", (0.75, 0.75)),
        ([("word-exact", 3)], "一二", (1, 0)),
        ([("word-exact", 2)], "一二", (1, 1)),
        ([("word-min-max", [3, 4])], "一二", (1, 0)),
        ([("word-max", 4), ("word-max", 1)], "一二", (1, 0.5)),
        ([("sentence-exact", 3)], "一。。二；\n 三\n尾", (1, 1)),
        ([("sentence-exact", 1)], "One. Two.", (0, 0)),
        ([("sentence-min", 4)], "一！", (0.25, 0.25)),
        ([("sentence-min-max", [1, 2])], "一！二？", (1, 1)),
        ([("sentence-min-max", [1, 2])], "一！二？三。", (0, 0)),
        ([("sentence-max", 1)], "一！二？", (None, 0.5)),
        ([("word-max", 1), ("sentence-exact", 1)], "一二。", (0.75, 0.75)),
        ([("sample-min", [["aa", 2], ["b", 1]])], "aaab", (0.5, 0.5)),
        ([("sample-mins", [["a", 2]])], "aaa", (None, 1)),
        ([("sample-exact", [["a", 2], ["b", 1]])], "aaab", (None, 0.5)),
        ([("sample-exact", [["a", 2]]), ("sample-number", 2)], "2", (None, 1)),
        ([("sample-number", 3), ("sample-exact", [["a", 1]])], "a", (0, 1)),
        ([("word-max", 9), ("sample-number", 3)], "1", (1, 0.5)),
        ([("sample-table", 2)], TABLE, (1, 1)),
        ([("sample-table", 3)], TABLE, (0, 0)),
        ([("sample-table", 3), ("sample-number", 2)], TABLE, (1, 1)),
        ([("sample-number", 2), ("sample-table", 3)], TABLE, (0, 0)),
        ([("sample-table", 3), ("sample-number", 2)], "1 and 2", (1, 1)),
        ([("sample-table", 3), ("sample-number", 2)], "1 | 2", (0, 0)),
        ([("sample-number", 12)], "9, ０１２, 3.5", (1, 1)),
        ([("sample-number", 0)], "none", (0, 0)),
        pytest.param([("sample-number", 3)], "3 " + "9" * 10_000, (0, 0), id="long number"),
    ],
)
def test_count_limits(score, limits, answer, expected):
    assert score("count", limits, answer) == expected


def test_english_counts(score):
    assert score("count", [("word-min", 8)], "don't - stop, 42 да", lang="eg") == (3 / 8, 4 / 8)
    assert score("count", [("sentence-exact", 2)], "Dr. Lee paid 3.50. Good", lang="eg") == (1, 1)


@pytest.mark.parametrize(
    ("direction", "answer", "corrected"),
    [("longer", "ab", 0), ("longer", "xyz", 1), ("shorter", "xyz", 1), ("shorter", "abcd", 0)],
)
def test_revision_compares_with_the_previous_turn_only_when_corrected(score, direction, answer, corrected):
    earlier = [["Write.", "abc"]]
    row = {"histories": [*earlier, ["Do it.", answer]]}
    assert score("count", [("revise", direction)], answer, histories=earlier, row=row) == (1, corrected)
    assert score("count", [("revise", direction)], answer, row=row) == (1, corrected)


def test_published_revision_reads_the_rows_history(score):
    assert score("count", [("revise", "longer")], "a", row={"histories": [["Write.", "abc"]]}) == (0, 0)
    assert score("count", [("revise", "longer")], "a", row={"histories": []}) == (None, None)
