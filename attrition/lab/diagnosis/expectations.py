"""What a text shows of the things that an expectation is about."""

import re
from collections.abc import Iterator

from attrition.constraints.answers import Answer, value_spans
from attrition.constraints.catalogue import constraint, is_known
from attrition.constraints.reading import Span
from attrition.core.records import Json, Rule
from attrition.lab.diagnosis.replies import meets


def wrong_values(rule: Rule, text: str) -> list[Json]:
    """The stale values and decoys of a known answer that the text holds."""
    return [value for value, alone in _each(rule, "not") if meets(text, alone)]


def right_values(rule: Rule, text: str) -> list[Json]:
    return [value for value, alone in _each(rule, "is") if meets(text, alone)]


def _each(rule: Rule, part: str) -> Iterator[tuple[Json, Rule]]:
    if is_known(rule) and isinstance(constraint(rule.id), Answer):
        for value in rule.args.get(part) or ():
            yield value, Rule(id=Answer.id, args=rule.args | {"is": [value], "not": []})


def needed_spans(rule: Rule, message: str) -> list[Span]:
    """Where an earlier message gives what the right answer must hold."""
    if not is_known(rule):
        return []
    if rule.id == "intact_text":
        return [line.span() for line in re.finditer(".+", message) if has_most_of_text(rule, line[0])]
    if rule.id == "nothing_made_up":
        return value_spans("text", [rule.args["told"]], message)[0]
    if isinstance(constraint(rule.id), Answer):
        return [
            span for found in value_spans(rule.args.get("kind", "text"), rule.args["is"], message) for span in found
        ]
    return []


def made_up(rule: Rule, answer: str) -> bool:
    """Whether a reply that failed gives the detail that was told, so that its fault lies in the other."""
    return rule.id == "nothing_made_up" and meets(answer, Rule(id=Answer.id, args={"is": [rule.args["told"]]}))


def has_most_of_text(rule: Rule, answer: str) -> bool:
    if rule.id != "intact_text":
        return False
    wanted = set(rule.args["text"].casefold().split())
    return 2 * len(wanted.intersection(answer.casefold().split())) > len(wanted)
