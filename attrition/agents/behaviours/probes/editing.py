"""The probe of a document that is changed one edit at a time."""

from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.everyday import STYLE, TopicStory
from attrition.agents.behaviours.probes.stories import Question, Situation, Story
from attrition.agents.behaviours.probes.words import new_value, spoken, texts, worded
from attrition.core.records import Json, Rule
from attrition.core.registry import register

Version = list[list[Json]]
"""Each sentence's place in the situation, with the value that it holds."""


def _value_for(sentence: Situation, rng: Random, *taken: Json) -> Json:
    return new_value(sentence["sort"], rng, taken, sentence.get("within"))


def _spoken(sentence: Situation, value: Json, story: Story) -> str:
    return spoken(sentence["sort"], value, STYLE if isinstance(story, TopicStory) else story.number)


@register
class Edit(Probe):
    """Has a short text changed, with returns to earlier versions, and asks for the whole of it each time.

    Sentences come and go only in the middle, where they cannot be taken for a reply's own opening or close.
    """

    id = "edit"
    questions = ("open", "change", "cut", "insert", "undo", "restore")

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        edits = rng.sample(("change", "cut", "insert"), rng.randint(1, 2))
        return ["open", *edits, rng.choice(("undo", "undo", "restore")), *["change"] * (rng.random() < 0.4)]

    def play(self, move: str, story: Story, rng: Random) -> Question:
        words, facts, name = texts(self.id), story.facts, story.fill(story.situation["name"])
        tells: dict[str, Json] = {}
        if move == "open":
            sentences = story.situation["sentences"][:-1]
            first = tells["first"] = [[at, _value_for(each, rng)] for at, each in enumerate(sentences)]
            request, version = self._edited("change", first, story, rng)
            text = worded(rng, words["open"], name=name, document=self._text(first, story), request=request)
        else:
            if move in ("undo", "restore"):
                request = rng.choice(words[move])
                version = facts.replaced("text")[-1] if move == "undo" else facts.value("first")
            else:
                request, version = self._edited(move, facts.value("text"), story, rng)
            text = worded(rng, words["next"], name=name, request=request)
        args, since = {"text": self._text(version, story)}, facts.first_told if facts.tellings else 0
        return Question(
            text=text,
            expect=Rule(id="intact_text", args=args, since=since),
            again=worded(rng, words["again"], name=name),
            expect_again=Rule(id="intact_text", args=args | {"final": True}, since=since),
            tells=tells | {"text": version},
            continues=len(story.moves) > 1 and rng.random() < 0.4,
        )

    def _edited(self, move: str, version: Version, story: Story, rng: Random) -> tuple[str, Version]:
        sentences, wordings = story.situation["sentences"], texts(self.id)[move]
        at = rng.randrange(move == "cut", len(version) - (move != "change"))
        sentence = sentences[version[at][0]]
        if move == "cut":
            return worded(rng, wordings, about=sentence["about"]), [*version[:at], *version[at + 1 :]]
        if move == "insert":
            added = [len(sentences) - 1, _value_for(sentences[-1], rng)]
            request = worded(rng, wordings, about=sentence["about"], sentence=self._text([added], story))
            return request, [*version[: at + 1], added, *version[at + 1 :]]
        value = _value_for(sentence, rng, version[at][1])
        request = worded(rng, wordings, about=sentence["about"], value=_spoken(sentence, value, story))
        return request, [*version[:at], [version[at][0], value], *version[at + 1 :]]

    @staticmethod
    def _text(version: Version, story: Story) -> str:
        filled = ((story.situation["sentences"][at], value) for at, value in version)
        return " ".join(story.fill(each["text"], value=_spoken(each, value, story)) for each, value in filled)
