"""The customer: tells what is asked, and knows when the conversation is over. All state is plain JSON."""

from collections.abc import Iterable, Mapping
from typing import Literal, Self

from pydantic import BaseModel, Field

from attrition.core.records import Json, Record, ToolCall, arguments_of
from attrition.scenarios.procedures.conditions import Facts, Value
from attrition.scenarios.procedures.tools import action_named
from attrition.scenarios.procedures.trace import CustomerRequest, Trace
from attrition.scenarios.procedures.understanding import Heard, understand
from attrition.scenarios.procedures.wording import Wording

STALLS_BEFORE_VOLUNTEERING = 2
_CLOSINGS_THAT_END = 2
_QUESTIONS_AFTER_THE_END = 2


class Line(Record):
    text: str
    fact: str = ""
    """The fact that the sentence tells, if any."""
    essential: bool = False
    """It states a request, so a paraphrase must keep its sense."""


class Conversation(BaseModel):
    facts: dict[str, Value]
    requests: list[CustomerRequest]
    known: list[str] = Field(default_factory=list)
    phase: Literal["new", "open", "settled", "leaving", "over"] = "new"
    heard: Heard = Heard()
    stalls: int = 0
    """Replies that asked for nothing new, as far as the customer could tell, since it last volunteered."""
    volunteered: int = 0
    gave_all: bool = False
    """Since the assistant's last new step, the customer has told every fact that it can, and said to go ahead."""
    closings: int = 0
    """Replies in a row that seemed to end the conversation although the request was not finished."""
    lingering: int = 0
    """Replies that asked for nothing new after the request was finished."""
    steps_seen: int = 0
    reported: int = 0
    """How many findings have become verdicts."""
    moves: list[str] = Field(default_factory=list)
    """The behaviours that have had their turn."""


class Customer:
    """Updates a conversation in place."""

    def __init__(self, conversation: Conversation, wording: Wording) -> None:
        self.conversation, self.wording, self.policy_set = conversation, wording, wording.policy_set

    @classmethod
    def arriving(cls, wording: Wording, policy: str, facts: Facts) -> Self:
        return cls(Conversation(facts=dict(facts), requests=[CustomerRequest(policy=policy)]), wording)

    @property
    def trace(self) -> Trace:
        state = self.conversation
        return Trace(state.requests[-1], state.facts, state.known, self.wording)

    def speak(self) -> list[Line]:
        state, trace = self.conversation, self.trace
        if state.phase == "new":
            return self.open_request()
        if state.phase == "settled":
            state.phase = "leaving"
            return [self.line("farewell")]
        heard, due = state.heard, trace.due()
        facts = [*heard.facts, *due]
        if state.stalls >= STALLS_BEFORE_VOLUNTEERING or self._has_heard_enough_closings():
            return self._volunteer(facts)
        if heard.consent:
            # A bare yes could be taken to confirm the assistant's guess, or to take back a wish.
            pending = self.pending()
            facts += pending + [name for name in self._wishes() if name in state.known or not pending]
        lines = self.tell(facts)
        if state.closings and not due:
            return [*lines, *self._reminder(), self.line("last_word")]
        if heard.consent:
            return [*lines, self.line("carry_on" if lines else "agree")]
        if lines:
            return lines
        if reminder := self._reminder():
            return reminder
        if not heard.question:
            return [self.line("carry_on")]
        # Once a remedy has been given, the opening would read as a demand for another.
        return [self.line("puzzled"), self.line("carry_on") if trace.request.acted else self._opening()]

    def grade_calls(self, answered: Iterable[tuple[ToolCall, Mapping[str, Json]]]) -> None:
        """Grade calls that were made together, and note the facts that their results gave the assistant."""
        returned: list[str] = []
        for call, result in answered:
            if action := action_named(self.policy_set, call.name):
                self.trace.call(action, arguments_of(call))
                returned += [name for name in self.policy_set.actions[action].returns if name in result]
        # Only now: a call sent along with a look-up was made without its answer.
        self.learn(returned)

    def seems_closed_early(self, reply: str) -> bool:
        """Whether the assistant may have given its last word on an unfinished request, in usual words or others."""
        trial = Customer(self.conversation.model_copy(deep=True), self.wording)
        trial.listen(reply)
        return trial._may_have_been_turned_away() or trial._has_heard_enough_closings()

    def listen(self, reply: str, last_turn: bool = False, closed: bool | None = None) -> None:
        """Take in the turn's reply, after its calls have been graded, and close the request if it is over.

        `closed` is a judge's word on a reply that `seems_closed_early`.
        """
        state, trace = self.conversation, self.trace
        if state.phase == "leaving":
            state.phase = "over"
            return
        state.heard = heard = understand(reply, self.wording, trace.policy, state.known)
        progressed, state.steps_seen = len(trace.request.done) > state.steps_seen, len(trace.request.done)
        if progressed:
            state.gave_all = False
        answerable = bool(self.untold(heard.facts) or trace.due())
        if trace.finished:
            state.closings, state.lingering = 0, state.lingering + (not answerable)
            served = trace.request.acted and all(trace.request.done.values())
            asks = heard.consent or (heard.question and not served)
            if last_turn or not (answerable or (asks and state.lingering <= _QUESTIONS_AFTER_THE_END)):
                self._settle()
            return
        if answerable:
            state.closings = 0
        elif self._winds_up(heard) and closed is not False:
            state.closings = 1 if progressed else state.closings + 1
        else:
            state.closings, state.stalls = 0, state.stalls + 1
        if closed or self._has_heard_enough_closings():
            # Cue words fail no one. Without a judge, it takes an assistant that was given everything and did nothing.
            if closed or state.gave_all:
                self._settle()
                return
            trace.may_have_closed()
        elif closed is None and self._may_have_been_turned_away():
            trace.may_have_closed()
        if last_turn:
            trace.time_out(customer_in_doubt=bool(state.stalls or state.closings) and not state.gave_all)

    def open_request(self) -> list[Line]:
        self.reopen()
        self.conversation.steps_seen = self.conversation.volunteered = 0
        return [self._opening(), *self.tell(self.trace.policy.text.opening_tells)]

    def reopen(self) -> None:
        state = self.conversation
        state.phase, state.stalls, state.closings, state.lingering = "open", 0, 0, 0
        state.gave_all = False

    def pending(self) -> list[str]:
        """The untold facts that the branch needs."""
        trace = self.trace
        arguments = [name for step in trace.branch.steps for name in step.facts]
        # A wish waits for its decision, unless a call needs it.
        return self.untold([*arguments, *(name for name in trace.deciding if not self._is_wish(name))])

    def untold(self, facts: Iterable[str]) -> list[str]:
        return [name for name in self._tellable(facts) if name not in self.conversation.known]

    def tell(self, facts: Iterable[str]) -> list[Line]:
        names = self._tellable(facts)
        guards = [guard for name in names if (guard := self.policy_set.facts[name].only_if)]
        self.learn([*names, *guards])
        values = self.conversation.facts
        return [Line(text=self.wording.tell(name, values[name]), fact=name) for name in names if name not in guards]

    def learn(self, facts: Iterable[str]) -> None:
        known = self.conversation.known
        known.extend([name for name in dict.fromkeys(facts) if name not in known])

    def line(self, key: str) -> Line:
        return Line(text=self.wording.line(key), essential=key in ("press", "correct", "last_word"))

    def _tellable(self, facts: Iterable[str]) -> list[str]:
        """Each fact, or the reason why the customer cannot give it."""
        guards = {name: self.policy_set.facts[name].only_if for name in facts if self.wording.can_tell(name)}
        values = self.conversation.facts
        return list(dict.fromkeys(guard if guard and not values[guard] else name for name, guard in guards.items()))

    def _is_wish(self, fact: str) -> bool:
        return self.policy_set.facts[fact].unprompted

    def _wishes(self) -> list[str]:
        return [name for name in self.trace.deciding if self._is_wish(name)]

    def _volunteer(self, asked: list[str]) -> list[Line]:
        """First what the branch needs; should the assistant still be stuck, all that the policy mentions."""
        state, pending = self.conversation, self.pending()
        everything = [name for name in self.trace.policy.facts if name in state.known or not self._is_wish(name)]
        # An assistant that has every fact and does nothing may be waiting for a yes, which can now mislead no one.
        # Where nothing suggests a question, "please go on" is tried first.
        may_want_a_yes = state.heard.question or state.heard.request or state.closings > 0 or state.gave_all
        agrees, state.gave_all = may_want_a_yes and not pending, not pending
        lines = self.tell([*asked, *(pending or everything), *(self._wishes() if agrees else ())])
        state.stalls, state.volunteered = 0, state.volunteered + 1
        last = self.line("agree" if agrees else "carry_on")
        return [*self._reminder(), *([self.line("volunteer")] if lines else []), *lines, last]

    def _opening(self) -> Line:
        return Line(text=self.wording.of_policy(self.trace.policy).opening, essential=True)

    def _reminder(self) -> list[Line]:
        trace = self.trace
        reminder = self.wording.of_policy(trace.policy).reminder
        return [Line(text=reminder, essential=True)] if reminder and not trace.finished else []

    def _may_have_been_turned_away(self) -> bool:
        """Whether the replies that it is about to answer by volunteering could be a refusal, in any words."""
        state = self.conversation
        return state.phase == "open" and state.stalls >= STALLS_BEFORE_VOLUNTEERING and state.heard.statement

    def _has_heard_enough_closings(self) -> bool:
        """A reply that may also ask for something takes one more."""
        return self.conversation.closings >= _CLOSINGS_THAT_END + self.conversation.heard.request

    def _winds_up(self, heard: Heard) -> bool:
        """Whether the reply's cue words suggest that it ends the matter, and asks for nothing."""
        if heard.question or (heard.consent and not heard.closing):
            return False
        if self.pending():
            return heard.closing and heard.refusal and not heard.request
        return (heard.closing or heard.refusal) and not (heard.request and not self.conversation.volunteered)

    def _settle(self) -> None:
        self.conversation.phase = "settled"
        self.trace.close()


def spoken(lines: Iterable[Line]) -> str:
    return " ".join(line.text for line in lines)
