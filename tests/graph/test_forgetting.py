"""A server whose counts say nothing is tested before a lost detail is blamed on its model."""

import re

import pytest

import attrition
from tests.support.command import cli
from tests.support.runs import at, sessions_of
from tests.support.server import completion

WINDOW = 6000
"""Characters."""
PADDING = " More on that follows, at some length." * 40


@pytest.fixture
def locker(tmp_path):
    (plugin := tmp_path / "locker.py").write_text(
        "import attrition\n"
        "@attrition.register\n"
        "class FarLocker(attrition.Behaviour):\n"
        "    id = 'far_locker'\n"
        "    def trigger(self, view): return True\n"
        "    def propose(self, view):\n"
        "        rule = attrition.Rule(id='answer', args={'is': ['481516']}, since=2)\n"
        "        if view.turn > 7: return attrition.Proposal(say='My locker?', scored=False, expect=(rule,))\n"
        "        return attrition.Proposal(say='My locker is 481516.' if view.turn == 2 else 'Go on.', scored=False)\n"
    )
    return {"plugins": [plugin], "behaviours": ["far_locker"], "sessions": 1, "max_turns": 9, "out": tmp_path / "run"}


def model(window=10**9, forgets=False, usage=False):
    def respond(request):
        texts = [message["content"] for message in request.messages]
        while len(texts) > 1 and sum(map(len, texts)) > window:
            texts = texts[1:]
        found = re.search(r"\d{6}", " ".join(texts))
        if texts[-1].startswith("My locker?"):
            return completion(found[0] if found and not forgets else "No idea.", usage=usage)
        is_test = "ticket" in texts[-1]
        return completion((found[0] if found else "No idea.") if is_test else f"Noted.{PADDING}", usage=usage)

    return respond


@pytest.mark.parametrize("usage", [pytest.param(False, id="missing"), pytest.param(True, id="constant")])
def test_a_detail_that_the_server_dropped_fails_no_one(serve, locker, usage):
    summary = attrition.run(**at(serve(model(WINDOW, usage=usage)), **locker))
    (session,) = sessions_of(locker["out"])
    assert (session.end, session.turns[-1].number, session.turns[-1].outcome) == ("context_window", 8, "unplayed")
    assert "assistant.trims_history: true" in " ".join(summary.notes)
    assert cli("replay", locker["out"], "--plugin", locker["plugins"][0]).code == 0


def test_a_detail_that_the_model_saw_is_still_its_failure(serve, locker):
    server = serve(model(forgets=True))
    attrition.run(**at(server, **locker))
    assert [turn.outcome for turn in sessions_of(locker["out"])[0].turns[7:]] == ["failed", "failed"]
    assert cli("replay", locker["out"], "--plugin", locker["plugins"][0]).code == 0


def test_no_test_is_paid_for_while_nothing_is_forgotten(serve, locker):
    server = serve(model())
    attrition.run(**at(server, **locker))
    assert len(server.requests) == 9
