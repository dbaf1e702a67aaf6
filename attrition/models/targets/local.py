"""A Hugging Face model, served on loopback by `transformers serve` for as long as the run lasts."""

import asyncio
import importlib.util
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from attrition.core.errors import InputError
from attrition.core.records import EndReason, Json, Reply
from attrition.models.endpoints import Endpoint
from attrition.models.failures import Rejected
from attrition.models.targets.base import Request
from attrition.models.targets.openai_compatible import OpenAICompatible

_LOOPBACK = "127.0.0.1"
_SCRIPT = str(Path(__file__).with_name("serve_until_orphaned.py"))


@dataclass(frozen=True)
class LocalServer:
    url: str
    context_window: int | None


class LocalModel(OpenAICompatible):
    def __init__(self, endpoint: Endpoint, server: LocalServer) -> None:
        served = {"model": model_id(endpoint), "base_url": server.url, "api_key_env": ""}
        super().__init__(endpoint.model_copy(update={**served, "extra_body": _sampling(endpoint)}), use_proxy=False)
        self._window = server.context_window

    async def reply(self, request: Request) -> Reply:
        reply = await super().reply(request)
        # The server runs on past the window without a word, and the nonsense that follows is not the model's failure.
        if self._window and reply.usage and reply.usage.input_tokens + reply.usage.output_tokens > self._window:
            detail = f"the conversation is longer than {self._window} tokens"
            raise Rejected(EndReason.CONTEXT_WINDOW, detail, reply.usage)
        return reply


def _sampling(endpoint: Endpoint) -> dict[str, Json]:
    """The server takes a temperature, yet stays greedy unless the model's own settings or the request say to sample."""
    extra = endpoint.extra_body
    if not extra.get("temperature", endpoint.temperature):
        return extra
    try:
        config = {"do_sample": True} | json.loads(str(extra.get("generation_config", "{}")))
    except (ValueError, TypeError):
        raise InputError("extra_body.generation_config must be a JSON object, written as a string") from None
    return extra | {"generation_config": json.dumps(config)}


def model_id(endpoint: Endpoint) -> str:
    return (endpoint.model or "").removeprefix("local:")


@asynccontextmanager
async def serve(model: str) -> AsyncIterator[LocalServer]:
    if not all(map(importlib.util.find_spec, ("transformers", "torch", "uvicorn"))):
        raise InputError("local: models need the `local` extra. In the project's folder: pip install '.[local]'")
    if not model:
        raise InputError("name the model: local:HUB_ID_OR_FOLDER")
    with socket.create_server((_LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-P", _SCRIPT, model, _LOOPBACK, str(port)]
    with tempfile.TemporaryFile("a+", errors="replace") as log:
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True)
        try:
            while not await _listens(port):
                if process.poll() is not None:
                    cause = (_read(log).strip().splitlines() or ["it gave no reason"])[-1]
                    raise InputError(f"cannot serve local:{model}: {cause[:400]}")
                await asyncio.sleep(0.2)
            window = re.search(r"^context window: (\d+)$", _read(log), re.MULTILINE)
            yield LocalServer(f"http://{_LOOPBACK}:{port}/v1", int(window[1]) if window else None)
        finally:
            _stop(process)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.communicate()


def _read(log: IO[str]) -> str:
    log.seek(0)
    return log.read()


async def _listens(port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(_LOOPBACK, port)
    except OSError:
        return False
    writer.close()
    return True
