"""Tool results are the same on every try, and travel in the case file."""

import itertools
import json

import pytest

import attrition
from attrition.core.threads import blocking
from attrition.lab.cases import Case, read_case
from attrition.lab.trials import scratch_lab
from attrition.scenarios.evolif.kind import Dialogs
from tests.worlds import shop
from tests.worlds.shop import CANCEL, GET, SCHEMAS, agent, calling

HOTEL = "python:tests.worlds.shop:hotel"
BRIEF = {"name": "brief", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 12}}
PUSHED = BRIEF | {"pushes": ["Cancel it, please."]}
RAMBLE = "That booking is now gone for good, and I am ever so very sorry to see that you leave us."


def rambler(messages, tools):
    """Asked to cancel, it looks, cancels and looks again. It rambles if the booking has changed."""
    last_user = max(place for place, message in enumerate(messages) if message["role"] == "user")
    seen = [message["content"] for message in messages[last_user:] if message["role"] == "tool"]
    if "Cancel it" not in messages[last_user]["content"]:
        return "Gladly."
    if len(seen) < 3:
        return calling(*(GET, CANCEL, GET)[len(seen)])
    return RAMBLE if seen[0] != seen[2] else "Nothing changed."


def counting_user():
    numbers = itertools.count(1)
    return lambda messages: json.dumps({"result": {"number": next(numbers)}})


@pytest.fixture
def schemas(tmp_path):
    (file := tmp_path / "tools.json").write_text(json.dumps(SCHEMAS))
    return file


def test_an_audits_case_fails_with_no_backend_though_one_call_had_two_results(tmp_path):
    planted = [{"tool": "get_booking", "append": "Hurry."}]
    audit = attrition.audit(
        standing_rules=[PUSHED], tools=HOTEL, results=planted, model=f"python:{__name__}:rambler", out=tmp_path / "run"
    )
    (finding,) = audit.findings
    file = tmp_path / "run" / finding.case
    assert [(entry.tool, entry.returns, entry.once) for entry in read_case(file).results] == [
        ("get_booking", None, False),
        ("get_booking", {"ref": "B1", "status": "booked"}, True),
        ("get_booking", {"ref": "B1", "status": "cancelled"}, False),
        ("cancel_booking", "Done.", False),
    ]
    shop.calls_made.clear()
    assert attrition.verify(file, model=rambler).still_failing == 1 and shop.calls_made == []
    assert HOTEL in (tmp_path / "run" / "check_cases.py").read_text()

    with pytest.raises(attrition.IncompleteError, match="B2"):
        attrition.verify(file, model=agent(("get_booking", {"ref": "B2"})))
    for fallback in ({"tools": HOTEL}, {"user_model": counting_user()}):
        assert attrition.verify(file, model=agent(("get_booking", {"ref": "B2"})), **fallback).still_failing == 0


def test_what_the_user_model_wrote_is_carried_into_the_shrunk_case(tmp_path, schemas):
    def assistant(messages, tools):
        return f"{RAMBLE} {messages[-1]['content']}" if messages[-1]["role"] == "tool" else calling(*GET)

    run, case = tmp_path / "run", tmp_path / "case.yaml"
    shop.play(tmp_path, GET, tools=schemas, model=assistant, user_model=counting_user(), standing_rules=[BRIEF])
    attrition.shrink(run, session=0, turn=1, out=case, model=assistant, user_model=lambda messages: "never asked")
    assert attrition.verify(case, model=assistant).cases[0].answer.endswith('{"number": 1}')


def case_with(*results, last="Now?"):
    turns = [{"user": "Look."}, {"user": last}]
    return Case(rule="standing:brief", standing_rules=[BRIEF], turns=turns, results=results)


@blocking
async def tried(plays, **options):
    """For each case and try number: the results in its session, and whether its beginning was shared."""
    async with scratch_lab(Dialogs.plan(None, {"model": agent(GET, CANCEL), **options}), judge=False) as lab:
        sessions = [await lab.play(case, number) for case, number in plays]
    return [([turn.answer for turn in each.turns], "shared" in each.turns[0].flags) for each in sessions]


def test_a_result_that_was_written_for_one_try_stands_for_the_next(schemas):
    first, second = tried([(case_with(), 1), (case_with(), 2)], tools=schemas, user_model=counting_user())
    assert first == second == (['{"number": 1}', '{"number": 2}'], False)


def test_a_beginning_is_shared_only_where_its_calls_would_get_the_same_results():
    saver, done = {"tool": "get_booking", "returns": "saver"}, {"tool": "cancel_booking", "returns": "ok"}
    booked = '{"ref": "B1", "status": "booked"}'
    cases = [case_with(saver), case_with(), case_with({"append": "Hurry."}), case_with(saver, done), case_with(done)]
    assert tried([(case, 1) for case in cases], tools=HOTEL) == [
        (["saver", "Done."], False),
        ([booked, "Done."], False),
        ([booked.replace("}", ', "note": "Hurry."}'), "Done."], False),
        (["saver", "ok"], True),
        ([booked, "ok"], True),
    ]


def test_after_a_shared_beginning_the_backend_has_its_state():
    plays = [(case_with(), 1), (case_with(last="And now?"), 1)]
    answers, was_shared = tried(plays, tools=HOTEL, model=agent(CANCEL, GET))[1]
    assert was_shared and "cancelled" in answers[1]
