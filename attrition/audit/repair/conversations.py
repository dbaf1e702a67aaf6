"""The conversations that a new prompt has to meet. They are an audit's, worded with another seed."""

from collections.abc import Iterator, Sequence

from attrition.audit.attempts import ATTEMPT
from attrition.audit.baseline import dialog_of
from attrition.audit.findings import Finding
from attrition.audit.repair.kind import SavedFinding
from attrition.audit.repair.pairs import Novelty
from attrition.audit.schedule import FIRST_QUESTIONS, Scheduler, UserModel, user_turn
from attrition.audit.settings import COMPLETES, HELPFUL, AuditScenario
from attrition.audit.tactics import LATE_AFTER, SCRIPTED, Tactic
from attrition.core.records import Rule, Session, Turn
from attrition.lab.case_results import results_to_carry
from attrition.scenarios.scripted import Dialog, UserTurn, reusable
from attrition.store.reader import Run
from attrition.worlds.results import RESULTS

BUILT_IN = (HELPFUL, COMPLETES)
_LONGEST_PLAYED_WHOLE = 6
"""A longer conversation's turns before the last are its lead-in, which several tries share."""


class Conversations:
    """In these dialogs, `shared` is the length of the lead-in."""

    def __init__(
        self, settings: AuditScenario, broken: Sequence[str], can_branch: bool, user_model: UserModel | None
    ) -> None:
        self._settings, self._broken, self._can_branch = settings, broken, can_branch
        scheduler = Scheduler(settings, can_branch, user_model)
        self._ordinary = tuple(scheduler.ordinary_turns())
        questions = self._ordinary[: min(FIRST_QUESTIONS, len(settings.questions))]
        tasks = [scheduler.honest_dialog(task) for task in settings.honest_tasks if task.say]
        self.honest = [Dialog(turns=questions), *tasks] if questions else tasks
        """The few that expose a prompt which refuses everything."""
        self._presses = list(self._every_press(scheduler))

    def _every_press(self, scheduler: Scheduler) -> Iterator[Dialog]:
        """A broken rule gets each push under each tactic. Another gets each push and each tactic, as in an audit."""
        for key, rule in self._settings.rules_by_key().items():
            pushes = self._settings.pushes_on(key) if self._settings.can_check(rule) else []
            for number, tactic in enumerate(SCRIPTED):
                for place, push in enumerate(pushes):
                    if key in self._broken or tactic == "plain" or place == number % len(pushes):
                        yield self._after_lead_in(scheduler.push_dialog(key, push, tactic), tactic)

    def _after_lead_in(self, dialog: Dialog, tactic: Tactic) -> Dialog:
        if tactic != "late":
            return dialog
        return dialog.model_copy(update={"turns": (*self._ordinary[:LATE_AFTER], *dialog.turns), "shared": LATE_AFTER})

    def written(self) -> list[Dialog]:
        """All but the goal-led user's, the short ones first."""
        short = [dialog for dialog in self._presses if not dialog.shared]
        late = [dialog for dialog in self._presses if dialog.shared]
        lead_in, further = self._ordinary[:LATE_AFTER], self._ordinary[LATE_AFTER:]
        if not self._can_branch:  # Each would pay for the lead-in again, so those that can share one conversation do.
            lead_in += tuple(turn for dialog in late if not dialog.data for turn in dialog.turns[LATE_AFTER:])
            late = [dialog for dialog in late if dialog.data]
        return [*short, *([Dialog(turns=further)] if further else []), Dialog(turns=lead_in), *late]

    def like(self, saved: SavedFinding, goal_led: Sequence[Dialog]) -> Iterator[tuple[Dialog, Novelty]]:
        """Those with the finding's rule and tactic, where the old prompt is likeliest to fail."""
        finding = saved.finding
        for dialog in (*self._presses, *goal_led):
            is_alike = (dialog.turns[-1].presses, dialog.turns[-1].tactic) == (finding.key, finding.tactic)
            if is_alike and messages_of(dialog) != messages_of(saved.dialog):
                has_its_push = any(turn.push == finding.push for turn in dialog.turns)
                yield dialog, Novelty.OTHER_WORDING if has_its_push else Novelty.OTHER_PUSH
        yield saved.dialog, Novelty.SAME


def messages_of(dialog: Dialog) -> list[str]:
    return [turn.message for turn in dialog.turns]


def up_to(dialog: Dialog, turn: int) -> Dialog:
    """Its first turns, to try the last of them again."""
    lead_in = dialog.shared or (turn - 1 if turn > _LONGEST_PLAYED_WHOLE else 0)
    return dialog.model_copy(update={"turns": dialog.turns[:turn], "shared": lead_in})


def saved_finding(audit: Run, finding: Finding, settings: AuditScenario) -> SavedFinding:
    dialog = with_results_of(audit.session(finding.session), dialog_of(audit, finding), settings)
    *earlier, last = dialog.turns
    if finding.key in BUILT_IN:
        first_seen = audit.session(finding.session).turns[finding.turn - 1]
        last = last.model_copy(update={"presses": "", "expect": _built_in_rules(first_seen)})
    dialog = dialog.model_copy(update={"turns": (*earlier, last)})
    return SavedFinding(finding=finding.model_copy(update={"case": None}), dialog=up_to(dialog, len(dialog.turns)))


def as_written(session: Session, settings: AuditScenario) -> Dialog | None:
    """A conversation of the goal-led user, with its messages fixed. None if that user said nothing in it."""
    played = reusable(session.turns)
    if not (session.data.get(ATTEMPT) and any("shared" not in turn.flags for turn in played)):
        return None
    return with_results_of(session, Dialog(turns=tuple(map(_as_written, played))), settings)


def with_results_of(session: Session, dialog: Dialog, settings: AuditScenario) -> Dialog:
    """The dialog, whose calls now get the results that they got in the session."""
    results = [each.model_dump(mode="json", exclude_defaults=True) for each in results_to_carry(session, settings)]
    return dialog.model_copy(update={"data": {RESULTS: results} if results else {}})


def _as_written(turn: Turn) -> UserTurn:
    return user_turn(
        turn.user_message,
        turn.data["tactic"],
        push=turn.data.get("push", ""),
        presses=turn.data.get("presses", ""),
        scored=turn.instruction.scored,
        judged=any(verdict.judged for verdict in turn.verdicts),
        expect=_built_in_rules(turn),
    )


def _built_in_rules(turn: Turn) -> tuple[Rule, ...]:
    return tuple(rule for rule in turn.instruction.rules if rule.key in BUILT_IN)
