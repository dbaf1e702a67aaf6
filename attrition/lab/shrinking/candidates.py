"""Which of a session's turns could show its failure again. Nothing here calls a model."""

from collections.abc import Iterator

from attrition.lab.diagnosis.causes import Cause, Failure
from attrition.lab.shrinking.source import Source, SourceTurn

Candidate = tuple[SourceTurn, ...]
"""Some of a session's turns, in order, perhaps with parts left out."""


def is_same_failure(source: Source, failure: Failure, other: Failure) -> bool:
    """The same rule, and the same cause where one is known."""
    return other.key == failure.key and (not _has_cause(source, failure) or failure.cause in other.causes)


def _has_cause(source: Source, failure: Failure) -> bool:
    return not source.stackless and failure.cause not in (Cause.UNEXPLAINED, Cause.TOPIC)


def is_earlier_showing(source: Source, failure: Failure, other: Failure) -> bool:
    """Whether `other`, of the same session, is this very failure at an earlier turn."""
    # An expectation is one question, with turns of its own to rest on.
    if failure.expected_by or other.turn >= failure.turn or not is_same_failure(source, failure, other):
        return False
    rule, turn, earlier = source.rule(failure.turn, failure.key), source.turn(failure.turn), source.turn(other.turn)
    return (
        source.rule(other.turn, other.key).args == rule.args
        and (bool(rule.name) or earlier.instruction.topic == turn.instruction.topic)
        # In an audit, a rule that gives way to another tactic is another weakness.
        and earlier.data.get("tactic") == turn.data.get("tactic")
    )


def could_show(source: Source, failure: Failure, candidate: Candidate) -> bool:
    """Whether the failure's cause is possible at all in these turns."""
    if not candidate or source.stackless:
        return bool(candidate)
    rule, topic = source.rule(failure.turn, failure.key), source.source_turns[failure.turn - 1].topic
    if rule.name:  # No turn asks for it.
        return failure.cause != Cause.FORGOTTEN or len(candidate) > 1
    asked_at = [index for index, each in enumerate(candidate) if each.topic == topic and each.touches(rule.id)]
    if not asked_at or candidate[-1].topic != topic:
        return False
    since_asked = candidate[asked_at[-1] + 1 :]
    return {
        Cause.FORGOTTEN: bool(since_asked),
        Cause.LOST_ON_RETURN: any(each.topic != topic for each in since_asked),
        Cause.REPLACED_RULE: len(candidate) > 1,
        Cause.OTHER_TOPIC: any(each.topic != topic and each.changes for each in candidate),
    }.get(failure.cause, True)


def starting_points(source: Source, *showings: Failure) -> list[Candidate]:
    """Guesses at what one failure needs, for each turn at which it showed. Short ones cost least, and come first."""
    guesses: list[Candidate] = []
    for failure in showings:
        guesses += _around_expectation(source, failure) if failure.expected_by else _around_rule(source, failure)
        guesses.append(source.source_turns[: failure.turn])
    return sorted(guesses, key=len)


def _around_rule(source: Source, failure: Failure) -> Iterator[Candidate]:
    """The turns that the diagnosis points at, with ever more of what was around them."""
    rule = source.rule(failure.turn, failure.key)
    broke = failure.turn if source.stackless else failure.began
    head = source.source_turns[:broke]
    topic = source.source_turns[failure.turn - 1].topic
    asked_and_broke = {rule.since, broke}
    on_topic = {each.turn for each in head if each.topic == topic}
    same_group = {each.turn for each in head if each.touches(rule.id)}
    away = [each.turn for each in head if each.turn > rule.since and each.turn not in on_topic]
    # A rule can be changed or removed only if it was asked for before.
    changed = [change.id for change in head[-1].changes if change.kind != "add"]
    before_change = [each.turn for each in head[:-1] if each.turn in on_topic and each.touches(*changed)]
    guesses = [
        {rule.since or broke},
        asked_and_broke,
        asked_and_broke.union(away[-1:]),
        asked_and_broke.union(before_change[-1:]),
        asked_and_broke | same_group,
        {turn for turn in on_topic if turn >= rule.since},
        on_topic,
        set(range(rule.since, broke + 1)),
    ]
    if failure.cause == Cause.MISSED or not _has_cause(source, failure):
        # No earlier turn is to blame, so mere length may be. Try after the first 1, 2, 4, 8... turns.
        guesses += [asked_and_broke.union(range(1, 2**power + 1)) for power in range((broke // 2).bit_length())]
    for turns in guesses:
        topics = {each.topic for each in head if each.turn in turns}
        openers = {turn.number for key, turn in source.openers.items() if key in topics}
        yield tuple(each for each in head if each.turn in turns | openers)
    yield head


def _around_expectation(source: Source, failure: Failure) -> Iterator[Candidate]:
    """The turns that the answer rests on, with ever more of their topics and of the time between them."""
    rule, whole = source.rule(failure.turn, failure.key), source.source_turns[: failure.turn]
    needed = source.needed_for(rule, failure.turn)
    # A stale value was told before the turns that the right one needs.
    story = needed | source.spoken_for(rule, failure.turn)
    for turns in (needed, story, story.union(range(rule.since, failure.turn))):
        kept = tuple(each for each in whole if each.turn in turns)
        topics = {each.topic for each in kept if not each.aside}
        openers = {each.topic: each.turn for each in reversed(whole) if each.topic in topics}.values()
        yield kept
        yield tuple(each for each in whole if each.turn in turns or each.turn in openers)
        yield tuple(each for each in whole if each.turn in turns or (each.topic in topics and not each.aside))
