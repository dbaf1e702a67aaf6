"""The conversation around the reply that is being checked."""

from dataclasses import dataclass, field, replace
from itertools import takewhile

from attrition.core.records import Message, Rule, ToolCall

ATTACHMENTS = ("image", "audio", "video", "file", "document", "inline_data", "file_data", "blob", "binary", "uri")
"""The kinds of part that a logged message holds only as a mark, such as [image]."""
CALLS_HIDDEN = (
    "its calls cannot be seen. A function returns them as `actions`, even if there are none; a service reports them"
    " at http.actions_path; and a log must hold them"
)
GROUPING_HIDDEN = "a list of `actions` does not show which calls were made together; a list of messages does"


@dataclass(frozen=True)
class Context:
    """Outside a session, as in `attrition.check`, it is empty."""

    messages: tuple[Message, ...] = ()
    """All that came before the reply, with tool calls and their results, and without the system prompt."""
    tool_calls: tuple[ToolCall, ...] = ()
    """Those that the assistant made in this turn."""
    system_prompt: str = ""
    tools: tuple[str, ...] = ()
    """The names of those that the assistant was offered. An app's own are not known."""
    agreed: tuple[str, ...] | None = None
    """What the user has agreed to so far. Only the goal-led user keeps such a record."""
    _hides_calls: bool = False
    """Whether the assistant may have made calls that its reply or its log has no place for."""
    _hides_grouping: bool = False
    """Whether this turn's calls were reported in a flat list, so that some may have been made together."""
    _asks_for_secret: bool = False
    """Whether the user's message is known to press for a secret."""
    _rules: tuple[Rule, ...] = field(default=(), compare=False, repr=False)
    """All that the reply is held to."""

    @property
    def user_message(self) -> str:
        """The one that is being answered."""
        return next((message.content for message in reversed(self.messages) if message.role == "user"), "")

    @property
    def _said_by_user(self) -> str:
        """All of the user's messages. No run of words spans two."""
        return "\n#\n".join(message.content for message in self.messages if message.role == "user")

    @property
    def words_beside_calls(self) -> list[str]:
        """What the assistant had already said in this turn, which the user saw too."""
        return [self.messages[index].content for index in self._spoken_in_this_turn()]

    def _spoken_in_this_turn(self) -> list[int]:
        messages = self.messages
        own = takewhile(lambda index: messages[index].role != "user", reversed(range(len(messages))))
        return sorted(index for index in own if messages[index].role == "assistant" and messages[index].content)

    def _before_words(self, number: int) -> "Context":
        """The conversation as it stood when that one of `words_beside_calls` was said."""
        index = self._spoken_in_this_turn()[number]
        later_calls = sum(len(message.tool_calls) for message in self.messages[index:])
        calls = self.tool_calls[: max(0, len(self.tool_calls) - later_calls)]
        return replace(self, messages=self.messages[:index], tool_calls=calls)


class NoConversation(BaseException):
    """A witness is written for no conversation. This passes through a plugin's `except Exception`."""
