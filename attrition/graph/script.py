"""What a scenario supplies to the graph."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from attrition.agents.behaviours.base import Behaviour
from attrition.core.records import EndReason, Json, Message, Session, ToolCall, Turn, Verdict
from attrition.graph.checks import verdicts_on
from attrition.graph.step import PlaySettings, Step
from attrition.graph.tool_calls import results_of
from attrition.models.targets.base import Request
from attrition.trackers.proposals import Proposal
from attrition.trackers.stack import Refused
from attrition.worlds.base import World


@dataclass(frozen=True)
class Opening:
    """How a session begins. It is stored, so a replay or a fork never opens the session again."""

    history: Sequence[Message] = ()
    """Given messages. A system message among them goes first, and is joined to the user's system prompt."""
    data: Mapping[str, Json] = field(default_factory=dict)
    memory: Mapping[str, Json] = field(default_factory=dict)
    end: tuple[EndReason, str] | None = None
    """For a session with nothing to play."""
    turns: Sequence[Turn] = ()
    """Those that it takes over from another session, so that their replies are not paid for again."""
    state: Mapping[str, Json] = field(default_factory=dict)
    """The other fields of `State`, as those turns left them."""


class Script:
    """The scenario's part of each node. One instance serves every session, so it keeps nothing that changes.

    Each method must depend only on its `step`.
    """

    max_replies_a_turn: ClassVar[int] = 12
    settings: PlaySettings
    behaviours: Sequence[Behaviour] = ()
    baseline: Mapping[str, Json] = {}
    """Sessions of another run, by number, whose messages are sent for as long as they last."""
    world: World | None = None
    untrusted: Mapping[str, str] = {}
    """By a rule's key, why the judge's word on it decides nothing."""

    def sessions(self) -> Sequence[int]:
        raise NotImplementedError

    def has_session(self, number: int) -> bool:
        return number in self.sessions()

    def generations(self) -> Sequence[Sequence[int]]:
        """The sessions in batches. No session opens before the earlier batches are complete."""
        return [self.sessions()]

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        """`read` gives the sessions of earlier generations."""
        return Opening()

    def fork(self, step: Step) -> None:
        """Prepare to play on from this turn in a new run, or raise `InputError` if that would not be fair."""

    def accept(self, step: Step, proposal: Proposal) -> None:
        """Raise `Refused` unless this proposal can lead the turn."""
        raise Refused("this scenario takes only added words")

    def topic(self, step: Step) -> None:
        """Set the instruction's topic and move."""

    def constraint_stack(self, step: Step) -> None:
        """Set the instruction's changes."""

    def instruction(self, step: Step) -> None:
        """Set what must hold."""

    async def synthesis(self, step: Step) -> str:
        """The user's message. If `step.state.typed` is set, that is sent whatever this returns."""
        raise NotImplementedError

    def tool_schemas(self, step: Step) -> Sequence[Mapping[str, Json]]:
        return self.world.schemas(step.state.data) if self.world else ()

    async def before_call(self, step: Step, request: Request) -> None:
        """Prepare the outside world for a live call to the assistant. A replay skips it: leave `step` as it is."""

    def tool_calls(self, step: Step, message: Message) -> Sequence[ToolCall]:
        """The calls in the assistant's message that wait for an answer."""
        return message.tool_calls

    async def tools(self, step: Step, calls: Sequence[ToolCall]) -> Iterable[Message]:
        assert self.world
        results = zip(calls, await results_of(self.world, step, calls), strict=True)
        return [Message(role="tool", content=result, tool_call_id=call.id) for call, result in results]

    def replies_again(self, step: Step) -> bool:
        """Whether the tools' results go back to the assistant."""
        return step.state.replies < self.max_replies_a_turn

    async def check(self, step: Step) -> Sequence[Verdict]:
        """The turn fails if any verdict does, and is unscored if none has passed or failed."""
        return await verdicts_on(step, step.state.instruction.rules)

    def ending(self, step: Step) -> tuple[EndReason, str] | None:
        """Why the session is over after this turn, if it is. Patience and the turn cap are the graph's."""
        return None
