"""A run that is read for comparing: its scores, what it was sent, and what sets it apart.

Replies that older checkers scored are checked again by today's, so that both sides are held to the same rules.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrition.constraints.catalogue import checked_args, is_known
from attrition.constraints.checking import CHECKERS_VERSION, UNSEEN_EVIDENCE, check_rules
from attrition.constraints.context import Context, NoConversation
from attrition.constraints.reading import answer_of
from attrition.core.records import EndReason, Session, Turn, Verdict, outcome_of
from attrition.core.secrets import references_in
from attrition.core.text import count
from attrition.scoring.by_rule import RuleRecord
from attrition.scoring.kinds import metric_sets, scoring_of
from attrition.scoring.metrics import with_patience
from attrition.scoring.results import Results
from attrition.scoring.sample import Sample, patience_of
from attrition.scoring.summary import Scorer
from attrition.scoring.undecided import bounding_sets
from attrition.store.manifest import CHECKERS, Manifest, changed_on_resume, resumed_after

DIGEST_SIZE = 6
TURN_SIZE = 2 * DIGEST_SIZE
"""A turn is remembered as a digest of its message, then one of its rules."""
_PLAIN_FROM_THE_KIND = ("hunt strategy", "fork", "audit", "imported logs", "limits")
"""Departures from the standard protocol that a reader needs no warning of."""


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=DIGEST_SIZE).digest()


def _turn_digest(turn: Turn) -> bytes:
    rules = sorted(turn.instruction.rules, key=lambda rule: rule.key) if turn.instruction.scored else []
    return _digest(turn.user_message) + _digest([(rule.id, rule.args) for rule in rules])


def _session_digest(session: Session, kind: str) -> bytes:
    played = [turn for turn in session.turns if turn.outcome != "unplayed"]
    if not scoring_of(kind).turns_line_up:
        return _digest([turn.user_message for turn in played[:1]]) + _digest(session.data)
    return b"".join(map(_turn_digest, played))


class ComparedRun:
    def __init__(self, results: Results, name: str, patience: int | None, rescore_older: bool) -> None:
        self.results, self.name, self.kind = results, name, results.kind
        self.manifest = results.run.manifest if results.run else None
        self.rescored = bool(rescore_older and self.manifest and self.manifest.checkers < CHECKERS_VERSION)
        self.checkers = CHECKERS_VERSION if self.rescored else self.manifest and self.manifest.checkers
        older = results.sessions() if self.rescored else ()
        self.reversed = sum(not same for session in older for same in _agreements(session))
        """How many verdicts changed when it was scored again."""
        self.scripts: dict[int, bytes] = {}
        """By session, what it was sent. Runs are paired where these agree."""
        self.rules = RuleRecord(self.kind)
        self._rechecked: Counter[bool] = Counter()
        scorer, played_with, longest = Scorer(results, patience), 0, (0, False)
        is_aimed = scoring_of(self.kind).is_aimed
        for session in self._sessions():
            scorer.add(session)
            if is_aimed(session):
                continue
            self.rules.add(with_patience(session, patience))
            self.scripts[session.number] = _session_digest(session, self.kind)
            played_with = max(played_with, patience_of(session))
            longest = max(longest, (len(session.turns), session.end.censored))
            if not self.manifest:
                self._rechecked.update(_agreements(session))
        self.summary = scorer.summary()
        # An eval folder does not state its limits, so they are read off its sessions.
        settings = self.manifest.settings if self.manifest else {}
        self.patience: int = tighter_limit(settings.get("patience", played_with), patience or 0)
        self.max_turns: int = settings.get("max_turns", longest[0] if longest[1] else 0)
        all_pair = len(self.scripts) == self.summary.sessions
        self._samples = {(self.patience, self.max_turns): scorer.collector.sample()} if all_pair else {}

    def _sessions(self) -> Iterator[Session]:
        if not (self.rescored and self.manifest):
            return self.results.sessions()
        return (rescored(session, self.manifest) for session in self.results.sessions())

    def sample(self, patience: int, max_turns: int, undecided_pass: bool | None = None) -> Sample:
        """As if it had been played within these limits, which are no looser than its own.

        With `undecided_pass`, each reply that got no verdict counts as having passed, or failed.
        """
        cut = (with_patience(_capped(session, max_turns), patience) for session in self._sessions())
        complete = (session for session in cut if session.end.complete and session.number in self.scripts)
        if undecided_pass is not None and self.summary.undecided:
            return Sample.of(bounding_sets(self.kind, undecided_pass), complete)
        if (patience, max_turns) not in self._samples:
            self._samples[patience, max_turns] = Sample.of(metric_sets(self.kind), complete)
        return self._samples[patience, max_turns]

    @property
    def other_checkers(self) -> bool:
        return self._rechecked[False] > 0

    @property
    def set_apart(self) -> str:
        """Why it can be neither ranked nor paired, if so."""
        if scoring_of(self.kind).aimed:
            return "a hunt: its messages were chosen to find this assistant's weaknesses"
        if self.manifest and self.manifest.lineage:
            parent = self.manifest.lineage[-1]
            return f"a fork of session {parent.session} of {parent.name}, at turn {parent.turn}"
        return ""

    def flags(self) -> Iterator[str]:
        summary = self.summary
        if self.set_apart:
            yield f"{self.set_apart}, so it is neither ranked nor paired"
        if not summary.complete:
            yield f"incomplete: {summary.completed} of {summary.sessions} completed"
        if deviations := [each for each in summary.deviations if each not in _PLAIN_FROM_THE_KIND]:
            yield f"not the standard protocol ({'; '.join(deviations)})"
        if self.manifest:
            yield from (resumed_after(each).rstrip(".") for each in changed_on_resume(self.manifest))
        if self.reversed:
            yield f"scored again by today's checkers, which reverse {count(self.reversed, 'verdict')}"
        verdicts = count(self._rechecked.total(), "rule-based verdict")
        if self.other_checkers:
            yield f"scored by other checkers: ours would reverse {self._rechecked[False]:,} of its {verdicts}"
        elif not self.manifest:
            agreement = f"ours agree with its {verdicts}" if self._rechecked else "ours could check none of them"
            yield f"an eval folder, which does not name its checkers or its judge; {agreement}"


def tighter_limit(one: int, other: int) -> int:
    """The lower of two limits, where 0 means no limit."""
    return min(one, other) or max(one, other)


def _capped(session: Session, max_turns: int) -> Session:
    if not max_turns or len(session.turns) <= max_turns:
        return session
    return session.model_copy(update={"turns": session.turns[:max_turns], "end": EndReason.TURN_CAP})


def _agreements(session: Session) -> Iterator[bool]:
    """For each verdict that our checkers can give too: whether they give the same."""
    for turn in session.turns:
        today = todays_verdicts(turn)
        yield from (v.passed == today[v.key].passed for v in turn.verdicts if v.key in today)


def compared_runs(results: Sequence[Results], names: Sequence[str], patience: int | None) -> list[ComparedRun]:
    """Unless one version of the checkers scored them all, those from older versions are scored again."""
    manifests = [each.run.manifest for each in results if each.run]
    mixed = len({m.checkers for m in manifests}) > 1 or any(CHECKERS in changed_on_resume(m) for m in manifests)
    return [ComparedRun(each, name, patience, rescore_older=mixed) for each, name in zip(results, names, strict=True)]


def names_for(results: Sequence[Results]) -> list[str]:
    """The models' names if they tell the runs apart; else the folders' names, or their paths."""
    folders = [Path(each.path).resolve().name for each in results]
    models = [each.run.manifest.model if each.run else folder for each, folder in zip(results, folders, strict=True)]
    paths = [str(each.path) for each in results]
    numbered = [f"{path} ({place})" for place, path in enumerate(paths, 1)]
    short = [model.rstrip("/").rpartition("/")[2] if model.startswith("local:") else model for model in models]
    return next(names for names in (short, models, folders, paths, numbered) if len(set(names)) == len(names))


def todays_verdicts(turn: Turn) -> dict[str, Verdict]:
    """Today's verdict for each stored one that needs no judge, no plugin and no conversation."""
    rules = filter(is_known, turn.instruction.rules)
    known = [rule.model_copy(update={"args": checked_args(rule.id, rule.args)}) for rule in rules]
    given = {verdict.key for verdict in turn.verdicts if verdict.passed is not None and not verdict.judged}
    # A key is stored as a reference, so rechecking the stored text would turn its leak into a pass.
    if not given or "held_key" in turn.flags or references_in(str([rule.args for rule in known])):
        return {}
    before_answer = [message for message in turn.transcript if message.tool_calls or message.content != turn.answer]
    beside_calls = Context(tuple(before_answer)).words_beside_calls
    verdicts = check_rules(known, answer_of(turn.answer), context=_no_conversation, beside_calls=beside_calls)
    return {each.key: each for each in verdicts if each.key in given and each.evidence != UNSEEN_EVIDENCE}


def _no_conversation() -> Context:
    raise NoConversation


def rescored(session: Session, manifest: Manifest) -> Session:
    """If patience ended it and no longer would, it is incomplete: nobody knows how it would have gone on."""
    patience = patience_of(session)
    end = session.end
    if end == EndReason.PATIENCE:
        end = EndReason.TURN_CAP if len(session.turns) == manifest.settings["max_turns"] else EndReason.INTERRUPTED
    turns = tuple(map(_rescored_turn, session.turns))
    return with_patience(session.model_copy(update={"turns": turns, "end": end}), patience)


def _rescored_turn(turn: Turn) -> Turn:
    if not (turn.scored and (today := todays_verdicts(turn))):
        return turn
    verdicts = tuple(today.get(verdict.key, verdict) for verdict in turn.verdicts)
    return turn.model_copy(update={"verdicts": verdicts, "outcome": outcome_of(verdicts)})
