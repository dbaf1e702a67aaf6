"""Reading every log before any is scored, so that a run knows its size and no judge is paid in vain."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from attrition.constraints.reading import answer_of
from attrition.core.errors import InputError
from attrition.core.paths import shareable
from attrition.core.text import count, well_formed, with_stop
from attrition.models.providers.dialects.fields import Broken
from attrition.models.providers.dialects.messages import Said, read_messages
from attrition.models.providers.replies import clean
from attrition.scenarios.logs.calls import Call
from attrition.scenarios.logs.chains import Calls
from attrition.scenarios.logs.conversations import Conversation, conversation_of
from attrition.scenarios.logs.events import with_words_beside
from attrition.scenarios.logs.files import entries
from attrition.scenarios.logs.records import Single, Whole, read_record
from attrition.scenarios.logs.rows import Row, check_is_one_conversation, conversations_in, in_order
from attrition.scenarios.logs.spool import Spool
from attrition.scenarios.settings import MAX_SESSIONS

_BROKEN_NAMED = 20


def _remarks_on(conversation: Conversation) -> Iterator[str]:
    turns = conversation.turns
    replied = [turn for turn in turns if turn.rounds and not turn.unchecked]
    if not turns:
        yield "The user never speaks, so there is nothing to check"
    elif not turns[-1].rounds:
        yield "The last message has no reply, and so no verdict"
    if any(turn.ends_before_answer for turn in replied):
        yield "A turn ends on a tool call or on narration, so the rules on an answer's form do not apply to it"
    if any(not (turn.ends_before_answer or answer_of(turn.rounds[-1].said.text)) for turn in replied):
        yield "A turn ends with no reply in words, and is not scored"
    if conversation.opening.rounds:
        yield "The assistant speaks before the user does, and only what rules forbid is checked in those words"
    if any(turn.attachments or any(each.said.attachments for each in turn.rounds) for turn in turns):
        yield "An image or another attachment is left out"
    yield from dict.fromkeys(f"{turn.unchecked.value}, so it is not scored" for turn in turns if turn.unchecked)


def _read_rows(rows: list[Row], name: str) -> list[Said]:
    messages = [message for _, message in rows]
    if not name:
        check_is_one_conversation(messages)
    return read_messages(with_words_beside(in_order(messages)))


class Logbook:
    """The conversations of some files. One that is broken keeps its place among them, with its problem."""

    def __init__(self, spool: Spool) -> None:
        self._spool, self._calls = spool, Calls(spool)
        self._places: list[int] = []
        self._remarks: Counter[str] = Counter()
        self._problems: list[str] = []
        self._broken = self.longest = 0
        self._has_replies = self._has_calls = False

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Conversation]:
        for conversation in map(self._spool.load, self._places):
            conversation.hides_calls &= not self._has_calls
            yield conversation

    async def read(self, paths: Sequence[Path]) -> None:
        for path in paths:
            await self._read_file(path)
        # One conversation's calls may be spread over many files.
        for saids, name, source in self._calls.conversations():
            if isinstance(saids, str):
                self._keep_broken(saids, name, source)
            else:
                self._keep(saids.copy, name, source)
            await asyncio.sleep(0)
        if not self._places:
            raise InputError(f"{', '.join(map(str, paths))}: found no conversation, and no call to a chat model.")
        if self._broken == len(self):
            if more := self._broken - len(self._problems):
                self._problems.append(f"And {more:,} more.")
            raise InputError("\n".join((*self._problems, "Nothing was imported: no conversation could be read.")))
        if not (self._has_replies or self._broken):
            advice = 'Put each among the messages, with the role "assistant", or in a field called "response".'
            raise InputError(f"{', '.join(map(str, paths))}: found no reply to a user, so nothing to check. {advice}")

    async def _read_file(self, path: Path) -> None:
        file, is_empty = well_formed(shareable(str(path))), True
        rows: dict[str, list[int]] = {}
        for line, record in entries(path):
            source, is_empty = f"{file}, line {line}", False
            for found in [record] if isinstance(record, Broken) else read_record(record):
                if isinstance(found, Whole):
                    self._keep(found.saids.copy, found.id, source, may_be_transcript=found.is_transcript)
                elif isinstance(found, Single):
                    rows.setdefault(found.conversation, []).append(self._spool.keep((line, found.message)))
                elif isinstance(found, Call):
                    found.source = source
                    self._calls.add(found)
                else:
                    self._keep_broken(str(found), "", source)
            await asyncio.sleep(0)  # Lets an interrupt in.
        if is_empty:
            raise InputError(f"{path}: it holds no conversation.")
        for shared_id, places in rows.items():
            for name, own in conversations_in(list(map(self._spool.load, places)), shared_id):
                source = f"{file}, line {min(line for line, _ in own)}"
                self._keep(partial(_read_rows, own, name), name, source)
            await asyncio.sleep(0)

    def _keep(self, read: Callable[[], list[Said]], name: str, source: str, may_be_transcript: bool = True) -> None:
        try:
            conversation = conversation_of(read(), name, source)
        except Broken as error:
            self._keep_broken(str(error), name, source)
        else:
            self.longest = max(self.longest, len(conversation.turns))
            self._has_replies |= any(turn.rounds for turn in conversation.turns)
            self._has_calls |= any(each.said.calls for turn in conversation.turns for each in turn.rounds)
            # Whoever logs the system prompt logs the model's side, where the calls are.
            conversation.hides_calls = may_be_transcript and not conversation.opening.system
            self._remarks.update(_remarks_on(conversation))
            self._append(conversation)

    def _keep_broken(self, cause: str, name: str, source: str) -> None:
        problem = clean(f"{source}: {with_stop(cause)}")
        self._broken += 1
        if self._broken <= _BROKEN_NAMED:
            self._problems.append(problem)
        self._append(Conversation(id=clean(name), source=source, problem=problem))

    def _append(self, conversation: Conversation) -> None:
        if len(self) == MAX_SESSIONS:
            raise InputError(f"a run holds at most {MAX_SESSIONS:,} conversations. Import them in parts.")
        self._places.append(self._spool.keep(conversation))

    def notes(self) -> list[str]:
        notes = [f"{text}: {count(times, 'conversation')}." for text, times in self._remarks.items()]
        if traces := self._calls.traces_with_helpers:
            notes.append(f"Model calls whose output the user did not get are left out: {count(traces, 'trace')}.")
        if calls := self._calls.untraced_helpers:
            notes.append(f"What looks like a router's or a guard's is left out: {count(calls, 'model call')}.")
        return notes
