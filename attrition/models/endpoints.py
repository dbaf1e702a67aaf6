"""The settings of one model: the assistant, the simulated user or the judge."""

import re
from typing import Annotated, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import AfterValidator, Field, JsonValue, model_validator

from attrition.core.records import Usage
from attrition.core.secrets import names_variable
from attrition.core.settings import Settings, Text

OPENAI_URL = "https://api.openai.com/v1"
OPENAI_KEY_VARIABLE = "OPENAI_API_KEY"
PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}")
PLACEHOLDERS = ("conversation_id", "message", "messages", "system", "thread_id", "tools", "ui_messages")
_DEPLOYMENT = re.compile(r"(?<=/deployments/)[^/?#]+")
_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|password", re.IGNORECASE)
_SECRET_FIELD = re.compile(r"(api[_-]?key|(access|auth)[_-]?token|secret|password)$", re.IGNORECASE)


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = names_variable(url) or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0)
    except ValueError:
        valid = False
    if not valid:
        raise ValueError("it must start with http:// or https:// and name a host")
    return url


def _variable_name(name: str) -> str:
    if not re.fullmatch(r"([A-Za-z_]\w*)?", name, re.ASCII):
        raise ValueError("give the name of an environment variable, not the key itself")
    return name


def _without_secrets(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if _SECRET_NAME.search(name) and not names_variable(value):
            raise ValueError(f"settings are stored with the run, so take {name} from the environment: ${{VARIABLE}}")
    return headers


def _without_secret_fields(body: dict[str, JsonValue]) -> dict[str, JsonValue]:
    _without_secrets({name: str(value) for name, value in body.items() if _SECRET_FIELD.search(name)})
    return body


Url = Annotated[str, AfterValidator(checked_url)]
Body = Annotated[dict[str, JsonValue], AfterValidator(_without_secret_fields)]


class Price(Settings):
    """For a million tokens, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6


class Http(Settings):
    """Any endpoint that takes JSON, and gives JSON or a stream."""

    url: Url
    body: Body
    """With any of the `PLACEHOLDERS`, each written as {{name}}."""
    reply_path: Text | None = None
    """Where the text is in the response or in each event, such as `choices.0.text`. A known protocol needs none."""
    reply_pieces: Literal["deltas", "cumulative"] | None = None
    """Whether each event adds to the text, or the last one holds all of it."""
    reply_event: Text | None = None
    """The name or type of the events that hold the reply, for a stream in which others have text at that path too."""
    tool_calls_path: str | None = None
    """Where the calls are that the assistant waits for an answer to."""
    actions_path: str | None = None
    """Where the calls are that the assistant made to its own tools."""
    conversation_id_path: Text = "conversation_id"
    """Where the id is that the service made for the conversation, and that {{conversation_id}} sends back."""

    @property
    def sends_history(self) -> bool:
        return self.uses("messages") or self.uses("ui_messages")

    @property
    def is_dify(self) -> bool:
        return urlsplit(self.url).path.rstrip("/").endswith("/chat-messages")

    def uses(self, placeholder: str) -> bool:
        return placeholder in PLACEHOLDER.findall(f"{self.url} {self.body}")

    @model_validator(mode="after")
    def _carries_the_conversation(self) -> Self:
        if unknown := sorted(set(PLACEHOLDER.findall(f"{self.url} {self.body}")).difference(PLACEHOLDERS)):
            raise ValueError(f"unknown placeholder {{{{{unknown[0]}}}}}; choose from {', '.join(PLACEHOLDERS)}")
        has_an_id = self.uses("thread_id") or self.uses("conversation_id") or self.is_dify
        if not (self.sends_history or (self.uses("message") and has_an_id)):
            raise ValueError(
                "the body needs {{messages}}, or else {{message}} with {{thread_id}} or {{conversation_id}}"
            )
        return self


class Endpoint(Settings):
    model: Text | None = None
    base_url: Url | None = None
    api_key_env: Annotated[str, AfterValidator(_variable_name)] | None = None
    headers: Annotated[dict[str, str], AfterValidator(_without_secrets)] = Field(default_factory=dict)
    temperature: float | None = Field(None, ge=0)
    max_tokens: int | None = Field(None, ge=1)
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    """Without it: `max_completion_tokens` at OpenAI's own address, and `max_tokens` elsewhere."""
    extra_body: Body = Field(default_factory=dict)
    api: Literal["chat", "responses"] = "chat"
    timeout: float | None = Field(None, gt=0)
    """Seconds for one try. Without it: 180, or 900 for a local model."""
    retries: int = Field(12, ge=0)
    requests_per_minute: float | None = Field(None, gt=0)
    price: Price | None = None
    http: Http | None = None
    keeps_history: bool | None = None
    can_rewind: bool | None = None
    fold_system_prompt: bool = False
    """Whether the system message is put at the top of the first user message, for a model with no system role."""
    trims_history: bool = False
    """Whether dropping old messages is part of what is tested, and so no reason to end a session."""

    @property
    def given(self) -> bool:
        return bool(self.model or self.http)

    @property
    def scheme(self) -> str:
        """One of openai, local, python, object and http."""
        prefix, colon, _ = (self.model or "").partition(":")
        return "http" if self.http else prefix if colon and prefix in ("local", "python", "object") else "openai"

    @property
    def name(self) -> str:
        if self.model or not self.http:
            return self.model or ""
        url = urlsplit(self.http.url)
        return url.netloc.rpartition("@")[2] or url.path

    def address_for(self, shared_url: str) -> str:
        """This model's address at another model's server. Azure goes by the deployment in it, and ignores `model`."""
        return _DEPLOYMENT.sub(quote(self.name, safe=""), shared_url, count=1)
