"""One of the simulator's own models (the user, the drafter or the judge), called through langchain-openai."""

import json
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass

import httpx2
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langsmith import tracing_context

from attrition.core import secrets
from attrition.core.records import Json, Reply
from attrition.models.endpoints import Endpoint
from attrition.models.providers.langchain_forms import langchain_messages
from attrition.models.targets.base import Request
from attrition.models.targets.openai_compatible import OpenAICompatible


@dataclass
class _Call:
    request: Request
    reply: Reply | None = None
    failure: Exception | None = None


# One client serves many calls at once, and its transport must know which of them a request belongs to.
_current_call: ContextVar[_Call] = ContextVar("current_call")


class SimulatorModel(OpenAICompatible):
    """`ChatOpenAI` writes the request and gives the answer. It reaches the network through our own transport.

    Left to itself, it would add headers and keys from the environment, follow redirects, and lose what only other
    providers send: errors inside a 200, their own finish reasons, and costs.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        self._chat = ChatOpenAI(
            model=endpoint.name,
            base_url=secrets.public_url(self._base_url),
            api_key=_added_by_the_transport,
            use_responses_api=self._responses_api,
            # As arguments, `temperature` would be dropped for some models, and `max_tokens` renamed for all.
            extra_body=self._fields,
            temperature=None,
            max_retries=0,
            http_async_client=httpx2.AsyncClient(transport=_HttpxTransport(self._exchange), trust_env=False),
            openai_proxy=None,
            cache=False,
            disable_streaming=True,
        )

    async def _complete(self, request: Request, output_format: dict[str, Json] | None) -> Reply:
        call = _Call(request)
        token = _current_call.set(call)
        try:
            # LangSmith would get every request from anyone who has tracing on for their own application.
            with tracing_context(enabled=False):
                message = await self._invoke(request, output_format)
        except Exception as error:  # OpenAI's client reports whatever a transport raises as a failure to connect.
            raise call.failure or error from None
        finally:
            _current_call.reset(token)
        assert call.reply
        return call.reply.model_copy(update={"text": str(message.text)})

    async def _invoke(self, request: Request, output_format: dict[str, Json] | None) -> AIMessage:
        messages = langchain_messages(request.messages)
        if output_format is None:
            return await self._chat.ainvoke(messages)
        function = {"name": output_format["name"], "parameters": deepcopy(output_format["schema"])}
        structured = self._chat.with_structured_output(function, strict=output_format["strict"], include_raw=True)
        result = await structured.ainvoke(messages)
        # LangChain's parser completes JSON that was cut off. The judge and the drafter must see that it was.
        assert isinstance(result, dict)
        raw: AIMessage = result["raw"]
        return raw

    async def _exchange(self, body: dict[str, Json]) -> dict[str, Json]:
        """Send ChatOpenAI's request, and give the response in OpenAI's own form, which is the only one it reads."""
        call = _current_call.get()
        try:
            reply = call.reply = await self._post(body, call.request)
        except Exception as failure:
            call.failure = failure
            raise
        # For GPT-4 and older, ChatOpenAI asks for structured output as a call to a function.
        text = reply.tool_calls[0].arguments if reply.tool_calls and "tool_choice" in body else reply.text
        return _responses_body(text) if self._responses_api else _chat_body(text)


class _HttpxTransport(httpx2.AsyncBaseTransport):
    """Only the body is passed on. The address and the headers are the endpoint's own."""

    def __init__(self, exchange: Callable[[dict[str, Json]], Awaitable[dict[str, Json]]]) -> None:
        self._exchange = exchange

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return httpx2.Response(200, json=await self._exchange(json.loads(await request.aread())))


async def _added_by_the_transport() -> str:
    """LangChain never holds the key, so no callback or log can show it. Given none, it would read OPENAI_API_KEY."""
    return "added-by-the-transport"


def _chat_body(text: str) -> dict[str, Json]:
    return {"choices": [{"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": text}}]}


def _responses_body(text: str) -> dict[str, Json]:
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"status": "completed", "output": [{"type": "message", "role": "assistant", "content": content}]}
