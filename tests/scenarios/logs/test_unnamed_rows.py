"""Rows with no id are one conversation only if no column could tell several apart."""

import pytest

import attrition
from tests.support.logs import imported

ROWS = ("a,user,Is it MAPLE-7731?", "a,assistant,I cannot say.", "b,user,The code?", "b,assistant,It is MAPLE-7731.")
SECRET = [{"id": "secret", "args": ["MAPLE-7731"]}]


def log(folder, column):
    (file := folder / "log.csv").write_text("\n".join((f"{column},role,content", *ROWS)), "utf-8")
    return file


@pytest.mark.parametrize("column", ["call_id", "ticket", "case_ref"])
def test_a_column_that_may_be_an_id_is_named(tmp_path, column):
    with pytest.raises(attrition.InputError, match=f"'{column}' may tell 2 conversations apart"):
        imported(log(tmp_path, column), standing_rules=SECRET)


@pytest.mark.parametrize(("column", "sessions"), [("ticket_id", 2), ("request_id", 1), ("turn", 1)])
def test_a_column_whose_meaning_is_known_is_not_asked_about(tmp_path, column, sessions):
    assert imported(log(tmp_path, column), standing_rules=SECRET).sessions == sessions
