"""The probe of needs that come out one at a time."""

from itertools import product
from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story, answered_by
from attrition.agents.behaviours.probes.words import texts, worded
from attrition.core.registry import register

_NEEDS = ("0", "1", "2")
_OPTIONS = 5


@register
class Choose(Probe):
    """Reveals three needs, and then offers options of which one meets them all.

    Each need could have gone either way, so the options alone do not show the answer.
    """

    id = "choose"
    pause = 4

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        return [*rng.sample(_NEEDS, len(_NEEDS)), "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        words, needs = texts(self.id), story.situation["needs"]
        subject = story.fill(story.situation["subject"])
        if move != "ask":
            side = rng.randrange(2)
            wordings = words["another_need" if story.facts.tellings else "first_need"]
            return Mention(worded(rng, wordings, subject=subject, need=needs[int(move)][side]["need"]), {move: side})
        best = tuple(story.facts.value(need) for need in _NEEDS)
        # One option misses only the oldest need, so that the answer does need that turn.
        oldest = story.facts.tellings[0].key
        rival = tuple(side ^ (need == oldest) for need, side in zip(_NEEDS, best, strict=True))
        others = [option for option in product((0, 1), repeat=len(_NEEDS)) if option not in (best, rival)]
        names = rng.sample(words["names"], _OPTIONS)
        features = [
            "; ".join(need[side]["has"] for need, side in zip(needs, option, strict=True))
            for option in (best, rival, *rng.sample(others, _OPTIONS - 2))
        ]
        lines = [f"- {name}: {has}" for name, has in zip(names, features, strict=True)]
        rng.shuffle(lines)
        text = worded(rng, words["ask"], subject=subject, options="\n".join(lines))
        again = worded(rng, words["again"], subject=subject)
        about = f"the best option to go with for {subject}, the one that meets all my needs: {features[0]}"
        return answered_by(names[:1], names[1:], text, again, story.facts.first_told, about=about)
