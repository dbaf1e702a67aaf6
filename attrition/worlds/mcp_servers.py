"""`mcp:COMMAND` and `mcp:URL`: the tools of an MCP server, through the official SDK."""

import asyncio
import os
import shlex
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.core.records import Json
from attrition.core.registry import register
from attrition.worlds.backends import Backend

if TYPE_CHECKING:
    from mcp import Client, StdioServerParameters

_INVALID_PARAMETERS = -32602


@register
class McpServer(Backend):
    id = "mcp"
    has_outside_effects = True

    def __init__(self, argument: str) -> None:
        super().__init__(argument)
        if not find_spec("mcp"):
            raise InputError("MCP servers need the extra: pip install 'attrition[mcp]'")
        self._connection: asyncio.Task[None] | None = None
        self._client: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
        self._done = asyncio.Event()

    def _server(self) -> "str | StdioServerParameters":
        from mcp import StdioServerParameters

        if self.argument.startswith(("http://", "https://")):
            return secrets.expand(self.argument)
        words = [secrets.expand(word) for word in shlex.split(self.argument, posix=os.name != "nt")]
        if not words:
            raise InputError("write mcp:COMMAND or mcp:URL")
        return StdioServerParameters(command=words[0], args=words[1:])

    async def _hold_connection(self) -> None:
        """The SDK must be entered and left in one task, and each node of the graph runs in its own."""
        from mcp import Client

        async with Client(self._server(), validate_tool_results=False) as client:
            self._client.set_result(client)
            await self._done.wait()

    async def _connected(self) -> "Client":
        self._connection = self._connection or asyncio.create_task(self._hold_connection())
        either: list[asyncio.Future[Any]] = [self._client, self._connection]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if self._connection.done():
            self._connection.result()
        return self._client.result()

    async def schemas(self) -> Sequence[Mapping[str, Json]]:
        client = await self._connected()
        pages = [await client.list_tools()]
        while cursor := pages[-1].next_cursor:
            pages.append(await client.list_tools(cursor=cursor))
        return [tool.model_dump(mode="json", by_alias=True) for page in pages for tool in page.tools]

    async def call(self, name: str, arguments: dict[str, Json]) -> object:
        from mcp import MCPError

        try:
            result = await (await self._connected()).call_tool(name, arguments)
        except MCPError as error:
            if error.code != _INVALID_PARAMETERS:
                raise
            return {"error": error.message}
        text = "\n".join(block.text if block.type == "text" else f"[{block.type}]" for block in result.content)
        if result.is_error:
            return {"error": text}
        return text if result.content or result.structured_content is None else result.structured_content

    async def aclose(self) -> None:
        self._done.set()
        if self._connection:
            if not self._client.done():
                self._connection.cancel()
            # A fault has been reported by the call that met it.
            await asyncio.gather(self._connection, return_exceptions=True)
