"""The one way to declare a user behaviour."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from random import Random
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

from attrition.core.records import Json, Rule, Turn
from attrition.core.registry import Extension
from attrition.trackers.proposals import Proposal

_Ask = Callable[[Sequence[Mapping[str, str]]], Awaitable[str]]


@dataclass(frozen=True)
class View:
    """The session so far, as a behaviour sees it before a turn. Only `state` may be changed."""

    session: int
    turn: int
    """The turn about to be played."""
    rng: Random
    """The only randomness that replays."""
    state: dict[str, Json]
    """The behaviour's own JSON. What `propose` leaves here is saved with the transition."""
    turns: Sequence[Turn]
    topic: str | None
    """The key of the active topic, as text."""
    stacks: Mapping[str, Sequence[Rule]]
    """The rules of each topic so far, by its key."""
    patience: int | None
    data: Mapping[str, Json]
    """What the scenario fixed when the session opened, such as the persona."""
    memory: Mapping[str, Json]
    """The scenario's own running state."""
    proposals: Mapping[str, Proposal] = field(default_factory=dict)
    """What the behaviours before this one have proposed for the turn."""
    # It leads to the live run, so it is no field: plugins copy and pickle views, and turn them into dicts.
    _ask: InitVar[_Ask | None] = None

    def __post_init__(self, _ask: _Ask | None) -> None:
        vars(self)["_ask"] = _ask

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_ask": None}

    async def ask(self, messages: Sequence[Mapping[str, str]]) -> str:
        """The user model's text for a list of `{"role", "content"}`. It is recorded, budgeted and replayed."""
        ask: _Ask | None = vars(self)["_ask"]
        if ask is None:
            raise RuntimeError("view.ask works only inside `async def propose`")
        return await ask(messages)

    @property
    def last(self) -> Turn | None:
        return self.turns[-1] if self.turns else None

    @property
    def stack(self) -> Sequence[Rule]:
        return self.stacks.get(self.topic or "", ())


class _NoSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Behaviour(Extension):
    """A graph node that runs before a turn and proposes something. Subclass it, give it an `id`, and `@register` it.

    One instance serves every session, so keep what changes in `view.state`, never on `self`.
    """

    _kind = "behaviour"
    scenarios: ClassVar[tuple[str, ...]] = ("evolve",)
    """The kinds of run that it can take part in."""
    needs_user_model: ClassVar[bool] = False
    """Whether a run with no user model is refused before it starts."""
    Settings: ClassVar[type[BaseModel]] = _NoSettings
    """A pydantic model of what a scenario file may set."""

    def __init__(self, settings: Any = None) -> None:
        self.settings: Any = self.Settings() if settings is None else settings

    def trigger(self, view: View) -> bool:
        """Whether the node runs before this turn."""
        return True

    def propose(self, view: View) -> Proposal | Awaitable[Proposal | None] | None:
        """It may be `async def`. A plain one from a plugin runs in a thread."""
        raise NotImplementedError(f"{self.id} does not define propose()")
