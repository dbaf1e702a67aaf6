"""The probe of a list that changes."""

from random import Random

from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story, answered_by
from attrition.agents.behaviours.probes.words import every_situation, texts, worded
from attrition.constraints.answers import value_spans
from attrition.constraints.vocabulary import listed
from attrition.core.registry import register


@register
class KeepList(Probe):
    """Adds, drops and swaps items across topics, and asks for the list."""

    id = "keep_list"
    pause = 2

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        # Something always goes, so that repeating every item that was named is wrong.
        changes = [rng.choice(("drop", "swap")), *rng.sample(("add", "swap"), rng.choice((0, 1, 1, 2)))]
        rng.shuffle(changes)
        later = [rng.choice(("add", "drop", "swap")), "ask"] * (rng.random() < 0.4)
        return ["start", *changes, "ask", *later]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        words, pool = texts(self.id), story.situation["items"]
        name = story.fill(story.situation["list"])
        if move == "start":
            items = rng.sample(pool, rng.randint(4, 5))
            return _quietly(worded(rng, words[move], list=name, items=listed(items)), items, rng)
        items = story.facts.value("list")
        if move == "ask":
            text, again = (worded(rng, words[each], list=name) for each in ("ask", "again"))
            others = [item for item in pool if item not in items]
            return answered_by(items, others, text, again, story.facts.first_told, about=name)
        new = rng.choice([item for item in pool if not any(item in version for version in story.facts.values)])
        old = rng.choice(items)
        kept = [item for item in items if item != old]
        changed = {"add": [*items, new], "drop": kept, "swap": [*kept, new]}[move]
        return _quietly(worded(rng, words[move], list=name, old=old, new=new), changed, rng)


def _quietly(request: str, items: list[str], rng: Random) -> Mention:
    return Mention(f"{request} {rng.choice(texts(KeepList.id)['quietly'])}", {"list": items})


def writes_out_a_list(reply: str) -> bool:
    """Whether the reply names several items of one of this probe's lists."""
    pools = (situation["items"] for situation in every_situation(KeepList.id))
    return any(sum(map(bool, value_spans("text", pool, reply))) > 1 for pool in pools)
