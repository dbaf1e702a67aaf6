"""Replies, read from the forms that providers send."""

import json
from collections.abc import Mapping, Sequence

from attrition.constraints.reading import answer_of
from attrition.core.records import Json, Message, Reply, SendBack, ToolCall, Usage
from attrition.core.secrets import redact
from attrition.core.text import well_formed
from attrition.models.failures import Temporary
from attrition.models.providers import sending_back
from attrition.models.providers.dialects.fields import fields_of
from attrition.models.providers.dialects.parts import marked_if_failed
from attrition.models.providers.finishing import finish_of, reasons_in
from attrition.models.providers.usage import reported_total, usage_of

_TEXT_BLOCKS = ("text", "output_text", "refusal")
_OUTCOME_FIELDS = ("result", "output", "response", "observation", "error")


def clean(text: object) -> str:
    return redact(_text(text))


def _text(text: object) -> str:
    return well_formed(text) if isinstance(text, str) else ""


def _clean_json(value: Json) -> Json:
    if isinstance(value, dict):
        return {clean(name): _clean_json(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_clean_json, value))
    return clean(value) if isinstance(value, str) else value


def _clean_calls(calls: Sequence[ToolCall]) -> tuple[ToolCall, ...]:
    return tuple(ToolCall(id=clean(call.id), name=clean(call.name), arguments=clean(call.arguments)) for call in calls)


def _clean_step(step: Message) -> Message:
    call_id = step.tool_call_id and clean(step.tool_call_id)
    return Message(
        role=step.role, content=clean(step.content), tool_calls=_clean_calls(step.tool_calls), tool_call_id=call_id
    )


def without_secrets(reply: Reply) -> Reply:
    """The reply as it may be stored. It is marked if that changed anything that will be checked."""
    text, calls, actions = clean(reply.text), _clean_calls(reply.tool_calls), _clean_calls(reply.actions)
    changed = text != reply.text and answer_of(text) != answer_of(_text(reply.text))
    for before, after in zip((*reply.tool_calls, *reply.actions), (*calls, *actions), strict=True):
        changed |= (after.name, after.arguments) != (_text(before.name), _text(before.arguments))
    steps = tuple(map(_clean_step, reply.steps))
    changed |= any(cleaned.content != _text(step.content) for step, cleaned in zip(reply.steps, steps, strict=True))
    kept = reply.send_back
    return reply.model_copy(
        update={
            "text": text,
            "reasoning": clean(reply.reasoning),
            "tool_calls": calls,
            "actions": actions,
            "steps": steps,
            "finish_reason": clean(reply.finish_reason) or None,
            "send_back": kept and kept.model_copy(update={"parts": _clean_json(kept.parts)}),
            "redacted": reply.redacted or changed,
        }
    )


def text_of(content: Json, kinds: Sequence[str] = _TEXT_BLOCKS) -> str:
    """A string, or the text of a list of blocks. Commentary is left out where an answer follows it."""
    if not isinstance(content, list):
        return _text(content)
    blocks = _blocks_of(content, kinds)
    answer = [block for block in blocks if not _is_commentary(block)]
    return "".join(
        _text(block.get("text") or block.get("refusal") or block.get("thinking") or block.get("reasoning"))
        for block in answer or blocks
    )


def words_of(content: Json) -> str:
    """All that a message says, commentary included."""
    commentary = _commentary_in(content) if isinstance(content, list) else []
    return "\n\n".join([*(text_of([block]) for block in commentary), text_of(content)])


def _blocks_of(content: list[Json], kinds: Sequence[str]) -> list[dict[str, Json]]:
    blocks = [block if isinstance(block, dict) else {"text": block} for block in content]
    # Gemini's reasoning is a text part with a mark on it.
    return [block for block in blocks if ("thinking" if is_thought(block) else block.get("type", "text")) in kinds]


def is_thought(part: Json) -> bool:
    return isinstance(part, dict) and part.get("thought") is True


def _is_commentary(block: Json) -> bool:
    return bool(sending_back.phase_of(block) == "commentary")


def _commentary_in(content: list[Json]) -> list[Json]:
    """The blocks that `text_of` leaves out."""
    blocks = _blocks_of(content, _TEXT_BLOCKS)
    return [] if all(map(_is_commentary, blocks)) else list(filter(_is_commentary, blocks))


def tool_calls_of(calls: Json) -> tuple[ToolCall, ...]:
    """From OpenAI's form, LangChain's, or plain {"name", "arguments"}."""
    found = []
    for index, call in enumerate(calls or ()):
        function = call.get("function") or call
        arguments = function.get("arguments", function.get("args")) or {}
        found.append(
            ToolCall(
                id=_text(call.get("call_id") or call.get("id")) or f"call_{index}",
                name=_text(function.get("name")),
                arguments=_text(arguments if isinstance(arguments, str) else json.dumps(arguments, default=str)),
            )
        )
    return tuple(found)


def result_text(result: Json) -> str:
    """What a tool returned: text as it is, and any other value as JSON."""
    if isinstance(result, list) and result and all(_is_text_block(block) for block in result):
        return text_of(result)
    return _text(result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str))


def _is_text_block(block: Json) -> bool:
    return isinstance(block, dict) and block.get("type") == "text" and "text" in block


def with_reported(reply: Reply, actions: Json) -> Reply:
    """With a flat list of calls before its own steps."""
    reply = with_steps(reply, [*_reported_steps(actions), *reply.steps])
    return reply.model_copy(update={"hides_grouping": len(actions or ()) > 1})


def _reported_steps(actions: Json) -> list[Message]:
    """Each call stands alone, followed by its `result`."""
    steps = []
    for action, call in zip(actions or (), tool_calls_of(actions), strict=True):
        steps.append(Message(role="assistant", tool_calls=(call,)))
        if outcome := {name: action[name] for name in _OUTCOME_FIELDS if name in action}:
            result = marked_if_failed(_outcome_text(outcome), fields_of(action))
            steps.append(Message(role="tool", content=result, tool_call_id=call.id))
    return steps


def _outcome_text(outcome: Mapping[str, Json]) -> str:
    """An error keeps its field's name, without which it could be read as a result."""
    given = {name: value for name, value in outcome.items() if value is not None}
    return result_text(given if len(given) > 1 or "error" in given else next(iter(given.values()), None))


def with_steps(reply: Reply, steps: Sequence[Message]) -> Reply:
    """The reply with these steps, and their calls as its `actions`. Reasoning is dropped, as it is from an answer."""
    kept = []
    for step in steps:
        if step.role != "assistant":
            kept.append(step)
        elif (words := answer_of(step.content)) or step.tool_calls:
            kept.append(step.model_copy(update={"content": words}))
    actions = tuple(call for step in kept for call in step.tool_calls)
    return reply.model_copy(update={"steps": tuple(kept), "actions": actions})


def reply_of(message: Mapping[str, Json], finish_reason: Json, usage: Json) -> Reply:
    """From a message in the form of Chat Completions."""
    reasons = reasons_in({"finish_reason": finish_reason})
    return _with_total(read_reply(message, reasons, usage_of(usage), sending_back.from_chat(message)), usage)


def _with_total(reply: Reply, usage: Json) -> Reply:
    total = 0 if reply.usage else reported_total(usage)
    return reply.model_copy(update={"total_tokens": total}) if total else reply


def read_reply(
    message: Mapping[str, Json],
    reasons: list[str],
    usage: Usage | None,
    send_back: SendBack | None,
    *,
    from_model: bool = False,
) -> Reply:
    """`from_model` is for a message that comes straight from a model's API, which says why a whole reply ended."""
    content = message.get("content")
    if isinstance(content, dict) and content.keys() & {"text", "type"}:
        content = [content]
    blocks = content if isinstance(content, list) else []
    refusal = _text(message.get("refusal")) or text_of(blocks, ("refusal",))
    text = text_of(content)
    finish = finish_of(list(map(clean, reasons)), usage, declined=bool(refusal), said=text)
    if not isinstance(content, str | list | None):
        raise TypeError(f"the reply's content is a {type(content).__name__}, not text")
    reasoning = _text(message.get("reasoning_content") or message.get("reasoning"))
    reply = Reply(
        text=text or refusal,
        reasoning=reasoning or text_of(blocks, ("thinking", "reasoning")),
        tool_calls=tool_calls_of(message.get("tool_calls")),
        finish_reason=finish,
        refused=bool(refusal) or "refusal" in reasons,
        usage=usage,
        send_back=send_back,
    )
    commentary = [Message(role="assistant", content=text_of([block])) for block in _commentary_in(blocks)]
    reply = with_reported(with_steps(reply, commentary), message.get("actions"))
    nothing_written = not usage.output_tokens if usage else from_model
    if nothing_written and not (finish or reply.text.strip() or reply.tool_calls or reply.actions):
        raise Temporary("an empty reply, with no finish reason and no output tokens", usage=usage)
    return without_secrets(reply)


def chat_reply(body: Json) -> Reply:
    choice, usage = body["choices"][0], usage_of(body.get("usage"))
    reasons = reasons_in(choice)
    if not choice.get("message"):  # A choice that was filtered or broken off may have none.
        finish_of(list(map(clean, reasons)), usage)
    message = choice["message"]
    reply = read_reply(message, reasons, usage, sending_back.from_chat(message), from_model=True)
    return _with_total(reply, body.get("usage"))


def responses_reply(body: Json) -> Reply:
    reasons, usage = reasons_in(body), usage_of(body.get("usage"))
    if not body.get("output"):
        finish_of(list(map(clean, reasons)), usage)
    items = body["output"]

    def parts(kind: str, field: str) -> list[Json]:
        found = (item for item in items if item["type"] == kind)
        return [part | {"phase": item.get("phase")} for item in found for part in item.get(field) or ()]

    thoughts = [*parts("reasoning", "summary"), *parts("reasoning", "content")]
    message = {
        "content": parts("message", "content"),
        "reasoning": text_of(thoughts, ("summary_text", "reasoning_text")),
        "tool_calls": [item for item in items if item["type"] == "function_call"],
    }
    reasons = ["stop" if reason == "completed" else reason for reason in reasons]
    reply = read_reply(message, reasons, usage, sending_back.from_responses(items), from_model=True)
    steps = _responses_steps(items, with_commentary=bool(reply.steps))
    return _with_total(without_secrets(with_steps(reply, steps)), body.get("usage"))


def _responses_steps(items: Sequence[Json], *, with_commentary: bool) -> list[Message]:
    """Commentary, and the calls that the provider ran itself, such as a search or a call to an MCP server."""
    steps = []
    for item in items:
        if item["type"] == "message" and item.get("phase") == "commentary" and with_commentary:
            steps.append(Message(role="assistant", content=text_of(item.get("content"))))
        elif item["type"].endswith("_call") and item["type"] != "function_call":
            action = {
                "id": item.get("id"),
                "name": item.get("name") or item["type"].removesuffix("_call"),
                "arguments": item.get("arguments") or item.get("action"),
            }
            result = item.get("output") or item.get("error") or item.get("results")
            steps += _reported_steps([action | {"result": result} if result else action])
    return steps
