"""Reading every log before any is scored, so that a broken one costs nothing."""

import asyncio
import pickle
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from attrition.constraints.reading import answer_of
from attrition.core.errors import InputError
from attrition.core.paths import shareable
from attrition.core.text import well_formed
from attrition.core.words import count
from attrition.scenarios.logs.conversations import Conversation, read_conversation
from attrition.scenarios.logs.files import entries
from attrition.scenarios.logs.messages import Broken
from attrition.scenarios.settings import MAX_SESSIONS

_BROKEN_NAMED = 20


def _remarks_on(conversation: Conversation) -> dict[str, bool]:
    turns = conversation.turns
    wordless = any(turn.rounds and not answer_of(turn.rounds[-1].text) for turn in turns)
    return {
        "The last message has no reply, and so no verdict": bool(turns) and not turns[-1].rounds,
        "A turn ends with no reply in words, and is not scored": wordless,
        "The assistant speaks before the user does, which is kept and not checked": bool(conversation.opening.rounds),
        "The user never speaks, so there is nothing to check": not turns,
        "An image or another attachment is left out": any(turn.attachments or turn.wordless for turn in turns),
    }


class Logbook:
    """The conversations, in a private temporary file: they may be too many for memory, and a pipe is read once."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._remarks: Counter[str] = Counter()
        self.conversations = self.longest = 0

    async def read(self, paths: Sequence[Path]) -> None:
        problems, broken = [], 0
        for path in paths:
            name, before = well_formed(shareable(str(path))), self.conversations + broken
            for line, written in entries(path):
                try:
                    conversation = read_conversation(written)
                except (Broken, RecursionError) as error:
                    broken += 1
                    problems += [f"{path}, line {line}: {error}"] * (broken <= _BROKEN_NAMED)
                else:
                    conversation.source = f"{name}, line {line}"
                    self._keep(conversation)
                await asyncio.sleep(0)  # Lets an interrupt in.
            if before == self.conversations + broken:
                raise InputError(f"{path}: it holds no conversation.")
        if broken:
            more = [f"And {broken - _BROKEN_NAMED:,} more."] * (broken > _BROKEN_NAMED)
            advice = f"Nothing was imported: {count(broken, 'broken conversation')} to mend or remove."
            raise InputError("\n".join((*problems, *more, advice)))

    def _keep(self, conversation: Conversation) -> None:
        if self.conversations == MAX_SESSIONS:
            raise InputError(f"a run holds at most {MAX_SESSIONS:,} conversations. Import them in parts.")
        self.conversations, self.longest = self.conversations + 1, max(self.longest, len(conversation.turns))
        self._remarks.update({text: int(holds) for text, holds in _remarks_on(conversation).items()})
        try:
            pickle.dump(conversation, self._spool)
        except OSError as error:
            raise InputError(f"cannot write to the temporary folder: {error.strerror}") from None

    def notes(self) -> list[str]:
        return [f"{text}: {count(times, 'conversation')}." for text, times in self._remarks.items() if times]

    def __iter__(self) -> Iterator[Conversation]:
        self._spool.seek(0)
        return (pickle.load(self._spool) for _ in range(self.conversations))
