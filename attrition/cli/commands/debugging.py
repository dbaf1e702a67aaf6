"""show, replay, recheck, check and graph."""

import json
from typing import Annotated

import typer

import attrition
from attrition.cli.flags import Behaviours, Json, OneSession, Plugins, RunFolder, SkipJudged
from attrition.cli.repairs import print_repair, repair_at
from attrition.cli.terminal import keeping_output_clean, print_json, tell
from attrition.core.errors import InputError
from attrition.core.text import count, safe


def show(
    folder: RunFolder,
    session: Annotated[int | None, typer.Option(help="Show this session's transcript.")] = None,
    turn: Annotated[int | None, typer.Option(help="Only this turn of it.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Do not shorten long messages.")] = False,
    as_json: Json = False,
) -> None:
    """List a run's sessions, or print one transcript."""
    from attrition.cli.transcript import print_sessions, print_transcript

    with attrition.open_run(folder) as run:
        if session is None:
            if turn is not None:
                raise InputError("--turn needs --session")
            if not as_json:
                if repair := repair_at(folder, run.manifest.kind):
                    print_repair(repair)
                return None if repair and not run.ends() else print_sessions(run)
            listed = [{"number": s.number, "turns": len(s.turns), "end": s.end} for s in run.sessions()]
            return print_json({"manifest": run.manifest.model_dump(mode="json"), "sessions": listed})
        record, kind = run.session(session), run.manifest.kind
    turns = [each for each in record.turns if turn in (None, each.number)]
    if turn is not None and not turns:
        raise InputError(f"session {session} has {count(len(record.turns), 'turn')}; there is no turn {turn}")
    if as_json:
        return print_json(record.model_copy(update={"turns": tuple(turns)}))
    return print_transcript(record, turns, full, kind)


def replay(
    folder: RunFolder,
    session: OneSession = None,
    step: Annotated[bool, typer.Option("--step", help="Then walk through the transitions, forward and back.")] = False,
    plugins: Plugins = None,
    as_json: Json = False,
) -> None:
    """Run the graph again on the recorded replies, with no network."""
    if step and as_json:
        raise InputError("--step is interactive, so it cannot print JSON")
    with keeping_output_clean():
        result = attrition.replay(folder, session=session, plugins=plugins or ())
    found = result.divergence
    if as_json:
        print_json(result)
    elif found:
        print(safe(f"Diverged at session {found.session}, turn {found.turn}, node {found.node}, field {found.field}"))
        for name, value in (("old", found.old), ("new", found.new)):
            print(safe(f"  {name}: {json.dumps(value, ensure_ascii=False)[:2000]}"))
        if found.cause == "checkers":
            print(
                "Cause: a built-in checker has been corrected since this run was scored, and gives the same reply "
                "another verdict. `attrition recheck` lists every verdict that changes."
            )
    else:
        replayed = f"{count(result.transitions, 'transition')} of {count(result.sessions, 'session')}"
        if result.trials:
            trials = count(result.trials, "trial")
            replayed = f"{replayed}, and {trials}" if result.sessions else trials
        did = "Walked through" if result.other_version else "Replayed"
        print(f"{did} {replayed}: all as recorded.")
    if result.other_version:
        tell("Another version of Attrition played turns of this run. They were not run again, but only rechecked.")
    _tell_of_skipped(result.skipped)
    if step:
        from attrition.cli.stepping import step_through

        with attrition.open_run(folder) as run:
            step_through(run, found.session if found else next(iter(run.ends())) if session is None else session)
    raise typer.Exit(1 if found else 0)


def recheck(folder: RunFolder, session: OneSession = None, plugins: Plugins = None, as_json: Json = False) -> None:
    """List the verdicts that today's checkers would change."""
    with keeping_output_clean():
        result = attrition.recheck(folder, session=session, plugins=plugins or ())
    if as_json:
        print_json(result)
        return
    for change in result.changed:
        place = f"session {change.session}, turn {change.turn}, {change.key}"
        print(safe(f"{place}: {_verdict(change.old)} -> {_verdict(change.new)}"))
    verdicts, turns = count(len(result.changed), "verdict"), count(result.turns, "turn")
    print(f"{verdicts} would change in {turns}. The run is unchanged.")
    _tell_of_skipped(result.skipped)


def _tell_of_skipped(turns: int) -> None:
    if turns:
        tell(f"The judge's verdicts on {count(turns, 'turn')} were not rechecked: that would need new calls to it.")


def _verdict(verdict: "attrition.Verdict | None") -> str:
    if verdict is None:
        return "no verdict"
    return f"{ {True: 'pass', False: 'fail', None: 'undecided'}[verdict.passed] } ({verdict.evidence[:200]})"


def check(
    file: Annotated[str, typer.Argument(help='JSON Lines of {"instructions", "response"}; - for standard input.')],
    skip_judged: SkipJudged = False,
    plugins: Plugins = None,
) -> None:
    """Check replies against constraints, with no model."""
    with keeping_output_clean():
        lines = attrition.check_file(file, skip_judged=skip_judged, plugins=plugins or ())
    for verdicts in lines:
        details = {verdict.key: verdict.passed for verdict in verdicts}
        evidence = {verdict.key: verdict.evidence for verdict in verdicts}
        overall = False if False in details.values() else None if None in details.values() else True
        print(json.dumps({"overall_ok": overall, "details": details, "evidence": evidence}))


def graph(behaviours: Behaviours = None, plugins: Plugins = None) -> None:
    """Print the compiled graph as Mermaid."""
    print(attrition.mermaid(behaviours=behaviours or (), plugins=plugins or ()))


def register(app: typer.Typer) -> None:
    for command in (show, replay, recheck, check, graph):
        app.command()(command)
