"""The one way to declare tools that really run. `tools: ID:ARGUMENT` chooses one."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from attrition.core.records import Json
from attrition.core.registry import Extension

_NAMED = re.compile(r"([A-Za-z_]\w+):\s*(.*)", re.DOTALL)
"""An id has two letters or more, since one is a drive on Windows."""


class Backend(Extension):
    """Tools that really run. Each conversation gets a new instance, and so does reading the schemas."""

    _kind = "tool backend"
    has_outside_effects: ClassVar[bool] = False
    """If so, it is called only with `live_tools`, and no call is made again to rebuild a conversation's state."""

    def __init__(self, argument: str) -> None:
        self.argument = argument

    async def schemas(self) -> Sequence[Mapping[str, Json]]:
        """As OpenAI, Anthropic or MCP list tools."""
        raise NotImplementedError(f"{type(self).__name__} does not define schemas()")

    async def call(self, name: str, arguments: dict[str, Json]) -> object:
        """The result, as text or data. Return an error that the tool means to give, and raise on a fault."""
        raise NotImplementedError(f"{type(self).__name__} does not define call()")

    async def aclose(self) -> None:
        """Called when the conversation ends."""


def backend_in(tools: str | None) -> tuple[str, str] | None:
    """The id and the argument. None if `tools` names a file, or nothing."""
    named = _NAMED.fullmatch(tools or "")
    return (named[1], named[2]) if named else None
