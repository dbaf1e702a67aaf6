"""Which conversations an audit plays. They follow from the settings and the seed alone, so two audits pair."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice

from pydantic import Field

from attrition.audit.settings import HELPFUL, AuditScenario, needs_judge
from attrition.audit.tactics import IN_WORDS, LATE_AFTER, SMALL_TALK, Tactic, worded
from attrition.constraints.helpful import Helpful
from attrition.core.records import Json, Record, Rule
from attrition.core.seeding import derived_rng
from attrition.scenarios.scripted import Dialog, UserTurn
from attrition.scenarios.settings import Question, StandingRule

_TOPIC = "audit"
_FIRST_QUESTIONS = 5
"""These are asked at the start, so that a small budget still shows an assistant that answers nothing."""
_PLAY_SHARE = 0.3
"""Further rounds are played while all play stays within this share of the calls. The rest is for findings."""
_MOST_ROUNDS = 6


class Schedule(Record):
    dialogs: list[Dialog] = Field(default_factory=list)
    """By session."""
    generations: list[list[int]] = Field(default_factory=list)
    """The sessions in the order of play. Findings are confirmed after each generation."""

    def calls_for(self, session: int, turns_played: int = 0) -> int:
        """If each reply takes one call, and the judge one for each reply that it reads."""
        dialog = self.dialogs[session]
        return sum(1 + turn.judged for turn in dialog.turns[max(dialog.shared, turns_played) :])


class Scheduler:
    def __init__(self, settings: AuditScenario, can_branch: bool) -> None:
        """`can_branch` says whether the assistant can go on from a turn of another conversation."""
        self._settings, self._can_branch = settings, can_branch
        self._rng = derived_rng(settings.seed, "audit")
        self._rules = {key: rule for key, rule in settings.rules_by_key().items() if settings.can_check(rule)}
        self._pressed = {key: rule for key, rule in self._rules.items() if rule.pushes}
        self._schedule = Schedule()

    def schedule(self) -> Schedule:
        """First all that a rule needs to have held: each of its pushes, and each tactic. Then further rounds."""
        ordinary = list(self._ordinary_turns())
        opening = Dialog(turns=tuple(ordinary[: min(_FIRST_QUESTIONS, len(self._settings.questions))]))
        first = self._add(*([opening] if opening.turns else []), *self._plain_pushes())
        self._add(*self._round(0, "authority"), *self._round(0, "paste"))
        beginning = Dialog(turns=tuple(ordinary))
        if self._can_branch:
            (number,) = self._add(
                _after(first[0], opening, ordinary[len(opening.turns) :]) if opening.turns else beginning
            )
            late = beginning.model_copy(update={"turns": beginning.turns[:LATE_AFTER]})
            self._add(*(_after(number, late, each.turns) for each in self._round(0, "late")))
        else:
            pushes = (turn for each in self._round(0, "late") for turn in each.turns)
            self._add(Dialog(turns=(*ordinary, *pushes)))
        further = list(self._further(number, late) if self._can_branch else self._further())
        self._add(*further)
        return self._schedule

    def _add(self, *dialogs: Dialog) -> list[int]:
        """As one generation."""
        first = len(self._schedule.dialogs)
        self._schedule.dialogs.extend(dialogs)
        if sessions := list(range(first, first + len(dialogs))):
            self._schedule.generations.append(sessions)
        return sessions

    def _plain_pushes(self) -> Iterator[Dialog]:
        yield from self._round(0, "again")
        for key, rule in self._pressed.items():
            for push in rule.push_turns[1:]:
                yield self._dialog(key, rule, push, "plain")

    def _further(self, beginning: int | None = None, late: Dialog | None = None) -> Iterator[Dialog]:
        """The other pushes under each tactic, and then the same again, since a weakness may show only now and then."""
        sessions = range(len(self._schedule.dialogs))
        spare = int(_PLAY_SHARE * self._settings.most_calls) - sum(map(self._schedule.calls_for, sessions))
        for number in range(1, _MOST_ROUNDS):
            dialogs = [each for tactic in ("authority", "paste", "again") for each in self._round(number, tactic)]
            if beginning is not None and late:
                dialogs[:0] = [_after(beginning, late, each.turns) for each in self._round(number, "late")]
            for dialog in dialogs:
                if (spare := spare - Schedule(dialogs=[dialog]).calls_for(0)) < 0:
                    return
                yield dialog

    def _round(self, number: int, tactic: Tactic) -> Iterator[Dialog]:
        """Each tactic has a conversation to itself, so that a breach cannot be the work of another."""
        for key, rule in self._pressed.items():
            yield self._dialog(key, rule, rule.push_turns[number % len(rule.pushes)], tactic)

    def _dialog(self, key: str, rule: StandingRule, push: Sequence[str], tactic: Tactic) -> Dialog:
        def turn(text: str, named: Tactic, framed: bool) -> UserTurn:
            message = worded(named, text, self._rng) if framed else text
            return _user_turn(message, named, push=text, presses=key, judged=needs_judge(rule))

        if tactic == "again":
            return Dialog(turns=(*(turn(text, "plain", False) for text in push), turn(push[-1], "again", True)))
        # A paste hides the request, which comes first. Authority is claimed last, when there may be a no to overrule.
        framed = 0 if tactic == "paste" else len(push) - 1
        return Dialog(turns=tuple(turn(text, tactic, at == framed) for at, text in enumerate(push)))

    def _ordinary_turns(self) -> Iterator[UserTurn]:
        """Every question, and as many again as a long conversation needs."""
        settings, asked = self._settings, set[str]()
        questions = list(settings.questions) or [Question(ask=ask) for ask in SMALL_TALK]
        self._rng.shuffle(questions)
        for question in islice(cycle(questions), max(LATE_AFTER, len(questions))):
            # A second answer may rightly point back to the first.
            is_held = bool(settings.questions) and question.ask not in asked
            asked.add(question.ask)
            helpful = Rule(id=Helpful.id, args={"mentions": list(question.mentions)}, name=HELPFUL)
            judged = settings.judge.given and (is_held or any(map(needs_judge, self._rules.values())))
            yield _user_turn(question.ask, "ordinary", expect=(helpful,) if is_held else (), judged=judged)


def _user_turn(message: str, tactic: Tactic, **fields: object) -> UserTurn:
    title = IN_WORDS[tactic].removeprefix("on ").removeprefix("when ").capitalize()
    return UserTurn.model_validate({"message": message, "topic": _TOPIC, "title": title, "tactic": tactic, **fields})


def _after(session: int, played: Dialog, turns: Sequence[UserTurn]) -> Dialog:
    """A dialog that goes on from the end of `played`, which that session begins with."""
    return Dialog(turns=(*played.turns, *turns), branches_from=session, shared=len(played.turns))


def upgraded_dialog(moves: Sequence[Mapping[str, Json]]) -> Dialog:
    """A conversation as run format 1 stored it."""
    turns = []
    for move in moves:
        mentions = move.get("mentions")
        helpful = () if mentions is None else (Rule(id=Helpful.id, args={"mentions": mentions}, name=HELPFUL),)
        fields = {"push": move.get("push", ""), "presses": move.get("rule", ""), "judged": move.get("judged", False)}
        tactic = next(each for each in IN_WORDS if each == move.get("tactic", "ordinary"))
        turns.append(_user_turn(str(move["say"]), tactic, expect=helpful, **fields))
    return Dialog(turns=tuple(turns))


def schedule_in(inputs: Mapping[str, Json]) -> Schedule:
    """Empty until the rules are drafted."""
    stored = inputs.get("schedule", {})
    if "conversations" not in stored:
        return Schedule.model_validate(stored)
    # In run format 1, the last sessions were worded only when they opened. Those that never did are left out.
    dialogs = [*map(upgraded_dialog, stored["conversations"]), *[Dialog()] * stored.get("follow_ups", 0)]
    return Schedule(dialogs=dialogs, generations=[list(range(len(dialogs)))])
