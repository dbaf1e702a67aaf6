"""Logs with a model call in each record: what was sent, and what came back."""

from dataclasses import dataclass, field

from attrition.core.records import Json
from attrition.models.providers.dialects.fields import (
    PROMPT_KEYS,
    Broken,
    Fields,
    as_text,
    decoded,
    fields_of,
    first,
    label,
)
from attrition.models.providers.dialects.messages import (
    ANSWER_KEYS,
    ASKER_KEYS,
    QUESTION_KEYS,
    Said,
    is_message,
    note_ending,
    only,
    read_messages,
    read_prompt,
)

_HISTORY_KEYS = ("messages", "contents", "chat_history", "history")
RESPONSE_KEYS = ("choices", "candidates", "generations")


@dataclass
class Call:
    """A model call, or a step of a trace around such calls."""

    sent: list[Said] = field(default_factory=list)
    received: list[Said] = field(default_factory=list)
    conversation: str = ""
    moment: tuple[Json, Json] = (None, None)
    trace: str = ""
    span: str = ""
    parent: str = ""
    to_model: bool = True
    response_id: str = ""
    previous_response_id: str = ""
    """With the Responses API the server keeps the history, and a request names the response that it follows."""
    problem: str = ""
    source: str = ""

    @property
    def prompt(self) -> str:
        return next((said.text for said in self.sent if said.role == "system" and said.text), "")


def read_model_call(request: Json, response: Json, *, to_model: bool = True) -> Call:
    """A call that cannot be read has a `problem`, which matters only if the call turns out to be needed."""
    call = Call(to_model=to_model)
    try:
        call.sent = _read_request(request)
        call.received = _read_response(response, to_model)
    except Broken as error:
        call.problem = str(error)
    if any(said.text == "redacted-by-litellm" for said in (*call.sent, *call.received)):
        call.problem = "its messages were redacted when it was logged"
    _put_history_in_request(call)
    call.response_id = label(fields_of(_structured(response)), "id")
    call.previous_response_id = label(fields_of(_structured(request)), "previous_response_id")
    return call


def _structured(value: Json) -> Json:
    """JSON text that holds messages is opened. Any other is what someone wrote, and stays text."""
    if (inner := decoded(value)) is value:
        return value
    fields = fields_of(inner)
    holds_messages = _is_messages(inner) or is_message(inner) or not fields.keys().isdisjoint(RESPONSE_KEYS)
    wraps = any(_is_messages(fields.get(key)) for key in (*_HISTORY_KEYS, "input", "output"))
    return inner if holds_messages or wraps else value


def _is_messages(value: Json) -> bool:
    """LangSmith keeps a batch of one list."""
    return isinstance(value, list) and bool(value) and (is_message(value[0]) or _is_messages(value[0]))


def _unbatched(messages: list[Json]) -> list[Json]:
    return messages[0] if len(messages) == 1 and _is_messages(messages[0]) else messages


def _read_request(request: Json) -> list[Said]:
    request = _structured(request)
    if request in (None, "", [], {}):
        return []
    if _is_messages(request):
        return read_messages(_unbatched(request))
    if isinstance(request, str) and request.lstrip().startswith('[{"role"'):
        raise Broken("its messages are JSON text that is cut short or invalid")
    if isinstance(request, list) and len(request) == 1 and isinstance(request[0], str):
        request = request[0]
    if not isinstance(request, dict):
        is_number = isinstance(request, int | float)
        has_parts = isinstance(request, list) and "parts" in fields_of(request[0])
        return read_messages(
            request if has_parts else [{"role": "user", "content": as_text(request) if is_number else request}]
        )
    if is_message(request):
        return read_messages([request])
    fields = fields_of(request)
    prompt = read_prompt(first(fields, PROMPT_KEYS) or first(fields_of(fields.get("config")), PROMPT_KEYS))
    history = _read_request(first(fields, _HISTORY_KEYS))
    if not history or history[-1].role == "assistant":
        history += _read_request(_question_in(fields))
    if not history:
        raise Broken("its input holds no messages")
    return [*prompt, *history]


def _question_in(fields: Fields) -> Json:
    """`body` is a batch request's, and `kwargs` and `args` are those of a traced function."""
    question = only(fields, QUESTION_KEYS, "the user's message")
    others = (*ASKER_KEYS, "prompts", "text", "body", "input_body_json", "kwargs", "args")
    return question or next((fields[key] for key in others if fields.get(key)), None)


def _read_response(response: Json, to_model: bool) -> list[Said]:
    response = _structured(response)
    if response in (None, "", [], {}):
        return []
    if _is_messages(response):
        return read_messages(_unbatched(response))
    fields = fields_of(response)
    if is_message(response) and not fields.get("output"):
        return read_messages([response])
    if not fields:
        is_parts = isinstance(response, list) and all("type" in fields_of(part) for part in response)
        return read_messages([{"role": "assistant", "content": response if is_parts else as_text(response)}])
    if choices := first(fields, RESPONSE_KEYS):
        # An app shows the first choice.
        while isinstance(choices, list) and choices:
            choices = choices[0]
        fields = fields_of(choices) | fields_of(fields_of(choices).get("generation_info"))
        return _ended(_read_choice(fields), fields)
    inner = first(
        fields, ("messages", "message", "body", "output_body_json", *ANSWER_KEYS, "text", "content", "result")
    )
    if inner is not None:
        return _ended(_read_response(inner, to_model), fields)
    if fields.get("error") or fields.get("prompt_feedback"):
        return []
    if not to_model:
        raise Broken("its output holds no reply")
    return [Said("assistant", as_text(response))]  # Structured output, which the tracer has parsed.


def _read_choice(choice: Fields) -> list[Said]:
    message = first(choice, ("message", "content", "text"))
    if not isinstance(message, dict):
        message = {"content": message}
    return read_messages([message if is_message(message) else {"role": "assistant", "content": None, **message}])


def _ended(saids: list[Said], around: Fields) -> list[Said]:
    if last := next((said for said in reversed(saids) if said.role == "assistant"), None):
        note_ending(last, around)
    return saids


def _put_history_in_request(call: Call) -> None:
    """An agent's output can be its whole state, and a request can end on the first words of the reply."""
    if asked := [at for at, said in enumerate(call.received) if said.role == "user"]:
        prompts = [said for said in call.sent if said.role == "system" and said not in call.received]
        call.sent, call.received = [*prompts, *call.received[: asked[-1] + 1]], call.received[asked[-1] + 1 :]
    elif call.sent and call.received and call.sent[-1].role == "assistant" and not call.sent[-1].calls:
        start, reply = call.sent.pop().text, call.received[0]
        if not reply.text.startswith(start):
            reply.text = start + reply.text
