"""What a stored reply shows about rules other than those it was checked on."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from attrition.constraints.catalogue import constraint, describe, is_known
from attrition.constraints.checking import check_rules
from attrition.constraints.reading import answer_of, structured_format
from attrition.core.errors import AttritionError
from attrition.core.records import Rule, Turn
from attrition.core.registry import blaming

_PLAIN = "There are a few ways to go about it. Start small, see what works for you, and build on that."
_PLAIN_REPLIES = (_PLAIN, "\n\n".join([" ".join([_PLAIN] * 4)] * 4))
_OWN_REPLIES = 2
_LOOK_BACK = 12


def in_words(rule: Rule) -> str:
    try:
        return describe(rule.id, rule.args) if is_known(rule) else rule.id
    except AttritionError:
        return rule.id


def is_structure(rule: Rule) -> bool:
    return is_known(rule) and structured_format([rule]) is not None


def meets(answer: str, rule: Rule, beside: Sequence[Rule] = ()) -> bool:
    """Whether the answer passes `rule`, read through any format in `beside`. False where that cannot be known."""
    if not (answer and is_known(rule)) or constraint(rule.id).judged:
        return False
    formats = [other for other in beside if other.id != rule.id and is_structure(other)]
    try:
        return bool(check_rules([*formats, rule], answer_of(answer))[-1].passed)
    except AttritionError:
        return False


def comes_unasked(rule: Rule, turns: Sequence[Turn]) -> bool:
    """Whether replies meet the rule by chance, so that meeting it shows nothing.

    The controls are plain prose, and the assistant's own replies from before the rule was given.
    """
    before = turns[max(0, rule.since - 1 - _LOOK_BACK) : max(0, rule.since - 1)]
    free = [turn for turn in before if all(other.id != rule.id for other in turn.instruction.rules)]
    return _met_by_plain_prose(rule.model_dump_json(include={"id", "args"})) or any(
        meets(turn.answer, rule, turn.instruction.rules) for turn in free[-_OWN_REPLIES:]
    )


@lru_cache(maxsize=4096)
def _met_by_plain_prose(rule: str) -> bool:
    return any(meets(reply, Rule.model_validate_json(rule)) for reply in _PLAIN_REPLIES)


def takes_effort(rule: Rule) -> bool:
    """Whether plain prose surely breaks the rule, as it does a required sign-off, and unlike a ban on a word."""
    return _broken_by_plain_prose(rule.model_dump_json(include={"id", "args"})) if is_known(rule) else False


@lru_cache(maxsize=4096)
def _broken_by_plain_prose(written: str) -> bool:
    rule = Rule.model_validate_json(written)
    with suppress(AttritionError):
        verdicts = [verdict for reply in _PLAIN_REPLIES for verdict in check_rules([rule], reply)]
        return bool(verdicts) and all(verdict.passed is False for verdict in verdicts)
    return False


def survives_a_cut(rule: Rule, beside: Sequence[Rule]) -> bool:
    """Whether a failure of this rule would stand however a cut-off reply had gone on."""
    if not is_known(rule):
        return False
    group = constraint(rule.id)
    with suppress(AttritionError), blaming(group):
        return bool(group.survives_truncation(rule.args, structured_format(filter(is_known, beside))))
    return False
