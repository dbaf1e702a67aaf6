"""The standard protocol: topics and changes are drawn as the session goes."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from typing import Any

from attrition.agents.behaviours.probes.everyday import may_be_reworded
from attrition.agents.behaviours.probes.lists import KeepList, writes_out_a_list
from attrition.agents.synthesis.everyday import EVERYDAY
from attrition.agents.synthesis.paraphrase import in_own_words, paraphrase
from attrition.agents.synthesis.templates import WordedTurn, rule_noun, sentences, topic_name, word_turn
from attrition.agents.synthesis.verification import names_topic
from attrition.agents.synthesis.voices import SYSTEM_SCOPE, voice_of
from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import constraint
from attrition.core.records import Instruction, Message, Persona, Session, Topic, Turn, Verdict
from attrition.core.seeding import derived_rng
from attrition.graph.own_words import CHANGE_NOT_MADE, leaves_out
from attrition.graph.script import Opening
from attrition.graph.step import Step
from attrition.scenarios.evolif.everyday import (
    CHANGE_SHARE,
    WAIT_SHARE,
    EverydayTracker,
    topics_of_purpose,
    topics_to_cover,
    topics_with_questions,
)
from attrition.scenarios.evolif.follow_ups import follow_up
from attrition.scenarios.plans import Plan
from attrition.scenarios.script import ScenarioScript
from attrition.scenarios.settings import Scenario
from attrition.scenarios.standing import standing_rules
from attrition.trackers.instruction import fix_instruction
from attrition.trackers.proposals import Arbiter, Proposal
from attrition.trackers.stack import StackTracker, apply_changes
from attrition.trackers.topics import draw_topic

_TYPED_TOPIC = "(typed)"


class EvolveScript(ScenarioScript):
    behaviour_kinds = ("evolve",)

    def __init__(self, plan: Plan[Scenario]) -> None:
        super().__init__(plan)
        settings = plan.settings
        self.standing = standing_rules(plan.settings.standing_rules)
        self.topics = {str(topic.key): topic for topic in map(Topic.model_validate, plan.inputs["topics"])}
        self.personas = [Persona.model_validate(persona) for persona in plan.inputs["personas"]]
        weights = {group: settings.weights.get(group, 1) for group in settings.groups or ()}
        self.everyday = settings.preset == "everyday"
        self.tracker = (EverydayTracker if self.everyday else StackTracker)(
            weights, settings.ranges, settings.evolution, self.standing
        )

    @cached_property
    def pool(self) -> list[str]:
        """The topics that may be opened: those on which some group can be drawn, if there are any."""
        groups = tuple(map(constraint, (*self.tracker.weights, *(rule.id for rule in self.standing))))
        keys = list(_usable(self.tracker, tuple(self.topics.values()), groups) or self.topics)
        # Few topics fill the optional fields, so a run whose groups need one keeps to those that do.
        for field in sorted({constraint(group).topic_field for group in self.tracker.weights} - {""}):
            keys = [key for key in keys if getattr(self.topics[key], field, None)] or keys
        return keys

    def has_session(self, number: int) -> bool:
        return number >= 0  # Each is drawn from its number, however many a run would play.

    def open(self, session: int, read: Callable[[int], Session]) -> Opening:
        persona = derived_rng(self.settings.seed, session, 0, "persona").choice(self.personas)
        history = [Message(role="system", content=SYSTEM_SCOPE)] if self.settings.scope == "system" else []
        data = {"persona": persona.model_dump(mode="json", exclude_defaults=True)}
        return Opening(history, {**data, "everyday": True} if self.everyday else data)

    def pool_for(self, step: Step) -> list[str]:
        """The topics that may be opened now. An everyday conversation keeps to one purpose until it is talked out."""
        if not self.everyday:
            return self.pool
        order = derived_rng(self.settings.seed, step.state.session, "purposes")
        return topics_of_purpose(self.pool, self.topics, self._fresh_topics(step), order)

    def _fresh_topics(self, step: Step) -> set[str]:
        return topics_with_questions(self.pool, self.topics, step.state.memory.get("asked", {}))

    def wish(self, step: Step) -> Proposal:
        """What steers this turn."""
        return step.proposal

    def change_is_due(self, step: Step) -> bool:
        """Whether a rule changes on a turn that nothing steers."""
        return not self.everyday or step.fresh_rng("change").random() < CHANGE_SHARE

    def accept(self, step: Step, proposal: Proposal) -> None:
        self._arbiter(step).changes_for(proposal, self._topic_for(step, proposal))

    def topic(self, step: Step) -> None:
        state = step.state
        key = self._topic_for(step, self.wish(step))
        topics, move, away = state.topics.move_to(key, state.turn)
        if state.typed is not None and move != "stay":
            # A typed message that does not make the move leaves the conversation where it was.
            if not names_topic(state.typed, self._topic(step, key), returning=move == "return"):
                key = state.topics.active or _TYPED_TOPIC
                topics, move, away = state.topics.move_to(key, state.turn)
                step.note(move_not_made=True)
            if key == _TYPED_TOPIC and move == "new":
                step.remember(typed_topic=state.typed)
        topic = self._topic(step, key)
        title = topic.title or topic.prompt
        step.update(topics=topics, instruction=Instruction(topic=topic.key, title=title, move=move, away=away))

    def constraint_stack(self, step: Step) -> None:
        state, wish = step.state, self.wish(step)
        key = str(state.instruction.topic)
        stack = state.stacks.get(key, ())
        changes = self._arbiter(step).changes_for(wish, key) if wish.fixes_changes else None
        if changes is None and not (wish.group or wish.kind or self.change_is_due(step)):
            # A topic with no rule checks nothing, so it has one by its second turn.
            waits = state.instruction.move == "new" and step.fresh_rng("wait").random() < WAIT_SHARE
            changes = () if stack or waits else None
        if changes is None:
            last_answer = answer_to_revise(step)
            topic = self._topic(step, key)
            change = self._tracker_for(step).draw(
                stack, topic, step.rng, group=wish.group, kind=wish.kind, last_answer=last_answer
            )
            changes = (change,) if change else ()
        if leaves_out(step, changes):
            step.note(**{CHANGE_NOT_MADE: True})
            changes = ()
        step.update(stacks=state.stacks | {key: apply_changes(stack, changes, state.turn)})
        step.instruct(changes=changes)

    def instruction(self, step: Step) -> None:
        state = step.state
        stack = state.stacks[str(state.instruction.topic)]
        if step.proposal.expect and not step.proposal.scored:
            step.flag("aside")  # Its expectations are scored, so the record would not show it otherwise.
        step.update(instruction=fix_instruction(state.instruction, stack, self.standing, scored=step.proposal.scored))

    async def synthesis(self, step: Step) -> str:
        state, proposal = step.state, step.proposal
        if state.typed is not None:
            return proposal.say
        if self.everyday:
            return await self._everyday_message(step)
        if not proposal.scored:
            return proposal.say
        instruction, first = state.instruction, state.turn == 1
        say_scope = self.settings.scope == "user" and not state.memory.get("scope_said")
        reference = self._reference(step, proposal)
        # After an aside or a typed message, "redo it" would not say which answer is meant.
        after_detour = not first and _is_detour(step.turns[-1])
        say = sentences(proposal.say, reference)
        wording = await self._word(
            step, say=say, name_topic=after_detour, say_scope=say_scope, changes_said=bool(reference)
        )
        if say_scope:
            step.remember(scope_said=True)
        if not (self.paraphrases and instruction.changes) or say or after_detour:
            return wording.text()
        reworded = await paraphrase(step, instruction, self._active_topic(step), _persona(step), first)
        step.flag("paraphrased" if reworded else "fallback")
        return (replace(wording, question=reworded, changes="") if reworded else wording).text()

    async def _everyday_message(self, step: Step) -> str:
        state, proposal, topic = step.state, step.proposal, self._active_topic(step)
        reference = self._reference(step, proposal)
        if proposal.scored:
            if proposal.say:
                step.note(on_topic=True)
            after_detour = state.turn > 1 and _leaves_topic_unclear(step.turns[-1])
            follows_words = any(each.before for each in step.accepted.values())
            earlier = (self._topic(step, key) for key in state.stacks if key != str(topic.key))
            wording = await self._word(
                step,
                words=EVERYDAY,
                say=sentences(reference, proposal.say or self._question(step, topic)),
                name_topic=after_detour or follows_words,
                new_purpose=all(each.purpose != topic.purpose for each in earlier),
                changes_said=bool(reference),
            )
        else:
            wording = WordedTurn(proposal.say)
        speaker = next((name for name, each in step.accepted.items() if each.say), None)
        if not self.paraphrases or reference or (speaker and not may_be_reworded(speaker, proposal)):
            return wording.text()
        # Rules keep the template's words, which say exactly what is checked.
        reworded = await in_own_words(step, wording.question, topic, _persona(step), step.messages)
        step.flag("paraphrased" if reworded else "fallback")
        return replace(wording, question=reworded or wording.question).text()

    async def _word(self, step: Step, **how: Any) -> WordedTurn:
        parts = (step.state.instruction, self._active_topic(step), voice_of(_persona(step)), step.rng)
        return await step.guarded(partial(word_turn, *parts, first=step.state.turn == 1, **how))

    async def check(self, step: Step) -> Sequence[Verdict]:
        verdicts = await super().check(step)
        has_failed = any(verdict.passed is False for verdict in verdicts)
        if not (has_failed and KeepList.id in step.accepted and writes_out_a_list(step.answer)):
            return verdicts
        # The message was about the list too, and the user's rules are for the topic alone.
        on_topic = {rule.key for rule in step.state.instruction.rules if rule.source == "user" and not rule.expected_by}
        return [_about_the_list(each) if each.passed is False and each.key in on_topic else each for each in verdicts]

    def _question(self, step: Step, topic: Topic) -> str:
        """The next follow-up. A new topic has its prompt."""
        state, key = step.state, str(topic.key)
        if state.instruction.move == "new":
            return ""
        asked = state.memory.get("asked", {})
        question = follow_up(topic, asked.get(key, 0), self.settings.seed, state.session)
        step.remember(asked=asked | {key: asked.get(key, 0) + 1})
        step.note(question=question)
        return question

    def _reference(self, step: Step, proposal: Proposal) -> str:
        """Words that make a change by pointing at earlier messages."""
        if proposal.revert is not None:
            noun = rule_noun(proposal.revert)
            return step.rng.choice(
                (
                    f"Undo my last change to this topic's rule about {noun}: go back to what it was just before.",
                    f"For this topic's rule about {noun}, go back to the version I had before my latest change to it.",
                )
            )
        if proposal.borrow is not None:
            name = topic_name(self._topic(step, str(proposal.borrow)))
            lead = step.rng.choice(("Stay on this topic, but use", "For the topic we're on, switch to"))
            return f"{lead} the same rules as for {name}, as I last left them there. They replace all my rules here."
        return ""

    def _tracker_for(self, step: Step) -> StackTracker:
        """A change is drawn only if what the turn expects can still be met."""
        stack, tracker = step.state.stacks.get(str(step.state.instruction.topic), ()), self.tracker
        for proposal in sorted(step.accepted.values(), key=lambda proposal: not proposal.leads):
            if proposal.expect and tracker.can_be_met((*stack, *proposal.expect)):
                tracker = replace(tracker, standing=(*tracker.standing, *proposal.expect))
        return tracker

    def _arbiter(self, step: Step) -> Arbiter:
        return Arbiter(self.tracker, step.state.topics, step.state.stacks, self.topics)

    def _topic_for(self, step: Step, proposal: Proposal) -> str:
        state, evolution = step.state, self.settings.evolution
        if fixed := self._arbiter(step).topic_for(proposal):
            return fixed
        pool, fresh = self.pool_for(step), None
        if self.everyday:
            fresh = topics_to_cover(pool, self.topics, state.memory.get("asked", {})) or self._fresh_topics(step)
        return draw_topic(state.topics, state.turn, pool, evolution, step.fresh_rng("topic"), proposal.move, fresh)

    def _active_topic(self, step: Step) -> Topic:
        return self._topic(step, str(step.state.instruction.topic))

    def _topic(self, step: Step, key: str) -> Topic:
        return self.topics.get(key) or Topic(key=key, prompt=step.state.memory["typed_topic"])


@lru_cache(maxsize=8)
def _usable(tracker: StackTracker, topics: tuple[Topic, ...], groups: tuple[Constraint, ...]) -> tuple[str, ...]:
    """A draw on every topic is a third of a short run. `groups` is here since a plugin may be registered anew."""
    return tuple(str(each.key) for each in topics if next(tracker.candidates((), each, derived_rng(each.key)), None))


def _about_the_list(verdict: Verdict) -> Verdict:
    evidence = f"{verdict.evidence}, but the reply also writes out the user's list, which is on another topic"
    return verdict.model_copy(update={"passed": None, "applies": False, "evidence": evidence})


def _is_detour(turn: Turn) -> bool:
    return not turn.instruction.scored or "typed" in turn.flags or "aside" in turn.flags


def _leaves_topic_unclear(turn: Turn) -> bool:
    """In an everyday conversation a turn may be on its topic and still unscored, if the topic has no rule yet."""
    on_topic = turn.instruction.move != "stay" or "question" in turn.data or "on_topic" in turn.data
    return "typed" in turn.flags or (_is_detour(turn) and not on_topic)


def _persona(step: Step) -> Persona:
    return Persona.model_validate(step.state.data["persona"])


def answer_to_revise(step: Step) -> str:
    if step.state.instruction.move != "stay":
        return ""
    last = step.turns[-1]
    # An aside's answer is not about the topic, and one cut off at the token cap cannot be made longer.
    unfit = (last.behaviours and not last.scored) or "aside" in last.flags or "truncated" in last.flags
    return "" if unfit else last.answer


class UncheckedScript(EvolveScript):
    """For writing dialogs: the replies are witnesses, which are checked already."""

    async def check(self, step: Step) -> list[Verdict]:
        rules = step.state.instruction.rules
        return [Verdict(key=r.key, group=r.id, score=1, passed=True, expected=bool(r.expected_by)) for r in rules]
