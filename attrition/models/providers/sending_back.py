"""What providers want to see again in the history: signed reasoning around tool calls, and the phases of messages."""

from collections.abc import Mapping, Sequence

from attrition.core.records import Json, Message, SendBack

# DeepSeek and Kimi; OpenRouter; Claude behind LiteLLM; Gemini.
_MESSAGE_FIELDS = ("reasoning_content", "reasoning_details", "thinking_blocks", "extra_content")
_CALL_FIELDS = ("extra_content", "provider_specific_fields")


def phase_of(block: Json) -> Json:
    """LangChain keeps it in one of two places."""
    return block.get("phase") or (block.get("extras") or {}).get("phase") if isinstance(block, dict) else None


def from_chat(message: Mapping[str, Json]) -> SendBack | None:
    def among(fields: Mapping[str, Json], names: Sequence[str]) -> dict[str, Json]:
        return {name: fields[name] for name in names if fields.get(name) is not None}

    own = among(message, _MESSAGE_FIELDS)
    calls = [among(call, _CALL_FIELDS) for call in message.get("tool_calls") or ()]
    return SendBack(form="chat", parts={"message": own, "calls": calls}) if own or any(calls) else None


def from_responses(items: Sequence[Json]) -> SendBack | None:
    """All the items or none, since a reasoning item is refused without the one that followed it."""
    wanted = any(item["type"] == "reasoning" or phase_of(item) for item in items)
    return SendBack(form="responses", parts=list(items)) if wanted else None


def blank_reply(history: Sequence[Message]) -> Message:
    """To close a turn that the assistant never answered. DeepSeek wants its reasoning field on this one too."""
    last = next((each.send_back for each in reversed(history) if each.role == "assistant"), None)
    if not (last and last.form == "chat" and "reasoning_content" in last.parts["message"]):
        return Message(role="assistant")
    return Message(role="assistant", send_back=from_chat({"reasoning_content": ""}))


def without_reasoning(kept: SendBack) -> SendBack | None:
    """Where no tools are offered, only phases go back. No provider needs the reasoning then, and some refuse it."""
    if kept.form == "responses":
        said = [
            {"role": "assistant", "content": text, **({"phase": phase_of(item)} if phase_of(item) else {})}
            for item in kept.parts
            if item["type"] == "message"
            and (text := "".join(part.get("text") or part.get("refusal") or "" for part in item.get("content") or ()))
        ]
        return SendBack(form=kept.form, parts=said) if any(map(phase_of, said)) else None
    if kept.form == "langchain":
        # LangChain joins the blocks that share an id into one message, and an id asks for its reasoning item.
        blocks = [
            {"type": "text", "text": block["text"], "phase": phase_of(block)}
            for block in kept.parts["content"]
            if phase_of(block) and block.get("text")
        ]
        return SendBack(form=kept.form, parts={"content": blocks}) if blocks else None
    # These are an app's own calls and results, which it needs whatever we offer.
    return kept if kept.form in ("vercel", "function", "langgraph") else None
