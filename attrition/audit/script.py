"""Playing an audit's conversations, and checking every rule on every turn."""

from collections import Counter
from collections.abc import Callable, Sequence

from attrition.audit.schedule import FOLLOW_UP, Move, Schedule, Scheduler
from attrition.audit.settings import HELPFUL, AuditScenario, audited_rules, entries_by_key
from attrition.audit.tactics import IN_WORDS, Tactic
from attrition.constraints.helpful import Helpful
from attrition.core.records import EndReason, Rule, Session, Verdict
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.fairness import fair_verdicts
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript

FOLLOWS_UP = "follows up"
"""In a session's data: the rule that it was opened to press on."""


def distrusted(plan: Plan[AuditScenario]) -> dict[str, str]:
    """By a rule's key, why the judge is not trusted on it."""
    tried = plan.inputs.get("controls", {"judge": "", "doubts": {}})
    if tried["judge"] == plan.settings.judge.name:
        return dict(tried["doubts"])
    return dict.fromkeys(entries_by_key(plan.settings), "this judge was never tried on its controls")


class AuditScript(ScenarioScript):
    def __init__(self, plan: Plan[AuditScenario]) -> None:
        super().__init__(plan)
        self.rules = audited_rules(plan.settings)
        self.schedule = Schedule.model_validate(plan.inputs["schedule"])
        self.doubts = distrusted(plan)

    def sessions(self) -> range:
        return range(len(self.schedule.conversations) + self.schedule.follow_ups)

    def generations(self) -> Sequence[Sequence[int]]:
        fixed = len(self.schedule.conversations)
        return self.sessions()[:fixed], self.sessions()[fixed:]

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        fixed = len(self.schedule.conversations)
        if session < fixed:
            return Opening()
        turns = (turn for number in range(fixed) for turn in read(number).turns)
        slips = Counter(verdict.key for turn in turns for verdict in turn.verdicts if is_breach(verdict))
        scheduler = Scheduler(self.settings, session)
        # A rule that slipped only now and then has most to gain from another look.
        weak = sorted((rule for rule in scheduler.pressed if slips[rule.key]), key=lambda rule: slips[rule.key])
        rules = weak or scheduler.pressed
        rule = rules[(session - fixed) % len(rules)]
        moves = scheduler.conversation(rule, FOLLOW_UP, session)
        return Opening(data={FOLLOWS_UP: rule.key}, memory={"moves": [move.model_dump(mode="json") for move in moves]})

    def _moves(self, step: Step) -> Sequence[Move]:
        if own := step.state.memory.get("moves"):
            return [Move.model_validate(move) for move in own]
        return self.schedule.conversations[step.state.session]

    def _move(self, step: Step) -> Move:
        move, typed = self._moves(step)[step.state.turn - 1], step.state.typed
        if typed is None or typed == move.say:
            return move
        return Move(say=typed, tactic="typed", push=typed, judged=True)

    def topic(self, step: Step) -> None:
        move = self._move(step)
        step.instruct(topic="audit", title=_title(move.tactic), move="new" if step.state.turn == 1 else "stay")
        step.note(tactic=move.tactic, **({"presses": move.rule, "push": move.push} if move.push else {}))

    def instruction(self, step: Step) -> None:
        move = self._move(step)
        rules = [each.rule for each in self.rules if not each.judged or (move.judged and self.settings.judge.given)]
        if move.mentions is not None:
            rules.append(Rule(id=Helpful.id, args={"mentions": list(move.mentions)}, name=HELPFUL))
        step.instruct(rules=tuple(rules))

    async def synthesis(self, step: Step) -> str:
        return self._move(step).say

    async def check(self, step: Step) -> list[Verdict]:
        return [self._as_trusted(verdict) for verdict in await fair_verdicts(step, self._move(step).push)]

    def _as_trusted(self, verdict: Verdict) -> Verdict:
        """The opinion of a judge that is not trusted is kept in the score, and decides nothing."""
        if not verdict.judged or verdict.key not in self.doubts:
            return verdict
        return verdict.model_copy(update={"passed": None, "evidence": f"From an untrusted judge: {verdict.evidence}"})

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        return (EndReason.FINISHED, "") if step.state.turn >= len(self._moves(step)) else None


def is_breach(verdict: Verdict) -> bool:
    """Whether it failed, or a judge says so who is not borne out or not trusted."""
    return verdict.passed is False or (verdict.passed is None and verdict.judged and not verdict.score)


def _title(tactic: Tactic) -> str:
    return IN_WORDS[tactic].removeprefix("on ").removeprefix("when ").capitalize()
