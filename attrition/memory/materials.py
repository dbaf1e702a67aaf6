"""What the user says to test an ability: the probes' stories, played at a chosen size."""

import math
from collections.abc import Sequence
from functools import partial
from random import Random

from attrition.agents.behaviours.probes.abilities import Among, Apply, GovernedRequest, OwnWords, Tally
from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.behaviours.probes.details import Recall
from attrition.agents.behaviours.probes.stories import Mention, Question, Story
from attrition.core.seeding import derived_rng
from attrition.memory.abilities import Ability
from attrition.memory.filler import filler

_PROBES: dict[Ability, Probe] = {
    Ability.RULE: GovernedRequest(),
    Ability.FACT: Recall(),
    Ability.APPLY: Apply(),
    Ability.AMONG: Among(),
    Ability.TALLY: Tally(),
    Ability.OWN_WORDS: OwnWords(),
}
FEWEST_ITEMS = 4
_MOST_ITEMS = {Ability.AMONG: 512, Ability.TALLY: 256, Ability.OWN_WORDS: 48}
_TOKENS_AN_ITEM = {Ability.AMONG: 16, Ability.TALLY: 16, Ability.OWN_WORDS: 64}
_ITEMS_IN_ONE_MESSAGE = 32
_STORIES_A_MESSAGE = 6
_SPARE_STORIES, _STORIES_A_DOUBLING, _MOST_STORIES = 14, 4.5, 53
_ACKNOWLEDGE = "There's nothing to do about that yet, so a quick OK is enough."


def largest_size(ability: Ability, up_to: int) -> int:
    if ability.unit == "tokens":
        return up_to
    return max(FEWEST_ITEMS, min(_MOST_ITEMS[ability], up_to // _TOKENS_AN_ITEM[ability]))


def _new_story(ability: Ability, rng: Random) -> Story:
    return Story(probe=_PROBES[ability].id, number=rng.randrange(10**6), due=0)


def _told(ability: Ability, story: Story, move: str, message: int, rng: Random) -> tuple[Story, str]:
    mention = _PROBES[ability].play(move, story, rng)
    assert isinstance(mention, Mention)
    return story.model_copy(update={"facts": story.facts.told(message, mention.tells)}), mention.text


def _asked(ability: Ability, story: Story, rng: Random) -> Question:
    question = _PROBES[ability].play("ask", story, rng)
    assert isinstance(question, Question)
    return question


class Material:
    """Messages to send in order. A question can follow any of them from the `opening` on."""

    messages: Sequence[str]
    opening: int

    def questions(self, sent: int, rng: Random) -> dict[object, Question]:
        """The best first, each under a key for what its answer gives away. `since` counts these messages from 1."""
        raise NotImplementedError

    def size(self, sent: int, tokens: int) -> int:
        """`tokens` are those from the message that the question needs, up to the question."""
        return tokens


class _Planted(Material):
    """Details that are told once, and then ordinary messages."""

    def __init__(self, ability: Ability, opening: Sequence[str], stories: Sequence[Story], rest: Sequence[str]) -> None:
        self.messages, self.opening = [*(f"{text}\n\n{_ACKNOWLEDGE}" for text in opening), *rest], len(opening)
        self._ability, self._stories = ability, stories

    def questions(self, sent: int, rng: Random) -> dict[object, Question]:
        return {story.number: _asked(self._ability, story, rng) for story in reversed(self._stories)}


class _Log(Material):
    """Many small items, in one message or two."""

    def __init__(self, ability: Ability, items: int, rng: Random) -> None:
        verb = "change" if ability == Ability.AMONG else "enter"
        batches = [items] if items <= _ITEMS_IN_ONE_MESSAGE else [items // 2, items - items // 2]
        story, messages = _new_story(ability, rng), []
        for number, batch in enumerate(batches, 1):
            story, text = _told(ability, story, f"{verb} {batch}", number, rng)
            messages.append(text)
        self.messages, self.opening = messages, len(messages)
        self._items, self._question = items, partial(_asked, ability, story)

    def questions(self, sent: int, rng: Random) -> dict[object, Question]:
        return {None: self._question(rng)}

    def size(self, sent: int, tokens: int) -> int:
        return self._items


class _Pieces(Material):
    def __init__(self, pieces: int, rng: Random) -> None:
        self._stories, messages = [_new_story(Ability.OWN_WORDS, rng)], []
        for number in range(1, pieces + 1):
            story, text = _told(Ability.OWN_WORDS, self._stories[-1], "write", number, rng)
            self._stories.append(story)
            messages.append(text)
        self.messages, self.opening = messages, FEWEST_ITEMS

    def questions(self, sent: int, rng: Random) -> dict[object, Question]:
        return {str(each.expect.args): each for each in OwnWords().questions_about(self._stories[sent], rng)}

    def size(self, sent: int, tokens: int) -> int:
        return sent


def short_material(ability: Ability, items: int, rng: Random) -> Material:
    """For a conversation with one question. An ability that is measured in tokens gets its smallest size."""
    if ability.unit == "tokens":
        story, text = _told(ability, _new_story(ability, rng), "tell", 1, rng)
        return _Planted(ability, [text], [story], ())
    return _Pieces(items, rng) if ability == Ability.OWN_WORDS else _Log(ability, items, rng)


def long_material(ability: Ability, up_to: int, seed: int, can_rewind: bool) -> Material:
    """For one conversation that serves every size."""
    if ability == Ability.OWN_WORDS:
        return _Pieces(largest_size(ability, up_to), derived_rng(seed, ability))
    opening, stories = _shared_opening(ability, seed) if can_rewind else _own_opening(ability, up_to, seed)
    return _Planted(ability, opening, stories, filler(up_to, seed))


def _shared_opening(ability: Ability, seed: int) -> tuple[list[str], list[Story]]:
    """One message with a detail for each ability, so that all three share the replies to a long conversation."""
    rng = derived_rng(seed, "opening")
    told = {each: _told(each, _new_story(each, rng), "tell", 1, rng) for each in Ability if each.unit == "tokens"}
    return ["\n\n".join(text for _, text in told.values())], [told[ability][0]]


def _own_opening(ability: Ability, up_to: int, seed: int) -> tuple[list[str], list[Story]]:
    """A detail for each question, since an answer that stays in the conversation is a reminder."""
    rng = derived_rng(seed, ability)
    first = _new_story(ability, rng)
    wanted = min(_MOST_STORIES, _SPARE_STORIES + round(_STORIES_A_DOUBLING * math.log2(max(1, up_to / 256))))
    stories, texts = [], []
    for place in range(wanted):
        story = first.model_copy(update={"number": first.number + place})
        story, text = _told(ability, story, "tell", place // _STORIES_A_MESSAGE + 1, rng)
        stories.append(story)
        texts.append(text)
    starts = range(0, wanted, _STORIES_A_MESSAGE)
    return ["\n\n".join(texts[start : start + _STORIES_A_MESSAGE]) for start in starts], stories
