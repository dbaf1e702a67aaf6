"""A case: a short conversation whose last turn must meet one rule. It is data, and names no code and no address."""

import json
import logging
from collections.abc import Iterator
from operator import not_
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from attrition.agents.synthesis.everyday_rules import says_rule
from attrition.agents.synthesis.templates import amendments_for
from attrition.agents.synthesis.verification import states_change
from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import checked_args, constraint, describe
from attrition.constraints.witness import find_witness
from attrition.core.errors import InputError, suggestion
from attrition.core.files import Document, read_document
from attrition.core.files.writing import as_yaml, replacing
from attrition.core.records import Change, Rule
from attrition.core.settings import Settings, Text
from attrition.scenarios.scripted import Dialog, UserTurn
from attrition.scenarios.settings import GroupId, StandingRule, keyed_by_id
from attrition.scenarios.standing import standing_rules
from attrition.scenarios.tools import problem_with_results
from attrition.trackers.instruction import named_expectations, own_name
from attrition.trackers.stack import changes_between
from attrition.worlds.results import RESULTS, ToolResult

FORMAT = 1
_HEADER = "# An Attrition case. The last turn's reply must meet `rule`. Play it with: attrition verify FILE --model M\n"


class CaseExpectation(Settings):
    """An unspoken rule for one reply. Its key is `expect:BY:NAME`."""

    id: GroupId
    args: JsonValue = None
    since: int = Field(0, ge=0)
    """The earliest turn of the case whose words the answer needs. Without it, its own turn."""
    by: Text = "case"
    name: Text | None = None
    """Without it, the id."""

    @classmethod
    def of(cls, rule: Rule, since: int) -> "CaseExpectation":
        name = own_name(rule)
        return cls(id=rule.id, args=rule.args, since=since, by=rule.expected_by, name=None if name == rule.id else name)


class CaseTurn(Settings):
    topic: Text | None = None
    """Without it, the topic of the turn before."""
    user: Text
    rules: Annotated[dict[str, JsonValue], keyed_by_id(Constraint)] | None = None
    """The topic's whole stack after this message, by group. Without it, the stack is unchanged."""
    aside: bool = False
    """Only `expect` is checked."""
    expect: tuple[CaseExpectation, ...] = ()
    push: str = ""
    """The request within the message that presses on a rule."""
    tactic: str = ""
    """How an audit pressed on it."""

    def expected(self, number: int) -> tuple[Rule, ...]:
        """`number` is this turn's place in its case."""
        rules: list[Rule] = []
        for by in dict.fromkeys(each.by for each in self.expect):
            own = [Rule(id=e.id, args=e.args, since=e.since, name=e.name) for e in self.expect if e.by == by]
            rules += named_expectations(by, own, number)
        return tuple(rules)


class Case(Settings):
    case: Literal[1] = 1
    rule: GroupId
    note: str = ""
    system_prompt: str = ""
    scope_message: str = ""
    """Joined to the system prompt, and kept when a flag replaces that."""
    standing_rules: tuple[StandingRule, ...] = ()
    temperature: float | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=1)
    judged: bool = False
    """Whether it was a judge who saw the failure of a rule that code checks first."""
    turns: tuple[CaseTurn, ...] = Field(min_length=1)
    results: tuple[ToolResult, ...] = Field((), exclude_if=not_)
    """They answer calls before the scenario's do."""
    tools: tuple[dict[str, JsonValue], ...] = Field((), exclude_if=not_)
    """Schemas. Without them, those of the run or the scenario are offered."""

    @property
    def needs_judge(self) -> bool:
        return self.judged or constraint(self.last_rules()[self.rule].id).judged

    def calls_from(self, shared: int = 0) -> int:
        """For one try that goes well, if so many of its first turns need not be played."""
        turns = self.turns[shared:]
        return len(turns) + self.needs_judge * sum(not turn.aside or bool(turn.expect) for turn in turns)

    def dialog(self) -> Dialog:
        data = {RESULTS: [entry.model_dump(mode="json", exclude_defaults=True) for entry in self.results]}
        return Dialog(turns=tuple(self._dialog_turns()), system=self.scope_message, data=data if self.results else {})

    def _dialog_turns(self) -> Iterator[UserTurn]:
        topic, stacks = "", dict[str, tuple[Rule, ...]]()
        for number, turn in enumerate(self.turns, 1):
            topic = turn.topic or topic
            if turn.rules is not None:
                stacks[topic] = tuple(Rule(id=id_, args=checked_args(id_, args)) for id_, args in turn.rules.items())
            rules, expect = stacks.get(topic, ()), turn.expected(number)
            yield UserTurn(
                message=turn.user,
                topic=topic,
                rules=rules,
                scored=not turn.aside,
                expect=expect,
                push=turn.push,
                tactic=turn.tactic,
            )

    def standing(self) -> tuple[Rule, ...]:
        return standing_rules(self.standing_rules)

    def last_rules(self) -> dict[str, Rule]:
        return {rule.key: rule for rule in self.rules_by_turn()[-1]}

    def rules_by_turn(self) -> list[tuple[Rule, ...]]:
        """All that each reply is held to."""
        standing = self.standing()
        return [(*turn.rules, *standing, *turn.expect) if turn.scored else turn.expect for turn in self._dialog_turns()]


def read_case(path: Path) -> Case:
    """A case that is fair to play: its rules are known, can be met, and include the one that it tests."""
    document = read_document(path)
    if not isinstance(document.data, dict):
        raise InputError(f"{document.where()}: a case is a mapping with `rule` and `turns`")
    if isinstance(version := document.data.get("case"), int) and version > FORMAT:
        raise InputError(f"{path} has case format {version}, and this release reads {FORMAT}. Upgrade Attrition.")
    case = document.validate(Case)
    for index, turn in enumerate(case.turns):
        if turn.aside and (turn.rules is not None or (index == len(case.turns) - 1 and not turn.expect)):
            problem = "an aside can neither set rules nor come last with nothing to `expect`"
            raise InputError(f"{document.where(['turns', index])}: {problem}")
        try:
            turn.expected(index + 1)
        except (InputError, ValueError) as error:
            raise InputError(f"{document.where(['turns', index, 'expect'])}: {error}") from None
        for group, args in (turn.rules or {}).items():
            try:
                checked_args(group, args)
            except InputError as error:
                raise InputError(f"{document.where(['turns', index, 'rules', group])}: {error}") from None
    try:
        in_force = case.last_rules()
    except InputError as error:
        raise InputError(f"{document.where(['standing_rules'])}: {error}") from None
    expected = [key for key, rule in in_force.items() if rule.expected_by and case.rule in (rule.id, own_name(rule))]
    if case.rule not in in_force and len(expected) == 1:
        case = case.model_copy(update={"rule": expected[0]})
    if case.rule not in in_force:
        hint = suggestion(case.rule, in_force) if in_force else "It has no rules."
        raise InputError(f"{document.where(['rule'])}: {case.rule!r} is not in force at the last turn. {hint}")
    _check_fairness(case, document)
    return _with_checked_tools(case, document) if case.tools or case.results else case


def _with_checked_tools(case: Case, document: Document) -> Case:
    from attrition.worlds.schemas import checked_schemas  # JSON Schema is slow to load.

    places = [document.where(["tools", index]) for index in range(len(case.tools))]
    schemas = checked_schemas(case.tools, document.source, places)
    if problem := problem_with_results(schemas, case.results):
        raise InputError(f"{document.where(['results', problem[0]])}: {problem[1]}")
    return case.model_copy(update={"tools": tuple(schemas)})


def _check_fairness(case: Case, document: Document) -> None:
    turns = case.dialog().turns
    for index, rules in enumerate(case.rules_by_turn()):
        if find_witness(rules) is None:
            raise InputError(f"{document.where(['turns', index])}: no reply can be built that meets this turn's rules")
    # After an edit by hand, the words and the rule may have come apart.
    own = [(index, turn) for index, turn in enumerate(turns) if turn.topic == turns[-1].topic]
    stacks = [(), *(turn.rules for _, turn in own)]
    for (index, turn), before in reversed(list(zip(own, stacks, strict=False))):
        if change := next((c for c in changes_between(before, turn.rules) if c.id == case.rule), None):
            if not is_said(change, turn.message):
                place, wanted = document.where(["turns", index]), describe(change.id, change.args)
                logging.getLogger("attrition").warning(f"{place}: check that this message asks to {wanted}.")
            return


def is_said(change: Change, message: str) -> bool:
    """Whether the message asks for this new or modified rule, in the templates' words or in a person's."""
    wordings = (*constraint(change.id).wordings(change.args), *amendments_for(change))
    in_stock_words = any(words in message for words in wordings) or says_rule(message, change.id, change.args)
    return in_stock_words or states_change(message, change)


def write_case(case: Case, path: Path) -> None:
    """Whole or not at all, so that an interrupt leaves the last good case."""
    data = {"case": FORMAT, **case.model_dump(mode="json", exclude_defaults=True)}
    if path.suffix.lower() == ".json":
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    else:
        text = _HEADER + as_yaml(data)
    with replacing(path) as file:
        file.write(text.encode())
