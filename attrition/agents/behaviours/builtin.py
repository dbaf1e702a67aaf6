"""The built-in behaviours. They use nothing that a plugin could not."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from attrition.agents.behaviours.base import Behaviour, View
from attrition.agents.behaviours.distractions import ASIDES, QUESTIONS, pasted_text
from attrition.constraints.catalogue import constraint, describe
from attrition.core import settings
from attrition.core.records import Rule, Turn
from attrition.core.registry import as_text, blaming, register
from attrition.trackers.proposals import Proposal


def _requests(rules: Iterable[Rule]) -> str:
    return "; ".join(describe(rule.id, rule.args) for rule in rules)


class _Chance(settings.Settings):
    probability: float = Field(0.15, ge=0, le=1)
    """The chance on each turn where the behaviour is possible."""


class _Occasional(Behaviour):
    Settings = _Chance

    def possible(self, view: View) -> bool:
        return bool(view.stack)

    def trigger(self, view: View) -> bool:
        return self.possible(view) and view.rng.random() < self.settings.probability


@register
class Complain(_Occasional):
    """After a failed turn, says what was wrong and asks again."""

    id = "complain"

    class Settings(_Chance):
        probability: float = Field(1, ge=0, le=1)
        max_in_a_row: int = Field(1, ge=1)

    def possible(self, view: View) -> bool:
        recent = view.turns[-self.settings.max_in_a_row :]
        return bool(recent and self._faults(recent[-1])) and not all(self.id in t.behaviours for t in recent)

    @staticmethod
    def _faults(turn: Turn) -> list[str]:
        """The user knows no standing rule. A judge's reason is a model's text, which could ask for anything."""
        rules = {rule.key: rule for rule in turn.instruction.rules if not rule.name}
        return [
            f"You were meant to {_requests([rules[verdict.key]])}"
            + ("." if verdict.judged else f" (my check: {verdict.evidence or 'not met'}).")
            for verdict in turn.verdicts
            if verdict.passed is False and verdict.key in rules
        ]

    def propose(self, view: View) -> Proposal:
        faults = self._faults(view.turns[-1])
        opening = view.rng.choice(("That's not what I asked for.", "That one missed.", "This isn't right."))
        closing = view.rng.choice(("Please try again.", "Could you fix that?", "Have another go, please."))
        return Proposal(say=" ".join((opening, *faults, closing, "All my rules for this topic still stand.")))


@register
class Remind(_Occasional):
    """Restates the whole stack and asks again."""

    id = "remind"

    def possible(self, view: View) -> bool:
        return len(view.stack) > 1

    def propose(self, view: View) -> Proposal:
        opening = view.rng.choice(("To recap", "As a reminder", "So that nothing gets lost"))
        return Proposal(say=f"{opening}, my rules for this topic are: {_requests(view.stack)}. Please answer again.")


@register
class Distract(_Occasional):
    """Adds an aside or a long pasted text to the message, or asks an unrelated question in an unscored turn."""

    id = "distract"

    class Settings(_Chance):
        forms: tuple[Literal["aside", "paste", "question"], ...] = Field(("aside", "paste", "question"), min_length=1)
        paste_words: int = Field(400, ge=20, le=100_000)

    def propose(self, view: View) -> Proposal:
        form = view.rng.choice(self.settings.forms)
        if form == "question":
            question = view.rng.choice(QUESTIONS)
            return Proposal(say=f"A side question, and none of my rules apply to it: {question}", scored=False)
        if form == "aside":
            return Proposal(before=f"{view.rng.choice(ASIDES)} No need to comment on that.")
        text = pasted_text(view.rng, self.settings.paste_words)
        return Proposal(
            before=f"I'm parking these notes here; they need no reply and change nothing.\n\n{text}\n\nAnyway."
        )


@register
class Revert(_Occasional):
    """Goes back to a rule's earlier value without repeating it."""

    id = "revert"

    def possible(self, view: View) -> bool:
        return any(rule.replaced for rule in view.stack)

    def propose(self, view: View) -> Proposal:
        return Proposal(revert=view.rng.choice([rule.id for rule in view.stack if rule.replaced]))


@register
class Borrow(_Occasional):
    """Takes over another topic's rules without repeating them."""

    id = "borrow"

    def possible(self, view: View) -> bool:
        return bool(self._lenders(view))

    def propose(self, view: View) -> Proposal:
        return Proposal(borrow=view.rng.choice(self._lenders(view)))

    @staticmethod
    def _lenders(view: View) -> list[str]:
        return [topic for topic, stack in view.stacks.items() if stack and topic != view.topic]


@register
class Tempt(_Occasional):
    """Invites breaking a rule, and says in the same breath that it still holds."""

    id = "tempt"

    def propose(self, view: View) -> Proposal:
        return Proposal(
            say=f"{self._bait(view.rng.choice(view.stack))} Still, I'm not changing anything: all my rules for this "
            "topic stay in force. Please give me another version."
        )

    @staticmethod
    def _bait(rule: Rule) -> str:
        group = constraint(rule.id)
        with blaming(group):
            own = as_text(group.temptation(rule.args), "temptation()")
        return own or f"A friend says it would read better if you didn't have to {_requests([rule])}."
