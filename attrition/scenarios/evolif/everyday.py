"""What the everyday preset draws: rules that people really give, and topics that still have something to ask."""

from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from random import Random

from attrition.constraints.base import Draw
from attrition.constraints.keywords import contains
from attrition.core.records import ChangeKind, Json, Rule, Topic
from attrition.trackers.stack import Stack, StackTracker

CHANGE_SHARE = 0.2
"""Of the turns on a topic that has a rule already."""
WAIT_SHARE = 0.4
"""Of the other turns that open a topic: those that leave its first rule for later."""
_MOST_RULES = 3
_NOTICEABLE = 0.3
_QUESTIONS_WITHOUT_OWN = 8
_QUESTIONS_AT_FIRST = 1
_SIGN_OFFS = ("Over to you", "Hope that helps", "That's all for now", "End of message", "Your turn")


class EverydayTracker(StackTracker):
    def _kind_weights(self, stack: Stack) -> dict[ChangeKind, float]:
        """The protocol adds and modifies equally often beside one rule. People seldom modify."""
        weights = super()._kind_weights(stack)
        return {kind: getattr(self.evolution, f"{kind}_weight") for kind in weights} if stack else weights

    def arguments(self, group: str, draw: Draw, others: Stack) -> Json:
        if len(others) >= _MOST_RULES:
            return None
        args = self._usual(group, draw, others)
        return None if args is None or _muddled((*self.standing, *others, Rule(id=group, args=args))) else args

    def _usual(self, group: str, draw: Draw, others: Stack) -> Json:
        rng, current = draw.rng, draw.current
        if group == "countableItems":
            return {"num": draw.ranges.bullets.draw(rng) if rng.random() < 0.3 else 0}
        if group == "plain_text":
            return {}
        if group == "endwith":
            return {"mode": "keyword", "value": rng.choice(_SIGN_OFFS)}
        if group == "forbidden":
            terms = [term for term in _unspoken_terms(draw.topic) if term not in (current or ())]
            return [*(current or ()), *rng.sample(terms, min(len(terms), 1 if current else 2))] or None
        if group == "punctuation" and current:
            return None  # Nobody trades one pet hate for another.
        args = super().arguments(group, draw, others)
        if group == "length" and current:
            step = abs(args["number"] - current["number"]) / current["number"]
            return args if args["mode"] == current["mode"] and step >= _NOTICEABLE else None
        return args


@lru_cache(maxsize=256)
def _unspoken_terms(topic: Topic) -> tuple[str, ...]:
    """A user does not ban a word that they use themselves."""
    spoken = " | ".join((topic.title, topic.prompt, *topic.follow_ups))
    return tuple(term for term in topic.keywords if not contains(spoken, term))


def _muddled(rules: Sequence[Rule]) -> bool:
    """Whether two rules overlap, so that a reader could count them, or take the end of one, in two ways."""
    groups = {rule.id for rule in rules}
    counts_sentences = any(rule.id == "length" and rule.args["mode"] == "sentence" for rule in rules)
    has_bullets = any(rule.id == "countableItems" and rule.args["num"] for rule in rules)
    return {"plain_text", "countableItems"} <= groups or (counts_sentences and (has_bullets or "endwith" in groups))


def topics_of_purpose(
    pool: Sequence[str], topics: Mapping[str, Topic], fresh: Collection[str], rng: Random
) -> list[str]:
    """Those of the first purpose, in an order that `rng` draws, that still has a `fresh` topic. If none has, all."""
    purposes = list(dict.fromkeys(topics[key].purpose for key in pool))
    rng.shuffle(purposes)
    unfinished = {topics[key].purpose for key in fresh}
    current = next((purpose for purpose in purposes if purpose in unfinished), None)
    return [key for key in pool if current in (None, topics[key].purpose)]


def topics_to_cover(pool: Sequence[str], topics: Mapping[str, Topic], asked: Mapping[str, int]) -> set[str]:
    """Someone with a purpose asks a little about each of its topics before going deeper into any."""
    return {key for key in pool if topics[key].purpose and asked.get(key, 0) < _QUESTIONS_AT_FIRST}


def topics_with_questions(pool: Sequence[str], topics: Mapping[str, Topic], asked: Mapping[str, int]) -> set[str]:
    """Those that have not been talked out. Once all have, general questions keep them going."""
    return {key for key in pool if asked.get(key, 0) < (len(topics[key].follow_ups) or _QUESTIONS_WITHOUT_OWN)}
