"""Telling the assistant's calls from a router's or a guard's, where no trace says what the user was told.

Such a helper has a system prompt of its own, and reads the same message as the assistant, or the assistant's reply.
What tells the two apart is that only the assistant's replies come back in the history of later requests.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from attrition.constraints.reading import answer_of
from attrition.scenarios.logs.calls import Call

AMBIGUOUS = (
    "calls with different system prompts answer the same message, and nothing shows which reply the user got. "
    "Export only the assistant's calls, or whole traces. If they are separate conversations, give each an id"
)
_NEIGHBOURS = 20
"""A helper's call is made within so many calls of the assistant's."""
_SHORTEST_QUOTE = 20
"""A shorter text may stand inside another by chance."""


class _Exchange(NamedTuple):
    place: int
    prompt: int
    previous_reply: str
    message: str
    reply: str

    def may_help(self, other: "_Exchange") -> bool:
        """Whether this call could be a helper's, on the turn that `other` answers."""
        if self.prompt == other.prompt or self.previous_reply not in ("", other.previous_reply):
            return False
        return any(
            text == self.message or (len(text) >= _SHORTEST_QUOTE and text in self.message)
            for text in (other.message, other.reply)
        )


def sort_out(calls: Iterable[tuple[int, Call]]) -> tuple[set[int], set[int]]:
    """The places of the helpers' calls, and of those that cannot be told from one. `calls` are in order of time."""
    in_a_history: set[tuple[str, int]] = set()
    replies: dict[int, tuple[str, int, int]] = {}
    pairs: list[tuple[int, int]] = []
    messages: dict[int, tuple[int, int]] = {}
    recent: dict[str, deque[_Exchange]] = defaultdict(lambda: deque(maxlen=_NEIGHBOURS))
    for place, call in calls:
        history = [answer_of(said.text).strip() for said in call.sent if said.role == "assistant"]
        in_a_history.update((call.conversation, hash(text)) for text in history)
        if (exchange := _exchange_of(place, call, history)) is None:
            continue
        replies[place] = call.conversation, hash(exchange.reply), exchange.prompt
        messages[place] = hash(exchange.message), len(exchange.message)
        for other in recent[call.conversation]:
            pairs += [(a.place, b.place) for a, b in ((exchange, other), (other, exchange)) if a.may_help(b)]
        recent[call.conversation].append(exchange)
    assistants_prompts = {prompt for name, reply, prompt in replies.values() if (name, reply) in in_a_history}
    helpers, ambiguous = set(), set()
    without_id: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for suspect, rival in pairs:
        conversation, _, prompt = replies[suspect]
        if prompt in assistants_prompts:
            continue
        if replies[rival][2] in assistants_prompts:
            helpers.add(suspect)
        elif conversation:
            ambiguous |= {suspect, rival}
        else:
            without_id[prompt].append((suspect, rival))
    # A prompt is a helper's if half its calls are. Fewer may be chance, as when two users both write "Hello".
    uses = Counter(prompt for _, _, prompt in replies.values())
    for prompt, its_pairs in without_id.items():
        suspects = {suspect for suspect, _ in its_pairs}
        asked = {messages[place] for place in suspects}
        is_chance = len(asked) == 1 and (min(asked)[1] < _SHORTEST_QUOTE or len(replies) > _NEIGHBOURS)
        if 2 * len(suspects) >= uses[prompt] and not is_chance:
            ambiguous.update(*its_pairs)
    as_helper = Counter(replies[place][2] for place in helpers)
    helpers = {
        place
        for place, (conversation, _, prompt) in replies.items()
        if 2 * as_helper[prompt] >= uses[prompt] or (conversation and place in helpers)
    }
    return helpers, ambiguous - helpers


def _exchange_of(place: int, call: Call, history: list[str]) -> _Exchange | None:
    """None unless the call answers a user's message in words."""
    message = next((said.text.strip() for said in reversed(call.sent) if said.role == "user"), "")
    if not (message and call.received) or call.received[-1].calls:
        return None
    previous_reply = next(filter(None, reversed(history)), "")
    reply = answer_of(call.received[-1].text).strip()
    return _Exchange(place, hash(call.prompt), previous_reply, message, reply) if reply else None
