"""A run that is read for comparing: its scores, what it was sent, and what sets it apart."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from attrition.constraints.checking import CHECKERS_VERSION
from attrition.core.records import EndReason, Session, Turn
from attrition.core.words import count
from attrition.scoring.by_rule import RuleRecord
from attrition.scoring.kinds import metric_sets, scoring_of
from attrition.scoring.metrics import with_patience
from attrition.scoring.rescoring import rescored, todays_verdicts
from attrition.scoring.results import Results
from attrition.scoring.sample import Sample, patience_of
from attrition.scoring.summary import Scorer
from attrition.scoring.undecided import bounding_sets
from attrition.store.manifest import CHECKERS, changed_on_resume, resumed_after

DIGEST_SIZE = 6
TURN_SIZE = 2 * DIGEST_SIZE
"""A turn is remembered as a digest of its message, then one of its rules."""
_PLAIN_FROM_THE_KIND = ("hunt strategy", "fork", "audit", "imported logs")
"""Departures from the standard protocol that a reader needs no warning of."""


def _digest(value: object) -> bytes:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=DIGEST_SIZE).digest()


def _asked(turn: Turn) -> bytes:
    rules = sorted(turn.instruction.rules, key=lambda rule: rule.key) if turn.instruction.scored else []
    return _digest(turn.user_message) + _digest([(rule.id, rule.args) for rule in rules])


def _script(session: Session, kind: str) -> bytes:
    played = [turn for turn in session.turns if turn.outcome != "unplayed"]
    if not scoring_of(kind).turns_line_up:
        return _digest([turn.user_message for turn in played[:1]]) + _digest(session.data)
    return b"".join(map(_asked, played))


class Entrant:
    def __init__(self, results: Results, name: str, patience: int | None, rescore_older: bool) -> None:
        self.results, self.name, self.kind = results, name, results.kind
        self.manifest = results.run.manifest if results.run else None
        self.rescored = bool(rescore_older and self.manifest and self.manifest.checkers < CHECKERS_VERSION)
        self.checkers = CHECKERS_VERSION if self.rescored else self.manifest and self.manifest.checkers
        older = results.sessions() if self.rescored else ()
        self.reversed = sum(not same for session in older for same in _agreements(session))
        """How many verdicts scoring it again has turned round."""
        self.scripts: dict[int, bytes] = {}
        self.rules = RuleRecord(self.kind)
        self._rechecked: Counter[bool] = Counter()
        scorer, played_with, longest = Scorer(results, patience), 0, (0, False)
        is_aimed = scoring_of(self.kind).is_aimed
        for session in self._sessions():
            scorer.add(session)
            if is_aimed(session):
                continue
            self.rules.add(with_patience(session, patience))
            self.scripts[session.number] = _script(session, self.kind)
            played_with = max(played_with, patience_of(session))
            longest = max(longest, (len(session.turns), session.end.censored))
            if not self.manifest:
                self._rechecked.update(_agreements(session))
        self.summary = scorer.summary()
        # An eval folder does not state its limits, so they are read off its sessions.
        settings = self.manifest.settings if self.manifest else {}
        self.patience: int = tighter(settings.get("patience", played_with), patience or 0)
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


def tighter(one: int, other: int) -> int:
    """Of two limits, where 0 is none."""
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


def entrants_for(results: Sequence[Results], names: Sequence[str], patience: int | None) -> list[Entrant]:
    """Unless one version of the checkers scored them all, those from older versions are scored again."""
    manifests = [each.run.manifest for each in results if each.run]
    mixed = len({m.checkers for m in manifests}) > 1 or any(CHECKERS in changed_on_resume(m) for m in manifests)
    return [Entrant(each, name, patience, rescore_older=mixed) for each, name in zip(results, names, strict=True)]


def names_for(results: Sequence[Results]) -> list[str]:
    """The models' names if they tell the runs apart; else the folders' names, or their paths."""
    folders = [Path(each.path).resolve().name for each in results]
    models = [each.run.manifest.model if each.run else folder for each, folder in zip(results, folders, strict=True)]
    paths = [str(each.path) for each in results]
    numbered = [f"{path} ({place})" for place, path in enumerate(paths, 1)]
    short = [model.rstrip("/").rpartition("/")[2] if model.startswith("local:") else model for model in models]
    return next(names for names in (short, models, folders, paths, numbered) if len(set(names)) == len(names))
