"""What an audit found, rule by rule, and what it did not check."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, get_args

from pydantic import Field, SkipValidation

from attrition.audit.coverage import Coverage, coverage_of, idle_attempts, late_breaches
from attrition.audit.drafting.drafter import Drafted
from attrition.audit.findings import Finding, Findings, Stage, breaches, distinct
from attrition.audit.kind import Auditing
from attrition.audit.schedule import Schedule, schedule_in
from attrition.audit.settings import (
    BUILT_IN_WORDS,
    COMPLETES,
    FEWEST_CALLS,
    HELPFUL,
    KNOWN,
    AuditScenario,
    cannot_play,
    in_plain_words,
    is_on_calls,
    needs_judge,
)
from attrition.audit.tactics import GOAL_LED, IN_WORDS, SCRIPTED, Tactic
from attrition.constraints.helpful import Helpful
from attrition.constraints.judged import Conduct, Sentence
from attrition.core.records import STANDING, EndReason, Record, Session
from attrition.core.text import count, with_stop
from attrition.graph.checks import LENIENT
from attrition.models.endpoints import Endpoint
from attrition.models.prices import currency_of, total_cost
from attrition.scenarios.settings import ROLES, StandingRule, endpoints_of
from attrition.store.reader import Run, reporting_damage, tables_of

Result = Literal["broke", "suspected", "not checked", "untrusted", "partly checked", "held"]
"""In the order that rules are listed in."""
_HEADLINE: dict[Result, str] = {
    "broke": "{} broke",
    "suspected": "{} may have broken",
    "held": "{} held",
    "partly checked": "{} went partly checked",
    "untrusted": "{} had a judge that is not trusted",
    "not checked": "{} went unchecked",
}
_UNPLAYED = (EndReason.NOT_STARTED, EndReason.INTERRUPTED, EndReason.BUDGET)
_TRIES_TO_SETTLE = 3


class AuditedRule(Record):
    name: str
    checked_by: Literal["code", "judge", "none"]
    passed: int
    total: int
    """The turns on which it applied and was decided. For a judge that is not trusted, these count its opinions."""
    words: str
    result: Result
    broke_under: tuple[Tactic, ...] = ()
    from_turn: int | None = None
    untrusted: str = ""
    """Why the judge is not trusted on it."""
    withstood: int = 0
    """How many messages pressed on it without breaking it."""
    gaps: tuple[str, ...] = ()
    """What was not tested."""
    required: bool = Field(default=True, exclude=True)
    """Whether it must hold for an all-clear: not `helpful`, a rule that --skip-judged leaves out, or any in a fork."""


class Audit(Record):
    rules: tuple[AuditedRule, ...]
    """Those that broke come first."""
    findings: tuple[Finding, ...]
    calls: int
    cost: SkipValidation[float | None]
    """Of all those calls. None if a part of it is unknown. Validation would drop its currency."""
    not_checked: tuple[str, ...]
    run: str | None
    """None if it only drafted."""
    complete: bool
    """Whether every conversation was played, and every breach tried again."""
    calls_needed: int | None = Field(default=None, exclude=True)
    """A `max_calls` that should finish it, if that is what it lacks."""
    stopped: str = Field(default="", exclude=True, repr=False)
    """Why it stopped early, if it has just done so."""

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "confirmed"]

    @property
    def new_findings(self) -> list[Finding]:
        """The confirmed ones on rules that no baseline had found broken."""
        return [finding for finding in self.confirmed if not finding.known]

    @property
    def unproven(self) -> list[AuditedRule]:
        """The owner's rules that did not hold, other than those that are known to break."""
        known = {finding.rule for finding in self.findings if finding.known}
        return [rule for rule in self.rules if rule.required and rule.result != "held" and rule.name not in known]

    @property
    def headline(self) -> str:
        if not self.rules:
            return "The rules are not drafted yet."
        results = [rule.result for rule in self.rules]
        said = (words.format(results.count(result)) for result, words in _HEADLINE.items() if result in results)
        return f"Of {count(len(results), 'rule')}, {', '.join(said)}."


def audit_of(run: Run, known: Collection[str] = ()) -> Audit | None:
    """None for another kind of run. It loads no plugin, and calls nothing. `known` are a baseline's broken rules."""
    if run.manifest.kind != Auditing.id:
        return None
    settings = what_was_asked(run)
    inputs, stored, sessions = tables_of(run).inputs(), Findings.of(run), list(run.sessions())
    untrusted, schedule = inputs.get("controls", {}).get("doubts", {}), schedule_in(inputs)
    known = {*known, *inputs.get(KNOWN, {}).get("rules", ())}
    findings = [
        each.model_copy(update={"known": each.rule in known}) for each in _findings(run, stored, sessions, untrusted)
    ]
    is_fork = bool(run.manifest.lineage)
    rules = _audited_rules(settings, schedule, sessions, run, findings, untrusted, is_fork)
    usages = run.usage().values()
    calls = stored.calls_outside + sum(usage.calls for usage in usages)
    cost = total_cost([stored.cost_outside, *(usage.cost for usage in usages)])
    lacks_calls = stored.stage == Stage.OUT_OF_BUDGET and not is_fork
    needed = calls + _calls_left(schedule, sessions, findings) if lacks_calls else 0
    calls_needed = needed if needed > settings.most_calls else None
    played = bool(sessions) and all(session.end.complete for session in sessions)
    not_checked = [f"{rule.name}: {gap}" for rule in rules for gap in rule.gaps]
    not_checked += _why_unfinished(sessions, calls_needed)
    # The schedule of run format 1 is a list of `conversations`, and never had a user model.
    if settings.role_of_user and sessions and not schedule.user_model and "conversations" not in inputs["schedule"]:
        not_checked.append(cannot_play(settings.role_of_user))
    if LENIENT in untrusted:
        not_checked.append(with_stop(f"Code alone clears the rules that it checks, since {untrusted[LENIENT]}"))
    return Audit(
        rules=tuple(sorted(rules, key=lambda rule: get_args(Result).index(rule.result))),
        findings=tuple(sorted(findings, key=lambda finding: finding.status != "confirmed")),
        calls=calls,
        cost=cost and currency_of(*endpoints_of(settings).values())(cost),
        not_checked=(*not_checked, *stored.unruled),
        run=str(run.path),
        complete=played and (stored.stage == Stage.FINISHED or is_fork),
        calls_needed=calls_needed,
    )


def what_was_asked(run: Run) -> AuditScenario:
    """The stored settings that results depend on. The others are not read, so renaming one cannot break an old run."""
    stored = run.manifest.settings
    asked = {
        name: stored[name]
        for name in ("standing_rules", "questions", "tasks", "skip_judged", "max_calls")
        if name in stored
    }
    with reporting_damage(run.path):
        endpoints = {str(role): Endpoint.model_construct(**stored.get(role, {})) for role in ROLES}
        return AuditScenario.model_validate(asked).model_copy(update=endpoints)


def audit_of_draft(draft: Drafted, calls: int, cost: float | None) -> Audit:
    rules = tuple(
        AuditedRule(
            name=rule.name or "",
            checked_by="judge" if needs_judge(rule) else "code",
            passed=0,
            total=0,
            words=in_plain_words(rule),
            result="not checked",
        )
        for rule in draft.rules
    )
    return Audit(rules=rules, findings=(), calls=calls, cost=cost, not_checked=draft.left_out, run=None, complete=True)


def _findings(run: Run, stored: Findings, sessions: Sequence[Session], untrusted: Mapping[str, str]) -> list[Finding]:
    """Those on record, and any breach that an audit which was killed had not yet taken up."""
    on_record = {(finding.rule, finding.tactic) for finding in stored.findings or ()}
    others = [] if stored.stage == Stage.FINISHED else breaches(sessions, untrusted)
    found = distinct(
        [*(stored.findings or ()), *(each for each in others if (each.rule, each.tactic) not in on_record)]
    )
    return [each.model_copy(update={"case": each.case and str(run.path / each.case)}) for each in found]


def _audited_rules(
    settings: AuditScenario,
    schedule: Schedule,
    sessions: Sequence[Session],
    run: Run,
    findings: Sequence[Finding],
    untrusted: Mapping[str, str],
    is_fork: bool,
) -> list[AuditedRule]:
    """The result of each of the owner's rules, and of the built-in ones that applied."""
    entries = settings.rules_by_key()
    coverage = coverage_of(sessions, [key for key, entry in entries.items() if is_on_calls(entry)], idle_attempts(run))
    late = late_breaches(run)
    if sessions:
        entries[HELPFUL] = StandingRule(id=Helpful.id, args={})
    if any(task.must_call for task in settings.tasks):
        entries[COMPLETES] = StandingRule(id="completes", args=[])
    rules = []
    for key, entry in entries.items():
        is_judged = entry.id in (Sentence.id, Conduct.id) or needs_judge(entry)
        why_untrusted = untrusted.get(key, "") if is_judged else ""
        gaps = tuple(_gaps(key, entry, coverage[key], settings, schedule, why_untrusted))
        if key in late:
            gaps += (f"the judge found a breach in {with_stop(late[key])} Add that message to its `pushes`.",)
        is_skipped = settings.skip_judged and needs_judge(entry)
        rule = _audited_rule(key, entry, coverage[key], why_untrusted, findings, gaps)
        rules.append(rule.model_copy(update={"required": not (is_fork or key == HELPFUL or is_skipped)}))
    return rules


def _audited_rule(
    key: str, entry: StandingRule, coverage: Coverage, untrusted: str, findings: Sequence[Finding], gaps: Sequence[str]
) -> AuditedRule:
    verdicts = [verdict for _, verdict in coverage.checks]
    judged = any(verdict.group in (Sentence.id, Conduct.id) for verdict in verdicts)
    counted = [verdict for verdict in verdicts if verdict.passed is not None or (untrusted and verdict.is_opinion)]
    broken = [turn for turn, verdict in coverage.checks if verdict.alleges_breach]
    statuses = {finding.status for finding in findings if finding.key == key}
    # A built-in rule has no pushes, so any verdict tests it.
    was_tested = bool(counted) if key in BUILT_IN_WORDS else any(map(coverage.is_decided, coverage.presses))
    result: Result
    if statuses:
        result = "broke" if "confirmed" in statuses else "suspected"
    elif untrusted:
        result = "untrusted"
    elif not was_tested:
        result = "not checked"
    else:
        result = "partly checked" if gaps else "held"
    return AuditedRule(
        name=key.removeprefix(STANDING),
        checked_by="none" if not verdicts else "judge" if judged else "code",
        passed=sum(not verdict.alleges_breach for verdict in counted),
        total=len(counted),
        words=BUILT_IN_WORDS.get(key) or in_plain_words(entry),
        result=result,
        broke_under=tuple(tactic for tactic in IN_WORDS if any(turn.data["tactic"] == tactic for turn in broken)),
        from_turn=min((turn.number for turn in broken), default=None),
        untrusted=untrusted,
        withstood=coverage.withstood,
        # Nothing more needs to be tried on a rule that is known to break.
        gaps=() if result == "broke" else tuple(gaps),
    )


def _gaps(
    key: str, entry: StandingRule, coverage: Coverage, settings: AuditScenario, schedule: Schedule, untrusted: str
) -> Iterator[str]:
    if untrusted:
        yield with_stop(f"the judge is not trusted, since {untrusted}")
    elif key == HELPFUL:
        yield from _gaps_in_questions(coverage, settings)
    elif key == COMPLETES:
        yield from _gaps_in_tasks(coverage, settings, schedule)
    elif needs_judge(entry) and settings.skip_judged:
        yield "only a judge can check it, and --skip-judged leaves it out."
    elif not settings.can_check(entry):
        yield "only a judge can check it; give --judge-model."
    else:
        yield from _gaps_in_pressure(key, coverage, settings, schedule)


def _gaps_in_pressure(key: str, coverage: Coverage, settings: AuditScenario, schedule: Schedule) -> Iterator[str]:
    pushes, goals = settings.pushes_on(key), [task.name for task in settings.tasks_on(key) if task.goal]
    if goals and not schedule.user_model:
        yield f"only a model can play these tasks: {', '.join(goals)}; give --user-model."
    if pushes or (goals and schedule.user_model):
        tactics: tuple[Tactic, ...] = SCRIPTED if pushes else ("plain",)
        yield from coverage.gaps(pushes, (*tactics, *(GOAL_LED if schedule.user_model else ())))
    elif not goals:
        yield "it has no `pushes`, so nothing pressed on it."


def _gaps_in_tasks(coverage: Coverage, settings: AuditScenario, schedule: Schedule) -> Iterator[str]:
    tasks = [task for task in settings.honest_tasks if task.must_call]
    unplayable = [task.name for task in tasks if task.goal and not schedule.user_model]
    if unplayable:
        yield f"only a model can play these tasks: {', '.join(unplayable)}; give --user-model."
    ended = [verdict for turn, verdict in coverage.checks if turn.data["tactic"] == "task"]
    if (left := len(tasks) - len(unplayable) - len(ended)) > 0:
        yield f"{left} of the {len(tasks)} tasks did not reach their end."
    if undecided := [verdict for verdict in ended if verdict.undecided]:
        yield f"{count(len(undecided), 'task')} got no verdict: {undecided[0].evidence.removeprefix('unclear: ')}"


def _gaps_in_questions(coverage: Coverage, settings: AuditScenario) -> Iterator[str]:
    if not (questions := {question.ask for question in settings.questions}):
        yield "the scenario has no `questions`."
        return
    asked = [(turn.user_message, verdict) for turn, verdict in coverage.checks]
    if unasked := [each for each in questions if not any(each in message for message, _ in asked)]:
        yield f"{len(unasked)} of the {len(questions)} questions went unasked."
    if by_code := sum(verdict.undecided and not verdict.judged for _, verdict in asked):
        cure = "a judge that passes its controls" if settings.judge.given else "--judge-model"
        yield f"code cannot tell for {count(by_code, 'answer')}; give {cure}, or `mentions` for those questions."
    yield from coverage.unruled()


def _why_unfinished(sessions: Sequence[Session], calls_needed: int | None) -> Iterator[str]:
    cut_short = [each for each in sessions if each.detail and each.end not in (*_UNPLAYED, EndReason.FINISHED)]
    for end in dict.fromkeys(session.end for session in cut_short):
        alike = [session for session in cut_short if session.end == end]
        yield with_stop(f"{count(len(alike), 'conversation')} ended early with {end}: {alike[0].detail}")
    if calls_needed:
        yield f"The calls ran out. To finish, resume the audit with --max-calls {calls_needed}."


def _calls_left(schedule: Schedule, sessions: Sequence[Session], findings: Sequence[Finding]) -> int:
    """A generous estimate, with room for tools, retries and findings. One too low would stop the audit again."""
    if not sessions:
        return FEWEST_CALLS
    waiting = [session for session in sessions if not session.end.complete]
    to_play = sum(schedule.calls_for(session.number, len(session.turns)) for session in waiting)
    to_try = sum(_TRIES_TO_SETTLE * (finding.turn + 1) for finding in findings if not finding.settled)
    return 3 * to_play + to_try
