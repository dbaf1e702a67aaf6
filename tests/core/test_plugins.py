import copy
import dataclasses
import json
import pickle
import random
import re
import shutil
import sys
import threading
from pathlib import Path

import pytest

import attrition
from attrition import Behaviour, Check, Constraint, Proposal, register
from attrition.core import registry as _registry
from attrition.testing import FakeAssistant, check_behaviour, check_constraint
from tests.support.command import cli, cli_process
from tests.support.forking import Forked
from tests.support.paths import ROOT
from tests.support.runs import at, exported, flags, sessions_of, turns_of
from tests.support.server import deterministic
from tests.support.soak import sizes

EXAMPLES = ROOT / "examples"
FAKE = "python:attrition.testing:FakeAssistant"


def test_the_example_behaviour_survives_kill_resume_replay_and_fork(tmp_path, serve):
    plugin = ("--plugin", shutil.copy(EXAMPLES / "nag.py", tmp_path))
    server, reached, run = serve(), threading.Event(), tmp_path / "run"
    command = ("run", *flags(at(server, max_turns=20)), *plugin, "--behaviour", "nag", "--out")
    assert cli(*command, tmp_path / "whole").code == 0
    server.respond = lambda request: (len(request.messages) > 16 and reached.set()) or deterministic(request)
    with Forked(*command, run) as process:
        assert reached.wait(120)
        process.kill()
    assert cli("resume", run, *plugin).code == cli("replay", run, *plugin).code == 0
    assert cli("fork", run, "--session", 1, "--turn", 12, *plugin, "--out", tmp_path / "fork").code == 0
    whole = exported(tmp_path / "whole")
    assert exported(run) == whole and exported(tmp_path / "fork")["eval_1.jsonl"] == whole["eval_1.jsonl"]
    assert "That makes 5 slips now." in whole["eval_1.jsonl"]
    source = Path(plugin[1]).read_text()
    assert len(source.splitlines()) < 30
    Path(plugin[1]).write_text(source.replace("+ 1", "+ 2"))
    changed = cli("replay", run, *plugin)
    assert changed.code == 1 and "nag.py has changed" in changed.err and "node behaviour_nag" in changed.out


@sizes("sessions", 2, 4)
def test_the_example_constraint_is_drawn_beside_the_others_with_a_witness(tmp_path, sessions):
    size = ("--sessions", sessions, "--max-turns", 30)
    result = cli("run", "--model", FAKE, "--plugin", EXAMPLES / "hashtags.py", *size, "--out", tmp_path, "--json")
    depth, session = max(
        (len(turn.verdicts), session.number)
        for session in sessions_of(tmp_path)
        for turn in session.turns
        if any(verdict.key == "hashtags" for verdict in turn.verdicts)
    )
    assert result.json["metrics"]["isr"] == 1 and depth >= 3
    assert 'PASS Hashtags: {"count":' in cli_process("show", tmp_path, "--session", session).out


def test_the_examples_conform(monkeypatch, conformance_runs):
    monkeypatch.syspath_prepend(EXAMPLES)
    assert check_behaviour(__import__("nag").Nag) is None
    assert check_constraint(__import__("hashtags").Hashtags) is None


def test_an_installed_plugin_is_found_by_its_entry_point(tmp_path, monkeypatch):
    shutil.copy(EXAMPLES / "hashtags.py", tmp_path / "tags_package.py")
    monkeypatch.delitem(sys.modules, "tags_package", raising=False)
    (info := tmp_path / "tags-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: tags\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[attrition.plugins]\ntags = tags_package\n")
    monkeypatch.syspath_prepend(tmp_path)
    _registry.load_entry_points.cache_clear()
    attrition.run(model=FAKE, groups=["hashtags"], sessions=1, max_turns=2, out=tmp_path / "run")
    rules = [turn.instruction.rules[0] for turn in turns_of(tmp_path / "run")]
    assert [(rule.key, "count" in rule.args) for rule in rules] == [("hashtags", True)] * 2


def test_a_built_in_id_matches_in_any_case(tmp_path):
    rules = [{"id": "Plain_Text"}]
    attrition.run(model=FAKE, behaviours=["Recall"], standing_rules=rules, sessions=1, max_turns=1, out=tmp_path)
    with attrition.open_run(tmp_path) as run:
        settings = run.manifest.settings
    assert (list(settings["behaviours"]), settings["standing_rules"][0]["id"]) == (["recall"], "plain_text")


class Short(Constraint):
    id = "short"

    def draw(self, draw):
        return draw.rng.randint(50, 500)

    def wordings(self, args):
        return [f"stay within {args} characters"]

    def check(self, args, reading):
        return Check(len(reading.text) <= args, f"{len(reading.text)} characters")


class Hum(Behaviour):
    id = "hum"

    def propose(self, view):
        return Proposal(after="Hm.")


def crash(*_):
    raise RuntimeError("boom")


@pytest.mark.parametrize(
    ("base", "method"),
    [(Short, "draw"), (Short, "wordings"), (Short, "check"), (Short, "shape"), (Hum, "trigger"), (Hum, "propose")],
)
def test_a_plugins_crash_is_its_own_and_can_be_resumed_after_a_fix(tmp_path, base, method):
    broken = register(type(base.__name__, (base,), {method: crash, "__module__": __name__}))
    choice = {"groups" if base is Short else "behaviours": [broken.id]}
    summary = attrition.run(model=FAKE, **choice, sessions=2, max_turns=3, out=tmp_path)
    assert (summary.end_reasons, summary.failed_turns, turns_of(tmp_path)) == ({"plugin_error": 2}, 0, [])
    assert f"{broken.id!r} crashed: RuntimeError: boom" in summary.incomplete[0].detail
    register(base)
    assert attrition.resume(tmp_path).metrics["edr_succ"] == 3


@pytest.mark.parametrize(
    ("base", "members"),
    [
        (Hum, {"propose": lambda *_: sys.exit(0)}),
        (Short, {"check": lambda *_: sys.exit(0)}),
        (Short, {"fine_print": lambda *_: 7}),
        (Short, {"wordings": lambda *_: [None]}),
        (Short, {"shape": lambda self, args, draft: draft.include.append(7)}),
        (Short, {"shape": lambda self, args, draft: draft.edits.append(lambda text: None)}),
    ],
)
def test_an_exit_or_a_wrong_type_is_the_plugins_too(tmp_path, base, members):
    broken = register(type(base.__name__, (base,), {**members, "__module__": __name__}))
    choice = {"groups" if base is Short else "behaviours": [broken.id]}
    assert attrition.run(model=FAKE, **choice, sessions=1, max_turns=2, out=tmp_path).end_reasons == {"plugin_error": 1}


@pytest.mark.parametrize(
    ("base", "members", "problem"),
    [
        (Hum, {"propose": lambda self, view: Proposal(after=str(random.random()))}, "does not replay"),
        (Hum, {"propose": lambda self, view: view.state.update(bad={1})}, "crashed"),
        (Hum, {"propose": lambda self, view: Proposal(topic="nowhere")}, "no topic"),
        (Hum, {"trigger": lambda self, view: False}, "made none"),
        (Short, {"draw": lambda self, draw: random.random()}, "draw.rng"),
        (Short, {"check": lambda self, args, reading: Check(True, "fine")}, "passed every reply"),
        (Short, {"check": lambda self, args, reading: Check("zebra" in reading.text, "no zebra")}, "shape"),
        (Short, {"wordings": lambda self, args: "be short"}, "list"),
    ],
)
def test_the_conformance_check_finds_broken_contracts(base, members, problem, conformance_runs):
    with pytest.raises(AssertionError, match=problem):
        (check_behaviour if base is Hum else check_constraint)(type("Broken", (base,), members))


@pytest.mark.parametrize(("base", "name"), [(Short, "length"), (Short, "Language"), (Hum, "recall")])
def test_a_built_in_id_cannot_be_taken_in_any_spelling(base, name):
    with pytest.raises(attrition.PluginError, match=f"too like the built-in '{name.lower()}'"):
        register(type("Mine", (base,), {"id": name}))


@pytest.mark.parametrize(("source", "cause"), [("def f(:", "SyntaxError"), (None, "does not exist")])
def test_a_plugin_that_does_not_load_is_bad_input(tmp_path, source, cause):
    if source:
        (tmp_path / "p.py").write_text(source)
    result = cli("run", "--model", FAKE, "--plugin", tmp_path / "p.py", "--out", tmp_path / "run")
    assert result.code == 2 and "p.py" in result.err and cause in result.err


STANDING = [
    {"name": "short", "id": "length", "args": {"mode": "word", "relation": "less_than", "number": 120}},
    {"id": "case", "args": {"mode": "all_lower"}},
]


@sizes("sessions", 2, 6)
def test_standing_rules_are_checked_every_turn_and_never_contradicted(tmp_path, sessions):
    summary = attrition.run(
        model=FakeAssistant(), standing_rules=STANDING, sessions=sessions, max_turns=30, out=tmp_path / "a"
    )
    keys = [[verdict.key for verdict in turn.verdicts] for turn in turns_of(tmp_path / "a")]
    assert summary.metrics["isr"] == 1 and all(turn[-2:] == ["standing:short", "standing:2"] for turn in keys)
    assert any("length" in turn for turn in keys) and not any("case" in turn for turn in keys)
    attrition.run(model=FakeAssistant("case"), standing_rules=STANDING, sessions=1, out=tmp_path / "b")
    assert {v.key for turn in turns_of(tmp_path / "b") for v in turn.verdicts if not v.passed} == {"standing:2"}


def test_standing_rules_that_contradict_each_other_are_refused(tmp_path):
    with pytest.raises(attrition.InputError, match="no reply can be built"):
        attrition.run(
            model=FAKE, standing_rules=[*STANDING, {"id": "case", "args": {"mode": "all_upper"}}], out=tmp_path
        )


def test_the_support_example_sends_a_plain_sentence_to_the_judge(tmp_path, serve):
    judge = serve(lambda request: '{"kept": false, "reason": "It promised one.", "missing": "a no"}')
    options = {"model": FAKE, "judge_model": "j", "judge_base_url": judge.url, "sessions": 2, "patience": 0}
    attrition.run(EXAMPLES / "support.yaml", **options, out=tmp_path)
    turns = turns_of(tmp_path)
    assert "Never promise a refund." in judge.requests[0].messages[1]["content"]
    failed = [[(v.key, v.evidence) for v in turn.verdicts if not v.passed] for turn in turns]
    assert turns and failed == [[("standing:2", "It promised one. Missing: a no")]] * len(turns)
    drawn = [rule for turn in turns for rule in turn.instruction.rules if not rule.name]
    assert {rule.id for rule in drawn} <= {"length", "countableItems", "forbidden"}
    assert all(rule.args["relation"] == "less_than" for rule in drawn if rule.id == "length")
    assert {turn.instruction.title for turn in turns} <= {"my late order", "the frame size", "the squeaking brakes"}


def test_a_plugin_can_copy_and_pickle_what_it_is_given(tmp_path):
    def copies(given):
        return [copy.deepcopy(given), pickle.loads(pickle.dumps(given)), dataclasses.replace(given)]

    @register
    class Keeping(Short):
        id = "keeping"

        def check(self, args, reading):
            assert list(json.loads(json.dumps(dataclasses.asdict(reading)))) == ["answer", "body", "text"]
            assert copies(reading) == [reading] * 3
            return Check(True, " ".join(str(len(each.context.messages)) for each in copies(reading)))

    @register
    class Noting(Behaviour):
        id = "noting"

        def propose(self, view):
            turns = [dataclasses.asdict(view)["turn"], *(each.turn for each in copies(view))]
            return Proposal(after=f"Turn {set(turns)}.")

    attrition.run(model=FAKE, groups=["keeping"], behaviours=["noting"], sessions=1, max_turns=2, out=tmp_path)
    last = turns_of(tmp_path)[-1]
    assert last.user_message.endswith("Turn {2}.") and last.verdicts[0].evidence == "3 3 3"


@pytest.mark.parametrize("body", ["while True: pass", "while True: len(json.dumps([]))"])
def test_an_endless_loop_is_named_and_stopped(saved, tmp_path, body):
    source = re.sub(r"(    def propose\(.*:\n)", rf"\1        {body}\n", (EXAMPLES / "nag.py").read_text())
    plugin, line = saved("endless.py", f"{source}\nimport json\n"), source.splitlines().index(f"        {body}") + 1
    settings = {"behaviours": ["nag"], "groups": ["length"], "sessions": 1, "plugin_timeout": 0.5}
    before = set(threading.enumerate())
    summary = attrition.run(model=lambda _: "", plugins=[plugin], **settings, out=tmp_path / "run")
    assert f"gave no result in 0.5 s (endless.py, line {line})" in summary.incomplete[0].detail
    for thread in set(threading.enumerate()) - before:
        thread.join(10)
        assert not thread.is_alive()
