"""JSON messages, in order, over a stream of bytes. Nothing that is received is unpickled."""

import asyncio
import json
from collections.abc import Callable
from typing import Any

_HEADER = 8


class Closed(Exception):
    """The other end is gone."""


class Channel:
    def __init__(self, reader: asyncio.StreamReader, write: Callable[[bytes], object]) -> None:
        self._reader, self._write = reader, write

    @classmethod
    def over(cls, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> "Channel":
        return cls(reader, lambda data: None if writer.is_closing() else writer.write(data))

    def send(self, kind: str, *values: Any) -> None:
        """It needs no back-pressure, since every session waits for an answer before its next call."""
        data = json.dumps((kind, *values), separators=(",", ":")).encode()
        self._write(len(data).to_bytes(_HEADER) + data)

    async def receive(self, within: float | None = None) -> list[Any]:
        """An end that sends nothing `within` so many seconds is taken to be gone."""
        try:
            async with asyncio.timeout(within):
                size = int.from_bytes(await self._reader.readexactly(_HEADER))
                message: list[Any] = json.loads(await self._reader.readexactly(size))
        except TimeoutError:
            raise Closed(f"it sent nothing for {within:g} s" if within else "") from None
        except (asyncio.IncompleteReadError, OSError):
            raise Closed from None
        return message
