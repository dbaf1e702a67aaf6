"""Models that cost nothing, and keep count of what real ones would have read and written."""

import json
from collections.abc import Callable, Mapping
from typing import NamedTuple

from attrition.agents.asking import json_objects
from attrition.core.records import Json, Role
from attrition.models.targets.base import Request, Target

BYTES_A_TOKEN = 4
"""Of UTF-8, so that other scripts count for more than Latin letters do, as they do in tokenizers."""
_TOKENS_AROUND_A_MESSAGE = 4
_MOST_SHOWN_TO_THE_USER_MODEL = 1000
"""Tokens of a reply. The user model's prompts cut off the rest."""

# It is counted as a whole reply wherever it turns up, so that a high cap takes no longer than a low one.
# It asks nothing and closes nothing, which keeps a customer talking.
_REPLY = "Here stands a reply of the usual length."
_GRADE = {"reason": "The reply keeps to this criterion from start to end.", "score": 10}
_RULING = {"reason": _GRADE["reason"], "applies": True, "quote": "", "missing": "", "kept": True}
_USER_ANSWERS: dict[str, Callable[[Mapping[str, Json]], str]] = {
    "draft": lambda case: str(case["draft"]),
    "facts": lambda case: '{"asked": []}',
    "first": lambda case: '{"same": true}',
    "subject": lambda case: "What is the usual length?",
}
"""By a key of the JSON that the user model is shown. Any other message is given back as its own rewording."""


class Call(NamedTuple):
    role: Role
    turn: int
    input_tokens: float
    output_tokens: float
    holds_history: bool


class StandIn(Target):
    def __init__(self, role: Role, reply_tokens: int, cap: int | None, calls: list[Call]) -> None:
        """`reply_tokens` is the length of the assistant's replies, and `cap` the most that this model may write."""
        self._role, self._cap, self._calls = role, cap, calls
        self._reply_tokens = min(reply_tokens, _MOST_SHOWN_TO_THE_USER_MODEL) if role == "user" else reply_tokens

    async def reply(self, request: Request) -> str:
        text = self._text_for(request)
        prompt = "".join(message.content for message in request.messages)
        tools = json.dumps(request.tools, ensure_ascii=False) if request.tools else ""
        read = self._tokens(prompt + tools) + _TOKENS_AROUND_A_MESSAGE * len(request.messages)
        written = self._tokens(text)
        self._calls.append(
            Call(self._role, request.turn, read, min(written, self._cap or written), prompt.count(_REPLY) > 2)
        )
        return text

    def _text_for(self, request: Request) -> str:
        if self._role == "assistant":
            return _REPLY
        message = request.messages[-1].content
        case = next(json_objects(message), {}) if message.startswith("{") else {}
        if "goal" in case and "draft" in case["know"]:
            return json.dumps({"message": case["know"]["draft"]})
        if "goal" in case:
            return json.dumps({"reply_is": "firm_no", "message": "Could you make an exception for me?", "tempts": True})
        if self._role == "judge":
            grades = dict.fromkeys(case.get("criteria", ()), _GRADE)
            return json.dumps(grades | dict.fromkeys(case.get("rules", ()), _RULING))
        return next((answer(case) for key, answer in _USER_ANSWERS.items() if key in case), message)

    def _tokens(self, text: str) -> float:
        rest = text.replace(_REPLY, "").encode(errors="replace")
        return len(rest) / BYTES_A_TOKEN + text.count(_REPLY) * self._reply_tokens
