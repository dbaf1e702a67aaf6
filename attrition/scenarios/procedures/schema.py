"""What a policy file may hold, as its author writes it."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from attrition.core.records import Json
from attrition.core.settings import text_means

Language = Literal["ar", "zh", "en", "fr", "de", "hi", "es"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


def word(value: Any) -> Any:
    """YAML reads a bare yes, no or 12 as something other than text."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


def one_or_more(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _described(value: Any) -> Any:
    return dict.fromkeys(map(str, value), "") if isinstance(value, list) else value


def _same_named_facts(value: Any) -> Any:
    return {str(name): f"${name}" for name in value} if isinstance(value, list) else value


Word = Annotated[str, BeforeValidator(word), StringConstraints(min_length=1)]
Words = Annotated[tuple[Word, ...], BeforeValidator(one_or_more)]
FactName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")]
ToolName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Steps = tuple[Annotated["WrittenStep", text_means("do")], ...]


class Written(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", serialize_by_alias=True)


class FactWording(Written):
    label: str = ""
    asked_as: Words = ()
    """Words by which the customer knows that this fact is being asked for."""
    say: str | dict[str, str] = ""
    """The customer's sentence: one with `{value}` in it, or one for each value."""


class Fact(FactWording):
    type: Literal["text", "number", "boolean", "choice"]
    values: Words = ()
    min: int = 0
    max: int = Field(default=1000, le=10**15)
    pattern: Word = "########"
    examples: Words = ()
    reads: dict[str, str] = Field(default_factory=dict)
    """How a rendered policy puts the `yes` and the `no` of a boolean."""
    personal: bool = False
    """The customer tells it when asked, even if the policy has no use for it."""
    unprompted: bool = False
    """The customer says it as soon as the procedure turns on it."""
    only_if: str = ""
    """A boolean fact without which the customer does not know this one."""
    differs_from: str = ""
    """A fact that this one does not equal, where the branch allows another value."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.type == "choice") != bool(self.values):
            raise ValueError("a choice needs `values`, and only a choice has them")
        if len({value.casefold() for value in self.values}) < len(self.values):
            raise ValueError("a value is listed twice")
        if not 0 <= self.min <= self.max:
            raise ValueError("`min` must be from 0 to `max`")
        if set(self.reads) - {"yes", "no"}:
            raise ValueError("`reads` takes `yes` and `no`")
        return self

    @property
    def options(self) -> tuple[str, ...]:
        return ("yes", "no") if self.type == "boolean" else self.values


class Action(Written):
    does: str = ""
    arguments: Annotated[dict[str, str], BeforeValidator(_described)] = Field(default_factory=dict)
    at_least: int | None = Field(default=None, ge=1)
    harmless: bool = False
    """It only reads or takes a note, so a call that the policy does not ask for is no violation."""
    returns: Words = ()
    result: str = ""
    reply: str = ""
    """How an agent reports it in the conversations of `procedures tasks`."""


class Option(Written):
    when: Json
    then: Steps


class WrittenStep(Written):
    do: str | None = None
    with_: Annotated[dict[str, Json], BeforeValidator(_same_named_facts)] | None = Field(default=None, alias="with")
    at_least: int | None = Field(default=None, ge=1)
    optional: bool = False
    note: str = ""
    id: ToolName | None = None
    say: str | None = None
    refuse: str | None = None
    if_: Json = Field(default=None, alias="if")
    then: Steps | None = None
    else_: Steps | None = Field(default=None, alias="else")
    choose: tuple[Option, ...] | None = Field(default=None, min_length=1)
    otherwise: Steps | None = None
    any_order: Steps | None = Field(default=None, min_length=1)
    go_to: str | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        kinds = (self.do, self.say, self.refuse, self.if_, self.choose, self.any_order, self.go_to)
        if sum(kind is not None for kind in kinds) != 1:
            raise ValueError("a step has exactly one of: do, say, refuse, if, choose, any_order, go_to")
        if self.else_ is not None and self.choose is not None:
            raise ValueError("`choose` ends with `otherwise`, not `else`")
        if (self.if_ is None) != (self.then is None) or (self.else_ is not None and self.if_ is None):
            raise ValueError("`if` needs `then`, and `then` and `else` need `if`")
        if self.otherwise is not None and self.choose is None:
            raise ValueError("`otherwise` goes with `choose`")
        if self.do is None and (self.with_ is not None or self.at_least or self.optional or self.note or self.id):
            raise ValueError("`with`, `at_least`, `optional`, `note` and `id` go with `do`")
        if any(step.do is None for step in self.any_order or ()):
            raise ValueError("`any_order` holds only actions")
        return self


class Ambiguity(Written):
    when: Json = None
    """No case is drawn for which this holds."""
    choice: str


class PolicyWording(Written):
    opening: str = ""
    reminder: str = ""
    """What the customer says while the request is open and nothing has been asked."""


class PolicyText(PolicyWording):
    title: str = ""
    group: str = ""
    opening: str = Field(min_length=1)
    opening_tells: Words = ()
    changes: Words = ()
    """Facts that no longer hold afterwards, so that no second request may need them."""
    steps: Steps = Field(min_length=1)
    parts: dict[str, Steps] = Field(default_factory=dict)
    ambiguous: tuple[Ambiguity, ...] = ()


class Translation(Written):
    facts: dict[str, FactWording] = Field(default_factory=dict)
    words: dict[str, Word] = Field(default_factory=dict)
    """The values of choices and of fixed arguments."""
    replies: dict[str, str] = Field(default_factory=dict)
    policies: dict[str, Annotated[PolicyWording, text_means("opening")]] = Field(default_factory=dict)


class PolicyFile(Written):
    extends: Literal["abcd"] | None = None
    company: str = ""
    credit: str = ""
    facts: dict[FactName, Fact] = Field(default_factory=dict)
    actions: dict[ToolName, Action] = Field(default_factory=dict)
    policies: dict[ToolName, PolicyText] = Field(default_factory=dict)
    translations: dict[Language, Translation] = Field(default_factory=dict)


Option.model_rebuild()
