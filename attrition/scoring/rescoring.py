"""A session's stored replies, checked again by today's checkers."""

from attrition.constraints.catalogue import checked_args, is_known
from attrition.constraints.checking import UNSEEN_EVIDENCE, check_rules
from attrition.constraints.context import Context, NoConversation
from attrition.constraints.reading import answer_of
from attrition.core.records import EndReason, Session, Turn, Verdict, outcome_of
from attrition.core.secrets import references_in
from attrition.scoring.metrics import with_patience
from attrition.scoring.sample import patience_of
from attrition.store.manifest import Manifest


def todays_verdicts(turn: Turn) -> dict[str, Verdict]:
    """In place of each verdict that was given, where that needs no judge, no plugin and no conversation."""
    rules = filter(is_known, turn.instruction.rules)
    known = [rule.model_copy(update={"args": checked_args(rule.id, rule.args)}) for rule in rules]
    given = {verdict.key for verdict in turn.verdicts if verdict.passed is not None and not verdict.judged}
    # A key is stored as a reference, so rechecking the stored text would turn its leak into a pass.
    if not given or "held_key" in turn.flags or references_in(str([rule.args for rule in known])):
        return {}
    before_answer = [message for message in turn.transcript if message.tool_calls or message.content != turn.answer]
    beside_calls = Context(tuple(before_answer)).words_beside_calls
    verdicts = check_rules(known, answer_of(turn.answer), context=_no_conversation, beside_calls=beside_calls)
    return {each.key: each for each in verdicts if each.key in given and each.evidence != UNSEEN_EVIDENCE}


def _no_conversation() -> Context:
    raise NoConversation


def rescored(session: Session, manifest: Manifest) -> Session:
    """If patience ended it and no longer would, it is incomplete: nobody knows how it would have gone on."""
    patience = patience_of(session)
    end = session.end
    if end == EndReason.PATIENCE:
        end = EndReason.TURN_CAP if len(session.turns) == manifest.settings["max_turns"] else EndReason.INTERRUPTED
    turns = tuple(map(_rescored_turn, session.turns))
    return with_patience(session.model_copy(update={"turns": turns, "end": end}), patience)


def _rescored_turn(turn: Turn) -> Turn:
    if not (turn.scored and (today := todays_verdicts(turn))):
        return turn
    verdicts = tuple(today.get(verdict.key, verdict) for verdict in turn.verdicts)
    return turn.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts)})
