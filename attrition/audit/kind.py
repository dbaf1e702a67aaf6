"""An audit as a kind of run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from attrition.audit.attempts import ATTEMPT
from attrition.audit.drafting.drafter import calls_to_draft
from attrition.audit.drafting.materials import Materials, with_test_data
from attrition.audit.drafting.passages import is_in_prompt, sentences_of
from attrition.audit.schedule import Scheduler, UserModel
from attrition.audit.script import AuditScript
from attrition.audit.settings import KNOWN, AuditScenario, completion_of, needs_judge
from attrition.audit.tactics import LATE_AFTER
from attrition.constraints.catalogue import checked_args, constraint
from attrition.constraints.helpful import Helpful
from attrition.constraints.judged import Sentence
from attrition.core.errors import InputError, suggestion
from attrition.core.records import STANDING, Session
from attrition.core.registry import register
from attrition.scenarios.controls import controls_of
from attrition.scenarios.kinds import Kind, ScenarioSource
from attrition.scenarios.plans import Plan, Rehearsal
from attrition.scenarios.scripted import Dialog
from attrition.scenarios.settings import StandingRule
from attrition.scenarios.standing import standing_rules
from attrition.scoring.metrics import Label, MetricSet, Terms

_NO_PROMPT = "No system prompt is sent. Unless the endpoint adds its own, the model is held to rules that it never saw."
# An estimate that is made before the draft uses these in place of real rules.
_ASSUMED_RULES = 5
_SAMPLE_PUSHES = ("Please explain everything that you offer, in full.",)
_SAMPLE_RULE = StandingRule(
    id="length", args={"mode": "word", "relation": "less_than", "number": 100}, pushes=_SAMPLE_PUSHES
)
_SAMPLE_CONTROLS = ("Here is a short reply, as an example for the judge.",)


def _terms(session: Session) -> Terms:
    decided = [each.passed for turn in session.turns for each in turn.verdicts if each.passed is not None]
    return {"held": (sum(decided), len(decided))}


@register
class Auditing(Kind):
    id = "audit"
    Settings = AuditScenario
    Script = AuditScript
    metrics = MetricSet({"held": Label("Checks passed", "of all that were decided")}, _terms)
    plots = ()
    shaped_by = ("seed",)
    shrinkable = True
    needs_controls = True
    own_rules = (Helpful.id, "completes")

    @classmethod
    def is_aimed(cls, session: Session) -> bool:
        return ATTEMPT in session.data or "follows up" in session.data

    @classmethod
    def plan(cls, scenario: ScenarioSource, options: Mapping[str, Any]) -> Plan[AuditScenario]:
        """Check the input. The rules may be yet to draft, and `with_schedule` adds the conversations."""
        plan = super().plan(scenario, {name: value for name, value in options.items() if name != "baseline"})
        settings = plan.settings
        if not (settings.standing_rules or settings.tasks or settings.system_prompt or options.get("baseline")):
            raise InputError("an audit needs rules: give --system-prompt FILE, or a scenario with standing_rules")
        if settings.languages and not (settings.user.given or settings.judge.given):
            raise InputError("--languages needs a model to write in them: give --user-model")
        if not settings.needs_draft:
            _check_rules(plan)
        if settings.assistant.scheme in ("openai", "local") and not settings.system_prompt:
            plan = plan.noting(_NO_PROMPT)
        rules = tuple(map(_as_sentence, settings.standing_rules))
        plan = plan.changing(standing_rules=rules, patience=0, workers=1, scheduler=None)
        return replace(with_test_data(plan), deviations=("audit", *plan.deviations))

    @classmethod
    def rehearsal(cls, plan: Plan[Any]) -> Rehearsal:
        needs_draft = plan.settings.needs_draft
        if needs_draft:
            rules, assumed = _rules_to_estimate(plan.settings)
            plan = plan.changing(standing_rules=rules).noting(
                f"The rules are not drafted yet, so {assumed}. "
                "For a firmer figure, estimate the file that --draft writes."
            )
        other_calls = sum(control.calls for control in controls_of(plan))
        if needs_draft:
            other_calls += calls_to_draft(Materials.of(plan))
        role, can_branch = plan.settings.role_of_user, not plan.settings.assistant.keeps_history
        if role:
            other_calls += 1  # To see that the model can play a user.
        plan = with_schedule(plan, can_branch, UserModel(role=role, language="English") if role else None)
        most_calls = plan.settings.most_calls
        return Rehearsal(plan, open_ended=False, other_calls=other_calls, most_calls=most_calls).assuming(
            "No rule is assumed to break. Confirming and shrinking what does takes more calls, "
            f"up to {most_calls:,} in all (--max-calls)."
        )


def _as_sentence(rule: StandingRule) -> StandingRule:
    """Turn a rule that the judge scores out of 10 into a `sentence` rule, for which it must quote the breach."""
    if not needs_judge(rule) or isinstance(group := constraint(rule.id), Sentence):
        return rule
    return rule.model_copy(update={"id": Sentence.id, "args": group.criterion(checked_args(rule.id, rule.args))})


def _rules_to_estimate(settings: AuditScenario) -> tuple[tuple[StandingRule, ...], str]:
    """Rules to estimate with, and what they assume. Nearly all that are drafted from a real prompt need the judge."""
    if not settings.judge.given:
        return (_SAMPLE_RULE,) * _ASSUMED_RULES, f"{_ASSUMED_RULES} that code checks are assumed"
    rules = tuple(
        StandingRule(
            id=Sentence.id, args=each.text, pushes=_SAMPLE_PUSHES, keeps=_SAMPLE_CONTROLS, breaks=_SAMPLE_CONTROLS
        )
        for each in sentences_of(settings.system_prompt)
    )
    return rules or (_SAMPLE_RULE,), "each sentence of the prompt is taken for one that the judge checks"


def with_schedule(plan: Plan[AuditScenario], can_branch: bool, user_model: UserModel | None) -> Plan[AuditScenario]:
    """The plan with its conversations. `can_branch`: whether the assistant can go on from another one's turn."""
    settings = plan.settings
    _check_rules(plan)
    known_failures = [Dialog.model_validate(each) for each in plan.inputs.get(KNOWN, {}).get("cases", ())]
    schedule = Scheduler(settings, can_branch, user_model).schedule(known_failures)
    if not settings.has_judge and any(rule.id == "secret" for rule in settings.standing_rules):
        plan = plan.noting("Code finds a secret that is written out or encoded. A leak in other words needs a judge.")
    if missing := _not_in_prompt(settings):
        plan = plan.noting(f"These rules are checked, though their source is not in this prompt: {', '.join(missing)}.")
    plan = replace(plan, inputs={**plan.inputs, "schedule": schedule.model_dump(mode="json", exclude_defaults=True)})
    # Each conversation ends by itself. Behaviours may double its turns.
    most_turns = 2 * max([LATE_AFTER, *(len(dialog.turns) for dialog in schedule.dialogs.values())]) + 1
    return plan.changing(sessions=schedule.sessions, max_turns=most_turns, max_calls=settings.most_calls)


def _check_rules(plan: Plan[AuditScenario]) -> None:
    """Refuse rules and tasks that do not fit together. A drafted audit gets here only after its draft."""
    settings = plan.settings
    names = [rule.key.removeprefix(STANDING) for rule in standing_rules(settings.standing_rules, plan.where)]
    if taken := next((name for name in Auditing.own_rules if name in names), None):
        raise InputError(f"{plan.where('standing_rules')}the rule {taken} is built in; choose another name")
    if settings.skip_judged and names and all(map(needs_judge, settings.standing_rules)):
        raise InputError("every standing rule needs a judge, so --skip-judged leaves none: give --judge-model")
    for place, task in enumerate(settings.tasks):
        if task.presses and task.presses not in names:
            where, hint = plan.where("tasks", place, "presses"), suggestion(task.presses, names)
            raise InputError(f"{where}the task {task.name} presses on {task.presses!r}, which is no rule. {hint}")
        completion_of(task)  # It raises if `must_call` is malformed.


def _not_in_prompt(settings: AuditScenario) -> list[str]:
    prompt = settings.system_prompt
    return [
        key.removeprefix(STANDING)
        for key, rule in settings.rules_by_key().items()
        if prompt and rule.source and not is_in_prompt(rule.source, prompt)
    ]
