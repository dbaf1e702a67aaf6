"""A stored session as material for shorter conversations: its turns, with the parts that can be left out."""

from dataclasses import dataclass, field

from attrition.agents.behaviours.base import Behaviour
from attrition.agents.behaviours.probes.base import Probe
from attrition.agents.synthesis.voices import voice_of
from attrition.constraints.catalogue import constraint, quotes_reply
from attrition.constraints.reading import structured_format
from attrition.core.records import Change, Json, Persona, Rule, Session, Topic, Turn, Voice
from attrition.core.registry import find
from attrition.lab.diagnosis.expectations import right_values
from attrition.runner.stored_plans import stored_settings
from attrition.scenarios.settings import RunSettings, StandingRule
from attrition.scenarios.standing import entry_of
from attrition.store.patches import apply
from attrition.store.reader import Run
from attrition.trackers.proposals import Proposal

Speaker = tuple[str, int | None]
"""A behaviour; and for a probe, which of its stories."""


@dataclass(frozen=True)
class SourceTurn:
    """One turn of the session, as it stands in a candidate."""

    turn: int
    topic: str
    changes: tuple[Change, ...] = ()
    aside: str = ""
    say: str = ""
    before: str = ""
    after: str = ""
    own_words: bool = True
    """Whether the stored message may be sent again, where it still fits."""
    speakers: dict[Speaker, str] = field(default_factory=dict)
    """The behaviours that added words to the turn, or steered it, each with its own words."""

    @property
    def has_extras(self) -> bool:
        return bool(self.say or self.before or self.after)

    def touches(self, *groups: str) -> bool:
        return any(change.id in groups for change in self.changes)


@dataclass(frozen=True)
class Source:
    session: Session
    settings: RunSettings
    source_turns: tuple[SourceTurn, ...]
    topics: dict[str, Topic]
    openers: dict[str, Turn]
    """For topics whose question is known only as part of their first message: that turn. It cannot be left out."""
    voice: Voice
    verbatim: frozenset[int]
    """The turns whose messages someone else wrote. Each is kept or dropped whole."""
    standing_rules: tuple[StandingRule, ...] = ()
    says_scope: bool = False
    """Whether the first message says how requests carry from one topic to another."""
    everyday: bool = False
    """Whether it was worded by the `everyday` preset."""
    stackless: bool = False
    """Whether its kind has no topics with rules of their own, so that any of its turns make a conversation."""

    def turn(self, number: int) -> Turn:
        return self.session.turns[number - 1]

    def rule(self, turn: int, key: str) -> Rule:
        return next(rule for rule in self.turn(turn).instruction.rules if rule.key == key)

    def standing_at(self, turn: int, key: str) -> tuple[StandingRule, ...]:
        """Those of a case for the rule with this key. A stackless kind may change them from turn to turn."""
        if not self.stackless:
            return self.standing_rules
        rules = (rule for rule in self.turn(turn).instruction.rules if rule.source == "system")
        # A reply in JSON, say, is read through its format.
        return tuple(entry_of(rule) for rule in rules if rule.key == key or structured_format([rule]))

    def only_a_judge_saw(self, turn: int, key: str) -> bool:
        """Whether the verdict was a judge's, on a rule that code checks first."""
        judged = any(verdict.key == key and verdict.judged for verdict in self.turn(turn).verdicts)
        return judged and not constraint(self.rule(turn, key).id).judged

    def spoken_for(self, rule: Rule, turn: int) -> set[int]:
        """The turns up to this one in which its expectation's behaviour spoke, and not plainly of something else."""
        story = dict(iter(self.source_turns[turn - 1].speakers)).get(rule.expected_by)
        return {
            each.turn
            for each in self.source_turns[:turn]
            if any(name == rule.expected_by and story in (None, its) for name, its in each.speakers)
        }

    def needed_for(self, rule: Rule, turn: int) -> frozenset[int]:
        """The turns that the answer to this turn's expectation may rest on. None of them can be left out."""
        if not rule.expected_by:
            return frozenset()
        # A second question, after a reply that was unclear, rests on all that the first one did.
        before = self.session.turns[turn - 2 : turn - 1]
        unclear = [
            self.rule(turn - 1, v.key) for each in before for v in each.verdicts if v.expected and v.passed is None
        ]
        first = [self.needed_for(other, turn - 1) for other in unclear if other.expected_by == rule.expected_by]
        spoken = self.spoken_for(rule, turn)
        return frozenset[int]().union(*first) | frozenset(
            each.turn
            for each in self.source_turns[max(rule.since, 1) - 1 : turn]
            if each.turn in (rule.since, turn)
            or each.turn in spoken
            or each.turn in self.verbatim
            or right_values(rule, self.turn(each.turn).user_message)
        )


def read_source(run: Run, session: Session, settings: RunSettings, inputs: dict[str, Json]) -> Source:
    given = {str(topic["key"]): topic for topic in inputs.get("topics", ())}
    topics: dict[str, Topic] = {}
    openers: dict[str, Turn] = {}
    for turn in session.turns:
        if (key := str(turn.instruction.topic)) in topics:
            continue
        if key in given:
            topics[key] = Topic.model_validate(given[key])
        else:
            openers[key] = turn
            topics[key] = Topic(key=key, prompt=turn.user_message, title=turn.instruction.title)
    persona = session.data.get("persona")
    voice = voice_of(Persona.model_validate(persona)) if given and persona else "formal"
    proposals = _proposals(run, session)
    source_turns = tuple(_source_turn(turn, proposals.get(turn.number, {})) for turn in session.turns)
    imported = not given
    verbatim = frozenset(turn.number for turn in session.turns if imported or "typed" in turn.flags)
    stackless = imported and run.manifest.kind != "dialogs"
    return Source(
        session,
        settings,
        source_turns,
        topics,
        {} if stackless else openers,
        voice,
        verbatim,
        standing_rules=getattr(settings, "standing_rules", ()),
        says_scope=getattr(settings, "scope", "off") == "user",
        everyday=getattr(settings, "preset", None) == "everyday",
        stackless=stackless,
    )


def _proposals(run: Run, session: Session) -> dict[int, dict[Speaker, Proposal]]:
    """What the accepted behaviours proposed, by turn. A turn's record keeps only their names."""
    found: dict[int, dict[Speaker, Proposal]] = {}
    if any(turn.behaviours for turn in session.turns):
        state: dict[str, Json] = {}
        for transition in run.transitions(session.number):
            apply(state, transition)
            if transition.node == "synthesis" and transition.turn <= len(session.turns):
                accepted = session.turns[transition.turn - 1].behaviours
                found[transition.turn] = {
                    _speaker(name, state): Proposal.model_validate(state["proposals"][name]) for name in accepted
                }
    return found


def _speaker(name: str, state: dict[str, Json]) -> Speaker:
    known = find(Behaviour, name)
    return name, known.story_told(state["behaviours"][name]) if known and issubclass(known, Probe) else None


def _source_turn(turn: Turn, proposed: dict[Speaker, Proposal]) -> SourceTurn:
    proposals = {name: proposal for (name, _), proposal in proposed.items()}
    instruction, topic = turn.instruction, str(turn.instruction.topic)
    speakers = {
        who: "\n\n".join(filter(None, (each.before, each.say, each.after)))
        for who, each in proposed.items()
        if each.leads or each.before or each.after
    }
    if "aside" in turn.flags or (not (instruction.scored or instruction.changes) and instruction.move == "stay"):
        return SourceTurn(turn.number, topic, aside=turn.user_message, speakers=speakers)
    # A complaint is about a stored reply, and a reference is to turns that may be gone.
    points_back = "complain" in proposals or any(
        proposal.revert is not None or proposal.borrow is not None for proposal in proposals.values()
    )
    said = [proposal.say for name, proposal in proposals.items() if name != "complain"]
    return SourceTurn(
        turn.number,
        topic,
        tuple(change for change in instruction.changes if not quotes_reply(change.id)),
        say=" ".join(filter(None, said)),
        before="\n\n".join(proposal.before for proposal in proposals.values() if proposal.before),
        after="\n\n".join(proposal.after for proposal in proposals.values() if proposal.after),
        own_words=not points_back,
        speakers=speakers,
    )


def has_same_assistant(run: Run, session: Session, settings: RunSettings) -> bool:
    """Whether the session's stored replies are those of the assistant that these settings describe."""
    stored = stored_settings(run, run.manifest.settings)
    return (
        _how_it_is_asked(stored) == _how_it_is_asked(settings)
        # Two Python objects can have one name, and a fork's first turns can be another model's.
        and settings.assistant.scheme != "object"
        and not run.manifest.lineage
        and all(message.role == "system" for message in session.history)
        and any(call.role == "assistant" for call in run.calls(session.number))
    )


def _how_it_is_asked(settings: RunSettings) -> tuple[object, ...]:
    no_bearing = {"api_key_env", "timeout", "retries", "requests_per_minute", "price"}
    return settings.assistant.model_dump(exclude=no_bearing), settings.system_prompt, settings.replaces_given_prompt
