"""The one way to declare something that answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from attrition.core.records import Json, Message, Reply, Rule
from attrition.models.failures import Misconfigured


@dataclass(frozen=True)
class Request:
    messages: Sequence[Message]
    """The whole conversation, any system message first."""
    thread_id: str = ""
    """Unique to this run and session."""
    seen: int = 0
    """How many of `messages` this thread has sent or received already."""
    tools: Sequence[Mapping[str, Json]] = ()
    """Function schemas in OpenAI's form, where the scenario offers tools."""
    session: int = 0
    turn: int = 0
    rules: Sequence[Rule] = ()
    """What this turn checks. It is there for simulated assistants; a real one must not look."""
    data: Mapping[str, Json] = field(default_factory=dict)
    """The session's hidden facts, for simulated assistants and test backends."""
    schema: Mapping[str, Json] | None = None
    """A JSON Schema that the reply should follow, for a target that can enforce one."""


class Target:
    """An assistant. Subclass it where a plain function is not enough."""

    keeps_history: bool = False
    """Whether it remembers earlier messages under the thread id."""
    can_rewind: bool = False
    """For one that keeps history: whether a new thread can take over a conversation from `Request.messages`."""
    takes_no_tools: str = ""
    """Why it cannot be offered tools, if it cannot."""

    def check_takes(self, tools: Sequence[Mapping[str, Json]]) -> None:
        if tools and self.takes_no_tools:
            raise Misconfigured(f"there are tools to offer, but {self.takes_no_tools}")

    async def reply(self, request: Request) -> Reply | str:
        raise NotImplementedError(f"{type(self).__name__} does not define reply()")

    async def aclose(self) -> None:
        """Called once, when the run ends."""
