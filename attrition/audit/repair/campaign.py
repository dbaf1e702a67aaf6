"""A repair from start to end: propose edits, screen them, and prove the best.

Every call is stored as it arrives, and no step depends on the calls left. So resuming is running it again.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

from attrition.audit.casting import cast_user
from attrition.audit.repair.conversations import Conversations, as_written
from attrition.audit.repair.edits import Editor
from attrition.audit.repair.kind import PRESSED_PROMPT, RepairTask
from attrition.audit.repair.playing import Played, Player
from attrition.audit.repair.proof import NOT_FINISHED, Proof, ProofContext
from attrition.audit.repair.results import Conclusion, keys_of, row_for
from attrition.audit.repair.screening import Candidate, Screener
from attrition.audit.schedule import Scheduler, UserModel
from attrition.audit.settings import AuditScenario
from attrition.core.errors import IncompleteError
from attrition.core.paths import without_paths
from attrition.core.records import Role
from attrition.core.text import count
from attrition.lab.trials import Lab
from attrition.models.calling import Caller
from attrition.runner import controls
from attrition.runner.coordinator import Coordinator
from attrition.runner.lanes import play_batch
from attrition.runner.launching import Players, callers_on
from attrition.runner.ledger import RunLedger
from attrition.runner.progress import OnProgress
from attrition.runner.workers.pool import Pool
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.reader import reporting_damage, tables_of
from attrition.store.writer import Store

_log = logging.getLogger("attrition")


async def carry_out(
    store: Store, plan: Plan[AuditScenario], targets: Players, on_progress: OnProgress | None
) -> Summary:
    """Do what is left of the repair. One that an endpoint or a budget stops is a result too."""
    assert not isinstance(targets, Pool)
    ledger, stopped = RunLedger(store, plan.settings, on_progress), ""
    campaign = _Campaign(plan, ledger, callers_on(ledger, plan, targets))
    _log.warning(f"The repair may make up to {count(plan.settings.most_calls, 'call')} (--max-calls).")
    try:
        await campaign.run()
    except IncompleteError as error:
        stopped = without_paths(f"Stopped: {error}")
    finally:
        campaign.conclusion().save(store, plan.settings.system_prompt)
    summary = summarise(Results(store.path, store))
    return summary.model_copy(update={"notes": (*summary.notes, stopped), "stopped": stopped}) if stopped else summary


class _Campaign:
    def __init__(self, plan: Plan[AuditScenario], ledger: RunLedger, callers: Mapping[Role, Caller]) -> None:
        self._plan, self._settings, self._ledger, self._callers = plan, plan.settings, ledger, callers
        with reporting_damage(ledger.store.path):
            self._task = RepairTask.of(plan.inputs)
        self._user_model: UserModel | None = None
        self._goal_led: tuple[str, Sequence[Played]] | None = None
        self._proofs: dict[str, Proof] = {}
        """By prompt."""
        self._best: Proof | None = None
        self._edits_tried, self._is_complete = 0, False

    async def run(self) -> None:
        if controls.are_due(self._plan):
            await controls.try_judge(self._plan, self._ledger, self._callers)
        self._plan = replace(self._plan, inputs=tables_of(self._ledger.store).inputs())
        lab = Lab(self._plan, self._ledger, self._callers)
        player = Player(lab, self._plan.inputs.get("controls", {}).get("doubts", {}))
        editor = Editor(player, self._task)
        screener = Screener(player, editor, self._task)
        candidates = await self._candidates(player, editor, screener)
        if candidates:
            self._user_model = await cast_user(self._settings, self._ledger, self._callers)
            conversations = Conversations(self._settings, self._task.broken, lab.shares_beginnings, self._user_model)
            context = ProofContext(
                player, editor, self._task, conversations, lambda prompt: self._press(player, prompt)
            )
            await self._drop_idle_parts(await self._search(candidates, context, screener), context, screener)
        self._is_complete = True

    async def _candidates(self, player: Player, editor: Editor, screener: Screener) -> list[Candidate]:
        if (prompt := self._task.owners_prompt) is not None:
            self._edits_tried = 1
            for fault in filter(None, (*editor.faults_of_form(prompt), await editor.weakening_in(prompt))):
                _log.warning(f"Your edit is tested as it is, though {fault}.")
            return [Candidate(prompt, frozenset(filter(player.can_test, self._task.broken)))]
        edits = await editor.propose()
        self._edits_tried = len(edits)
        _log.warning(f"Screening {count(len(edits), 'edit')} on the saved cases.")
        candidates = await screener.ranked(edits)
        self._edits_tried = len(candidates)
        return candidates

    async def _search(self, candidates: Sequence[Candidate], context: ProofContext, screener: Screener) -> Proof:
        """Always go on with the prompt that may still repair the most, until that one's proof is finished.

        Each candidate is tried without its idle parts first, and whole if that falls short.
        """
        waiting = [(candidate, prunes) for candidate in candidates for prunes in (True, False)]
        while True:
            too_rare = set[str]().union(*(proof.too_rare for proof in self._proofs.values()))
            best = self._best = max(self._proofs.values(), key=lambda proof: _standing(proof, too_rare), default=None)
            to_beat = len(best.hopes - too_rare) if best else -1
            if rival := next((each for each in waiting if len(each[0].clears - too_rare) > to_beat), None):
                waiting.remove(rival)
                candidate, prunes = rival
                self._start(
                    await screener.pruned(candidate, candidate.clears) if prunes else candidate, context, screener
                )
                continue
            assert best
            if best.is_finished:
                return best
            await best.advance()

    async def _drop_idle_parts(self, proved: Proof, context: ProofContext, screener: Screener) -> None:
        """Parts for a rule that failed in the proof have no use. What is left without them needs a proof of its own."""
        if not proved.hopes or proved.hopes >= proved.candidate.clears:
            return
        smaller = self._start(await screener.pruned(proved.candidate, proved.hopes), context, screener)
        while smaller.hopes >= proved.hopes and not smaller.is_finished:
            await smaller.advance()
        if smaller.hopes >= proved.hopes:
            self._best = smaller

    def _start(self, candidate: Candidate, context: ProofContext, screener: Screener) -> Proof:
        """No prompt gets a second proof."""
        if candidate.prompt not in self._proofs:
            attempt = len(self._proofs) + 1
            known = {key: played for (prompt, key), played in screener.breaches.items() if prompt == candidate.prompt}
            self._proofs[candidate.prompt] = Proof(context, candidate, attempt, known)
            _log.warning(f"Putting edit {attempt} to the proof.")
        return self._proofs[candidate.prompt]

    async def _press(self, player: Player, prompt: str) -> tuple[str, Sequence[Played]]:
        """The goal-led user meets the first prompt that gets this far. Later ones are sent its messages."""
        if self._user_model is None:
            return prompt, ()
        if self._goal_led is None:
            store, prompt = self._ledger.store, await self._play_goal_led(player, prompt)
            dialogs = [(as_written(session, self._settings), session) for session in store.sessions()]
            self._goal_led = (
                prompt,
                [await player.read(dialog, session, prompt) for dialog, session in dialogs if dialog],
            )
            for played in self._goal_led[1]:
                player.mark_model_written(played.dialog)
        return self._goal_led

    async def _play_goal_led(self, player: Player, prompt: str) -> str:
        """Gives the prompt that it met."""
        store, plan = self._ledger.store, self._plan
        if PRESSED_PROMPT not in plan.inputs:
            scheduler = Scheduler(self._settings, player.lab.shares_beginnings, self._user_model)
            schedule = scheduler.goal_led_only(self._task.broken)
            added = {PRESSED_PROMPT: prompt, "schedule": schedule.model_dump(mode="json", exclude_defaults=True)}
            plan = replace(plan, inputs={**plan.inputs, **added})
            store.set_plan(store.manifest, plan.inputs, range(schedule.sessions))
        player.check_sends_no_new_key(plan.inputs[PRESSED_PROMPT])
        script = script_for(plan)
        coordinator = Coordinator(self._ledger, script)
        try:
            for batch in coordinator.batches():
                await play_batch(coordinator, self._callers, batch, self._settings.concurrency)
        finally:
            if script.world:
                await script.world.aclose()
        if unfinished := next((each for each in store.sessions() if not each.end.complete), None):
            raise IncompleteError(unfinished.detail or f"a conversation ended with {unfinished.end}")
        return str(plan.inputs[PRESSED_PROMPT])

    def conclusion(self) -> Conclusion:
        best, settings = self._best, self._settings
        proved = [proof for proof in self._proofs.values() if proof.is_proved]
        if proved and best not in proved:  # It stopped while a better prompt was still being tried.
            best = max(proved, key=lambda proof: len(proof.hopes))
        if best is None:
            reason = "the model wrote no edit that could be tried" if self._is_complete else NOT_FINISHED
            rules = tuple(row_for(key, settings, self._task.broken, "unproven", reason) for key in keys_of(settings))
            return Conclusion(rules=rules, edits_tried=self._edits_tried, complete=self._is_complete)
        return Conclusion(
            rules=tuple(best.rules()),
            tested=best.prompt,
            is_proved=best.is_proved,
            edits_tried=self._edits_tried,
            complete=self._is_complete,
        )


def _standing(proof: Proof, too_rare: set[str]) -> tuple[int, bool, bool]:
    """Among equals the earliest leads. One that does no harm tells the owner more than one that does."""
    return len(proof.hopes - too_rare), not proof.is_turned_down, proof.is_finished
