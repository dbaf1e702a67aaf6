"""Playing a case without paying again for a beginning whose replies are on record."""

from dataclasses import replace

from attrition.core.records import Message, Reply, Session
from attrition.lab.case_playing import CasePlayer, calls_for
from attrition.lab.cases import Case
from attrition.models.targets.base import Request, Target
from attrition.runner.stored_plans import stored_settings
from attrition.scenarios.settings import RunSettings
from attrition.store.reader import Run

_Said = tuple[str, ...]
# The text of such a reply does not say all that its verdict rests on.
_NOT_WHOLE = {"truncated", "refusal", "redacted", "looping", "trimmed", "cut_by_window"}
_NO_BEARING_ON_REPLIES = {"api_key_env", "timeout", "retries", "requests_per_minute", "price"}


class Recording:
    """The replies of one assistant under one system prompt, by all that was said before each."""

    def __init__(self, player: CasePlayer, key: str) -> None:
        self._player, self._key, self.meter = player, key, player.meter
        self._replies: dict[_Said, Message] = {}

    def add(self, session: Session) -> None:
        """Only up to the reply that broke the rule under test, so that every failure of it is a fresh one."""
        said: _Said = ()
        for turn in session.turns:
            broke = any(verdict.key == self._key and verdict.passed is False for verdict in turn.verdicts)
            plain = [message.role for message in turn.messages] == ["user", "assistant"] and turn.answer
            if broke or not plain or _NOT_WHOLE.intersection(turn.flags) or turn.messages[1].tool_calls:
                return
            asked, reply = turn.messages
            self._replies.setdefault((*said, asked.content), reply)
            said = (*said, asked.content, reply.content)

    def beginning_of(self, case: Case) -> list[Message]:
        """The replies on record for its first turns. The last turn never has one."""
        said: _Said = ()
        replies = []
        for turn in case.turns[:-1]:
            if (reply := self._replies.get((*said, turn.user))) is None:
                break
            replies.append(reply)
            said = (*said, turn.user, reply.content)
        return replies

    def calls_for(self, case: Case) -> int:
        return calls_for(case) - len(self.beginning_of(case))

    async def play(self, case: Case) -> Session:
        replies, targets = self.beginning_of(case), self._player.targets
        resumed = {**targets, "assistant": _Resumed(replies, targets["assistant"])}
        return await replace(self._player, targets=resumed, prepaid=len(replies)).play(case)


class _Resumed(Target):
    def __init__(self, replies: list[Message], live: Target) -> None:
        self._replies, self._live = replies, live

    async def reply(self, request: Request) -> Reply | str:
        if request.turn > len(self._replies):
            return await self._live.reply(request)
        recorded = self._replies[request.turn - 1]
        return Reply(text=recorded.content, send_back=recorded.send_back)


def speaks_for(run: Run, session: Session, settings: RunSettings) -> bool:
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
    endpoint = settings.assistant.model_dump(exclude=_NO_BEARING_ON_REPLIES)
    return endpoint, settings.system_prompt, settings.replaces_given_prompt
