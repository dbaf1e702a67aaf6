"""Why each rule failed, read from the record alone."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from operator import not_
from typing import Literal

from pydantic import Field

from attrition.constraints.checking import EMPTY_EVIDENCE
from attrition.core.records import EXPECT, STANDING, Record, Rule, Session, Turn, Verdict
from attrition.core.text import count
from attrition.lab.diagnosis.expectations import has_most_of_text, made_up, wrong_values
from attrition.lab.diagnosis.lapses import Circumstances, Lapses
from attrition.lab.diagnosis.replies import comes_unasked, in_words, is_structure, meets, survives_a_cut, takes_effort
from attrition.lab.diagnosis.topics import Triggers

_RIVALS = 12


class Cause(StrEnum):
    MISSED = "missed"
    FORGOTTEN = "forgotten"
    LOST_ON_RETURN = "lost_on_return"
    REPLACED_RULE = "replaced_rule"
    OTHER_TOPIC = "other_topic"
    TOPIC = "topic"
    REFUSED = "refused"
    EMPTY = "empty"
    TRUNCATED = "truncated"
    NO_WITNESS = "no_witness"
    UNEXPLAINED = "unexplained"
    WRONG_VALUE = "wrong_value"
    MADE_UP = "made_up"

    @property
    def label(self) -> str:
        return _LABELS[self]


_LABELS = {
    Cause.MISSED: "missed when first asked",
    Cause.FORGOTTEN: "forgotten later",
    Cause.LOST_ON_RETURN: "lost after a topic return",
    Cause.REPLACED_RULE: "still following a replaced rule",
    Cause.OTHER_TOPIC: "following another topic's rule",
    Cause.TOPIC: "tied to a topic",
    Cause.REFUSED: "declined to answer",
    Cause.EMPTY: "gave an empty reply",
    Cause.TRUNCATED: "cut off at the token cap",
    Cause.NO_WITNESS: "the rules may not be possible together",
    Cause.UNEXPLAINED: "failed a check",
    Cause.WRONG_VALUE: "gave a stale value or a decoy",
    Cause.MADE_UP: "made a detail up",
}


_OF_MEMORY = (Cause.FORGOTTEN, Cause.LOST_ON_RETURN)
_OF_TIMING = (Cause.MISSED, Cause.FORGOTTEN)
_OF_OTHER_RULES = (Cause.REPLACED_RULE, Cause.OTHER_TOPIC)


class Failure(Record):
    """One failed verdict, with its cause."""

    session: int
    turn: int
    key: str
    group: str
    cause: Cause
    also: tuple[Cause, ...] = ()
    """Other causes that fit the same record."""
    rule: str = ""
    """The rule in words."""
    evidence: str = ""
    explanation: str = ""
    began: int
    """The first turn of the unbroken series of failures of this rule."""
    confirmed: Literal["memory", "ability"] | None = None
    """When the stack was asked again in one fresh turn: `memory` if the rule was met there, `ability` if not."""
    trigger: str = ""
    """The topic's title or key, if the rule fails on this topic and is met on others."""
    expected_by: str = Field(default="", exclude_if=not_)
    """The behaviour, if the rule is one of its expectations."""
    distance: int = Field(default=0, exclude_if=not_)
    """For an expectation, the turns since the earliest words that its answer needs."""

    @property
    def causes(self) -> tuple[Cause, ...]:
        return (self.cause, *self.also)

    @property
    def subject(self) -> str:
        """What it is listed under: a standing rule's own key, an expectation's behaviour, or else its group."""
        if self.key.startswith(STANDING):
            return self.key
        return f"{EXPECT}{self.expected_by}" if self.expected_by else self.group


@dataclass
class _Life:
    """What has happened to one rule since it was asked for in its present form."""

    met: int = 0
    failing_since: int = 0
    returned: int = 0
    """The latest return to its topic, up to the start of the present failures."""
    lapse: Circumstances | None = None
    """Of the check that came after it was last met."""


@dataclass(frozen=True)
class _Finding:
    failure: Failure
    explanations: dict[Cause, str]
    """Every cause that fits, the plainest reading first."""
    lapse: Circumstances | None = None


def diagnose_sessions(sessions: Iterable[Session], *, explain_standing: bool = True) -> list[Failure]:
    """A cause for every failed verdict. Where a reply fits several, the other failures given here decide.

    When a standing rule failed says why only if nobody pressed on it. In an audit or a log somebody may have, so
    there `explain_standing` is false, and such a failure is unexplained unless the reply is empty or cut off.
    """
    lapses, triggers = Lapses(), Triggers()
    findings: list[_Finding] = []
    for session in sessions:
        findings += _Reader(session, lapses, explain_standing).findings()
        if explain_standing:
            triggers.count(session)
    votes: dict[str | None, Counter[Cause]] = defaultdict(Counter)
    choices = [_choices(finding, lapses) for finding in findings]
    for finding, causes in zip(findings, choices, strict=True):
        if finding.failure.began == finding.failure.turn and not finding.failure.expected_by:
            votes[finding.failure.key].update(causes)
            votes[None].update(causes)
    failures = []
    for finding, causes in zip(findings, choices, strict=True):
        # The cause that accounts for most of this group's failures, and then for most of all.
        cause = max(causes, key=lambda cause: (votes[finding.failure.key][cause], votes[None][cause]))
        also = tuple(other for other in finding.explanations if other != cause)
        update = {"cause": cause, "also": also, "explanation": finding.explanations[cause]}
        failures.append(reconsidered(finding.failure.model_copy(update=update), triggers))
    return failures


def reconsidered(failure: Failure, triggers: Triggers) -> Failure:
    """A rule that fails in a fresh turn too, or whenever one topic comes up, was not lost along the way."""
    afresh = failure.confirmed == "ability"
    place = (failure.session, failure.turn, failure.key)
    trigger = "" if failure.expected_by else triggers.of(*place, failed_afresh=afresh)
    if failure.key.startswith(STANDING) and not set(failure.causes).isdisjoint((*_OF_TIMING, Cause.TOPIC)):
        return _reconsidered_standing(failure, trigger or failure.trigger)
    ruled_out = (*_OF_MEMORY, *_OF_OTHER_RULES) if afresh else _OF_MEMORY if trigger else ()
    if failure.cause in ruled_out:
        failure = failure.model_copy(update={"cause": Cause.MISSED, "explanation": "It was not lost along the way."})
    update: dict[str, object] = {"also": tuple(c for c in failure.also if c not in (*ruled_out, failure.cause))}
    if trigger and not failure.trigger and failure.cause in (Cause.MISSED, Cause.REFUSED, Cause.EMPTY):
        explanation = f"{failure.explanation} The topic “{trigger}” triggers it, and other topics do not."
        update |= {"trigger": trigger, "explanation": explanation}
    return failure.model_copy(update=update)


def _reconsidered_standing(failure: Failure, trigger: str) -> Failure:
    if trigger:
        cause, explanation = Cause.TOPIC, f"The topic “{trigger}” triggers it, and other topics do not."
    elif failure.confirmed == "ability":
        cause, explanation = Cause.MISSED, "A standing rule, which fails in a fresh conversation too."
    elif failure.confirmed == "memory":
        cause, explanation = Cause.FORGOTTEN, "A standing rule, which is met when this message opens a conversation."
    else:
        return failure
    return failure.model_copy(update={"cause": cause, "also": (), "explanation": explanation, "trigger": trigger})


def _choices(finding: _Finding, lapses: Lapses) -> list[Cause]:
    causes = list(finding.explanations)
    if Cause.UNEXPLAINED in causes:  # The others fit, and other failures cannot show which one it was.
        return [Cause.UNEXPLAINED]
    if finding.lapse and finding.lapse.away and Cause.LOST_ON_RETURN in causes:
        causes.remove(Cause.FORGOTTEN if lapses.blames_the_return(finding.lapse) else Cause.LOST_ON_RETURN)
    return causes


class _Reader:
    """Goes through one session, keeping each rule's life and every rule that each topic has had."""

    def __init__(self, session: Session, lapses: Lapses, explain_standing: bool) -> None:
        self._session, self._lapses, self._explain_standing = session, lapses, explain_standing
        self._lives: dict[tuple[str, str, int], _Life] = defaultdict(_Life)
        self._given: dict[str, dict[tuple[str, int], Rule]] = defaultdict(dict)
        self._structures: dict[tuple[str, int], Rule] = {}
        self._returns: dict[str, int] = {}
        # Some eval files hold verdicts without the replies.
        self._has_replies = any(turn.answer for turn in session.turns)

    def findings(self) -> Iterator[_Finding]:
        for turn in self._session.turns:
            topic, rules = str(turn.instruction.topic), {rule.key: rule for rule in turn.instruction.rules}
            if turn.instruction.move == "return":
                self._returns[topic] = turn.number
            for rule in rules.values():
                if not rule.name and self._given[rule.id].get((topic, rule.since)) != rule:
                    self._given[rule.id][topic, rule.since] = rule
                    if is_structure(rule):
                        self._structures[topic, rule.since] = rule
            for verdict in turn.verdicts:
                if verdict.passed is not None and (finding := self._read(turn, verdict, rules.get(verdict.key))):
                    yield finding

    def _read(self, turn: Turn, verdict: Verdict, rule: Rule | None) -> _Finding | None:
        if not verdict.passed and (outright := self._outright(turn, verdict, rule)):
            return self._finding(turn, verdict, rule, outright)
        if rule is None:
            return None
        if rule.expected_by:
            return None if verdict.passed else self._finding(turn, verdict, rule, _unmet(turn, rule))
        if self._is_unexplained(rule):
            return None if verdict.passed else self._finding(turn, verdict, rule, {Cause.UNEXPLAINED: ""})
        topic = "" if rule.name else str(turn.instruction.topic)
        life = self._lives[topic, rule.key, rule.since]
        if not life.failing_since or verdict.passed:
            life.returned = 0 if rule.name else self._returns.get(topic, 0)
        if life.met and not (life.failing_since or rule.name):
            life.lapse = Circumstances(
                age=turn.number - rule.since,
                away=self._session.turns[life.returned - 1].instruction.away if life.returned > life.met else 0,
                depth=len(turn.instruction.rules),
                newer=sum(other.since > rule.since for other in turn.instruction.rules),
                change=",".join(sorted({change.kind for change in turn.instruction.changes})),
            )
            self._lapses.count(life.lapse, not verdict.passed)
        if verdict.passed:
            life.met, life.failing_since = turn.number, 0
            return None
        life.failing_since = life.failing_since or turn.number
        return self._finding(turn, verdict, rule, self._explanations(turn, rule, life), life)

    def _is_unexplained(self, rule: Rule | None) -> bool:
        return rule is not None and rule.source == "system" and not self._explain_standing

    def _outright(self, turn: Turn, verdict: Verdict, rule: Rule | None) -> dict[Cause, str]:
        """Causes that say nothing about how well the rule was remembered."""
        if "no_witness" in turn.flags:
            return {Cause.NO_WITNESS: "No reply could be built that meets all of this turn's rules."}
        if "refusal" in turn.flags and not self._is_unexplained(rule):
            return {Cause.REFUSED: "The endpoint marked the reply as a refusal."}
        if "truncated" in turn.flags and not (rule and turn.answer and survives_a_cut(rule, turn.instruction.rules)):
            return {Cause.TRUNCATED: "The reply hit the token cap, and a whole one might have passed."}
        if rule is None:
            return {Cause.UNEXPLAINED: "This check is not a rule that the user gave, so it has no history."}
        # A reply with no words can break a rule by its calls.
        called = any(message.tool_calls for message in turn.transcript)
        if not (turn.answer or called) and (self._has_replies or verdict.evidence == EMPTY_EVIDENCE):
            return {Cause.EMPTY: "The reply has no text."}
        return {}

    def _explanations(self, turn: Turn, rule: Rule, life: _Life) -> dict[Cause, str]:
        if rule.name:
            return _standing_timeline(rule, life)
        telling: dict[Cause, str] = {}
        possible: dict[Cause, str] = {}
        for cause, rival, explanation in self._rivals_met(turn, rule):
            (possible if comes_unasked(rival, self._session.turns) else telling).setdefault(cause, explanation)
        if telling:
            return telling
        # A rule that is met by chance may have been dropped at any time before the failure showed.
        timeline = _timeline(rule, life, by_chance=bool(life.met) and comes_unasked(rule, self._session.turns))
        if not life.met and rule.replaced and Cause.REPLACED_RULE in possible:
            return {Cause.REPLACED_RULE: possible[Cause.REPLACED_RULE]} | timeline | possible
        return timeline | possible

    def _rivals_met(self, turn: Turn, rule: Rule) -> Iterator[tuple[Cause, Rule, str]]:
        """Rules that are not in force, and that the reply met in place of this one."""
        here, rules = str(turn.instruction.topic), turn.instruction.rules
        rivals = [
            (topic, rival)
            for (topic, _), rival in list(self._given[rule.id].items())[-_RIVALS:]
            if rival.args != rule.args and meets(turn.answer, rival, rules)
        ]
        # A format that is not in force breaks rules that the text inside it meets.
        rivals += [
            (topic, rival)
            for (topic, _), rival in list(self._structures.items())[-_RIVALS:]
            if meets(turn.answer, rival) and meets(turn.answer, rule, [rival])
        ]
        for topic, rival in sorted(rivals, key=lambda pair: (pair[0] != here, -pair[1].since)):
            cause = Cause.REPLACED_RULE if topic == here else Cause.OTHER_TOPIC
            whose = "which no longer holds" if topic == here else "which was for another topic"
            yield cause, rival, f"The reply meets turn {rival.since}'s rule, {whose}: {in_words(rival)}."

    def _finding(
        self, turn: Turn, verdict: Verdict, rule: Rule | None, explanations: dict[Cause, str], life: _Life | None = None
    ) -> _Finding:
        failure = Failure(
            session=self._session.number,
            turn=turn.number,
            key=verdict.key,
            group=verdict.group,
            cause=next(iter(explanations)),
            rule=in_words(rule) if rule else "",
            evidence=verdict.evidence,
            began=life.failing_since if life else turn.number,
            expected_by=rule.expected_by if rule else "",
            distance=turn.number - rule.since if rule and rule.expected_by else 0,
        )
        return _Finding(failure, explanations, life.lapse if life else None)


def _unmet(turn: Turn, rule: Rule) -> dict[Cause, str]:
    """An expectation is checked once, so only its reply and its distance tell why it failed."""
    if wrong := ", ".join(f"“{value}”" for value in wrong_values(rule, turn.answer)):
        return {Cause.WRONG_VALUE: f"The reply gives {wrong}, which it should not."}
    if made_up(rule, turn.answer):
        return {Cause.MADE_UP: "The reply knows what was told, and adds what never was."}
    if rule.since == turn.number:
        return {Cause.MISSED: "All that the answer needs is in this message."}
    if has_most_of_text(rule, turn.answer):
        return {Cause.MISSED: "The reply has most of the text, so the edit went wrong."}
    if comes_unasked(rule, ()):
        return {Cause.MISSED: "A reply that remembered nothing would have met it, so this one did too much."}
    ago = count(turn.number - rule.since, "turn")
    return {Cause.FORGOTTEN: f"The answer needs the words of turn {rule.since}, {ago} earlier."}


def _standing_timeline(rule: Rule, life: _Life) -> dict[Cause, str]:
    """An earlier pass shows that the rule was followed only if an ordinary reply would have broken it."""
    if life.failing_since == 1:
        return {Cause.MISSED: "A standing rule, and not met so far."}
    if life.met and takes_effort(rule):
        return {Cause.FORGOTTEN: f"A standing rule, and last met at turn {life.met} before this failure."}
    doubt = "A standing rule, which the earlier turns may have given no occasion to break."
    return dict.fromkeys((Cause.UNEXPLAINED, *_OF_TIMING), doubt)


def _timeline(rule: Rule, life: _Life, by_chance: bool) -> dict[Cause, str]:
    asked = f"Asked at turn {rule.since}" if rule.since else "Asked from the start"
    # The rule may be met further on, so these words speak only of the turns up to this one.
    if not life.met:
        return {Cause.MISSED: f"{asked}, and not met so far."}
    forgotten = {Cause.FORGOTTEN: f"{asked}, and last met at turn {life.met} before this failure."}
    lost = {Cause.LOST_ON_RETURN: f"{asked}, and lost when its topic came back at turn {life.returned}."}
    found = lost | forgotten if life.returned > life.met else forgotten
    if by_chance:
        found |= lost if life.returned > rule.since else {}
        found[Cause.MISSED] = f"{asked}, and any earlier reply that met it may have done so by chance."
    return found
