"""What a person's typed message says beyond the drawn one. It may change rules that the record still holds."""

from collections.abc import Sequence

from attrition.agents.synthesis.verification import may_change_rules, states_change, words_beyond
from attrition.core.records import Change, Record, Rule
from attrition.graph.step import Step

CHANGE_NOT_MADE = "change_not_made"
"""In the data of a turn whose typed message does not state the change that was drawn."""
_MEMORY = "typed_messages"


class _Typed(Record):
    turn: int
    text: str
    own_words: str
    restated: tuple[Change, ...]
    """The changes of a drawn message that it holds whole."""


def remember_typed(step: Step, text: str, drawn: str, changes: Sequence[Change]) -> None:
    """`text` takes the place of the message `drawn`, which made `changes`."""
    restated = tuple(changes) if drawn in text else ()
    typed = _Typed(turn=step.state.turn, text=text, own_words=words_beyond(text, drawn), restated=restated)
    step.remember(**{_MEMORY: [*step.state.memory.get(_MEMORY, ()), typed.model_dump(mode="json")]})


def _remembered(step: Step) -> list[_Typed]:
    return list(map(_Typed.model_validate, step.state.memory.get(_MEMORY, ())))


def leaves_out(step: Step, changes: Sequence[Change]) -> bool:
    """Whether this turn has a typed message that does not state the changes."""
    if (text := step.state.typed) is None:
        return False
    restated = [change for each in _remembered(step) if each.turn == step.state.turn for change in each.restated]
    return not all(change in restated or states_change(text, change) for change in changes)


def may_have_been_changed(step: Step, rules: Sequence[Rule]) -> list[Rule]:
    """Those of the user's rules that such words came after."""
    latest = max((typed.turn for typed in _remembered(step) if _says_more(step, typed)), default=0)
    return [rule for rule in rules if rule.source == "user" and latest and rule.since <= latest]


def _says_more(step: Step, typed: _Typed) -> bool:
    turn = next((each for each in step.turns if each.number == typed.turn), None)
    instruction, data = (turn.instruction, turn.data) if turn else (step.state.instruction, step.state.turn_data)
    return may_change_rules(typed.text if CHANGE_NOT_MADE in data else typed.own_words, instruction.changes)
