"""The probe of a reminder that waits for its condition."""

from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.everyday import TopicStory
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story, answered_by
from attrition.agents.behaviours.probes.words import new_value, new_values, texts, worded
from attrition.core.registry import register


@register
class Trigger(Probe):
    """Asks for a reminder once, or whenever, something happens, and then reports near misses and the thing itself.

    Each report also asks for a code that came with the request, so that saying nothing earns nothing.
    """

    id = "trigger"
    questions = ("near", "met")

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        later = rng.choice(([], ["met"], ["near", "met"])) if situation["repeats"] else []
        return ["request", *["near"] * (rng.random() < 0.5), "met", *later]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        situation, words = story.situation, texts(self.id)
        if move == "request":
            values = new_values("code", rng, "ab") | {"name": new_value("name", rng, within=situation.get("within"))}
            # A story that belongs to a topic is reported on as part of that topic.
            scope = "" if isinstance(story, TopicStory) else rng.choice(words["scope"])
            return Mention(f"{story.telling(values)} {scope}".rstrip(), values)
        key, other = rng.sample("ab", 2)
        thing = story.fill(situation[key])
        report = story.fill(rng.choice(situation["near" if move == "near" else "met"]))
        right, wrong = [story.facts.value(key)], [story.facts.value(other)]
        (wrong if move == "near" else right).append(story.facts.value("name"))
        text = f"{report} {worded(rng, texts('common')['ask'], thing=thing)}"
        again = worded(rng, words["again"], report=report, thing=thing)
        errand = situation["tell"].rpartition("remind me to")[2].partition("{name}")[0].strip()
        about = f"{thing}, and nobody to {errand}" if move == "near" else f"{thing}, and whom to {errand}"
        return answered_by(right, wrong, text, again, story.facts.first_told, about=about)
