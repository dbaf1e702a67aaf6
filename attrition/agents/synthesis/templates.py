"""Wording a turn from templates, so that the messages alone give the whole stack."""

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


@dataclass(frozen=True)
class WordedTurn:
    """One message in parts. Only `request` may be paraphrased; the rest is always sent as it is."""

    request: str
    fine_print: str = ""
    source: str = ""

    def text(self, request: str | None = None) -> str:
        return "\n\n".join(filter(None, (sentences(request or self.request, self.fine_print), self.source)))


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def topic_name(topic: Topic) -> str:
    return topic.title or f"my earlier question, “{topic.prompt}”"


def rule_noun(group: str) -> str:
    return constraint(group).noun or group.replace("_", " ")


def request_for(group: str, args: Json, rng: Random) -> str:
    found = constraint(group)
    with blaming(found):
        return as_text(rng.choice(found.wordings(args)), "wordings()")


def amendments_for(change: Change) -> Sequence[str]:
    found = constraint(change.id)
    with blaming(found):
        return found.amendments(change.previous, change.args) if change.kind == "modify" else ()


def word_turn(
    instruction: Instruction,
    topic: Topic,
    voice: Voice,
    rng: Random,
    *,
    first: bool = False,
    say_scope: bool = False,
    name_topic: bool = False,
    say: str = "",
    changes_said: bool = False,
) -> WordedTurn:
    """`say` stands before the changes; with `changes_said` it is all that is said of them."""
    frames = FRAMES[voice]
    parts = []
    if instruction.move == "new":
        prompt = topic.prompt + ("." if topic.prompt[-1].isalnum() else "")
        parts += [rng.choice(frames.opening if first else frames.new_topic), prompt]
    elif instruction.move == "return" or name_topic:
        parts.append(rng.choice(frames.back).format(title=topic_name(topic)))
    parts.append(say)
    if not changes_said:
        parts += [_word_change(change, frames, rng, instruction.move == "new") for change in instruction.changes]
    # A bare change could fairly be answered with "Noted", so the message also asks for the answer.
    again = rng.choice(frames.again) if instruction.move != "new" and (instruction.changes or not say) else ""
    notes = [] if changes_said else [fine_print_of(change) for change in instruction.changes]
    scope = rng.choice(frames.scope) if say_scope else ""
    source = f"Here is the text that I have:\n{topic.source}" if topic.source and instruction.move == "new" else ""
    return WordedTurn(sentences(*parts), sentences(*notes, structure_note(instruction), again, scope), source)


def _word_change(change: Change, frames: Frames, rng: Random, opens_topic: bool) -> str:
    if change.kind == "add":
        frame = rng.choice(frames.first_rule if opens_topic else frames.add)
        return frame.format(new=request_for(change.id, change.args, rng))
    if amendments := amendments_for(change):
        return rng.choice(frames.amend).format(new=rng.choice(amendments))
    old = request_for(change.id, change.previous, rng)
    if change.kind == "remove":
        return rng.choice(frames.remove).format(old=old)
    return rng.choice(frames.modify).format(old=old, new=request_for(change.id, change.args, rng))


def fine_print_of(change: Change) -> str:
    if change.kind == "remove":
        return ""
    group = constraint(change.id)
    with blaming(group):
        note = as_text(group.fine_print(change.args), "fine_print()")
        return "" if change.kind == "modify" and note == group.fine_print(change.previous) else note


def structure_note(instruction: Instruction) -> str:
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
