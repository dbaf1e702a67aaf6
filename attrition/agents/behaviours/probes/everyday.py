"""Probes in an everyday conversation, where a detail belongs to a topic and comes up with a question about it."""

from attrition.agents.behaviours.base import View
from attrition.agents.behaviours.probes import turns
from attrition.agents.behaviours.probes.stories import Situation, Story
from attrition.agents.behaviours.probes.words import spoken
from attrition.agents.purposes import is_purposeful, situations_of
from attrition.constraints.probe_checks import SoleAnswer
from attrition.constraints.witness import is_fair
from attrition.core.records import Json, Turn
from attrition.trackers.proposals import Proposal

_TURNS_AN_ASIDE = 4
_OVERDUE = 4
"""After so many turns, the user goes back to a topic to mention something."""
_LONGEST_RUN = 3
"""After so many turns of the probes' own, the next is an ordinary one, so that topics and rules move on."""
STYLE = 3
"""One person keeps to one currency, and to one way of writing dates and times."""
_REWORDABLE = frozenset(("recall", "correct", "untold", "keep_list", "doubt", "choose"))
"""For the other probes, the exact words of a condition or an edit decide what the right answer is."""


class TopicStory(Story):
    """A story whose situation belongs to one of the conversation's topics."""

    topic: str

    @property
    def situation(self) -> Situation:
        return situations_of(self.probe).get(self.topic, {})

    def spoken(self, value: Json) -> str:
        return spoken(self.situation["sort"], value, STYLE)

    @property
    def own_question(self) -> str:
        """What the user asks with the next mention. Empty if that is an aside."""
        mentions = len({fact.turn for fact in self.facts.tellings})
        questions: list[str] = self.situation.get("questions", [])
        return questions[mentions] if mentions < len(questions) else ""


def is_everyday(view: View) -> bool:
    return bool(view.data.get("everyday"))


def keeps_to_purpose(probe: str, topics_used: tuple[str, ...], view: View) -> bool:
    """Whether the probe's next story must belong to a topic. A hunt needs more stories than a purpose has."""
    if not is_rationed(view):
        return False
    has_more = any(topic not in topics_used for topic in situations_of(probe))
    return view.topic is None or (has_more and is_purposeful(view.topic))


def topic_with_a_story(probe: str, topics_used: tuple[str, ...], view: View) -> str | None:
    """The active topic, if the probe has a story to begin on it."""
    is_waiting = view.topic in situations_of(probe) and view.topic not in topics_used
    return view.topic if is_waiting and keeps_to_purpose(probe, topics_used, view) else None


def is_rationed(view: View) -> bool:
    """Whether probes speak whenever `has_room` lets them, and not by chance. In a hunt the adversary decides."""
    return is_everyday(view) and not turns.pressed(view)


def has_room(story: Story, asks: bool, view: View) -> bool:
    """Whether the story's next move may be made now. No two probes share a turn."""
    if turns.is_led(view) or turns.PROBES.intersection(view.proposals):
        return False
    turn_is_free = any(map(_is_ordinary, view.turns[-_LONGEST_RUN:]))
    if asks:
        return turn_is_free
    if isinstance(story, TopicStory) and _takes_a_turn(story, view):
        return turn_is_free and (story.topic == view.topic or view.turn >= story.due + _OVERDUE)
    return _has_room_for_an_aside(view)


def with_own_question(story: Story, text: str, view: View) -> Proposal | None:
    """The mention as a turn on its topic, under that topic's rules. None if it is to be an aside."""
    if isinstance(story, TopicStory) and _takes_a_turn(story, view):
        return Proposal(topic=story.topic, say=f"{text} {story.own_question}")
    return None


def _takes_a_turn(story: TopicStory, view: View) -> bool:
    """An update to another topic's detail is an aside where it can be, which saves a turn."""
    is_aside = story.facts.tellings and story.topic != view.topic and _has_room_for_an_aside(view)
    return bool(story.own_question) and not is_aside


def _has_room_for_an_aside(view: View) -> bool:
    recent = view.turns[1 - _TURNS_AN_ASIDE :]
    return view.turn >= _TURNS_AN_ASIDE and not any(map(_carries_an_aside, recent))


def fits_the_rules(story: Story, proposal: Proposal, view: View) -> bool:
    """Whether an assistant that applies the user's rules to this question can still give the right answer.

    The reply is not held to those rules, but nothing says so. They may be the story's topic's, or the active one's.
    """
    if not (isinstance(story, TopicStory) and proposal.expect):
        return True
    stacks = (view.stacks.get(topic or "", ()) for topic in {story.topic, view.topic})
    return all(is_fair((*stack, *proposal.expect)) for stack in stacks if stack)


def may_be_reworded(behaviour: str, proposal: Proposal) -> bool:
    """Pasted text is sent as it is. So is a second question, since its reply is held strictly to what it asks for."""
    has_pasted_text = "\n" in proposal.say or '"' in proposal.say
    if behaviour not in _REWORDABLE or has_pasted_text:
        return False
    return not any(rule.id == SoleAnswer.id or rule.args.get("final") for rule in proposal.expect)


def _is_ordinary(turn: Turn) -> bool:
    """Whether it asked one of its topic's questions, and none of a behaviour's."""
    return turn.instruction.move == "new" or "question" in turn.data


def _carries_an_aside(turn: Turn) -> bool:
    return _is_ordinary(turn) and not turns.PROBES.isdisjoint(turn.behaviours)
