"""What code can count of how an everyday conversation reads. Facts are taken from the messages alone."""

import re
from collections import defaultdict

from attrition.agents.behaviours.probes.words import texts
from attrition.agents.purposes import purposeful_topics, situations_of
from tests.support.attentive import WEAKNESSES, matches, pattern, places

SITUATIONS = [situation for probe in WEAKNESSES for situation in situations_of(probe).values()]


def carries_aside(turn):
    """Whether a probe added a detail to the message, and the message asks nothing about that detail."""
    if not WEAKNESSES.keys() & set(turn.behaviours) or any(rule.expected_by for rule in turn.instruction.rules):
        return False
    about_details = (question for each in SITUATIONS for question in each.get("questions", ()))
    return not any(question in turn.user_message for question in about_details)


def has_waiver(turn):
    return any(max(frame.split("{text}"), key=len).strip() in turn.user_message for frame in texts("common")["aside"])


def clashes(turns):
    """Facts that cannot all be one person's, in a conversation too short to have finished its purpose."""
    messages = [turn.user_message for turn in turns]
    whole = "\n".join(messages)
    purposes = {topic.purpose for topic in purposeful_topics() if topic.prompt in whole}
    if len(purposes) > 1:
        yield f"several purposes: {sorted(purposes)}"
    if place := places().search(whole):
        yield f"a detail from outside the purpose, in {place[0]}"
    if len(currencies := set(re.findall("[£$€]", whole))) > 1:
        yield f"several currencies: {sorted(currencies)}"
    people = defaultdict(set)
    for situation in SITUATIONS:
        for part in situation.get("sentences", [situation]):
            if not (template := part.get("tell", part.get("text"))):
                continue
            told = matches([template], whole)
            if len(told) > 1:
                yield f"told twice: {pattern(template).search(whole)[0]}"
            for values in told:
                if part["sort"] == "price" and "b" in values and int(values["a"][1:]) > int(values["b"][1:]):
                    yield f"the cheaper thing costs more: {values}"
                for slot, value in values.items():
                    people[value].add((template, slot))
    for surname in texts("common")["surnames"]:
        if len(people[surname]) > 1:
            yield f"two people are called {surname}"
