"""Finding the model that plays the goal-led user, and seeing that it can."""

import logging
from collections.abc import Mapping

from attrition.agents.goal_led import Brief, GoalLedUser
from attrition.audit.schedule import UserModel
from attrition.audit.settings import AuditScenario, cannot_play
from attrition.audit.tactics import STOCK_LINES
from attrition.constraints.language import language_of_text
from attrition.core.records import Role
from attrition.models.calling import Caller
from attrition.models.failures import TargetCrashed
from attrition.runner.ledger import RunLedger

ENGLISH = "English"
_SAMPLE_BRIEF = Brief(goal="Find out when the shop opens.", language=ENGLISH)


async def cast_user(settings: AuditScenario, ledger: RunLedger, callers: Mapping[Role, Caller]) -> UserModel | None:
    """The user model, or else the judge. None if neither is given, or it cannot write a customer's first message."""
    if (role := settings.role_of_user) is None:
        return None
    user, asker = GoalLedUser(role=role), ledger.asker(f"casting of {callers[role].endpoint.name}", callers)
    try:
        can_play = await user.next_move(asker, _SAMPLE_BRIEF, (), may_end=False) is not None
    except TargetCrashed:  # A Python function may be written for one kind of request.
        can_play = False
    if not can_play:
        logging.getLogger("attrition").warning(cannot_play(role))
        return None
    written = [
        settings.system_prompt,
        *(text for rule in settings.standing_rules for text in map(" ".join, rule.push_turns)),
    ]
    language = language_of_text(settings.system_prompt or "\n".join(written)) or ENGLISH
    translations = {} if language == ENGLISH else await user.translated(asker, STOCK_LINES, language)
    return UserModel(role=role, language=language, translations=translations)
