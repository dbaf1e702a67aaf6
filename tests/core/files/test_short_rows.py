"""A row that leaves out its last cells has room for a stray separator, which would shift the others."""

import pytest

from attrition import InputError
from attrition.core.files import read_rows

COLUMNS = ("name", "note", "style")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("name,note,style\na,b,c\nHello, you\n", 3),
        ("name;note;style\nWait; then go\n", 2),
        ("name, note, style\nHello, you\n", 2),
        ("name,note,style\nRefunds over $1,000\n", 2),
        ("name,note,style\na,b\nHello, you,b\n", 3),
        ('name,note,style\n"two\nlines",so, then\nc\n', 2),
    ],
)
def test_a_separator_that_reads_as_prose_is_refused(saved, text, line):
    with pytest.raises(InputError, match=f"line {line}: .* could be part of the text, or start a new cell"):
        read_rows(saved("a.csv", text), columns=COLUMNS)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("name,note,style\na,b\nc\n", {"name": "a", "note": "b"}),
        ('name,note,style\n"Hello, you", "b"\n', {"name": "Hello, you", "note": "b"}),
        ("name, note, style\na, b, c\nd\n", {"name": "a", "note": "b", "style": "c"}),
        ("name,note,style\na, b,\n", {"name": "a", "note": "b"}),
        ("name,note,style\n7,100 ways\n", {"name": "7", "note": "100 ways"}),
        ("name\tnote\tstyle\nHello, you\t b\n", {"name": "Hello, you", "note": "b"}),
    ],
)
def test_other_short_rows_are_read(saved, text, first):
    assert read_rows(saved("a.csv", text), columns=COLUMNS)[0].data == first
