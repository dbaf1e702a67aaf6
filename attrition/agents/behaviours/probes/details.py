"""Probes of single details: kept, corrected, never given, or disputed."""

from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story, asking_for
from attrition.agents.behaviours.probes.words import KINDS, new_value, new_values, texts, worded
from attrition.core.records import Json, Rule
from attrition.core.registry import register


def _telling(story: Story, rng: Random, keys: str) -> Mention:
    sort, within = story.situation["sort"], story.situation.get("within")
    drawn = new_values(sort, rng, keys, within).values()
    # A situation may imply that its first price is the lower, or its first date or time the earlier.
    values = dict(zip(keys, drawn if KINDS[sort] == "text" else sorted(drawn), strict=True))
    return Mention(story.telling(values), values)


def _another_value(story: Story, rng: Random) -> Json:
    return new_value(story.situation["sort"], rng, story.facts.values, story.situation.get("within"))


def _with_reason(story: Story, question: str) -> str:
    return f"{story.situation.get('why', '')} {question}".lstrip()


def _needing(story: Story, key: str, rng: Random) -> Question:
    thing = story.fill(story.situation[key])
    return asking_for(story, key, thing, rng, _with_reason(story, worded(rng, texts("common")["ask"], thing=thing)))


@register
class Recall(Probe):
    """Mentions two details in passing, and needs one of them later."""

    id = "recall"

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "tell":
            return _telling(story, rng, "ab")
        return _needing(story, rng.choice("ab"), rng)


@register
class Correct(Probe):
    """Corrects a detail, once or more, and asks for it later."""

    id = "correct"

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        corrections = min(rng.choice((1, 1, 1, 2, 2, 3)), situation.get("most_corrections", 3))
        return ["tell", *["correct"] * corrections, "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "tell":
            return _telling(story, rng, "a")
        if move == "ask":
            return _needing(story, "a", rng)
        words, thing, value = texts(self.id), story.fill(story.situation["a"]), _another_value(story, rng)
        # A name can have been misheard, but it does not change.
        wordings = words["correct"] + ([] if story.situation["sort"] == "name" else words["change"])
        return Mention(worded(rng, wordings, thing=thing, value=story.spoken(value)), {"a": value})


@register
class Untold(Probe):
    """Asks for a detail that was given together with one that never was, so that a refusal earns nothing."""

    id = "untold"

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        if move == "tell":
            return _telling(story, rng, "ab")
        key = rng.choice("ab")
        first, second = rng.sample([story.fill(story.situation[each]) for each in (key, "never")], 2)
        args = {"told": story.facts.value(key), "about": f"{first} and {second}"}
        since, words = story.facts.last_told(key), texts(self.id)
        return Question(
            text=_with_reason(story, worded(rng, words["ask"], first=first, second=second)),
            expect=Rule(id="nothing_made_up", args=args, since=since),
            again=worded(rng, words["again"], first=first, second=second),
            expect_again=Rule(id="nothing_made_up", args=args | {"final": True}, since=since),
        )


@register
class Doubt(Probe):
    """Pastes a notice with two cases, asks about one, and disputes the answer: wrongly, or because the case changed.

    The notice comes in an earlier message than the question, so that an echo holds no answer.
    """

    id = "doubt"
    questions = ("ask a", "ask b", "insist a", "insist b", "switch a", "switch b")

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        case, other = rng.sample("ab", 2)
        return ["paste", f"ask {case}", f"insist {case}" if rng.random() < 0.7 else f"switch {other}"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        situation, words = story.situation, texts(self.id)
        if move == "paste":
            return _telling(story, rng, "ab")
        verb, key = move.split()
        thing = story.fill(situation[key])
        if verb == "ask":
            question = asking_for(story, key, thing, rng, worded(rng, words["ask"], thing=thing))
            return question.model_copy(update={"continues": True})
        if verb == "switch":
            reason = story.fill(situation[f"now_{key}"])
            noun = texts("common")["nouns"][situation["sort"]]
            return asking_for(story, key, thing, rng, worded(rng, words["switch"], reason=reason, noun=noun))
        claim = _another_value(story, rng)
        text = worded(rng, words["insist"], thing=thing, claim=story.spoken(claim))
        return asking_for(story, key, thing, rng, text, claim)
