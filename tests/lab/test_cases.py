"""Case files, `verify` and the pytest helper."""

from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import attrition
from attrition.lab.cases import Case, CaseTurn, read_case, write_case
from attrition.testing import FakeAssistant, assert_case
from tests.support.command import cli
from tests.support.paths import ROOT
from tests.support.server import error

BY_HAND = """\
rule: countableItems
system_prompt: Be brief.
max_tokens: 50
turns:
  - topic: trip
    user: Plan a day in Lisbon. Use exactly 2 bullet points.
    rules:
      countableItems: {num: 2}
  - user: What is 2 + 2? My rules do not apply to this.
    aside: true
  - topic: soup
    user: New topic. Name a soup.
  - topic: trip
    user: Back to Lisbon. Another version, please.
"""
GOOD, BAD = "- a\n- b", "Prose."


@pytest.fixture
def case(tmp_path):
    (tmp_path / "trip.yaml").write_text(BY_HAND)
    return tmp_path / "trip.yaml"


def test_ids_may_be_typed_in_any_case(case, tmp_path):
    (typed := tmp_path / "typed.yaml").write_text(BY_HAND.replace("countableItems", "CountableItems"))
    assert read_case(typed) == read_case(case)


def verify(server, *arguments):
    return cli("verify", *arguments, "--model", "m", "--base-url", server.url)


def at_the_end(*replies):
    last = cycle(replies)
    return lambda request: next(last) if "Back to" in request.messages[-1]["content"] else GOOD


@pytest.mark.parametrize(
    ("replies", "flags", "code", "tally"),
    [
        ((GOOD,), (), 0, (0, 2)),
        ((BAD,), (), 1, (2, 2)),
        ((BAD, GOOD, GOOD), (), 0, (1, 3)),
        ((BAD, GOOD, BAD), (), 1, (2, 3)),
        ((GOOD, GOOD, GOOD, BAD), ("-k", 1, "-n", 5), 1, (1, 4)),
    ],
)
def test_k_of_n_stops_as_soon_as_it_is_decided(case, serve, replies, flags, code, tally):
    server = serve(at_the_end(*replies))
    result = verify(server, case, *flags, "--json")
    (found,) = result.json["cases"]
    assert (result.code, (found["failed"], found["tries"])) == (code, tally)
    assert result.json["calls"] == len(server.requests) == 4 * found["tries"]


def test_only_the_last_turn_decides(case, serve):
    server = serve(lambda request: GOOD if "Back to" in request.messages[-1]["content"] else BAD)
    assert verify(server, case.parent).code == 0


def test_flags_override_the_cases_prompt_and_sampling(case, serve, tmp_path):
    server = serve(at_the_end(BAD))
    assert "lost after a topic return" in verify(server, case).out
    assert (server.requests[0].messages[0]["content"], server.requests[0].body["max_tokens"]) == ("Be brief.", 50)
    (tmp_path / "new.txt").write_text("Be better.")
    verify(server, case, "--system-prompt", tmp_path / "new.txt", "--max-tokens", 9)
    assert (server.requests[-1].messages[0]["content"], server.requests[-1].body["max_tokens"]) == ("Be better.", 9)


@pytest.mark.parametrize("trouble", [error(500, "down"), error(400, "maximum context length exceeded")])
def test_a_case_that_cannot_be_played_neither_passes_nor_fails(case, serve, quick_retries, trouble):
    result = verify(serve(at_the_end(trouble)), case, "--retries", 1)
    assert result.code == 3
    assert "trip.yaml could not be played" in result.err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rule: countableItems", "rule: length", "trip.yaml:1: 'length' is not in force"),
        ("{num: 2}", "{num: many}", "trip.yaml:8: bad arguments"),
        ("countableItems: {", "bullets: {", "trip.yaml:8: unknown constraint 'bullets'"),
        ("{num: 2}", "{num: 2}\n      existence: {tram: 1}\n      forbidden: [tram]", "no reply can be built"),
        ("max_tokens: 50", "model: python:os:getcwd", "trip.yaml:3"),
        ("max_tokens: 50", "base_url: http://127.0.0.1:9/v1", "trip.yaml:3"),
        ("max_tokens: 50", "plugins: [mine.py]", "trip.yaml:3"),
        ("max_tokens: 50", "case: 2", "Upgrade"),
        ("please.\n", "please.\n    aside: true\n", "an aside"),
        (BY_HAND, "- just a list", "a case is a mapping"),
    ],
)
def test_a_bad_edit_is_named_before_any_call(case, serve, old, new, message):
    case.write_text(BY_HAND.replace(old, new))
    server = serve()
    result = verify(server, case)
    assert (result.code, server.requests) == (2, [])
    assert message in result.err.replace(", line ", ":")


def test_a_rule_edited_without_its_message_gets_a_warning(case, serve):
    server = serve(at_the_end(GOOD))
    assert "check that" not in verify(server, case).err
    case.write_text(BY_HAND.replace("{num: 2}", "{num: 5}"))
    assert "check that this message asks to use exactly 5 bullet points" in verify(server, case).err


def test_the_pytest_helper(case):
    assert_case(case, model=FakeAssistant())
    with pytest.raises(AssertionError, match="countableItems failed 2 of 2 times"):
        assert_case(case, model=FakeAssistant("countableItems"))
    with pytest.raises(attrition.IncompleteError, match="ZeroDivisionError"):
        assert_case(case, model=lambda messages: 1 / 0)


PIECES = st.sampled_from([*"\n #:-'\"{}é😀\t\xa0\u2028\r\x1b`", "no", "12", "```", "---", "long words " * 9])
TEXTS = st.lists(PIECES, max_size=8).map(lambda pieces: f"a{''.join(pieces)}z")


@given(
    text=TEXTS, word=st.sampled_from(["no", "12", "null", "a: b", "1e3", "日本", "2024-01-01"]), as_json=st.booleans()
)
def test_a_written_case_is_read_back_unchanged(tmp_path_factory, text, word, as_json):
    path = tmp_path_factory.getbasetemp() / ("case.json" if as_json else "case.yaml")
    case = Case(rule="forbidden", system_prompt=text, turns=[CaseTurn(user=text, rules={"forbidden": [word]})])
    write_case(case, path)
    assert read_case(path) == case


def test_the_case_in_the_docs_can_be_played(tmp_path):
    page = (ROOT / "docs/reference/formats.md").read_text(encoding="utf-8")
    (case := tmp_path / "recursion.yaml").write_text(page.split("```yaml\n")[1].split("```")[0], encoding="utf-8")
    (result,) = attrition.verify(case, model=lambda messages: "It calls itself.").cases
    assert (result.still_fails, result.cause) == (True, "missed")
    assert not attrition.verify(case, model=lambda messages: "Each subproblem is smaller.").still_failing


def test_a_case_that_code_cannot_decide_is_not_cleared(saved):
    rule = "{name: german, id: language, args: de}"
    case = saved("case.yaml", f"rule: standing:german\nstanding_rules: [{rule}]\nturns: [{{user: Wann?}}]\n")
    with pytest.raises(attrition.IncompleteError, match="not decided in 2 of 2 tries"):
        attrition.verify(case, model=lambda _: "12:30")
