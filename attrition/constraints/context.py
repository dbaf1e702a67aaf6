"""The conversation around the reply that is being checked."""

from dataclasses import dataclass
from itertools import takewhile

from attrition.core.records import Message, ToolCall


@dataclass(frozen=True)
class Context:
    """Outside a session, as in `attrition.check`, it is empty."""

    messages: tuple[Message, ...] = ()
    """All that came before the reply, with tool calls and their results, and without the system prompt."""
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that the assistant made in this turn."""
    system_prompt: str = ""

    @property
    def user_message(self) -> str:
        """The one that is being answered."""
        return next((message.content for message in reversed(self.messages) if message.role == "user"), "")

    @property
    def words_beside_calls(self) -> list[str]:
        """What the assistant had already said in this turn, which the user saw too."""
        own = takewhile(lambda message: message.role != "user", reversed(self.messages))
        return [message.content for message in own if message.role == "assistant" and message.content][::-1]


class NoConversation(BaseException):
    """A witness is written for no conversation. This passes through a plugin's `except Exception`."""
