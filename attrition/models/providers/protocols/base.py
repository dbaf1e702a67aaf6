"""What it takes to read one protocol."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from attrition.core.records import Reply
from attrition.models.providers.streams import StreamEvent

Events = Sequence[StreamEvent]
"""A response that is one JSON value counts as one event."""


@dataclass(frozen=True)
class Protocol:
    recognises: Callable[[Events, Mapping[str, str]], bool]
    """From a response's events and headers."""
    read: Callable[[Events], Reply | None]
    """None if the response has nothing in the protocol's own place for a reply."""
    text_fields: tuple[str, ...]
    """The names under which it has its text. A `reply_path` through none of them asks for some other text."""
    text_events: tuple[str, ...] = ("",)
    """How the names of the events with its text begin. Another `reply_event` asks for some other text."""
