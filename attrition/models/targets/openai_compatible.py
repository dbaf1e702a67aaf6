"""A model at an OpenAI-compatible endpoint, through langchain-openai."""

import os
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import cached_property, partial
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from langchain_core.callbacks import AsyncCallbackManager
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langsmith import tracing_context
from pydantic import SecretStr
from pydantic_core import to_json

from attrition.core import secrets
from attrition.core.records import Json, Reply
from attrition.models.endpoints import OPENAI_URL, Endpoint
from attrition.models.failures import BadRequest, Denied, MalformedCall, SchemaRefused, Temporary
from attrition.models.providers import streams
from attrition.models.providers.errors import raise_error_in
from attrition.models.providers.replies import chat_reply, clean, responses_reply
from attrition.models.providers.requests import chat_message, responses_input
from attrition.models.providers.usage import usage_of
from attrition.models.targets.base import Request, Target
from attrition.models.targets.transport import Received, Transport, checked_headers, filled, filled_headers

_OPENAI_HOST = urlsplit(OPENAI_URL).hostname
_ACCOUNT_HEADERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_ABOUT_THE_SCHEMA = re.compile("response_format|schema|grammar|structured output|guided", re.IGNORECASE)


class _VerbatimChat(ChatOpenAI):
    """Sends the body that it is given and hands back the response's text.

    ChatOpenAI would rename or drop settings by model name, lose reasoning fields, and convert the whole history again
    on every call. LangChain callbacks therefore see only the newest message.
    """

    async def _agenerate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: Any = None, **kwargs: Any
    ) -> ChatResult:
        received: Received = await kwargs["send"]()
        asked_pause = {name.lower(): value for name, value in received.headers.items() if "retry" in name.lower()}
        message = AIMessage(received.text, response_metadata={"headers": asked_pause})
        return ChatResult(generations=[ChatGeneration(message=message)])


class OpenAICompatible(Target):
    def __init__(self, endpoint: Endpoint, *, use_proxy: bool = True) -> None:
        self._responses_api = endpoint.api == "responses"
        base_url = secrets.expand(endpoint.base_url or OPENAI_URL)
        self._url = _under(base_url, "responses" if self._responses_api else "chat/completions")
        self._models_url = _under(base_url, "models")
        self._headers = _headers(endpoint, base_url)
        self._fields = _fields(endpoint, urlsplit(base_url).hostname)
        self._extra = filled(endpoint.extra_body, {})
        self._transport = Transport(base_url, use_proxy=use_proxy)
        # Given clients, it builds none of its own, which would take headers and proxies from the environment.
        self._chat = _VerbatimChat(
            model=endpoint.model or "",
            api_key=SecretStr("unused"),
            client=self._transport,
            async_client=self._transport,
            cache=False,
            disable_streaming=True,
        )

    async def reply(self, request: Request) -> Reply:
        structured = self._structured_output(request.schema)
        body = self._fields | self._extra | structured
        if self._responses_api:
            body["input"] = responses_input(request.messages)
            tools = [{"type": "function", "strict": False, **tool["function"]} for tool in request.tools]
        else:
            body["messages"] = list(map(chat_message, request.messages))
            tools = list(map(dict, request.tools))
        if tools:
            body["tools"] = tools
        post = partial(self._transport.post, self._url, self._headers, thread=request.thread_id or request.session)
        try:
            if self._has_listeners:
                # A function, so that callbacks hold no key, and do not copy the history.
                received = await self._through_langchain(request, lambda: post(to_json(body)))
            else:
                received = await post(to_json(body))
            reply = self._parsed(received.text, received.headers)
        except (BadRequest, Denied, MalformedCall, Temporary) as failure:
            if structured and (not isinstance(failure, Temporary) or _ABOUT_THE_SCHEMA.search(str(failure))):
                raise SchemaRefused from None
            raise
        return reply.model_copy(update={"sent": self._fields | structured})

    @cached_property
    def _has_listeners(self) -> bool:
        """Whether LangChain has global callbacks. Without any, going through it would only cost CPU."""
        with tracing_context(enabled=False):
            return bool(AsyncCallbackManager.configure(verbose=self._chat.verbose).handlers)

    async def _through_langchain(self, request: Request, send: Callable[[], Awaitable[Received]]) -> Received:
        with tracing_context(enabled=False):
            response = await self._chat.ainvoke([HumanMessage(request.messages[-1].content)], send=send)
        return Received(str(response.content), response.response_metadata["headers"])

    def _structured_output(self, schema: Mapping[str, Json] | None) -> dict[str, Json]:
        """The fields that ask for it, unless the user has set them."""
        field = "text" if self._responses_api else "response_format"
        if schema is None or field in self._extra:
            return {}
        named = {"name": "reply", "schema": dict(schema), "strict": schema.get("additionalProperties") is False}
        if self._responses_api:
            return {field: {"format": {"type": "json_schema", **named}}}
        return {field: {"type": "json_schema", "json_schema": named}}

    def _parsed(self, text: str, headers: Mapping[str, str]) -> Reply:
        body = streams.parsed(text)
        try:
            if body is streams.NOT_JSON:
                whole = streams.responses_body if self._responses_api else streams.chat_body
                events = streams.events_in(text)
                streams.raise_error_among(events)
                body = whole(events)
            raise_error_in(body, headers)
            return responses_reply(body) if self._responses_api else chat_reply(body)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            usage = usage_of(body.get("usage")) if isinstance(body, dict) else None
            raise Temporary(f"HTTP 200: not a completion: {clean(text)[:40]}", usage=usage) from None

    async def lists_models(self, timeout: float) -> bool:
        """Whether a request for its models gets a response of any kind."""
        return await self._transport.is_there(self._models_url, self._headers, timeout)

    async def aclose(self) -> None:
        await self._transport.aclose()


def _under(base_url: str, path: str) -> str:
    url = urlsplit(base_url)
    return url._replace(path=f"{url.path.rstrip('/')}/{path}", query=urlencode(parse_qsl(url.query))).geturl()


def _headers(endpoint: Endpoint, base_url: str) -> dict[str, str]:
    """The variables of OpenAI's own client go only to the address that they were set for, and yield to a named key."""
    headers: dict[str, str] = {}
    if endpoint.api_key_env:  # An endpoint that is given no key is given nothing else from the environment.
        if urlsplit(base_url).hostname == _OPENAI_HOST:
            headers |= {name: os.environ[source] for name, source in _ACCOUNT_HEADERS.items() if os.getenv(source)}
        if base_url.rstrip("/") == (os.getenv("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/"):
            for name, colon, value in (
                line.partition(":") for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n")
            ):
                if colon:
                    headers[name.strip().lower()] = value.strip()
                    secrets.remember_if_secret(value.strip().rpartition(" ")[2], name)
        if key := secrets.from_environment(endpoint.api_key_env):
            headers["authorization"] = f"Bearer {key}"
    return checked_headers(headers) | filled_headers(endpoint.headers, {})


def _fields(endpoint: Endpoint, host: str | None) -> dict[str, Json]:
    """Only what the user set."""
    fields: dict[str, Json] = {"model": endpoint.model}
    if endpoint.temperature is not None:
        fields["temperature"] = endpoint.temperature
    if endpoint.max_tokens is not None:
        usual = "max_completion_tokens" if host == _OPENAI_HOST else "max_tokens"
        name = "max_output_tokens" if endpoint.api == "responses" else endpoint.max_tokens_field or usual
        fields[name] = endpoint.max_tokens
    return fields | endpoint.extra_body
