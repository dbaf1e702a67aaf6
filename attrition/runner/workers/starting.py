"""Starting the workers that a plan asks for."""

import importlib.util
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from attrition.core.errors import InputError
from attrition.graph.script import Script
from attrition.models.calling import DEFAULT_TIMEOUT
from attrition.models.targets.local import model_id, serve
from attrition.runner.workers.job import for_a_cluster, for_this_machine
from attrition.runner.workers.pool import Pool, Site
from attrition.runner.workers.processes import ThisMachine
from attrition.scenarios.plans import Plan
from attrition.scenarios.settings import RunSettings, endpoints_of


def _check(settings: RunSettings) -> None:
    for role, endpoint in endpoints_of(settings).items():
        if endpoint.scheme == "object":
            raise InputError(
                f"the {role} model is a Python object, which other processes cannot use. "
                "Name it as python:MODULE:ATTR, or play without workers."
            )
        if endpoint.scheme == "local" and settings.scheduler:
            raise InputError(
                f"{endpoint.name} would be served on this machine alone, where a cluster cannot reach it. "
                "Serve it at an address that the workers can reach and give that URL, or use --workers."
            )
    if settings.scheduler and not importlib.util.find_spec("distributed"):
        raise InputError("--scheduler needs the `cluster` extra. In the project's folder: pip install '.[cluster]'")


@asynccontextmanager
async def start_workers(plan: Plan, script: Script, run_id: str) -> AsyncIterator[Pool]:
    """By the time it yields, the workers have loaded the code and found their keys."""
    settings = plan.settings
    _check(settings)
    site: Site
    async with AsyncExitStack() as stack:
        if settings.scheduler:
            from attrition.runner.workers.cluster import open_cluster

            job = for_a_cluster(plan, run_id)
            site = await stack.enter_async_context(open_cluster(settings.scheduler))
        else:
            models = dict.fromkeys(model_id(e) for e in endpoints_of(settings).values() if e.scheme == "local")
            servers = {model: await stack.enter_async_context(serve(model)) for model in models}
            job, site = for_this_machine(plan, run_id, servers), ThisMachine(settings.workers)
        most_workers = max(1, min(settings.concurrency, len(script.sessions())))
        timeouts = [endpoint.timeout or DEFAULT_TIMEOUT for endpoint in endpoints_of(settings).values()]
        pool = Pool(site, job, most_workers, longest_call=max([settings.plugin_timeout, *timeouts]))
        stack.push_async_callback(pool.close)
        await pool.wait_until_ready()
        yield pool
