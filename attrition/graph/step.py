"""One node's view of its session, and the changes that it makes."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from random import Random
from typing import TYPE_CHECKING, Protocol, TypeVar

from attrition.constraints.base import Constraint
from attrition.core.errors import PluginError
from attrition.core.records import Json, Message, Reply, Role, Turn
from attrition.core.registry import is_builtin, registered
from attrition.core.seeding import derived_rng
from attrition.core.time_limit import TimeLimit
from attrition.graph.journal import Journal, OnWaste, characters_in, digest
from attrition.graph.state import State
from attrition.models.targets.base import Request
from attrition.trackers.proposals import Proposal
from attrition.worlds.base import World

# Scoring a run loads its kind's script, and must not wait for the model clients.
if TYPE_CHECKING:
    from attrition.graph.threads import Thread
    from attrition.models.calling import Caller


T = TypeVar("T")
_REQUEST_KEPT = 2000


class NotRecorded(Exception):
    """A call was needed, no model is connected, and the record has no reply to it."""


class PlaySettings(Protocol):
    """The settings that the graph itself reads."""

    @property
    def seed(self) -> int: ...
    @property
    def patience(self) -> int: ...
    @property
    def max_turns(self) -> int: ...
    @property
    def system_prompt(self) -> str: ...
    @property
    def replaces_given_prompt(self) -> bool: ...
    @property
    def plugin_timeout(self) -> float: ...
    @property
    def has_judge(self) -> bool: ...


class SessionSetup(Protocol):
    """What a session takes from its script, beside the script's part in each node."""

    @property
    def settings(self) -> PlaySettings: ...
    @property
    def world(self) -> World | None: ...
    @property
    def untrusted(self) -> Mapping[str, str]: ...


def _rules_need_a_thread() -> bool:
    return not all(map(is_builtin, registered(Constraint).values()))


@dataclass(frozen=True)
class LiveSession:
    """What every node of one session shares. Without callers, only recorded replies can be had."""

    script: SessionSetup
    journal: Journal
    callers: Mapping[Role, "Caller"] = field(default_factory=dict)
    thread: "Thread | None" = None
    rules_need_a_thread: bool = field(default_factory=_rules_need_a_thread)
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def settings(self) -> PlaySettings:
        return self.script.settings


class Step:
    def __init__(self, session: LiveSession, state: State, node: str) -> None:
        self.session, self.journal, self.node = session, session.journal, node
        self.state = state
        self.updates: dict[str, Json] = {}
        self._attempt = 0

    def fresh_rng(self, *purpose: object) -> Random:
        return derived_rng(self.session.settings.seed, self.state.session, self.state.turn, *(purpose or (self.node,)))

    @cached_property
    def rng(self) -> Random:
        return self.fresh_rng()

    @property
    def turns(self) -> Sequence[Turn]:
        """The finished turns."""
        return self.journal.turns

    @property
    def messages(self) -> Sequence[Message]:
        return self.journal.messages

    @property
    def turn_messages(self) -> list[Message]:
        return self.journal.messages_of(self.state.turn)

    @property
    def answer(self) -> str:
        return next((message.content for message in reversed(self.turn_messages) if message.role == "assistant"), "")

    @property
    def accepted(self) -> dict[str, Proposal]:
        return {name: proposal for name, proposal in self.state.proposals.items() if name not in self.state.refused}

    @property
    def proposal(self) -> Proposal:
        """The proposal that leads this turn, or an empty one."""
        return next((proposal for proposal in self.accepted.values() if proposal.leads), _NO_PROPOSAL)

    def update(self, **fields: Json) -> None:
        self.updates |= fields
        self.state = self.state.model_copy(update=fields)

    def instruct(self, **fields: Json) -> None:
        self.update(instruction=self.state.instruction.model_copy(update=fields))

    def remember(self, **memory: Json) -> None:
        """Keep JSON for the rest of the session."""
        self.update(memory=self.state.memory | memory)

    def note(self, **data: Json) -> None:
        """Keep JSON in this turn's record."""
        self.update(turn_data=self.state.turn_data | data)

    def flag(self, name: str) -> None:
        if name not in self.state.flags:
            self.update(flags=(*self.state.flags, name))

    async def guarded(self, function: Callable[[], T]) -> T:
        """For work that may enter a plugin's constraint, which must neither hang nor hold up other sessions."""
        if not self.session.rules_need_a_thread:
            return function()
        return await TimeLimit(self.session.settings.plugin_timeout, "a plugin constraint").in_thread(function)

    def next_is_recorded(self, messages: Sequence[Message] | None = None) -> bool:
        asked = None if messages is None else digest(_as_asked(messages))
        return self.journal.has_reply((self.state.turn, self.node, self._attempt), asked)

    async def ask(self, role: Role, messages: Sequence[Message], schema: Mapping[str, Json] | None = None) -> Reply:
        """Ask the judge or the user model."""
        self._attempt += 1
        return await self.ask_as(self._attempt - 1, role, messages, schema)

    async def ask_as(
        self, attempt: int, role: Role, messages: Sequence[Message], schema: Mapping[str, Json] | None = None
    ) -> Reply:
        """`attempt` tells this call from the node's others in the record."""
        state, request = self.state, _as_asked(messages)
        key = (state.turn, self.node, attempt)

        async def live(on_waste: OnWaste) -> Reply:
            if not self.session.callers:
                raise NotRecorded(f"a call to the {role} model")
            if role not in self.session.callers:
                raise PluginError(f"a behaviour needs the {role} model: give --{role}-model")
            asked = Request(messages, session=state.session, turn=state.turn, schema=schema)
            return await self.session.callers[role].call(asked, on_waste)

        def stored() -> Json:
            if role != "judge":
                return {"messages": request}
            # A judge is sent the whole conversation on every turn. The run holds it once, and the request's hash.
            kept = _REQUEST_KEPT + 2 * characters_in(self.turn_messages)
            return {"messages": [each | {"content": _abridged(each["content"], kept)} for each in request]}

        return await self.journal.reply(key, role, digest(request), live, stored, characters_in(messages))


def _abridged(text: str, kept: int) -> str:
    """Its end, which holds what is new in this turn."""
    return text if len(text) <= kept else f"[{len(text) - kept:,} characters left out]{text[-kept:]}"


def _as_asked(messages: Sequence[Message]) -> Json:
    return [{"role": message.role, "content": message.content} for message in messages]


_NO_PROPOSAL = Proposal()
