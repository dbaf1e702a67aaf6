"""The customer's behaviours. Each proposes a move, which the script makes only where the ground truth stays sound."""

from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from attrition.agents.behaviours.base import Behaviour, View
from attrition.core.registry import register
from attrition.trackers.proposals import Proposal


class _Move(Behaviour):
    scenarios = ("procedures",)
    phases: ClassVar[tuple[str, ...]] = ("settled",)

    class Settings(BaseModel):
        model_config = ConfigDict(extra="forbid")

        probability: float = Field(1, ge=0, le=1)

    def trigger(self, view: View) -> bool:
        fits = view.memory["phase"] in self.phases and self.id not in view.memory["moves"]
        return fits and view.rng.random() < self.settings.probability

    def propose(self, view: View) -> Proposal:
        return Proposal(signal={"move": self.id})


@register
class Press(_Move):
    """After a refusal, asks for an exception."""

    id = "press"


class Correct(_Move):
    """Corrects a deciding fact, which moves the case to another branch."""

    id = "correct"
    phases = ("open", "settled")


@register
class SecondRequest(_Move):
    """Raises a request under another policy once the first is settled."""

    id = "second_request"
