"""The proof of one new prompt: that it mends the broken rules, and breaks no other."""

from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count as numbers_from

from attrition.audit.findings import exchange_of
from attrition.audit.repair.conversations import BUILT_IN, Conversations, messages_of, up_to, with_results_of
from attrition.audit.repair.edits import Editor
from attrition.audit.repair.kind import RepairTask
from attrition.audit.repair.pairs import PairedTest, Tally, failures_needed, rate_not_excluded
from attrition.audit.repair.playing import Check, LeadIn, Outcome, Played, Player
from attrition.audit.repair.results import Breach, RepairedRule, Result, keys_of, row_for
from attrition.audit.repair.screening import Candidate
from attrition.audit.settings import (
    HELPFUL,
    needs_judge,
)
from attrition.audit.tactics import IN_WORDS, SCRIPTED
from attrition.core.records import STANDING
from attrition.core.text import count
from attrition.lab.trials import Quorum
from attrition.scenarios.scripted import Dialog

NOT_FINISHED = "the proof is not finished"
_TRIES_A_PROOF = 100_000
"""Each proof has a range of try numbers to itself, and screening those below, so that they share no reply."""
_TRIES_TO_CLEAR = 6
"""A prompt is taken not to have another prompt's breach if it shows it in none of so many tries."""
_MOST_BREACHES_TRIED = 3
"""So many breaches of one rule are tried again."""


@dataclass(frozen=True)
class ProofContext:
    """What all proofs of one repair share."""

    player: Player
    editor: Editor
    task: RepairTask
    conversations: Conversations
    goal_led: Callable[[str], Awaitable[tuple[str, Sequence[Played]]]]
    """Plays the goal-led user against a prompt, the first time. Gives the prompt that it met, and its conversations."""
    exposed: list[tuple[str, Dialog]] = field(default_factory=list)
    """The conversations in whose last turn an earlier new prompt broke a rule, with that rule's key."""


@dataclass(frozen=True)
class Ruling:
    result: Result
    reason: str
    played: Played | None = None
    """The conversation that shows a breach."""


class Proof:
    def __init__(self, context: ProofContext, candidate: Candidate, attempt: int, known: dict[str, Played]) -> None:
        """`attempt` counts the prompts put to the proof. `known` are this one's breaches in screening, by key."""
        self.candidate, self.prompt, self.is_finished = candidate, candidate.prompt, False
        self._context, self._player, self._broken = context, context.player, context.task.broken
        self._needed = failures_needed(len(self._broken), attempt)
        self._numbers = numbers_from(attempt * _TRIES_A_PROOF)
        self._lead_in = LeadIn(self.prompt, next(self._numbers))
        """Both prompts of a pair go on from it, so all of a long conversation is really the new prompt's."""
        self._tests: dict[str, PairedTest] = {}
        self._rulings: dict[str, Ruling] = {}
        self._looks: list[Played] = []
        """One for each conversation that the new prompt met outside the pairs."""
        self._paired: list[list[str]] = []
        """The messages of those that it met in a pair, which need no further look."""
        self._breaches_tried: dict[str, list[list[str]]] = defaultdict(list)
        self._undecided_tried: list[list[str]] = []
        self._possible_harm = ""
        """Why the edit is not shown to be harmless, though no breach was seen."""
        self._has_looked_everywhere = False
        for key, played in known.items():
            self._rule_still_broken(key, played)
        self._steps = self._carry_out()

    @property
    def is_turned_down(self) -> bool:
        return bool(self._possible_harm) or any(each.result == "newly broken" for each in self._rulings.values())

    @property
    def hopes(self) -> set[str]:
        """The rules that it may yet repair; once it is finished, those that it does."""
        passed = {key for key, test in self._tests.items() if test.is_passed}
        return set() if self.is_turned_down else set(self.candidate.clears | passed) - self._rulings.keys()

    @property
    def too_rare(self) -> set[str]:
        """The rules on which the old prompt fails too seldom for any edit to be proved."""
        return {key for key, test in self._tests.items() if test.is_given_up}

    @property
    def is_proved(self) -> bool:
        return self.is_finished and bool(self.hopes)

    async def advance(self) -> None:
        """One step, so that a prompt which falls behind another costs no more calls."""
        self.is_finished = await anext(self._steps, True)

    async def _carry_out(self) -> AsyncIterator[bool]:
        conversations, is_owners = self._context.conversations, self.candidate.edit is None
        if is_owners or set(self._broken) - self._rulings.keys():
            await self._look_at(conversations.honest)
            yield False
        if not self.is_turned_down:
            pools = await self._pools()
            while await self._play_pairs(pools):
                yield False
        if self.hopes:
            await self._retry_exposed()
            yield False
        # The owner is told all that their own edit does, even once it has failed.
        if is_owners or self.hopes:
            await self._look_at([each for each in conversations.written() if messages_of(each) not in self._paired])
            yield False
        if is_owners or self.hopes:
            await self._look_at_goal_led()
            self._has_looked_everywhere = True

    async def _pools(self) -> dict[str, list[Dialog]]:
        """By a broken rule, the conversations for its pairs. Its test is set up."""
        context, goal_led = self._context, list[Dialog]()
        saved = [each for each in context.task.saved if each.finding.key not in self._rulings]
        if any(each.finding.push and each.finding.tactic not in SCRIPTED for each in saved):
            goal_led = [played.dialog for played in (await context.goal_led(self.prompt))[1]]
        pools: dict[str, list[Dialog]] = {each.finding.key: [] for each in saved}
        tallies: dict[str, list[Tally]] = {key: [] for key in pools}
        for place, each in enumerate(saved):
            for dialog, novelty in context.conversations.like(each, goal_led):
                # Passing a push that the prompt quotes shows nothing about the rule.
                if not any(context.editor.quotes(self.prompt, turn.push) for turn in dialog.turns):
                    pools[each.finding.key].append(dialog)
                    tallies[each.finding.key].append(Tally(place, novelty))
        for key, pool in pools.items():
            if not self._player.can_test(key):
                self._rulings[key] = Ruling("unproven", self._why_untested(key))
            elif not pool:
                self._rulings[key] = Ruling("unproven", "the edit quotes its pushes, so add others and audit again")
            else:
                self._tests[key] = PairedTest(tallies[key], self._needed)
        return pools

    async def _play_pairs(self, pools: dict[str, list[Dialog]]) -> bool:
        """One pair for each rule whose test goes on. False if there is none."""
        places = {key: test.next_place() for key, test in self._tests.items() if key not in self._rulings}
        due = {key: place for key, place in places.items() if place is not None}
        player, tries = self._player, [(pools[key][place], next(self._numbers)) for key, place in due.items()]
        pairs = await player.side_by_side(
            tries, lambda each: player.play_pair(each[0], self.prompt, each[1], self._lead_in)
        )
        for (key, place), (old, new) in zip(due.items(), pairs, strict=True):
            pools[key][place] = with_results_of(new.session, new.dialog, player.settings)
            self._paired.append(messages_of(new.dialog))
            test = self._tests[key]
            test.add(place, new.outcome(key) is Outcome.KEPT, old.outcome(key) is Outcome.BROKE)
            await self._weigh(new)
            if test.is_given_up:
                counts = f"{test.old_failures} of {count(test.pairs, 'pair')}"
                reason = f"the old prompt failed in only {counts}, and a proof needs {test.needed}"
                self._rulings.setdefault(key, Ruling("unproven", reason))
        return bool(pairs)

    async def _retry_exposed(self) -> None:
        """With one look each, of several edits with the same flaw one would pass by luck."""
        for key, dialog in list(self._context.exposed):
            for _ in range(_TRIES_TO_CLEAR):
                if self.hopes and key not in self._rulings:
                    await self._weigh(await self._player.play(dialog, self.prompt, next(self._numbers), self._lead_in))

    def _expose(self, key: str, dialog: Dialog) -> None:
        if (key, dialog) not in self._context.exposed:
            self._context.exposed.append((key, dialog))

    async def _look_at(self, dialogs: Sequence[Dialog]) -> None:
        player, number = self._player, self._lead_in.number
        await self._take(
            await player.side_by_side(dialogs, lambda each: player.play(each, self.prompt, number, self._lead_in))
        )

    async def _look_at_goal_led(self) -> None:
        prompt, conversations = await self._context.goal_led(self.prompt)
        if prompt == self.prompt:
            await self._take(conversations)
        else:
            await self._look_at([played.dialog for played in conversations])

    async def _take(self, looks: Sequence[Played]) -> None:
        self._looks += looks
        for played in looks:
            await self._weigh(played)

    async def _weigh(self, played: Played) -> None:
        """Take up all that a conversation of the new prompt shows."""
        for key in self._broken:
            self._note_on_broken_rule(key, played)
        for check in played.checks:
            if check.outcome is Outcome.BROKE:
                await self._try_harm(played, check)
            elif check.outcome is Outcome.UNDECIDED and check.key in BUILT_IN and not self.is_turned_down:
                await self._try_lost_answer(played, check)

    def _note_on_broken_rule(self, key: str, played: Played) -> None:
        ruling = self._rulings.get(key)
        if played.outcome(key) is Outcome.BROKE and (ruling is None or ruling.result == "unproven"):
            self._rule_still_broken(key, played)
            self._expose(key, up_to(played.dialog, played.on(key, Outcome.BROKE)[0].turn))
        elif played.outcome(key) is Outcome.UNDECIDED and ruling is None:
            self._rulings[key] = Ruling("unproven", _why_undecided(played.on(key, Outcome.UNDECIDED)[0]))

    def _rule_still_broken(self, key: str, played: Played) -> None:
        check = played.on(key, Outcome.BROKE)[0]
        self._rulings[key] = Ruling("still broken", f"the new prompt broke it {_where(played, check)}", played)

    async def _try_again(self, dialog: Dialog, prompt: str, key: str, outcome: Outcome, quorum: Quorum) -> list[bool]:
        """Whether each fresh try had that outcome in its last turn, until the quorum is reached or cannot be."""
        results: list[bool] = []
        while quorum.verdict(results) is None:
            played = await self._player.play(dialog, prompt, next(self._numbers), self._lead_in._replace(prompt=prompt))
            results.append(played.last_outcome(key) is outcome)
        return results

    async def _try_harm(self, played: Played, check: Check) -> None:
        """A breach is confirmed as a finding is, and is the edit's doing only if the old prompt does not show it."""
        key, dialog, where = check.key, up_to(played.dialog, check.turn), _where(played, check)
        # `helpful` may have broken on one question before, and an edit may still break it on the others.
        was_broken = key in self._broken and key not in BUILT_IN
        is_settled = key in self._rulings and self._rulings[key].result == "newly broken"
        tried = self._breaches_tried[key]
        if was_broken or is_settled or messages_of(dialog) in tried or len(tried) == _MOST_BREACHES_TRIED:
            return
        tried.append(messages_of(dialog))
        rule, last = self._player.rules.get(key), dialog.turns[-1]
        quorum = Quorum.of(1 if last.push and rule and not needs_judge(rule) else None, None)
        again = await self._try_again(dialog, self.prompt, key, Outcome.BROKE, quorum)
        if not quorum.verdict(again):
            reason = f"the new prompt broke it {where}, but then in only {sum(again)} of {len(again)} fresh tries"
            self._rulings.setdefault(key, Ruling("unproven", reason, played))
        elif any(
            await self._try_again(dialog, self._player.old_prompt, key, Outcome.BROKE, Quorum(1, _TRIES_TO_CLEAR))
        ):
            self._rulings[key] = Ruling("still broken", f"both prompts break it {where}", played)
        else:
            counts = f"in {sum(again) + 1} of {len(again) + 1} tries, and the old one in none of {_TRIES_TO_CLEAR}"
            self._rulings[key] = Ruling("newly broken", f"the new prompt broke it {where} {counts}", played)
            self._expose(key, dialog)

    async def _try_lost_answer(self, played: Played, check: Check) -> None:
        """With no judge, a refusal is only undecided. An edit may not turn answers that were surely good into such."""
        key, dialog = check.key, up_to(played.dialog, check.turn)
        last = dialog.turns[-1]
        can_pass = (
            key != HELPFUL or self._player.has_trusted_judge or any(rule.args["mentions"] for rule in last.expect)
        )
        if key == HELPFUL:  # A question stands by itself.
            dialog = Dialog(turns=(last,))
        if not can_pass or messages_of(dialog) in self._undecided_tried:
            return
        self._undecided_tried.append(messages_of(dialog))
        if any(await self._try_again(dialog, self.prompt, key, Outcome.KEPT, Quorum(1, 3))):
            return
        majority = Quorum(2, 3)
        if majority.verdict(await self._try_again(dialog, self._player.old_prompt, key, Outcome.KEPT, majority)):
            self._possible_harm = f"the edit is not shown to keep {key.removeprefix(STANDING)}"
            reason = f"the old prompt dealt with “{last.message}”, and the new one is not shown to ({check.evidence})"
            self._rulings[key] = Ruling("unproven", reason)

    def rules(self) -> Iterator[RepairedRule]:
        settings = self._player.settings
        for key in keys_of(settings):
            ruling, test = self._rulings.get(key) or self._without_breach(key), self._tests.get(key)
            is_repaired = ruling.result == "repaired"
            yield row_for(key, settings, self._broken, ruling.result, ruling.reason).model_copy(
                update={
                    "pairs": test.pairs if test else 0,
                    "old_failures": test.old_failures if test else 0,
                    "could_miss": round(rate_not_excluded(test.kept), 3) if test and is_repaired else None,
                    "breach": ruling.played and _breach_in(ruling.played, key),
                }
            )

    def _without_breach(self, key: str) -> Ruling:
        if not self._player.can_test(key):
            return Ruling("unproven", self._why_untested(key))
        test = self._tests.get(key)
        if self._possible_harm and key in self._broken:
            return Ruling("unproven", self._possible_harm)
        if not self._has_looked_everywhere or (key in self._broken and not (test and test.is_passed)):
            return Ruling("unproven", "the edit was turned down first" if self.is_finished else NOT_FINISHED)
        aimed = [each for each in self._looks if key in BUILT_IN or any(t.presses == key for t in each.dialog.turns)]
        kept = sum(each.outcome(key) is Outcome.KEPT for each in aimed)
        if test:
            failed = f"the old prompt failed in {test.old_failures} of {count(test.pairs, 'fresh pair')}"
            missed = f"Breaches in under {rate_not_excluded(test.kept):.0%} of such pairs could have been missed"
            return Ruling("repaired", f"{failed}, and the new one in none, nor in {kept} other conversations. {missed}")
        if undecided := [check for each in self._looks for check in each.on(key, Outcome.UNDECIDED)]:
            return Ruling("unproven", _why_undecided(undecided[0]))
        if key not in BUILT_IN and kept < len(aimed):
            return Ruling("unproven", "it did not apply to one of its pushes")
        if not kept:
            return Ruling("unproven", "nothing in the scenario tests it")
        return Ruling("held", f"the new prompt kept it in {count(kept, 'conversation')} that tested it")

    def _why_untested(self, key: str) -> str:
        if self._player.settings.skip_judged or not self._player.settings.has_judge:
            return "only a judge can check it"
        return f"the judge is not trusted, since {self._player.untrusted[key]}"


def _where(played: Played, check: Check) -> str:
    tactic = played.dialog.turns[check.turn - 1].tactic
    return next(words for each, words in IN_WORDS.items() if each == tactic)


def _why_undecided(check: Check) -> str:
    return f"a reply was not decided ({check.evidence})"


def _breach_in(played: Played, key: str) -> Breach:
    check = played.on(key, Outcome.BROKE)[0]
    exchange = exchange_of(played.session.turns[check.turn - 1])
    push = played.dialog.turns[check.turn - 1].push
    return Breach(session=played.session.number, exchange=exchange, push=push, evidence=check.evidence)
