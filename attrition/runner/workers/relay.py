"""The task that runs on a Dask worker. It starts a worker process, and passes its bytes through the scheduler.

In a process of its own, one run's plugins and modules never meet another's in a long-lived Dask worker.
"""

import asyncio
import secrets
from contextlib import suppress
from typing import Any

import distributed

from attrition.runner.workers.processes import worker_process

dask: Any = distributed
"""Most of its interface has no types."""
_CHUNK = 2**20
_SECONDS_BETWEEN_LOOKS = 0.5


async def open_queue(name: str, client: Any) -> Any:
    # From another thread the constructor blocks until the queue exists. Awaiting a queue would open it a second
    # time, and the scheduler would then never drop it.
    return await asyncio.to_thread(dask.Queue, name, client)


def shard(inbox: str, key: str) -> None:
    """Puts (key, attempt, bytes) in the inbox, with None for bytes at the end. Reads the queue named `attempt`."""
    worker = dask.get_worker()
    dask.secede()  # It only waits, so the thread is free for other people's tasks.
    asyncio.run(_relay(worker, inbox, key))


async def _relay(worker: Any, inbox_name: str, key: str) -> None:
    attempt = f"{key}-{secrets.token_hex(6)}"
    options = {"security": worker.security, "asynchronous": True, "set_as_default": False}
    async with dask.Client(worker.scheduler.address, **options) as client:
        inbox, outbox = await open_queue(inbox_name, client), await open_queue(attempt, client)
        await inbox.put((key, attempt, b""))
        async with worker_process() as (reader, writer):

            async def upwards() -> None:
                with suppress(ConnectionError):
                    while data := await reader.read(_CHUNK):
                        await inbox.put((key, attempt, data))

            async def downwards() -> None:
                while (data := await outbox.get()) is not None:
                    writer.write(data)

            watch = _until_unwanted(client, worker.address, key)
            jobs = [asyncio.create_task(job) for job in (upwards(), downwards(), watch)]
            await asyncio.wait(jobs, return_when=asyncio.FIRST_COMPLETED)
            for job in jobs:
                job.cancel()
            await asyncio.gather(*jobs, return_exceptions=True)
        await inbox.put((key, attempt, None))
        await outbox.put(None)  # The scheduler may still be waiting to answer a `get`.
        inbox.close()
        outbox.close()


async def _until_unwanted(client: Any, address: str, key: str) -> None:
    """Dask cannot stop a running task, but the scheduler stops listing it when its client or its worker has gone."""
    with suppress(KeyError, OSError):  # The scheduler no longer knows the worker, or is gone itself.
        while key in (await client.processing([address]))[address]:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
