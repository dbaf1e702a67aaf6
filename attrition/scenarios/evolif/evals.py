"""Reading EvolIF's eval files as sessions."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from attrition.constraints.catalogue import args_meant, group_id
from attrition.core.files import read_json_rows, read_text, validate
from attrition.core.records import EndReason, Instruction, Json, Message, Outcome, Rule, Session, Turn, Verdict
from attrition.scenarios.evolif.formats import TopicKey, check_order, numbered_files
from attrition.scenarios.evolif.written_expectations import CheckedExpectation
from attrition.trackers.stack import Stack, apply_changes, changes_between
from attrition.trackers.topics import Topics


class _Evaluation(BaseModel):
    overall_ok: bool | None
    details: dict[str, bool | None] = Field(default_factory=dict)
    sub_details: dict[str, Json] | None = None
    evidence: dict[str, str] = Field(default_factory=dict)


class _EvalRule(BaseModel):
    id: str
    args: Json = None
    key: str | None = None


class _EvalRow(BaseModel):
    turn: int | None = None
    active_topic: TopicKey = ""
    user_query_verified: str | None = None
    instructions: list[_EvalRule] = Field(default_factory=list)
    response: str | None = None
    eval: _Evaluation
    expect: list[CheckedExpectation] = Field(default_factory=list)
    remaining_patience: int | None = None
    flags: tuple[str, ...] = ()
    end_reason: EndReason | None = None
    unscored_before: list["_EvalRow"] = Field(default_factory=list)
    unscored_after: list["_EvalRow"] = Field(default_factory=list)


def holds_evals(folder: Path) -> bool:
    return any(folder.glob("[eE]val_*")) or any(folder.glob("unscored_*"))


def read_evals(folder: Path) -> Iterator[Session]:
    return (read_eval(number, file) for number, file in numbered_files(folder, "eval").items())


def read_eval(number: int, path: Path) -> Session:
    """The verdicts are taken as written."""
    rows = read_json_rows(path, columns=tuple(_EvalRow.model_fields)) if read_text(path).strip() else []
    records: list[_EvalRow] = []
    for row in rows:
        line = validate(_EvalRow, row.data, row.where)
        for record in (*line.unscored_before, line, *line.unscored_after):
            records.append(record)
            check_order(record.turn, len(records), row)
    if not records:
        return Session(number=number, end=EndReason.NOT_STARTED, detail=f"{path.name} is empty")
    last = records[-1]
    end = last.end_reason or (EndReason.PATIENCE if last.remaining_patience == 0 else EndReason.END_OF_DIALOG)
    return Session(number=number, end=end, turns=tuple(_turns(records)))


def _turns(records: list[_EvalRow]) -> Iterator[Turn]:
    """The trackers recover what the file leaves out: each turn's move and change, and each rule's age."""
    topics = Topics()
    stacks: dict[str, Stack] = {}
    for number, record in enumerate(records, 1):
        key, scored = str(record.active_topic), record.eval.overall_ok is not None
        topics, move, away = topics.move_to(key, number)
        rules = [_rule(rule) for rule in record.instructions]
        changes = changes_between(stacks.get(key, ()), [rule for rule in rules if not rule.name]) if scored else ()
        stacks[key] = apply_changes(stacks.get(key, ()), changes, number)
        in_force = (*stacks[key], *(rule for rule in rules if rule.name)) if scored else ()
        in_force += tuple(each.rule() for each in record.expect)
        verdicts = _verdicts(record.eval, {rule.key: rule.id for rule in rules})
        answer = record.response or ""
        yield Turn(
            number=number,
            instruction=Instruction(
                topic=record.active_topic,
                move=move,
                away=away,
                changes=changes,
                rules=in_force,
                scored=scored or bool(record.expect),
            ),
            messages=(
                Message(role="user", content=record.user_query_verified or ""),
                Message(role="assistant", content=answer),
            ),
            answer=answer,
            verdicts=(*verdicts, *(each.verdict() for each in record.expect)),
            outcome=_outcome(record),
            patience=record.remaining_patience,
            flags=record.flags,
        )


def _outcome(record: _EvalRow) -> Outcome:
    results = {record.eval.overall_ok, *(each.passed for each in record.expect)}
    return "failed" if False in results else "passed" if True in results else "unscored"


def _rule(written: _EvalRule) -> Rule:
    """In one spelling, so that another is not taken for a change of rule."""
    group = group_id(written.id)
    return Rule(id=group, args=args_meant(group, written.args), name=written.key)


def _verdicts(evaluation: _Evaluation, groups: dict[str, str]) -> Iterator[Verdict]:
    for key, passed in evaluation.details.items():
        judgement = (evaluation.sub_details or {}).get(key)
        reason = str(judgement[-1]) if isinstance(judgement, list) and judgement else ""
        evidence = evaluation.evidence.get(key, reason)
        name = key if key in groups else group_id(key)
        yield Verdict(key=name, group=groups.get(name, name), score=bool(passed), passed=passed, evidence=evidence)
