"""Sessions as the page's script reads them: a short entry for the list, and the whole session, packed."""

import base64
import json
import shlex
import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from attrition.constraints.base import Constraint
from attrition.constraints.catalogue import quotes_reply
from attrition.constraints.judged import Sentence
from attrition.core.records import Change, Json, Rule, Session, Turn, Verdict
from attrition.core.registry import find
from attrition.lab.diagnosis.causes import Cause, Failure
from attrition.report.evidence import evidence_places, needed_facts, shown_messages
from attrition.scenarios.glossary import Glossary
from attrition.scenarios.kinds import kind_of
from attrition.scoring.kinds import has_rule_stacks
from attrition.scoring.results import Results
from attrition.scoring.undecided import undecided_verdicts
from attrition.scoring.wording import rule_in_words

_LETTERS = {"passed": "p", "failed": "f", "unscored": "s", "unplayed": "x"}
_LONGEST_TITLE = 160
_PLACEHOLDERS = {"assistant": "--model MODEL", "user": "--user-model MODEL", "judge": "--judge-model JUDGE"}

Causes = Mapping[tuple[int, str], Failure]
"""One session's failures, by turn and key."""


def packed_sessions(
    results: Results, failures: Sequence[Failure], glossary: Glossary
) -> Iterator[tuple[dict[str, Json], str]]:
    """One at a time, so that a large run need not fit in memory."""
    causes: dict[int, dict[tuple[int, str], Failure]] = defaultdict(dict)
    for failure in failures:
        causes[failure.session][failure.turn, failure.key] = failure
    has_topics = has_rule_stacks(results.kind)
    for session in results.sessions():
        own = causes[session.number]
        transitions = results.run.transitions(session.number) if results.run else []
        facts = needed_facts(session, transitions)
        whole = {
            "detail": session.detail,
            "persona": persona.get("persona") if isinstance(persona := session.data.get("persona"), dict) else None,
            "about": glossary.about_session(session.data),
            "history": shown_messages(session.history),
            "turns": [
                _turn(turn, own, glossary, has_topics) | {"facts": facts.get(turn.number, [])} for turn in session.turns
            ],
            "transitions": [vars(transition) for transition in transitions],
        }
        text = json.dumps(whole, ensure_ascii=False, separators=(",", ":"))
        yield (
            _entry(session, own, kind_of(results).replies_are_given),
            base64.b64encode(zlib.compress(text.encode(errors="replace"))).decode(),
        )


def commands(results: Results) -> dict[str, Json] | None:
    """The parts of the fork, shrink and resume commands that are the same for every turn, quoted for a shell."""
    if results.run is None:
        return None
    manifest, folder = results.run.manifest, str(results.path)
    flags = [word for plugin in manifest.plugins for word in ("--plugin", plugin.spec)]
    models = {role: manifest.settings.get(role, {}).get("model") or "" for role in _PLACEHOLDERS}
    return {
        "folder": shlex.quote(f"./{folder}" if folder.startswith("-") else folder),
        "flags": shlex.join(flags),
        "canShrink": kind_of(results).shrinkable,
        # An object that was handed over in Python has no name that a command could load it by.
        "placeholders": [words for role, words in _PLACEHOLDERS.items() if models[role].startswith("object:")],
        # Logs name no assistant, and playing a turn again takes one.
        "needsModel": not models["assistant"] and not manifest.settings.get("assistant", {}).get("http"),
    }


def _entry(session: Session, causes: Causes, is_log: bool) -> dict[str, Json]:
    failed = [(failure.turn, failure.subject, _cause(failure)) for failure in causes.values()]
    titles = dict.fromkeys(turn.instruction.title for turn in session.turns if turn.instruction.title)
    return {
        "number": session.number,
        "name": str(session.data.get("id") or session.data.get("source") or "") if is_log else "",
        "end": session.end,
        "complete": session.end.complete,
        "outcomes": "".join(_LETTERS[turn.outcome] for turn in session.turns),
        "title": (" · ".join(titles) or (session.turns[0].user_message if session.turns else ""))[:_LONGEST_TITLE],
        "undecided": sorted({turn.number for turn, _ in undecided_verdicts(session)}),
        "failures": list(dict.fromkeys(failed)),
    }


def _cause(failure: Failure | None) -> str:
    return failure.cause if failure and failure.cause != Cause.UNEXPLAINED else ""


def _turn(turn: Turn, causes: Causes, glossary: Glossary, has_topics: bool) -> dict[str, Json]:
    instruction, messages = turn.instruction, turn.transcript
    rules, verdicts = {rule.key: rule for rule in instruction.rules}, {each.key: each for each in turn.verdicts}
    # A rule stays on the stack even when nothing checked it.
    unchecked = [Verdict(key=key, group=r.id, score=0, passed=None) for key, r in rules.items() if key not in verdicts]
    return {
        "number": turn.number,
        "outcome": turn.outcome,
        "patience": turn.patience,
        "flags": turn.flags,
        "behaviours": turn.behaviours,
        "canShrink": "no_witness" not in turn.flags
        and any(verdict.passed is False and not quotes_reply(verdict.group) for verdict in turn.verdicts),
        "move": instruction.move if has_topics else "",
        "title": instruction.title or (f"topic {instruction.topic}" if has_topics and instruction.topic != "" else ""),
        "messages": shown_messages(messages),
        "changes": [_change(change) for change in instruction.changes],
        "checks": [
            _check(verdict, rules.get(verdict.key), causes.get((turn.number, verdict.key)), glossary)
            | {"places": evidence_places(messages, verdict.spans, verdict.quotes)}
            for verdict in (*turn.verdicts, *unchecked)
        ],
        "notes": glossary.about_turn(turn.data),
    }


def _words(group: str, args: Json) -> str:
    words = rule_in_words(group, args)
    return f"{group} {words}" if words == json.dumps(args, ensure_ascii=False) else words


def _change(change: Change) -> dict[str, Json]:
    args = change.previous if change.kind == "remove" and change.previous is not None else change.args
    was = _words(change.id, change.previous) if change.kind == "modify" else ""
    return {"kind": change.kind, "text": _words(change.id, args), "was": was}


def _check(verdict: Verdict, rule: Rule | None, failure: Failure | None, glossary: Glossary) -> dict[str, Json]:
    return {
        **{name: getattr(verdict, name) for name in ("key", "group", "passed", "applies", "evidence")},
        "grade": _grade(verdict),
        "text": _words(rule.id, rule.args) if rule else "",
        "heading": "" if rule else glossary.verdict(verdict),
        "since": rule.since if rule else None,
        "by": rule.expected_by if rule else "",
        "cause": _cause(failure),
        "why": failure.explanation if failure else "",
    }


def _grade(verdict: Verdict) -> str:
    if not verdict.judged:
        return f"score {verdict.score:.2f}" if 0 < verdict.score < 1 else ""
    # An unknown group is a plugin's, and those are scored out of 10.
    group = find(Constraint, verdict.group)
    yes_or_no = group is not None and (issubclass(group, Sentence) or not group.judged)
    if verdict.passed is None or (yes_or_no and verdict.score in (0, 1)):
        return "read by the judge"
    return f"judged {round(verdict.score * 10, 1):g} of 10"
