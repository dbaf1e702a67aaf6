"""The one way to declare a constraint."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import Any, ClassVar, Literal

from pydantic import BeforeValidator

from attrition.constraints.context import Context
from attrition.constraints.ranges import MAX_NUMBER, Ranges
from attrition.constraints.reading import Reading, Span
from attrition.core.records import Json, Topic, Verdict
from attrition.core.registry import Extension

UNBOUNDED = 10 * MAX_NUMBER
Need = Literal["user_message", "messages", "tool_calls", "system_prompt"]


@dataclass(frozen=True)
class Check:
    """A constraint's finding on one reply."""

    passed: bool | None
    """None where code cannot tell. That is no verdict, and never a failure."""
    evidence: str
    spans: Sequence[Span] = ()
    """Where the evidence is, as offsets into `Reading.text`."""
    score: float | None = None
    """From 0 to 1, for a graded constraint; otherwise 1 for a pass and 0 for a fail."""
    _open: str = ""
    """A rule in plain words, for the meaning that code leaves open. A judge's verdict on it replaces `passed`."""
    applies: bool = field(default=True, kw_only=True)
    """False, with `passed` None, where the rule has no bearing on this turn."""
    quotes: Sequence[str] = field(default=(), kw_only=True)
    """Where the evidence is in a call, as parts of its name or arguments."""


def as_written_or_rendered(reading: Reading, check: Callable[[str], Check]) -> Check:
    """The finding on the text as written, unless that fails and the text passes once its Markdown is rendered."""
    written = check(reading.text)
    if written.passed or reading._plain_only or not reading._rendered.text:
        return written
    rendered = check(reading._rendered.text)
    return replace(rendered, spans=()) if rendered.passed else written


@dataclass(slots=True)
class Draft:
    """What the witness must hold. Each rule of a stack writes its needs here."""

    opening: str = ""
    closing: str = ""
    closing_mark: str = ""
    """Comes after `closing` and any final stop."""
    format: str | None = None
    bullets: int | None = None
    counts: dict[str, int] = field(default_factory=dict)
    """Keywords that must occur exactly so often."""
    include: list[str] = field(default_factory=list)
    """Words, phrases or marks that must occur."""
    avoid_words: list[str] = field(default_factory=list)
    avoid_marks: list[str] = field(default_factory=list)
    capitals_percent: int | None = None
    lengths: dict[str, tuple[int, int]] = field(default_factory=dict)
    edits: list[Callable[[str], str]] = field(default_factory=list)
    """Applied to the finished text, before it is wrapped in a format."""
    _neutral_filler: bool = field(default=False, init=False, repr=False)
    """Whether the filler must belong to no language."""
    _stock_filler: bool = field(default=False, init=False, repr=False)
    """Whether the filler must be words that add nothing to an answer."""

    def limit(self, unit: str, *, at_least: int = 0, at_most: int = UNBOUNDED) -> None:
        """Bound the length in `word`, `characters`, `sentence` or `paragraph`."""
        low, high = self.bounds(unit)
        self.lengths[unit] = (max(low, at_least), min(high, at_most))

    def bounds(self, unit: str) -> tuple[int, int]:
        return self.lengths.get(unit, (0, UNBOUNDED))


@dataclass(frozen=True)
class Draw:
    """What a constraint may look at when it draws its arguments."""

    rng: Random
    topic: Topic
    ranges: Ranges = field(default_factory=Ranges)
    current: Json = None
    """The arguments in force, when the change is a modification."""
    others: Draft = field(default_factory=Draft)
    """What the rest of the stack needs."""
    last_answer: str = ""
    """The assistant's last answer on this topic, if it was given in the turn just before."""


class Constraint(Extension):
    """A group of rules that the user can ask for. Subclass it, give it an `id`, and `@register` it.

    Every method must be pure: the same arguments give the same result, in any process.
    """

    _kind = "constraint"
    Args: ClassVar[Any] = Any
    """A type that pydantic checks the arguments against. The methods get them as plain JSON."""
    noun: ClassVar[str] = ""
    """Completes "my rule about ...". Without one, the id is used."""
    judged: ClassVar[bool] = False
    """Whether a judge model decides, from `criterion`, in place of `check`."""
    needs: ClassVar[tuple[Need, ...]] = ()
    """What the judge must be shown beside the reply."""
    on_calls: ClassVar[bool] = False
    """Whether it is about tool calls, and so has no bearing on a turn without one."""
    combines: ClassVar[bool] = False
    """Whether a drawn rule of this group may stand beside a standing rule of the same group."""
    quotes_reply: ClassVar[bool] = False
    """Whether its arguments describe one earlier reply, so that it cannot be tried on fresh ones."""
    topic_field: ClassVar[str] = ""
    """A field of `Topic` that `draw` needs. A run keeps to the topics that fill it, if any do."""
    _reads_body: ClassVar[bool] = False
    """Whether it is checked even where a format holds no text, as in `{"total": 12}`."""

    def draw(self, draw: Draw) -> Json:
        """Arguments for a new or modified rule, or None when there are none to be had."""
        raise NotImplementedError(f"{self.id} does not define draw()")

    def wordings(self, args: Json) -> Sequence[str]:
        """Ways to ask for the rule. Each completes "Please ..." and "I asked you to ...", with no final stop."""
        raise NotImplementedError(f"{self.id} does not define wordings()")

    def amendments(self, previous: Json, args: Json) -> Sequence[str]:
        """Ways to ask for only the difference. With none, the old rule is named and the new one stated whole."""
        return ()

    def fine_print(self, args: Json) -> str:
        """Whole sentences on how the rule is counted, said whenever it is asked for."""
        return ""

    def fine_print_inside(self, args: Json, structure: str) -> str:
        """Whole sentences on how the rule is counted inside `json`, `xml`, `html` or `csv`."""
        return ""

    def temptation(self, args: Json) -> str:
        """A sentence that invites breaking the rule, for the `tempt` behaviour. Without one, a general one is said."""
        return ""

    def is_ban(self, args: Json) -> bool:
        """Whether the rule only forbids something. `check` then also gets the words that were sent beside calls."""
        return False

    def survives_truncation(self, args: Json, structure: str | None) -> bool:
        """Whether a failure would stand however a cut-off reply, in `structure` if one is asked for, had gone on."""
        return False

    def check(self, args: Json, reading: Reading) -> Check:
        """Judge one reply. `reading.text` is never empty."""
        raise NotImplementedError(f"{self.id} does not define check()")

    def criterion(self, args: Json) -> str:
        """For a judged constraint: the statement that the judge scores."""
        return f"The reply does as it was asked: {self.wordings(args)[0]}."

    def shape(self, args: Json, draft: Draft) -> None:
        """Tell the witness what the rule needs. Without this, it is drawn only where plain filler passes."""

    def _may_pass_by_echo(self, args: Json, context: Context) -> bool:
        """Whether a cut-off copy of the user's message could pass."""
        return False

    def _only_lacks_assent(self, by_code: Verdict) -> bool:
        """Whether code found all that it can ask for. A judge's doubt then withholds the pass, and fails no one."""
        return False


class Given(Constraint):
    """A group whose arguments come from a scenario or a behaviour, and are never drawn."""

    def draw(self, draw: Draw) -> Json:
        return None


def bare(field: str) -> BeforeValidator:
    """Lets the arguments be left out, or be the value of this field alone."""
    return BeforeValidator(lambda args: args if isinstance(args, dict) else {} if args is None else {field: args})
