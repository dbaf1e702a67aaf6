"""What `limits` would use. The real search is run against an imagined assistant, which takes no model."""

from attrition.core.records import EndReason, Instruction, Message, Session, Turn, Verdict
from attrition.lab.cases import Case
from attrition.memory.abilities import MOST_CALLS
from attrition.memory.kind import LimitSettings
from attrition.memory.layouts import measure
from attrition.models.targets.in_process import as_target
from attrition.runner.estimating import Estimate, estimate_of_calls
from attrition.runner.launching import check_can_play
from attrition.runner.stand_ins import BYTES_A_TOKEN, Call
from attrition.scenarios.plans import Plan

_USUAL_REPLY = 50
"""Tokens. Every message asks for a short one."""


class _NeverFails:
    def __init__(self, system_prompt: str, reply_tokens: int, can_rewind: bool) -> None:
        self.calls: list[Call] = []
        self._system_prompt, self._reply_tokens, self._can_rewind = system_prompt, reply_tokens, can_rewind
        self._beginnings: set[int] = set()

    async def play(self, case: Case, earlier: Session | None) -> Session:
        reply = Message(role="assistant", content="x" * self._reply_tokens * BYTES_A_TOKEN)
        passed = Verdict(key=case.rule, group="answer", score=1, passed=True)
        turns, beginning, read = [], 0, len(self._system_prompt.encode()) / BYTES_A_TOKEN
        for number, turn in enumerate(case.turns, 1):
            beginning, read = hash((beginning, turn.user)), read + len(turn.user.encode()) / BYTES_A_TOKEN
            is_shared = beginning in self._beginnings and (self._can_rewind or earlier) and number < len(case.turns)
            if not is_shared:
                self.calls.append(Call("assistant", number, read, self._reply_tokens, holds_history=True))
            self._beginnings.add(beginning)
            read += self._reply_tokens
            played = {"messages": (Message(role="user", content=turn.user), reply), "answer": reply.content}
            turns.append(Turn(number=number, instruction=Instruction(), verdicts=(passed,), outcome="passed", **played))
        return Session(number=0, end=EndReason.END_OF_DIALOG, turns=tuple(turns))


def _can_rewind(plan: Plan[LimitSettings]) -> bool:
    """As far as can be told with no connection and no import."""
    endpoint = plan.settings.assistant
    keeps_history, can_rewind = bool(endpoint.http and not endpoint.http.sends_history), False
    if "assistant" in plan.objects:
        target = as_target(plan.objects["assistant"])
        keeps_history, can_rewind = target.keeps_history, target.can_rewind
    keeps_history = keeps_history if endpoint.keeps_history is None else endpoint.keeps_history
    return not keeps_history or (can_rewind if endpoint.can_rewind is None else endpoint.can_rewind)


async def estimate_limits(plan: Plan[LimitSettings]) -> Estimate:
    check_can_play(plan)
    settings, can_rewind = plan.settings, _can_rewind(plan)
    reply_tokens = min(_USUAL_REPLY, settings.assistant.max_tokens or _USUAL_REPLY)
    assistant = _NeverFails(settings.system_prompt, reply_tokens, can_rewind)
    for ability in settings.only:
        await measure(ability, settings.up_to, settings.seed, assistant.play, can_rewind)
    assumptions = (
        "No limit is assumed. A low one costs less. One near the largest size takes more questions there, and can "
        f"double the tokens. An ability takes at most {MOST_CALLS} calls.",
        "" if not can_rewind else "An assistant that keeps its own history, and cannot rewind, takes more calls.",
        f"Each reply is assumed to have {reply_tokens} tokens, and no reasoning, since short ones are asked for.",
    )
    return estimate_of_calls(plan, assistant.calls, assumptions)
