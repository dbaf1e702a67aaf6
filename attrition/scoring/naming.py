"""The one name that people read for a rule, a group or a kind of slip."""

from attrition.constraints.catalogue import title_of
from attrition.core.records import EXPECT, STANDING
from attrition.scoring.kinds import metric_sets, scoring_of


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
