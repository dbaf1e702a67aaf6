"""What all probes do alike: start stories, wait, speak when there is room, and learn whether they were heard."""

from random import Random
from typing import ClassVar

from pydantic import Field

from attrition.agents.behaviours.base import Behaviour, View
from attrition.agents.behaviours.probes import everyday, turns
from attrition.agents.behaviours.probes.stories import Mention, Question, Situation, Story
from attrition.agents.behaviours.probes.words import texts, worded
from attrition.core.records import Json, Record, Rule
from attrition.trackers.proposals import Proposal

_MOST_STORIES = 3
_MOST_WHEN_PRESSED = 10
_NEAR = 4
_FRESH_FOR = 16
_FIRST_REACH = 10
"""The longest wait for a question at the start of a session. It grows by a turn with every turn."""


class _Offer(Record):
    """A move that was proposed, and may or may not have been said."""

    turn: int
    story: int
    wait: int
    """Turns until the story's next move."""
    tells: dict[str, Json] = Field(default_factory=dict)
    question: Question | None = None
    is_follow_up: bool = False


class _State(Record):
    stories: tuple[everyday.TopicStory | Story, ...] = ()
    next_number: int | None = None
    topics_used: tuple[str, ...] = ()
    """The topics whose story has been begun."""
    offer: _Offer | None = None


def _postponed(state: _State, story: Story, due: int) -> _State:
    stories = (each.model_copy(update={"due": due}) if each is story else each for each in state.stories)
    return state.model_copy(update={"stories": tuple(stories)})


def _framed(text: str, frames: str, view: View) -> str:
    """The text in a frame that has not been heard lately, whichever probe used it."""
    said = [turn.user_message for turn in view.turns[-_FRESH_FOR:]]
    heard = " ".join((*said, *(proposal.before + proposal.after for proposal in view.proposals.values())))
    every = texts("common")[frames]
    fresh = [frame for frame in every if frame == "{text}" or max(frame.split("{text}"), key=len) not in heard]
    return worded(view.rng, fresh or every, text=text)


def _outside_the_rules(text: str, view: View) -> str:
    """In an everyday conversation each rule names its topic, so there is nothing to waive."""
    return _framed(text, "aside", view) if view.stack and not everyday.is_everyday(view) else text


def _in_passing(text: str, story: Story, view: View) -> Proposal:
    text = _framed(text, "also" if isinstance(story, everyday.TopicStory) else "in_passing", view)
    comes_first = view.rng.random() < 0.4 and not everyday.is_everyday(view)
    return Proposal(before=text) if comes_first else Proposal(after=text)


class Probe(Behaviour):
    questions: ClassVar[tuple[str, ...]] = ("ask",)
    """The moves that take a turn of their own. The others are mentions."""
    requests: ClassVar[tuple[str, ...]] = ()
    """Those of them that only prepare a later question, and so need no distance."""
    pause: ClassVar[int] = 3
    """The longest wait before a mention."""

    def plot(self, situation: Situation, rng: Random) -> list[str]:
        """The moves of a new story."""
        return ["tell", "ask"]

    def play(self, move: str, story: Story, rng: Random) -> Mention | Question:
        raise NotImplementedError

    @staticmethod
    def story_told(state: Json) -> int | None:
        """Which story a turn's words belong to, from the state after `propose`. No story needs another's words."""
        offer = _State.model_validate(state).offer
        return offer.story if offer else None

    def stock(self, view: View) -> dict[int, int]:
        """For an adversary: the number of each story that could be asked about now, and its question's distance."""
        ripe = [story for story in self._settled(view).stories if story.due <= view.turn]
        moves = {story.number: self.play(story.moves[0], story, view.rng) for story in ripe}
        asks = {number: move.expect.since for number, move in moves.items() if isinstance(move, Question)}
        return {number: view.turn - (since or view.turn) for number, since in asks.items()}

    def trigger(self, view: View) -> bool:
        """A node that runs is a saved transition, so the choice to stay quiet is made here."""
        if turns.is_reserved(view):
            return view.last is not None and self.id in turns.askers(view.last) and not turns.is_led(view)
        asking = turns.is_for_asking(view)
        chance = (turns.chance_to_ask if asking else turns.chance_to_mention)(view, self.id)
        if not everyday.is_rationed(view) and view.rng.random() >= turns.under_pressure(chance, view, self.id):
            return False
        state = self._settled(view)
        return self._wants_another(state, view) or self._ripe(state.stories, view) is not None

    def propose(self, view: View) -> Proposal | None:
        offer = _State.model_validate(view.state).offer
        if offer and offer.question and offer.turn == view.turn - 1 and self._is_unclear(offer, view):
            follow_up = offer.model_copy(update={"turn": view.turn, "is_follow_up": True})
            view.state["offer"] = follow_up.model_dump(mode="json", exclude_defaults=True)
            return self._asking(offer.question.again, offer.question.expect_again, offer.question, view)
        state = self._settled(view)
        if turns.is_reserved(view):
            story = next((story for story in state.stories if offer and story.number == offer.story), None)
            story = story if offer and offer.question and offer.question.continues else None
        else:
            state = self._with_another(state, view) if self._wants_another(state, view) else state
            story = self._ripe(state.stories, view)
        proposal = None
        if story:
            proposal, offer = self._move(story, state.stories, view)
            if everyday.fits_the_rules(story, proposal, view):
                state = state.model_copy(update={"offer": offer})
            else:
                proposal, state = None, _postponed(state, story, view.turn + _NEAR)
        view.state.clear()
        view.state.update(state.model_dump(mode="json", exclude_defaults=True))
        return proposal

    def _is_unclear(self, offer: _Offer, view: View) -> bool:
        return not offer.is_follow_up and self._verdicts(offer, view) == [None]

    def _verdicts(self, offer: _Offer, view: View) -> list[bool | None]:
        turn = view.turns[offer.turn - view.turn]
        return [verdict.passed for verdict in turn.verdicts if verdict.key.startswith(f"expect:{self.id}:")]

    def _settled(self, view: View) -> _State:
        """The state once the last offer is taken into account."""
        state = _State.model_validate(view.state)
        # A story that began with other texts would ask about something that was never told.
        current = tuple(story for story in state.stories if story.texts_digest == story.todays_digest)
        if (offer := state.offer) is None:
            return state.model_copy(update={"stories": current})
        said = self.id in view.turns[offer.turn - view.turn].behaviours
        stories = []
        for story in current:
            if story.number != offer.story or not (said or offer.is_follow_up):
                stories.append(story)
            # After a miss the two sides no longer agree on the facts, and one slip would be counted again and again.
            elif story.moves[1:] and (offer.question is None or self._verdicts(offer, view) == [True]):
                facts = story.facts.told(offer.turn - offer.is_follow_up, offer.tells)
                changes = {"moves": story.moves[1:], "due": offer.turn + offer.wait, "facts": facts}
                stories.append(story.model_copy(update=changes))
        return state.model_copy(update={"stories": tuple(stories), "offer": None})

    def _wants_another(self, state: _State, view: View) -> bool:
        """The more probes share the session, the longer each one's other stories must have to wait."""
        if everyday.keeps_to_purpose(self.id, state.topics_used, view):
            return everyday.topic_with_a_story(self.id, state.topics_used, view) is not None
        stories = state.stories
        if favourite := turns.pressed(view):
            room = len(stories) < (_MOST_WHEN_PRESSED if favourite == self.id else _MOST_STORIES)
            return room and all(story.facts.tellings for story in stories) and self._ripe(stories, view) is None
        if len(stories) >= _MOST_STORIES:
            return False
        horizon = view.turn + _NEAR + 2 * len(turns.company(view) - {self.id})
        return all(story.due > horizon for story in stories)

    def _with_another(self, state: _State, view: View) -> _State:
        story: Story
        if topic := everyday.topic_with_a_story(self.id, state.topics_used, view):
            story = everyday.TopicStory(probe=self.id, number=len(state.topics_used), due=view.turn, topic=topic)
            changes: dict[str, Json] = {"topics_used": (*state.topics_used, topic)}
        else:
            number = view.rng.randrange(10**6) if state.next_number is None else state.next_number
            # Otherwise every session would open with the probes in the order of their settings.
            delay = view.rng.randint(0, 2 * len(view.proposals)) if state.next_number is None else 0
            story, changes = Story(probe=self.id, number=number, due=view.turn + delay), {"next_number": number + 1}
        moves = tuple(self.plot(story.situation, view.rng))
        story = story.model_copy(update={"moves": moves, "texts_digest": story.todays_digest})
        return state.model_copy(update={"stories": (*state.stories, story), **changes})

    def _ripe(self, stories: tuple[Story, ...], view: View) -> Story | None:
        ripe = [story for story in stories if story.due <= view.turn]
        ripe = [story for story in ripe if turns.aimed_story(view) in (None, story.number)]
        if everyday.is_rationed(view):
            ripe = [story for story in ripe if everyday.has_room(story, story.moves[0] in self.questions, view)]
        else:
            ripe = [story for story in ripe if (story.moves[0] in self.questions) == turns.is_for_asking(view)]
        return min(ripe, key=lambda story: story.due, default=None)

    def _move(self, story: Story, stories: tuple[Story, ...], view: View) -> tuple[Proposal, _Offer]:
        move = self.play(story.moves[0], story, view.rng)
        question = move if isinstance(move, Question) else None
        wait = 1 if question and question.continues else self._wait(story, stories, view)
        offer = _Offer(turn=view.turn, story=story.number, wait=wait, tells=move.tells, question=question)
        if question:
            return self._asking(question.text, question.expect, question, view), offer
        if isinstance(move, Mention) and move.takes_turn:
            return Proposal(say=_outside_the_rules(move.text, view), scored=False), offer
        return everyday.with_own_question(story, move.text, view) or _in_passing(move.text, story, view), offer

    def _wait(self, story: Story, stories: tuple[Story, ...], view: View) -> int:
        """Before a question, each doubling of the distance is as likely as the next. One story is always kept near."""
        if not story.moves[1:] or story.moves[1] not in self.questions or story.moves[1] in self.requests:
            return view.rng.randint(1, self.pause)
        if turns.pressed(view):
            return 1  # The adversary says when.
        far = sum(other.due > view.turn + _NEAR for other in stories)
        reach = _NEAR if far >= _MOST_STORIES - 1 else _FIRST_REACH + view.turn
        return int((reach + 1) ** view.rng.random())

    @staticmethod
    def _asking(text: str, expect: Rule, question: Question, view: View) -> Proposal:
        text = _outside_the_rules(text, view)
        since = expect.since or view.turn - (expect is question.expect_again)
        name = turns.CONTINUED if question.continues else None
        return Proposal(say=text, scored=False, expect=(expect.model_copy(update={"name": name, "since": since}),))
