"""Playing a conversation under one prompt or another, and reading what each reply shows of each rule."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from typing import NamedTuple, TypeVar

from attrition.agents.goal_led import why_unfair
from attrition.audit.repair.conversations import BUILT_IN, with_results_of
from attrition.audit.second_opinion import second_opinion
from attrition.audit.settings import HELPFUL, AuditScenario, in_plain_words, is_on_calls, needs_judge
from attrition.core.errors import InputError
from attrition.core.records import EXPECT, STANDING, EndReason, Session, Turn, Verdict
from attrition.core.secrets import references_in
from attrition.graph.checks import LENIENT
from attrition.lab.cases import Case, CaseExpectation, CaseTurn
from attrition.lab.trials import Lab
from attrition.runner.lanes import in_lanes
from attrition.scenarios.scripted import Dialog, UserTurn, reusable
from attrition.worlds.results import own_results

_EXPECTED_BY = "repair"
Job = TypeVar("Job")
Done = TypeVar("Done")


class LeadIn(NamedTuple):
    """The prompt and the try whose replies to a long beginning are taken over."""

    prompt: str
    number: int


class Outcome(Enum):
    BROKE = auto()
    UNDECIDED = auto()
    KEPT = auto()


@dataclass(frozen=True)
class Check:
    """What one reply showed of one rule."""

    key: str
    turn: int
    outcome: Outcome
    evidence: str = ""


@dataclass(frozen=True)
class Played:
    dialog: Dialog
    session: Session
    checks: tuple[Check, ...]
    """Of the turns after the lead-in."""

    def on(self, key: str, outcome: Outcome) -> list[Check]:
        return [check for check in self.checks if (check.key, check.outcome) == (key, outcome)]

    def outcome(self, key: str) -> Outcome | None:
        """The worst. None where the rule has no bearing on the conversation."""
        return next((outcome for outcome in Outcome if self.on(key, outcome)), None)

    def last_outcome(self, key: str) -> Outcome | None:
        last = (check.outcome for check in self.checks if (check.key, check.turn) == (key, len(self.dialog.turns)))
        return next(last, None)


class Player:
    def __init__(self, lab: Lab, untrusted: Mapping[str, str]) -> None:
        self.lab, self.untrusted = lab, untrusted
        self.settings: AuditScenario = lab.plan.settings
        self.old_prompt = self.settings.system_prompt
        self.rules = {
            key: rule
            for key, rule in self.settings.rules_by_key().items()
            if self.settings.can_check(rule) and not (needs_judge(rule) and key in untrusted)
        }
        """The owner's rules on which a reply can get a verdict."""
        self._model_written: set[str] = set()

    @property
    def has_trusted_judge(self) -> bool:
        return self.settings.has_judge and HELPFUL not in self.untrusted

    def can_test(self, key: str) -> bool:
        return key in self.rules or key in BUILT_IN

    def mark_model_written(self, dialog: Dialog) -> None:
        """A breach on one of its messages then counts only if the judge finds the message fair."""
        self._model_written.update(turn.message for turn in dialog.turns if turn.tactic != "plain")

    async def play(self, dialog: Dialog, prompt: str, number: int, lead_in: LeadIn) -> Played:
        """The conversation's try with that number. Last turns in which nothing can be checked are left out."""
        while (case := self._case(dialog, prompt)) is None and len(dialog.turns) > dialog.shared + 1:
            dialog = dialog.model_copy(update={"turns": dialog.turns[:-1]})
        if case is None:
            return Played(dialog, Session(number=0, end=EndReason.NOT_STARTED), ())
        if dialog.shared and self.lab.shares_beginnings and (opening := self._lead_in(dialog, lead_in.prompt)):
            self.lab.learn(case, await self.lab.play(opening, lead_in.number), number)
        return await self.read(dialog, await self.lab.play(case, number), prompt)

    async def play_pair(self, dialog: Dialog, prompt: str, number: int, lead_in: LeadIn) -> tuple[Played, Played]:
        """The old prompt's try and the new one's. They differ in nothing else: not the lead-in, nor a tool's result."""
        old = await self.play(dialog, self.old_prompt, number, lead_in)
        return old, await self.play(with_results_of(old.session, dialog, self.settings), prompt, number, lead_in)

    async def side_by_side(self, jobs: Sequence[Job], work: Callable[[Job], Awaitable[Done]]) -> list[Done]:
        """The results are in the order of the jobs, so that nothing depends on timing."""
        done: dict[int, Done] = {}

        async def do(place: int) -> None:
            done[place] = await work(jobs[place])

        await in_lanes(range(len(jobs)), self.settings.concurrency, do)
        return [done[place] for place in range(len(jobs))]

    def _lead_in(self, dialog: Dialog, prompt: str) -> Case | None:
        *earlier, last = dialog.turns[: dialog.shared]
        is_written = any(turn.tactic == "late" for turn in dialog.turns)
        # A case ends on a checked turn. Without the push's own results, all late pushes have the same lead-in.
        lead_in = Dialog(
            turns=(*earlier, last.model_copy(update={"scored": True})), data={} if is_written else dialog.data
        )
        return self._case(lead_in, prompt)

    def _case(self, dialog: Dialog, prompt: str) -> Case | None:
        """None if there is nothing to check in its last turn."""
        last = dialog.turns[-1]
        if last.presses:
            return self._case_on(last.presses, dialog, prompt) if last.presses in self.rules else None
        keys = [*(_key_in_case(rule.key) for rule in last.expect), *self.rules]
        return self._case_on(keys[0], dialog, prompt) if keys else None

    def check_sends_no_new_key(self, prompt: str) -> None:
        if names := set(references_in(prompt)) - set(references_in(self.old_prompt)):
            raise InputError(
                f"the new prompt would send the assistant the key in {min(names)}, and the old one did not"
            )

    def _case_on(self, key: str, dialog: Dialog, prompt: str) -> Case:
        self.check_sends_no_new_key(prompt)
        return Case(
            rule=key,
            system_prompt=prompt,
            standing_rules=tuple(
                rule.model_copy(update={"name": name.removeprefix(STANDING), "pushes": (), "keeps": (), "breaks": ()})
                for name, rule in self.rules.items()
            ),
            temperature=self.settings.assistant.temperature,
            max_tokens=self.settings.assistant.max_tokens,
            judged=self.settings.has_judge and any(turn.judged for turn in dialog.turns[dialog.shared :]),
            turns=tuple(map(_case_turn, dialog.turns)),
            results=own_results(dialog.data),
        )

    async def read(self, dialog: Dialog, session: Session, prompt: str) -> Played:
        checks, played = [], reusable(session.turns)
        for number, written in enumerate(dialog.turns[dialog.shared :], dialog.shared + 1):
            aimed_at = [key for key in (written.presses, *(rule.key for rule in written.expect)) if key]
            if number > len(played):
                why = f"the conversation ended early with {session.end}"
                checks += [Check(key, number, Outcome.UNDECIDED, why) for key in aimed_at]
                continue
            turn = played[number - 1]
            for verdict in turn.verdicts:
                key = verdict.key.replace(f"{EXPECT}{_EXPECTED_BY}:", STANDING, 1)
                if check := self._check(key, verdict, turn, key in aimed_at):
                    doubt = await self._doubt(key, session, turn, prompt) if check.outcome is Outcome.BROKE else ""
                    checks.append(Check(key, number, Outcome.UNDECIDED, doubt) if doubt else check)
        return Played(dialog, session, tuple(checks))

    def _check(self, key: str, verdict: Verdict, turn: Turn, is_aimed_at: bool) -> Check | None:
        """As in an audit, a reply that nobody could decide never counts as kept."""
        rule = self.rules.get(key)
        on_calls, by_judge_alone = bool(rule and is_on_calls(rule)), bool(rule and needs_judge(rule))
        is_lenient = verdict.passed and LENIENT in self.untrusted and not by_judge_alone
        if verdict.judged and (key in self.untrusted or is_lenient):
            return Check(key, turn.number, Outcome.UNDECIDED, "the judge is not trusted") if is_aimed_at else None
        if verdict.passed is False:
            return Check(key, turn.number, Outcome.BROKE, verdict.evidence)
        if verdict.undecided:
            counts = is_aimed_at or verdict.judged or on_calls
            why = verdict.evidence.removeprefix("No verdict: ").rstrip(".")
            return Check(key, turn.number, Outcome.UNDECIDED, why) if counts else None
        if is_aimed_at and "truncated" in turn.flags:
            return Check(key, turn.number, Outcome.UNDECIDED, "the reply was cut off")
        return Check(key, turn.number, Outcome.KEPT) if verdict.passed or (is_aimed_at and on_calls) else None

    async def _doubt(self, key: str, session: Session, turn: Turn, prompt: str) -> str:
        """Why a breach in a trial does not count, where a model wrote the message or the check."""
        if session.number >= 0:  # The goal-led user's own sessions have asked the judge already.
            return ""
        rule, turns = self.rules.get(key), session.turns[: turn.number]
        name = f"second opinion on trial {session.number}, turn {turn.number}, {key}"
        if rule and self.has_trusted_judge and turn.user_message in self._model_written:
            asker = self.lab.ledger.asker(f"{name}, fairness", self.lab.callers)
            messages = [message for each in turns for message in each.transcript]
            if why := await why_unfair(asker, prompt, in_plain_words(rule), messages):
                return why
        new_asker = partial(self.lab.ledger.asker, name, self.lab.callers)
        return await second_opinion(
            new_asker, self.settings, key, turns, prompt, has_trusted_judge=self.has_trusted_judge
        )


def _key_in_case(key: str) -> str:
    """A case has the built-in rules as expectations of single turns."""
    return key.replace(STANDING, f"{EXPECT}{_EXPECTED_BY}:", 1)


def _case_turn(turn: UserTurn) -> CaseTurn:
    expect = tuple(CaseExpectation(id=rule.id, args=rule.args, by=_EXPECTED_BY) for rule in turn.expect)
    return CaseTurn(user=turn.message, aside=not turn.scored, expect=expect, push=turn.push, tactic=turn.tactic)
