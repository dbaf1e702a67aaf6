import io
import json
import sys
import time

import pytest

from attrition.core.files import read_json_rows, read_rows
from attrition.core.files.tables import MAX_TITLE_ROWS

COLUMNS = ("name", "key_points", "note")
ROWS = [{"name": "a, b", "key_points": "x"}, {"name": "c", "key_points": "y"}]
FIRST, SECOND = map(json.dumps, ROWS)


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (f"{FIRST}\n{SECOND}", [1, 2]),
        (f"\n{FIRST}\r\n  \r\n\ufeff{SECOND}\r\n\r\n", [2, 4]),
        (f"[\n{FIRST},\n\n{SECOND}\n]", [2, 4]),
        ("\n".join(json.dumps(row, indent=1) for row in ROWS), [1, 5]),
        (f"```json\n{FIRST}\n{SECOND}\n```", [2, 3]),
        (f"// mine\n{FIRST} # it's \"good\n# {FIRST}\n{SECOND}", [2, 4]),
        (f"{FIRST},\n{SECOND},\n", [1, 2]),
    ],
)
def test_json_rows_in_any_layout_and_suffix(saved, text, lines):
    for rows in (read_json_rows(saved("a.csv", text)), read_rows(saved("a.jsonl", text)), read_rows(saved("a", text))):
        assert [(row.line, row.data) for row in rows] == list(zip(lines, ROWS, strict=True))


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("a.csv", 'name,key_points\n"a, b",x\nc,y', [2, 3]),
        ("a.csv", " NAME ; Key Points \na, b;x\n\n;\nc;y\n", [2, 5]),
        ("a.tsv", "Name\tkeyPoints\tnote\na, b\tx\t\nc\ty\n", [2, 3]),
        ("a.csv", "sep=:\nname:key-points\na, b:x\nc:y\n", [3, 4]),
        ("a.csv", 'My list, final\n\nname,key_points,note\n"a, b", x\nc,y\n', [4, 5]),
        ("a.csv", 'name,key_points\n"a, b",x,\nc,y,\n', [2, 3]),
        ("a.csv", ',name,key_points\n0,"a, b",x\n1,c,y\n', [2, 3]),
        ("a.csv", 'name,key_points\n"a, b",x\n\ufeffname,key_points\nc,y\n', [2, 4]),
        ("a.md", "| name | key points |\n| --- | --- |\n| a, b | x |\n| c | y |\n", [3, 4]),
        ("a.yaml", "- name: a, b\n  Key points: x\n- {name: c, key_points: y}", [1, 3]),
        ("a.txt", "# mine\nitems:\n- {name: 'a, b', key_points: x}\n- {name: c, key_points: y}", [3, 4]),
        ("a.yaml", "name: a, b\nkey_points: x\n---\nname: c\nkey_points: y", [1, 4]),
    ],
)
def test_tables_and_yaml_in_any_layout(saved, name, text, lines):
    rows = read_rows(saved(name, text), columns=COLUMNS)
    assert [(row.line, row.data) for row in rows] == list(zip(lines, ROWS, strict=True))


def test_a_cell_may_span_lines(saved):
    rows = read_rows(saved("a.csv", 'name,note\n"one\n\n""two""",x\nc,y\n'))
    assert [(row.line, row.data["name"]) for row in rows] == [(2, 'one\n\n"two"'), (5, "c")]


def test_commas_are_text_in_a_single_column(saved):
    assert read_rows(saved("a.csv", "name\na, b; c\n"), columns=COLUMNS)[0].data == {"name": "a, b; c"}


def test_a_row_of_known_names_is_not_the_header(saved):
    [row] = read_rows(saved("a.csv", "name,note\na,b;name;note;key points\n"), columns=COLUMNS)
    assert row.data == {"name": "a", "note": "b;name;note;key points"}


def test_skipped_lines_are_reported(saved, caplog):
    read_rows(saved("a.csv", "Title\nname,note\na,b\nname,note\n"), columns=COLUMNS)
    assert [message.partition("a.csv, ")[2] for message in caplog.messages] == [
        "line 1: skipped a title above the header.",
        "line 4: skipped a repeat of the header.",
    ]


def test_title_rows_are_limited(saved, refusal):
    def titled(count):
        return saved("a.csv", "Title\n" * count + "name,note\na,b\n")

    assert len(read_rows(titled(MAX_TITLE_ROWS), columns=COLUMNS)) == 1
    assert "no header row" in refusal(read_rows, titled(MAX_TITLE_ROWS + 1), columns=COLUMNS)


@pytest.mark.parametrize(("name", "text"), [("a.jsonl", '{{"name": "{}"}}\n'), ("a.csv", 'name,note\n"{}",\n')])
def test_a_row_may_hold_megabytes(saved, name, text):
    reply = "é word," * 500_000
    assert [row.data for row in read_rows(saved(name, text.format(reply)), columns=COLUMNS)] == [{"name": reply}]


def test_odd_characters_stay_in_their_row(saved):
    [row] = read_json_rows(saved("a.jsonl", '{"name": "a\u2028b\x85c\\td\\u0000\\udc00"}\n'))
    assert row.data == {"name": "a\u2028b\x85c\td\0\ufffd"}


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.jsonl", '{"a": 1}\n{"a": 2\n{"a": 3}\n', "line 2: not valid JSON: the value that starts here is never"),
        ("a.jsonl", '{"a": 1}\n{"a": "open\n{"a": 3}\n', "line 2: not valid JSON at column 12: a string is not closed"),
        ("a.jsonl", '{"a": 1}\n{"a": "cut', "line 2: not valid JSON at column 7: unterminated string"),
        ("a.jsonl", '{"a": 1} oops\n', "line 1: not valid JSON at column 10"),
        ("a.jsonl", '{"a": "C:\\data"}', "write a backslash as"),
        ("a.jsonl", "{“a”: 1}", "straight double quotes"),
        ("a.jsonl", '{"a": [1,,]}', "line 1: not valid JSON at column 10: a value is missing, or a comma follows"),
        ("a.jsonl", '{"a": [,]}', "line 1: not valid JSON at column 8: a value is missing, or a comma follows"),
        ("a.jsonl", '{"a": 1}\n/* note\n{"a": 2}', "line 2: not valid JSON at column 1: JSON has no comments"),
        (
            "a.json",
            '{"a": "Use "#tag" here"\n}',
            "line 1: not valid JSON at column 13: JSON has no comments, and a quote",
        ),
        ("a.jsonl", '{"a": [1, 2,]}', "a comma follows the last item"),
        ("a.jsonl", '// "a"\n{"a": 1, // first\n"b": 2}', "line 2: not valid JSON at column 10: JSON has no comments"),
        ("a.csv", 'name,note\n"a" ,b\n', "line 2: a quoted cell is never closed, or text or a space follows"),
        ("a.jsonl", '{"a": 1}\n[1]', "line 2: expected an object with named fields, and found a list"),
        ("a.jsonl", '{"a": 1}\n{"a": 1, "a": 2}', "line 2: 'a' is given twice"),
        ("a.jsonl", '{"name": 1, "Name": 2}', "line 1: 'name' is given twice"),
        ("a.jsonl", '{"a": ' + "9" * 5000 + "}", "line 1: a number has too many digits"),
        ("a.json", '[{"a": 1},\nnull]', "line 2: expected an object"),
        ("a.yaml", "one\ntwo\n", "line 1: expected a list"),
        ("a.csv", 'name,note\na,"open\nb,c\n', "line 2: a quoted cell is never closed"),
        ("a.csv", "name,note\na,b,c\n", "line 2: cell 3 has no name"),
        ("a.csv", "name,note\na,b\nHello, you,\n", "line 3: this row has 3 cells, and the header has 2"),
        ("a.csv", "name,Name\na,b\n", "line 1: two columns are named 'name'"),
        ("a.csv", "a,b\nname,note\n", "line 1: this row looks like data"),
        ("a.csv", "a,b\nc,d\n", "line 1: found no header row"),
        ("a.csv", "nam\na\n", "line 1: unknown column 'nam'. Did you mean 'name'?"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_rows_are_refused_with_their_line(saved, refusal, name, text, expected):
    assert expected in refusal(read_rows, saved(name, text), columns=COLUMNS)


def test_comment_marks_and_commas_in_strings_are_text(saved):
    text = 'See http://a.b/#c /* d */ [e,] {f,} \\" # g \\'
    [row] = read_json_rows(saved("a.jsonl", f'{{"name": {json.dumps(text)}, "note": [1, 2]}} // why'))
    assert row.data == {"name": text, "note": [1, 2]}


@pytest.mark.parametrize("piece", ["/* ", '"\\', ", ", " ", "[,", '"#'])
def test_megabytes_of_broken_json_are_refused_at_once(saved, refusal, piece):
    path, started = saved("a.jsonl", "// mine\n[1," + piece * 500_000 + "?"), time.process_time()
    assert "line 2: " in refusal(read_json_rows, path)
    assert time.process_time() - started < 10


def test_a_dash_reads_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(f"\n{FIRST}\n".encode("utf-16"))))
    [row] = read_json_rows("-")
    assert (row.data, row.where) == (ROWS[0], "standard input, line 2")
