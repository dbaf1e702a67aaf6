"""Sentence frames in five registers. `{new}` and `{old}` are requests such as "use fewer than 100 words"."""

from dataclasses import dataclass

from attrition.core.records import Persona, Voice


@dataclass(frozen=True)
class Frames:
    opening: tuple[str, ...]
    new_topic: tuple[str, ...]
    back: tuple[str, ...]
    first_rule: tuple[str, ...]
    add: tuple[str, ...]
    modify: tuple[str, ...]
    amend: tuple[str, ...]
    remove: tuple[str, ...]
    again: tuple[str, ...]
    scope: tuple[str, ...]
    resume: tuple[str, ...] = ()
    """Said in place of `back` after a side question."""
    nods: tuple[str, ...] = ()
    """May stand before a further question on the same topic. They fit any reply."""
    folded: tuple[str, ...] = ()
    """May name the topic within a question, in place of `back`."""


SYSTEM_SCOPE = (
    "Each request that the user makes about your replies holds for the topic it was made on, until the user changes "
    "it, and holds again when they return to that topic. It does not carry over to other topics."
)

FRAMES: dict[Voice, Frames] = {
    "casual": Frames(
        opening=("Hey!", "Hi there, got one for you.", "Hey, quick thing."),
        new_topic=("Okay, new topic.", "Switching to a new topic for a bit.", "Right, totally new subject now."),
        back=("Okay, back to {title}.", "Let's jump back to {title}.", "Hey, going back to {title} for a sec."),
        first_rule=("Oh, and {new}.", "Could you {new}?", "One thing though: {new}."),
        add=("Can you also {new}?", "On top of that, {new}.", "One more thing: {new}."),
        modify=(
            "I asked you to {old}, but scratch that: {new}.",
            "Changed my mind. Forget my request to {old}, and {new} instead.",
            "So, I asked you to {old}. Can you {new} instead?",
        ),
        amend=("Small tweak: {new}.", "Actually, can you {new}?", "Okay, little update: {new}."),
        remove=(
            "I asked you to {old}, but you can drop that now.",
            "Never mind my request to {old}.",
            "You know how I asked you to {old}? Forget that one.",
        ),
        again=("Give it another go?", "Can I get a fresh version?", "Have another crack at the answer."),
        scope=(
            "Heads up: whatever I ask for sticks to its topic until I change it, even if we leave and come back, "
            "and it doesn't carry over to other topics.",
            "By the way, my requests stay on for their topic until I change them, also when we come back to it, "
            "but they don't carry over to other topics.",
        ),
    ),
    "formal": Frames(
        opening=("Good day.", "Hello. I would value your help.", "I have a matter to put to you."),
        new_topic=(
            "I would like to raise a new topic.",
            "Let us turn to a new subject.",
            "I now have a new topic, separate from the last.",
        ),
        back=("Let us return to {title}.", "I would like to go back to {title}.", "May we return to {title}?"),
        first_rule=("Please {new}.", "I would ask that you {new}.", "Kindly {new}."),
        add=(
            "In addition, please {new}.",
            "I have a further requirement: {new}.",
            "From now on, kindly also {new}.",
        ),
        modify=(
            "Earlier I asked you to {old}. Please {new} instead.",
            "I withdraw my request to {old}. In its place, please {new}.",
            "I must amend my request to {old}: kindly {new} instead.",
        ),
        amend=("One amendment: please {new}.", "From now on, kindly {new}.", "I have a correction: please {new}."),
        remove=(
            "I withdraw my request to {old}.",
            "Earlier I asked you to {old}. That is no longer required.",
            "Please disregard my request to {old}.",
        ),
        again=("Please provide a revised version.", "Kindly answer once more.", "I would appreciate a fresh version."),
        scope=(
            "Please note that each request of mine holds for its topic until I change it, including when we return "
            "to that topic, and does not carry over to other topics.",
            "For clarity: my requests remain in force for their topic until I change them, even after a detour. "
            "They do not carry over to other topics.",
        ),
    ),
    "terse": Frames(
        opening=("Question.", "Need help.", "Hi."),
        new_topic=("New topic.", "New subject.", "Moving on, new topic."),
        back=("Back to {title}.", "Returning to {title}.", "Now back to {title}."),
        first_rule=("One rule: {new}.", "Requirement: {new}.", "And {new}."),
        add=("Also {new}.", "Extra rule: {new}.", "Add this: {new}."),
        modify=(
            "I asked you to {old}. Instead, {new}.",
            "Cancel my request to {old}. Replacement: {new}.",
            "Scrap my request to {old}; {new} instead.",
        ),
        amend=("Tweak: {new}.", "Correction: {new}.", "Update: {new}."),
        remove=("Drop my request to {old}.", "I asked you to {old}. No longer needed.", "Cancel my request to {old}."),
        again=("Redo it.", "Answer again.", "Next version, please."),
        scope=(
            "My rules hold for their topic until I change them, returns included. "
            "They don't carry over to other topics.",
            "Rules stay with their topic until changed, even after a detour, and never carry over to other topics.",
        ),
    ),
    "warm": Frames(
        opening=("Hello! I hope your day is going well.", "Hi, lovely to have your help.", "Hello there, friend."),
        new_topic=(
            "Thank you! I'd love your help with a new topic.",
            "May I bring up a new subject?",
            "Thanks for bearing with me. Here's a new topic.",
        ),
        back=(
            "I'd love to go back to {title}.",
            "Could we return to {title}, please?",
            "My mind keeps wandering back to {title}, so let's pick that up.",
        ),
        first_rule=("It would be lovely if you could {new}.", "Would you be so kind as to {new}?", "Do please {new}."),
        add=(
            "Could you also {new}? Thank you!",
            "I have one more little wish: {new}.",
            "It would help me so much if you could also {new}.",
        ),
        modify=(
            "I know I asked you to {old}, but would you {new} instead? Thank you!",
            "Sorry to chop and change! Please set aside my request to {old}, and {new} instead.",
            "Earlier I asked you to {old}. I'd love it if you could {new} instead.",
        ),
        amend=(
            "Just a little adjustment: please {new}.",
            "Would you {new}? Thank you!",
            "From here on, I'd love you to {new}.",
        ),
        remove=(
            "I asked you to {old}, but please don't worry about that any more.",
            "Good news: you can forget my request to {old}.",
            "Let's make life easier and drop my request to {old}.",
        ),
        again=("Would you write it once more for me?", "I'd love to see a fresh version.", "Could you try it again?"),
        scope=(
            "Just so you know, anything I ask for holds for its topic until I change it, even when we come back to it "
            "later, and it doesn't carry over to other topics.",
            "One small thing: please keep to my requests for their topic until I change them, also when we return "
            "to it. They don't carry over to other topics.",
        ),
    ),
    "hesitant": Frames(
        opening=("Um, hi. I hope this is okay to ask.", "Hello, sorry to bother you.", "Hi... I could use some help."),
        new_topic=(
            "Sorry, um, I have a new topic.",
            "I hope it's okay if I bring up a new subject.",
            "This is, er, a whole new topic.",
        ),
        back=(
            "Sorry, could we go back to {title}?",
            "Um, I'd like to return to {title}, if that's okay.",
            "I keep thinking, so... back to {title}, sorry.",
        ),
        first_rule=("And, um, please {new}.", "Sorry, but I need you to {new}.", "Oh, and could you {new}?"),
        add=(
            "Sorry, could you also {new}?",
            "Um, there's one more thing I need: {new}.",
            "I should have said this before, but please also {new}.",
        ),
        modify=(
            "I know I asked you to {old}, sorry, but could you {new} instead?",
            "Um, I think my request to {old} was a mistake. Please {new} instead.",
            "Sorry, I asked you to {old}, and now I need you to {new} instead.",
        ),
        amend=("Sorry, a small fix: please {new}.", "Um, could you {new}?", "Er, from now on please {new}."),
        remove=(
            "I asked you to {old}, but, um, you can drop that.",
            "Sorry, please forget my request to {old}.",
            "On second thought, I take back my request to {old}.",
        ),
        again=("Could you, um, write it again?", "Sorry, may I see another version?", "One more try, if that's okay?"),
        scope=(
            "I should explain: what I ask for holds for its topic until I change it, even if we come back to it later, "
            "and it doesn't carry over to other topics.",
            "Oh, and, sorry: my requests stay in place for their topic until I change them, also after a detour. "
            "They don't carry over to other topics.",
        ),
    ),
}

_STYLE_STEMS: dict[Voice, tuple[str, ...]] = {
    "casual": ("informal", "casual", "playful", "relaxed", "slang", "humor", "humour", "conversational", "witty"),
    "formal": ("formal", "precise", "method", "professional", "analytic", "polite", "structured", "scholar"),
    "terse": ("terse", "concise", "direct", "blunt", "brief", "curt", "pragmatic", "impatient"),
    "warm": ("warm", "empath", "gentle", "kind", "encourag", "friendly", "support", "cheer"),
    "hesitant": ("hesita", "anxi", "doubt", "hedg", "shy", "nervous", "apolog", "cautious"),
}


def voice_of(persona: Persona) -> Voice:
    if persona.voice:
        return persona.voice
    words = " ".join(persona.styles or (persona.persona,)).lower().replace("-", " ").split()
    return max(_STYLE_STEMS, key=lambda voice: sum(word.startswith(_STYLE_STEMS[voice]) for word in words))
