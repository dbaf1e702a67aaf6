"""From endpoint settings to live callers, and closing them again."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from attrition.core import secrets
from attrition.core.errors import InputError
from attrition.core.plugins import load_object
from attrition.core.records import Role
from attrition.models.calling import Caller
from attrition.models.endpoints import OPENAI_KEY_VARIABLE, Endpoint
from attrition.models.targets.base import Target
from attrition.models.targets.http_json import HttpJson
from attrition.models.targets.in_process import as_target
from attrition.models.targets.local import LocalModel, LocalServer, model_id, serve
from attrition.models.targets.openai_compatible import OpenAICompatible


@asynccontextmanager
async def connect(
    endpoints: Mapping[Role, Endpoint], objects: Mapping[Role, object]
) -> AsyncIterator[dict[Role, Target]]:
    """A target for each role. `objects` are Python objects given in place of a model name."""
    async with AsyncExitStack() as stack:
        servers: dict[str, LocalServer] = {}
        targets: dict[Role, Target] = {}
        for role, endpoint in endpoints.items():
            if endpoint.scheme == "local":
                if (model := model_id(endpoint)) not in servers:
                    servers[model] = await stack.enter_async_context(serve(model))
                targets[role] = LocalModel(endpoint, servers[model])
            else:
                targets[role] = as_target(objects[role]) if role in objects else _target(role, endpoint)
            stack.push_async_callback(targets[role].aclose)
            if endpoint.keeps_history is not None and endpoint.scheme in ("python", "object"):
                targets[role].keeps_history = endpoint.keeps_history
        yield targets


def _target(role: Role, endpoint: Endpoint) -> Target:
    variable = endpoint.api_key_env
    if endpoint.scheme == "object":
        raise InputError(
            f"the {role} model was a Python object ({endpoint.name}); name it again with --model or model="
        )
    if endpoint.scheme == "python":
        return as_target(load_object(endpoint.name.removeprefix("python:")))
    if variable and not secrets.from_environment(variable) and variable != OPENAI_KEY_VARIABLE:
        # The name is shown only if it looks like one: people paste the key here by mistake.
        name = variable if variable.isupper() else "that api_key_env names"
        raise InputError(f"the environment variable {name} is not set; it should hold the {role} model's key")
    if endpoint.http:
        return HttpJson(endpoint, endpoint.http)
    if role == "assistant":
        return OpenAICompatible(endpoint)
    # Importing langchain-openai takes a second, which a run without such a model should not wait for.
    from attrition.models.targets.simulator_model import SimulatorModel

    return SimulatorModel(endpoint)


def callers_for(
    endpoints: Mapping[Role, Endpoint],
    targets: Mapping[Role, Target],
    admit: Callable[[Role, int], Awaitable[None]],
    answered_before: Collection[str] = (),
) -> dict[Role, Caller]:
    callers = {role: Caller(role, endpoints[role], targets[role], admit, role in answered_before) for role in targets}
    # A local server answers one request at a time, and waiting in its queue must not count as a time-out.
    one_at_a_time = asyncio.Semaphore(1)
    for caller in callers.values():
        if caller.endpoint.scheme == "local":
            caller.slots = one_at_a_time
    return callers
