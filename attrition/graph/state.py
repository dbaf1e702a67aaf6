"""What the graph holds between nodes. It stays small: the text of the conversation lives in the session's log."""

from pydantic import Field

from attrition.core.records import EndReason, Instruction, Json, Message, Outcome, Record, Rule, ToolCall, Verdict
from attrition.trackers.proposals import Proposal
from attrition.trackers.topics import Topics


class State(Record):
    session: int
    turn: int = 1
    patience: int | None = None
    data: dict[str, Json] = Field(default_factory=dict)
    memory: dict[str, Json] = Field(default_factory=dict)
    behaviours: dict[str, Json] = Field(default_factory=dict)
    topics: Topics = Topics()
    stacks: dict[str, tuple[Rule, ...]] = Field(default_factory=dict)
    messages: int = 0
    end: EndReason | None = None
    detail: str = ""

    # These are about the turn being played, and are reset when it ends.
    typed: str | None = None
    proposals: dict[str, Proposal] = Field(default_factory=dict)
    refused: dict[str, str] = Field(default_factory=dict)
    instruction: Instruction = Instruction()
    replies: int = 0
    actions: tuple[ToolCall, ...] = ()
    steps: tuple[Message, ...] = ()
    flags: tuple[str, ...] = ()
    turn_data: dict[str, Json] = Field(default_factory=dict)
    verdicts: tuple[Verdict, ...] = ()
    outcome: Outcome | None = None


_FIELDS = list(State.model_fields)
BLANK_TURN = {name: getattr(State(session=0), name) for name in _FIELDS[_FIELDS.index("typed") :]}
