"""From model calls to conversations. Each request repeats the history, and each reply must be checked once."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice
from typing import NamedTuple

from attrition.constraints.reading import answer_of
from attrition.models.providers.dialects.fields import decoded
from attrition.models.providers.dialects.messages import Said, Unchecked
from attrition.scenarios.logs.calls import Call
from attrition.scenarios.logs.helper_calls import AMBIGUOUS, sort_out
from attrition.scenarios.logs.rows import order_of
from attrition.scenarios.logs.spool import Spool

_CANDIDATES = 20
"""How many conversations that end on the same reply are compared with a shortened history."""
_NO_MESSAGES = "this model call was logged without its messages. Have the tracer capture their content"


class _Mark(NamedTuple):
    """What stays the same when a message is sent again, perhaps in another dialect."""

    kind: str
    text: str


def _marks(said: Said) -> list[_Mark]:
    if said.calls:
        return [_Mark("call", call.name + json.dumps(decoded(call.arguments), sort_keys=True)) for call in said.calls]
    text = answer_of(said.text).strip() if said.role == "assistant" else said.text.strip()
    return [_Mark(said.role, text)] if said.role in ("user", "assistant") and text and not said.commentary else []


def _all_marks(saids: Sequence[Said]) -> list[_Mark]:
    return [mark for said in saids for mark in _marks(said)]


def _fingerprints(saids: Sequence[Said]) -> list[int]:
    """One for each beginning of the conversation, from the empty one to the whole."""

    def extended(before: int, said: Said) -> int:
        for mark in _marks(said):
            before = hash((before, mark))
        return before

    return list(accumulate(saids, extended, initial=0))


@dataclass
class _Entry:
    """What stays in memory of a call, whose messages are in the spool."""

    place: int
    call: Call
    has_request: bool
    has_reply: bool
    earlier_replies: int


@dataclass(eq=False)
class _Chain:
    conversation: str
    source: str
    links: list[tuple[int, int, list[int]]] = field(default_factory=list)
    """Each call's place in the spool, where its request starts to be new, and which of that is checked elsewhere."""
    prompt: int = 0
    first_request: int = 0


class Calls:
    """Takes the calls of all the files, in any order."""

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._traces: dict[object, list[_Entry]] = {}
        self._prompts: set[int] = set()
        self.traces_with_helpers = self.untraced_helpers = 0

    def add(self, call: Call) -> None:
        replies = sum(said.role == "assistant" for said in call.sent)
        self._prompts.add(hash(call.prompt))
        outline = replace(call, sent=[], received=[])
        entry = _Entry(self._spool.keep(call), outline, bool(call.sent), bool(call.received), replies)
        self._traces.setdefault(call.trace or entry.place, []).append(entry)

    def conversations(self) -> Iterator[tuple[list[Said] | str, str, str]]:
        """Each one's messages, or why it cannot be read; its id; and where it starts."""
        entries = []
        for entry in (entry for trace in self._traces.values() for entry in self._visible(trace)):
            if problem := entry.call.problem or ("" if entry.has_request else _NO_MESSAGES):
                yield problem, entry.call.conversation, entry.call.source
            else:
                entries.append(entry)
        helpers, ambiguous = sort_out(self._loaded(entries)) if len(self._prompts) > 1 else (set(), set())
        self.untraced_helpers = len(helpers)
        unreadable = {each.call.conversation or each.place: each.call for each in entries if each.place in ambiguous}
        for call in unreadable.values():
            yield AMBIGUOUS, call.conversation, call.source
        entries = [
            each
            for each in entries
            if each.place not in helpers and (each.call.conversation or each.place) not in unreadable
        ]
        linker = _Linker(self._spool, entries)
        for entry in _in_order(entries):
            linker.add(entry)
        for chain in sorted(linker.chains, key=lambda chain: min(link[0] for link in chain.links)):
            yield list(self._messages(chain)), chain.conversation, chain.source

    def _loaded(self, entries: list[_Entry]) -> Iterator[tuple[int, Call]]:
        for entry in _in_order(entries):
            yield entry.place, replace(self._spool.load(entry.place), conversation=entry.call.conversation)

    def _visible(self, trace: list[_Entry]) -> list[_Entry]:
        """The calls of a trace that spoke to the user."""
        conversation = next(filter(None, (entry.call.conversation for entry in trace)), "")
        for entry in trace:
            entry.call.conversation = entry.call.conversation or conversation
        to_model = [entry for entry in trace if entry.call.to_model]
        # A call is recorded twice if it is wrapped in another, or if its messages were exported apart from its span.
        filled = [entry.call for entry in to_model if entry.has_request]
        wrappers, spans = {call.parent for call in filled} - {""}, {call.span for call in filled} - {""}
        to_model = [e for e in to_model if e.call.span not in wrappers and (e.has_request or e.call.span not in spans)]
        others = [entry for entry in trace if not entry.call.to_model and (entry.has_request or entry.call.problem)]
        inner = {entry.call.span for entry in others} - {""}
        root = next((entry for entry in others if entry.call.parent not in inner), None)
        if not any(entry.has_request or entry.call.problem for entry in to_model):
            return [root] if root and (root.has_reply or not root.call.parent) else to_model
        return self._without_helpers(to_model, root) if root and len(to_model) > 1 else to_model

    def _without_helpers(self, entries: list[_Entry], root: _Entry) -> list[_Entry]:
        """Where a trace says what the user was told, its routers, guards and title writers can be told apart."""
        told = " ".join(said.text for said in self._spool.load(root.place).received)
        calls: list[Call] = [self._spool.load(entry.place) for entry in entries]
        answering = [call for call in calls if call.received and call.received[-1].text.strip() == told.strip() != ""]
        if not answering:
            return entries
        history = set(_all_marks(answering[-1].sent))
        kept = [
            entry
            for entry, call in zip(entries, calls, strict=True)
            if call is answering[-1] or call.problem or history.intersection(_all_marks(call.received))
        ]
        self.traces_with_helpers += len(kept) < len(entries)
        return kept

    def _messages(self, chain: _Chain) -> Iterator[Said]:
        prompt = ""
        for place, start, repeated in chain.links:
            call: Call = self._spool.load(place)
            for at in repeated:
                call.sent[at].unchecked = Unchecked.REPEATED
            new = call.sent[start:]
            if prompt and call.prompt == prompt:
                new = [said for said in new if (said.role, said.text) != ("system", prompt)]
            elif start and call.prompt:
                yield Said("system", call.prompt)
            prompt = call.prompt or prompt
            yield from (*new, *call.received)


def _in_order(entries: list[_Entry]) -> Iterator[_Entry]:
    """Each call after the one that it follows: by time, or else by the length of its history."""
    order = order_of([entry.call.moment for entry in entries]) or [0] * len(entries)

    def key(at: int) -> tuple[bool, float, int]:
        # A call that failed comes last, so that it does not take the place of its retry.
        entry = entries[at]
        return not entry.has_reply and entry.earlier_replies > 0, order[at], entry.earlier_replies

    return (entries[at] for at in sorted(range(len(entries)), key=key))


class _Linker:
    def __init__(self, spool: Spool, entries: list[_Entry]) -> None:
        self._spool = spool
        self.chains: list[_Chain] = []
        self._ends: dict[object, dict[_Chain, None]] = {}
        """The conversations so far, oldest first, by each thing that a later call may know them by."""
        self._keys: dict[_Chain, list[object]] = {}
        self._checked: set[object] = set()
        self._answered: set[tuple[str, int]] = set()
        for entry in entries:
            if entry.has_reply:
                call: Call = spool.load(entry.place)
                self._answered.add((entry.call.conversation, _fingerprints(call.sent)[-1]))
                self._checked.update(_fingerprints(call.sent + call.received)[len(call.sent) + 1 :])
                if name := entry.call.conversation:
                    self._checked.update((name, hash(mark)) for mark in _all_marks(call.received))

    def add(self, entry: _Entry) -> None:
        call: Call = self._spool.load(entry.place)
        call.conversation = name = entry.call.conversation
        prints = _fingerprints(call.sent + call.received)
        request = prints[len(call.sent)]
        if not call.received and (name, request) in self._answered:
            return
        chain, start = self._followed(call, prints)
        if not chain:
            self.chains.append(chain := _Chain(name, call.source, first_request=request))
        replies = [at for at in range(start, len(call.sent)) if call.sent[at].role == "assistant"]
        repeated = [at for at in replies if self._is_checked(call.sent[at], prints[at + 1], name)]
        self._checked.update(prints[at + 1] for at in replies)
        chain.links.append((entry.place, start, repeated))
        chain.prompt = hash(call.prompt)
        self._index(chain, call, prints[-1])

    def _is_checked(self, said: Said, fingerprint: int, name: str) -> bool:
        return fingerprint in self._checked or any((name, hash(mark)) in self._checked for mark in _marks(said))

    def _index(self, chain: _Chain, call: Call, fingerprint: int) -> None:
        for key in self._keys.pop(chain, ()):
            del self._ends[key][chain]
            if not self._ends[key]:
                del self._ends[key]
        name = call.conversation
        keys: list[object] = [("id", name, chain.prompt)] if name else []
        if marks := _all_marks(call.received):
            keys += [("all", fingerprint), ("all", fingerprint, name), ("last", hash(marks[-1]), name)]
        if call.response_id:
            keys.append(("response", call.response_id))
        self._keys[chain] = keys
        for key in keys:
            self._ends.setdefault(key, {})[chain] = None

    def _latest(self, *key: object) -> Iterator[_Chain]:
        return islice(reversed(self._ends.get(key, {})), _CANDIDATES)

    def _followed(self, call: Call, prints: list[int]) -> tuple[_Chain | None, int]:
        """The conversation that this call goes on with, and where its request starts to be new."""
        name = call.conversation
        ends = [at + 1 for at, said in enumerate(call.sent) if said.role == "assistant"]
        for chain in self._latest("response", call.previous_response_id):
            return chain, 0
        if not ends:
            # Only the new message was logged. The same first request again is a second try, and no second turn.
            for chain in self._latest("id", name, hash(call.prompt)):
                is_second_try = bool(call.trace) and chain.first_request == prints[len(call.sent)]
                return (None if is_second_try else chain), 0
            return None, 0
        for chain in self._latest("all", prints[ends[-1]], name):
            return chain, ends[-1]
        if history := _all_marks(call.sent[: ends[-1]]):
            for chain in self._latest("last", hash(history[-1]), name):
                if name or self._ends_with(chain, history):
                    return chain, ends[-1]
        # Calls may be missing from the log, and some proxies give every call an id of its own.
        for end in reversed(ends):
            for chain in self._latest("all", prints[end], name):
                return chain, end
        for chain in self._latest("all", prints[ends[-1]]):
            if ("id", name, hash(call.prompt)) not in self._ends:
                return chain, ends[-1]
        return None, 0

    def _ends_with(self, chain: _Chain, history: list[_Mark]) -> bool:
        """Apps drop old turns and tool calls from the history, and send the newest question with search results."""
        last: Call = self._spool.load(chain.links[-1][0])
        known = [mark for mark in _all_marks(last.sent + last.received) if mark.kind != "call"]
        spoken = [mark for mark in history if mark.kind != "call"]
        return 0 < len(spoken) <= len(known) and all(
            new == old or (new.kind == old.kind == "user" and new.text in old.text)
            for new, old in zip(reversed(spoken), reversed(known), strict=False)
        )
