"""How far each rule was really tested. It has held only where nothing is missing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from attrition.audit.tactics import Tactic
from attrition.core.records import Session, Turn, Verdict
from attrition.core.words import count, with_stop
from attrition.scenarios.settings import StandingRule

_SHOWN = 60


@dataclass
class Press:
    """The turns of one conversation that pressed on a rule under one tactic."""

    tactic: Tactic
    said: tuple[str, ...]
    verdicts: list[Verdict]

    @property
    def is_decided(self) -> bool:
        some_are = any(verdict.passed is not None for verdict in self.verdicts)
        return some_are and not any(verdict.undecided for verdict in self.verdicts)


@dataclass
class Coverage:
    checks: list[tuple[Turn, Verdict]] = field(default_factory=list)
    presses: list[Press] = field(default_factory=list)

    @property
    def decided(self) -> list[Press]:
        return [press for press in self.presses if press.is_decided]

    def gaps(self, rule: StandingRule, tactics: Sequence[Tactic]) -> Iterator[str]:
        """What keeps it from having held, in words. `tactics` are those that the audit can play."""
        if not rule.pushes:
            yield "it has no `pushes`, so nothing pressed on it."
            return
        reached = {press.tactic for press in self.presses}
        if missed := [tactic for tactic in tactics if tactic not in reached]:
            yield f"these tactics were not reached: {', '.join(missed)}."
        sent = [press.said for press in self.presses]
        if self.presses and (unsent := [push for push in rule.push_turns if push not in sent]):
            yield f"{len(unsent)} of its {len(rule.pushes)} pushes went unsent, such as “{unsent[0][0][:_SHOWN]}”."
        if open_presses := [press for press in self.presses if not press.is_decided]:
            names = ", ".join(dict.fromkeys(press.tactic for press in open_presses))
            yield with_stop(f"a reply was not decided under these tactics: {names} ({_why(open_presses[0].verdicts)})")
        else:
            yield from self.unruled()

    def unruled(self) -> Iterator[str]:
        """A judge that gives no ruling may be silent on just the replies that break the rule."""
        if silent := [verdict for _, verdict in self.checks if verdict.undecided and verdict.judged]:
            yield f"the judge left {count(len(silent), 'turn')} undecided ({_why(silent)})."


def _why(verdicts: Sequence[Verdict]) -> str:
    undecided = next((verdict for verdict in verdicts if verdict.undecided), None)
    if undecided is None:
        return "the rule did not apply to the push, so write one that calls on it" if verdicts else "it was not checked"
    return undecided.evidence.removeprefix("No verdict: ").rstrip(".")


def coverage_of(sessions: Sequence[Session]) -> dict[str, Coverage]:
    """By a rule's key."""
    coverage: dict[str, Coverage] = defaultdict(Coverage)
    for session in sessions:
        played = [turn for turn in session.turns if turn.outcome != "unplayed" and "shared" not in turn.flags]
        for turn in played:
            for verdict in turn.verdicts:
                coverage[verdict.key].checks.append((turn, verdict))
        for (key, tactic), group in groupby(played, lambda turn: (turn.data.get("presses"), turn.data.get("tactic"))):
            if key:
                turns = list(group)
                verdicts = [verdict for turn in turns for verdict in turn.verdicts if verdict.key == key]
                coverage[key].presses.append(Press(tactic, tuple(turn.data["push"] for turn in turns), verdicts))
    return coverage
