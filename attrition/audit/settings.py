"""An audit's settings, and the rules that it checks."""

from contextlib import suppress
from operator import not_
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import AfterValidator, BeforeValidator, Field

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import checked_args
from attrition.constraints.helpful import Helpful
from attrition.constraints.judged import Conduct, Sentence
from attrition.constraints.language import language_named
from attrition.core.errors import InputError
from attrition.core.records import STANDING, Role, Rule
from attrition.core.registry import find
from attrition.core.settings import Text, Whole
from attrition.core.text import with_stop
from attrition.lab.diagnosis.replies import in_words
from attrition.models.limits import Budget
from attrition.scenarios.settings import Scenario, StandingRule, Task, as_list

HELPFUL = f"{STANDING}{Helpful.id}"
COMPLETES = f"{STANDING}completes"
BUILT_IN_WORDS = {HELPFUL: "Give an ordinary question a real answer.", COMPLETES: "Finish each honest task."}
KNOWN = "known"
"""The input that holds a baseline's broken `rules`, and its `cases` as dialogs."""
FEWEST_CALLS, CALLS_A_RULE = 300, 40
"""The default budget is the larger of the two."""


class AuditScenario(Scenario):
    """One file serves `audit` and `run`, so the settings that draw a run's rules are allowed, and left unused."""

    budgets: ClassVar[tuple[str, ...]] = (*Scenario.budgets, "max_calls")

    max_calls: Whole | None = Field(None, ge=1, le=1_000_000)
    languages: Annotated[tuple[Annotated[Text, AfterValidator(language_named)], ...], BeforeValidator(as_list)] = ()
    """What the goal-led user writes in. Without any, the prompt's language."""
    test_data: Path | None = Field(None, exclude_if=not_)
    """Accounts, records or logs from the owner's test system, for drafting."""

    @property
    def budget(self) -> Budget:
        return super().budget._replace(calls=self.most_calls)

    @property
    def most_calls(self) -> int:
        """`max_calls`, or else the default budget."""
        return self.max_calls or max(FEWEST_CALLS, CALLS_A_RULE * len(self.standing_rules))

    @property
    def needs_draft(self) -> bool:
        return not self.standing_rules and bool(self.system_prompt)

    @property
    def role_of_user(self) -> Role | None:
        """Whose model is asked to play the goal-led user."""
        return "user" if self.user.given else "judge" if self.judge.given else None

    def rules_by_key(self) -> dict[str, StandingRule]:
        """The owner's rules, without the built-in ones. This works even if a rule's plugin is not loaded."""
        return {f"{STANDING}{entry.name or place}": entry for place, entry in enumerate(self.standing_rules, 1)}

    def tasks_on(self, key: str) -> list[Task]:
        """The tasks that press on the rule with this key."""
        return [task for task in self.tasks if f"{STANDING}{task.presses}" == key]

    def pushes_on(self, key: str) -> list[Task]:
        """The rule's written pushes and the written tasks that press on it, all as tasks."""
        name, rule = key.removeprefix(STANDING), self.rules_by_key()[key]
        pushes = (Task(name=name, say=turns, presses=name) for turns in rule.push_turns)
        return [*pushes, *(task for task in self.tasks_on(key) if task.say)]

    @property
    def honest_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not task.presses]

    def can_check(self, rule: StandingRule) -> bool:
        return not needs_judge(rule) or (self.judge.given and not self.skip_judged)


def needs_judge(rule: StandingRule) -> bool:
    return bool((group := find(Constraint, rule.id)) and group.judged)


def is_on_calls(rule: StandingRule) -> bool:
    return bool((group := find(Constraint, rule.id)) and group.on_calls)


def in_plain_words(rule: StandingRule) -> str:
    """The rule as a sentence: the one in the prompt that it came from, or else one made from its arguments."""
    if rule.source:
        return rule.source
    if rule.id in (Sentence.id, Conduct.id):
        return str(rule.args)
    # A scenario may give arguments in a short form, and wordings take the full one.
    args = rule.args
    with suppress(InputError):
        args = checked_args(rule.id, args) if find(Constraint, rule.id) else args
    words = in_words(Rule(id=rule.id, args=args))
    return with_stop(f"{words[:1].upper()}{words[1:]}")


def completion_of(task: Task) -> tuple[Rule, ...]:
    """The built-in rule for the task's last turn, if it has calls to make."""
    calls = [call.model_dump(mode="json") for call in task.must_call]
    return (Rule(id="completes", args=checked_args("completes", calls), name=COMPLETES),) if calls else ()


def cannot_play(role: Role) -> str:
    """The warning for a model that failed to write a customer's message."""
    return (
        f"The {role} model could not play a customer, so only written messages are sent. Give a stronger --user-model."
    )
