"""The parts of a message: text, tool calls, their results and attachments, in any provider's form.

LangChain's converters know only some of these forms, and drop the order of text and calls.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from attrition.constraints.actions import is_error
from attrition.constraints.context import ATTACHMENTS
from attrition.core.records import Json, ToolCall
from attrition.models.providers.dialects.fields import Broken, Fields, as_text, decoded, fields_of, first, label


@dataclass(frozen=True)
class Text:
    text: str
    commentary: bool = False
    """Whether the provider marked it as narration, which comes before the answer."""
    refusal: bool = False


@dataclass(frozen=True)
class Result:
    text: str
    call_id: str = ""
    name: str = ""
    inline: bool = False
    """Whether it is written inside its call, so that the next call may have been made at the same time."""


@dataclass(frozen=True)
class Attachment:
    kind: str


class StepStart:
    """The model was called again."""


class Retry:
    """The app turned its model's answer down, and asked for another. The user saw none of that."""


Part = Text | ToolCall | Result | Attachment | StepStart | Retry

_TEXT = ("text", "input_text", "output_text", "refusal", "user_prompt", "system_prompt", "audio_transcription")
_TEXT_KEYS = ("text", "content", "value", "refusal")
_UNSEEN = (
    *("thinking", "redacted_thinking", "redacted_reasoning", "reasoning", "reasoning_content", "thought_signature"),
    *("source", "source_url", "source_document", "cache_point", "compaction", "compaction_trigger", "item_reference"),
    *("mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "additional_tools"),
    *("tool_approval_request", "tool_approval_response"),
    *("instruction", "instruction_digest", "instruction_baseline", "capability", "state"),
)
"""What the user is not shown, and the assistant did not do."""
_CALL_ENDINGS = ("_call", "tool_use", "executable_code")
_RESULT_ENDINGS = ("_call_output", "_call_result", "_call_response", "tool_result", "tool_return", "function_response")
_RESULT_KEYS = ("content", "output", "result", "response", "server_tool_call_response", "error_text", "error")
_FAILED = frozenset(
    ("error", "failed", "denied", "output-error", "output-denied", "error-text", "error-json", "execution-denied")
)
"""In LangChain and Bedrock; the Responses API; Pydantic AI; and Vercel's AI SDK."""
_CALL_IDS = ("call_id", "tool_call_id", "tool_use_id", "id")
_NAMES = ("name", "tool_name")
# Gemini and Bedrock give a part no type. Its one field says what it is.
_UNTYPED = (
    *("function_call", "function_response", "tool_use", "tool_result", "executable_code", "code_execution_result"),
    *("citations_content", "guard_content", "text", "reasoning_content", "cache_point"),
    *ATTACHMENTS,
    "thought_signature",
)


def read_parts(content: Json) -> Iterator[Part]:
    for part in content if isinstance(content, list) else [] if content is None else [content]:
        if isinstance(part, str):
            yield Text(as_text(part))
        elif isinstance(part, dict):
            yield from _read_part(*_kind_and_fields(fields_of(part)))
        else:
            raise Broken("its content is neither text nor a list of parts")


def is_item(fields: Fields) -> bool:
    """Whether this is a part that stands in the list of messages, as in the Responses API."""
    kind = label(fields, "type")
    has_no_speaker = not fields.get("role") and "from" not in fields
    return has_no_speaker and (kind in _UNSEEN or kind.endswith((*_CALL_ENDINGS, *_RESULT_ENDINGS)))


def _kind_and_fields(fields: Fields) -> tuple[str, Fields]:
    if kind := label(fields, "part_kind", "type", "content_type", "kind"):
        if kind.startswith("tool-") and "state" in fields and "tool_call_id" in fields:
            return "dynamic_tool", {"tool_name": kind.removeprefix("tool-"), **fields}
        return ("state" if kind.startswith("data-") else kind.replace("-", "_")), fields
    if fields.get("thought"):
        return "thinking", fields
    for kind in _UNTYPED:
        if fields.get(kind) is not None:
            return kind, fields_of(fields[kind]) or fields
    if all(value is None for value in fields.values()):
        return "state", fields
    raise Broken("a part of its content has no type and no text")


def _read_part(kind: str, fields: Fields) -> Iterator[Part]:
    if kind in _UNSEEN or kind.endswith("_delta"):
        return
    if kind in _TEXT:
        yield from _read_text(kind, fields)
    elif kind in ("citations_content", "guard_content"):
        yield from read_parts(first(fields, ("content", "text")))
    elif kind == "step_start":
        yield StepStart()
    elif kind in ("dynamic_tool", "tool_invocation", "mcp_call"):
        yield from _call_with_result(fields_of(fields.get("tool_invocation")) or fields)
    elif kind.endswith((*_RESULT_ENDINGS, "code_execution_result")) or (
        kind == "retry_prompt" and label(fields, *_NAMES)
    ):
        text = marked_if_failed(result_text(first(fields, _RESULT_KEYS)), fields, failed=kind == "retry_prompt")
        yield Result(text, label(fields, *_CALL_IDS), label(fields, *_NAMES))
    elif kind in ("retry_prompt", "retry_feedback"):
        yield Retry()
    elif kind.endswith(_CALL_ENDINGS):
        # A hosted tool, such as web_search_call, is named only by its type.
        is_hosted = not kind.endswith(("tool_call", "function_call", "tool_use"))
        yield read_call(fields, kind.removesuffix("_call") if is_hosted else "")
    else:
        name = kind[:40].removeprefix("input_").removesuffix("_url").removesuffix("_asset_pointer")
        if name not in ATTACHMENTS and isinstance(first(fields, _TEXT_KEYS), str):
            raise Broken(f"a part of the unknown type {kind[:40]!r} holds text, which the user may have seen")
        yield Attachment(name)


def _read_text(kind: str, fields: Fields) -> Iterator[Part]:
    text = first(fields, _TEXT_KEYS)
    if isinstance(text, str):
        phase = fields.get("phase") or fields_of(fields.get("extras")).get("phase")  # LangChain has both.
        yield Text(as_text(text), phase == "commentary", kind == "refusal")
    elif isinstance(text, list):
        yield from read_parts(text)
    elif isinstance(value := fields_of(text).get("value"), str):  # The Assistants API
        yield Text(as_text(value))
    else:
        raise Broken("a part of its content has no text")


def _call_with_result(fields: Fields) -> Iterator[Part]:
    yield (call := read_call(fields))
    result = "The call was denied." if fields.get("state") == "output-denied" else first(fields, _RESULT_KEYS)
    if result is not None or fields.get("state") in ("output-available", "result"):
        yield Result(marked_if_failed(result_text(result), fields), call.id, call.name, inline=True)


def read_call(written: Json, default_name: str = "") -> ToolCall:
    """Its id is empty where the form has none."""
    outer = fields_of(written)
    inner = fields_of(decoded(first(outer, ("function", "custom")))) or outer
    if not (name := label(inner, *_NAMES) or default_name):
        raise Broken("a tool call has no name")
    arguments = first(inner, ("arguments", "args", "input", "action", "operation", "code", "queries", "raw_input"))
    return ToolCall(id=label(outer, *_CALL_IDS), name=name, arguments=as_text({} if arguments is None else arguments))


def result_text(content: Json) -> str:
    """A tool may return any JSON, so only the providers' own wrappers are taken off."""
    blocks = content if isinstance(content, list) else [content]
    texts = [_text_in(block) for block in blocks]
    if blocks and None not in texts:
        return "\n".join(filter(None, texts))
    return "" if content is None else as_text(content)


def marked_if_failed(result: str, fields: Fields, *, failed: bool = False) -> str:
    """A stored result is only text, so a flag beside it that says the call failed must become part of it."""
    marks = {label(fields, name) for name in ("status", "state", "outcome")}
    marks.add(label(fields_of(fields.get("output")), "type"))
    failed = failed or bool(marks & _FAILED) or any(fields.get(name) for name in ("is_error", "error", "error_text"))
    return f"Error: {result}" if failed and not is_error(result) else result


def _text_in(block: Json) -> str | None:
    if not isinstance(block, dict):
        return None
    kind = block.get("type")
    if kind in ("image", "image_url", "input_image"):
        return "[image]"
    is_typed = kind in ("text", "input_text", "json", "error-text", "error-json")
    if is_typed or list(block) in (["text"], ["json"]):
        value = first(block, ("text", "json", "value"))
        return None if value is None else as_text(value)
    return None
