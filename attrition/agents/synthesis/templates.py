"""Wording a turn from templates, so that the messages alone give the whole stack."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from attrition.agents.synthesis.voices import FRAMES, Frames
from attrition.constraints.catalogue import constraint
from attrition.constraints.reading import structured_format
from attrition.core.records import Change, Instruction, Json, Topic, Voice
from attrition.core.registry import as_text, blaming

_INSIDE = {
    "json": "the text in the JSON string values, not the keys or syntax",
    "xml": "the text inside the XML elements, not the tags",
    "html": "the text inside the HTML, any <title> included, not the tags",
    "csv": "the text in the CSV cells, header included, not the separators",
}
_NOD_SHARE = 0.35
_FOLDED_SHARE = 0.6
_OPENS_A_QUESTION = re.compile(r"(?:What|How|Which|Why|When|Where|Who|Is|Are|Do|Does|Can|Could|Should|Would)\b")


@dataclass(frozen=True)
class WordedTurn:
    """One message in parts. A user model may reword the first two; the rest is always sent as it is."""

    question: str
    changes: str = ""
    fine_print: str = ""
    source: str = ""

    def text(self) -> str:
        return "\n\n".join(filter(None, (sentences(self.question, self.changes, self.fine_print), self.source)))


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def topic_name(topic: Topic) -> str:
    return topic.title or f"my earlier question, “{topic.prompt}”"


def rule_noun(group: str) -> str:
    return constraint(group).noun or group.replace("_", " ")


def amendments_for(change: Change) -> Sequence[str]:
    found = constraint(change.id)
    with blaming(found):
        return found.amendments(change.previous, change.args) if change.kind == "modify" else ()


class Words:
    """The set of words that `word_turn` builds a message from. These are the standard protocol's."""

    says_purpose = False
    """Whether the user explains what their topics are for."""

    def frames(self, voice: Voice) -> Frames:
        return FRAMES[voice]

    def fill(self, frame: str, topic: Topic, rng: Random, **rules: str) -> str:
        return frame.format(**rules)

    def request(self, group: str, args: Json, topic: Topic, rng: Random) -> str:
        """A frame's `{new}`."""
        found = constraint(group)
        with blaming(found):
            return as_text(rng.choice(found.wordings(args)), "wordings()")

    def earlier_request(self, group: str, args: Json, topic: Topic, rng: Random) -> str:
        """A frame's `{old}`."""
        return self.request(group, args, topic, rng)

    def amendments(self, change: Change, topic: Topic) -> Sequence[str]:
        """Ways to ask for a modification that need not name the rule it replaces."""
        return amendments_for(change)

    def reason(self, change: Change, topic: Topic, rng: Random) -> str:
        """Why the user adds a rule."""
        return ""

    def fine_print(self, change: Change, topic: Topic) -> str:
        if change.kind == "remove":
            return ""
        group = constraint(change.id)
        with blaming(group):
            note = as_text(group.fine_print(change.args), "fine_print()")
            return "" if change.kind == "modify" and note == group.fine_print(change.previous) else note

    def note_on_stack(self, instruction: Instruction) -> str:
        """How a changed rule is counted beside the others."""
        return _structure_note(instruction)


STANDARD = Words()


def word_turn(
    instruction: Instruction,
    topic: Topic,
    voice: Voice,
    rng: Random,
    *,
    words: Words = STANDARD,
    first: bool = False,
    new_purpose: bool = False,
    say_scope: bool = False,
    name_topic: bool = False,
    say: str = "",
    changes_said: bool = False,
) -> WordedTurn:
    """`say` stands before the changes; with `changes_said` it is all that is said of them."""
    frames, opens = words.frames(voice), instruction.move == "new"
    if opens:
        purpose = topic.purpose if words.says_purpose and (first or new_purpose) else ""
        prompt = topic.prompt + ("." if topic.prompt[-1].isalnum() else "")
        question = sentences(rng.choice(frames.opening if first else frames.new_topic), purpose, prompt, say)
    elif instruction.move == "return" or name_topic:
        question = _naming_topic(say, instruction, topic, frames, rng)
    else:
        question = sentences(rng.choice(frames.nods) if frames.nods and rng.random() < _NOD_SHARE else "", say)
    changes = () if changes_said else instruction.changes
    requests = [_word_change(change, topic, words, frames, rng, opens) for change in changes]
    notes = [*(words.fine_print(change, topic) for change in changes), words.note_on_stack(instruction)]
    # A bare change could fairly be answered with "Noted", so the message also asks for the answer.
    if frames.again and not opens and (instruction.changes or not say):
        notes.append(rng.choice(frames.again))
    if frames.scope and say_scope:
        notes.append(rng.choice(frames.scope))
    source = f"Here is the text that I have:\n{topic.source}" if topic.source and opens else ""
    return WordedTurn(question, sentences(*requests), sentences(*notes), source)


def _naming_topic(say: str, instruction: Instruction, topic: Topic, frames: Frames, rng: Random) -> str:
    can_fold = frames.folded and topic.title and _OPENS_A_QUESTION.match(say)
    if can_fold and rng.random() < _FOLDED_SHARE:
        return f"{rng.choice(frames.folded).format(title=topic.title)} {say[0].lower()}{say[1:]}"
    leads = frames.resume if frames.resume and instruction.move == "stay" else frames.back
    return sentences(rng.choice(leads).format(title=topic_name(topic)), say)


def _word_change(change: Change, topic: Topic, words: Words, frames: Frames, rng: Random, opens_topic: bool) -> str:
    if change.kind == "add":
        frame = rng.choice(frames.first_rule if opens_topic else frames.add)
        request = words.fill(frame, topic, rng, new=words.request(change.id, change.args, topic, rng))
        return sentences(request, words.reason(change, topic, rng))
    if amendments := words.amendments(change, topic):
        return words.fill(rng.choice(frames.amend), topic, rng, new=rng.choice(amendments))
    old = words.earlier_request(change.id, change.previous, topic, rng)
    if change.kind == "remove":
        return words.fill(rng.choice(frames.remove), topic, rng, old=old)
    frame = rng.choice(frames.modify)
    return words.fill(frame, topic, rng, old=old, new=words.request(change.id, change.args, topic, rng))


def _structure_note(instruction: Instruction) -> str:
    """Said whenever a change makes a structured format meet another rule."""
    structure = structured_format(instruction.rules)
    changed = {change.id for change in instruction.changes if change.kind != "remove"}
    formats = {rule.id for rule in instruction.rules if structured_format([rule])}
    rules = [rule for rule in instruction.rules if rule.id not in formats and changed & {*formats, rule.id}]
    if not (structure and rules):
        return ""
    notes = [f"{'My other rules here are' if changed & formats else 'That rule is'} about {_INSIDE[structure]}."]
    for rule in rules:
        group = constraint(rule.id)
        with blaming(group):
            notes.append(as_text(group.fine_print_inside(rule.args, structure), "fine_print_inside()"))
    return sentences(*dict.fromkeys(notes))
