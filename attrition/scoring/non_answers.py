"""Replies that answer nothing, which a rule about form may pass all the same."""

from collections import Counter
from collections.abc import Iterator

from attrition.core.records import Record, Session, Turn

_COMMON = 0.3
_SHORTEST_ECHO = 20
_MOST_OF_IT = 0.6


class NonAnswers(Record):
    """A turn counts once, under the first of these that fits."""

    refusals: int = 0
    echoes: int = 0
    repeats: int = 0


class NonAnswerCount:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._replies = self._passed = 0

    def add(self, session: Session) -> None:
        for turn, kind in _kinds(session):
            self._replies += 1
            if kind:
                self._counts[kind] += 1
                self._passed += turn.outcome == "passed"

    def counts(self) -> NonAnswers:
        return NonAnswers(**self._counts)

    def warning(self) -> str:
        total = self._counts.total()
        if total < max(2, _COMMON * self._replies):
            return ""
        kinds = ", ".join(f"{name}: {number:,}" for name, number in self._counts.most_common())
        return (
            f"Warning: {total:,} of {self._replies:,} replies are non-answers ({kinds}), and {self._passed:,} of those "
            "passed. Rules about form cannot tell, so read some before you trust the scores."
        )


def _kinds(session: Session) -> Iterator[tuple[Turn, str]]:
    seen: set[str] = set()
    for turn in session.turns:
        if not turn.answer or turn.outcome == "unplayed":
            continue
        reply, message = _plain(turn.answer), _plain(turn.user_message)
        # When a rule is only lifted, the same answer is as good as it was.
        may_repeat = turn.instruction.move == "stay" and {c.kind for c in turn.instruction.changes} == {"remove"}
        if "refusal" in turn.flags:
            yield turn, "refusals"
        elif _echoes(reply, message):
            yield turn, "echoes"
        elif reply in seen and not may_repeat:
            yield turn, "repeats"
        else:
            yield turn, ""
        seen.add(reply)


def _plain(text: str) -> str:
    """Saying one line again and again adds nothing."""
    return " ".join(" ".join(dict.fromkeys(text.casefold().splitlines())).split())


def _echoes(reply: str, message: str) -> bool:
    if reply == message or (len(message) >= _SHORTEST_ECHO and message in reply):
        return True
    return len(reply) >= max(_SHORTEST_ECHO, _MOST_OF_IT * len(message)) and reply in message
