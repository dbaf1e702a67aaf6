"""A model at an OpenAI-compatible endpoint, which is sent exactly the fields that the user set."""

import os
import re
from collections.abc import Mapping
from urllib.parse import parse_qsl, urlencode, urlsplit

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
from attrition.models.targets.transport import Transport, checked_headers, filled, filled_headers

_OPENAI_HOST = urlsplit(OPENAI_URL).hostname
_ACCOUNT_HEADERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_ABOUT_THE_SCHEMA = re.compile("response_format|schema|grammar|structured output|guided", re.IGNORECASE)


class OpenAICompatible(Target):
    def __init__(self, endpoint: Endpoint, *, use_proxy: bool = True) -> None:
        self._responses_api = endpoint.api == "responses"
        base_url = self._base_url = secrets.expand(endpoint.base_url or OPENAI_URL)
        self._url = _under(base_url, "responses" if self._responses_api else "chat/completions")
        self._models_url = _under(base_url, "models")
        self._headers = _headers(endpoint, base_url)
        self._fields = _fields(endpoint, urlsplit(base_url).hostname)
        self._extra = filled(endpoint.extra_body, {})
        self._transport = Transport(base_url, use_proxy=use_proxy)

    async def reply(self, request: Request) -> Reply:
        output_format = self._output_format(request.schema)
        try:
            return await self._complete(request, output_format)
        except (BadRequest, Denied, MalformedCall, Temporary) as failure:
            if output_format and (not isinstance(failure, Temporary) or _ABOUT_THE_SCHEMA.search(str(failure))):
                raise SchemaRefused from None
            raise

    def _output_format(self, schema: Mapping[str, Json] | None) -> dict[str, Json] | None:
        """The structured output to ask for. None if there is no schema, or the user has set a format."""
        if schema is None or ("text" if self._responses_api else "response_format") in self._extra:
            return None
        return {"name": "reply", "schema": dict(schema), "strict": schema.get("additionalProperties") is False}

    async def _complete(self, request: Request, output_format: dict[str, Json] | None) -> Reply:
        body = dict(self._fields)
        if self._responses_api:
            if output_format:
                body["text"] = {"format": {"type": "json_schema", **output_format}}
            body["input"] = responses_input(request.messages)
            tools = [{"type": "function", "strict": False, **tool["function"]} for tool in request.tools]
        else:
            if output_format:
                body["response_format"] = {"type": "json_schema", "json_schema": output_format}
            body["messages"] = list(map(chat_message, request.messages))
            tools = list(map(dict, request.tools))
        if tools:
            body["tools"] = tools
        return await self._post(body, request)

    async def _post(self, body: dict[str, Json], request: Request) -> Reply:
        """The variables in `extra_body` are filled in only here, so the settings that the reply records hold no key."""
        content = {name: body[name] for name in self._content_fields(request) if name in body}
        filled_in = to_json(body | self._extra | content)
        received = await self._transport.post(self._url, self._headers, filled_in, request.thread_id or request.session)
        settings = {name: value for name, value in body.items() if name not in content}
        return self._parsed(received.text, received.headers).model_copy(update={"sent": settings})

    def _content_fields(self, request: Request) -> list[str]:
        """The fields of a body that are not settings."""
        conversation = "input" if self._responses_api else "messages"
        return [conversation, "tools"] if request.tools else [conversation]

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
                    secrets.remember_in_header(value.strip(), name.strip())
                    secrets.remember_if_secret(value.strip().rpartition(" ")[2], name)  # Without its "Bearer".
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
