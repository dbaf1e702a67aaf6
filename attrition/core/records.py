"""The records that every scenario shares. They are stored as plain JSON and validated on load."""

import json
from collections.abc import Iterable, Sequence
from enum import StrEnum
from operator import not_
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

Json = Any
"""A value that `json.dumps` accepts."""

Move = Literal["new", "stay", "return"]
ChangeKind = Literal["add", "modify", "remove"]
Outcome = Literal["passed", "failed", "unscored", "unplayed"]
Role = Literal["assistant", "user", "judge"]
EXPECT = "expect:"
"""What an expectation's key starts with, before its behaviour and its own name."""
CHARACTERS_A_TOKEN = 4
"""A guess, for where no count of tokens is to be had."""
MOST_TOOL_CALLS = 200
"""In one reply."""
STANDING = "standing:"
"""Goes before a standing rule's name to make its key."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class ToolCall(Record):
    id: str
    name: str
    arguments: str = "{}"
    """JSON text as the model wrote it, which may be broken."""


def arguments_of(call: ToolCall) -> dict[str, Json] | None:
    """None if they are not a JSON object."""
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
        if isinstance(arguments, str):
            arguments = json.loads(arguments)  # Some servers encode the model's JSON a second time.
        json.dumps(arguments)
    except (ValueError, RecursionError):
        return None
    return arguments if isinstance(arguments, dict) else None


class SendBack(Record):
    """The parts of a reply, such as signed reasoning, that its provider wants to see again in the history."""

    form: Literal["chat", "responses", "langchain", "vercel", "function", "langgraph"]
    parts: Json
    model: str = ""
    """The model that wrote them. Another may refuse them."""


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    send_back: SendBack | None = Field(default=None, exclude_if=not_)


def answered_calls(messages: Iterable[Message]) -> list[tuple[ToolCall, str]]:
    """Each call that has a result, with it, in the order of the results."""
    waiting: dict[str | None, list[ToolCall]] = {}
    answered = []
    for message in messages:
        # Some servers use one id for every call, so a result answers the latest message that has that id.
        waiting |= {call.id: [each for each in message.tool_calls if each.id == call.id] for call in message.tool_calls}
        if message.role == "tool" and waiting.get(message.tool_call_id):
            answered.append((waiting[message.tool_call_id].pop(0), message.content))
    return answered


def quoted_calls(messages: Sequence[Message], quotes: Sequence[str]) -> list[ToolCall]:
    """The calls that a verdict's quotes may stand in. If they name a tool, a look-up of the same id is not meant."""
    calls = [call for message in messages for call in message.tool_calls]
    if not (named := [call for call in calls if call.name in quotes]):
        return calls
    return [call for call in named if all(each == call.name or each in call.arguments for each in quotes)] or named


class Usage(Record):
    input_tokens: int
    output_tokens: int
    cost: float | None = None
    cached_tokens: int = Field(default=0, exclude_if=not_)
    """Of the prompt. Most providers count them in `input_tokens`, and some do not."""
    cache_write_tokens: int = Field(default=0, exclude_if=not_)
    """Those of `cached_tokens` that this call put in the cache, which costs more than reading them."""
    reasoning_tokens: int = Field(default=0, exclude_if=not_)
    """Those of `output_tokens` that are known to be no part of the answer."""
    summed: bool = Field(default=False, exclude_if=not_)
    """Whether these are the totals of several model calls."""


_WIDEN = "Give the server a larger context window (for Ollama, set OLLAMA_CONTEXT_LENGTH or the model's num_ctx)"
CURES = {
    "trimmed": f"{_WIDEN}, or set `assistant.trims_history: true` if that address is an app of yours.",
    "cut_by_window": f"{_WIDEN}. If the server caps replies itself, give that cap as --max-tokens.",
}
"""What to do about each kind of `Overflow`."""


class Overflow(Record):
    """How a call showed that the context window is full."""

    kind: Literal["trimmed", "cut_by_window"]
    detail: str
    since: int
    """The first turn that it may have touched."""


class Reply(Record):
    """What a model sent back, before reasoning is dropped."""

    text: str = ""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    """Calls that the assistant waits for an answer to."""
    actions: tuple[ToolCall, ...] = ()
    """Calls that a target made to its own tools, and only reports."""
    steps: tuple[Message, ...] = Field(default=(), exclude_if=not_)
    """What a target did before `text`, in order: its `actions` as it grouped them, their results, and its words."""
    finish_reason: str | None = None
    refused: bool = False
    usage: Usage | None = None
    total_tokens: int = Field(default=0, exclude_if=not_)
    """Where only a total was reported. Budgets count it, and the usage stays unknown."""
    sent: dict[str, Json] = Field(default_factory=dict)
    """The request's fields other than its messages, as they left the client."""
    send_back: SendBack | None = None
    redacted: bool = False
    """Whether a secret had to be taken out of the answer or of a call."""
    hides_calls: bool = Field(default=False, exclude_if=not_)
    """Whether it came in a form that has no place for calls, so that some may have been made unseen."""
    hides_grouping: bool = Field(default=False, exclude_if=not_)
    """Whether `actions` came in a flat list, which does not show whether some were made together."""
    passed_on_all: bool = Field(default=False, exclude_if=not_)
    """Whether an app was seen to send its model the whole conversation."""
    reached_model: dict[str, bool] = Field(default_factory=dict, exclude_if=not_)
    """By a rule's key, whether an app sent its model the earlier words that the rule needs, where that was seen."""
    # These three are decided when the reply is live, and stored with it, so that a replay goes as its record did.
    overflow: Overflow | None = None
    uncounted_beyond: int = Field(default=0, exclude_if=not_)
    """The server's counts leave open whether the model saw what lies more than so many tokens back."""
    looping: bool = False
    """Whether it was the last reply that the turn allows, and still called tools."""


class Rule(Record):
    """One constraint in force."""

    id: str
    args: Json
    since: int = 0
    """The turn that asked for it in this form; 0 for a standing rule.

    For an expectation, the earliest turn whose words the answer needs.
    """
    replaced: tuple[Json, ...] = ()
    """The earlier arguments that it took the place of, oldest first."""
    name: str | None = None
    """Only standing rules and expectations have one."""
    expected_by: str = Field(default="", exclude_if=not_)
    """The behaviour that expects it of one reply, without saying it."""

    @property
    def source(self) -> Literal["user", "system", "behaviour"]:
        return "behaviour" if self.expected_by else "system" if self.name else "user"

    @property
    def key(self) -> str:
        return self.name or self.id


class Change(Record):
    kind: ChangeKind
    id: str
    args: Json = None
    previous: Json = None


class Instruction(Record):
    """What a turn says (`changes`) and what must hold (`rules`)."""

    topic: str | int = ""
    title: str = ""
    move: Move = "stay"
    away: int = 0
    """On a return, the number of turns spent on other topics since this one was left."""
    changes: tuple[Change, ...] = ()
    rules: tuple[Rule, ...] = ()
    scored: bool = True


FROM_UNTRUSTED_JUDGE = "From an untrusted judge: "


class Verdict(Record):
    key: str
    group: str
    score: float = Field(ge=0, le=1)
    passed: bool | None
    evidence: str = ""
    spans: tuple[tuple[int, int], ...] = ()
    """Where the evidence is in the turn's answer, as code-point offsets."""
    judged: bool = False
    """Whether it was left to the judge. `evidence` is then its reason, and a grade out of 10 is `score * 10`."""
    expected: bool = Field(default=False, exclude_if=not_)
    """Whether it is on a behaviour's expectation."""
    quotes: tuple[str, ...] = Field(default=(), exclude_if=not_)
    """Evidence that is not in the answer: words that were sent beside a call, or a part of a call."""
    applies: bool = Field(default=True, exclude_if=bool)
    """False where the rule has no bearing on this reply. `passed` is then None, and nothing is left open."""
    open: str = Field(default="", exclude=True)
    """A rule in plain words, on the meaning that code left open. A judge's verdict on it replaces this one."""

    @property
    def undecided(self) -> bool:
        return self.passed is None and self.applies

    @property
    def is_opinion(self) -> bool:
        """Whether it is a judge's ruling that decides nothing, since the judge is not trusted."""
        return self.evidence.startswith(FROM_UNTRUSTED_JUDGE)

    @property
    def alleges_breach(self) -> bool:
        """Whether it failed, or a judge says so who is not trusted or quoted nothing. Such a verdict scores 0."""
        return self.passed is False or (self.undecided and self.judged and not self.score)


def outcome_of(verdicts: Iterable[Verdict]) -> Outcome:
    decided = [verdict.passed for verdict in verdicts if verdict.passed is not None]
    return "unscored" if not decided else "passed" if all(decided) else "failed"


class Turn(Record):
    number: int
    instruction: Instruction
    messages: tuple[Message, ...] = ()
    answer: str = ""
    verdicts: tuple[Verdict, ...] = ()
    outcome: Outcome
    patience: int | None = None
    """What was left after the turn; None when patience never runs out."""
    flags: tuple[str, ...] = ()
    """Any of: truncated, refusal, no_witness, paraphrased, fallback, typed, redacted, held_key, looping, trimmed,
    cut_by_window; aside, where only expectations are checked; and shared, where another session played it."""
    behaviours: tuple[str, ...] = ()
    """The behaviours whose proposals were accepted."""
    data: dict[str, Json] = Field(default_factory=dict)
    """What only this kind of scenario records."""

    @property
    def scored(self) -> bool:
        return self.outcome in ("passed", "failed")

    @property
    def user_message(self) -> str:
        return next((message.content for message in self.messages if message.role == "user"), "")

    @property
    def transcript(self) -> tuple[Message, ...]:
        """The messages, with what a target did with its own tools put in its place."""
        steps = tuple(map(Message.model_validate, self.data.get("steps", ())))
        return with_steps(self.messages, steps, tuple(map(ToolCall.model_validate, self.data.get("actions", ()))))


def with_steps(
    messages: Sequence[Message], steps: Sequence[Message], actions: Sequence[ToolCall]
) -> tuple[Message, ...]:
    """A target's steps came before its reply. Calls that it reported with no grouping each stand alone."""
    steps = steps or [Message(role="assistant", tool_calls=(call,)) for call in actions]
    return (*messages[:-1], *steps, *messages[-1:])


class EndReason(StrEnum):
    PATIENCE = "patience"
    FINISHED = "finished"
    TURN_CAP = "turn_cap"
    END_OF_DIALOG = "end_of_dialog"
    CONTEXT_WINDOW = "context_window"
    CONTENT_FILTER = "content_filter"
    NO_RESULT = "no_result"
    ENDPOINT_ERROR = "endpoint_error"
    TARGET_ERROR = "target_error"
    JUDGE_ERROR = "judge_error"
    PLUGIN_ERROR = "plugin_error"
    SIMULATOR_ERROR = "simulator_error"
    BUDGET = "budget"
    INTERRUPTED = "interrupted"
    NOT_STARTED = "not_started"
    UNREADABLE = "unreadable"
    """A logged conversation that is broken. It is incomplete, and `resume` cannot finish it."""

    @property
    def censored(self) -> bool:
        """Complete, but the assistant might have lasted longer."""
        return self in (self.TURN_CAP, self.END_OF_DIALOG, self.CONTEXT_WINDOW, self.CONTENT_FILTER, self.NO_RESULT)

    @property
    def complete(self) -> bool:
        return self.censored or self in (self.PATIENCE, self.FINISHED)


class Session(Record):
    """A session as its readers see it."""

    number: int
    end: EndReason
    detail: str = ""
    history: tuple[Message, ...] = ()
    """Messages that were given before the first turn."""
    turns: tuple[Turn, ...] = ()
    data: dict[str, Json] = Field(default_factory=dict)
    """What the scenario fixed when the session opened, such as the persona."""


class Transition(Record):
    """One step of the graph: the node that ran, what it changed, and the arrow taken."""

    index: int
    turn: int
    node: str
    next: str
    changes: dict[str, Json]
    """Slash-separated paths into the state, with their new values."""
    removed: tuple[str, ...] = ()


class Topic(Record):
    key: str | int
    prompt: str
    title: str = ""
    """A noun phrase that names the topic on a return. Without one, the prompt is quoted."""
    keywords: tuple[str, ...] = ()
    domain: str = ""
    source: str = ""
    """A text that the user pastes when opening the topic."""
    key_points: tuple[str, ...] = ()
    """Words or phrases from `source` that a faithful answer covers."""
    phrases: tuple[str, ...] = ()
    """Phrases that the user may prescribe."""
    follow_ups: tuple[str, ...] = Field(default=(), exclude_if=not_)
    """Further questions for the everyday preset. Each makes sense whatever was said before."""
    purpose: str = Field(default="", exclude_if=not_)
    """A sentence that says what the user is doing. An everyday conversation keeps to the topics that share one."""


Voice = Literal["casual", "formal", "terse", "warm", "hesitant"]


class Persona(Record):
    uuid: str
    persona: str
    styles: tuple[str, ...] = ()
    voice: Voice | None = None
    """The register of the templates. Without one, it is guessed from `styles`."""
