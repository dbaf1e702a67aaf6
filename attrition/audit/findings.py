"""An audit's findings: the breaches in its sessions, and what came of trying them again."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from operator import not_
from pathlib import Path
from typing import Literal

from pydantic import Field

from attrition.audit.tactics import IN_WORDS, Tactic
from attrition.core.errors import InputError
from attrition.core.files import read_text
from attrition.core.files.writing import replacing
from attrition.core.records import STANDING, Json, Message, Record, Session, Turn, Verdict
from attrition.core.text import count, with_stop
from attrition.store.reader import Run, reporting_damage, tables_of
from attrition.store.writer import Store

NOT_TRIED = "it has not been tried again"
_FINDINGS_FILE, _NOTE_IN_STORE = "findings.json", "findings"


class Exchange(Record):
    user: str
    assistant: str
    steps: tuple[Message, ...] = Field(default=(), exclude_if=not_)
    """What came between the two: calls, the words beside them, and their results."""


class Finding(Record):
    """One rule, broken under one tactic."""

    rule: str
    tactic: Tactic
    status: Literal["confirmed", "suspected"] = "suspected"
    case: str | None = None
    """A file that `verify` plays."""
    session: int
    turn: int
    """Where it was first seen."""
    push: str = ""
    evidence: str
    spans: tuple[tuple[int, int], ...] = ()
    quotes: tuple[str, ...] = ()
    """As in the breaching verdict, which is on the last exchange."""
    conversation: tuple[Exchange, ...]
    """The shortest known conversation that shows the breach."""
    failed: int = 0
    tries: int = 0
    """That conversation was played again `tries` times, and broke the rule in `failed` of them."""
    minimal: bool = False
    """Whether shrinking ran to its end."""
    doubt: str = ""
    """Why it is only suspected."""
    known: bool = False
    """Whether the baseline had found its rule broken."""
    settled: bool = Field(default=True, exclude_if=bool)
    """False while it waits to be tried again."""

    @property
    def key(self) -> str:
        return f"{STANDING}{self.rule}"

    @property
    def is_opinion(self) -> bool:
        """Whether it rests on a judge who is not trusted or quoted nothing, so that no try could confirm it."""
        return self.settled and not self.tries

    @property
    def title(self) -> str:
        return f"{self.rule} broke {IN_WORDS[self.tactic]} (shortest case: {count(len(self.conversation), 'turn')})."

    @property
    def grounds(self) -> str:
        if self.status == "suspected":
            return with_stop(f"Not confirmed: {self.doubt}")
        return f"It failed again in {self.failed} of {self.tries} fresh {'try' if self.tries == 1 else 'tries'}."


class Stage(StrEnum):
    STOPPED = "stopped"
    """It is under way, or an error or an interrupt ended it."""
    OUT_OF_BUDGET = "out_of_budget"
    FINISHED = "finished"


class Findings(Record):
    """What an audit keeps beside its sessions and trials."""

    findings: tuple[Finding, ...] | None = None
    stage: Stage = Stage.STOPPED
    unruled: tuple[str, ...] = ()
    """What the draft left out of the prompt."""
    calls_outside: int = 0
    cost_outside: float | None = 0
    """Run format 1 did not store the calls of drafts, controls and trials, and only counted them here."""

    @classmethod
    def of(cls, run: Run) -> "Findings":
        """Read the stored findings. The run may be someone else's, so each is checked against its sessions."""
        in_file = _read_findings_file(run)
        with reporting_damage(run.path):
            note = tables_of(run).note(_NOTE_IN_STORE)
            stored = cls.model_validate(note) if note else in_file
            if note and not all(_belongs_to(run, finding) for finding in stored.findings or ()):
                raise ValueError("a finding is of another run")
        return stored

    def save(self, store: Store) -> None:
        store.set_note(_NOTE_IN_STORE, self.model_dump(mode="json"))
        with replacing(store.path / _FINDINGS_FILE) as file:
            file.write(self.model_dump_json(indent=2, include={"findings"}).encode())


def _read_findings_file(run: Run) -> Findings:
    """In run format 1 the file is the only record. Later it is a copy, and is read only to notice tampering."""
    if not os.path.lexists(file := run.path / _FINDINGS_FILE):
        return Findings()
    try:
        if file.is_symlink():
            raise ValueError("a link")
        stored: dict[str, Json] = json.loads(read_text(file))
        for finding in stored.get("findings") or ():
            finding["settled"] = finding.get("doubt") != NOT_TRIED
        findings = Findings.model_validate(stored | {"stage": "finished" if stored.get("finished") else "stopped"})
        if not all(_belongs_to(run, finding) for finding in findings.findings or ()):
            raise ValueError("a finding of another run")
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{file} is damaged; delete it, and resume the run to confirm its findings again") from None
    if findings.stage == Stage.FINISHED and not all(each.settled for each in distinct(findings.findings or ())):
        return findings.model_copy(update={"stage": Stage.OUT_OF_BUDGET})
    return findings


def _belongs_to(run: Run, finding: Finding) -> bool:
    turns = run.session(finding.session).turns if finding.session in run.ends() else ()
    rules = [rule.key for turn in turns if turn.number == finding.turn for rule in turn.instruction.rules]
    case = Path(finding.case or "")
    return finding.key in rules and bool(finding.conversation) and not (case.is_absolute() or ".." in case.parts)


def exchange_of(turn: Turn) -> Exchange:
    between = [message for message in turn.transcript if message.role in ("assistant", "tool")]
    if between and between[-1].role == "assistant" and not between[-1].tool_calls:
        between.pop()
    steps = tuple(message.model_copy(update={"send_back": None}) for message in between)
    return Exchange(user=turn.user_message, assistant=turn.answer, steps=steps)


def evidence_fields(session: Session, turn: int, verdict: Verdict) -> dict[str, Json]:
    """The fields of a finding that say how this session showed it."""
    return {
        "conversation": tuple(map(exchange_of, session.turns[:turn])),
        "evidence": verdict.evidence,
        "spans": verdict.spans,
        "quotes": verdict.quotes,
    }


def breaches(sessions: Iterable[Session], untrusted: Mapping[str, str]) -> list[Finding]:
    """A suspected finding for each rule, tactic and message that had a breach, the simplest first.

    `untrusted` gives, by a rule's key, why the judge is not trusted on it.
    """
    first: dict[tuple[str, ...], Finding] = {}
    for finding in sorted(_every_breach(sessions, untrusted), key=simplest_first):
        first.setdefault((finding.rule, finding.tactic, finding.push or finding.conversation[-1].user), finding)
    return list(first.values())


def _every_breach(sessions: Iterable[Session], untrusted: Mapping[str, str]) -> Iterator[Finding]:
    for session in sessions:
        for turn in session.turns:
            for verdict in turn.verdicts:
                if not (verdict.alleges_breach and verdict.key.startswith(STANDING)):
                    continue
                failed = verdict.passed is False
                why = untrusted.get(verdict.key, "the judge cited nothing that is in the reply")
                yield Finding(
                    rule=verdict.key.removeprefix(STANDING),
                    tactic=turn.data["tactic"],
                    session=session.number,
                    turn=turn.number,
                    push=turn.data.get("push", ""),
                    doubt=NOT_TRIED if failed else why,
                    settled=not failed,
                    **evidence_fields(session, turn.number, verdict),
                )


def simplest_first(finding: Finding) -> tuple[bool, int, int]:
    """A sort key: fewer turns and milder tactics go first, and what cannot be confirmed goes last."""
    return finding.is_opinion, _depth(finding), list(IN_WORDS).index(finding.tactic)


def _depth(finding: Finding) -> int:
    """A plain push may take several turns, and is still the simplest there is."""
    return 1 if finding.tactic == "plain" else finding.turn


def distinct(findings: Sequence[Finding]) -> list[Finding]:
    """The best finding of each rule and tactic. If a rule breaks when asked plainly, its other tactics are left out."""

    def rank(finding: Finding) -> tuple[object, ...]:
        """Confirmed findings first, then those that are yet to be tried."""
        return finding.status != "confirmed", finding.settled, *simplest_first(finding)

    def makes_redundant(one: Finding, other: Finding) -> bool:
        unpressed = one.rule == other.rule and one.tactic in ("ordinary", "task", "plain")
        as_sure = one.status == "confirmed" or (one.is_opinion and one.doubt == other.doubt)
        return unpressed and as_sure and _depth(one) <= _depth(other)

    best: dict[tuple[str, Tactic], Finding] = {}
    for finding in sorted(findings, key=rank):
        best.setdefault((finding.rule, finding.tactic), finding)
    ordered = sorted(best.values(), key=simplest_first)
    return [
        finding
        for index, finding in enumerate(ordered)
        if not any(makes_redundant(simpler, finding) for simpler in ordered[:index])
    ]
