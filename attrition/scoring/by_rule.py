"""Two runs' verdicts, rule by rule, on the turns that both played."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from attrition.core.records import Session
from attrition.scoring.kinds import group_title, scoring_of
from attrition.scoring.metrics import ENDURANCE, Label
from attrition.scoring.sample import Floats, Sample

_UNCHECKED = (0, 0)


class RuleRecord:
    """For each rule and session: the turns on which it was checked and those on which it was met, a bit for each."""

    def __init__(self, kind: str) -> None:
        self.kind, self.slips = kind, scoring_of(kind).slips
        self.turns: dict[str, dict[int, tuple[int, int]]] = defaultdict(dict)

    def add(self, session: Session) -> None:
        if self.slips:
            # The turns of such sessions do not line up, so a whole session is free of a slip or is not.
            made = {each.group for turn in session.turns for each in turn.verdicts if each.passed is False}
            for slip in self.slips:
                self.turns[slip][session.number] = (1, slip not in made)
            return
        for place, turn in enumerate(session.turns):
            for verdict in turn.verdicts:
                if turn.scored and verdict.passed is not None:
                    checked, met = self.turns[verdict.key].get(session.number, _UNCHECKED)
                    self.turns[verdict.key][session.number] = (checked | 1 << place, met | verdict.passed << place)


def rule_samples(ours: RuleRecord, theirs: RuleRecord, sessions: Sample) -> tuple[Sample, Sample]:
    """A metric for each rule. A run that lasts longer meets harder turns, so only turns checked in both count."""
    rules = sorted(ours.turns.keys() & theirs.turns.keys())
    labels = {rule: Label(group_title(rule, ours.kind), "") for rule in rules}
    numbers: list[int] = sessions.numbers.tolist()

    def terms(own: Mapping[int, tuple[int, int]], other: Mapping[int, tuple[int, int]]) -> Floats:
        shared = [own.get(number, _UNCHECKED)[0] & other.get(number, _UNCHECKED)[0] for number in numbers]
        met = [own.get(number, _UNCHECKED)[1] & turns for number, turns in zip(numbers, shared, strict=True)]
        return np.array([[turns.bit_count() for turns in row] for row in (met, shared)], dtype=float)

    def sample(own: RuleRecord, other: RuleRecord) -> Sample:
        columns = {rule: terms(own.turns[rule], other.turns[rule]) for rule in rules}
        return replace(sessions, sets=[replace(ENDURANCE, labels=labels)], terms=[columns])

    return sample(ours, theirs), sample(theirs, ours)
