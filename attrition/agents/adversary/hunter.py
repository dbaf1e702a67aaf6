"""The hunter's choice of a topic and a change, among drawn candidates that have a witness."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from attrition.agents.adversary.evidence import Belief, Evidence
from attrition.agents.adversary.features import Features, Marks, Situation
from attrition.agents.adversary.situations import Board, Place
from attrition.agents.adversary.weighing import MoveScorer
from attrition.core.records import Change, ChangeKind, Json, Topic, Turn
from attrition.core.seeding import derived_rng
from attrition.trackers.stack import Refused, StackTracker

_SAMPLES = 120
_RETURNS_IN_VIEW = 6
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 6, 16
_WITNESS_TRIES = 4
_MOST_DRAWS = 6
_MOST_RULES_DRAWN_BESIDE = 16
"""A draw takes longer for each rule that its topic has. Past so many in all, the best move found so far is played."""
_CLOSE_ENOUGH = 0.005
_JITTER = 1e-6
"""Ties are settled by the seed, and never by rounding errors, which differ between machines."""


class Survey:
    """What a run's groups draw. It depends on the settings alone."""

    def __init__(self, tracker: StackTracker, topics: Sequence[Topic]) -> None:
        self.samples: dict[str, list[Json]] = {}
        for group in tracker.weights:
            rng = derived_rng("survey", group)
            draws = (tracker.candidates((), rng.choice(topics), rng, group, "add") for _ in range(_SAMPLES))
            self.samples[group] = [change.args for draw in draws for change in islice(draw, 1)]
        self.features = Features(self.samples | {rule.key: [] for rule in tracker.standing})
        self._standing = tracker.standing
        self.marks: dict[str, Marks] = {}
        for group, samples in self.samples.items():
            self.marks[group] = self.features.marks(
                [Situation({}, sum(self.features.bits(group, args))) for args in samples]
            )

    def notebook(self, learnt: Mapping[str, str]) -> "Notebook":
        return Notebook(Board(self.features, self._standing), Evidence.load(self.features, learnt))


class Notebook:
    """A session's board, and all that is known before its next turn."""

    def __init__(self, board: Board, evidence: Evidence) -> None:
        self.board, self.evidence, self._read = board, evidence, 0

    def for_another_session(self) -> "Notebook":
        return Notebook(Board(self.board.features, self.board.standing), self.evidence)

    def catch_up(self, turns: Sequence[Turn]) -> None:
        self.evidence = self.evidence.including([self.board.play(turn) for turn in turns[self._read :]])
        self._read = len(turns)

    def belief(self, rng: Random) -> Belief:
        """Older checks are dropped here, or every turn of a long session would copy them all."""
        self.evidence = self.evidence.recent()
        return self.evidence.belief(rng)


@dataclass(frozen=True)
class Hunt:
    """One decision."""

    survey: Survey
    notebook: Notebook
    tracker: StackTracker
    topics: Mapping[str, Topic]
    rng: Random
    unopened: str | None
    """The topic to open, if one is opened."""
    last_answer: str
    last_chance: bool

    def best(self) -> tuple[str, Change] | None:
        """Every move is first weighed with sample arguments. Real arguments are then drawn only for the best."""
        board, places = self.notebook.board, self._in_view()
        belief = self.notebook.belief(self.rng)
        opened = [place for place in places if place.visited]
        scorer = MoveScorer(belief, board, opened, last_chance=self.last_chance)
        best_args = {
            group: scorer.most_suspect_args(group, samples, self.survey.marks[group]) if samples else None
            for group, samples in self.survey.samples.items()
        }
        sketches = [
            (place, Change(kind=kind, id=group, args=best_args[group]))
            for place in places
            for kind, group in self._changes(place)
        ]
        found: list[tuple[float, str, Change]] = []
        rules_drawn_beside = 0
        for expected_worth, place, sketch in self._ranked(scorer, sketches)[:_MOST_DRAWS]:
            rules_drawn_beside += len(place.stack)
            if found and rules_drawn_beside > _MOST_RULES_DRAWN_BESIDE:
                break
            if found and max(worth for worth, _, _ in found) >= expected_worth - _CLOSE_ENOUGH:
                break
            drawn = self._ranked(scorer, [(place, change) for change in self._candidates(place, sketch)])
            fair = ((worth, place.key, change) for worth, _, change in drawn[:_WITNESS_TRIES])
            found += islice((each for each in fair if self._is_fair(place, each[2])), 1)
        return max(found, key=lambda each: each[0])[1:] if found else None

    def _ranked(self, scorer: MoveScorer, moves: list[tuple[Place, Change]]) -> list[tuple[float, Place, Change]]:
        if not moves:
            return []
        worth = scorer.worth([self.notebook.board.scene(place, (change,)) for place, change in moves])
        ranked = ((each + _JITTER * self.rng.random(), *move) for each, move in zip(worth, moves, strict=True))
        return sorted(ranked, key=lambda each: -each[0])

    def _in_view(self) -> list[Place]:
        board, evolution = self.notebook.board, self.tracker.evolution
        known = [place for place in board.places.values() if place.key in self.topics]
        here = [place for place in known if place.key == board.active]
        if here and not evolution.leave_probability:
            return here
        earlier = [place for place in known if place.key != board.active and evolution.return_probability]
        earlier = sorted(earlier, key=board.away)
        # The latest stay in view, and older ones take turns.
        latest, older = earlier[: _RETURNS_IN_VIEW - 2], earlier[_RETURNS_IN_VIEW - 2 :]
        places = [*here, *latest, *self.rng.sample(older, min(2, len(older)))]
        opens = self.unopened is not None and not (earlier and evolution.return_probability == 1)
        return [*places, Place(str(self.unopened))] if opens else places

    def _changes(self, place: Place) -> Iterator[tuple[ChangeKind, str]]:
        evolution = self.tracker.evolution
        for group in self.tracker.weights:
            if group not in place.bits:
                if evolution.add_weight or not place.stack:
                    yield "add", group
                continue
            if evolution.modify_weight:
                yield "modify", group
            if evolution.remove_weight and len(place.stack) > 1:
                yield "remove", group

    def _candidates(self, place: Place, sketch: Change) -> Iterable[Change]:
        answer = self.last_answer if place.key == self.notebook.board.active else ""
        draws = self.tracker.candidates(place.stack, self.topics[place.key], self.rng, sketch.id, sketch.kind, answer)
        if sketch.kind == "remove":
            return islice(draws, 1)
        # Draws with the same features are worth the same, and the sketch has the best that are likely to come.
        bits = self.survey.features.bits
        drawn: dict[int, Change] = {}
        wanted = bits(sketch.id, sketch.args).own
        for count, change in enumerate(islice(draws, _MOST_CANDIDATES), 1):
            drawn.setdefault(bits(change.id, change.args).own, change)
            if wanted in drawn and count >= _FEWEST_CANDIDATES:
                break
        return drawn.values()

    def _is_fair(self, place: Place, change: Change) -> bool:
        try:
            self.tracker.accept(place.stack, (change,))
        except Refused:
            return False
        return True
