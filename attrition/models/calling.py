"""The one layer that times, retries and gives up."""

import asyncio
import contextlib
import contextvars
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import SystemRandom

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from attrition.core import secrets
from attrition.core.errors import crash_report
from attrition.core.records import Reply, Role, Usage
from attrition.models.endpoints import Endpoint, Price
from attrition.models.failures import (
    BadRequest,
    Denied,
    EndpointDown,
    MalformedCall,
    Misconfigured,
    Paused,
    Rejected,
    SchemaRefused,
    TargetCrashed,
    Temporary,
    ThreadLost,
    TooLarge,
    Unreachable,
)
from attrition.models.inner_prompts import InnerCalls, PromptWatch
from attrition.models.prices import ListPrice, cost_of, price_of
from attrition.models.providers.client_errors import failure_behind
from attrition.models.providers.requests import without_system_role
from attrition.models.targets.base import Request, Target
from attrition.models.targets.in_process import as_reply
from attrition.models.window import WindowTests

DEFAULT_TIMEOUT = 180.0
LOCAL_TIMEOUT = 900.0
FIRST_WAIT = 0.25
LONGEST_WAIT = 8.0
LONGEST_RETRY_AFTER = 120.0
DEAD_AFTER = 30.0
PROBE_TIMEOUT = 15.0
_TRIES_TO_CONNECT = 4
_MOST_DENIALS_IN_A_ROW = 20
_UNDERSTOOD = (Temporary, Rejected, Paused, BadRequest, Misconfigured, MalformedCall, SchemaRefused, TooLarge)
_IF_TEMPORARY = retry_if_exception_type(Temporary)
OnWaste = Callable[[Usage], Awaitable[None]]
_jitter = SystemRandom()  # It decides only when a retry is sent, never what is sent.


@dataclass
class Caller:
    role: Role
    endpoint: Endpoint
    target: Target
    admit: Callable[[Role, int], Awaitable[None]]
    """Waits for the rate limit, and raises when the budget is spent."""
    answered_before: bool = False
    """Whether this endpoint has worked in an earlier stretch of the run."""
    slots: contextlib.AbstractAsyncContextManager[object] = field(default_factory=contextlib.nullcontext)
    successes: int = 0
    window: WindowTests = field(default_factory=WindowTests)
    _denials_in_a_row: int = 0
    _takes_schema: bool = True
    _has_timed_out: bool = False
    _prompts: PromptWatch = field(default_factory=PromptWatch)
    _probe: asyncio.Task[bool] | None = None

    @property
    def keeps_history(self) -> bool:
        return self.target.keeps_history if self.endpoint.keeps_history is None else self.endpoint.keeps_history

    @property
    def can_rewind(self) -> bool:
        declared = self.target.can_rewind if self.endpoint.can_rewind is None else self.endpoint.can_rewind
        return declared or not self.keeps_history

    async def call(self, request: Request, on_waste: OnWaste | None = None) -> Reply:
        """`on_waste` is told of each try that gave no usable reply, and what it cost."""
        if self.endpoint.fold_system_prompt:
            seen = len(without_system_role(request.messages[: request.seen]))
            request = replace(request, messages=without_system_role(request.messages), seen=seen)
        try:
            if request.schema is None:
                return await self._with_retries(request, on_waste)
            if self._takes_schema:
                with contextlib.suppress(SchemaRefused):
                    return await self._with_retries(request, on_waste)
            reply = await self._with_retries(replace(request, schema=None), on_waste)
            self._takes_schema = False
            return reply
        except (BadRequest, Misconfigured, EndpointDown, TooLarge) as failure:
            raise self._consequence_of(failure, request) from None

    async def _with_retries(self, request: Request, on_waste: OnWaste | None) -> Reply:
        successes, quiet_since = self.successes, time.monotonic()

        async def after_failure(state: RetryCallState) -> None:
            nonlocal successes, quiet_since
            failure = _failure_in(state)
            assert isinstance(failure, Temporary)
            if self.keeps_history and failure.delivered:
                raise ThreadLost(self._named(failure)) from None
            if successes != self.successes:
                successes, quiet_since = self.successes, time.monotonic()
            self._give_up_if_hopeless(failure, state.attempt_number, time.monotonic() - quiet_since)

        retrying = AsyncRetrying(retry=_IF_TEMPORARY, after=after_failure, wait=wait_to_retry)
        return await retrying(self._try, request, on_waste)

    def _consequence_of(self, failure: Exception, request: Request) -> Exception:
        """Whether a refusal stops the run, or only its session."""
        said = self._named(f"{failure}{self._cure_for(failure, request)}")
        if isinstance(failure, EndpointDown):
            return EndpointDown(said)
        if isinstance(failure, Denied) and self._has_worked:
            self._denials_in_a_row += 1
            if self._denials_in_a_row >= _MOST_DENIALS_IN_A_ROW:
                return EndpointDown(f"{said}; {self._denials_in_a_row} requests in a row were refused")
            return Paused(self._named(f"it has answered others, but refused this request ({failure.detail})"))
        only_this_request = isinstance(failure, TooLarge) or (isinstance(failure, BadRequest) and self._has_worked)
        return (Paused if only_this_request else Misconfigured)(said)

    @property
    def answers_now(self) -> bool:
        """Whether any call has been answered in this stretch of the run."""
        return self.successes > 0

    @property
    def _has_worked(self) -> bool:
        return self.answered_before or self.answers_now

    def _give_up_if_hopeless(self, failure: Temporary, tries: int, quiet_for: float) -> None:
        cause = f"{failure}, after {tries} {'try' if tries == 1 else 'tries'}"
        used_up = tries > self.endpoint.retries
        if isinstance(failure, Unreachable) and not self._has_worked and (used_up or tries >= _TRIES_TO_CONNECT):
            raise Misconfigured(f"{cause}. Is the URL right, and is the server running?")
        if (failure.wait or 0) > LONGEST_RETRY_AFTER:
            raise EndpointDown(f"{cause}; it asks for a pause of {failure.wait:.0f} s")
        # A server that names its pause is alive, so it gets a few of them.
        if (quiet_for > DEAD_AFTER and tries >= (3 if failure.wait else 2)) or (used_up and not self.answers_now):
            raise EndpointDown(cause)
        if used_up:
            raise Paused(self._named(cause))

    async def _try(self, request: Request, on_waste: OnWaste | None) -> Reply:
        timeout = self.endpoint.timeout or (LOCAL_TIMEOUT if self.endpoint.scheme == "local" else DEFAULT_TIMEOUT)
        async with self.slots:
            await self.admit(self.role, request.session)
            try:
                reply = await self._timed(request, timeout)
            except MalformedCall as failure:
                reply = failure.reply
                if not request.tools:  # The tool was the target's own, so we have no call to answer.
                    reply = reply.model_copy(update={"tool_calls": (), "actions": reply.tool_calls})
            except Rejected as rejection:
                rejection.usage = rejection.usage and self._priced(rejection.usage)
                raise
            except Exception as failure:
                # The endpoint saw it, so it counts as a call.
                if on_waste and not isinstance(failure, Unreachable):
                    billed = failure.usage if isinstance(failure, Temporary) else None
                    await on_waste(self._priced(billed) if billed else Usage(input_tokens=0, output_tokens=0))
                raise
        self.successes += 1
        self._denials_in_a_row = 0
        if reply.usage and self._price:
            return reply.model_copy(update={"usage": self._priced(reply.usage)})
        return reply

    async def _timed(self, request: Request, timeout: float) -> Reply:
        is_an_app = self.role == "assistant" and self.endpoint.scheme in ("python", "object")
        inner_calls = InnerCalls()
        try:
            async with asyncio.timeout(timeout) as clock:
                reply = await self._watched(request, inner_calls.context() if is_an_app else contextvars.Context())
            if len(reply.text if isinstance(reply, Reply) else str(reply)) > TooLarge.LIMIT:
                raise TooLarge
            reply = as_reply(reply)
            if request.tools and reply.hides_calls and is_an_app:  # It can ask for those tools in any reply.
                reply = reply.model_copy(update={"hides_calls": False})
            return self._prompts.marked(request, inner_calls.added_to(reply), inner_calls) if is_an_app else reply
        except _UNDERSTOOD:
            raise
        except Exception as error:
            if clock.expired():
                raise self._timed_out(timeout) from None
            crash = TargetCrashed(self._named(f"it raised {secrets.redact(crash_report(error))[:300]}"))
            raise failure_behind(error) or crash from error

    def _timed_out(self, timeout: float) -> Temporary:
        failure = Temporary(f"no reply within {timeout:g} s (the `timeout` setting)")
        if not self._has_timed_out and self.endpoint.retries:
            self._has_timed_out = True
            logging.getLogger("attrition").warning(
                f"Waiting for the {self._named(failure)}. It is being tried again; Ctrl-C stops and saves the run."
            )
        return failure

    async def _watched(self, request: Request, context: contextvars.Context) -> Reply | str:
        """A long reply and a hung server look alike, so a silent endpoint is asked whether it is there at all."""
        # In this graph's context, a LangGraph app under test would take itself for a subgraph.
        reply = asyncio.create_task(self._reply(request), context=context)
        if self.endpoint.timeout or self.endpoint.scheme != "openai":
            return await reply
        successes = self.successes
        try:
            await asyncio.wait([reply], timeout=DEAD_AFTER)
            hung = not reply.done() and successes == self.successes and not await self._is_there()
            if hung and not reply.done() and successes == self.successes:
                raise EndpointDown("it answers nothing, not even a request for its models; --timeout waits longer")
            return await reply
        finally:
            reply.cancel()

    async def _reply(self, request: Request) -> Reply | str:
        try:
            return await self.target.reply(request)
        except SystemExit as error:  # It would end the whole process with the target's code, which may be 0.
            raise RuntimeError(repr(error)) from None

    async def _is_there(self) -> bool:
        if (lists_models := getattr(self.target, "lists_models", None)) is None:
            return True
        if self._probe is None or self._probe.done():
            self._probe = asyncio.create_task(lists_models(PROBE_TIMEOUT))
        return await asyncio.shield(self._probe)

    @cached_property
    def _price(self) -> Price | ListPrice | None:
        return price_of(self.endpoint)

    def _priced(self, usage: Usage) -> Usage:
        return usage.model_copy(update={"cost": cost_of(usage, self._price)})

    def _named(self, failure: object) -> str:
        endpoint = self.endpoint
        where = f" at {secrets.public_url(endpoint.base_url or '')}" if endpoint.scheme == "openai" else ""
        return secrets.redact(f"{self.role} model {endpoint.name}{where}: {failure}")

    def _cure_for(self, failure: Exception, request: Request) -> str:
        cure = failure.cure if isinstance(failure, BadRequest | Misconfigured) else None
        if cure == "api_key_env" and self.endpoint.scheme == "openai":
            variable, flag = self.endpoint.api_key_env, "" if self.role == "assistant" else f"{self.role}-"
            if not variable:
                return f". None was sent: set a variable and name it with --{flag}api-key-env"
            source = "It came from" if secrets.from_environment(variable) else "None was sent: set"
            return f". {source} {variable}, or name another with --{flag}api-key-env"
        if cure == "api" and self.endpoint.scheme == "openai" and self.endpoint.api == "chat":
            flag = "give --api responses, or " if self.role == "assistant" else ""
            return f". To use the Responses API, {flag}set {self.role}.api: responses in the scenario"
        if cure == "max_tokens_field":
            return f". A scenario's {self.role}.max_tokens_field says which spelling is sent"
        if cure == "fold_system_prompt" and any(message.role == "system" for message in request.messages):
            return f". If the model has no system role, set {self.role}.fold_system_prompt: true in the scenario"
        return ""


def _failure_in(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def wait_to_retry(state: RetryCallState) -> float:
    """Our own pause, on top of any that the server asks for."""
    failure = _failure_in(state)
    return backoff(state.attempt_number) + (failure.wait or 0 if isinstance(failure, Temporary) else 0)


def backoff(tries: int) -> float:
    return min(LONGEST_WAIT, FIRST_WAIT * 2.0 ** min(tries - 1, 16)) * _jitter.uniform(0.5, 1)
