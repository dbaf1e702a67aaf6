import asyncio
import gc
import weakref

import attrition
from attrition import Target
from attrition.testing import FakeAssistant


def test_sessions_whose_replies_come_together_each_send_on_before_the_next_is_checked(tmp_path):
    played, played_when_asked_again = [0], []

    class AllAtOnce(Target):
        barrier = asyncio.Barrier(6)

        async def reply(self, request):
            if request.turn == 2:
                played_when_asked_again.append(played[0])
            await self.barrier.wait()
            return "Fine."

    def note(progress):
        played[0] = progress.turns

    attrition.run(model=AllAtOnce(), sessions=6, concurrency=6, max_turns=2, on_progress=note, out=tmp_path / "run")

    assert played_when_asked_again == [1, 2, 3, 4, 5, 6]


def test_sessions_that_end_out_of_order_get_the_figures_that_score_gives(tmp_path):
    class FirstEndsLast(Target):
        others_asked = asyncio.Event()

        async def reply(self, request):
            if (request.session, request.turn) == (7, 3):
                self.others_asked.set()
            if request.session == 2:
                await self.others_asked.wait()
            return await faithful.reply(request) if (request.session + request.turn) % 3 else "No."

    faithful = FakeAssistant()
    summary = attrition.run(model=FirstEndsLast(), sessions=8, concurrency=2, max_turns=3, out=tmp_path / "run")

    assert summary.complete and 0 < summary.failed_turns < summary.turns
    assert summary == attrition.score(tmp_path / "run")


def test_a_finished_session_is_freed_without_the_garbage_collector(tmp_path):
    first_messages, alive = [], []

    class Watching(Target):
        async def reply(self, request):
            if request.turn == 1:
                alive.append(sum(message() is not None for message in first_messages))
                first_messages.append(weakref.ref(request.messages[0]))
            return "This is prose, whatever was asked for."

    rules = [{"id": "format", "args": {"mode": "xml"}}]
    gc.disable()
    try:
        attrition.run(
            model=Watching(), sessions=5, concurrency=1, max_turns=2, standing_rules=rules, out=tmp_path / "run"
        )
    finally:
        gc.enable()

    assert len(alive) == 5 and max(alive) <= 1
