"""What scoring needs to know about a kind of run, and the names that people read for its rules."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

from attrition.constraints.catalogue import title_of
from attrition.core.records import EXPECT, STANDING, Session
from attrition.core.registry import Extension, find
from attrition.scoring.breakdowns import DIMENSIONS
from attrition.scoring.metrics import ENDURANCE, EXPECTED, Label, MetricSet

EVAL = "eval"
"""Stands for the kind of an EvolIF eval folder, which does not say where it came from."""
RULE_STACKS = "rule stacks"


class Scoring(Extension):
    """Its defaults also serve for an eval folder, and for a kind that this release does not know."""

    _kind = "kind of run"
    metrics: ClassVar[MetricSet | None] = None
    """Its own metrics and tables. They lead, and EvolIF's eight follow."""
    plots: ClassVar[tuple[str, ...]] = ("survival", *DIMENSIONS)
    family: ClassVar[str] = ""
    """Kinds of one family can send the same messages, so their runs can be paired."""
    shaped_by: ClassVar[tuple[str, ...]] = ()
    """Settings in which a difference is sure to give other messages."""
    aimed: ClassVar[bool] = False
    """Whether its messages are chosen to find this assistant's weaknesses, so that it is neither ranked nor paired."""
    turns_line_up: ClassVar[bool] = True
    """False if the user answers what the assistant asks, so that two runs share only how each session opens."""
    keeps_examples: ClassVar[bool] = False
    """Whether its sessions were picked to show a result, so that no rate is taken over their turns."""
    slips: ClassVar[Mapping[str, str]] = {}
    """The names of the groups that say what went wrong, and so never pass."""
    own_rules: ClassVar[tuple[str, ...]] = ()
    """Standing rules that it adds to those of the settings. Such a kind may also draft the others."""

    @classmethod
    def is_aimed(cls, session: Session) -> bool:
        """Whether this one session was chosen by what the assistant did, so that pairing leaves it out."""
        return False


def scoring_of(kind: str) -> type[Scoring]:
    """Opening a run loads its kind."""
    return find(Scoring, kind) or Scoring


def metric_sets(kind: str) -> list[MetricSet]:
    """The metrics of a kind of run, its headline ones first."""
    own = scoring_of(kind).metrics
    shared = [ENDURANCE, EXPECTED]
    if scoring_of(kind).keeps_examples:
        shared = [replace(each, terms=lambda _: {}) for each in shared]
    return [own, *shared] if own else shared


def labels_of(kind: str) -> dict[str, Label]:
    return {name: label for each in metric_sets(kind) for name, label in each.labels.items()}


def has_rule_stacks(kind: str) -> bool:
    """Whether its user moves among topics and gives rules, as in EvolIF, and never presses on a standing rule."""
    return kind == EVAL or scoring_of(kind).family == RULE_STACKS


def same_family(one: str, other: str) -> bool:
    """Whether runs of these kinds can have been sent the same messages. Any kind can be exported."""
    return EVAL in (one, other) or (scoring_of(one).family or one) == (scoring_of(other).family or other)


def group_words(group: str, kind: str) -> str:
    if group.startswith(STANDING):
        name = group.removeprefix(STANDING)
        # A rule without a name is known by its place.
        return f"Standing rule {name}" if name.isdecimal() else name
    if group.startswith(EXPECT):
        return f"Expected by {group.split(':')[1]}"
    if slips := scoring_of(kind).slips:
        return slips.get(group) or "Required step"
    if label := metric_sets(kind)[0].labels.get(group):
        return label.title
    return title_of(group)


def group_title(group: str, kind: str) -> str:
    """The name, and beside it the id that settings take, unless that is the same words."""
    words = group_words(group, kind)
    same_words = words.lower() == group.replace("_", " ").lower()
    return words if same_words or group.startswith((EXPECT, STANDING)) else f"{words} ({group})"
