"""Finding, before a run, a plugin's group that could never be drawn."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from attrition.constraints.catalogue import constraint
from attrition.core.blocking import blocking
from attrition.core.errors import InputError, PluginError
from attrition.core.records import Topic
from attrition.core.registry import is_builtin
from attrition.core.seeding import derived_rng
from attrition.core.time_limit import TimeLimit
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.stack import StackTracker

_TOPICS_TRIED = 8
_AN_ANSWER = "An earlier answer. " * 20


def unmeetable_warning(settings: Scenario, topics: Sequence[Topic]) -> str:
    """An error if that leaves nothing to draw, since the run would then score no turn."""
    groups, unmeetable = settings.groups or (), []
    for group in groups:
        if not is_builtin(type(constraint(group))):
            with suppress(PluginError):  # A crash or a hang is for each session to report.
                work = partial(_has_no_witness, group, settings, topics)
                in_time = blocking(TimeLimit(settings.plugin_timeout).in_thread)
                if in_time(work):
                    unmeetable.append(group)
    if not unmeetable:
        return ""
    problem = f"no witness meets any rule that {', '.join(unmeetable)} draws"
    cure = "Say in its shape() what a reply needs."
    if len(unmeetable) == len(groups):
        raise InputError(f"{problem}, so no turn would be scored. {cure}")
    return f"{problem[0].upper()}{problem[1:]}, so it will not be asked for. {cure}"


def _has_no_witness(group: str, settings: Scenario, topics: Sequence[Topic]) -> bool:
    tracker = StackTracker({group: 1}, settings.ranges, settings.evolution, standing_rules(settings.standing_rules))
    rng = derived_rng(group)
    drawing = (topic for topic in topics if next(tracker.candidates((), topic, rng, last_answer=_AN_ANSWER), None))
    tried = [topic for topic, _ in zip(drawing, range(_TOPICS_TRIED), strict=False)]
    return bool(tried) and not any(tracker.draw((), topic, rng, last_answer=_AN_ANSWER) for topic in tried)
