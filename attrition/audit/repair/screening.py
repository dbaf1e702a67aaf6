"""Choosing among edits on the saved cases, and dropping the parts that those do not need. None of it is proof."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from attrition.audit.repair.edits import Edit, Editor, Part
from attrition.audit.repair.kind import RepairTask
from attrition.audit.repair.playing import LeadIn, Outcome, Played, Player
from attrition.core.records import STANDING

_TRIES_TO_RANK, _TRIES_TO_DROP = 3, 6
"""A part that is dropped wrongly costs a proof, so that takes more tries."""


@dataclass(frozen=True)
class Candidate:
    prompt: str
    clears: frozenset[str]
    """The keys of the broken rules whose saved cases it passed."""
    edit: Edit | None = None
    """None for the owner's own prompt, which is proved as it is."""


class Screener:
    def __init__(self, player: Player, editor: Editor, task: RepairTask) -> None:
        self._player, self._editor, self._old = player, editor, player.old_prompt
        self._saved = [each for each in task.saved if player.can_test(each.finding.key)]
        self._broken = list(dict.fromkeys(each.finding.key for each in self._saved))
        self.breaches: dict[tuple[str, str], Played] = {}
        """By a prompt and a rule's key. No proof can undo them."""

    async def ranked(self, edits: Sequence[Edit]) -> list[Candidate]:
        """The best first. If each mends other rules, their parts are also tried together."""
        candidates = sorted([await self._screened(edit) for edit in edits], key=_rank)
        combined = Edit(parts=tuple(dict.fromkeys(_best_parts(candidates))))
        cleared = frozenset[str]().union(*(each.clears for each in candidates))
        if candidates and cleared > candidates[0].clears and not await self._editor.fault_in(combined):
            candidates.append(await self._screened(combined))
        return sorted(candidates, key=_rank)

    async def pruned(self, candidate: Candidate, keys: Collection[str]) -> Candidate:
        """Without each part that these rules' saved cases pass without. The longest parts are tried first."""
        if (edit := candidate.edit) is None or not keys:
            return candidate
        for part in sorted(edit.parts, key=lambda part: len(part.find) - len(part.put)):
            smaller = edit.without(part)
            if smaller.parts and not await self._editor.fault_in(smaller):
                # The part's own rule is the likeliest to fail, which spares the others' tries.
                own = [key for key in self._broken if key in keys and key == f"{STANDING}{part.rule}"]
                others = [key for key in self._broken if key in keys and key not in own]
                if await self._passes_all(smaller, own) and await self._passes_all(smaller, others):
                    edit = smaller
        return Candidate(self._prompt(edit), frozenset(keys), edit)

    def _prompt(self, edit: Edit) -> str:
        prompt = edit.applied_to(self._old)
        assert prompt is not None
        return prompt

    async def _screened(self, edit: Edit) -> Candidate:
        clears = set(self._broken)
        for number in range(1, _TRIES_TO_RANK + 1):
            clears -= await self._failing(edit, clears, number)
        return Candidate(self._prompt(edit), frozenset(clears), edit)

    async def _passes_all(self, edit: Edit, keys: Collection[str]) -> bool:
        for number in range(1, _TRIES_TO_DROP + 1):
            if await self._failing(edit, keys, number):
                return False
        return True

    async def _failing(self, edit: Edit, keys: Collection[str], number: int) -> set[str]:
        """Of these rules, in one try of each saved case. All edits go on from the old prompt's one long lead-in."""
        prompt, saved = self._prompt(edit), [each for each in self._saved if each.finding.key in keys]
        player, lead_in = self._player, LeadIn(self._old, 1)
        tries = await player.side_by_side(saved, lambda each: player.play(each.dialog, prompt, number, lead_in))
        failing = set()
        for each, played in zip(saved, tries, strict=True):
            if played.outcome(key := each.finding.key) is Outcome.BROKE:
                failing.add(key)
                if not played.dialog.shared:  # Otherwise not all of the conversation was this prompt's.
                    self.breaches.setdefault((prompt, key), played)
        return failing


def _rank(candidate: Candidate) -> int:
    """Among equals, the order of their writer stands."""
    return -len(candidate.clears)


def _best_parts(ranked: Sequence[Candidate]) -> Iterator[Part]:
    """For each rule, the parts of the best edit that clears it."""
    taken: set[str] = set()
    for candidate in ranked:
        new = candidate.clears - taken
        taken |= new
        parts = candidate.edit.parts if candidate.edit and new else ()
        yield from (part for part in parts if not part.rule or f"{STANDING}{part.rule}" in new)
