"""The reply of an HTTP service: by its protocol where that is known, and else by the paths that the user gives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from attrition.core.records import Reply
from attrition.models.endpoints import Http
from attrition.models.failures import BadRequest, TargetCrashed, Temporary
from attrition.models.providers import paths, streams
from attrition.models.providers.errors import raise_error_in
from attrition.models.providers.protocols import langgraph_server, vercel
from attrition.models.providers.protocols.base import Events, Protocol
from attrition.models.providers.protocols.dify import DIFY
from attrition.models.providers.protocols.model_apis import GEMINI, RESPONSES
from attrition.models.providers.replies import clean, without_secrets

_PROTOCOLS = (langgraph_server.LANGGRAPH, vercel.VERCEL, DIFY, GEMINI, RESPONSES)
_FRAMED = re.compile(r"\s*(?:data|event|id|retry): ?.*(?:\n\n|\r\n\r\n)\Z", re.DOTALL)


@dataclass(frozen=True)
class ServiceResponse:
    reply: Reply
    conversation_id: str | int | None = None
    """The id under which the service keeps this conversation, if it gave one."""
    from_dify: bool = False


def service_response(http: Http, text: str, headers: Mapping[str, str]) -> ServiceResponse:
    body = streams.parsed(text)
    streamed = body is streams.NOT_JSON
    if not paths.names_in(http.reply_path) and _is_plain_text(text, headers):
        if not text.strip():  # A stream of plain text has no other way to report an error.
            raise Temporary("HTTP 200: an empty body")
        if http.reply_path:
            return ServiceResponse(without_secrets(Reply(text=text, hides_calls=True)))
        if streamed:
            raise BadRequest(f"it sent plain text. If that is the reply, set http.reply_path to $: {clean(text)[:200]}")
    if vercel.is_data_stream(text, headers):
        events = vercel.data_stream_events(text)
    else:
        events = streams.events_in(text) if streamed else [streams.StreamEvent(text, body)]
    protocol = next((each for each in _PROTOCOLS if each.recognises(events, headers)), None)
    if protocol:
        reply = _reply_by_protocol(protocol, http, events, streamed=streamed)
    else:
        _raise_error(http, events, headers, streamed=streamed)
        reply = _reply_by_paths(http, events, streamed=streamed)
    if reply.hides_calls or not protocol:
        reply = reply.model_copy(update={"hides_calls": not (http.actions_path or http.tool_calls_path)})
    return ServiceResponse(without_secrets(reply), _conversation_id(http, events), protocol is DIFY)


def _is_plain_text(text: str, headers: Mapping[str, str]) -> bool:
    """By its content type, since a reply may itself be JSON."""
    if vercel.is_data_stream(text, headers):
        return False
    content_type = headers.get("content-type", "text/plain").partition(";")[0].strip().lower()
    if content_type == "text/event-stream":
        return not streams.SSE_START.match(text)
    return content_type in ("text/plain", "text/markdown") and not _FRAMED.match(text)


def _reply_by_protocol(protocol: Protocol, http: Http, events: Events, *, streamed: bool) -> Reply:
    try:
        reply = protocol.read(events)
    except (ValueError, LookupError, TypeError, AttributeError, NotImplementedError) as error:
        cause = clean(f"{type(error).__name__}: {error}").partition("\n")[0][:200]
        raise BadRequest(f"its response does not follow its own protocol ({cause})") from None
    if protocol is langgraph_server.LANGGRAPH:
        events = langgraph_server.without_earlier_states(events)
    if reply is None:
        return _reply_by_paths(http, events, streamed=streamed)
    if reply.tool_calls and not http.tool_calls_path:
        names = clean(", ".join(call.name for call in reply.tool_calls))[:200]
        raise TargetCrashed(f"the service stopped, and waits for its client to run or approve a call to {names}")
    if _asks_for_other_text(protocol, http):
        reply = reply.model_copy(update={"text": _reply_by_paths(http, events, streamed=streamed).text})
    return reply if reply.actions else paths.with_actions_at_path(reply, http, events)


def _asks_for_other_text(protocol: Protocol, http: Http) -> bool:
    """Such as a field of a LangGraph state beside `messages`, or an event that the app defines."""
    names = paths.names_in(http.reply_path)
    if names and set(names).isdisjoint(protocol.text_fields):
        return True
    return bool(http.reply_path and http.reply_event and not http.reply_event.startswith(protocol.text_events))


def _reply_by_paths(http: Http, events: Events, *, streamed: bool) -> Reply:
    if http.reply_path is None:
        shown = clean(" ".join(event.text for event in events))[:200]
        raise BadRequest(f"set http.reply_path to where the text is in {shown}")
    return paths.reply_at_paths(http, events, streamed=streamed)


def _raise_error(http: Http, events: Events, headers: Mapping[str, str], *, streamed: bool) -> None:
    if streamed:
        streams.raise_error_among(events)
        return
    body = events[0].data
    content = http.reply_path and paths.at(body, http.reply_path)
    # A service may send an `error` of its own beside a whole answer. One inside a choice means a broken answer.
    if content and content is not paths.MISSING:
        body = {"choices": paths.at(body, "choices"), "usage": paths.at(body, "usage")}
    raise_error_in(body, headers)


def _conversation_id(http: Http, events: Events) -> str | int | None:
    found = (paths.at(event.data, http.conversation_id_path) for event in events)
    return next((each for each in found if isinstance(each, str | int) and each != ""), None)
