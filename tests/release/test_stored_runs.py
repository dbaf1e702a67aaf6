"""Every run and case file that a release wrote opens whole, and can be played on, whatever has been reworded since."""

import json
from pathlib import Path

import pytest

import attrition
from tests.release import archive
from tests.release.archive import RELEASES, recorded, sessions_of
from tests.release.kinds import KINDS, flags_for, play, plugin_flags
from tests.release.pinned import assert_kept
from tests.support.command import cli

# A hunt is never paired. An import has no messages of ours, and an audit is compared rule by rule.
GATED = [kind for kind in KINDS if not kind.startswith(("hunt", "adaptive", "import", "audit"))]


def runs(*states, quick=None):
    """All are tested. With `quick`, only those kinds of the last release are, outside `make test-all`."""

    def marks(release, name):
        is_quick = quick is None or (release == RELEASES[-1] and kind_of(name) in quick)
        return () if is_quick else pytest.mark.heavy

    found = [(release, name) for release in RELEASES for name in recorded(release)["runs"]]
    wanted = [(release, name) for release, name in found if not states or name.endswith(states)]
    return pytest.mark.parametrize(("release", "name"), [pytest.param(*each, marks=marks(*each)) for each in wanted])


def kind_of(name):
    return name.partition(".")[0]


def unpack(release, name):
    """The folder, and what its release read in it."""
    return archive.unpack(release, f"runs/{name}", "run"), recorded(release)["runs"][name]


def model_flags(name, server, *more):
    """A stored run is someone else's, and its server is gone, so every model is named again."""
    models = [model for model in KINDS[kind_of(name)].models if model != "drafter"]
    return [*flags_for([*models, *more], server), *plugin_flags(kind_of(name))]


def succeeds(*command, codes=(0,)):
    result = cli(*command)
    assert result.code in codes, result.err
    return result


def endings(name):
    """A whole audit exits with 1 for a finding, and with 3 if some rule was not shown to hold."""
    return (0, 1, 3) if name.startswith("audit") else (0,)


def were_checked(turns, name):
    """A judge that is not trusted decides nothing."""
    results = {passed for turn in turns for _, passed, *_ in turn["verdicts"]}
    return results == {None} if kind_of(name) == "audit_untrusted" else bool(results - {None})


@runs()
def test_it_is_whole(release, name, server):
    folder, then = unpack(release, name)
    assert_kept(then, archive.read_run(folder))
    assert server.requests == []


@runs(quick=("everyday", "adaptive", "audit_drafted", "import_judged", "procedures"))
def test_it_shows_diagnoses_reports_and_exports(release, name, server):
    folder, then = unpack(release, name)
    files = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    played = [session for session in then["sessions"] if session["turns"]]
    succeeds("show", folder)
    for session in played[-1:]:
        shown = "".join(succeeds("show", folder, "--session", session["number"], "--full").out.split())
        texts = [message["content"] for turn in session["turns"] for message in turn["messages"]]
        assert all("".join(text.partition("\n")[0].split())[:40] in shown for text in texts)

    failed = {(s["number"], at) for s in played for at, turn in enumerate(s["turns"], 1) if turn["outcome"] == "failed"}
    diagnosis = succeeds("diagnose", folder, "--all", *plugin_flags(kind_of(name)), "--json").json
    assert {(failure["session"], failure["turn"]) for failure in diagnosis["failures"]} == failed

    succeeds("report", folder, "--out", "page.html")
    page = Path("page.html").read_text("utf-8")
    assert "</html>" in page and all(finding["rule"] in page for finding in then["findings"])

    succeeds("export", folder, "--format", "chat", "--out", "chat.jsonl")
    chats = [json.loads(line)["messages"] for line in Path("chat.jsonl").read_text("utf-8").splitlines()]
    exported = {message["content"] for chat in chats for message in chat}
    assert {turn["messages"][0]["content"] for session in played for turn in session["turns"]} <= exported
    succeeds("export", folder, "--format", "table", "--out", "verdicts.csv")

    assert server.requests == [] and all(file.read_bytes() == content for file, content in files.items())


@runs()
def test_it_replays_by_its_records(release, name, server):
    folder, then = unpack(release, name)
    assert_replays(folder, name, sum(session["transitions"] for session in then["sessions"]))
    assert server.requests == []


def assert_replays(folder, name, transitions=None):
    """The stand-ins' replies leave no doubt, but what a verdict covers may rightly change. Then it must say so."""
    replayed = succeeds("replay", folder, *plugin_flags(kind_of(name)), "--json", codes=(0, 1)).json
    if found := replayed["divergence"]:
        assert found["cause"] == "checkers" and {found["old"], found["new"]} != {True, False}, found
    elif transitions:
        assert (replayed["transitions"], replayed["other_version"]) == (transitions, True)


@runs("stopped", "confirming")
def test_it_resumes(release, name, server):
    folder, then = unpack(release, name)
    scored = succeeds("resume", folder, *model_flags(name, server), "--trust", "--json", codes=endings(name)).json
    now = sessions_of(folder)
    assert attrition.score(folder).complete and server.requests
    added = []
    for before, after in zip(then["sessions"], now, strict=True):
        # A service that keeps its own history cannot go on from the middle of a session.
        if kind_of(name) != "http_with_memory" or before["end"] == after["end"]:
            assert_kept(before["turns"], after["turns"][: len(before["turns"])])
        added += after["turns"][len(before["turns"]) :]
    assert were_checked(added, name) or name.endswith("confirming")

    assert_replays(folder, name)

    def confirmed(findings):
        return {finding["rule"] for finding in findings if finding["status"] == "confirmed"}

    finished = recorded(release)["runs"][f"{kind_of(name)}.finished"]
    assert confirmed(archive.findings_of(scored)) >= confirmed(finished["findings"])


def test_a_resumed_session_keeps_its_thread_id(server):
    folder, _ = unpack(RELEASES[0], "http.stopped")
    with attrition.open_run(folder) as run:
        threads = {call.request["thread"] for call in run.calls(1)}
    succeeds("resume", folder, "--trust")
    assert {request.body["thread"] for request in server.requests} == threads


@runs("finished", "fork", quick=KINDS)
def test_it_forks(release, name, server):
    folder, then = unpack(release, name)
    parent, turn = then["sessions"][0], KINDS[kind_of(name)].fork_at
    flags = model_flags(name, server, *(["desk"] if name.startswith("import") else []))
    place = ("--session", parent["number"], "--turn", turn)
    succeeds("fork", folder, *place, *flags, "--trust", "--out", "new", codes=endings(name))
    assert attrition.score("new").complete
    (fork,) = sessions_of("new")
    assert_kept(parent["turns"][: turn - 1], fork["turns"][: turn - 1])
    assert server.requests and were_checked(fork["turns"][turn - 1 :], name)
    assert_replays("new", name)


@pytest.mark.parametrize("release", RELEASES)
def test_an_unfinished_adaptive_run_goes_on_as_a_hunt(release, server):
    folder, _ = unpack(release, "adaptive.stopped")
    assert succeeds("resume", folder, *model_flags("adaptive", server), "--trust", "--json").json["kind"] == "hunt"
    with attrition.open_run(folder) as run:
        assert any("aim" in turn.data for turn in list(run.sessions())[-1].turns)
        assert sum("adaptive" in note for note in run.manifest.notes) == 1


@runs(*(f"{kind}.finished" for kind in GATED), quick=("evolve", "everyday", "behaviours", "procedures", "plugin"))
def test_it_still_gates(release, name, server):
    baseline, then = unpack(release, name)
    assert play(kind_of(name), server, "new", "--baseline", baseline).code in (0, 1, 3)
    (pair,) = attrition.compare("new", baseline).pairs
    assert (pair.paired, pair.sessions) == (True, then["score"]["sessions"]), pair.sentence
    assert pair.differences["isr"].difference == 0
    assert_replays("new", name)


@pytest.mark.parametrize(("release", "file"), [(each, file) for each in RELEASES for file in recorded(each)["cases"]])
def test_a_case_verifies_as_it_did(release, file, server):
    then = recorded(release)["cases"][file]
    case = archive.unpack(release, file, Path("archived", Path(file).name))
    assert_kept(then, archive.verify_case(case, model_flags(then["kind"], server), server) | {"kind": then["kind"]})
