"""Dify's `chat-messages`: chatbots, chatflows and agents, blocking or streamed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from attrition.core.records import Json, Message, Reply
from attrition.models.providers import streams
from attrition.models.providers.protocols.base import Events, Protocol
from attrition.models.providers.replies import result_text, tool_calls_of, with_steps
from attrition.models.providers.steps import turn_reply
from attrition.models.providers.usage import usage_of

_TEXT_EVENTS = ("message", "agent_message")
_EVENTS = (*_TEXT_EVENTS, "agent_thought", "message_replace", "message_end")


def _recognises(events: Events, headers: Mapping[str, str]) -> bool:
    return any(
        chunk.get("event") in _EVENTS and "conversation_id" in chunk and ("answer" in chunk or "task_id" in chunk)
        for chunk in streams.objects_in(events)
    )


@dataclass
class _Round:
    """One call of an agent's model."""

    words: list[str] = field(default_factory=list)
    thought: dict[str, Json] = field(default_factory=dict)
    """Its latest `agent_thought` event, which is sent again as the calls and then their results become known."""

    def messages(self) -> list[Message]:
        # Of several calls to one tool, Dify reports only the last.
        names = dict.fromkeys(filter(None, (self.thought.get("tool") or "").split(";")))
        calls = tool_calls_of(
            [
                {"id": f"{self.thought.get('id')}-{index}", "name": name, "args": self._of_tool("tool_input", name)}
                for index, name in enumerate(names)
            ]
        )
        results = [
            Message(role="tool", content=result_text(self._of_tool("observation", call.name)), tool_call_id=call.id)
            for call in calls
            if self.thought.get("observation")
        ]
        return [Message(role="assistant", content="".join(self.words), tool_calls=calls), *results]

    def _of_tool(self, name: str, tool: str) -> Json:
        """Inputs and results are JSON objects by tool name, written as text."""
        written = self.thought.get(name) or ""
        by_tool = streams.parsed(written) if isinstance(written, str) else written
        return by_tool[tool] if isinstance(by_tool, dict) and tool in by_tool else written


def _rounds_in(chunks: Sequence[dict[str, Json]], text_event: str) -> list[_Round]:
    rounds: list[_Round] = [_Round()]
    calling: dict[str, _Round] = {}
    for chunk in chunks:
        if chunk.get("event") == text_event:
            rounds[-1].words.append(chunk["answer"])
        elif chunk.get("event") == "agent_thought" and chunk.get("tool"):
            if chunk["id"] not in calling:
                calling[chunk["id"]] = rounds[-1]
                rounds.append(_Round())
            calling[chunk["id"]].thought = chunk
    return rounds


def _read(events: Events) -> Reply:
    streams.raise_error_among(events)
    chunks = streams.objects_in(events)
    kinds = {chunk.get("event") for chunk in chunks}
    blocking = len(chunks) == 1 and "metadata" in chunks[0]
    if not blocking and "message_end" not in kinds:
        raise streams.broke_off(events)
    # Some agents close with a `message` that repeats all their `agent_message` events.
    rounds = _rounds_in(chunks, "agent_message" if "agent_message" in kinds else "message")
    reply = turn_reply([message for each in rounds for message in each.messages()])
    if replacements := [chunk["answer"] for chunk in chunks if chunk.get("event") == "message_replace"]:
        # Moderation takes the place of all the words so far.
        steps = [step.model_copy(update={"content": ""}) if step.role == "assistant" else step for step in reply.steps]
        reply = with_steps(Reply(text=replacements[-1]), steps)
    # Only an agent reports its calls. A chatflow's stay inside its nodes.
    usage = usage_of(streams.usage_in(events))
    return reply.model_copy(update={"usage": usage, "hides_calls": "agent_thought" not in kinds})


DIFY = Protocol(_recognises, _read, ("answer",), _TEXT_EVENTS)
