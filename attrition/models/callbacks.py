"""Showing model calls to the LangChain callbacks of whoever runs the graph."""

from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables.config import ensure_config, get_async_callback_manager_for_config

from attrition.core.records import Message, Reply
from attrition.models.calling import Caller, OnWaste
from attrition.models.providers.langchain_forms import langchain_messages
from attrition.models.targets.base import Request


class ObservedCaller(Caller):
    async def call(self, request: Request, on_waste: OnWaste | None = None) -> Reply:
        endpoint = self.endpoint
        parameters: dict[str, object] = {
            "model": endpoint.name,
            "temperature": endpoint.temperature,
            "max_tokens": endpoint.max_tokens,
        }
        parameters |= {"tools": list(request.tools) or None, "response_format": request.schema}
        manager = get_async_callback_manager_for_config(ensure_config())
        (run,) = await manager.on_chat_model_start(
            {"name": endpoint.name},
            # Converting the whole history takes longer with every turn, so it is done only for a listener.
            [langchain_messages(request.messages) if manager.handlers else []],
            invocation_params={name: value for name, value in parameters.items() if value is not None},
            name=f"{self.role} model",
        )
        try:
            reply = await super().call(request, on_waste)
        except BaseException as error:
            await run.on_llm_error(error)
            raise
        (message,) = langchain_messages([Message(role="assistant", content=reply.text, tool_calls=reply.tool_calls)])
        if isinstance(message, AIMessage) and (usage := reply.usage):
            tokens_in, tokens_out = usage.input_tokens, usage.output_tokens
            message.usage_metadata = {
                "input_tokens": tokens_in,
                "output_tokens": tokens_out,
                "total_tokens": tokens_in + tokens_out,
            }
        message.response_metadata = {"model_name": endpoint.name, "finish_reason": reply.finish_reason}
        await run.on_llm_end(LLMResult(generations=[[ChatGeneration(message=message)]]))
        return reply
