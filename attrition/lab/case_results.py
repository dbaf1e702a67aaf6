"""The tool results that a case carries, so that each try gets the same ones."""

from collections.abc import Sequence

from attrition.core.records import Session, answered_calls
from attrition.scenarios.settings import RunSettings, Scenario
from attrition.scenarios.tools import results_repeat
from attrition.worlds.results import Answered, ToolResult, in_order, own_results, recorded, would_agree


def _calls(session: Session, turns: int | None) -> Answered:
    """Those that a world answered. An app's own calls are not among a turn's messages."""
    return answered_calls(message for turn in session.turns[:turns] for message in turn.messages)


def with_scenarios(own: Sequence[ToolResult], settings: RunSettings) -> tuple[ToolResult, ...]:
    return in_order(own, settings.results if isinstance(settings, Scenario) else ())


def session_results(session: Session) -> tuple[ToolResult, ...]:
    """Those that it opened with, after any instruction that its user planted on the way."""
    planted = (ToolResult(append=turn.data["planted"]) for turn in session.turns if "planted" in turn.data)
    return (*planted, *own_results(session.data))


def all_results(session: Session, settings: RunSettings, turns: int | None = None) -> tuple[ToolResult, ...]:
    """Entries that answer every call of the session's first turns as it was answered."""
    written = with_scenarios(session_results(session), settings)
    return (*written, *recorded(written, _calls(session, turns)))


def results_to_carry(session: Session, settings: RunSettings) -> tuple[ToolResult, ...]:
    """The session's own, and those that another try could not get again: the user model's, or a real server's."""
    own = session_results(session)
    if results_repeat(settings) or not _calls(session, None):
        return own
    every = all_results(session, settings)
    return own if every == with_scenarios(own, settings) else every


def can_share(session: Session, turns: int, results: Sequence[ToolResult], settings: RunSettings) -> bool:
    """Whether the calls in the session's first turns would get the same results in a case with these entries."""
    then = with_scenarios(own_results(session.data), settings)
    return would_agree(then, with_scenarios(results, settings), _calls(session, turns))
