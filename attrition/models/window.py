"""Noticing that the context window is full, at a server that answers as if it were not.

A server that drops old messages gives itself away only by its count of prompt tokens. We do not know its tokenizer, so
each stretch of text has a range of tokens, and a count is evidence only outside that range. A server that leaves its
cache out of the count can look the same, so the evidence is put to a test: a prompt as long, which no cache has seen.
Where the counts say nothing, the model is asked for a number from the start of such a prompt.
"""

import json
import math
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from attrition.constraints.reading import answer_of
from attrition.core.records import CURES, Json, Message, Overflow, Reply, Usage
from attrition.models.endpoints import Endpoint
from attrition.models.providers.finishing import CUT, cap_in
from attrition.models.providers.requests import chat_message

_BYTES_A_TOKEN, _BYTES_A_DENSE_TOKEN = 4, 3
_USUAL_MARKUP, _MOST_MARKUP = 4, 10
"""The tokens that a chat template puts around a message."""
_MOST_MARKUP_A_CALL = 30
_MARGIN = 0.93
_SMALLEST_WINDOW = 128
_LONG_PROMPT = 1024
"""Many caches start here. Below it, a cache's counts look like those of a small window that drops half its text."""
_LARGEST_CACHE_BLOCK = 256
"""Caches hold whole blocks of tokens, so the rest of a block is counted again with what is new."""


def cut_by_window(reply: Reply, endpoint: Endpoint, turn: int) -> Overflow | None:
    """A reply that stopped for length, though it had no cap or had not reached it."""
    # A function's request is its own, and may hold a cap that we cannot see.
    if reply.finish_reason != CUT or not (reply.sent or endpoint.http):
        return None
    cap = cap_in({"sent": reply.sent, "body": endpoint.http and endpoint.http.body}) or endpoint.max_tokens
    if cap is None:
        detail = "the reply was cut off, though no cap on its length was set"
    elif reply.usage and _stopped_short(reply.usage, cap):
        detail = f"the reply was cut off after {reply.usage.output_tokens} tokens, short of the cap of {cap}"
    else:
        return None
    return Overflow(kind="cut_by_window", detail=f"{detail}. {CURES['cut_by_window']}", since=turn)


def _stopped_short(usage: Usage, cap: int) -> bool:
    could_fill_a_window = usage.input_tokens + usage.output_tokens >= _SMALLEST_WINDOW
    return could_fill_a_window and 0 < usage.output_tokens < cap - max(2, cap // 50)  # Some leave the last few out.


def model_got_all(endpoint: Endpoint, reply: Reply) -> bool:
    """Whether the whole conversation went to a model's server. What an app leaves out is part of what is tested."""
    is_bare_model = endpoint.scheme in ("openai", "local") and not endpoint.keeps_history
    return (is_bare_model or reply.passed_on_all) and not endpoint.trims_history


def uncached_prompt(
    messages: Sequence[Message], tools: Sequence[Mapping[str, Json]], opening: str = "", ask: str = "Reply with OK."
) -> list[Message]:
    """At least as long as this request, with an opening that no cache has seen.

    The length is all in one early message, so a server that drops what does not fit counts very little.
    """
    copy = json.dumps([*tools, *map(chat_message, messages)], ensure_ascii=False, default=str)
    return [
        Message(role="user", content=opening or uuid.uuid4().hex),
        Message(role="assistant", content=copy),
        Message(role="user", content=ask),
    ]


def is_counted_whole(messages: Sequence[Message], usage: Usage | None) -> bool:
    return _covers(usage, sum(_size_of(each, 0).certain for each in messages))


def _covers(usage: Usage | None, certain: float) -> bool:
    return usage is not None and not usage.summed and usage.input_tokens + usage.cached_tokens >= _MARGIN * certain


@dataclass
class WindowTests:
    """What an endpoint's answers have shown so far. Sizes are in characters."""

    repeats_a_number: bool | None = None
    fits: int = 0
    too_long: float = math.inf


def was_trimmed(messages: Sequence[Message], counted: Usage, test: Usage, short: Usage) -> bool:
    """Whether the server dropped some of one request, going by its count of that request's `uncached_prompt`.

    `short` is the count of a much shorter request, which gives away a server whose counts never change.
    """
    if any(usage.summed or not usage.input_tokens for usage in (counted, test, short)):
        return False
    if counted.input_tokens == test.input_tokens == short.input_tokens:
        return False
    certain = sum(_size_of(message, 0).certain for message in messages)
    return test.input_tokens <= counted.input_tokens or test.input_tokens < _MARGIN * certain


class _Size(NamedTuple):
    """The tokens in some messages."""

    certain: float
    """No tokenizer has fewer."""
    least: float
    """The same, but taking the server's word for the length of its own reply."""
    usual: float
    most: float
    droppable: float
    """The usual size without the system prompt, which servers keep."""


def _size_of(message: Message, written: int) -> _Size:
    """`written` is the server's count of the message when it wrote it, or 0."""
    text = " ".join((message.content, *(call.arguments for call in message.tool_calls)))
    size = len(text.encode())
    certain = min(len(text.split()), len(text) / _BYTES_A_TOKEN)
    # A count far above the text's length includes reasoning that we never saw.
    least = max(certain, min(written, size / _BYTES_A_TOKEN)) if written * 2 <= size else certain
    usual = written if certain <= written <= size / 2 and written else size / _BYTES_A_TOKEN
    most = max(size / _BYTES_A_DENSE_TOKEN, min(written, size)) + _MOST_MARKUP_A_CALL * len(message.tool_calls)
    usual += _USUAL_MARKUP
    return _Size(certain, least, usual, most + _MOST_MARKUP, 0 if message.role == "system" else usual)


class _Call(NamedTuple):
    turn: int
    tokens: int
    growth: int
    added: _Size

    @property
    def fell_short(self) -> bool:
        return self.growth < _MARGIN * self.added.least - 2


@dataclass
class _Counts:
    """A session's prompt counts, under one reading of them."""

    calls: list[_Call] = field(default_factory=list)
    peak: int = 0
    whole: float = 0
    """What the conversation certainly holds."""
    steady: bool = True
    """Each count grew by what was added, so the counts are of our messages and nothing else."""
    plausible: bool = False
    """Some count was large enough for the whole conversation."""
    varied: bool = False
    largest_step: float = 0
    """The most that one call has added, and so the most room that dropping it could leave unused."""
    caches: bool = False
    """Some count was too low for a server that only drops what does not fit."""

    def shows_trimming(self, turn: int, count: int, added: _Size, proof: int) -> bool:
        """Take in a count. `proof` is how many counts must have been steady before a small shortfall is believed."""
        earlier = len(self.calls)
        call = _Call(turn, count, count - self.calls[-1].tokens if earlier else count, added)
        self.calls.append(call)
        self.whole += added.certain
        self.largest_step = max(self.largest_step, added.droppable, call.growth if earlier and self.steady else 0)
        trimmed = False
        if earlier:
            self.varied |= call.growth != 0
            stopped_growing = self.steady and earlier >= proof and call.fell_short
            too_few = self.plausible and count <= self.peak and count < _MARGIN * self.whole
            # Some servers count only what was not in their cache. One that trims keeps all that it has room for.
            room_left = count < _MARGIN * self.peak and added.least < self.peak
            only_the_new = count <= added.most and (room_left or not stopped_growing)
            within_a_block = count <= added.most + _LARGEST_CACHE_BLOCK
            self.caches |= within_a_block and max(count + self.largest_step, _LONG_PROMPT - 1) < self.peak
            cached = only_the_new or (self.caches and within_a_block)
            trimmed = self.varied and (stopped_growing or too_few) and not cached
            self.steady &= not call.fell_short and call.growth <= added.most
        self.plausible |= count >= self.whole
        self.peak = max(self.peak, count)
        return trimmed

    def first_in_doubt(self) -> int:
        """The turn of the first count that fell short, or of those just before it that grew less than was usual."""
        steps = self.calls[1:]
        first = next((index for index, call in enumerate(steps) if call.fell_short), len(steps) - 1)
        rates = [call.growth / call.added.usual for call in steps]
        while first and rates[first - 1] < _MARGIN * min(rates[: first - 1], default=1):
            first -= 1
        return steps[first].turn


class TrimWatch:
    """Follows the calls of one session to one model, with one system prompt and one set of tools."""

    def __init__(self, *, direct: bool, testable: bool = True) -> None:
        """`direct` says that the model is called by us. An app may put more in its prompt, so it takes more proof.

        Where an `uncached_prompt` cannot be sent, any count that a cache would explain is put down to one.
        """
        self._proof = 2 if direct else 4
        # Servers differ on whether the count includes cached tokens.
        self._as_given, self._with_cached = _Counts(caches=not testable), _Counts(caches=not testable)
        self._least = 0.0
        """The fewest tokens that the latest request can have had, if the server had counted it whole."""
        self._fitted_at = 0
        """The latest turn at which a test showed that the conversation fits."""
        self._seen = 0
        self._written: dict[int, int] = {}
        """The output tokens of replies, by their position in the history."""
        self._certain: list[float] = []
        """The fewest tokens of each message that was sent, so that each is read only once."""

    def overflow(self, turn: int, messages: Sequence[Message], reply: Reply) -> Overflow | None:
        """Take in a call. `messages` are those that it sent."""
        usage = reply.usage
        if not (usage and usage.input_tokens and not usage.summed and len(messages) > self._seen):
            return None
        added, peak = self._added(messages), self._as_given.peak
        self._least = max(self._least, peak) + _MARGIN * added.least if peak else usage.input_tokens
        self._written = {len(messages): _answer_tokens(reply, usage)}
        trimmed = self._as_given.shows_trimming(turn, usage.input_tokens, added, self._proof)
        also = self._with_cached.shows_trimming(turn, usage.input_tokens + usage.cached_tokens, added, self._proof)
        if not trimmed or (self._with_cached.steady and not also):
            return None
        detail = (
            f"the server dropped earlier messages: it had counted {peak} prompt tokens, "
            f"and counted {usage.input_tokens} for a longer conversation. {CURES['trimmed']}"
        )
        return Overflow(kind="trimmed", detail=detail, since=max(self._as_given.first_in_doubt(), self._fitted_at + 1))

    def fits(self, turn: int, test: Usage | None) -> bool:
        """Take in the count for an `uncached_prompt`. If the window holds that, a cache made the counts low."""
        if test is None or test.summed or test.input_tokens < self._least:
            return False
        self._as_given.caches = self._with_cached.caches = True
        self._fitted_at = turn
        return True

    def uncounted_beyond(self, messages: Sequence[Message], usage: Usage | None) -> int:
        """How many tokens the model certainly saw, where its count does not cover these messages. Else 0."""
        seen = _LONG_PROMPT  # No server's default window is smaller.
        if usage and self._as_given.varied and not usage.summed:
            seen = min(seen, max(_SMALLEST_WINDOW, usage.input_tokens))
        self._certain += [_size_of(each, 0).certain for each in messages[len(self._certain) :]]
        is_short = sum(len(message.content) for message in messages) < seen * _BYTES_A_TOKEN
        return 0 if is_short or _covers(usage, sum(self._certain)) else seen

    def _added(self, messages: Sequence[Message]) -> _Size:
        new = range(self._seen, len(messages))
        self._seen = len(messages)
        if any(messages[at].send_back and messages[at].tool_calls for at in new):
            # Templates count the reasoning around a tool call for a while, and then leave it out.
            self._as_given.steady = self._with_cached.steady = False
        sizes = [_size_of(messages[at], self._written.get(at, 0)) for at in new]
        return _Size(*map(sum, zip(*sizes, strict=True)))


def _answer_tokens(reply: Reply, usage: Usage) -> int:
    """0 where reasoning of unknown length is among the output tokens."""
    reasoned = reply.reasoning or answer_of(reply.text) != reply.text.strip()
    return 0 if reasoned and not usage.reasoning_tokens else max(0, usage.output_tokens - usage.reasoning_tokens)
