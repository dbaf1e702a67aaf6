"""Any HTTP endpoint that takes JSON, and gives JSON or a stream."""

from pydantic_core import to_json

from attrition.core import secrets
from attrition.core.records import Json, Reply
from attrition.models.endpoints import PLACEHOLDER, Endpoint, Http
from attrition.models.failures import BadRequest, Misconfigured, Temporary, Unreachable
from attrition.models.providers.protocols.vercel import ui_messages
from attrition.models.providers.requests import chat_message
from attrition.models.providers.services import ServiceResponse, service_response
from attrition.models.targets.base import Request, Target
from attrition.models.targets.transport import Transport, filled, filled_headers

_PARTS_HINT = "a route of Vercel's AI SDK 5 or later needs {{ui_messages}} in place of {{messages}}"


class HttpJson(Target):
    def __init__(self, endpoint: Endpoint, http: Http) -> None:
        self._http, self._headers = http, endpoint.headers
        self._key: dict[str, str] = {}
        if endpoint.api_key_env:
            self._key["authorization"] = f"Bearer {secrets.from_environment(endpoint.api_key_env)}"
        # A missing variable is an error now, not at the first call.
        filled(http.body, {})
        filled_headers(endpoint.headers, {})
        self._transport = Transport(secrets.expand(http.url))
        self.keeps_history = not http.sends_history
        if not (http.uses("tools") and http.tool_calls_path):
            self.takes_no_tools = "http has no {{tools}} or no tool_calls_path"
        self._is_dify = http.is_dify
        # Such a route crashes on messages without `parts`, and its error seldom says why.
        self._may_want_parts = http.uses("messages") and http.reply_path is None
        in_headers = PLACEHOLDER.findall(str(endpoint.headers))
        self._sends_id_back = http.uses("conversation_id") or "conversation_id" in in_headers
        self._conversation_ids: dict[str, str | int] = {}
        """The ids that the service has made, by our thread id."""

    async def reply(self, request: Request) -> Reply:
        http, messages = self._http, request.messages
        system = messages[0].content if messages[0].role == "system" else ""
        if system and not (http.uses("system") or http.sends_history):
            raise Misconfigured(
                "there is a system message to send, but http.body has no {{system}} or {{messages}}",
                cure="fold_system_prompt",
            )
        self.check_takes(request.tools)
        history = messages[bool(system and http.uses("system")) :]
        conversation_id = self._conversation_ids.get(request.thread_id)
        values = {
            "message": messages[-1].content,
            "messages": list(map(chat_message, history)) if http.uses("messages") else [],
            "ui_messages": ui_messages(history) if http.uses("ui_messages") else [],
            "system": system,
            "thread_id": request.thread_id,
            "conversation_id": conversation_id,
            "tools": list(request.tools),
        }
        body: dict[str, Json] = filled(http.body, values)
        if self._is_dify and self.keeps_history:  # It takes no id but one that it has made.
            body["conversation_id"] = conversation_id or ""
        try:
            received = await self._transport.post(
                filled(http.url, values),
                self._key | filled_headers(self._headers, values),
                to_json(body),
                thread=request.thread_id or request.session,
            )
        except (BadRequest, Temporary) as error:
            if self._may_want_parts and not isinstance(error, Unreachable):
                error.args = (f"{error} ({_PARTS_HINT})",)
            raise
        self._may_want_parts = False
        response = service_response(http, received.text, received.headers)
        if self.keeps_history or self._sends_id_back:
            self._keep_conversation_id(request.thread_id, response)
        return response.reply

    def _keep_conversation_id(self, thread_id: str, response: ServiceResponse) -> None:
        self._is_dify |= response.from_dify
        earlier, given = self._conversation_ids.get(thread_id), response.conversation_id
        if self._sends_id_back or self._is_dify:
            if earlier is None and given is None:
                path = self._http.conversation_id_path
                raise Misconfigured(f"its response has no id at {path!r}: say where it is in http.conversation_id_path")
        elif earlier is not None and given not in (None, earlier):
            raise Misconfigured(
                "it opened a new conversation for a later message. Put {{conversation_id}} in http.body, "
                "to send back the id that it made"
            )
        if given is not None:
            self._conversation_ids[thread_id] = given

    async def aclose(self) -> None:
        await self._transport.aclose()
