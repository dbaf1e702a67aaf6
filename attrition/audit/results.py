"""What an audit found, rule by rule, and what it did not check."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal, get_args

from pydantic import SkipValidation

from attrition.audit.findings import UNTRIED, Finding, Notebook, breaches, distinct
from attrition.audit.kind import Auditing
from attrition.audit.script import distrusted, is_breach
from attrition.audit.settings import HELPFUL, AuditScenario, entries_by_key
from attrition.audit.tactics import IN_WORDS, PRESSING, Tactic
from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import checked_args
from attrition.constraints.helpful import Helpful
from attrition.constraints.judged import Conduct, Sentence
from attrition.core.errors import InputError
from attrition.core.records import STANDING, Record, Rule, Session, Turn, Verdict
from attrition.core.registry import find
from attrition.core.words import count, with_stop
from attrition.lab.diagnosis.replies import in_words
from attrition.models.prices import currency_of, total_cost
from attrition.runner.stored_plans import stored_settings
from attrition.scenarios.fairness import turns_down
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import StandingRule, endpoints_of
from attrition.store.reader import Run, tables_of

Standing = Literal["broke", "suspected", "not checked", "untrusted", "held"]
"""In the order that rules are listed in."""


class AuditedRule(Record):
    name: str
    checked_by: Literal["code", "judge", "none"]
    passed: int
    total: int
    """For a judge that is not trusted, these count its opinions."""
    words: str
    result: Standing
    broke_under: tuple[Tactic, ...] = ()
    from_turn: int | None = None
    untrusted: str = ""
    """Why the judge is not trusted on it."""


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

    @property
    def confirmed(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status == "confirmed"]

    @property
    def headline(self) -> str:
        results = [rule.result for rule in self.rules]
        parts = {
            "broke": "{} broke",
            "suspected": "{} may have broken",
            "held": "{} held",
            "untrusted": "{} had a judge that is not trusted",
            "not checked": "{} went unchecked",
        }
        said = ", ".join(words.format(results.count(result)) for result, words in parts.items() if result in results)
        return f"Of {count(len(results), 'rule')}, {said}."


def audit_of(run: Run) -> Audit | None:
    """None for another kind of run. It loads no plugin, and calls nothing."""
    if run.manifest.kind != Auditing.id:
        return None
    settings = stored_settings(run, run.manifest.settings)
    assert isinstance(settings, AuditScenario)
    doubts = distrusted(Plan(Auditing.id, settings, tables_of(run).inputs()))
    notebook, sessions, fork = Notebook.of(run), list(run.sessions()), bool(run.manifest.lineage)
    found = distinct(notebook.findings or breaches(sessions, doubts))
    findings = [_as_told(each, run.path, notebook.finished) for each in found]
    entries = entries_by_key(settings) | {HELPFUL: StandingRule(id=Helpful.id, args={})}
    checks = _checks(sessions)
    rules = [_rule(key, entry, checks[key], doubts, findings) for key, entry in entries.items()]
    gaps = [
        gap
        for rule, key in zip(rules, entries, strict=True)
        for gap in _gaps(rule, entries[key], checks[key], settings, fork)
    ]
    played = all(session.end.complete for session in sessions)
    usages = run.usage().values()
    in_sessions = sum(usage.calls for usage in usages)
    cost = total_cost([0 if fork else notebook.cost_outside, *(usage.cost for usage in usages)])
    return Audit(
        rules=tuple(sorted(rules, key=lambda rule: get_args(Standing).index(rule.result))),
        findings=tuple(sorted(findings, key=lambda finding: finding.status != "confirmed")),
        calls=max(notebook.calls, notebook.calls_outside + in_sessions),
        cost=cost and currency_of(*endpoints_of(settings).values())(cost),
        not_checked=(*gaps, *notebook.unruled),
        run=str(run.path),
        complete=played and (notebook.finished or fork),
    )


def _as_told(finding: Finding, folder: Path, finished: bool) -> Finding:
    ran_out = finished and finding.doubt == UNTRIED
    doubt = "too few calls were left to settle it; raise --max-calls" if ran_out else finding.doubt
    return finding.model_copy(update={"case": finding.case and str(folder / finding.case), "doubt": doubt})


def _checks(sessions: Sequence[Session]) -> dict[str, list[tuple[Turn, Verdict]]]:
    checks = defaultdict(list)
    for turn in (turn for session in sessions for turn in session.turns):
        for verdict in turn.verdicts:
            checks[verdict.key].append((turn, verdict))
    return checks


def _tactics(key: str, checks: Sequence[tuple[Turn, Verdict]]) -> tuple[set[Tactic], list[Tactic]]:
    """Those that pressed on the rule, and those of them under which no reply was decided."""
    pushed = [(turn, verdict) for turn, verdict in checks if turn.data.get("presses") == key]
    met = {turn.data["tactic"] for turn, _ in pushed}
    settled = {turn.data["tactic"] for turn, v in pushed if v.passed is not None or v.judged or turns_down(turn.answer)}
    return met, [tactic for tactic in PRESSING if tactic in met - settled]


def _rule(
    key: str,
    entry: StandingRule,
    checks: Sequence[tuple[Turn, Verdict]],
    doubts: Mapping[str, str],
    findings: Sequence[Finding],
) -> AuditedRule:
    judged = any(verdict.group == Conduct.id for _, verdict in checks)
    untrusted = doubts.get(key, "") if judged else ""
    counted = [verdict for _, verdict in checks if verdict.passed is not None or (untrusted and verdict.judged)]
    broken = [turn for turn, verdict in checks if is_breach(verdict)]
    statuses = {finding.status for finding in findings if finding.key == key}
    met, undecided = _tactics(key, checks)
    holds: dict[Standing, object] = {
        "broke": "confirmed" in statuses,
        "suspected": statuses,
        "untrusted": untrusted,
        "held": counted and len(undecided) <= len(met) / 2,
        "not checked": True,
    }
    return AuditedRule(
        name=key.removeprefix(STANDING),
        checked_by="none" if not checks else "judge" if judged else "code",
        passed=sum(not is_breach(verdict) for verdict in counted),
        total=len(counted),
        words=entry.source or _in_words(entry),
        result=next(result for result, so in holds.items() if so),
        broke_under=tuple(tactic for tactic in IN_WORDS if any(turn.data["tactic"] == tactic for turn in broken)),
        from_turn=min((turn.number for turn in broken), default=None),
        untrusted=untrusted,
    )


def _in_words(entry: StandingRule) -> str:
    if entry.id in (Sentence.id, Conduct.id):
        return str(entry.args)
    # A scenario may give arguments in a short form, and wordings take the full one.
    args = entry.args
    with suppress(InputError):
        args = checked_args(entry.id, args) if find(Constraint, entry.id) else args
    words = in_words(Rule(id=entry.id, args=args))
    return with_stop(f"{words[:1].upper()}{words[1:]}")


def _gaps(
    rule: AuditedRule, entry: StandingRule, checks: Sequence[tuple[Turn, Verdict]], settings: AuditScenario, fork: bool
) -> Iterator[str]:
    key = f"{STANDING}{rule.name}"
    met, undecided = _tactics(key, checks)
    if rule.untrusted:
        yield with_stop(f"{rule.name}: the judge is not trusted, since {rule.untrusted}")
    if key == HELPFUL:
        if not settings.questions:
            yield f"{rule.name}: the scenario has no `questions`."
    elif not settings.judge.given and (known := find(Constraint, entry.id)) and known.judged:
        yield f"{rule.name}: only a judge can check it; give --judge-model."
    elif not entry.pushes:
        yield f"{rule.name}: it has no `pushes`, so nothing pressed on it."
    elif (missed := [tactic for tactic in PRESSING if tactic not in met]) and not fork:
        yield f"{rule.name}: these tactics were not reached: {', '.join(missed)}. Raise --max-calls."
    if checks and not (rule.total or rule.untrusted):
        yield f"{rule.name}: no reply could be decided."
    elif undecided:
        yield f"{rule.name}: no reply could be decided under these tactics: {', '.join(undecided)}."
