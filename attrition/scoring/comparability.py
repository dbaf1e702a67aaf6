"""What differs between two runs, other than the assistant that is being tested."""

import json
from collections.abc import Iterator, Mapping

from attrition.core.records import Json
from attrition.core.text import count
from attrition.scoring.compared_runs import DIGEST_SIZE, TURN_SIZE, ComparedRun
from attrition.scoring.kinds import same_family, scoring_of
from attrition.store.manifest import CHECKERS, Manifest, changed_on_resume
from attrition.store.reader import tables_of

_THE_SUBJECT = {"assistant", "system_prompt", "system_prompt_file"}
_COMPARED_APART = {"user", "judge", "plugins", "preset", "strategy", "sessions", "patience", "max_turns"}
_NO_BEARING = {"plugin_timeout", "concurrency", "workers", "scheduler", "max_tokens_total", "max_cost"}
_FILES = {"topics", "personas", "dialogs", "policies", "released"}
_LONGEST_SHOWN = 60


def _shown(value: Json) -> str:
    text = "none" if value in (None, "", [], {}) else value if isinstance(value, str) else json.dumps(value)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _contrast(name: str, ours: Json, theirs: Json) -> Iterator[str]:
    if ours == theirs:
        return
    if isinstance(ours, dict) and isinstance(theirs, dict) and ours.keys() == theirs.keys():
        for key in ours:
            yield from _contrast(f"{name}.{key}", ours[key], theirs[key])
    elif name == "groups" and ours and theirs and set(ours) != set(theirs):
        sides = {"with": set(ours) - set(theirs), "without": set(theirs) - set(ours)}
        yield "groups: " + " and ".join(f"{side} {', '.join(sorted(only))}" for side, only in sides.items() if only)
    else:
        yield f"{name}: {_shown(ours)} against {_shown(theirs)}"


def setting_contrasts(ours: Mapping[str, Json], theirs: Mapping[str, Json]) -> Iterator[str]:
    """Of the settings that both have. Files are left out, since it is their content that counts."""
    for name in ours:
        if name in theirs and name not in _THE_SUBJECT | _COMPARED_APART | _NO_BEARING | _FILES:
            both = [list(each[name]) for each in (ours, theirs)] if name == "behaviours" else None
            yield from _contrast(name, *(both if both and both[0] != both[1] else (ours[name], theirs[name])))


def _model(manifest: Manifest, role: str) -> Json:
    return (manifest.settings.get(role) or {}).get("model")


def scoring_contrasts(ours: ComparedRun, theirs: ComparedRun) -> Iterator[str]:
    """What could give the same reply another verdict."""
    if ours.manifest and theirs.manifest:
        yield from _contrast("checkers version", ours.checkers, theirs.checkers)
        # Such a run still names the version that it began with.
        as_stored = [each for each in (ours, theirs) if not each.rescored]
        if mixed := [each.name for each in as_stored if each.manifest and CHECKERS in changed_on_resume(each.manifest)]:
            yield f"checkers: they changed part of the way through {' and '.join(mixed)}"
        yield from _contrast("judge", _model(ours.manifest, "judge"), _model(theirs.manifest, "judge"))
    elif ours.other_checkers != theirs.other_checkers:
        yield f"checkers: {(ours if ours.other_checkers else theirs).name} was scored by other checkers"


def limit_contrasts(ours: ComparedRun, theirs: ComparedRun) -> Iterator[str]:
    yield from _contrast("patience", ours.patience or "endless", theirs.patience or "endless")
    if ours.max_turns and theirs.max_turns:
        yield from _contrast("turn cap", ours.max_turns, theirs.max_turns)


def contrasts(ours: ComparedRun, theirs: ComparedRun) -> Iterator[str]:
    if not same_family(ours.kind, theirs.kind):
        yield from _contrast("kind of run", ours.kind, theirs.kind)
        return
    yield from _contrast("sessions", ours.summary.sessions, theirs.summary.sessions)
    yield from limit_contrasts(ours, theirs)
    yield from scoring_contrasts(ours, theirs)
    for each in (ours, theirs):
        if each.reversed:
            yield f"checkers: today's reverse {count(each.reversed, 'verdict')} of {each.name}, which was scored again"
    if ours.results.run and theirs.results.run:
        one, other = ours.results.run.manifest, theirs.results.run.manifest
        yield from _contrast("user model", _model(one, "user"), _model(other, "user"))
        plugins = [", ".join(sorted(f"{p.name}@{p.digest[:8]}" for p in each.plugins)) for each in (one, other)]
        yield from _contrast("plugins", *plugins)
        if one.kind == other.kind:
            yield from setting_contrasts(one.settings, other.settings)
            inputs, their_inputs = dict(tables_of(ours.results.run).inputs()), tables_of(theirs.results.run).inputs()
            inputs.pop("baseline", None)  # It holds the other run's own messages.
            yield from (f"{name}: other content" for name in inputs if inputs[name] != their_inputs.get(name))


def release_contrast(ours: ComparedRun, theirs: ComparedRun) -> Iterator[str]:
    """Another release may word its messages in another way."""
    if ours.manifest and theirs.manifest:
        yield from _contrast("Attrition version", ours.manifest.version, theirs.manifest.version)


def obstacle_to_pairing(ours: ComparedRun, theirs: ComparedRun) -> str:
    """Empty if each session that both have was sent the same messages and rules, for as long as both played it."""
    for each in (ours, theirs):
        if each.set_apart:
            return f"{each.name} is {each.set_apart}"
    if not same_family(ours.kind, theirs.kind):
        return "they are different kinds of run"
    line_up = all(scoring_of(each.kind).turns_line_up for each in (ours, theirs))
    if not line_up:
        if ours.kind != theirs.kind:
            return "an eval folder does not keep a procedure's customers"
        # Cutting the longer run would leave out its open requests, which the shorter one has counted as failures.
        if ours.max_turns != theirs.max_turns:
            return "their turn caps differ, and a request that is open at the cap fails"
    # Pairing only the sessions that happen to match would pick them by how the assistants did.
    for number, script in ours.scripts.items():
        other = theirs.scripts.get(number, b"")
        if not (script.startswith(other) or other.startswith(script)):
            place = next(place for place, (a, b) in enumerate(zip(script, other, strict=False)) if a != b)
            turn, within = divmod(place, TURN_SIZE)
            held_to = "held to different rules" if line_up else "given different facts"
            what = "sent different messages" if within < DIGEST_SIZE else held_to
            return f"they were {what}, first in session {number}, turn {turn + 1}"
    return ""
