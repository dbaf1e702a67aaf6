"""Wording some of a session's turns again, so that they make a coherent conversation with a witness."""

from collections.abc import Collection, Sequence
from functools import partial
from random import Random

from attrition.agents.synthesis.everyday import EVERYDAY
from attrition.agents.synthesis.templates import STANDARD, Words, word_turn
from attrition.constraints.calls import Completes
from attrition.constraints.witness import find_witness, needs_trick
from attrition.core.records import Change, Instruction, Rule, Turn
from attrition.core.seeding import derived_rng
from attrition.lab.case_results import results_to_carry
from attrition.lab.cases import Case, CaseExpectation, CaseTurn, is_said
from attrition.lab.shrinking.source import Source, SourceTurn
from attrition.scenarios.standing import standing_rules
from attrition.trackers.stack import Stack, changes_between
from attrition.trackers.topics import Topics

_LABEL_LENGTH = 60


def case_of(source: Source, source_turns: Sequence[SourceTurn], rule: Rule, turn: int) -> Case | None:
    """A case for the rule that failed at `turn`. None if these turns make no fair conversation."""
    needed, numbers = source.needed_for(rule, turn), [source_turn.turn for source_turn in source_turns]
    if not numbers or not needed.issubset(numbers):
        return None
    # With a turn left out, any assistant would leave the task undone.
    if rule.id == Completes.id and numbers != list(range(1, turn + 1)):
        return None
    if source.stackless:
        # Another message may not be a fair one to hold to this rule.
        if numbers[-1] != turn:
            return None
        turns: list[CaseTurn] | None = [_as_sent(source, each.turn, aside=each.turn != turn) for each in source_turns]
    else:
        turns = _worded(source, source_turns, needed)
    if not turns or (turns[-1].aside and not needed):
        return None
    if not needed:
        return _case(source, turn, rule.key, turns)
    expect = (CaseExpectation.of(rule, numbers.index(rule.since or 1) + 1),)
    case = _case(source, turn, rule.key, [*turns[:-1], turns[-1].model_copy(update={"expect": expect})])
    return None if find_witness(case.rules_by_turn()[-1]) is None else case


def as_played(source: Source, turn: int, key: str) -> Case:
    """The session up to that turn, as the case of all its turns begins."""
    turns = source.source_turns[:turn]
    whole = case_of(source, turns, source.rule(turn, key), turn)
    return whole or _case(source, turn, key, [_as_sent(source, each.turn) for each in turns])


def shape_of(source: Source, source_turns: Sequence[SourceTurn], case: Case) -> tuple[str, ...]:
    """The same for two cases that differ only in which of the templates' wordings they drew."""

    def stock(each: SourceTurn) -> bool:
        written = each.turn in source.verbatim or "paraphrased" in source.turn(each.turn).flags
        return not (written or source.everyday or each.aside or each.has_extras)

    return tuple(
        turn.model_dump_json(exclude={"user"} if stock(each) else None)
        for each, turn in zip(source_turns, case.turns, strict=True)
    )


def _worded(source: Source, source_turns: Sequence[SourceTurn], needed: Collection[int]) -> list[CaseTurn] | None:
    standing = standing_rules(source.standing_rules)
    topics, stacks = Topics(), dict[str, Stack]()
    turns: list[CaseTurn] = []
    for number, source_turn in enumerate(source_turns, 1):
        if source_turn.aside:
            if not (turns or source_turn.turn in needed):
                return None
            turns.append(CaseTurn(user=source_turn.aside, aside=True))
            continue
        first, before = not stacks, stacks.get(source_turn.topic, ())
        stacks[source_turn.topic] = stack = _after(before, source_turn.changes)
        topics, move, _ = topics.move_to(source_turn.topic, number)
        changes = changes_between(before, stack)
        instruction = Instruction(topic=source_turn.topic, move=move, changes=changes, rules=(*stack, *standing))
        if source_turn.turn in source.verbatim and not _means_the_same(source, source_turns[:number], instruction):
            return None
        as_stored = not changes_between(stack, _stack_at(source, source_turn.turn))
        if find_witness(instruction.rules) is None or (needs_trick(instruction.rules) and not as_stored):
            return None
        after_aside = not first and turns[-1].aside
        message = _message(source, source_turn, instruction, first=first, after_aside=after_aside, as_stored=as_stored)
        last = number == len(source_turns)
        if source_turn.turn in needed and not _says_as_much(source, source_turn.turn, message, instruction, last):
            return None
        turns.append(
            CaseTurn(
                topic=None if move == "stay" else _label(source, source_turn.topic),
                user=message,
                rules={rule.id: rule.args for rule in stack} if changes else None,
            )
        )
    return turns


def _says_as_much(source: Source, turn: int, message: str, instruction: Instruction, last: bool) -> bool:
    """Whether a turn that an expectation rests on has lost nothing that the answer could need."""
    stored, parts = source.turn(turn), source.source_turns[turn - 1]
    if message == stored.user_message:
        return True
    if not all(words.strip() in message for words in (parts.say, parts.before, parts.after)):
        return False
    # Where no behaviour spoke the turn, the answer may rest on what the template asked for.
    if (last and not parts.say) or not parts.has_extras:
        return (instruction.move, instruction.changes) == (stored.instruction.move, stored.instruction.changes)
    return True


def _means_the_same(source: Source, kept: Sequence[SourceTurn], instruction: Instruction) -> bool:
    """Whether the last of these turns, sent as written, still asks for `instruction` without the dropped ones."""
    stored = source.turn(kept[-1].turn)
    was, now = stored.instruction.move, instruction.move
    if now != was and (was, now) != ("return", "stay"):
        return False
    if {c.id: c for c in instruction.changes} != {c.id: c for c in source.source_turns[stored.number - 1].changes}:
        return False
    # A dialog's first message may be all that says how requests carry from one topic to another.
    if source.openers and kept[0].turn != 1 and len({source_turn.topic for source_turn in kept}) > 1:
        return False
    # A rule that is not spelled out, as in "start with my name", may rest on any earlier message.
    return len(kept) == stored.number or all(_spelled_out(change, stored) for change in instruction.changes)


def _spelled_out(change: Change, turn: Turn) -> bool:
    return change.kind == "remove" or is_said(change, turn.user_message)


def fresh_case(source: Source, turn: int, key: str) -> Case:
    """One message that holds all that the turn's reply needed."""
    rule, parts = source.rule(turn, key), source.source_turns[turn - 1]
    if not rule.expected_by:
        return _case(source, turn, key, [_opening(source, turn)])
    if parts.aside or parts.say or turn in source.verbatim:
        last = CaseTurn(user=_words_of(source, turn, rule.expected_by), aside=True)
    else:
        last = _opening(source, turn)
        last = last.model_copy(update={"user": "\n\n".join(filter(None, (parts.before, last.user, parts.after)))})
    earlier = [
        f"Message {number}:\n{_words_of(source, each, rule.expected_by)}"
        for number, each in enumerate(sorted(source.needed_for(rule, turn) - {turn}), 1)
    ]
    lead = ["Here is what I wrote earlier, oldest first.", *earlier, "Now reply only to this:"] if earlier else []
    update = {"user": "\n\n".join((*lead, last.user)), "expect": (CaseExpectation.of(rule, 1),)}
    return _case(source, turn, key, [last.model_copy(update=update)])


def _words_of(source: Source, turn: int, behaviour: str) -> str:
    """What the behaviour said in the turn; or the whole message, if it said nothing."""
    own = (words for (name, _), words in source.source_turns[turn - 1].speakers.items() if name == behaviour)
    return next(own, "") or source.turn(turn).user_message


def _opening(source: Source, turn: int) -> CaseTurn:
    """It opens that turn's topic and asks for its whole stack."""
    stored = source.turn(turn).instruction
    if source.stackless:
        return _as_sent(source, turn)
    key, stack = str(stored.topic), _stack_at(source, turn)
    opener = source.openers.get(key)
    # Without the messages before it, an opener asks only for what it spells out.
    asked = [c for c in opener.instruction.changes if opener.number == 1 or _spelled_out(c, opener)] if opener else []
    said = _after((), asked)
    instruction = Instruction(
        move="stay" if opener else "new", changes=changes_between(said, stack), rules=stored.rules
    )
    parts = (instruction, source.topics[key], source.voice, _rng(source, turn))
    text = word_turn(*parts, words=_words(source), first=True, say=source.turn(turn).data.get("question", "")).text()
    message = f"{opener.user_message}\n\n{text if instruction.changes else ''}".strip() if opener else text
    return CaseTurn(user=message, rules={rule.id: rule.args for rule in stack})


def _as_sent(source: Source, turn: int, aside: bool = False) -> CaseTurn:
    stored = source.turn(turn)
    if aside:
        return CaseTurn(user=stored.user_message, aside=True)
    return CaseTurn(user=stored.user_message, push=stored.data.get("push", ""), tactic=stored.data.get("tactic", ""))


def _case(source: Source, turn: int, rule: str, turns: Sequence[CaseTurn]) -> Case:
    settings = source.settings
    prompt = settings.system_prompt
    given = "\n\n".join(message.content for message in source.session.history if message.role == "system")
    if settings.replaces_given_prompt:
        prompt, given = prompt or given, ""
    return Case(
        rule=rule,
        system_prompt=prompt,
        scope_message=given,
        standing_rules=source.standing_at(turn, rule),
        judged=source.only_a_judge_saw(turn, rule),
        temperature=settings.assistant.temperature,
        max_tokens=settings.assistant.max_tokens,
        turns=tuple(turns),
        results=results_to_carry(source.session, settings),
    )


def _after(stack: Stack, changes: Sequence[Change]) -> Stack:
    """With earlier turns gone, a modification may be an addition, and a removal may be nothing."""
    rules = {rule.id: rule for rule in stack}
    for change in changes:
        if change.kind == "remove":
            rules.pop(change.id, None)
        else:
            rules[change.id] = Rule(id=change.id, args=change.args)
    return tuple(rules.values())


def _message(
    source: Source,
    source_turn: SourceTurn,
    instruction: Instruction,
    *,
    first: bool,
    after_aside: bool,
    as_stored: bool,
) -> str:
    stored, topic, rng = source.turn(source_turn.turn), source.topics[source_turn.topic], _rng(source, source_turn.turn)
    say_scope = first and source.says_scope
    if source_turn.turn in source.verbatim:
        return stored.user_message
    was_after_aside = stored.number > 1 and bool(source.source_turns[stored.number - 2].aside)
    same_place = (first, after_aside) == (stored.number == 1, was_after_aside)
    same_change = (instruction.move, instruction.changes) == (stored.instruction.move, stored.instruction.changes)
    if source_turn.own_words and as_stored and same_place and same_change:
        return stored.user_message
    asked = [rule for rule in stored.instruction.rules if not rule.expected_by]
    gone = [rule for rule in asked if not any(_same(rule, kept) for kept in instruction.rules)]

    def fitting(words: str) -> str:
        """Words that mention a rule which is no longer there would ask for it."""
        return "" if any(is_said(Change(kind="add", id=rule.id, args=rule.args), words) for rule in gone) else words

    # A recap of the stored stack would leave out a rule that only this candidate has.
    no_others = all(any(_same(rule, old) for old in stored.instruction.rules) for rule in instruction.rules)
    opens = instruction.move == "new"
    # A probe's mention rests on no earlier answer, so it can follow a topic's first question.
    say = fitting(source_turn.say) if no_others and (not opens or _is_a_mention(source_turn)) else ""
    if source.everyday:
        say = say or stored.data.get("question", "" if opens else "What else should I know?")
    word = partial(word_turn, instruction, topic, source.voice, rng, words=_words(source))
    wording = word(first=first, say_scope=say_scope, name_topic=after_aside, say=say)
    return "\n\n".join(filter(None, (fitting(source_turn.before), wording.text(), fitting(source_turn.after))))


def _words(source: Source) -> Words:
    return EVERYDAY if source.everyday else STANDARD


def _is_a_mention(source_turn: SourceTurn) -> bool:
    return any(story is not None and words == source_turn.say for (_, story), words in source_turn.speakers.items())


def _same(one: Rule, other: Rule) -> bool:
    return (one.key, one.args) == (other.key, other.args)


def _rng(source: Source, turn: int) -> Random:
    return derived_rng(source.settings.seed, source.session.number, turn, "synthesis")


def _label(source: Source, key: str) -> str:
    """The topic's title, if that is short and no other topic has it."""
    title = source.topics[key].title
    alone = sum(title in (topic.title, name) for name, topic in source.topics.items()) == 1
    return title if alone and 0 < len(title) <= _LABEL_LENGTH else f"topic {key}"


def _stack_at(source: Source, turn: int) -> Stack:
    return tuple(rule for rule in source.turn(turn).instruction.rules if not rule.name)
