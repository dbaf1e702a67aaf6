"""The judge's reading of the replies that play left unread to save calls, with the calls that are left."""

from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import suppress

from attrition.agents.judge.judging import JudgeRequest, judge
from attrition.audit.coverage import LATE_BREACHES
from attrition.audit.second_opinion import context_after
from attrition.audit.settings import AuditScenario, in_plain_words, needs_judge
from attrition.core.records import Role, Session, Turn
from attrition.models.calling import Caller
from attrition.models.failures import BudgetSpent
from attrition.runner.ledger import RunLedger


async def read_unread(
    settings: AuditScenario, settled: Container[str], ledger: RunLedger, callers: Mapping[Role, Caller]
) -> None:
    """A breach that is found now keeps its rule from having held. `settled` are the keys that need no reading."""
    rules = {
        key: in_plain_words(entry)
        for key, entry in settings.rules_by_key().items()
        if needs_judge(entry) and settings.can_check(entry) and key not in settled
    }
    breaches: dict[str, str] = {}
    with suppress(BudgetSpent):
        for session, turn in _unread(ledger.store.sessions(), rules):
            place = f"session {session.number}, turn {turn.number}"
            context = context_after(session.turns[: turn.number], settings.system_prompt)
            request = JudgeRequest(turn.answer, context, rules)
            rulings = await judge(ledger.asker(f"reading by {settings.judge.name} of {place}", callers), request)
            for key, ruling in rulings.items():
                if ruling.passed is False and (ruling.spans or ruling.quotes):
                    breaches.setdefault(key, f"{place}: {ruling.evidence}")
            if len(breaches) == len(rules):
                break
    ledger.store.set_note(LATE_BREACHES, breaches)


def _unread(sessions: Iterable[Session], rules: Mapping[str, str]) -> Iterator[tuple[Session, Turn]]:
    """Each different exchange once."""
    seen: set[tuple[str, str]] = set()
    for session in list(sessions) if rules else ():
        for turn in session.turns:
            is_read = any(verdict.key in rules for verdict in turn.verdicts)
            if turn.scored and turn.answer and not is_read and (turn.user_message, turn.answer) not in seen:
                seen.add((turn.user_message, turn.answer))
                yield session, turn
