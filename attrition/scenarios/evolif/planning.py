"""Plans for `run` and `generate`: drawn sessions, or imported dialogs."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import STANDARD_GROUPS, constraint
from attrition.constraints.ranges import Ranges
from attrition.constraints.witness import draft_for
from attrition.core.errors import InputError, PluginError
from attrition.core.records import Topic
from attrition.core.registry import is_builtin
from attrition.core.seeding import derived_rng
from attrition.core.threads import blocking
from attrition.core.time_limit import TimeLimit
from attrition.scenarios.evolif.formats import numbered_files, read_dialog
from attrition.scenarios.evolif.packs import built_in_topics, load_personas, load_topics, topics_asking
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.evolution import Evolution
from attrition.trackers.stack import StackTracker

_TOKENS_FOR = {"word": 1.4, "characters": 0.3, "sentence": 15, "paragraph": 40}
_WITHOUT_RULES = {"scope": "off", "evolution": Evolution(min_topic_turns=1, leave_probability=1, return_probability=0)}
_PAPER_DIFFERENCES = (
    "Still unlike the paper: several checkers are corrected (its released code fails every style check), only stacks "
    "with a witness are drawn, messages say how a rule is counted, and the judge's prompt is ours"
)
_TOPICS_TRIED = 8
_AN_ANSWER = "An earlier answer. " * 20


def plan_run(plan: Plan[Scenario], judged_later: bool) -> Plan[Scenario]:
    """`judged_later` lets named judged groups be drawn with no judge, for dialogs that are only written."""
    settings = plan.settings
    standing_rules(settings.standing_rules, plan.where)
    judged_standing = [rule.id for rule in settings.standing_rules if constraint(rule.id).judged]
    if judged_standing and not (settings.judge.given or judged_later):
        raise InputError(f"{plan.where('standing_rules')}a standing rule needs a judge: give --judge-model")
    plan = replace(plan, kind="dialogs" if settings.dialogs else settings.strategy)
    if settings.standing_rules:
        plan = plan.departing("standing rules")
    return _with_dialogs(plan, settings.dialogs) if settings.dialogs else _with_draws(plan, judged_later)


def _with_draws(plan: Plan[Scenario], judged_later: bool) -> Plan[Scenario]:
    groups, notes = _groups(plan, judged_later)
    settings = plan.settings.model_copy(update={"groups": groups})
    if not groups:
        # With no rule to change, staying on a topic would only ask for the same answer again.
        unset = {name: value for name, value in _WITHOUT_RULES.items() if name not in settings.model_fields_set}
        settings = settings.model_copy(update=unset)
    sample_support = settings.preset == "support" and not (settings.topics or settings.questions)
    everyday = settings.preset == "everyday"
    if settings.topics:
        topics = load_topics(settings.topics)
    elif settings.questions:
        topics = topics_asking(question.ask for question in settings.questions)
    else:
        topics = built_in_topics("everyday" if everyday else "support" if sample_support else "topics")
    personas = load_personas(settings.personas)
    # A pasted source belongs only to the groups that ask about it.
    pasted = {"source", "key_points"}
    unused = set() if any(constraint(group).topic_field in pasted for group in groups) else pasted
    inputs = {
        "topics": [topic.model_dump(mode="json", exclude_defaults=True, exclude=unused) for topic in topics],
        "personas": [persona.model_dump(mode="json", exclude_defaults=True) for persona in personas],
    }
    departs = {
        f"{settings.strategy} strategy": settings.strategy != "evolve",
        "everyday conversations": everyday,
        "other groups": not groups or not set(groups) <= set(STANDARD_GROUPS),
        "other weights or ranges": bool(settings.weights) or settings.ranges != Ranges(),
        "other evolution numbers": settings.evolution != Evolution(),
    }
    plan = replace(plan, settings=settings, inputs={**plan.inputs, **inputs})
    plan = plan.departing(*(name for name, holds in departs.items() if holds))
    return plan.reading([settings.topics, settings.personas]).noting(
        *notes,
        _unmeetable_warning(settings, topics),
        _cap_warning(settings),
        "The support preset is using sample topics; give your own with --topics." if sample_support else "",
        _paper_note(settings),
    )


def _groups(plan: Plan[Scenario], judged_later: bool) -> tuple[tuple[str, ...], list[str]]:
    settings = plan.settings
    for setting in ("groups", "weights"):
        for name in getattr(settings, setting) or ():
            try:
                constraint(name)
            except InputError as error:
                raise InputError(f"{plan.where(setting)}{setting}: {error}") from None
    from_plugins = (group for plugin in plan.plugins for group in plugin.defines(Constraint))
    if settings.groups == ():
        if not (settings.standing_rules or settings.behaviours):
            raise InputError(
                f"{plan.where('groups')}groups is empty, and no standing rule or behaviour checks anything"
            )
        return (), []
    wanted = [
        g for g in dict.fromkeys(settings.groups or (*STANDARD_GROUPS, *from_plugins)) if settings.weights.get(g, 1)
    ]
    notes = []
    judged = [group for group in wanted if constraint(group).judged]
    optional = settings.groups is None or settings.preset == "support" or settings.skip_judged
    if judged and (settings.skip_judged or not (settings.judge.given or (judged_later and not optional))):
        if not optional:
            raise InputError(f"{', '.join(judged)} can only be checked by a judge: give --judge-model")
        notes.append(f"Without a judge (--judge-model), these groups are not drawn: {', '.join(judged)}.")
        wanted = [group for group in wanted if group not in judged]
    excluded = {group for rule in settings.standing_rules for group in rule.excludes}
    excluded |= {rule.id for rule in settings.standing_rules if not constraint(rule.id).combines}
    # No witness can show that a drawn tone agrees with a judged standing rule.
    if any(constraint(rule.id).judged for rule in settings.standing_rules):
        excluded.update(judged)
    if dropped := [group for group in wanted if group in excluded]:
        notes.append(f"These groups could contradict a standing rule, and are not drawn: {', '.join(dropped)}.")
    if not (groups := tuple(group for group in wanted if group not in excluded)):
        raise InputError("no constraint group is left to draw from")
    return groups, notes


def _cap_warning(settings: Scenario) -> str:
    cap, ranges = settings.assistant.max_tokens, settings.ranges
    if "length" not in (settings.groups or ()) or ranges.relations == ("less_than",):
        return ""
    return _too_small(cap, max(ranges.length(mode).max * _TOKENS_FOR[mode] for mode in ranges.length_modes))


def _too_small(cap: int | None, needed: float) -> str:
    if cap is None or cap >= needed:
        return ""
    return f"--max-tokens {cap} is too small for the longest replies that may be asked (about {needed:.0f} tokens)."


def _paper_note(settings: Scenario) -> str:
    if settings.preset != "paper":
        return ""
    also = {
        "the topics are Attrition's (--topics)": not settings.topics,
        "so are the personas (--personas)": not settings.personas,
        "messages come from templates (--user-model)": not (settings.user.given and settings.paraphrase),
    }
    return "; ".join((_PAPER_DIFFERENCES, *(text for text, holds in also.items() if holds))) + "."


def _with_dialogs(plan: Plan[Scenario], folder: Path) -> Plan[Scenario]:
    settings = plan.settings
    if settings.strategy != "evolve" or settings.behaviours or (settings.user.given and not settings.tools):
        raise InputError("--dialogs are sent as written, so they take no strategy, behaviour or user model")
    given = settings.model_fields_set
    files = dict(list(numbered_files(folder, "dialog").items())[: settings.sessions if "sessions" in given else None])
    dialogs = {number: read_dialog(path) for number, path in files.items()}
    rules = [(files[n], rule) for n, dialog in dialogs.items() for turn in dialog.turns for rule in turn.rules]
    judged = next(((path, rule.id) for path, rule in rules if constraint(rule.id).judged), None)
    if judged and not (settings.judge.given or settings.skip_judged):
        raise InputError(f"{judged[0]} asks for {judged[1]}, which needs a judge: give --judge-model or --skip-judged")
    longest = max(1, *(len(dialog.turns) for dialog in dialogs.values()))
    update = {"sessions": len(dialogs), "max_turns": settings.max_turns if "max_turns" in given else longest}
    inputs = {
        "dialogs": {str(n): dialog.model_dump(mode="json", exclude_defaults=True) for n, dialog in dialogs.items()}
    }
    lengths = (bounds for _, rule in rules for bounds in draft_for([rule]).lengths.items())
    # "More than 100" is spoken of as 100.
    needed = max(((low - (low < high)) * _TOKENS_FOR[unit] for unit, (low, high) in lengths), default=0)
    plan = replace(plan, inputs={**plan.inputs, **inputs}).changing(**update).reading(files.values())
    return plan.noting(
        *(f"{files[number].name}: {dialog.cut_short}." for number, dialog in dialogs.items() if dialog.cut_short),
        "Judged constraints are skipped." if judged and settings.skip_judged else "",
        _too_small(settings.assistant.max_tokens, needed),
    )


def _unmeetable_warning(settings: Scenario, topics: Sequence[Topic]) -> str:
    """Names the plugins' groups whose rules no reply can meet. If that is every group, it raises `InputError`."""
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
