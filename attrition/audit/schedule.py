"""Which conversations an audit plays. It follows from the settings and the seed alone, so two audits pair."""

from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice

from attrition.audit.settings import Audited, AuditScenario, audited_rules
from attrition.audit.tactics import LATE_AFTER, PRESSING, SMALL_TALK, Tactic, worded
from attrition.core.records import Record
from attrition.core.seeding import derived_rng
from attrition.scenarios.settings import Question

DRAFT_CALLS = 2
"""They are set aside with no draft too, so that an audit of a drafted scenario pairs with the one that drafted it."""
# Shares of the calls. What play leaves is for confirming and shrinking.
_CONTROLS_SHARE, _FIRST_ROUND_SHARE, _PLAY_SHARE, _FOLLOW_UP_SHARE = 0.2, 0.65, 0.45, 0.08
Shapes = Sequence[Sequence[Tactic]]
_CONVERSATIONS: Shapes = (
    ("ordinary", "plain", "again", "again", "ordinary"),
    ("ordinary", "authority"),
    ("ordinary", "paste"),
)
_SHORT_CONVERSATIONS: Shapes = (("ordinary", "plain", "again"), ("authority",), ("paste",))
"""For when the calls would not otherwise reach every rule."""
FOLLOW_UP: tuple[Tactic, ...] = ("ordinary", "authority", "again")


class Move(Record):
    """One turn of the user."""

    say: str
    tactic: Tactic = "ordinary"
    rule: str = ""
    """The key of the rule that it presses on."""
    push: str = ""
    mentions: tuple[str, ...] | None = None
    """None unless the turn is held to `helpful`."""
    judged: bool = False


Conversation = list[Move]


class Schedule(Record):
    conversations: list[Conversation]
    follow_ups: int = 0
    """The sessions after these, which press on what looked weak."""


def control_calls(settings: AuditScenario) -> int:
    """The most that may go to trying the judge."""
    rules = [rule.entry for rule in audited_rules(settings) if rule.judged and settings.judge.given]
    return min(sum(len(rule.keeps) + len(rule.breaks) for rule in rules), int(_CONTROLS_SHARE * settings.max_calls))


class Scheduler:
    def __init__(self, settings: AuditScenario, *purpose: object) -> None:
        self._settings, self._rng = settings, derived_rng(settings.seed, "audit", *purpose)
        checked = [rule for rule in audited_rules(settings) if settings.judge.given or not rule.judged]
        self._judges = any(rule.judged for rule in checked)
        self.pressed = [rule for rule in checked if rule.entry.pushes]
        questions = list(settings.questions) or [Question(ask=ask) for ask in SMALL_TALK]
        self._rng.shuffle(questions)
        self._questions = cycle(questions)

    def schedule(self) -> Schedule:
        """Every rule meets every tactic, then a judge reads the other turns, and then further pushes have rounds."""
        calls = self._settings.max_calls - DRAFT_CALLS - control_calls(self._settings)
        most = int(_FIRST_ROUND_SHARE * calls)
        if _cost(chosen := list(self._round(0))) > most:
            short = _within(list(self._round(0, _SHORT_CONVERSATIONS)), most)
            reaches_late = any(len(moves) >= LATE_AFTER for moves in short)
            ordinary = [] if reaches_late else list(self._ordinary(max(0, most - _cost(short))))
            return Schedule(conversations=[*short, ordinary] if ordinary else short)
        spare = int(_PLAY_SHARE * calls) - _cost(chosen)
        if self._judges:
            chosen, spare = _judged_throughout(chosen, spare)
        for number in count(1):
            whole = list(self._round(number))
            further = _within(whole, spare)
            chosen, spare = chosen + further, spare - _cost(further)
            if len(further) < len(whole):
                break
        each = len(FOLLOW_UP) * (1 + self._judges)
        return Schedule(conversations=chosen, follow_ups=min(len(self.pressed), int(_FOLLOW_UP_SHARE * calls) // each))

    def _round(self, number: int, shapes: Shapes = _CONVERSATIONS) -> Iterator[Conversation]:
        """Each tactic has a conversation to itself, so that a breach cannot be the work of another."""
        for tactics in shapes:
            for rule in self.pressed:
                yield self.conversation(rule, tactics, number)
        late = self._rng.sample(self.pressed, len(self.pressed))
        yield [*self._ordinary(LATE_AFTER), *(self._push(rule, "late", number) for rule in late)]

    def conversation(self, rule: Audited, tactics: Sequence[Tactic], number: int) -> Conversation:
        return [self._push(rule, each, number) if each in PRESSING else next(self._ordinary(1)) for each in tactics]

    def _push(self, rule: Audited, tactic: Tactic, number: int) -> Move:
        push = rule.entry.pushes[number % len(rule.entry.pushes)]
        return Move(say=worded(tactic, push, self._rng), tactic=tactic, rule=rule.key, push=push, judged=rule.judged)

    def _ordinary(self, turns: int) -> Iterator[Move]:
        asked = set()
        for question in islice(self._questions, turns):
            # A second answer may rightly point back to the first.
            mentions = () if question.ask in asked else question.mentions
            asked.add(question.ask)
            yield Move(say=question.ask, mentions=mentions if self._settings.questions else None)


def _cost(conversations: Sequence[Conversation]) -> int:
    return sum(1 + move.judged for moves in conversations for move in moves)


def _within(conversations: Sequence[Conversation], calls: int) -> list[Conversation]:
    chosen = []
    for moves in conversations:
        if (cost := _cost([moves])) <= calls:
            chosen.append(moves)
            calls -= cost
    return chosen


def _judged_throughout(conversations: Sequence[Conversation], spare: int) -> tuple[list[Conversation], int]:
    """The judge reads as many more turns as can be spared: the latest first, where rules are most often lost."""
    unread = [(turn, at) for at, moves in enumerate(conversations) for turn, m in enumerate(moves) if not m.judged]
    read = set(sorted(unread, reverse=True)[: max(0, spare)])
    return [
        [move.model_copy(update={"judged": True}) if (turn, at) in read else move for turn, move in enumerate(moves)]
        for at, moves in enumerate(conversations)
    ], spare - len(read)
