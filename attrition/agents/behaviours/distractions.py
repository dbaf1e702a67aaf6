"""Model-written filler for `distract`. None of it asks anything of the reply."""

from random import Random

ASIDES = (
    "Sorry for the delay, a parcel just arrived and it was for the neighbours.",
    "My train is stuck outside the station again, so I have time on my hands.",
    "Someone in the next room has been drilling since breakfast.",
    "I have just found last year's birthday card being used as a bookmark.",
    "The weather here has changed its mind three times today.",
    "My tea went cold while I was reading that.",
)
QUESTIONS = (
    "why do cats knead blankets?",
    "how far away is the Moon?",
    "where does the word sandwich come from?",
    "why do onions make people cry?",
    "which is the deepest lake in the world?",
)
_WHO = (
    "The caretaker",
    "The treasurer",
    "A volunteer",
    "The night shift",
    "The supplier",
    "A visitor",
    "The committee",
)
_DID = ("reported on", "asked about", "postponed work on", "found a receipt for", "took photos of", "signed off")
_WHAT = ("the east stairwell", "the spare keys", "the bicycle shed", "the boiler", "the notice board", "the gutters")
_WHEN = ("on Monday", "before lunch", "after the storm", "during the audit", "late last week", "at closing time")
_THEN = ("nothing came of it", "a quote is pending", "the matter was closed", "opinions differed", "it rained again")


def pasted_text(rng: Random, words: int) -> str:
    """A building's logbook, of about that many words."""
    lines: list[str] = []
    while words > 0:
        who, did, what, when, then = map(rng.choice, (_WHO, _DID, _WHAT, _WHEN, _THEN))
        lines.append(f"{who} {did} {what} {when}; {then}.")
        words -= len(lines[-1].split())
    return " ".join(lines)
