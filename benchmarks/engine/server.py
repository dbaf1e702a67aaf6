"""Script: an OpenAI-compatible server on loopback with a fixed latency. It ends when its standard input closes.

`POST /LATENCY/v1/chat/completions` answers after LATENCY seconds. `GET /tally` counts the requests since the last one.
"""

import asyncio
import hashlib
import json
import random
import sys
import time
from contextlib import suppress

REPLY_BYTES = 1500
WORDS = (  # noqa: SIM905
    "the a of and to in that it with for plan garden river budget careful morning window simple travel recipe notice "
    "between several usually because people choose measure water evening market letter gentle practice result"
).split()


def reply_to(seed):
    """Prose that differs from call to call, so that neither a cache nor compression gets an easy ride."""
    rng = random.Random(seed)
    sentences = (" ".join(rng.choices(WORDS, k=12)).capitalize() + "." for _ in range(32))
    text = "".join(sentence + ("\n\n" if index % 6 == 5 else " ") for index, sentence in enumerate(sentences))
    return text[: REPLY_BYTES - 1].rstrip() + "."


class Tally:
    def __init__(self):
        self.calls = self.rewritten_histories = self.fingerprint = 0
        self._answered = set()

    def answer(self, messages):
        conversation = hashlib.sha256()
        for message in messages:
            before = conversation.digest()
            conversation.update(f"{message['role']}\0{message['content']}\0".encode())
        self.calls += 1
        if any(message["role"] == "assistant" for message in messages) and before not in self._answered:
            self.rewritten_histories += 1
        # A sum, so that it is the same in whatever order the requests come.
        self.fingerprint += int.from_bytes(conversation.digest()[:8])
        text = reply_to(conversation.digest())
        conversation.update(f"assistant\0{text}\0".encode())
        self._answered.add(conversation.digest())
        return text


class Endpoint:
    def __init__(self):
        self._tally = Tally()

    async def serve(self, reader, writer):
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().lower().strip().split("\r\n")
                headers = dict(line.split(":", 1) for line in lines)
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                status, answer = await self._answer(first.split()[1], body)
                data = json.dumps(answer).encode()
                head = f"HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {len(data)}\r\n\r\n"
                writer.write(head.encode() + data)
        writer.close()

    async def _answer(self, path, body):
        arrived = time.monotonic()
        if path == "/tally":
            tally, self._tally = self._tally, Tally()
            return "200 OK", {name: value for name, value in vars(tally).items() if not name.startswith("_")}
        if not path.endswith("/v1/chat/completions"):
            return "404 Not Found", {}
        message = {"role": "assistant", "content": self._tally.answer(json.loads(body)["messages"])}
        await asyncio.sleep(arrived + float(path.split("/")[1]) - time.monotonic())
        sent, made = len(body) // 4, REPLY_BYTES // 4
        return "200 OK", {
            "id": "benchmark",
            "object": "chat.completion",
            "created": 0,
            "model": "benchmark",
            "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
            "usage": {"prompt_tokens": sent, "completion_tokens": made, "total_tokens": sent + made},
        }


async def main():
    server = await asyncio.start_server(Endpoint().serve, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(main())
