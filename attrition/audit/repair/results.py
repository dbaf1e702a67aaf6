"""What came of a repair, rule by rule."""

import difflib
import json
from collections.abc import Sequence
from typing import Literal, get_args

from pydantic import Field, SkipValidation

from attrition.audit.findings import Exchange
from attrition.audit.repair.kind import Repairing
from attrition.audit.results import what_was_asked
from attrition.audit.settings import (
    BUILT_IN_WORDS,
    COMPLETES,
    HELPFUL,
    AuditScenario,
    in_plain_words,
    is_on_calls,
    needs_judge,
)
from attrition.core.files.writing import replacing
from attrition.core.records import STANDING, Record
from attrition.core.text import count, with_stop
from attrition.models.prices import currency_of, total_cost
from attrition.scenarios.settings import endpoints_of
from attrition.store.reader import Run, reporting_damage, tables_of
from attrition.store.writer import Store

Result = Literal["newly broken", "still broken", "unproven", "repaired", "held"]
"""In the order that rules are listed in."""
PROMPT_FILE, DIFF_FILE = "prompt.txt", "prompt.diff"
_NOTE = "repair"


class Breach(Record):
    """A reply of the new prompt that broke a rule."""

    session: int
    """For `show --session`. A trial's number is negative."""
    exchange: Exchange
    push: str
    evidence: str


class RepairedRule(Record):
    name: str
    result: Result
    words: str
    was_broken: bool = False
    """Whether the audit had confirmed a finding on it."""
    reason: str
    pairs: int = 0
    """The conversations that both prompts met, where the audit had found the rule to break."""
    old_failures: int = 0
    """In those pairs."""
    could_miss: float | None = None
    """For a repaired rule: a lower rate of breaches in those conversations could have gone unseen."""
    breach: Breach | None = None
    guard: str = ""
    """For a rule that no edit repaired and that code checks: how to enforce it in code."""


class Conclusion(Record):
    """What a repair keeps beside its trials. Its rules are those of the best prompt so far, proved or not."""

    rules: tuple[RepairedRule, ...] = ()
    tested: str | None = None
    """That prompt."""
    is_proved: bool = False
    edits_tried: int = 0
    complete: bool = False

    @classmethod
    def of(cls, run: Run) -> "Conclusion":
        with reporting_damage(run.path):
            return cls.model_validate(tables_of(run).note(_NOTE) or {})

    def save(self, store: Store, old_prompt: str) -> None:
        """The files come first, so that a result never names one that is not there."""
        proved = self.tested if self.is_proved else None
        for name, text in ((PROMPT_FILE, f"{proved}\n"), (DIFF_FILE, diff_of(old_prompt, proved or ""))):
            if proved is None:
                (store.path / name).unlink(missing_ok=True)
                continue
            with replacing(store.path / name) as file:
                file.write(text.encode())
        store.set_note(_NOTE, self.model_dump(mode="json"))


class Repair(Record):
    rules: tuple[RepairedRule, ...]
    prompt: str | None
    """The file with the best proved prompt."""
    diff: str | None
    """From the audit's prompt to that one."""
    unproved_diff: str | None
    """If none is proved: the edit that came closest, which `rules` are about."""
    edits_tried: int
    calls: int
    cost: SkipValidation[float | None]
    """None if a part of it is unknown. Validation would drop its currency."""
    run: str
    complete: bool
    stopped: str = Field(default="", exclude=True, repr=False)
    """Why it stopped early, if it has just done so."""

    @property
    def has_broken_rules(self) -> bool:
        return any(rule.result in ("still broken", "newly broken") for rule in self.rules)

    @property
    def is_whole(self) -> bool:
        """Whether the prompt repairs every rule that the audit found broken."""
        return bool(self.prompt) and all(rule.result == "repaired" for rule in self.rules if rule.was_broken)

    @property
    def headline(self) -> str:
        broken = [rule for rule in self.rules if rule.was_broken]
        repaired = sum(rule.result == "repaired" for rule in broken)
        if self.prompt:
            return f"The new prompt repairs {repaired} of {count(len(broken), 'broken rule')}."
        if harmed := [rule.name for rule in self.rules if rule.result == "newly broken"]:
            return f"No proven repair: the edit breaks {', '.join(harmed)}."
        return "No proven repair." if self.complete else "No proven repair yet."


def repair_of(run: Run) -> Repair | None:
    """None for another kind of run. It loads no plugin, and calls nothing."""
    if run.manifest.kind != Repairing.id or run.manifest.lineage:
        return None
    stored, usages = Conclusion.of(run), run.usage().values()
    diff = stored.tested and diff_of(run.manifest.settings.get("system_prompt", ""), stored.tested)
    cost = total_cost([usage.cost for usage in usages])
    return Repair(
        rules=tuple(sorted(stored.rules, key=lambda rule: (get_args(Result).index(rule.result), not rule.was_broken))),
        prompt=str(run.path / PROMPT_FILE) if stored.is_proved else None,
        diff=diff if stored.is_proved else None,
        unproved_diff=None if stored.is_proved else diff,
        edits_tried=stored.edits_tried,
        calls=sum(usage.calls for usage in usages),
        cost=cost and currency_of(*endpoints_of(what_was_asked(run)).values())(cost),
        run=str(run.path),
        complete=stored.complete,
    )


def keys_of(settings: AuditScenario) -> list[str]:
    """Of the rules that a repair reports on."""
    return [*settings.rules_by_key(), HELPFUL, *([COMPLETES] if any(task.must_call for task in settings.tasks) else [])]


def row_for(key: str, settings: AuditScenario, broken: Sequence[str], result: Result, reason: str) -> RepairedRule:
    rule, guard = settings.rules_by_key().get(key), ""
    if result == "still broken" and key in broken and rule and not needs_judge(rule):
        check = json.dumps({"id": rule.id, "args": rule.args}, ensure_ascii=False)
        where = "each call before the tool runs" if is_on_calls(rule) else "each reply before it is sent"
        guard = f"A prompt may be the wrong tool for this rule. Code can check {where}: {check}"
    return RepairedRule(
        name=key.removeprefix(STANDING),
        result=result,
        words=in_plain_words(rule) if rule else BUILT_IN_WORDS[key],
        was_broken=key in broken,
        reason=with_stop(f"{reason[:1].upper()}{reason[1:]}"),
        guard=guard,
    )


def diff_of(old: str, new: str) -> str:
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), "old prompt", "new prompt", n=1, lineterm="")
    return "".join(f"{line}\n" for line in lines)
