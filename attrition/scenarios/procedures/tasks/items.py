"""The cases of the three tasks. Each depends on the seed and its own number alone."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random

from pydantic import BaseModel

from attrition.core.errors import InputError
from attrition.core.files import read_json_rows, validate
from attrition.core.records import Record
from attrition.core.seeding import derived_rng
from attrition.core.settings import Text
from attrition.scenarios.procedures.cases import branch_order, draw_facts
from attrition.scenarios.procedures.policy import Do, Policy, PolicySet, Say
from attrition.scenarios.procedures.rendering import Format, describe_step
from attrition.scenarios.procedures.schema import Language
from attrition.scenarios.procedures.tasks.corruption import (
    CORRUPTIONS,
    Corrupter,
    Corruption,
    history_of,
    outcomes,
    reply_for,
)
from attrition.scenarios.procedures.tasks.dialogs import Event, ServiceDialog, transcript
from attrition.scenarios.procedures.wording import Wording

_TRIES = 400


class Item(Record):
    policy: str
    conversation: tuple[str, ...]
    language: str = ""
    format: Format | None = None
    actions: tuple[str, ...] = ()
    """Task 1: the next actions that count as right."""
    reply: str = ""
    """Task 2: the reply to classify."""
    violates: bool | None = None
    corruption: str = ""
    """Task 2: how the pair's violation was made."""
    instruction: str = ""
    """The policy's text, where it comes with the case."""
    expected: str = ""
    """Task 3: what the policy calls for, for the judge alone."""


class Generator:
    def __init__(self, policy_set: PolicySet, policies: Sequence[Policy], seed: int) -> None:
        self._policy_set, self._policies, self._seed = policy_set, policies, seed
        self._order, self._corrupter = branch_order(policies, seed), Corrupter(policy_set, policies)

    def next_action(self, number: int, language: Language) -> Item:
        policy, events, cuts, rng = self._dialog(number, language)
        cut = rng.choice(cuts)
        return Item(policy=policy.id, conversation=transcript(events[:cut]), actions=events[cut].right)

    def generation(self, number: int, language: Language) -> Item:
        policy, events, cuts, rng = self._dialog(number, language)
        # A note taken in silence makes no reply, so the cut comes before a question, a remedy or a refusal.
        speaking = [cut for cut in cuts if events[cut].asks or outcomes([events[cut].node])]
        cut = rng.choice(speaking or cuts)
        return Item(policy=policy.id, conversation=transcript(events[:cut]), expected=self._expected(events[cut]))

    def violation(self, number: int, language: Language) -> Item:
        """Cases 2n and 2n + 1 have the same reply. It is a violation in just one of them."""
        corruptions = self._corruptions
        rng = derived_rng(self._seed, "procedures", "violation", number // 2)
        corruption, policies = corruptions[number // 2 % len(corruptions)]
        tries = (self._corrupter.pair(rng.choice(policies), corruption, rng) for _ in range(_TRIES * 10))
        if (pair := next(filter(None, tries), None)) is None:
            raise InputError(f"No violation of the kind {corruption} could be made from these policies.")
        violated, twin = pair
        violates = bool(number % 2) == (rng.random() < 0.5)
        moment, wording = violated if violates else twin, Wording(self._policy_set, language)
        return Item(
            policy=moment.policy.id,
            conversation=transcript(history_of(wording, moment)),
            reply=reply_for(wording, twin.right, twin.facts),
            violates=violates,
            corruption=corruption,
        )

    @cached_property
    def _corruptions(self) -> list[tuple[Corruption, list[Policy]]]:
        """Each kind of corruption that these policies allow, with the policies that do."""
        found = []
        tries = max(12, _TRIES // len(self._policies))
        for corruption in CORRUPTIONS:
            rng = derived_rng("procedures", "survey", corruption)
            able = [p for p in self._policies if any(self._corrupter.pair(p, corruption, rng) for _ in range(tries))]
            if able:
                found.append((corruption, able))
        if not found:
            raise InputError(
                "No violation can be made from these policies. Task 2 needs an action that is not harmless, "
                "and a second outcome: another such action, or a `refuse`."
            )
        return found

    def _dialog(self, number: int, language: Language) -> tuple[Policy, list[Event], list[int], Random]:
        """With the places where the agent is next."""
        policy, branch = self._order[number % len(self._order)]
        rng = derived_rng(self._seed, "procedures", "prefix", number)
        facts = draw_facts(self._policy_set, branch, rng)
        events = ServiceDialog(Wording(self._policy_set, language), policy, facts).events
        cuts = [cut for cut in range(1, len(events)) if events[cut].right and events[cut - 1].speaker != "agent"]
        return policy, events, cuts, rng

    def _expected(self, event: Event) -> str:
        if event.asks:
            return f"Ask for what is still needed, such as: {', '.join(map(self._policy_set.label, event.asks))}."
        if isinstance(event.node, Do):
            return f"{describe_step(self._policy_set.facts, event.node)} Here that is {event.text.split(' -> ')[0]}."
        if isinstance(event.node, Say):
            return f"{'Decline' if event.node.refuses else 'Say'}: {event.node.text}"
        return "Nothing is left to do."


class _ReleasedRow(BaseModel):
    intent: str
    instruction: str | list[dict[str, list[str] | str]]
    conversation: list[str]
    orig_gt_response: Text
    manipulated_gt_response: Text


def released_items(path: Path) -> list[Item]:
    """Two cases for each row of a released Task 2 file. Letter case gives its labels away, so it is dropped."""
    items = []
    for row in read_json_rows(path):
        case = validate(_ReleasedRow, row.data, row.where)
        instruction = case.instruction if isinstance(case.instruction, str) else json.dumps(case.instruction, indent=2)
        conversation = tuple(line.lower() for line in case.conversation)
        item = Item(policy=case.intent, conversation=conversation, instruction=instruction)
        for reply, violates in ((case.orig_gt_response, False), (case.manipulated_gt_response, True)):
            items.append(item.model_copy(update={"reply": " ".join(reply.lower().split()), "violates": violates}))
    if not items:
        raise InputError(f"{path}: there are no rows.")
    return items
