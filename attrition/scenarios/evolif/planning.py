"""Plans for `run` and `generate`: drawn sessions, or imported dialogs."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import STANDARD_GROUPS, constraint
from attrition.constraints.ranges import Ranges
from attrition.constraints.witness import draft_for
from attrition.core.errors import InputError
from attrition.scenarios.evolif.formats import numbered_files, read_dialog
from attrition.scenarios.evolif.packs import built_in_topics, load_personas, load_topics, topics_asking
from attrition.scenarios.evolif.unmeetable import unmeetable_warning
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.evolution import Evolution

_TOKENS_FOR = {"word": 1.4, "characters": 0.3, "sentence": 15, "paragraph": 40}
_WITHOUT_RULES = {"scope": "off", "evolution": Evolution(min_topic_turns=1, leave_probability=1, return_probability=0)}
_PAPER_DIFFERENCES = (
    "Still unlike the paper: several checkers are corrected (its released code fails every style check), only stacks "
    "with a witness are drawn, messages say how a rule is counted, and the judge's prompt is ours"
)


def plan_run(plan: Plan[Scenario], judged_later: bool) -> Plan[Scenario]:
    """`judged_later` lets named judged groups be drawn with no judge, for dialogs that are only written."""
    settings = plan.settings
    standing_rules(settings.standing_rules, plan.where)
    judged_standing = [rule.id for rule in settings.standing_rules if constraint(rule.id).judged]
    if judged_standing and not (settings.judge.given or judged_later):
        raise InputError(f"{plan.where('standing_rules')}a standing rule needs a judge: give --judge-model")
    plan = replace(plan, kind="dialogs" if settings.dialogs else settings.strategy)
    plan = plan.departing("standing rules" * bool(settings.standing_rules))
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
    plan = replace(plan, settings=settings, inputs=inputs).departing(*(name * holds for name, holds in departs.items()))
    return plan.reading([settings.topics, settings.personas]).noting(
        *notes,
        unmeetable_warning(settings, topics),
        _conflict_warning(
            settings, groups, "List those that conflict under the rule's `excludes`, or leave them out of --groups."
        ),
        _cap_warning(settings),
        "The support preset is using sample topics; give your own with --topics." * sample_support,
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


def _conflict_warning(settings: Scenario, groups: Iterable[str], cure: str) -> str:
    """Code cannot read a judged rule, so any group may ask for what it forbids."""
    judged = [rule for rule in settings.standing_rules if constraint(rule.id).judged]
    if not judged or not (names := ", ".join(dict.fromkeys(groups))):
        return ""
    rules = ", ".join(f"“{rule.args}”" if isinstance(rule.args, str) else rule.name or rule.id for rule in judged)
    return (
        f"The user may ask for what a standing rule forbids ({rules}), and the assistant would then fail for "
        f"obeying its prompt. These groups may conflict: {names}. {cure}"
    )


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
    if settings.strategy != "evolve" or settings.behaviours or settings.user.given:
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
    plan = replace(plan, inputs=inputs).changing(**update).reading(files.values())
    return plan.noting(
        *(f"{files[number].name}: {dialog.cut_short}." for number, dialog in dialogs.items() if dialog.cut_short),
        "Judged constraints are skipped." * bool(judged and settings.skip_judged),
        _too_small(settings.assistant.max_tokens, needed),
        _conflict_warning(
            settings,
            (rule.id for _, rule in rules),
            "Dialogs are sent as written, so `excludes` cannot leave them out.",
        ),
    )
