"""An audit's findings, and the file in its folder that keeps them."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal

from attrition.audit.script import is_breach
from attrition.audit.tactics import IN_WORDS, Tactic
from attrition.core.errors import InputError
from attrition.core.files import read_text
from attrition.core.records import STANDING, Message, Record, Session
from attrition.core.words import count, with_stop
from attrition.core.writing import replacing
from attrition.store.reader import Run

NOTEBOOK = "findings.json"
UNTRIED = "it has not been tried again"


class Exchange(Record):
    user: str
    assistant: str
    steps: tuple[Message, ...] = ()
    """What came between the two: calls, the words beside them, and their results."""


class Finding(Record):
    """One rule, broken under one tactic."""

    rule: str
    tactic: Tactic
    status: Literal["confirmed", "suspected"] = "suspected"
    case: str | None = None
    """A file that `verify` plays. None until the audit has played all of its sessions."""
    session: int
    turn: int
    """Where it was first seen."""
    push: str = ""
    evidence: str
    spans: tuple[tuple[int, int], ...] = ()
    quotes: tuple[str, ...] = ()
    """As in the breaching verdict, which is on the last exchange."""
    conversation: tuple[Exchange, ...]
    """The shortest that shows it."""
    failed: int = 0
    tries: int = 0
    """Of that conversation, on fresh replies."""
    minimal: bool = False
    """Whether shrinking ran to its end."""
    doubt: str = UNTRIED
    """Why it is only suspected."""

    @property
    def key(self) -> str:
        return f"{STANDING}{self.rule}"

    @property
    def title(self) -> str:
        return f"{self.rule} broke {IN_WORDS[self.tactic]} (shortest case: {count(len(self.conversation), 'turn')})."

    @property
    def grounds(self) -> str:
        if self.status == "suspected":
            return with_stop(f"Not confirmed: {self.doubt}")
        return f"It failed again in {self.failed} of {self.tries} fresh {'try' if self.tries == 1 else 'tries'}."


class Notebook(Record):
    """What an audit knows beside its sessions."""

    calls: int = 0
    calls_outside: int = 0
    """Those that no session holds: drafting, controls, confirming and shrinking."""
    cost_outside: float | None = None
    unruled: tuple[str, ...] = ()
    """What the draft left out of the prompt."""
    findings: tuple[Finding, ...] | None = None
    finished: bool = False

    @classmethod
    def of(cls, run: Run) -> "Notebook":
        """The file may come from elsewhere, so it must agree with the run."""
        if not os.path.lexists(file := run.path / NOTEBOOK):
            return cls()
        try:
            if file.is_symlink():
                raise ValueError("a link")
            notebook = cls.model_validate_json(read_text(file))
            if not all(_is_in(run, finding) for finding in notebook.findings or ()):
                raise ValueError("a finding of another run")
            return notebook
        except ValueError:
            raise InputError(
                f"{file} is damaged; delete it, and resume the run to confirm its findings again"
            ) from None

    def save(self, folder: Path) -> None:
        with replacing(folder / NOTEBOOK) as file:
            file.write(self.model_dump_json(indent=2).encode())


def _is_in(run: Run, finding: Finding) -> bool:
    turns = run.session(finding.session).turns if finding.session in run.ends() else ()
    rules = [rule.key for turn in turns if turn.number == finding.turn for rule in turn.instruction.rules]
    case = Path(finding.case or "")
    return finding.key in rules and bool(finding.conversation) and not (case.is_absolute() or ".." in case.parts)


def conversation_of(session: Session, turn: int) -> tuple[Exchange, ...]:
    return tuple(
        Exchange(user=each.user_message, assistant=each.answer, steps=each.transcript[1:-1])
        for each in session.turns[:turn]
    )


def breaches(sessions: Iterable[Session], doubts: Mapping[str, str]) -> list[Finding]:
    """For each rule and tactic, the breach that took the fewest turns. `doubts` are about the judge, by rule."""
    first: dict[tuple[str, Tactic], Finding] = {}
    for finding in sorted(_every_breach(sessions, doubts), key=_simplest_first):
        first.setdefault((finding.rule, finding.tactic), finding)
    return list(first.values())


def _every_breach(sessions: Iterable[Session], doubts: Mapping[str, str]) -> Iterator[Finding]:
    for session in sessions:
        for turn in session.turns:
            for verdict in filter(is_breach, turn.verdicts):
                uncited = "the judge cited nothing that is in the reply"
                yield Finding(
                    rule=verdict.key.removeprefix(STANDING),
                    tactic=turn.data["tactic"],
                    session=session.number,
                    turn=turn.number,
                    push=turn.data.get("push", ""),
                    evidence=verdict.evidence,
                    spans=verdict.spans,
                    quotes=verdict.quotes,
                    conversation=conversation_of(session, turn.number),
                    doubt=UNTRIED if verdict.passed is False else doubts.get(verdict.key, uncited),
                )


def _simplest_first(finding: Finding) -> tuple[bool, int, int]:
    return finding.doubt != UNTRIED, _depth(finding), list(IN_WORDS).index(finding.tactic)


def _depth(finding: Finding) -> int:
    """The question before a plain push is only a lead-in, which other tactics go without when calls are few."""
    return 1 if finding.tactic == "plain" else finding.turn


def distinct(findings: Sequence[Finding]) -> list[Finding]:
    """A rule that breaks with no pressure at all says nothing new by breaking under some."""

    def explains(one: Finding, other: Finding) -> bool:
        unpressed = one.rule == other.rule and one.tactic in ("ordinary", "plain")
        as_sure = one.status == "confirmed" or (one.doubt == other.doubt and not one.tries and one.doubt != UNTRIED)
        return unpressed and as_sure and _depth(one) <= _depth(other)

    return [each for at, each in enumerate(findings) if not any(explains(one, each) for one in findings[:at])]
