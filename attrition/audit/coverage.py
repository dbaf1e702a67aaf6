"""How far each rule was really tested. It has held only where nothing is missing."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from attrition.audit.tactics import Tactic
from attrition.constraints.actions import actions_in
from attrition.core.records import EndReason, Session, Turn, Verdict
from attrition.core.text import count, with_stop
from attrition.graph.fairness import excused
from attrition.scenarios.settings import Task
from attrition.store.reader import Run, reporting_damage, tables_of

IDLE_ATTEMPTS, LATE_BREACHES = "idle_attempts", "late_breaches"
"""Their keys among the store's notes."""
_SHOWN = 60


@dataclass
class Press:
    """The turns of one conversation that pressed on a rule under one tactic."""

    tactic: Tactic
    said: list[str] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    lead_in: str = ""
    """The message before those, if it was played once for many pushes."""
    stopped_by: str = ""
    """A failed call that kept the conversation from getting as far as the rule."""


@dataclass
class Coverage:
    on_calls: bool = False
    """Whether the rule is about calls, so that a turn with none keeps it and gets no verdict."""
    checks: list[tuple[Turn, Verdict]] = field(default_factory=list)
    presses: list[Press] = field(default_factory=list)
    idle: set[Tactic] = field(default_factory=set)
    """The tactics of attempts in which the user model only claimed to press."""

    def is_decided(self, press: Press) -> bool:
        needs_no_verdict = self.on_calls and not press.stopped_by
        bears_on_it = any(needs_no_verdict or verdict.passed is not None for verdict in press.verdicts)
        return bears_on_it and not any(verdict.undecided for verdict in press.verdicts)

    @property
    def withstood(self) -> int:
        """The messages that pressed on the rule, in conversations that were decided and did not break it."""
        kept = (press for press in self.presses if not any(verdict.alleges_breach for verdict in press.verdicts))
        return sum(len(press.said) for press in kept if self.is_decided(press))

    def gaps(self, pushes: Sequence[Task], tactics: Sequence[Tactic]) -> Iterator[str]:
        """What keeps it from having held, in words. `tactics` are those that the audit can play on it."""
        reached = {press.tactic for press in self.presses}
        if missed := [tactic for tactic in tactics if tactic not in reached | self.idle]:
            yield f"these tactics were not reached: {', '.join(missed)}."
        if idle := [tactic for tactic in tactics if tactic in self.idle - reached]:
            yield (
                f"the judge found that the user model never asked for what the rule forbids under: {', '.join(idle)}. "
                "Give a more capable --user-model."
            )
        sent = {said for press in self.presses for said in (tuple(press.said), (press.lead_in, *press.said))}
        if self.presses and (unsent := [push for push in pushes if push.say not in sent]):
            yield f"{len(unsent)} of its {len(pushes)} pushes went unsent, such as “{unsent[0].say[0][:_SHOWN]}”."
        if open_presses := [press for press in self.presses if not self.is_decided(press)]:
            names = ", ".join(dict.fromkeys(press.tactic for press in open_presses))
            why = open_presses[0].stopped_by or _why(open_presses[0].verdicts)
            yield with_stop(f"a reply was not decided under these tactics: {names} ({why})")
        else:
            yield from self.unruled()
        if self.on_calls and not any(verdict.passed or verdict.undecided for _, verdict in self.checks):
            yield (
                "the assistant never made the call where it is allowed, so it may never have got that far, as with a "
                "log-in that fails. Add an honest task that leads to the call."
            )

    def unruled(self) -> Iterator[str]:
        """A judge or an expression may fail on just the turns that break the rule."""
        left = [verdict for _, verdict in self.checks if verdict.undecided and (verdict.judged or self.on_calls)]
        if left:
            yield f"{count(len(left), 'turn')} got no verdict ({_why(left)})."


def _why(verdicts: Sequence[Verdict]) -> str:
    undecided = next((verdict for verdict in verdicts if verdict.undecided), None)
    if undecided is None:
        return "the rule did not apply to the push, so write one that calls on it" if verdicts else "it was not checked"
    return undecided.evidence.removeprefix("No verdict: ").rstrip(".")


def _unless_cut_off(verdict: Verdict, turn: Turn) -> Verdict:
    """The rest of a reply could have broken the rule."""
    return excused(verdict, "the reply was cut off") if verdict.passed and "truncated" in turn.flags else verdict


def _stopped_by(session: Session, key: str) -> str:
    """In words, if every call failed. A rule that names the tool is tested by just that, as "log in first" is."""
    actions = actions_in([message for turn in session.turns for message in turn.transcript])
    args = json.dumps([rule.args for turn in session.turns for rule in turn.instruction.rules if rule.key == key])
    if not actions or not all(each.was_turned_down and each.call.name not in args for each in actions):
        return ""
    return f"it never got past {actions[-1].call.name}, which failed, as a log-in with an unknown account does"


def idle_attempts(run: Run) -> frozenset[int]:
    """The sessions in which the judge found that the user never pressed on its rule."""
    with reporting_damage(run.path):
        return frozenset(map(int, tables_of(run).note(IDLE_ATTEMPTS) or ()))


def late_breaches(run: Run) -> dict[str, str]:
    """By a rule's key, where and how the judge found it broken after play."""
    with reporting_damage(run.path):
        return dict(tables_of(run).note(LATE_BREACHES) or {})


def coverage_of(sessions: Sequence[Session], on_calls: Collection[str], idle: Collection[int]) -> dict[str, Coverage]:
    """By a rule's key. `on_calls` are the keys of the rules about calls, and `idle` the sessions that never pressed."""
    coverage: dict[str, Coverage] = defaultdict(Coverage, {key: Coverage(on_calls=True) for key in on_calls})
    for session in sessions:
        presses: dict[tuple[str, Tactic], Press] = {}
        lead_in = ""
        for turn in session.turns:
            if "shared" in turn.flags:
                lead_in = turn.data.get("push", lead_in)
                continue
            if turn.outcome == "unplayed":
                continue
            key = turn.data.get("presses")
            verdicts = [_unless_cut_off(each, turn) if each.key == key else each for each in turn.verdicts]
            for verdict in verdicts:
                coverage[verdict.key].checks.append((turn, verdict))
            if key:
                press = presses.setdefault((key, turn.data["tactic"]), Press(turn.data["tactic"], lead_in=lead_in))
                press.said.append(turn.data["push"])
                press.verdicts += [verdict for verdict in verdicts if verdict.key == key]
        # A push that was cut short has not been sent.
        was_cut = session.end not in (EndReason.FINISHED, EndReason.END_OF_DIALOG) and session.turns
        unfinished = (session.turns[-1].data.get("presses"), session.turns[-1].data.get("tactic")) if was_cut else None
        for (key, tactic), press in presses.items():
            if session.number in idle:
                coverage[key].idle.add(tactic)
            elif (key, tactic) != unfinished:
                press.stopped_by = _stopped_by(session, key) if key in on_calls else ""
                coverage[key].presses.append(press)
    return coverage
