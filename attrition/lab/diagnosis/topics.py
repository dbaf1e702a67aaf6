"""Whether a topic is what makes a rule fail, wherever in a conversation it comes up."""

from collections import defaultdict
from dataclasses import dataclass, field

from attrition.core.records import Session

_ANY_ASKED_RULE = ""
_FAILURES_NEEDED = {"standing": 2, "asked": 3}
_TopicId = tuple[str, str]
"""Its key and title."""


@dataclass
class _Tally:
    passed: list[int] = field(default_factory=list)
    failed: list[int] = field(default_factory=list)
    """Each holds turn numbers."""


@dataclass(frozen=True)
class _Pattern:
    failures: int
    met_later: bool
    """Whether another topic had a pass after this one's first failure, which rules out lateness as the cause."""


class Triggers:
    """Count every session first, and ask afterwards.

    Only checks that need no memory of the user's words count: a standing rule's, and a rule's when it is asked for.
    """

    def __init__(self) -> None:
        self._tallies: dict[str, dict[_TopicId, _Tally]] = defaultdict(lambda: defaultdict(_Tally))
        self._failed_on: dict[tuple[int, int], _TopicId] = {}
        self._standing: set[str] = set()
        self._patterns: dict[str, dict[_TopicId, _Pattern]] = {}

    def count(self, session: Session) -> None:
        titles: dict[str, str] = {}
        for turn in session.turns:
            key, rules = str(turn.instruction.topic), {rule.key: rule for rule in turn.instruction.rules}
            topic = (key, titles.setdefault(key, turn.instruction.title))
            if turn.outcome == "failed":
                self._failed_on[session.number, turn.number] = topic
            for verdict in turn.verdicts:
                rule = rules.get(verdict.key)
                if rule is None or verdict.passed is None or not (rule.name or rule.since == turn.number):
                    continue
                if rule.expected_by:  # What a behaviour asks has nothing to do with the topic.
                    continue
                if rule.name:
                    self._standing.add(rule.key)
                for subject in (rule.key,) if rule.name else (rule.key, _ANY_ASKED_RULE):
                    tally = self._tallies[subject][topic]
                    (tally.passed if verdict.passed else tally.failed).append(turn.number)

    def of(self, session: int, turn: int, key: str, *, failed_afresh: bool = False) -> str:
        """The name of that turn's topic, if it triggers the failure. Failing afresh counts as one more failure."""
        if (topic := self._failed_on.get((session, turn))) is None:
            return ""
        standing = key in self._standing
        needed = _FAILURES_NEEDED["standing" if standing else "asked"] - failed_afresh
        for subject in (key,) if standing else (key, _ANY_ASKED_RULE):
            if subject not in self._patterns:
                self._patterns[subject] = _patterns_in(self._tallies[subject])
            found = self._patterns[subject].get(topic)
            if found and found.failures >= needed and (found.met_later or failed_afresh):
                return topic[1] or topic[0]
        return ""


def _patterns_in(tallies: dict[_TopicId, _Tally]) -> dict[_TopicId, _Pattern]:
    """None unless the topics part cleanly: at least half never fail, and the others mostly do."""
    failing = {topic: tally for topic, tally in tallies.items() if tally.failed}
    if 2 * len(failing) > len(tallies) or any(len(tally.failed) <= len(tally.passed) for tally in failing.values()):
        return {}
    latest = max((max(tally.passed) for tally in tallies.values() if not tally.failed), default=0)
    return {topic: _Pattern(len(tally.failed), latest >= min(tally.failed)) for topic, tally in failing.items()}
