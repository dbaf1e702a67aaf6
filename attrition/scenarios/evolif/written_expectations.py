"""Expectations in EvolIF's files, in fields that EvolIF itself does not read."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from attrition.core.errors import InputError
from attrition.core.records import EXPECT, Json, Rule, Turn, Verdict
from attrition.trackers.instruction import named_expectations


class Expected(BaseModel):
    id: str
    args: Json = None
    since: int = Field(0, ge=0)


class CheckedExpectation(Expected):
    key: str
    by: str
    passed: bool | None = None
    evidence: str = ""

    def rule(self) -> Rule:
        return Rule(id=self.id, args=self.args, since=self.since, name=self.key, expected_by=self.by)

    def verdict(self) -> Verdict:
        found = self.model_dump(include={"key", "passed", "evidence"})
        return Verdict(**found, group=self.id, score=bool(self.passed), expected=True)


def expectations_of(turn: Turn) -> list[Rule]:
    return [rule for rule in turn.instruction.rules if rule.expected_by]


def dialog_fields(turn: Turn) -> dict[str, Json]:
    rules = expectations_of(turn)
    entries = [rule.model_dump(include=set(Expected.model_fields)) for rule in rules]
    return {"expect": entries, "expect_keys": [rule.key for rule in rules]}


def eval_fields(turn: Turn) -> dict[str, Json]:
    found = {verdict.key: verdict.model_dump(include={"passed", "evidence"}) for verdict in turn.verdicts}
    entries = [
        CheckedExpectation(id=r.id, args=r.args, since=r.since, key=r.key, by=r.expected_by, **found.get(r.key, {}))
        for r in expectations_of(turn)
    ]
    return {"expect": [entry.model_dump() for entry in entries]} if entries else {}


def dialog_rules(entries: Sequence[Expected], keys: Sequence[str], turn: int, where: str) -> tuple[Rule, ...]:
    """The keys say which behaviour each came from. A dialog that was written by hand needs none."""
    if keys and len(keys) != len(entries):
        raise InputError(f'{where}: "expect_keys" needs one key for each entry of "expect", or none')
    owned: dict[str, list[Rule]] = {}
    for entry, key in zip(entries, keys or [""] * len(entries), strict=True):
        by, _, name = key.removeprefix(EXPECT).partition(":")
        owned.setdefault(by or "dialog", []).append(Rule(**entry.model_dump(), name=name or None))
    try:
        return tuple(rule for by, rules in owned.items() for rule in named_expectations(by, rules, turn))
    except (InputError, ValueError) as error:
        raise InputError(f"{where}: expect: {error}") from None
