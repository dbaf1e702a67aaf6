"""Shrinking on recorded replies: what is reused, and what is still asked afresh."""

import json
from collections import defaultdict
from random import Random

import pytest
import yaml

import attrition
from attrition import IncompleteError
from attrition.testing import FakeAssistant

SETTINGS = {"sessions": 1, "max_turns": 12, "patience": 0, "groups": ["startwith", "endwith", "case"]}


class Watched(FakeAssistant):
    """It notes the turns that each thread asked for. `breaks` is also told whether the thread began at turn 1."""

    def __init__(self, breaks):
        self.threads = defaultdict(list)
        super().__init__(lambda rule, request: breaks(request.turn - rule.since, 1 in self.threads[request.thread_id]))

    async def reply(self, request):
        self.threads[request.thread_id].append(request.turn)
        return await super().reply(request)


@pytest.fixture(scope="module")
def shrink(tmp_path_factory):
    run = tmp_path_factory.mktemp("reuse") / "run"
    attrition.run(model=Watched(lambda age, _: age >= 3), out=run, **SETTINGS)
    failure = attrition.diagnose(run).failures[-1]
    return lambda out, model, **options: attrition.shrink(
        run, session=0, turn=failure.turn, rule=failure.key, out=out, model=model, **options
    )


def test_beginnings_are_not_paid_for_twice_and_the_case_is_confirmed_afresh(tmp_path, shrink):
    model = Watched(lambda age, _: age >= 3)
    result = shrink(tmp_path / "case.yaml", model)
    tries = list(model.threads.values())
    assert (result.turns_after, result.calls) == (4, sum(map(len, tries)))
    assert [4] in tries
    assert tries.count([1, 2, 3, 4]) >= 2
    assert "failed it 2 of 2 times" in yaml.safe_load((tmp_path / "case.yaml").read_text())["note"]


def test_a_case_that_fails_only_on_reused_replies_gives_way_to_one_that_holds(tmp_path, shrink):
    def breaks(age, fresh):
        return age >= (3 if fresh else 2)

    assert shrink(tmp_path / "case.yaml", Watched(breaks)).turns_after == 4
    assert attrition.verify(tmp_path / "case.yaml", model=Watched(breaks)).still_failing == 1


def test_no_file_is_left_when_nothing_holds_on_fresh_replies(tmp_path, shrink):
    result = shrink(tmp_path / "case.yaml", Watched(lambda age, fresh: age >= 2 and not fresh))
    assert (result.case, (tmp_path / "case.yaml").exists()) == (None, False)


def test_a_failure_that_reused_replies_hide_is_still_found(tmp_path, shrink):
    assert shrink(tmp_path / "case.yaml", Watched(lambda age, fresh: age >= 3 and fresh)).turns_after == 4


def test_a_noisy_assistant_shrinks_to_a_true_case(tmp_path, shrink):
    rng = Random(0)
    shrink(tmp_path / "case.yaml", Watched(lambda age, _: rng.random() < (0.85 if age >= 3 else 0.1)))
    assert attrition.verify(tmp_path / "case.yaml", model=Watched(lambda age, _: age >= 3)).still_failing == 1


def test_calls_are_held_back_for_confirming(tmp_path, shrink):
    result = shrink(tmp_path / "case.yaml", Watched(lambda age, _: age >= 3), max_calls=20)
    assert (result.minimal, result.calls <= 20) == (False, True)
    assert "failed it 2 of 2 times" in yaml.safe_load((tmp_path / "case.yaml").read_text())["note"]


def test_a_search_that_is_stopped_says_that_its_case_is_not_confirmed(tmp_path, shrink):
    out = tmp_path / "case.yaml"

    def breaks(age, _):
        if out.exists():
            raise RuntimeError("down")
        return age >= 3

    with pytest.raises(IncompleteError, match="not yet confirmed"):
        shrink(out, Watched(breaks), retries=0)
    assert "not yet confirmed" in yaml.safe_load(out.read_text())["note"]


@pytest.mark.parametrize("other", [{}, {"model": "n"}, {"temperature": 0.3}, {"system_prompt": "Be brief."}])
def test_stored_replies_are_reused_only_for_the_runs_own_assistant(tmp_path, serve, other):
    server = serve(lambda _: "stored words")
    lower = [{"id": "case", "args": {"mode": "all_lower"}}]
    rows = ["Name a tree, all in lower case.", "Another one.", "And one more."]
    (tmp_path / "dialog_0.jsonl").write_text(
        "\n".join(json.dumps({"active_topic": 1, "user_query_verified": row, "instructions": lower}) for row in rows)
    )

    def answers(words):
        return lambda request: words.upper() if len(request.messages) > 4 else words

    server.respond = answers("stored words")
    attrition.run(model="m", base_url=server.url, dialogs=tmp_path, out=tmp_path / "run")
    server.respond = answers("new words")
    server.requests.clear()
    result = attrition.shrink(tmp_path / "run", session=0, turn=3, out=tmp_path / "case.yaml", **other)
    assert result.turns_after == 3
    assert ("stored words" in str(server.requests)) == (not other)
