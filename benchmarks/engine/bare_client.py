"""Script: the floor. It sends the messages over plain sockets, and neither checks nor saves."""

import asyncio
import json
import re
import sys
from pathlib import Path
from urllib.parse import urlsplit


async def lane(url, sessions):
    reader, writer = await asyncio.open_connection(url.hostname, url.port)
    for session in sessions:
        messages = []
        for text in session:
            messages.append({"role": "user", "content": text})
            body = json.dumps({"model": "benchmark", "messages": messages}).encode()
            head = f"POST {url.path}/chat/completions HTTP/1.1\r\ncontent-length: {len(body)}\r\n\r\n"
            writer.write(head.encode() + body)
            length = re.search(rb"content-length: (\d+)", await reader.readuntil(b"\r\n\r\n"))[1]
            messages.append(json.loads(await reader.readexactly(int(length)))["choices"][0]["message"])
    writer.close()


async def main(url, script, concurrency):
    sessions = iter(json.loads(Path(script).read_text()))
    await asyncio.gather(*(lane(urlsplit(url), sessions) for _ in range(int(concurrency))))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:4]))
