"""The topic tracker: stay, open a new topic, or return to an earlier one."""

from collections.abc import Collection
from itertools import pairwise
from random import Random

from attrition.core.records import Move, Record
from attrition.trackers.evolution import Evolution


class Topics(Record):
    """Where the conversation has been. Topics are named by their keys, as text."""

    arrivals: tuple[tuple[int, str], ...] = ()
    """Each turn on which the topic changed, with the topic it changed to."""

    @property
    def active(self) -> str | None:
        return self.arrivals[-1][1] if self.arrivals else None

    def streak(self, turn: int) -> int:
        """Turns in a row on the active topic before `turn`."""
        return turn - self.arrivals[-1][0] if self.arrivals else 0

    def earlier(self, turn: int) -> dict[str, int]:
        """The topics that can be returned to at `turn`, with the turns spent away from each."""
        left = {topic: then for (_, topic), (then, _) in pairwise(self.arrivals)}
        left.pop(self.active or "", None)
        return {topic: turn - then for topic, then in left.items()}

    def move_to(self, topic: str, turn: int) -> tuple["Topics", Move, int]:
        """The tracker after the move, its kind, and the turns spent away."""
        if topic == self.active:
            return self, "stay", 0
        away = self.earlier(turn).get(topic)
        return Topics(arrivals=(*self.arrivals, (turn, topic))), "new" if away is None else "return", away or 0


def draw_topic(
    topics: Topics,
    turn: int,
    pool: Collection[str],
    evolution: Evolution,
    rng: Random,
    move: Move | None = None,
    fresh: Collection[str] | None = None,
) -> str:
    """The topic of `turn`. A `move` that is asked for is made if it can be.

    While any topics are `fresh`, the others are left, and are returned to only if that is asked for.
    """
    active = topics.active
    fresh = None if move else fresh
    if active is not None and move is None:
        leaves = topics.streak(turn) >= evolution.min_topic_turns and rng.random() < evolution.leave_probability
        leaves = leaves or bool(fresh and active not in fresh)
        move = "stay" if not leaves else "return" if rng.random() < evolution.return_probability else "new"
    if active is not None and move == "stay":
        return active
    earlier = list(topics.earlier(turn))
    seen = {*earlier, active}
    unopened = [topic for topic in pool if topic not in seen]
    earlier = [topic for topic in earlier if not fresh or topic in fresh]
    choices = (earlier or unopened) if move == "return" else (unopened or earlier)
    return rng.choice(choices or [active or ""])
