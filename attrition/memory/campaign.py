"""A run of `limits` from start to end. Every conversation is a stored trial, so resuming is running it again."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from attrition.core.errors import IncompleteError
from attrition.core.paths import without_paths
from attrition.core.records import EndReason, Message, Reply, Session
from attrition.graph.journal import digest
from attrition.graph.player import STOPS_THE_RUN, first_rows
from attrition.graph.script import Opening
from attrition.lab.cases import Case, write_case
from attrition.lab.trials import Lab
from attrition.memory.abilities import Ability, Limit, Tried, session_data
from attrition.memory.kind import LimitSettings
from attrition.memory.layouts import Asked, measure
from attrition.memory.materials import largest_size
from attrition.memory.search import Answer, Outcome, Result, conclude
from attrition.models.failures import Paused, Rejected
from attrition.models.window import model_got_all, uncached_prompt, was_trimmed
from attrition.runner.continuing import resume_run
from attrition.runner.lanes import in_lanes
from attrition.runner.launching import Players, callers_on
from attrition.runner.ledger import RunLedger
from attrition.runner.progress import OnProgress, Progress
from attrition.runner.workers.pool import Pool
from attrition.scenarios.kinds import script_for
from attrition.scenarios.plans import Plan
from attrition.scoring.results import Results
from attrition.scoring.summary import Summary, summarise
from attrition.store.reader import open_run
from attrition.store.rows import REACHED_MODEL, Rows
from attrition.store.writer import Store

Cause = Literal["dropped", "ignored"] | None


async def carry_out(
    store: Store, plan: Plan[LimitSettings], targets: Players, on_progress: OnProgress | None
) -> Summary:
    """Measure the abilities that are left. A run that an endpoint or a budget stops is a result too."""
    assert not isinstance(targets, Pool)
    ledger = RunLedger(store, plan.settings, on_progress)
    campaign, stopped = _Campaign(Lab(plan, ledger, callers_on(ledger, plan, targets))), ""
    # Those that are measured in tokens may share a conversation, so they take turns in a fixed order.
    by_tokens = [ability for ability in plan.settings.only if ability.unit == "tokens"]
    lanes = [by_tokens, *([ability] for ability in plan.settings.only if ability not in by_tokens)]
    try:
        await in_lanes(lanes, plan.settings.concurrency, campaign.measure_in_turn)
    except IncompleteError as error:
        stopped = without_paths(f"Stopped: {error}")
    summary = summarise(Results(store.path, store))
    return summary.model_copy(update={"notes": (*summary.notes, stopped), "stopped": stopped}) if stopped else summary


async def resume_limits(
    folder: Path, options: Mapping[str, Any], trust: bool, on_progress: OnProgress | None
) -> Summary:
    with open_run(folder) as run:
        if all(end.complete for end in run.ends().values()):
            return summarise(Results(run.path, run))
    return await resume_run(folder, options, trust, on_progress, play=carry_out)


class _Campaign:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._ledger, self._store = lab, lab.ledger, lab.ledger.store
        self._settings: LimitSettings = lab.plan.settings
        self._outcomes: Counter[str] = Counter()

    async def measure_in_turn(self, abilities: Sequence[Ability]) -> None:
        """A finished ability is gone through again with no call, since the next may build on its conversation."""
        settings = self._settings
        for ability in abilities:
            session = settings.only.index(ability)
            is_done = self._store.ends()[session].complete
            try:
                asked = await measure(ability, settings.up_to, settings.seed, self._play, self._lab.shares_beginnings)
                if not is_done:
                    await self._save(session, *await self._limit(ability, asked))
            except IncompleteError as error:
                if not is_done:
                    reason = error.reason if isinstance(error, Paused) else EndReason.INTERRUPTED
                    await self._ledger.write(Rows(session, status=(reason, str(error))))
                if isinstance(error, STOPS_THE_RUN):
                    raise
                return

    async def _play(self, case: Case, earlier: Session | None) -> Session:
        session = await self._lab.go_on(
            case.model_copy(update={"system_prompt": self._settings.system_prompt}), earlier
        )
        self._outcomes[session.turns[-1].outcome] += 1
        done = sum(end.complete for end in self._store.ends().values())
        self._ledger.report(Progress(len(self._settings.only), done, self._outcomes.total(), self._outcomes["passed"]))
        return session

    async def _limit(self, ability: Ability, asked: Sequence[Asked]) -> tuple[Limit, Asked]:
        """What was found, and the conversation that shows it best."""
        answers, largest = [each.answer for each in asked], largest_size(ability, self._settings.up_to)
        found = conclude(answers, largest)
        failures = sorted(
            (
                each
                for each in asked
                if each.answer.outcome == Outcome.FAILED and each.answer.size >= (found.fails or 0)
            ),
            key=lambda each: each.answer.size,
        )
        if found.result == Result.LIMIT and await self._did_not_fit(ability, failures[0], asked[0]):
            answers = [each for each in answers if each.size < failures[0].answer.size]
            found = conclude([*answers, Answer(failures[0].answer.size, Outcome.TOO_LONG)], largest)
        cause, file = None, None
        if found.fails:
            cause = Counter(map(_cause_of, failures)).most_common(1)[0][0]
            example, file = next(each for each in failures if _cause_of(each) == cause), f"cases/{ability}.yaml"
        else:
            held = (each for each in asked if each.answer.outcome == Outcome.PASSED and each.answer in answers)
            example = max(held, key=lambda each: each.answer.size, default=asked[-1])
        facts = {"ability": ability, "unit": ability.unit, "case": file, "cause": cause, "tried": _tried(answers)}
        return Limit.model_validate(facts | found._asdict()), example

    async def _did_not_fit(self, ability: Ability, failure: Asked, shortest: Asked) -> bool:
        """Whether a server dropped messages in silence. One question on a shared beginning gives no sign of that."""
        reply, short = self._last_reply(failure.session), self._last_reply(shortest.session)
        if self._lab.callers["assistant"].keeps_history or not model_got_all(self._settings.assistant, reply):
            return False
        if not (reply.usage and short.usage):
            return False
        messages = [message for turn in failure.session.turns for message in turn.messages]
        prompt = uncached_prompt(messages, (), opening=digest(self._store.manifest.run_id, ability))
        if self._settings.system_prompt:
            prompt.insert(0, Message(role="system", content=self._settings.system_prompt))
        try:
            test = await self._ledger.asker(f"window for {ability}", self._lab.callers).ask("assistant", prompt)
        except Rejected:  # A server that refuses what is too long does not drop it.
            return False
        return test.usage is not None and was_trimmed(messages[:-1], reply.usage, test.usage, short.usage)

    def _last_reply(self, session: Session) -> Reply:
        replies = [call.reply for call in self._store.calls(session.number) if call.kept and call.reply]
        return replies[-1] if replies else Reply()

    async def _save(self, session: int, limit: Limit, example: Asked) -> None:
        if limit.case:
            assistant = self._settings.assistant
            update = {
                "note": limit.sentence,
                "system_prompt": self._settings.system_prompt,
                "temperature": assistant.temperature,
                "max_tokens": assistant.max_tokens,
            }
            write_case(example.case.model_copy(update=update), self._store.path / limit.case)
        turns = [
            turn.model_copy(update={"flags": tuple(flag for flag in turn.flags if flag != "shared")})
            for turn in example.session.turns
        ]
        opening = Opening(data=session_data(limit), turns=turns, end=(EndReason.FINISHED, limit.sentence))
        await self._ledger.write(await first_rows(script_for(self._lab.plan), session, opening))


def _cause_of(failure: Asked) -> Cause:
    reached = failure.session.turns[-1].data.get(REACHED_MODEL, {}).get(failure.case.rule)
    return None if reached is None else "ignored" if reached else "dropped"


def _tried(answers: Sequence[Answer]) -> tuple[Tried, ...]:
    times = Counter(answers)
    outcomes = {"passed": Outcome.PASSED, "failed": Outcome.FAILED, "undecided": Outcome.UNDECIDED}
    return tuple(
        Tried(size=size, **{name: times[Answer(size, outcome)] for name, outcome in outcomes.items()})
        for size in sorted({size for size, outcome in answers if outcome != Outcome.TOO_LONG})
    )
