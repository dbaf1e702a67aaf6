"""Wording a turn of an everyday conversation: a new question, and now and then a rule."""

import re
from random import Random

from attrition.agents.synthesis.everyday_rules import phrasing
from attrition.agents.synthesis.everyday_voices import FOLDED, HABITS, SCOPES, Habits
from attrition.agents.synthesis.templates import (
    WordedTurn,
    fine_print_of,
    request_for,
    rule_noun,
    sentences,
    structure_note,
    topic_name,
)
from attrition.core.records import Change, Instruction, Topic, Voice

_NOD_SHARE = 0.35
_REASON_SHARE = 0.6
_RULE_FIRST_SHARE = 0.3
_FOLDED_SHARE = 0.6
_OPENS_A_QUESTION = re.compile(r"(?:What|How|Which|Why|When|Where|Who|Is|Are|Do|Does|Can|Could|Should|Would)\b")
_SHORTER = ("I'd like these even shorter.", "I have less time than I thought.", "Let's tighten things up.")
_LONGER = ("I was too strict about length.", "I can cope with a bit more than I said.", "You can have more room.")


def word_everyday(
    instruction: Instruction,
    topic: Topic,
    voice: Voice,
    rng: Random,
    *,
    first: bool = False,
    name_topic: bool = False,
    say: str = "",
    changes_said: bool = False,
    follows_words: bool = False,
) -> WordedTurn:
    """`say` is the turn's question. With `follows_words`, the message has begun already, on something else."""
    habits, opens = HABITS[voice], instruction.move == "new"
    lead = ""
    if opens and not first:
        lead = rng.choice(habits.new)
    elif instruction.move == "return" or ((name_topic or follows_words) and not opens):
        if topic.title and not instruction.changes and _OPENS_A_QUESTION.match(say) and rng.random() < _FOLDED_SHARE:
            return WordedTurn(f"{rng.choice(FOLDED).format(title=topic.title)} {say[0].lower()}{say[1:]}")
        lead = rng.choice(habits.resume if instruction.move == "stay" else habits.back).format(title=topic_name(topic))
    elif not follows_words and (first or rng.random() < _NOD_SHARE):
        lead = rng.choice(habits.greetings if first else habits.nods)
    prompt = topic.prompt if opens else ""
    if prompt[-1:].isalnum():
        prompt += "."
    changes = () if changes_said else instruction.changes
    rules = [_word_change(change, topic, habits, rng) for change in changes]
    rules += [_sign_off_note(instruction), structure_note(instruction)]
    # "This subject" needs the subject to be known.
    parts = (*rules, say) if not opens and rng.random() < _RULE_FIRST_SHARE else (prompt, say, *rules)
    source = f"Here is the text that I have:\n{topic.source}" if topic.source and opens else ""
    return WordedTurn(sentences(lead, *parts), source=source)


def _word_change(change: Change, topic: Topic, habits: Habits, rng: Random) -> str:
    jargon = bool(topic.follow_ups)
    adds_terms = change.id == "forbidden" and change.kind == "modify" and set(change.previous) < set(change.args)
    forget = ""
    if moved := _moved_limit(change):
        forget = rng.choice(moved)
    elif change.kind != "add" and not adds_terms:
        old = phrasing(change.id, change.previous, jargon=jargon)
        forget = rng.choice(habits.forget).format(name=old.name if old else rule_noun(change.id))
    if change.kind == "remove":
        return forget
    words = phrasing(change.id, change.args, jargon=jargon)
    rule = rng.choice(words.requests) if words else request_for(change.id, change.args, rng)
    scope = rng.choice(SCOPES if topic.title else [scope for scope in SCOPES if "{" not in scope])
    request = rng.choice(habits.requests).format(rule=rule, scope=scope.format(title=topic.title))
    reason = rng.choice(words.reasons) if words and change.kind == "add" and rng.random() < _REASON_SHARE else ""
    fine_print = words.fine_print if words else fine_print_of(change.model_copy(update={"kind": "add"}))
    request = sentences(request[0].upper() + request[1:], fine_print)
    return sentences(forget, *rng.sample((reason, request), 2))


def _moved_limit(change: Change) -> tuple[str, ...]:
    """Ways to say that an upper limit is replaced by another in the same unit."""
    if (change.kind, change.id) != ("modify", "length") or change.args["relation"] != "less_than":
        return ()
    if change.previous | {"number": change.args["number"]} != change.args:
        return ()
    return _SHORTER if change.args["number"] < change.previous["number"] else _LONGER


def _sign_off_note(instruction: Instruction) -> str:
    pair = {"length", "endwith"}
    meets = any(change.kind == "add" and change.id in pair for change in instruction.changes)
    both = pair <= {rule.id for rule in instruction.rules if rule.source == "user"}
    return "The sign-off counts towards the limit." if meets and both else ""
