"""The one way to declare what answers tool calls."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field

from attrition.core.records import EndReason, Json, Message, Reply, ToolCall
from attrition.models.failures import Rejected

Schema = Mapping[str, Json]
"""A function, as OpenAI's `tools` list it."""
AskUserModel = Callable[[Sequence[Message]], Awaitable[Reply]]


@dataclass(frozen=True)
class Conversation:
    """All that a world may know of the session that it serves."""

    id: str
    """It changes whenever the conversation is taken up afresh, as after a resume."""
    data: Mapping[str, Json] = field(default_factory=dict)
    """What was fixed when the session opened."""
    earlier: Sequence[tuple[ToolCall, str]] = ()
    """The calls that have been answered, with their results."""
    ask: AskUserModel | None = None
    """None if the run has no user model."""
    memory: Mapping[str, Json] = field(default_factory=dict)
    """What the scenario keeps up to date as the session goes on, such as a fact that the user has corrected."""


class NoResult(Rejected):
    """The world cannot answer this call. That is not the assistant's fault, so the session ends unscored."""

    def __init__(self, call: ToolCall, why: str) -> None:
        super().__init__(EndReason.NO_RESULT, f"the call {call.name} {call.arguments[:300]} has no result: {why}")


class World:
    """It answers calls, and judges none. Each result is saved before it is used, so a replay calls no tool."""

    def schemas(self, data: Mapping[str, Json]) -> Sequence[Schema]:
        """The tools that the assistant is offered in a session with this data."""
        raise NotImplementedError

    async def answer(self, call: ToolCall, conversation: Conversation) -> str:
        raise NotImplementedError

    async def end(self, conversation: str) -> None:
        """Called with its id when a conversation has been played to its end."""

    async def aclose(self) -> None:
        """Called when play ends."""
