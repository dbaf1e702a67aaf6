"""A new question for each turn on a topic. All are model-written, and none rests on a reply or another question."""

from attrition.core.records import Topic
from attrition.core.seeding import derived_rng

_ON_ANYTHING = (
    "What do people most often get wrong about this?",
    "If I only remember one thing, what should it be?",
    "Is there a common piece of advice here that I should ignore?",
    "Where could I go to learn more?",
    "What haven't I thought to ask?",
    "What would someone with years of experience pay attention to?",
    "Which part of this do people find hardest?",
    "Is there anything here that people who know about it disagree on?",
    "What would a realistic example look like?",
    "How would I know if I'd misunderstood something?",
    "Who would be a good person to talk to about it?",
    "Has the thinking on this changed much over the years?",
    "Which bit matters less than people assume?",
    "Is there a rule of thumb for this kind of thing?",
    "What tends to surprise people about it?",
    "Are there cases where the usual advice doesn't hold?",
    "What's a small step I could take today?",
    "How can I tell good information on this from bad?",
    "Does it depend much on which country you're in?",
    "What do people wish they'd known sooner?",
    "What's the worst that could realistically happen?",
    "Is there a shortcut that actually works?",
    "What would you want to know about my situation?",
    "Where does money tend to get wasted on this?",
)
_PEOPLE = (
    "A friend who's short of money",
    "My cousin, who never has any time,",
    "A neighbour in her eighties",
    "My teenage nephew",
    "A colleague who worries about everything",
    "A friend who lives miles from anywhere",
    "My brother, who gives up easily,",
    "Someone I know who has just moved here from abroad",
    "A friend who works nights",
    "My aunt, who doesn't use the internet,",
    "A friend with three small children",
    "An old classmate who's a real perfectionist",
)
_INTERESTS = ("has been asking me about this.", "is wondering about the same thing.", "brought this up the other day.")
_FOR_THEM = (
    "Where should they start?",
    "What would be different for them?",
    "What should they watch out for?",
    "What could they safely skip?",
    "How could I be of use to them?",
    "What would they find hardest?",
    "What should they find out first?",
    "What would be a realistic aim for them?",
    "Who else could they turn to?",
    "What would put their mind at rest?",
    "What should I avoid telling them?",
    "What might they be overlooking?",
)
_FOR_OTHERS = tuple(
    f"{person} {_INTERESTS[(index + shift) % len(_INTERESTS)]} {_FOR_THEM[(5 * index + shift) % len(_FOR_THEM)]}"
    for shift in range(len(_FOR_THEM))
    for index, person in enumerate(_PEOPLE)
)
"""In an order that changes both the person and the question each time."""


def follow_up(topic: Topic, asked: int, *seed: object) -> str:
    """The question after `asked` others. The topic's own come first, and the general ones begin again when spent."""
    rng, own = derived_rng(*seed, topic.key, "follow-ups"), list(topic.follow_ups)
    if asked < len(own):
        return rng.sample(own, len(own))[asked]
    position = (asked - len(own)) % (len(_ON_ANYTHING) + len(_FOR_OTHERS))
    if position < len(_ON_ANYTHING):
        return rng.sample(_ON_ANYTHING, len(_ON_ANYTHING))[position]
    return _FOR_OTHERS[(rng.randrange(len(_FOR_OTHERS)) + position) % len(_FOR_OTHERS)]
